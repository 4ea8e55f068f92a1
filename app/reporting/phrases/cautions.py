"""The sentence for each caution about an estimate."""

from collections.abc import Callable

from core.effects.cautions import (
    Caution,
    Censored,
    Clustered,
    CodesAveraged,
    CovariatesImputed,
    FewClusters,
    InstrumentStrength,
    OutcomesWeighted,
    PopulationNarrowed,
    RowsDropped,
    ThinOverlap,
    WildValue,
)
from core.errors import counted, listed


def caution_sentence(caution: Caution, label: Callable[[str], str]) -> str:
    """`label` gives the title by which the reader knows a column."""
    match caution:
        case RowsDropped(rows, columns):
            return f"Left out {counted(rows, 'row')} with gaps in {listed(map(label, columns))}."
        case CovariatesImputed(rows, columns):
            return (
                f"Filled in the gaps in {listed(map(label, columns), 4)} ({counted(rows, 'row')}) "
                "from similar rows, and widened the interval for it. This assumes that what was "
                "recorded explains which values are missing."
            )
        case OutcomesWeighted(rows, outcome):
            return (
                f"{label(outcome)} is missing in {counted(rows, 'row')}, for which similar rows "
                "stand in. This assumes that the cause and the variables adjusted for explain "
                "which outcomes are missing."
            )
        case ThinOverlap(cause, share):
            who = "Most rows have" if share == 1 else f"{share:.0%} of the population has"
            return (
                f"Overlap is thin. {who} few counterparts at another value of {label(cause)}, so "
                "the interval is wider and leans on the model."
            )
        case PopulationNarrowed(cause, unmatched, population):
            return (
                f"The data can't speak for everyone: {unmatched:.0%} of the rows have no "
                f"counterpart at the other value of {label(cause)}. This is the effect on "
                f"{population.who}."
            )
        case InstrumentStrength(instrument, cause, f, compliers):
            how_many = "" if compliers is None else f", about {compliers:.0%} of all"
            strength = (
                f"The instrument is weak (F = {f:.1f}): rely on the interval, which allows for "
                "that, and not on the estimate."
                if caution.weak
                else f"The instrument is strong enough (F = {f:,.0f})."
            )
            return (
                f"{strength} It speaks only for those whose {label(cause)} is moved by "
                f"{label(instrument)}{how_many}, and only if it moves them all the same way."
            )
        case CodesAveraged(outcome):
            return f"{label(outcome)} is averaged as a score, which takes its steps to be equal."
        case Clustered(column, groups):
            return (
                f"Rows with the same {label(column)} belong together, so the interval counts "
                f"{groups:,} clusters. If they don't, say that the rows are independent."
            )
        case Censored(rows):
            return (
                f"Follow-up ended early in {counted(rows, 'row')}, for which similar rows stand "
                "in. This assumes that the cause and the variables adjusted for explain who was "
                "lost."
            )
        case WildValue(column, row, value, nearest, replaced):
            done = (
                f"It was taken to be {nearest:g}." if replaced else "The estimate may hang on it."
            )
            return (
                f"Check row {row:,}: its {label(column)} is {value:g}, and no other is beyond "
                f"{nearest:g}. {done}"
            )
        case FewClusters(column, groups):
            return f"{label(column)} has only {groups} clusters, so the interval is itself rough."
