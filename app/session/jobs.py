"""Work that only a session needs, in the form that a worker runs."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from agfn.sampling.plan import Plan, Recipe
from app.methods import bayesian, deterministic
from app.methods.analyses import Analysed, analysed
from app.methods.bayesian import Posterior
from app.methods.changes import changes
from app.methods.comparison import Comparison, compare
from app.methods.excerpt import chronology
from app.methods.layout.arranging import arrange
from app.reporting.phrases import analyses
from app.reporting.phrases.changes import account
from app.session.mapped import mapped
from app.study import Layout, Study
from app.study.recovery import recover
from core.errors import InputError
from core.features import Moments
from core.features.strength import Strength, strengths
from core.graph import Edge, Graph, Point
from core.identification import Query
from core.interview.finding import Finding
from core.interview.fits import Fits
from core.interview.interview import Interview
from core.interview.quick_regression import QuickRegression
from core.problems import TableProblem, find_problems
from core.progress import Progress
from core.tables import Column, Kind, Table


def preload(*modules: str, progress: Progress) -> None:
    """Import now what the first job would otherwise wait for."""
    for module in modules:
        import_module(module)


def compile_kernels(progress: Progress) -> None:
    """Run them on toys, in the order in which a user needs them. They are then in the cache."""
    deterministic.learn(_toy())
    load_sampler(progress)
    deterministic.learn(_toy(Kind.BINARY))


def load_sampler(progress: Progress) -> None:
    bayesian.posterior(bayesian.with_belief(_toy(), Plan(0.001, recipe=Recipe.CHAINS)))


def _toy(kind: Kind = Kind.CONTINUOUS) -> Study:
    values = np.random.default_rng(0).normal(size=(2, 100)).cumsum(axis=0)
    if kind is Kind.BINARY:
        values = 1.0 * (values + values[0] > 0)
    columns = (Column(name, each, kind) for name, each in zip("ab", values, strict=True))
    return Study(table=Table(tuple(columns)), query=Query("a", "b"))


def layout(study: Study, graph: Graph, box: Point, progress: Progress) -> Layout:
    return arrange(graph, box, chronology(study, None, graph.nodes), study.layout)


def load(folder: Path, opener: Callable[..., Study], *source: object, progress: Progress) -> Study:
    return mapped(opener(*source, progress=progress), folder)


def recovered(folder: Path, progress: Progress) -> Study:
    progress("Recovering your work", 0)
    try:
        return recover(folder)
    except (OSError, LookupError, ValueError) as error:
        aside = folder.rename(folder.parent.with_name(f"unreadable-{folder.name}"))
        raise InputError(
            f"Work from a crash could not be read ({error}). It is kept in {aside}."
        ) from error


def problems(study: Study, progress: Progress) -> list[TableProblem]:
    return find_problems(study.require_table(), study.query or ())


def edge_strengths(
    table: Table, spare: tuple[str, ...], graph: Graph, progress: Progress
) -> dict[Edge, Strength]:
    return strengths(Moments.of(table, spare), graph)


def comparison(
    interview: Interview, fits: Fits | None, posterior: Posterior, progress: Progress
) -> Comparison:
    return compare(interview, fits, posterior)


def overview(
    study: Study, finding: Finding | None, progress: Progress
) -> Iterator[dict[Query, str]]:
    """The state of each analysis, as they come. `finding` is that of the one in hand, if final."""
    states: dict[Query, str] = {}
    for query in (analysis.query for analysis in study.analyses):
        known = finding and query == study.query
        each = Analysed(query, study, finding) if known else analysed(study, query, progress)
        yield (states := states | {query: analyses.state(each)})


def what_changed(before: Study, after: Study, progress: Progress) -> str:
    progress("Comparing with the last table", 0)
    return "\n".join(account(changes(before, after, progress), before, after))


def refine(
    study: Study, regression: QuickRegression | None, progress: Progress
) -> Iterator[Interview]:
    """Ever longer searches, until the ranking is exact."""
    for seconds in 1, 5, 25:
        progress("Refining the order of the questions", 0)
        yield (interview := deterministic.interview(study, seconds, regression))
        if interview.ranking.exact:
            return
