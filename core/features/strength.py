"""How closely the table ties the two ends of each edge."""

from typing import NamedTuple

import numpy as np

from core.features.moments import Moments
from core.graph import Edge, Graph, Mark


class Strength(NamedTuple):
    correlation: float
    """Partial, given the other direct causes. For categories, the largest canonical one."""
    sign: int
    """0 where an end has categories without an order."""


def strengths(moments: Moments, graph: Graph) -> dict[Edge, Strength]:
    """Of the edges whose ends are both among the moments' variables."""
    position = {name: k for k, name in enumerate(moments.names)}
    owner = moments.layout.made_of[: moments.layout.responses, 0]

    def features(*names: str) -> np.ndarray:
        return np.flatnonzero(np.isin(owner, [position[n] for n in names if n in position]))

    def strength(edge: Edge) -> Strength:
        heads = [edge.b] if edge.mark is Mark.DIRECTED else edge.pair
        causes = {name for head in heads for name in graph.names(graph.parents[graph.index[head]])}
        first, second = features(edge.a), features(edge.b)
        kept = np.r_[first, second, features(*causes - {*edge.pair})]
        precision = np.linalg.inv(moments.correlation[np.ix_(kept, kept)])
        a, b = slice(len(first)), slice(len(first), len(first) + len(second))
        left, right = (np.linalg.inv(np.linalg.cholesky(precision[end, end])) for end in (a, b))
        ties = -left @ precision[a, b] @ right.T
        sign = 0 if {*edge.pair} & {*moments.unordered} else int(np.sign(-precision[0, len(first)]))
        return Strength(float(np.linalg.norm(ties, 2)), sign)

    return {edge: strength(edge) for edge in graph.edges if position.keys() >= {*edge.pair}}
