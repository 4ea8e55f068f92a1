"""How far a flexible fit supports each cause of a variable, and which causes it may lack.

    judge = Judge.of(table)
    judge.support("y", {"a", "b"}).needs["a"]
    judge.missed("y", graph)

A variable is regressed on lines, bends and products of its causes, by ridge. Each row's loss is its
squared error had it been left out, (e / (1 − h))², with h its leverage. Two sets of causes are
compared by the mean difference of those losses, in standard errors.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from core.features.covariance import impute
from core.features.transforms import choose_transforms, transformed
from core.graph import Graph
from core.regression.basis import Spline, products
from core.regression.encoding import features_of, normal_scores, owners, standardised
from core.regression.least_squares import MOST_LEVERAGE, gram, orthonormal
from core.tables import Column, Kind, Table

MOST_ROWS = 3000
KNOTS = 9
MOST_INTERACTING = 8
TUNING_ROUNDS = 3


class Support(NamedTuple):
    explained: float
    """The share of the variable's variance that its causes predict, in rows left out."""
    needs: dict[str, float]
    """For each cause, how much the loss grows without it, in standard errors."""


class _Terms(NamedTuple):
    """One variable's columns, each as [row, term]."""

    lines: np.ndarray
    bends: np.ndarray
    factors: np.ndarray
    """Bounded, so that no outlier can pass for an interaction."""
    seen: np.ndarray


class _Fit(NamedTuple):
    terms: np.ndarray
    made_of: np.ndarray
    inverse: np.ndarray
    coefficients: np.ndarray
    reach: np.ndarray
    errors: np.ndarray
    leverage: np.ndarray


@dataclass(frozen=True, eq=False)
class Judge:
    """It depends on no knowledge, and remembers its fits. So keep it while the answers change."""

    terms: dict[str, _Terms]
    _supports: dict[tuple[str, frozenset[str]], Support] = field(default_factory=dict)
    _gains: dict[tuple[str, frozenset[str]], dict[str, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table) -> Self:
        columns = sorted((c for c in table.used if c.varies), key=lambda column: column.name)
        rows, transforms = _thinned(columns), choose_transforms(columns)
        features = [
            transformed(feature[rows], transforms[c.name])
            if c.name in transforms
            else feature[rows]
            for c in columns
            for feature in features_of(c)
        ]
        filled, owner = impute(features, np.random.default_rng(0)), owners(columns)
        return cls(
            {
                c.name: _terms_of(c, filled[:, owner == k], ~np.isnan(c.values[rows]))
                for k, c in enumerate(columns)
            }
        )

    def support(self, effect: str, causes: Iterable[str]) -> Support:
        """A cause that is not a column in use, or that is constant, is needed by 0."""
        key = effect, frozenset(causes)
        if key not in self._supports:
            self._supports[key] = self._support(*key)
        return self._supports[key]

    def gains(self, effect: str, causes: Iterable[str]) -> dict[str, float]:
        """For each other variable, how much the loss falls with it, in standard errors."""
        key = effect, frozenset(causes)
        if key not in self._gains:
            self._gains[key] = self._gain(*key)
        return self._gains[key]

    def missed(self, effect: str, graph: Graph, allowed: Collection[str]) -> dict[str, float]:
        """The `allowed` variables that are not causes in the graph, the likeliest first.

        Each has a score that can be compared between effects. Leave out of `allowed` whatever
        was denied or would close a cycle.
        """
        causes = graph.names(graph.parents[graph.index[effect]])
        gains, alone = self.gains(effect, causes), self.gains(effect, ())
        scores = {
            name: max(gains.get(name, 0), 0) + max(alone.get(name, 0), 0) ** 0.25
            for name in sorted(set(allowed) - {effect, *causes})
        }
        return dict(sorted(scores.items(), key=lambda item: -item[1]))

    def _support(self, effect: str, causes: frozenset[str]) -> Support:
        needs = dict.fromkeys(sorted(causes), 0.0)
        if effect not in self.terms:
            return Support(0, needs)
        known = sorted(causes & self.terms.keys())
        fit = self._fit(effect, known)
        losses = _losses(fit.errors, fit.leverage)
        for k, cause in enumerate(known):
            own = (fit.made_of == k).any(axis=1)
            shift = fit.reach[:, own] @ np.linalg.inv(fit.inverse[np.ix_(own, own)])
            errors = fit.errors + shift @ fit.coefficients[own]
            leverage = fit.leverage - (shift * fit.reach[:, own]).sum(axis=1)
            needs[cause] = _z_score(_losses(errors, leverage), losses)
        return Support(max(1 - float(losses.mean()), 0), needs)

    def _gain(self, effect: str, causes: frozenset[str]) -> dict[str, float]:
        if effect not in self.terms:
            return {}
        fit, seen = self._fit(effect, sorted(causes & self.terms.keys())), self.terms[effect].seen
        losses, gains = _losses(fit.errors, fit.leverage), {}
        for name in sorted(self.terms.keys() - {effect, *causes}):
            new = np.hstack([self.terms[name].lines, self.terms[name].bends[:, :2]])[seen]
            rest = new - fit.reach @ (fit.terms.T @ new)
            shift = rest @ np.linalg.inv(new.T @ rest + np.eye(new.shape[1]))
            errors = fit.errors - shift @ (new.T @ fit.errors)
            gains[name] = _z_score(losses, _losses(errors, fit.leverage + (shift * rest).sum(1)))
        return gains

    def _fit(self, effect: str, causes: list[str]) -> _Fit:
        seen, own = self.terms[effect].seen, [self.terms[name] for name in causes]
        target = standardised(self.terms[effect].lines[seen].T).T
        target /= np.sqrt(target.shape[1])
        blocks = [((-1, -1), np.ones((len(seen), 1)))]
        blocks += [((k, k), each.lines) for k, each in enumerate(own)]
        free = sum(block.shape[1] for _, block in blocks)
        blocks += [((k, k), each.bends) for k, each in enumerate(own)]
        strongest = np.argsort([-np.abs(each.lines[seen].T @ target).max() for each in own])
        for a, b in combinations(strongest[:MOST_INTERACTING], 2):
            blocks.append(((a, b), products(own[a].factors, own[b].factors)))
        widths = [block.shape[1] for _, block in blocks]
        made_of = np.repeat([ends for ends, _ in blocks], widths, axis=0)
        groups = np.repeat(np.arange(len(blocks)), widths)
        terms = np.hstack([block for _, block in blocks])[seen]
        squares, ties = gram(terms), terms.T @ target
        penalties = np.ones(len(groups))
        for _ in range(TUNING_ROUNDS + 1):
            penalties[:free] = 1e-3
            inverse = np.linalg.inv(squares + np.diag(penalties))
            coefficients = inverse @ ties
            freedom = 1 - penalties * inverse.diagonal()
            errors = target - terms @ coefficients
            noise = (errors**2).sum() / max(len(terms) - freedom.sum(), 1)
            spent, size = (np.bincount(groups, x) for x in (freedom, (coefficients**2).sum(axis=1)))
            penalties = (noise * spent / size.clip(min=1e-100))[groups].clip(1e-3, 1e7)
        reach = terms @ inverse
        return _Fit(terms, made_of, inverse, coefficients, reach, errors, (reach * terms).sum(1))


def _thinned(columns: list[Column]) -> np.ndarray:
    """Rows chosen by their content, so that their order in the file can't matter."""
    keys = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + column.values.view(np.uint64)
        keys ^= keys >> np.uint64(32)
    order = np.argsort(keys)
    return order[np.linspace(0, len(order) - 1, min(len(order), MOST_ROWS)).round().astype(int)]


def _terms_of(column: Column, values: np.ndarray, seen: np.ndarray) -> _Terms:
    lines = standardised(values.T).T
    if column.kind is not Kind.CONTINUOUS:
        return _Terms(lines, lines[:, :0], lines[:, :2], seen)
    line, rows = lines[:, 0], len(lines)
    curves = Spline.at_quantiles(line, KNOTS, 2)(line)
    curves -= curves.mean(axis=0) + lines * (line @ curves) / rows
    bends = orthonormal(curves, rows)[:, ::-1] * np.sqrt(rows)
    level = np.tanh(normal_scores(line) / 2)
    return _Terms(lines, bends, standardised(np.array([level, level**2])).T, seen)


def _losses(errors: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    return (errors**2).sum(axis=1) / (1 - leverage.clip(max=MOST_LEVERAGE)) ** 2


def _z_score(without: np.ndarray, with_it: np.ndarray) -> float:
    """An idle term moves the total by σ²(χ² − 2), so that much variance is always allowed for."""
    differences, noise = without - with_it, max(float(with_it.mean()), 1e-12)
    return float(differences.sum() / np.sqrt(len(differences) * differences.var() + 8 * noise**2))
