"""A penalised additive model of a mean or a chance, which finds its own form.

Smooth terms go first, since steps need many rows to follow a trend, and what they leave of one is
read as an effect. Steps are then sought in what is left. They join the other terms and all are
fitted together, so a jump is not blurred by the curve that first stood in for it. Each
group of terms is shrunk as far as the marginal likelihood says (the Fellner–Schall update).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, logit

from core.effects.basis import BENDS, FREE, MOST_INTERACTING, STEPS, Basis
from core.effects.steps import StepFinder

FIRST_PENALTY = 10.0
LEAST_PENALTY, MOST_PENALTY = 1e-3, 1e7
LEAST_CHANCE_PENALTY = 0.02
"""Where a covariate tells the groups apart, only the penalty keeps its slope finite."""
TUNING_ROUNDS = 5
MOST_NEWTON_STEPS = 12
CONVERGED = 0.5
"""A Newton step that gains less deviance than this is the last."""
MOST_SEARCHES = 4
LEAST_SEARCH_ROWS = 200
LEAST_NOISE = 1e-6
"""Less than this share of the variance is not worth explaining."""


@dataclass(frozen=True, eq=False)
class Training:
    inputs: np.ndarray
    target: np.ndarray
    """Standardised, or 0 and 1 for a chance."""
    weights: np.ndarray
    chance: bool
    design_effect: float
    """How many times weights and clusters inflate a variance."""


@dataclass(frozen=True, eq=False)
class Model:
    basis: Basis
    coefficients: np.ndarray
    penalties: np.ndarray


def tune(data: Training, arms: int) -> Model:
    """Choose the terms and their penalties."""
    start = logit(np.average(data.target, weights=data.weights)) if data.chance else 0.0
    basis = Basis.additive(data.inputs, arms)
    model, terms = _grown(Model(basis, np.array([start]), np.array([LEAST_PENALTY])), basis, data)
    sources = basis.layout()[1]
    parts = (terms[:, sources == k] @ model.coefficients[sources == k] for k in range(basis.inputs))
    importance = np.array([part.std() for part in parts])[: basis.inputs - arms]
    ranked = np.argsort(-importance, kind="stable").tolist()
    model, terms = _grown(model, basis.interacting(ranked), data)
    if len(terms) < LEAST_SEARCH_ROWS:
        return model
    finder = StepFinder(
        data.inputs, [*ranked[:MOST_INTERACTING], *range(len(ranked), basis.inputs)]
    )
    for _ in range(MOST_SEARCHES):
        residuals = _working(model, terms, data)[0]
        steps = finder.find(residuals, data.design_effect * max(residuals.var(), LEAST_NOISE))
        if not steps:
            break
        model, terms = _grown(model, model.basis.with_steps(steps), data)
    return model


def fold_coefficients(model: Model, data: Training, folds: np.ndarray, count: int) -> np.ndarray:
    """[term, fold]: the model fitted without each fold.

    Each is one Newton step from the fit on all rows. That is exact for a mean, and close for a
    chance, and all folds together cost one pass over the rows.
    """
    terms = model.basis.terms(data.inputs)
    if data.chance:
        model = _converged(model, terms, data)
    residuals, curvature = _working(model, terms, data)
    parts = [folds == fold for fold in range(count)]
    grams = [_gram(terms[part], curvature[part]) for part in parts]
    scores = [residuals[part] @ terms[part] for part in parts]
    hessian = sum(grams) + np.diag(model.penalties)
    gradient = sum(scores) - model.penalties * model.coefficients
    steps = [
        cho_solve(cho_factor(hessian - gram), gradient - score)
        for gram, score in zip(grams, scores, strict=True)
    ]
    return (model.coefficients + steps).T


def _grown(model: Model, basis: Basis, data: Training) -> tuple[Model, np.ndarray]:
    """The model on a basis that has more terms, with its penalties tuned again. And the terms."""
    terms, groups = basis.terms(data.inputs), basis.layout()[0]
    known = len(model.coefficients)
    fresh = np.where(groups[known:] == FREE, LEAST_PENALTY, FIRST_PENALTY)
    fresh[(groups[known:] == STEPS) | (groups[known:] >= BENDS)] = 1
    model = Model(basis, np.pad(model.coefficients, (0, len(fresh))), np.r_[model.penalties, fresh])
    gram = None
    for _ in range(TUNING_ROUNDS):
        residuals, curvature = _working(model, terms, data)
        if gram is None or data.chance:
            gram = _gram(terms, curvature)
        inverse = np.linalg.inv(gram + np.diag(model.penalties))
        step = inverse @ (residuals @ terms - model.penalties * model.coefficients)
        model = _stepped(model, step, terms, data)
        freedom = 1 - model.penalties * inverse.diagonal()
        noise = _dispersion(model, terms, data, freedom.sum())
        spent = np.bincount(groups, freedom)[groups]
        size = np.bincount(groups, model.coefficients**2)[groups]
        least = LEAST_CHANCE_PENALTY if data.chance else LEAST_PENALTY
        penalties = (noise * spent / size.clip(min=1e-12)).clip(least, MOST_PENALTY)
        model = replace(model, penalties=np.where(groups == FREE, LEAST_PENALTY, penalties))
    return _converged(model, terms, data), terms


def _converged(model: Model, terms: np.ndarray, data: Training) -> Model:
    for _ in range(MOST_NEWTON_STEPS if data.chance else 1):
        residuals, curvature = _working(model, terms, data)
        gradient = residuals @ terms - model.penalties * model.coefficients
        step = cho_solve(cho_factor(_gram(terms, curvature) + np.diag(model.penalties)), gradient)
        model = _stepped(model, step, terms, data)
        if step @ gradient < CONVERGED:
            break
    return model


def _stepped(model: Model, step: np.ndarray, terms: np.ndarray, data: Training) -> Model:
    """A Newton step, halved until it helps: on the chance of a rare event it can overshoot."""

    def loss(coefficients: np.ndarray) -> float:
        odds = terms @ coefficients
        misfit = data.weights @ (np.logaddexp(0, odds) - data.target * odds)
        return misfit + model.penalties @ coefficients**2 / 2

    if data.chance:
        before = loss(model.coefficients)
        while loss(model.coefficients + step) > before:
            step = step / 2
    return replace(model, coefficients=model.coefficients + step)


def _working(model: Model, terms: np.ndarray, data: Training) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the slope and the curvature of its weighted log-likelihood."""
    fitted = terms @ model.coefficients
    if not data.chance:
        return data.weights * (data.target - fitted), data.weights
    chances = expit(fitted)
    return data.weights * (data.target - chances), data.weights * chances * (1 - chances)


def _gram(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scaled = terms * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _dispersion(model: Model, terms: np.ndarray, data: Training, freedom: float) -> float:
    if data.chance:
        return data.design_effect
    squares = data.weights @ (data.target - terms @ model.coefficients) ** 2
    return data.design_effect * squares / max(len(terms) - freedom, 1)
