"""What a new table did to a study: to its rows, its columns, its links and its estimates."""

from contextlib import suppress
from dataclasses import dataclass

from app.methods import deterministic
from app.methods.analyses import Analysed, analysed
from app.study import Study
from core.errors import InputError
from core.graph import Edge
from core.knowledge.answers import Answer
from core.progress import Progress, silent
from core.tables import Column


@dataclass(frozen=True, eq=False)
class Changes:
    same_values: bool
    rows: tuple[int, int]
    """Before and after, as are the other pairs."""
    added: tuple[str, ...]
    removed: tuple[str, ...]
    retyped: tuple[tuple[Column, Column], ...]
    """The columns that are used in another way."""
    idle: tuple[Answer, ...]
    """The answers about a variable that is no longer in use."""
    gained: tuple[Edge, ...]
    lost: tuple[Edge, ...]
    turned: tuple[tuple[Edge, Edge], ...]
    analyses: tuple[tuple[Analysed, Analysed], ...]


def changes(before: Study, after: Study, progress: Progress = silent) -> Changes:
    old, new = before.require_table(), after.require_table()
    before, after = (deterministic.with_graph(study, progress) for study in (before, after))
    shared = ((old[name], new[name]) for name in old.names if name in new.names)
    gone = set(before.variables) - set(after.variables)
    vanished, appeared = _different_edges(before, after)
    was = {edge.pair: edge for edge in vanished}
    turned = {edge: was[edge.pair] for edge in appeared if edge.pair in was}
    return Changes(
        same_values=before.fingerprint == after.fingerprint,
        rows=(old.rows, new.rows),
        added=tuple(name for name in new.names if name not in old.names),
        removed=tuple(name for name in old.names if name not in new.names),
        retyped=tuple((a, b) for a, b in shared if _use(a) != _use(b)),
        idle=tuple(answer for answer in after.answers if gone & set(answer.names)),
        gained=tuple(edge for edge in appeared if edge not in turned),
        lost=tuple(edge for edge in vanished if edge not in turned.values()),
        turned=tuple((earlier, edge) for edge, earlier in turned.items()),
        analyses=tuple(
            (analysed(before, each.query, progress), analysed(after, each.query, progress))
            for each in before.analyses
        ),
    )


def _use(column: Column) -> object:
    return None if column.left_out else column.kind


def _different_edges(before: Study, after: Study) -> tuple[list[Edge], list[Edge]]:
    """Those that only the first has, and only the second. Answers in conflict leave no graph."""
    with suppress(InputError):
        old, new = (set(deterministic.resolve(study).graph.edges) for study in (before, after))
        return sorted(old - new), sorted(new - old)
    return [], []
