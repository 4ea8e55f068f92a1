"""Simulated experts for realistic tables, and the studies that they are asked about."""

from dataclasses import dataclass, replace

import numpy as np

from app.study.opening import open_table
from core.graph import Graph
from core.identification import Query
from core.knowledge.answers import Answer, Claim
from core.simulation import SimulatedExpert


@dataclass(frozen=True)
class Chronicler(SimulatedExpert):
    """Answers questions of order by the calendar, which says less than knowing the causes would."""

    dates: dict[str, int]

    def order(self, a, b):
        in_order = (self.dates[a] <= self.dates[b]) == (self.rng.random() < self.accuracy)
        first, second = (a, b) if in_order else (b, a)
        return Answer(first, Claim.BEFORE, second, self.accuracy, "simulated expert")


def study_of(world, folder):
    """From the file, as a user would have it."""
    world.write(folder)
    study = open_table(folder / "table.csv")
    study = study.asking(Query(world.names[world.x], world.names[world.y]))
    return study.with_options(replace(study.options, contrast=tuple(map(float, world.contrast))))


def expert_on(world, accuracy=1.0, seed=0):
    names = world.names
    truth = Graph.of(((names[a], "->", names[b]) for a, b in np.argwhere(world.arrows)), names)
    dates = {name: position for position, name in enumerate(names)}
    return Chronicler(truth, accuracy, np.random.default_rng(seed), dates)
