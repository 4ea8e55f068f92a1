"""The chance that one variable directly causes another, by the table and the answers so far.

There are two logistic regressions, for the arrows that the graph has and for those that it lacks.
They were fitted on the simulated reviews that docs/benchmarks.md names.
"""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from core.discovery.support import Judge
from core.graph import Graph, Pair
from core.knowledge.constraints import Knowledge


@dataclass(frozen=True, eq=False)
class Evidence:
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
                # How much the fit needs it adds nothing, since it would have been dropped if idle.
                copy = max((judge.likeness(name, x) for x in causes if x != name), default=0)
                return 2.6 + 0.9 * one_way - 1.4 * denials - 3.2 * copy
            return (
                -4.2
                + 0.55 * math.asinh(judge.gains(effect, causes).get(name, 0))
                + 1.4 * ((name, effect) in self.dropped)
                + 2.1 * (not graph.adjacent[node])  # Few columns are unrelated to all the rest.
                + 1.3 * (above >> node & 1)
                - 1.2 * (below >> node & 1)
                + 0.5 * one_way
                - 0.25 * denials
                - 0.2 * math.log1p(denied_elsewhere[name])
            )

        return {name: 1 / (1 + math.exp(-log_odds(name))) for name in names}
