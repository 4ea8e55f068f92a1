"""The review of a whole graph, answered by a simulated expert."""

from collections import deque
from collections.abc import Iterator

from app.methods import deterministic
from app.study import Study
from core.interview.interview import Interview
from core.simulation import SimulatedExpert


def simulated_review(study: Study, expert: SimulatedExpert) -> Iterator[tuple[Study, Interview]]:
    """The study before any card, and after each. Its log holds the answers, in their order."""
    study, moments = study.asking(None), None
    while True:
        if not study.graph_is_current:
            start, _, moments = deque(deterministic.learning(study, moments), maxlen=1).pop()
            study = study.deriving(learned=start, learned_from=study.graph_inputs)
        yield study, (now := deterministic.interview(study))
        if not now.questions:
            return
        study = study.answered(*expert.reply(now.questions[0]))
