"""Right answers about diagrams, by regression in a linear model with generic weights."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from core.graph import Diagram, Graph, Role
from core.identification import Query
from tests import oracles
from tests.notation import graph


class GenericModel:
    """Its weights make no two quantities equal by accident. Each `<->` is a cause of its own."""

    def __init__(self, graph):
        hidden = {f"{a}{b}": (a, b) for a, mark, b in graph.edges if mark == "<->"}
        self.nodes = [*graph.nodes, *hidden]
        self.arrows = [(a, b) for a, mark, b in graph.edges if mark == "->"]
        self.arrows += [(cause, end) for cause, ends in hidden.items() for end in ends]
        rng = np.random.default_rng(0)
        weights = np.zeros((len(self.nodes), len(self.nodes)))
        for a, b in sorted(self.arrows):
            weights[self.nodes.index(a), self.nodes.index(b)] = rng.uniform(0.5, 1)
        self.total = np.linalg.inv(np.eye(len(self.nodes)) - weights)
        self.covariance = self.total.T @ self.total

    def effect(self, x, y):
        return round(self.total[self.nodes.index(x), self.nodes.index(y)], 7)

    def slope(self, x, y, adjust):
        return oracles.slope(self.nodes, self.covariance, x, y, adjust)

    def partial(self, a, b, given):
        """The covariance of two variables given others."""
        a, b, *rest = map(self.nodes.index, (a, b, *given))
        slopes = np.linalg.solve(self.covariance[np.ix_(rest, rest)], self.covariance[rest, b])
        return self.covariance[a, b] - self.covariance[a, rest] @ slopes


def diagram(edges, ancestral=False, **roles):
    """diagram("U -> X, U -> Y", unmeasured="U")"""
    marked = {name: Role(role) for role, names in roles.items() for name in names}
    return Diagram(graph(edges), marked, ancestral)


def subsets(names):
    return [frozenset(each) for size in range(len(names) + 1) for each in combinations(names, size)]


def having(diagram, role):
    return [name for name in diagram.graph.nodes if diagram.role(name) is role]


def valid_sets(diagram, query):
    """The measured sets whose regression, in the selected rows, gives the effect."""
    model, selected = GenericModel(diagram.graph), having(diagram, Role.SELECTED)
    others = [name for name in having(diagram, Role.MEASURED) if name not in query]
    return {
        adjust
        for adjust in subsets(others)
        if abs(model.slope(*query, [*adjust, *selected]) - model.effect(*query)) < 1e-6
    }


@st.composite
def diagrams(draw, most=7, selection=True):
    """A diagram with hidden causes of both kinds, and a query whose X causes its Y."""
    random = draw(st.randoms(use_true_random=True))
    order = random.sample("ABCDEFGH"[:most], random.randint(4, most))
    x, *way = sorted(random.sample(order[1:], random.choice([2, 2, 3])), key=order.index)
    edges = [(a, "->", b) for a, b in zip([x, *way], way, strict=False)]
    edges += [(a, "->", b) for a, b in combinations(order, 2) if random.random() < 0.3]
    edges += [(a, "<->", b) for a, b in combinations(order, 2) if random.random() < 0.1]
    query = Query(x, way[-1])
    chances = {Role.MEASURED: 10, Role.UNMEASURED: 3, Role.SELECTED: 1 if selection else 0}
    others = [name for name in order if name not in query]
    roles = random.choices(list(chances), list(chances.values()), k=len(others))
    return Diagram(Graph.of(edges, sorted(order)), dict(zip(others, roles, strict=True))), query
