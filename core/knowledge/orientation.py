"""The deterministic graph: a starting graph, rebuilt to honour the knowledge and the log."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from core.errors import InputError, listed
from core.graph import Edge, Graph, Mark, Pair, pair
from core.graph.equivalence import colliders, cpdag, extend, find_cycle, pattern, without_cycles
from core.graph.meek import Arrow
from core.knowledge.answers import Answer, Claim, Relation, standing
from core.knowledge.constraints import Knowledge


class Source(StrEnum):
    DATA = "data"
    GIVEN = "given"
    KNOWLEDGE = "knowledge"
    EXPERT = "expert"
    PROPAGATED = "propagated"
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


@dataclass(frozen=True)
class Orientation:
    graph: Graph
    reasons: dict[Edge, Reason]
    """For each edge that is not undirected."""
    set_aside: frozenset[Pair]
    """The pairs that the experts were asked about and could not orient."""


class Conflict(InputError):
    """Answers that can't all hold. Revising any one of `answers` may resolve it."""

    def __init__(self, message: str, answers: tuple[Answer, ...] = ()) -> None:
        super().__init__(message)
        self.answers = answers


def orient(start: Graph, knowledge: Knowledge, log: Iterable[Answer] = ()) -> Orientation:
    """Rebuild the graph from its skeleton, surviving colliders, the knowledge and the answers.

    Nothing is carried over from an earlier state, so an arrow that has lost its reason reopens.
    """
    said: dict[Pair, tuple[Answer, ...]] = defaultdict(tuple)
    for answer in standing(log):
        if {answer.a, answer.b} <= start.index.keys():
            said[answer.pair] += (answer,)
    knowledge = knowledge.among(start.nodes)
    lines, certain = _settle_pairs(start, knowledge, said)
    skeleton = Graph.of([*lines, *certain], start.nodes)
    if cycle := find_cycle(skeleton):
        involved = tuple(answer for edge in cycle for answer in certain[edge].answers)
        raise _conflict(involved, f"the arrows would form a cycle ({listed(cycle, 30)})")

    inherited = _inherited_arrows(start, skeleton)
    dag, guesses = extend(without_cycles(skeleton, list(inherited)), likely=start)
    kept = set(dag.edges)
    reasons = {edge: reason for edge, reason in inherited.items() if edge in kept}
    reasons |= dict.fromkeys(guesses, Reason(Source.GUESS)) | certain
    graph = _propagate(dag, reasons)
    return Orientation(graph, reasons, frozenset(said) & {edge.pair for edge in lines})


def _settle_pairs(
    start: Graph, knowledge: Knowledge, said: dict[Pair, tuple[Answer, ...]]
) -> tuple[list[Edge], dict[Edge, Reason]]:
    """Pair by pair: the links left open by what is known, and the edges that it dictates."""
    linked = {edge.pair for edge in start.marked(Mark.DIRECTED, Mark.UNDIRECTED)}
    required = {pair(*arrow) for arrow in knowledge.required}
    lines = []
    certain = {
        e: Reason(Source.GIVEN) for e in start.marked(Mark.BIDIRECTED) if not _overruled(e, said)
    }
    for a, b in [*sorted((linked | required) - said.keys()), *said]:
        answers = tuple(x for x in said.get((a, b), ()) if x.claim is not Claim.UNKNOWN)
        possible = knowledge.relations(a, b)
        for answer in answers:
            possible &= {r if answer.a == a else r.reverse for r in answer.relations}
        if not possible:
            raise _conflict(answers, "they disagree" if answers[1:] else "the knowledge forbids it")
        if Relation.NONE in possible and (a, b) not in linked:
            continue
        reason = Reason(Source.EXPERT if answers else Source.KNOWLEDGE, answers)
        ways = {
            Relation.FORWARD: Edge(a, Mark.DIRECTED, b),
            Relation.BACKWARD: Edge(b, Mark.DIRECTED, a),
        }
        open_ways = [edge for relation, edge in ways.items() if relation in possible]
        if len(open_ways) == 2:
            lines.append(Edge(a, Mark.UNDIRECTED, b))
        elif open_ways:
            certain[open_ways[0]] = reason
        if possible == {Relation.HIDDEN} or any(
            x.claim is Claim.CAUSES_CONFOUNDED for x in answers
        ):
            certain[Edge(a, Mark.BIDIRECTED, b)] = reason
    return lines, certain


def _overruled(hidden: Edge, said: dict[Pair, tuple[Answer, ...]]) -> bool:
    # "A causes B" doesn't deny a hidden cause that an imported graph shows. "No link" does.
    return any(answer.claim is Claim.NONE for answer in said.get(hidden.pair, ()))


def _conflict(answers: Sequence[Answer], problem: str) -> Conflict:
    quoted = listed((f'"{x}"' + (f" ({x.expert})" if x.expert else "") for x in answers), 30)
    subject = f"answer{'s' * (len(answers) > 1)} {quoted}" if answers else "knowledge"
    return Conflict(f"The {subject} can't hold: {problem}. Revise one.", tuple(answers))


def _inherited_arrows(start: Graph, skeleton: Graph) -> dict[Edge, Reason]:
    """The arrows of the starting graph that still stand by themselves."""
    if cpdag(start) != start:
        # It says more than data could, so its author vouches for every arrow.
        return dict.fromkeys(start.marked(Mark.DIRECTED), Reason(Source.GIVEN))
    arrows = []
    for a, middle, b in colliders(start):
        into = skeleton.neighbours[middle] | skeleton.parents[middle]
        if into >> a & into >> b & ~(skeleton.adjacent[a] >> b) & 1:
            arrows += [Edge(start.nodes[end], Mark.DIRECTED, start.nodes[middle]) for end in (a, b)]
    return dict.fromkeys(sorted(arrows), Reason(Source.DATA))


def _propagate(dag: Graph, reasons: dict[Edge, Reason]) -> Graph:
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
