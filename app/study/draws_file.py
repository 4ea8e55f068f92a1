"""A trained sampler as safetensors, which holds arrays and nothing that could run."""

import msgspec
import numpy as np
import safetensors.numpy

from agfn.sampling.draws import RUNS, Draws, PolicyReport
from agfn.score.evidence import MOST_VARIABLES
from agfn.target import FlexibleFit, Target
from app.study.evidence_file import EvidenceFacts, arrays_of, facts_of, to_evidence

_POLICIES = tuple(f"policy-{run}." for run in range(RUNS))
"""Format 1 has "policy." instead. Those weights are of another network, and are passed over."""


class _Facts(EvidenceFacts):
    trained_on: str
    temperature: float
    spacing: int
    finished: bool
    misfit: float | None = None
    policy: PolicyReport | None = None
    searched: bool = True


def encode(sampler: Draws, trained_on: str) -> bytes:
    target, evidence = sampler.target, sampler.target.evidence
    facts = _Facts(
        trained_on, target.temperature, sampler.spacing, sampler.finished, target.misfit,
        sampler.policy, sampler.searched, **facts_of(evidence),
    )  # fmt: skip
    arrays = {
        "facts": np.frombuffer(msgspec.json.encode(facts), np.uint8),
        **arrays_of(evidence),
        "allowed": target.allowed,
        "answered": target.answered,
        "graphs": sampler.graphs,
        "rungs": sampler.peaks,  # The name that every format has.
        "curve": sampler.curve,
    }
    arrays |= target.fit._asdict() if target.fit else {}
    for prefix, weights in zip(_POLICIES, sampler.weights, strict=False):
        arrays |= {prefix + name: values for name, values in weights.items()}
    return safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in arrays.items()})


def decode(data: bytes) -> tuple[Draws, str]:
    try:
        arrays = safetensors.numpy.load(data)
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error
    facts = msgspec.json.decode(arrays["facts"].tobytes(), type=_Facts)
    size = len(facts.nodes)

    def take(name: str, kind: type, *shape: int) -> np.ndarray:
        """Compiled code checks no bounds, so each array must be just what it expects."""
        array = arrays[name]
        fits = array.size and array.dtype == kind and array.shape == array.reshape(shape).shape
        stray_bits = kind is np.int64 and size < MOST_VARIABLES and (array >> size).any()
        if not fits or stray_bits or size > MOST_VARIABLES:
            raise ValueError(f"the sampler's {name} do not fit its variables")
        return array

    evidence = to_evidence(facts, arrays)
    allowed, answered = (
        take("allowed", bool, size, size, 4),
        take("answered", np.float64, size, size, 4),
    )
    fit = None
    if "support" in arrays:
        fit = FlexibleFit(
            take("needs", bool, size, size),
            take("found", bool, size, size),
            take("support", np.float64, size, size),
            take("explained", np.float64, size),
        )
    weights = tuple(
        {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
        for prefix in _POLICIES
    )
    sampler = Draws(
        Target(evidence, facts.temperature, allowed, answered, facts.misfit, fit),
        take("graphs", np.int64, RUNS, -1, 3, size),
        facts.spacing,
        take("rungs", np.int64, RUNS, -1, 3, size),
        take("curve", np.float64, -1, 3),
        facts.finished,
        facts.policy,
        weights if all(weights) else (),
        facts.searched,
    )
    return sampler, facts.trained_on
