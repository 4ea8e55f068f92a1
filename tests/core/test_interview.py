"""The interview on a graph in doubt: timing, the quick regression, stakes and checks."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agfn.posterior.effects import quick_fits
from core.effects import EffectOptions, Estimator, Scale
from core.effects.effect import Effect
from core.effects.estimate import estimate
from core.graph import Diagram, Edge, Mark
from core.identification import Query
from core.identification.estimand import BackDoor, Instrument, NoEffect
from core.interview.assumptions import Negligible
from core.interview.certification import certify
from core.interview.checks import checks
from core.interview.fits import Fits
from core.interview.order import adjusted_by_order
from core.interview.quick_regression import QuickFit, approximate
from core.interview.stakes import weigh
from core.interview.summary import Summary, WeightedEstimand, worth_fitting
from core.interview.timing import Timing, guessed_later, vouched_timing
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.orientation import orient
from core.tables import Column, Kind, Table
from tests import oracles
from tests.designs import CONFOUNDERS, QUERY, clustered, surveyed
from tests.notation import answers, graph

NOTHING, XY = Knowledge(), Query("X", "Y")
EARLIER, LATER = Timing.EARLIER, Timing.LATER


@given(oracles.dags(), st.randoms())
def test_what_follows_from_true_answers_is_true(dag, random):
    def causes(a, b):
        return bool(dag.descendants(a) & dag.bits([b]))

    pairs = [random.sample(dag.nodes, 2) for _ in range(6)]
    log = [Answer(a, Claim.BEFORE, b) for a, b in pairs if not causes(b, a)]
    log += [Answer(a, Claim.CAUSES, b) for a, _, b in dag.edges if random.random() < 0.5]
    x = dag.nodes[0]
    for name, timing in vouched_timing(dag.nodes, x, NOTHING, log).items():
        assert not (causes(x, name) if timing is EARLIER else causes(name, x))


def test_tiers_and_answers_vouch_alike_and_order_is_not_transitive():
    tiers = Knowledge((Tier(("A",)), Tier(("X",)), Tier(("Y",))))
    said = answers("A before X, X before Y, B before A")
    assert vouched_timing("ABXY", "X", tiers, ()) == {"A": EARLIER, "Y": LATER}
    assert vouched_timing("ABXY", "X", NOTHING, said) == {"A": EARLIER, "Y": LATER}
    assert vouched_timing("AX", "X", NOTHING, answers("A before X, X before A")) == {"A": EARLIER}


def test_the_graph_guesses_as_if_x_came_before_y():
    assert guessed_later(graph("A -> X, Y -> X, Y -> B, X -- C, D -> Y"), XY) == {"B", "C"}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    cause, instrument, predictor, idle, *noise = rng.normal(size=(8, 2000))
    x = cause + 2 * instrument + noise[0]
    mediator = x + noise[1]
    y = 0.5 * mediator + 2 * cause + 2 * predictor + noise[2]
    names = "X", "Y", "cause", "instrument", "predictor", "idle", "mediator"
    return Table.of(
        dict(zip(names, (x, y, cause, instrument, predictor, idle, mediator), strict=True))
    )


def test_any_sequence_of_sweeps_gives_least_squares():
    rng = np.random.default_rng(1)
    x, a, b, noise = rng.normal(size=(4, 100))
    group = rng.integers(3, size=100).astype(float)
    y = x + a + group**2 + noise
    columns = Table.of({"X": x + a, "Y": y, "a": a, "b": b, "twin": 2 * a}).columns
    table = Table((*columns, Column("group", group, Kind.CATEGORICAL)))
    regression = approximate(table, XY, EffectOptions((0, 2))).toggled(
        "b", "a", "twin", "b", "twin"
    )
    design = np.c_[x + a, np.ones(100), a, group == 1, group == 2]
    beta, (squares,), *_ = np.linalg.lstsq(design, y)
    error = np.sqrt(squares / 95 * np.linalg.inv(design.T @ design)[0, 0])
    for fit in regression.fit_toggled("group"), regression.toggled("group").fit:
        assert fit[:2] == pytest.approx((2 * beta[0], 2 * error), rel=1e-4)


@pytest.mark.parametrize("later", [(), ("mediator",), ("mediator", "cause")])
def test_what_moves_the_estimate_is_asked_whatever_the_graph_guesses(table, later):
    regression, earlier = approximate(table, XY, EffectOptions((0, 1))), []
    unsorted = list(regression.blocks)
    ends = [e for _, fit in weigh(regression, (), unsorted, later).sets for e in fit.interval]
    assert min(ends) < 0.1 and max(ends) > 0.8
    while (stakes := weigh(regression, earlier, unsorted, later)).major:
        unsorted.remove(name := next(iter(stakes.major)))
        earlier += [] if name == "mediator" else [name]
    assert "cause" in earlier and "mediator" not in unsorted and "idle" in stakes.minor
    assert stakes.sets[0][1].estimate == pytest.approx(0.5, abs=0.06)


def test_all_that_came_first_is_adjusted_for_but_what_would_open_a_path():
    timing = {"A": EARLIER, "C": EARLIER, "L": LATER}
    assert adjusted_by_order(BackDoor(("L",)), timing, XY).adjust == ("A", "C")
    assert adjusted_by_order(Instrument("A", ("L",)), timing, XY) == Instrument("A", ("C",))
    collider = Diagram(graph("X -> Y, A -> X, X -> L, C <-> X, C <-> Y"))
    assert adjusted_by_order(BackDoor(), timing, XY, collider).adjust == ("A",)


def test_the_estimator_finds_two_variables_that_confound_only_together():
    rng = np.random.default_rng(0)
    a, b, *idle, own, noise = rng.normal(size=(7, 2000))
    x = a * b + own
    columns = {"X": x, "Y": x + a * b + noise, "a": a, "b": b}
    table = Table.of(columns | {f"idle{k}": each for k, each in enumerate(idle)})
    options, idle = EffectOptions((0, 1)), ("idle0", "idle1", "idle2")
    unsorted, adjust = ["idle0", "a", "idle1", "b", "idle2"], ()
    while raised := certify(
        table, XY, Negligible(tuple(unsorted), BackDoor(adjust), "X"), options
    ).raised:
        unsorted.remove(name := raised[0].question.variable)
        adjust += (name,)
    assert set(adjust) == {"a", "b"}
    assert not certify(table, XY, Negligible(idle, BackDoor(("a", "b")), "X"), options).raised


def test_a_summary_is_the_mixture_of_its_estimands():
    near, far = QuickFit(1, 0.1), QuickFit(3, 0.1)
    estimands = [
        WeightedEstimand(BackDoor(("a",)), 5, near),
        WeightedEstimand(BackDoor(("a", "b")), 1, QuickFit(1.1, 0.1)),
        WeightedEstimand(BackDoor(), 2, far),
        WeightedEstimand(NoEffect(), 1),
        WeightedEstimand(None, 1),
    ]
    assert worth_fitting(estimands) == (BackDoor(("a",)), BackDoor(), NoEffect())
    effects = Effect(BackDoor(("a",)), 2, 0.1, (1.8, 2.2)), Effect(BackDoor(), 5, 0.1, (4.8, 5.2))
    summary = Summary.of(estimands, Fits(effects), Scale.DIFFERENCE)
    assert (summary.none, summary.unidentified) == pytest.approx((0.1, 0.1))
    assert summary.range == (0, 5.2) and summary.bounds == (0, 5)
    assert summary.mean == pytest.approx((5 * 2 + 2.1 + 2 * 5) / 8, abs=0.01)


def test_many_sets_at_once_give_what_each_gives_alone(table):
    regression = approximate(table, XY, EffectOptions())
    names = list(regression.blocks)
    estimates, errors = quick_fits(regression, np.eye(len(names), dtype=bool))
    alone = [regression.fit_toggled(name) for name in names]
    np.testing.assert_allclose(np.c_[estimates, errors], alone, rtol=1e-4)


def test_only_doubts_that_change_the_adjustment_are_offered():
    start = graph("Z -> Y, X -> Y, Y -> W, V -> W")
    rivals = {Edge("Z", Mark.DIRECTED, "X"): 0.4, Edge("V", Mark.DIRECTED, "Z"): 0.4}
    shares = dict.fromkeys(start.edges, 1.0) | rivals
    found = partial(checks, lambda *log: orient(start, NOTHING, log), Diagram(start), XY, shares)
    assert [check.pair for check in found(())] == [("X", "Z")]
    assert found({("X", "Z")}) == []


def test_the_quick_regression_knows_the_weights_and_the_clusters():
    table, options, _ = surveyed("binary cause", 0, 100)
    linear = estimate(table, QUERY, CONFOUNDERS, replace(options, estimator=Estimator.LINEAR))
    quick = approximate(table, QUERY, options).adjusting(CONFOUNDERS.adjust).fit
    assert quick.estimate == pytest.approx(linear.estimate, rel=1e-4)
    table, options, _ = clustered(0)
    final = estimate(table, QUERY, BackDoor(), options)
    assert approximate(table, QUERY, options).fit.error == pytest.approx(final.error, rel=0.15)


def test_the_quick_regression_thins_a_long_table_whatever_the_order_of_its_rows(monkeypatch):
    monkeypatch.setattr("core.interview.quick_regression._MOST_ROWS", 300)
    rng = np.random.default_rng(0)
    c, x, y = rng.normal(size=(3, 1000))
    columns = {"c": np.where(c > 1.5, np.nan, c), XY.x: c + x, XY.y: c + x + y}
    orders = np.arange(1000), rng.permutation(1000)
    tables = (Table.of({name: each[rows] for name, each in columns.items()}) for rows in orders)
    first, second = (approximate(table, XY, EffectOptions()).toggled("c").fit for table in tables)
    assert first == second
