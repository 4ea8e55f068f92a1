"""Fitting each variable on its causes, in each of some graphs."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.effects import Design
from core.effects.cautions import Caution
from core.graph import Diagram, Role
from core.model.mechanisms import Mechanism, fit_mechanism
from core.model.sample import DRAWS, Sample
from core.model.structure import Family, Structure, orientations
from core.model.variables import Variable
from core.progress import Progress, silent
from core.regression.encoding import unit_of
from core.tables import Table
from core.threads import single_threaded


@dataclass(frozen=True, eq=False)
class NaturalCourse:
    """A variable while nothing is set."""

    variable: Variable
    features: np.ndarray
    """[subject, feature]"""
    centre: np.ndarray
    """The means of its features in all the rows."""
    means: np.ndarray
    """Of its measures."""
    spreads: np.ndarray
    """Their standard deviations."""


@dataclass(frozen=True, eq=False)
class FittedModel:
    """It holds only a few thousand rows, and needs no library but numpy."""

    baselines: dict[str, NaturalCourse]
    structures: dict[Structure, float]
    """With weights that add up to 1."""
    mechanisms: dict[Family, Mechanism]
    rows: int
    """That it learned from. Of a very long table they are a random part."""
    units: float
    """How many independent rows the table is worth, by Kish, taking a cluster as one."""
    quantile: float
    """Half a 95% interval, in standard errors."""
    cautions: tuple[Caution, ...]


def fit_model(
    table: Table,
    diagrams: Mapping[Diagram, float],
    design: Design,
    settable: Collection[str] | None = None,
    progress: Progress = silent,
) -> FittedModel:
    """The diagrams share their nodes and roles. Only what the `settable` affect is fitted."""
    from scipy.special import stdtrit

    progress("Fitting the model", 0)
    first = next(iter(diagrams))
    present = [name for name in first.graph.nodes if first.role(name) is not Role.UNMEASURED]
    present = [name for name in present if name in table.names]
    with single_threaded():
        sample = Sample.of(table, present, design)
        names = [name for name in present if name in sample.variables]
        structures = _structures(diagrams, names, set(present) - set(names))
        causes = [name for name in names if settable is None or name in settable]
        families = dict.fromkeys(
            family
            for structure in structures
            for moved in [structure.downstream(causes)]
            for family in structure.families
            if family.name in moved
        )
        mechanisms = {}
        for done, family in enumerate(families):
            progress("Fitting the model", done / len(families))
            mechanisms[family] = fit_mechanism(sample, family)
    sizes = np.bincount(sample.units, sample.weights)
    units = float(sizes.sum() ** 2 / (sizes**2).sum())
    quantile = float(stdtrit(np.clip(units - 1, 1, DRAWS - 1), 0.975))
    baselines = {name: _baseline(sample, name) for name in names}
    rows = len(sample.weights)
    return FittedModel(baselines, structures, mechanisms, rows, units, quantile, sample.cautions)


def _structures(
    diagrams: Mapping[Diagram, float], measured: Collection[str], constant: Collection[str]
) -> dict[Structure, float]:
    """A constant carries nothing and confounds nothing, unless the rows were chosen by it."""
    weights = defaultdict[Structure, float](float)
    for diagram, weight in diagrams.items():
        idle = {name for name in constant if diagram.role(name) is not Role.SELECTED}
        kept = [name for name in diagram.graph.nodes if name not in idle]
        for graph, count in orientations(diagram.causal_graph).items():
            structure = Structure.of(replace(diagram, graph=graph.among(kept)), measured)
            weights[structure] += weight * count
    total = sum(weights.values())
    return {structure: weight / total for structure, weight in weights.items()}


def _baseline(sample: Sample, name: str) -> NaturalCourse:
    variable = sample.variables[name]
    values = np.concatenate([each[name] for each in sample.imputations])
    shares = np.resize(sample.weights, len(values)) / len(values)
    measures = variable.measures(values)
    means, unit = shares @ measures, unit_of(measures)
    return NaturalCourse(
        variable,
        variable.features(sample.subjects[name]),
        shares @ variable.features(values),
        means,
        unit * np.sqrt(shares @ ((measures - means) / unit) ** 2),
    )
