"""Where the policy trains, and on which thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import torch

from agfn.gflownet.learner import Learner
from agfn.gflownet.network import Network
from core.errors import InputError

CPU = torch.device("cpu")
_GPU_THREAD = ThreadPoolExecutor(1)
"""Makes every call to a GPU. Two threads at once can crash Apple's, or spoil a CUDA recording."""


def named(name: str) -> torch.device:
    """The device to start on. "auto" starts on the CPU, since CUDA takes seconds to load."""
    if name in ("auto", "cpu"):
        return CPU
    if not {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}.get(name):
        raise InputError(f'There is no "{name}" device here. Use "auto" or "cpu".')
    return torch.device(name)


def call[T](device: torch.device, work: Callable[..., T], *args: object) -> T:
    """Do work that uses the device. Calls to a GPU take turns, in the order of their arrival."""
    return work(*args) if device == CPU else _GPU_THREAD.submit(work, *args).result()


def load_cuda(spare: Network) -> Future[torch.device]:
    """Load CUDA in the background, by training a spare network. Gives the CPU if that fails."""

    def load() -> torch.device:
        try:
            learner = Learner(spare, named("cuda"))
            learner.train(1)
        except (InputError, RuntimeError):  # There is none, or it is too old for torch, or full.
            return CPU
        return learner.device

    return _GPU_THREAD.submit(load)
