"""Effects: coverage and bias on known truths, real studies, and long tables."""

import json
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import truncnorm
from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.harness import PUBLIC_DATA, print_table, timed
from core.effects import EffectOptions, Population, Scale, Unsupported
from core.effects.cohort import select_cohort
from core.effects.dataset import LONG
from core.effects.effect import Effect
from core.effects.estimate import estimate, final_estimate
from core.effects.plain import partial_dependence
from core.identification.estimand import BackDoor
from core.identification.query import Query
from core.interview.fits import Request, fit
from core.tables import Table
from core.tables.reading import read_table
from tests.designs import (
    CONFOUNDERS,
    DESIGNS,
    QUERY,
    Simulation,
    bent_with_gaps,
    clustered,
    design,
    on_scale,
    rare_event,
    small_curved,
    surveyed,
    uneven_clusters,
    with_gaps,
    with_typo,
)

Study = tuple[Table, Query, BackDoor, EffectOptions]

FIRST_SEED = 5000
"""Lower seeds were used while the estimator was built."""
PLAIN_SEEDS = 10
SIMULATIONS: dict[str, Callable[[int], Simulation]] = {
    **{name: partial(design, name) for name in DESIGNS},
    "risk ratio": partial(on_scale, "binary outcome", scale=Scale.RATIO),
    "odds ratio": partial(on_scale, "binary cause, binary outcome", scale=Scale.ODDS),
    "40 clusters, treated whole": clustered,
    "40 clusters, treated row by row": partial(clustered, by_cluster=False),
    "sampling weights": partial(surveyed, "varying slope"),
    "sampling weights, binary cause": partial(surveyed, "binary cause"),
    "missing outcomes": partial(with_gaps, "binary cause", column="y"),
    "gaps in a modifier": partial(with_gaps, "binary cause", column="z0"),
    "gaps in a U": bent_with_gaps,
    "gaps in a U, binary cause": partial(bent_with_gaps, binary=True),
    **{f"{k} clusters, treated whole": partial(clustered, clusters=k) for k in (6, 8, 12)},
    "8 clusters, treated row by row": partial(clustered, by_cluster=False, clusters=8),
    "10 uneven clusters": uneven_clusters,
    "10 uneven clusters, dosed": partial(uneven_clusters, dose=True),
    **{f"{k} rows, a U": partial(small_curved, rows=k) for k in (40, 80)},
    **{
        f"{k} rows, a U, binary cause": partial(small_curved, rows=k, binary=True) for k in (40, 80)
    },
    **{f"60 rows, {name}": partial(design, name, rows=60) for name in DESIGNS},
    "a rare event in a small arm": rare_event,
    "a typo in a confounder": partial(with_typo, "curved"),
}


def one_seed(name: str, seed: int) -> tuple[float, float, float]:
    table, options, truth = SIMULATIONS[name](seed)
    try:
        effect = estimate(table, QUERY, CONFOUNDERS, options)
    except Unsupported:  # As when only one of six clusters was treated.
        return truth, np.nan, np.nan
    return truth, effect.interval[0] <= truth <= effect.interval[1], effect.estimate - truth


def plain_error(name: str, seed: int) -> float:
    table, options, truth = design(name, seed)
    sample = select_cohort(table, QUERY, CONFOUNDERS.adjust, options)
    ends = replace(sample.dataset, points=np.array(sample.dataset.contrast))
    model, rows = HistGradientBoostingRegressor(), np.arange(table.rows)
    return np.diff(partial_dependence(model, ends, rows, ends.weights))[0] * sample.y_unit - truth


def coverage(seeds: range) -> Iterator[list[object]]:
    for name in SIMULATIONS:
        runs = np.array(Parallel(-1)(delayed(one_seed)(name, seed) for seed in seeds))
        truth, covered, bias = np.nanmean(runs, axis=0)
        refused = f"{np.isnan(runs[:, 1]).mean():.0%}"
        plain = [plain_error(name, seed) for seed in seeds[:PLAIN_SEEDS] if name in DESIGNS]
        plain_bias = np.mean(plain) if plain else ""
        yield [name, truth, f"{covered:.1%}", refused, bias, np.nanstd(runs[:, 2]), plain_bias]


def one_split(name: str, modified: bool, seed: int) -> tuple[float, bool]:
    """The share of subgroups whose intervals cover, and whether the test finds a difference."""
    table, options, truth = design(name, seed)
    subgroups = estimate(table, QUERY, CONFOUNDERS, replace(options, by="z0")).subgroups
    covered = []
    for group in subgroups.groups:
        own = truth + modified * truncnorm.mean(group.low, group.high)
        covered.append(group.estimate.interval[0] <= own <= group.estimate.interval[1])
    return np.mean(covered), subgroups.p_value < 0.05


def subgroup_coverage(seeds: range) -> Iterator[list[object]]:
    for name, modified in ("binary cause", True), ("linear", False):
        runs = Parallel(-1)(delayed(one_split)(name, modified, seed) for seed in seeds)
        yield [name, *(f"{share:.1%}" for share in np.mean(runs, axis=0))]


def stated(value: float, low: float, high: float) -> str:
    return f"{value:,.2f} ({low:,.2f} to {high:,.2f})"


def stated_effect(effect: Effect) -> str:
    return stated(effect.estimate, *effect.interval)


def stability(studies: dict[str, Study], seeds: int) -> Iterator[list[object]]:
    for name, (table, query, estimand, options) in studies.items():
        seeded = (replace(options, seed=seed) for seed in range(seeds))
        effects = [final_estimate(table, query, estimand, each) for each in seeded]
        order = np.random.default_rng(0).permutation(table.rows)
        shuffled = Table(tuple(replace(c, values=c.values[order]) for c in table.columns))
        moved = final_estimate(shuffled, query, estimand, options).estimate - effects[0].estimate
        spread = np.ptp([effect.estimate for effect in effects]) / effects[0].error
        yield [name, stated_effect(effects[0]), moved, spread]


def public_table(file: str) -> Table:
    return read_table(PUBLIC_DATA / "tables" / file)[0]


def real_studies() -> dict[str, Study]:
    names = ("treat", "re78", "age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75")
    nsw, cps = public_table("nsw_mixtape.csv"), public_table("cps_mixtape.csv")
    treated = nsw["treat"].values == 1
    joined = (replace(nsw[n], values=np.r_[nsw[n].values[treated], cps[n].values]) for n in names)
    baseline = "sex race age education smokeintensity smokeyrs exercise active wt71"
    return {
        "NSW treated and CPS, on the treated": (
            Table(tuple(joined)),
            Query(*names[:2]),
            BackDoor(names[2:]),
            EffectOptions(population=Population.TREATED),
        ),
        "NHEFS": (
            public_table("nhefs.csv"),
            Query("qsmk", "wt82_71"),
            BackDoor(tuple(baseline.split())),
            EffectOptions(),
        ),
    }


def compared_studies(quick: bool) -> dict[str, Study]:
    studies = {}
    for name in ("binary cause", "linear")[: 1 if quick else None]:
        table, options, _ = design(name, FIRST_SEED, 5000)
        studies[f"{name}, 5,000 rows"] = table, QUERY, CONFOUNDERS, options
    return studies | (real_studies() if PUBLIC_DATA.is_dir() and not quick else {})


def acic(instances: int) -> Iterator[list[object]]:
    table = public_table("acic2016.csv.gz")
    everything = BackDoor(tuple(name for name in table.names if name.startswith("x_")))
    truths = json.loads((PUBLIC_DATA / "tables" / "acic2016.truth.json").read_bytes())
    for instance, truth in list(truths.items())[:instances]:
        for population in None, Population.TREATED:
            query = Query(f"z{instance}", f"y{instance}")
            effect = final_estimate(table, query, everything, EffectOptions(population=population))
            answered = effect.population
            yield [instance, population or "", answered, truth.get(answered), stated_effect(effect)]


def at_scale(rows: int) -> Iterator[list[object]]:
    for name, (table, options, truth) in {
        "curved": design("curved", 0, rows),
        "binary cause": design("binary cause", 0, rows),
        "gaps in a modifier": with_gaps("binary cause", 0, "z0", rows),
    }.items():
        fits = fit(table, Request(QUERY, options, (CONFOUNDERS,)))
        first, soon = timed(next, fits)
        tracemalloc.start()
        (*_, last), took = timed(list, fits)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        errors = (
            (each.effects[0].estimate - truth) / each.effects[0].error for each in (first, last)
        )
        yield [name, rows, soon, soon + took, peak, *errors]


def one_preview(name: str, seed: int) -> bool:
    table, options, truth = design(name, seed, LONG)
    (effect,) = next(fit(table, Request(QUERY, options, (CONFOUNDERS,)))).effects
    return effect.interval[0] <= truth <= effect.interval[1]


def preview_coverage(seeds: range) -> Iterator[list[object]]:
    for name in "rough confounding", "binary cause, binary outcome":
        yield [name, f"{np.mean(Parallel(-1)(delayed(one_preview)(name, s) for s in seeds)):.1%}"]


def run(quick: bool) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + (2 if quick else 200))
    header = ["design", "truth", "coverage", "refused", "bias", "spread", "bias of the plain plot"]
    print_table("Known truths, on 2,000 rows unless named", header, coverage(seeds))
    header = ["design", "coverage", "tests that find a difference"]
    print_table("Quarters of a confounder", header, subgroup_coverage(seeds[:200]))

    header = ["data", "estimate", "moved by shuffling", "range over seeds, in standard errors"]
    print_table("Stability", header, stability(compared_studies(quick), 5))
    if PUBLIC_DATA.is_dir():
        header = ["instance", "asked for", "answered for", "truth", "estimate"]
        print_table("ACIC 2016", header, acic(1 if quick else 5))
    title = f"The first estimate from {LONG:,} rows"
    print_table(title, ["design", "coverage"], preview_coverage(seeds[:200]))
    header = ["design", "rows", "first, s", "final, s", "peak MB allocated"]
    header += ["first error, in standard errors", "final error"]
    print_table("At scale", header, at_scale(100_000 if quick else 1_000_000))
