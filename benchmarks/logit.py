"""A conditional logit from the data's account of a pair to its truth, fitted to what was said."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

_LEAST_GAIN = 0.005
"""In nats, for a step."""


class Logit(NamedTuple):
    """P(truth | account) ∝ exp(offsets + cues · weights), for each of many pairs."""

    cues: np.ndarray
    """[pair, account, truth, cue]"""
    offsets: np.ndarray
    """[pair, account, truth]"""
    account: np.ndarray
    """[pair, account]: its probability."""
    said: np.ndarray
    """[pair, truth]: the likelihood of what was said."""

    def chances(self, weights: np.ndarray) -> np.ndarray:
        """[pair, account, truth]"""
        return softmax(self.offsets + self.cues @ weights, axis=-1)

    def joint(self, weights: np.ndarray) -> np.ndarray:
        """[pair, account, truth]: the chance of both, and of what was said."""
        return self.account[..., None] * self.chances(weights) * self.said[:, None]

    def fitted(self, spread: float, start: np.ndarray | None = None) -> np.ndarray:
        """The most probable weights under a normal prior about 0: EM, by one Newton step each."""
        weights = np.zeros(self.cues.shape[-1]) if start is None else start
        while True:
            slope, curvature = self._derivatives(weights)
            slope -= weights / spread**2
            step = np.linalg.solve(curvature + np.eye(len(weights)) / spread**2, slope)
            weights = weights + step / max(1, np.abs(step).max())  # A long step can overshoot.
            if slope @ step < _LEAST_GAIN:
                return weights

    def _derivatives(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the log-likelihood, and its curvature were the accounts seen."""
        chances, joint = self.chances(weights), self.joint(weights)
        joint /= joint.sum(axis=(1, 2), keepdims=True).clip(min=1e-300)
        centred = (self.cues - chances[:, :, None] @ self.cues).reshape(-1, len(weights))
        expected = (joint.sum(axis=-1, keepdims=True) * chances).ravel()
        return joint.ravel() @ centred, centred.T * expected @ centred
