"""Adjustment sets and instruments against R's dagitty, and how fast they are listed.

Needs `Rscript` on the path, with the packages dagitty and jsonlite.
"""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import PUBLIC_DATA, has_r_package, print_table, run_r
from core.formats import dagitty, read_graph
from core.formats.document import Document
from core.graph import Diagram, Graph, Role
from core.graph.equivalence import cpdag
from core.graph.projection import ancestral_graph
from core.identification import Query
from core.identification.routes import all_instruments, minimal_sets
from tests.linear_models import GenericModel

DAGITTY = """
library(dagitty)
answer <- function(text) {
  g <- dagitty(text)
  start <- sum(proc.time()[1:2])
  sets <- adjustmentSets(g, max.results = %(most)s)
  seconds <- sum(proc.time()[1:2]) - start
  found <- if (%(instruments)s && graphType(g) == "dag") instrumentalVariables(g) else list()
  list(sets = unname(lapply(sets, as.list)), seconds = seconds,
       instruments = unname(lapply(found, function(each) as.list(c(each$I, each$Z)))))
}
texts <- jsonlite::fromJSON("%(path)s")
invisible(answer(texts[1]))
cat(jsonlite::toJSON(unname(lapply(texts, answer)), auto_unbox = TRUE))
"""


class Case(NamedTuple):
    diagram: Diagram
    query: Query

    def text(self) -> str:
        graph, roles = self.diagram.graph, self.diagram.roles
        document = Document(graph, *self.query, ancestral=self.diagram.ancestral)
        return dagitty.write(replace(document, latent=tuple(roles)), [])


def ask_dagitty(cases: Sequence[Case], most: int | None = None) -> list[dict[str, Any]]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "graphs.json"
        path.write_text(json.dumps([case.text() for case in cases]))
        fields = {
            "path": path.as_posix(),
            "most": most or "Inf",
            "instruments": "F" if most else "T",
        }
        return json.loads(run_r(DAGITTY % fields))


def random_case(rng: np.random.Generator, size: int, kind: str = "latent nodes") -> Case:
    """X causes Y. A node has about three edges."""
    names = [f"V{k}" for k in range(size)]
    queries: list[Query] = []
    while not queries:
        edges = [(a, "->", b) for a, b in combinations(names, 2) if rng.random() < 3 / size]
        graph = Graph.of(edges, names)
        queries = [Query(x, y) for x in names for y in graph.names(graph.descendants(x)) if x != y]
        queries = [query for query in queries if graph.parents[graph.index[query.x]]]
    query = queries[rng.integers(len(queries))]
    hidden = [name for name in names if name not in query and rng.random() < 0.2]
    confounded = [(a, "<->", b) for a, b in combinations(names, 2) if rng.random() < 1 / size]
    match kind:
        case "latent nodes":
            return Case(Diagram(graph, dict.fromkeys(hidden, Role.UNMEASURED)), query)
        case "<-> edges":
            return Case(Diagram(Graph.of([*edges, *confounded], names)), query)
        case "CPDAGs":
            return Case(Diagram(cpdag(graph)), query)
    measured = [name for name in names if name not in hidden]
    return Case(Diagram(ancestral_graph(graph, measured), ancestral=True), query)


def public_cases() -> Iterator[Case]:
    """Every arrow of each published diagram, and the query that it came with."""
    for path in sorted((PUBLIC_DATA / "graphs").glob("*.dagitty.txt")):
        document = read_graph(path)
        diagram = Diagram(document.graph, dict.fromkeys(document.latent, Role.UNMEASURED))
        ends = [(a, b) for a, mark, b in document.graph.edges if mark == "->"]
        for x, y in dict.fromkeys([(document.x, document.y), *ends]):
            if x and y and not {x, y} & set(document.latent):
                yield Case(diagram, Query(x, y))


def is_biased(case: Case, node: str, given: Sequence[str]) -> bool:
    """Whether an instrument's ratio misses the effect, in a linear model of the graph."""
    model, (x, y) = GenericModel(case.diagram.graph), case.query
    pull, push = (model.partial(node, end, given) for end in (x, y))
    return abs(pull) < 1e-9 or abs(push / pull - model.effect(x, y)) > 1e-6


def agreement(name: str, cases: Sequence[Case]) -> list[object]:
    sets = instruments = their_faults = dags = 0
    for case, theirs in zip(cases, ask_dagitty(cases), strict=True):
        sets += set(map(frozenset, minimal_sets(*case))) == set(map(frozenset, theirs["sets"]))
        if case.text().startswith("dag"):
            dags += 1
            ours = {each.node for each in all_instruments(*case)}
            given = {node: rest for node, *rest in theirs["instruments"]}
            if ours == given.keys():
                instruments += 1
            elif ours < given.keys():
                their_faults += all(is_biased(case, z, given[z]) for z in given.keys() - ours)
    return [name, f"{sets} of {len(cases)}", f"{instruments} of {dags}", their_faults]


def agreements(count: int) -> Iterator[list[object]]:
    rng = np.random.default_rng(1)
    for kind in "latent nodes", "<-> edges", "CPDAGs", "MAGs":
        yield agreement(kind, [random_case(rng, rng.integers(5, 16), kind) for _ in range(count)])
    if PUBLIC_DATA.is_dir():
        yield agreement("published diagrams", list(public_cases()))


def speeds(count: int, sizes: Sequence[int]) -> Iterator[list[object]]:
    rng = np.random.default_rng(2)
    for size in sizes:
        cases, ours = [random_case(rng, size) for _ in range(count)], []
        for case in cases:
            # dagitty parses the graph's text on each call, so we do too.
            text, start = case.text(), time.process_time()
            diagram = replace(case.diagram, graph=dagitty.read(text).graph)
            list(islice(minimal_sets(diagram, case.query), 10))
            ours.append(1000 * (time.process_time() - start))
        theirs = [1000 * answer["seconds"] for answer in ask_dagitty(cases, most=10)]
        yield [size, np.mean(ours), max(ours), np.mean(theirs), float(max(theirs))]


def run(quick: bool) -> None:
    if not has_r_package("dagitty"):
        print("R's dagitty is not installed.")
        return
    header = ["graphs", "same minimal sets", "same instruments", "dagitty adds a biased one"]
    print_table("Agreement with dagitty", header, agreements(25 if quick else 250))
    header = ["nodes", "ours, mean", "ours, worst", "dagitty, mean", "dagitty, worst"]
    rows = speeds(10, (30, 100)) if quick else speeds(40, (30, 100, 300))
    print_table("Milliseconds of processor time for the first ten sets", header, rows)
