import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.graph import Diagram, Graph, pair
from core.identification import Query, identify
from core.interview.ranking import rank, rank_whole_graph
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import orient
from tests import oracles
from tests.notation import cases, graph
from tests.oracles import random_chordal


def test_the_400_solved_cases():
    for case in cases("ranking"):
        log = [Answer(a, Claim(claim), b) for a, claim, b in case["answers"]]
        state = orient(Graph.of(case["cpdag"], case["nodes"]), Knowledge(), log)
        query = Query(case["x"], case["y"])
        ranking = rank(state.graph, query, state.set_aside)
        counts = {pair(a, b): count for a, b, count in case["per_edge"]}
        offered = {question.pair: question.worst_case for question in ranking.questions}

        assert state.graph == Graph.of(case["after"], case["nodes"])
        assert identify(Diagram(state.graph), query).identified == case["identified"]
        assert (ranking.worst_case, ranking.exact) == (case["worst_case"], True)
        assert offered.items() <= counts.items()
        if case["worst_case"]:
            assert ranking.questions[0].worst_case == case["worst_case"]
            assert {e for e, count in counts.items() if count == case["worst_case"]} <= set(offered)


def assert_matches_brute_force(state, x, y, set_aside):
    best, per_edge = oracles.worst_cases(state, x, y, set_aside)
    ranking = rank(state, Query(x, y), set_aside)
    offered = {q.pair: q.worst_case or math.inf for q in ranking.questions}
    assert ranking.worst_case == (None if best == math.inf else best)
    assert offered.items() <= per_edge.items()
    assert best == 0 or all(per_edge[edge] == best + 1 for edge in per_edge.keys() - offered.keys())


@settings(max_examples=150)
@given(oracles.open_graphs(most=5), st.randoms())
def test_counts_match_brute_force(problem, random):
    state, x, y = problem
    assert_matches_brute_force(state, x, y, {e.pair for e in state.edges if random.random() < 0.15})


@pytest.mark.parametrize("seed", range(40))
def test_counts_match_brute_force_in_mid_interview_on_chordal_graphs(seed):
    rng = np.random.default_rng(seed)
    start = random_chordal(7, 11, rng)
    dags = oracles.consistent_dags(start)
    for arrow in sorted(dags[rng.integers(len(dags))]):
        if rng.random() < 0.2:
            dags = [dag for dag in dags if arrow in dag]
    x, y = map(str, rng.permutation(start.nodes)[:2])
    set_aside = {edge.pair for edge in start.edges if rng.random() < 0.1}
    assert_matches_brute_force(oracles.common_graph(start.nodes, dags), x, y, set_aside)


def test_a_neighbour_that_cannot_cause_y_can_still_be_worth_a_question():
    state = graph(
        "X -- A, X -- B, X -- C, X -> M, X -> D, A -- B, B -- C, A -- M, B -- M, C -- M, "
        "A -- D, B -- D, C -- D, M -> D, M -> Y"
    )
    assert_matches_brute_force(state, "X", "Y", ())


@given(oracles.open_graphs(), st.randoms())
def test_hidden_causes_never_leave_an_open_effect_without_a_question(problem, random):
    start, x, y = problem
    log = [Answer(a, Claim.HIDDEN, b) for a, _, b in start.edges if random.random() < 0.3]
    state = orient(start, Knowledge(), log).graph
    assert bool(rank(state, Query(x, y)).questions) == bool(
        identify(Diagram(state), Query(x, y)).blocking_paths
    )


def test_a_clique_needs_a_question_for_each_neighbour():
    clique = Graph.of((a, "--", b) for a, b in combinations("ABCDEFGHIJKL", 2))
    ranking = rank(clique, Query("A", "B"))
    assert (ranking.worst_case, ranking.exact) == (11, True)


def test_out_of_time_the_bounds_hold_the_exact_counts():
    fan = graph("X -- A, X -- B, X -- C, X -- D, X -- E, A -- B, B -- C, C -- D, D -- E, E -- Y")
    hurried, exact = rank(fan, Query("X", "Y"), seconds=-1), rank(fan, Query("X", "Y"))
    counts = {question.pair: question.worst_case for question in exact.questions}
    assert exact.exact and not hurried.exact
    assert all(q.at_least <= counts[q.pair] <= q.worst_case for q in hurried.questions)


def test_expected_counts_average_over_the_dags():
    # Of the three DAGs, one has A -> X, which settles the effect. The others need X -- Y too.
    questions = rank(graph("A -- X, X -- Y"), Query("X", "Y")).questions
    assert [(q.pair, q.expected) for q in questions] == [(("X", "Y"), 1), (("A", "X"), 5 / 3)]


def test_where_nothing_is_sure_the_lucky_questions_are_offered():
    ranking = rank(graph("A -- X, X -- Y"), Query("X", "Y"), {("X", "Y")})
    assert ranking.worst_case is None
    assert [question.pair for question in ranking.questions] == [("A", "X")]


def test_without_a_query_a_chain_is_halved():
    ranking = rank_whole_graph(graph("A -- B, B -- C, C -- D, D -- E, E -- F"))
    assert ranking.questions[0].pair == ("C", "D")
