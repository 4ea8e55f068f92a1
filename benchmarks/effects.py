"""Effects: coverage and bias on known truths, two real studies, and speed beside DoubleML."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from benchmarks.harness import PUBLIC_DATA, print_table, timed
from core.effects import EffectOptions, Population
from core.effects.estimate import Effect, estimate, prepare
from core.effects.plain import partial_dependence
from core.tables import Column, Kind
from core.tables.reading import read_table

Design = tuple[Column, Column, tuple[Column, ...], EffectOptions, float]


def expit(value: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-value))


def design(name: str, seed: int, rows: int = 2000) -> Design:
    """Three confounders, a cause, an outcome, and the true effect of the contrast."""
    rng = np.random.default_rng(seed)
    z, noise = rng.normal(size=(3, rows)), rng.normal(size=rows)
    cause, response = DESIGNS[name]
    binary = name.startswith("binary cause")
    x = 1.0 * (rng.random(rows) < expit(cause(z))) if binary else cause(z) + rng.normal(size=rows)
    mean = response(x, z)
    y = 1.0 * (rng.random(rows) < mean) if "binary outcome" in name else mean + noise
    low, high = (0.0, 1.0) if binary else (-1.0, 1.0)
    everyone = np.random.default_rng(0).normal(size=(3, 400_000))
    return (
        Column("x", x, Kind.BINARY if binary else Kind.CONTINUOUS),
        Column("y", y),
        tuple(Column(f"z{k}", values) for k, values in enumerate(z)),
        EffectOptions((low, high)),
        float(np.mean(response(high, everyone) - response(low, everyone))),
    )


DESIGNS: dict[str, tuple[Callable, Callable]] = {
    "linear": (lambda z: 0.5 * z.sum(0), lambda x, z: 0.5 * x + z[0] - 0.5 * z[1]),
    "curved": (
        lambda z: np.sin(z[0]) + 0.5 * z[1],
        lambda x, z: np.sin(1.5 * x) + 0.3 * x**2 + z[0] ** 2 + z[1] * z[2] + z[1],
    ),
    "strongly confounded": (lambda z: 1.5 * z.sum(0), lambda x, z: 0.5 * x + 2 * z.sum(0)),
    "rough confounding": (
        lambda z: (z[0] * z[1] > 0) + np.abs(z[2]) - 1.3,
        lambda x, z: 0.5 * x + 1.5 * (z[0] * z[1] > 0) + np.abs(z[2]),
    ),
    "varying slope": (lambda z: 0.8 * z[0], lambda x, z: x * (1 + z[0] + 0.5 * z[1]) + z[0]),
    "binary outcome": (lambda z: 0.6 * z.sum(0), lambda x, z: expit(0.7 * x + z[0] + 0.5 * z[1])),
    "binary cause": (lambda z: z[0] - 0.5 * z[1], lambda x, z: x * (1 + z[0]) + z[0] + z[1] ** 2),
    "binary cause, thin overlap": (lambda z: 1.2 * z.sum(0), lambda x, z: x + 2 * z.sum(0)),
    "binary cause, binary outcome": (lambda z: z[0] + z[1], lambda x, z: expit(x + z[0] - z[2])),
}


def one_seed(name: str, seed: int) -> list[float]:
    x, y, z, options, truth = design(name, seed)
    effect, problem = estimate(x, y, z, options), prepare(x, y, z, options)
    ends = replace(problem, points=np.array(problem.contrast))
    plain = partial_dependence(HistGradientBoostingRegressor(), ends, np.arange(len(x.values)))
    low, high = effect.interval
    return [truth, low <= truth <= high, effect.estimate - truth, np.diff(plain)[0] - truth]


def coverage(seeds: int) -> Iterator[list[object]]:
    for name in DESIGNS:
        runs = np.array(Parallel(-1)(delayed(one_seed)(name, 5000 + seed) for seed in range(seeds)))
        truth, covered, bias, plain_bias = runs.mean(axis=0)
        yield [name, truth, f"{covered:.1%}", bias, runs[:, 2].std(), plain_bias]


def double_ml(x: Column, y: Column, z: tuple[Column, ...], treated: bool = False) -> Effect:
    """The peer with its default five folds, on scikit-learn's default boosting."""
    import doubleml

    problem = prepare(x, y, z, EffectOptions())
    data = doubleml.DoubleMLData.from_arrays(problem.covariates, problem.y, problem.x)
    np.random.seed(0)  # noqa: NPY002 - DoubleML splits with the global generator.
    regressor = HistGradientBoostingRegressor()
    if problem.discrete:
        classifier, score = HistGradientBoostingClassifier(), "ATTE" if treated else "ATE"
        model = doubleml.DoubleMLIRM(data, regressor, classifier, score=score).fit()
        return Effect((), model.coef[0], model.se[0])
    model = doubleml.DoubleMLPLR(data, regressor, regressor).fit()
    return Effect((), 2 * model.coef[0], 2 * model.se[0])


def against_the_peer(seeds: int) -> Iterator[list[object]]:
    for name in "linear", "strongly confounded", "binary cause":
        runs = []
        for seed in range(seeds + 1):
            x, y, z, options, truth = design(name, seed, 5000)
            (ours, our_time), (theirs, their_time) = (
                timed(estimate, x, y, z, options),
                timed(double_ml, x, y, z),
            )
            runs.append(
                [(ours.estimate - truth) ** 2, (theirs.estimate - truth) ** 2, our_time, their_time]
            )
        *errors, our_time, their_time = np.mean(runs[1:], axis=0)
        yield [name, *np.sqrt(errors), our_time, their_time, their_time / our_time]


def columns_of(file: str, names: str) -> list[Column]:
    table = read_table(PUBLIC_DATA / "tables" / file)[0]
    return [table[name] for name in names.split()]


def nsw_with_cps_controls() -> list[Column]:
    names = "treat re78 age educ black hisp marr nodegree re74 re75"
    nsw, cps = columns_of("nsw_mixtape.csv", names), columns_of("cps_mixtape.csv", names)
    treated = nsw[0].values == 1
    return [
        replace(a, values=np.r_[a.values[treated], b.values]) for a, b in zip(nsw, cps, strict=True)
    ]


def real_studies() -> Iterator[list[object]]:
    nhefs = "qsmk wt82_71 sex race age education smokeintensity smokeyrs exercise active wt71"
    for name, (x, y, *z), population in (
        ("NSW treated and CPS, on the treated", nsw_with_cps_controls(), Population.TREATED),
        ("NHEFS, on everyone", columns_of("nhefs.csv", nhefs), Population.ALL),
    ):
        runs = (
            timed(estimate, x, y, tuple(z), EffectOptions(population=population)),
            timed(double_ml, x, y, tuple(z), population is Population.TREATED),
        )
        cells = (
            "{:,.2f} ({:,.2f} to {:,.2f}), {:.2f} s".format(e.estimate, *e.interval, t)
            for e, t in runs
        )
        yield [name, *cells]


def at_scale(rows: int) -> Iterator[list[object]]:
    for name in "curved", "binary cause":
        x, y, z, options, truth = design(name, 0, rows)
        tracemalloc.start()
        effect, took = timed(estimate, x, y, z, options)
        yield [name, rows, took, tracemalloc.get_traced_memory()[1] / 1e6, effect.estimate - truth]
        tracemalloc.stop()


def run(quick: bool) -> None:
    header = ["design", "truth", "coverage", "bias", "spread", "bias of the plain boosted plot"]
    print_table("Known truths, 2,000 rows", header, coverage(4 if quick else 200))
    header = ["design", "error", "DoubleML's error", "seconds", "DoubleML's seconds", "ratio"]
    print_table("Beside DoubleML, 5,000 rows", header, against_the_peer(1 if quick else 10))
    if PUBLIC_DATA.is_dir():
        print_table("Real studies", ["study", "Whichway", "DoubleML"], real_studies())
    header = ["design", "rows", "seconds", "peak MB allocated", "error"]
    print_table("At scale", header, at_scale(100_000 if quick else 1_000_000))
