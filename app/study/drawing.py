"""Adding, renaming and removing the nodes of a graph by hand. Its edges are edited by answers."""

from dataclasses import replace

from app.study.model import Study
from app.study.parts import Analysis, Origin, Start
from core.errors import InputError
from core.formats import Document
from core.graph import Edge, Graph
from core.identification import Query
from core.knowledge.answers import Answer


def is_drawn(study: Study, name: str) -> bool:
    """Whether a variable is the graph's alone. A column takes a label, or is left out, instead."""
    return not (study.table and name in study.table.names)


def with_variable(study: Study, name: str) -> Study:
    """A learned graph that is drawn on is no longer learned again, and is still no more trusted."""
    start = study.start or Start(Graph(), Origin.DRAWN)
    graph = Graph.of(start.graph.edges, (*start.graph.nodes, _new_name(name, start.graph.nodes)))
    return replace(study, given=replace(start, graph=graph))


def renamed(study: Study, old: str, name: str) -> Study:
    name, start = _new_name(name, tuple(set(study.names) - {old})), study.require_start()

    def new(each: str) -> str:
        return name if each == old else each

    def respelled(analysis: Analysis) -> Analysis:
        own = analysis.options.adjust
        options = replace(analysis.options, adjust=own and tuple(map(new, own)))
        return Analysis(Query(*map(new, analysis.query)), options)

    start = replace(
        start,
        graph=Document(start.graph).renamed({old: name}).graph,
        given=tuple(Edge(new(a), mark, new(b)) for a, mark, b in start.given),
        roles={new(each): role for each, role in start.roles.items()},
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
    """Its edges go with it, and so do the answers and the knowledge that speak of it."""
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
        replace(each, options=replace(each.options, adjust=None))
        if name in (each.options.adjust or ())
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


def _new_name(text: str, taken: tuple[str, ...]) -> str:
    if not (name := " ".join(text.split())):
        raise InputError("A variable needs a name.")
    if name in taken:
        raise InputError(f'There is already a variable "{name}".')
    return name
