"""The review of a whole graph, answered by a simulated expert."""

from collections.abc import Iterator

from app.methods import deterministic
from app.study import Study
from core.interview.interview import Interview
from core.simulation import SimulatedExpert


def simulated_review(study: Study, expert: SimulatedExpert) -> Iterator[tuple[Study, Interview]]:
    """The study before any card, and after each. Its log holds the answers, in their order."""
    study, moments = study.asking(None), None
    while True:
        study, moments = deterministic.relearned(study, moments)
        yield study, (now := deterministic.interview(study))
        if not now.questions:
            return
        study = study.answered(*expert.reply(now.questions[0]))
