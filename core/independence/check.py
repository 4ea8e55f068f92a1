"""All of a diagram's independences, tested on a table and ranked."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from core.graph import Diagram, Pair, pair
from core.independence.features import Variable, regressors
from core.independence.implied import Independence, implied_independences
from core.independence.residuals import (
    FEWEST_SPARE_ROWS,
    Bin,
    Dependence,
    dependence,
    profile,
    rough_dependences,
    with_index,
)
from core.progress import Progress, silent
from core.tables import Table

FALSE_ALARMS = 0.05
"""The chance that any test fails when the graph is right."""
TRIFLE = 0.05
"""A weaker dependence accounts for under a quarter of a percent of the variation."""
MOST_ROWS = 20_000
"""Enough to show any dependence above a trifle."""
MOST_TESTS = 3000
ROWS_IN_ALL = 15_000_000
"""Summed over the tests, so that a large graph on a large table takes seconds and not minutes."""
MOST_PROFILES = 30
CLOSER_LOOKS = 10
"""By chance, so many claims are doubtful enough in a rough test to be tested in full. The rest have
a p-value at least 200 times one that would fail."""


@dataclass(frozen=True)
class IndependenceTest:
    claim: Independence
    p: float
    """Adjusted for the number of tests, by Holm's method."""
    strength: float
    """As a correlation, from 0 to 1."""
    rows: int
    profile: tuple[Bin, ...] = ()
    """For the worst failures, what is left of `b` along `a`."""
    level: float | None = None
    """If `b` is a category, the level whose share the profile shows."""

    @property
    def pair(self) -> Pair:
        return pair(self.claim.a, self.claim.b)

    @property
    def violated(self) -> bool:
        return self.p < FALSE_ALARMS and self.strength >= TRIFLE


@dataclass(frozen=True)
class GraphCheck:
    tests: tuple[IndependenceTest, ...] = ()
    """Worst first."""
    untested: int = 0
    """Independences that the table has too few rows, or too little variation, to test."""
    complete: bool = True
    """Whether the independences were few enough to try them all."""

    @property
    def failures(self) -> tuple[IndependenceTest, ...]:
        return tuple(test for test in self.tests if test.violated)


def check_graph(
    table: Table, diagram: Diagram, focus: Collection[str] = (), progress: Progress = silent
) -> GraphCheck:
    """The table has each measured node. If tests are too many, those on `focus` are kept."""
    from core.threads import single_threaded  # The sampler's host, which imports this, lacks it.

    claims = list(islice(implied_independences(diagram, focus), MOST_TESTS + 1))
    chosen = claims[:MOST_TESTS]
    affordable = min(MOST_ROWS, ROWS_IN_ALL // (len(chosen) or 1))
    rows = np.sort(np.random.default_rng(0).permutation(table.rows)[:affordable])
    variables = {
        name: Variable.of(table[name], rows) for name in diagram.graph.names(diagram.measured)
    }
    tests = []
    with single_threaded():
        for position, (claim, found) in enumerate(_dependences(chosen, variables)):
            progress("Testing the graph", position / len(chosen))
            if found:
                tests.append(IndependenceTest(claim, *found))
    ranked = sorted(_holm(tests), key=lambda test: (not test.violated, -test.strength))
    worst = [_with_profile(test, variables) for test in ranked[:MOST_PROFILES] if test.violated]
    return GraphCheck((*worst, *ranked[len(worst) :]), len(chosen) - len(tests), claims == chosen)


def _dependences(
    claims: Sequence[Independence], variables: Mapping[str, Variable]
) -> Iterator[tuple[Independence, Dependence | None]]:
    """The claims about one later variable mostly share a basis, which is most of the work."""
    groups = defaultdict(list)
    for claim in claims:
        groups[claim.b, claim.given].append(claim)
    for (later, given), group in groups.items():
        rows = _complete(variables, later, *given)
        if len(rows) <= FEWEST_SPARE_ROWS:
            continue
        b, basis = _regression(variables, later, given, rows)
        others = [variables[claim.a] for claim in group]
        for claim, a, found in zip(
            group, others, rough_dependences(others, b, basis, rows), strict=True
        ):
            if found is None or found.p <= CLOSER_LOOKS / len(claims):
                own = rows[~a.gaps[rows]]
                if len(own) <= FEWEST_SPARE_ROWS:
                    continue
                same = len(own) == len(rows)
                fitted = (b, basis) if same else _regression(variables, later, given, own)
                found = dependence(a.at(own), *fitted)
            yield claim, found


def _complete(variables: Mapping[str, Variable], *names: str) -> np.ndarray:
    return np.flatnonzero(~np.any([variables[name].gaps for name in names], axis=0))


def _regression(
    variables: Mapping[str, Variable], later: str, given: tuple[str, ...], rows: np.ndarray
) -> tuple[Variable, np.ndarray]:
    """The later variable of a claim, and the basis that stands for what is given."""
    b = variables[later].at(rows)
    return b, with_index(regressors([variables[name].at(rows) for name in given], len(rows)), b)


def _holm(tests: Sequence[IndependenceTest]) -> Iterator[IndependenceTest]:
    adjusted = 0.0
    for position, test in enumerate(sorted(tests, key=lambda test: test.p)):
        adjusted = max(adjusted, test.p * (len(tests) - position))
        yield replace(test, p=min(adjusted, 1.0))


def _with_profile(test: IndependenceTest, variables: Mapping[str, Variable]) -> IndependenceTest:
    earlier, later, given = test.claim
    rows = _complete(variables, earlier, later, *given)
    a, (b, basis) = variables[earlier].at(rows), _regression(variables, later, given, rows)
    if b.is_number:
        return replace(test, profile=profile(a, b.values, basis))
    levels = np.unique(b.values)
    shown = levels[1:] if len(levels) == 2 else levels
    profiles = {float(level): profile(a, 1.0 * (b.values == level), basis) for level in shown}
    level = max(profiles, key=lambda level: np.ptp([each.mean for each in profiles[level]]))
    return replace(test, profile=profiles[level], level=level)
