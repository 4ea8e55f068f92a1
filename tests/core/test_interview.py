"""The interview on a graph in doubt: timing, the quick regression, stakes and checks."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.effects import EffectOptions
from core.graph import Diagram, Edge, Mark
from core.identification import Query
from core.interview.checks import checks
from core.interview.screening import screen
from core.interview.stakes import weigh
from core.interview.timing import Timing, guessed_later, vouched_timing
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.orientation import orient
from core.tables import Column, Kind, Table
from tests import oracles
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
    regression = screen(table, XY, EffectOptions((0, 2))).toggled("b", "a", "twin", "b", "twin")
    design = np.c_[x + a, np.ones(100), a, group == 1, group == 2]
    beta, (squares,), *_ = np.linalg.lstsq(design, y)
    error = np.sqrt(squares / 95 * np.linalg.inv(design.T @ design)[0, 0])
    for reading in regression.reading_toggled("group"), regression.toggled("group").reading:
        assert reading[:2] == pytest.approx((2 * beta[0], 2 * error), rel=1e-4)


@pytest.mark.parametrize("later", [(), ("mediator",), ("mediator", "cause")])
def test_what_moves_the_estimate_is_asked_whatever_the_graph_guesses(table, later):
    regression, vouched = screen(table, XY, EffectOptions((0, 1))), {}
    first = weigh(regression, vouched, later)
    assert first.lowest.interval[0] < 0.1 and first.highest.interval[1] > 0.8
    while (stakes := weigh(regression, vouched, later)).open:
        name = stakes.open[0].variable
        vouched[name] = LATER if name == "mediator" else EARLIER
    assert {"cause", "mediator"} <= set(vouched) and "idle" not in vouched
    assert stakes.adjust == ("cause", "predictor")
    assert stakes.reading.estimate == pytest.approx(0.5, abs=0.03)


def test_an_earlier_variable_is_kept_unless_it_only_widens_the_interval(table):
    vouched = dict.fromkeys(table.names, EARLIER) | {"mediator": LATER}
    stakes = weigh(screen(table, XY, EffectOptions()), vouched, ())
    assert stakes.adjust == ("cause", "predictor", "idle") and not stakes.open


def test_only_doubts_that_change_the_adjustment_are_offered():
    start = graph("Z -> Y, X -> Y, Y -> W, V -> W")
    rivals = {Edge("Z", Mark.DIRECTED, "X"): 0.4, Edge("V", Mark.DIRECTED, "Z"): 0.4}
    shares = dict.fromkeys(start.edges, 1.0) | rivals
    found = partial(checks, lambda *log: orient(start, NOTHING, log), Diagram(start), XY, shares)
    assert [check.pair for check in found(())] == [("X", "Z")]
    assert found({("X", "Z")}) == []


def test_the_quick_regression_thins_a_long_table_whatever_the_order_of_its_rows(monkeypatch):
    monkeypatch.setattr("core.interview.screening._MOST_ROWS", 300)
    rng = np.random.default_rng(0)
    c, x, y = rng.normal(size=(3, 1000))
    columns = {"c": np.where(c > 1.5, np.nan, c), XY.x: c + x, XY.y: c + x + y}
    orders = np.arange(1000), rng.permutation(1000)
    tables = (Table.of({name: each[rows] for name, each in columns.items()}) for rows in orders)
    first, second = (screen(table, XY, EffectOptions()).toggled("c").reading for table in tables)
    assert first == second
