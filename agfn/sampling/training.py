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
from agfn.sampling.burn_in import Retained, after_burn_in
from agfn.sampling.draws import RUNS, Draws, PolicyReport, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.run import Run
from agfn.space import shares_by_relation
from agfn.target import Target

HEAD_START = 1.0
"""Seconds for the chains alone. They fill the replay buffer, and may finish before torch loads."""
TOLERANCE, TOLERANCE_A_VARIABLE = 0.03, 0.0001
"""For twice the largest standard error, which grows with the number of pairs."""
LARGEST_GAP = 0.045
"""Between the runs."""
LEAST_SAMPLE = 2500
"""Of each run, so that enough graphs are left when answers reweight them."""

RAW_DRAWS = 50_000
RAW_TRAINING = 2
"""A policy that is to stand alone trains for this many times as long as the chains run."""
REFERENCE_SHARE = 1 / 8
"""Of the time, for the chains that the published recipe is checked against."""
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
    ladders = max(1, cores // RUNS)
    with ThreadPoolExecutor(RUNS * (ladders + 1)) as pool:
        if plan.recipe is Recipe.POLICY:
            yield _Training(target, plan, None, ladders, pool).policy_alone()
        else:
            yield from _Training(target, plan, earlier, ladders, pool).until_agreed()


def trained(target: Target, plan: Plan, earlier: Draws | None = None) -> Draws:
    return deque(train(target, plan, earlier), maxlen=1)[0]


class _Training:
    def __init__(
        self, target: Target, plan: Plan, earlier: Draws | None, ladders: int, pool: Executor
    ) -> None:
        self._target, self._plan, self._earlier, self._pool = target, plan, earlier, pool
        self._curve: list[list[float]] = earlier.curve.tolist() if earlier else []
        self._earlier_weights = earlier.weights if earlier else ()
        self._guided = plan.recipe is not Recipe.CHAINS
        self._rng = np.random.default_rng([plan.seed, len(self._curve)])
        rngs = self._rng.spawn(RUNS)

        def begin(index: int) -> Run:
            rungs = earlier.rungs[index] if earlier else None
            run = Run(target, ladders, rngs[index], rungs, guided=self._guided)
            if earlier:
                run.recall(earlier, index)
            # Compiling, like loading torch, does not count as time spent.
            run.advance(pacing.Round(sweeps=1, turns=0, steps=0), pool)
            return run

        self._runs = list(pool.map(begin, range(RUNS)))
        self._planned = self._spent = self._last_round = 0.0

    def until_agreed(self) -> Iterator[Draws]:
        tolerance = TOLERANCE + TOLERANCE_A_VARIABLE * len(self._target.evidence.nodes)
        while True:
            sample = self._advance()
            ample = sample.graphs.shape[1] >= LEAST_SAMPLE
            # Slow runs can agree by chance, so twice the standard error must be small too.
            close = sample.disagreement <= LARGEST_GAP and 2 * sample.error <= tolerance
            yield self._draws(sample, finished=close and ample)
            if (close and ample) or self._out_of_time():
                return

    def policy_alone(self) -> Draws:
        """Train for the whole time. The chains then serve as the check on the policy's graphs."""
        sample = self._advance()
        while not (self._runs[0].guide and self._out_of_time()):
            sample = self._advance(
                RAW_TRAINING, rate_scale=max(0, 1 - self._spent / self._plan.seconds)
            )
        like = np.repeat(sample.graphs[0, :1], RAW_DRAWS // RUNS, axis=0)
        graphs = [run.guide.policy.sample(like, self._rng) for run in self._runs if run.guide]
        return _uncorrected(self._draws(sample, finished=False), np.array(graphs))

    def _advance(self, training: float | None = None, rate_scale: float = 1) -> Retained:
        """One round."""
        if self._planned >= HEAD_START and not self._runs[0].guide:
            for run, weights in zip_longest(self._runs, self._earlier_weights):
                run.start_policy(self._plan.device, weights or {})
        began = time.monotonic()
        chains = np.array([[ladder.rungs for ladder in run.ladders] for run in self._runs])
        widths = self._target.evidence.layout.widths
        planned = pacing.round_seconds(self._planned, len(widths))
        work = pacing.next_round(planned, chains, widths, training, rate_scale)
        jobs = [self._pool.submit(run.advance, work, self._pool) for run in self._runs]
        for job in jobs:
            job.result()
        sample = after_burn_in([run.kept for run in self._runs], self._pool)
        taken = time.monotonic() - began
        self._planned += planned
        self._last_round = planned if self._plan.repeatable else taken
        self._spent += self._last_round

        losses = [run.guide.loss if run.guide else math.nan for run in self._runs]
        before = self._earlier.seconds if self._earlier else 0
        self._curve.append([before + self._spent, float(np.mean(losses)), sample.disagreement])
        return sample

    def _out_of_time(self) -> bool:
        return self._spent + self._last_round > self._plan.seconds

    def _draws(self, sample: Retained, *, finished: bool) -> Draws:
        runs = self._runs
        rungs = np.stack([run.ladders[0].rungs for run in runs])
        weights = tuple(run.guide.weights() for run in runs if run.guide) or self._earlier_weights
        return Draws(
            self._target, sample.graphs, runs[0].spacing, rungs, np.array(self._curve), finished,
            self._report(sample), weights,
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
