"""The extended BIC of a graph: s(G) = 2 · max log-likelihood − |E| · (ln n + 2 ln d).

n is the number of rows, and d of variables. The likelihood comes from cached fits of districts.
"""

import math
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self

import numpy as np

from agfn.bits import lowest, mix, reach
from agfn.score.evidence import MOST_VARIABLES, SEARCH_EFFORT, Evidence
from agfn.score.likelihood import fit_district, fit_variable, scratch
from agfn.score.regressors import Regressors, term_coefficients
from agfn.space import PARENTS, RELATIONS, SPOUSES, all_nodes, edge_sums, pack
from core.compiled import inlined, kernel
from core.discovery.search import best_dag, constraints_from
from core.errors import InputError, listed
from core.features import Moments, correlation
from core.graph import Graph, Mark
from core.graph.equivalence import require_consistent

SCORE_TOLERANCE = 1e-3
"""Each fit runs until about this many points of score remain to be gained."""
FAMILY_SLOTS = 4096
"""For each variable. So few stay in the processor's cache."""
OPERATION, LOOK_UP = 7e-10, 1.5e-7
"""Rough seconds for one operation of a fit, and for finding a district in the cache."""
_FAMILY = np.dtype([("parents", np.int64), ("cost", np.float64)], align=True)


class Fitter(NamedTuple):
    """One thread's scratch space and cache for fitting districts. A hit compares the whole key."""

    covariance: np.ndarray
    regressors: Regressors
    term_price: float
    """ln n / n: the BIC penalty per row for one coefficient of a nonlinear term."""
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
    families: np.ndarray
    """[variable, slot]: a set of its parents, and its cost with those and no spouse."""
    spent: np.ndarray
    """One number: the seconds of work done with it, as estimated without a clock."""

    @classmethod
    def of(cls, evidence: Evidence, slots: int = 1 << 19) -> Self:
        keys = np.zeros(12 * slots + 4 * MOST_VARIABLES, np.int64)
        keys[0] = 2
        table = np.zeros(slots, np.int32)
        covariance = np.array(evidence.covariance, np.float64, order="C")
        families = np.zeros((len(evidence.nodes), min(slots, FAMILY_SLOTS)), _FAMILY)
        families["parents"] = -1
        return cls(
            covariance,
            Regressors.of(evidence.layout, evidence.terms),
            math.log(evidence.rows) / evidence.rows,
            SCORE_TOLERANCE / evidence.rows,
            *scratch(len(covariance)),
            table,
            keys,
            keys.view(np.float64),
            families,
            np.zeros(1),
        )


def edge_penalty(rows: float, size: int) -> float:
    return math.log(rows) + 2 * math.log(size)


def edge_penalties(evidence: Evidence, rows: float) -> np.ndarray:
    """[a, b]: what an edge on that pair takes off the score, if the table counts as `rows` rows.

    It pays ln n for each further coefficient that categories bring. A pair with more missing values
    than most gains more by chance, and pays more in proportion.
    """
    further = np.outer(evidence.layout.widths, evidence.layout.widths) - 1
    return (edge_penalty(rows, len(evidence.nodes)) + further * math.log(rows)) / evidence.observed


def starting_graph(
    evidence: Evidence, allowed: np.ndarray, rng: np.random.Generator, rows: float
) -> np.ndarray:
    """A packed DAG that fits well, among the relations `allowed` [a, b, relation]."""
    moments = Moments(
        evidence.nodes,
        round(rows),
        evidence.layout,
        correlation(evidence.covariance),
        evidence.observed,
        skewness=np.zeros(len(evidence.covariance)),
    )
    penalty = edge_penalty(rows, len(evidence.nodes))
    dag = best_dag(moments, constraints_from(allowed), rng, SEARCH_EFFORT, penalty)
    return pack(dag.graph(evidence.nodes))


def scores(graphs: np.ndarray, evidence: Evidence) -> np.ndarray:
    """s(G), less the saturated model's twice log-likelihood, which is the same for every graph."""
    penalties = np.repeat(edge_penalties(evidence, evidence.rows)[..., None], RELATIONS, axis=-1)
    return -deviances(graphs, evidence) - edge_sums(graphs, penalties)


def score_graph(graph: Graph, evidence: Evidence) -> tuple[float, float]:
    """s(G) in full, and the deviance, of a graph that is first checked to be ancestral."""
    graph = Graph.of(graph.edges, evidence.nodes)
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
    packed = pack(graph)[None]
    constant = evidence.layout.responses * (1 + math.log(2 * math.pi))
    saturated = -evidence.rows * (constant + _saturated_cost(evidence))
    return saturated + float(scores(packed, evidence)[0]), float(deviances(packed, evidence)[0])


def deviances(graphs: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Twice the log-likelihood that each graph loses against the saturated linear model.

    What its nonlinear terms gain is counted net of their BIC penalty, and may make it negative.
    """
    costs = np.zeros(len(graphs))

    def fit(part: slice) -> None:
        fitter = Fitter.of(evidence, slots=1 << len(costs[part]).bit_length())
        fit_all(np.ascontiguousarray(graphs[part]), fitter, costs[part])

    step = max(1000, -(-len(graphs) // (os.cpu_count() or 1)))
    with ThreadPoolExecutor() as pool:
        others = pool.map(fit, (slice(at, at + step) for at in range(step, len(graphs), step)))
        fit(slice(step))
        list(others)
    return evidence.rows * (costs - _saturated_cost(evidence))


def _saturated_cost(evidence: Evidence) -> float:
    """ln det of the covariance, with the randomised variables taken as independent."""
    owner = evidence.layout.made_of[: evidence.layout.responses, 0]

    def cost(variables: Iterable[int]) -> float:
        features = np.flatnonzero(np.isin(owner, list(variables)))
        return float(np.linalg.slogdet(evidence.covariance[np.ix_(features, features)])[1])

    designed = [evidence.nodes.index(name) for name in evidence.randomised]
    by_design = sum(cost([variable]) for variable in designed) - cost(designed)
    return cost(range(len(evidence.nodes))) + by_design


@kernel
def fit_all(graphs: np.ndarray, fitter: Fitter, costs: np.ndarray) -> None:
    for k in range(len(graphs)):
        nodes = all_nodes(graphs[k])
        while nodes:
            district = reach(nodes & -nodes, graphs[k, SPOUSES])
            nodes &= ~district
            costs[k] += district_cost(graphs[k], district, math.inf, fitter)


@kernel
def district_cost(graph: np.ndarray, district: int, limit: float, fitter: Fitter) -> float:
    """Its fit's cost plus its nonlinear terms' penalty, or else some number over `limit`."""
    if not district & (district - 1):
        return family_cost(graph, lowest(district), fitter)
    price = fitter.term_price * term_coefficients(fitter.regressors, graph, district)
    return price + _cached_fit(graph, district, limit - price, fitter)


@inlined
def family_cost(graph: np.ndarray, node: int, fitter: Fitter) -> float:
    """`district_cost` of a variable that has no spouse."""
    parents = graph[PARENTS, node]
    entry = fitter.families[node, mix(mix(parents)) & fitter.families.shape[1] - 1]
    if entry["parents"] != parents:
        price = fitter.term_price * term_coefficients(fitter.regressors, graph, 1 << node)
        cost, operations = fit_variable(
            fitter.covariance, fitter.regressors, graph, node, fitter.work, fitter.positions
        )
        entry["parents"], entry["cost"] = parents, price + cost
        fitter.spent[0] += OPERATION * operations
    return entry["cost"]


@kernel
def _cached_fit(graph: np.ndarray, district: int, limit: float, fitter: Fitter) -> float:
    covariance, regressors, _, tolerance, work, positions, slots, keys, values, _, spent = fitter
    spent[0] += LOOK_UP
    code, nodes = district, district
    while nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        code = mix(mix(code ^ graph[PARENTS, node]) + graph[SPOUSES, node])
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
    values[start], converged, operations = fit_district(
        covariance, regressors, graph, district, tolerance, limit, work, positions
    )
    spent[0] += OPERATION * operations
    keys[start + 1], keys[start + 2], at, nodes = district, converged, start + 3, district
    while nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        keys[at], keys[at + 1] = graph[PARENTS, node], graph[SPOUSES, node]
        at += 2
    keys[0] = at
    return values[start]
