"""How a variable's title is broken into lines, and the box that these take."""

import re
from collections.abc import Callable

from core.graph import Point

TITLE_PIXELS, LINE_HEIGHT = 14, 16
_LINE_WIDTH = 106
"""With lines no wider, four variables fit side by side on a small screen."""
_LEAST_WIDTH = 76
"""Enough for the name of any role."""

type Ruler = Callable[[str], float]
"""Gives the width of a text in the title's font."""


def wrapped(title: str, width: Ruler) -> list[str]:
    """At most three lines, broken between words however these are joined."""
    lines = [""]
    for word in re.split(r"(?<=[\s_./-])|(?<=[a-z])(?=[A-Z])", title):
        for piece in word if width(word.strip()) > _LINE_WIDTH else [word]:
            if width((lines[-1] + piece).strip()) > _LINE_WIDTH:
                lines.append("")
            lines[-1] += piece
    lines = [line.strip() for line in lines]
    return [lines[0], lines[1][:-2] + "…", lines[-1]] if len(lines) > 3 else lines


def box_of(lines: list[str], width: Ruler) -> Point:
    """With room under the lines for the variable's role."""
    return max(_LEAST_WIDTH, max(map(width, lines)) + 16), 18 + LINE_HEIGHT * len(lines)
