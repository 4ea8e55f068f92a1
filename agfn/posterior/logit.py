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
        precision = np.eye(len(weights)) / spread**2
        for _ in range(steps):
            chances, joint = self.chances(weights), self.joint(weights)
            joint /= joint.sum(axis=(1, 2), keepdims=True).clip(min=1e-300)
            centred = (self.cues - chances[:, :, None] @ self.cues).reshape(-1, len(weights))
            expected = (joint.sum(axis=-1, keepdims=True) * chances).ravel()
            curvature = centred.T * expected @ centred + precision
            step = np.linalg.solve(curvature, joint.ravel() @ centred - precision @ weights)
            weights += step / max(1, np.abs(step).max())  # A long step can overshoot.
        return weights


def softmax(logs: np.ndarray) -> np.ndarray:
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
