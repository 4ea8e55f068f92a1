"""The pictures that back an estimate up, each with its sentence."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from app.reporting.palette import Palette
from app.reporting.phrases import diagnostics as phrases
from app.reporting.plots import draw_interval, shortened
from app.study import Study
from core.effects import Scale
from core.effects.effect import Effect

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LINES_AN_INCH, _ESTIMATES_AN_INCH = 6.5, 4
_MARGIN = 0.8
"""The inches that an axis and a legend take."""


class Diagnostic(NamedTuple):
    title: str
    plot: Callable[[Effect, Study, Figure, Palette], None]
    sentence: Callable[[Effect, Study], str]


def overlap(effect: Effect, study: Study, figure: Figure, colours: Palette) -> None:
    """One group above the axis and the other below, each as a share of itself."""
    assert effect.diagnostics and effect.diagnostics.balance.overlap
    balance, histogram = effect.diagnostics.balance, effect.diagnostics.balance.overlap
    axes, names = figure.subplots(), phrases.group_names(effect, study)
    shares = 100 * histogram.counts / histogram.counts.sum(axis=1, keepdims=True)
    for group, side, colour in (1, 1, colours.accent), (0, -1, colours.outcome):
        label = shortened(names[group], 34)
        axes.stairs(side * shares[group], histogram.edges, fill=True, color=colour, label=label)
    axes.axhline(0, color=colours.surface, lw=1)
    axes.yaxis.set_major_formatter(lambda share, _: f"{abs(share):g}")
    cause = study.label(study.require_query().x)
    expected = f"Chance of {names[1]}" if balance.split is None else f"Expected {cause}"
    axes.set(xlabel=f"{shortened(expected, 36)}, by what is adjusted for", ylabel="% of the group")
    figure.legend(loc="outside lower center", ncols=2)


def balance(effect: Effect, study: Study, figure: Figure, colours: Palette) -> None:
    """A Love plot, of as many of the least balanced traits as there is room for."""
    assert effect.diagnostics
    found, axes = effect.diagnostics.balance, figure.subplots()
    room = max(4, int(_LINES_AN_INCH * (figure.get_figheight() - _MARGIN)))
    known = (trait for trait in found.traits if not np.isnan(trait.before))
    traits = sorted(known, key=lambda each: max(abs(each.before), abs(each.after or 0)))[-room:]
    places = range(len(traits))
    axes.axvspan(-phrases.BALANCED, phrases.BALANCED, color=colours.window, lw=0)
    axes.axvline(0, color=colours.border, lw=1)
    before = [trait.before for trait in traits]
    axes.plot(before, places, "o", mfc="none", color=colours.outcome, label="Before")
    if found.overlap:
        after = np.array([trait.after for trait in traits])
        axes.plot(after, places, "o", color=colours.accent, label="After adjustment")
    axes.set_yticks(places, [shortened(phrases.trait_name(t, study), 24) for t in traits])
    some = (
        f", largest {len(traits)} of {len(found.traits)}" if len(traits) < len(found.traits) else ""
    )
    axes.set(xlabel=phrases.imbalance_name(found) + some, ylim=(-0.7, len(traits) - 0.3))
    figure.legend(loc="outside lower center", ncols=2)


def sensitivity(effect: Effect, study: Study, figure: Figure, colours: Palette) -> None:
    """The confounders that would explain the effect away, beside the strongest measured ones."""
    assert effect.diagnostics
    found, axes = effect.diagnostics.sensitivity, figure.subplots()
    robustness = 100 * found.robustness
    marks = [(100 * each.cause, 100 * each.outcome) for each in found.benchmarks]
    right, top = np.clip(1.25 * np.max([(2 * robustness,) * 2, *marks], axis=0), 1, 100)
    cause = np.linspace(0, right, 400)[1:]
    outcome = 100 * found.strength**2 * (100 - cause) / cause
    axes.fill_between(
        cause, outcome.clip(max=top), top, color=colours.outcome_soft, label="Explains it away"
    )
    axes.plot(cause, outcome, color=colours.outcome)
    label = f"Robustness value, {phrases.share(found.robustness)}"
    axes.plot(robustness, robustness, "o", color=colours.outcome, label=label, clip_on=False)
    for each, mark, marker in zip(found.benchmarks, marks, "Ds^", strict=False):
        label = f"As strong as {shortened(study.label(each.column), 18)}"
        label += f" and {len(each.along_with)} more" if each.along_with else ""
        axes.plot(*mark, marker, color=colours.accent, label=label, clip_on=False)
    axes.set(xlim=(0, right), xlabel="% of the cause that a hidden cause explains")
    axes.set(ylim=(0, top), ylabel="% of the outcome")
    figure.legend(loc="outside lower center", ncols=3 if figure.get_figwidth() > 6 else 2)


def forest(effect: Effect, study: Study, figure: Figure, colours: Palette) -> None:
    axes, lines = figure.subplots(), phrases.comparisons(effect, study)
    for place, (_, estimate) in enumerate(lines):
        if estimate:
            draw_interval(axes, place, estimate.value, estimate.interval, colours.accent, "o")
    ratio = effect.outcome.scale is not Scale.DIFFERENCE
    if ratio:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "235" else "")
    axes.axvline(1 if ratio else 0, color=colours.muted, lw=1, zorder=0)
    if effect.subgroups:
        axes.axvline(effect.estimate, color=colours.accent, ls=":", lw=1, label="All together")
        figure.legend(loc="outside lower center")
    letters = int(6 * figure.get_figwidth())
    axes.set_yticks(range(len(lines)), [shortened(name, letters) for name, _ in lines])
    axes.set(ylim=(len(lines) - 0.4, -0.6), xlabel=f"{phrases.measure(effect)}, 95% interval")


GROUPS = Diagnostic("By group", forest, phrases.comparison_sentence)
OVERLAP = Diagnostic("Overlap", overlap, phrases.overlap_sentence)
BALANCE = Diagnostic("Balance", balance, phrases.balance_sentence)
SENSITIVITY = Diagnostic("Sensitivity", sensitivity, phrases.sensitivity_sentence)
DIAGNOSTICS = GROUPS, OVERLAP, BALANCE, SENSITIVITY


def diagnostics_of(effect: Effect | None) -> list[Diagnostic]:
    """Those that have something to show."""
    if effect is None:
        return []
    found = effect.diagnostics
    has = {
        GROUPS: effect.arms or effect.subgroups,
        OVERLAP: found and found.balance.traits and found.balance.overlap,
        BALANCE: found and found.balance.traits,
        SENSITIVITY: found,
    }
    return [each for each in DIAGNOSTICS if has[each]]


def height_on_paper(view: Diagnostic, effect: Effect, study: Study) -> float:
    """In inches. A list of lines gets room for each, up to a third of a page or so."""
    if view is GROUPS:
        return _MARGIN + len(phrases.comparisons(effect, study)) / _ESTIMATES_AN_INCH
    if view is BALANCE and effect.diagnostics:
        return min(_MARGIN + (len(effect.diagnostics.balance.traits) + 1) / _LINES_AN_INCH, 4)
    return 2.5
