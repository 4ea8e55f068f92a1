"""The data as a witness that can be wrong, as the expert can.

The sampler's graph is the data's account. For each pair, the true relation may differ from it: the
data may have missed a link, invented one, or turned one the wrong way. An answer speaks of the
truth, so its likelihood under an account is a sum over what the truth may be.
"""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from agfn.score.evidence import Evidence
from agfn.space import HIDDEN, NONE
from core.features import correlation

LINKS = np.array([0, 0.44, 0.44, 0.12])
"""How a link that the data has missed or mistaken is likely to run, by relation."""
_LINKS_A_PATH = 1.5
"""About so many must be right for a path to be."""
_STEPS = np.arange(-2, 4.5, 1.5)
"""How far the log odds of each error may lie from where they start."""
_SPREAD = 1.3
"""The standard deviation of that."""

_LEAST_TRACE, _FULL_TRACE = 0.01, 0.15
"""Between these, the odds of a missed link grow about as the pair's partial correlation does."""
_EVENNESS = 1.0
"""The shape of the gamma prior on how prone each variable is to have its links missed."""

NAMED_LINK_PRICE = 10.0
"""The most that a link which an expert has asserted pays in edge penalty.

The full penalty guards a search among all pairs. One that has been named needs less: at this
price, an expert who is fairly sure is believed once the data leans 1.8 standard errors their way.
"""
_FAIRLY_SURE = math.log(0.9 / (0.1 / 3))
_HALF_TRUSTED = 0.05
"""The misfit at which each chance of error is half way to its worst."""
_HIDDEN_DISCOUNT = 8


def hidden_cause_prior(misfit: float) -> np.ndarray:
    """[relation]: log weights. What the model misses readily passes for a hidden cause."""
    prior = np.zeros(len(LINKS))
    prior[HIDDEN] = -math.log1p(_HIDDEN_DISCOUNT * _grade(misfit))
    return prior


def traces(evidence: Evidence, account: np.ndarray) -> np.ndarray:
    """[a, b]: a link that is too faint to be shown still leaves a partial correlation.

    These multiply the odds of a missed link, and average 1 over the pairs that show none.
    """
    responses = slice(evidence.layout.responses)
    partial = correlation(np.linalg.inv(evidence.covariance[responses, responses]))
    sizes = np.sqrt(evidence.layout.ties(partial)).clip(_LEAST_TRACE, _FULL_TRACE)
    unlinked = (account[..., NONE] + 1e-9) * (1 - np.eye(len(sizes)))
    return sizes / np.average(sizes, weights=unlinked)


def _grade(misfit: float) -> float:
    """From 0 in a table that fits, towards 1."""
    return misfit / (misfit + _HALF_TRUSTED)


class Errors(NamedTuple):
    """The chances that the data's account of a pair is wrong."""

    missed: float
    """That it shows no link, and there is one."""
    invented: float
    """That it shows a link, and there is none."""
    turned: float
    """That it shows a link, which runs another way."""

    @classmethod
    def expected(cls, misfit: float, size: int) -> Self:
        """Before any answer. Among more variables, fewer of the pairs are linked.

        The figures are about the rates seen on simulated tables and on Sachs's.
        """
        grade = _grade(misfit)
        return cls(
            missed=min(0.3, (0.03 + 3.6 * grade) / size),
            invented=0.003 + 0.18 * grade,
            turned=0.005 + 0.47 * grade,
        )

    @property
    def right(self) -> float:
        """The chance that a link which it shows is there, and runs that way."""
        return (1 - self.invented) * (1 - self.turned)

    def confusion(self) -> np.ndarray:
        """[the data's relation, the true one]"""
        others = LINKS * (1 - np.eye(len(LINKS)))
        chances = self.turned * others / others.sum(axis=1, keepdims=True)
        chances += (1 - self.turned) * np.eye(len(LINKS))
        chances *= 1 - self.invented
        chances[:, NONE] = self.invented
        chances[NONE] = self.missed * LINKS
        chances[NONE, NONE] = 1 - self.missed
        return chances


@dataclass(frozen=True, eq=False)
class Witness:
    errors: Errors
    allowed: np.ndarray
    """[a, b, relation]: whether the knowledge permits it."""
    blindness: np.ndarray | float = 1.0
    """[a, b]: what the odds that it has missed a link are multiplied by."""

    def judged(self, account: np.ndarray, said: np.ndarray) -> Self:
        """With each chance of error weighed by how well it predicts the answers.

        Both are [a, b, relation]: `account` is its probability without that pair's own answers, and
        `said` their log-likelihood.
        """
        start, asked = self.errors, np.triu(said.any(axis=-1), 1)
        if not asked.any():
            return self
        steps = np.array(list(product(_STEPS, repeat=len(start))))
        odds = np.exp(steps) * start / (1 - np.array(start))
        candidates = odds / (1 + odds)
        confusions = np.array([Errors(*each).confusion() for each in candidates])
        truths = account[asked] @ confusions * self.allowed[asked]
        predicted = (truths * np.exp(said[asked])).sum(axis=-1) / truths.sum(axis=-1)
        prior = -(steps**2).sum(axis=1) / (2 * _SPREAD**2)
        posterior = prior + np.log(predicted.clip(min=1e-300)).sum(axis=1)
        # As a ratio to the prior's own mean, so that answers which say nothing move nothing.
        after, before = (
            np.average(odds, axis=0, weights=np.exp(logs - logs.max()))
            for logs in (posterior, prior)
        )
        odds = after / before * start / (1 - np.array(start))
        even = replace(self, errors=Errors(*(odds / (1 + odds)).tolist()))
        return replace(even, blindness=self.blindness * even._blind_spots(account, said))

    def _blind_spots(self, account: np.ndarray, said: np.ndarray) -> np.ndarray:
        """A variable that the model fits badly has many of its links missed, and not just one.

        So at each end of a pair, the misses that the other answers reveal are set against those
        that were expected.
        """

        def missed(answers: np.ndarray) -> np.ndarray:
            chances = account[..., None] * self.joint(answers)
            total = chances.sum(axis=(2, 3)).clip(min=1e-300)
            own = chances[:, :, NONE, NONE + 1 :].sum(axis=-1) / total * said.any(axis=-1)
            return _EVENNESS + own.sum(axis=1, keepdims=True) - own

        proneness = missed(said) / missed(np.zeros_like(said))
        return proneness * proneness.T

    @property
    def doubt(self) -> float:
        """The chance that it is wrong about whether one variable leads to another."""
        return min(0.5, _LINKS_A_PATH * (1 - self.errors.right))

    def joint(self, said: np.ndarray) -> np.ndarray:
        """[a, b, the data's relation, the true one]: the chance of the truth and the answers."""
        truths = self.errors.confusion() * self.allowed[:, :, None]
        truths[:, :, NONE, NONE + 1 :] *= np.asarray(self.blindness)[..., None]
        return truths / truths.sum(axis=-1, keepdims=True) * np.exp(said)[:, :, None]

    def log_likelihoods(self, said: np.ndarray, penalty: float) -> np.ndarray:
        """[a, b, the data's relation]: of the answers, given what an edge costs in the score."""
        table = np.log(self.joint(said).sum(axis=-1).clip(min=1e-300))
        asserted = ((said - said[..., [NONE]]) / _FAIRLY_SURE).clip(0, 1)
        table += asserted * max(0, penalty - NAMED_LINK_PRICE) / 2
        return np.round(table - table.max(axis=-1, keepdims=True), 12)
