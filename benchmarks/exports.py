"""Each export, loaded in other tools: it must mean the same there, or our message must name them.

A tool that is not installed is skipped.
"""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import has_r_package, print_table, run_r
from core.formats import Document, write_graph
from core.formats.document import edge_from_sign
from core.graph import Graph


def graph(edges: str) -> Graph:
    return Graph.of((edge.split() for edge in edges.split(", ")), ["lone"])


DAG = Document(graph("c -> x, c -> y, x -> y"), "x", "y")
NAMES = ["blood pressure", "Größe (cm)", "a;b", "=1+1", "年齢", "1st"]
CASES = {
    "DAG": DAG,
    "every role and flag": replace(
        DAG,
        positions={"x": (0, -1.5), "c": (1, 2)},
        adjusted=("c",),
        randomised=("x",),
        learned=True,
        provisional=True,
    ),
    "attributes on edges": replace(
        DAG,
        edge_attributes={e: {"source": "expert", "probability": "0.9"} for e in DAG.graph.edges},
    ),
    "latent node": replace(DAG, latent=("c",)),
    "selected node": replace(DAG, selected=("c",)),
    "--": Document(graph("c -- x, x -> y")),
    "<->": Document(graph("c <-> x, x -> y")),
    "-> and <-> on one pair": Document(graph("x <-> y, x -> y")),
    "MAG": Document(graph("c <-> x, x -> y"), ancestral=True),
    "PAG": Document(graph("c o-> x, x o-o y")),
    "awkward names": Document(Graph.of(zip(NAMES, ["->"] * 5, NAMES[1:], strict=False))),
    "quotation marks": Document(Graph.of([('say "hi"', "->", "y")])),
}


def arrows_of(network: object) -> Graph:
    return Graph.of(((a, "->", b) for a, b in network.edges()), network.nodes)


def in_pgmpy(path: Path) -> Document:
    from pgmpy.base import DAG

    dag = DAG.from_dagitty(filename=str(path))
    # It makes a latent parent of each <->.
    added = [name for name in dag.latents if name.startswith("u_")]
    spouses = [(a, "<->", b) for a, b in map(dag.successors, added)]
    roles = {name: [r[:-1] for r in facts.get("roles", ())] for name, facts in dag.nodes.items()}
    kept = arrows_of(dag).among(name for name in dag if name not in added)
    return Document.of(
        Graph.of([*kept.edges, *spouses], kept.nodes), {n: roles[n] for n in kept.nodes}
    )


def in_dowhy(path: Path) -> Document:
    from dowhy.graph import build_graph_from_str

    return Document(arrows_of(build_graph_from_str(str(path))))


def in_networkx(path: Path) -> Document:
    import networkx as nx

    read = nx.read_graphml if path.suffix == ".graphml" else nx.nx_agraph.read_dot
    return Document(arrows_of(read(path)))


def in_causal_learn(path: Path) -> Document:
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    theirs = txt2generalgraph(str(path))
    edges = (edge_from_sign(*str(edge).split()) for edge in theirs.get_graph_edges())
    return Document(Graph.of(edges, theirs.get_node_names()))


def in_dagitty(path: Path) -> Document:
    script = f"""library(dagitty)
    g <- dagitty(paste(readLines("{path.as_posix()}", encoding="UTF-8"), collapse="\\n"))
    e <- edges(g)
    for (names in list(names(g), exposures(g), outcomes(g), latents(g)))
        writeLines(paste(names, collapse="\\t"))
    writeLines(paste(e$v, e$e, e$w, sep="\\t"))"""
    nodes, xs, ys, latent, *edges = (line.split("\t") for line in run_r(script).splitlines())
    theirs = Graph.of((edge_from_sign(*edge) for edge in edges), nodes)
    return Document(theirs, xs[0] or None, ys[0] or None, latent=tuple(filter(None, latent)))


TOOLS = [
    ("dagitty", ".dagitty", in_dagitty),
    ("pgmpy", ".dagitty", in_pgmpy),
    ("DoWhy", ".dot", in_dowhy),
    ("networkx", ".dot", in_networkx),
    ("networkx", ".graphml", in_networkx),
    ("causal-learn", ".txt", in_causal_learn),
]


def outcome(document: Document, tool: str, path: Path, load: Callable[[Path], Document]) -> str:
    notes = " ".join(write_graph(document, path))

    def meaning(each: Document) -> tuple[object, ...]:
        roles = (each.x, each.y, each.latent) if path.suffix == ".dagitty" else ()
        return set(each.graph.nodes), each.graph.edges, *roles

    try:
        same = meaning(load(path)) == meaning(document)
    except Exception:  # Each tool fails in its own way.
        same = False
    if tool in notes or "names were changed" in notes:
        return "same, and told" if same else "told"
    return "same" if same else "WRONG"


def rows(tools: list[tuple[str, str, Callable[[Path], Document]]]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for name, document in CASES.items():
            found = (outcome(document, t, Path(folder, f"g{end}"), load) for t, end, load in tools)
            yield [name, *found]


def is_installed(tool: str) -> bool:
    if tool == "dagitty":
        return has_r_package(tool)
    return bool(find_spec(tool.lower().replace("-", "")))


def run(quick: bool) -> None:
    logging.disable(logging.ERROR)
    tools = [each for each in TOOLS if is_installed(each[0])]
    print_table("Exports", ["graph", *(f"{tool}, {end}" for tool, end, _ in tools)], rows(tools))
