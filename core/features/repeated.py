"""How much less the rows say of a link where each unit has several."""

from collections.abc import Sequence

import numpy as np

from core.tables import Column, Table
from core.tables.units import intraclass_correlation, panel_of


def unit_column(table: Table) -> Column | None:
    return table[panel.unit] if (panel := panel_of(table)) else None


def moulton_factors(features: Sequence[np.ndarray], unit: Column) -> np.ndarray:
    """[a, b]: how many times the units inflate the variance of that pair's correlation.

    It is 1 + (m − 1) ρ_a ρ_b, with m the rows in the average row's unit, and ρ the intraclass
    correlations. So two traits that never change count once for each unit.
    """
    sizes = np.unique(unit.values, return_counts=True, equal_nan=False)[1]
    alike = [intraclass_correlation(feature.astype(float), unit.values) for feature in features]
    return 1 + (sizes @ sizes / sizes.sum() - 1) * np.outer(alike, alike)
