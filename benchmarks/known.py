"""Seven public tables whose causal graph is known, read as a user's files are."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.harness import PUBLIC_DATA
from core.formats.timeline_file import read_timeline
from core.graph import Graph, Mark, Pair, pair
from core.knowledge.timeline import Timeline
from core.tables import Table
from core.tables.reading import read_table

FOLDER = PUBLIC_DATA / "known"


@dataclass(frozen=True)
class Known:
    name: str

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.name}.csv.gz"

    @property
    def truth_path(self) -> Path:
        return FOLDER / f"{self.name}.truth.csv"

    @cached_property
    def timeline(self) -> Timeline:
        """Its stages were read off the truth, so they are kinder than an expert's."""
        return read_timeline(FOLDER / f"{self.name}.timeline.csv", self.table.names)

    @cached_property
    def table(self) -> Table:
        return read_table(self.path)[0]

    @cached_property
    def truth(self) -> Graph:
        """The arrows alone, on all the table's columns."""
        arrows = ((a, Mark.DIRECTED, b) for a, b in _pairs(self.truth_path))
        return Graph.of(arrows, self.table.names)

    @cached_property
    def hidden(self) -> frozenset[Pair]:
        """The pairs that share a hidden cause, where the table's makers say which."""
        path = FOLDER / f"{self.name}.hidden.csv"
        return frozenset(pair(a, b) for a, b in _pairs(path)) if path.exists() else frozenset()


def _pairs(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text("utf-8").splitlines()[1:]))


KNOWN = (
    Known("light_tunnel"),
    Known("syntren01"),
    Known("assembly_station2"),
    Known("assembly_station4"),
    Known("causalman_micro"),
    Known("petshop_high"),
    Known("alarms_18v"),
)
