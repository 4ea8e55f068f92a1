"""The options that say how a table is read, and what its columns are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from app.cli.output import progress_bar
from app.study import Study, mending
from app.study.opening import is_study, open_table
from core.errors import InputError, listed
from core.tables import Kind, LeftOut
from core.tables.layout import Dialect

_CODE = "[COLUMN=]CODE"


@dataclass(frozen=True)
class TableOptions:
    separator: Annotated[str | None, Option(help='Between cells. "tab" is a tab.')] = None
    decimal: Annotated[str | None, Option(help='"." or ","')] = None
    header: Annotated[int | None, Option(min=0, help="The row of names, or 0 for none.")] = None
    sheet: Annotated[str | None, Option(help="Of a workbook.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as cp1250.")] = None
    missing: Annotated[
        list[str] | None, Option(metavar=_CODE, help="It stands for a missing value. Repeats.")
    ] = None
    not_missing: Annotated[
        list[str] | None, Option(metavar=_CODE, help="It is a real value. Repeats.")
    ] = None
    drop_repeats: Annotated[
        bool, Option("--drop-repeats", help="Keep only the first of rows that are the same.")
    ] = False
    counts: Annotated[
        str | None, Option(metavar="COLUMN", help="Each row stands for so many identical ones.")
    ] = None
    leave_out: Annotated[list[str] | None, Option(metavar="COLUMN", help="Don't use it.")] = None
    use: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use it, though it would be left out.")
    ] = None
    continuous: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use it as a number.")
    ] = None
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Use it as categories.")
    ] = None
    ordered: Annotated[
        list[str] | None,
        Option(metavar="COLUMN[=A,B,C]", help="Use it as categories that run from least to most."),
    ] = None

    def open(self, path: Path, once_real: tuple[str, ...] = ()) -> Study:
        study = self._saved(path) if is_study(path) else self._read(path, once_real)
        if self.drop_repeats:
            study = mending.without_repeats(study)
        if self.counts:
            study = mending.with_counts(study, self.counts)
        return self.typed(study)

    def typed(self, study: Study) -> Study:
        """With the columns used as the options say."""
        for kind, names in (Kind.CONTINUOUS, self.continuous), (Kind.CATEGORICAL, self.categorical):
            for name in names or ():
                study = study.with_column(name, kind=kind, ordered=False, left_out=LeftOut.NO)
        for entry in self.ordered or ():
            name, _, order = (entry, "", "") if entry in study.names else entry.partition("=")
            levels = [level.strip() for level in order.split(",")] if order else []
            study = mending.with_order(study, name, levels).using([name])
        return study.using(self.use or ()).leaving_out(self.leave_out or ())

    def _read(self, path: Path, once_real: tuple[str, ...]) -> Study:
        separator = {"tab": "\t", "\\t": "\t"}.get(self.separator or "", self.separator)
        if len(separator or ",") > 1 or self.decimal not in (None, ".", ","):
            raise InputError('A separator is one character, and a decimal mark is "." or ",".')
        dialect = Dialect(
            separator,
            self.decimal,
            self.header,
            self.sheet,
            missing=tuple(self.missing or ()),
            not_missing=tuple(self.not_missing or ()),
            encoding=self.encoding,
        )
        with progress_bar() as progress:
            return open_table(path, dialect, progress, once_real)

    def _saved(self, path: Path) -> Study:
        """A study holds its table as it was read, so only the values can still be changed."""
        study = open_table(path)
        names = "separator", "decimal", "header", "sheet", "encoding"
        given = [name for name in names if getattr(self, name) is not None]
        if late := [name for name in given if getattr(self, name) != getattr(study.dialect, name)]:
            raise InputError(
                f"A study holds its table as it was read, so {listed(f'--{n}' for n in late)} "
                f"can't apply. Start from {study.source or 'the table'} instead."
            )
        return mending.with_codes(study, self.missing or (), self.not_missing or ())
