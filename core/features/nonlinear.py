"""The curves and steps of a number that some other column depends on."""

from collections.abc import Callable
from functools import partial

import numpy as np

from core.features.screening import critical_value
from core.regression.encoding import standardised

Shape = Callable[[np.ndarray], np.ndarray]

MOST_SHAPES = 5
STEPS = 20
"""A step is looked for between each two of so many equal parts of the values."""
INDEPENDENT_SHAPES = 6
"""The shapes overlap, so that trying them all is like making about so many tests."""
LEAST_NEW = 1e-3
"""The share of a shape's variance that must be new, beside the line and the shapes chosen."""


def find_shapes(values: np.ndarray, targets: np.ndarray, tests: int) -> list[Shape]:
    """The shapes of `values` that explain a standardised target [target, row] beyond a line.

    They are chosen one at a time, each time the one that does most for any target.
    """
    seen = values[~np.isnan(values)]
    if len(seen) == 0 or len(targets) == 0:
        return []
    shapes, rows = _shapes(seen), len(values)
    curves = standardised(np.array([values, *(shape(values) for shape in shapes)]))
    among, ties = curves @ curves.T / rows, curves @ targets.T / rows
    threshold = critical_value(INDEPENDENT_SHAPES * tests)

    chosen, best = [], 0
    for _ in range(MOST_SHAPES):
        slopes = among[:, best] / max(among[best, best], LEAST_NEW)
        ties -= np.outer(slopes, ties[best])
        among -= np.outer(slopes, among[best])
        new = among.diagonal()
        gains = rows * (ties**2).max(axis=1) / np.where(new > LEAST_NEW, new, np.inf)
        best = int(gains.argmax())
        if gains[best] < threshold:
            break
        chosen.append(shapes[best - 1])
    return chosen


def _shapes(seen: np.ndarray) -> list[Shape]:
    """All are flat beyond the outermost hundredths, so that no outlier can pass for a curve."""
    low, high, *quartiles = np.quantile(seen, [0.01, 0.99, 0.25, 0.5, 0.75])
    centre, spread = seen.mean(), seen.std() or 1
    cuts = np.unique(np.quantile(seen, np.arange(1, STEPS) / STEPS))
    return [
        lambda values: ((values.clip(low, high) - centre) / spread) ** 2,
        lambda values: values.clip(low, high),
        lambda values: values.clip(quartiles[0], quartiles[2]),
        *(partial(_kink, at=at, low=low, high=high) for at in quartiles),
        *(partial(_step, at=at) for at in cuts),
    ]


def _kink(values: np.ndarray, at: float, low: float, high: float) -> np.ndarray:
    return np.abs(values.clip(low, high) - at)


def _step(values: np.ndarray, at: float) -> np.ndarray:
    return np.heaviside(values - at, 0)
