"""A study's analyses, each taken as far as the answers allow."""

from collections.abc import Iterator
from dataclasses import dataclass

from app.methods import deterministic
from app.study import Study
from core.errors import InputError
from core.identification import Query
from core.interview.finding import Finding
from core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Analysed:
    query: Query
    study: Study
    """Turned to this analysis, unless its cause or outcome is no longer in use."""
    finding: Finding | None = None
    obstacle: str = ""
    """Why there is no finding. One analysis that can't go ahead doesn't stop the others."""


def analysed(study: Study, query: Query, progress: Progress = silent) -> Analysed:
    try:
        study = study.asking(query)
        study = deterministic.with_graph(study, progress)
        interview = deterministic.interview(study, deterministic.BRIEF_SECONDS)
        if study.table is None:
            return Analysed(query, study, Finding(interview, study.options, None))
        return Analysed(query, study, deterministic.finding(study, interview, progress))
    except InputError as error:
        return Analysed(query, study, obstacle=str(error))


def all_analysed(study: Study, progress: Progress = silent) -> Iterator[Analysed]:
    return (analysed(study, analysis.query, progress) for analysis in study.analyses)
