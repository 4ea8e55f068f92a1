from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.graph import Edge, Mark
from core.graph.equivalence import cpdag
from core.knowledge.answers import Answer, Claim, parse_answers
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.disputes import agreed, find_disputes
from core.knowledge.log import Withdrawal, standing
from core.knowledge.orientation import Conflict, Source, orient
from core.knowledge.timeline import by_pairs
from tests import oracles
from tests.notation import answers, graph

NOTHING = Knowledge()


@pytest.mark.parametrize(
    ("start", "log", "result"),
    [
        ("A -- B, B -- C", "A -> B", "A -> B, B -> C"),
        ("A -- B, B -- C", "A -> B, B -> A", "B -> A, B -- C"),
        ("A -- B, B -- C", "A -> B, A ? B", "A -- B, B -- C"),
        ("A -- B, B -- C", "A -> B, C -> B", "A -> B, C -> B"),
        ("A -- B, B -- C", "A -/> B", "B -> A, B -- C"),
        ("A -- B, B -- C", "A <-> B", "A <-> B, B -- C"),
        ("A -- B, B -- C, A -- C", "A <-> B, A -> C", "A <-> B, A -> C, B -- C"),
        ("A -- B, B -- C", "B ->+ A", "B -> A, A <-> B, B -- C"),
        ("A -> C, B -> C, C -> D", "A none C", "B -- C, C -- D"),
        ("A -> C, B -> C, C -> D", "C -> A", "C -> A, B -- C, C -- D"),
        ("A -> C, B -> C, C -> D", "A -- B", "A -- B, A -- C, B -- C, C -- D"),
        ("A -- B, B -- C", "A before B", "A -> B, B -> C"),
        ("A -- B, B -- C", "A neither B", "B -- C"),
        ("A -- B, B -- C", "A before B, B -> A", "B -> A, B -- C"),
        ("A -- B, B -- C, A -- C, C -- D", "A before D, C -> D", "A -- B, B -- C, A -- C, C -> D"),
    ],
)
def test_the_graph_is_rebuilt_from_the_log(start, log, result):
    nodes = graph(start).nodes
    assert orient(graph(start), NOTHING, answers(log)).graph == graph(result, nodes)


@given(oracles.dags(), st.randoms())
def test_any_corrections_leave_a_valid_closed_graph_that_honours_them(dag, random):
    claims = [Claim.CAUSES, Claim.CAUSES, Claim.NONE, Claim.LINKED]
    pairs = [random.sample(dag.nodes, 2) for _ in range(4)]
    log = [Answer(a, random.choice(claims), b) for a, b in pairs]
    with suppress(Conflict):
        state = orient(cpdag(dag), NOTHING, log)
        linked = {edge.pair for edge in state.graph.edges}
        assert state.graph == oracles.common_graph(dag.nodes, oracles.consistent_dags(state.graph))
        assert set(state.reasons) == set(state.graph.marked(Mark.DIRECTED))
        for answer in standing(log):
            assert (answer.pair in linked) == (answer.claim is not Claim.NONE)
            assert (
                answer.claim is not Claim.CAUSES or (answer.a, "->", answer.b) in state.graph.edges
            )


def test_a_forced_arrow_names_its_rule_and_its_answer():
    log = answers("A -> B")
    reason = orient(graph("A -- B, B -- C, C -- D"), NOTHING, log).reasons["C", "->", "D"]
    assert (reason.source, reason.rule, reason.answers) == (Source.PROPAGATED, 1, log)
    assert reason.premises == (Edge("B", Mark.DIRECTED, "C"),)


def test_a_collider_that_must_be_invented_keeps_the_learned_direction_and_is_marked():
    state = orient(graph("A -> C, B -> C, C -> D, D -> E"), NOTHING, answers("E -> D"))
    assert state.reasons["C", "->", "D"].source is Source.GUESS


def test_a_cycle_of_answers_names_them_all():
    log = answers("A -> B, C -> D, B -> C, C -> A")
    with pytest.raises(Conflict) as caught:
        orient(graph("A -- B, B -- C, A -- C, C -- D"), NOTHING, log)
    assert {str(answer) for answer in caught.value.answers} == {"A -> B", "B -> C", "C -> A"}


def test_two_experts_who_disagree_are_both_named():
    log = answers("A -> B", expert="first") + answers("B -> A", expert="second")
    with pytest.raises(Conflict, match=r"first.*second.*disagree"):
        orient(graph("A -- B"), NOTHING, log)


@pytest.mark.parametrize(
    ("first", "second", "common"),
    [
        ("A -> B, C -> D", "B -> A", "A -- B, C -> D"),
        ("A -> B", "A none B, C -> D", "A -- B, C -> D"),
        ("A before B, C -> D", "B before A", "C -> D"),
        ("A -> B, B -> C", "C -> A", "A -- B, B -- C, A -- C"),
        ("A -> B", "A ->+ B", "A -> B, A <-> B"),
        ("A neither B", "A before B, C -> D", "C -> D"),
    ],
)
def test_what_two_experts_dispute_stays_open_and_all_else_stands(first, second, common):
    log = by_pairs(answers(first, expert="first") + answers(second, expert="second"), ())
    disputes = find_disputes(log)
    assert orient(graph("", "ABCD"), NOTHING, agreed(log, disputes)).graph == graph(common, "ABCD")
    assert bool(disputes) == ("--" in common or second == "B before A")


def test_knowledge_orients_adds_and_removes():
    knowledge = Knowledge(
        tiers=(Tier(("C", "D"), closed=True), Tier(("B",))), required=(("A", "E"),)
    )
    result = orient(graph("A -- B, B -- C, C -- D", "ABCDE"), knowledge).graph
    assert result == graph("C -> B, B -> A, A -> E", "ABCDE")
    with pytest.raises(Conflict, match="knowledge forbids"):
        orient(graph("B -- C"), knowledge, answers("B -> C"))


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        (Knowledge(required=(("a", "b"), ("b", "c"), ("c", "a"))), "a -> b, b -> c and c -> a"),
        (Knowledge(tiers=(Tier(("A",)),)), 'Did you mean "a"'),
        (Knowledge((Tier(("a",)), Tier(("b",))), required=(("b", "a"),)), "requires and rules out"),
    ],
)
def test_impossible_knowledge_is_refused_by_name(knowledge, message):
    with pytest.raises(InputError, match=message):
        knowledge.check("abc")


def parsed(*arguments):
    return [(each.a, each.claim, each.b) for each in parse_answers(*arguments)]


def test_answers_are_read_between_names_that_hold_spaces_and_marks():
    names = ["blood pressure", "a -> b", "ill?"]
    assert parsed("a -> b none blood pressure", names) == [("a -> b", "none", "blood pressure")]
    assert parsed("ill?<-blood pressure", names) == [("blood pressure", "->", "ill?")]
    with pytest.raises(InputError, match="not an answer"):
        parse_answers("blood pressure causes it", names)


def test_a_star_stands_for_all_the_others_but_never_puts_the_outcome_first():
    assert parsed("* BEFORE x", "axy", "y") == [("a", "before", "x")]
    assert parsed("x before *", "axy", "y") == [("x", "before", "a"), ("x", "before", "y")]


def test_given_arrows_stay_when_their_collider_goes():
    start = graph("A -> X, B -> X, X -> Y")
    state = orient(start, NOTHING, answers("A none X"), given=start.edges)
    assert state.graph == graph("B -> X, X -> Y", start.nodes)
    assert {reason.source for reason in state.reasons.values()} == {Source.GIVEN}


def test_nothing_points_into_a_randomised_variable():
    start, log = graph("A -> X, X -- Y, X <-> B"), [Answer("X", Claim.RANDOMISED)]
    assert orient(start, NOTHING, log, start.edges[:1]).graph == graph("X -> Y", start.nodes)
    with pytest.raises(Conflict, match="X randomised"):
        orient(start, NOTHING, [*log, *answers("A -> X")])


@given(oracles.dags(), st.randoms(), st.booleans())
def test_no_graph_that_remains_has_a_path_against_the_order(dag, random, learned):
    log = [Answer(a, Claim.BEFORE, b) for a, b in (random.sample(dag.nodes, 2) for _ in range(3))]
    start = cpdag(dag) if learned else dag
    result = orient(start, NOTHING, log, () if learned else dag.edges).graph
    assert not any(result.descendants(x.b) & result.bits([x.a]) for x in standing(log))
    assert list(oracles.consistent_dags(result))


def test_stated_arrows_against_the_order_are_a_conflict():
    with pytest.raises(Conflict, match="C would cause A, which came before it") as caught:
        orient(graph("A -- B, B -- C"), NOTHING, answers("A before C, C -> B, B -> A"))
    assert len(caught.value.answers) == 3


def test_a_withdrawal_brings_back_what_the_answer_had_replaced():
    first, second = Answer("A", Claim.CAUSES, "B", id="1"), Answer("A", Claim.NONE, "B", id="2")
    assert standing([first, second]) == (second,)
    assert standing([first, second, Withdrawal("2")]) == (first,)


def test_an_answer_never_turns_a_given_arrow_on_another_pair():
    start = graph("A -> B, B -> C")
    with pytest.raises(Conflict, match="cycle with the graph's own A -> B and B -> C"):
        orient(start, NOTHING, answers("C -> A"), start.edges)
    both = orient(start, NOTHING, answers("C -> A, C -> B"), start.edges)
    assert both.graph == graph("A -> B, C -> A, C -> B")
