"""From a file of any kind to a study."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from app.study import file
from app.study.model import Study
from app.study.parts import Layout, Origin, Start
from core.errors import listed
from core.formats import Coding, Document, is_graph_file, read_graph
from core.formats.matching import match_nodes
from core.graph import Mark, Role
from core.graph.equivalence import cpdag, require_consistent
from core.identification import Query
from core.progress import Progress, silent
from core.tables import Column, Table
from core.tables.layout import Reading
from core.tables.table import BY_CHOICE


def is_study(path: Path) -> bool:
    return path.suffix.lower() == file.SUFFIX


def open_any(
    path: Path,
    reading: Reading | None = None,
    coding: Coding | None = None,
    progress: Progress = silent,
) -> Study:
    if not is_study(path) and is_graph_file(path):
        return with_graph(Study(path.stem), read_graph(path, coding))
    return open_table(path, reading, progress)


def open_table(path: Path, reading: Reading | None = None, progress: Progress = silent) -> Study:
    """A new study of a table, or a saved study."""
    if is_study(path):
        return file.load(path)
    from core.tables.reading import read_table

    table, reading = read_table(path, reading, progress)
    return replace(with_table(Study(path.stem), table), source=path.name, reading=reading)


def with_table(study: Study, table: Table) -> Study:
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update("\0".join([column.name, *column.levels, ""]).encode())
        digest.update(np.ascontiguousarray(column.values, "<f8").data)
    return replace(study, table=table, fingerprint=digest.hexdigest())


def with_new_data(study: Study, loaded: Study, near: bool | None = None) -> Study:
    """Take the table of `loaded`, and keep all else that still applies."""
    table = loaded.require_table()
    given = study.given if study.given and study.given.graph.nodes else None
    if given:
        # The answers speak of the nodes, so here it is the columns that take the graph's spelling.
        for node, column in match_nodes(given.graph.nodes, table.names, near).items():
            table = table.edited(column, name=node, label=table[column].title)
    for old in study.table.columns if study.table else ():
        if old.name in table.names:
            table = table.edited(old.name, **_choices(old, table[old.name]))
    study = replace(
        with_table(study, table), source=loaded.source, reading=loaded.reading, given=given
    )
    study = replace(study, knowledge=study.knowledge.among(study.names))
    # A contrast of text values is held as codes, which may now stand for others.
    analyses = (replace(a, options=replace(a.options, contrast=None)) for a in study.analyses)
    study = replace(study, analyses=tuple(analyses))
    return study if set(study.query or ()) <= set(study.variables) else study.asking(None)


def _choices(old: Column, new: Column) -> dict[str, Any]:
    """What the user had said of a column. Its type and use hold only if it reads the same."""
    fields = ["label", "description", "transform"]
    if old.levels == new.levels and np.array_equal(old.values, new.values, equal_nan=True):
        return {name: getattr(old, name) for name in [*fields, "kind", "left_out"]}
    fields += ["left_out"] * (old.left_out == BY_CHOICE)
    return {name: getattr(old, name) or getattr(new, name) for name in fields}


def with_graph(
    study: Study, document: Document, near: bool | None = None, *, as_cpdag: bool = False
) -> Study:
    """Start from an imported graph, with its nodes matched to the table's columns."""
    notes = []
    require_consistent(document.graph)
    if study.table:
        measured = [name for name in document.graph.nodes if name not in document.latent]
        document = document.renamed(match_nodes(measured, study.table.names, near))
        known = {*study.table.names, *document.latent, *document.selected}
        if unmeasured := [name for name in document.graph.nodes if name not in known]:
            notes.append(f"Not in the table, so taken as unmeasured: {listed(unmeasured)}.")
    graph = document.graph
    start = Start(
        graph,
        Origin.LEARNED if document.learned else Origin.IMPORTED,
        given=graph.marked(Mark.DIRECTED),
        roles=dict.fromkeys(document.randomised, Role.RANDOMISED)
        | dict.fromkeys(document.latent, Role.UNMEASURED)
        | dict.fromkeys(document.selected, Role.SELECTED),
        ancestral=document.ancestral,
        notes=tuple(notes),
    )
    if document.learned:  # Any arrow beyond its equivalence class came from an answer.
        start = replace(start, given=tuple(sorted(set(graph.edges) - set(cpdag(graph).edges))))
    study = replace(study, given=as_class(start) if as_cpdag else start, layout=_spread(document))
    queries = study.query, Query(document.x or "", document.y or "")
    return study.asking(
        next((q for q in queries if q and len(set(q) & set(graph.nodes)) == 2), None)
    )


def as_class(start: Start) -> Start:
    """With only the arrows that data could have shown."""
    return replace(start, graph=cpdag(start.graph), given=())


def _spread(document: Document) -> Layout:
    """The file's positions, scaled up if they are in units too small to hold a node."""
    if len(document.positions) < 2 or document.positions.keys() != set(document.graph.nodes):
        return Layout()
    points = np.array(list(document.positions.values()))
    nearest = [np.sort(np.hypot(*(points - point).T))[1] for point in points[:200]]
    usual = np.median(nearest)
    if not usual:
        return Layout()
    scaled = points * (150 / usual if usual < 40 else 1)
    return Layout(
        {name: (x, y) for name, (x, y) in zip(document.positions, scaled.tolist(), strict=True)},
    )
