"""The deterministic interview, from the raw file to the last interval, with a simulated expert."""

import csv
import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from app.methods import deterministic
from app.study import Study
from app.study.opening import open_table
from benchmarks.harness import PUBLIC_DATA, print_table, timed
from core.effects import Population
from core.effects.estimate import estimate
from core.graph import Graph
from core.identification import Query
from core.identification.estimand import BackDoor, NoEffect
from core.interview.finding import Finding, request_for
from core.interview.fits import fit_whole
from core.knowledge.answers import Answer, Claim
from tests.experts import Chronicler, expert_on, study_of
from tests.worlds import COMPLETE, World

FIRST_SEED = 1000
"""The thresholds were tuned on seeds under 100."""
FIRST_WIDE_SEED = 2000
MOST_QUESTIONS = 60
TABLES = PUBLIC_DATA / "tables"
AFTER_1971 = (
    "death", "yrdth", "modth", "dadth", "sbp", "dbp", "wt82", "wt82_71", "smkintensity82_71",
    "hightax82", "price82", "tax82", "price71_82", "tax71_82", "censored",
)  # fmt: skip
AFTER_1966 = (
    "educ", "IQ", "KWW", "smsa", "south", "enroll", "married", "exper", "expersq", "wage", "lwage",
)  # fmt: skip


def first_finding(study: Study, found: Finding) -> Finding:
    """With the first fit. Its repeats steady the estimate, and take ten times as long."""
    fits = next(fit_whole(study.table, request_for(found.interview, study.options)))
    return replace(found, fits=replace(fits, audits=found.fits.audits if found.fits else {}))


def interviewed(study: Study, expert: Chronicler) -> list[tuple[Study, Finding]]:
    return list(islice(deterministic.simulate(study, expert), MOST_QUESTIONS + 1))


def holds(span: tuple[float, float] | None, truth: float) -> bool:
    return span is not None and span[0] <= truth <= span[1]


def one_world(family: str, seed: int, size: int = 14, full: bool = True) -> dict[str, float]:
    world = World(family, seed, size)
    with tempfile.TemporaryDirectory() as folder:
        study = deterministic.with_graph(study_of(world, Path(folder)))
    course = interviewed(study, expert_on(world))
    last = first_finding(*course[-1])
    earlier = BackDoor(tuple(world.names[: world.x]))
    every = estimate(study.table, study.query, earlier, study.options)
    found = {
        "covers": holds(last.range, world.effect),
        "covers, all earlier": holds(every.interval, world.effect),
        "width": np.ptp(last.range) if last.range else np.nan,
        "width, all earlier": np.ptp(every.interval),
        "questions": len(course) - 1,
        "settled": last.settled,
        "false zeros": last.interview.estimand == NoEffect() and world.effect != 0,
    }
    if not full:
        return found
    swapped = interviewed(study.asking(Query(*study.query[::-1])), expert_on(world))[-1][1]
    return found | {
        "first range": holds(first_finding(*course[0]).range, world.effect),
        "swapped": swapped.interview.estimand == NoEffect(),
    }


def families(seeds: range, size: int = 14, jobs: int = -1) -> Iterator[list[object]]:
    for family in COMPLETE:
        runs = Parallel(jobs)(delayed(one_world)(family, s, size, size == 14) for s in seeds)
        mean = {key: np.nanmean([run[key] for run in runs]) for key in runs[0]}
        row = [
            family,
            *(f"{mean[key]:.0%}" for key in ("settled", "covers", "covers, all earlier")),
            f"{mean['width'] / mean['width, all earlier']:.2f}",
            f"{mean['questions']:.1f}",
            sum(run["false zeros"] for run in runs),
        ]
        if "swapped" in mean:
            row += [f"{mean[key]:.0%}" for key in ("first range", "swapped")]
        yield row


def described(name: str, study: Study, truth: object, questions: object = "") -> list[object]:
    effect = deterministic.finding(deterministic.with_graph(study)).effect
    low, high = effect.interval
    return [name, questions, effect.population, effect.estimate, f"{low:.4g} to {high:.4g}", truth]


def all_else_first(study: Study, x: str, y: str) -> Study:
    others = (Answer(name, Claim.BEFORE, x) for name in study.variables if name not in (x, y))
    return study.asking(Query(x, y)).answered(*others, Answer(x, Claim.BEFORE, y))


def calendar(study: Study, x: str, later: tuple[str, ...]) -> Chronicler:
    """An expert who knows the dates alone, and so takes any link to point forward in time."""
    dates = {name: 1 if name == x else 2 * (name in later) for name in study.variables}
    forward = ((a, "->", b) for a in dates for b in dates if dates[a] < dates[b])
    return Chronicler(Graph.of(forward, dates), 1, np.random.default_rng(0), dates)


def by_the_calendar(
    study: Study, x: str, y: str, later: tuple[str, ...]
) -> list[tuple[Study, Finding]]:
    return interviewed(study.asking(Query(x, y)), calendar(study, x, later))


def real_tables(folder: Path, quick: bool) -> Iterator[list[object]]:
    course = by_the_calendar(open_table(TABLES / "nhefs.csv"), "qsmk", "wt82_71", AFTER_1971)
    yield described("NHEFS, raw", course[-1][0], "3.4", len(course) - 1)
    print(f"NHEFS was adjusted for {course[-1][1].interview.estimand.adjust}.")
    regression = deterministic.quick_regression(course[0][0])
    slowest = max(timed(deterministic.interview, s, 0.08, regression)[1] for s, _ in course)
    print(f"Its slowest next question took {slowest:.3f} s.")

    card = open_table(TABLES / "card.csv").asking(Query("educ", "lwage"))
    card = card.with_options(replace(card.options, instrument="nearc4", contrast=(12, 13)))
    course = interviewed(card, calendar(card, "nearc4", AFTER_1966))
    yield described("Card, by his instrument", course[-1][0], "0.132", len(course) - 1)
    print(f"Card was adjusted for {course[-1][1].interview.estimand.given}.")

    trial = open_table(TABLES / "nsw_mixtape.csv")
    course = by_the_calendar(trial, "treat", "re78", ("re78",))
    yield described("NSW trial", course[-1][0], "1,794", len(course) - 1)
    yield described("NSW trial, all else first", all_else_first(trial, "treat", "re78"), "1,794")
    header, *treated = csv.reader((TABLES / "nsw_mixtape.csv").read_text().splitlines())
    _, *controls = csv.reader((TABLES / "cps_mixtape.csv").read_text().splitlines())
    rows = [header, *(row for row in treated if row[1] == "1"), *controls]
    (folder / "cps.csv").write_text("".join(",".join(row[1:]) + "\n" for row in rows))
    study = on_the_treated(all_else_first(open_table(folder / "cps.csv"), "treat", "re78"))
    yield described("NSW with CPS controls, all else first", study, "479 to 3,109")
    yield from islice(acic(), 2 if quick else None)


def on_the_treated(study: Study) -> Study:
    return study.with_options(replace(study.options, population=Population.TREATED))


def acic() -> Iterator[list[object]]:
    table = open_table(TABLES / "acic2016.csv.gz")
    for instance, truth in json.loads((TABLES / "acic2016.truth.json").read_bytes()).items():
        x, y = f"z{instance}", f"y{instance}"
        study = table.leaving_out(n for n in table.variables if n[0] in "zy" and n not in (x, y))
        study = on_the_treated(all_else_first(study, x, y))
        yield described(f"ACIC {instance}, all else first", study, truth["treated"])


def run(quick: bool) -> None:
    header = ["family", "settled", "covers", "all earlier covers", "width against all earlier"]
    header += ["questions", "false zeros"]
    more = ["first range holds", "swapped ends at zero"]
    print_table(
        "14 variables",
        header + more,
        families(range(FIRST_SEED, FIRST_SEED + (4 if quick else 100))),
    )
    print_table(
        "40 variables",
        header,
        families(range(FIRST_WIDE_SEED, FIRST_WIDE_SEED + (1 if quick else 10)), 40),
    )
    if TABLES.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            header = ["table", "questions", "population", "estimate", "interval", "reference"]
            print_table("Real tables", header, real_tables(Path(folder), quick))
