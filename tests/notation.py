"""Test inputs written the way they are read."""

import json
from pathlib import Path

import numpy as np

from core.graph import Graph
from core.knowledge.answers import Answer, Claim
from core.tables import Table

ROOT = Path(__file__).parents[1]


def graph(text, nodes=()):
    """graph("A -> B, B -- C")"""
    return Graph.of((edge.split() for edge in text.split(",") if edge.strip()), nodes)


def answers(text, **fields):
    """answers("A -> B, B none C")"""
    triples = (answer.split() for answer in text.split(",") if answer.strip())
    return tuple(Answer(a, Claim(claim), b, **fields) for a, claim, b in triples)


def cases(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text())


def table_with_covariance(nodes, covariance, rows):
    """A Gaussian table whose maximum-likelihood covariance is exactly the one given."""
    noise = np.random.default_rng(0).normal(size=(rows, len(nodes)))
    noise -= noise.mean(axis=0)
    white = noise @ np.linalg.inv(np.linalg.cholesky(noise.T @ noise / rows)).T
    return Table.of(dict(zip(nodes, (white @ np.linalg.cholesky(covariance).T).T, strict=True)))
