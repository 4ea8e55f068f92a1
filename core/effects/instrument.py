"""The effect by an instrument I: Cov(I, Y | Z) / Cov(I, X | Z), with Anderson and Rubin's interval.

The covariates Z are partialled out by cross-fitting, or linearly, which is two-stage least squares.
Where effects differ, the ratio is their average over those whose X the instrument moves.
"""

import math

import numpy as np

from core.effects.cautions import Caution, InstrumentStrength
from core.effects.cohort import Cohort
from core.effects.dataset import FIXED, LEAST_SPARE_ROWS, Dataset, Fit
from core.effects.effect import Curve, Estimate
from core.effects.nuisance import CrossFitter, response_weights
from core.effects.options import Unsupported
from core.effects.outcome import Scale
from core.effects.pooling import PooledFits
from core.regression.encoding import standardised
from core.regression.least_squares import influence, residuals
from core.tables import Column, Kind


def fit(dataset: Dataset, fitter: CrossFitter, *, linear: bool) -> Fit:
    """Its means are the curve times the first stage, then the first stage, for `PooledRatio`."""
    (column,) = dataset.auxiliary
    instrument = _as_number(column, dataset)
    weights = dataset.weights * response_weights(dataset, fitter, instrument)
    weights = weights / weights.sum()
    raw = np.c_[instrument, dataset.x, dataset.y]
    controls = np.c_[np.ones(len(raw)), dataset.covariates]
    if not linear and dataset.covariates.size:
        # Each column is freed of all three predictions, so one's error is not left in another.
        fitted = [fitter.predict(k, dataset.covariates, each) for k, each in enumerate(raw.T)]
        controls = np.column_stack([controls, *map(standardised, fitted)])
    left = residuals(controls, np.nan_to_num(raw), weights)
    z, x, _ = left.T
    spare = int(dataset.observed.sum()) - controls.shape[1] - 1
    if spare < LEAST_SPARE_ROWS:
        raise Unsupported("The rows are too few for an instrument with so many covariates.")
    if weights @ z**2 <= FIXED * instrument.var():
        raise Unsupported(
            f"Given the covariates, {column.name} hardly varies, so it tells nothing."
        )
    if weights @ x**2 <= FIXED * dataset.x.var():
        raise Unsupported("The covariates fix the cause, so no instrument can move it.")

    # The slopes of X and of Y on the instrument, and each row's influence on them.
    pull = weights * z / (weights @ z**2)
    slopes = pull @ left[:, 1:]
    noise = left[:, 1:] - np.outer(z, slopes)
    terms = np.c_[standardised(z), controls]
    moves = np.array([influence(terms, e, weights, dataset.clusters)[:, 0] for e in noise.T]).T
    moves /= z.std()
    # Sandwich variances of instruments run small in finite samples (Young), so never go below the
    # classical one.
    structural = np.array([-slopes[1], slopes[0]])
    classical = (pull @ pull) * (weights @ (noise @ structural) ** 2) * len(z) / spare
    sandwich = dataset.covariance(moves @ structural[:, None]).item()
    moves *= math.sqrt(max(1, classical / (sandwich or math.inf)))

    # The curve is the straight line through the two means.
    centres = weights @ np.nan_to_num(raw[:, 1:])
    shifts = weights[:, None] * (np.nan_to_num(raw[:, 1:]) - centres)
    line = np.c_[np.full(len(dataset.points), centres[1]), dataset.points - centres[0]]
    gradient = np.vstack([np.c_[line, np.tile(structural, (len(line), 1))], [1, 0, 0, 0]])
    covariance = gradient @ dataset.covariance(np.c_[moves, shifts]) @ gradient.T
    return Fit(np.append(line @ slopes, slopes[0]), covariance, min(spare, dataset.units - 1))


def review(cohort: Cohort, fit: Fit) -> tuple[Caution, ...]:
    """Whom the estimate describes, and how strong the instrument is."""
    cause, (column,) = cohort.x, cohort.dataset.auxiliary
    if _is_nominal(cause):
        raise Unsupported(
            f"One instrument can't tell apart the {len(cause.distinct)} categories of "
            f"{cause.name}. Keep the rows of two of them."
        )
    slope, variance = fit.means[-1], fit.covariance[-1, -1]
    compliers = None
    if len(column.distinct) == len(cause.distinct) == 2:
        shift = abs(slope) * np.ptp(standardised(column.values))
        compliers = min(1.0, float(shift / np.ptp(cohort.dataset.x)))
    f = float(slope**2 / variance) if variance else math.inf
    return (InstrumentStrength(column.name, cause.name, f, compliers),)


class PooledRatio(PooledFits):
    """For fits whose last mean divides the others.

    An interval holds each value that a test of "numerator = value × denominator" accepts (Anderson
    and Rubin; Fieller). That test is valid however weak the instrument. With one that may not move
    X at all, no large effect can be ruled out, and the interval has no ends.
    """

    def curve(self, points: np.ndarray) -> Curve:
        ratios = [self._ratio(row) for row in np.eye(len(points), len(points) + 1)]
        low, high = np.array([ratio.interval for ratio in ratios]).T
        return Curve(points, np.array([ratio.value for ratio in ratios]), low, high)

    def compare(self, start: int, end: int, scale: Scale) -> Estimate:
        return self._ratio(self._gradient(start, end, np.ones(2)))

    def _ratio(self, numerator: np.ndarray) -> Estimate:
        denominator = np.eye(len(numerator))[-1]
        both = np.array([numerator, denominator])
        top, bottom = both @ self._means
        if bottom == 0:
            raise Unsupported("The instrument does not move the cause at all in this table.")
        value = top / bottom
        error, quantile = self._spread(numerator - value * denominator)
        variances = both @ self._total @ both.T
        # The accepted values are those at which a quadratic is negative.
        form = np.outer([top, bottom], [top, bottom]) - quantile**2 * variances
        opening, middle = form[1, 1], form[0, 1]
        half_width = math.sqrt(max(middle**2 - opening * form[0, 0], 0))
        low, high = sorted(
            float(self._unit * (middle + h) / opening) for h in (-half_width, half_width)
        )
        point = float(self._unit * value), float(self._unit * error / abs(bottom))
        if opening > 0:
            return Estimate(*point, (low, high))
        return Estimate(*point, (-math.inf, math.inf), (low, high) if half_width else None)


def _as_number(column: Column, dataset: Dataset) -> np.ndarray:
    """For a category, the mean of X in the earlier rows of each row's level.

    Leaving out only the row itself would tie the rows together, and spoil the interval of a weak
    instrument. The rows come in random order.
    """
    if not _is_nominal(column):
        return standardised(column.values)
    x, means = standardised(dataset.x), np.zeros(len(dataset.x))
    for level in column.distinct:
        rows = np.flatnonzero(column.values == level)
        means[rows[1:]] = x[rows[:-1]].cumsum() / np.arange(2, len(rows) + 1)
    return standardised(means)


def _is_nominal(column: Column) -> bool:
    return column.kind is Kind.CATEGORICAL and not column.ordered and len(column.distinct) > 2
