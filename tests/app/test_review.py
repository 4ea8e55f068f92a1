import csv
import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from app.methods import deterministic
from app.methods.simulated_review import simulated_review
from app.reporting.phrases.assumptions import standing
from app.study import Origin, Start, Study
from app.study.opening import with_table
from core.formats import read_graph
from core.graph import Graph
from core.graph.distance import mistakes
from core.interview.finding import Finding
from core.interview.questions import CausesQuestion, LinkQuestion
from core.knowledge.answers import Answer, Claim
from core.simulation import LinearModel, SimulatedExpert, random_dag
from tests.notation import answers, graph


def simulated(seed, size=8, arcs=12):
    rng = np.random.default_rng(seed)
    truth = random_dag(size, arcs, rng)
    return with_table(Study(), LinearModel.random(truth, rng).sample(150, rng)), truth


def bare(names):
    return Study(given=Start(Graph(tuple(names)), Origin.DRAWN))


def ticked(study):
    return {(x.a, "->", x.b) for x in study.loop_free if x.claim is Claim.CAUSES}


@pytest.mark.parametrize("seed", range(3))
def test_a_flawless_expert_leaves_no_false_arrow_and_no_line_is_asked_twice(seed):
    study, truth = simulated(seed)
    *_, (study, now) = simulated_review(study, SimulatedExpert(truth, 1, np.random.default_rng(0)))
    missing, extra, turned = mistakes(now.state.graph, truth)
    assert (extra, turned) == (0, 0) and missing <= 1
    assert set(now.state.graph.edges) == ticked(study) and now.assumptions.settled
    assert len(study.log) == len(study.answers)


@pytest.mark.parametrize("seed", range(3))
def test_with_a_careless_expert_the_review_ends_and_no_tick_is_lost(seed):
    study, truth = simulated(seed)
    course = simulated_review(study, SimulatedExpert(truth, 0.6, np.random.default_rng(seed)))
    for cards, (study, now) in enumerate(course):
        denied = {(x.a, "->", x.b) for x in study.answers if x.claim is Claim.CANNOT_CAUSE}
        assert cards < 60 and ticked(study) <= set(now.state.graph.edges) - denied


def test_with_no_table_every_pair_is_checked():
    truth = random_dag(15, 20, np.random.default_rng(0))
    expert = SimulatedExpert(truth, 1, np.random.default_rng(0))
    *_, (_, now) = simulated_review(bare(truth.nodes), expert)
    assert now.state.graph == truth and now.coverage == (20, 20, 0)


def test_ticks_that_close_a_cycle_are_each_asked_once_more():
    study, asked = bare("ABC").answered(*answers("A -> B, B -> C, C -> A")), []
    mended = deterministic.interview(study.answered(*answers("B none C")))
    assert mended.state.graph == graph("A -> B, C -> A", "ABC")
    while questions := (now := deterministic.interview(study)).questions:
        asked.append(questions[0])
        assert len(now.state.graph.edges) == 2 and len(asked) <= 3
        study = study.answered(next(x for x in study.answers if x.pair == questions[0].pair))
    assert asked == [LinkQuestion(tuple(ends)) for ends in ("AC", "BC", "AB")]
    assert "would close a loop" in standing(Finding(now)) and not now.assumptions.settled


def test_ticks_that_run_against_the_timeline_raise_a_question():
    study = bare("ABC").answered(*answers("A before C, C -> B, B -> A"))
    assert deterministic.interview(study).questions[0] == LinkQuestion(("A", "B"))


def test_a_denial_leaves_the_reverse_unconfirmed_and_two_leave_no_link():
    rng = np.random.default_rng(0)
    study = with_table(Study(), LinearModel.random(graph("A -> B"), rng).sample(200, rng))

    def after(text):
        return deterministic.interview(deterministic.with_graph(study.answered(*answers(text))))

    assert after("A -/> B").questions == (CausesQuestion("A", ("B",)),)
    assert after("B -> A, A -/> B").coverage == (1, 1, 0)
    assert after("A -/> B, B -/> A").coverage == (0, 0, 0)
    unsure = after("A -/> B, B ? A")
    assert not unsure.questions and "not sure" in standing(Finding(unsure))


def test_a_guessed_direction_is_asked_about():
    start = Start(graph("A -> C, B -> C, C -> D, D -> E"), Origin.LEARNED)
    study = Study(given=start).configured(trust_graph=True).answered(*answers("E -> D"))
    assert deterministic.interview(study).questions == (LinkQuestion(("C", "D")),)
    unsure = study.answered(Answer("C", Claim.UNKNOWN, "D"))
    assert not deterministic.interview(unsure).questions


def test_the_papers_method_is_not_learned_again_under_a_link(coffee):
    for trusted in True, False:
        study = deterministic.with_graph(
            replace(coffee, query=None).configured(trust_graph=trusted)
        )
        assert study.answered(*answers("sleep none coffee")).graph_is_current == trusted


def test_resolve_from_a_timeline_to_an_export_that_says_what_it_is(whichway, coffee_file):
    Path("t.csv").write_text("variable,stage\nworkload,input\nsleep,1\ncoffee,2\nmistakes,output\n")
    found = whichway(
        "resolve", coffee_file, "--timeline", "t.csv", "--save", "s.whichway", "--json"
    )
    assert not found["resolved"] and {each["source"] for each in found["edges"]} == {"data"}
    card = next(each for each in found["questions"] if each.get("effect") == "coffee")
    assert card["kind"] == "causes" and {"sleep", "workload"} <= set(card["candidates"])
    assert "mistakes" not in card["candidates"]

    tick, edges = ["--answer", "sleep -> coffee"], len(found["edges"])
    for suffix in "csv", "json", "graphml", "dot", "dagitty":
        told = whichway("export", "s.whichway", *tick, "-o", f"g.{suffix}")
        assert f"Of its {edges} links, {edges - 1} are unconfirmed. Nobody has ruled out" in told
        assert len(read_graph(Path(f"g.{suffix}")).graph.edges) == edges
        assert Path(f"g.{suffix}").read_text().count("expert") == 1
    rows = csv.DictReader(Path("g.csv").read_text("utf-8-sig").splitlines())
    assert {"from": "sleep", "mark": "->", "to": "coffee", "source": "expert"} in rows
    assert nx.read_graphml("g.graphml").edges["workload", "coffee"]["source"] == "data"
    facts = json.loads(Path("g.json").read_text())["edge_attributes"]
    assert {"edge": ["sleep", "->", "coffee"], "source": "expert"} in facts
