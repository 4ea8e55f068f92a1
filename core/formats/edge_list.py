"""A CSV with a row for each edge, and one with only `from` for each isolated node."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence

from core.errors import InputError, listed
from core.formats.document import Document, edge_from_sign
from core.graph import Graph, Mark
from core.spreadsheet import to_csv
from core.tables.layout import rows_of
from core.tables.numbers import is_number, parse_number

_HEADERS = (("from", "to"), ("source", "target"), ("cause", "effect"), ("parent", "child"))
_MARK_COLUMNS = ("mark", "type", "edge", "arrow", "direction")
_OWN_COLUMNS = ("source", "probability", "provisional")
"""What an export says of each edge."""
_WORDS = {"": "->", "directed": "->", "undirected": "--", "bidirected": "<->"}
_DRESSING = re.compile(r"\*\*|`|</?\w+>|&nbsp;|[.,;:]+$")
"""What Markdown, HTML or the end of a sentence leaves on a name."""


def recognises(text: str) -> bool:
    rows = rows_of(text[:5000])
    if not (header := _header(rows)):
        return False
    # Fractions under "parent" and "child" are measurements, so the file is a table.
    ends = (cell for row in rows for k, cell in enumerate(row) if k in header[1][::2])
    return not any((parse_number(cell, ".") or 0) % 1 for cell in ends)


def read(text: str, known: Collection[str] = ()) -> Document:
    """The `known` names are of different variables, however alike they are."""
    rows = rows_of(text)
    if not (header := _header(rows)):
        raise InputError("An edge list needs the columns from and to.")
    start, columns = header
    if columns[1] >= 0 and any(is_number(cell) for row in rows for cell in row[columns[1] :][:1]):
        raise InputError(
            "This is a table of how strong each arc is, and not yet a graph. Keep only the rows "
            "of the arcs that you want, and the columns from and to. In bnlearn, write out "
            "arcs(averaged.network(strengths))."
        )
    nodes, edges, declared = [], [], set(known)
    for row in rows[start + 1 :]:
        a, mark, b = (row[k] if 0 <= k < len(row) else "" for k in columns)
        if not a or (mark and not b):
            raise InputError(f"This row of the edge list lacks a node: {','.join(row)[:60]}")
        nodes += [a, b] if b else [a]
        if b:
            edges.append(edge_from_sign(a, _WORDS.get(mark.lower(), mark), b))
        else:
            declared.add(a)
    if columns[1] < 0:  # Without marks, an undirected edge is listed both ways, as in bnlearn.
        arcs = {(a, b) for a, _, b in edges}
        edges = [(a, Mark.UNDIRECTED if (b, a) in arcs else mark, b) for a, mark, b in edges]
    graph = Graph.of(edges, nodes)
    if unclear := next((names for names in _alike(graph) if not declared.issuperset(names)), None):
        raise InputError(
            f"The edge list has both {listed(unclear)}. Spell them alike or, if they are different "
            "variables, give each a row of its own."
        )
    return Document(graph)


def write(document: Document, notes: list[str]) -> str:
    graph = document.graph
    alike = {name for names in _alike(graph) for name in names}
    alone = [
        (name, "", "")
        for name, links in zip(graph.nodes, graph.adjacent, strict=True)
        if not links or name in alike
    ]
    facts = document.edge_attributes
    keys = list(dict.fromkeys(key for each in facts.values() for key in each))
    rows = [
        ("from", "mark", "to", *keys),
        *((*edge, *(facts.get(edge, {}).get(key, "") for key in keys)) for edge in graph.edges),
        *((*row, *[""] * len(keys)) for row in alone),
    ]
    return to_csv(as_provisional(rows) if document.provisional else rows)


def as_provisional(rows: Sequence[Sequence[object]]) -> list[Sequence[object]]:
    """With a column that says so, since CSV has no comments."""
    return [(*rows[0], "provisional"), *((*row, "true") for row in rows[1:])]


def _alike(graph: Graph) -> list[list[str]]:
    """Names that may be one typed twice: Age, age and "age.". X and x are two."""
    groups = defaultdict(list)
    for name in graph.nodes:
        words = unicodedata.normalize("NFKC", name).replace("_", " ").split()
        key = _DRESSING.sub("", " ".join(words))
        groups[key.casefold() if len(key) > 2 else key].append(name)
    return [names for names in groups.values() if len(names) > 1]


def _header(rows: list[list[str]]) -> tuple[int, tuple[int, int, int]] | None:
    """The header's row, and the positions of the columns from, mark (or else -1) and to."""
    for number, row in enumerate(rows[:10]):
        names = [cell.lower() for cell in row]
        for tail, head in _HEADERS:
            others = [name for name in names if name not in ("", tail, head, *_OWN_COLUMNS)]
            if tail in names and head in names and len(others) <= 2:
                mark = next((k for k, name in enumerate(names) if name in _MARK_COLUMNS), -1)
                return number, (names.index(tail), mark, names.index(head))
    return None
