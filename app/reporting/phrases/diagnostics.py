"""The sentences and the cells of tables that back an estimate up."""

import math
from itertools import pairwise
from typing import assert_never

from app.reporting.phrases.effect import stated, value_of
from app.reporting.phrases.estimands import rival_name
from app.reporting.phrases.wording import figure, figures, joined
from app.study import Study
from core.effects import Mean, Risk, Scale, TimeToEvent
from core.effects.balance import Balance, Trait
from core.effects.cautions import ThinOverlap
from core.effects.effect import Effect, Estimate, Subgroups
from core.effects.sensitivity import Benchmark
from core.errors import counted, listed
from core.interview.fits import Fits
from core.tables import Kind

BALANCED = 0.1
"""The usual bound on a standardised difference, or on a correlation with the cause."""
LEAST_SHARE = 0.001


def measure(effect: Effect) -> str:
    """What the estimate is, as the heading of a column or an axis."""
    match effect.outcome:
        case Mean(scale):
            return "Ratio of means" if scale is Scale.RATIO else "Difference in means"
        case Risk(scale=scale) | TimeToEvent(scale=scale):
            return "Odds ratio" if scale is Scale.ODDS else f"Risk {scale}"
        case _:
            assert_never(effect.outcome)


def group_names(effect: Effect, study: Study) -> list[str]:
    """Of the two groups whose balance is checked."""
    assert effect.diagnostics and effect.contrast
    x, split = study.require_table()[study.require_query().x], effect.diagnostics.balance.split
    if split is None:
        return [f"{x.title} = {value_of(x, end)}" for end in effect.contrast]
    return [f"{x.title} {sign} {figure(split, 4)}" for sign in "≤>"]


def events_sentence(effect: Effect, study: Study, settled: bool) -> str:
    """The counts and the risk ratio, for an outcome that is a chance."""
    if not (effect.diagnostics and isinstance(effect.outcome, Risk)):
        return ""
    y, ratio = study.require_table()[study.require_query().y], effect.diagnostics.risk_ratio
    groups = zip(effect.diagnostics.balance.outcomes, group_names(effect, study), strict=True)
    counts = (f"{events:,.0f} of the {rows:,} rows with {name}" for (events, rows), name in groups)
    lead = "The" if settled else "By the likeliest answers, the"
    return joined(
        f"{y.title} is {y.wording(effect.outcome.event)} in {listed(counts)}.",
        f"{lead} adjusted risk ratio is {stated(ratio)}." if ratio else "",
    )


def trait_name(trait: Trait, study: Study) -> str:
    column = study.require_table()[trait.column]
    return (
        column.title if trait.level is None else f"{column.title} = {column.wording(trait.level)}"
    )


def trait_cells(trait: Trait, share: bool) -> list[str]:
    """For each group, a percentage, or else the mean and the standard deviation."""

    def cell(mean: float, deviation: float) -> str:
        return f"{mean:.1%}" if share else "{} ({})".format(*figures(mean, deviation))

    groups = zip(trait.means, trait.deviations, strict=True)
    return ["" if math.isnan(mean) else cell(mean, deviation) for mean, deviation in groups]


def imbalance_name(balance: Balance) -> str:
    return "Standardised difference" if balance.split is None else "Correlation with the cause"


def overlap_sentence(effect: Effect, study: Study) -> str:
    assert effect.diagnostics
    balance = effect.diagnostics.balance
    thin = any(isinstance(caution, ThinOverlap) for caution in effect.cautions)
    worth = ""
    if balance.effective_sizes:
        sizes = zip(balance.sizes, balance.effective_sizes, group_names(effect, study), strict=True)
        clauses = (f"the {n:,} rows with {name} count as {kept:,.0f}" for n, kept, name in sizes)
        worth = f"Once weighted, {listed(clauses)}."
    return joined(
        "The groups can be compared where both have rows.",
        "Here that leaves part of the population with few counterparts." if thin else "",
        worth,
    )


def balance_sentence(effect: Effect, study: Study) -> str:
    assert effect.diagnostics
    balance = effect.diagnostics.balance
    what = imbalance_name(balance).lower()
    before = sum(abs(trait.before) > BALANCED for trait in balance.traits)
    first = f"Before adjustment, {before} of {len(balance.traits)} had a {what} beyond {BALANCED}."
    if balance.overlap is None:
        return f"{first} This estimator has no model of the cause, so there is no after to show."
    left = [trait_name(t, study) for t in balance.traits if abs(t.after or 0) > BALANCED]
    if not left:
        return f"{first} After it, none has."
    return f"{first} After it, the outcome's model must make up for {listed(left, 4)}."


def sensitivity_sentence(effect: Effect, study: Study) -> str:
    assert effect.diagnostics
    found, e_value = effect.diagnostics.sensitivity, effect.diagnostics.e_value
    sentences = [
        f"To explain this away, a hidden common cause would have to account for "
        f"{share(found.robustness)} of the unexplained variation in both variables."
    ]
    for strongest in found.benchmarks[:1]:
        removed = strongest.bias_factor / found.strength if found.strength else math.inf
        bound = "at most " if removed >= LEAST_SHARE else ""
        harm = "all" if removed >= 1 else f"{bound}{share(removed)}"
        sentences.append(
            f"One as strong as {benchmark_name(strongest, study)}, the strongest that was "
            f"measured, could remove {harm} of the effect."
        )
    if e_value:
        rough = " about" if isinstance(effect.outcome, Mean) else ""
        sentences.append(
            f"The E-value is{rough} {figure(e_value.estimate)}, and {figure(e_value.interval)} for "
            "the interval: the risk ratio that such a cause would need with both."
        )
    return joined(*sentences)


def benchmark_name(benchmark: Benchmark, study: Study) -> str:
    names = listed(map(study.label, (benchmark.column, *benchmark.along_with)), 3)
    return f"{names} together" if benchmark.along_with else names


def share(value: float) -> str:
    if value < LEAST_SHARE:
        return f"under {LEAST_SHARE:.1%}"
    return f"{value:.0%}" if value >= 0.1 else f"{value:.1%}"


def subgroup_names(subgroups: Subgroups, study: Study) -> list[str]:
    """Bands are named by their cuts, since the least and greatest values would give rows away."""
    column, groups = study.require_table()[subgroups.column], subgroups.groups
    if column.kind is not Kind.CONTINUOUS or all(each.low == each.high for each in groups):
        return [f"{column.title} = {column.wording(each.low)}" for each in groups]
    cuts = [figure(each.high, 4) for each in groups[:-1]]
    between = (f"{low} < {column.title} ≤ {high}" for low, high in pairwise(cuts))
    return [f"{column.title} ≤ {cuts[0]}", *between, f"{column.title} > {cuts[-1]}"]


def subgroup_sentence(subgroups: Subgroups, study: Study) -> str:
    name, p = study.label(subgroups.column), subgroups.p_value
    if p is None:
        return f"Too few groups of {name} have an estimate to compare them."
    found = "The effect differs" if p < 0.05 else "The data doesn't show that the effect differs"
    level = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    cause = study.label(study.require_query().x)
    return f"{found} by {name} ({level}). This takes {name} to have come before {cause}."


def comparisons(effect: Effect, study: Study) -> list[tuple[str, Estimate | None]]:
    """Each arm against the reference, and then each subgroup."""
    assert effect.contrast
    x, found = study.require_table()[study.require_query().x], effect.subgroups
    reference = value_of(x, effect.contrast[0])
    lines: list[tuple[str, Estimate | None]] = [
        (f"{value_of(x, level)} against {reference}", arm) for level, arm in effect.arms
    ]
    if found:
        named = zip(subgroup_names(found, study), found.groups, strict=True)
        lines += [(f"{name} ({counted(each.rows, 'row')})", each.estimate) for name, each in named]
    return lines


def estimates(fits: Fits, study: Study) -> list[tuple[str, Effect | Estimate | None]]:
    """The crude estimate, the adjusted one and its rivals, and then the arms and subgroups."""
    first = fits.effects[0]
    named = [(rival_name(e.estimand, first.estimand, study.label), e) for e in fits.effects]
    return [("Crude", fits.unadjusted), *named, *comparisons(first, study)]


def comparison_sentence(effect: Effect, study: Study) -> str:
    return joined(
        "Each value of the cause is set against the first of the contrast." if effect.arms else "",
        subgroup_sentence(effect.subgroups, study) if effect.subgroups else "",
    )


def row_counts(effect: Effect) -> list[tuple[str, int]]:
    """From the table to the analysis. A step that no row took is left out."""
    rows = effect.rows
    steps = {
        "In the table": rows.used + rows.lost + rows.excluded + rows.pending,
        "Not looked at yet": rows.pending,
        "Excluded by the filter, or by a weight of zero": rows.excluded,
        "Lost to a gap in the cause, or in a design variable": rows.lost,
        "Analysed": rows.used,
        "… of which had a covariate imputed": rows.imputed,
        "… of which had no outcome, and were weighted for": rows.without_outcome,
    }
    return [(step, count) for step, count in steps.items() if count]
