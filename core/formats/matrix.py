"""Adjacency matrices, in the codings of several tools."""

from enum import StrEnum
from itertools import combinations

from core.errors import InputError, listed
from core.formats.document import ENDS, Document, edge_between
from core.graph import Graph
from core.spreadsheet import to_csv
from core.tables.layout import rows_of
from core.tables.numbers import parse_number


class Coding(StrEnum):
    PLAIN = "plain"
    PCALG = "pcalg"
    PCALG_PAG = "pcalg-pag"
    CAUSAL_LEARN = "causal-learn"
    LINGAM = "lingam"


class WhichCoding(InputError):
    """A matrix of 0 and 1 can be read in two opposite ways."""


def _by_end(codes: dict[str, int], own_end: bool) -> dict[tuple[str, str], tuple[int, int]]:
    return {
        (p, q): (codes[p], codes[q]) if own_end else (codes[q], codes[p])
        for p in codes
        for q in codes
    }


# For the ends of an edge at a and at b, the entries (M[a, b], M[b, a]).
_ENTRIES = {
    Coding.PLAIN: {("-", ">"): (1, 0), (">", "-"): (0, 1), ("-", "-"): (1, 1)},
    Coding.PCALG: {("-", ">"): (0, 1), (">", "-"): (1, 0), ("-", "-"): (1, 1)},
    Coding.LINGAM: {("-", ">"): (0, 1), (">", "-"): (1, 0)},
    Coding.PCALG_PAG: _by_end({"o": 1, ">": 2, "-": 3}, own_end=False),
    Coding.CAUSAL_LEARN: _by_end({"-": -1, ">": 1, "o": 2}, own_end=True),
}


def recognises(text: str) -> bool:
    return _parse(text) is not None


def read(text: str, coding: Coding | None = None) -> Document:
    if not (parsed := _parse(text)):
        raise InputError("The file is not a square matrix of marks or weights.")
    names, matrix = parsed
    if not _holds_marks(matrix):
        matrix = [[float(entry != 0) for entry in row] for row in matrix]
    coding = coding or _evident_coding({entry for row in matrix for entry in row})
    meanings: dict[tuple[float, float], tuple[str, str]] = {
        entries: ends for ends, entries in _ENTRIES[coding].items()
    }
    edges = []
    for a, b in combinations(range(len(names)), 2):
        if any(entries := (matrix[a][b], matrix[b][a])):
            if entries not in meanings:
                raise InputError(
                    f"({entries[0]:g}, {entries[1]:g}), between {names[a]} and {names[b]}, "
                    f"is no edge in the {coding} coding."
                )
            edges.append(edge_between(names[a], *meanings[entries], names[b]))
    return Document(Graph.of(edges, names))


def write(document: Document, coding: Coding) -> str:
    graph, entries = document.graph, _ENTRIES[coding]
    matrix = [[0] * len(graph.nodes) for _ in graph.nodes]
    for edge in graph.edges:
        a, b = graph.index[edge.a], graph.index[edge.b]
        if ENDS[edge.mark] not in entries or matrix[a][b] or matrix[b][a]:
            raise InputError(
                f"A matrix in the {coding} coding can't hold {edge}. Use another format."
            )
        matrix[a][b], matrix[b][a] = entries[ENDS[edge.mark]]
    corner = "provisional" if document.provisional else ""
    return to_csv(
        [(corner, *graph.nodes), *((n, *row) for n, row in zip(graph.nodes, matrix, strict=True))]
    )


def _evident_coding(entries: set[float]) -> Coding:
    if -1 in entries:
        return Coding.CAUSAL_LEARN
    if 3 in entries:
        return Coding.PCALG_PAG
    raise WhichCoding(
        "This adjacency matrix can be read in more than one way: in a plain one the row causes the "
        "column, and pcalg's is its transpose, as are LiNGAM's weights. Say which coding it has "
        f"(--matrix): {listed(Coding)}."
    )


def _parse(text: str) -> tuple[list[str], list[list[float]]] | None:
    """Names and entries. The row of names, and the column of them, are both optional."""
    rows = rows_of(text)
    for size in len(rows), len(rows) - 1:
        body = rows[len(rows) - size :]
        if size < 2 or any(len(row) not in (size, size + 1) for row in body):
            continue
        codes = {cell: parse_number(cell, ".") for row in body for cell in set(row[-size:])}
        if None in codes.values():
            continue
        matrix = [[codes[cell] or 0 for cell in row[-size:]] for row in body]
        names = rows[0][-size:] if size < len(rows) else [f"X{k + 1}" for k in range(size)]
        labels = [row[0] for row in body if len(row) > size]
        if sorted(labels) == sorted(names):  # The rows may be in another order than the columns.
            matrix = [matrix[labels.index(name)] for name in names]
        loops = any(matrix[k][k] for k in range(size))
        if len(set(names)) == size and not loops and (_holds_marks(matrix) or _is_one_way(matrix)):
            return names, matrix
    return None


def _holds_marks(matrix: list[list[float]]) -> bool:
    """Whether its entries are codes for the ends of edges, and not the weights of arrows."""
    entries = {entry for row in matrix for entry in row}
    return entries <= {0, 1} or (entries <= {-1, 0, 1, 2, 3} and not _is_one_way(matrix))


def _is_one_way(matrix: list[list[float]]) -> bool:
    return not any(matrix[a][b] and matrix[b][a] for a, b in combinations(range(len(matrix)), 2))
