"""Both methods side by side, on the one log of answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from agfn.posterior.results import EffectDistribution
from app.methods.bayesian import Posterior, percent
from app.methods.deterministic import Interview
from app.study import Workspace
from core.effects.estimate import Effect
from core.errors import listed
from core.graph import Edge, Graph, Mark, Pair
from core.graph.equivalence import extend
from core.graph.projection import inseparable
from core.interview.analysis import Analysis
from core.knowledge.answers import Answer


@dataclass(frozen=True, eq=False)
class Comparison:
    disagreements: dict[Pair, tuple[Edge | None, Edge | None]]
    """What the deterministic graph has there, and what the Bayesian summary has."""
    asked: dict[Workspace, tuple[Answer, ...]]
    following: dict[Workspace, Pair | None]
    """What each would ask next."""
    estimates: tuple[Effect, ...]
    distribution: EffectDistribution | None
    survives: bool | None
    """Whether the deterministic estimate stands once hidden causes are allowed for."""
    verdict: str

    def account(self, workspace: Workspace, label: Callable[[str], str]) -> str:
        asked = listed("–".join(map(label, answer.pair)) for answer in self.asked[workspace])
        following = listed(map(label, self.following[workspace] or ()))
        name = "Bayesian" if workspace is Workspace.BAYESIAN else "deterministic"
        past = f"has asked about {asked}" if asked else "has asked nothing"
        future = f"would next ask about {following}" if following else "has nothing more to ask"
        return f"The {name} method {past}, and {future}."


@lru_cache(maxsize=1)
def compare(interview: Interview, analysis: Analysis | None, posterior: Posterior) -> Comparison:
    differing = disagreements(interview.state.graph, posterior.summary)
    worthwhile = (question for question in posterior.questions if question.worthwhile)
    following = {
        Workspace.DETERMINISTIC: next((q.pair for q in interview.ranking.questions), None),
        Workspace.BAYESIAN: next((q.pair for q in worthwhile), None),
    }
    asked = {w: tuple(x for x in posterior.answers if x.workspace == w) for w in Workspace}
    estimates = analysis.effects if analysis else ()
    return Comparison(
        differing, asked, following, estimates, posterior.effect, *_survival(analysis, posterior)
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


def _survival(analysis: Analysis | None, posterior: Posterior) -> tuple[bool | None, str]:
    if analysis is None or posterior.effect is None:
        return None, posterior.sentence
    signs = {np.sign(effect.estimate) for effect in analysis.effects}
    if len(signs) != 1:
        return None, "The deterministic method has not settled the sign of the effect."
    (sign,), ends = signs, [end for effect in analysis.effects for end in effect.interval]
    low, high = min(ends), max(ends)
    same_sign = float(np.mean(np.sign(posterior.effect.draws) == sign))
    overlap = low <= posterior.effect.interval[1] and posterior.effect.interval[0] <= high
    survives = overlap and same_sign >= 0.9
    fate = "survives" if survives else "is in doubt" if overlap and same_sign >= 0.5 else "fails"
    lead = (
        "Once" if posterior.converged else "Provisionally, as the sampler has not converged: once"
    )
    return survives, (
        f"{lead} hidden causes are allowed for, the deterministic estimate {fate}. Of the Bayesian "
        f"belief, {percent(same_sign)} agrees {'with its sign' if sign else 'that it is zero'}. "
        f"The two intervals {'overlap' if overlap else 'do not overlap'}."
    )
