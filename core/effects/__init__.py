"""The effect of X on Y, given an estimand. scipy is imported only to fit one."""

from core.effects.options import EffectOptions, Estimator, Population, Scale, default_contrast

__all__ = ["EffectOptions", "Estimator", "Population", "Scale", "default_contrast"]
