"""The design matrix: each variable as the features that it needs, in this table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.design.bends import find_bends
from core.design.encoding import encode_all
from core.design.interactions import find_interactions
from core.design.scaling import canonical_directions, contrasts, scored
from core.design.screening import residuals, screened_rows, standardised
from core.design.transforms import transformed
from core.tables import Column, Kind, Transform


class Layout(NamedTuple):
    """Which features belong to which variables.

    The *responses* come first, and stand for the variables themselves: one for a number, and one
    or more for a category. The bends and products that follow are only ever regressors.
    """

    starts: np.ndarray
    """Variable v has the responses from `starts[v]` up to `starts[v + 1]`."""
    made_of: np.ndarray
    """[feature, 2]: the two variables of a product, or else the same one twice."""

    @classmethod
    def of(cls, widths: Sequence[int], extras: Sequence[tuple[int, int]] = ()) -> "Layout":
        responses = [(v, v) for v, width in enumerate(widths) for _ in range(width)]
        made_of = np.array([*responses, *extras], np.int64).reshape(-1, 2)
        return cls(np.cumsum([0, *widths]), made_of)

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def responses(self) -> int:
        return int(self.starts[-1])

    def ties(self, correlation: np.ndarray) -> np.ndarray:
        """[a, b]: the sum of the squared correlations between two variables' responses."""
        firsts, squares = self.starts[:-1], correlation[: self.responses, : self.responses] ** 2
        ties = np.add.reduceat(np.add.reduceat(squares, firsts), firsts, axis=1)
        np.fill_diagonal(ties, 0)
        return ties


@dataclass(frozen=True, eq=False)
class Design:
    features: tuple[np.ndarray, ...]
    """Each has a value for every row, which is NaN in a gap."""
    layout: Layout


def plain_design(columns: Sequence[Column]) -> Design:
    """Numbers as they are, and categories as indicators."""
    features, owner = encode_all(columns)
    return Design(tuple(features), Layout.of(np.bincount(owner).tolist()))


def adapted_design(columns: Sequence[Column], transforms: dict[str, Transform]) -> Design:
    """With optimal scores for categories, and the bends and products that the table shows."""
    some, size = screened_rows(len(columns[0].values)), len(columns)
    levels = {v: contrasts(c) for v, c in enumerate(columns) if c.kind is not Kind.CONTINUOUS}
    blocks = [
        scored(column, levels[v])
        if v in levels
        else [transformed(column.values, transforms.get(column.name, Transform.NONE))]
        for v, column in enumerate(columns)
    ]

    def sample(extras: Sequence[tuple[int, np.ndarray]] = ()) -> tuple[np.ndarray, np.ndarray]:
        """The screened rows of the blocks and of the extras, and each feature's variable."""
        owned = [*((v, feature) for v in range(size) for feature in blocks[v]), *extras]
        values = standardised(np.array([feature[some] for _, feature in owned]))
        return values, np.array([v for v, _ in owned])

    values, owner = sample()
    targets, target_owner = np.vstack([values, residuals(values)]), np.tile(owner, 2)
    bends = [
        (v, shape(blocks[v][0]))
        for v in range(size)
        if v not in levels
        for shape in find_bends(blocks[v][0][some], targets[target_owner != v], size * len(owner))
    ]

    values, owner = sample(bends)
    # A category is tested against another as a whole, and against each bend by itself.
    partner = np.r_[owner[: len(owner) - len(bends)], size + np.arange(len(bends))]
    for v in (v for v in levels if len(levels[v]) > 1):
        ties = values[owner == v] @ values[owner != v].T / np.sqrt(values.shape[1])
        directions = canonical_directions(
            ties, partner[owner != v], 10 * size, keep_first=columns[v].ordered
        )
        blocks[v] = scored(columns[v], directions @ levels[v])

    values, owner = sample(bends)
    responses = [feature for block in blocks for feature in block]
    count = len(responses)
    pairs = find_interactions(values[:count], residuals(values)[:count], owner[:count])
    products = [_centred(responses[a]) * _centred(responses[b]) for a, b in pairs]
    extras = [(v, v) for v, _ in bends] + [(owner[a], owner[b]) for a, b in pairs]
    return Design(
        (*responses, *(bend for _, bend in bends), *products),
        Layout.of([len(block) for block in blocks], extras),
    )


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.nanmean(values)
