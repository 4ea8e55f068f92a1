"""Which variables the estimate depends on, and so which are worth a question about their timing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from core.interview.screening import QuickFit, Regression
from core.interview.timing import Timing

CONFOUNDER = 0.3
"""A variable that the graph puts before X is needed if it moves the estimate by so many errors."""
SURPRISE = 1.0
"""One that the graph puts after X is seldom earlier, so it must move the estimate by more."""
FEW = 18
"""With more covariates than this, the graph errs on many, and small stakes add up. So `SURPRISE`
shrinks in proportion, down to `CONFOUNDER`."""
PRECISION = 0.01
"""The change in the interval's width for which a variable is worth adding, or dropping."""
IDLE = 2.0
"""A variable says nothing of Y if each of its terms lowers the misfit by less, as in AIC."""
_NEGLIGIBLE = 0.05
"""The search for the range's ends stops at steps of less than this many errors."""


@dataclass(frozen=True)
class Stake:
    """The effect, roughly, under each answer about one variable."""

    variable: str
    if_earlier: float
    if_later: float

    @property
    def size(self) -> float:
        return abs(self.if_earlier - self.if_later)


@dataclass(frozen=True)
class Stakes:
    adjust: tuple[str, ...]
    """The likeliest adjustment set."""
    reading: QuickFit
    open: tuple[Stake, ...]
    """What the estimate rests on that nobody has vouched for, the largest first."""
    minor: tuple[Stake, ...]
    """The other variables of unknown timing."""
    lowest: QuickFit
    highest: QuickFit
    """Of all the timings that are open, those whose 95% intervals reach furthest."""


def weigh(
    regression: Regression,
    vouched: Mapping[str, Timing],
    later: Collection[str],
    required: Collection[str] = (),
) -> Stakes | None:
    """`later` is the graph's guess, and `required` must be in the set whatever their stakes.

    None if those and the earlier variables leave nothing to compare.
    """
    unknown = [name for name in regression.blocks if name not in vouched]
    earlier = [name for name in regression.blocks if vouched.get(name) is Timing.EARLIER]
    guessed = [name for name in unknown if name not in later and name not in required]
    sure = regression.adjusting({*earlier, *required})
    if sure.reading is None:
        return None
    likeliest = _without_instruments(
        _confounders_added(sure, guessed), set(earlier) - set(required)
    )
    needed = likeliest.adjust - sure.adjust
    likeliest = _predictors_added(likeliest, guessed)

    now = _read(likeliest)
    surprise = max(CONFOUNDER, SURPRISE * FEW / max(FEW, len(regression.blocks)))
    large, small = list[Stake](), list[Stake]()
    for name in unknown:
        if other := likeliest.reading_toggled(name):
            ends = (now, other) if name in likeliest.adjust else (other, now)
            stake = Stake(name, *(end.estimate for end in ends))
            least = CONFOUNDER if name in likeliest.adjust else surprise
            matters = name in needed or shift(now, other) > least
            (large if matters else small).append(stake)
    return Stakes(
        tuple(name for name in regression.blocks if name in likeliest.adjust),
        now,
        tuple(sorted(large, key=lambda stake: -stake.size)),
        tuple(sorted(small, key=lambda stake: -stake.size)),
        _extreme(likeliest, unknown, -1),
        _extreme(likeliest, unknown, 1),
    )


def _read(regression: Regression) -> QuickFit:
    assert regression.reading is not None
    return regression.reading


def shift(start: QuickFit, end: QuickFit) -> float:
    """In standard errors."""
    return abs(end.estimate - start.estimate) / start.error


def _toggles(regression: Regression, names: Collection[str]) -> dict[str, QuickFit]:
    readings = ((name, regression.reading_toggled(name)) for name in names)
    return {name: reading for name, reading in readings if reading}


def _confounders_added(regression: Regression, guessed: list[str]) -> Regression:
    """With as few of the guessed variables as give the estimate that all of them would."""
    sure = regression.adjust
    goal = regression.toggled(*guessed).reading

    def suffices(reading: QuickFit) -> bool:
        return goal is None or shift(reading, goal) < CONFOUNDER

    while options := _toggles(regression, [n for n in guessed if n not in regression.adjust]):
        now = _read(regression)
        name = max(options, key=lambda name: shift(now, options[name]))
        if shift(now, options[name]) < SURPRISE:
            if goal is None or suffices(now):
                break
            name = min(options, key=lambda name: abs(options[name].estimate - goal.estimate))
        regression = regression.toggled(name)
    # A variable that came in early may have been made idle by those that followed.
    for name in sorted(regression.adjust - sure):
        now, other = _read(regression), regression.reading_toggled(name)
        if other and suffices(other) and shift(now, other) < SURPRISE:
            regression = regression.toggled(name)
    return regression


def _predictors_added(regression: Regression, guessed: list[str]) -> Regression:
    """With the guessed variables that narrow the interval and leave the estimate where it is."""
    while options := _toggles(regression, [n for n in guessed if n not in regression.adjust]):
        name = min(options, key=lambda name: options[name].error)
        if options[name].error > (1 - PRECISION) * _read(regression).error:
            break
        regression = regression.toggled(name)
    return regression


def _without_instruments(regression: Regression, earlier: set[str]) -> Regression:
    """Without the earlier variables that widen the interval and say nothing of Y."""
    while True:
        now = _read(regression)
        idle = {
            name: reading.error
            for name, reading in _toggles(regression, regression.adjust & earlier).items()
            if reading.misfit - now.misfit < IDLE * regression.width(name)
            and reading.error < (1 - PRECISION) * now.error
        }
        if not idle:
            return regression
        regression = regression.toggled(min(sorted(idle), key=idle.__getitem__))


def _extreme(regression: Regression, unknown: list[str], side: int) -> QuickFit:
    """The reading that reaches furthest to one side, by a greedy search over the timings."""

    def end(reading: QuickFit) -> float:
        return max(side * each for each in reading.interval)

    least_step = _NEGLIGIBLE * _read(regression).error
    while options := _toggles(regression, unknown):
        name = max(options, key=lambda name: end(options[name]))
        if end(options[name]) < end(_read(regression)) + least_step:
            break
        regression = regression.toggled(name)
    return _read(regression)
