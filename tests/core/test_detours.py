import math
from dataclasses import replace

import numpy as np
import pytest

from core.effects import EffectOptions, Estimator, Mean, Population, Scale, Unsupported
from core.effects.estimate import estimate
from core.identification.estimand import FrontDoor, Instrument
from core.tables import Kind
from tests.designs import QUERY, table_of
from tests.hidden_designs import HIDDEN_DESIGNS, OPTIONS, truth

LINEAR = replace(OPTIONS, estimator=Estimator.LINEAR)


def fitted(name, seed=0, options=OPTIONS, rows=2000):
    design = HIDDEN_DESIGNS[name]
    return estimate(design.table(seed, rows), QUERY, design.estimand, options)


@pytest.mark.parametrize(
    "name",
    [
        "curved covariate",
        "binary instrument and cause",
        "instrument of twelve categories",
        "curved front door",
        "binary front door",
        "two mediators",
    ],
)
def test_a_detour_finds_the_effect_that_a_hidden_cause_distorts(name):
    effect, expected = fitted(name, rows=6000), truth(HIDDEN_DESIGNS[name])
    assert abs(effect.estimate - expected) < 3 * effect.error < 0.7 * expected


def test_the_linear_fit_is_two_stage_least_squares():
    table = HIDDEN_DESIGNS["curved covariate"].table(0)
    w, z, x, y = (table[name].values for name in "wzxy")
    instruments, regressors = (np.c_[first, w, np.ones(len(w))] for first in (z, x))
    slope = np.linalg.solve(instruments.T @ regressors, instruments.T @ y)[0]
    assert estimate(table, QUERY, Instrument("z", ("w",)), LINEAR).estimate == pytest.approx(slope)


def test_the_linear_front_door_is_the_product_of_two_slopes():
    table = HIDDEN_DESIGNS["linear front door"].table(0)
    x, m, y = (table[name].values for name in "xmy")
    product = np.polyfit(x, m, 1)[0] * np.linalg.lstsq(np.c_[m, x, np.ones(len(x))], y)[0][0]
    assert estimate(table, QUERY, FrontDoor(("m",)), LINEAR).estimate == pytest.approx(product)


def test_a_weak_instruments_interval_stays_valid_and_may_have_no_ends():
    effects = [fitted("weak instrument", seed, LINEAR, rows=500) for seed in range(100)]
    misses = [
        not effect.interval[0] < 1 < effect.interval[1]
        or (effect.ruled_out is not None and effect.ruled_out[0] < 1 < effect.ruled_out[1])
        for effect in effects
    ]
    assert 1 <= sum(misses) <= 10
    endless = [effect for effect in effects if effect.interval == (-math.inf, math.inf)]
    assert len(endless) > 50 and all(effect.cautions[0].weak for effect in endless)


def test_an_instrument_describes_the_compliers_and_says_how_many_they_are():
    rng = np.random.default_rng(0)
    kind, z = rng.choice(["always", "never", "complier"], 8000, p=[0.2, 0.4, 0.4]), rng.random(8000)
    x = (kind == "always") | (kind == "complier") & (z < 0.5)
    y = x * np.where(kind == "complier", 2, -3) + rng.normal(size=8000)
    effect = estimate(table_of(z=z < 0.5, x=x, y=y), QUERY, Instrument("z"), EffectOptions())
    assert effect.estimate == pytest.approx(2, abs=0.25)
    assert effect.cautions[0].compliers == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize(
    "change",
    [
        {"outcome": Mean(Scale.RATIO)},
        {"population": Population.TREATED},
        {"estimator": Estimator.FOREST},
    ],
)
def test_what_an_instrument_cannot_give_is_refused_with_what_it_can(change):
    with pytest.raises(Unsupported) as refusal:
        fitted("binary instrument and cause", options=replace(OPTIONS, **change))
    assert refusal.value.offer == OPTIONS


def test_a_detour_that_the_table_leaves_no_room_for_is_refused():
    rng = np.random.default_rng(0)
    x, y = rng.integers(3, size=300), rng.normal(size=300)
    table = table_of(x=x, y=y, copy=2 * x, z=x + y, twin=x + y)
    with pytest.raises(Unsupported, match="all but fixes a mediator"):
        estimate(table, QUERY, FrontDoor(("copy",)), OPTIONS)
    with pytest.raises(Unsupported, match="z hardly varies"):
        estimate(table, QUERY, Instrument("z", ("twin",)), OPTIONS)
    with pytest.raises(Unsupported, match="3 categories of x"):
        estimate(table.edited("x", kind=Kind.CATEGORICAL), QUERY, Instrument("z"), OPTIONS)
