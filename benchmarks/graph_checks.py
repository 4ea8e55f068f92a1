"""How often a true graph is condemned, and how often a missing link is found."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import print_table, timed
from core.graph import Diagram, Graph, Mark, pair
from core.independence import check_graph
from core.tables import Table
from core.tables.reading import read_table
from tests.worlds import COMPLETE, World

FIRST_SEED = 1000
"""The tests were designed on seeds below this."""
STRONG_SHARE = 0.25
"""An edge is strong if its weight is among this share of the largest."""


def as_read(world: World) -> Table:
    with TemporaryDirectory() as folder:
        world.write(Path(folder))
        return read_table(Path(folder) / "table.csv")[0]


def trial(family: str, seed: int) -> tuple[bool, bool, float]:
    """Whether the true graph got an alarm, whether a removed edge was found, and the time."""
    world = World(family, seed)
    table = as_read(world)
    arrows = sorted(np.argwhere(world.arrows), key=lambda ends: -abs(world.weights[*ends]))
    edges = [(world.names[a], Mark.DIRECTED, world.names[b]) for a, b in arrows]
    check, seconds = timed(check_graph, table, Diagram(Graph.of(edges, table.names)))
    a, _, b = edges.pop(int(world.rng.random() * STRONG_SHARE * len(edges)))
    failures = check_graph(table, Diagram(Graph.of(edges, table.names))).failures
    return bool(check.failures), pair(a, b) in [test.pair for test in failures[:3]], seconds


def rates(seeds: int) -> Iterator[list[object]]:
    for family in COMPLETE:
        trials = [trial(family, FIRST_SEED + seed) for seed in range(seeds)]
        alarms, found, seconds = np.mean(trials, axis=0)
        yield [family, f"{alarms:.0%}", f"{found:.0%}", seconds]


def run(quick: bool) -> None:
    seeds = 5 if quick else 50
    header = ["family", "true graphs with any alarm", "removed edge in the first three", "seconds"]
    print_table(f"Testing a graph, {seeds} tables of each family", header, rates(seeds))
