"""From a graph and a table to the effect, or to its bounds while the graph is still open."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from core.effects.estimate import Effect, estimate
from core.effects.options import Contrast, EffectOptions, Estimator, Population, default_contrast
from core.effects.problem import Unsupported
from core.errors import listed
from core.graph import Graph
from core.identification import Adjustment, Query, identify, possible_adjustments
from core.identification.adjustment import ancestor_set, flaw, optimal_set, require_valid
from core.progress import Progress, silent
from core.tables import Column, Kind, Table

MOST_ADJUSTMENTS = 64


class _Unmeasured(Unsupported):
    """The graph has a confounder that the table does not."""


@dataclass(frozen=True, eq=False)
class Analysis:
    query: Query
    contrast: Contrast
    identified: bool
    summary: str
    effects: tuple[Effect, ...] = ()
    """One if identified, and otherwise one for each possible parent set, if it can be said."""
    unadjusted: Effect | None = None
    basis: str = ""
    """Which adjustment set is in use, and why."""
    offer: EffectOptions | None = None
    """What the data can answer, where it can't answer what was asked."""

    @property
    def effect(self) -> Effect | None:
        return self.effects[0] if self.identified and self.effects else None

    @property
    def bounds(self) -> tuple[float, float] | None:
        estimates = [effect.estimate for effect in self.effects]
        return (min(estimates), max(estimates)) if estimates else None

    @property
    def warnings(self) -> tuple[str, ...]:
        found = (warning for effect in self.effects for warning in effect.warnings)
        return tuple(dict.fromkeys(found)) if self.effects else (self.summary,)

    @property
    def sensitivity(self) -> str:
        if not (self.effect and self.effect.curve):
            return ""
        return (
            f"To explain this away, a hidden confounder would have to account for "
            f"{self.effect.robustness:.0%} of the unexplained variation in both variables."
        )


def analyse(
    table: Table, graph: Graph, query: Query, options: EffectOptions, progress: Progress = silent
) -> Analysis:
    verdict = identify(graph, query)
    x, y = table[query.x], table[query.y]
    result = Analysis(query, options.contrast or default_contrast(x), verdict.identified, "")
    if verdict.confounded:
        summary = (
            "Not identified: a hidden common cause bears on this effect, which is outside the "
            "deterministic method. The Bayesian workspace allows for hidden causes."
        )
        return replace(result, summary=summary)
    if verdict.zero:
        summary = f"By the graph, {x.title} can't cause {y.title}, so the effect is zero."
        return replace(
            result, summary=summary, effects=(Effect(None),), basis="Nothing was fitted."
        )

    def fitted(adjust: Adjustment, position: int) -> Effect:
        def report(stage: str, share: float) -> None:
            progress(stage, (position + share) / len(sets))

        if adjust is None:
            return Effect(None)
        return estimate(x, y, _columns(table, adjust), options, report)

    try:
        if verdict.identified:
            chosen, basis = _choose(table, graph, query, verdict.parents, options)
            sets, result = [chosen], replace(result, basis=basis)
        else:
            sets = list(islice(possible_adjustments(graph, query), MOST_ADJUSTMENTS + 1))
            if len(sets) > MOST_ADJUSTMENTS:
                raise Unsupported(
                    "Too many graphs remain to bound the effect. Answer some questions."
                )
        effects = tuple(fitted(adjust, position) for position, adjust in enumerate(sets))
    except _Unmeasured as lack:
        return replace(result, identified=False, summary=str(lack))
    except Unsupported as refusal:
        return replace(result, summary=str(refusal), offer=refusal.offer)
    plain = replace(options, estimator=Estimator.DEBIASED)
    result = replace(result, effects=effects, unadjusted=estimate(x, y, (), plain))
    return replace(result, summary=_summary(result, x, y, options.population))


def change(x: Column, contrast: Contrast) -> str:
    low, high = (x.text(end) if x.levels else figure(end, 4) for end in contrast)
    return f"{x.title} from {low} to {high}"


def outcome(y: Column) -> str:
    return (
        f"the chance that {y.title} is {y.text(y.distinct[-1])}"
        if y.kind is Kind.BINARY
        else y.title
    )


def figure(value: float, digits: int = 3) -> str:
    """A number to a few digits, without an exponent in everyday sizes."""
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value + 0:.{digits}g}"
    return text.replace("-", "−")


def _measured(table: Table) -> set[str]:
    """The columns in use, and the constant ones, for which adjusting is free."""
    return {c.name for c in table.columns if not c.left_out or len(c.distinct) == 1}


def _columns(table: Table, names: tuple[str, ...]) -> tuple[Column, ...]:
    if absent := [name for name in names if name not in _measured(table)]:
        raise _Unmeasured(
            f"The effect needs adjusting for {listed(absent)}, which the table lacks or leaves out."
        )
    return tuple(table[name] for name in sorted(names))


def _choose(
    table: Table, graph: Graph, query: Query, parents: tuple[str, ...], options: EffectOptions
) -> tuple[Adjustment, str]:
    """The adjustment set, and the reason for it."""
    if options.adjust is not None:
        require_valid(graph, query, options.adjust)
        candidates = {options.adjust: "your own set, which is valid"}
    else:
        best = optimal_set(graph, query)
        named = {best: "the optimal set, which gives a tighter interval than the direct causes"}
        named[parents] = f"the direct causes of {table[query.x].title}"
        candidates = {
            names: reason
            for names, reason in named.items()
            if set(names) <= _measured(table) and not flaw(graph, query, names)
        }
    if not candidates:
        measured = tuple(name for name in ancestor_set(graph, query) if name in _measured(table))
        candidates = {parents if flaw(graph, query, measured) else measured: "the measured causes"}

    def width(names: tuple[str, ...]) -> float:
        """By a quick linear fit. The paper's set stays unless the other is clearly tighter."""
        quick = replace(options, estimator=Estimator.LINEAR)
        with suppress(Unsupported):
            error = estimate(table[query.x], table[query.y], _columns(table, names), quick).error
            return error * (0.97 if names == parents else 1)
        return float("inf")

    chosen = min(candidates, key=width) if len(candidates) > 1 else next(iter(candidates))
    if not chosen:
        return chosen, "No adjustment is needed: no back-door path is open."
    titles = listed((table[name].title for name in chosen if name in table.names), 12)
    return chosen, f"Adjusted for {titles}: {candidates[chosen]}."


def _summary(result: Analysis, x: Column, y: Column, population: Population) -> str:
    treated = f"those with {x.title} = {x.text(result.contrast[1])}"
    who = "everyone" if population is Population.ALL else treated
    subject = f"Changing {change(x, result.contrast)}"
    if effect := result.effect:
        low, high = map(figure, effect.interval)
        verb = "raises" if effect.estimate > 0 else "lowers"
        doubt = " The data can't rule out no effect." * (
            effect.interval[0] < 0 < effect.interval[1]
        )
        return (
            f"{subject} {verb} {outcome(y)} by {figure(abs(effect.estimate))} on average "
            f"over {who} "
            f"(95% interval for the change: {low} to {high}).{doubt}"
        )
    estimates = [effect.estimate for effect in result.effects]
    least, most = min(estimates), max(estimates)
    sign = (
        "The remaining questions can't change its sign."
        if least * most > 0
        else "Its sign is still open."
    )
    return (
        f"{subject} changes {outcome(y)} by between {figure(least)} and {figure(most)} on average "
        f"over {who}, depending on the open links. {sign}"
    )
