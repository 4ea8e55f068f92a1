"""The figures that judge a graph: a failed test, and the routes to an effect side by side."""

import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np

from app.reporting.palette import Palette
from app.reporting.phrases.diagnostics import measure
from app.reporting.phrases.estimands import estimand_name
from app.reporting.plots import draw_interval, shortened
from app.study import Study
from core.effects.effect import Z_95, Effect
from core.independence import IndependenceTest
from core.tables import Kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def failed_test(test: IndependenceTest, study: Study, figure: Figure, colours: Palette) -> None:
    """What the given variables leave of the later one, along the earlier one."""
    axes, table = figure.subplots(), study.require_table()
    a, b = table[test.claim.a], table[test.claim.b]
    values = [each.value for each in test.profile]
    places = values if a.kind is Kind.CONTINUOUS else list(range(len(values)))
    means = [each.mean for each in test.profile]
    margins = [Z_95 * each.error for each in test.profile]
    axes.axhline(0, color=colours.muted, ls="--", lw=1.3, label="If the graph were right")
    axes.errorbar(places, means, margins, fmt="o", color=colours.warning, label="In the table")
    if a.kind is not Kind.CONTINUOUS:
        axes.set_xticks(places, [shortened(a.wording(value), 10) for value in values])
        axes.set_xlim(-0.5, len(places) - 0.5)
    shown = b.title if test.level is None else f"Share with {b.title} = {b.wording(test.level)}"
    beyond = "beyond what is expected" if test.claim.given else "from its average"
    letters = int(9 * figure.get_figheight())
    axes.set(
        xlabel=shortened(a.title, 40),
        ylabel=textwrap.fill(f"{shortened(shown, 2 * letters)}, {beyond}", letters),
    )
    figure.legend(loc="outside lower center", ncols=2)


def routes(effects: tuple[Effect, ...], study: Study, figure: Figure, colours: Palette) -> None:
    """The one in use comes first. An interval without ends runs off both sides."""
    axes = figure.subplots()
    ends = [
        end for each in effects for end in (each.estimate, *each.interval) if math.isfinite(end)
    ]
    margin = 0.1 * np.ptp(ends) or 1
    limits = min(ends) - margin, max(ends) + margin
    for height, effect in enumerate(effects):
        low, high = np.clip(effect.interval, *limits)
        colour = colours.muted if height else colours.accent
        draw_interval(axes, height, effect.estimate, (low, high), colour, "o")
    axes.axvline(effects[0].outcome.scale.none, color=colours.border, lw=1, zorder=0)
    names = (shortened(estimand_name(each.estimand, study.label), 48) for each in effects)
    axes.set_yticks(range(len(effects)), [textwrap.fill(name, 26) for name in names])
    axes.set(
        xlim=limits,
        ylim=(len(effects) - 0.4, -0.6),
        xlabel=f"{measure(effects[0])}, with 95% intervals",
    )
