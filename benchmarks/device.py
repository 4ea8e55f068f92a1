"""On a GPU: how fast it trains, whether its results are right, and whether they come sooner.

It needs only numpy, numba and torch. For a laptop, use `taskset -c 0,1`.
"""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from multiprocessing import get_context

import numba
import numpy as np
import torch

from agfn.gflownet.environment import Environment
from agfn.gflownet.learner import CPU_BATCH, GPU_BATCH, REPLAY_SIZE, Learner
from agfn.gflownet.network import Network
from agfn.sampling.draws import Draws, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.bic import scores
from agfn.target import Target
from benchmarks.harness import print_table, timed
from benchmarks.sampler import SEEDS, simulated_target
from tests.notation import cases
from tests.posteriors import case_target, pair_error

TIMED_STEPS = 100


def trajectories_a_second(replay: Draws, device: str, batch: int, threads: int = 1) -> float:
    torch.set_num_threads(threads)
    target, rng = replay.target, np.random.default_rng(0)
    environment = Environment.of(np.argwhere(np.tri(len(target.allowed), k=-1)), target.allowed)
    learner = Learner(Network(environment, target.answered, rng), torch.device(device), batch)
    graphs = rng.choice(replay.pooled, REPLAY_SIZE)
    learner.load(environment.trajectories(graphs), scores(graphs, target.evidence) / 2)
    return TIMED_STEPS * batch / min(timed(learner.train, TIMED_STEPS)[1] for _ in range(2))


def speeds(size: int, cores: int) -> list[object]:
    replay = trained(simulated_target(size), Plan(1, recipe=Recipe.CHAINS))
    one_core = trajectories_a_second(replay, "cpu", CPU_BATCH)
    all_cores = trajectories_a_second(replay, "cpu", GPU_BATCH, cores)
    on_gpu = trajectories_a_second(replay, "cuda", GPU_BATCH)
    return [size, one_core, all_cores, on_gpu, on_gpu / max(one_core, all_cores)]


def errors(device: str, seconds: float) -> list[object]:
    plan = Plan(seconds, device, SEEDS[0], Recipe.POLICY)
    solved = cases("posterior")
    return [device, max(pair_error(c, trained(case_target(c), plan).pooled) for c in solved)]


def wait(target: Target, plan: Plan) -> tuple[float, np.ndarray]:
    """Seconds by the clock until the runs agree or time is up, and the pair probabilities then."""
    draws, seconds = timed(trained, target, plan)
    return seconds, draws.shares


def waits(name: str, target: Target, seconds: float, seeds: Sequence[int]) -> list[object]:
    """Each run has a new process, so the time to load CUDA counts. The devices take turns."""
    trained(target, Plan(1e-3, "cpu", recipe=Recipe.POLICY))  # To compile.
    plans = [Plan(seconds, device, seed) for seed in seeds for device in ("cpu", "auto")]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = [pool.submit(wait, target, plan).result() for plan in plans]
    row: list[object] = [name]
    for times, shares in (zip(*results[start::2], strict=True) for start in range(2)):
        gap = max(disagreement(*pair) for pair in combinations(shares, 2))
        row += [np.median(times), f"{min(times):.1f} to {max(times):.1f}", gap]
    return row


def run(quick: bool) -> None:
    if not torch.cuda.is_available():
        print("Skipped: there is no CUDA device here.")
        return
    header = ["variables", "one core", "all cores", "GPU", "ratio to the better"]
    rows = (speeds(size, numba.config.NUMBA_NUM_THREADS) for size in (12, 30, 50))
    print_table("Trajectories trained a second", header, rows)
    header = ["device", "the policy alone"]
    rows = (errors(device, 2 if quick else 4) for device in ("cpu", "cuda"))
    print_table("Largest pair error on the solved cases", header, rows)
    header = ["table", "cpu, s", "range", "gap of seeds", "auto, s", "range", "gap of seeds"]
    targets = {f"{size} simulated": simulated_target(size) for size in (30, 50)[: 2 - quick]}
    rows = (waits(*each, 30, SEEDS[:2] if quick else SEEDS) for each in targets.items())
    print_table("Time until the runs agree", header, rows)
