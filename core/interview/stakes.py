"""How far each unsorted variable could move the estimate, by the quick regression.

This only ranks the questions. That a variable needs none is for `certification.py` to say.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from core.interview.quick_regression import QuickFit, QuickRegression

NEGLIGIBLE = 0.3
"""In standard errors. A bias of that size takes a 95% interval's coverage to 94%."""
_LEAST_STEP = 0.05
"""In standard errors. The search for the ends of the range stops at smaller steps."""


@dataclass(frozen=True)
class Stake:
    """The effect under each answer about one variable."""

    if_earlier: QuickFit
    if_later: QuickFit

    @property
    def size(self) -> float:
        return abs(self.if_earlier.estimate - self.if_later.estimate)


@dataclass(frozen=True)
class Stakes:
    major: dict[str, Stake | None]
    """The largest first. None where adjusting for the variable would leave nothing to compare."""
    minor: tuple[str, ...]
    """The smallest first."""
    sets: tuple[tuple[frozenset[str], QuickFit], ...] = ()
    """Sets that further answers could lead to: the likeliest, the same with the largest stake
    turned round, and those whose 95% intervals reach lowest and highest."""
    fit: QuickFit | None = None
    """Under the set that the answers give."""
    otherwise: Mapping[str, QuickFit | None] = field(default_factory=dict)
    """For each variable that has been sorted, the same if it alone is on the wrong side."""


def weigh(
    regression: QuickRegression | None,
    adjust: Collection[str],
    unsorted: Sequence[str],
    guessed_later: Collection[str],
) -> Stakes:
    """`adjust` is the set that the answers give. Without a regression, no stake stands out."""
    base = regression.adjusting(adjust) if regression else None
    if not (base and (start := base.fit)):
        return Stakes({}, tuple(unsorted))
    varying = [name for name in unsorted if name in base.blocks]
    minor = _minor(base, start, varying)
    major = [name for name in varying if name not in minor]
    guess = base.toggled(*(name for name in major if name not in guessed_later))
    likeliest, now = (guess, guess.fit) if guess.fit else (base, start)

    def stake(name: str) -> Stake | None:
        if not (other := likeliest.fit_toggled(name)):
            return None
        return Stake(now, other) if name in likeliest.adjust else Stake(other, now)

    stakes = {name: stake(name) for name in major}
    ranked = sorted(major, key=lambda name: -each.size if (each := stakes[name]) else -math.inf)
    rivals = [likeliest.toggled(name) for name in ranked if stakes[name]][:1]
    extremes = [_extreme(likeliest, now, varying, side) for side in (-1, 1) if major]
    return Stakes(
        {name: stakes[name] for name in ranked},
        (*(name for name in unsorted if name not in varying), *minor),
        tuple((r.adjust, r.fit) for r in (likeliest, *rivals, *extremes) if r.fit),
        start,
        {name: base.fit_toggled(name) for name in base.blocks if name not in unsorted},
    )


def shift(start: QuickFit | None, end: QuickFit | None) -> float:
    """In standard errors."""
    return abs(end.estimate - start.estimate) / start.error if start and end else math.inf


def _minor(base: QuickRegression, start: QuickFit, names: Sequence[str]) -> list[str]:
    """The most variables, from the smallest stake up, that are negligible alone and together."""
    alone = {name: shift(start, base.fit_toggled(name)) for name in names}
    small = sorted((name for name in names if alone[name] < NEGLIGIBLE), key=alone.__getitem__)
    together = enumerate(accumulate(small, QuickRegression.toggled, initial=base))
    return small[: max(k for k, each in together if shift(start, each.fit) < NEGLIGIBLE)]


def _extreme(
    regression: QuickRegression, fit: QuickFit, names: Sequence[str], side: int
) -> QuickRegression:
    """The set whose interval reaches furthest to one side, by a greedy search."""

    def reach(fit: QuickFit) -> float:
        return max(side * end for end in fit.interval)

    least_step = _LEAST_STEP * fit.error
    while options := {name: each for name in names if (each := regression.fit_toggled(name))}:
        name = max(options, key=lambda name: reach(options[name]))
        if reach(options[name]) < reach(fit) + least_step:
            break
        regression, fit = regression.toggled(name), options[name]
    return regression
