"""What a reviewer asks of an adjusted estimate: overlap, balance and sensitivity."""

from dataclasses import replace

import numpy as np

from core.effects.balance import balance
from core.effects.cohort import Cohort
from core.effects.dataset import Dataset, Fit
from core.effects.effect import Diagnostics
from core.effects.options import Unsupported
from core.effects.outcome import Mean, Scale
from core.effects.pooling import PooledFits
from core.effects.sensitivity import LOG_RISK_A_DEVIATION, e_value, sensitivity

FAR = 50
"""Standard deviations beyond which a difference is not read as a ratio, lest it overflow."""


def diagnose(cohort: Cohort, completed: Dataset, fit: Fit) -> Diagnostics:
    outcome = replace(cohort.y, values=completed.y * cohort.y_unit)
    return Diagnostics(
        balance(completed, fit.overlap, outcome, cohort.covariates, cohort.x_unit),
        sensitivity(completed, cohort.covariates),
    )


def with_e_value(diagnostics: Diagnostics, cohort: Cohort, pool: PooledFits) -> Diagnostics:
    """It follows the estimate, which the repeats refine."""
    start, end = cohort.dataset.ends
    if isinstance(cohort.outcome, Mean):
        difference = pool.compare(start, end, Scale.DIFFERENCE)
        deviation = float(np.nanstd(cohort.dataset.y)) * cohort.y_unit
        standardised = np.array([difference.value, *difference.interval]) / deviation
        ratio, low, high = np.exp(LOG_RISK_A_DEVIATION * standardised.clip(-FAR, FAR)).tolist()
        return replace(diagnostics, e_value=e_value(ratio, (low, high)))
    try:
        risks = pool.compare(start, end, Scale.RATIO)
    except Unsupported:
        return diagnostics
    return replace(diagnostics, e_value=e_value(risks.value, risks.interval), risk_ratio=risks)
