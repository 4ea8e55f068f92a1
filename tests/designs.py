"""Tables with three confounders, a cause and an outcome, whose effect is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from core.effects import EffectOptions
from core.identification.estimand import BackDoor
from core.identification.query import Query
from core.tables import Column, Kind, Table

QUERY, CONFOUNDERS = Query("x", "y"), BackDoor(("z0", "z1", "z2"))

DESIGNS: dict[str, tuple[Callable, Callable]] = {
    "linear": (lambda z: 0.5 * z.sum(0), lambda x, z: 0.5 * x + z[0] - 0.5 * z[1]),
    "curved": (
        lambda z: np.sin(z[0]) + 0.5 * z[1],
        lambda x, z: np.sin(1.5 * x) + 0.3 * x**2 + z[0] ** 2 + z[1] * z[2] + z[1],
    ),
    "strongly confounded": (lambda z: 1.5 * z.sum(0), lambda x, z: 0.5 * x + 2 * z.sum(0)),
    "rough confounding": (
        lambda z: (z[0] * z[1] > 0) + np.abs(z[2]) - 1.3,
        lambda x, z: 0.5 * x + 1.5 * (z[0] * z[1] > 0) + np.abs(z[2]),
    ),
    "varying slope": (lambda z: 0.8 * z[0], lambda x, z: x * (1 + z[0] + 0.5 * z[1]) + z[0]),
    "binary outcome": (lambda z: 0.6 * z.sum(0), lambda x, z: expit(0.7 * x + z[0] + 0.5 * z[1])),
    "binary cause": (lambda z: z[0] - 0.5 * z[1], lambda x, z: x * (1 + z[0]) + z[0] + z[1] ** 2),
    "binary cause, thin overlap": (lambda z: 1.2 * z.sum(0), lambda x, z: x + 2 * z.sum(0)),
    "binary cause, binary outcome": (lambda z: z[0] + z[1], lambda x, z: expit(x + z[0] - z[2])),
}


class Design(NamedTuple):
    table: Table
    options: EffectOptions
    truth: float


def table_of(**columns: np.ndarray) -> Table:
    """Columns of booleans are binary, and the others are continuous."""
    kinds = {True: Kind.BINARY, False: Kind.CONTINUOUS}
    return Table(tuple(Column(n, 1.0 * v, kinds[v.dtype == bool]) for n, v in columns.items()))


def design(name: str, seed: int, rows: int = 2000) -> Design:
    rng = np.random.default_rng(seed)
    z, noise = rng.normal(size=(3, rows)), rng.normal(size=rows)
    cause, response = DESIGNS[name]
    binary = name.startswith("binary cause")
    x = rng.random(rows) < expit(cause(z)) if binary else cause(z) + rng.normal(size=rows)
    mean = response(x, z)
    y = rng.random(rows) < mean if "binary outcome" in name else mean + noise
    low, high = (0.0, 1.0) if binary else (-1.0, 1.0)
    everyone = np.random.default_rng(0).normal(size=(3, 400_000))
    truth = float(np.mean(response(high, everyone) - response(low, everyone)))
    return Design(table_of(x=x, y=y, z0=z[0], z1=z[1], z2=z[2]), EffectOptions((low, high)), truth)
