"""Fits the witness's weights, and measures each cue's worth on tables that they were not set on."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from agfn.posterior.witness import WEIGHTS
from agfn.space import HIDDEN, NONE, RELATIONS
from app.methods import bayesian
from app.methods.course import REFRESH
from app.methods.truth import Truth
from app.study import Study
from app.study.opening import open_table, with_table
from benchmarks.close_tables import KINDS, close_table
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.known import KNOWN, Known
from benchmarks.logit import Logit
from core.formats import read_graph
from core.graph import Graph, Mark
from core.knowledge.answers import relation_in
from core.knowledge.timeline import Timeline, placement
from core.simulation import LinearModel, random_dag, with_hidden_causes
from tests.experts import expert_on
from tests.worlds import FAMILIES, World

SET_ON = "sachs", "assembly_station2", "causalman_micro", "alarms_18v"
"""The only public tables that the weights may see, beside simulations on seeds below 100."""
FIRST_SEED = 100
PUBLIC_COUNTS = 3
"""Each of those counts so many times in the fit, since the simulations are many and kinder."""


class Case(NamedTuple):
    name: str
    study: Study
    truth: Truth
    timeline: Timeline

    @classmethod
    def of(cls, name: str, study: Study, graph: Graph, timeline: Timeline | None = None) -> Self:
        truth = Truth.of(graph, study)
        return cls(name, study, truth, timeline or truth.timeline())

    @property
    def timed(self) -> Study:
        return self.study.answered(*(placement(*each) for each in self.timeline.items()))


def sampled(study: Study, seconds: float) -> Study:
    """As a trial does it, so that the result can be repeated."""
    return bayesian.with_belief(study, replace(REFRESH, seconds=seconds))


def public(known: Known) -> Case:
    hidden = ((a, Mark.BIDIRECTED, b) for a, b in known.hidden)
    truth = Graph.of([*known.truth.edges, *hidden], known.truth.nodes)
    return Case.of(known.name, open_table(known.path), truth, known.timeline)


def sachs() -> Case:
    study = open_table(PUBLIC_DATA / "tables" / "sachs.2005.continuous.txt")
    truth = read_graph(PUBLIC_DATA / "graphs" / "sachs.2005.ground.truth.graph.txt").graph
    return Case.of("sachs", study, truth)


def realistic(family: str, seed: int, *shape: int) -> Case:
    world = World(family, seed, *shape)
    with tempfile.TemporaryDirectory() as folder:
        world.write(Path(folder))
        return Case.of(family, open_table(Path(folder) / "table.csv"), expert_on(world).truth)


def simulated(seeds: Iterable[int]) -> Iterator[Case]:
    for seed in seeds:
        yield from (realistic(family, seed) for family in FAMILIES)
        yield from (realistic(family, seed, 7, 300) for family in FAMILIES[:4])
        yield from (realistic(family, seed, 28, 500) for family in FAMILIES[seed % 2 : 4 : 2])
        yield from (realistic("hidden", seed + k) for k in (10, 20))
        for kind, rows in product(KINDS, (400, 1000)):
            table, truth = close_table(kind, seed + rows // 1000 * 10, rows)
            yield Case.of(kind, with_table(Study(), table), truth)
        for size in 6, 10, 14, 20:
            rng = np.random.default_rng([size, seed])
            truth = with_hidden_causes(random_dag(size, size, rng), size // 3, rng)
            table = LinearModel.random(truth, rng).sample(1000, rng)
            yield Case.of("confounded", with_table(Study(), table), truth)


def pairs_of(case: Case, seconds: float) -> Iterator[Logit]:
    """Unaided and under the timeline, with the truth for what was said."""
    is_public = Known(case.name) in KNOWN
    for study in case.study, case.timed:
        belief, shown = bayesian.belief(sampled(study, seconds)), case.truth.shown
        witness, nodes = belief.witness, belief.nodes
        assert witness is not None
        pairs = np.triu_indices(len(nodes), 1)
        by_name, offsets = witness.cues, witness.offsets
        cues = (np.broadcast_to(by_name[name], offsets.shape)[pairs] for name in WEIGHTS)
        truth = [relation_in(shown, nodes[a], nodes[b]) for a, b in zip(*pairs, strict=True)]
        said, account = np.eye(RELATIONS)[truth], belief.account[pairs]
        # A hidden cause that leaves no link in the data need not be shown. Nor need a public
        # table's, since its makers list every pair that shares one, however far back.
        said[:, NONE] += said[:, HIDDEN] * (is_public or account[:, NONE] > 0.5)
        yield Logit(np.stack([*cues], axis=-1), offsets[pairs], account, said)


def pooled(logits: Iterable[Logit]) -> Logit:
    return Logit(*map(np.concatenate, zip(*logits, strict=True)))


def loss(logit: Logit, weights: np.ndarray) -> float:
    return float(-np.log(logit.joint(weights).sum(axis=(1, 2))).sum())


def ablation(seen: Logit, unseen: Sequence[Logit]) -> Iterator[list[object]]:
    """Each weight, and the nats that are lost on unseen tables by fitting without its cue."""
    weights = seen.fitted(spread=3)
    for k, name in enumerate(WEIGHTS):
        kept = np.arange(len(weights)) != k
        others = seen._replace(cues=seen.cues * kept).fitted(3, weights * kept)
        yield [name, weights[k], *(loss(each, others) - loss(each, weights) for each in unseen)]


def run(quick: bool) -> None:
    count = 1 if quick else 3
    tables = [sachs(), *map(public, KNOWN)] if PUBLIC_DATA.is_dir() and not quick else []
    real = {case.name: pooled(pairs_of(case, 1.5)) for case in tables}
    seen, unseen = (
        [each for case in simulated(seeds) for each in pairs_of(case, 0.3)]
        for seeds in (range(count), [FIRST_SEED])
    )
    seen += [each for name, each in real.items() if name in SET_ON] * PUBLIC_COUNTS
    other = [each for name, each in real.items() if name not in SET_ON]
    header = ["cue", "weight", "worth on other simulations", "on the other public tables"]
    tests = [pooled(each) for each in (unseen, other) if each]
    print_table("The witness", header[: 2 + len(tests)], ablation(pooled(seen), tests))
