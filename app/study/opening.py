"""From a file of any kind to a study."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.study import file
from app.study.model import Study
from app.study.parts import Analysis, Layout, Origin, Start
from core.effects.outcome import event_in, with_event
from core.errors import listed
from core.formats import Coding, Document, is_graph_file, read_graph
from core.formats.matching import match_names, match_nodes
from core.graph import Mark, Role
from core.graph.equivalence import cpdag, require_consistent
from core.identification import Query
from core.progress import Progress, silent
from core.tables import Column, LeftOut, Table
from core.tables.layout import Dialect
from core.tables.names import same_names
lazy from core.tables.reading import read_table

_LASTING = LeftOut.BY_CHOICE, LeftOut.FOLLOW_UP


def is_study(path: Path) -> bool:
    return path.suffix.lower() == file.SUFFIX


def open_any(
    path: Path,
    dialect: Dialect | None = None,
    coding: Coding | None = None,
    progress: Progress = silent,
) -> Study:
    if not is_study(path) and is_graph_file(path):
        return with_graph(Study(path.stem), read_graph(path, coding))
    return open_table(path, dialect, progress)


def open_table(
    path: Path,
    dialect: Dialect | None = None,
    progress: Progress = silent,
    once_real: tuple[str, ...] = (),
) -> Study:
    """A new study of a table, or a saved study."""
    if is_study(path):
        return file.load(path)
    table, dialect = read_table(path, dialect, progress, once_real)
    return replace(with_table(Study(path.stem), table), source=path.name, dialect=dialect)


def with_table(study: Study, table: Table) -> Study:
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update("\0".join([column.name, *column.levels, ""]).encode())
        digest.update(np.ascontiguousarray(column.values, "<f8").data)
    analyses = tuple(_recoded(analysis, study.table, table) for analysis in study.analyses)
    study = replace(study, table=table, fingerprint=digest.hexdigest(), analyses=analyses)
    return study if set(study.query or ()) <= set(study.variables) else study.asking(None)


def _recoded(analysis: Analysis, old: Table | None, new: Table) -> Analysis:
    """Options hold a level by its code, which in another table may stand for another level."""

    def code(name: str, value: float | None) -> float | None:
        """None if the level, or its column, is gone."""
        if value is None or not (old and name in old.names):
            return value
        if name not in new.names:
            return None
        if not old[name].levels:
            return None if new[name].levels else value
        level, levels = old[name].text(value), new[name].levels
        return float(levels.index(level)) if level in levels else None

    (x, y), options = analysis.query, analysis.options
    low, high = (code(x, end) for end in options.contrast or (None, None))
    where = ((each, code(each.column, each.value)) for each in options.where)
    options = replace(
        options,
        contrast=None if low is None or high is None else (low, high),
        outcome=with_event(options.outcome, code(y, event_in(options.outcome))),
        where=tuple(replace(each, value=value) for each, value in where if value is not None),
    )
    return replace(analysis, options=options)


def with_new_data(study: Study, loaded: Study, near: bool | None = None) -> Study:
    """Take the table of `loaded`, and keep all else that still applies."""
    table = loaded.require_table()
    given = study.given if study.given and study.given.graph.nodes else None
    # The answers refer to the study's names, so the columns are renamed to match them.
    nodes = given.graph.nodes if given else ()
    renames = match_nodes(nodes, table.names, near)
    spare = [name for name in table.names if name not in {*nodes, *renames.values()}]
    renames |= match_names([name for name in names_in_use(study) if name not in nodes], spare, near)
    spare = [name for name in spare if name not in {*study.names, *renames.values()}]
    renames |= same_names([n for n in study.names if n not in {*table.names, *renames}], spare)
    for name, column in renames.items():
        table = table.edited(column, name=name, label=table[column].title)
    old = {column.name: column for column in study.table.columns} if study.table else {}
    table = Table(
        tuple(_with_choices(c, old[c.name]) if c.name in old else c for c in table.columns)
    )
    study = with_table(
        replace(study, source=loaded.source, dialect=loaded.dialect, given=given), table
    )
    return replace(study, knowledge=study.knowledge.among(study.names))


def names_in_use(study: Study) -> list[str]:
    """The variables that the queries, the knowledge or the answers name."""
    asked = (name for analysis in study.analyses for name in analysis.query)
    answered = (name for answer in study.answers for name in answer.names)
    return list(dict.fromkeys([*asked, *study.knowledge.names, *answered]))


def _with_choices(new: Column, old: Column) -> Column:
    """Carry the user's settings over. The type and use carry over only if the values are equal."""
    new = replace(
        new,
        label=old.label or new.label,
        description=old.description or new.description,
        transform=old.transform,
        left_out=old.left_out if old.left_out in _LASTING else new.left_out,
    )
    if old.levels and set(old.levels) == set(new.levels):
        new = replace(new.reordered(old.levels), ordered=old.ordered)
    if old.levels == new.levels and np.array_equal(old.values, new.values, equal_nan=True):
        return replace(
            old,
            label=new.label,
            description=new.description,
            suspects=new.suspects,
            limits=new.limits,
        )
    return new


def with_graph(
    study: Study, document: Document, near: bool | None = None, *, as_cpdag: bool = False
) -> Study:
    """Start from an imported graph, with its nodes matched to the table's columns."""
    notes = []
    # An ambiguous triple may be a collider that the graph doesn't show.
    require_consistent(document.graph, new_colliders=bool(document.ambiguous))
    if study.table:
        measured = [name for name in document.graph.nodes if name not in document.latent]
        document = document.renamed(match_nodes(measured, study.table.names, near))
        known = {*study.table.names, *document.latent, *document.selected}
        if unmeasured := [name for name in document.graph.nodes if name not in known]:
            notes.append(f"Not in the table, so taken as unmeasured: {listed(unmeasured)}.")
    graph = document.graph
    start = Start(
        graph,
        Origin.LEARNED if document.learned or document.ambiguous else Origin.IMPORTED,
        given=graph.marked(Mark.DIRECTED),
        roles=dict.fromkeys(document.randomised, Role.RANDOMISED)
        | dict.fromkeys(document.latent, Role.UNMEASURED)
        | dict.fromkeys(document.selected, Role.SELECTED),
        ancestral=document.ancestral,
        notes=(*notes, *_role_notes(document)),
        exposures=document.exposures,
        outcomes=document.outcomes,
        adjusted=document.adjusted,
    )
    if document.learned and not document.ambiguous:
        # Any arrow beyond its equivalence class came from an answer.
        start = replace(start, given=tuple(sorted(set(graph.edges) - set(cpdag(graph).edges))))
    study = replace(
        study, given=as_class(start) if as_cpdag else start, layout=_scaled_layout(document)
    )
    own = Query(document.x or "", document.y or "")
    queries = (query for query in (study.query, own) if query)
    study = study.asking(next((q for q in queries if len(set(q) & set(graph.nodes)) == 2), None))
    if document.adjusted and study.query == own and study.options.adjust is None:
        return study.with_options(replace(study.options, adjust=document.adjusted))
    return study


def _role_notes(document: Document) -> list[str]:
    """Notes on the roles and ambiguous triples that a study can't hold as the file has them."""
    notes = []
    for role, names in ("exposure", document.exposures), ("outcome", document.outcomes):
        if len(names) > 1:
            notes.append(
                f"The graph marks {len(names)} {role}s, {listed(names)}. Whichway takes one at a "
                f"time, {names[0]} unless you choose another, and says nothing of them jointly."
            )
    if document.adjusted:
        marked = f"The graph marks {listed(document.adjusted)} as adjusted for"
        notes.append(
            f"{marked}. For the effect of {document.x} on {document.y}, that is taken as your set."
            if document.x and document.y
            else f"{marked}, but not in which effect, so the set is chosen afresh."
        )
    if document.ambiguous:
        triples = listed(f"{a} – {b} – {c}" for a, b, c in document.ambiguous)
        notes.append(
            f"The search that made the graph couldn't tell whether the arrows meet in {triples}. "
            "So the graph is not taken on trust: ask the expert about those links."
        )
    return notes


def as_class(start: Start) -> Start:
    """The graph's Markov equivalence class, which has only the arrows that data can show."""
    return replace(start, graph=cpdag(start.graph), given=())


def _scaled_layout(document: Document) -> Layout:
    """The file's positions, scaled up if they are in units too small to hold a node."""
    if len(document.positions) < 2 or document.positions.keys() != set(document.graph.nodes):
        return Layout()
    points = np.array(list(document.positions.values()))
    nearest = [np.sort(np.hypot(*(points - point).T))[1] for point in points[:200]]
    usual = np.median(nearest)
    if not usual:
        return Layout()
    scaled = points * (150 / usual if usual < 40 else 1)
    return Layout(dict(zip(document.positions, map(tuple, scaled.tolist()), strict=True)))
