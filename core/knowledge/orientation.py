"""The deterministic graph: a starting graph, rebuilt to honour the knowledge and the log."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from core.errors import InputError, listed
from core.graph import Edge, Graph, Mark, Pair, pair
from core.graph.equivalence import colliders, extend, find_cycle, pattern
from core.graph.meek import Arrow
from core.knowledge.answers import Answer, Claim, Relation
from core.knowledge.arrows import Arrows
from core.knowledge.constraints import Knowledge
from core.knowledge.log import Entry, standing

_NO_HIDDEN_CAUSE = Claim.NONE, Claim.UNCONFOUNDED


class Source(StrEnum):
    DATA = "data"
    GIVEN = "given"
    KNOWLEDGE = "knowledge"
    EXPERT = "expert"
    PROPAGATED = "propagated"
    ORDER = "order"
    """The other way would complete a path from a later variable to an earlier one."""
    GUESS = "guess"
    """The corrections leave no way round a new collider, and this arrow was chosen to make it."""


@dataclass(frozen=True)
class Reason:
    source: Source
    answers: tuple[Answer, ...] = ()
    """The answers that the edge rests on."""
    rule: int = 0
    """Which of Meek's rules forced it, from the `premises`."""
    premises: tuple[Edge, ...] = ()

    @property
    def precautionary(self) -> bool:
        """Whether the experts said no more of the link than that it could be there."""
        linking = {x.claim for x in self.answers if Relation.NONE not in x.relations}
        return self.source is Source.EXPERT and linking == {Claim.MAY_CAUSE}


Reasons = dict[Edge, Reason]


@dataclass(frozen=True)
class Orientation:
    graph: Graph
    reasons: Reasons
    """For each edge that is not undirected."""
    set_aside: frozenset[Pair]
    """The pairs that the experts were asked about and could not orient."""


class Conflict(InputError):
    """Answers that can't all hold. Revising any one of `answers` may resolve it."""

    def __init__(self, message: str, answers: tuple[Answer, ...] = ()) -> None:
        super().__init__(message)
        self.answers = answers


def orient(
    start: Graph, knowledge: Knowledge, log: Iterable[Entry] = (), given: Collection[Edge] = ()
) -> Orientation:
    """Rebuild the graph from its skeleton, surviving colliders, the knowledge and the answers.

    The `given` arrows of `start` stand on their author's word. The others came from data, and
    reopen once they have lost their reason, since nothing is carried over from an earlier state.
    """
    answers = [x for x in standing(log) if start.index.keys() >= set(x.names)]
    knowledge = knowledge.among(start.nodes)
    lines, stated, implied = _settle_pairs(start, knowledge, answers)
    arrows = Arrows(start.nodes, knowledge.told(answers).order)
    _require_possible(arrows, stated, answers)
    links = {edge.pair for edge in lines}
    _require_room(stated, [edge for edge in given if edge.pair in links])

    # The order only says which way a link would point, so one that can't point so is dropped.
    reasons = stated | {edge: why for edge, why in implied.items() if arrows.add(edge)}
    skeleton = Graph.of([*lines, *reasons], start.nodes)
    for edge, why in _inherited_arrows(start, skeleton, given).items():
        if edge.pair in links and arrows.add(edge):
            reasons[edge] = why
    graph, reasons = _close(start, links, reasons, arrows)
    asked = (x.pair for x in answers if x.claim is not Claim.UNCONFOUNDED)
    return Orientation(graph, reasons, frozenset(asked) & links)


def _settle_pairs(
    start: Graph, knowledge: Knowledge, answers: list[Answer]
) -> tuple[list[Edge], Reasons, Reasons]:
    """Pair by pair: the links left open, the edges said to exist, and the links left one way."""
    said: dict[Pair, list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.claim not in (Claim.UNKNOWN, Claim.RANDOMISED):
            said[answer.pair].append(answer)
    randomised = {x.a: x for x in answers if x.claim is Claim.RANDOMISED}
    linked = {edge.pair for edge in start.marked(Mark.UNDIRECTED)}
    linked |= {edge.pair for edge in start.marked(Mark.DIRECTED) if edge.b not in randomised}
    # "A causes B" doesn't deny a hidden cause that an imported graph shows. "No link" does.
    stated = {
        edge: Reason(Source.GIVEN)
        for edge in start.marked(Mark.BIDIRECTED)
        if not randomised.keys() & set(edge.pair)
        and not any(x.claim in _NO_HIDDEN_CAUSE for x in said.get(edge.pair, ()))
    }
    lines, implied = list[Edge](), Reasons()
    required = {pair(*arrow) for arrow in knowledge.required}
    for a, b in [*sorted((linked | required) - said.keys()), *said]:
        own = (*said.get((a, b), ()), *(randomised[end] for end in (a, b) if end in randomised))
        possible = knowledge.relations(a, b).intersection(*(x.relations_from(a) for x in own))
        if not possible:
            raise _conflict(own, "they disagree" if own[1:] else "the knowledge forbids it")
        if Relation.NONE in possible and (a, b) not in linked:
            continue
        reason = Reason(Source.EXPERT if own else Source.KNOWLEDGE, own)
        ways = {
            Relation.FORWARD: Edge(a, Mark.DIRECTED, b),
            Relation.BACKWARD: Edge(b, Mark.DIRECTED, a),
        }
        open_ways = [edge for relation, edge in ways.items() if relation in possible]
        if len(open_ways) == 2:
            lines.append(Edge(a, Mark.UNDIRECTED, b))
        elif open_ways:
            (implied if Relation.NONE in possible else stated)[open_ways[0]] = reason
        if possible == {Relation.HIDDEN} or any(x.claim is Claim.CAUSES_CONFOUNDED for x in own):
            stated[Edge(a, Mark.BIDIRECTED, b)] = reason
    return lines, stated, implied


def _require_possible(arrows: Arrows, stated: Reasons, answers: list[Answer]) -> None:
    """Add the stated arrows, or name the answers that can't all hold."""
    graph = Graph.of(stated)
    if cycle := find_cycle(graph):
        involved = [answer for edge in cycle for answer in stated[edge].answers]
        raise _conflict(involved, f"the arrows would form a cycle ({listed(cycle, 30)})")
    for edge in graph.marked(Mark.DIRECTED):
        if broken := arrows.breaks(edge):
            early, late = broken
            between = graph.between(late, early)
            involved = [x for x in answers if between >= set(x.names)]
            raise _conflict(involved, f"{late} would cause {early}, which came before it")
        arrows.add(edge)


def _require_room(stated: Reasons, given: Collection[Edge]) -> None:
    """Which of the given arrows should make way for an answer is not for the program to choose."""
    cycle = find_cycle(Graph.of([*stated, *given])) if stated and given else ()
    if involved := [answer for edge in cycle if edge in stated for answer in stated[edge].answers]:
        own = listed((edge for edge in cycle if edge not in stated), 30)
        raise _conflict(involved, f"there would be a cycle with the graph's own {own}")


def _conflict(answers: Sequence[Answer], problem: str) -> Conflict:
    quoted = listed((f'"{x}" ({x.expert})' if x.expert else f'"{x}"' for x in answers), 30)
    subject = {0: "knowledge", 1: f"answer {quoted}"}.get(len(answers), f"answers {quoted}")
    return Conflict(f"The {subject} can't hold: {problem}. Revise one.", tuple(answers))


def _inherited_arrows(start: Graph, skeleton: Graph, given: Collection[Edge]) -> Reasons:
    """The arrows of the starting graph that still stand by themselves."""
    arrows = []
    for a, middle, b in colliders(start):
        into = skeleton.neighbours[middle] | skeleton.parents[middle]
        if into >> a & into >> b & ~(skeleton.adjacent[a] >> b) & 1:
            arrows += [Edge(start.nodes[end], Mark.DIRECTED, start.nodes[middle]) for end in (a, b)]
    from_data = dict.fromkeys(sorted(set(arrows).difference(given)), Reason(Source.DATA))
    return dict.fromkeys(sorted(given), Reason(Source.GIVEN)) | from_data


def _close(
    start: Graph, links: set[Pair], placed: Reasons, arrows: Arrows
) -> tuple[Graph, Reasons]:
    """Apply Meek's rules, and the order, in turn, until neither has anything to add."""
    while True:
        lines = ((a, Mark.UNDIRECTED, b) for a, b in links - arrows.pairs)
        dag, guesses = extend(Graph.of([*lines, *placed], start.nodes), likely=start)
        reasons = placed | dict.fromkeys(guesses, Reason(Source.GUESS))
        graph = _propagate(dag, reasons)
        if not (barred := arrows.first_against_order(graph)):
            return graph, reasons
        if arrows.add(opposite := Edge(barred.b, Mark.DIRECTED, barred.a)):
            placed[opposite] = Reason(Source.ORDER)
        else:
            links = links - {barred.pair}


def _propagate(dag: Graph, reasons: Reasons) -> Graph:
    """Close the arrows that have a reason under Meek's rules, adding the reasons of the rest."""

    def named(arrow: Arrow) -> Edge:
        return Edge(dag.nodes[arrow[0]], Mark.DIRECTED, dag.nodes[arrow[1]])

    def follow(arrows: list[Arrow]) -> None:
        for arrow, rule, because in state.propagate(arrows):
            premises = tuple(map(named, because))
            grounds = [reasons[premise] for premise in premises]
            answers = tuple(dict.fromkeys(x for ground in grounds for x in ground.answers))
            from_data = all(ground.source is Source.DATA for ground in grounds)
            reason = Reason(Source.DATA if from_data else Source.PROPAGATED, answers)
            reasons.setdefault(named(arrow), replace(reason, rule=rule, premises=premises))

    # All colliders go first: until each is in place, rule 1 could point an edge against one.
    state = pattern(dag)
    stated = [edge for edge in reasons if edge.mark is Mark.DIRECTED]
    follow(state.arrows())
    for tail, _, head in stated:
        a, b = dag.index[tail], dag.index[head]
        if state.neighbours[a] >> b & 1:
            state.direct(a, b)
            follow([(a, b)])
    return state.to_graph(dag)
