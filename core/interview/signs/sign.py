"""What was seen in a table, and each way in which it can be read."""

from dataclasses import dataclass

from core.effects.design import Pattern


@dataclass(frozen=True)
class RuleOut:
    """It is nothing special."""

    pattern: Pattern


@dataclass(frozen=True)
class Confirm:
    """It is what it looks like, and there is no estimator for that."""

    pattern: Pattern


@dataclass(frozen=True)
class Timed:
    status: str
    time: str
    event: str
    """As it is typed."""
    horizon: float


@dataclass(frozen=True)
class Counted:
    column: str


@dataclass(frozen=True)
class ClusterBy:
    column: str


@dataclass(frozen=True)
class Within:
    unit: str
    period: str | None


type DesignReply = RuleOut | Confirm | Timed | Counted | ClusterBy | Within


@dataclass(frozen=True)
class Sign:
    pattern: Pattern
    columns: tuple[str, ...]
    """Those that show it."""
    remedies: tuple[DesignReply, ...]
    """What can be said, other than that it is nothing special."""
    value: float = 0
    """The limit or the cutoff, if it has one."""

    @classmethod
    def beyond_us(cls, pattern: Pattern, *columns: str, value: float = 0) -> "Sign":
        """Of a design that Whichway has no estimator for."""
        return cls(pattern, columns, (Confirm(pattern),), value)

    @property
    def replies(self) -> tuple[DesignReply, ...]:
        return RuleOut(self.pattern), *self.remedies
