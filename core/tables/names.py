"""Telling when two spellings are the name of one column."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable


def same_names(names: Iterable[str], columns: Collection[str]) -> dict[str, str]:
    """The one column that each name spells, but for letter case, spaces and punctuation."""
    by_key = defaultdict(list)
    for column in columns:
        by_key[name_key(column)].append(column)
    found = {name: by_key[name_key(name)] for name in names if name not in columns}
    return {name: matches[0] for name, matches in found.items() if len(matches) == 1}


def name_key(name: str) -> str:
    return re.sub(r"[\s_.,;()\[\]-]", "", unicodedata.normalize("NFC", name).casefold())
