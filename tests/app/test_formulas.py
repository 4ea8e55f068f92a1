from unittest.mock import Mock

import numpy as np
import pytest

from app.methods import deterministic
from app.methods.simulated_review import simulated_review
from app.reporting import resolution
from app.session.prompter import Prompter
from app.study.opening import open_table
from core.interview.finding import Finding
from core.interview.questions import FormulaQuestion
from core.simulation import SimulatedExpert
from tests.notation import graph

TRUTH = graph("weight -> bmi, height -> bmi, bmi -> pressure")


@pytest.fixture
def path(tmp_path):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 400))
    weight, height = (75 + 12 * a).round(1), (1.7 + 0.09 * b).round(2)
    bmi = (weight / height**2).round(1)
    values = np.c_[bmi, weight, height, 80 + 2 * bmi + 8 * noise]
    header = "bmi,weight,height,pressure"
    np.savetxt(tmp_path / "body.csv", values, "%g", ",", header=header, comments="")
    return tmp_path / "body.csv"


def test_it_is_asked_first_and_once(path):
    expert = SimulatedExpert(TRUTH, 1, np.random.default_rng(0))
    course = [now for _, now in simulated_review(open_table(path), expert)]
    asks = [any(isinstance(each, FormulaQuestion) for each in now.questions) for now in course]
    assert isinstance(course[0].questions[0], FormulaQuestion) and sum(asks) == 1
    assert course[1].state.graph.edges == course[-1].state.graph.edges == TRUTH.edges


def test_each_reply_or_a_timeline_closes_the_question(whichway, path):
    def asked(*arguments):
        found = whichway("resolve", path, "--json", *arguments)
        return [each for each in found["questions"] if each["kind"] == "formula"]

    (question,) = asked()
    assert question["operation"] == "product" and len(question["replies"]) == 4
    assert not any(asked(*reply) for reply in question["replies"])
    path.with_name("order.csv").write_text("variable,stage\nweight,1\nheight,1\nbmi,2\n")
    assert not asked("--timeline", "order.csv")


@pytest.mark.parametrize("trust", [(), ("--trust-graph",)])
def test_a_formula_leaves_an_earlier_variable_in_the_adjustment_set(whichway, tmp_path, trust):
    before, x, noise = np.random.default_rng(0).normal(size=(3, 400))
    x += before
    change = x - 0.8 * before + noise
    values, header = np.c_[x, change, before + change, before], "x,change,after,start"
    np.savetxt(tmp_path / "t.csv", values, "%.9g", ",", header=header, comments="")
    (tmp_path / "order.csv").write_text("variable,stage\nstart,1\nx,2\nafter,3\nchange,3\n")
    options = "-x", "x", "-y", "change", "--timeline", "order.csv", "--json"
    found = whichway("effect", "t.csv", *options, *trust)
    assert found["estimate"] / np.ptp(found["contrast"]) == pytest.approx(1, abs=0.15)


def test_a_formula_that_nobody_knows_is_offered_again_and_leaves_the_graph_open(path):
    study = deterministic.with_graph(open_table(path))
    asked = deterministic.interview(study).questions[0]
    study = study.answered(*asked.answers(None))
    *_, (study, now) = simulated_review(study, SimulatedExpert(TRUTH, 1, np.random.default_rng(0)))
    prompt = Prompter(Mock(study=study), Mock()).at_rest(Finding(now))
    assert prompt.offers[0][1].args == (asked,)
    assert not resolution.of_interview(study, now).facts["resolved"]
