"""The levels of a column of text, with the different spellings of each merged."""

import unicodedata

import numpy as np

from core.errors import listed

_ABBREVIATIONS = (
    {"y": "yes", "n": "no"},
    {"t": "true", "f": "false"},
    {"m": "male", "f": "female"},
)


def find_levels(
    name: str, spellings: list[str], counts: np.ndarray, absent: set[str], notes: list[str]
) -> tuple[list[float], tuple[str, ...]]:
    """Each spelling's code, and the levels. A level takes the commonest of its spellings."""
    if "**" in spellings:  # Then one star is a rating, and not Tetrad's missing value.
        absent = absent - {"*"}
    keys = _level_keys([text for text in spellings if text.casefold() not in absent])
    commonest_last = sorted(zip(counts, spellings, strict=True))
    shown = {keys[text]: text for _, text in commonest_last if text in keys}
    if merged := sorted(text for text, key in keys.items() if text != shown[key]):
        notes.append(f"In {name}, other spellings of a category were merged: {listed(merged, 4)}.")
    code = {key: float(position) for position, key in enumerate(sorted(shown))}
    positions = [code[keys[text]] if text in keys else np.nan for text in spellings]
    # Composed, as a keyboard types them, so that the user can name a level.
    return positions, tuple(unicodedata.normalize("NFC", shown[key]) for key in code)


def _level_keys(spellings: list[str]) -> dict[str, str]:
    """The same whatever the letter case, the way that accents are coded, or a final full stop."""
    keys = {
        text: unicodedata.normalize("NFKC", text).casefold().removesuffix(".") for text in spellings
    }
    found = set(keys.values())
    if len(found) == 1:  # Then case is all that tells them apart: AA, Aa and aa.
        return {text: unicodedata.normalize("NFC", text) for text in spellings}
    for in_full in _ABBREVIATIONS:
        if found <= {*in_full, *in_full.values()}:
            return {text: in_full.get(key, key) for text, key in keys.items()}
    return keys
