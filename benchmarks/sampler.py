"""The sampler: accuracy against enumeration, convergence, and what the policy adds."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from graphlib import TopologicalSorter
from itertools import islice
from statistics import geometric_mean
from typing import TYPE_CHECKING, NamedTuple
from unittest.mock import patch

import numpy as np

from agfn.posterior.belief import AGREEMENT, Belief
from agfn.sampling.draws import Draws, disagreement
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import train, trained
from agfn.score.bic import scores
from agfn.score.evidence import gather
from agfn.space import FORWARD
from agfn.target import Target
from benchmarks.harness import PUBLIC_DATA, print_table
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge
from core.simulation import LinearModel, random_dag, with_hidden_causes
from core.tables import Table
from tests.notation import cases
from tests.posteriors import case_target, every_graph, pair_error

if TYPE_CHECKING:
    from app.study import Study

SEEDS = range(100, 105)
PLAN = Plan(20, "cpu", cores=2, repeatable=True)
BRIEF = replace(PLAN, seconds=2)
SURPRISED = "assembly_station4", "causalman_micro"
"""The tables of about 25 variables."""
TORCH = "import time; start = time.process_time(); import torch; print(time.process_time() - start)"


def simulated(size: int, seed: int, hidden: bool = True) -> tuple[LinearModel, Table]:
    """500 rows from a graph with 1.25 arrows a variable, and a hidden cause for every five."""
    rng = np.random.default_rng(seed)
    graph = with_hidden_causes(random_dag(size, size * 5 // 4, rng), hidden * size // 5, rng)
    model = LinearModel.random(graph, rng)
    return model, model.sample(500, rng)


def simulated_target(size: int, seed: int = SEEDS[0]) -> Target:
    return Target.of(gather(simulated(size, seed)[1]), Knowledge())


def ecoli() -> Table:
    """1,000 rows from the published Gaussian network."""
    network = json.loads((PUBLIC_DATA / "networks" / "ecoli70.json").read_text())
    laws, rng, values = network["cpds"], np.random.default_rng(0), dict[str, np.ndarray]()
    for name in TopologicalSorter({n: law["parents"] for n, law in laws.items()}).static_order():
        law = laws[name]
        mean = sum(law["coefficients"][cause][0] * values[cause] for cause in law["parents"])
        values[name] = mean + rng.normal(0, law["variance"][0] ** 0.5, 1000)
    return Table.of({name: values[name] for name in network["nodes"]})


def real_studies() -> Iterator[tuple[str, "Study"]]:
    """As a user opens them. Only these need more than numpy, numba and torch."""
    from app.study import Study
    from app.study.opening import open_table, with_table
    from benchmarks.known import KNOWN

    yield from ((known.name, open_table(known.path)) for known in KNOWN)
    yield "ecoli70", with_table(Study(), ecoli())
    for name in "nhefs", "winequality-red":
        yield name, open_table(PUBLIC_DATA / "tables" / f"{name}.csv")


def total_variation(draws: Draws) -> float:
    first, which = draws.distinct
    evidence = draws.target.evidence
    normaliser = np.logaddexp.reduce(scores(every_graph(len(evidence.nodes)), evidence) / 2)
    exact = np.exp(scores(draws.pooled[first], evidence) / 2 - normaliser)
    return 1 - np.minimum(exact, np.bincount(which) / len(which)).sum()


def accuracy(seconds: float) -> Iterator[list[object]]:
    for number, case in enumerate(cases("posterior")[1:4], 2):
        size = len(case["nodes"])
        for recipe in Recipe:
            draws = trained(
                case_target(case), replace(PLAN, seconds=seconds, seed=SEEDS[0], recipe=recipe)
            )
            distance = total_variation(draws) if size <= 5 else ""
            yield [number, size, recipe, draws.seconds, pair_error(case, draws.pooled), distance]


def policy_alone(size: int, seconds: float, seeds: Sequence[int]) -> list[object]:
    errors = []
    for seed in seeds:
        target = simulated_target(size, seed)
        belief = trained(target, replace(PLAN, seed=seed + 1))
        own = trained(target, replace(PLAN, seconds=seconds, seed=seed, recipe=Recipe.POLICY))
        errors.append(disagreement(own.shares, belief.shares))
    return [size, seconds, np.median(errors), max(errors)]


class Moment(NamedTuple):
    """A sampler after one of its rounds."""

    seconds: float
    """Of the processor, over all threads."""
    shares: np.ndarray
    converged: bool
    has_policy: bool


@cache
def loading_torch() -> float:
    return float(subprocess.check_output([sys.executable, "-c", TORCH]))


def history(
    target: Target, plan: Plan, earlier: Draws | None = None, log: Sequence[Answer] = ()
) -> list[Moment]:
    """A run that trains a policy is charged for loading torch, as a user's is."""
    moments, seconds, start = [], 0.0, time.process_time()
    for draws in train(target, plan, earlier):
        seconds += time.process_time() - start
        has_policy, converged = draws.policy is not None, Belief(draws, log).converged
        moments.append(
            Moment(seconds + has_policy * loading_torch(), draws.shares, converged, has_policy)
        )
        start = time.process_time()
    return moments


def largest_gap(moments: Iterable[Moment]) -> float:
    shares = [each.shares for each in moments]
    return float(np.ptp(shares, axis=0).max()) if shares else 0


def time_until(histories: Sequence[list[Moment]], holds: Callable[[list[Moment]], bool]) -> float:
    """The time from which that holds for good, of the seeds' latest moments."""
    since, first = np.inf, max(each[0].seconds for each in histories)
    times = {moment.seconds for each in histories for moment in each if moment.seconds >= first}
    for now in sorted(times, reverse=True):
        if not holds([[m for m in each if m.seconds <= now][-1] for each in histories]):
            break
        since = now
    return since


def agree(moments: list[Moment]) -> bool:
    return largest_gap(moments) <= AGREEMENT


def say_so(moments: list[Moment]) -> bool:
    return agree(moments) and all(each.converged for each in moments)


def convergence(name: str, target: Target, seeds: Sequence[int]) -> list[object]:
    plans = [replace(PLAN, seed=seed) for seed in seeds]
    default = [history(target, plan) for plan in plans]
    # Until a policy starts, the two recipes do the very same work.
    alone = [
        history(target, replace(plan, recipe=Recipe.CHAINS)) if own[-1].has_policy else own
        for plan, own in zip(plans, default, strict=True)
    ]
    return [
        name,
        len(target.allowed),
        time_until(default, agree),
        time_until(default, say_so),
        time_until(alone, say_so),
        np.median([each[-1].seconds for each in default]),
        largest_gap(each[-1] for each in default),
        largest_gap(moment for each in default for moment in each if moment.converged),
        sum(each[-1].has_policy for each in default),
    ]


def recovery(name: str, study: "Study", seeds: Sequence[int]) -> list[object]:
    """The expert says that the surest arrow's effect came before its cause."""
    from app.methods import bayesian

    before = bayesian.target(study)
    earlier = [trained(before, replace(BRIEF, seed=seed)) for seed in seeds]
    arrows = np.mean([each.shares[..., FORWARD] for each in earlier], axis=0)
    cause, effect = (before.evidence.nodes[k] for k in divmod(arrows.argmax(), len(arrows)))
    surprise = Answer(effect, Claim.BEFORE, cause)
    target = bayesian.target(study.answered(surprise))
    long_runs = [trained(target, replace(PLAN, seed=seed)).shares for seed in range(2)]
    truth = np.mean(long_runs, axis=0)

    def back(seed: int, start: Draws | None) -> float:
        course = history(target, replace(BRIEF, seed=seed), start, [surprise])
        return time_until([course], lambda now: disagreement(now[0].shares, truth) <= AGREEMENT)

    resumed = [back(seed, start) for seed, start in zip(seeds, earlier, strict=True)]
    afresh = [back(seed, None) for seed in seeds]
    moved = disagreement(earlier[0].shares, truth)
    return [name, len(arrows), moved, np.median(resumed), max(resumed), np.median(afresh)]


def with_policy_at_once(name: str, target: Target, seeds: Sequence[int]) -> list[object]:
    """The time until each seed's own runs first agree, leaving out the loading of torch."""

    def seconds(plan: Plan) -> float:
        start = time.process_time()
        for draws in train(target, plan):
            if Belief(replace(draws, searched=True), ()).converged:
                break
        return time.process_time() - start

    with patch("agfn.sampling.allowance.HEAD_START", -np.inf):
        guided, alone = (
            geometric_mean(seconds(replace(PLAN, seed=seed, recipe=recipe)) for seed in seeds)
            for recipe in (Recipe.GUIDED, Recipe.CHAINS)
        )
    return [name, guided, alone, guided / alone]


def real_tables(quick: bool) -> None:
    from app.methods import bayesian

    trained(simulated_target(4), Plan(1e-3, "cpu", recipe=Recipe.POLICY))  # To compile.
    studies, seeds = dict(islice(real_studies(), 1 if quick else None)), SEEDS[: 2 if quick else 5]
    header = ["table", "variables", "seeds agree", "and say so", "the chains alone", "median stop"]
    header += ["last gap", "largest gap while converged", "seeds with a policy"]
    rows = (convergence(name, bayesian.target(study), seeds) for name, study in studies.items())
    print_table("Processor seconds until the seeds agree", header, rows)
    rows = (
        with_policy_at_once(name, bayesian.target(study), seeds[:1])
        for name, study in studies.items()
    )
    print_table("The policy from the start", ["table", "with it", "without", "ratio"], rows)
    header = ["table", "variables", "it moves by", "resumed", "slowest seed", "from scratch"]
    names = [*studies] if quick else SURPRISED
    rows = (recovery(name, studies[name], seeds[:3]) for name in names)
    print_table("Processor seconds to get over a surprising answer", header, rows)


def run(quick: bool) -> None:
    header = ["case", "variables", "recipe", "seconds", "largest pair error", "total variation"]
    print_table("Against the exact posterior", header, accuracy(1 if quick else 4))
    settings = [(10, 5, SEEDS[:1])] if quick else [(10, 5, SEEDS[:3]), (20, 20, SEEDS[:3])]
    header = ["variables", "seconds", "median gap", "largest"]
    print_table("The policy alone", header, (policy_alone(*each) for each in settings))
    if PUBLIC_DATA.is_dir():
        real_tables(quick)
