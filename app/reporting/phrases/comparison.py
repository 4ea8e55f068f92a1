"""The two methods side by side."""

from app.methods.comparison import Comparison, Fate
from app.methods.truth import Truth
from app.reporting.phrases import belief, designs
from app.reporting.phrases.answers import quoted
from app.reporting.phrases.wording import Label, joined, percent, spell
from app.study import Study, Workspace
from core.errors import counted, listed
from core.graph import Graph, Pair
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    ExclusionQuestion,
    FormulaQuestion,
    LinkQuestion,
    OrderQuestion,
    Question,
    RepeatQuestion,
)
from core.knowledge.answers import Claim

_MOST_NAMED = 8


def agreement(both: Comparison) -> str:
    links, pairs = counted(both.agreed, "link"), counted(len(both.disagreements), "pair")
    if not both.disagreements:
        return f"The two graphs agree throughout, on {links}."
    return f"The two graphs agree on {links}, and differ on {pairs}."


def difference(both: Comparison, ends: Pair, label: Label) -> str:
    ours, theirs = (spell(edge, label) for edge in both.disagreements[ends])
    return f"{' and '.join(map(label, ends))}\nDeterministic: {ours}\nBayesian: {theirs}"


def scored(both: Comparison, truth: Truth) -> str:
    """The user's own interview, against the true graph."""

    def wrong(graph: Graph) -> str:
        found = truth.mistakes(graph)
        return (
            f"{found.wrong:g} ({found.missing} missing, {found.extra} extra, "
            f"{found.turned:g} turned)"
        )

    return (
        f"Wrong pairs against the true graph: {wrong(both.graph)} in the deterministic graph, "
        f"and {wrong(both.posterior.summary)} in the Bayesian one."
    )


def verdict(both: Comparison, study: Study) -> str:
    effect = both.posterior.effect
    if not (survival := both.survival):
        if effect is None or effect.refusal:
            return belief.headline(both.posterior, study) or "Working out the effect…"
        return "The deterministic method has not settled which way the effect goes."
    question = survival.assumption
    if survival.fate is Fate.SURVIVES:
        fate = _survives(both, study.label)
    elif survival.fate is Fate.HIDDEN_CAUSE and question:
        a, b = map(study.label, question.names)
        fate = (
            f"The data points to a hidden cause of {a} and {b}, where the deterministic estimate "
            "assumes that there is none."
        )
    else:
        fate = joined(
            "The data can't tell whether the estimate survives hidden causes.",
            f"The two sides differ on {_assumption(question, study.label)}." if question else "",
        )
    assert effect is not None
    return joined(
        fate,
        f"Of the Bayesian graphs, {percent(survival.agreeing)} agree with the estimate."
        if effect.known
        else f"The Bayesian method gives no estimate: in {percent(effect.unidentified)} of its "
        "graphs, a hidden cause stands in the way.",
        "" if both.posterior.converged else "This is provisional: the chances are still shifting.",
    )


def _survives(both: Comparison, label: Label) -> str:
    """An expert's word against a hidden cause is no second piece of evidence."""
    x = both.posterior.query.x if both.posterior.query else None
    denials = tuple(
        answer
        for answer in both.posterior.answers
        if answer.claim in (Claim.UNCONFOUNDED, Claim.RANDOMISED) and x in answer.names
    )
    if not denials:
        return "The estimate survives once hidden causes are allowed for."
    return (
        f"The estimate survives, given the answer {quoted(denials, label)}. So this is no "
        "independent check for a hidden cause."
    )


def _assumption(question: Question, label: Label) -> str:
    a, b, *_ = map(label, question.names)
    match question:
        case OrderQuestion():
            return f"whether {a} came before {b}"
        case ConfoundingQuestion():
            return f"whether something unmeasured drives both {a} and {b}"
        case LinkQuestion() | ExclusionQuestion() | RepeatQuestion():
            return f"how {a} and {b} are related"
        case CausesQuestion():
            return f"what directly affects {a}"
        case DesignQuestion():
            return designs.doubt(question, label)
        case FormulaQuestion():
            return f"which column was computed, in the formula that ties {a} to {b}"


def account(both: Comparison, workspace: Workspace, label: Label) -> str:
    answers = both.asked[workspace]
    asked = listed("–".join(map(label, answer.names)) for answer in answers)
    following = listed(map(label, both.following[workspace] or ()))
    name = "Bayesian" if workspace is Workspace.BAYESIAN else "deterministic"
    past = f"has asked about {asked}" if asked else "has asked nothing"
    if len(answers) > _MOST_NAMED:
        past = f"has taken {counted(len(answers), 'answer')}"
    future = f"would next ask about {following}" if following else "has nothing more to ask"
    return f"The {name} method {past}, and {future}."
