"""A conditional logit from the data's account of a pair to its truth, fitted to what was said."""

from typing import NamedTuple

import numpy as np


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
        return softmax(self.offsets + self.cues @ weights)

    def joint(self, weights: np.ndarray) -> np.ndarray:
        """[pair, account, truth]: the chance of both, and of what was said."""
        return self.account[..., None] * self.chances(weights) * self.said[:, None]

    def fitted(self, spread: float, steps: int) -> np.ndarray:
        """The most probable weights under a normal prior about 0: EM, by one Newton step each."""
        weights = np.zeros(self.cues.shape[-1])
        for _ in range(steps):
            slopes, curvature = self._derivatives(weights, spread)
            step = np.linalg.solve(curvature, slopes.sum(axis=0) - weights / spread**2)
            weights += step / max(1, np.abs(step).max())  # A long step can overshoot.
        return weights

    def left_out(self, weights: np.ndarray, spread: float) -> np.ndarray:
        """[pair, cue]: the `fitted` weights had that pair been left out, to first order."""
        slopes, curvature = self._derivatives(weights, spread)
        return weights - np.linalg.solve(curvature, slopes.T).T

    def _derivatives(self, weights: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of each pair's log-likelihood, and the whole posterior's curvature."""
        chances, joint = self.chances(weights), self.joint(weights)
        joint /= joint.sum(axis=(1, 2), keepdims=True).clip(min=1e-300)
        centred = self.cues - chances[:, :, None] @ self.cues
        expected = (joint.sum(axis=-1, keepdims=True) * chances).ravel()
        flat = centred.reshape(-1, len(weights))
        information = flat.T * expected @ flat + np.eye(len(weights)) / spread**2
        return np.einsum("pgt,pgtc->pc", joint, centred), information


def softmax(logs: np.ndarray) -> np.ndarray:
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
