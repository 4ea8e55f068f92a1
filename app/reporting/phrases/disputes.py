"""Who disagrees on what, and whether the effect depends on it."""

from app.reporting.phrases.answers import quoted
from app.reporting.phrases.wording import Label, figures
from app.study import Study
from core.errors import listed
from core.interview.finding import Finding
from core.knowledge.disputes import Dispute


def name_of(expert: str) -> str:
    return expert or "An unnamed expert"


def parties(dispute: Dispute) -> str:
    return f"{listed(map(name_of, dispute.experts))} disagree"


def subject(dispute: Dispute, label: Label) -> str:
    return listed(map(label, dict.fromkeys(name for ends in dispute.pairs for name in ends)))


def positions(dispute: Dispute, label: Label) -> list[str]:
    def position(expert: str) -> str:
        view = dispute.view(expert)
        reasons = listed(dict.fromkeys(f"“{answer.note}”" for answer in view if answer.note))
        return f"{name_of(expert)}: {quoted(view, label)}{reasons and f', because {reasons}'}."

    return list(map(position, dispute.experts))


def consequences(finding: Finding) -> list[str]:
    """Whether the disputes matter, and the effect as each expert sees it."""
    interview = finding.interview
    if not interview.views:
        return []
    if not interview.divided:
        return ["The disagreement doesn't change the effect."]
    lines = ["The disagreement changes the effect."]
    for expert, seen in finding.views.items():
        if effect := seen.effect:
            estimate, low, high = figures(effect.estimate, *effect.interval)
            size = f"{estimate} ({low} to {high})" if effect.curve else "none at all"
        else:
            size = (
                "between {} and {}".format(*figures(*seen.range)) if seen.range else "unidentified"
            )
        lines.append(f"{name_of(expert)}'s view makes it {size}.")
    return lines


def account(finding: Finding | None, study: Study) -> list[str]:
    """Every dispute in full."""
    lines = [
        f"{parties(each)}. {' '.join(positions(each, study.label))}" for each in study.disputes
    ]
    return lines + (consequences(finding) if finding else [])
