"""Both methods side by side, on the one log of answers."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from agfn.posterior.results import EffectDistribution
from app.methods.bayesian import Posterior
from app.study import Workspace
from core.effects import EffectOptions, Scale
from core.effects.effect import Effect
from core.graph import Edge, Graph, Mark, Pair
from core.graph.equivalence import extend
from core.graph.projection import inseparable
from core.interview.finding import Fits
from core.interview.interview import Interview
from core.knowledge.answers import Answer

CONVINCED, DIVIDED = 0.9, 0.5
"""The shares of the belief that must agree with an estimate's sign, for each fate but failure."""


class Fate(StrEnum):
    SURVIVES = "survives"
    IN_DOUBT = "is in doubt"
    FAILS = "fails"


@dataclass(frozen=True)
class Survival:
    """How the deterministic estimate fares once hidden causes are allowed for."""

    zero: bool
    same_sign: float
    """The share of the belief that agrees with its sign, or that it is zero."""
    overlap: bool
    """Whether the two intervals do."""

    @property
    def fate(self) -> Fate:
        if not self.overlap or self.same_sign < DIVIDED:
            return Fate.FAILS
        return Fate.SURVIVES if self.same_sign >= CONVINCED else Fate.IN_DOUBT


@dataclass(frozen=True, eq=False)
class Comparison:
    posterior: Posterior
    disagreements: dict[Pair, tuple[Edge | None, Edge | None]]
    """What the deterministic graph has there, and what the Bayesian summary has."""
    asked: dict[Workspace, tuple[Answer, ...]]
    following: dict[Workspace, Pair | None]
    """What each would ask next."""
    estimates: tuple[Effect, ...]
    survival: Survival | None
    """None until both methods have an effect, and the deterministic one a sign."""


def compare(
    interview: Interview, fits: Fits | None, posterior: Posterior, options: EffectOptions
) -> Comparison:
    following = {
        Workspace.DETERMINISTIC: next((q.pair for q in interview.questions), None),
        Workspace.BAYESIAN: next((q.pair for q in posterior.questions if q.worthwhile), None),
    }
    estimates = fits.effects if fits and is_plain(options) else ()
    return Comparison(
        posterior,
        disagreements(interview.state.graph, posterior.summary),
        {w: tuple(x for x in posterior.answers if x.workspace == w) for w in Workspace},
        following,
        estimates,
        _survival(estimates, posterior.effect) if posterior.effect else None,
    )


def is_plain(options: EffectOptions) -> bool:
    """Whether the effect is a difference over all rows, which is all that the belief knows."""
    return options.scale is Scale.DIFFERENCE and options.event is None and not options.where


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


def _survival(estimates: tuple[Effect, ...], belief: EffectDistribution) -> Survival | None:
    signs = {np.sign(effect.estimate) for effect in estimates}
    if len(signs) != 1:
        return None
    (sign,), ends = signs, [end for effect in estimates for end in effect.interval]
    return Survival(
        zero=not sign,
        same_sign=float(np.mean(np.sign(belief.draws) == sign)),
        overlap=bool(min(ends) <= belief.interval[1] and belief.interval[0] <= max(ends)),
    )
