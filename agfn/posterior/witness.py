"""The data as a witness that can be wrong, as the expert can.

A sampled graph is the data's account. On each pair the truth may differ from it, with log odds
against "no link" that are a weighted sum of cues. The answers on links then shift those odds for
the table as a whole, and for each variable.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agfn.posterior.logit import Logit, softmax
from agfn.posterior.misfit import grade
from agfn.posterior.results import Trust
from agfn.space import BACKWARD, FORWARD, HIDDEN, NONE, RELATIONS
from agfn.target import FlexibleFit, Target

WEIGHTS: Mapping[str, float] = {
    "shown": 5.1,
    "shown: misfit": -5.5,
    "shown: needed that way": 3.5,
    "right: misfit × neighbours": -2.8,
    "turned": -5.2,
    "hidden for an arrow": -2.0,
    "arrow for a hidden cause": 0.8,
    "arrow for a hidden cause: explained": -4.9,
    "missed": -4.7,
    "missed: misfit": 1.9,
    "missed: needed": 2.7,
    "missed: ordered": 1.0,
    "missed: hidden": -5.8,
}
"""Fitted by `benchmarks/witness.py`, on simulated tables and three public ones."""
TABLE_SPREAD, VARIABLE_SPREAD = 0.6, 1.2
"""The standard deviations of the shifts, before any answer."""
_STEPS = 6
_USUAL_SIZE = 16
"""Past so many variables, each is taken to have no more missed links."""

# Each is [account, truth].
_ACCOUNT, _TRUTH = np.indices((RELATIONS, RELATIONS))
_SHOWN = (_ACCOUNT != NONE) & (_TRUTH != NONE)
_MISSED = (_ACCOUNT == NONE) & (_TRUTH != NONE)
_RIGHT = _SHOWN & (_ACCOUNT == _TRUTH)
_HIDDEN_FOR_ARROW = _SHOWN & ~_RIGHT & (_TRUTH == HIDDEN)
_ARROW_FOR_HIDDEN = _SHOWN & ~_RIGHT & (_ACCOUNT == HIDDEN)
_TURNED = _SHOWN & ~_RIGHT & ~_HIDDEN_FOR_ARROW & ~_ARROW_FOR_HIDDEN


@dataclass(frozen=True, eq=False)
class Witness:
    target: Target
    fit: FlexibleFit
    account: np.ndarray
    """[a, b, relation]: its share of the graphs, leaving aside the answers on that link."""
    order: np.ndarray
    """[a, b, relation]: the log-likelihood of the answers on order."""
    links: np.ndarray
    """The same, of the other answers."""

    @cached_property
    def cues(self) -> dict[str, np.ndarray]:
        """Each broadcasts to [a, b, account, truth]."""
        misfit = grade(self.target.misfit or 0)
        needs = self.fit.needs
        needed = (needs | needs.T)[..., None, None]
        that_way = np.stack([0 * needs, needs, needs.T, 0 * needs], axis=-1)[:, :, None]
        # The second opinion knows no hidden causes, so it can't speak for an arrow against one.
        that_way = np.where(_ACCOUNT == HIDDEN, needed, that_way)
        explained = np.add.outer(self.fit.explained, self.fit.explained) / 2
        linked = self.account[..., NONE + 1 :].sum(axis=-1)
        neighbours = np.log1p(linked @ linked)
        ordered = self.order[..., FORWARD] != self.order[..., BACKWARD]
        ordered |= self.target.allowed[..., FORWARD] != self.target.allowed[..., BACKWARD]
        return {
            "shown": _SHOWN,
            "shown: misfit": _SHOWN * misfit,
            "shown: needed that way": _SHOWN * that_way,
            "right: misfit × neighbours": _RIGHT * misfit * neighbours[..., None, None],
            "turned": _TURNED,
            "hidden for an arrow": _HIDDEN_FOR_ARROW,
            "arrow for a hidden cause": _ARROW_FOR_HIDDEN,
            "arrow for a hidden cause: explained": _ARROW_FOR_HIDDEN * explained[..., None, None],
            "missed": _MISSED,
            "missed: misfit": _MISSED * misfit,
            "missed: needed": _MISSED * needed,
            "missed: ordered": _MISSED * ordered[..., None, None],
            "missed: hidden": _MISSED & (_TRUTH == HIDDEN),
        }

    @cached_property
    def offsets(self) -> np.ndarray:
        """[a, b, account, truth]: the log odds that have no weight to fit."""
        order = np.where(self.target.allowed, self.order, -np.inf)
        return order[:, :, None] - _MISSED * np.log(max(1, len(order) / _USUAL_SIZE))

    @cached_property
    def truths(self) -> np.ndarray:
        """[a, b, account, truth]: the chance of the truth, given the account and the answers."""
        chances = softmax(self._log_odds + self._shifts)
        # The graphs are already weighted by a link's own answers, which must not count twice.
        pooled = (self.account[:, :, None] @ chances) * self._said[:, :, None]
        pooled /= pooled.sum(axis=-1, keepdims=True).clip(min=1e-300)
        return np.where(self.links.any(axis=-1)[..., None, None], pooled, chances)

    @property
    def trust(self) -> Trust:
        def right(log_odds: np.ndarray) -> float:
            chances = softmax(log_odds).diagonal(axis1=2, axis2=3)[..., NONE + 1 :]
            return float(np.average(chances, weights=self.account[..., NONE + 1 :] + 1e-12))

        now, at_first = right(self._log_odds + self._shifts), right(self._log_odds)
        return Trust(self.target.evidence.rows, self.target.misfit or 0, now, at_first)

    @cached_property
    def _log_odds(self) -> np.ndarray:
        return sum((WEIGHTS[name] * cue for name, cue in self.cues.items()), self.offsets)

    @cached_property
    def _said(self) -> np.ndarray:
        """[a, b, truth]. The knowledge wins over an answer that it rules out, however certain."""
        return softmax(np.where(self.target.allowed, self.links, -np.inf))

    @cached_property
    def _shifts(self) -> np.ndarray:
        """[a, b, account, truth]: random effects of the table and of each end, at their mode.

        So a denial counts most against the other links of its own variables, and a variable with
        one missed link is suspected of more.
        """
        size, kinds = len(self.links), np.stack([_RIGHT, _MISSED], axis=-1)
        ends = VARIABLE_SPREAD * (np.eye(size)[:, None] + np.eye(size))
        loadings = np.dstack([ends, np.full((size, size), TABLE_SPREAD)])
        asked = np.triu(self.links.any(axis=-1), 1)
        cues = np.einsum("gtk,pv->pgtvk", kinds, loadings[asked])
        cues = cues.reshape(*cues.shape[:3], 2 * (size + 1))
        logit = Logit(cues, self._log_odds[asked], self.account[asked], self._said[asked])
        effects = logit.fitted(spread=1, steps=_STEPS)
        shifts = loadings @ effects.reshape(size + 1, 2)
        # A pair's own answers are weighed by Bayes' rule, so its shifts are from the others'.
        others = logit.left_out(effects, spread=1).reshape(-1, size + 1, 2)
        shifts[asked] = shifts.swapaxes(0, 1)[asked] = (loadings[asked, None] @ others)[:, 0]
        return np.einsum("gtk,abk->abgt", kinds, shifts)
