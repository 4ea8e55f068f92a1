"""How far a flexible fit supports each cause of a variable, and which causes it may lack.

    judge = Judge.of(table)
    judge.support("y", {"a", "b"}).needs["a"]
    judge.gains("y", {"a", "b"})["c"]

A variable is regressed on lines, bends and products of its causes, by ridge. Each row's loss is its
squared error had it been left out, (e / (1 − h))², with h its leverage. Two sets of causes are
compared by the mean difference of those losses, in standard errors. For a straight link with even
noise, that is about half its t statistic.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.features.terms import ColumnTerms, terms_of
from core.regression.basis import products
from core.regression.encoding import standardised
from core.regression.learner import LEAST_PENALTY, best_penalties
from core.regression.least_squares import MOST_LEVERAGE, gram
from core.tables import Column, Table

MOST_BENT, MOST_INTERACTING = 12, 6
"""So many causes, the strongest, get bends and products. A fit's time grows with the square."""
TUNING_ROUNDS = 3
MOST_TRIED = 40
"""As further causes of one variable: those most correlated with what its causes leave."""

Family = tuple[str, frozenset[str]]
"""A variable and its causes."""


class Support(NamedTuple):
    explained: float
    """The share of the variable's variance that its causes predict, in rows left out."""
    needs: dict[str, float]
    """For each cause, how much the loss grows without it, in standard errors."""
    bent: float = 0
    """How much it grows without any bend or product, likewise."""


class _Fit(NamedTuple):
    terms: np.ndarray
    """X, as [row, term]."""
    made_of: np.ndarray
    """[term, 2]: the positions of its causes."""
    straight: np.ndarray
    """[term]"""
    inverse: np.ndarray
    """A = (XᵀX + Λ)⁻¹"""
    coefficients: np.ndarray
    reach: np.ndarray
    """XA"""
    errors: np.ndarray
    """[row, response]. A category has several responses."""
    leverage: np.ndarray

    @property
    def losses(self) -> np.ndarray:
        return _losses(self.errors, self.leverage)

    def losses_without(self, left_out: np.ndarray) -> np.ndarray:
        """By the inverse of a partitioned matrix, so nothing is fitted again."""
        reach = self.reach[:, left_out]
        shift = reach @ np.linalg.inv(self.inverse[np.ix_(left_out, left_out)])
        errors = self.errors + shift @ self.coefficients[left_out]
        return _losses(errors, self.leverage - _row_products(shift, reach))

    def losses_with(self, new: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """Likewise. `rest` is what the present terms leave of the `new` ones."""
        shift = rest @ np.linalg.inv(new.T @ rest + np.eye(new.shape[1]))
        errors = self.errors - shift @ (new.T @ self.errors)
        return _losses(errors, self.leverage + _row_products(shift, rest))


@dataclass(frozen=True, eq=False)
class Judge:
    """It depends on no knowledge, and remembers what it has found."""

    terms: dict[str, ColumnTerms]
    _supports: dict[Family, Support] = field(default_factory=dict)
    _gains: dict[Family, dict[str, float]] = field(default_factory=dict)

    @staticmethod
    def of(table: Table) -> "Judge":
        """The same columns get the same judge again."""
        return _judge_of(table.used)

    @property
    def rows(self) -> int:
        return max((len(terms.lines) for terms in self.terms.values()), default=0)

    @cached_property
    def _lines(self) -> np.ndarray:
        """[variable, row]"""
        return np.array([terms.lines[:, 0] for terms in self.terms.values()])

    @cached_property
    def _correlations(self) -> dict[str, dict[str, float]]:
        sizes = np.abs(self._lines @ self._lines.T / self.rows).tolist()
        rows = (dict(zip(self.terms, row, strict=True)) for row in sizes)
        return dict(zip(self.terms, rows, strict=True))

    def likeness(self, a: str, b: str) -> float:
        """The size of their correlation."""
        return self._correlations.get(a, {}).get(b, 0)

    def support(self, effect: str, causes: Iterable[str]) -> Support:
        """A cause that is not a column in use, or that is constant, is needed by 0."""
        family = effect, frozenset(causes)
        if family not in self._supports:
            self._supports[family] = self._find_support(*family)
        return self._supports[family]

    def gains(self, effect: str, causes: Iterable[str]) -> dict[str, float]:
        """How much the loss falls with each further cause that is tried, in standard errors."""
        family = effect, frozenset(causes)
        if family not in self._gains:
            self._gains[family] = self._find_gains(*family)
        return self._gains[family]

    def _find_support(self, effect: str, causes: frozenset[str]) -> Support:
        needs, known = dict.fromkeys(sorted(causes), 0.0), sorted(causes & self.terms.keys())
        if effect not in self.terms or not known:
            return Support(0, needs)
        fit = _fit(self.terms[effect], [self.terms[name] for name in known])
        losses = fit.losses
        for k, cause in enumerate(known):
            needs[cause] = _z_score(fit.losses_without((fit.made_of == k).any(axis=1)), losses)
        bent = _z_score(fit.losses_without(~fit.straight), losses)
        return Support(max(1 - float(losses.mean()), 0), needs, bent)

    def _find_gains(self, effect: str, causes: frozenset[str]) -> dict[str, float]:
        if effect not in self.terms or not self.terms.keys() - {effect, *causes}:
            return {}
        own = [self.terms[name] for name in sorted(causes & self.terms.keys())]
        fit = _fit(self.terms[effect], own)
        errors = np.zeros((self.rows, fit.errors.shape[1]))
        errors[self.terms[effect].seen] = fit.errors
        ties = dict(zip(self.terms, np.abs(self._lines @ errors).max(axis=1), strict=True))
        others = sorted(self.terms.keys() - {effect, *causes}, key=lambda x: (-ties[x], x))
        others = others[:MOST_TRIED]
        trials = [self.terms[name].trial for name in others]
        new = _side_by_side(trials, self.terms[effect].seen)
        rest = new - ((new.T @ fit.terms) @ fit.reach.T).T
        ends, losses = np.cumsum([trial.shape[1] for trial in trials])[:-1], fit.losses
        parts = zip(others, np.hsplit(new, ends), np.hsplit(rest, ends), strict=True)
        return {name: _z_score(losses, fit.losses_with(*part)) for name, *part in parts}


@lru_cache(maxsize=1)
def _judge_of(columns: tuple[Column, ...]) -> Judge:
    return Judge(terms_of(columns))


def _fit(effect: ColumnTerms, causes: Sequence[ColumnTerms]) -> _Fit:
    """Each cause's bends, and each pair's products, share a penalty. The lines have none."""
    target = standardised(effect.lines[effect.seen].T).T / np.sqrt(effect.lines.shape[1])
    ties = [np.abs(target.T @ cause.trial[effect.seen]).max() for cause in causes]
    strongest = np.argsort(np.negative(ties), kind="stable")
    blocks = [((-1, -1), np.ones((len(effect.lines), 1)))]
    blocks += [((k, k), cause.lines) for k, cause in enumerate(causes)]
    blocks += [((k, k), causes[k].bends) for k in strongest[:MOST_BENT]]
    for a, b in combinations(strongest[:MOST_INTERACTING], 2):
        blocks.append(((a, b), products(causes[a].factors, causes[b].factors)))
    groups = np.repeat(np.arange(len(blocks)), [block.shape[1] for _, block in blocks])
    made_of, straight = np.array([ends for ends, _ in blocks])[groups], groups <= len(causes)
    terms = _side_by_side([block for _, block in blocks], effect.seen)

    squares, along, penalties = gram(terms), terms.T @ target, np.ones(len(groups))
    for _ in range(TUNING_ROUNDS + 1):
        penalties[straight] = LEAST_PENALTY
        inverse = np.linalg.inv(squares + np.diag(penalties))
        coefficients = inverse @ along
        errors = target - terms @ coefficients
        freedom = 1 - penalties * inverse.diagonal()
        noise = (errors**2).sum() / max(len(terms) - freedom.sum(), 1)
        penalties = best_penalties(groups, freedom, (coefficients**2).sum(axis=1), noise)
    reach = (inverse @ terms.T).T
    leverage = _row_products(reach, terms)
    return _Fit(terms, made_of, straight, inverse, coefficients, reach, errors, leverage)


def _side_by_side(blocks: Sequence[np.ndarray], rows: np.ndarray | slice) -> np.ndarray:
    """With each column in one piece, which makes taking some of them quick."""
    return np.asfortranarray(np.vstack([block.T for block in blocks]).T[rows])


def _row_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def _losses(errors: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    return _row_products(errors, errors) / (1 - leverage.clip(max=MOST_LEVERAGE)) ** 2


def _z_score(worse: np.ndarray, better: np.ndarray) -> float:
    """An idle term moves the total loss by σ²(χ² − 2), so the variance of a few is always added."""
    differences, noise = worse - better, max(float(better.mean()), 1e-12)
    return float(differences.sum() / np.sqrt(len(differences) * differences.var() + 8 * noise**2))
