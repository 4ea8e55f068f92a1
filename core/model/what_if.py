"""What setting some variables would do to the mean of each: Robins's g-formula, by simulation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from core.effects.effect import Z_95
from core.model.fitted import FittedModel
from core.model.mechanisms import Moved
from core.model.sample import DRAWS, PANEL, SUBJECTS
from core.model.structure import Family, Structure
from core.regression.encoding import unit_of
from core.regression.least_squares import coefficients

_SCORES = np.array([NormalDist().inv_cdf((k + 0.5) / 200) for k in range(200)])


class Change(NamedTuple):
    """In a variable's mean, or in the share of one of its levels."""

    level: float | None
    before: float
    after: float | None
    """None where a hidden cause leaves it unknown."""
    interval: tuple[float, float] | None
    """Of the difference."""


@dataclass(frozen=True)
class Response:
    """What becomes of one variable."""

    name: str
    changes: tuple[Change, ...]
    """One, but for words, which have one for each level, the commonest first."""
    affected: float
    """The share of the graphs in which the settings reach it."""
    unidentified: float
    """The share in which a hidden cause leaves the change unknown."""
    beyond: float
    """The share of the rows that are pushed outside the values that the table has."""

    @property
    def unknown(self) -> bool:
        return self.changes[0].after is None


class _Shift(NamedTuple):
    """Of one variable in one graph. Each array has a value for each of its measures."""

    means: np.ndarray
    errors: np.ndarray
    beyond: float = 0.0


def what_if(
    model: FittedModel, settings: Mapping[str, float], tolerated: float = 0
) -> Iterator[Response]:
    """Each variable's response, which is unknown if over `tolerated` of the graphs leave it so."""
    weights = np.array(list(model.structures.values()))
    simulation = _Simulation(model, settings)
    runs = list(map(simulation.shifts, model.structures))
    for name, baseline in model.baselines.items():
        still = _Shift(*np.zeros((2, len(baseline.means))))
        shifts = [run.get(name, still) for run in runs]
        known = np.array([shift is not None for shift in shifts])
        affected = float(weights @ [shift is not still for shift in shifts])
        unidentified, beyond = float(weights @ ~known), 0.0
        levels, before = baseline.variable.levels, baseline.means.tolist()
        changes = [Change(*each, None, None) for each in zip(levels, before, strict=True)]
        if known.any() and unidentified <= tolerated:
            means, errors, beyonds = map(np.array, zip(*filter(None, shifts), strict=True))
            shares = weights[known] / weights[known].sum()
            beyond = float(shares @ beyonds)
            for k, change in enumerate(changes):
                interval = _interval(shares, means[:, k], model.quantile * errors[:, k])
                after = change.before + float(shares @ means[:, k])
                changes[k] = change._replace(after=after, interval=interval)
        yield Response(name, tuple(changes), affected, unidentified, beyond)


class _Simulation:
    """Runs the subjects through one graph after another, sharing the steps that are the same."""

    def __init__(self, model: FittedModel, settings: Mapping[str, float]) -> None:
        self._model, self._steps = model, dict[tuple[Family, tuple[int, ...]], Moved]()
        self._fixed, self._set = dict[str, np.ndarray](), dict[str, _Shift | None]()
        controls = [np.ones((SUBJECTS, 1))]
        for name, value in settings.items():
            own, values = model.baselines[name], np.array([value])
            self._fixed[name] = np.broadcast_to(own.variable.features(values), own.features.shape)
            shift = own.variable.measures(values)[0] - own.means
            self._set[name] = _Shift(shift, own.spreads / np.sqrt(model.units))
            controls.append(own.features[:SUBJECTS] - own.centre)
        self._controls = np.hstack(controls)

    def shifts(self, structure: Structure) -> dict[str, _Shift | None]:
        """For the variables that are set, and those that they reach. None is unknown."""
        fixed, shifts = self._fixed, dict(self._set)
        natural = {name: baseline.features for name, baseline in self._model.baselines.items()}
        downstream = structure.downstream(fixed)
        for family in (each for each in structure.families if each.name in downstream):
            name, tied = family.name, structure.tied_to(family.name)
            inputs = [natural[n] if n in tied else fixed.get(n, natural[n]) for n in family.inputs]
            step = family, tuple(map(id, inputs))
            if step not in self._steps:
                mechanism = self._model.mechanisms[family]
                self._steps[step] = mechanism.moved(natural[name], np.hstack(inputs))
            natural[name] = self._steps[step].features
            if name not in fixed:
                unknown = structure.is_confounded(name, fixed)
                shifts[name] = None if unknown else self._shift(name, self._steps[step])
        return shifts

    def _shift(self, name: str, moved: Moved) -> _Shift:
        """Its error has three parts: from the fits, from the table's rows, and from the subjects.

        The last is made small by control variates: the set variables, whose means are known.
        """
        change = moved.change / (unit := unit_of(moved.change))
        own, panels = change[:SUBJECTS], change[SUBJECTS:].reshape(DRAWS, PANEL, -1)
        slopes = coefficients(self._controls, own)
        variance = panels.mean(axis=1).var(axis=0, ddof=1) + own.var(axis=0) / self._model.units
        variance += (own - self._controls @ slopes).var(axis=0) / SUBJECTS
        beyond = self._model.baselines[name].variable.beyond(moved.features[:SUBJECTS])
        return _Shift(unit * slopes[0], unit * np.sqrt(variance), beyond)


def _interval(shares: np.ndarray, means: np.ndarray, margins: np.ndarray) -> tuple[float, float]:
    """The middle 95% of a mixture of normal curves, each with that margin as its own."""
    if len(shares) == 1:
        return float(means[0] - margins[0]), float(means[0] + margins[0])
    values = means[:, None] + margins[:, None] / Z_95 * _SCORES
    weights = np.broadcast_to(shares[:, None], values.shape)
    low, high = np.quantile(values, [0.025, 0.975], weights=weights, method="inverted_cdf")
    return float(low), float(high)
