import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.special import expit

from core.regression.basis import Spline
from core.regression.learner import Examples, learn


@pytest.mark.parametrize("degree", [1, 3])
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


def test_left_out_losses_are_those_of_fits_without_each_row():
    data = examples(False, 60)
    model = learn(data)
    left_out = model.cross_fitted(data, np.arange(60), 60).predict(data.inputs).diagonal()
    np.testing.assert_allclose(model.left_out_losses(data), (data.target - left_out) ** 2, 1e-6)


@pytest.mark.parametrize("chance", [False, True])
def test_only_an_input_that_is_needed_lowers_the_loss(chance):
    data = examples(chance, 1000)
    whole = learn(data).left_out_losses(data)

    def z_score(kept):
        fewer = Examples(data.inputs[:, kept], data.target)
        gains = learn(fewer).left_out_losses(fewer) - whole
        return gains.mean() / gains.std() * np.sqrt(1000)

    assert z_score([0, 1]) < 2 < 5 < z_score([0, 2]) and z_score([]) > 5


def test_two_cuts_that_cross_are_found_in_sixty_rows():
    rng = np.random.default_rng(0)
    inputs, fresh = rng.normal(size=(2, 60, 2))
    model = learn(Examples(inputs, 2.0 * (inputs.prod(axis=1) > 0) + rng.normal(0, 0.5, 60)))
    assert np.abs(model.predict(fresh) - 2.0 * (fresh.prod(axis=1) > 0)).mean() < 0.4
