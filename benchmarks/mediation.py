"""Direct and indirect effects: how often their 95% intervals cover, and JOBS II."""

from collections.abc import Callable, Iterator

import numpy as np

from app.study.opening import open_table
from benchmarks.harness import PUBLIC_DATA, print_table
from core.effects import EffectOptions
from core.effects.effect import Mediation
from core.effects.estimate import estimate
from core.identification import Query
from core.identification.estimand import BackDoor
from core.tables import Table
from tests.mediated import DESIGNS, draw, truth

FIRST_SEED = 1000
"""The method was developed on lower ones."""
ROWS = 800
BASELINE = "econ_hard", "depress1", "sex", "age", "occp", "marital", "nonwhite", "educ", "income"


def split(table: Table, query: Query, adjust: tuple[str, ...], through: str) -> Mediation:
    options = EffectOptions((0, 1), through=(through,))
    return estimate(table, query, BackDoor(adjust), options).mediation


def coverage(design: Callable, runs: int) -> Iterator[str]:
    tables = (draw(design, ROWS, seed) for seed in range(FIRST_SEED, FIRST_SEED + runs))
    found = [split(table, Query("x", "y"), ("z", "w"), "m") for table in tables]
    for part, true in zip(("direct", "indirect"), truth(design), strict=True):
        value, low, high = np.transpose(
            [(e.value, *e.interval) for e in (getattr(m, part) for m in found)]
        )
        yield f"{np.mean((low <= true) & (true <= high)):.0%}"
        yield f"{(value.mean() - true) / value.std():+.2f}"


def jobs() -> Iterator[list[object]]:
    table = open_table(PUBLIC_DATA / "tables" / "jobs2.csv.gz").table
    found = split(table, Query("treat", "depress2"), BASELINE, "job_seek")
    yield ["direct", found.direct.value, found.direct.error, -0.037]
    yield ["indirect", found.indirect.value, found.indirect.error, -0.014]


def run(quick: bool) -> None:
    print_table(
        "Coverage, and bias in standard deviations",
        ("design", "direct", "bias", "indirect", "bias"),
        ([name, *coverage(design, 20 if quick else 150)] for name, design in DESIGNS.items()),
    )
    if PUBLIC_DATA.exists():
        print_table("JOBS II", ("part", "estimate", "standard error", "by linear fits"), jobs())
