"""The options that say which effect is wanted."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

from typer import Option

from app.reporting.phrases import designs
from app.study import Study
from app.study.follow_up import with_follow_up
from app.study.routes import taking
from core.effects import Estimator, Population, Scale
from core.effects.design import Pattern
from core.effects.options import parse_condition, parse_value
from core.effects.outcome import time_in, with_event
from core.errors import InputError
from core.interview.assumptions import Assumptions, State
from core.interview.questions import DesignQuestion

_UNANSWERED = State.OPEN, State.UNKNOWABLE


@dataclass(frozen=True)
class AnalysisOptions:
    contrast: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="The two values of X to compare.")
    ] = None
    population: Annotated[
        Population | None, Option(help="[default: all, or else those that the data covers]")
    ] = None
    estimator: Annotated[Estimator | None, Option(help="[default: debiased]")] = None
    adjust: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Your own adjustment set. Repeats.")
    ] = None
    instrument: Annotated[
        str | None, Option(metavar="COLUMN", help="Use it as the instrument.")
    ] = None
    mediator: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Find the whole effect by the front door. Repeats."),
    ] = None
    through: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Split off the part that it carries. Repeats."),
    ] = None
    scale: Annotated[Scale | None, Option(help="[default: difference]")] = None
    event: Annotated[
        str | None, Option(metavar="VALUE", help="The value of Y whose chance is the outcome.")
    ] = None
    time: Annotated[
        str | None,
        Option(metavar="COLUMN", help="When follow-up ended, either way."),
    ] = None
    horizon: Annotated[
        float | None, Option(metavar="T", help="The risk is by then. [default: the median time]")
    ] = None
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also give the effect within its groups.")
    ] = None
    where: Annotated[
        list[str] | None, Option(metavar="TEST", help='Keep rows such as "age >= 40". Repeats.')
    ] = None
    cluster: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that share its value are not independent.")
    ] = None
    independent: Annotated[
        bool, Option("--independent", help="The rows are independent: look for no clusters.")
    ] = False
    weights: Annotated[str | None, Option(metavar="COLUMN", help="Sampling weights.")] = None
    unit: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare each of its units with itself.")
    ] = None
    period: Annotated[
        str | None, Option(metavar="COLUMN", help="Take out what all units share in a period.")
    ] = None
    rule_out: Annotated[
        list[Pattern] | None, Option(metavar="DESIGN", help="The table only seems so. Repeats.")
    ] = None
    confirm: Annotated[
        list[Pattern] | None, Option(metavar="DESIGN", help="The table is so. Repeats.")
    ] = None
    label: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE:TEXT", help="What to call a value in sentences. Repeats."),
    ] = None

    def apply(self, study: Study) -> Study:
        table = study.require_table()
        x, y = (table[name] for name in study.require_query())
        if self.cluster and self.independent:
            raise InputError("Give --cluster or --independent, and not both.")
        if self.instrument and self.mediator:
            raise InputError("Give --instrument or --mediator, and not both.")
        if twice := {self.instrument, *(self.mediator or ())} & set(self.adjust or ()):
            raise InputError(f"{twice.pop()} can't be both the route and adjusted for.")
        if self.instrument or self.mediator:
            study = taking(study, None)
        for entry in self.label or ():
            name, _, rest = entry.partition("=")
            value, _, text = rest.partition(":")
            if not text:
                raise InputError(f'"{entry}" is not a label. Write it as "smoker=1:Smokes daily".')
            study = study.labelling(name, parse_value(table[name], value), text)
        outcome, design = study.options.outcome, study.options.design
        if self.event:
            outcome = with_event(outcome, parse_value(y, self.event))
        chosen: dict[str, Any] = {
            "contrast": self.contrast and tuple(parse_value(x, end) for end in self.contrast),
            "population": self.population,
            "estimator": self.estimator,
            "adjust": tuple(self.adjust) if self.adjust else None,
            "instrument": self.instrument,
            "mediators": tuple(self.mediator) if self.mediator else None,
            "through": tuple(dict.fromkeys(self.through)) if self.through else None,
            "outcome": replace(outcome, scale=self.scale or outcome.scale),
            "by": self.by,
            "where": tuple(parse_condition(table, t) for t in self.where) if self.where else None,
            "design": replace(
                design.told(self.rule_out or (), self.confirm or ()),
                weights=self.weights or design.weights,
                cluster="" if self.independent else self.cluster or design.cluster,
                unit=self.unit or design.unit,
                period=self.period or design.period,
            ),
        }
        given = {name: value for name, value in chosen.items() if value is not None}
        return self._followed(study.with_options(replace(study.options, **given)))

    def _followed(self, study: Study) -> Study:
        if self.time is None and self.horizon is None:
            return study
        outcome = study.options.outcome
        if not (time := self.time or time_in(outcome)):
            raise InputError("A horizon needs the column that says when follow-up ended: --time.")
        unchanged = self.horizon is None and time == time_in(outcome)
        return study if unchanged else with_follow_up(study, time, self.horizon)


def design_lines(assumptions: Assumptions) -> Iterator[str]:
    """Each question on the table's design that has no reply yet, with the options that give one."""
    for each in assumptions:
        if isinstance(asked := each.question, DesignQuestion) and each.state in _UNANSWERED:
            yield f"  {designs.asking(asked, str)} {designs.seen(asked, str)}"
            for reply in asked.sign.replies:
                arguments = shlex.join(designs.reply_arguments(reply))
                yield f"    {designs.reply_text(reply, asked, str)}:  {arguments}"
