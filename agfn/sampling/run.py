"""One of the independent runs: a chain for each of its cores, with scouts, darts and a policy."""

from concurrent.futures import Executor
from itertools import pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np

from agfn.density import Density, ScoredGraphs
from agfn.gflownet.replay import ReplayBuffer
from agfn.mcmc import scouts
from agfn.mcmc.atlas import Atlas
from agfn.mcmc.jumps import Jumps
from agfn.mcmc.quiver import Quiver
from agfn.mcmc.walker import Moves, Walker
from agfn.rows import evenly
from agfn.sampling.pacing import Round
from agfn.score.bic import starting_graph
from agfn.space import HIDDEN, NONE, shares_by_relation
from agfn.target import Target

if TYPE_CHECKING:
    from agfn.sampling.guide import Guide

MOST_KEPT = 24_000
PEAKS_SAVED = 200
FIRST_REPLAY = 2000
PRESENCE_DRAWS = 200
"""So many draws of a round are read to tell how often each pair is linked."""
SCOUTS_HIDDEN, LEAST_HIDDEN = 0.15, 0.05
"""Shares of moves that involve hidden causes. The chains add their own share of such edges."""
LEAST_NEED = 0.01
"""Of a pair that looks settled, against the least settled. It may hide a mode."""
FOCUS = 3
"""Moves are up to 1 + this times as likely at a variable whose pairs have not settled."""


class Run:
    def __init__(
        self, target: Target, chains: int, rng: np.random.Generator, peaks: np.ndarray | None = None
    ) -> None:
        """Continue from the first of some earlier `peaks`, or else start at a well-fitting DAG."""
        self._target, self._density, self._rng = target, Density.of(target), rng
        if peaks is None:
            peaks = starting_graph(target.evidence, target.allowed, rng, target.evidence.rows)[None]
        self._walkers = [Walker(target.evidence, own) for own in rng.spawn(chains)]
        self._allowances = np.zeros((chains, len(scouts.SHARES)))
        """[chain]: seconds that each kind of scout has left. One may overdraw."""
        self.atlas, self._quiver = Atlas(self._scored(peaks)), Quiver()
        self._latest = [peaks[:1]] * chains
        """Each chain's graphs in the last round."""
        self._shares = shares_by_relation(peaks)
        self.guide: Guide | None = None
        self.kept = peaks[:0]
        """The chains' graphs in order of time, one in every `spacing`."""
        self.spacing = 1

    @property
    def peaks(self) -> np.ndarray:
        """What a later run needs: a chain's last graph, and some that the scouts found."""
        return np.concatenate(
            [self._latest[0][-1:], evenly(self.atlas.scouted.graphs, PEAKS_SAVED)]
        )

    def keep(self, graphs: np.ndarray, spacing: int) -> None:
        """Take over the draws of the earlier run, if that had the same target."""
        self.kept, self.spacing = graphs, spacing
        self.atlas.count_as_visited()

    def start_policy(self, device: str, weights: dict[str, np.ndarray]) -> None:
        """Load torch and build the policy."""
        from agfn.sampling.guide import Guide

        buffer = ReplayBuffer(len(self._shares), self._rng.spawn(1)[0])
        buffer.add(self._scored(evenly(self.kept, FIRST_REPLAY)))
        buffer.add_candidates(self.atlas.scouted)
        rng = self._rng.spawn(1)[0]
        self.guide = Guide(self._target, buffer, self._presence, weights, device, rng)
        jumps, moves = Jumps.of(self.guide.policy, self._presence, 1), Moves.of(self._presence, 0.0)
        self._walkers[0].walk(self.kept[-1], self._density, moves, 1e-9, jumps=jumps)  # To compile.

    def advance(self, work: Round, errors: np.ndarray, pool: Executor) -> None:
        """One round. `errors[a, b]` is each pair's standard error so far, and draws the effort."""
        need = LEAST_NEED + (errors / max(errors.max(), 1e-9)) ** 2
        self._explore(work, pool)
        starts = [latest[-1] for latest in self._latest]
        if (better := self.atlas.claim_far_better()) is not None:
            starts, self.kept, self.spacing = [better] * len(starts), self.kept[:0], 1
        self._quiver.restock(self.atlas.darts(work.differences, self._rng), need, self._rng)

        unsettled = np.sqrt(need.max(axis=0))
        hidden = LEAST_HIDDEN + self._shares[..., HIDDEN].sum() / max(1, self._presence.sum())
        moves = Moves.of(self._presence, hidden, 1 + FOCUS * np.maximum.outer(unsettled, unsettled))
        guide = self.guide if work.turns else None
        volleys = [self._quiver.volley(self._rng) for _ in starts]
        jumps = [
            Jumps.of(guide.policy, self._presence, work.turns) if guide else None for _ in starts
        ]
        jobs = [
            pool.submit(walker.walk, start, self._density, moves, work.walking, volley, turns)
            for walker, start, volley, turns in zip(
                self._walkers, starts, volleys, jumps, strict=True
            )
        ]
        if guide:  # It trains while the chains run with the last round's copy of it.
            guide.train(work.steps, work.rate_scale, lambda: not all(job.done() for job in jobs))
        visits = [job.result() for job in jobs]

        self._quiver.note(volleys)
        self._latest, visited = [each.graphs for each in visits], ScoredGraphs.joined(*visits)
        if guide:
            guide.observe(visited, [each for each in jumps if each], errors)
        self._shares = (
            self._shares + shares_by_relation(evenly(visited.graphs, PRESENCE_DRAWS))
        ) / 2
        self.kept = np.concatenate([self.kept, visited.graphs[:: self.spacing]])
        while len(self.kept) > MOST_KEPT:
            self.kept, self.spacing = self.kept[::2], 2 * self.spacing

    @property
    def _presence(self) -> np.ndarray:
        """[a, b]: how often the pair has been linked lately."""
        return self._shares[..., NONE + 1 :].sum(axis=-1)

    def _explore(self, work: Round, pool: Executor) -> None:
        moves = Moves.of(self._presence, SCOUTS_HIDDEN)
        self._allowances += work.scouting * np.array([*scouts.SHARES.values()])
        found = pool.map(self._scout, range(len(self._walkers)), repeat(moves), repeat(work.peaks))
        visited, fresh, others = (ScoredGraphs.joined(*each) for each in zip(*found, strict=True))
        self.atlas.add(visited, fresh, others)
        if self.guide:
            self.guide.buffer.add_candidates(ScoredGraphs.joined(fresh, others))

    def _scout(self, chain: int, moves: Moves, count: int) -> list[ScoredGraphs]:
        """`count` peaks under the chain's latest graphs, those found afresh, and the others."""
        walker, allowance = self._walkers[chain], self._allowances[chain]
        graphs, ends = list(evenly(self._latest[chain], count)), []
        for kind, search in enumerate(scouts.SHARES):
            while allowance[kind] > 0:
                before = walker.spent
                graphs.extend(search(self.atlas, self._target, moves, walker))
                allowance[kind] -= walker.spent - before
            ends.append(len(graphs))
        peaks = scouts.quenched(np.array(graphs), self._density, moves, walker)
        return [peaks.at(slice(*span)) for span in pairwise([0, count, ends[0], None])]

    def _scored(self, graphs: np.ndarray) -> ScoredGraphs:
        return scouts.scored(graphs, self._density, self._walkers[0])
