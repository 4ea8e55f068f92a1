"""All that the Bayesian method keeps of a table: the covariance of its features."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.errors import InputError, listed
from core.features import FeatureIndex, Moments, Preparation, Redundancy, correlation, redundancies
from core.features.covariance import fit_normal
from core.features.matrix import plain_features
from core.features.moments import RIDGE, pair_shares, preparation_of, regularised, require_enough
from core.features.repeated import unit_column
from core.features.screening import screened_rows
from core.regression.encoding import standardised
from core.tables import Column, LeftOut, Table

MOST_VARIABLES = 64
MOST_SCORES = 3
"""A category keeps this many of its scores, since a fit slows with the cube of their number."""
SEARCH_EFFORT = 0.1
"""The share of a full search that is spent on a starting DAG."""
STEP_DISCOUNT = 0.99
SINGULAR, SLACK = 100 * RIDGE, 0.01
"""A combination of features with less variance than the first is given the second."""


@dataclass(frozen=True, eq=False)
class Evidence:
    nodes: tuple[str, ...]
    rows: int
    """The effective sample size: the rows, times the share in which an average pair is observed."""
    covariance: np.ndarray  # [feature, feature]
    layout: FeatureIndex
    terms: np.ndarray
    """[child, feature]: the nonlinear terms that enter once their variables are parents."""
    observed: np.ndarray  # [a, b]: how much of the pair was observed, as a multiple of the average.
    randomised: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    preparation: Preparation = field(default_factory=Preparation)
    redundant: tuple[Redundancy, ...] = ()


def gather(
    table: Table,
    names: Sequence[str] = (),
    spare: Collection[str] = (),
    randomised: Collection[str] = (),
) -> Evidence:
    """The evidence in the named columns, or else in all in use.

    Redundant columns are left out, except for those in `spare` and the randomised ones.
    """
    columns, redundant = _columns(table, names, {*spare, *randomised})
    moments = Moments.of_columns(columns, unit_column(table))
    terms = _terms(moments, np.isin(moments.names, list(randomised)))
    layout = moments.layout
    widths, extras = layout.widths.clip(max=MOST_SCORES), np.flatnonzero(terms.any(axis=0))
    responses = (
        first + np.arange(width) for first, width in zip(layout.starts, widths, strict=False)
    )
    kept = np.concatenate([*responses, extras])
    worth = _mean_share(moments.observed)
    return Evidence(
        moments.names,
        round(worth * moments.rows),
        _nonsingular(moments.correlation[np.ix_(kept, kept)]),
        FeatureIndex.of(widths.tolist(), layout.made_of[extras].tolist()),
        terms[:, kept],
        moments.observed / worth,
        tuple(name for name in moments.names if name in randomised),
        preparation=moments.preparation,
        redundant=redundant,
    )


def plain_evidence(table: Table, first: Sequence[str] = ()) -> Evidence:
    """With numbers as they are and categories as indicators, for scores that others can repeat.

    It has the columns in `first`, and then the others in use.
    """
    names = list(dict.fromkeys([*first, *(column.name for column in table.used)]))
    columns, redundant = _columns(table, names, ())
    for each in redundant:
        if each.name in first:
            why = f"follows from {listed(each.sources)}" if each.sources else "is constant"
            raise InputError(f"{each.name} {why}, so a graph with it has no score. Leave it out.")
    require_enough(columns)
    design = plain_features(columns)
    observed = pair_shares(design)
    worth = _mean_share(observed)
    return Evidence(
        tuple(column.name for column in columns),
        round(worth * table.rows),
        regularised(fit_normal(design.features).covariance),
        design.layout,
        np.zeros((len(columns), len(design.features)), bool),
        observed / worth,
        preparation=preparation_of(columns, {}),
        redundant=redundant,
    )


def around(table: Table, centre: Sequence[str], count: int) -> tuple[str, ...]:
    """The `count` variables that are most closely tied to `centre`, in table order.

    Leaving variables out keeps an ancestral graph valid, since they become hidden causes. The next
    to join is the one most correlated with any chosen so far, discounted by each step away.
    """
    # The columns may outnumber the rows, which is too many to impute. Gaps count as the mean.
    names, design = [column.name for column in table.used], plain_features(table.used)
    values = standardised(np.array([each[screened_rows(table.rows)] for each in design.features]))
    ties = np.sqrt(design.layout.ties(correlation(values @ values.T)).clip(max=1))
    closeness = np.array([float(name in centre) for name in names])
    chosen: list[int] = []
    while len(chosen) < min(count, len(ties)):
        chosen.append(max(set(range(len(ties))) - set(chosen), key=closeness.__getitem__))
        last = chosen[-1]
        closeness = np.maximum(closeness, STEP_DISCOUNT * closeness[last] * ties[last])
    return tuple(names[position] for position in sorted(chosen))


def _columns(
    table: Table, names: Sequence[str], spare: Collection[str]
) -> tuple[list[Column], tuple[Redundancy, ...]]:
    columns = [replace(table[name], left_out=LeftOut.NO) for name in names] or list(table.used)
    redundant = redundancies(Table(tuple(columns)), spare) if len(columns) <= MOST_VARIABLES else ()
    aside = {each.name for each in redundant}
    columns = [column for column in columns if column.name not in aside]
    if not 2 <= len(columns) <= MOST_VARIABLES:
        raise InputError(
            f"The Bayesian method takes 2 to {MOST_VARIABLES} variables, and there are "
            f"{len(columns)}. For a wide table, choose a cause and an outcome, and the variables "
            "around them are picked."
        )
    return columns, redundant


def _terms(moments: Moments, randomised: np.ndarray) -> np.ndarray:
    """The nonlinear terms that improve a good DAG's BIC, with its arrows either way round."""
    size, width = len(moments.names), len(moments.correlation)
    if width == moments.layout.responses:
        return np.zeros((size, width), bool)
    from core.discovery.order_search import Constraints
    from core.discovery.search import best_dag, nonlinear_terms

    allowed = ~np.eye(size, dtype=bool) & ~randomised[:, None]
    nothing = np.zeros_like(allowed)
    constraints = Constraints(allowed, nothing, nothing)
    parents = best_dag(moments, constraints, np.random.default_rng(0), SEARCH_EFFORT).parents
    neighbours = (parents | parents.T) & allowed
    return nonlinear_terms(moments, parents) | nonlinear_terms(moments, neighbours)


def _nonsingular(covariance: np.ndarray) -> np.ndarray:
    """Add variance along exact linear relations, as among categories that share "not asked".

    A Gaussian likelihood has no maximum there, and the fit of a district would never converge.
    """
    variances, combinations = np.linalg.eigh(covariance)
    exact = combinations[:, variances < SINGULAR]
    return covariance + SLACK * exact @ exact.T


def _mean_share(observed: np.ndarray) -> float:
    return float(observed[np.triu_indices(len(observed), 1)].mean())
