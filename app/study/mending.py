"""Changes to the values of a study's table, which need no going back to its file."""

from collections.abc import Sequence
from dataclasses import replace

from app.study.model import Study
from app.study.opening import with_table
from core.errors import InputError, counted
from core.tables import Kind, Table, codes, repeats


def with_codes(study: Study, missing: Sequence[str] = (), real: Sequence[str] = ()) -> Study:
    """Take the user's word on which values are missing. Entries are as in `Reading.missing`."""
    if not missing and not real:
        return study
    before, reading = study.require_table(), study.reading
    after = codes.with_codes(before, missing, real)
    notes = [
        f"As you said, {counted(new.missing - old.missing, 'more value')} of {new.name} "
        "became missing."
        for old, new in zip(before.columns, after.columns, strict=True)
        if new.missing > old.missing
    ]
    reading = replace(
        reading,
        missing=tuple(dict.fromkeys([*reading.missing, *missing])),
        not_missing=tuple(dict.fromkeys([*reading.not_missing, *real])),
        notes=(*reading.notes, *notes),
    )
    return replace(with_table(study, after), reading=reading)


def without_repeats(study: Study) -> Study:
    before = study.require_table()
    after = repeats.without_repeats(before)
    if after.rows == before.rows:
        return study
    note = f"As you asked, dropped {counted(before.rows - after.rows, 'repeated row')}."
    reading = replace(study.reading, notes=(*study.reading.notes, note))
    return replace(with_table(study, after), reading=reading)


def with_order(study: Study, name: str, levels: Sequence[str] = ()) -> Study:
    """Say that a category runs from least to most: as it stands, or in the order given."""
    table = study.require_table()
    column = table[name]
    if levels and not column.levels:
        raise InputError(f"{name} holds numbers, which have an order of their own.")
    if levels:
        columns = (each.reordered(levels) if each is column else each for each in table.columns)
        study = with_table(study, Table(tuple(columns)))
    return study.with_column(name, kind=Kind.CATEGORICAL, ordered=len(column.distinct) > 2)
