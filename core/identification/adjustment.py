"""The complete adjustment criterion (Shpitser, VanderWeele and Robins), in one oriented graph.

Z is valid, so that P(y | do(x)) = Σ_z P(y | x, z) P(z), exactly if it holds no descendant of a node
after X on a causal path to Y, and m-separates X from Y once each causal path's first arrow is
removed. Selected nodes count as part of every Z, so the effect is that in the selected population.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from core.graph import Diagram, Graph, Path, Role
from core.graph.bits import members
from core.graph.separation import Admg, Separators
from core.identification.obstacles import Confounding, Forbidden, OpenPath, SelectionBias
from core.identification.query import Query


@dataclass(frozen=True)
class Criterion:
    """One query in one graph of `->` and `<->`. Nodes and sets of them are bitsets."""

    graph: Graph
    x: int
    y: int
    causal: int
    """The nodes after X on its causal paths to Y."""
    forbidden: int
    back_doors: Admg
    """The proper back-door graph."""
    measured: int
    unmeasured: int
    selected: int

    @classmethod
    def of(cls, oriented: Graph, diagram: Diagram, query: Query) -> Self:
        whole = Admg.of(oriented)
        x, y = oriented.bits([query.x]), oriented.bits([query.y])
        causal = whole.descendants(x) & whole.ancestors(y) & ~x
        return cls(
            graph=oriented,
            x=x,
            y=y,
            causal=causal,
            forbidden=whole.descendants(causal) | x | y,
            back_doors=whole.without_arrows(x, causal),
            measured=diagram.measured,
            unmeasured=diagram.having(Role.UNMEASURED),
            selected=diagram.selected,
        )

    @property
    def allowed(self) -> int:
        return self.measured & ~self.forbidden

    def flaw(self, adjust: int) -> Forbidden | OpenPath | SelectionBias | None:
        if adjust & self.forbidden:
            return Forbidden(self.graph.names(adjust & self.forbidden))
        if self.selected & self.forbidden:
            return self._selection_bias()
        path = next(self.open_paths(adjust), None)
        return OpenPath(path) if path else None

    def open_paths(self, adjust: int) -> Iterator[Path]:
        """The biasing paths that the set leaves open, a shortest first."""
        start, goal = next(members(self.x)), next(members(self.y))
        return self.back_doors.open_paths(start, goal, adjust | self.selected)

    def optimal_set(self) -> int | None:
        """The measured nodes nearest to Y, which are valid if any set is.

        With everything measured, this is the O-set: the other parents of the nodes on causal paths
        (Henckel, Perković and Maathuis). Otherwise, no set of ancestors of X and Y gives less
        variance (Smucler, Sapienza and Rotnitzky).
        """
        if self.selected & self.forbidden:
            return None
        return self._separators(self.allowed).boundary()

    def minimal_sets(self) -> Iterator[int]:
        if not self.selected & self.forbidden:
            yield from self._separators(self.allowed).minimal()

    def obstacle(self) -> Confounding | SelectionBias:
        """Why no set is valid, given that none is."""
        unselected = replace(self, selected=0)
        if self.selected & self.forbidden or unselected.optimal_set() is not None:
            return self._selection_bias()
        path = unselected._unblockable_path()
        assert path, "The ancestors are a valid set unless they leave a path open."
        return Confounding(path, self.graph.names(self._to_measure()))

    def _separators(self, allowed: int) -> Separators:
        return Separators.of(self.back_doors, self.y, self.x, allowed, self.selected)

    def _unblockable_path(self) -> Path | None:
        ancestors = self.back_doors.ancestors(self.x | self.y | self.selected)
        return next(self.open_paths(ancestors & self.allowed), None)

    def _to_measure(self) -> int:
        """A minimal set of unmeasured nodes that would complete a valid adjustment set."""
        needed = self._separators(self.allowed | self.unmeasured & ~self.forbidden).nearest() or 0
        needed &= self.unmeasured
        for node in members(needed):
            fewer = needed & ~(1 << node)
            if self._separators(self.allowed | fewer).boundary() is not None:
                needed = fewer
        return needed

    def _selection_bias(self) -> SelectionBias:
        to_blame = self.selected & self.forbidden or self.selected
        return SelectionBias(self.graph.names(to_blame), self._unblockable_path())
