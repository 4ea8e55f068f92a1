"""When each row's follow-up ended and how, on a grid of times up to the horizon."""

from dataclasses import dataclass
from typing import Self

import numpy as np

STEPS = 100
"""Each holds about 1% of the exits. A table with fewer distinct times is followed exactly."""
CURVE_TIMES = 10
MOST_HAZARD = 1 - 1e-9
LEAST_FOLLOWED = 0.02
"""No row stands in for more than 50 that were lost to follow-up."""


@dataclass(frozen=True, eq=False)
class FollowUp:
    grid: np.ndarray
    """From 0 to the horizon. Step j ends at `grid[j]`."""
    shown: np.ndarray
    """The steps at which a survival curve is drawn. The horizon's is the last."""
    exits: np.ndarray
    """For each row, the last step in which it was at risk."""
    events: np.ndarray
    """A mask of the rows that had the event in that step."""
    event_times: np.ndarray
    """For each step, the mean time of its events."""

    @classmethod
    def of(cls, times: np.ndarray, events: np.ndarray, horizon: float) -> Self:
        events, times = events & (times <= horizon), times.clip(max=horizon)
        marks, early = np.linspace(0, horizon, CURVE_TIMES + 1), times[times < horizon]
        if len(ends := np.unique(early)) > STEPS:
            ends = np.quantile(early, np.linspace(0, 1, STEPS), method="lower")
        grid = np.union1d(marks, ends)
        # A row that is lost in the first half of a step is not at risk in it, which leaves the
        # time at risk right on average.
        nearest = np.searchsorted((grid[:-1] + grid[1:]) / 2, times)
        exits = np.where(events, np.searchsorted(grid, times), nearest)
        totals, counts = (np.bincount(exits, each, len(grid)) for each in (events * times, events))
        means = np.where(counts > 0, totals / counts.clip(min=1), grid)
        return cls(grid, np.searchsorted(grid, marks[1:]), exits, events, means)

    @property
    def censored(self) -> np.ndarray:
        """A mask of the rows that were lost before the horizon."""
        return ~self.events & (self.exits < len(self.grid) - 1)

    def baseline(self, *, censoring: bool, rates: np.ndarray, strata: "Strata") -> np.ndarray:
        """[stratum, step]: Breslow's hazard, of the event or of being lost, at a rate of 1.

        Within a step, the events come before the losses.
        """
        shape = strata.codes.max() + 1, len(self.grid)
        cells = strata.codes * shape[1] + self.exits

        def totals(values: np.ndarray) -> np.ndarray:
            return np.bincount(cells, strata.weights * values, shape[0] * shape[1]).reshape(shape)

        at_risk = totals(rates)[:, ::-1].cumsum(axis=1)[:, ::-1]
        at_risk -= totals(rates * self.events) if censoring else 0
        ended = totals(self.censored if censoring else self.events)
        return ended / np.where(ended > 0, at_risk, 1)

    def outcomes(
        self, strata: "Strata", event_rates: np.ndarray, loss_rates: np.ndarray
    ) -> np.ndarray:
        """[outcome, row]: had the event happened by each time shown, and then the time without it.

        They are as if nobody had been lost: Rubin and van der Laan's doubly robust transformation.
        With h the hazard of the event, G the chance of still being followed, and R and N for being
        at risk and having the event, survival is S_j = (1 − h_j) S_j−1 − (N_j − R_j h_j) / G_j−1.
        Its mean is right if either h or G is. With rates of 1, that is Kaplan and Meier's curve.
        """
        hazards = self.baseline(censoring=False, rates=event_rates, strata=strata)
        losses = self.baseline(censoring=True, rates=loss_rates, strata=strata)
        survival, followed = np.ones((2, len(self.exits)))
        risks, time = [], np.full(len(self.exits), self.grid[-1])
        for step, moment in enumerate(self.event_times):
            hazard = (event_rates * hazards[strata.codes, step]).clip(max=MOST_HAZARD)
            surprise = (self.events & (self.exits == step)) - (self.exits >= step) * hazard
            fall = hazard * survival + surprise / followed.clip(min=LEAST_FOLLOWED)
            survival -= fall
            time -= fall * (self.grid[-1] - moment)
            followed *= 1 - (loss_rates * losses[strata.codes, step]).clip(max=MOST_HAZARD)
            if step in self.shown:
                risks.append(1 - survival)
        return np.array([*risks, time])


@dataclass(frozen=True, eq=False)
class Strata:
    """The groups of rows that each have a baseline hazard of their own."""

    codes: np.ndarray
    weights: np.ndarray
    """Each row's sampling weight."""
