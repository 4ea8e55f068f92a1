"""Simulated tables whose variables follow their causes closely, as machines' and sensors' do."""

import numpy as np

from core.graph import Graph
from core.regression.encoding import standardised
from core.simulation import random_dag
from core.tables import Table

KINDS = ("straight", "bent", "counts")
SIZE, ARROWS = 16, 26
_BENDS = (np.tanh, lambda v: np.logaddexp(0, 2 * v), lambda v: np.tanh(2 * v - 1), lambda v: v)


def close_table(kind: str, seed: int, rows: int) -> tuple[Table, Graph]:
    """Strong and faint links side by side. Counts also have bursts, so their noise is uneven."""
    rng = np.random.default_rng([KINDS.index(kind), seed])
    truth = random_dag(SIZE, ARROWS, rng)
    values: dict[str, np.ndarray] = {}
    for name in sorted(truth.nodes, key=lambda name: truth.ancestors(name).bit_count()):
        causes = [values[cause] for cause in truth.names(truth.parents[truth.index[name]])]
        weights = np.exp(rng.uniform(np.log(0.1), 0, len(causes)))
        if kind == "counts":
            rate = 0.3 + sum(w * cause for w, cause in zip(weights, causes, strict=True))
            values[name] = 1.0 * rng.poisson(
                rate * rng.gamma(*((8, 1 / 8) if causes else (0.3, 20)), rows)
            )
            continue
        parts = [standardised(cause) for cause in causes]
        if kind == "bent":
            parts = [standardised(_BENDS[rng.integers(len(_BENDS))](part)) for part in parts]
        signs = rng.choice((-1, 1), len(causes))
        total = standardised((weights * signs) @ np.reshape(parts, (-1, rows)))
        if kind == "bent":
            total = standardised(_BENDS[rng.integers(len(_BENDS))](total))
        values[name] = total + rng.uniform(0.1, 0.4) * rng.normal(size=rows)
    return Table.of(values), truth
