"""The command that resolves a whole graph, in either workspace."""

from typing import Annotated

from typer import Option

from agfn.sampling.plan import Plan
from app.cli.bayesian import DEFAULT_SECONDS
from app.cli.options import GraphOutput, Output, Seconds, StudyOptions, TablePath, with_groups
from app.cli.output import progress_bar
from app.cli.table_options import TableOptions
from app.methods import bayesian, deterministic
from app.reporting import exports, resolution
from app.reporting.phrases.questions import asking
from app.study import Workspace
from core.errors import InputError, listed
from core.formats.registry import require_format
from core.interview.questions import CausesQuestion, Question

_MOST_QUESTIONS = 12


@with_groups
def resolve(
    table: TablePath,
    options: StudyOptions,
    loader: TableOptions,
    out: Output,
    workspace: Annotated[Workspace, Option(help="The method.")] = Workspace.DETERMINISTIC,
    seconds: Seconds = None,
    path: GraphOutput = None,
) -> None:
    """Map the whole system: the graph so far, who stands behind each edge, and what to ask."""
    if options.x or options.y:
        raise InputError("resolve is for the whole graph. For one effect, use effect or sample.")
    if path:
        require_format(path)
    opened = loader.open(table)
    study = options.apply(opened.asking(None), workspace)
    with progress_bar() as progress:
        if workspace is Workspace.BAYESIAN:
            study = bayesian.with_belief(study, Plan(seconds or DEFAULT_SECONDS), progress)
            found = resolution.of_belief(study, bayesian.posterior(study, options.confidence))
        else:
            study = deterministic.with_graph(study, progress)
            found = resolution.of_interview(study, deterministic.interview(study))
    notes = [*found.warnings]
    notes += exports.export_graph(study, workspace, False, True, None, path) if path else []
    notes = list(dict.fromkeys(notes))
    lines = [found.summary, *(f"  {each}" for each in found.edges)]
    lines += map(_question_line, found.questions[:_MOST_QUESTIONS])
    if more := found.questions[_MOST_QUESTIONS:]:
        lines.append(f"And {len(more)} more, which --json lists.")
    out.finish(study.asking(opened.query), found.facts | {"warnings": notes}, lines + notes)


def _question_line(question: Question) -> str:
    names = question.candidates if isinstance(question, CausesQuestion) else ()
    return f"Ask: {asking(question, str)} {listed(names, len(names)) if names[1:] else ''}".strip()
