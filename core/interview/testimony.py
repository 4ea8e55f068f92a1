"""All that the deterministic interview has to go on, for one effect."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from core.effects import EffectOptions
from core.graph import Diagram, Pair, Role
from core.identification import Query
from core.interview.timing import Timing, vouched_timing
from core.knowledge.answers import SIDE_CLAIMS, Answer, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import Orientation


@dataclass(frozen=True, eq=False)
class Testimony:
    state: Orientation
    diagram: Diagram
    query: Query
    options: EffectOptions
    variables: tuple[str, ...]
    knowledge: Knowledge
    answers: tuple[Answer, ...]
    history: tuple[Answer, ...]
    """All that was said and not withdrawn, even if a later answer has replaced it."""
    unknown: Collection[Pair]
    """The pairs that the experts could not speak for, or dispute."""
    trusted: bool
    """Whether the graph is taken to be right. If not, the effect rests on what came first."""

    @cached_property
    def links(self) -> Mapping[Pair, Claim]:
        """What has been said of each pair's link."""
        return {x.pair: x.claim for x in self.answers if x.claim not in SIDE_CLAIMS}

    @cached_property
    def candidates(self) -> tuple[str, ...]:
        """The variables that could be adjusted for."""
        taken, absent = (
            (*self.query, *self.options.reserved),
            (Role.UNMEASURED, Role.SELECTED),
        )
        return tuple(
            name
            for name in self.variables
            if name not in taken and self.diagram.role(name) not in absent
        )

    @cached_property
    def timing(self) -> dict[str, Timing]:
        """Which variables came before the cause, and which after."""
        said = self.timing_beside(self.query.x) | dict.fromkeys(self.options.through, Timing.LATER)
        return {self.query.y: Timing.LATER, **said} if self.is_randomised(self.query.x) else said

    def timing_beside(self, anchor: str) -> dict[str, Timing]:
        return vouched_timing(self.variables, anchor, self.knowledge, self.answers)

    def covariate_timing(self, instrument: str | None = None) -> dict[str, Timing]:
        """Of the candidates. To follow either the cause or its instrument is to be later.

        What follows an instrument may carry its pull on the cause, or tie it to the hidden one.
        """
        beside = self.timing_beside(instrument) if instrument else {}
        said = ((name, {self.timing.get(name), beside.get(name)}) for name in self.candidates)
        return {
            name: Timing.LATER if Timing.LATER in timings else Timing.EARLIER
            for name, timings in said
            if any(timings) and name != instrument
        }

    def is_randomised(self, name: str) -> bool:
        return self.diagram.role(name) is Role.RANDOMISED
