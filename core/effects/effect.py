"""An estimated effect. It holds no row of data, and needs no library but numpy."""

from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from core.effects.balance import Balance
from core.effects.cautions import Caution
from core.effects.dataset import Form
from core.effects.design import Design
from core.effects.options import Contrast, Estimator, Population
from core.effects.outcome import Mean, Outcome
from core.effects.sensitivity import EValue, Sensitivity
from core.identification.estimand import Estimand

Z_95 = NormalDist().inv_cdf(0.975)
"""Half a 95% interval, in standard errors."""


@dataclass(frozen=True, eq=False)
class Curve:
    """E[Y | do(X = x)], with a pointwise 95% band."""

    points: np.ndarray
    means: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    """The standard error. For a ratio, that of its logarithm."""
    interval: tuple[float, float]
    ruled_out: tuple[float, float] | None = None
    """A weak instrument's interval may have no ends, and still leave out this stretch."""


@dataclass(frozen=True, eq=False)
class SurvivalCurves:
    """At both ends of the contrast, with pointwise 95% bands, and how the two compare."""

    times: np.ndarray
    shares: np.ndarray
    """[end, time]: of those who are yet to have the event."""
    low: np.ndarray
    high: np.ndarray
    difference: Estimate
    """Of the risks by the horizon, like `ratio`."""
    ratio: Estimate | None
    """None where one end has no events."""
    restricted_mean: Estimate
    """The difference in the mean time without the event, up to the horizon."""


@dataclass(frozen=True)
class Rows:
    """What became of the table's rows. The first four add up to all of them."""

    used: int = 0
    lost: int = 0
    """To gaps in a column that is never filled in, such as the cause."""
    excluded: int = 0
    """By the analyst's filter, or by a weight of zero."""
    pending: int = 0
    """Not looked at yet, in the first estimate from a long table."""
    imputed: int = 0
    """Of those used, how many had a gap in a covariate."""
    without_outcome: int = 0
    """Of those used, how many tell only who the population is."""


@dataclass(frozen=True)
class Subgroup:
    low: float
    high: float
    """The least and the greatest value in the group, which for a category are the same."""
    rows: int
    estimate: Estimate | None = None
    """None where the group's rows can't answer."""


@dataclass(frozen=True)
class Subgroups:
    column: str
    groups: tuple[Subgroup, ...]
    p_value: float | None
    """Of the test that all have the same effect."""


@dataclass(frozen=True)
class Mediation:
    """The natural direct and indirect effects, which add up to the total."""

    through: tuple[str, ...]
    direct: Estimate
    indirect: Estimate


@dataclass(frozen=True, eq=False)
class Diagnostics:
    balance: Balance
    sensitivity: Sensitivity
    e_value: EValue | None = None
    """None where one side of the contrast has no events."""
    risk_ratio: Estimate | None = None
    """Of an outcome that is a chance, whatever the scale of the estimate."""


@dataclass(frozen=True, eq=False)
class Effect:
    estimand: Estimand
    estimate: float = 0.0
    error: float = 0.0
    """The standard error. For a ratio, that of its logarithm."""
    interval: tuple[float, float] = (0.0, 0.0)
    ruled_out: tuple[float, float] | None = None
    """As in `Estimate`."""
    contrast: Contrast | None = None
    """None where nothing was fitted, like `curve`."""
    curve: Curve | None = None
    population: Population = Population.ALL
    outcome: Outcome = field(default_factory=Mean)
    estimator: Estimator = Estimator.DEBIASED
    rows: Rows = Rows()
    cautions: tuple[Caution, ...] = ()
    arms: tuple[tuple[float, Estimate], ...] = ()
    """For a cause with more than two levels, each against the contrast's first."""
    subgroups: Subgroups | None = None
    mediation: Mediation | None = None
    diagnostics: Diagnostics | None = None
    """Only an adjusted comparison has them."""
    design: Design = field(default_factory=Design)
    """With any clusters that were noticed."""
    repeats: int = 0
    """How many splits of the rows, each with its own imputation, were pooled."""
    final: bool = True
    """Whether more repeats would no longer matter."""
    form: Form = Form.BY_VALUE
    flexible: bool = True
    """False where the clusters were too few for anything but a linear regression."""
    survival: SurvivalCurves | None = None
    """For a time to an event, by adjustment."""

    @property
    def robustness(self) -> float | None:
        return self.diagnostics.sensitivity.robustness if self.diagnostics else None
