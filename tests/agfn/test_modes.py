from dataclasses import replace

import numpy as np
import pytest

from agfn.density import Density, ScoredGraphs
from agfn.mcmc.atlas import ARRIVALS, FAR_BETTER, NEAR_TOP, Atlas
from agfn.mcmc.darts import Darts, throw
from agfn.mcmc.quiver import ACCEPTED, MATCHED, THROWN, Quiver
from agfn.mcmc.reordering import reordered
from agfn.mcmc.scouts import scored
from agfn.mcmc.walker import Moves, Walker
from agfn.score.bic import scores
from agfn.space import FORWARD, SPOUSES, pack, relations, shares_by_relation, totals_by_relation
from core.knowledge.constraints import Knowledge
from tests.notation import cases, graph
from tests.posteriors import case_target, every_graph


def packed(*texts):
    return np.array([pack(graph(text, "ABCDEFG")) for text in texts])


def test_each_part_of_a_difference_is_a_dart_that_undoes_itself():
    one, other, *halfway, neither = packed(
        "A -> B, B -> C, D -> E, F -> G",
        "B -> A, C -> B, D <-> F, E -> D, F -> G",
        "B -> A, C -> B, D -> E, F -> G",
        "A -> B, B -> C, D <-> F, E -> D, F -> G",
        "A -> B, D <-> E",
    )
    darts = Darts.between(np.array([one, other]), np.array([other, one]), np.random.default_rng(0))
    reached = set()
    for dart in range(len(darts.keys)):
        moved = one.copy()
        assert throw(darts, dart, moved) and not throw(darts, dart, neither)
        reached.add(moved.tobytes())
        assert throw(darts, dart, moved) and np.array_equal(moved, one)
    assert len(darts.keys) == 2 and reached == {each.tobytes() for each in halfway}


@pytest.mark.parametrize("hidden", [0.1, 1.0])
def test_darts_cut_from_any_graphs_leave_the_enumerated_posterior_as_it_is(hidden):
    target, rng = case_target({**cases("posterior")[0], "rows": 15}), np.random.default_rng(0)
    graphs = every_graph(4)
    logs = scores(graphs, target.evidence) / target.temperature
    exact = totals_by_relation(graphs, np.exp(logs - np.logaddexp.reduce(logs)))
    quiver = Quiver()
    quiver.restock(Darts.between(*rng.choice(graphs[:600], (2, 200)), rng), np.ones((4, 4)), rng)
    volley, moves = quiver.volley(rng), Moves.of(np.zeros((4, 4)), hidden)
    visits = Walker(target.evidence, rng).walk(graphs[0], Density.of(target), moves, 0.2, volley)
    assert volley.record[:, ACCEPTED].sum() > len(visits.graphs) / 10
    np.testing.assert_allclose(shares_by_relation(visits.graphs), exact, atol=0.015)


def test_a_dart_between_two_modes_gives_each_its_weight():
    """The local moves are wasted on a forbidden pair, so only the dart can cross."""
    target, rng = case_target({**cases("posterior")[0], "rows": 15}), np.random.default_rng(0)
    texts = "V1 -> V2, V2 -> V3, V3 -> V4", "V2 -> V1, V3 -> V2, V4 -> V3"
    modes = np.array([pack(graph(text, target.evidence.nodes)) for text in texts])
    answered = np.zeros((4, 4, 4))
    answered[0, 1, 1] = answered[1, 0, 2] = np.log(3)
    quiver = Quiver()
    quiver.restock(Darts.between(modes[:1], modes[1:], rng), np.ones((4, 4)), rng)
    idle = Moves(np.array([[0, 3]]), 0.0)
    allowed = shares_by_relation(modes) > 0
    allowed[..., 0] = True
    density = Density.of(replace(target, allowed=allowed, answered=answered))
    visits = Walker(target.evidence, rng).walk(modes[0], density, idle, 0.02, quiver.volley(rng))
    # The two are Markov equivalent, so the answer alone decides.
    assert shares_by_relation(visits.graphs)[0, 1, 1] == pytest.approx(0.75, abs=0.02)


def test_a_dart_is_thrown_more_where_it_is_needed_and_dropped_if_it_never_hits():
    ones = packed("A -> B, B -> C", "D -> E, E -> F", "A -> G, G -> D")
    others = packed("B -> A, C -> B", "E -> D, F -> E", "G -> A, D -> G")
    quiver, rng, need = Quiver(), np.random.default_rng(0), np.ones((7, 7))
    quiver.restock(Darts.between(ones, others, rng), need, rng)
    volley = quiver.volley(rng)
    volley.record[:, [THROWN, MATCHED]] = 100
    volley.record[:, ACCEPTED] = 10 * ~(volley.darts.pairs[..., :2] == 6).any(axis=(1, 2))
    quiver.note([volley])
    need[:3] = 9
    quiver.restock(Darts.blank(0), need, rng)
    darts, schedule, _ = quiver.volley(rng)
    assert len(darts.keys) == 2 and np.mean(darts.pairs[schedule, 0, 0] < 3) == pytest.approx(
        0.75, abs=0.01
    )


def test_the_chains_are_fetched_once_and_only_to_a_far_better_peak():
    peaks = ScoredGraphs(packed("A -> B", "B -> C", "C -> D"), FAR_BETTER * np.array([0, 0.5, 2]))
    atlas = Atlas(peaks.at(slice(2)))
    assert atlas.claim_far_better() is None
    atlas.add(peaks.at(slice(1)), peaks.at(slice(0)), peaks.at(slice(2, 3)))
    assert np.array_equal(atlas.claim_far_better(), peaks.graphs[2])
    assert atlas.claim_far_better() is None


def test_a_landscape_is_easy_only_while_fresh_scouts_keep_reaching_its_top():
    peaks = ScoredGraphs(packed("A -> B", "B -> C"), np.array([0, 2 * NEAR_TOP]))
    low, high, nothing = peaks.at([0]), peaks.at([1]), peaks.at(slice(0))
    atlas, verdicts = Atlas(low), []
    for fresh, others in (nothing, low), (peaks.at([0] * ARRIVALS), nothing), (nothing, high):
        atlas.add(low, fresh, others)
        verdicts.append(atlas.is_easy)
    assert verdicts == [False, True, False]


def test_annealing_over_orders_finds_the_best_dag_that_the_knowledge_allows():
    target, graphs = case_target(cases("posterior")[0]), every_graph(4)
    knowledge = Knowledge((), (("V4", "V1"),), (("V2", "V3"),))
    density = Density.of(replace(target, allowed=knowledge.table(target.evidence.nodes)))
    walker = Walker(target.evidence, np.random.default_rng(0))
    dags = graphs[~graphs[:, SPOUSES].any(axis=1) & (relations(graphs, 3, 0) == FORWARD)]
    empty, temperatures = np.zeros((10, 3, 4), np.int64), np.linspace(5, 0, 30)
    found = reordered(empty, density, temperatures, walker.fitter, walker.rng)
    assert {each.tobytes() for each in found} <= {each.tobytes() for each in dags}
    best, reached = (scored(each, density, walker).log_densities for each in (dags, found))
    assert reached.min() > -np.inf and np.median(reached) == pytest.approx(best.max())
