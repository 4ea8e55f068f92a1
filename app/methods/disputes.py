"""Settling a disagreement between experts."""

from collections.abc import Iterable
from dataclasses import replace

from app.study import Study
from core.knowledge.disputes import Dispute


def resolved_disputes(
    study: Study, disputes: Iterable[Dispute], expert: str, note: str = ""
) -> Study:
    """With that expert's answers logged again as the agreed ones. The dissent stays on record."""
    return study.answered(
        *(
            replace(answer, resolves=tuple(each.id for each in dispute.answers), note=note)
            for dispute in disputes
            for answer in dispute.view(expert)
        )
    )
