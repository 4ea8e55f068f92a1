"""What each workspace shows on the canvas, as plain data."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from app.methods.bayesian import Posterior
from app.methods.comparison import Comparison
from app.methods.layout.lanes import Lane
from app.methods.provenance import edge_sources
from app.reporting.phrases.belief import UNSTEADY
from app.study import Origin, Study
from app.study.drawing import asserted_arrows
from core.features.strength import Strength
from core.graph import Edge, Graph, Mark, Pair, pair
from core.graph.equivalence import find_cycle
from core.identification.estimand import BackDoor, Estimand, Instrument
from core.interview.assumptions import ChoiceIsValid, Unsorted
from core.interview.interview import Interview
from core.interview.questions import CausesQuestion, LinkQuestion
from core.interview.route import chosen_route
from core.interview.timing import Timing
from core.knowledge.answers import Relation, relation_in
from core.knowledge.orientation import Source
from core.knowledge.provenance import EdgeSource

FAINTEST = 0.15
"""A link that is not in the summary graph is drawn if it has at least this probability."""
_CROWDED = 15
_STRONG = 0.4
"""A partial correlation that is drawn at full strength."""


class Stroke(StrEnum):
    """How an edge is drawn. The value is its entry in the legend."""

    EXPERT = "confirmed"
    GIVEN = "from your graph or rules"
    PROPAGATED = "follows from the answers"
    TIMED = "suggested, in your order"
    DATA = "suggested by the data"
    GUESS = "direction guessed: please check"
    INFORMATIVE = "worth asking about"
    OPEN = "direction unknown"
    LIKELY = "likely"
    UNLIKELY = "possible link"
    HIDDEN = "hidden common cause"
    BIASING = "path that distorts the effect"
    ASSUMED = "assumed"
    SOUGHT = "the effect in question"
    CONTESTED = "the experts disagree"
    CYCLE = "these arrows can't all hold"
    AGREED = "both methods"
    DETERMINISTIC = "deterministic only"
    BAYESIAN = "Bayesian only"
    DISPUTED = "linked in different ways"
    ASKED = "this question"
    LISTED = "on the checklist"
    PREVIEW = "would follow"


_BY_SOURCE = {
    EdgeSource.DATA: Stroke.DATA,
    EdgeSource.GIVEN: Stroke.GIVEN,
    EdgeSource.EXPERT: Stroke.EXPERT,
    EdgeSource.IMPLIED: Stroke.PROPAGATED,
}
_TIMINGS = {Timing.EARLIER: "before", Timing.LATER: "after"}
_NO_LINKS = Stroke.UNLIKELY, Stroke.SOUGHT
_UNCONFIRMED = Stroke.DATA, Stroke.TIMED, Stroke.OPEN
_UNVOUCHED, _ASIDE = (*_UNCONFIRMED, Stroke.LIKELY), 0.5
"""These recede while a checklist is on show."""
_SIGNS = {1: "+", -1: "−", 0: ""}


class Note(NamedTuple):
    """A few letters under a variable's title, in place of its role, and a tint for its box."""

    text: str
    tint: Literal["accent", "outcome", "expert", "warning"]


@dataclass(frozen=True)
class NodeLook:
    title: str
    role: str = ""
    """Its part in the query, the estimand or the order in time, or else a `Role` or empty."""
    vouched: bool | None = None
    """Whether a person has vouched for the role, where the graph is in doubt."""
    lit: bool = False
    """Whether the question on the card is about it."""
    note: Note | None = None


@dataclass(frozen=True)
class EdgeLook:
    stroke: Stroke
    weight: float = 1
    """From 0 to 1: how dark it is, by its probability or its strength."""
    text: str = ""
    strength: str = ""
    width: float | None = None
    """Overrides the stroke's width, to show the link's strength."""

    @property
    def unsteady(self) -> bool:
        return self.text.startswith(UNSTEADY)


@dataclass(frozen=True)
class Picture:
    nodes: dict[str, NodeLook] = field(default_factory=dict)
    edges: dict[Edge, EdgeLook] = field(default_factory=dict)
    lanes: tuple[Lane, ...] = ()

    @property
    def graph(self) -> Graph:
        """The graph of the links that are drawn as present."""
        links = (edge for edge, look in self.edges.items() if look.stroke not in _NO_LINKS)
        return Graph.of(links, self.nodes)

    @property
    def crowded(self) -> bool:
        return len(self.edges) >= _CROWDED

    def asking(self, ends: Pair, *, neutral: bool) -> Picture:
        """With the pair in question marked. If `neutral`, what is believed of it is not shown."""
        own = [edge for edge in self.edges if edge.pair == ends]
        others = {edge: look for edge, look in self.edges.items() if edge.pair != ends}
        shown = own if own and not neutral else [Edge(ends[0], Mark.UNDIRECTED, ends[1])]
        in_cycle = any(self.edges[edge].stroke is Stroke.CYCLE for edge in own)
        asked = dict.fromkeys(shown, EdgeLook(Stroke.CYCLE if in_cycle else Stroke.ASKED, text="?"))
        return replace(self.lighting(ends), edges=others | asked)

    def listing(self, question: CausesQuestion) -> Picture:
        """With a checklist's arrows all drawn alike, so that the data's guess does not lead."""
        arrows = [Edge(name, Mark.DIRECTED, question.effect) for name in question.candidates]
        arrows = [arrow for arrow in arrows if self.nodes.keys() >= {*arrow.pair}]
        pairs = {arrow.pair for arrow in arrows}
        others = {
            edge: replace(look, weight=look.weight * _ASIDE) if look.stroke in _UNVOUCHED else look
            for edge, look in self.edges.items()
            if edge.pair not in pairs or look.stroke is Stroke.EXPERT
        }
        listed = dict.fromkeys(arrows, EdgeLook(Stroke.LISTED))
        lit = self.lighting(question.names).noting({question.effect: Note("its causes?", "accent")})
        return replace(lit, edges=listed | others)

    def following(self, notes: Mapping[str, Note]) -> Picture:
        """With a what-if's notes. The links that don't carry its change recede."""
        idle = {
            edge: replace(look, weight=0, text="")
            for edge, look in self.edges.items()
            if not notes.keys() >= {*edge.pair}
        }
        return replace(self.noting(notes), edges=self.edges | idle)

    def noting(self, notes: Mapping[str, Note]) -> Picture:
        nodes = {n: replace(look, note=notes.get(n, look.note)) for n, look in self.nodes.items()}
        return replace(self, nodes=nodes)

    def lighting(self, names: Collection[str]) -> Picture:
        lit = {name: replace(look, lit=True) for name, look in self.nodes.items() if name in names}
        return replace(self, nodes=self.nodes | lit)

    def previewing(self, arrows: Collection[Edge]) -> Picture:
        pairs = {arrow.pair for arrow in arrows}
        others = {edge: look for edge, look in self.edges.items() if edge.pair not in pairs}
        return replace(self, edges=others | dict.fromkeys(arrows, EdgeLook(Stroke.PREVIEW)))

    def comparing(self, both: Comparison) -> Picture:
        """Both graphs as one. Where they link a pair differently, the deterministic shows."""
        agreed = (edge for edge in both.graph.edges if edge.pair not in both.disagreements)
        edges = dict.fromkeys(agreed, EdgeLook(Stroke.AGREED))
        for ours, theirs in both.disagreements.values():
            if ours:
                edges[ours] = (
                    EdgeLook(Stroke.DISPUTED, text="≠")
                    if theirs
                    else EdgeLook(Stroke.DETERMINISTIC)
                )
            elif theirs:
                edges[theirs] = EdgeLook(Stroke.BAYESIAN)
        return replace(self, edges={e: edges[e] for e in edges if self.nodes.keys() >= {*e.pair}})

    def measuring(self, strengths: Mapping[Edge, Strength]) -> Picture:
        """With the sign and the strength of each link, which may set its width too."""

        def measured(look: EdgeLook, strength: Strength) -> EdgeLook:
            # Where some widths stand for probabilities, none may stand for anything else.
            width = None if by_chance else 1 + 3.5 * strength.correlation
            text = f"{_SIGNS[strength.sign]}{strength.correlation:.2f}"
            return replace(look, width=width, strength=text)

        by_chance = any(look.stroke is Stroke.LIKELY for look in self.edges.values())
        shown = self.edges.keys() & strengths.keys()
        return replace(
            self, edges=self.edges | {e: measured(self.edges[e], strengths[e]) for e in shown}
        )

    def shading(self, strengths: Mapping[Edge, Strength]) -> Picture:
        """With the links that nobody has confirmed the fainter, the weaker they are."""
        shaded = {
            edge: replace(look, weight=round(min(1, strengths[edge].correlation / _STRONG), 1))
            for edge, look in self.edges.items()
            if look.stroke in _UNCONFIRMED and edge in strengths
        }
        return replace(self, edges=self.edges | shaded)

    def among(self, names: Collection[str], omitted: Collection[Edge] = ()) -> Picture:
        kept = (e for e in self.edges if e.a in names and e.b in names and e not in omitted)
        return Picture(
            {name: look for name, look in self.nodes.items() if name in names},
            {edge: self.edges[edge] for edge in kept},
        )


def deterministic(study: Study, interview: Interview, fitted: Estimand | None) -> Picture:
    state = interview.state
    informative = {each.pair for each in interview.questions if isinstance(each, LinkQuestion)}
    sources = edge_sources(study, state.graph, state.reasons)
    # A path may run along one way of directing an open link, so it is matched by pair and kind.
    on_paths = (edge for path in interview.biasing for edge in path.edges)
    biasing = {(edge.pair, edge.mark is Mark.BIDIRECTED) for edge in on_paths}

    def look(edge: Edge) -> EdgeLook:
        if (edge.pair, edge.mark is Mark.BIDIRECTED) in biasing:
            return EdgeLook(Stroke.BIASING)
        if edge.mark is Mark.UNDIRECTED:
            return EdgeLook(Stroke.INFORMATIVE if edge.pair in informative else Stroke.OPEN)
        if edge.mark is Mark.BIDIRECTED:
            return EdgeLook(Stroke.HIDDEN)
        reason = state.reasons[edge]
        stroke = _BY_SOURCE[sources[edge].source]
        if reason.precautionary:
            stroke = Stroke.ASSUMED
        elif reason.source is Source.GUESS:
            stroke = Stroke.GUESS
        elif stroke is not Stroke.EXPERT and not study.link_constraints.allows(edge.b, edge.a):
            stroke = stroke if sources[edge].confirmed else Stroke.TIMED
        return EdgeLook(stroke, text="!" * (stroke is Stroke.GUESS))

    likeliest = fitted or interview.estimand
    tried = chosen_route(study.options) or BackDoor()
    nodes = _nodes(study, state.graph, _parts_in(likeliest or tried))
    edges = {edge: look(edge) for edge in state.graph.edges}
    contested = [p for each in study.disputes for p in each.pairs if nodes.keys() >= set(p)]
    edges = {edge: each for edge, each in edges.items() if edge.pair not in contested}
    edges |= {
        Edge(a, Mark.UNDIRECTED, b): EdgeLook(Stroke.CONTESTED, text="≠") for a, b in contested
    }
    for loop in study.loops:
        arrows = (Edge(x.a, Mark.DIRECTED, x.b) for x in (*loop.earlier, loop.closing))
        cycle = {arrow.pair: arrow for arrow in arrows if nodes.keys() >= {*arrow.pair}}
        edges = {edge: each for edge, each in edges.items() if edge.pair not in cycle}
        edges |= dict.fromkeys(cycle.values(), EdgeLook(Stroke.CYCLE))
    refused = interview.assumptions.first(ChoiceIsValid)
    if interview.query and (z := study.options.instrument) in nodes and not refused:
        arrow = Edge(z, Mark.DIRECTED, interview.query.x)
        if not interview.trusted and all(edge.pair != arrow.pair for edge in edges):
            edges[arrow] = EdgeLook(Stroke.ASSUMED)
    if interview.trusted or interview.query is None:
        return Picture(nodes, edges)
    x, y = interview.query
    linked = any(edge.pair == pair(x, y) for edge in edges)
    if not linked and interview.timing.get(y) is not Timing.EARLIER:
        # The effect is fitted whether or not the data found this link.
        edges[Edge(x, Mark.DIRECTED, y)] = EdgeLook(Stroke.SOUGHT)
    return Picture({n: _vouched(interview, n, node) for n, node in nodes.items()}, edges)


def _vouched(interview: Interview, name: str, node: NodeLook) -> NodeLook:
    """Mark whether a person has given the node's timing, or it is still to be asked."""
    timing = interview.timing.get(name)
    if node.role == "adjust":
        return replace(node, vouched=timing is Timing.EARLIER)
    if node.role:
        return node
    if timing:
        return replace(node, role=_TIMINGS[timing], vouched=True)
    if any(each.variable == name for each in interview.assumptions.premises(Unsorted)):
        return replace(node, role="when", vouched=False)
    return replace(node, vouched=False)


def _parts_in(estimand: Estimand) -> dict[str, str]:
    part = "instrument" if isinstance(estimand, Instrument) else "mediator"
    return dict.fromkeys(estimand.uses, part) | dict.fromkeys(estimand.covariates, "adjust")


def plain(study: Study, graph: Graph) -> Picture:
    strokes = {
        Mark.UNDIRECTED: Stroke.OPEN,
        Mark.BIDIRECTED: Stroke.HIDDEN,
        Mark.DIRECTED: Stroke.GIVEN,
    }
    return Picture(
        _nodes(study, graph, {}), {edge: EdgeLook(strokes[edge.mark]) for edge in graph.edges}
    )


def in_conflict(study: Study) -> Picture:
    """While the answers can't all hold: the starting graph, their arrows, and any cycle."""
    start = study.require_start()
    arrows = Graph.of(asserted_arrows(study, study.agreed)).among(start.graph.nodes)
    answered = {edge.pair for edge in arrows.edges}
    rest = plain(study, start.graph)
    edges = {edge: look for edge, look in rest.edges.items() if edge.pair not in answered}
    if start.origin is Origin.LEARNED:
        edges |= {e: EdgeLook(Stroke.DATA) for e in edges if e.mark is Mark.DIRECTED}
    for arrow in arrows.edges:
        edges[arrow] = EdgeLook(Stroke.GIVEN if arrow in start.given else Stroke.EXPERT)
    return replace(rest, edges=edges | dict.fromkeys(find_cycle(arrows), EdgeLook(Stroke.CYCLE)))


def bayesian(study: Study, posterior: Posterior, graph: Graph | None = None) -> Picture:
    """The summary graph with the links that it only just leaves out, or else one given graph."""
    shown, edges = graph or posterior.summary, {}
    sources = edge_sources(study, shown)
    for edge in shown.edges:
        chance = round(
            float(posterior.chances(edge.a, edge.b)[relation_in(shown, edge.a, edge.b)]), 2
        )
        source, confirmed = sources[edge]
        stroke = _BY_SOURCE[source] if confirmed else Stroke.LIKELY
        stroke = Stroke.HIDDEN if edge.mark is Mark.BIDIRECTED else stroke
        mark = UNSTEADY * (edge.pair in posterior.unsteady)
        edges[edge] = EdgeLook(stroke, chance, mark + f"{chance:.0%}" * (chance < 0.95))
    linked = {edge.pair for edge in shown.edges}
    if graph is None:
        for a, b in zip(
            *(posterior.probabilities[..., Relation.NONE] <= 1 - FAINTEST).nonzero(), strict=True
        ):
            edge = Edge(posterior.nodes[a], Mark.UNDIRECTED, posterior.nodes[b])
            if edge.a < edge.b and edge.pair not in linked:
                mark = UNSTEADY * (edge.pair in posterior.unsteady)
                edges[edge] = EdgeLook(Stroke.UNLIKELY, text=mark)
    absent = {name: NodeLook(study.label(name), "left out") for name in study.variables}
    return Picture(absent | _nodes(study, shown, {}), edges)


def _nodes(study: Study, graph: Graph, parts: Mapping[str, str]) -> dict[str, NodeLook]:
    roles: dict[str, str] = {**study.roles, **parts}
    roles |= dict(zip(study.query or (), ("cause", "outcome"), strict=False))
    # A variable that is not on the timeline may be drawn in a lane, and must not seem to belong.
    unplaced = set(graph.nodes) - study.timeline.keys() - roles.keys() if study.timeline else ()
    return {
        name: NodeLook(study.label(name), roles.get(name, ""), False if name in unplaced else None)
        for name in graph.nodes
    }
