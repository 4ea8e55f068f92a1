"""A survey's tick boxes: columns that hold one value if the box was ticked, and else nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.errors import listed
from core.tables.table import Column

_TICK = re.compile(r"[xy✓✔☑]|yes|true|checked|ticked|selected", re.IGNORECASE)


def with_tick_boxes(
    columns: Sequence[Column], headings: Sequence[Sequence[str]], notes: list[str]
) -> list[Column]:
    """Read tick boxes as no and yes. `headings` are the cells between each name and its data.

    A constant with gaps looks the same, so the value must be a tick, or be in the column's heading,
    or else the next or last column must be of this kind too, with gaps in other rows.
    """
    single = [0 < c.missing < len(c.values) and not c.varies for c in columns]

    def is_box(k: int) -> bool:
        column = columns[k]
        word = column.text(column.distinct[0])
        if column.levels and any(text.endswith(word) for text in (column.name, *headings[k])):
            return True
        beside = (columns[j] for j in (k - 1, k + 1) if 0 <= j < len(columns) and single[j])
        in_a_set = any((np.isnan(c.values) != np.isnan(column.values)).any() for c in beside)
        return bool(_TICK.fullmatch(word) or (in_a_set and (column.levels or word == "1")))

    boxes = [columns[k] for k in range(len(columns)) if single[k] and is_box(k)]
    if boxes:
        names = listed((column.name for column in boxes), 5)
        notes.append(f"Read as tick boxes, in which an empty cell means no: {names}.")
    return [
        replace(c, values=1.0 - np.isnan(c.values), levels=("no", "yes")) if c in boxes else c
        for c in columns
    ]
