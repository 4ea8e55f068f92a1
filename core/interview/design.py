"""What an effect assumes of the table's design, in both workspaces."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from core.effects import Design
from core.effects.design import Pattern
from core.identification import Query
from core.interview.assumptions import Assumption, PlainDesign, State
from core.interview.questions import DesignQuestion
from core.interview.signs.sign import Sign
from core.interview.timing import Timing

_OF_ASSIGNMENT = Pattern.CUTOFF, Pattern.LASTING
"""They don't arise where chance set the cause."""


def design_assumptions(
    signs: Iterable[Sign],
    query: Query,
    design: Design,
    timing: Mapping[str, Timing],
    randomised: Collection[str],
) -> Iterator[Assumption]:
    for sign in signs:
        pattern = sign.pattern
        # What came after the cause did not fix it.
        later = pattern is Pattern.CUTOFF and timing.get(sign.columns[0]) is Timing.LATER
        if later or (query.x in randomised and pattern in _OF_ASSIGNMENT):
            continue
        state = State.UNKNOWABLE if pattern is Pattern.LASTING else State.OPEN
        if pattern in design.ruled_out:
            state = State.MET
        elif pattern in design.confirmed:
            state = State.DISPUTED
        question = DesignQuestion(sign, query)
        yield Assumption(PlainDesign(sign, query), state, question, state is State.DISPUTED)
