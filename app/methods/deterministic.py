"""The deterministic workspace, as functions of the study."""

from dataclasses import dataclass, replace

from app.study import Origin, Start, Study
from core.discovery import discover
from core.discovery.stability import Check, checks, stability
from core.graph import Graph
from core.identification import Verdict, identify
from core.interview.analysis import Analysis, analyse
from core.interview.ranking import Ranking, rank, rank_whole_graph
from core.knowledge.orientation import Orientation, orient
from core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Interview:
    state: Orientation
    verdict: Verdict | None
    """None without a query."""
    ranking: Ranking


def learn(study: Study, progress: Progress = silent) -> Start:
    settings = study.settings
    found = discover(
        study.require_table(), study.knowledge, settings.method, settings.seed, progress
    )
    return Start(found.graph, Origin.LEARNED, found.notes, study.graph_inputs)


def with_graph(study: Study, progress: Progress = silent) -> Study:
    """The study with a starting graph that is up to date, learning one if need be."""
    return study if study.graph_is_current else replace(study, start=learn(study, progress))


def resampled(study: Study, progress: Progress = silent) -> Start:
    """The starting graph, with how often each edge survives resampling."""
    shares = stability(study.require_table(), study.knowledge, study.settings.seed, progress)
    return replace(study.require_start(), stability=tuple(sorted(shares.items())))


def resolve(study: Study) -> Orientation:
    return orient(_graph(study), study.knowledge, study.answers)


def interview(study: Study, seconds: float = 5, progress: Progress = silent) -> Interview:
    """The graph as it stands, and what to ask. Without a query, the aim is to orient it all."""
    state = resolve(study)
    if study.query is None:
        return Interview(state, None, rank_whole_graph(state.graph, state.set_aside))
    verdict = identify(state.graph, study.query)
    ranking = rank(state.graph, study.query, state.set_aside, seconds)
    if verdict.confounded:
        ranking = replace(ranking, worst_case=None)
    return Interview(state, verdict, ranking)


def doubts(study: Study, progress: Progress = silent) -> list[Check]:
    shares = dict(study.require_start().stability)
    return checks(_graph(study), study.knowledge, study.answers, study.require_query(), shares)


def effect(study: Study, progress: Progress = silent) -> Analysis:
    table, query = study.require_table(), study.require_query()
    analysis = analyse(table, resolve(study).graph, query, study.settings.effect, progress)
    if (
        analysis.effect
        and analysis.effect.adjust is None
        and study.require_start().origin is Origin.LEARNED
    ):
        caution = (
            "A learned graph can miss a weak link, or turn one round. If the expert holds that "
            f"{study.label(query.x)} causes {study.label(query.y)}, give that answer to "
            "estimate it."
        )
        return replace(analysis, effects=(replace(analysis.effect, warnings=(caution,)),))
    return analysis


def _graph(study: Study) -> Graph:
    """A graph that was imported or drawn takes in any other column that an answer links to it."""
    start = study.require_start()
    if start.origin is Origin.LEARNED:
        return start.graph
    named = (name for answer in study.answers for name in answer.pair)
    return Graph.of(start.graph.edges, (*start.graph.nodes, *named))
