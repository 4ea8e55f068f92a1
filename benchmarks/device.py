"""On a GPU: whether its results agree with the CPU's, and how much faster it trains.

This needs only numpy, numba and torch, so that it runs on a bare host.
"""

import numpy as np

from agfn.gflownet.learner import Learner, choose_device
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.evidence import gather
from agfn.target import Target
from benchmarks.harness import print_table, timed
from benchmarks.sampler import case_target, pair_error, simulated
from core.knowledge.constraints import Knowledge
from tests.notation import cases


def trajectories_a_second(
    target: Target, replay: np.ndarray, device: str, batch: int, steps: int
) -> float:
    learner = Learner(target, device, 0, batch=batch)
    for _ in range(steps):
        learner.imitate(replay)
    learner.balance(replay)
    return steps * batch / timed(lambda: [learner.balance(replay) for _ in range(steps)])[1]


def run(quick: bool) -> None:
    gpu = choose_device("auto").type
    if gpu == "cpu":
        print("Skipped: there is no GPU here.")
        return
    target = Target.of(gather(simulated(25, 0)[1]), Knowledge())
    replay = trained(target, Plan(3, recipe=Recipe.CHAINS)).graphs[0]
    # Each device gets the batch size that suits it best, and the CPU gets all its cores.
    rates = {
        device: max(
            trajectories_a_second(target, replay, device, b, 3 if quick else 20) for b in batches
        )
        for device, batches in (("cpu", (64, 512)), (gpu, (1024, 8192)))
    }
    case, rows = cases("posterior")[1], []
    for device, rate in rates.items():
        plans = Plan(device=device), Plan(3 if quick else 25, device, recipe=Recipe.POLICY)
        rows.append(
            [
                device,
                *(pair_error(case, trained(case_target(case), p)) for p in plans),
                rate,
                rate / rates["cpu"],
            ]
        )
    header = [
        "device",
        "belief's error",
        "raw policy's error",
        "trajectories a second, 25 variables",
        "ratio",
    ]
    print_table("Against the exact posterior, and in training speed", header, rows)
