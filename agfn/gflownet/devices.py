"""Where the policy trains."""

import copy
import time

import torch

from agfn.gflownet.learner import Learner
from agfn.gflownet.network import Network
from core.errors import InputError

TRIAL_STEPS = 10


def candidates(name: str) -> list[torch.device]:
    """The named device, or for "auto" all that are here, the CPU being last."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        return [torch.device(kind) for kind, found in present.items() if found]
    if not present.get(name):
        raise InputError(f'There is no "{name}" device here. Use "auto" or "cpu".')
    return [torch.device(name)]


def fastest(devices: list[torch.device], network: Network) -> torch.device:
    """The device on which this network trains on the most trajectories a second."""
    if len(devices) == 1:
        return devices[0]

    def trial(device: torch.device) -> float:
        try:
            return speed(Learner(copy.deepcopy(network), device))
        except RuntimeError:  # It is too old for this torch, or full, or lacks an operation.
            return 0

    return max(devices, key=trial)


def speed(learner: Learner, steps: int = TRIAL_STEPS) -> float:
    """Trajectories trained a second, the first steps aside."""
    for _ in range(2):
        start = time.perf_counter()
        learner.train(steps)
        learner.finish()
    return steps * learner.batch / (time.perf_counter() - start)
