"""Changes to the values of a study's table, made without reading its file again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from app.study.model import Study
from app.study.opening import with_new_data, with_table
from core.errors import InputError, counted
from core.tables import Kind, Table, codes, counts, repeats


def with_codes(study: Study, missing: Sequence[str] = (), real: Sequence[str] = ()) -> Study:
    """Apply the user's choice of which values are missing. Entries are as in `Dialect.missing`."""
    if not missing and not real:
        return study
    before, dialect = study.require_table(), study.dialect
    after = codes.with_codes(before, missing, real)
    notes = [
        f"As you said, {counted(new.missing - old.missing, 'more value')} of {new.name} "
        "became missing."
        for old, new in zip(before.columns, after.columns, strict=True)
        if new.missing > old.missing
    ]
    dialect = replace(
        dialect,
        missing=tuple(dict.fromkeys([*dialect.missing, *missing])),
        not_missing=tuple(dict.fromkeys([*dialect.not_missing, *real])),
        notes=(*dialect.notes, *notes),
    )
    return replace(with_table(study, after), dialect=dialect)


def with_next_table(study: Study, loaded: Study, near: bool | None = None) -> Study:
    """Replace the table with a newer version, and apply the old one's codes and types to it.

    A value read as missing can't be restored, so read the new file with `once_real` first.
    """
    old, dialect = study.table, study.dialect
    if old and (name := counts.counted_by(old)) and name in loaded.require_table().names:
        loaded = with_counts(loaded, name)
    study = with_new_data(study, loaded, near)
    if old is None:
        return study
    names = study.require_table().names
    told_now = codes.for_columns((*loaded.dialect.missing, *loaded.dialect.not_missing), names)

    def lasting(entries: Sequence[str]) -> list[str]:
        return [entry for entry in codes.for_columns(entries, names) if entry not in told_now]

    study = with_codes(study, lasting(dialect.missing), lasting(dialect.not_missing))
    for was in (column for column in old.used if column.name in names):
        now = study.require_table()[was.name]
        # Only a column of several numbers can be taken as either type.
        if not (was.levels or now.levels) and min(len(was.distinct), len(now.distinct)) > 2:
            with suppress(InputError):  # It now has too many values for categories.
                study = study.with_column(was.name, kind=was.kind, ordered=was.ordered)
    return study


def without_repeats(study: Study) -> Study:
    before = study.require_table()
    after = repeats.without_repeats(before)
    if after.rows == before.rows:
        return study
    note = f"As you asked, dropped {counted(before.rows - after.rows, 'repeated row')}."
    dialect = replace(study.dialect, notes=(*study.dialect.notes, note))
    return replace(with_table(study, after), dialect=dialect)


def with_counts(study: Study, name: str) -> Study:
    """Repeat each row as often as that column says."""
    before = study.require_table()
    if counts.counted_by(before) == name:
        return study
    if name in (study.query or ()):
        raise InputError(f"{name} is in the query, so it can't be the counts.")
    after = counts.expanded(before, name)
    note = f"Each row counts as often as {name} says, which makes {after.rows:,}."
    dialect = replace(study.dialect, notes=(*study.dialect.notes, note))
    return replace(with_table(study, after), dialect=dialect)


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
