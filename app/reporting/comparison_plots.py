"""The two methods over the course of an interview: the user's own, or many simulated ones."""

from typing import TYPE_CHECKING, Any

import numpy as np

from agfn.posterior.results import Strategy
from app.methods.retrospect import Snapshot
from app.methods.trial import OF_THE_EFFECT, Arm, Baseline, Measure, Trial
from app.reporting.palette import Palette
from app.reporting.phrases.trial import ARMS
from app.study import Workspace

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PARTS = Measure.MISSING, Measure.EXTRA, Measure.TURNED
_BAND: dict[str, Any] = {"alpha": 0.14, "lw": 0}


def trial_curves(trial: Trial, figure: Figure, colours: Palette) -> None:
    """The wrong pairs, with their three kinds beside them and any effect's measures below."""
    layout = [[Measure.WRONG, Measure.WRONG, part] for part in _PARTS]
    heights = [1.0] * len(_PARTS)
    if trial.setting.query:
        layout, heights = [*layout, [*OF_THE_EFFECT]], [*heights, 1.4]
    grid: dict[Any, Axes] = figure.subplot_mosaic(layout, sharex=True, height_ratios=heights)  # type: ignore[arg-type]
    judgements = np.arange(trial.terms.judgements + 1)
    for arm, curves in trial.curves.items():
        style = _style(arm, colours)
        for measure, (mean, low, high) in curves.items():
            name = ARMS[arm] if measure is Measure.WRONG else None
            grid[measure].plot(judgements, mean, label=name, **style)
            if isinstance(arm, Workspace):  # More bands than two can't be told apart.
                grid[measure].fill_between(judgements, low, high, color=style["color"], **_BAND)
    for measure, axes in grid.items():
        axes.set_title(measure.capitalize(), loc="left", fontsize=9)
        # The intervals of the first few runs are so wide that they would flatten the curves.
        means = np.nan_to_num(
            [each[measure][0] for each in trial.curves.values() if measure in each]
        )
        axes.set(xlim=(0, judgements[-1]), ylim=(0, 1.3 * means.max() or 1))
        axes.locator_params("x", integer=True)
        axes.set_xlabel("Judgements" if measure in layout[-1] else "")
    grid[Measure.WRONG].tick_params(labelbottom=True)
    grid[Measure.TURNED].tick_params(labelbottom=True)
    if trial.setting.query:
        grid[Measure.COVERAGE].axhline(0.95, color=colours.muted, lw=0.8, zorder=0)
        grid[Measure.COVERAGE].set_ylim(0, 1.05)
    figure.legend(loc="outside lower center", ncols=min(len(trial.curves), 4))
    figure.suptitle(
        f"{trial.setting.title}: a simulated expert who is right {trial.terms.accuracy:.0%} of the "
        f"time. Means of {trial.runs} runs, with 95% intervals",
        fontsize=9,
        wrap=True,
    )


def own_course(steps: tuple[Snapshot, ...], figure: Figure, colours: Palette) -> None:
    answers = [step.answers for step in steps]
    held = {workspace: [step.methods[workspace] for step in steps] for workspace in Workspace}
    scored = held[Workspace.BAYESIAN][0].mistakes is not None
    effects = any(each.effect for course in held.values() for each in course)
    graphs, *below = figure.subplots(1 + effects, sharex=True, squeeze=False)[:, 0]
    for workspace, course in held.items():
        style = _style(workspace, colours) | {"marker": "."}
        counts = [each.mistakes.wrong if each.mistakes else each.links for each in course]
        graphs.plot(answers, counts, label=ARMS[workspace], **style)
        for axes in below:
            rows = [(e.value, *e.interval) if (e := x.effect) else (np.nan,) * 3 for x in course]
            value, low, high = np.transpose(rows)
            axes.plot(answers, value, **style)
            axes.fill_between(answers, low, high, color=style["color"], **_BAND)
            axes.set_title("The effect, by a quick regression", loc="left", fontsize=9)
    differences = [step.differences for step in steps]
    graphs.plot(answers, differences, ".:", color=colours.warning, label="They differ")
    graphs.set_title("Wrong pairs" if scored else "Links", loc="left", fontsize=9)
    graphs.set_ylim(bottom=0)
    graphs.locator_params(integer=True)
    (graphs, *below)[-1].set_xlabel("Answers")
    figure.legend(loc="outside lower center", ncols=3)


def _style(arm: Arm, colours: Palette) -> dict[str, Any]:
    """The lines differ in their dashes too, for print in grey."""
    styles: dict[Arm, tuple[str, Any]] = {
        Workspace.DETERMINISTIC: (colours.accent, "-"),
        Workspace.BAYESIAN: (colours.hidden, (0, (6, 1.5))),
        Strategy.QUERY_AIMED: (colours.warning, "-."),
        Strategy.INFORMATION_GAIN: (colours.text, "-."),
        Strategy.CROSS_ENTROPY: (colours.expert, "-."),
        Strategy.RANDOM: (colours.outcome, (0, (3, 2))),
        Baseline.ANSWERS_ALONE: (colours.muted, ":"),
    }
    colour, dashes = styles[arm]
    return {"color": colour, "ls": dashes, "lw": 2 if isinstance(arm, Workspace) else 1.2}
