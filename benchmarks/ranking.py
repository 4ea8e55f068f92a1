"""Question ranking: against the paper's Algorithm 1, on real networks, and its experiment."""

import csv
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from benchmarks.harness import IMAGES, PUBLIC_DATA, print_table, timed
from core.graph import Diagram, Graph, Mark
from core.graph.bits import reach
from core.graph.equivalence import cpdag
from core.graph.meek import Pdag
from core.identification import Query, identify
from core.interview.ranking import rank
from core.simulation import random_dag
from tests.oracles import random_chordal


def random_query(graph: Graph, rng: np.random.Generator) -> Query:
    return Query(*map(str, rng.choice(graph.nodes, 2, replace=False)))


def algorithm_1(state: Pdag, x: int, y: int) -> int:
    """The paper's recursion as printed, on the product's own fast Meek rules."""
    onward = [down | level for down, level in zip(state.children, state.neighbours, strict=True)]
    onward[x] = state.neighbours[x]
    if not reach(1 << x, onward) >> y & 1:
        return 0
    component = reach(1 << x, state.neighbours)
    ways = (((a, b), (b, a)) for a, b in state.lines() if component >> a & 1)
    return 1 + min(
        (max(algorithm_1(state.after(way), x, y) for way in both) for both in ways), default=0
    )


def against_the_paper(cases: int) -> Iterator[list[object]]:
    rng = np.random.default_rng(1)
    for size, edges in (8, 10), (7, 10), (9, 11):
        ours, theirs = [], []
        for _ in range(cases):
            graph = random_chordal(size, edges, rng)
            query = random_query(graph, rng)
            ours.append(timed(rank, graph, query)[1])
            theirs.append(timed(algorithm_1, Pdag.of(graph), *map(graph.index.get, query))[1])
        ratios = np.divide(theirs, ours)
        yield [size, edges, sum(theirs), 1000 * sum(ours), sum(theirs) / sum(ours), ratios.min()]


def within(name: str, problems: list[tuple[Graph, Query]], seconds: float) -> list[object]:
    runs = [timed(rank, graph, query, seconds=seconds) for graph, query in problems]
    met = np.mean([ranking.exact and took <= seconds for ranking, took in runs])
    times = [1000 * took for _, took in runs]
    return [name, len(runs), seconds, f"{met:.1%}", np.median(times), max(times)]


def open_queries(name: str) -> list[tuple[Graph, Query]]:
    with (PUBLIC_DATA / "networks" / f"{name}.csv").open() as file:
        graph = cpdag(Graph.of((a, "->", b) for a, b in list(csv.reader(file))[1:] if b))
    onward = [down | level for down, level in zip(graph.children, graph.neighbours, strict=True)]
    queries = (
        Query(graph.nodes[x], y)
        for x, level in enumerate(graph.neighbours)
        for y in graph.names(reach(level, onward, ~(1 << x)))
    )
    return [(graph, query) for query in queries if not identify(Diagram(graph), query).identified]


def exactness(quick: bool) -> Iterator[list[object]]:
    rng = np.random.default_rng(2)
    if names := {path.stem for path in (PUBLIC_DATA / "networks").glob("*.csv")}:
        step = 50 if quick else 1
        problems = [p for name in sorted(names - {"pathfinder"}) for p in open_queries(name)]
        yield within("public networks, pathfinder aside", problems[::step], 0.1)
        yield within("pathfinder", open_queries("pathfinder")[:: 10 * step], 1.0)
    graphs = [random_chordal(rng.integers(11, 31), 40, rng) for _ in range(30 if quick else 400)]
    yield within(
        "chordal, 40 edges, 11 to 30 nodes", [(g, random_query(g, rng)) for g in graphs], 1.0
    )
    clique = Graph.of((f"V{a}", "--", f"V{b}") for a, b in combinations(range(12), 2))
    yield within("12-clique", [(clique, Query("V0", "V1"))], 1.0)


def experiment(graphs: int) -> Iterator[list[object]]:
    """Random DAGs with 1.1 to 1.8 arcs a node, each with a query that its CPDAG leaves open."""
    rng = np.random.default_rng(3)
    for size in range(10, 101, 10):
        counts = []
        for ratio in np.repeat(np.linspace(1.1, 1.8, 8), graphs):
            dag = random_dag(size, round(ratio * size), rng)
            graph = cpdag(dag)
            queries = (random_query(graph, rng) for _ in range(200))
            if query := next(
                (q for q in queries if not identify(Diagram(graph), q).identified), None
            ):
                ranking = rank(graph, query)
                counts.append(
                    [len(graph.marked(Mark.UNDIRECTED)), len(ranking.questions), ranking.worst_case]
                )
        yield [size, len(counts), *np.mean(counts, axis=0)]


def run(quick: bool) -> None:
    header = ["nodes", "edges", "Algorithm 1, s", "Whichway, ms", "ratio", "least ratio"]
    print_table("Against Algorithm 1", header, against_the_paper(1 if quick else 5))
    header = ["graphs", "queries", "limit, s", "exact within it", "median, ms", "slowest, ms"]
    print_table("Exact in time", header, exactness(quick))
    curves = ["undirected edges", "edges in X's component", "questions, worst case"]
    rows = list(experiment(3 if quick else 50))
    print_table("The paper's experiment", ["nodes", "open queries", *curves], rows)
    if not quick:
        from matplotlib.figure import Figure

        axes = Figure((6, 3.6), layout="constrained").subplots()
        sizes, _, *means = zip(*rows, strict=True)
        for label, mean, marker in zip(curves, means, "so^", strict=True):
            axes.plot(sizes, mean, marker=marker, label=label)
        axes.set(xlabel="nodes", ylabel="mean over open queries", ylim=0)
        axes.legend(frameon=False)
        axes.figure.savefig(IMAGES / "ranking.png", dpi=130)
