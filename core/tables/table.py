"""An immutable table of typed columns, held as numpy arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from core.errors import InputError, counted, listed, require_names

MOST_CATEGORIES = 200
_EPOCH = datetime(1970, 1, 1)


class LeftOut(StrEnum):
    """Why a column is not used, as the end of "It is left out: ...". Studies store these words."""

    NO = ""
    BY_CHOICE = "you chose to"
    EMPTY = "it is empty"
    CONSTANT = "it is constant"
    IDENTIFIER = "it is an identifier"
    INDEX = "it is the index of the rows"
    ROW_COUNT = "it only counts the rows"
    POSTCODES = "it holds postcodes"
    DATES = "it holds dates or times"
    UNCLEAR_DATES = "the day, month and year of its dates can't be told apart"
    MIXED_UNITS = "its numbers are in more than one unit"
    FREE_TEXT = "it is free text"
    MANY_CATEGORIES = "it has too many categories"
    MANY_GAPS = "over half of it is missing"
    COUNTS = "it says how often each row counts"
    FOLLOW_UP = "it is the time of an outcome's event"


CHOSEN = LeftOut.BY_CHOICE, LeftOut.COUNTS, LeftOut.FOLLOW_UP
"""The reasons that follow from what the user said."""


MAY_CONFOUND = LeftOut.DATES, LeftOut.ROW_COUNT, LeftOut.MANY_CATEGORIES, LeftOut.MANY_GAPS
"""Whichway leaves such columns out unasked, though they can be adjusted for."""


class Kind(StrEnum):
    CONTINUOUS = "continuous"
    BINARY = "binary"
    CATEGORICAL = "categorical"


class Transform(StrEnum):
    """How a continuous column is reshaped for learning structure. Effects never use it."""

    AUTO = "auto"
    NONE = "none"
    LOG = "log"
    NORMAL_SCORES = "normal scores"


@dataclass(frozen=True)
class Limit:
    """A limit of detection or reporting. Cells beyond it, such as "<1.7", hold the limit itself."""

    value: float
    below: bool
    """Whether the true values lie below it. If not, they lie above."""
    cells: int

    def __str__(self) -> str:
        side = "below" if self.below else "above"
        return f"{counted(self.cells, 'value')} {side} a limit of {self.value:g}"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: np.ndarray
    """float64, with NaN for a missing cell. Never changed in place."""
    kind: Kind = Kind.CONTINUOUS
    levels: tuple[str, ...] = ()
    """For a column of text, the strings that the values 0, 1, 2... stand for."""
    left_out: LeftOut = LeftOut.NO
    """False if the column is in use."""
    label: str = ""
    description: str = ""
    transform: Transform = Transform.AUTO
    ordered: bool = False
    """Whether it is a category whose values run from least to most, as a score's do."""
    suspects: tuple[float, ...] = ()
    """Values that may only stand for a missing one, until the user says whether they do."""
    value_labels: tuple[tuple[float, str], ...] = ()
    """What the user calls some of the values."""
    dates: bool = False
    """Whether the values are dates or times, in days since 1970."""
    limits: tuple[Limit, ...] = ()

    @property
    def title(self) -> str:
        return self.label or self.name

    @cached_property
    def missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def distinct(self) -> np.ndarray:
        """The values that occur, ascending."""
        return np.unique(self.values[~np.isnan(self.values)])

    @cached_property
    def typical_pair(self) -> tuple[float, float]:
        """The default contrast: the quartiles (wider if equal), or the commonest levels."""
        values = np.sort(self.values)[: len(self.values) - self.missing]
        if self.kind is Kind.CONTINUOUS:
            shares = np.array([[0.25, 0.75], [0.05, 0.95], [0, 1]])
            options = values[np.rint(shares * (len(values) - 1)).astype(int)]
            low, high = next(ends for ends in options if ends[0] < ends[1])
        else:
            counts = np.unique(values, return_counts=True)[1]
            low, high = np.sort(self.distinct[np.argsort(-counts, kind="stable")[:2]])
        return float(low), float(high)

    @property
    def varies(self) -> bool:
        """Quicker than counting the `distinct` values."""
        least = np.fmin.reduce(self.values, initial=np.inf)
        return bool(least < np.fmax.reduce(self.values, initial=-np.inf))

    def require_unambiguous(self) -> None:
        """Refuse to use numbers or dates that could only be read as text."""
        remedies = {
            LeftOut.UNCLEAR_DATES: "Write them with the year first, as in 2024-12-31",
            LeftOut.MIXED_UNITS: "Convert them to one unit",
        }
        if (remedy := remedies.get(self.left_out)) and not self.ordered:
            raise InputError(
                f'{self.name} can\'t be used, since {self.left_out}: "{self.levels[0]}", '
                f'"{self.levels[-1]}". {remedy}, and read the file again.'
            )

    def codes(self) -> np.ndarray:
        """Each value's position in `distinct`, so that a binary column is 0/1. NaN stays NaN."""
        return np.where(np.isnan(self.values), np.nan, np.searchsorted(self.distinct, self.values))

    def reordered(self, levels: Sequence[str]) -> Self:
        """The same cells, coded so that the levels run in this order."""
        if sorted(levels) != sorted(self.levels):
            raise InputError(f"Give each level of {self.name} once: {listed(self.levels, 20)}.")
        codes = np.array([*map(list(levels).index, self.levels), np.nan])
        values = codes[np.nan_to_num(self.values, nan=-1).astype(int)]
        ordered = self.kind is Kind.CATEGORICAL
        labels = tuple((float(codes[int(value)]), text) for value, text in self.value_labels)
        return replace(
            self, values=values, levels=tuple(levels), ordered=ordered, value_labels=labels
        )

    def text(self, value: float, digits: int = 10) -> str:
        """One value as people read it."""
        if np.isnan(value):
            return ""
        if self.levels:
            return self.levels[int(value)]
        if self.dates:
            return str(_EPOCH + timedelta(seconds=round(value * 86_400))).removesuffix(" 00:00:00")
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"

    def number(self, text: str) -> float:
        """The inverse of `text`, for a column without levels. It raises ValueError."""
        if not self.dates:
            return float(text)
        return (datetime.fromisoformat(text).replace(tzinfo=None) - _EPOCH) / timedelta(days=1)

    def wording(self, value: float) -> str:
        """One value within a sentence: its label, if it has one."""
        return dict(self.value_labels).get(value) or self.text(value)


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, numbers: Mapping[str, np.ndarray]) -> Self:
        """A table of continuous columns."""
        return cls(tuple(Column(name, np.asarray(v, np.float64)) for name, v in numbers.items()))

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def used(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if not column.left_out)

    def __getitem__(self, name: str) -> Column:
        require_names([name], self.names, "the table")
        return self.columns[self.names.index(name)]

    def edited(self, name: str, /, **changes: Any) -> "Table":
        """The table with fields of one column replaced. The values are shared, not copied."""
        old = self[name]
        return Table(tuple(replace(c, **changes) if c is old else c for c in self.columns))

    def complete(self, names: Iterable[str]) -> np.ndarray:
        """A mask of the rows that have a value in each of these columns."""
        mask = np.ones(self.rows, bool)
        for name in names:
            mask &= ~np.isnan(self[name].values)
        return mask
