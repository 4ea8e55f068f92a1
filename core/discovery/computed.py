"""Which column of a formula was computed, by what is known, and what that asks of the graph."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from core.features.formulas import Formula
from core.graph import Graph, Mark
from core.knowledge.constraints import Knowledge


def possible_results(formula: Formula, knowledge: Knowledge) -> tuple[str, ...]:
    """The columns that all the others may cause. If only one is left, it was computed."""
    either_way = set(knowledge.order) & {(b, a) for a, b in knowledge.order}
    steps = (step for step in knowledge.required + knowledge.order if step not in either_way)
    first = Graph.of(((a, Mark.DIRECTED, b) for a, b in steps), formula.columns)
    return tuple(
        result
        for result in formula.results
        if all(
            knowledge.allows(a, b) and not first.leads_to(b, a) for a, b in formula.arrows(result)
        )
    )


def with_formulas(
    knowledge: Knowledge, formulas: Iterable[Formula], names: Sequence[str]
) -> Knowledge:
    """A computed column has its formula's arrows, and no others but those that are required."""
    for formula in formulas:
        results = possible_results(formula, knowledge)
        if len(results) == 1 and set(formula.columns) <= set(names):
            required = (*knowledge.required, *formula.arrows(*results))
            others = [(name, *results) for name in names if name not in formula.columns]
            forbidden = (*knowledge.forbidden, *(each for each in others if each not in required))
            knowledge = replace(knowledge, required=required, forbidden=forbidden)
    return knowledge


def needed_columns(
    formulas: Iterable[Formula], knowledge: Knowledge, spare: Collection[str]
) -> set[str]:
    """Those that must not be set aside as redundant: what a formula is known to start from.

    A known result stays as well, since it may have effects of its own. A mere copy can't.
    """
    needed = set()
    for formula in formulas:
        results, sources = possible_results(formula, knowledge), set(formula.columns)
        if not results or (formula.is_copy and sources & set(spare)):
            continue
        needed |= sources if len(results) == 1 and not formula.is_copy else sources - set(results)
    return needed
