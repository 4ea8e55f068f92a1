"""A trial against a known truth: one sentence, and a paragraph of methods and results."""

import math
from collections.abc import Iterable
from importlib.metadata import version

from agfn.posterior.results import Strategy
from app.methods.trial import Arm, Baseline, Measure, Trial
from app.reporting.phrases.wording import figure, joined
from app.study import Workspace
from core.errors import counted, listed
from core.graph import Mark

ARMS: dict[Arm, str] = {
    Workspace.DETERMINISTIC: "Deterministic",
    Workspace.BAYESIAN: "Bayesian",
    Strategy.QUERY_AIMED: "Bayesian, query-aimed",
    Strategy.INFORMATION_GAIN: "Bayesian, information gain",
    Strategy.CROSS_ENTROPY: "Bayesian, cross-entropy",
    Strategy.RANDOM: "Bayesian, random questions",
    Baseline.ANSWERS_ALONE: "The answers alone",
}


def outcome(trial: Trial) -> str:
    ours, theirs = (trial.curves[each][Measure.WRONG][0, -1] for each in Workspace)
    unfinished = trial.runs < trial.terms.runs
    return joined(
        f"After {counted(trial.terms.judgements, 'judgement')}, the deterministic graph has "
        f"{ours:.1f} wrong pairs and the Bayesian one {theirs:.1f}.",
        _lead(trial),
        f"So far, {trial.runs} of {trial.terms.runs} runs." * unfinished,
    )


def paragraph(trial: Trial) -> str:
    return joined(_setting(trial), _expert(trial), _results(trial), _effect(trial))


def _lead(trial: Trial) -> str:
    if trial.lead is None or trial.runs < 2:
        return ""
    mean, low, high = trial.lead[:, -1].round(1).tolist()
    if low <= 0 <= high:
        return f"Neither is clearly ahead: the difference is {_with_interval((mean, low, high))}."
    name, gap = (
        ("Bayesian", (mean, low, high)) if low > 0 else ("deterministic", (-mean, -high, -low))
    )
    return f"The {name} method is ahead by {_with_interval(gap)}."


def _setting(trial: Trial) -> str:
    terms, setting = trial.terms, trial.setting
    truth, unnamed = setting.truth, setting.unnamed
    arrows, hidden = (len(truth.shown.marked(mark)) for mark in (Mark.DIRECTED, Mark.BIDIRECTED))
    links = counted(arrows, "true arrow") + f", {counted(hidden, 'hidden cause')}" * bool(hidden)
    return joined(
        f"Deterministic and Bayesian elicitation were compared on {setting.title} "
        f"({setting.rows:,} rows, {counted(len(truth.measured), 'variable')}, "
        f"{links}), in {counted(trial.runs, 'run')} of "
        f"{counted(terms.judgements, 'judgement')} (Whichway {version('whichway')}, seed "
        f"{setting.seed}, a sampling budget of {terms.sampling:g} s a table).",
        f"The true graph lacks {listed(unnamed)}, which went unused." if unnamed else "",
        "Each run drew a fresh linear Gaussian table from the true graph."
        if terms.fresh
        else "All runs shared the one table, so the intervals leave out its sampling error.",
        "Both methods started from the study's own graph." * setting.own_graph,
        "The study's tiers and rules on arrows held throughout." * setting.own_rules,
    )


def _expert(trial: Trial) -> str:
    terms = trial.terms
    timeline = "the study's own" if trial.setting.own_timeline else "read off the true graph"
    return joined(
        f"In each run, all methods met the same simulated expert, who was right "
        f"{terms.accuracy:.0%} of the time and stated a confidence of "
        f"{terms.confidence or terms.accuracy:.0%}.",
        f"It could not speak for {terms.dont_know:.0%} of the pairs." * bool(terms.dont_know),
        ("Its errors on a pair persisted." if terms.persistent else "Its errors were slips.")
        * (terms.accuracy < 1),
        "Each line of a checklist counted as a judgement.",
        f"A timeline, {timeline}, was given beforehand and not counted."
        if terms.timeline
        else "No timeline was given.",
    )


def _results(trial: Trial) -> str:
    def course(arm: Arm) -> str:
        curves = trial.curves[arm]
        parts = Measure.MISSING, Measure.EXTRA, Measure.TURNED
        split = ", ".join(f"{curves[each][0, -1]:.1f} {each}" for each in parts)
        first, *_, last = curves[Measure.WRONG].T
        return f"from {first[0]:.1f} to {_with_interval(last, split)}"

    def end(arm: Arm) -> str:
        return _with_interval(trial.curves[arm][Measure.WRONG][:, -1])

    others = (
        f"With {arm} questions, the Bayesian method ended at {end(arm)}."
        for arm in trial.curves
        if isinstance(arm, Strategy)
    )
    return joined(
        "The graph that each method would export was scored by its missing, extra and turned "
        "pairs, with an open link as half turned.",
        f"The mean number of wrong pairs went {course(Workspace.DETERMINISTIC)} under the "
        f"deterministic method, and {course(Workspace.BAYESIAN)} under the Bayesian one.",
        _lead(trial),
        *others,
        f"The deterministic interview's answers, with no data, left {end(Baseline.ANSWERS_ALONE)}.",
    )


def _effect(trial: Trial) -> str:
    if not (query := trial.setting.query):
        return ""

    def fared(workspace: Workspace, name: str) -> str:
        curves = trial.curves[workspace]
        error, width = (curves[each][0, -1] for each in (Measure.ERROR, Measure.WIDTH))
        if math.isnan(error):
            return f"The {name} method gave no estimate."
        return (
            f"The {name} estimate missed it by {figure(error, 2)} on average, and its 95% "
            f"interval, {figure(width, 2)} wide, held it in {curves[Measure.COVERAGE][0, -1]:.0%} "
            "of the runs."
        )

    size = "drawn anew in each run" if trial.target is None else figure(trial.target)
    subject = f"effect of {query.x} on {query.y}"
    return joined(
        f"The true {subject} was {size}."
        if trial.terms.fresh
        else f"The true {subject} is not known, so the reference was its estimate from the same "
        f"table under the true graph, {size}.",
        fared(Workspace.DETERMINISTIC, "deterministic"),
        fared(Workspace.BAYESIAN, "Bayesian"),
    )


def _with_interval(values: Iterable[float], more: str = "") -> str:
    mean, low, high = values
    interval = "" if math.isnan(low) else f"95% interval {low:z.1f} to {high:z.1f}"
    aside = "; ".join(filter(None, (interval, more)))
    return (f"{mean:z.1f} ({aside})" if aside else f"{mean:z.1f}").replace("-", "−")
