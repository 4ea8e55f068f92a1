"""A whole graph as it stands, with what is behind each edge, in either workspace."""

from dataclasses import dataclass
from typing import NamedTuple

from app.methods.bayesian import Posterior
from app.methods.provenance import edge_sources
from app.reporting.facts import Facts, of_assumptions, of_questions
from app.reporting.phrases import belief, review
from app.reporting.phrases.assumptions import standing
from app.reporting.phrases.learning import evidence_notes, graph_notes
from app.reporting.phrases.reasons import table_notes
from app.reporting.phrases.wording import joined
from app.study import Study
from core.graph import Edge, Graph
from core.interview.assumptions import Assumptions
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.interview.questions import Question
from core.knowledge.provenance import Coverage, EdgeSource, coverage


class SourcedEdge(NamedTuple):
    edge: Edge
    source: EdgeSource
    confirmed: bool
    probability: float | None = None

    def __str__(self) -> str:
        chance = "" if self.probability is None else f", {self.probability:.0%}"
        return f"{self.edge}  ({self.source}{chance})"


@dataclass(frozen=True)
class Resolution:
    graph: Graph
    edges: list[SourcedEdge]
    coverage: Coverage
    assumptions: Assumptions
    summary: str
    warnings: list[str]
    expected_wrong: float | None = None
    """Of the edges shown, by the belief."""

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.assumptions.questions

    @property
    def facts(self) -> Facts:
        return {
            "graph": self.graph,
            "edges": [each._asdict() for each in self.edges],
            "resolved": self.assumptions.settled,
            "unconfirmed": self.coverage.edges - self.coverage.confirmed,
            "unchecked": self.coverage.unchecked,
            "expected_wrong": self.expected_wrong,
            "questions": of_questions(self.questions),
            "assumptions": of_assumptions(self.assumptions),
            "summary": self.summary,
            "warnings": self.warnings,
        }


def of_interview(study: Study, interview: Interview) -> Resolution:
    graph = interview.state.graph
    sources = edge_sources(study, graph, interview.state.reasons)
    return Resolution(
        graph,
        [SourcedEdge(edge, *each) for edge, each in sources.items()],
        coverage(graph, sources, study.link_constraints),
        interview.assumptions,
        standing(Finding(interview)),
        [
            *(table_notes(study) if study.table else ()),
            *graph_notes(study),
            *(review.loop_sentence(loop, study.label) for loop in study.loops),
        ],
    )


def of_belief(study: Study, posterior: Posterior) -> Resolution:
    graph, evidence = posterior.summary, study.require_draws().target.evidence
    sources = edge_sources(study, graph)
    chances = {edge: posterior.chance(edge) for edge in graph.edges}
    covered = coverage(graph, sources, study.link_constraints)
    settled = posterior.assumptions.settled
    return Resolution(
        graph,
        [SourcedEdge(edge, *each, chances[edge]) for edge, each in sources.items()],
        covered,
        posterior.assumptions,
        joined(
            "The graph is resolved: no question is worth the time." if settled else "",
            review.expected_wrong(posterior.doubt),
            belief.trust(posterior, study),
            belief.convergence(posterior),
        ),
        [
            *table_notes(study),
            *evidence_notes(evidence, study.label),
            *(belief.objection(each, study) for each in posterior.objections),
        ],
        posterior.doubt.expected_wrong,
    )
