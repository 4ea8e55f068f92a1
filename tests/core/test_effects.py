from dataclasses import astuple, replace
from functools import partial

import numpy as np
import pytest
from scipy.special import expit
from statsmodels.regression.linear_model import OLS, WLS
from statsmodels.stats.proportion import confint_proportions_2indep

from core.effects import (
    Design,
    EffectOptions,
    Estimator,
    Mean,
    Population,
    Risk,
    Scale,
    Unsupported,
)
from core.effects.cautions import (
    Clustered,
    CodesAveraged,
    CovariatesImputed,
    OutcomesWeighted,
    PopulationNarrowed,
    RowsDropped,
    ThinOverlap,
    WildValue,
)
from core.effects.effect import Rows
from core.effects.estimate import compare_estimands, estimate, estimates, final_estimate
from core.effects.options import Condition, Operator
from core.effects.sensitivity import Sensitivity, benchmark, e_value
from core.errors import InputError
from core.identification.estimand import BackDoor, NoEffect
from core.interview import fits as fitting
from core.tables import Column, Kind, Table
from tests.designs import (
    CONFOUNDERS,
    DESIGNS,
    QUERY,
    bent_with_gaps,
    clustered,
    design,
    on_scale,
    rare_event,
    small_curved,
    surveyed,
    table_of,
    uneven_clusters,
    with_gaps,
    with_typo,
)

UNIT = EffectOptions((0, 1))


def fit(table, options=UNIT, **changes):
    """Adjusted for every column whose name starts with z."""
    adjust = tuple(name for name in table.names if name.startswith("z"))
    return estimate(table, QUERY, BackDoor(adjust), replace(options, **changes))


def near(effect, truth):
    return abs(effect.estimate - truth) < 3 * effect.error


def rows_of(table, rows):
    return Table(tuple(replace(column, values=column.values[rows]) for column in table.columns))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", DESIGNS)
def test_the_default_recovers_a_known_effect(name):
    table, options, truth = design(name, 0, 4000)
    effect = fit(table, options)
    assert near(effect, truth) and effect.error < 0.1


def test_a_jump_in_two_confounders_together_leaves_no_bias():
    effects = [fit(*design("rough confounding", seed)[:2]) for seed in range(12)]
    assert np.mean([effect.estimate for effect in effects]) == pytest.approx(1, abs=0.035)


def test_the_curve_follows_a_bend_within_its_band():
    curve = fit(*design("curved", 1, 4000)[:2]).curve
    truth = np.sin(1.5 * curve.points) + 0.3 * curve.points**2 + 1
    assert np.abs(curve.means - truth).max() < 0.3
    assert np.mean((curve.low < truth) & (truth < curve.high)) > 0.8


def test_a_cause_with_few_values_is_not_smoothed_across_them(rng):
    arm = rng.integers(7, size=1400)
    y = np.array([0, 1, 5, 1, 4, 0, 3])[arm] + rng.normal(size=1400)
    assert near(fit(table_of(x=arm, y=y), contrast=(2, 3)), -4)


def test_the_curve_of_a_heaped_cause_does_not_swing_between_its_values(rng):
    heaps = np.array([1, 1, 1, 1, 1, 1, 2, 4, 4, 6, 8, 70, 20, 20, 12, 35, 12, 15])
    years = rng.choice(np.arange(1, 19), 3000, p=heaps / heaps.sum())
    y = 0.1 * years + 0.5 * np.isin(years, (12, 16)) + rng.normal(0, 0.4, 3000)
    curve = fit(table_of(x=years, y=y), contrast=None).curve
    assert np.abs(curve.means - 0.1 * curve.points).max() < 0.7


def test_a_rare_cause_in_a_long_sorted_table_keeps_its_rows(rng):
    z = np.sort(rng.normal(size=50_000))
    x = rng.random(len(z)) < expit(0.5 * z - 5)
    effect = fit(table_of(x=x, y=x + z + rng.normal(size=len(z)), z=z))
    assert near(effect, 1) and effect.error < 0.1


def test_a_tiny_table_gets_an_honest_interval_or_none(rng):
    covered = []
    for seed in range(100):
        table = design("linear", seed, 25).table
        start, end = np.sort(table["x"].values)[[5, 20]]
        low, high = fit(table, contrast=(start, end)).interval
        covered.append(low < (end - start) / 2 < high)
    assert 0.9 <= np.mean(covered) < 1
    crowd = tuple(Column(f"zz{k}", rng.normal(size=25)) for k in range(20))
    with pytest.raises(Unsupported, match="too few"):
        fit(Table((*table.columns, *crowd)))


def test_the_plain_plot_is_biased_where_the_default_is_not():
    table, options, truth = design("strongly confounded", 0, 200)
    plain = fit(table, options, estimator=Estimator.FOREST)
    assert abs(fit(table, options).estimate - truth) < abs(plain.estimate - truth) / 3


def test_nothing_is_fitted_when_there_is_no_effect():
    effect = estimate(Table(()), QUERY, NoEffect(), UNIT)
    assert (effect.estimate, effect.interval, effect.curve) == (0, (0, 0), None)


# A stable number


@pytest.mark.parametrize("column", ["y", "z0"])
def test_the_order_of_rows_and_columns_changes_nothing(column, rng):
    table, options, _ = with_gaps("binary cause", 0, column, 500)
    shuffled = Table(rows_of(table, rng.permutation(table.rows)).columns[::-1])
    assert fit(shuffled, options).interval == fit(table, options).interval


def test_repeats_go_on_until_the_seed_no_longer_matters():
    table, options, _ = design("binary cause", 0, 600)
    *earlier, last = estimates(table, QUERY, CONFOUNDERS, options)
    assert earlier[0].repeats == 1 and last.final and not any(each.final for each in earlier)
    other = final_estimate(table, QUERY, CONFOUNDERS, replace(options, seed=1))
    assert 0 < abs(other.estimate - last.estimate) < last.error / 10


@pytest.mark.parametrize("units", [(1, 1e300, 1), (1, 1, 1e160), (1e-300, 1e-300, 1e-300)])
def test_units_do_not_matter(units):
    table = design("curved", 0, 500).table
    scaled = table
    for name, unit in zip(("x", "y", "z0"), units, strict=True):
        scaled = scaled.edited(name, values=table[name].values * unit)
    effect = fit(scaled, contrast=(0, units[0]))
    assert np.array(effect.interval) / units[1] == pytest.approx(fit(table).interval, rel=1e-4)


@pytest.mark.parametrize("name", ["linear", "binary cause"])
def test_repeated_constant_and_idle_covariates_do_no_harm(name, rng):
    table, options, truth = design(name, 0, 1000)
    z0, z1 = table["z0"].values, table["z1"].values
    extra = {"z copy": z0, "z sum": z0 + z1, "z one": 0 * z0, "z empty": np.nan * z0}
    extra |= {f"z idle {k}": rng.random(1000) < 0.2 for k in range(55)}
    effect = fit(Table((*table.columns, *table_of(**extra).columns)), options)
    assert near(effect, truth) and effect.error < 1.3 * fit(table, options).error


@pytest.mark.parametrize("name", ["linear", "binary cause"])
@pytest.mark.parametrize("estimator", [Estimator.DEBIASED, Estimator.LINEAR])
def test_a_copy_of_the_cause_leaves_nothing_to_compare(name, estimator):
    table = design(name, 0, 500).table
    with pytest.raises(Unsupported, match="counterpart"):
        fit(table.edited("z0", values=table["x"].values), estimator=estimator)


# Comparing estimands


def test_estimands_are_compared_on_the_same_rows_folds_and_imputation():
    table, options, truth = with_gaps("binary cause", 0, "z0", rows=800)
    copy = replace(table["x"], name="copy")
    sets = ("z0", "z1"), ("z1", "z0"), ("z0", "z1", "z2"), (), ("z0", "copy")
    table = Table((*table.columns, copy))
    found = compare_estimands(table, QUERY, list(map(BackDoor, sets)), options)
    first, again, idle, crude, fixed = found
    assert first == again and abs(first.value - truth) < 3 * first.error
    assert abs(idle.value - first.value) < 0.3 * first.error < abs(crude.value - first.value)
    assert fixed is None


# Long tables


def fits_to(table, known=(), **options):
    request = fitting.Request(QUERY, EffectOptions(**options), (CONFOUNDERS,))
    return fitting.fit(table, request, fitting.Fits(tuple(known)))


def test_a_long_table_is_previewed_first_whatever_its_order():
    table, _, truth = design("binary cause", 0, 20_000)
    first, *_, last = fits_to(table)
    (rough,), (whole,) = first.effects, last.effects
    assert rough.rows == first.unadjusted.rows == Rows(5000, pending=15_000) and not rough.final
    assert whole.rows == last.unadjusted.rows == Rows(20_000) and whole.final
    assert near(rough, truth) and rough.error == pytest.approx(2 * whole.error, rel=0.2)
    in_order = rows_of(table, np.argsort(table["y"].values))
    assert next(fits_to(in_order)).effects[0].interval == rough.interval
    assert next(fits_to(table, [whole])).effects == (whole,)


def test_a_preview_has_the_whole_tables_contrast_and_is_never_built_on():
    table = design("linear", 0, 20_000).table
    (rough,) = next(fits_to(table)).effects
    assert rough.contrast == tuple(np.quantile(table["x"].values, [0.25, 0.75], method="nearest"))
    request = fitting.Request(QUERY, EffectOptions(), (BackDoor(), CONFOUNDERS))
    *_, last = fitting.fit(table, request, fitting.Fits((rough,)))
    assert [effect.rows.used for effect in last.effects] == [20_000, 20_000]


def test_a_rare_event_is_not_previewed(rng):
    table = design("binary cause, binary outcome", 0, 20_000).table
    table = table.edited("y", values=1.0 * (rng.random(20_000) < 0.005))
    assert next(fits_to(table)).effects[0].rows == Rows(20_000)


# Gaps


def test_gaps_in_a_covariate_cost_no_rows_and_widen_the_interval():
    table, options, truth = with_gaps("binary cause", 0, "z0", 4000)
    effect, gaps = fit(table, options), table["z0"].missing
    assert effect.rows == Rows(4000, imputed=gaps)
    assert CovariatesImputed(gaps, ("z0",)) in effect.cautions
    assert near(effect, truth) and effect.error > fit(*design("binary cause", 0, 4000)[:2]).error
    assert not near(fit(rows_of(table, table.complete(["z0"]))), truth)


@pytest.mark.parametrize("binary", [False, True])
def test_a_covariate_that_acts_only_through_a_u_is_imputed_to_suit(binary):
    table, options, truth = bent_with_gaps(0, binary, 4000)
    effect = fit(table, options)
    assert near(effect, truth) and effect.error < 0.08


@pytest.mark.parametrize("name", ["binary cause", "varying slope"])
def test_rows_without_an_outcome_still_belong_to_the_population(name):
    table, options, truth = with_gaps(name, 0, "y", 4000)
    effect = fit(table, options)
    assert near(effect, truth) and OutcomesWeighted(table["y"].missing, "y") in effect.cautions
    assert not near(fit(rows_of(table, table.complete(["y"])), options), truth)


def test_each_arm_is_set_against_the_reference_despite_gaps(rng):
    z = rng.integers(3, size=3000)
    x = np.where(rng.random(3000) < 0.5, z, rng.integers(3, size=3000))
    y = np.array([0, 2, 0.5])[x] + np.array([0, 3, -3])[z] + rng.normal(size=3000)
    cause, confounder = (
        Column(name, np.where(np.arange(3000) // 100 == k, np.nan, v), Kind.CATEGORICAL, (*"abc",))
        for k, (name, v) in enumerate({"x": x, "z": z}.items())
    )
    effect = fit(Table((cause, Column("y", y), confounder)))
    arms = {level: arm.value for level, arm in effect.arms}
    assert arms == pytest.approx({1: 2, 2: 0.5}, abs=0.2)
    assert effect.rows == Rows(2900, 100, imputed=100)
    assert RowsDropped(100, ("x",)) in effect.cautions


# For whom


@pytest.mark.parametrize("population", Population)
def test_each_population_has_its_own_effect(population):
    table = design("binary cause", 0, 4000).table
    z0 = table["z0"].values
    chances = expit(z0 - 0.5 * table["z1"].values)
    tilts = np.ones(4000), chances, 1 - chances, chances * (1 - chances)
    tilt = dict(zip(Population, tilts, strict=True))[population]
    effect = fit(table, population=population)
    assert effect.population is population and near(effect, np.average(1 + z0, weights=tilt))


@pytest.mark.parametrize(
    ("never_below", "always_above", "population"),
    [(0, 9, Population.TREATED), (-9, 0, Population.UNTREATED), (-0.5, 0.5, Population.OVERLAP)],
)
def test_the_answer_is_for_those_whom_the_data_covers(never_below, always_above, population, rng):
    z = rng.normal(size=2000)
    x = (z > never_below) & (rng.random(2000) < 0.5) | (z > always_above)
    table = table_of(x=x, y=x + z + rng.normal(size=2000), z=z)
    effect = fit(table)
    assert effect.population is population and near(effect, 1)
    assert isinstance(effect.cautions[0], PopulationNarrowed)
    with pytest.raises(Unsupported, match="no counterpart") as caught:
        fit(table, population=Population.ALL)
    assert caught.value.offer.population is population


def test_thin_overlap_is_pointed_out():
    assert isinstance(fit(design("binary cause, thin overlap", 0).table).cautions[0], ThinOverlap)


def test_a_contrast_outside_the_data_is_refused_with_one_inside():
    with pytest.raises(Unsupported, match="only seen from") as caught:
        fit(design("linear", 0).table, contrast=(0, 50))
    assert caught.value.offer == EffectOptions()


def test_subgroups_follow_a_modifier_and_agree_along_another_variable():
    table = design("binary cause", 0).table
    subgroups, z0 = fit(table, by="z0").subgroups, table["z0"].values
    assert [group.rows for group in subgroups.groups] == [500] * 4 and subgroups.p_value < 1e-6
    for group in subgroups.groups:
        truth = 1 + z0[(group.low <= z0) & (z0 <= group.high)].mean()
        assert abs(group.estimate.value - truth) < 3 * group.estimate.error
    assert fit(table, by="z2").subgroups.p_value > 0.05


def test_a_subgroup_that_is_too_small_is_listed_without_an_estimate():
    table = design("linear", 0, 300).table
    table = Table((*table.columns, *table_of(few=np.arange(300) < 5).columns))
    subgroups = final_estimate(table, QUERY, BackDoor(), replace(UNIT, by="few")).subgroups
    assert [group.estimate is None for group in subgroups.groups] == [False, True]
    assert subgroups.p_value is None


def test_a_filter_is_the_same_as_a_smaller_table_and_may_not_test_the_outcome():
    table = design("binary cause", 0).table
    kept = table["z0"].values > 0
    effect = fit(table, where=(Condition("z0", Operator.ABOVE, 0),))
    assert effect.interval == fit(rows_of(table, kept)).interval
    assert effect.rows == Rows(kept.sum(), excluded=(~kept).sum())
    with pytest.raises(InputError, match="by the outcome"):
        fit(table, where=(Condition("y", Operator.ABOVE, 0),))


# On what scale


def test_crude_ratios_are_those_of_the_two_by_two_table():
    x, y = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [300, 700, 100, 900], axis=1) == 1
    risk, odds = (
        fit(table_of(x=x, y=y), outcome=Mean(scale)) for scale in (Scale.RATIO, Scale.ODDS)
    )
    assert (risk.estimate, odds.estimate) == pytest.approx((3, 27 / 7))
    assert risk.error**2 == pytest.approx(1 / 300 - 1 / 1000 + 1 / 100 - 1 / 1000)  # Katz
    assert odds.error**2 == pytest.approx(1 / 300 + 1 / 700 + 1 / 100 + 1 / 900)  # Woolf
    assert fit(table_of(x=x, y=y), outcome=Risk(0, Scale.RATIO)).estimate == pytest.approx(7 / 9)


def test_an_adjusted_ratio_is_the_marginal_one():
    table, options, truth = on_scale("binary cause, binary outcome", 0, Scale.ODDS)
    low, high = fit(table, options).interval
    assert low < truth < high
    with pytest.raises(InputError, match="can be negative"):
        fit(design("linear", 0).table, outcome=Mean(Scale.RATIO))


def test_a_score_is_averaged_and_other_categories_need_an_event(rng):
    x = rng.random(1000) < 0.5
    score = table_of(x=x, y=rng.integers(4, size=1000) + x).edited("y", kind=Kind.CATEGORICAL)
    assert near(fit(score), 1) and fit(score).cautions == (CodesAveraged("y"),)
    words = score.edited("y", levels=(*"abcde",))
    assert near(fit(words, outcome=Risk(4)), 0.25)
    with pytest.raises(InputError, match="which of them is the event"):
        fit(words)


# Clusters and weights


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("cluster", ["", "school"])
def test_the_linear_fit_agrees_with_statsmodels(weighted, cluster, rng):
    table, weights = clustered(0, by_cluster=False).table, rng.uniform(1, 1 + 4 * weighted, 2000)
    table = Table((*table.columns, Column("w", weights)))
    effect = fit(table, estimator=Estimator.LINEAR, design=Design("w", cluster))
    terms = np.column_stack([*(table[n].values for n in ("x", "z0", "z1", "z2")), np.ones(2000)])
    y, school = table["y"].values, table["school"].values
    peer = WLS(y, terms, weights).fit(use_t=True, cov_type="HC3")
    if cluster:
        without = (WLS(y, terms, weights * (school != k)).fit().params[0] for k in range(40))
        error = np.linalg.norm(list(without) - peer.params[0])
        assert effect.error == pytest.approx(error)
    else:
        assert effect.interval == pytest.approx(peer.conf_int()[0])


def test_a_cause_given_to_whole_groups_is_noticed():
    table = Table(tuple(clustered(0).table[name] for name in ("x", "y", "school")))
    effect = fit(table)
    assert Clustered("school", 40) in effect.cautions
    assert (
        effect.error
        == fit(table, design=Design(cluster="school")).error
        > 2 * fit(table, design=Design(cluster="")).error
    )


def test_a_threshold_on_a_number_and_a_recoding_are_no_clusters(rng):
    age, y = rng.integers(20, 80, 1000), rng.normal(size=1000)
    effect = fit(table_of(x=age > 50, y=y, age=age))
    assert effect.design.cluster is None
    assert not fit(table_of(x=age, y=y, born=2000 - age), contrast=None).cautions


@pytest.mark.parametrize("name", ["binary cause", "varying slope"])
def test_sampling_weights_undo_the_sampling(name):
    table, options, truth = surveyed(name, 0)
    assert near(fit(table, options), truth) and not near(
        fit(table, options, design=Design()), truth
    )
    with pytest.raises(InputError, match="0 or more"):
        fit(table, options, design=Design(weights="z0"))


# Small samples


def covers(simulation):
    table, options, truth = simulation
    low, high = fit(table, options).interval
    return low < truth < high


@pytest.mark.parametrize("events", [0, 3, 40])
@pytest.mark.parametrize("estimator", [Estimator.DEBIASED, Estimator.LINEAR])
def test_a_difference_of_risks_has_newcombes_interval(events, estimator):
    counts = [events, 400 - events, 23, 737]
    x, y = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], counts, axis=1) == 1
    peer = confint_proportions_2indep(events, 400, 23, 760, method="newcomb")
    assert fit(table_of(x=x, y=y), estimator=estimator).interval == pytest.approx(peer, abs=2e-4)


def test_an_adjusted_interval_allows_for_an_arm_without_events():
    table = rare_event(0).table
    table = table.edited("y", values=table["y"].values * (1 - table["x"].values))
    assert fit(table).interval[1] > 0.03


@pytest.mark.parametrize(
    "simulation",
    [partial(small_curved, rows=40), partial(clustered, clusters=12), uneven_clusters],
    ids=["40 rows", "12 clusters", "uneven clusters"],
)
def test_intervals_hold_with_few_rows_or_clusters(simulation):
    assert sum(covers(simulation(seed)) for seed in range(40)) >= 36


def test_a_ratio_of_clustered_rare_events_has_ends(rng):
    school = np.arange(40).repeat(50)
    y = np.isin(school, (0, 1, 3)) & (rng.random(2000) < 0.5)
    low, high = fit(
        table_of(x=school % 2 == 1, y=y, school=school), outcome=Mean(Scale.RATIO)
    ).interval
    assert 0.05 < low < 1 < high < 100


def test_a_cause_given_to_one_cluster_alone_is_refused():
    table, options, _ = clustered(0, clusters=8)
    with pytest.raises(Unsupported, match="Only one cluster"):
        fit(table.edited("x", values=1.0 * (table["school"].values == 3)), options)


def test_subgroups_of_few_clusters_are_seldom_told_apart():
    def p_value(seed):
        table, options, _ = clustered(seed, clusters=16, size=20)
        half = table_of(half=table["school"].values < 8)
        return fit(Table((*table.columns, *half.columns)), options, by="half").subgroups.p_value

    found = [p < 0.05 for seed in range(40) if (p := p_value(seed)) is not None]
    assert len(found) > 25 and sum(found) <= 3


def test_imputing_never_adds_degrees_of_freedom():
    table, options, _ = clustered(0, clusters=10)
    gappy = table.edited("z1", values=np.where(np.arange(500) % 5, table["z1"].values, np.nan))
    whole, imputed = (
        np.ptp(e.interval) / e.error for e in (fit(table, options), fit(gappy, options))
    )
    assert imputed > whole


def test_a_wild_value_is_named_and_in_a_covariate_does_no_harm():
    table, options, truth = with_typo("curved", 0)
    effect, nearest = fit(table, options), table["z0"].values[1:].max()
    assert effect.cautions == (WildValue("z0", 1, 5000, nearest, replaced=True),)
    assert near(effect, truth) and effect.error < 1.5 * fit(*design("curved", 0, 500)[:2]).error
    table = design("linear", 0, 500).table
    table = table.edited("y", values=np.where(np.arange(500) == 6, -999, table["y"].values))
    assert fit(table).cautions == (WildValue("y", 7, -999, np.sort(table["y"].values)[1]),)


def test_the_treated_are_those_on_the_treatment():
    table = design("binary cause", 0, 500).table
    right = fit(table, population=Population.TREATED)
    options = EffectOptions(population=Population.TREATED)
    table = table.edited("x", values=1 - table["x"].values, levels=("Drug", "Placebo"))
    effect = fit(table, options)
    assert effect.contrast == (1, 0)
    assert effect.estimate == pytest.approx(right.estimate, abs=right.error)
    with pytest.raises(Unsupported, match="Placebo is no treatment"):
        fit(table, options, contrast=(0, 1))
    with pytest.raises(Unsupported, match="Which of A and B is the treatment"):
        fit(table.edited("x", levels=("A", "B")), options)


def test_controls_that_were_matched_many_times_are_clusters_and_leave_overlap(rng):
    z = rng.normal(size=1000)
    x = rng.random(1000) < expit(1.5 * z - 0.5)
    treated, controls = np.flatnonzero(x), np.flatnonzero(~x)
    nearest = np.abs(z[treated, None] - z[controls]).argsort(axis=1)[:, :2]
    table = table_of(x=x, y=x + z + rng.normal(size=1000), z=z, person=np.arange(1000))
    matched = rows_of(table, np.r_[treated, controls[nearest.ravel()]])
    effect = fit(matched, population=Population.TREATED)
    assert effect.design.cluster == "person" and near(effect, 1)


# Diagnostics


def test_weighting_balances_the_groups():
    table = design("binary cause", 0).table
    balance = fit(table).diagnostics.balance
    groups = [table["z0"].values[table["x"].values == level] for level in (0, 1)]
    assert balance.sizes == tuple(map(len, groups)) == tuple(balance.overlap.counts.sum(axis=1))
    z0, spread = balance.traits[0], np.sqrt(np.mean([group.var() for group in groups]))
    assert z0.means == pytest.approx([group.mean() for group in groups])
    assert z0.before == pytest.approx(np.diff(z0.means)[0] / spread) and abs(z0.after) < 0.1


def test_the_robustness_value_rests_on_the_classical_t():
    table = design("binary cause, binary outcome", 0).table
    terms = np.column_stack([*(table[n].values for n in ("x", "z0", "z1", "z2")), np.ones(2000)])
    outcome, cause = OLS(table["y"].values, terms).fit(), OLS(terms[:, 0], terms[:, 1:]).fit()
    found = fit(table).diagnostics.sensitivity
    assert found.strength == pytest.approx(outcome.tvalues[0] / outcome.df_resid**0.5)
    shares = (
        model.tvalues[k] ** 2 / (model.tvalues[k] ** 2 + model.df_resid)
        for model, k in ((cause, 0), (outcome, 1))
    )
    expected = astuple(benchmark("z0", *shares))
    assert astuple(found.benchmarks[0])[:3] == pytest.approx(expected[:3])


def test_one_hot_columns_are_a_benchmark_together():
    table = design("linear", 0, 500).table
    level = np.digitize(table["z0"].values, [-0.5, 0.5])
    whole = table.edited("z0", values=1.0 * level, kind=Kind.CATEGORICAL)
    split = table_of(**{f"z0 is {k}": level == k for k in range(3)})
    split = Table((*(c for c in table.columns if c.name != "z0"), *split.columns))
    category, together = (fit(t).diagnostics.sensitivity.benchmarks[0] for t in (whole, split))
    assert (together.column, *together.along_with) == ("z0 is 0", "z0 is 1", "z0 is 2")
    assert (together.cause, together.outcome) == pytest.approx((category.cause, category.outcome))


def test_sensitivity_matches_the_published_examples():
    # Cinelli and Hazlett's Darfur study: t = 4.18 on 783 degrees of freedom, against "female".
    assert Sensitivity(4.18 / 783**0.5, ()).robustness == pytest.approx(0.139, abs=0.001)
    female = benchmark("female", 0.00908, 0.10903)
    assert (female.cause, female.outcome) == pytest.approx((0.0092, 0.1246), abs=1e-4)
    # VanderWeele and Ding's breastfeeding study.
    found = e_value(3.9, (1.8, 8.7))
    assert (found.estimate, found.interval) == pytest.approx((7.26, 3.0), abs=0.01)
    assert e_value(0.5, (0.2, 1.1)).interval == 1


def test_where_imputations_are_too_few_to_average_the_seed_away_it_plays_no_part(monkeypatch):
    monkeypatch.setattr("core.effects.fitting.IMPUTED_ROWS_IN_ALL", 3000)
    table, options, truth = with_gaps("linear", 0, "z0", rows=500)
    one, other = (
        final_estimate(table, QUERY, CONFOUNDERS, replace(options, seed=seed)) for seed in (1, 2)
    )
    assert one.repeats == 6 and one.interval == other.interval
    assert one.interval[0] < truth < one.interval[1]
