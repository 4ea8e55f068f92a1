"""Tetrad's text format for background knowledge."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from core.errors import InputError
from core.files import read_text
from core.graph import Pair
from core.knowledge.constraints import Knowledge, Tier
from core.tables.names import same_names

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect")


def read_knowledge(path: Path, variables: Collection[str]) -> Knowledge:
    return parse_knowledge(read_text(path, 2**24), variables)


def parse_knowledge(text: str, variables: Collection[str]) -> Knowledge:
    def meant(word: str) -> list[str]:
        """Names are written without spaces, and `*` stands for any text."""
        if "*" in word and word not in variables:
            return [name for name in variables if fnmatchcase(name, word)] or [word]
        return [same_names([word], variables).get(word, word)]

    tiers: dict[int, Tier] = {}
    arrows: dict[str, list[Pair]] = {"forbiddirect": [], "requiredirect": []}
    section = ""
    for number, line in enumerate(text.splitlines(), 1):
        words = line.replace(",", " ").split()
        if not words or words[0].startswith(("//", "#")) or words[0].lower() == "/knowledge":
            continue
        if words[0].lower() in _SECTIONS and len(words) == 1:
            section = words[0].lower()
        elif section == "addtemporal" and words[0].removesuffix("*").isdecimal():
            rank = int(words[0].removesuffix("*"))
            before = tiers.get(rank, Tier(()))
            names = (name for word in words[1:] for name in meant(word))
            tiers[rank] = Tier((*before.names, *names), before.closed or words[0].endswith("*"))
        elif section in arrows and len(words) == 2:
            arrows[section] += [(a, b) for a, b in product(*map(meant, words)) if a != b]
        else:
            raise InputError(
                f"Line {number} of the knowledge is not in Tetrad's format: {line[:60]}"
            )
    if not section:
        raise InputError("The knowledge has no addtemporal, forbiddirect or requiredirect section.")
    ordered = tuple(tiers[rank] for rank in sorted(tiers) if tiers[rank].names)
    knowledge = Knowledge(ordered, tuple(arrows["requiredirect"]), tuple(arrows["forbiddirect"]))
    knowledge.check(variables)
    return knowledge
