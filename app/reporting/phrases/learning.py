"""What was done to a table to learn from it, and what to know about the graph that came of it."""

from collections import defaultdict
from collections.abc import Sequence

from agfn.score.evidence import Evidence
from app.reporting.phrases.wording import Label
from app.study import Study
from core.errors import counted, listed
from core.features import Preparation, Redundancy
from core.features.formulas import Formula, Operation


def graph_notes(study: Study) -> list[str]:
    """What was done to the table, or to the file, to get the starting graph."""
    if (start := study.start) is None:
        return []
    remarks, label = start.remarks, study.label
    notes = [too_dense(remarks.factors)] if remarks.factors else []
    notes += [*start.notes, *_preparation_notes(remarks.preparation, start.redundant, label)]
    if remarks.nonlinear:
        links = listed((f"{label(a)} – {label(b)}" for a, b in remarks.nonlinear), 4)
        notes.append(f"These links show a bend, a step or an interaction: {links}.")
    if tied := [each for each in remarks.formulas if not _is_set_aside(each, start.redundant)]:
        notes.append(" ".join(formula(each, label) for each in tied))
    if remarks.dropped:
        links = listed((f"{label(a)} – {label(b)}" for a, b in remarks.dropped), 4)
        notes.append(f"Left out, since a more flexible fit does without them: {links}.")
    if remarks.repaired:
        edges = listed((f"{label(a)} {mark} {label(b)}" for a, mark, b in remarks.repaired), 99)
        method = study.settings.method.upper()
        notes.append(f"{method} gave arrows that can't all hold. Repaired: {edges}.")
    return notes


def formula(tie: Formula, label: Label) -> str:
    names = [label(name) for name in tie.columns]
    match tie.operation, len(names):
        case Operation.THRESHOLD, _:
            return f"{names[1]} says which side of a cut-off {names[0]} is on."
        case Operation.LOGARITHM, _:
            relation = "a logarithm of the other"
        case Operation.SUM, 2:
            relation = "the other in different units"
        case Operation.SUM, _:
            relation = "a sum or difference of the others"
        case Operation.PRODUCT, 2:
            relation = "a power of the other"
        case _:
            relation = "a product or ratio of the others"
    return f"One of {listed(names, 12)} is {relation}."


def _is_set_aside(tie: Formula, redundant: Sequence[Redundancy]) -> bool:
    return any({each.name, *each.sources} == set(tie.columns) for each in redundant)


def too_dense(factors: int) -> str:
    return (
        f"This graph is so dense that {counted(factors, 'hidden factor')} behind many columns "
        "would explain the table better. Many of its links may only stand in for that."
    )


def evidence_notes(evidence: Evidence, label: Label) -> list[str]:
    """The same for the Bayesian method."""
    return [*_preparation_notes(evidence.preparation, evidence.redundant, label), *evidence.notes]


def _preparation_notes(
    preparation: Preparation, redundant: Sequence[Redundancy], label: Label
) -> list[str]:
    notes = []
    following = defaultdict(list)
    for each in redundant:
        following[listed(map(label, each.sources))].append(label(each.name))
    aside = [
        f"{listed(names, len(names))} follow{'s' * (len(names) == 1)} from {sources}"
        for sources, names in following.items()
        if sources
    ]
    if aside:
        notes.append(
            "Set aside while learning the graph, though any can be adjusted for: "
            f"{'; '.join(aside)}."
        )
    if preparation.gaps:
        notes.append(
            f"The {counted(preparation.incomplete_rows, 'row')} with gaps, in "
            f"{listed(map(label, preparation.gaps), 4)}, were used for the values that they have. "
            "That takes the others to be missing at random, given the rest of their row."
        )
    for transform in dict.fromkeys(preparation.transforms.values()):
        names = (name for name, used in preparation.transforms.items() if used is transform)
        notes.append(
            f"For learning the structure only, took the {transform} of {listed(map(label, names))}."
        )
    if preparation.quartered:
        numbers = listed(map(label, preparation.quartered))
        notes.append(f"For learning the structure only, cut {numbers} at the quartiles.")
    if preparation.counted_rows:
        notes.append(f"The graph was learned from {preparation.counted_rows:,} evenly spread rows.")
    return notes
