"""Which categories have an order, such as low, medium and high, or "1-2", "3-5" and "6+"."""

import re
from collections.abc import Sequence

_SCALES = (
    "none < very low < low < medium low < medium|mid|middle|moderate|average|normal|intermediate"
    " < medium high < high < very high",
    "never < almost never|very rarely < rarely|seldom < occasionally < sometimes"
    " < about half the time|half the time < often|frequently"
    " < very often|very frequently|usually|most of the time < almost always"
    " < always|all the time|all of the time",
    "none of the time < a little of the time < some of the time < most of the time"
    " < all of the time",
    "not at all < several days < more than half the days < nearly every day",
    "definitely not < probably not < might or might not|maybe < probably yes|probably"
    " < definitely yes|definitely",
    "none|absent|no|normal < minimal < mild|slight < moderate < severe < very severe"
    " < critical|extreme",
    "disagree < agree",
    "dissatisfied < satisfied",
    "unlikely < likely",
    "unchecked|unticked|not selected|not checked < checked|ticked|selected",
    "none at all < a little < a moderate amount < a lot < a great deal",
    "rare < medium rare < medium < medium well < well|well done",
    "terrible|very poor|very bad < poor|bad < fair|average|ok < good < very good < excellent",
    "not at all < slightly|a little < somewhat|moderately < quite a bit < very|very much|a lot"
    " < extremely",
    "much worse < worse < same|unchanged|no change < better|improved < much better",
    "very small < small < medium < large < very large",
    "underweight < normal < overweight < obese",
    "none < primary < secondary < tertiary",
)
_ADVERBS = (
    "not at all < not < not very|not so|not too < neutral < slightly|a little|a bit|mildly"
    " < somewhat|partly|partially|tend to < moderately|fairly|rather < mostly|quite < "
    " < very|strongly|highly|much < extremely|completely|totally|entirely"
)
"""How strong each makes an adjective. The empty step is the adjective alone."""
*_RANKS, _DEGREES = (
    {word: rank for rank, step in enumerate(scale.split(" < ")) for word in step.split("|")}
    for scale in (*_SCALES, _ADVERBS)
)
_ADVERB = re.compile(f"(?:({'|'.join(sorted(filter(None, _DEGREES), key=len)[::-1])}) )?(.+)")
_NEUTRAL = re.compile(r"neutral|neither.*|undecided|unsure|not sure|about the same")
_OPPOSITES = {
    "bad": "good",
    "poor": "good",
    "worse": "better",
    "difficult": "easy",
    "negative": "positive",
    "oppose": "support",
    "false": "true",
}
_PERIODS = {"day": 1, "week": 7, "month": 30, "year": 365}
_ADVERBS_OF_TIME = {
    "daily": "once a day",
    "weekly": "once a week",
    "monthly": "once a month",
    "yearly": "once a year",
    "annually": "once a year",
    "never": "0 times a year",
}
_TIMES = {"once": 1, "twice": 2, "once or twice": 1.5, "a few": 3, "several": 3.5, "every": 1}
_RATE = re.compile(
    r"(?:(?P<less>less(?: often)? than|almost|nearly)|(?P<more>more than)|about|at least)? ?"
    rf"(?P<times>{'|'.join(_TIMES)}|\d+)(?: ?(?:-|–|to|or) ?\d+|\+| or more)?(?: times?| days?)?"
    rf"(?: a| per| each)? (?P<period>{'|'.join(_PERIODS)})(?: or more| or less)?"
)
_NUMBERED = re.compile(r"(\d+)(?: ?[-–=:.)]? \(?(\D+?)\)?)?")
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
    for rule in _on_a_scale, _by_degree, _as_rates, _as_bands, _as_steps, _as_numbered:
        if (ranks := rule(words)) and len(set(ranks)) == len(levels):
            return [level for _, level in sorted(zip(ranks, levels, strict=True))]
    return None


def _on_a_scale(words: list[str]) -> list[tuple[float, ...]]:
    scale = next((ranks for ranks in _RANKS if ranks.keys() >= set(words)), None)
    return [(scale[word],) for word in words] if scale else []


def _by_degree(words: list[str]) -> list[tuple[float, ...]]:
    """One adjective, or two opposites, in degrees: "very unlikely", "somewhat likely"."""
    parts = {
        w: m.groups("") for w in words if not _NEUTRAL.fullmatch(w) and (m := _ADVERB.match(w))
    }
    signs = {}
    for _, adjective in parts.values():
        positive = _OPPOSITES.get(adjective) or re.sub("^(dis|un|in|im|ir)", "", adjective)
        paired = any(positive == other for _, other in parts.values())
        negative = positive != adjective and (paired or adjective.startswith("dis"))
        signs[adjective] = (-1, positive) if negative else (1, adjective)
    # "Employed", "unemployed" and "not employed" have no degrees, and are no scale.
    graded = any(adverb not in ("", "not") for adverb, _ in parts.values())
    if len({stem for _, stem in signs.values()}) != 1 or not (graded or len(parts) < len(words)):
        return []
    ranks = {
        word: signs[adjective][0] * (_DEGREES[adverb] - _DEGREES["neutral"])
        for word, (adverb, adjective) in parts.items()
    }
    return [(ranks.get(word, 0),) for word in words]


def _as_rates(words: list[str]) -> list[tuple[float, ...]]:
    """Frequencies, in times a day: "never", "once a month", "2-3 times a week", "daily"."""
    ranks: list[tuple[float, ...]] = []
    for word in words:
        spelled = " ".join(_ADVERBS_OF_TIME.get(part, part) for part in word.split())
        if not (rate := _RATE.fullmatch(spelled)):
            return []
        times = _TIMES.get(rate["times"]) or int(rate["times"])
        ranks.append((times / _PERIODS[rate["period"]], bool(rate["more"]) - bool(rate["less"])))
    return ranks


def _as_numbered(words: list[str]) -> list[tuple[float, ...]]:
    """A numbered scale: "1 - Not at all", "2", "3 - Very". But "1 = Oslo, 2 = Bern" is a list."""
    points = [point for word in words if (point := _NUMBERED.fullmatch(word))]
    labels = [point[2] for point in points if point[2]]
    if len(points) < len(words) or not (len(labels) < len(words) or natural_order(labels)):
        return []
    return [(int(point[1]),) for point in points]


def _as_bands(words: list[str]) -> list[tuple[float, ...]]:
    """Amounts and ranges in one unit: "<18", "18-64" and "65+", or "5 mg" and "10 mg"."""
    ranks: list[tuple[float, ...]] = []
    units = set()
    for word in words:
        digits = re.sub(r"[$€£]|(?<=\d),(?=\d{3}\b)", "", word)
        if not (band := _BAND.fullmatch("0" if word == "none" else digits)):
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
