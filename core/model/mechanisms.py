"""How one variable follows from its inputs, and how it moves when they do.

Each row keeps its own luck (Pearl's abduction): a number keeps its residual, and a category its
place among the chances. So a row whose inputs stay as they were stays as it was.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from core.model.sample import DRAWS, PANEL, SUBJECTS, Sample
from core.model.structure import Family
from core.model.variables import Category, Number
from core.regression.encoding import unit_of
from core.regression.learner import Model, learn


class Moved(NamedTuple):
    features: np.ndarray
    """[subject, feature], as the variable's effects take it."""
    change: np.ndarray
    """[subject, measure]"""


@dataclass(frozen=True, eq=False)
class Regression:
    model: Model
    draws: np.ndarray
    """[term, draw]: other coefficients that the rows could have come from."""

    @classmethod
    def fit(
        cls,
        sample: Sample,
        inputs: list[np.ndarray],
        targets: list[np.ndarray],
        rng: np.random.Generator,
    ) -> Self:
        """Each list has an item for each imputation. A row whose target is NaN is left out."""
        model, fits, errors = None, [], []
        shares = np.split(sample.multipliers, len(inputs), axis=1)
        for features, target, multipliers in zip(inputs, targets, shares, strict=True):
            examples, rows = sample.examples(features, target)
            model = (model or learn(examples)).with_free_lines(examples)
            clusters = None if sample.clusters is None else sample.clusters[rows]
            fits.append(model.coefficients[:, None])
            errors.append(model.errors(examples, clusters, multipliers[rows], rng))
        assert model is not None
        draws = np.hstack([fit + error for fit, error in zip(fits, errors, strict=True)])
        return cls(replace(model, coefficients=np.hstack(fits).mean(axis=1)), draws)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """For the subjects by the estimate, and then for each copy of the panel by its draw."""
        terms = self.model.basis.terms(inputs).T
        panels = terms[:, SUBJECTS:].reshape(len(terms), DRAWS, PANEL)
        drawn = np.einsum("tdp,td->dp", panels, self.draws).ravel()
        return self.model.mean(np.r_[self.model.coefficients @ terms[:, :SUBJECTS], drawn])


@dataclass(frozen=True, eq=False)
class NumberMechanism:
    """Its feature is f(inputs) + noise.

    Where that is a logarithm, the mean has a regression of its own. To take it from the logarithm's
    would go wrong wherever an input changes the spread.
    """

    regressions: tuple[Regression, ...]
    """Of the feature, and then of the mean if that differs."""
    usual: np.ndarray
    """[regression, subject]: what they give with the inputs as they were."""
    unit: float
    """What 1 in the last regression is in the table."""

    @classmethod
    def fit(cls, sample: Sample, family: Family, variable: Number) -> Self:
        inputs, rng = _inputs(sample, family), _generator(family)
        values = [each[family.name] for each in sample.imputations]
        targets, unit = [[variable.features(each)[:, 0] for each in values]], variable.spread
        if variable.logged:
            unit = unit_of(values[0])
            targets.append([each / unit for each in values])
        regressions = tuple(Regression.fit(sample, inputs, each, rng) for each in targets)
        usual = sample.features(sample.subjects, family.inputs)
        return cls(regressions, np.array([each(usual) for each in regressions]), unit)

    def moved(self, features: np.ndarray, inputs: np.ndarray) -> Moved:
        shifts = np.array([each(inputs) for each in self.regressions]) - self.usual
        return Moved(features + shifts[0, :, None], self.unit * shifts[-1, :, None])


@dataclass(frozen=True, eq=False)
class CategoryMechanism:
    """Continuation ratios: the chance of going on past each value, once it has been reached."""

    variable: Category
    onward: tuple[Regression, ...]
    usual: np.ndarray
    """[subject, value]: the chances with the inputs as they were."""
    luck: np.ndarray
    """[subject]: a point from 0 to 1 within the stretch of the usual chances that it fell in."""

    @classmethod
    def fit(cls, sample: Sample, family: Family, variable: Category) -> Self:
        inputs, rng = _inputs(sample, family), _generator(family)
        codes = [variable.codes(each[family.name]) for each in sample.imputations]
        onward = []
        for code in range(len(variable.values) - 1):
            targets = [np.where(each < code, np.nan, each > code) for each in codes]
            onward.append(Regression.fit(sample, inputs, targets, rng))
        usual = _chances([each(sample.features(sample.subjects, family.inputs)) for each in onward])
        own = np.arange(SUBJECTS), variable.codes(sample.subjects[family.name][:SUBJECTS])
        luck = usual.cumsum(axis=1)[own] - rng.random(SUBJECTS) * usual[own]
        return cls(variable, tuple(onward), usual, luck)

    def chances(self, inputs: np.ndarray) -> np.ndarray:
        """[row, value], for any rows."""
        return _chances([each.model.predict(inputs) for each in self.onward])

    def moved(self, features: np.ndarray, inputs: np.ndarray) -> Moved:
        """The panel moves by fractions of a value, since whole jumps would swamp a draw's error."""
        chances, variable = _chances([each(inputs) for each in self.onward]), self.variable
        codes = (chances[:SUBJECTS, :-1].cumsum(axis=1) < self.luck[:, None]).sum(axis=1)
        shifts = chances - self.usual
        panels = features[SUBJECTS:] + shifts[SUBJECTS:] @ variable.coding
        change = shifts @ variable.measures(variable.values)
        return Moved(np.r_[variable.coding[codes], panels], change)


type Mechanism = NumberMechanism | CategoryMechanism


def fit_mechanism(sample: Sample, family: Family) -> Mechanism:
    match variable := sample.variables[family.name]:
        case Number():
            return NumberMechanism.fit(sample, family, variable)
        case Category():
            return CategoryMechanism.fit(sample, family, variable)


def _inputs(sample: Sample, family: Family) -> list[np.ndarray]:
    return [sample.features(each, family.inputs) for each in sample.imputations]


def _generator(family: Family) -> np.random.Generator:
    """Each variable has its own, so that its fit doesn't depend on which others are fitted."""
    return np.random.default_rng(crc32(family.name.encode()))


def _chances(onward: list[np.ndarray]) -> np.ndarray:
    """[row, value]"""
    reached = np.cumprod([np.ones(len(onward[0])), *onward, np.zeros(len(onward[0]))], axis=0)
    return -np.diff(reached, axis=0).T
