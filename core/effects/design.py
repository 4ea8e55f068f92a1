"""The sampling design: how the rows came to be in the table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Design:
    weights: str | None = None
    """The column of sampling weights."""
    cluster: str | None = None
    """The column that says which rows are not independent of each other.

    None looks for one within which the cause never varies, and "" says that there is none.
    """

    @property
    def columns(self) -> tuple[str, ...]:
        """They describe the sampling, and so are never adjusted for."""
        return tuple(name for name in (self.cluster, self.weights) if name)
