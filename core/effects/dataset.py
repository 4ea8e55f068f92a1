"""What every estimator is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from core.effects.follow_up import FollowUp, Strata
from core.effects.options import Contrast, Population
from core.tables import Column

CHUNK = 20_000
"""So many rows are worked on at a time, to keep memory flat."""
LONG = 20_000
"""From so many rows, a fit takes long enough to notice."""
LEAST_PER_LEVEL = LEAST_SPARE_ROWS = 8
"""From fewer rows, or degrees of freedom, a variance is itself uncertain by more than half."""
FIXED = 1e-3
"""Some variables fix another if they leave less than this share of its variance."""
MOST_MODIFIERS = 8
"""Up to so many covariates may each modify an effect. More do so only through predictions."""
FEW_VALUES = 12
"""A cause with so few values may be arms or doses, between which nothing need be smooth."""
MOST_UNMATCHED = 0.15
"""The data can't speak for a population if a larger share of it has no counterpart."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows in an order that looks random, in units in which nothing overflows."""

    x: np.ndarray
    y: np.ndarray
    """NaN where the outcome is missing."""
    covariates: np.ndarray
    """[row, feature], standardised and without gaps, with indicators for categories."""
    discrete: bool
    points: np.ndarray
    """Where to draw the curve. Both ends of the contrast are among them."""
    contrast: Contrast
    population: Population | None
    """None leaves the choice to the estimator."""
    weights: np.ndarray
    """Sampling weights, with a mean of 1."""
    clusters: np.ndarray | None = None
    """Each row's cluster, numbered from 0."""
    auxiliary: tuple[Column, ...] = ()
    """What else the estimand needs, such as an instrument, without gaps."""
    fixed_effects: tuple[np.ndarray, ...] = ()
    """Each row's unit and then its period, numbered from 0, where units are compared within."""
    follow_up: FollowUp | None = None
    """For a time to an event. `y` is then the event by the horizon, had nobody been lost."""
    side_outcomes: tuple[np.ndarray, ...] = ()
    """The same by each earlier time, and then the time without the event."""

    @cached_property
    def observed(self) -> np.ndarray:
        return ~np.isnan(self.y)

    @property
    def ends(self) -> tuple[int, int]:
        """The positions of the contrast among the points."""
        start, end = np.searchsorted(self.points, self.contrast)
        return int(start), int(end)

    @cached_property
    def units(self) -> int:
        """How many independent units there are: clusters, or else rows."""
        return len(self.x) if self.clusters is None else int(self.clusters.max()) + 1

    @cached_property
    def assignments(self) -> int:
        """How many units X was given to: the clusters if it never varies within one, else rows."""
        if self.clusters is None:
            return self.units
        causes = np.zeros(self.units)
        causes[self.clusters] = self.x
        return self.units if (causes[self.clusters] == self.x).all() else len(self.x)

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom for the contrast: (Σv)² / Σv² − 1, over the units.

        A unit's share v of the variance is the sum of its rows' squared weights in the unadjusted
        comparison, as for Bell and McCaffrey. So a small arm, or a few large clusters, leave few.
        """
        weights = self.weights * self.observed
        if self.discrete:
            at = self.x == np.array(self.contrast)[:, None]
            pulls = weights * (1 / (at @ weights) @ at)
        else:
            pulls = weights * np.abs(self.x - np.average(self.x, weights=weights))
        return self.freedom_of(pulls)

    def freedom_of(self, pulls: np.ndarray) -> float:
        """The same, for a comparison that gives the rows these weights."""
        shares = pulls**2 if self.clusters is None else np.bincount(self.clusters, pulls**2)
        return max(shares.sum() ** 2 / (shares @ shares) - 1, 1)

    @cached_property
    def strata(self) -> Strata:
        """The levels of a discrete X, or else all rows together."""
        levels = self.x if self.discrete else np.zeros(len(self.x))
        return Strata(np.unique(levels, return_inverse=True)[1], self.weights)

    def members(self, population: Population | None) -> np.ndarray:
        """A mask of a population's rows."""
        if population is Population.TREATED:
            return self.x == self.contrast[1]
        if population is Population.UNTREATED:
            return self.x == self.contrast[0]
        return np.ones(len(self.x), bool)

    @cached_property
    def cause_terms(self) -> Callable[[np.ndarray], np.ndarray]:
        """Gives [row, term] for values of X: the number or its indicators, standardised."""
        if not self.discrete:
            centre, spread = self.x.mean(), self.x.std()
            return lambda values: (values[:, None] - centre) / spread
        levels, counts = np.unique(self.x, return_counts=True)
        shares = counts[1:] / len(self.x)
        spreads = np.sqrt(shares * (1 - shares))
        return lambda values: ((values[:, None] == levels[1:]) - shares) / spreads

    def group_sizes(self, weights: np.ndarray) -> np.ndarray | None:
        """For each level of a discrete X, Kish's effective number of rows: (Σw)² / Σw²."""
        if not self.discrete:
            return None
        at = self.x == self.points[:, None]
        return (at @ weights) ** 2 / (at @ weights**2)

    def chunks(self) -> list[np.ndarray]:
        """The rows in parts that split no cluster."""
        rows, count = np.arange(len(self.x)), 1 + len(self.x) // CHUNK
        if self.clusters is None:
            return np.array_split(rows, count)
        return [rows[self.clusters % count == part] for part in range(min(count, self.units))]

    def covariance(self, influence: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Of the column sums of `influence`, which is [row, estimate]: for all rows, or a chunk."""
        if self.clusters is None:
            return influence.T @ influence
        totals = np.zeros((self.units, influence.shape[1]))
        np.add.at(totals, self.clusters if rows is None else self.clusters[rows], influence)
        return totals.T @ totals

    def design_effect(
        self, values: np.ndarray, weights: np.ndarray, rows: np.ndarray | None = None
    ) -> float:
        """Kish's: how many times the weights and clusters inflate the variance of a mean."""
        deviations = values - np.average(values, weights=weights)
        variance = self.covariance((weights * deviations)[:, None], rows).item()
        return max(1.0, variance / (weights @ deviations**2 or 1))


@dataclass(frozen=True, eq=False)
class Overlap:
    """How well the rows at one value of X can stand in for those at another."""

    thin: float
    """The share of the population that has few counterparts at the values compared."""
    unmatched: dict[Population, float]
    """For each population, the share that has none."""
    scores: np.ndarray
    """For each row, its propensity, or for a continuous cause its expected value."""
    balancing: np.ndarray | None = None
    """For each row, the weight that turns its group into a likeness of the population."""


class Form(Enum):
    """What a curve was allowed to be."""

    LINE = auto()
    BY_VALUE = auto()
    """With a term for each value of X that is common."""
    SPLINES = auto()


@dataclass(frozen=True, eq=False)
class Fit:
    """E[Y | do(X = x)] at each of the dataset's points."""

    means: np.ndarray
    covariance: np.ndarray
    freedom: float
    """The degrees of freedom of the covariance."""
    population: Population = Population.ALL
    overlap: Overlap | None = None
    form: Form = Form.BY_VALUE
    flexible: bool = True
    """As in `Effect`."""
    sizes: np.ndarray | None = None
    """Where each point has rows of its own: how many equal ones they are worth."""
