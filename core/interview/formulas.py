"""The question "which of these was computed from the others?", for each formula in a table."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from core.discovery.computed import possible_results
from core.features.formulas import Formula
from core.graph import Pair, pair
from core.interview.assumptions import Assumption, ResultIsKnown, State
from core.interview.questions import FormulaQuestion
from core.knowledge.constraints import Knowledge


def open_formulas(
    formulas: Iterable[Formula], knowledge: Knowledge, unknown: Collection[Pair]
) -> Iterator[Assumption]:
    """Those that the order and the answers leave more than one way to read."""
    for formula in formulas:
        if len(results := possible_results(formula, knowledge)) > 1:
            asked = all(pair(a, b) in unknown for a, b in combinations(formula.columns, 2))
            # A computed column is usually put after those that it comes from.
            question = FormulaQuestion(formula, results[::-1])
            yield Assumption(ResultIsKnown(formula), State.OPEN, question, set_aside=asked)
