"""Adding, marking, renaming and removing the nodes of a graph. Its edges are edited by answers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from app.study.model import Study
from app.study.parts import Analysis, Origin, Start
from core.errors import InputError, require_names
from core.formats import Document
from core.graph import Edge, Graph, Mark, Role
from core.graph.equivalence import find_cycle
from core.identification import Query
from core.knowledge.answers import ORDERS, Answer, Claim, Relation

_BULLET = re.compile(r"^\s*(?:[•·▪◦]|(?:[-*–]|\d+[.)])(?=\s|$))")


def is_drawn(study: Study, name: str) -> bool:
    """Whether a variable has no column. Only such a variable can be renamed or removed."""
    return not (study.table and name in study.table.names)


def with_variable(study: Study, name: str) -> Study:
    """Add a node. A learned graph is then no longer relearned, and still counts as learned."""
    start = study.start or Start(Graph(), Origin.DRAWN)
    graph = Graph.of(start.graph.edges, (*start.graph.nodes, _new_name(name, start.graph.nodes)))
    return replace(study, given=replace(start, graph=graph))


def with_listed(study: Study, text: str) -> Study:
    """Add the variables of a pasted list, without its bullets or numbers, and without repeats.

    It has one to a line, or else is one line that is split at its tabs, semicolons or commas.
    """
    items = [_BULLET.sub("", line) for line in text.splitlines() if line.strip()]
    if len(items) == 1:
        items = items[0].split(next((mark for mark in "\t;" if mark in items[0]), ","))
    if not (names := [" ".join(item.split()) for item in items if item.strip()]):
        raise InputError("Give at least one variable.")
    spellings: dict[str, str] = {}
    for name in *study.names, *names:
        spellings.setdefault(name.casefold(), name)
    return reduce(with_variable, (n for n in spellings.values() if n not in study.names), study)


def with_role(study: Study, name: str, role: Role) -> Study:
    """Mark a node as unmeasured or as selected on, or take its mark off."""
    start = study.require_start()
    require_names([name], study.variables, "the study")
    if role is Role.SELECTED and name in (study.query or ()):
        raise InputError(
            f"{name} is in the query. If the rows were chosen by it, add a variable for being "
            "chosen, draw an arrow to that, and mark it."
        )
    roles = {each: mark for each, mark in start.roles.items() if each != name}
    if role is not Role.MEASURED:
        roles[name] = role
    graph = Graph.of(start.graph.edges, (*start.graph.nodes, name))
    return replace(study, given=replace(start, graph=graph, roles=roles))


def renamed(study: Study, old: str, name: str) -> Study:
    name, start = _new_name(name, tuple(set(study.names) - {old})), study.require_start()

    def new(each: str) -> str:
        return name if each == old else each

    def respelled(analysis: Analysis) -> Analysis:
        own = analysis.options
        options = replace(
            own,
            adjust=own.adjust and tuple(map(new, own.adjust)),
            instrument=own.instrument and new(own.instrument),
            mediators=tuple(map(new, own.mediators)),
            through=tuple(map(new, own.through)),
        )
        return Analysis(Query(*map(new, analysis.query)), options)

    start = replace(
        start,
        graph=Document(start.graph).renamed({old: name}).graph,
        given=tuple(Edge(new(a), mark, new(b)) for a, mark, b in start.given),
        roles={new(each): role for each, role in start.roles.items()},
        exposures=tuple(map(new, start.exposures)),
        outcomes=tuple(map(new, start.outcomes)),
        adjusted=tuple(map(new, start.adjusted)),
        stability=(),
    )
    log = (replace(x, a=new(x.a), b=new(x.b)) if isinstance(x, Answer) else x for x in study.log)
    return replace(
        study,
        given=start,
        knowledge=study.knowledge.renamed(new),
        log=tuple(log),
        analyses=tuple(map(respelled, study.analyses)),
        query=study.query and Query(*map(new, study.query)),
        layout=study.layout.placing(old, None).placing(name, study.layout.positions.get(old)),
    )


def without_variable(study: Study, name: str) -> Study:
    """Remove a node, with its edges and the answers and knowledge that mention it."""
    start = study.require_start()
    edges = (edge for edge in start.graph.edges if name not in edge.pair)
    start = replace(
        start,
        graph=Graph.of(edges, (node for node in start.graph.nodes if node != name)),
        given=tuple(edge for edge in start.given if name not in edge.pair),
        roles={each: role for each, role in start.roles.items() if each != name},
        stability=(),
    )
    analyses = (
        replace(each, options=each.options.without_route())
        if name in each.options.route_variables
        else each
        for each in study.analyses
        if name not in each.query
    )
    return replace(
        study.withdrawing(*(x for x in study.log if isinstance(x, Answer) and name in x.names)),
        given=start,
        knowledge=study.knowledge.among(set(study.names) - {name}),
        analyses=tuple(analyses),
        query=None if name in (study.query or ()) else study.query,
        layout=study.layout.placing(name, None),
    )


def cycle_closed_by(study: Study, a: str, b: str, expert: str) -> tuple[Edge, ...]:
    """The cycle that `a -> b` would close with the graph's given arrows and this expert's own.

    Learned arrows and those of other experts don't count, since an expert may dispute them.
    """
    own = (answer for answer in study.statements if answer.expert == expert)
    return find_cycle(Graph.of(asserted_arrows(study, (*own, Answer(a, Claim.CAUSES, b)))))


def asserted_arrows(study: Study, answers: Iterable[Answer]) -> list[Edge]:
    """The graph's given arrows, as these answers amend them. They may hold a cycle."""
    arrows = {edge.pair: edge for edge in (study.given.given if study.given else ())}
    for answer in answers:
        if answer.claim in (*ORDERS, Claim.UNCONFOUNDED):
            continue
        if answer.claim is Claim.CANNOT_CAUSE and arrows.get(answer.pair, answer).a != answer.a:
            continue
        arrows.pop(answer.pair, None)
        if answer.relations == {Relation.FORWARD}:
            arrows[answer.pair] = Edge(answer.a, Mark.DIRECTED, answer.b)
    return list(arrows.values())


def _new_name(text: str, taken: tuple[str, ...]) -> str:
    if not (name := " ".join(text.split())):
        raise InputError("A variable needs a name.")
    if name in taken:
        raise InputError(f'There is already a variable "{name}".')
    return name
