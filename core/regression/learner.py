"""A generalised additive model of a mean or a chance, which finds its own form.

    model = learn(Examples(inputs, target))
    model.predict(new_inputs)

It minimises deviance + Σ λ_g |b_g|² over the terms of a `Basis`, with the identity or the logit
link. Each group's λ maximises the marginal likelihood, by the Fellner–Schall update (Wood and
Fasiolo): λ_g = dispersion × (the group's degrees of freedom) / |b_g|².

Splines and products go first. Steps are then sought in the residuals, and all terms are fitted
together, so that a jump is not blurred by the curve that first stood in for it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.regression.basis import FREE, LINES, MOST_INTERACTING, STEPS, Basis
from core.regression.least_squares import gram, influence
from core.regression.steps import LEAST_ROWS, StepFinder

FIRST_PENALTY = 10.0
"""A penalty weighs as much as so many rows. Splines and steps have small terms, and start at 1."""
LEAST_PENALTY, MOST_PENALTY = 1e-3, 1e7
"""As good as none, and as good as leaving the terms out."""
LEAST_CHANCE_PENALTY = 0.02
"""Where an input tells the groups apart, only the penalty keeps its slope finite."""
LINE_PENALTY = 1.0
"""On a line that is to be left free. It weighs as much as one row."""
DOUBT_PENALTY = 100.0
"""A term that was shrunk away may yet be there, so its error is found with no more than this."""
TUNING_ROUNDS, MOST_NEWTON_STEPS, MOST_SEARCHES = 5, 12, 4
"""Bounds on the time of a fit. Predictions are flat in λ near its best, so a rough one will do."""
CONVERGED = 0.5
"""A Newton step that gains less deviance than this, half what an idle term does, is the last."""
LEAST_NOISE = 1e-6
"""Less than this share of the variance is not worth explaining."""


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: np.ndarray
    """[row, feature], standardised and without gaps, as from `encode`."""
    target: np.ndarray
    """It varies. If it is only 0 and 1, its chance is modelled."""
    weights: np.ndarray | float = 1.0
    """How many rows each counts for. Sampling weights have a mean of 1."""
    design_effect: float = 1.0
    """How many times weights and clusters inflate a variance."""

    @cached_property
    def chance(self) -> bool:
        return bool(((self.target == 0) | (self.target == 1)).all())


@dataclass(frozen=True, eq=False)
class Model:
    basis: Basis
    coefficients: np.ndarray
    """[term], or [term, fold] once cross-fitted."""
    penalties: np.ndarray
    chance: bool
    centre: float
    """What is added to the terms on the scale of the link: the fit with no inputs."""

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """E[target | inputs]: [row], or [row, fold] once cross-fitted."""
        return self.mean(self.basis.terms(inputs) @ self.coefficients)

    def mean(self, totals: np.ndarray) -> np.ndarray:
        """E[target], from the terms times their coefficients."""
        return _expit(self.centre + totals) if self.chance else self.centre + totals

    def cross_fitted(self, examples: Examples, folds: np.ndarray, count: int) -> Self:
        """The same terms and penalties, fitted without each fold.

        Each is one Newton step from the fit on all rows. That is exact for a mean, and close for a
        chance, and all folds together cost one pass over the rows.
        """
        terms = self.basis.terms(examples.inputs)
        model = _converged(self, terms, examples) if self.chance else self
        slopes, curvatures = _derivatives(model, terms, examples)
        parts = [(terms[folds == fold], folds == fold) for fold in range(count)]
        grams = np.array([gram(own, curvatures[rows]) for own, rows in parts])
        scores = np.array([slopes[rows] @ own for own, rows in parts])
        hessians = grams.sum(axis=0) - grams + np.diag(model.penalties)
        gradients = scores.sum(axis=0) - scores - model.penalties * model.coefficients
        steps = np.linalg.solve(hessians, gradients[..., None])[..., 0]
        return replace(self, coefficients=(model.coefficients + steps).T)

    def with_free_lines(self, examples: Examples) -> Self:
        """Fitted again with each input's line all but unshrunk, so that a faint cause counts."""
        lines = self.basis.groups()[0] == LINES
        penalties = np.where(lines, self.penalties.clip(max=LINE_PENALTY), self.penalties)
        terms = self.basis.terms(examples.inputs)
        freed = _converged(replace(self, penalties=penalties), terms, examples)
        return replace(self, penalties=penalties, coefficients=freed.coefficients)

    def errors(
        self,
        examples: Examples,
        clusters: np.ndarray | None,
        multipliers: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """[term, draw]: by how much the coefficients may be off.

        Their covariance is H⁻¹ (Σ s sᵀ + dispersion × Λ) H⁻¹, with s each cluster's score. The
        first part is the sandwich, drawn with the standard normal `multipliers` [row, draw], which
        a cluster's rows share. The second is the bias of shrinking (Wahba; Marra and Wood).
        """
        terms = self.basis.terms(examples.inputs)
        slopes, curvatures = _derivatives(self, terms, examples)
        if self.chance and clusters is None:  # A group with no events shows no spread of its own.
            slopes = np.sqrt(examples.weights * curvatures)
        curvatures, penalties = curvatures.clip(min=1e-12), self.penalties.clip(max=DOUBT_PENALTY)
        root = np.linalg.inv(np.linalg.cholesky(gram(terms, curvatures) + np.diag(penalties))).T
        sampling = influence(terms, slopes / curvatures, curvatures, clusters, root).T @ multipliers
        dispersion = 1 if self.chance else _deviance(self, terms, examples) / len(terms)
        dispersion *= examples.design_effect
        prior = np.sqrt(dispersion * penalties)[:, None] * rng.normal(size=sampling.shape)
        return sampling + root @ (root.T @ prior)


def learn(examples: Examples, arms: int = 0) -> Model:
    """The last `arms` inputs indicate a cause's levels. They are never shrunk."""
    mean = float(np.mean(examples.weights * examples.target) / np.mean(examples.weights))
    centre = float(np.log(mean / (1 - mean))) if examples.chance else mean
    basis = Basis.additive(examples.inputs, arms)
    empty = Model(basis, np.zeros(0), np.zeros(0), examples.chance, centre)
    model, terms = _tuned(empty, basis, examples)
    sources = basis.groups()[1]
    parts = (terms[:, sources == k] @ model.coefficients[sources == k] for k in range(basis.inputs))
    importance = np.array([part.std() for part in parts])[: basis.inputs - arms]
    ranked = np.argsort(-importance, kind="stable").tolist()
    if (basis := basis.interacting(ranked)).pairs:
        model, terms = _tuned(model, basis, examples)
    if len(terms) < 2 * LEAST_ROWS or not basis.inputs:
        return model
    leading = [*ranked[:MOST_INTERACTING], *range(len(ranked), basis.inputs)]
    finder, floor = StepFinder(examples.inputs, leading), LEAST_NOISE * examples.target.var()
    for _ in range(MOST_SEARCHES):
        slopes = _derivatives(model, terms, examples)[0]
        if not (steps := finder.find(slopes, examples.design_effect * max(slopes.var(), floor))):
            break
        model, terms = _tuned(model, model.basis.with_steps(steps), examples)
    return model


def best_penalties(
    groups: np.ndarray, freedom: np.ndarray, squares: np.ndarray, dispersion: float
) -> np.ndarray:
    """One Fellner–Schall update, from each term's degrees of freedom and squared coefficient."""
    spent, size = np.bincount(groups, freedom), np.bincount(groups, squares)
    return (dispersion * spent / size.clip(min=1e-100))[groups].clip(LEAST_PENALTY, MOST_PENALTY)


def _tuned(model: Model, basis: Basis, examples: Examples) -> tuple[Model, np.ndarray]:
    """The model on a basis that has more terms, with its penalties tuned again. And the terms."""
    terms, groups = basis.terms(examples.inputs), basis.groups()[0]
    penalties = np.select([groups == FREE, groups < STEPS], [LEAST_PENALTY, FIRST_PENALTY], 1.0)
    penalties[: len(model.penalties)] = model.penalties
    start = np.pad(model.coefficients, (0, len(groups) - len(model.coefficients)))
    model, products = replace(model, basis=basis, coefficients=start, penalties=penalties), None
    least = LEAST_CHANCE_PENALTY if model.chance else LEAST_PENALTY
    for _ in range(TUNING_ROUNDS):
        slopes, curvatures = _derivatives(model, terms, examples)
        if products is None or model.chance:
            products = gram(terms, curvatures)
        inverse = np.linalg.inv(products + np.diag(model.penalties))
        step = inverse @ (slopes @ terms - model.penalties * model.coefficients)
        model = _stepped(model, step, terms, examples)
        freedom = 1 - model.penalties * inverse.diagonal()
        dispersion = examples.design_effect
        if not model.chance:
            spare = max(len(terms) - freedom.sum(), 1)
            dispersion *= _deviance(model, terms, examples) / spare
        best = best_penalties(groups, freedom, model.coefficients**2, dispersion).clip(min=least)
        model = replace(model, penalties=np.where(groups == FREE, LEAST_PENALTY, best))
    return _converged(model, terms, examples, products), terms


def _converged(
    model: Model, terms: np.ndarray, examples: Examples, products: np.ndarray | None = None
) -> Model:
    """By Newton's method, whose first step uses the Gram matrix `products` if it is known."""
    for _ in range(MOST_NEWTON_STEPS if model.chance else 1):
        slopes, curvatures = _derivatives(model, terms, examples)
        products = gram(terms, curvatures) if products is None else products
        gradient = slopes @ terms - model.penalties * model.coefficients
        step = np.linalg.solve(products + np.diag(model.penalties), gradient)
        model, products = _stepped(model, step, terms, examples), None
        if step @ gradient < CONVERGED:
            break
    return model


def _stepped(model: Model, step: np.ndarray, terms: np.ndarray, examples: Examples) -> Model:
    """A Newton step, halved until it helps: on the chance of a rare event it can overshoot."""

    def loss(each: Model) -> float:
        return _deviance(each, terms, examples) + each.penalties @ each.coefficients**2

    moved = replace(model, coefficients=model.coefficients + step)
    if model.chance and loss(moved) > loss(model):
        return _stepped(model, step / 2, terms, examples)
    return moved


def _derivatives(model: Model, terms: np.ndarray, examples: Examples) -> tuple[np.ndarray, ...]:
    """For each row, the slope and the curvature of its weighted log-likelihood."""
    linked = model.centre + terms @ model.coefficients
    fitted = _expit(linked) if model.chance else linked
    variances = fitted * (1 - fitted) if model.chance else np.ones(len(terms))
    return examples.weights * (examples.target - fitted), examples.weights * variances


def _deviance(model: Model, terms: np.ndarray, examples: Examples) -> float:
    linked = model.centre + terms @ model.coefficients
    return float(np.sum(examples.weights * _deviances(linked, examples)))


def _deviances(linked: np.ndarray, examples: Examples) -> np.ndarray:
    if examples.chance:
        return 2 * (np.logaddexp(0, linked) - examples.target * linked)
    return (examples.target - linked) ** 2


def _expit(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
