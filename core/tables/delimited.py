"""Delimited text, such as CSV. The layout is inferred from the first rows, and checked on all."""

import codecs
import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from core.errors import InputError, counted
from core.files import WhichEncoding, blocks, encoding_of, is_packed, unpacked
from core.tables.binary import refuse_binary, refuse_unknown_binary
from core.tables.layout import SAMPLE_ROWS, Dialect, find_separator, require_size, rows_in, split
from core.tables.numbers import MISSING, find_decimal
from core.tables.sources import MOST_BYTES, Cells, find_names

_ASK_ENCODING = "Say which encoding it has (--encoding), such as cp1250, cp1251 or shift_jis."


def delimited(path: Path, dialect: Dialect) -> Cells:
    sample, size, spaces = _scan(path)
    refuse_binary(path, sample)
    if not dialect.encoding:
        refuse_unknown_binary(path, sample)
    try:
        dialect = _with_encoding(path, dialect, sample)
        if b"\0" in sample:
            _refuse_nul(path, dialect)
        return _read(path, dialect, size, spaces)
    except WhichEncoding as error:
        raise WhichEncoding(f"{error} {_ASK_ENCODING}") from error
    except UnicodeError as error:
        raise WhichEncoding(
            f"{path.name} is not text in {dialect.encoding}. {_ASK_ENCODING}"
        ) from error


def _scan(path: Path) -> tuple[bytes, int, int]:
    """The blocks that can show the encoding, the size in bytes, and the number of spaces."""
    sample, size, spaces = [], 0, 0
    for block in blocks(path, MOST_BYTES):
        if not size or not block.isascii() or b"\0" in block:
            sample.append(block)
        size += len(block)
        if b" " in block:  # Far quicker than counting.
            spaces += block.count(b" ")
    return b"".join(sample), size, spaces


def _with_encoding(path: Path, dialect: Dialect, data: bytes) -> Dialect:
    if dialect.encoding:
        try:
            codecs.lookup(dialect.encoding)
        except LookupError:
            raise WhichEncoding(f'There is no encoding "{dialect.encoding}".') from None
        return dialect
    encoding = encoding_of(data, path.name)
    notes = []
    if encoding == "cp1252":
        notes.append(
            "The file is not in Unicode, so it was read as Western European (cp1252). "
            "If letters look wrong, say which encoding it has (--encoding)."
        )
    return replace(dialect, encoding=encoding, notes=tuple(notes))


def _refuse_nul(path: Path, dialect: Dialect) -> None:
    """A failed copy leaves NULs in place of rows. In UTF-16, though, a zero byte is usual."""
    with _opened(path, dialect) as file:
        number = next((n for n, line in enumerate(file, 1) if "\0" in line), None)
    if number:
        raise InputError(
            f"{path.name} has a NUL character on line {number:,}. It is damaged, or else "
            "not a text file, nor a kind of table that Whichway reads."
        )


def _read(path: Path, dialect: Dialect, size: int, spaces: int) -> Cells:
    with _opened(path, dialect) as file:
        head = "".join(file.readline(2**20) for _ in range(SAMPLE_ROWS))
    head = head.removeprefix("\N{BYTE ORDER MARK}")
    separator = dialect.separator or find_separator(head)
    rows = split(head, separator)
    names, dialect = find_names(rows, replace(dialect, separator=separator))
    header = dialect.header or 0
    width = _width(rows[header:], names, header)
    # Half the estimated number of rows, so that a file far over the limit is refused unread.
    require_size(size * len(rows) // len(head.encode(dialect.encoding or "utf-8")) // 2, width)
    if len(names) == width - 1 and any(len(r) == width and r[-1].strip() for r in rows[header:]):
        names = ["", *names]  # R writes no name over the row names.
    if not dialect.decimal:
        ambiguous = ".," if separator == ";" else ","
        dialect = replace(
            dialect, decimal=find_decimal(_cells_with_marks(path, dialect), ambiguous)
        )

    padded = spaces > "".join(names).count(" ")
    try:
        frame = _frame(path, dialect, width, padded)
    except pd.errors.ParserError:  # A later row is wider. It is judged as an early one would be.
        _check_quotes(path, dialect, width)
        with _opened(path, dialect) as file:
            width = _width(list(islice(rows_in(file, separator), header, None)), names, header)
        frame = _frame(path, dialect, width, padded)
    require_size(*frame.shape)
    if _has_line_breaks(frame):
        dialect = replace(dialect, notes=(*dialect.notes, *_check_quotes(path, dialect, width)))
    return Cells([*names, *[""] * (width - len(names))], frame, dialect)


def _opened(path: Path, dialect: Dialect) -> IO[str]:
    return io.TextIOWrapper(unpacked(path), dialect.encoding)


def _frame(path: Path, dialect: Dialect, width: int, padded: bool) -> pd.DataFrame:
    # These may be real values in some columns, so `to_column` decides column by column.
    spared = {"*", *(entry.rpartition("=")[2] for entry in dialect.not_missing)}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            path.resolve(),  # Given an open file, pandas takes twice as long.
            compression="gzip" if is_packed(path) else None,
            encoding=dialect.encoding,
            sep=r"\s+" if dialect.separator == " " else dialect.separator,
            decimal=dialect.decimal,
            skiprows=dialect.header,
            names=range(width),
            na_values=[text for text in MISSING if text not in spared],
            keep_default_na=False,
            skipinitialspace=padded,  # Looking for spaces makes it a third slower.
        )


def _width(body: list[list[str]], names: list[str], before: int) -> int:
    """A row with cells beyond the others' has a stray separator, and would shift its values."""
    widths = sorted(len(row) for row in body if any(row))
    usual = max(len(names), widths[len(widths) // 2] if widths else 0)
    for number, row in enumerate(body, before + 1):
        if any(cell.strip() for cell in row[min(usual, len(names) + 1) :]):
            raise InputError(
                f"Row {number} has {len(row)} cells, but there are {len(names)} names. "
                "A value that holds the separator must be in quotes."
            )
    return max(map(len, [names, *body]))


def _cells_with_marks(path: Path, dialect: Dialect) -> Iterator[str]:
    """All the cells below the names that could show which the decimal mark is."""
    separator = dialect.separator or ","
    marked = re.compile(r'\.\d|"[^",]+,\d' if separator == "," else r"[.,]\d")
    with _opened(path, dialect) as file:
        for _ in islice(rows_in(file, separator), dialect.header):
            pass
        # A line that opens or closes a quoted cell is needed to split the others.
        lines = (line for line in file if marked.search(line) or line.count('"') % 2)
        for row in rows_in(lines, separator):
            yield from row


def _has_line_breaks(frame: pd.DataFrame) -> bool:
    texts = (cells.unique() for _, cells in frame.items() if cells.dtype.kind not in "iufb")
    return any(re.search("[\r\n]", "".join(map(str, distinct))) for distinct in texts)


def _check_quotes(path: Path, dialect: Dialect, width: int) -> list[str]:
    """Refuse an unclosed quote that takes in later rows, and report other cells that span lines."""
    separator = dialect.separator or ","
    # In a sentence, a space follows each comma.
    between_cells = re.compile(f"{re.escape(separator)}(?! )")
    spans = []
    with _opened(path, dialect) as file:
        for first, cell in _cells_over_lines(file, separator):
            lines = cell.count("\n")
            if width > 1 and len(between_cells.findall(cell)) >= lines * (width - 1) / 1.5:
                raise InputError(
                    f"A quotation mark on line {first} is not closed, so {lines:,} more lines "
                    f'would be read as part of one cell: "{cell.splitlines()[0][:40]}'
                )
            spans.append(first)
    if not spans:
        return []
    return [f"Quoted line breaks were kept in {counted(len(spans), 'cell')}, from line {spans[0]}."]


def _cells_over_lines(lines: Iterable[str], separator: str) -> Iterator[tuple[int, str]]:
    """Each cell with a line break in it, and the line on which its row starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first = 1
    try:
        for row in reader:
            yield from ((first, cell) for cell in row if "\n" in cell)
            first = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"A quotation mark on line {first} is not closed.") from error
