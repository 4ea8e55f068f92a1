"""What the expert can be told of a pair before answering."""

from app.reporting.phrases import belief, reasons
from app.reporting.phrases.answers import quoted
from app.reporting.phrases.wording import spell
from app.session.prompt import Reply
from app.session.results import Results, View
from app.study import Study
from core.errors import listed
from core.graph import Edge, Mark, Pair, pair
from core.interview.interview import consequences
from core.knowledge.answers import Claim


def foreseen(results: Results, reply: Reply) -> tuple[list[Edge], str]:
    """The links that a reply would settle, and the same in words."""
    answer = reply.answers[0]
    if answer.claim is Claim.HIDDEN:
        return [Edge(answer.pair[0], Mark.BIDIRECTED, answer.pair[1])], ""
    if answer.claim is not Claim.CAUSES:
        return [], ""
    arrow = Edge(answer.a, Mark.DIRECTED, answer.b)
    line = Edge(answer.pair[0], Mark.UNDIRECTED, answer.pair[1])
    shown = results.interview.current if results.view == View.DETERMINISTIC else None
    if not (shown and line in shown.state.graph.edges):
        return [arrow], ""
    forced, ends = consequences(shown, answer.a, answer.b)
    edges = listed((spell(edge, results.study.label) for edge in forced), 3)
    ending = ", and end the interview" if ends else ""
    return [arrow, *forced], f"This would settle {edges or 'nothing else'}{ending}."


def said_before(study: Study, ends: Pair) -> str:
    earlier = quoted(tuple(x for x in study.answers if x.pair == pair(*ends)), study.label)
    return earlier and f"Answered before: {earlier}."


def leaning(results: Results, ends: Pair) -> str:
    """What the data, and the answers so far, say of a pair."""
    posterior, interview = results.posterior.value, results.interview.value
    if results.view != View.DETERMINISTIC and posterior and set(ends) <= set(posterior.nodes):
        return belief.about_pair(posterior, ends, results.study.label)
    return reasons.about_pair(results.study, interview, pair(*ends)) if interview else ""
