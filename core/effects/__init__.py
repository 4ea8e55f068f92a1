"""The effect of X on Y by back-door adjustment. scikit-learn is imported only to fit one."""

from core.effects.options import EffectOptions, Estimator, Population, default_contrast

__all__ = ["EffectOptions", "Estimator", "Population", "default_contrast"]
