"""What other tools will get wrong in a file that we write. `benchmarks/exports.py` checks it."""

from collections.abc import Iterator

from core.errors import listed
from core.formats.document import Document
from core.graph import Mark

_ONE_DAG = 'export one DAG instead (--dag, or "Graph as one DAG")'


def of_dot(document: Document) -> Iterator[str]:
    if others := _not_arrows(document):
        yield (
            f"DoWhy and networkx will read each of these as one arrow, or drop it: {others}. "
            f"For them, {_ONE_DAG}."
        )
    elif document.ancestral:
        yield "DoWhy will read it as a DAG, though its arrows may hide common causes."


def of_graphml(document: Document) -> Iterator[str]:
    if others := _not_arrows(document):
        yield (
            f'networkx will read these as arrows, which only their "mark" tells apart: {others}. '
            f"For its algorithms on DAGs, {_ONE_DAG}."
        )


def of_dagitty(document: Document) -> Iterator[str]:
    if any(edge.mark not in (Mark.DIRECTED, Mark.BIDIRECTED) for edge in document.graph.edges):
        yield f"pgmpy can't load a graph with undirected edges or circles. For it, {_ONE_DAG}."
    elif document.ancestral:
        yield f"pgmpy loads it as a MAG, and not as a DAG. For that, {_ONE_DAG}."
    if odd := [
        name for name in document.graph.nodes if {*name} & {*'"\\'} or "'" in name[0] + name[-1]
    ]:
        yield f"pgmpy can't read the quotation marks or backslashes in {listed(odd)}."
    if document.selected:
        yield f"pgmpy will ignore that the rows were selected by {listed(document.selected)}."


def of_tetrad(document: Document) -> Iterator[str]:
    if bracketed := (*document.latent, *document.selected):
        yield (
            f"Tetrad marks {listed(bracketed)} as latent or selected by brackets, which "
            "causal-learn can't load. For it, export a matrix (--as-matrix causal-learn)."
        )


def _not_arrows(document: Document) -> str:
    return listed((edge for edge in document.graph.edges if edge.mark is not Mark.DIRECTED), 4)
