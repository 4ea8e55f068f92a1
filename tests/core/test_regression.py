import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.special import expit

from core.regression.basis import Spline
from core.regression.learner import Examples, learn


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_splines_are_those_of_scipy_and_flat_beyond_their_knots(degree):
    knots, values = np.array([-1, 0, 0.3, 2]), np.r_[np.linspace(-2, 3, 41), 0.3]
    expected = BSpline.design_matrix(values.clip(-1, 2), np.pad(knots, degree, "edge"), degree)
    np.testing.assert_allclose(Spline(knots, degree)(values), expected.toarray(), atol=1e-12)


def examples(chance, rows):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(rows, 3))
    mean = np.abs(inputs[:, 0]) + inputs[:, 0] * inputs[:, 1] - 1
    target = 1.0 * (rng.random(rows) < expit(2 * mean)) if chance else mean + rng.normal(size=rows)
    return Examples(inputs, target)


def test_a_cross_fitted_mean_is_the_ridge_fit_without_that_fold():
    data, folds = examples(False, 60), np.arange(60) % 3
    model = learn(data)
    terms, target = model.basis.terms(data.inputs)[folds > 0], data.target[folds > 0] - model.centre
    ridge = np.linalg.solve(terms.T @ terms + np.diag(model.penalties), terms.T @ target)
    np.testing.assert_allclose(model.cross_fitted(data, folds, 3).coefficients[:, 0], ridge, 1e-5)


@pytest.mark.parametrize("chance", [False, True])
def test_a_bend_and_a_product_are_learned(chance):
    fresh = np.random.default_rng(1).normal(size=(500, 3))
    mean = np.abs(fresh[:, 0]) + fresh[:, 0] * fresh[:, 1] - 1
    truth = expit(2 * mean) if chance else mean
    assert np.std(learn(examples(chance, 1000)).predict(fresh) - truth) < 0.2 * truth.std()


def test_two_cuts_that_cross_are_found_in_sixty_rows():
    rng = np.random.default_rng(0)
    inputs, fresh = rng.normal(size=(2, 60, 2))
    model = learn(Examples(inputs, 2.0 * (inputs.prod(axis=1) > 0) + rng.normal(0, 0.5, 60)))
    assert np.abs(model.predict(fresh) - 2.0 * (fresh.prod(axis=1) > 0)).mean() < 0.4
