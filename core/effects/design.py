"""The sampling design: how the rows came to be in the table."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self


class Pattern(StrEnum):
    """A way in which a table can be other than independent rows with a plain outcome."""

    FOLLOW_UP = "follow-up"
    COMPETING = "competing-events"
    UNITS = "units"
    LASTING = "lasting-confounder"
    SERIES = "time-series"
    COUNTS = "counts"
    IMPUTATIONS = "imputations"
    LIMIT = "detection-limit"
    CUTOFF = "cutoff"
    ADOPTION = "staggered-start"


@dataclass(frozen=True)
class Design:
    weights: str | None = None
    """The column of sampling weights."""
    cluster: str | None = None
    """The column that says which rows are not independent of each other.

    None takes the `unit` or looks for one, and "" says that there is none.
    """
    unit: str | None = None
    """The column of the units that are each compared with themselves."""
    period: str | None = None
    """With a `unit`: the column of the periods, whose shared changes are taken out too."""
    ruled_out: tuple[Pattern, ...] = ()
    """What the table only seems to be, by the analyst's word."""
    confirmed: tuple[Pattern, ...] = ()
    """What it is, by their word, though there is no estimator for that."""

    @property
    def pooled(self) -> Self:
        """With the units compared across as well as within, and still as clusters."""
        cluster = (self.cluster or self.unit) if self.unit else self.cluster
        return replace(self, cluster=cluster, unit=None, period=None)

    def told(
        self, ruled_out: Collection[Pattern] = (), confirmed: Collection[Pattern] = ()
    ) -> Self:
        """The later word on a pattern replaces the earlier."""
        return replace(
            self,
            ruled_out=tuple(sorted({*self.ruled_out, *ruled_out} - {*confirmed})),
            confirmed=tuple(sorted({*self.confirmed} - {*ruled_out} | {*confirmed})),
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """They describe the sampling, and so are never adjusted for."""
        return tuple(name for name in (self.cluster, self.weights, self.unit, self.period) if name)
