"""Which format reads a file, by its content, and which writes one, by its extension."""

import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from core.errors import InputError, listed, require_names
from core.files import read_text, write_bytes
from core.formats import bif, dagitty, dot, edge_list, gml, graphml, json_graph, matrix, tetrad
from core.formats.document import Document
from core.formats.matrix import Coding

MOST_BYTES = 2**25
MOST_NODES = 5_000

_READERS = (json_graph, graphml, tetrad, dagitty, gml, dot, bif, edge_list, matrix)
_WRITERS = {
    ".txt": tetrad,
    ".dagitty": dagitty,
    ".dot": dot,
    ".gv": dot,
    ".graphml": graphml,
    ".json": json_graph,
    ".csv": edge_list,
}
PICTURES = (".svg", ".png", ".pdf")
SUFFIXES = (*_WRITERS, *PICTURES)
_LOST = {
    "exposure": "the cause is {}",
    "outcome": "the outcome is {}",
    "latent": "nobody measured {}",
    "selected": "the rows were selected by {}",
    "adjusted": "the estimate is adjusted for {}",
    "randomised": "the experiment randomised {}",
    "ancestral": "an arrow may hide a common cause (the graph is ancestral)",
    "learned": "the graph was learned from data",
}
PROVISIONAL = "The file is marked as provisional, since two searches of the data don't agree yet."


def is_graph_file(path: Path) -> bool:
    with suppress(InputError):
        text = read_text(path, MOST_BYTES)
        return any(reader.recognises(text) for reader in _READERS)
    return False


def read_graph(path: Path, coding: Coding | None = None, columns: Collection[str] = ()) -> Document:
    """`columns` are those of the table that it is for, if there is one."""
    text = read_text(path, MOST_BYTES)
    try:
        return parse_graph(text, coding, columns)
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from error


def parse_graph(text: str, coding: Coding | None = None, columns: Collection[str] = ()) -> Document:
    # An accent can be coded in two ways that look the same, and macOS uses the rarer one.
    text = unicodedata.normalize("NFC", text)
    if text.lstrip().lower().startswith("/knowledge"):
        raise InputError(
            "This is Tetrad's background knowledge, not a graph. Load it as knowledge."
        )
    reader = next((reader for reader in _READERS if reader.recognises(text)), None)
    if reader is None:
        raise InputError(
            "This is not a graph in a known format: Tetrad text, dagitty, DOT, GraphML, GML, JSON, "
            "BIF, an edge list with the columns from and to, or an adjacency matrix."
        )
    if reader is matrix:
        document = matrix.read(text, coding)
    elif reader is edge_list:
        document = edge_list.read(text, columns)
    else:
        document = reader.read(text)
    nodes = document.graph.nodes
    if not 0 < len(nodes) <= MOST_NODES:
        raise InputError(f"The graph has {len(nodes):,} nodes. It must have 1 to {MOST_NODES:,}.")
    if odd := [name for name in nodes if not name.strip() or any(c < " " for c in name)]:
        raise InputError(f"The name {odd[0]!r} is blank, or has a control character.")
    for names in *document.by_role.values(), *document.ambiguous:
        require_names(names, document.graph.index, "the graph")
    return document


def write_graph(document: Document, path: Path, coding: Coding | None = None) -> list[str]:
    """Returns what the user should know about the file, such as names that had to change."""
    suffix, notes = path.suffix.lower(), list[str]()
    if coding:
        data = matrix.write(document, coding).encode()
    elif require_format(path) in PICTURES:
        data = dot.draw(document, suffix[1:])
    else:
        data = _WRITERS[suffix].write(document, notes).encode()
    write_bytes(path, data)
    if document.provisional:
        notes.append(PROVISIONAL)
    if coding or suffix == ".csv":
        notes += _lost_roles(document)
    if document.ambiguous and (coding or suffix not in (".txt", ".json")):
        triples = listed(" – ".join(triple) for triple in document.ambiguous)
        notes.append(f"This format has no room to say that these triples are ambiguous: {triples}.")
    return notes


def _lost_roles(document: Document) -> list[str]:
    """A note of what is lost in a format that holds only nodes and edges."""
    lost = [_LOST[role].format(listed(names)) for role, names in document.by_role.items()]
    lost += [_LOST[flag] for flag in document.flags if flag != "provisional"]
    return [f"This file can't say that {'; or that '.join(lost)}. A .dagitty file can."] * bool(
        lost
    )


def require_format(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"Can't tell a format from the name {path.name}. The endings are "
            f"{listed(SUFFIXES, 20)}."
        )
    return path.suffix.lower()
