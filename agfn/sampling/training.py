"""Anytime sampling: independent runs go on, round by round, until they agree."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from itertools import zip_longest

import numba
import numpy as np

from agfn.sampling import pacing
from agfn.sampling.allowance import Allowance
from agfn.sampling.burn_in import Retained, after_burn_in
from agfn.sampling.draws import RUNS, Draws, PolicyReport, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.run import Run
from agfn.space import shares_by_relation
from agfn.target import Target

LARGEST_ERROR = 0.012
"""The standard error of any pair's probability at which sampling may stop."""
LARGEST_GAP = 0.045
"""Between the runs."""
SEARCH_A_PAIR, LONGEST_SEARCH = 0.01, 3
"""Seconds before the runs' agreement counts, on a rugged landscape. Both may sit in one mode."""
LEAST_SAMPLE = 1000
"""Of each run, so that enough graphs are left when answers reweight them."""

RAW_DRAWS = 50_000
RAW_JUMPING, RAW_TRAINING = 0.1, 2
"""For a policy that is to stand alone, as multiples of the chains' time."""
REFERENCE_SHARE = 1 / 8
"""Of the time, for the chains, before a policy that is to stand alone."""
MOST_CURVE_POINTS = 200


def train(target: Target, plan: Plan, earlier: Draws | None = None) -> Iterator[Draws]:
    """Ever better samples, until the runs agree or time is up. Stop iterating to pause.

    `earlier` is resumed. It must have the same evidence and knowledge, but may have had other
    answers.
    """
    if plan.device not in ("auto", "cpu"):
        from agfn.gflownet.devices import named

        named(plan.device)  # To refuse an absent one at once.
    if plan.recipe is Recipe.ON_POLICY:
        yield _train_as_published(target, plan)
        return
    cores = plan.cores or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    chains = max(1, cores // RUNS)
    with ThreadPoolExecutor(RUNS * (chains + 1)) as pool:
        if plan.recipe is Recipe.POLICY:
            yield _Training(target, plan, None, chains, pool).policy_alone()
        else:
            yield from _Training(target, plan, earlier, chains, pool).until_agreed()


def trained(target: Target, plan: Plan, earlier: Draws | None = None) -> Draws:
    return deque(train(target, plan, earlier), maxlen=1)[0]


class _Training:
    def __init__(
        self, target: Target, plan: Plan, earlier: Draws | None, chains: int, pool: Executor
    ) -> None:
        self._target, self._plan, self._earlier, self._pool = target, plan, earlier, pool
        self._curve: list[list[float]] = earlier.curve.tolist() if earlier else []
        self._earlier_weights = earlier.weights if earlier else ()
        self._rng = np.random.default_rng([plan.seed, len(self._curve)])
        self._size, rngs = len(target.allowed), self._rng.spawn(RUNS)
        self._errors = np.zeros((self._size, self._size))

        same = earlier and np.array_equal(earlier.target.answered, target.answered)
        self._searched = bool(earlier and same and earlier.searched)
        # To resume a finished sample is to ask for a finer one.
        self._tolerance = LARGEST_ERROR / (2 if earlier and same and earlier.finished else 1)

        def begin(index: int) -> Run:
            run = Run(target, chains, rngs[index], earlier.peaks[index] if earlier else None)
            if earlier and same:
                run.keep(earlier.graphs[index], earlier.spacing)
            # Compiling, like loading torch, does not count as time spent.
            run.advance(pacing.next_round(1e-9, self._size), self._errors, pool)
            return run

        self._runs = list(pool.map(begin, range(RUNS)))
        self._planned = self._spent = self._last_round = 0.0

    def until_agreed(self) -> Iterator[Draws]:
        allowance = Allowance() if self._plan.recipe is Recipe.GUIDED else None
        share = 0.0
        while True:
            sample = self._advance(share, share)
            # Slow runs can agree by chance, so the standard error must be small too.
            close = sample.disagreement <= LARGEST_GAP and sample.errors.max() <= self._tolerance
            finished = bool(close and self._searched and sample.graphs.shape[1] >= LEAST_SAMPLE)
            yield self._draws(sample, finished=finished)
            if finished or self._out_of_time():
                return
            if allowance:
                earned = [run.guide.contribution for run in self._runs if run.guide]
                to_come = self._planned * ((sample.errors.max() / self._tolerance) ** 2 - 1)
                share = allowance.next(self._planned, to_come, max(earned, default=0))

    def policy_alone(self) -> Draws:
        """Train for the whole time. The chains then serve as the check on the policy's graphs."""
        sample = self._advance()
        while self._spent < REFERENCE_SHARE * self._plan.seconds:
            sample = self._advance()
        while not (self._runs[0].guide and self._out_of_time()):
            rate_scale = max(0, 1 - self._spent / self._plan.seconds)
            sample = self._advance(RAW_JUMPING, RAW_TRAINING, rate_scale)
        like = np.repeat(sample.graphs[0, :1], RAW_DRAWS // RUNS, axis=0)
        graphs = [run.guide.policy.sample(like, self._rng) for run in self._runs if run.guide]
        return _uncorrected(self._draws(sample, finished=False), np.array(graphs))

    def _advance(self, jumping: float = 0, training: float = 0, rate_scale: float = 1) -> Retained:
        """One round."""
        if training and not self._runs[0].guide:
            for run, weights in zip_longest(self._runs, self._earlier_weights):
                run.start_policy(self._plan.device, weights or {})
        began, planned = time.monotonic(), pacing.round_seconds(self._planned, self._size)
        work = pacing.next_round(planned, self._size, jumping, training, rate_scale)
        jobs = [
            self._pool.submit(run.advance, work, self._errors, self._pool) for run in self._runs
        ]
        for job in jobs:
            job.result()
        sample = after_burn_in([run.kept for run in self._runs], self._pool)
        self._errors = sample.errors
        self._planned += planned
        longest = min(LONGEST_SEARCH, SEARCH_A_PAIR * math.comb(self._size, 2))
        self._searched |= self._planned >= longest or all(run.atlas.is_easy for run in self._runs)
        self._last_round = planned if self._plan.repeatable else time.monotonic() - began
        self._spent += self._last_round

        losses = [run.guide.loss if run.guide and training else math.nan for run in self._runs]
        before = self._earlier.seconds if self._earlier else 0
        self._curve.append([before + self._spent, float(np.mean(losses)), sample.disagreement])
        return sample

    def _out_of_time(self) -> bool:
        return self._spent + self._last_round > self._plan.seconds

    def _draws(self, sample: Retained, *, finished: bool) -> Draws:
        runs = self._runs
        peaks = np.stack([run.peaks for run in runs])
        weights = tuple(run.guide.weights() for run in runs if run.guide) or self._earlier_weights
        return Draws(
            self._target, sample.graphs, runs[0].spacing, peaks, np.array(self._curve), finished,
            self._report(sample), weights, self._searched,
        )  # fmt: skip

    def _report(self, sample: Retained) -> PolicyReport | None:
        before = self._earlier.policy if self._earlier else None
        guides = [run.guide for run in self._runs if run.guide]
        if not guides:
            return before
        own = shares_by_relation(np.concatenate([guide.proposals for guide in guides]))
        return PolicyReport(
            sum(guide.steps for guide in guides) + (before.balance_steps if before else 0),
            float(np.mean([guide.acceptance for guide in guides])),
            disagreement(own, sample.shares),
            guides[0].learner.device.type,
        )


def _train_as_published(target: Target, plan: Plan) -> Draws:
    """On-policy trajectory balance. A short run of the chains measures its error."""
    from agfn.gflownet.devices import named
    from agfn.gflownet.published.learner import OnPolicyLearner

    # Its roll-outs wait for the device at every step, so "auto" stays on the CPU.
    device = named(plan.device)
    learner = OnPolicyLearner(target, device, plan.seed)
    chains = replace(plan, seconds=REFERENCE_SHARE * plan.seconds, recipe=Recipe.CHAINS)
    reference = trained(target, chains)

    start, curve = time.monotonic(), list[list[float]]()
    while not curve or curve[-1][0] < plan.seconds:
        loss = learner.step()
        curve.append([time.monotonic() - start, loss, math.nan])
    reference = replace(
        reference,
        curve=np.array([*curve[: -1 : 1 + len(curve) // MOST_CURVE_POINTS], curve[-1]]),
        finished=False,
        policy=PolicyReport(len(curve), 0, math.nan, device.type),
    )
    graphs = learner.sample(RAW_DRAWS).reshape(RUNS, -1, *reference.graphs.shape[2:])
    return _uncorrected(reference, graphs)


def _uncorrected(chains: Draws, graphs: np.ndarray) -> Draws:
    """A policy's own graphs in place of the chains', with their gap as the disagreement."""
    gap = disagreement(shares_by_relation(np.concatenate(graphs)), chains.shares)
    curve = chains.curve.copy()
    curve[-1, -1] = gap
    policy = chains.policy and replace(chains.policy, error=gap)
    return replace(chains, graphs=graphs, curve=curve, policy=policy)
