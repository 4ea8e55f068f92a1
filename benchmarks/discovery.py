"""Discovery: the default beside causal-learn's PC and flopsearch, and what to do about skew."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.harness import print_table, timed
from core.discovery import Method, discover
from core.graph import Graph
from core.graph.equivalence import cpdag
from core.knowledge.constraints import Knowledge
from core.simulation import LinearModel, random_dag
from core.tables import Table, Transform


def distance(found: Graph, truth: Graph) -> int:
    """The structural Hamming distance to the true equivalence class."""
    return len({edge.pair for edge in set(found.edges) ^ set(cpdag(truth).edges)})


def default(table: Table) -> Graph:
    return discover(table, Knowledge()).graph


def pc(table: Table) -> Graph:
    return discover(table, Knowledge(), Method.PC).graph


def flop(table: Table) -> Graph:
    import flopsearch

    values = np.transpose([column.values for column in table.columns])
    marks = flopsearch.flop((values - values.mean(0)) / values.std(0), 2.0, restarts=100)
    names = table.names
    return Graph.of(
        ((names[a], ["->", "--"][int(marks[a, b]) - 1], names[b]) for a, b in np.argwhere(marks)),
        names,
    )


def against_peers(quick: bool) -> Iterator[list[object]]:
    for size, degree, tables in [(20, 3, 2)] if quick else [(20, 3, 20), (50, 4, 6), (100, 4, 3)]:
        runs = []
        for seed in range(tables):
            rng = np.random.default_rng(500 + seed)
            truth = random_dag(size, size * degree // 2, rng)
            table = LinearModel.random(truth, rng).sample(1000, rng)
            for method in (default, pc, flop) if seed == 0 else ():
                method(Table(table.columns[:3]))  # Imports and compiled code load here.
            results = [timed(method, table) for method in (default, pc, flop)]
            runs.append(
                [value for graph, took in results for value in (distance(graph, truth), took)]
            )
        yield [size, tables, *np.mean(runs, axis=0)]


def skew(tables: int) -> Iterator[list[object]]:
    """Columns that are skewed by how they are measured want reshaping. Skewed noise does not."""
    for kind in "Gaussian", "exponentiated", "exponential noise":
        errors = []
        for seed in range(tables):
            rng = np.random.default_rng(600 + seed)
            model = LinearModel.random(random_dag(15, 22, rng), rng)
            noise = (rng.exponential if kind == "exponential noise" else rng.normal)(
                size=(15, 1000)
            )
            values = model.total_effects().T @ noise
            values = (
                np.exp(values / values.std(axis=1, keepdims=True))
                if kind == "exponentiated"
                else values
            )
            columns = Table.of(dict(zip(model.graph.nodes, values, strict=True))).columns
            choices = Transform.AUTO, Transform.NONE, Transform.NORMAL_SCORES
            shaped = (
                Table(tuple(replace(c, transform=choice) for c in columns)) for choice in choices
            )
            errors.append([distance(default(table), model.graph) for table in shaped])
        yield [kind, *np.mean(errors, axis=0)]


def run(quick: bool) -> None:
    columns = [
        f"{method}{what}"
        for method in ("Whichway", "PC", "flopsearch")
        for what in (", distance", ", s")
    ]
    print_table(
        "Linear Gaussian, 1,000 rows", ["variables", "tables", *columns], against_peers(quick)
    )
    header = ["columns", "default", "never reshaped", "always normal scores"]
    print_table("Distance under skew, 15 variables", header, skew(2 if quick else 30))
