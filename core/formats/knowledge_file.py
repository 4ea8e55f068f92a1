"""Tetrad's text format for background knowledge."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from core.errors import InputError
from core.files import read_text
from core.graph import Pair
from core.knowledge.constraints import Knowledge, Tier
from core.tables.names import same_names

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_RANK = re.compile(r"(\d+)([*-]*)")
"""`*` forbids arrows within the tier, and `-` lets it cause only the next one."""

Lines = dict[int, list[str]]
"""The words of each line of a section, by the line's number."""


def read_knowledge(path: Path, variables: Collection[str]) -> Knowledge:
    return parse_knowledge(read_text(path, 2**24), variables)


def parse_knowledge(text: str, variables: Collection[str]) -> Knowledge:
    sections = _sections(unicodedata.normalize("NFC", text))
    tiers, skipping = _tiers(sections["addtemporal"], variables)
    required = _arrows(sections["requiredirect"], sections["requiredgroup"], variables)
    forbidden = _arrows(sections["forbiddirect"], sections["forbiddengroup"], variables)
    knowledge = Knowledge(tiers, tuple(required), (*forbidden, *skipping))
    knowledge.check(variables)
    return knowledge


def _sections(text: str) -> dict[str, Lines]:
    sections: dict[str, Lines] = {name: {} for name in _SECTIONS}
    section = ""
    for number, line in enumerate(text.splitlines(), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith(("//", "#")) or words[0].lower() == "/knowledge":
            continue
        if words[0].lower() in _SECTIONS and len(words) == 1:
            section = words[0].lower()
        elif section:
            sections[section][number] = words
        else:
            raise _bad_line(number, words)
    if not section:
        raise InputError("The knowledge has no addtemporal, forbiddirect or requiredirect section.")
    return sections


def _tiers(lines: Lines, variables: Collection[str]) -> tuple[tuple[Tier, ...], list[Pair]]:
    """The tiers in order, and the arrows that would skip one where that is forbidden."""
    names, signs = defaultdict[int, list[str]](list), defaultdict[int, str](str)
    for number, words in lines.items():
        if not (rank := _RANK.fullmatch(words[0])):
            raise _bad_line(number, words)
        names[int(rank[1])] += _expanded(words[1:], variables)
        signs[int(rank[1])] += rank[2]
    ranks = sorted(names)
    skipping = [
        arrow
        for early, late in product(ranks, ranks)
        if "-" in signs[early] and late > early + 1
        for arrow in product(names[early], names[late])
    ]
    return tuple(Tier(tuple(names[k]), "*" in signs[k]) for k in ranks if names[k]), skipping


def _arrows(single: Lines, grouped: Lines, variables: Collection[str]) -> list[Pair]:
    """A single rule is a cause and an effect. A group is a line of causes and one of effects."""
    rules = []
    for number, words in single.items():
        if len(words) != 2:
            raise _bad_line(number, words)
        rules.append((words[:1], words[1:]))
    if len(grouped) % 2:
        raise InputError(f"The group on line {max(grouped)} of the knowledge has no second line.")
    groups = list(grouped.values())
    rules += zip(groups[::2], groups[1::2], strict=True)
    return [
        (a, b)
        for causes, effects in rules
        for a, b in product(_expanded(causes, variables), _expanded(effects, variables))
        if a != b
    ]


def _expanded(words: list[str], variables: Collection[str]) -> list[str]:
    """Names may be written without their spaces, and `*` stands for any text."""
    spelled = same_names(words, variables)
    names = []
    for word in words:
        if "*" in word and word not in variables:
            names += [name for name in variables if fnmatchcase(name, word)] or [word]
        else:
            names.append(spelled.get(word, word))
    return names


def _bad_line(number: int, words: list[str]) -> InputError:
    line = " ".join(words)[:60]
    return InputError(f"Line {number} of the knowledge is not in Tetrad's format: {line}")
