"""The effect of X on Y, given an estimand. scipy is imported only to fit one."""

from core.effects.design import Design
from core.effects.options import EffectOptions, Estimator, Population, Unsupported, default_contrast
from core.effects.outcome import Mean, Outcome, Risk, Scale, TimeToEvent

__all__ = [
    "Design", "EffectOptions", "Estimator", "Mean", "Outcome", "Population", "Risk", "Scale",
    "TimeToEvent", "Unsupported", "default_contrast",
]  # fmt: skip
