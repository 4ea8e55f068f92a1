"""The tables that the commands and the window are timed on."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from app.cli.tables import write_table
from core.formats import Document, read_graph, write_graph
from core.graph import Graph
from core.identification import Query
from core.simulation import LinearModel, random_dag
from tests.worlds import World

FAMILIES = {"dense": "weak", "mixed": "mixed", "gappy": "gaps"}
"""As tests/worlds.py calls them. Each has the troubles of the one before, and one more."""
SEED = 77


class Truth(NamedTuple):
    graph: Graph
    query: Query

    @property
    def later(self) -> list[str]:
        """The variables that the cause affects."""
        x = self.query.x
        return [name for name in self.graph.names(self.graph.descendants(x)) if name != x]

    @property
    def earlier(self) -> list[str]:
        return [name for name in self.graph.nodes if name not in {*self.later, *self.query}]


class Input(NamedTuple):
    kind: str
    """One of the `FAMILIES`, or "sparse", which is linear and Gaussian."""
    variables: int
    rows: int

    def __str__(self) -> str:
        return f"{self.kind}, {self.variables} × {self.rows:,}"

    def write(self, folder: Path) -> Truth:
        """As table.csv and truth.txt."""
        if self.kind in FAMILIES:
            world = World(FAMILIES[self.kind], SEED, self.variables, self.rows)
            world.write(folder)
            query = Query(world.names[world.x], world.names[world.y])
            return Truth(read_graph(folder / "truth.txt").graph, query)
        rng = np.random.default_rng(self.variables)
        model = LinearModel.random(random_dag(self.variables, self.variables * 5 // 4, rng), rng)
        write_table(model.sample(self.rows, rng), folder / "table.csv")
        write_graph(Document(model.graph), folder / "truth.txt")
        x, _, y = model.graph.edges[0]
        return Truth(model.graph, Query(x, y))


INPUTS = Input("gappy", 8, 300), Input("mixed", 15, 5000), Input("dense", 50, 50_000)
"""Small, usual, and ten times usual."""
