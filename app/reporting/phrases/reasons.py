"""Why the deterministic graph is as it is, in sentences that an expert can check."""

from app.reporting.phrases.answers import quoted
from app.reporting.phrases.wording import Label, joined, spell
from app.study import Study
from core.errors import listed
from core.graph import Edge, Mark, Pair
from core.graph.bits import reach
from core.interview.interview import Interview
from core.knowledge.orientation import Orientation, Source
from core.problems import doubts

_RULES = {
    1: "the other way would make two unlinked variables share an effect, which the data would show",
    2: "the other way would make a loop",
    3: "the other way would force a loop, or a shared effect that the data does not show",
    4: "the other way would force a loop, or a shared effect that the data does not show",
}
_SOURCES = {
    Source.DATA: "The data points this way: two unlinked variables both lead here.",
    Source.GIVEN: "It was in the imported graph.",
    Source.KNOWLEDGE: "The tiers, or the required and forbidden arrows, leave no other way.",
    Source.ORDER: "The other way would let something later cause something earlier.",
    Source.GUESS: "The corrections force a choice here that nothing supports. Please check it.",
}


def why_directed(state: Orientation, edge: Edge, label: Label = str) -> str:
    """Which answer or rule put an arrow there."""
    reason = state.reasons[edge]
    answers = quoted(reason.answers, label)
    if reason.rule:
        premises = listed(spell(premise, label) for premise in reason.premises)
        origin = f" It goes back to the answer {answers}." if answers else ""
        return f"Given {premises}, {_RULES[reason.rule]} (Meek's rule {reason.rule}).{origin}"
    return _SOURCES.get(reason.source, f"Answered: {answers}.")


def why_open(interview: Interview, edge: Edge, label: Label = str) -> str:
    """Whether an undirected edge matters to the query, and why not if it doesn't."""
    graph, query = interview.state.graph, interview.query
    if edge.pair in interview.state.set_aside:
        return "It was set aside: the expert could not say which way it points."
    if query is None:
        return "The data can't tell which way it points."
    if not (interview.verdict and interview.verdict.blocking_paths):
        return "Either direction gives the same effect, so it needs no question."
    if not reach(graph.bits([query.x]), graph.neighbours) & graph.bits([edge.a]):
        return (
            f"No chain of links without a direction joins it to {label(query.x)}, "
            "so its direction can't change the effect."
        )
    return "The data can't tell which way it points, and the effect may depend on it."


def about_pair(study: Study, interview: Interview, ends: Pair) -> str:
    """What the graph has between two variables, why, and how firmly."""
    state, label = interview.state, study.label
    reasons = [
        why_open(interview, edge, label)
        if edge.mark is Mark.UNDIRECTED
        else f"{spell(edge, label)}. {why_directed(state, edge, label)}"
        for edge in state.graph.edges
        if edge.pair == ends
    ]
    stability = study.start.stability if study.start else ()
    shares = sorted(((share, edge) for edge, share in stability if edge.pair == ends), reverse=True)
    resampled = ", ".join(f"{spell(edge, label)} {share:.0%}" for share, edge in shares)
    return joined(
        *(reasons or ["The graph has no link here."]),
        resampled and f"In random draws of the rows: {resampled}.",
    )


def table_notes(study: Study) -> list[str]:
    """What may be wrong with the table, what was dropped on reading it, and what is not in use."""
    table = study.require_table()
    unused = (f"{c.name} is left out: {c.left_out}." for c in table.columns if c.left_out)
    return [
        *(f"{each.text} {each.remedy}" for each in doubts(table)),
        *study.dialect.notes,
        *unused,
    ]
