"""Discovery beside causal-learn, pyAgrum's MIIC and flopsearch: on realistic tables, on public ones
whose graph is known, on discrete networks, on linear tables, and on dense and skewed ones."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.close_tables import KINDS, close_table
from benchmarks.discrete_networks import NETWORKS, sample_network
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.known import KNOWN, Known
from core.discovery import Algorithm, Discovery, discover
from core.discovery.learning import moments_of, refinements
from core.features.encoding import discretised
from core.graph import Graph
from core.graph.distance import Mistakes, mistakes
from core.graph.equivalence import cpdag
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.orientation import orient
from core.simulation import LinearModel, random_dag
from core.tables import Kind, Table, Transform
from core.tables.reading import read_table
from tests.worlds import COMPLETE, World

FIRST_SEED = 1000
"""The score's constants were chosen on seeds below this."""

Learner = Callable[[Table], Graph]
Case = tuple[Table, Graph]


def distance(found: Graph, truth: Graph) -> int:
    """The structural Hamming distance to the true equivalence class."""
    return len({edge.pair for edge in set(found.edges) ^ set(cpdag(truth).edges)})


def default(table: Table) -> Graph:
    return discover(table, Knowledge()).graph


def pc(table: Table) -> Graph:
    return discover(table, Knowledge(), Algorithm.PC).graph


def on_numbers(method: Algorithm) -> Learner:
    """With every column taken as a number, which often serves causal-learn better than cuts do."""

    def learn(table: Table) -> Graph:
        numbers = tuple(replace(column, kind=Kind.CONTINUOUS) for column in table.used)
        return discover(Table(numbers), Knowledge(), method).graph

    return learn


def miic(table: Table) -> Graph:
    """It takes only complete categories, so it gets the quartiles that causal-learn gets."""
    import pandas as pd
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    codes = discretised(table.used, np.random.default_rng(0))
    frame = pd.DataFrame(codes.T, columns=[column.name for column in table.used])
    learner = pyagrum.BNLearner("level " + frame.astype(str))
    learner.useMIIC()
    names = learner.names()
    arrows = ((names[a], "->", names[b]) for a, b in learner.learnDAG().arcs())
    return cpdag(Graph.of(arrows, names))


def flop(table: Table) -> Graph:
    import flopsearch

    values = np.transpose([column.values for column in table.columns])
    marks = flopsearch.flop((values - values.mean(0)) / values.std(0), 2.0, restarts=100)
    names = table.names
    return Graph.of(
        ((names[a], ["->", "--"][int(marks[a, b]) - 1], names[b]) for a, b in np.argwhere(marks)),
        names,
    )


def measured(learners: Sequence[Learner], cases: Sequence[Case]) -> np.ndarray:
    """[learner]: the mean distance, and the mean seconds of processor time."""
    results = np.zeros((len(learners), len(cases), 2))
    for learner, runs in zip(learners, results, strict=True):
        learner(Table(cases[0][0].used[:3]))  # Imports and compiled code load here.
        for (table, truth), run in zip(cases, runs, strict=True):
            start = time.process_time()
            found = learner(table)
            run[:] = distance(found, truth), time.process_time() - start
    return results.mean(axis=1)


def world(family: str, seed: int) -> Case:
    made = World(family, seed)
    with TemporaryDirectory() as folder:
        made.write(Path(folder))
        table, _ = read_table(Path(folder) / "table.csv")
    arrows = ((made.names[a], "->", made.names[b]) for a, b in np.argwhere(made.arrows))
    return table, Graph.of(arrows, made.names)


def worlds(tables: int) -> Iterator[list[object]]:
    learners = default, on_numbers(Algorithm.PC), on_numbers(Algorithm.BOSS), miic
    for family in COMPLETE:
        cases = [world(family, FIRST_SEED + k) for k in range(tables)]
        yield [family, *measured(learners, cases)[:, 0]]


def before_and_after(found: Discovery, knowledge: Knowledge, truth: Graph) -> list[Mistakes]:
    """Of the search's graph, and of that whose links were judged."""
    assert found.searched
    graphs = cpdag(found.searched), found.graph
    return [mistakes(orient(graph, knowledge).graph, truth) for graph in graphs]


def timeline_of(known: Known) -> Knowledge:
    """The inputs and the outputs lie at infinity, and none of them causes another."""
    stages = known.timeline
    groups = {at: [n for n in stages if stages[n] == at] for at in sorted(set(stages.values()))}
    return Knowledge(tuple(Tier(tuple(names), bool(np.isinf(at))) for at, names in groups.items()))


def relearning(table: Table, found: Discovery, truth: Graph) -> float:
    """The median seconds to learn again, over ten answers on its links, one after another."""
    knowledge, seconds = Knowledge(), []
    moments = moments_of(table, knowledge)
    for a, _, b in found.graph.edges[:: len(found.graph.edges) // 10 or 1][:10]:
        if (a, "->", b) in truth.edges:
            knowledge = replace(knowledge, required=(*knowledge.required, (a, b)))
        else:
            knowledge = replace(knowledge, forbidden=(*knowledge.forbidden, (a, b)))
        start = time.process_time()
        (found,) = refinements(table, moments, knowledge, earlier=found.searched)
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def known_tables(tables: Sequence[Known]) -> Iterator[list[object]]:
    totals = np.zeros(8)
    for known in tables:
        table, truth, timeline = known.table, known.truth, timeline_of(known)
        unaided = discover(table, Knowledge())
        searched, judged = before_and_after(unaided, Knowledge(), truth)
        told = before_and_after(discover(table, timeline), timeline, truth)
        totals += (counts := [*searched, *judged, *(each.wrong for each in told)])
        yield [known.name, *counts, relearning(table, unaided, truth)]
    yield ["all", *(f"{total:g}" for total in totals), ""]


def close(tables: int) -> Iterator[list[object]]:
    for kind in KINDS:
        runs = []
        for seed in range(tables):
            table, truth = close_table(kind, FIRST_SEED + seed, 4000 if seed % 3 == 2 else 500)
            order = Knowledge(tuple(Tier((name,)) for name in table.names))
            both = (before_and_after(discover(table, k), k, truth) for k in (Knowledge(), order))
            runs.append([each.wrong for pair in both for each in pair])
        yield [kind, *np.mean(runs, axis=0)]


def networks(names: Sequence[str], tables: int) -> Iterator[list[object]]:
    totals = np.zeros(4)
    for name in names:
        cases = [sample_network(name, 5000, FIRST_SEED + k) for k in range(tables)]
        results = measured((default, miic), cases).ravel()
        totals += results
        yield [name, *results]
    yield ["total", *totals]


def linear_case(size: int, degree: int, seed: int) -> Case:
    rng = np.random.default_rng(FIRST_SEED + seed)
    truth = random_dag(size, size * degree // 2, rng)
    return LinearModel.random(truth, rng).sample(1000, rng), truth


def linear(quick: bool) -> Iterator[list[object]]:
    for size, degree, tables in [(20, 3, 2)] if quick else [(20, 3, 20), (50, 4, 6), (100, 4, 3)]:
        cases = [linear_case(size, degree, seed) for seed in range(tables)]
        yield [size, tables, *measured((default, pc, flop), cases).ravel()]


def dense(tables: int) -> Iterator[list[object]]:
    for factors in 0, 3, 5:
        runs = []
        for seed in range(tables):
            table = linear_case(100, 4, seed)[0]
            if factors:
                rng = np.random.default_rng(FIRST_SEED + seed)
                common = rng.normal(size=(100, factors)) @ rng.normal(size=(factors, 1000))
                values = common + rng.normal(size=common.shape)
                table = Table.of(dict(zip(table.names, values, strict=True)))
            start = time.process_time()
            graphs = refinements(table, moments_of(table, Knowledge()), Knowledge())
            next(graphs)
            first, last = time.process_time() - start, next(graphs)
            seconds = time.process_time() - start
            runs.append([first, seconds, len(last.graph.edges), last.remarks.factors])
        yield [factors, *np.mean(runs, axis=0)]


def skew(tables: int) -> Iterator[list[object]]:
    """Columns that are skewed by how they are measured want reshaping. Skewed noise does not."""
    for kind in "Gaussian", "exponentiated", "exponential noise":
        errors = []
        for seed in range(tables):
            rng = np.random.default_rng(FIRST_SEED + seed)
            model = LinearModel.random(random_dag(15, 22, rng), rng)
            noise = (rng.exponential if kind == "exponential noise" else rng.normal)(
                size=(15, 1000)
            )
            values = model.total_effects().T @ noise
            values = (
                np.exp(values / values.std(axis=1, keepdims=True))
                if kind == "exponentiated"
                else values
            )
            columns = Table.of(dict(zip(model.graph.nodes, values, strict=True))).columns
            choices = Transform.AUTO, Transform.NONE, Transform.NORMAL_SCORES
            shaped = (
                Table(tuple(replace(c, transform=choice) for c in columns)) for choice in choices
            )
            errors.append([distance(default(table), model.graph) for table in shaped])
        yield [kind, *np.mean(errors, axis=0)]


def run(quick: bool) -> None:
    def both(*methods: str) -> list[str]:
        return [f"{method}, {what}" for method in methods for what in ("distance", "s")]

    header = ["family", "Whichway", "PC", "BOSS", "MIIC"]
    print_table("Distance on realistic tables", header, worlds(1 if quick else 20))
    header = ["kind", "searched", "judged", "in order: searched", "judged"]
    print_table("Wrong pairs on close tables", header, close(1 if quick else 12))
    if PUBLIC_DATA.is_dir():
        header = ["table", "searched: missing", "extra", "turned", "judged: missing", "extra"]
        header += ["turned", "wrong in its timeline: searched", "judged", "relearning, s"]
        print_table("Known graphs", header, known_tables(KNOWN[1:2] if quick else KNOWN))
        rows = networks(NETWORKS[:2], 1) if quick else networks(NETWORKS, 3)
        print_table("Discrete networks", ["network", *both("Whichway", "MIIC")], rows)
    header = ["variables", "tables", *both("Whichway", "PC", "flopsearch")]
    print_table("Linear Gaussian, 1,000 rows", header, linear(quick))
    header = ["hidden factors", "first graph, s", "last graph, s", "edges", "factors reported"]
    print_table("100 variables, sparse or dense", header, dense(1))
    header = ["columns", "default", "never reshaped", "always normal scores"]
    print_table("Distance under skew, 15 variables", header, skew(2 if quick else 10))
