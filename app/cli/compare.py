"""The command that compares the methods: on the logged answers, or against a known truth."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from agfn.posterior.results import Strategy
from agfn.sampling.plan import Plan
from app.cli.bayesian import DEFAULT_SECONDS
from app.cli.options import GraphOptions, Output, Seconds, StudyOptions, TablePath, with_groups
from app.cli.output import progress_bar
from app.cli.table_options import TableOptions
from app.methods import bayesian, comparison, deterministic
from app.methods.trial import Terms, Trial, trials
from app.methods.truth import Truth
from app.reporting import comparison_plots, exports, facts, plots, trial_files
from app.reporting.phrases import belief, effect
from app.reporting.phrases.comparison import account, agreement, verdict
from app.reporting.phrases.trial import ARMS, paragraph
from app.reporting.phrases.wording import figure
from app.study import Study, Workspace
from app.study.examples import model_of
from core.errors import InputError
from core.interview.finding import Finding
from core.knowledge.answers import LEAST_CONFIDENCE


@dataclass(frozen=True)
class TrialOptions:
    truth: Annotated[
        Path | None, Option(metavar="GRAPH", help="Let a simulated expert answer from this graph.")
    ] = None
    accuracy: Annotated[
        float | None,
        Option(
            min=LEAST_CONFIDENCE, max=1, help="Of the simulated expert. [default: the confidence]"
        ),
    ] = None
    stated_confidence: Annotated[
        float | None,
        Option(min=LEAST_CONFIDENCE, max=1, help="What it claims. [default: its accuracy]"),
    ] = None
    dont_know: Annotated[
        float, Option(min=0, max=1, help="The share of the pairs that it can't speak for.")
    ] = 0
    persistent: Annotated[
        bool, Option("--persistent/--slips", help="Whether it repeats an error when asked again.")
    ] = False
    give_timeline: Annotated[
        bool | None,
        Option(
            "--give-timeline/--withhold-timeline",
            help="The study's, or else one read off the truth. [default: if the study has one]",
        ),
    ] = None
    fresh: Annotated[
        bool | None,
        Option(
            "--fresh-tables/--one-table",
            help="Whether each run draws a table from the truth. [default: for an example]",
        ),
    ] = None
    strategy: Annotated[
        list[Strategy] | None, Option(help="Set this Bayesian strategy beside the rest. Repeats.")
    ] = None
    runs: Annotated[int, Option(min=1, max=10_000)] = Terms.runs
    questions: Annotated[
        int, Option(min=1, max=1000, help="Judgements in a run. A checklist of six is six.")
    ] = Terms.judgements
    errors: Annotated[Path | None, Option(help="With --truth, write the errors as CSV.")] = None
    path: Annotated[
        Path | None,
        Option("-o", "--output", metavar="ZIP", help="Write the figure, CSV and paragraph."),
    ] = None

    def terms(self, study: Study, confidence: float, seconds: float | None) -> Terms:
        return Terms(
            self.accuracy or confidence,
            self.runs,
            self.questions,
            seconds,
            self.stated_confidence,
            self.dont_know,
            self.persistent,
            bool(study.timeline) if self.give_timeline is None else self.give_timeline,
            model_of(study) is not None if self.fresh is None else self.fresh,
            tuple(dict.fromkeys([*Terms.methods, *(self.strategy or ())])),
        )


@with_groups
def compare(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    graphs: GraphOptions,
    out: Output,
    simulated: TrialOptions,
    seconds: Seconds = None,
    plot: Annotated[Path | None, Option(help="Draw the result as PNG, SVG or PDF.")] = None,
) -> None:
    """Set both methods side by side, on the logged answers or with a simulated expert."""
    study = options.apply(loader.open(table))
    if not simulated.truth:
        if simulated.errors or simulated.path:
            raise InputError("There are errors to write only against a true graph: add --truth.")
        return _on_own_answers(study, options.confidence, seconds, plot, out)
    truth = Truth.of(graphs.read(simulated.truth, study).graph, study, graphs.near)
    terms = simulated.terms(study, options.confidence, seconds)
    with progress_bar() as progress:
        trial = deque(trials(study, truth, terms, progress), maxlen=1).pop()
    if plot:
        exports.export_plot(partial(comparison_plots.trial_curves, trial), plot)
    if simulated.errors:
        trial_files.export_errors(trial, simulated.errors)
    if simulated.path:
        trial_files.export_all(trial, simulated.path)
    found = {str(arm): trial.records(arm) for arm in trial.curves}
    about = {"true_effect": trial.target, "effect_is_estimated": not terms.fresh}
    text = paragraph(trial)
    return out.finish(study, about | found | {"paragraph": text}, [*_last_rows(trial), text])


def _last_rows(trial: Trial) -> list[str]:
    measures = trial.curves[Workspace.DETERMINISTIC]
    rows = {f"After {trial.terms.judgements} judgements": [*map(str, measures)]}
    for arm, curves in trial.curves.items():
        rows[ARMS[arm]] = [figure(curve[0, -1]) for curve in curves.values()]
    return [f"{name:27}" + "".join(f"{cell:>13}" for cell in row) for name, row in rows.items()]


def _on_own_answers(
    study: Study, confidence: float, seconds: float | None, plot: Path | None, out: Output
) -> None:
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        study = bayesian.with_belief(study, Plan(seconds or DEFAULT_SECONDS), progress)
        interview = deterministic.interview(study)
        finding = Finding(interview)
        if study.query:
            finding = deterministic.finding(study, interview, progress)
        posterior = bayesian.conclusion(study, confidence, progress)
    both = comparison.compare(interview, finding.fits, posterior)
    if plot and study.query:
        exports.export_plot(partial(plots.both_effects, both), plot)

    lines = [agreement(both)]
    lines += [
        f"  {a or 'no link'}  against  {b or 'no link'}" for a, b in both.disagreements.values()
    ]
    if study.query:
        lines += [
            f"Deterministic: {effect.headline(finding, study)}",
            f"Bayesian: {belief.headline(posterior, study)}",
            verdict(both, study),
        ]
    lines += [account(both, workspace, study.label) for workspace in Workspace]
    out.finish(study, facts.of_comparison(both, finding, study), lines)
