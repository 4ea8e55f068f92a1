"""Adding, renaming and removing the nodes of a graph by hand. Its edges are edited by answers."""

from dataclasses import replace

from app.study.model import Origin, Start, Study
from core.errors import InputError
from core.formats import Document
from core.graph import Graph
from core.identification import Query


def is_drawn(study: Study, name: str) -> bool:
    """Whether a variable is the graph's alone. A column takes a label, or is left out, instead."""
    return not (study.table and name in study.table.names)


def with_variable(study: Study, name: str) -> Study:
    start = study.start or Start(Graph(), Origin.DRAWN)
    name = _new_name(name, start.graph.nodes)
    origin = Origin.IMPORTED if start.origin is Origin.LEARNED else start.origin
    graph = Graph.of(start.graph.edges, (*start.graph.nodes, name))
    return replace(study, start=replace(start, graph=graph, origin=origin, inputs=""))


def renamed(study: Study, old: str, name: str) -> Study:
    name, start = _new_name(name, tuple(set(study.names) - {old})), study.require_start()

    def new(each: str) -> str:
        return name if each == old else each

    effect = study.settings.effect
    return replace(
        study,
        start=replace(start, graph=Document(start.graph).renamed({old: name}).graph, stability=()),
        knowledge=study.knowledge.renamed(new),
        query=study.query and Query(*map(new, study.query)),
        answers=tuple(replace(x, a=new(x.a), b=new(x.b)) for x in study.answers),
        layout=study.layout.placing(old, None).placing(name, study.layout.positions.get(old)),
    ).configured(effect=replace(effect, adjust=effect.adjust and tuple(map(new, effect.adjust))))


def without_variable(study: Study, name: str) -> Study:
    """Its edges go with it, and so do the answers and the knowledge that speak of it."""
    start = study.require_start()
    graph = Graph.of(
        (edge for edge in start.graph.edges if name not in edge.pair),
        (node for node in start.graph.nodes if node != name),
    )
    study = replace(
        study,
        start=replace(start, graph=graph, stability=()),
        knowledge=study.knowledge.among(set(study.names) - {name}),
        answers=tuple(answer for answer in study.answers if name not in answer.pair),
        layout=study.layout.placing(name, None),
    )
    if name in (study.settings.effect.adjust or ()):
        study = study.configured(effect=replace(study.settings.effect, adjust=None))
    return study.asking(None) if name in (study.query or ()) else study


def _new_name(text: str, taken: tuple[str, ...]) -> str:
    if not (name := " ".join(text.split())):
        raise InputError("A variable needs a name.")
    if name in taken:
        raise InputError(f'There is already a variable "{name}".')
    return name
