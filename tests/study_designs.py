"""Simulated tables whose rows are not one each for independent people with a plain outcome."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

HORIZON = 24


class Case(NamedTuple):
    columns: dict[str, np.ndarray]
    truth: float
    """The effect of x on y, from 0 to 1."""
    time_gained: float = 0
    """The difference in the restricted mean time."""


def followed(seed, rows=1500, clinics=0):
    """The frail are treated more, have the event sooner, and are lost sooner, most if untreated."""

    def people(rng, count):
        age, z = rng.normal(size=(2, count))
        return age, z, 0.6 * age + 0.4 * z**2 - 0.4

    def scale(frailty, x):
        """Of a Weibull time with a shape of 1.3."""
        return 35 * np.exp(-(frailty - 0.5 * x) / 1.3)

    rng = np.random.default_rng(seed)
    age, z, frailty = people(rng, rows)
    clinic = rng.integers(max(clinics, 1), size=rows)
    shared = 0.5 * rng.normal(size=(2, max(clinics, 1)))[:, clinic] * bool(clinics)
    x = rng.random(rows) < expit(0.8 * age + 0.4 * np.abs(z) - 0.3 + shared[0])
    event = scale(frailty + shared[1], x) * rng.weibull(1.3, rows)
    lost = np.minimum(rng.exponential(50 * np.exp(-0.5 * age + 0.4 * x)), rng.uniform(26, 60, rows))
    columns = {"age": 60 + 10 * age, "z": z, "x": 1.0 * x}
    columns |= {"months": np.minimum(event, lost), "y": 1.0 * (event <= lost)}
    columns |= {"clinic_id": 100 + clinic} if clinics else {}

    everyone = np.random.default_rng(0)
    frailty = people(everyone, 50_000)[2] + 0.5 * bool(clinics) * everyone.normal(size=50_000)
    times = np.linspace(0, HORIZON, 25)[:, None]
    curves = [np.exp(-((times / scale(frailty, arm)) ** 1.3)).mean(axis=1) for arm in (0, 1)]
    gain = curves[1] - curves[0]
    return Case(columns, -gain[-1], np.trapezoid(gain, times[:, 0]))


def panel(seed, people=150, years=6, confounded=True):
    """Each person's rows resemble each other. What lasts in them may drive the cause too."""
    rng = np.random.default_rng(seed)
    lasting, habit, gain = rng.normal(size=(3, people, 1))
    z, year = rng.normal(size=(people, years)), np.tile(np.arange(years), (people, 1))
    pull = (lasting + 0.2 * (year - 2)) * confounded + habit + 0.5 * z
    x = rng.random(z.shape) < expit(pull)
    drift = 0.5 * rng.normal(size=z.shape).cumsum(axis=1)
    y = (1 + 0.3 * gain) * x + 0.5 * z + 1.5 * lasting + 0.3 * year + drift
    person = 1001 + 3 * np.arange(people)[:, None] + 0 * year
    columns = {"person": person, "year": 2010 + year, "z": z, "x": 1.0 * x, "y": y}
    return Case({name: values.ravel() for name, values in columns.items()}, 1)


def tallied(seed, rows=8000):
    """A row for each combination of values, with how many people had it."""
    rng = np.random.default_rng(seed)
    device, region = rng.integers(3, size=rows), rng.integers(4, size=rows)
    x = rng.random(rows) < 0.25 + 0.2 * device
    y = rng.random(rows) < 0.05 + 0.06 * device + 0.02 * region + 0.04 * x
    cells, counts = np.unique(np.c_[device, region, x, y], axis=0, return_counts=True)
    columns = dict(zip(("device", "region", "x", "y"), cells.T, strict=True))
    return Case(columns | {"Freq": counts}, 0.04)


def write(columns, path):
    names = ",".join(columns)
    np.savetxt(path, np.transpose([*columns.values()]), "%.6g", ",", header=names, comments="")
    return path
