"""The bands that are drawn behind a graph: the stages of its timeline, from the top down."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.study import Study
from core.graph import Point
from core.knowledge.timeline import INPUT, OUTPUT

GUTTER = 62
"""The room at the left for the bands' titles, where no link can cross them."""


class Lane(NamedTuple):
    title: str
    names: tuple[str, ...]


class Band(NamedTuple):
    title: str
    top: float
    bottom: float
    """These are the heights of its first and last rows."""


def lanes_of(study: Study) -> tuple[Lane, ...]:
    """The timeline's stages, or else the tiers, or else what came before and after the cause."""
    if timeline := study.timeline:
        stages, ends = sorted(set(timeline.values())), {INPUT: "Inputs", OUTPUT: "Outputs"}
        return tuple(
            Lane(
                ends.get(stage, f"Stage {stage:g}"),
                tuple(n for n in timeline if timeline[n] == stage),
            )
            for stage in stages
        )
    if tiers := study.knowledge.tiers:
        return tuple(Lane(f"Tier {number}", tier.names) for number, tier in enumerate(tiers, 1))
    if not study.query:
        return ()
    x, order = study.query.x, study.constraints.order
    before, after = {a for a, b in order if b == x}, {b for a, b in order if a == x}
    return (
        Lane(f"Before {study.label(x)}", tuple(sorted(before - after))),
        Lane(f"After {study.label(x)}", tuple(sorted(after - before))),
    )


def bands(lanes: Sequence[Lane], places: Mapping[str, Point]) -> list[Band]:
    """Where the lanes lie. Those that share a row, for lack of room, share a band."""
    groups: list[list[Band]] = []
    for title, names in lanes:
        if heights := [places[name][1] for name in names if name in places]:
            group = [Band(title, min(heights), max(heights))]
            while groups and _joined(groups[-1]).bottom >= _joined(group).top:
                group = groups.pop() + group
            groups.append(group)
    return list(map(_joined, groups))


def _joined(group: list[Band]) -> Band:
    titles, tops, bottoms = zip(*group, strict=True)
    return Band(" to ".join(dict.fromkeys((titles[0], titles[-1]))), min(tops), max(bottoms))
