"""Which categories have an order, such as low, medium and high, or "1-2", "3-5" and "6+"."""

import re
from collections.abc import Sequence

_SCALES = (
    "none < very low < low < medium low < medium|mid|middle|moderate|average|normal|intermediate"
    " < medium high < high < very high",
    "never < almost never|very rarely < rarely|seldom < occasionally < sometimes"
    " < often|frequently < very often|usually|most of the time < almost always < always",
    "never < yearly < monthly < weekly < daily",
    "none|absent|no|normal < minimal < mild|slight < moderate < severe < very severe"
    " < critical|extreme",
    "strongly disagree < disagree < somewhat disagree|slightly disagree"
    " < neutral|neither|neither agree nor disagree|undecided < somewhat agree|slightly agree"
    " < agree < strongly agree",
    "very dissatisfied < dissatisfied < somewhat dissatisfied"
    " < neutral|neither satisfied nor dissatisfied < somewhat satisfied < satisfied"
    " < very satisfied",
    "very unlikely < unlikely < neutral < likely < very likely",
    "very poor|very bad < poor|bad < fair|average|ok < good < very good < excellent",
    "not at all < slightly|a little < somewhat|moderately < quite a bit < very|very much|a lot"
    " < extremely",
    "much worse < worse < same|unchanged|no change < better|improved < much better",
    "very small < small < medium < large < very large",
    "underweight < normal < overweight < obese",
    "none < primary < secondary < tertiary",
)
_RANKS = [
    {word: rank for rank, step in enumerate(scale.split(" < ")) for word in step.split("|")}
    for scale in _SCALES
]
_NUMBER = r"\d+(?:[.,]\d+)?"
_BELOW = r"<=?|≤|under|below|less than|up to"
_ABOVE = r">=?|≥|over|above|more than"
_BAND = re.compile(
    rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))? ?[\[(]?(?P<start>{_NUMBER})"
    rf"(?P<end> ?(?:-|–|to|, ) ?{_NUMBER}[\])]?|\+| or more| and over)? ?(?P<unit>[^\d]*)"
)
_STEP = re.compile(r"(?P<word>stage|grade|level|class|decile|quartile|quintile|tertile|q) ?(\w+)")
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi")


def natural_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from least to most, or None if nothing in their wording orders them."""
    words = [re.sub(r"[\s_]+", " ", level.casefold()) for level in levels]
    for ranks in _on_a_scale(words), _as_bands(words), _as_steps(words):
        if ranks and len(set(ranks)) == len(levels):
            return [level for _, level in sorted(zip(ranks, levels, strict=True))]
    return None


def _on_a_scale(words: list[str]) -> list[tuple[float, ...]]:
    scale = next((ranks for ranks in _RANKS if ranks.keys() >= set(words)), None)
    return [(scale[word],) for word in words] if scale else []


def _as_bands(words: list[str]) -> list[tuple[float, ...]]:
    """Amounts and ranges in one unit: "<18", "18-64" and "65+", or "5 mg" and "10 mg"."""
    ranks: list[tuple[float, ...]] = []
    units = set()
    for word in words:
        if not (band := _BAND.fullmatch("0" if word == "none" else word)):
            return []
        side = -1 if band["below"] else int(bool(band["above"] or band["end"]))
        ranks.append((float(band["start"].replace(",", ".")), side))
        units.add(band["unit"].removesuffix("s"))
    return ranks if len(units - {""}) <= 1 else []


def _as_steps(words: list[str]) -> list[tuple[float, ...]]:
    """Numbered steps, as "Stage II" and "Decile 3" are and "Market 3" is not."""
    numbers = [step[2] if (step := _STEP.fullmatch(word)) else word for word in words]
    if set(numbers) <= set(_ROMAN):
        return [(_ROMAN.index(number),) for number in numbers]
    return [(int(number),) for number in numbers] if all(map(str.isdecimal, numbers)) else []
