"""The whole fit beside DoubleML, which runs as many repeats as Whichway chose to."""

from collections.abc import Iterator

import doubleml
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from benchmarks.effects import Study, compared_studies, stated, stated_effect
from benchmarks.harness import print_table, timed
from core.effects import Population
from core.effects.cohort import select_cohort
from core.effects.estimate import estimate, final_estimate


def double_ml(study: Study, repeats: int) -> tuple[float, float, float]:
    """The peer with its default five folds, on scikit-learn's default boosting."""
    table, query, estimand, options = study
    sample = select_cohort(table, query, estimand.adjust, options)
    rows = sample.dataset.observed
    columns = sample.dataset.covariates[rows], sample.y.values[rows], sample.x.values[rows]
    data = doubleml.DoubleMLData.from_arrays(*columns)
    np.random.seed(0)  # noqa: NPY002 - DoubleML splits with the global generator.
    regressor = HistGradientBoostingRegressor()
    if sample.dataset.discrete:
        score = "ATTE" if options.population is Population.TREATED else "ATE"
        classifier = HistGradientBoostingClassifier()
        model = doubleml.DoubleMLIRM(data, regressor, classifier, score=score, n_rep=repeats)
    else:
        model = doubleml.DoubleMLPLR(data, regressor, regressor, n_rep=repeats)
    model.fit()
    width = np.diff(sample.contrast)[0]
    return width * model.coef[0], *(width * model.confint().to_numpy()[0])


def against_the_peer(studies: dict[str, Study]) -> Iterator[list[object]]:
    estimate(*next(iter(studies.values())))  # Neither side's time includes its imports.
    for name, study in studies.items():
        first = timed(estimate, *study)[1]
        ours, our_time = timed(final_estimate, *study)
        theirs, their_time = timed(double_ml, study, ours.repeats)
        times = first, our_time, their_time, their_time / our_time
        yield [name, stated_effect(ours), stated(*theirs), ours.repeats, *times]


def run(quick: bool) -> None:
    header = ["data", "Whichway", "DoubleML", "repeats of each"]
    header += ["first, s", "final, s", "DoubleML, s", "ratio"]
    print_table("Beside DoubleML", header, against_the_peer(compared_studies(quick)))
