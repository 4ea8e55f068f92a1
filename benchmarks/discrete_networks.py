"""Tables drawn from the public discrete networks."""

import gzip
import re
from graphlib import TopologicalSorter

import numpy as np

from benchmarks.harness import PUBLIC_DATA
from core.graph import Graph, Mark
from core.tables import Column, Table
from core.tables.kinds import classified

NETWORKS = ("asia", "insurance", "alarm", "hailfinder", "hepar2")


def sample_network(name: str, rows: int, seed: int) -> tuple[Table, Graph]:
    """The levels are in no helpful order, and no column is marked as ordered."""
    text = _read(name)
    states = {
        node: _items(listed)
        for node, listed in re.findall(r"variable (\S+) \{\s*type[^{]*\{([^}]*)\}", text)
    }
    parents, chances = {}, {}
    for node, given, body in re.findall(r"probability \( ([^\s|]+) \|?([^)]*)\) \{([^}]*)\}", text):
        parents[node] = _items(given)
        chances[node] = np.zeros([len(states[each]) for each in (*parents[node], node)])
        for levels, numbers in re.findall(r"(?:table|\(([^)]*)\))([^;]*);", body):
            cell = (states[p].index(x) for p, x in zip(parents[node], _items(levels), strict=True))
            chances[node][tuple(cell)] = [float(number) for number in _items(numbers)]

    rng, codes = np.random.default_rng(seed), {}
    for node in TopologicalSorter(parents).static_order():
        bounds = chances[node][tuple(codes[parent] for parent in parents[node])].cumsum(axis=-1)
        codes[node] = (rng.random((rows, 1)) > bounds[..., :-1]).sum(axis=1)
    columns = []
    for node, levels in states.items():
        values = rng.permutation(len(levels))[codes[node]].astype(float)
        words = tuple(f"level {letter}" for letter in "qwertyuiopa"[: len(levels)])
        columns.append(classified(Column(node, values, levels=words)))
    arrows = ((parent, Mark.DIRECTED, node) for node in parents for parent in parents[node])
    return Table(tuple(columns)), Graph.of(arrows, states)


def _read(name: str) -> str:
    if name == "asia":
        return (PUBLIC_DATA / "graphs" / "asia.bif").read_text(encoding="utf-8")
    return gzip.decompress((PUBLIC_DATA / "networks" / f"{name}.bif.gz").read_bytes()).decode()


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()
