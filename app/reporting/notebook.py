"""Results as Python values that print well, and draw themselves in a notebook."""

import base64
import html
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import msgspec

from app.reporting.facts import Facts
from app.reporting.plots import Paper, Plot, render

type Picture = Callable[[], bytes]
"""It draws a PNG."""


class Record(dict[str, Any]):
    """A JSON object whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no {name!r}. There are {', '.join(self)}.")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Result(Record):
    summary: str
    warnings: list[str]

    def __init__(self, facts: Facts, lines: Iterable[str], picture: Picture | None) -> None:
        """The `lines` are printed under the summary."""
        super().__init__(_records(msgspec.to_builtins(facts, enc_hook=lambda each: each.tolist())))
        self._lines, self._picture = list(filter(None, lines)), picture

    def __repr__(self) -> str:
        asked = [f"Ask: {each.text}" for each in self.get("questions", ())[:1]]
        warnings = (each for each in self.warnings if each not in self.summary)
        return "\n".join([self.summary, *(f"  {line}" for line in self._lines), *asked, *warnings])

    def _repr_html_(self) -> str:
        text = f'<p style="white-space: pre-wrap">{html.escape(repr(self))}</p>'
        if not self._picture:
            return text
        source = f"data:image/png;base64,{base64.b64encode(self._picture()).decode()}"
        return f'{text}<img alt="The result, drawn" style="max-height: 28em" src="{source}">'


def figure_of(plot: Plot) -> Picture:
    return partial(render, plot, Paper())


def _records(value: Any) -> Any:
    if isinstance(value, dict):
        return Record({key: _records(each) for key, each in value.items()})
    return type(value)(map(_records, value)) if isinstance(value, list | tuple) else value
