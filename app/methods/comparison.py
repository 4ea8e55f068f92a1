"""Both methods side by side, on the one log of answers."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from app.methods.bayesian import Posterior
from app.study import Workspace
from core.effects.effect import Effect
from core.graph import Edge, Graph, Mark, Pair
from core.graph.equivalence import extend
from core.graph.projection import inseparable
from core.identification.estimand import NoEffect
from core.interview.fits import Fits
from core.interview.interview import Interview
from core.interview.questions import (
    ConfoundingQuestion,
    Question,
)
from core.interview.summary import Summary
from core.knowledge.answers import Answer, Relation

CONVINCED = 0.9
"""The share of the belief that must agree with an estimate, for it to survive."""
POINTED = 0.7
"""The chance of a hidden cause on one pair, at which the data is said to point to it."""


class Fate(StrEnum):
    SURVIVES = "survives"
    HIDDEN_CAUSE = "hidden-cause"
    CANT_TELL = "cant-tell"


@dataclass(frozen=True)
class Survival:
    """How the deterministic estimate fares once hidden causes are allowed for."""

    fate: Fate
    agreeing: float
    """The share of the belief that has its sign, or lies in its interval."""
    assumption: Question | None = None
    """What the two sides differ on, as the question that would settle it."""


@dataclass(frozen=True, eq=False)
class Comparison:
    graph: Graph
    """The deterministic one."""
    posterior: Posterior
    disagreements: dict[Pair, tuple[Edge | None, Edge | None]]
    """What the deterministic graph has there, and what the Bayesian summary has."""
    asked: dict[Workspace, tuple[Answer, ...]]
    following: dict[Workspace, tuple[str, ...] | None]
    """What each would ask next."""
    estimates: tuple[Effect, ...]
    survival: Survival | None
    """None until both methods have an effect, and the deterministic one has at most one sign."""

    @property
    def agreed(self) -> int:
        """How many pairs both graphs link alike."""
        ours, theirs = ({e.pair for e in g.edges} for g in (self.graph, self.posterior.summary))
        return len((ours & theirs) - self.disagreements.keys())

    @property
    def decided(self) -> bool:
        """Whether the verdict is firm enough to stand beside the estimate."""
        told = self.survival is not None and self.survival.fate is not Fate.CANT_TELL
        return told and self.posterior.converged


def compare(interview: Interview, fits: Fits | None, posterior: Posterior) -> Comparison:
    following = {
        Workspace.DETERMINISTIC: next((q.names for q in interview.questions), None),
        Workspace.BAYESIAN: next(
            (q.question.names for q in posterior.questions if q.worthwhile), None
        ),
    }
    estimates, graph = fits.effects if fits else (), interview.state.graph
    return Comparison(
        graph,
        posterior,
        disagreements(graph, posterior.summary),
        {w: tuple(x for x in posterior.answers if x.workspace == w) for w in Workspace},
        following,
        estimates,
        _survival(estimates, graph, posterior),
    )


def disagreements(graph: Graph, summary: Graph) -> dict[Pair, tuple[Edge | None, Edge | None]]:
    """An undirected edge agrees with an arrow either way, and a confounded arrow with an arrow.

    A link that only stands in for variables that the summary lacks is no disagreement either.
    """
    ours = {edge.pair: edge for edge in sorted(graph.edges, key=lambda e: e.mark is Mark.DIRECTED)}
    theirs = {edge.pair: edge for edge in summary.edges}
    shared = set(graph.nodes) & set(summary.nodes)
    dag, found = extend(graph)[0], {}
    for ends in sorted(ours.keys() | theirs.keys()):
        a, b = ours.get(ends), theirs.get(ends)
        compatible = a and b and (a.mark, b.mark) == (Mark.UNDIRECTED, Mark.DIRECTED)
        if a == b or compatible or not shared.issuperset(ends):
            continue
        if a or not inseparable(dag, *ends, dag.bits(shared)):
            found[ends] = a, b
    return found


def _survival(estimates: tuple[Effect, ...], graph: Graph, posterior: Posterior) -> Survival | None:
    effect, by_graph = posterior.effect, posterior.by_graph
    if not (estimates and effect and by_graph) or effect.refusal:
        return None
    none = effect.scale.none
    clear = (each for each in estimates if not each.interval[0] < none < each.interval[1])
    signs = {float(np.sign(each.estimate - none)) for each in clear}
    if len(signs) > 1:
        return None
    agreeing = _agreeing(estimates, signs, effect, by_graph.causes)
    if agreeing >= CONVINCED and by_graph.identified > 0.5 and _overlap(estimates, effect):
        return Survival(Fate.SURVIVES, agreeing)
    if ends := _hidden_cause(graph, posterior):
        return Survival(Fate.HIDDEN_CAUSE, agreeing, ConfoundingQuestion(*ends))
    questions = [each.question for each in posterior.questions if each.worthwhile]
    for head in sorted(by_graph.unvouched, key=by_graph.unvouched.__getitem__, reverse=True):
        questions.append(ConfoundingQuestion(by_graph.query.x, head))
    return Survival(Fate.CANT_TELL, agreeing, next(iter(questions), None))


def _span(estimates: tuple[Effect, ...]) -> tuple[float, float]:
    ends = [end for effect in estimates for end in effect.interval]
    return min(ends), max(ends)


def _agreeing(
    estimates: tuple[Effect, ...], signs: set[float], effect: Summary, causes: float
) -> float:
    if all(each.estimand == NoEffect() for each in estimates):
        return 1 - causes
    if not len(effect.draws):
        return 0
    (low, high), draws = _span(estimates), effect.draws
    agrees = np.isin(np.sign(draws - effect.scale.none), list(signs))
    return (1 - effect.unidentified) * float(np.mean(agrees | (low <= draws) & (draws <= high)))


def _overlap(estimates: tuple[Effect, ...], effect: Summary) -> bool:
    (low, high), (other_low, other_high) = _span(estimates), effect.interval
    return (low <= other_high and other_low <= high) or low == high


def _hidden_cause(graph: Graph, posterior: Posterior) -> Pair | None:
    """An arrow on the way from X to Y that the belief takes for a hidden cause."""
    assert posterior.query is not None
    dag, (x, y) = extend(graph)[0], posterior.query
    between = dag.between(x, y) & set(posterior.nodes)
    arrows = [(a, b) for a, _, b in dag.marked(Mark.DIRECTED) if between >= {a, b}]
    suspects = (e for e in [(x, y), *arrows] if posterior.chances(*e)[Relation.HIDDEN] >= POINTED)
    return next(suspects, None)
