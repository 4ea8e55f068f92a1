"""Anytime training: two independent runs, of which the policy learns from one and guides it."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from agfn.mcmc.parallel_tempering import MOST_KEPT, ParallelTempering
from agfn.sampling.draws import Draws, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.space import shares_by_relation
from agfn.target import Target

if TYPE_CHECKING:
    from agfn.gflownet.learner import Learner

FIRST_ROUND, LONGEST_ROUND = 60_000, 1_000_000
"""Moves of each run between two reports."""
WARM_UP_STEPS = 60
RAW_DRAWS = 50_000


def train(target: Target, plan: Plan, earlier: Draws | None = None) -> Iterator[Draws]:
    """Ever better samplers, until the runs agree or time is up. Stop iterating to pause.

    `earlier` is resumed. It must have the same evidence, but may have had other answers.
    """
    if plan.device not in ("auto", "cpu"):
        from agfn.gflownet.learner import choose_device

        choose_device(plan.device)  # To refuse an absent one at once.
    if plan.recipe.alone:
        yield _train_policy_alone(target, plan)
    else:
        yield from _run_ladders(target, plan, earlier)


def trained(target: Target, plan: Plan, earlier: Draws | None = None) -> Draws:
    return deque(train(target, plan, earlier), maxlen=1)[0]


def _gap(*runs: np.ndarray) -> float:
    return disagreement(*map(shares_by_relation, runs))


def _run_ladders(target: Target, plan: Plan, earlier: Draws | None) -> Iterator[Draws]:
    size = len(target.evidence.nodes)
    curve = earlier.curve.tolist() if earlier else []
    steps, weights = (earlier.policy_steps, earlier.weights) if earlier else (0, {})
    rngs = np.random.default_rng([plan.seed, len(curve)]).spawn(2)
    ladders = [
        ParallelTempering(target, rng, earlier.rungs[k] if earlier else None)
        for k, rng in enumerate(rngs)
    ]
    if earlier and np.array_equal(earlier.target.answered, target.answered):
        for ladder, graphs in zip(ladders, earlier.graphs, strict=True):
            ladder.kept, ladder.spacing = graphs, earlier.spacing
    guided, free = ladders
    for ladder in ladders:
        ladder.advance(1)  # Compiling, like loading torch below, is not time spent on training.
    learner: Learner | None = None

    def practise(learner: "Learner", replay: np.ndarray, moves: int) -> float:
        """The policy's share of a round.

        It is counted in steps, so that a seed fixes the result.
        """
        nonlocal steps
        losses = []
        for _ in range(max(1, moves // (800 * size**2))):
            steps += 1
            if steps <= WARM_UP_STEPS:
                learner.imitate(replay)
            else:
                losses.append(learner.balance(replay, pace=0.5 / (1 + steps / 300)))
        return float(np.mean(losses)) if losses else math.nan

    # The largest of many noisy differences grows with their number.
    tolerance = 0.015 + 0.0005 * size
    moves, agreed, before = FIRST_ROUND, 0, earlier.seconds if earlier else 0.0
    spent = 0.0
    with ThreadPoolExecutor(2) as pool:
        while True:
            # The first short rounds fill the replay buffer, and give a belief before torch loads.
            if plan.recipe is Recipe.GUIDED and moves > 2 * FIRST_ROUND:
                learner = learner or _learner(target, plan, weights)
            began, replay = time.monotonic(), guided.sample
            advancing = [pool.submit(ladder.advance, moves) for ladder in ladders]
            loss = practise(learner, replay, moves) if learner else math.nan
            for job in advancing:
                job.result()
            if learner:
                weights = learner.weights()
                if steps > WARM_UP_STEPS:
                    guided.rungs[0] = learner.jump(guided.rungs[0])

            gap, took = _gap(guided.sample, free.sample), time.monotonic() - began
            spent += took
            curve.append([before + spent, loss, gap])
            agreed = agreed + 1 if gap <= tolerance and len(free.kept) >= MOST_KEPT // 2 else 0
            graphs = np.stack([ladder.sample for ladder in ladders])
            rungs = np.stack([ladder.rungs for ladder in ladders])
            finished = agreed >= 2
            yield Draws(
                target, graphs, free.spacing, rungs, np.array(curve), finished, steps, weights
            )
            if finished or spent + took > plan.seconds:
                return
            # Dense graphs are slow to fit. Their rounds stay short, so that a pause is soon heard.
            moves = min(2 * moves, LONGEST_ROUND) if took < 1.5 else moves


def _train_policy_alone(target: Target, plan: Plan) -> Draws:
    """Train for the whole time. The chains then serve as the check on the policy's own graphs."""
    learner = _learner(target, plan, {})
    chains = replace(plan, seconds=plan.seconds / 8, recipe=Recipe.CHAINS)
    reference = trained(target, chains)
    replay = reference.pooled
    start = time.monotonic() - (reference.seconds if plan.recipe is Recipe.POLICY else 0)

    curve, steps = [], 0
    while (used := (time.monotonic() - start) / plan.seconds) < 1:
        steps += 1
        if plan.recipe is Recipe.ON_POLICY:
            curve.append([used * plan.seconds, learner.balance(None, pace=0.25), math.nan])
        elif used < 0.3:
            learner.imitate(replay)
        else:
            curve.append([used * plan.seconds, learner.balance(replay, pace=1 - used), math.nan])
    graphs = learner.draw(RAW_DRAWS)
    curve = [
        *curve[:: 1 + len(curve) // 200],
        [plan.seconds, math.nan, _gap(graphs, replay)],
    ]
    return replace(
        reference,
        graphs=graphs.reshape(2, -1, *graphs.shape[1:]),
        curve=np.array(curve),
        finished=False,
        policy_steps=steps,
        weights=learner.weights(),
    )


def _learner(target: Target, plan: Plan, weights: dict[str, np.ndarray]) -> "Learner":
    import torch

    from agfn.gflownet.learner import Learner

    # Its matrices are small, and the chains need the other cores.
    torch.set_num_threads(1)
    return Learner(target, plan.device, plan.seed, weights, learn_backward=plan.learn_backward)
