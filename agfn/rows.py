"""Arrays with a row for each graph. This needs no compiled code."""

import numpy as np


def distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row first occurs, and which of them each row is."""
    rows = np.ascontiguousarray(rows.reshape(len(rows), -1))
    whole_rows = rows.view(np.dtype((np.void, rows[0].nbytes))).ravel()
    return np.unique(whole_rows, return_index=True, return_inverse=True)[1:]


def evenly(graphs: np.ndarray, count: int) -> np.ndarray:
    """So many, evenly spaced. They repeat if there are too few."""
    return graphs[np.arange(count) * len(graphs) // count]
