"""The score of a graph, from district fits that are cached."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

import numpy as np

from agfn.bits import lowest, reach
from agfn.score.evidence import MOST_VARIABLES, Evidence
from agfn.score.likelihood import fit_district, scratch
from agfn.space import FORWARD, NONE, PARENTS, SPOUSES, edge_counts, pack
from core.compiled import kernel
from core.discovery.order_search import best_dag
from core.errors import InputError, listed
from core.graph import Graph, Mark
from core.graph.equivalence import require_consistent

PRECISION = 1e-3
"""Each fit runs until about so many points of score remain to be gained."""


class Fitter(NamedTuple):
    """One thread's means to fit districts.

    The cache holds each district's whole structure, and compares it on every hit, so two districts
    can share a slot but never a value.
    """

    covariance: np.ndarray
    tolerance: float
    work: np.ndarray
    positions: np.ndarray
    slots: np.ndarray
    """For each hash, where its entry starts in `keys`."""
    keys: np.ndarray
    """Entries of a cost, a district, whether the fit converged, and the members' parents and
    spouses. `keys[0]` says where the last one ends."""
    values: np.ndarray
    """`keys`, read as floats."""

    @classmethod
    def of(cls, evidence: Evidence, slots: int = 1 << 19) -> Self:
        keys = np.zeros(12 * slots + 4 * MOST_VARIABLES, np.int64)
        keys[0] = 2
        table = np.zeros(slots, np.int32)
        covariance = np.array(evidence.covariance, np.float64, order="C")
        tolerance = PRECISION / evidence.rows
        return cls(covariance, tolerance, *scratch(), table, keys, keys.view(np.float64))


def edge_penalty(rows: float, size: int) -> float:
    return math.log(rows) + 2 * math.log(size)


def edge_penalties(evidence: Evidence, rows: float) -> np.ndarray:
    """[a, b]: what an edge on that pair takes off the score, if the table counts as `rows` rows."""
    size = len(evidence.nodes)
    return np.full((size, size), edge_penalty(rows, size))


def starting_graph(
    evidence: Evidence, allowed: np.ndarray, rng: np.random.Generator, rows: float
) -> np.ndarray:
    """A packed DAG that fits well, among the relations `allowed` [a, b, relation]."""
    size, arrows = len(evidence.nodes), allowed[..., FORWARD]
    dag = best_dag(
        evidence.nodes, evidence.covariance, np.arange(size), round(rows),
        arrows, arrows & ~allowed[..., NONE], rng, patience=8, penalty=edge_penalty(rows, size),
    )  # fmt: skip
    return pack(dag)


def scores(graphs: np.ndarray, evidence: Evidence) -> np.ndarray:
    """s(G), less the saturated model's twice log-likelihood, which is the same for every graph."""
    penalty = edge_penalty(evidence.rows, len(evidence.nodes)) * edge_counts(graphs)
    return -deviances(graphs, evidence) - penalty


def score_graph(graph: Graph, evidence: Evidence) -> tuple[float, float]:
    """s(G) in full, and the deviance, of a graph that has to be checked first."""
    graph, size = Graph.of(graph.edges, evidence.nodes), len(evidence.nodes)
    if others := [
        edge for edge in graph.edges if edge.mark not in (Mark.DIRECTED, Mark.BIDIRECTED)
    ]:
        raise InputError(f"An ancestral graph has only -> and <->, and this has {listed(others)}.")
    require_consistent(graph)
    for a, mark, b in graph.marked(Mark.BIDIRECTED):
        if (graph.ancestors(a) | graph.descendants(a)) & graph.bits([b]):
            raise InputError(
                f"The graph is not ancestral: it has {a} {mark} {b}, yet one causes the other."
            )
    deviance = float(deviances(pack(graph)[None], evidence)[0])
    log_determinant = float(np.linalg.slogdet(evidence.covariance)[1])
    saturated = -evidence.rows * (size * (1 + math.log(2 * math.pi)) + log_determinant)
    return saturated - deviance - len(graph.edges) * edge_penalty(evidence.rows, size), deviance


def deviances(graphs: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Each graph's deviance: twice the log-likelihood that it loses against the saturated model."""
    costs = np.zeros(len(graphs))

    def fit(part: slice) -> None:
        fitter = Fitter.of(evidence, slots=1 << len(costs[part]).bit_length())
        fit_all(np.ascontiguousarray(graphs[part]), fitter, costs[part])

    step = max(1000, -(-len(graphs) // (os.cpu_count() or 1)))
    with ThreadPoolExecutor() as pool:
        others = pool.map(fit, (slice(at, at + step) for at in range(step, len(graphs), step)))
        fit(slice(step))
        list(others)
    return evidence.rows * (costs - np.linalg.slogdet(evidence.covariance)[1])


@kernel
def fit_all(graphs: np.ndarray, fitter: Fitter, costs: np.ndarray) -> None:
    size = graphs.shape[2]
    for k in range(len(graphs)):
        nodes = (2 << size - 1) - 1
        while nodes:
            district = reach(nodes & -nodes, graphs[k, SPOUSES])
            nodes &= ~district
            costs[k] += district_cost(graphs[k], district, math.inf, fitter)


@kernel
def district_cost(graph: np.ndarray, district: int, limit: float, fitter: Fitter) -> float:
    """The cost of a district, or else some number over `limit`."""
    covariance, tolerance, work, positions, slots, keys, values = fitter
    if not district & (district - 1):
        # One regression takes less time than a look-up.
        return fit_district(covariance, graph, district, tolerance, limit, work, positions)[0]

    code, nodes = district, district
    while nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        code = _mix(_mix(code ^ graph[PARENTS, node]) + graph[SPOUSES, node])
    slot = code & (len(slots) - 1)

    start = slots[slot]
    found, at, nodes = keys[start + 1] == district, start + 3, district
    while found and nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        found = keys[at] == graph[PARENTS, node] and keys[at + 1] == graph[SPOUSES, node]
        at += 2
    if found and (keys[start + 2] or values[start] > limit):
        return values[start]

    if keys[0] + 2 * MOST_VARIABLES + 3 > len(keys):
        slots[:] = 0
        keys[0] = 2
    start = slots[slot] = keys[0]
    values[start], converged = fit_district(
        covariance, graph, district, tolerance, limit, work, positions
    )
    keys[start + 1], keys[start + 2], at, nodes = district, converged, start + 3, district
    while nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        keys[at], keys[at + 1] = graph[PARENTS, node], graph[SPOUSES, node]
        at += 2
    keys[0] = at
    return values[start]


@kernel
def _mix(code: int) -> int:
    code *= 0x2545F4914F6CDD1D
    return code ^ code >> 29 & (1 << 35) - 1
