"""What a new table did to a study."""

from app.methods.analyses import Analysed
from app.methods.changes import Changes
from app.reporting.phrases import analyses, effect
from app.reporting.phrases.answers import quoted
from app.reporting.phrases.wording import Label, figures, joined, spell
from app.study import Study
from core.errors import counted, listed
from core.identification.estimand import NoEffect
from core.tables import Column

_MOST_LINKS = 5


def account(changes: Changes, before: Study, after: Study) -> list[str]:
    """A line for the table, one for the graph, and one for each analysis."""

    def label(name: str) -> str:
        return (after if name in after.names else before).label(name)

    return [
        _of_table(changes, label),
        _of_links(changes, label),
        *(_of_analysis(old, new, label) for old, new in changes.analyses),
    ]


def _of_table(changes: Changes, label: Label) -> str:
    old, new = changes.rows
    if changes.same_values:
        rows = "The new table holds the same values as the old."
    elif old == new:
        rows = f"The table still has {counted(new, 'row')}."
    else:
        rows = f"The table had {counted(old, 'row')}, and now has {new:,}."
    idle = changes.idle
    return joined(
        rows,
        _naming("New", "column", [label(name) for name in changes.added]),
        _naming("Lost", "column", [label(name) for name in changes.removed]),
        *(f"{b.title} was {_use(a)}, and is now {_use(b)}." for a, b in changes.retyped),
        f"Kept, but no longer in use: {quoted(idle, label)}." if idle else "",
    )


def _use(column: Column) -> str:
    return f"left out ({column.left_out})" if column.left_out else column.kind


def _of_links(changes: Changes, label: Label) -> str:
    turned = [f"{spell(new, label)} (was {spell(old, label)})" for old, new in changes.turned]
    said = joined(
        _naming("New", "link", [spell(edge, label) for edge in changes.gained]),
        _naming("Lost", "link", [spell(edge, label) for edge in changes.lost]),
        _naming("Changed", "link", turned),
    )
    return said or "No link has changed."


def _naming(what: str, noun: str, items: list[str]) -> str:
    nouns = noun if len(items) == 1 else f"{noun}s"
    return f"{what} {nouns}: {listed(items, _MOST_LINKS)}." if items else ""


def _of_analysis(old: Analysed, new: Analysed, label: Label) -> str:
    subject, was, now = analyses.title(new.query, label), _value(old), _value(new)
    if now is None:
        lead = f"{subject} was {was}, and now has no estimate." if was else f"{subject}:"
        return joined(lead, analyses.state(new))
    if was is None:
        return f"{subject} had no estimate, and is now {now}."
    moved = (
        f"{subject} is still {now}." if was == now else f"{subject} was {was}, and is now {now}."
    )
    return joined(moved, *_other_differences(old.study, new.study))


def _value(analysed: Analysed) -> str | None:
    if not (finding := analysed.finding):
        return None
    if not finding.settled:
        return finding.range and "open (between {} and {})".format(*figures(*finding.range))
    if not (found := finding.effect):
        return None
    if found.estimand == NoEffect():
        return "zero"
    return "{} ({} to {})".format(*figures(found.estimate, *found.interval))


def _other_differences(before: Study, after: Study) -> list[str]:
    """Whatever makes the two estimates answer different questions."""
    x = before.require_query().x
    old, new = (effect.change(s.require_table()[x], effect.contrast_of(s)) for s in (before, after))
    notes = [f"The first is for changing {old}, and the second for {new}."] if old != new else []
    was, now = before.options, after.options
    lost = {
        "the contrast": was.contrast and not now.contrast,
        "the event": type(was.outcome) is not type(now.outcome),
        "a condition on the rows": len(now.where) < len(was.where),
    }
    if dropped := listed(option for option, is_lost in lost.items() if is_lost):
        notes.append(f"The new table lacks a value that the options named, so they lose {dropped}.")
    return notes
