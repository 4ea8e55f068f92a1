"""Work that only a session needs, in the form that a worker runs."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from app.methods import deterministic
from app.session.mapped import mapped
from app.study import Study
from core.interview.interview import Interview
from core.interview.screening import Regression
from core.problems import Problem, find_problems
from core.progress import Progress
from core.tables import Table


def preload(*modules: str, progress: Progress) -> None:
    """Import now what the first job would otherwise wait for."""
    for module in modules:
        import_module(module)


def compile_sampler(progress: Progress) -> None:
    """Run the kernels once on a toy, so that they are compiled before anyone waits for them."""
    from agfn.sampling.plan import Plan, Recipe
    from app.methods import bayesian
    from core.identification import Query

    toy = Table.of(dict(zip("ab", np.random.default_rng(0).normal(size=(2, 30)), strict=True)))
    study = Study(table=toy, query=Query("a", "b"))
    bayesian.posterior(bayesian.with_belief(study, Plan(0.001, recipe=Recipe.CHAINS)))


def load(folder: Path, opener: Callable[..., Study], *source: object, progress: Progress) -> Study:
    return mapped(opener(*source, progress=progress), folder)


def problems(study: Study, progress: Progress) -> list[Problem]:
    return find_problems(study.require_table(), study.query or ())


def refine(study: Study, regression: Regression | None, progress: Progress) -> Iterator[Interview]:
    """Ever longer searches, until the ranking is exact."""
    for seconds in 1, 5, 25:
        progress("Refining the order of the questions", 0)
        yield (interview := deterministic.interview(study, seconds, regression))
        if interview.ranking.exact:
            return
