"""The commands for questionnaires, further analyses and a new table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.cli.options import Near, Output, StudyOptions, with_groups
from app.cli.output import progress_bar
from app.cli.protection import refusal
from app.cli.table_options import TableOptions
from app.methods import deterministic
from app.methods.analyses import all_analysed
from app.methods.changes import changes
from app.questionnaire.sending import may_replace, write_questionnaire
from app.reporting import facts
from app.reporting.phrases import analyses as phrases
from app.reporting.phrases.changes import account
from app.reporting.phrases.questionnaire import written
from app.reporting.phrases.questions import asking
from app.reporting.phrases.reasons import table_notes
from app.reporting.phrases.wording import joined
from app.study import Study
from app.study.mending import with_next_table
from app.study.opening import open_any
from core.identification import Query

StudyPath = Annotated[Path, Argument(metavar="STUDY")]

_UNSAVED = "The study's file is as it was. Give --save STUDY to keep this."


@with_groups
def questionnaire(
    source: StudyPath,
    path: Annotated[Path, Option("-o", "--output", metavar="FILE.xlsx", help="The workbook.")],
    options: StudyOptions,
    out: Output,
) -> None:
    """Write the questions most worth asking as a workbook, for an expert who is not here.

    When it comes back, give it to any command as --answers FILE.
    """
    if not (out.force or may_replace(path)):
        raise refusal(path, "a file that is not a blank questionnaire")
    study = _opened(source, options)
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        questions = write_questionnaire(study, options.expert, path, progress)
    lines = [written(len(questions), path), *(f"  {asking(q, study.label)}" for q in questions)]
    out.finish(study, {"questions": facts.of_questions(questions)}, lines)


@with_groups
def analyses(
    source: StudyPath,
    options: StudyOptions,
    out: Output,
    remove: Annotated[
        tuple[str, str] | None,
        Option(metavar="X Y", help="Take the effect of X on Y off the list."),
    ] = None,
) -> None:
    """List a study's causes and outcomes, and where each stands. -x and -y add a pair."""
    study = _opened(source, options)
    study = study.without_analysis(Query(*remove)) if remove else study
    with progress_bar() as progress:
        study = deterministic.with_graph(study, progress)
        found = list(all_analysed(study, progress))
    lines = []
    for analysis, each in zip(study.analyses, found, strict=True):
        in_hand = " (in hand)" if each.query == study.query else ""
        lines.append(f"{phrases.title(each.query, str)}{in_hand}")
        lines.append(f"  {joined(phrases.state(each), phrases.chosen(analysis.options, study))}")
    lines = lines or ["The study has no analysis. Add one with -x and -y."]
    lines += [_UNSAVED] if (options.x or options.y or remove) and not out.save else []
    out.finish(study, {"analyses": list(map(facts.of_analysed, found))}, lines)


@with_groups
def update(
    source: StudyPath,
    table: Annotated[Path, Argument(metavar="TABLE", help="The new table.")],
    loader: TableOptions,
    out: Output,
    near: Near = None,
) -> None:
    """Put a new table into a study, keep the answers and the options, and say what changed."""
    before = _opened(source, StudyOptions())
    before.require_table()
    loaded = loader.open(table, before.dialect.not_missing)
    after = loader.typed(with_next_table(before, loaded, near))
    with progress_bar() as progress:
        after = deterministic.with_graph(after, progress)
        found = changes(before, after, progress)
    lines, notes = account(found, before, after), table_notes(after)
    told = facts.of_changes(found) | {"summary": " ".join(lines), "warnings": notes}
    out.finish(after, told, [*lines, *notes, "" if out.save else _UNSAVED])


def _opened(source: Path, options: StudyOptions) -> Study:
    with progress_bar() as progress:
        study = open_any(source, progress=progress)
    return options.apply(study)
