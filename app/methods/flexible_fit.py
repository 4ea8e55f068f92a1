"""The second opinion by which the belief judges each link of its sampled graphs."""

from functools import lru_cache

import numpy as np

from agfn.score.evidence import Evidence
from agfn.target import FlexibleFit
from core.discovery.learning import discover
from core.discovery.support import Judge
from core.graph import Mark
from core.graph.equivalence import extend
from core.interview.evidence import UNTRIED_GAIN
from core.knowledge.constraints import Knowledge
from core.tables import Column, Table


def flexible_fit(table: Table, evidence: Evidence, order: Knowledge) -> FlexibleFit:
    """By the other workspace's search, on the evidence's variables."""
    columns = tuple(column for column in table.used if column.name in evidence.nodes)
    return _fit(columns, evidence.nodes, evidence.rows, order)


@lru_cache(maxsize=2)
def _fit(
    columns: tuple[Column, ...], nodes: tuple[str, ...], rows: int, order: Knowledge
) -> FlexibleFit:
    table = Table(columns)
    learned, judge = discover(table, order), Judge.of(table)
    graph, dag = learned.graph, extend(learned.graph)[0]
    support, explained = [], []
    for effect in nodes:
        causes = dag.names(dag.parents[dag.index[effect]])
        family = judge.support(effect, causes)
        added = judge.gains(effect, causes) | family.needs
        support.append([added.get(cause, UNTRIED_GAIN) for cause in nodes])
        explained.append(family.explained)
    ways = {(a, b) for a, _, b in graph.edges}
    ways |= {(b, a) for a, _, b in graph.marked(Mark.UNDIRECTED)}
    ways = {way for way in ways if order.allows(*way)}
    needs = np.array([[(a, b) in ways for b in nodes] for a in nodes])
    found = needs | [[(a, b) in learned.remarks.dropped for b in nodes] for a in nodes]
    scaled = np.transpose(support) * np.sqrt(rows / max(judge.rows, 1))
    return FlexibleFit(needs, found | found.T, scaled, np.array(explained, float))
