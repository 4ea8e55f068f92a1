"""The questions worth sending to an absent expert, across all of a study's analyses."""

from itertools import zip_longest

from app.methods import bayesian, deterministic
from app.study import Study
from core.graph import pair
from core.interview.batch import batch
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    FormulaQuestion,
    LinkQuestion,
    Question,
)
from core.progress import Progress, silent

MOST_QUESTIONS = 40
_MOST_EXTRA = 3
"""Of the doubtful links, and of the Bayesian ranking, in each of which the first few overlap."""


def questions_to_send(study: Study, progress: Progress = silent) -> list[Question]:
    """The analyses take turns, so that an expert who stops early has helped with each."""
    turns = [study.asking(query) for query in study.usable_queries]
    turns += [] if study.query else [study]
    lists = []
    for number, each in enumerate(turns):
        progress("Choosing the questions", number / len(turns))
        lists.append(_for_one(deterministic.with_graph(each, progress)))
    chosen: dict[object, Question] = {}
    for questions in zip_longest(*lists):
        for question in filter(None, questions):
            chosen.setdefault(_matter(question), question)
    return list(chosen.values())[:MOST_QUESTIONS]


def _matter(question: Question) -> object:
    """A pair's link and its order are one matter. Whether it has a hidden cause is another."""
    if isinstance(question, CausesQuestion | FormulaQuestion | DesignQuestion):
        return question
    return pair(*question.pair), isinstance(question, ConfoundingQuestion)


def _for_one(study: Study) -> list[Question]:
    regression = deterministic.quick_regression(study)
    interview = deterministic.interview(study, deterministic.BRIEF_SECONDS, regression)
    links, believed = [], []
    if study.offers_checks:
        links += [check.pair for check in deterministic.doubtful_links(study)[:_MOST_EXTRA]]
    if study.draws_are_current:
        ranking = bayesian.posterior(study, regression=regression).questions
        worthwhile = (each.question for each in ranking if each.worthwhile)
        believed = [q for q in worthwhile if not isinstance(q, DesignQuestion)][:_MOST_EXTRA]
    return [
        *batch(interview),
        *(LinkQuestion(ends) for ends in links),
        *believed,
    ]
