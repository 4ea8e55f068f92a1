"""Fits the witness's weights, and measures each cue's worth on tables that they were not set on."""

import csv
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agfn.posterior.logit import Logit
from agfn.posterior.witness import WEIGHTS
from agfn.sampling import training
from agfn.sampling.plan import Plan, Recipe
from agfn.space import HIDDEN, NONE, RELATIONS
from app.methods import bayesian
from app.study import Study
from app.study.opening import open_table, with_table
from benchmarks.close_tables import KINDS, close_table
from benchmarks.harness import PUBLIC_DATA, print_table
from benchmarks.known import KNOWN, Known
from core.graph import Graph, Mark
from core.graph.projection import project
from core.knowledge.answers import Answer, relation_in
from core.knowledge.timeline import INPUT, OUTPUT, placement
from core.simulation import LinearModel, random_dag, with_hidden_causes
from tests.experts import expert_on
from tests.worlds import FAMILIES, World

SET_ON = "assembly_station2", "causalman_micro", "alarms_18v"
"""The only public tables that the weights may see, beside simulations on seeds below 100."""
FIRST_SEED = 100


class Case(NamedTuple):
    name: str
    study: Study
    truth: Graph
    timeline: tuple[Answer, ...]


def sampled(study: Study, rounds: int) -> Study:
    """By the chains on one core. Rounds are a budget of work, so the result can be repeated."""
    plan = Plan(seed=study.settings.seed, recipe=Recipe.CHAINS, cores=1)
    earlier = study.draws if study.draws_are_current else None
    samples = training.train(bayesian.target(study), plan, earlier)
    draws = deque(islice(samples, rounds), maxlen=1).pop()
    return study.deriving(draws=draws, trained_on=study.sampler_inputs)


def public(known: Known) -> Case:
    ends, rows = {"input": INPUT, "output": OUTPUT}, known.timeline_path.read_text().splitlines()
    timeline = (placement(name, ends.get(at) or float(at)) for name, at in csv.reader(rows[1:]))
    hidden = ((a, Mark.BIDIRECTED, b) for a, b in known.hidden)
    truth = Graph.of([*known.truth.edges, *hidden], known.truth.nodes)
    return Case(known.name, open_table(known.path), truth, tuple(timeline))


def realistic(family: str, seed: int) -> Case:
    world = World(family, seed)
    with tempfile.TemporaryDirectory() as folder:
        world.write(Path(folder))
        study = open_table(Path(folder) / "table.csv")
    truth = project(expert_on(world).truth, set(world.names[: world.unmeasured]))
    return Case(family, study, truth, _timeline(truth))


def simulated(seeds: Iterable[int]) -> Iterator[Case]:
    for seed in seeds:
        yield from (realistic(family, seed) for family in FAMILIES)
        for kind in KINDS:
            table, truth = close_table(kind, seed, 1000)
            yield Case(kind, with_table(Study(), table), truth, _timeline(truth))
        for size in 10, 20:
            rng = np.random.default_rng([size, seed])
            truth = with_hidden_causes(random_dag(size, size, rng), size // 3, rng)
            table = LinearModel.random(truth, rng).sample(1000, rng)
            yield Case("confounded", with_table(Study(), table), truth, _timeline(truth))


def _timeline(truth: Graph) -> tuple[Answer, ...]:
    """Read off the truth: a variable's stage is the length of the longest path to it."""

    def depth(name: str) -> int:
        return 1 + max(map(depth, truth.names(truth.parents[truth.index[name]])), default=-1)

    def stage(name: str) -> float:
        return (
            INPUT
            if not depth(name)
            else depth(name)
            if truth.descendants(name) & ~truth.bits([name])
            else OUTPUT
        )

    return tuple(placement(name, stage(name)) for name in truth.nodes)


def pairs_of(case: Case, rounds: int) -> Iterator[Logit]:
    """Unaided and under the timeline, with the truth for what was said."""
    for study in case.study, case.study.answered(*case.timeline):
        belief = bayesian.belief(sampled(study, rounds))
        witness, nodes = belief.witness, belief.nodes
        assert witness is not None
        pairs = np.triu_indices(len(nodes), 1)
        cues = (np.broadcast_to(cue, witness.offsets.shape)[pairs] for cue in witness.cues.values())
        truth = [relation_in(case.truth, nodes[a], nodes[b]) for a, b in zip(*pairs, strict=True)]
        said, account = np.eye(RELATIONS)[truth], witness.account[pairs]
        # A hidden cause that leaves no link in the data need not be shown.
        said[:, NONE] += said[:, HIDDEN] * (account[:, NONE] > 0.5)
        yield Logit(np.stack([*cues], axis=-1), witness.offsets[pairs], account, said)


def pooled(logits: Iterable[Logit]) -> Logit:
    return Logit(*map(np.concatenate, zip(*logits, strict=True)))


def loss(logit: Logit, weights: np.ndarray) -> float:
    return float(-np.log(logit.joint(weights).sum(axis=(1, 2))).sum())


def ablation(seen: Logit, unseen: Sequence[Logit]) -> Iterator[list[object]]:
    """Each weight, and the nats that are lost on unseen tables by fitting without its cue."""
    weights = seen.fitted(spread=3, steps=40)
    for k, name in enumerate(WEIGHTS):
        others = seen._replace(cues=seen.cues * (np.arange(len(weights)) != k)).fitted(3, 25)
        yield [name, weights[k], *(loss(each, others) - loss(each, weights) for each in unseen)]


def run(quick: bool) -> None:
    count = 1 if quick else 2
    tables = {k.name: public(k) for k in KNOWN} if PUBLIC_DATA.is_dir() and not quick else {}
    real = {name: pooled(pairs_of(case, 5)) for name, case in tables.items()}
    seen, unseen = (
        [each for case in simulated(range(first, first + count)) for each in pairs_of(case, 1)]
        for first in (0, FIRST_SEED)
    )
    seen += [each for name, each in real.items() if name in SET_ON]
    other = [each for name, each in real.items() if name not in SET_ON]
    header = ["cue", "weight", "worth on other simulations", "on the other public tables"]
    tests = [pooled(each) for each in (unseen, other) if each]
    print_table("The witness", header[: 2 + len(tests)], ablation(pooled(seen), tests))
