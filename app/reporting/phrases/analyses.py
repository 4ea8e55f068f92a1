"""A study's analyses in brief, for a list of them."""

from app.methods.analyses import Analysed
from app.reporting.phrases.assumptions import standing
from app.reporting.phrases.effect import headline
from app.reporting.phrases.wording import Label, joined
from app.study import Study
from core.effects import EffectOptions, Estimator, Scale
from core.effects.outcome import time_in
from core.errors import listed
from core.identification import Query

_SCALES = {Scale.DIFFERENCE: "", Scale.RATIO: "as a ratio", Scale.ODDS: "as an odds ratio"}


def title(query: Query, label: Label) -> str:
    return f"The effect of {label(query.x)} on {label(query.y)}"


def state(analysed: Analysed) -> str:
    """The answer so far, and how far the interview has to go."""
    if not (finding := analysed.finding):
        return analysed.obstacle
    study = analysed.study
    if study.table is None:
        return standing(finding, study.label)
    to_go = standing(finding, study.label) if finding.questions else ""
    return joined(headline(finding, study), to_go)


def chosen(options: EffectOptions, study: Study) -> str:
    """What the analyst has chosen, so that two analyses can be told apart at a glance."""

    def naming(words: str, *names: str | None) -> str:
        titles = listed(map(study.label, filter(None, names)))
        return titles and f"{words} {titles}"

    parts = (
        "own contrast" if options.contrast else "",
        "adjusted for nothing" if options.adjust == () else "",
        naming("adjusted for", *options.adjust or ()),
        naming("instrumented by", options.instrument),
        naming("by the front door through", *options.mediators),
        naming("direct and through", *options.through),
        naming("rows chosen by", *dict.fromkeys(test.column for test in options.where)),
        naming("split by", options.by),
        naming("timed by", time_in(options.outcome)),
        naming("within", options.design.unit, options.design.period),
        naming("clustered on", options.design.cluster),
        naming("weighted by", options.design.weights),
        f"population {options.population}" if options.population else "",
        "" if options.estimator is Estimator.DEBIASED else f"{options.estimator} estimator",
        _SCALES[options.outcome.scale],
    )
    text = "; ".join(filter(None, parts))
    return text and f"Options: {text}."
