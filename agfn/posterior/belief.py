"""The belief: the sampler's graphs, weighted by the answers, and amended where the data may err."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from agfn.density import Density
from agfn.posterior.misfit import grade, hidden_price, sway
from agfn.posterior.truths import Amendment, amended, denied_by, has_path, place, weigh_paths
from agfn.posterior.witness import Witness
from agfn.rows import distinct
from agfn.sampling.draws import BATCHES, Draws, disagreement, gaps, standard_errors
from agfn.space import BACKWARD, FORWARD, HIDDEN, NONE, RELATIONS, totals_by_relation, unpack
from agfn.target import Target, log_likelihoods
from core.graph import Graph
from core.knowledge.answers import LEAST_CONFIDENCE, Answer, Claim, Scope, relation_in
from core.knowledge.log import standing
from core.knowledge.timeline import source_of

AGREEMENT = 0.05
"""Independent runs agree when no pair's probability differs by more."""
ENOUGH_SAMPLES = 400
AMPLE_SAMPLES = 1000
"""With so many, a probability is within 0.03 nearly always."""
WHOLE_GRAPHS = 2000
"""So many are drawn from the belief, for what depends on more than one pair."""
_STANDARD_ERRORS = 3
"""Must fit within the agreement. Two seeds are then over four of theirs from twice that."""
_LEAST_DOUBT = 0.01
_REVERSE = [NONE, BACKWARD, FORWARD, HIDDEN]
_MOVED = 0.25
"""A smaller change in a log-likelihood costs the sample next to nothing."""
_MOST_UNSEEN = 0.01
_UNLINKED = 0.95
"""A pair that has no link in so many of the graphs counts as having none."""
_SETTLED = 1e-9
"""With less variance than this over all its pairs, a belief is certain."""


def aimed_at(target: Target, log: Iterable[Answer]) -> np.ndarray:
    """What the sampler should take as `Target.answered`."""
    return _aim(target, *_order_and_links(target, standing(log)))[0]


class Belief:
    def __init__(self, draws: Draws, log: Iterable[Answer]) -> None:
        self.draws, target = draws, draws.target
        self.nodes = target.evidence.nodes
        self.log = standing(log)
        self.answers = tuple(x for x in self.log if {x.a, x.b} <= set(self.nodes))
        """Those on its own variables."""
        self.graphs = draws.pooled
        """The data's accounts. Without a `witness`, they are taken for the truth."""
        order, self._links = _order_and_links(target, self.answers)
        self.answered, self.witness = _aim(target, order, self._links)
        self.doubt = 0.0 if target.misfit is None else min(0.5, _LEAST_DOUBT + grade(target.misfit))
        """The chance that an account is wrong about whether one variable leads to another."""

        against = self._against = order[..., FORWARD] - order[..., NONE]
        if self.doubt:
            against = np.log(self.doubt + (1 - self.doubt) * np.exp(against)) * (against < 0)

        self._news = self.answered - target.answered
        unlinked = self._news[..., [NONE]]
        by_edges = Density(0.0, self._news - unlinked).logs(self.graphs, np.zeros(len(self.graphs)))
        self._log_weights = by_edges + unlinked.sum() / 2
        self._log_weights += weigh_paths(self.graphs, against * self._shares_of_statements())
        weights = np.exp(self._log_weights - self._log_weights.max())
        self.weights = weights / weights.sum()

    @cached_property
    def account(self) -> np.ndarray:
        """[a, b, relation]: what the data says of each pair, leaving aside its link's answers."""
        said = self.witness.log_likelihoods if self.witness else self._links
        shares = self._batches.sum(axis=0) * np.exp(-said.clip(min=-20))
        return shares / shares.sum(axis=-1, keepdims=True)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """[a, b, relation]"""
        shares = self._batches.sum(axis=0)
        if self.witness is None:
            return (1 - self.unseen) * shares + self.unseen * self._beyond_the_sample()
        # Pair by pair it is exact. What a whole graph can't hold is then moved as in the draws.
        moves = self._amended[1]
        moves = moves + moves.swapaxes(0, 1)[:, :, _REVERSE][..., _REVERSE]
        moves += np.eye(len(_REVERSE)) * (moves.sum(axis=-1, keepdims=True) == 0)
        moves /= moves.sum(axis=-1, keepdims=True)
        return (shares[:, :, None] @ self.witness.truths @ moves)[:, :, 0]

    @cached_property
    def whole_graphs(self) -> np.ndarray:
        """Equally likely packed graphs, each of them ancestral."""
        return self._resampled() if self.witness is None else self._amended[0]

    @cached_property
    def unseen(self) -> float:
        """The share of the belief that may lie outside the sample.

        Graphs that were never drawn weigh about as much as one that was, and the new answers may
        favour them as much as they can favour any graph.
        """
        utmost = np.where(self.draws.target.allowed, self._news, -np.inf).max(axis=-1)
        lead = np.triu(utmost, 1).sum() - np.logaddexp.reduce(self._log_weights)
        return float(1 / (1 + np.exp(-np.clip(lead, -50, 50))))

    @cached_property
    def disagreement(self) -> float:
        """The largest difference between the independent runs in any pair's probability."""
        return max(disagreement(*self._runs), self.draws.disagreement)

    @cached_property
    def ess(self) -> float:
        """How many independent draws the sample is worth, given its weights and its stickiness."""
        shares = self._batches.sum(axis=0)
        misses = self._batches - shares * self._batches.sum(axis=-1, keepdims=True)
        worth = self._worth_by_weight
        if (variance := (shares * (1 - shares)).sum()) > _SETTLED:
            worth = min(worth, variance / max((misses**2).sum(), 1e-300))
        return float(max(1, worth))

    @cached_property
    def unsteady(self) -> np.ndarray:
        """[a, b]: whether more sampling may yet move the pair's probabilities."""
        noise = np.maximum(gaps(*self._runs), _STANDARD_ERRORS * standard_errors(self._batches))
        return (noise > AGREEMENT) | (self._worth_by_weight < ENOUGH_SAMPLES)

    @property
    def converged(self) -> bool:
        steady = self.disagreement <= AGREEMENT and not self.unsteady.any()
        return steady and self.draws.searched and self.ess >= ENOUGH_SAMPLES

    @property
    def stale(self) -> bool:
        """Whether the answers have moved so far from the sample that it should be drawn again."""
        moved = np.abs(self._news).max() > _MOVED
        return bool(moved and (self.unseen > _MOST_UNSEEN or self.ess < AMPLE_SAMPLES))

    def summary(self) -> Graph:
        """Each pair whose likeliest relation is a link, in the likeliest way that is left open."""
        chances, graph = self.probabilities, np.zeros_like(self.graphs[0])
        believed = np.zeros_like(self._against)
        for start, end in np.argwhere(self._against):
            believed[start, end] = has_path(self.whole_graphs, start, end).mean() - 0.5
        barred = denied_by(believed)
        pairs = combinations(range(len(self.nodes)), 2)
        linked = [ab for ab in pairs if chances[ab].argmax() != NONE]
        for a, b in sorted(linked, key=lambda ab: -chances[ab][NONE + 1 :].max()):
            # Where the data can't tell an arrow from a hidden cause, the arrow wins.
            ways = 1 + np.argsort([0, 0, AGREEMENT] - chances[a, b, NONE + 1 :], kind="stable")
            for way in ways[chances[a, b, ways] > chances[a, b, NONE]]:
                if place(graph, a, b, int(way), barred):
                    break
        return unpack(graph, self.nodes)

    def expected_wrong(self, shown: Graph) -> float:
        """How many of a graph's links are expected to be absent, or to run another way."""
        index = self.nodes.index
        links = ((index(a), index(b), relation_in(shown, a, b)) for a, _, b in shown.edges)
        return float(sum(1 - self.probabilities[link] for link in links))

    def likeliest(self, most: int) -> list[tuple[float, Graph]]:
        """The distinct graphs of greatest probability."""
        if self.witness:
            graphs, (first, which) = self.whole_graphs, distinct(self.whole_graphs)
            weights = np.full(len(graphs), 1 / len(graphs))
        else:
            graphs, (first, which), weights = self.graphs, self.draws.distinct, self.weights
            weights = weights * (1 - self.unseen)
        shares = np.bincount(which, weights)
        best = np.argsort(-shares, kind="stable")[:most]
        return [(float(shares[k]), unpack(graphs[first[k]], self.nodes)) for k in best if shares[k]]

    def chance_of_path(self, cause: str, effect: str) -> float:
        return float(has_path(self.whole_graphs, *map(self.nodes.index, (cause, effect))).mean())

    def credences(self) -> dict[Answer, float]:
        """The chance that each answer is true, now that it has been given."""

        def credence(answer: Answer) -> float:
            if answer.claim is Claim.BEFORE:
                return 1 - self.chance_of_path(answer.b, answer.a)
            a, b = self.nodes.index(answer.a), self.nodes.index(answer.b)
            return float(self.probabilities[a, b, [*answer.relations]].sum())

        return {answer: credence(answer) for answer in self.answers}

    @cached_property
    def _batches(self) -> np.ndarray:
        """[batch, a, b, relation]: the weight in consecutive stretches of each run."""
        edges = np.linspace(0, len(self.graphs), 2 * BATCHES + 1).astype(int)
        return np.array(
            [totals_by_relation(self.graphs[i:j], self.weights[i:j]) for i, j in pairwise(edges)]
        ).clip(min=0)

    @property
    def _runs(self) -> np.ndarray:
        return self._batches.reshape(-1, BATCHES, *self._batches.shape[1:]).sum(axis=1)

    @property
    def _worth_by_weight(self) -> float:
        return 1 / max(self.weights @ self.weights, self.unseen)

    def _resampled(self) -> np.ndarray:
        marks = (np.arange(WHOLE_GRAPHS) + 0.5) / WHOLE_GRAPHS
        return self.graphs[np.searchsorted(self.weights.cumsum(), marks)]

    def _beyond_the_sample(self) -> np.ndarray:
        """[a, b, relation]: a guess at the share of the belief that the sample may have missed."""
        likely = np.where(self.draws.target.allowed, self.answered, -np.inf)
        vague = np.exp(likely - likely.max(axis=-1, keepdims=True))
        vague /= vague.sum(axis=-1, keepdims=True)
        # An answer can upset its own pair in full, and the other links of its two variables in
        # part. Elsewhere, the sample as it was drawn is a far better guide than none.
        touched = self._news.any(axis=(1, 2))
        near = (touched[:, None] | touched) & (self.draws.shares[..., NONE] < _UNLINKED)
        upset = np.maximum(self._news.any(axis=-1), 0.5 * near)[..., None]
        return upset * vague + (1 - upset) * self.draws.shares

    def _shares_of_statements(self) -> np.ndarray:
        """[b, a]: a place on the timeline is one statement, which its many orders share."""
        orders = [x for x in self.answers if x.claim is Claim.BEFORE and x.scope is not Scope.PAIR]
        counts, shares = Counter(map(source_of, orders)), np.ones_like(self._against)
        for x in (x for x in orders if x.id):
            shares[self.nodes.index(x.b), self.nodes.index(x.a)] = 1 / counts[source_of(x)]
        return shares

    @cached_property
    def _amended(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.witness is not None
        chances, doubt = self.witness.truths, self.doubt
        likely = (self._batches.sum(axis=0)[:, :, None] @ chances)[:, :, 0]
        edges = np.argwhere(np.triu(np.ones_like(self._against), 1)[..., None] * likely > 0)
        edges = edges[edges[:, 2] != NONE]
        edges = edges[np.argsort(-likely[*edges.T], kind="stable")]
        holds = doubt / (doubt + (1 - doubt) * np.exp(self._against))
        amendment = Amendment(chances, edges, denied_by(self._against), holds)
        return amended(self._resampled(), amendment, np.random.default_rng(0))


def replaces(new: Draws, old: Draws, log: Iterable[Answer]) -> bool:
    """A fresh run starts small. Until it has caught up, the old sample reweighted is the better."""
    log = tuple(log)
    return new.finished or Belief(new, log).ess >= Belief(old, log).ess


def _aim(target: Target, order: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, Witness | None]:
    """[a, b, relation]: what an account gains in log weight, beyond its score."""
    if target.misfit is None or target.fit is None:
        return order + links, None
    witness = Witness(target, target.fit, order, links)
    times = sway(target.evidence.rows, target.misfit)
    # An arrow states an order too. The witness has counted it once.
    swayed = times * order + (times - 1) * _against_the_reverse(links)
    price = hidden_price(target.misfit) * (np.arange(RELATIONS) == HIDDEN)
    return witness.log_likelihoods + swayed - price, witness


def _against_the_reverse(links: np.ndarray) -> np.ndarray:
    """[a, b, relation]: where the answers favour an arrow, their lead is taken off its reverse."""
    lead = (links[..., FORWARD] - links[..., [NONE, BACKWARD, HIDDEN]].max(axis=-1)).clip(min=0)
    against = np.zeros_like(links)
    against[..., FORWARD], against[..., BACKWARD] = -lead.T, -lead
    return against


def _order_and_links(target: Target, answers: Sequence[Answer]) -> tuple[np.ndarray, np.ndarray]:
    """[a, b, relation]: the log-likelihood of the answers on order, and of all the others."""
    nodes = target.evidence.nodes
    if target.misfit is not None:
        answers = _with_ticks(answers)
    return (
        log_likelihoods(nodes, (x for x in answers if x.claim is Claim.BEFORE)),
        log_likelihoods(nodes, (x for x in answers if x.claim is not Claim.BEFORE)),
    )


def _with_ticks(answers: Sequence[Answer]) -> list[Answer]:
    """A tick is a yes or no, so its odds are π to 1 − π, where a link's are three times those.

    An arrow is taken for a tick where its expert has denied another into the same variable.
    """
    listed = {(x.expert, x.b) for x in answers if x.claim is Claim.CANNOT_CAUSE}
    return [
        replace(x, confidence=max(LEAST_CONFIDENCE, x.confidence / (3 - 2 * x.confidence)))
        if x.claim is Claim.CAUSES and (x.expert, x.b) in listed
        else x
        for x in answers
    ]
