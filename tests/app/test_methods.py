"""The methods paragraph tells of the fit that was made."""

import numpy as np
import pytest

from app.reporting.phrases.methods import Methods
from app.study import Study
from app.study.opening import with_table
from core.effects import EffectOptions, Estimator
from core.effects.estimate import estimate, final_estimate
from core.identification import Query
from core.identification.estimand import BackDoor
from core.tables import Table

QUERY = Query("X", "Y")


def study_of(rows):
    c, x, y = np.random.default_rng(0).normal(size=(3, rows))
    return with_table(Study(), Table.of({"C": c, "X": c + x, "Y": c + x + y})).asking(QUERY)


@pytest.mark.parametrize("adjust", [(), ("C",)])
def test_the_linear_estimator_is_least_squares_and_the_paragraph_says_so(adjust):
    study = study_of(60)
    effect = final_estimate(
        study.table, QUERY, BackDoor(adjust), EffectOptions(estimator=Estimator.LINEAR)
    )
    design = np.column_stack([*(study.table[n].values for n in ("X", *adjust)), np.ones(60)])
    slope = np.linalg.lstsq(design, study.table["Y"].values)[0][0]
    assert effect.estimate == pytest.approx(slope * np.ptp(effect.contrast))
    paragraph = Methods(effect, study).paragraph
    assert "a linear regression." in paragraph
    assert not any(
        word in paragraph for word in ("spline", "cross-fitted", "partialled", "repeats")
    )


def test_with_enough_rows_it_tells_of_the_flexible_fit():
    study = study_of(300)
    effect = estimate(study.table, QUERY, BackDoor(("C",)), EffectOptions())
    paragraph = Methods(effect, study).paragraph
    assert "partialled out" in paragraph and "regression splines" in paragraph
