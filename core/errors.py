"""The error that users see."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave can't be used. The message names the cause, and a remedy if any."""


def listed(items: Iterable[object], most: int = 8) -> str:
    """Join items for a sentence: "a, b and c", cut short after `most`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def nearest_name(name: str, known: Collection[str]) -> str | None:
    """The known name that `name` most likely misspells."""
    folded = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), folded, n=1)
    return folded[matches[0]] if matches else None


def require_names(names: Iterable[str], known: Collection[str], place: str) -> None:
    """Refuse a name that is not in `place` ("the table"), offering its nearest match."""
    for name in names:
        if name not in known:
            near = nearest_name(name, known)
            hint = f'Did you mean "{near}"?' if near else f"It has {listed(known) or 'none'}."
            raise InputError(f'There is no variable "{name}" in {place}. {hint}')
