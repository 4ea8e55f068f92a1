"""Tables with three confounders, a cause and an outcome, whose effect is known."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from core.effects import Design, EffectOptions, Mean, Scale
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


class Simulation(NamedTuple):
    table: Table
    options: EffectOptions
    truth: float


def table_of(**columns: np.ndarray) -> Table:
    """Columns of booleans are binary, and the others are continuous."""
    kinds = {True: Kind.BINARY, False: Kind.CONTINUOUS}
    return Table(tuple(Column(n, 1.0 * v, kinds[v.dtype == bool]) for n, v in columns.items()))


def design(name: str, seed: int, rows: int = 2000) -> Simulation:
    rng = np.random.default_rng(seed)
    z, noise = rng.normal(size=(3, rows)), rng.normal(size=rows)
    cause, response = DESIGNS[name]
    binary = name.startswith("binary cause")
    x = rng.random(rows) < expit(cause(z)) if binary else cause(z) + rng.normal(size=rows)
    mean = response(x, z)
    y = rng.random(rows) < mean if "binary outcome" in name else mean + noise
    low, high = (0.0, 1.0) if binary else (-1.0, 1.0)
    truth = _mean_outcome(name, high) - _mean_outcome(name, low)
    return Simulation(
        table_of(x=x, y=y, z0=z[0], z1=z[1], z2=z[2]), EffectOptions((low, high)), truth
    )


def clustered(seed: int, by_cluster: bool = True, clusters: int = 40, size: int = 50) -> Simulation:
    """Schools differ in z0 and in their outcomes. They are treated whole, or pupil by pupil."""
    rng = np.random.default_rng(seed)
    school = np.arange(clusters).repeat(size)
    z0, shock, lean = rng.normal(size=(3, clusters))[:, school]
    z1, z2, noise, own = rng.normal(size=(4, len(school)))
    x = 0.5 * z0 + lean > 0 if by_cluster else 0.5 * (z0 + z1) + lean + own
    y = x + z0 + z1 + 0.7 * shock + noise
    table = table_of(x=x, y=y, z0=z0, z1=z1, z2=z2, school=school)
    return Simulation(table, EffectOptions((0, 1), design=Design(cluster="school")), 1.0)


def uneven_clusters(seed: int, dose: bool = False) -> Simulation:
    """Ten schools, of which a few have most of the pupils, each get one value of the cause."""
    rng = np.random.default_rng(seed)
    school = np.arange(10).repeat([200, 100, 50, 20, 10, 10, 10, 10, 10, 10])
    given = rng.permutation(np.linspace(-1, 2, 10))[school]
    z0, z1, z2, noise = rng.normal(size=(4, len(school)))
    x = given if dose else given > 0.5
    y = x + z0 + rng.normal(size=10)[school] + noise
    table = table_of(x=x, y=y, z0=z0, z1=z1, z2=z2, school=school)
    return Simulation(table, EffectOptions((0, 1), design=Design(cluster="school")), 1.0)


def small_curved(seed: int, rows: int, binary: bool = False) -> Simulation:
    """Few rows, in which z0 confounds through its square."""
    z0, z1, z2, own, noise = np.random.default_rng(seed).normal(size=(5, rows))
    x = 0.7 * (z0**2 - 1) + 1.5 * own > 0 if binary else z0**2 - 1 + own
    y = x + 2 * z0**2 + 0.5 * z1 + noise
    return Simulation(table_of(x=x, y=y, z0=z0, z1=z1, z2=z2), EffectOptions((0, 1)), 1.0)


def rare_event(seed: int) -> Simulation:
    """One row in 20 of 800 is treated, to no effect on a risk of 3%. Often none has the event."""
    rng = np.random.default_rng(seed)
    z0, z1, z2 = rng.normal(size=(3, 800))
    x, y = rng.random(800) < 0.05, rng.random(800) < expit(0.5 * z0 - 3.6)
    return Simulation(table_of(x=x, y=y, z0=z0, z1=z1, z2=z2), EffectOptions((0, 1)), 0.0)


def with_typo(name: str, seed: int) -> Simulation:
    """A design of 500 rows, in the first of which z0 was typed as 5000."""
    table, options, truth = design(name, seed, 500)
    return Simulation(
        table.edited("z0", values=np.r_[5000, table["z0"].values[1:]]), options, truth
    )


def surveyed(name: str, seed: int, rows: int = 2000) -> Simulation:
    """A design of which rows with a high outcome are sampled up to five times as often."""
    table, options, truth = design(name, seed, 2 * rows)
    chances = 0.18 + 0.72 * expit(table["y"].values - 1)
    kept = np.random.default_rng([seed, 1]).random(table.rows) < chances
    columns = (*table.columns, Column("weight", 1 / chances))
    sample = Table(tuple(replace(column, values=column.values[kept]) for column in columns))
    return Simulation(sample, replace(options, design=Design(weights="weight")), truth)


def with_gaps(name: str, seed: int, column: str, rows: int = 2000) -> Simulation:
    """A design that loses outcomes by x and z0, or the values of a covariate by y."""
    table, options, truth = design(name, seed, rows)
    drive = table["x"].values + table["z0"].values if column == "y" else table["y"].values
    lost = np.random.default_rng([seed, 1]).random(rows) < expit(drive / drive.std() - 1.5)
    values = np.where(lost, np.nan, table[column].values)
    return Simulation(table.edited(column, values=values), options, truth)


def bent_with_gaps(seed: int, binary: bool = False, rows: int = 2000) -> Simulation:
    """z0 confounds only through its square, and three in ten of its values are lost."""
    rng = np.random.default_rng(seed)
    z0, z1, z2, own, noise = rng.normal(size=(5, rows))
    lean = 0.7 * (z0**2 - 1) + 0.5 * z1
    x = rng.random(rows) < expit(lean) if binary else lean + own
    y = x + z0**2 + z1 + noise
    z0[rng.random(rows) < 0.3] = np.nan
    return Simulation(table_of(x=x, y=y, z0=z0, z1=z1, z2=z2), EffectOptions((0, 1)), 1.0)


def on_scale(name: str, seed: int, scale: Scale) -> Simulation:
    table, options, _ = design(name, seed)
    low, high = (_mean_outcome(name, end) for end in options.contrast)
    truth = high / low if scale is Scale.RATIO else high / (1 - high) / (low / (1 - low))
    return Simulation(table, replace(options, outcome=Mean(scale)), truth)


@cache
def _mean_outcome(name: str, cause: float) -> float:
    everyone = np.random.default_rng(0).normal(size=(3, 400_000))
    return float(np.mean(DESIGNS[name][1](cause, everyone)))
