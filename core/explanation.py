"""The deterministic workspace's reasoning, in sentences that an expert can check."""

from collections.abc import Callable
from itertools import pairwise

from core.errors import listed
from core.graph import Edge, Graph, Mark, Pair
from core.graph.bits import reach
from core.graph.meek import Pdag
from core.identification import Query, Verdict, identify
from core.interview.ranking import Ranking
from core.knowledge.orientation import Orientation, Source

Label = Callable[[str], str]

_SIGNS = {Mark.DIRECTED: "→", Mark.UNDIRECTED: "—", Mark.BIDIRECTED: "↔"}
_RULES = {
    1: "the other way would make two unlinked causes meet, which the data would have shown",
    2: "the other way would make a loop",
    3: "the other way would force a loop, or two unlinked causes to meet",
    4: "the other way would force a loop, or two unlinked causes to meet",
}
_SOURCES = {
    Source.DATA: "The data points this way: it is one of two unlinked causes that meet.",
    Source.GIVEN: "It was in the imported graph.",
    Source.KNOWLEDGE: "The tiers, or the required and forbidden arrows, leave no other way.",
    Source.GUESS: "The corrections force a choice here that nothing supports. Please check it.",
}


def spell(edge: Edge, label: Label = str) -> str:
    return f"{label(edge.a)} {_SIGNS.get(edge.mark, edge.mark)} {label(edge.b)}"


def spell_path(graph: Graph, path: tuple[str, ...], label: Label = str) -> str:
    text = label(path[0])
    for a, b in pairwise(path):
        directed = graph.children[graph.index[a]] >> graph.index[b] & 1
        text += f" {_SIGNS[Mark.DIRECTED if directed else Mark.UNDIRECTED]} {label(b)}"
    return text


def why_directed(state: Orientation, edge: Edge, label: Label = str) -> str:
    """Which answer or rule put an arrow there."""
    reason = state.reasons[edge]
    answers = listed(f"“{answer.sentence(label)}”" for answer in reason.answers)
    if reason.rule:
        premises = listed(spell(premise, label) for premise in reason.premises)
        origin = f" It goes back to the answer {answers}." if answers else ""
        return f"Given {premises}, {_RULES[reason.rule]} (Meek's rule {reason.rule}).{origin}"
    return _SOURCES.get(reason.source, f"Answered: {answers}.")


def why_open(state: Orientation, edge: Edge, query: Query | None, label: Label = str) -> str:
    """Whether an undirected edge matters to the query, and why not if it doesn't."""
    if edge.pair in state.set_aside:
        return "It was set aside: the expert could not say which way it points."
    if query is None:
        return "The data can't tell which way it points."
    graph = state.graph
    if not identify(graph, query).blocking_paths:
        return "Either direction gives the same effect, so it needs no question."
    if not reach(graph.bits([query.x]), graph.neighbours) & graph.bits([edge.a]):
        return (
            f"No chain of open links joins it to {label(query.x)}, "
            "so its direction can't change the effect."
        )
    return "The data can't tell which way it points, and the effect may depend on it."


def consequences(graph: Graph, ends: Pair, query: Query | None) -> tuple[list[Edge], bool]:
    """The other arrows that orienting an undirected edge forces, and whether that ends the work."""
    before = set(graph.edges)
    after = Pdag.of(graph).after((graph.index[ends[0]], graph.index[ends[1]])).to_graph(graph)
    forced = [e for e in after.edges if e not in before and (e.a, e.b) != ends]
    return forced, identify(after, query).identified if query else not after.marked(Mark.UNDIRECTED)


def standing_of(verdict: Verdict | None, ranking: Ranking) -> str:
    """How far the interview has to go."""
    goal = "settle the effect" if verdict else "orient every link"
    if verdict and verdict.confounded:
        return (
            "A hidden common cause bears on this effect, so this method can't identify it. "
            "The Bayesian workspace allows for hidden causes."
        )
    if ranking.worst_case == 0:
        if verdict is None:
            return "Every link has its direction."
        return "The effect is identified" + (
            ", and by the graph it is zero." if verdict.zero else "."
        )
    if ranking.worst_case:
        return (
            f"At most {ranking.worst_case} more question{'s' * (ranking.worst_case > 1)} to {goal}."
        )
    if ranking.questions:
        return f"With what was set aside, no order of questions is sure to {goal}, but these might."
    return f"With what was set aside, no question is left that could {goal}."
