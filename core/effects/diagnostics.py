"""What a reviewer asks of an adjusted estimate: overlap, balance and sensitivity."""

from dataclasses import replace

import numpy as np

from core.effects.balance import balance
from core.effects.effect import Diagnostics
from core.effects.options import Scale
from core.effects.pooling import Pool
from core.effects.problem import Fit, Problem, Unsupported
from core.effects.sample import Sample
from core.effects.sensitivity import LOG_RISK_A_DEVIATION, EValue, e_value, sensitivity

FAR = 50
"""Standard deviations beyond which a difference is not read as a ratio, lest it overflow."""


def diagnose(sample: Sample, completed: Problem, fit: Fit) -> Diagnostics:
    outcome = replace(sample.y, values=completed.y * sample.y_unit)
    return Diagnostics(
        balance(completed, fit.overlap, outcome, sample.covariates, sample.x_unit),
        sensitivity(completed, sample.covariates),
    )


def with_e_value(diagnostics: Diagnostics, sample: Sample, pool: Pool) -> Diagnostics:
    """It follows the estimate, which the repeats refine."""
    return replace(diagnostics, e_value=_e_value(sample, pool))


def _e_value(sample: Sample, pool: Pool) -> EValue | None:
    start, end = sample.problem.ends
    if sample.event is None:
        difference = pool.compare(start, end, Scale.DIFFERENCE)
        deviation = float(np.nanstd(sample.problem.y)) * sample.y_unit
        standardised = np.array([difference.value, *difference.interval]) / deviation
        ratio, low, high = np.exp(LOG_RISK_A_DEVIATION * standardised.clip(-FAR, FAR)).tolist()
        return e_value(ratio, (low, high))
    try:
        risks = pool.compare(start, end, Scale.RATIO)
    except Unsupported:
        return None
    return e_value(risks.value, risks.interval)
