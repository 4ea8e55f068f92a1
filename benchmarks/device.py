"""On a GPU: whether its results are right, how much faster it trains, and a wide table.

This needs only numpy, numba and torch, so that it runs on a bare host.
"""

import os
from collections.abc import Iterator

import numpy as np
import torch

from agfn.gflownet.devices import candidates, speed
from agfn.gflownet.environment import Environment
from agfn.gflownet.learner import CPU_BATCH, GPU_BATCH, Learner
from agfn.gflownet.network import Network
from agfn.sampling.draws import Draws, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.bic import scores
from benchmarks.harness import print_table
from benchmarks.sampler import SEEDS, simulated_target
from tests.notation import cases
from tests.posteriors import case_target, pair_error

TIMED_STEPS = 100


def trajectories_a_second(replay: Draws, device: str, batch: int, threads: int = 1) -> float:
    torch.set_num_threads(threads)
    target, rng = replay.target, np.random.default_rng(0)
    pairs = np.argwhere(np.tri(len(target.allowed), k=-1))
    environment = Environment.of(pairs, target.allowed)
    learner = Learner(Network(environment, target.answered, rng), torch.device(device), batch)
    graphs = rng.choice(replay.pooled, learner.lesson_size)
    learner.load(environment.trajectories(graphs), scores(graphs, target.evidence) / 2)
    return speed(learner, TIMED_STEPS)


def speeds(gpu: str, sizes: tuple[int, ...]) -> Iterator[list[object]]:
    for size in sizes:
        replay = trained(simulated_target(size), Plan(1, recipe=Recipe.CHAINS))
        one_core = trajectories_a_second(replay, "cpu", CPU_BATCH)
        all_cores = trajectories_a_second(replay, "cpu", GPU_BATCH, os.cpu_count() or 1)
        on_gpu = trajectories_a_second(replay, gpu, GPU_BATCH)
        yield [size, one_core, all_cores, on_gpu, on_gpu / max(one_core, all_cores)]


def errors(device: str, seconds: float) -> list[object]:
    case = cases("posterior")[3]
    plans = Plan(device=device), Plan(seconds, device, recipe=Recipe.POLICY)
    return [device, *(pair_error(case, trained(case_target(case), plan).pooled) for plan in plans)]


def wide(device: str, seconds: float) -> list[object]:
    target = simulated_target(50)
    first, second = (trained(target, Plan(seconds, device, seed)) for seed in SEEDS[:2])
    figures = [(d.seconds, d.disagreement, d.policy.accepted) for d in (first, second)]
    between_seeds = disagreement(first.shares, second.shares)
    return [device, first.finished and second.finished, *np.mean(figures, axis=0), between_seeds]


def run(quick: bool) -> None:
    gpu = candidates("auto")[0].type
    if gpu == "cpu":
        print("Skipped: there is no GPU here.")
        return
    header = ["variables", "one core", "all cores", gpu, "ratio to the better"]
    sizes = (30,) if quick else (12, 30, 50)
    print_table("Trajectories trained a second", header, speeds(gpu, sizes))
    header = ["device", "the belief", "the policy alone"]
    rows = (errors(device, 2 if quick else 5) for device in ("cpu", gpu))
    print_table("Largest pair error on a solved case of 10 variables", header, rows)
    header = ["device", "stopped by itself", "seconds", "gap of runs", "accepted", "gap of seeds"]
    rows = (wide(device, 5 if quick else 30) for device in ("cpu", gpu))
    print_table("50 variables", header, rows)
