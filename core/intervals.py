"""95% intervals over independent runs. Each takes [run, ...] and gives [(mean, low, high), ...]."""

import numpy as np

from core.effects.effect import Z_95


def mean_interval(values: np.ndarray) -> np.ndarray:
    """Student's, over the values that are not NaN. With under two of those, its ends are NaN."""
    from scipy.special import stdtrit

    counts = (~np.isnan(values)).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(values, axis=0) / counts
        variance = np.nansum((values - mean) ** 2, axis=0) / (counts - 1)
        margin = stdtrit(counts - 1, 0.975) * np.sqrt(variance / counts)
    return np.array([mean, mean - margin, mean + margin])


def share_interval(hits: np.ndarray) -> np.ndarray:
    """Wilson's, which keeps a width when every run is a hit."""
    share, pull = hits.mean(axis=0), Z_95**2 / len(hits)
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.array([share, centre - margin, centre + margin]).clip(0, 1)
