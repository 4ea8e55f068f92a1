from dataclasses import replace

import numpy as np
import pytest
from core.interview.analysis import analyse

from benchmarks.effects import DESIGNS, design, nsw_with_cps_controls
from core.effects import EffectOptions, Estimator, Population
from core.effects.estimate import Effect, estimate
from core.effects.problem import Unsupported
from core.errors import InputError
from core.identification import Query
from core.tables import Column, Kind, Table
from tests.notation import graph

QUERY, DEFAULTS, UNIT = Query("x", "y"), EffectOptions(), EffectOptions((0, 1))


@pytest.fixture(scope="module")
def triangle():
    """z lowers x and raises y, so that x's true effect of 1 looks like −0.5."""
    z, u, v, p = np.random.default_rng(0).normal(size=(4, 3000))
    return Table.of({"z": z, "p": p, "x": u - z, "y": (u - z) + 3 * z + 2 * p + v})


@pytest.mark.parametrize("name", DESIGNS)
def test_the_default_recovers_a_known_effect(name):
    x, y, z, options, truth = design(name, 0, 4000)
    effect = estimate(x, y, z, options)
    assert abs(effect.estimate - truth) < 3 * effect.error < 0.3


def test_the_curve_follows_a_bend_within_its_band():
    x, y, z, options, _ = design("curved", 1, 4000)
    curve = estimate(x, y, z, options).curve
    truth = np.sin(1.5 * curve.points) + 0.3 * curve.points**2 + 1
    assert np.abs(curve.means - truth).max() < 0.3
    assert np.mean((curve.low < truth) & (truth < curve.high)) > 0.8


def test_a_table_sorted_by_the_cause_keeps_its_curve():
    dose = np.repeat(np.arange(10.0), 7000)
    y = (dose - 3) ** 2 + np.random.default_rng(0).normal(size=len(dose))
    assert estimate(
        Column("x", dose), Column("y", y), (), EffectOptions((0, 3))
    ).estimate == pytest.approx(-9, abs=0.1)


def test_a_tiny_table_gets_an_honest_interval_or_none():
    covered = []
    for seed in range(200):
        x, y, z, options, truth = design("linear", seed, 25)
        low, high = estimate(
            x, y, z, replace(options, contrast=tuple(np.sort(x.values)[[5, 20]]))
        ).interval
        covered.append(low < truth / 2 * np.diff(np.sort(x.values)[[5, 20]])[0] < high)
    assert 0.9 < np.mean(covered) < 0.99
    crowd = tuple(
        Column(str(k), v) for k, v in enumerate(np.random.default_rng(0).normal(size=(20, 25)))
    )
    with pytest.raises(Unsupported, match="too few"):
        estimate(x, y, crowd, DEFAULTS)


def test_the_plain_plot_is_biased_where_the_default_is_not():
    x, y, z, options, truth = design("strongly confounded", 0, 600)
    plain = estimate(x, y, z, replace(options, estimator=Estimator.FOREST))
    assert abs(estimate(x, y, z, options).estimate - truth) < abs(plain.estimate - truth) / 4


def test_the_linear_fit_is_least_squares_with_robust_errors(triangle):
    x, y, z = (triangle[name] for name in "xyz")
    effect = estimate(x, y, (z,), replace(UNIT, estimator=Estimator.LINEAR))
    terms = np.c_[x.values, z.values, np.ones(3000)]
    solver = np.linalg.pinv(terms)
    residuals = y.values - terms @ solver @ y.values
    assert effect.estimate == pytest.approx(solver[0] @ y.values)
    assert effect.error == pytest.approx(np.linalg.norm(solver[0] * residuals), rel=0.01)


def test_the_treated_and_everyone_have_their_own_effects():
    rng = np.random.default_rng(0)
    z = rng.normal(size=4000)
    x = 1.0 * (rng.random(4000) < 1 / (1 + np.exp(-z)))
    columns = (
        Column("x", x, Kind.BINARY),
        Column("y", x * (1 + z) + rng.normal(size=4000)),
        (Column("z", z),),
    )
    assert estimate(*columns, DEFAULTS).estimate == pytest.approx(1, abs=0.1)
    treated = estimate(*columns, EffectOptions(population=Population.TREATED))
    assert treated.estimate == pytest.approx(1 + z[x == 1].mean(), abs=0.1)


def test_categories_as_cause_and_as_confounder_with_gaps():
    rng = np.random.default_rng(0)
    z = rng.integers(3, size=3000)
    x = np.where(rng.random(3000) < 0.5, z, rng.integers(3, size=3000))
    y = np.array([0, 2, 0.5])[x] + np.array([0, 3, -3])[z] + rng.normal(size=3000)
    y[:100] = np.nan
    cause, confounder = (
        Column(n, 1.0 * v, Kind.CATEGORICAL, tuple("abc"))
        for n, v in zip("xz", (x, z), strict=True)
    )
    effect = estimate(cause, Column("y", y), (confounder,), UNIT)
    assert effect.curve.means - effect.curve.means[0] == pytest.approx([0, 2, 0.5], abs=0.2)
    assert effect.rows == 2900 and "2,900 of 3,000" in effect.warnings[0]


def test_a_group_without_counterparts_is_refused_and_the_treated_are_offered():
    rng = np.random.default_rng(0)
    z = rng.normal(size=2000)
    x = 1.0 * ((z > 0) & (rng.random(2000) < 0.5))
    columns = (
        Column("x", x, Kind.BINARY),
        Column("y", x + z + rng.normal(size=2000)),
        (Column("z", z),),
    )
    with pytest.raises(Unsupported, match="no counterpart") as caught:
        estimate(*columns, DEFAULTS)
    assert estimate(*columns, caught.value.offer).estimate == pytest.approx(1, abs=0.2)


def test_thin_overlap_is_pointed_out():
    x, y, z, options, _ = design("binary cause, thin overlap", 0)
    assert "Overlap is thin" in estimate(x, y, z, options).warnings[0]


def test_a_contrast_outside_the_data_is_refused_with_one_inside(triangle):
    result = analyse(triangle, graph("x -> y"), QUERY, EffectOptions((0, 50)))
    assert result.effect is None and result.offer == DEFAULTS
    assert "only seen from" in result.warnings[0]


def test_bounds_narrow_to_the_effect_as_the_graph_is_settled(triangle):
    open_graph = analyse(triangle, graph("z -- x, z -> y, x -> y, p -> y"), QUERY, UNIT)
    assert open_graph.effect is None and "sign is still open" in open_graph.summary
    assert open_graph.bounds == pytest.approx((-0.5, 1), abs=0.25)
    settled = analyse(triangle, graph("z -> x, z -> y, x -> y, p -> y"), QUERY, UNIT)
    assert settled.effect.estimate == pytest.approx(1, abs=0.1)
    assert settled.effect.adjust == ("p", "z") and "optimal" in settled.basis
    assert settled.unadjusted.estimate == pytest.approx(-0.5, abs=0.25)


def test_nothing_is_fitted_when_the_graph_rules_an_effect_out(triangle):
    result = analyse(triangle, graph("y -> x"), QUERY, DEFAULTS)
    assert (result.effect.estimate, result.effect.curve, result.bounds) == (0, None, (0, 0))


def test_the_analysts_own_set_is_checked(triangle):
    dag = graph("z -> x, z -> y, x -> y, p -> y")
    assert analyse(triangle, dag, QUERY, EffectOptions(adjust=("z",))).effect.adjust == ("z",)
    with pytest.raises(InputError, match="back-door path"):
        analyse(triangle, dag, QUERY, EffectOptions(adjust=("p",)))


def test_an_unmeasured_parent_is_worked_round_where_it_can_be(triangle):
    assert analyse(
        triangle, graph("u -> x, u -> z, z -> y, x -> y"), QUERY, UNIT
    ).effect.adjust == ("z",)
    hopeless = analyse(triangle, graph("u -> x, u -> y, x -> y"), QUERY, UNIT)
    assert not hopeless.identified and "adjusting for u" in hopeless.summary


def test_the_robustness_value_matches_cinelli_and_hazlett():
    # Their Darfur example has t = 4.18 on 783 degrees of freedom, and a value of 13.9%.
    assert Effect((), 4.18, 1, rows=783).robustness == pytest.approx(0.139, abs=0.001)


def test_nsw_with_cps_controls_agrees_with_the_trial(public_data):
    x, y, *z = nsw_with_cps_controls()
    assert (
        479 < estimate(x, y, tuple(z), EffectOptions(population=Population.TREATED)).estimate < 3109
    )
    with pytest.raises(Unsupported, match="on the treated"):
        estimate(x, y, tuple(z), DEFAULTS)
