"""PC, GES and BOSS, from causal-learn. Its graph type goes no further than this file."""

import random
import warnings
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from causallearn.graph.GraphNode import GraphNode
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.PermutationBased.BOSS import boss
from causallearn.search.ScoreBased.GES import ges
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

from core.features.covariance import impute
from core.features.encoding import discretised
from core.features.transforms import choose_transforms, transformed
from core.graph import Graph, Mark
from core.knowledge.constraints import Knowledge
from core.tables import Column, Kind, Transform

_TAIL, _HEAD = -1, 1


def run(method: str, columns: Sequence[Column], knowledge: Knowledge, seed: int) -> Graph:
    names, kinds = tuple(c.name for c in columns), {column.kind for column in columns}
    discrete = Kind.CATEGORICAL in kinds or Kind.CONTINUOUS not in kinds
    rng = np.random.default_rng(seed)
    # causal-learn has no test for mixed tables.
    values = discretised(columns, rng).T.astype(int) if discrete else _numbers(columns, rng)
    score = "local_score_BDeu" if discrete else "local_score_BIC_from_cov"
    random.seed(seed)  # BOSS shuffles with the global generator.
    with warnings.catch_warnings(action="ignore"):
        # Its BDeu score is NaN for two variables, on which BOSS never ends. One test decides them.
        if method == "pc" or (discrete and len(names) == 2):
            test = "gsq" if discrete else "fisherz"
            known = _background(knowledge, names)
            found = pc(values, indep_test=test, background_knowledge=known, show_progress=False).G
        elif method == "ges":
            found = ges(values, score)["G"]
        else:
            found = boss(values, score, verbose=False)
    return from_matrix(found.graph, names)


def from_matrix(ends: np.ndarray, names: tuple[str, ...]) -> Graph:
    edges = []
    for a, b in combinations(range(len(names)), 2):
        if ends[a, b]:
            tail, head = (b, a) if ends[b, a] == _TAIL else (a, b)
            directed = (ends[tail, head], ends[head, tail]) == (_TAIL, _HEAD)
            edges.append((names[tail], Mark.DIRECTED if directed else Mark.UNDIRECTED, names[head]))
    return Graph.of(edges, names)


def _numbers(columns: Sequence[Column], rng: np.random.Generator) -> np.ndarray:
    """causal-learn takes no missing values, so each is drawn given the rest of its row."""
    transforms = choose_transforms(columns)
    features = [transformed(c.values, transforms.get(c.name, Transform.NONE)) for c in columns]
    return impute(features, rng)


def _background(knowledge: Knowledge, names: tuple[str, ...]) -> BackgroundKnowledge | None:
    """Only PC can search under forbidden arrows. The rest is imposed on the result by `orient`."""
    if not knowledge:
        return None
    background = BackgroundKnowledge()
    nodes = {name: GraphNode(f"X{position + 1}") for position, name in enumerate(names)}
    for a, b in combinations(names, 2):
        if not (knowledge.allows(a, b) or knowledge.allows(b, a)):
            background.add_forbidden_by_node(nodes[a], nodes[b])
            background.add_forbidden_by_node(nodes[b], nodes[a])
    return background
