"""Which features a variable is regressed on, given its parents."""

from typing import NamedTuple, Self

import numpy as np

from agfn.bits import lowest
from agfn.space import PARENTS
from core.compiled import kernel
from core.features import FeatureIndex


class Regressors(NamedTuple):
    """The responses of each parent, and each nonlinear term whose variables are all parents."""

    starts: np.ndarray
    """Variable v has the responses from `starts[v]` up to `starts[v + 1]`."""
    term_starts: np.ndarray
    """The same for its terms, as a child."""
    term_features: np.ndarray
    term_needs: np.ndarray
    """The variables that must be parents, as bits."""

    @classmethod
    def of(cls, layout: FeatureIndex, terms: np.ndarray) -> Self:
        """`terms` is [child, feature]."""
        features = np.ascontiguousarray(np.nonzero(terms)[1])
        needs = np.bitwise_or.reduce(1 << layout.made_of[features], axis=1)
        return cls(np.array(layout.starts), np.cumsum([0, *terms.sum(axis=1)]), features, needs)


@kernel
def list_regressors(regressors: Regressors, graph: np.ndarray, node: int, into: np.ndarray) -> int:
    parents = rest = graph[PARENTS, node]
    count = 0
    while rest:
        parent = lowest(rest)
        rest &= rest - 1
        for feature in range(regressors.starts[parent], regressors.starts[parent + 1]):
            into[count] = feature
            count += 1
    for term in range(regressors.term_starts[node], regressors.term_starts[node + 1]):
        if not regressors.term_needs[term] & ~parents:
            into[count] = regressors.term_features[term]
            count += 1
    return count


@kernel
def term_coefficients(regressors: Regressors, graph: np.ndarray, nodes: int) -> int:
    """How many coefficients these variables spend on nonlinear terms."""
    count = 0
    while nodes:
        node = lowest(nodes)
        nodes &= nodes - 1
        for term in range(regressors.term_starts[node], regressors.term_starts[node + 1]):
            if not regressors.term_needs[term] & ~graph[PARENTS, node]:
                count += regressors.starts[node + 1] - regressors.starts[node]
    return count
