"""The chance that one variable directly causes another, by the table and the answers so far.

It is logistic, with one set of weights for the arrows that the graph has and one for those that it
lacks. docs/benchmarks.md says how they were set.
"""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from core.discovery.support import Judge
from core.graph import Graph, Pair
from core.knowledge.constraints import Knowledge

UNTRIED_GAIN = -1
"""About the least that an idle variable shows."""


@dataclass(frozen=True, eq=False)
class ArrowEvidence:
    judge: Judge
    graph: Graph
    knowledge: Knowledge
    """With the arrows that were denied as `forbidden`."""
    dropped: Collection[Pair]
    """The arrows that the search found, and that the flexible fit did not need."""

    def chances(self, effect: str, names: Collection[str]) -> dict[str, float]:
        graph, judge = self.graph, self.judge
        causes = graph.names(graph.parents[graph.index[effect]])
        above, below = graph.ancestors(effect), graph.descendants(effect)
        denials = math.log1p(sum(b == effect for _, b in self.knowledge.forbidden))
        denied_elsewhere = Counter(a for a, _ in self.knowledge.forbidden)

        def log_odds(name: str) -> float:
            node, one_way = graph.index[name], not self.knowledge.allows(effect, name)
            if name in causes:
                need = judge.support(effect, causes).needs[name]
                copy = max((judge.likeness(name, x) for x in causes if x != name), default=0)
                return 0.8 + 0.35 * math.asinh(need) + 0.45 * one_way - 0.7 * denials - 1.6 * copy
            return (
                -3.9
                + 0.6 * math.asinh(judge.gains(effect, causes).get(name, UNTRIED_GAIN))
                + 0.85 * judge.likeness(name, effect)  # One much like a present cause gains little.
                + 0.7 * ((name, effect) in self.dropped)
                + 1.1 * (not graph.adjacent[node])  # Few columns are unrelated to all the rest.
                + 0.65 * (above >> node & 1)
                - 0.6 * (below >> node & 1)
                + 0.25 * one_way
                - 0.12 * denials
                - 0.1 * math.log1p(denied_elsewhere[name])
            )

        return {name: 1 / (1 + math.exp(-log_odds(name))) for name in names}
