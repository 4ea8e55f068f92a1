"""Every figure. A plot is a function that draws on a blank figure, and `render` makes it a file."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from agfn.sampling.draws import Draws
from app.methods.bayesian import Posterior
from app.methods.comparison import Comparison
from app.reporting.palette import LIGHT, Palette
from app.reporting.phrases.effect import contrast_of, outcome, value_of
from app.reporting.phrases.estimands import rival_name
from app.reporting.phrases.wording import percent
from app.study import Study
from core.effects import Scale, TimeToEvent
from core.effects.effect import Curve
from core.effects.options import event_of
from core.interview.fits import Fits
from core.interview.summary import Summary
from core.knowledge.answers import Relation
from core.progress import Progress, silent
from core.regression.encoding import indicator
from core.tables import Kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Plot = Callable[["Figure", Palette], None]
KINDS = ("png", "svg", "pdf")
_EFFECT_AXIS = {
    Scale.DIFFERENCE: "Change in the outcome",
    Scale.RATIO: "Ratio of the outcomes",
    Scale.ODDS: "Odds ratio",
}
_MOST_NAMED_CURVES = 4


@dataclass(frozen=True)
class Paper:
    kind: str = "png"
    inches: tuple[float, float] = (7, 4.2)
    dpi: float = 150
    palette: Palette = LIGHT


def render(plot: Plot, paper: Paper, progress: Progress = silent) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    colours = paper.palette
    style: dict[Any, Any] = {
        "text.parse_math": False,  # A name may hold dollar signs.
        "font.size": 9,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": colours.border,
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), colours.surface),
        **dict.fromkeys(("text.color", "axes.labelcolor"), colours.text),
        **dict.fromkeys(("xtick.color", "ytick.color"), colours.muted),
    }
    # It warns of missing glyphs and of cramped sizes, which the user can see for themselves.
    with (
        matplotlib.rc_context(style),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        figure, file = Figure(paper.inches, layout="constrained"), io.BytesIO()
        plot(figure, colours)
        figure.savefig(file, format=paper.kind, dpi=paper.dpi)
    return file.getvalue()


def effect_curves(fits: Fits, study: Study, figure: Figure, colours: Palette) -> None:
    over_time = fits.effects and fits.effects[0].survival
    (_survival_curves if over_time else _dose_curves)(fits, study, figure, colours)


def _survival_curves(fits: Fits, study: Study, figure: Figure, colours: Palette) -> None:
    """Adjusted, at both ends of the contrast, beside Kaplan and Meier's."""
    effect, axes = fits.effects[0], figure.subplots()
    x = study.require_table()[study.require_query().x]
    curves, plain = effect.survival, fits.unadjusted and fits.unadjusted.survival
    assert curves and effect.contrast and isinstance(effect.outcome, TimeToEvent)
    for end, (colour, style) in enumerate([(colours.outcome, "-."), (colours.accent, "-")]):
        name = shortened(f"{x.title} = {value_of(x, effect.contrast[end])}", 28)
        axes.plot(curves.times, 100 * curves.shares[end], color=colour, ls=style, lw=2, label=name)
        band = 100 * curves.low[end], 100 * curves.high[end]
        axes.fill_between(curves.times, *band, color=colour, alpha=0.16, lw=0)
        if plain and effect.estimand.uses:
            name = "Unadjusted" * end
            axes.plot(plain.times, 100 * plain.shares[end], ":", color=colour, lw=1.2, label=name)
    axes.set(xlabel=shortened(study.label(effect.outcome.time), 34), ylabel="% event-free")
    axes.set_xlim(0, curves.times[-1])
    figure.legend(loc="outside lower center", ncols=3)


def _dose_curves(fits: Fits, study: Study, figure: Figure, colours: Palette) -> None:
    """The back-door partial dependence plot, or one curve for each parent set that remains."""
    axes, (x, y) = (
        figure.subplots(),
        (study.require_table()[name] for name in study.require_query()),
    )
    discrete = x.kind is not Kind.CONTINUOUS
    shades = [colours.accent, colours.outcome, colours.expert, colours.hidden]
    event = event_of(y, study.options)
    plain = fits.unadjusted and fits.unadjusted.curve

    def draw(curve: Curve, shift: float, band: bool, marker: str, **style: Any) -> None:
        band = band and bool(np.isfinite(curve.high).all())  # A weak instrument's has no ends.
        if discrete:
            places = np.arange(len(curve.points))
            margins = [curve.means - curve.low, curve.high - curve.means] if band else None
            style.update(ls="none", marker=marker)
            axes.errorbar(places + shift, curve.means, margins, **style)
            axes.set_xticks(places, [shortened(x.wording(point)) for point in curve.points])
            axes.set_xlim(-0.5, len(places) - 0.5)
        else:
            axes.plot(curve.points, curve.means, **style)
            if band:
                axes.fill_between(
                    curve.points, curve.low, curve.high, color=style["color"], alpha=0.16, lw=0
                )

    for k, effect in enumerate(fits.effects):
        named, colour = k < _MOST_NAMED_CURVES, shades[k % len(shades)]
        if effect.curve:
            name = shortened(rival_name(effect.estimand, fits.effects[0].estimand, study.label), 50)
            style = ["-", "-.", (0, (5, 1))][k % 3]
            draw(
                effect.curve,
                0.06 * (k % 5),
                named,
                "osD^"[k % len(shades)],
                color=colour,
                lw=2,
                ls=style,
                label=name if named else "",
            )
        else:
            level = np.nanmean(y.values if event is None else indicator(y, event))
            axes.axhline(level, color=colour, lw=2, ls=":", label="No effect, by the graph")
    if plain:
        draw(plain, -0.1, False, "x", color=colours.muted, ls="--", lw=1.3, label="Unadjusted")
    for end in () if discrete else contrast_of(study):
        axes.axvline(end, color=colours.border, lw=1, zorder=0)
    # Upright, the outcome's name would not fit beside a low plot.
    axes.set_title(shortened(outcome(study), 60), loc="left", fontsize=9)
    axes.set_xlabel(f"{shortened(x.title, 34)}, if it were set")
    if fits.effects:
        short = all(len(text) < 28 for text in axes.get_legend_handles_labels()[1])
        figure.legend(
            loc="outside lower center", ncols=2 if short or figure.get_figwidth() > 6 else 1
        )


def effect_distribution(effect: Summary, figure: Figure, colours: Palette) -> None:
    axes, nonzero = figure.subplots(), effect.sizes
    none, tallest = 100 * effect.none, 100
    null = effect.scale.none
    if len(nonzero):
        low, high = np.quantile(nonzero, [0.002, 0.998])
        shares = np.full(len(nonzero), 100 / len(effect.draws))
        span = min(low, null), max(high, null)
        tallest = np.max(
            axes.hist(nonzero, 45, range=span, weights=shares, color=colours.accent)[0]
        )
    if none >= 0.5:
        # At its full height it would flatten all the rest, so it may end in an arrow instead.
        height, text = min(none, 2 * tallest), f"No effect at all: {percent(none / 100)}"
        axes.plot([null, null], [0, height], color=colours.outcome, lw=3, label=text)
        axes.plot(null, height, "^" if height < none else "", color=colours.outcome, ms=8)
    axes.axvline(effect.mean, color=colours.text, ls="--", lw=1, label="Mean")
    axes.set(xlabel=_EFFECT_AXIS[effect.scale], ylabel="Chance, %")
    axes.set_ylim(bottom=0)
    figure.legend(loc="outside lower center", ncols=2)


def both_effects(both: Comparison, figure: Figure, colours: Palette) -> None:
    axes, estimates, effect = figure.subplots(), both.estimates, both.posterior.effect
    for k, each in enumerate(estimates):
        draw_interval(
            axes,
            1 + 0.5 * ((k + 0.5) / len(estimates) - 0.5),
            each.estimate,
            each.interval,
            colours.accent,
            "o",
        )
    if effect and effect.known:
        draw_interval(axes, 0, effect.mean, effect.interval, colours.hidden, "D")
    scale = both.posterior.options.outcome.scale
    axes.axvline(scale.none, color=colours.muted, lw=1, zorder=0)
    axes.set_yticks([1, 0], ["Deterministic", "Bayesian"])
    axes.locator_params("x", nbins=5)
    axes.set(ylim=(-0.6, 1.6), xlabel=f"{_EFFECT_AXIS[scale]}, with 95% intervals")


def probability_matrix(
    posterior: Posterior, study: Study, figure: Figure, colours: Palette
) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    size = len(posterior.nodes)
    names = [shortened(study.label(name), 14) for name in posterior.nodes]
    panels = {
        "Row causes column": (Relation.FORWARD, colours.accent),
        "Hidden common cause": (Relation.HIDDEN, colours.hidden),
    }
    wide = figure.get_figwidth() > figure.get_figheight()
    grid = figure.subplots(*((1, 2) if wide else (2, 1)), sharey=wide, sharex=not wide)
    room = max(figure.get_size_inches()) * 24 / size
    for axes, (title, (relation, colour)) in zip(grid, panels.items(), strict=True):
        shades = LinearSegmentedColormap.from_list("", [colours.window, colour])
        chances = posterior.probabilities[..., relation]
        axes.imshow(chances, cmap=shades, vmin=0, vmax=1, aspect="auto")
        axes.set_title(title, fontsize=9)
        axes.set_xticks(range(size), names, rotation=90, fontsize=min(8, room))
        axes.set_yticks(range(size), names, fontsize=min(8, room))
        for a, b in np.argwhere(chances >= 0.05) if room > 9 else ():
            ink = colours.on_accent if chances[a, b] > 0.6 else colours.text
            axes.text(
                b, a, f"{100 * chances[a, b]:.0f}", ha="center", va="center", fontsize=7, color=ink
            )


def training_curve(sampler: Draws, figure: Figure, colours: Palette) -> None:
    seconds, loss, gap = sampler.curve.T
    panels = [("Gap between the two runs", gap, colours.accent)]
    if not np.isnan(loss).all():
        panels.append(("The policy's loss", loss, colours.hidden))
    grid = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, values, colour) in zip(grid, panels, strict=True):
        axes.plot(seconds, values, ".-", color=colour)
        axes.set_title(title, fontsize=9)
        axes.set(xlabel="Seconds", xlim=0, ylim=0)


def draw_interval(
    axes: Axes, height: float, centre: float, ends: tuple[float, float], colour: str, marker: str
) -> None:
    if not np.isfinite(ends).all():  # A weak instrument's interval has no ends.
        axes.axhline(height, color=colour, lw=2.5, ls=":")
    axes.plot(ends, [height, height], color=colour, lw=2.5, solid_capstyle="round")
    axes.plot(centre, height, marker, color=colour, ms=7)


def shortened(text: str, most: int = 16) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
