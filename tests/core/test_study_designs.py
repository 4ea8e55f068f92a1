"""Counts, units with several rows, and time to an event, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.duration.survfunc import SurvfuncRight

from core.effects import Design, EffectOptions, TimeToEvent, Unsupported
from core.effects.cautions import Clustered
from core.effects.estimate import estimate
from core.errors import InputError
from core.features import Moments
from core.identification import Query
from core.identification.estimand import BackDoor
from core.interview.quick_regression import approximate
from core.regression.fixed_effects import demeaned
from core.tables import Column, LeftOut, Table
from core.tables.counts import expanded
from core.tables.kinds import classified
from core.tables.repeats import copied_rows
from core.tables.units import Panel, panel_of, with_unit_left_out
from tests.study_designs import HORIZON, followed, panel

QUERY = Query("x", "y")
WITHIN = Design(unit="person", period="year")
BY_HORIZON = TimeToEvent(1, "months", HORIZON)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def table_of(columns):
    return Table(tuple(classified(Column(n, np.asarray(v, float))) for n, v in columns.items()))


def fit(columns, adjust=(), **options):
    return estimate(table_of(columns), QUERY, BackDoor(adjust), EffectOptions(**options))


def test_counts_weigh_as_rows():
    table = table_of({"x": [0, 0, 1, 1, 1], "y": [0, 1, 0, 1, 1], "n": [900, 100, 1700, 300, 0]})
    whole = expanded(table, "n")
    effect = estimate(whole, QUERY, BackDoor(), EffectOptions(design=Design(weights="n")))
    assert effect.rows.used == 3000 and effect.estimate == pytest.approx(0.05)
    assert effect.error == pytest.approx(np.sqrt(0.1 * 0.9 / 1000 + 0.15 * 0.85 / 2000), rel=0.01)
    assert whole["n"].left_out is LeftOut.COUNTS and not copied_rows(whole)


@pytest.mark.parametrize("counts", [[1, 2.5], [-1, 2], [0, 0], [1e12, 1]])
def test_what_can_not_be_counts_is_refused(counts):
    with pytest.raises(InputError):
        expanded(table_of({"x": [0, 1], "n": counts}), "n")


def test_demeaning_is_regression_on_indicators(rng):
    factors = np.arange(200) % 40, rng.integers(9, size=200)
    terms, weights = rng.normal(size=(200, 2)), rng.random(200)
    indicators = np.hstack([np.eye(40)[factors[0]], np.eye(9)[factors[1]][:, 1:]])
    expected = [sm.WLS(term, indicators, weights).fit().resid for term in terms.T]
    assert pytest.approx(np.array(expected), abs=1e-5) == demeaned(terms, factors, weights).T


def test_within_units_agrees_with_fixed_effects(rng):
    columns = panel(0).columns
    kept = rng.random(len(columns["x"])) < 0.8
    columns = {name: values[kept] for name, values in columns.items()}
    person, year = (np.unique(columns[n], return_inverse=True)[1] for n in ("person", "year"))
    terms = np.c_[columns["x"], columns["z"], np.eye(150)[person], np.eye(6)[year][:, 1:]]
    peer = sm.OLS(columns["y"], terms).fit(
        cov_type="cluster", cov_kwds={"groups": person, "use_correction": False}
    )
    effect = fit(columns, ("z",), design=WITHIN)
    assert effect.estimate == pytest.approx(peer.params[0])
    assert effect.error == pytest.approx(peer.bse[0], rel=0.03)
    quick = approximate(table_of(columns), QUERY, EffectOptions(design=WITHIN)).adjusting(["z"])
    assert quick.fit.estimate == pytest.approx(effect.estimate, abs=effect.error / 3)


def test_a_cause_that_never_changes_within_a_unit_is_refused():
    columns = panel(0).columns
    with pytest.raises(Unsupported, match="never changes within"):
        fit(columns | {"x": columns["person"] % 2}, design=WITHIN)


def test_a_unit_is_known_by_its_periods_and_clustered_by():
    columns = panel(0).columns
    columns["nr"] = columns.pop("person")
    table = with_unit_left_out(table_of(columns))
    assert panel_of(table) == Panel("nr", "year") and table["nr"].left_out is LeftOut.IDENTIFIER
    assert Clustered("nr", 150) in fit(columns).cautions


def test_lasting_traits_count_once_for_each_unit_in_the_score(rng):
    lasting = rng.normal(size=(2, 100)).repeat(8, axis=1)
    columns = {"a": lasting[0], "b": lasting[1], "c": rng.normal(size=800)}
    observed = Moments.of(table_of(columns | {"id": np.arange(100).repeat(8)})).observed
    assert observed[0, 1] == pytest.approx(1 / 8) and observed[0, 2] > 0.7


@pytest.mark.parametrize(("digits", "tolerance"), [(0, 1e-9), (6, 1e-3)])
def test_without_covariates_it_is_kaplan_and_meiers_curve(digits, tolerance):
    columns = followed(0).columns
    columns["months"] = columns["months"].round(digits)
    effect, risks, variances, means = fit(columns, outcome=BY_HORIZON), [], [], []
    for arm in 0, 1:
        peer = SurvfuncRight(*(columns[name][columns["x"] == arm] for name in ("months", "y")))
        last = np.searchsorted(peer.surv_times, effect.survival.times[1:] + 1e-9) - 1
        assert effect.survival.shares[arm, 1:] == pytest.approx(peer.surv_prob[last], abs=tolerance)
        risks.append(1 - peer.surv_prob[last[-1]])
        variances.append(peer.surv_prob_se[last[-1]] ** 2)
        widths = np.diff(np.r_[0, peer.surv_times[: last[-1] + 1], HORIZON])
        means.append(widths @ np.r_[1, peer.surv_prob[: last[-1] + 1]])
    assert effect.estimate == pytest.approx(risks[1] - risks[0], abs=tolerance)
    assert effect.error == pytest.approx(np.sqrt(sum(variances)), rel=0.03)
    time = effect.survival.restricted_mean.value
    assert time == pytest.approx(means[1] - means[0], abs=HORIZON * tolerance)


def test_censoring_that_depends_on_the_covariates_is_allowed_for():
    case = followed(1, rows=6000)
    effect = fit(case.columns, ("age", "z"), outcome=BY_HORIZON)
    time = effect.survival.restricted_mean
    assert abs(effect.estimate - case.truth) < 2.5 * effect.error
    assert abs(time.value - case.time_gained) < 2.5 * time.error
    assert abs(fit(case.columns, outcome=BY_HORIZON).estimate - case.truth) > 5 * effect.error


def test_a_horizon_or_a_time_that_will_not_do_is_refused():
    columns = followed(0).columns
    with pytest.raises(Unsupported, match="earlier horizon"):
        fit(columns, outcome=TimeToEvent(1, "months", 500))
    with pytest.raises(InputError, match="no other part"):
        fit(columns, ("months",), outcome=BY_HORIZON)
    with pytest.raises(InputError, match="0 or more"):
        fit(columns | {"months": -columns["months"]}, outcome=BY_HORIZON)
