"""A timeline as a small table, with the columns `variable` and `stage`."""

import math
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from core.errors import InputError, require_names
from core.knowledge.timeline import INPUT, OUTPUT, Timeline
from core.tables.names import name_key, same_names
from core.tables.numbers import parse_number
from core.tables.sheets import read_rows

_HEADINGS = "variable", "stage"
_ENDS = {"input": INPUT, "output": OUTPUT}


def read_timeline(path: Path, variables: Collection[str]) -> Timeline:
    return parse_timeline(_entries(path), variables, path.name)


def parse_timeline(
    rows: Iterable[tuple[str, str]], variables: Collection[str], source: str
) -> Timeline:
    """A variable whose stage is blank is left unplaced."""
    entries = [(name, stage) for name, stage in rows if stage]
    spelled = same_names((name for name, _ in entries), variables)
    timeline: Timeline = {}
    for written, text in entries:
        if not written:
            raise InputError(f'{source} gives the stage "{text}" to no variable.')
        name = spelled.get(written, written)
        require_names([name], variables, f"the study, but {source} names it")
        if (stage := _stage(text)) is None:
            raise InputError(
                f'{source} gives {name} the stage "{text}". '
                'A stage is a number, "input" or "output".'
            )
        if timeline.setdefault(name, stage) != stage:
            raise InputError(f"{source} puts {name} in more than one stage.")
    return timeline


def _entries(path: Path) -> Iterator[tuple[str, str]]:
    """The two cells of each row under the headings."""
    rows = iter(read_rows(path))
    for row in rows:
        if set(_HEADINGS) <= set(keys := [_word(cell) for cell in row]):
            name, stage = map(keys.index, _HEADINGS)
            break
    else:
        raise InputError(f'{path.name} needs the columns "variable" and "stage".')
    for row in rows:
        cells = dict(enumerate(row))
        yield cells.get(name, ""), cells.get(stage, "")


def _stage(text: str) -> float | None:
    number = parse_number(text.replace(",", "."), ".")
    return number if number is not None and math.isfinite(number) else _ENDS.get(_word(text))


def _word(text: str) -> str:
    """In any letter case, and in the singular."""
    return name_key(text).removesuffix("s")
