"""The sampling design: how the rows came to be in the table."""

from dataclasses import dataclass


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

    @property
    def columns(self) -> tuple[str, ...]:
        """They describe the sampling, and so are never adjusted for."""
        return tuple(name for name in (self.cluster, self.weights, self.unit, self.period) if name)
