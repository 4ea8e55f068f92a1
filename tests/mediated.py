"""Simulated tables in which x acts on y partly through m. z and w came first."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.tables import Kind, Table


class Design(NamedTuple):
    mediator: Callable
    """Of x, z, w and noise."""
    outcome: Callable
    """Of x, m, z, w and noise."""
    binary_cause: bool = True
    gaps: bool = False
    """Whether m is often missing where y is high."""


def _line(x, z, w, noise):
    return 0.6 * x + 0.5 * z + 0.5 * w + noise


def _interacting(x, m, z, w, noise):
    return 0.4 * x + 0.5 * m + 0.4 * x * m + z - 0.5 * w + noise


DESIGNS = {
    "linear": Design(_line, lambda x, m, z, w, e: 0.4 * x + 0.5 * m + z - 0.5 * w + e),
    "interaction": Design(_line, _interacting),
    "continuous cause": Design(_line, _interacting, binary_cause=False),
    "bends": Design(
        lambda x, z, w, e: 0.8 * x + np.abs(z) + 0.5 * w + e,
        lambda x, m, z, w, e: 0.4 * x + 2 * np.tanh(m) + z * z / 2 + np.abs(w) + e,
    ),
    "binary mediator and outcome": Design(
        lambda x, z, w, e: 1.0 * (_line(x, z, w, e) > 0.3),
        lambda x, m, z, w, e: 1.0 * (_interacting(x, m, z, w, e) > 0.5),
    ),
    "gaps in the mediator": Design(_line, _interacting, gaps=True),
}


def draw(design, rows, seed):
    z, w, x, m, y, gap = np.random.default_rng(seed).normal(size=(6, rows))
    x = 1.0 * (0.5 * z + x > 0) if design.binary_cause else 0.5 * z + x + 0.5
    m = design.mediator(x, z, w, m)
    y = design.outcome(x, m, z, w, y)
    m = np.where(y + 2 * gap > 3, np.nan, m) if design.gaps else m
    table = Table.of({"z": z, "w": w, "x": x, "m": m, "y": y})
    for column in table.columns:
        if len(column.distinct) == 2:
            table = table.edited(column.name, kind=Kind.BINARY)
    return table


def truth(design):
    """The direct and the indirect effect of a change from 0 to 1."""
    z, w, m, y = np.random.default_rng(0).normal(size=(4, 400_000))
    means = [
        design.outcome(x, design.mediator(for_mediator, z, w, m), z, w, y).mean()
        for x, for_mediator in ((0, 0), (1, 0), (1, 1))
    ]
    return np.diff(means)
