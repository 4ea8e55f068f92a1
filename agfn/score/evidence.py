"""All that the Bayesian method keeps of a table: two covariance matrices, from one pass each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from core.design import correlation, redundancies
from core.design.covariance import fit_normal
from core.design.encoding import encode_all
from core.design.transforms import choose_transforms
from core.design.transforms import transformed as reshape
from core.errors import InputError, listed
from core.tables import Column, Kind, Table

MOST_VARIABLES = 64


@dataclass(frozen=True, eq=False)
class Evidence:
    nodes: tuple[str, ...]
    rows: int
    covariance: np.ndarray
    """Of the transformed columns, for the structure."""
    raw_covariance: np.ndarray
    """In the original units, for effects."""
    notes: tuple[str, ...] = ()


def usable(table: Table) -> list[Column]:
    """The columns in use that are numbers, a binary one being 0/1."""
    return [column for column in table.used if column.kind is not Kind.CATEGORICAL]


def gather(
    table: Table,
    names: Sequence[str] = (),
    spare: Collection[str] = (),
    *,
    transformed: bool = True,
) -> Evidence:
    """The evidence in the named columns, or else in all the usable ones."""
    columns = [table[name] for name in names] or usable(table)
    aside = {each.name for each in redundancies(Table(tuple(columns)), spare)}
    columns = [column for column in columns if column.name not in aside]
    if nominal := [column.name for column in columns if column.kind is Kind.CATEGORICAL]:
        raise InputError(
            f"The Bayesian method needs numbers, and {listed(nominal)} holds categories."
        )
    if not 2 <= len(columns) <= MOST_VARIABLES:
        raise InputError(
            f"The Bayesian method takes 2 to {MOST_VARIABLES} numeric or binary variables, and "
            f"there are {len(columns)}. For a wide table, choose a cause and an outcome, and the "
            "variables around them are picked."
        )
    features = encode_all(columns)[0]
    covariance = raw = fit_normal(features).covariance
    if transforms := choose_transforms(columns) if transformed else {}:
        for k, column in enumerate(columns):
            if column.name in transforms:
                features[k] = reshape(column.values, transforms[column.name])
        covariance = fit_normal(features).covariance
    notes: tuple[str, ...] = ()
    if nominal := [column.name for column in table.used if column.kind is Kind.CATEGORICAL]:
        notes += (
            f"Left out of the Bayesian method, as categories: {listed(nominal)}. Set one to "
            "continuous if its values are ordered numbers.",
        )
    return Evidence(tuple(column.name for column in columns), table.rows, covariance, raw, notes)


def around(table: Table, centre: Sequence[str], count: int) -> tuple[str, ...]:
    """The `count` usable variables that are most closely tied to `centre`, in table order.

    Leaving variables out keeps an ancestral graph valid, since they become hidden causes. The next
    to join is the one most correlated with any chosen so far, discounted by each step away.
    """
    # So many columns may leave no row complete, or outnumber the rows. Gaps count as the mean.
    names = [column.name for column in usable(table)]
    values = np.array([column.values[:: 1 + table.rows // 5000] for column in usable(table)])
    values = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    ties = np.abs(correlation(values @ values.T))
    closeness = np.array([float(name in centre) for name in names])
    chosen: list[int] = []
    while len(chosen) < min(count, len(ties)):
        chosen.append(max(set(range(len(ties))) - set(chosen), key=closeness.__getitem__))
        closeness = np.maximum(closeness, 0.99 * closeness[chosen[-1]] * ties[chosen[-1]])
    return tuple(names[position] for position in sorted(chosen))
