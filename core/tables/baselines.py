"""Tables in which a subject's first row holds their baseline, and later rows their visits."""

import numpy as np
import pandas as pd

from core.errors import counted, listed
from core.tables.kinds import names_an_identifier

_FEWEST_SUBJECTS = 5
_ODDS = 1000
"""Values lie only in first rows by design if chance would do that less than once in this many."""


def with_baselines(frame: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """Copy each subject's baseline to their visits, and drop its row if it holds nothing else.

    The subject is in the first column, or in one whose name says so.
    """
    filled = frame.count().to_numpy()
    if not (sparse := np.flatnonzero((filled > 0) & (filled <= 0.8 * len(frame))).tolist()):
        return frame
    for key in (k for k, name in enumerate(names) if k == 0 or names_an_identifier(name)):
        subjects = frame.iloc[:, key]
        if names_an_identifier(names[key]):
            subjects = subjects.ffill()  # Some write it only in the subject's first row.
        first = ~subjects.duplicated().to_numpy()
        if subjects.hasnans or first.sum() < _FEWEST_SUBJECTS:
            continue
        baseline = [
            k
            for k in sparse
            if first.mean() ** filled[k] < 1 / _ODDS and frame.iloc[~first, k].isna().all()
        ]
        if any(k != key and 2 * filled[k] >= first.sum() for k in baseline):
            return _copied_down(frame, subjects, baseline, names, notes)
    return frame


def _copied_down(
    frame: pd.DataFrame,
    subjects: pd.Series,
    baseline: list[int],
    names: list[str],
    notes: list[str],
) -> pd.DataFrame:
    frame, labels = frame.copy(), frame.columns[baseline]
    frame[labels] = frame[labels].groupby(subjects).transform("first")
    notes.append(
        f"Only each subject's first row has {listed(names[k] for k in baseline)}, so those values "
        "were copied to their later rows."
    )
    first = ~subjects.duplicated() & subjects.duplicated(keep=False)
    # A value belongs to a visit if it varies both within subjects and among their first rows.
    within = frame.groupby(subjects).nunique().max() > 1
    of_visits = frame.loc[first].nunique() > 1
    empty = first & frame.loc[:, within & of_visits].isna().all(axis="columns")
    unvisited = frame.loc[first].isna().all() & frame.notna().any()
    if not (unvisited.any() and empty.any()):
        return frame
    notes.append(f"Dropped {counted(int(empty.sum()), 'row')} that held a baseline and no visit.")
    return frame[~empty]
