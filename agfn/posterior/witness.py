"""The data as a witness that can be wrong, as the expert can.

A sampled graph is the data's account. On each pair the truth may differ from it, with log odds
against "no link" that are a weighted sum of cues. An answer on a link speaks of the truth, so its
likelihood under an account is a sum over what the truth may be.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agfn.posterior.misfit import grade
from agfn.posterior.results import Trust
from agfn.space import BACKWARD, FORWARD, HIDDEN, NONE, RELATIONS
from agfn.target import FlexibleFit, Target
from core.features import correlation

WEIGHTS: Mapping[str, float] = {
    "shown": 4.3,
    "shown: support": 1.3,
    "shown: needed that way": 1.1,
    "shown: misfit × explained": -8.4,
    "shown: misfit × neighbours": -2.7,
    "shown: variables": -4.6,
    "missed": -2.9,
    "missed: support": 0.4,
    "missed: found": 1.6,
    "missed: closeness": 1.3,
    "missed: ordered": 0.9,
    "missed: explained": -4.4,
    "missed: rows": -0.8,
    "mistaken": -2.0,
    "mistaken: fit × explained": -4.1,
    "hidden cause: missed": -5.7,
    "hidden cause: misfit": -4.8,
}
"""Fitted by `benchmarks/witness.py`, on simulated tables and four public ones."""
_USUAL_ROWS, _USUAL_SIZE = 500, 16
_LEAST_CLOSEST = 0.1
"""A variable's closest correlation counts as at least this, since less may be chance."""
_MOST_SEEN = 35
"""Variables. The weights saw no larger table, so past this each is given no more missed links."""

# Each is [account, truth].
_ACCOUNT, _TRUTH = np.indices((RELATIONS, RELATIONS))
_SHOWN = (_ACCOUNT != NONE) & (_TRUTH != NONE)
_MISSED = (_ACCOUNT == NONE) & (_TRUTH != NONE)
_MISTAKEN = _SHOWN & (_ACCOUNT != _TRUTH)
_HIDDEN = _TRUTH == HIDDEN


@dataclass(frozen=True, eq=False)
class Witness:
    target: Target
    fit: FlexibleFit
    order: np.ndarray
    """[a, b, relation]: the log-likelihood of the answers on order."""
    links: np.ndarray
    """The same, of the other answers."""

    @property
    def cues(self) -> dict[str, np.ndarray]:
        """Each broadcasts to [a, b, account, truth]. None depends on the sample, or on `links`."""
        fit, misfit = self.fit, grade(self.target.misfit or 0)
        explained, needed = fit.explained.mean(), fit.needs | fit.needs.T
        size = np.clip(len(needed), _USUAL_SIZE, _MOST_SEEN)
        at_ends = np.add.outer(fit.explained, fit.explained) / 2
        support = np.arcsinh(fit.support)
        support = _by_truth(support, (support + support.T) / 2)
        # The flexible fit knows no hidden causes, so it can't speak for an arrow against one.
        that_way = np.where(_ACCOUNT == HIDDEN, _each(needed), _by_truth(fit.needs, 0 * needed))
        barred = (self.order < 0) | ~self.target.allowed
        return {
            "shown": _SHOWN,
            "shown: support": _SHOWN * support,
            "shown: needed that way": _SHOWN * that_way,
            "shown: misfit × explained": _SHOWN * misfit * explained,
            "shown: misfit × neighbours": _SHOWN * misfit * _each(np.log1p(1.0 * needed @ needed)),
            "shown: variables": _SHOWN * np.log(size / _USUAL_SIZE),
            "missed": _MISSED,
            "missed: support": _MISSED * support,
            "missed: found": _MISSED * _each(fit.found),
            "missed: closeness": _MISSED * _each(self._closeness),
            "missed: ordered": _MISSED * _each(barred[..., FORWARD] != barred[..., BACKWARD]),
            "missed: explained": _MISSED * explained,
            "missed: rows": _MISSED * np.log(self.target.evidence.rows / _USUAL_ROWS),
            "mistaken": _MISTAKEN,
            "mistaken: fit × explained": _MISTAKEN * (1 - misfit) * _each(at_ends),
            "hidden cause: missed": _MISSED & _HIDDEN,
            "hidden cause: misfit": _HIDDEN * misfit,
        }

    @property
    def offsets(self) -> np.ndarray:
        """[a, b, account, truth]: the log odds that have no weight to fit."""
        order = np.where(self.target.allowed, self.order, -np.inf)
        return order[:, :, None] - _MISSED * np.log(max(1, len(order) / _MOST_SEEN))

    @cached_property
    def truths(self) -> np.ndarray:
        """[a, b, account, truth]: the chance of the truth, given the account and the answers."""
        return np.exp(_normalised(self._log_joint))

    @cached_property
    def log_likelihoods(self) -> np.ndarray:
        """[a, b, account]: of the answers on that link."""
        logs = np.logaddexp.reduce(self._log_joint, axis=-1)
        return np.round(logs - logs.max(axis=-1, keepdims=True), 12)

    def trust(self, account: np.ndarray) -> Trust:
        """`account` is [a, b, relation]: its share of the graphs."""

        def right(chances: np.ndarray) -> float:
            same = chances.diagonal(axis1=2, axis2=3)[..., NONE + 1 :]
            return float(np.average(same, weights=account[..., NONE + 1 :] + 1e-12))

        now, at_first = right(self.truths), right(np.exp(self._log_chances))
        return Trust(self.target.evidence.rows, self.target.misfit or 0, now, at_first)

    @property
    def _closeness(self) -> np.ndarray:
        """[a, b]: their correlation, as a share of the closest that the lonelier of them has."""
        evidence = self.target.evidence
        sizes = np.sqrt(evidence.layout.ties(correlation(evidence.covariance)).clip(max=1))
        closest = sizes.max(axis=1).clip(min=_LEAST_CLOSEST)
        return sizes / np.minimum.outer(closest, closest)

    @cached_property
    def _log_chances(self) -> np.ndarray:
        """[a, b, account, truth]: before the answers on links."""
        weighted = (WEIGHTS[name] * cue for name, cue in self.cues.items())
        return _normalised(sum(weighted, self.offsets))

    @cached_property
    def _log_joint(self) -> np.ndarray:
        return self._log_chances + self.links[:, :, None]


def _each(pairs: np.ndarray) -> np.ndarray:
    """From [a, b], for any account and truth."""
    return pairs[..., None, None]


def _by_truth(arrows: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """From [cause, effect] for an arrow and [a, b] for a hidden cause, for any account."""
    return np.stack([0 * hidden, arrows, arrows.T, hidden], axis=-1)[:, :, None]


def _normalised(logs: np.ndarray) -> np.ndarray:
    logs = logs - logs.max(axis=-1, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis=-1, keepdims=True))
