"""A graph that is known to be true, set against a study: what is scored, and what is drawn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from app.study import Study
from app.study.examples import model_of
from app.study.opening import with_table
from core.effects.options import contrast_for
from core.errors import InputError, listed
from core.formats import Document
from core.formats.matching import match_nodes
from core.graph import Diagram, Graph, Mark
from core.graph.distance import Mistakes, mistakes
from core.graph.equivalence import extend, require_consistent
from core.graph.projection import project
from core.identification import identify
from core.identification.estimand import Estimand
from core.knowledge.timeline import INPUT, OUTPUT, Timeline
from core.simulation import LinearModel
from core.tables import Kind, Table


@dataclass(frozen=True)
class Truth:
    graph: Graph
    """Any node that is not `measured` is a hidden cause."""
    measured: tuple[str, ...]

    @classmethod
    def of(cls, graph: Graph, study: Study, near: bool | None = None) -> Self:
        table = study.require_table()
        require_consistent(graph)
        if lines := graph.marked(Mark.UNDIRECTED):
            raise InputError(
                f"The true graph must say which way each edge points, and it has {lines[0]}."
            )
        graph = Document(graph).renamed(match_nodes(graph.nodes, table.names, near)).graph
        return cls.within(graph, table)

    @classmethod
    def within(cls, graph: Graph, table: Table) -> Self:
        """For a graph whose names already match the columns."""
        return cls(graph, tuple(c.name for c in table.used if c.name in graph.index))

    @cached_property
    def shown(self) -> Graph:
        """The graph that a flawless method would export."""
        return self._on_measured(self.graph)

    def mistakes(self, found: Graph) -> Mistakes:
        if found.nodes != self.measured:
            found = self._on_measured(found)
        return mistakes(found, self.shown)

    def timeline(self) -> Timeline:
        """A variable's stage is its longest chain of causes. No real expert's is so complete."""
        graph, stages = self.shown, dict[str, float]()
        for name in sorted(graph.nodes, key=lambda name: -graph.descendants(name).bit_count()):
            causes = graph.names(graph.parents[graph.index[name]])
            stages[name] = 1 + max((stages[cause] for cause in causes), default=-1)
        outputs = (name for name in graph.nodes if not graph.children[graph.index[name]])
        inputs = (name for name in graph.nodes if not stages[name])
        return stages | dict.fromkeys(outputs, OUTPUT) | dict.fromkeys(inputs, INPUT)

    def estimand(self, study: Study) -> Estimand:
        if not (found := identify(Diagram(self.shown), study.require_query()).estimands):
            raise InputError(
                "The true graph does not identify the effect, so its size is not known."
            )
        return found[0]

    def redrawn(self, study: Study, rng: np.random.Generator) -> tuple[Study, float | None]:
        """The study with a fresh linear Gaussian table, and the query's true effect in it.

        An example has its own model. Any other is drawn anew, as `whichway simulate` draws one.
        Each column keeps the old one's mean and spread.
        """
        table, model = study.require_table(), model_of(study)
        if others := [name for name in self.measured if table[name].kind is not Kind.CONTINUOUS]:
            raise InputError(f"Fresh tables hold only continuous columns, unlike {listed(others)}.")
        if not (model and set(model.graph.edges) == set(self.graph.edges)):
            model = LinearModel.random(self.graph, rng)
        drawn, index = model.sample(table.rows, rng), model.graph.index
        deviations = model.deviations()
        units = {n: np.nanstd(table[n].values) / deviations[index[n]] for n in self.measured}
        columns = (
            replace(c, values=np.nanmean(c.values) + units[c.name] * drawn[c.name].values)
            for c in map(table.__getitem__, self.measured)
        )
        fresh = with_table(study, Table(tuple(columns)))
        if not study.query:
            return fresh, None
        (x, y), (low, high) = study.query, contrast_for(table, study.query.x, study.options)
        slope = model.total_effects()[index[x], index[y]] * units[y] / units[x]
        options = replace(fresh.options, contrast=(low, high))
        return fresh.with_options(options), float(slope * (high - low))

    def _on_measured(self, graph: Graph) -> Graph:
        """A path through other nodes becomes an arrow, and a common cause among them `<->`."""
        others = set(graph.nodes) - set(self.measured)
        lines = {edge for edge in graph.marked(Mark.UNDIRECTED) if others.isdisjoint(edge.pair)}
        opened = {line.pair for line in lines}
        direct = project(extend(graph)[0], others)
        kept = (e for e in direct.edges if e.pair not in opened or e.mark is Mark.BIDIRECTED)
        return Graph.of([*kept, *lines], self.measured)
