"""The design matrix: each variable as the features that it needs, in this table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.features.covariance import impute
from core.features.encoding import encode_all
from core.features.interactions import find_interactions
from core.features.nonlinear import find_shapes
from core.features.scaling import canonical_directions, contrasts, scored
from core.features.screening import own_parts, screened_rows
from core.features.transforms import transformed
from core.regression.encoding import standardised
from core.tables import Column, Kind, Transform

CATEGORY_TESTS = 10
"""A category's scores are tested as strictly as if there were so many tests for each variable."""

Owned = list[tuple[int, np.ndarray]]
"""Features, each with the position of its variable."""


class FeatureIndex(NamedTuple):
    """Which features belong to which variables.

    The *responses* come first, and stand for the variables themselves: one for a number, and one
    or more for a category. The curves and products that follow are only ever regressors.
    """

    starts: np.ndarray
    """Variable v has the responses from `starts[v]` up to `starts[v + 1]`."""
    made_of: np.ndarray
    """[feature, 2]: the two variables of a product, or else the same one twice."""

    @classmethod
    def of(cls, widths: Sequence[int], extras: Sequence[tuple[int, int]] = ()) -> "FeatureIndex":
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
class FeatureMatrix:
    features: tuple[np.ndarray, ...]
    """Each has a value for every row, which is NaN in a gap."""
    layout: FeatureIndex


def plain_features(columns: Sequence[Column]) -> FeatureMatrix:
    """Numbers as they are, and categories as indicators."""
    features, owner = encode_all(columns)
    return FeatureMatrix(tuple(features), FeatureIndex.of(np.bincount(owner).tolist()))


def adapted_features(columns: Sequence[Column], transforms: dict[str, Transform]) -> FeatureMatrix:
    """With optimal scores for categories, and the curves and products that the table shows."""
    main = [(v, f) for v, column in enumerate(columns) for f in _main_features(column, transforms)]
    curves = _curves(columns, main)
    responses = _optimally_scaled(columns, main, curves)
    extras = [*(((v, v), curve) for v, curve in curves), *_products(responses, curves)]
    widths = np.bincount([v for v, _ in responses]).tolist()
    return FeatureMatrix(
        tuple(feature for _, feature in (*responses, *extras)),
        FeatureIndex.of(widths, [made_of for made_of, _ in extras]),
    )


def _main_features(column: Column, transforms: dict[str, Transform]) -> list[np.ndarray]:
    """An ordered category is only its order here. If its other contrasts counted, a straight link
    would seem bent at both ends, since the squares of related variables are related too."""
    if column.kind is Kind.CONTINUOUS:
        return [transformed(column.values, transforms.get(column.name, Transform.NONE))]
    return scored(column, contrasts(column)[: 1 if column.ordered else None])


def _curves(columns: Sequence[Column], main: Owned) -> Owned:
    values, owner = _sample(main, imputed=True)
    targets, target_owner = np.vstack([values, own_parts(values)]), np.tile(owner, 2)
    return [
        (v, shape(feature))
        for v, feature in main
        if columns[v].kind is Kind.CONTINUOUS
        for shape in find_shapes(
            feature[screened_rows(len(feature))],
            targets[target_owner != v],
            tests=len(columns) * len(main),
        )
    ]


def _optimally_scaled(columns: Sequence[Column], main: Owned, curves: Owned) -> Owned:
    """The main features, with those of each category replaced by the scores that it needs."""
    categories = {v for v, column in enumerate(columns) if column.kind is Kind.CATEGORICAL}
    if not categories:
        return main
    samples = [_sample(features) for features in (main, curves) if features]
    responses = [(v, feature) for v, feature in main if v not in categories]
    for v in categories:
        column = columns[v]
        basis = contrasts(column)
        own = _sample([(v, feature) for feature in scored(column, basis)])[0]
        # Curves are asked only if no line answers, or their echoes would add scores.
        for values, owner in samples:
            ties = own @ values[owner != v].T / np.sqrt(values.shape[1])
            tests = CATEGORY_TESTS * len(columns)
            directions = canonical_directions(ties, owner[owner != v], tests, column.ordered)
            if len(directions):
                break
        scores = directions @ basis if len(directions) else basis[:1]
        responses += [(v, feature) for feature in scored(column, scores)]
    return sorted(responses, key=lambda owned: owned[0])


def _products(responses: Owned, curves: Owned) -> list[tuple[tuple[int, int], np.ndarray]]:
    values, owner = _sample([*responses, *curves], imputed=True)
    count = len(responses)
    products = []
    for pair in find_interactions(values[:count], own_parts(values)[:count], owner[:count]):
        (a, left), (b, right) = (responses[k] for k in pair)
        products.append(((a, b), standardised(left, np.nan) * standardised(right, np.nan)))
    return products


def _sample(features: Owned, *, imputed: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The screened rows as standardised [feature, row], and each feature's variable.

    Gaps are at the mean, unless `imputed`. A target must be, or whatever decides where its gaps
    fall would seem to have a bent effect on it.
    """
    sample = [feature[screened_rows(len(feature))] for _, feature in features]
    values = impute(sample).T if imputed else np.array(sample)
    return standardised(values), np.array([v for v, _ in features])
