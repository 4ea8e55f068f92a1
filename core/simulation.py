"""Random graphs, and linear Gaussian tables whose truth is known."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import combinations

import numpy as np

from core.graph import Graph, Mark, Pair, pair
from core.graph.equivalence import extend, require_consistent
from core.graph.projection import ancestral_graph, project
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    ExclusionQuestion,
    FormulaQuestion,
    LinkQuestion,
    OrderQuestion,
    Question,
    RepeatQuestion,
)
from core.knowledge.answers import Answer, Claim, Relation, relation_in
from core.tables import Table

_SIMULATED = "simulated expert"


def random_dag(size: int, arcs: int, rng: np.random.Generator) -> Graph:
    """`arcs` arrows placed uniformly among V1, V2..., in a random causal order."""
    nodes = [f"V{number + 1}" for number in range(size)]
    slots = list(combinations(rng.permutation(size), 2))
    chosen = rng.choice(len(slots), min(arcs, len(slots)), replace=False)
    return Graph.of(((nodes[slots[k][0]], "->", nodes[slots[k][1]]) for k in chosen), nodes)


def with_hidden_causes(dag: Graph, count: int, rng: np.random.Generator) -> Graph:
    """Add `<->`, an unmeasured common cause, to `count` pairs in which neither causes the other."""
    below = [dag.descendants(name) for name in dag.nodes]
    free = [
        (dag.nodes[a], Mark.BIDIRECTED, dag.nodes[b])
        for a, b in combinations(range(len(dag.nodes)), 2)
        if not (below[a] >> b & 1 or below[b] >> a & 1)
    ]
    chosen = rng.choice(len(free), min(count, len(free)), replace=False)
    return Graph.of([*dag.edges, *(free[k] for k in chosen)], dag.nodes)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Each variable is a weighted sum of its parents, its hidden causes and its own noise."""

    graph: Graph
    weights: np.ndarray
    """[cause, effect]"""
    loadings: np.ndarray
    """[hidden cause, variable], with one hidden cause for each `<->`."""

    @classmethod
    def random(cls, graph: Graph, rng: np.random.Generator) -> "LinearModel":
        """Weights of either sign and of size 0.5 to 1.5. Undirected edges get a consistent way."""
        require_consistent(graph)
        graph, hidden = extend(graph)[0], graph.marked(Mark.BIDIRECTED)
        size = len(graph.nodes)
        weights, loadings = np.zeros((size, size)), np.zeros((len(hidden), size))

        def draw() -> float:
            return rng.choice((-1, 1)) * rng.uniform(0.5, 1.5)

        for a, _, b in graph.marked(Mark.DIRECTED):
            weights[graph.index[a], graph.index[b]] = draw()
        for row, (a, _, b) in zip(loadings, hidden, strict=True):
            row[[graph.index[a], graph.index[b]]] = draw(), draw()
        return cls(graph, weights, loadings)

    def total_effects(self) -> np.ndarray:
        """[x, y]: the change in y for one unit of x."""
        return np.linalg.inv(np.eye(len(self.weights)) - self.weights)

    def deviations(self) -> np.ndarray:
        """Each variable's standard deviation."""
        total = self.total_effects()
        return np.linalg.norm(np.vstack([total, self.loadings @ total]), axis=0)

    def sample(self, rows: int, rng: np.random.Generator) -> Table:
        hidden, size = self.loadings.shape
        noise = rng.normal(size=(rows, size)) + rng.normal(size=(rows, hidden)) @ self.loadings
        return Table.of(dict(zip(self.graph.nodes, self.total_effects().T @ noise.T, strict=True)))


@dataclass(frozen=True)
class SimulatedExpert:
    """Right with chance `accuracy` on each judgement, and otherwise giving any wrong answer."""

    truth: Graph
    """Ancestral, over the measured variables."""
    accuracy: float
    rng: np.random.Generator
    """For slips, which are drawn anew each time that a question is put."""
    _: KW_ONLY
    confidence: float | None = None
    """What it says of its answers, if that is not their accuracy."""
    dont_know: float = 0
    """The share of the pairs that it can't speak for."""
    persistent: bool = False
    """Whether it errs on a pair every time or never, in place of slipping."""
    seed: int = 0
    """Decides which pairs it can't speak for, and on which its errors persist."""
    sure_of: frozenset[Pair] = frozenset()
    """The pairs that it always gets right."""
    confounded: frozenset[Pair] = frozenset()
    """The pairs that share a hidden cause, which an ancestral graph hides behind an arrow."""
    induced: frozenset[Pair] = frozenset()
    """The pairs that it links only because nothing separates them, as an instrument and Y."""

    @classmethod
    def knowing(
        cls, graph: Graph, measured: Sequence[str], accuracy: float, rng: np.random.Generator
    ) -> "SimulatedExpert":
        direct = project(graph, set(graph.nodes) - set(measured))
        truth = ancestral_graph(graph, measured)
        confounded = frozenset(edge.pair for edge in direct.marked(Mark.BIDIRECTED))
        induced = frozenset(e.pair for e in truth.edges) - {e.pair for e in direct.edges}
        return cls(truth, accuracy, rng, confounded=confounded, induced=induced)

    @property
    def stated_confidence(self) -> float:
        return self.confidence or self.accuracy

    def reply(self, question: Question) -> tuple[Answer, ...]:
        match question:
            case RepeatQuestion(first):
                return self.reply(first)
            case LinkQuestion(ends) | ExclusionQuestion(pair=ends):
                said = self._judging(ends, lambda mind: [mind.answer(*ends)])
            case OrderQuestion(pair=ends):
                said = self._judging(ends, lambda mind: [mind.order(*ends)])
            case ConfoundingQuestion(pair=ends):
                said = self._judging(ends, lambda mind: [mind.confounding(*ends)])
            case CausesQuestion(effect, candidates):
                said = [self._line(cause, effect) for cause in candidates]
            case DesignQuestion():
                said = []
            case FormulaQuestion():
                a, b, *_ = question.names
                said = self._judging((a, b), lambda mind: mind.computed(question))
                said = question.answers(None) if said[0].claim is Claim.UNKNOWN else said
        return tuple(replace(x, confidence=self.stated_confidence, expert=_SIMULATED) for x in said)

    def _line(self, cause: str, effect: str) -> Answer:
        return self._judging((cause, effect), lambda mind: [mind.tick(cause, effect)])[0]

    def _judging(
        self, ends: Pair, judge: Callable[["SimulatedExpert"], Sequence[Answer]]
    ) -> Sequence[Answer]:
        """What it does not know, and a persistent error, belong to the pair whatever is asked."""
        if pair(*ends) in self.sure_of:
            return judge(replace(self, accuracy=1))
        if self.dont_know and self._rng_for(ends).spawn(1)[0].random() < self.dont_know:
            return [Answer(ends[0], Claim.UNKNOWN, ends[1])]
        return judge(replace(self, rng=self._rng_for(ends)) if self.persistent else self)

    def _rng_for(self, ends: Pair) -> np.random.Generator:
        return np.random.default_rng([self.seed, *(self.truth.index[end] for end in pair(*ends))])

    def computed(self, question: FormulaQuestion) -> tuple[Answer, ...]:
        """The column that all the others cause, if there is one."""
        formula, real = question.formula, {(a, b) for a, _, b in self.truth.marked(Mark.DIRECTED)}
        result = next((r for r in question.results if real.issuperset(formula.arrows(r))), None)
        if self.rng.random() >= self.accuracy:
            result = str(self.rng.choice([r for r in question.results if r != result]))
        return question.answers(result)

    def tick(self, cause: str, effect: str) -> Answer:
        """One line of a checklist."""
        arrow = relation_in(self.truth, cause, effect) is Relation.FORWARD
        direct = arrow and pair(cause, effect) not in self.induced
        ticked = direct == (self.rng.random() < self.accuracy)
        claim = Claim.CAUSES if ticked else Claim.CANNOT_CAUSE
        return Answer(cause, claim, effect, self.accuracy, _SIMULATED)

    def confounding(self, a: str, b: str) -> Answer:
        """Whether something unmeasured drives both, and if so, whether `a` causes `b` too."""
        hidden = relation_in(self.truth, a, b) is Relation.HIDDEN or pair(a, b) in self.confounded
        claim = Claim.UNCONFOUNDED
        if hidden == (self.rng.random() < self.accuracy):
            claim = Claim.CAUSES_CONFOUNDED if self.truth.leads_to(a, b) else Claim.HIDDEN
        return Answer(a, claim, b, self.accuracy, _SIMULATED)

    def answer(self, a: str, b: str) -> Answer:
        induced = pair(a, b) in self.induced
        return self._saying(Relation.NONE if induced else relation_in(self.truth, a, b), a, b)

    def order(self, a: str, b: str) -> Answer:
        """`a` counts as earlier unless `b` causes it."""
        caused = self.truth.leads_to(b, a)
        mistaken = self.rng.random() >= self.accuracy
        first, second = (a, b) if caused == mistaken else (b, a)
        return Answer(first, Claim.BEFORE, second, self.accuracy, _SIMULATED)

    def _saying(self, said: Relation, a: str, b: str) -> Answer:
        """That relation of the pair, or by mistake another."""
        if self.rng.random() >= self.accuracy:
            said = Relation((said + int(self.rng.integers(1, len(Relation)))) % len(Relation))
        if said is Relation.BACKWARD:
            a, b = b, a
        claim = {Relation.NONE: Claim.NONE, Relation.HIDDEN: Claim.HIDDEN}.get(said, Claim.CAUSES)
        if claim is Claim.CAUSES and pair(a, b) in self.confounded:
            claim = Claim.CAUSES_CONFOUNDED
        return Answer(a, claim, b, self.accuracy, _SIMULATED)
