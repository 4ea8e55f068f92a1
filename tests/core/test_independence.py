from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from statsmodels.multivariate.cancorr import CanCorr

from core.graph import Role
from core.independence import check_graph
from core.independence.features import Variable, regressors
from core.independence.implied import implied_independences
from core.independence.residuals import rough_dependences
from core.tables import Kind
from tests import linear_models, oracles
from tests.designs import table_of
from tests.linear_models import GenericModel, diagram, having, subsets

FORK = diagram("z -> a, z -> b")


def fork(seed, link=lambda a: 0, rows=2000):
    """Both a and b are bent functions of z, with uneven noise, and `link` may join them."""
    z, noise_a, noise_b = np.random.default_rng(seed).normal(size=(3, rows))
    a = np.abs(z) + noise_a * np.exp(0.3 * z)
    return {"z": z, "a": a, "b": z**2 + link(a) + noise_b * np.exp(0.3 * z)}


@given(linear_models.diagrams(most=6))
def test_each_pair_that_can_be_separated_gets_one_true_claim(problem):
    drawn, _ = problem
    model, selected = GenericModel(drawn.graph), set(having(drawn, Role.SELECTED))
    arrows, measured = oracles.digraph(model.nodes, model.arrows), having(drawn, Role.MEASURED)

    def separates(a, b, given):
        return nx.is_d_separator(arrows, a, b, {*given, *selected})

    claims = list(implied_independences(drawn))
    assert all(separates(*claim) for claim in claims)
    assert sorted(tuple(sorted(claim[:2])) for claim in claims) == [
        (a, b)
        for a, b in combinations(measured, 2)
        if any(separates(a, b, given) for given in subsets(set(measured) - {a, b}))
    ]


def test_bends_and_uneven_noise_raise_no_more_false_alarms_than_promised():
    tests = [check_graph(table_of(**fork(seed, rows=500)), FORK).tests[0] for seed in range(60)]
    assert sum(test.p < 0.05 for test in tests) <= 6


@pytest.mark.parametrize("link", [lambda a: 0.3 * a, lambda a: 0.5 * np.abs(a - 0.8)])
@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_missing_link_is_found_whether_straight_or_bent(link, kind):
    columns = fork(0, link)
    table = table_of(**columns)
    if kind == "category":
        shuffled = np.array([2, 0, 3, 1])[np.digitize(columns["a"], [0, 0.8, 1.6])]
        table = table_of(**{**columns, "a": shuffled}).edited("a", kind=Kind.CATEGORICAL)
    (failure,) = check_graph(table, FORK).failures
    assert failure.claim == ("a", "b", ("z",))
    assert max(abs(each.mean) / each.error for each in failure.profile) > 3


def test_a_large_table_does_not_condemn_a_trifle():
    (test,) = check_graph(table_of(**fork(0, lambda a: 0.035 * a, 30_000)), FORK).tests
    assert test.p < 0.01 and not test.violated


def test_rare_levels_that_never_meet_are_no_evidence():
    rows = np.arange(3000)
    table = table_of(z=np.random.default_rng(0).normal(size=3000), a=rows < 30, b=rows >= 2970)
    assert check_graph(table, FORK).tests[0].p > 0.3


def test_gaps_cost_only_the_tests_that_use_their_column():
    columns = fork(0)
    columns["c"] = np.where(np.arange(2000) < 500, np.nan, np.random.default_rng(1).random(2000))
    check = check_graph(table_of(**columns), diagram("z -> a, z -> b, z -> c"))
    rows = {test.pair: test.rows for test in check.tests}
    assert rows == {("a", "b"): 2000, ("a", "c"): 1500, ("b", "c"): 1500}


@pytest.mark.parametrize("change", [{"a": np.ones(2000)}, {"a": np.full(2000, np.nan)}])
def test_a_column_that_says_nothing_leaves_its_claim_untested(change):
    check = check_graph(table_of(**fork(0) | change), FORK)
    assert (check.tests, check.untested) == ((), 1)


def test_a_rough_test_of_columns_with_gaps_is_the_regression_on_their_complete_rows():
    columns, rows = fork(0, lambda a: 0.2 * a), np.arange(2000)
    columns["gappy"] = np.where(columns["z"] > 0.5, np.nan, columns["a"])
    z, a, b, gappy = (Variable.of(column, rows) for column in table_of(**columns).columns)
    basis = regressors([z], 2000)
    for other, found in zip((a, gappy), rough_dependences([a, gappy], b, basis, rows), strict=True):
        terms, aspects = basis[~other.gaps], np.r_[other.aspects, b.aspects].T[~other.gaps]
        left = aspects - terms @ np.linalg.lstsq(terms, aspects, rcond=1e-6)[0]
        spare = len(terms) - terms.shape[1]
        largest = CanCorr(left[:, :3], left[:, 3:]).cancorr[0] ** 2 - 9 / spare
        trend = np.corrcoef(left[:, 0], left[:, 3])[0, 1] ** 2 - 1 / spare
        assert (found.rows, found.strength**2) == pytest.approx((len(terms), max(largest, trend)))


def test_among_many_claims_the_false_one_is_the_worst_despite_gaps():
    rng = np.random.default_rng(0)
    z = rng.normal(size=3000)
    columns = {f"v{k}": 3 * z + rng.normal(size=3000) for k in range(12)}
    columns["v7"] += 0.15 * (columns["v2"] - 3 * z)
    columns["v2"][rng.random(3000) < 0.3] = np.nan
    check = check_graph(table_of(z=z, **columns), diagram(", ".join(f"z -> {v}" for v in columns)))
    assert len(check.tests) == 66 and check.failures[0].pair == ("v2", "v7")
