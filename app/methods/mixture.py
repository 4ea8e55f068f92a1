"""The Bayesian effect: a mixture over the belief's estimands, by the other workspace's estimators.

Many graphs share an estimand, and many estimands nearly share an estimate. So a few are fitted in
full, and each of the rest is placed by how far the quick regression puts it from the nearest.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from agfn.posterior.results import ADJUSTED, CONFOUNDED, NO_EFFECT, Readings
from core.effects import EffectOptions, Scale, Unsupported
from core.effects.effect import Z_95, Effect
from core.effects.estimate import estimate, final_estimate
from core.graph import Diagram
from core.identification import identify
from core.identification.estimand import BackDoor, Basis, Estimand
from core.interview.screening import Regression
from core.interview.stakes import weigh
from core.interview.timing import Timing
from core.progress import Progress, silent
from core.regression.encoding import normal_scores
from core.tables import Table
from core.tables.codes import WhichCode, require_plain

MOST_FITS = 4
NEAR = 2.0
"""One fit serves all the sets whose quick estimates lie within so many standard errors of its."""
FEW = 0.02
"""So small a share of the belief gets no fit of its own."""


@dataclass(frozen=True, eq=False)
class EffectDistribution:
    """Of the effect over a contrast in X, with both structural and sampling uncertainty."""

    sizes: np.ndarray
    """Equally likely values, from the graphs in which X may affect Y and the effect is known."""
    none: float
    """The share of the belief in which X can't affect Y."""
    unidentified: float
    """The share in which a hidden cause leaves the effect unknown."""
    causes: float
    """The probability that X causes Y."""
    scale: Scale = Scale.DIFFERENCE
    fits: tuple[Effect, ...] = ()
    """That of the likeliest estimand first. With none, it is the quick regression's alone."""
    refusal: str = ""
    """Why the data can't answer what was asked."""

    @property
    def known(self) -> bool:
        """Whether most of the belief has a value for it."""
        return self.unidentified < 0.5 and not self.refusal and bool(self.none or len(self.sizes))

    @property
    def draws(self) -> np.ndarray:
        """Equally likely values, with those of no effect."""
        some = 1 - self.none - self.unidentified
        count = round(len(self.sizes) * self.none / some) if len(self.sizes) else 1
        return np.r_[self.sizes, np.full(count, self.scale.none)]

    @property
    def mean(self) -> float:
        return _centre(self.draws, self.scale)

    @property
    def interval(self) -> tuple[float, float]:
        return _interval(self.draws)

    @property
    def if_any(self) -> tuple[float, float, float]:
        """The mean and the 95% interval of the `sizes`. There must be some."""
        return _centre(self.sizes, self.scale), *_interval(self.sizes)


def rough(table: Table, readings: Readings, options: EffectOptions) -> EffectDistribution | None:
    """By the quick regression, which knows only differences and adjustment sets."""
    if options.outcome.scale is not Scale.DIFFERENCE or readings.confounded:
        return None
    adjusted = [readings.variables[k] for k in np.flatnonzero(readings.adjusted.any(axis=0))]
    try:
        require_plain(table, readings.query, adjusted)
    except WhichCode:  # The fits will say why.
        return None
    return _mixed(readings, readings.estimates, readings.errors, options.outcome.scale)


def fitted(
    table: Table,
    readings: Readings,
    regression: Regression,
    options: EffectOptions,
    known: Iterable[Effect] = (),
    progress: Progress = silent,
) -> Iterator[EffectDistribution]:
    """With first fits, and then with the likeliest made steady. `known` fits are not repeated."""
    done = {effect.estimand: effect for effect in known}
    leaders, nearest = _leading_sets(readings)
    sets = [_tightened(regression, readings, leader) for leader in leaders]
    detours = _detours(readings)
    served = [*(sets[k] for k in nearest[nearest >= 0]), *filter(None, detours.values())]
    wanted = [estimand for estimand, _ in Counter(served).most_common()]
    require_plain(table, readings.query, {name for each in wanted for name in each.uses})

    refusal = ""
    for estimand in wanted:
        try:
            if estimand not in done:
                done[estimand] = estimate(table, readings.query, estimand, options, progress)
        except Unsupported as error:
            refusal = refusal or (str(error) if estimand == wanted[0] else "")

    def mixture() -> EffectDistribution:
        centres, errors = np.tile(np.where(readings.verdicts == NO_EFFECT, 0, np.nan), (2, 1))
        for k, (leader, estimand) in enumerate(zip(leaders, sets, strict=True)):
            if effect := done.get(estimand):
                centre, errors[nearest == k] = _on_its_scale(effect)
                gaps = readings.estimates[nearest == k] - readings.estimates[leader]
                ratio = options.outcome.scale is not Scale.DIFFERENCE
                centres[nearest == k] = centre + gaps * (
                    effect.error / readings.errors[leader] if ratio else 1
                )
        for graph, detour in detours.items():
            if detour in done:
                centres[graph], errors[graph] = _on_its_scale(done[detour])
        fits = tuple(done[estimand] for estimand in wanted if estimand in done)
        return _mixed(readings, centres, errors, options.outcome.scale, fits, refusal)

    yield mixture()
    if wanted and not refusal and not done[wanted[0]].final:
        done[wanted[0]] = final_estimate(table, readings.query, wanted[0], options, progress)
        yield mixture()


def _leading_sets(readings: Readings) -> tuple[list[int], np.ndarray]:
    """The graphs whose sets are to be fitted, and for each graph which of them serves it, or -1."""
    estimates, adjustable = readings.estimates, readings.verdicts == ADJUSTED
    known = adjustable & ~np.isnan(estimates)
    if not known.any():  # No set leaves anything to compare, which the estimator will explain.
        return np.flatnonzero(adjustable)[:1].tolist(), np.where(adjustable, 0, -1)
    leaders, left = list[int](), known.copy()
    reach = NEAR * np.median(readings.errors[known])
    while len(leaders) < MOST_FITS and (not leaders or left.sum() > FEW * known.sum()):
        values = np.sort(estimates[left])
        crowds = np.searchsorted(values, values + reach, "right")
        crowds -= np.searchsorted(values, values - reach)
        near = np.flatnonzero(left & (np.abs(estimates - values[crowds.argmax()]) <= reach))
        sets = readings.adjusted[near]
        leaders.append(int(near[np.abs(sets - sets.mean(axis=0)).sum(axis=1).argmin()]))
        left[near] = False
    nearest = np.abs(np.nan_to_num(estimates)[:, None] - estimates[leaders]).argmin(axis=1)
    return leaders, np.where(known, nearest, -1)


def _tightened(regression: Regression, readings: Readings, graph: int) -> BackDoor:
    """The graph's set, without what only widens the interval, by the other workspace's rule."""
    names = tuple(compress(readings.variables, readings.adjusted[graph]))
    timing = {name: Timing.LATER for name in regression.blocks if name not in names}
    timing |= {name: Timing.EARLIER for name in names if name not in readings.untimed}
    stakes = weigh(regression, timing, ())
    return BackDoor(stakes.adjust if stakes else names, Basis.EARLIER)


def _detours(readings: Readings) -> dict[int, Estimand | None]:
    """For each graph that a named confounder leaves without a set, its front door or instrument."""
    routes = [identify(Diagram(graph), readings.query).estimands for graph in readings.confounded]
    found = [next(iter(each), None) for each in routes]
    likeliest = [estimand for estimand, _ in Counter(filter(None, found)).most_common(MOST_FITS)]
    graphs = np.flatnonzero(readings.verdicts == CONFOUNDED).tolist() if found else []
    turns = (found[k % len(found)] for k in range(len(graphs)))
    return {k: each if each in likeliest else None for k, each in zip(graphs, turns, strict=True)}


def _on_its_scale(effect: Effect) -> tuple[float, float]:
    """A normal curve's centre and spread that give its interval. A ratio's is of the logarithm."""
    ends = np.array(effect.interval)
    if not np.isfinite(ends).all():  # An instrument so weak says nothing.
        return np.nan, np.nan
    ends = ends if effect.outcome.scale is Scale.DIFFERENCE else np.log(ends)
    return ends.mean(), (ends[1] - ends[0]) / (2 * Z_95)


def _mixed(
    readings: Readings,
    centres: np.ndarray,
    errors: np.ndarray,
    scale: Scale,
    fits: tuple[Effect, ...] = (),
    refusal: str = "",
) -> EffectDistribution:
    none, unknown = readings.verdicts == NO_EFFECT, np.isnan(centres)
    sized = ~none & ~unknown
    sizes = centres[sized] + errors[sized] * _even_noise(int(sized.sum()))
    return EffectDistribution(
        sizes if scale is Scale.DIFFERENCE else np.exp(sizes),
        float(none.mean()),
        float(unknown.mean()),
        float(readings.causes.mean()),
        scale,
        fits,
        refusal,
    )


def _even_noise(count: int) -> np.ndarray:
    """Evenly spread over the normal curve, so that they add no noise of their own, and shuffled."""
    return np.random.default_rng(0).permutation(normal_scores(np.arange(float(count))))


def _centre(values: np.ndarray, scale: Scale) -> float:
    return float(values.mean() if scale is Scale.DIFFERENCE else np.exp(np.log(values).mean()))


def _interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
