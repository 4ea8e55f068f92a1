"""The belief against known truths: its skeleton beside FCI's, and its calibration."""

import contextlib
import io

import numpy as np

from agfn.posterior.belief import Belief
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.evidence import gather
from agfn.space import pack, totals_by_relation, unpack
from agfn.target import Target
from benchmarks.harness import IMAGES, print_table
from benchmarks.scoring import random_ancestral
from core.discovery.causal_learn import from_matrix
from core.graph import Graph
from core.graph.projection import ancestral_graph
from core.knowledge.constraints import Knowledge
from core.simulation import LinearModel
from core.tables import Table

SIZE = 10
SAMPLING = Plan(0.3, recipe=Recipe.CHAINS, cores=2, repeatable=True)


def fci(table: Table) -> Graph:
    from causallearn.search.ConstraintBased.FCI import fci

    with contextlib.redirect_stdout(io.StringIO()):
        found, _ = fci(
            np.transpose([column.values for column in table.columns]), show_progress=False
        )
    return from_matrix(found.graph, table.names)


def skeleton_errors(found: Graph, truth: Graph) -> int:
    return len({edge.pair for edge in found.edges} ^ {edge.pair for edge in truth.edges})


def run(quick: bool) -> None:
    nodes, pairs = tuple(f"V{k}" for k in range(SIZE)), np.triu_indices(SIZE, 1)
    errors, chances, facts = [], [], []
    for seed in range(3 if quick else 100):
        rng = np.random.default_rng(700 + seed)
        graph = unpack(random_ancestral(SIZE, SIZE, rng), nodes)
        table, truth = (
            LinearModel.random(graph, rng).sample(500, rng),
            ancestral_graph(graph, nodes),
        )
        belief = Belief(trained(Target.of(gather(table), Knowledge()), SAMPLING), ())
        errors.append([skeleton_errors(found, truth) for found in (belief.summary(), fci(table))])
        chances += belief.probabilities[pairs].ravel().tolist()
        facts += totals_by_relation(pack(truth)[None], np.ones(1))[pairs].ravel().tolist()

    bins = np.digitize(chances, np.linspace(0.1, 0.9, 9))
    counts = np.bincount(bins, minlength=10)[1:9].clip(min=1)
    said, seen = (np.bincount(bins, values, 10)[1:9] / counts for values in (chances, facts))
    header = [
        "tables",
        "skeleton errors",
        "FCI's",
        "relations between 0.1 and 0.9",
        "calibration error",
    ]
    row = [
        len(errors),
        *np.mean(errors, axis=0),
        counts.sum(),
        np.average(abs(said - seen), weights=counts),
    ]
    print_table("10 variables, 10 edges of any mark, 500 rows", header, [row])
    if not quick:
        from matplotlib.figure import Figure

        axes = Figure((4.2, 4), layout="constrained").subplots()
        axes.plot([0, 1], [0, 1], color="grey", lw=1)
        axes.errorbar(said, seen, 1.96 * np.sqrt(seen * (1 - seen) / counts), marker="o")
        axes.set(xlabel="probability given to a relation", ylabel="share that were true")
        axes.figure.savefig(IMAGES / "calibration.png", dpi=130)
