"""What a reply on the table's design does to a study. It changes options, and logs no answer."""

from dataclasses import replace

from app.study.follow_up import with_follow_up
from app.study.mending import with_counts
from app.study.model import Study
from core.effects import Design
from core.effects.design import Pattern
from core.effects.options import parse_value
from core.effects.outcome import with_event
from core.identification import Query
from core.interview.signs.sign import (
    ClusterBy,
    Confirm,
    Counted,
    DesignReply,
    RuleOut,
    Timed,
    Within,
)


def replying(study: Study, reply: DesignReply) -> Study:
    design = study.options.design
    match reply:
        case RuleOut(pattern):
            return _designed(study, design.told(ruled_out=[pattern]))
        case Confirm(pattern):
            return _designed(study, design.told(confirmed=[pattern]))
        case ClusterBy(column):
            return _designed(study, replace(design, cluster=column))
        case Within(unit, period):
            return _designed(study, replace(design, unit=unit, period=period))
        case Counted(column):
            return with_counts(study, column)
        case Timed(status, time, event, horizon):
            options, value = study.options, parse_value(study.require_table()[status], event)
            study = study.asking_instead(Query(study.require_query().x, status))
            study = study.with_options(replace(options, outcome=with_event(options.outcome, value)))
            return with_follow_up(study, time, horizon)


def taken_as_plain(study: Study) -> Study:
    """For a simulated expert, who knows a graph and nothing of the table's design."""
    return _designed(study, study.options.design.told(ruled_out=Pattern)) if study.query else study


def _designed(study: Study, design: Design) -> Study:
    return study.with_options(replace(study.options, design=design))
