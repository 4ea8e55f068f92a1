"""Whether the intervals of instruments and front doors cover the truth, and Card's study."""

import math
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import PUBLIC_DATA, print_table
from core.effects import EffectOptions, Estimator
from core.effects.effect import Effect
from core.effects.estimate import estimate, final_estimate
from core.identification import Query
from core.identification.estimand import Instrument
from core.tables.reading import read_table
from tests.designs import QUERY
from tests.hidden_designs import HIDDEN_DESIGNS, OPTIONS, truth

FIRST_SEED = 10_000
"""The estimators were designed on seeds below this."""
CARDS_CONTROLS = (
    *("exper", "expersq", "black", "smsa", "south", "smsa66"),
    *(f"reg66{region}" for region in range(2, 10)),
)


def covers(effect: Effect, value: float) -> bool:
    if effect.ruled_out and effect.ruled_out[0] < value < effect.ruled_out[1]:
        return False
    return effect.interval[0] <= value <= effect.interval[1]


def coverage(seeds: range) -> Iterator[list[object]]:
    for name, design in HIDDEN_DESIGNS.items():
        effects = [estimate(design.table(seed), QUERY, design.estimand, OPTIONS) for seed in seeds]
        covered = np.mean([covers(effect, truth(design)) for effect in effects])
        endless = np.mean([math.isinf(effect.interval[1]) for effect in effects])
        median = np.median([effect.estimate for effect in effects])
        yield [name, truth(design), median, f"{covered:.1%}", f"{endless:.0%}"]


def card() -> Iterator[list[object]]:
    table = read_table(PUBLIC_DATA / "tables" / "card.csv")[0]
    for estimator in Estimator.LINEAR, Estimator.DEBIASED:
        options = EffectOptions((12, 13), estimator=estimator)
        estimand = Instrument("nearc4", CARDS_CONTROLS)
        effect = final_estimate(table, Query("educ", "lwage"), estimand, options)
        yield [estimator, effect.estimate, effect.error, *effect.interval, effect.cautions[0].f]


def run(quick: bool) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + (50 if quick else 400))
    header = ["design", "truth", "median estimate", "covered", "intervals without ends"]
    print_table(f"95% intervals on {len(seeds)} tables of 2,000 rows", header, coverage(seeds))
    if PUBLIC_DATA.is_dir():
        header = ["estimator", "a year's effect", "standard error", "low", "high", "F"]
        print_table("Card's return to schooling", header, card())
