"""Tables in which a hidden cause confounds X and Y, with a way round it and a known effect."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from core.effects import EffectOptions
from core.identification.estimand import Estimand, FrontDoor, Instrument
from core.tables import Kind, Table
from tests.designs import table_of

Columns = dict[str, np.ndarray]


class HiddenDesign(NamedTuple):
    estimand: Estimand
    draw: Callable[[np.random.Generator, int, float | None], Columns]
    """For some rows, with X set to a value or left alone. Its contrast is 0 to 1."""

    def table(self, seed: int, rows: int = 2000) -> Table:
        table = table_of(**self.draw(np.random.default_rng(seed), rows, None))
        return table.edited("judge", kind=Kind.CATEGORICAL) if "judge" in table.names else table


OPTIONS = EffectOptions((0.0, 1.0))


@cache
def truth(design: HiddenDesign) -> float:
    low, high = (design.draw(np.random.default_rng(0), 400_000, x)["y"] for x in (0.0, 1.0))
    return float(high.mean() - low.mean())


def _unless_set(natural, value):
    return natural if value is None else np.full(len(natural), value)


def _linear_instrument(pull, rng, rows, value):
    z, u, noise_x, noise_y = rng.normal(size=(4, rows))
    x = _unless_set(pull * z + u + noise_x, value)
    return {"z": z, "x": x, "y": x + 2 * u + noise_y}


def _curved_instrument(pull, rng, rows, value):
    w, u, noise_z, noise_x, noise_y = rng.normal(size=(5, rows))
    z = np.abs(w) + noise_z
    x = _unless_set(pull * z + np.sin(2 * w) + u + noise_x, value)
    return {"w": w, "z": z, "x": x, "y": x + w**2 + u + noise_y * np.exp(0.3 * noise_z)}


def _encouragement(rng, rows, value):
    w, u, noise = rng.normal(size=(3, rows))
    z = rng.random(rows) < expit(w)
    x = _unless_set(rng.random(rows) < expit(2 * z + u + 0.5 * w - 1), value)
    return {"w": w, "z": z, "x": x, "y": x + w + np.abs(w) + 2 * u + noise}


def _judges(rng, rows, value):
    judge, (u, noise) = rng.integers(12, size=rows), rng.normal(size=(2, rows))
    x = _unless_set(rng.random(rows) < expit(np.sin(2 * judge) + u), value)
    return {"judge": judge, "x": x, "y": x + 2 * u + noise}


def _linear_front_door(rng, rows, value):
    u, noise_x, noise_m, noise_y = rng.normal(size=(4, rows))
    x = _unless_set(u + noise_x, value)
    m = x + noise_m
    return {"x": x, "m": m, "y": m + 2 * u + noise_y}


def _curved_front_door(rng, rows, value):
    w, u, noise_x, noise_m, noise_y = rng.normal(size=(5, rows))
    x = _unless_set(u + np.abs(w) + noise_x, value)
    m = 1.5 * np.tanh(x) + np.sin(w) + noise_m
    return {"w": w, "x": x, "m": m, "y": np.sin(m) + m * (0.5 + 0.5 * u) + w**2 + u + noise_y}


def _binary_front_door(rng, rows, value):
    u = rng.normal(size=rows)
    x = _unless_set(rng.random(rows) < expit(1.5 * u), value)
    m = rng.random(rows) < expit(2.5 * x - 1)
    return {"x": x, "m": m, "y": rng.random(rows) < expit(1.5 * m + 1.5 * u)}


def _two_mediators(rng, rows, value):
    w, u, noise_m, noise_y = rng.normal(size=(4, rows))
    x = _unless_set(rng.random(rows) < expit(u + w), value)
    m = x + 0.5 * w + noise_m
    n = rng.random(rows) < expit(2 * x - 1)
    return {"w": w, "x": x, "m": m, "n": n, "y": m + n * (1 + u) + np.abs(w) + u + noise_y}


# At 2,000 rows, these pulls give first-stage F statistics of about 250, 10, 3 and 1.
HIDDEN_DESIGNS = {
    "strong instrument": HiddenDesign(Instrument("z"), partial(_linear_instrument, 0.5)),
    "borderline instrument": HiddenDesign(Instrument("z"), partial(_linear_instrument, 0.095)),
    "weak instrument": HiddenDesign(Instrument("z"), partial(_linear_instrument, 0.045)),
    "useless instrument": HiddenDesign(Instrument("z"), partial(_linear_instrument, 0)),
    "curved covariate": HiddenDesign(Instrument("z", ("w",)), partial(_curved_instrument, 0.5)),
    "curved and weak": HiddenDesign(Instrument("z", ("w",)), partial(_curved_instrument, 0.07)),
    "binary instrument and cause": HiddenDesign(Instrument("z", ("w",)), _encouragement),
    "instrument of twelve categories": HiddenDesign(Instrument("judge"), _judges),
    "linear front door": HiddenDesign(FrontDoor(("m",)), _linear_front_door),
    "curved front door": HiddenDesign(FrontDoor(("m",), ("w",)), _curved_front_door),
    "binary front door": HiddenDesign(FrontDoor(("m",)), _binary_front_door),
    "two mediators": HiddenDesign(FrontDoor(("m", "n"), ("w",)), _two_mediators),
}
