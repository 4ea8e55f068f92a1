"""What the Bayesian workspace believes."""

from agfn.posterior.misfit import counted_rows
from agfn.posterior.results import RESTS_ON, GraphEffects, RankedQuestion, Strategy
from agfn.sampling.draws import PolicyReport
from app.methods.bayesian import Posterior
from app.methods.testimony import GRAPH, Ground, Objection
from app.reporting.phrases.answers import quoted
from app.reporting.phrases.assumptions import statement
from app.reporting.phrases.effect import changing, if_one_wrong, who
from app.reporting.phrases.estimands import basis
from app.reporting.phrases.wording import Label, figures, joined, percent
from app.study import Study
from core.effects import Scale
from core.errors import counted, listed
from core.graph import Pair
from core.interview.assumptions import PlainDesign
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    ExclusionQuestion,
    FormulaQuestion,
    LinkQuestion,
    OrderQuestion,
    RepeatQuestion,
)
from core.interview.summary import Summary

UNSTEADY = "≈"
"""Marks a link whose chances are still shifting."""
_NEGLIGIBLE = 0.005
"""A chance that rounds to nothing."""
_TEMPERED, _POOR = 0.8, 0.5
"""Where a table counts as less than these shares of its rows, that is said, and is a poor fit."""
_MOVED = 0.05
_WORTH = {
    Strategy.QUERY_AIMED: "Removes {:.0%} of the doubt about the effect",
    Strategy.INFORMATION_GAIN: "Tells as much about the graph as {:.2f} yes-or-no answers",
    Strategy.CROSS_ENTROPY: "Scores {:.2f}",
    Strategy.RANDOM: "Picked at random",
}


def headline(posterior: Posterior, study: Study) -> str:
    """The effect, or why there is none. Empty while there is nothing to say until a fit arrives."""
    if posterior.query is None:
        return "Choose a cause and an outcome to see the effect."
    x, y = map(study.label, posterior.query)
    if not (by_graph := posterior.by_graph):
        if absent := [name for name in posterior.query if name not in posterior.nodes]:
            return f"The chances were worked out without {listed(map(study.label, absent))}."
        return f"The rows allow no comparison of {y} across {x}."
    if not (effect := posterior.effect):
        return ""
    if not effect.known:
        return effect.refusal or (
            f"No estimate: in {percent(effect.unidentified)} of the likely graphs, something "
            f"unmeasured drives both {x} and {y}, and no other route leads round it."
        )
    unmet = posterior.assumptions.unmet
    if not effect.can_affect:
        return f"Most likely {x} can't affect {y}: the chance of that is {percent(effect.none)}."
    return joined(
        _size(effect, by_graph.no_effect, study),
        *(statement(x, study.label) for x in unmet if isinstance(x.premise, PlainDesign)),
        if_one_wrong(effect.interval, posterior.if_one_wrong),
        _proviso(by_graph, study.label),
    )


def _size(effect: Summary, no_effect: float, study: Study) -> str:
    """On the footing that X can come first, with the doubt about that beside it."""
    x, y = map(study.label, study.require_query())
    mean, low, high = figures(effect.mean, *effect.interval)
    change = changing(study, "changes" if effect.scale is Scale.DIFFERENCE else "multiplies")
    doubt = f"That is if {x} can affect {y}. The chance that it can't is {percent(no_effect)}."
    return joined(
        f"{change} by {mean} (95% interval: {low} to {high}).",
        doubt if no_effect >= _NEGLIGIBLE else "",
    )


def _proviso(by_graph: GraphEffects, label: Label) -> str:
    heads = [label(name) for name, share in by_graph.unvouched.items() if share >= RESTS_ON]
    if not heads:
        return ""
    return (
        f"This holds only if nothing unmeasured drives both {label(by_graph.query.x)} and "
        f"{' or '.join(heads)}."
    )


def policy_contribution(policy: PolicyReport | None) -> str:
    if policy is None:
        return "The chains have not needed the GFlowNet so far."
    return (
        f"The GFlowNet has taken {policy.balance_steps:,} steps of trajectory balance on the "
        f"{'CPU' if policy.device == 'cpu' else 'GPU'}. Its own graphs are within "
        f"{policy.error:.2f} of the sample on every pair, and the chains accept "
        f"{percent(policy.accepted)} of what it proposes."
    )


def details(posterior: Posterior, study: Study) -> str:
    """How the effect was fitted."""
    effect = posterior.effect
    if not (effect and effect.known and effect.fits and posterior.query):
        return ""
    if not (likeliest := next((each for each in effect.fits.effects if each.curve), None)):
        return ""
    return joined(
        f"The effect is the average over {who(likeliest, study)}. Most likely:",
        basis(likeliest.estimand, posterior.query, study.label),
        f"This leaves out {percent(effect.unidentified)} of the likely graphs, in which the effect "
        "can't be estimated."
        if effect.unidentified >= _NEGLIGIBLE
        else "",
    )


def fits_poorly(posterior: Posterior, study: Study) -> bool:
    rows = study.require_table().rows
    return bool(posterior.trust and counted_rows(rows, posterior.trust.misfit) / rows < _POOR)


def trust(posterior: Posterior, study: Study) -> str:
    """How far the data is believed, and why."""
    if not (now := posterior.trust):
        return "The data's model is taken at its word, since a temperature is set."
    rows = study.require_table().rows
    share = counted_rows(rows, now.misfit) / rows
    fit = "poorly" if fits_poorly(posterior, study) else "fairly well" if now.misfit else "well"
    if share < _TEMPERED:
        fit += f", so its {rows:,} rows count as {now.rows:,.0f}"
    moved = ""
    if abs(change := now.links_right - now.links_right_at_first) >= _MOVED:
        way = "up" if change > 0 else "down"
        moved = f", {way} from {percent(now.links_right_at_first)} before the answers"
    return (
        f"The model fits this table {fit}. Of the links that the table suggests, "
        f"{percent(now.links_right)} are taken to be real{moved}."
    )


def worth(ranked: RankedQuestion, strategy: Strategy) -> str:
    """For a list of the questions."""
    value = _WORTH[strategy].format(ranked.value)
    match ranked.question:
        case RepeatQuestion():
            return "The estimate hangs on this answer, which may have been a slip"
        case ConfoundingQuestion() | ExclusionQuestion():
            return "Whether something unmeasured is at work, which the data can't rule out"
        case OrderQuestion():
            return f"Which came first. {value if ranked.value else 'The estimate may hang on it'}"
        case DesignQuestion():
            return "How the table is to be read, on which the estimate hangs"
        case LinkQuestion() | CausesQuestion() | FormulaQuestion():
            return value


def provisional(posterior: Posterior) -> str:
    """Beside the drawn graph. It is empty once all the chances stand."""
    if posterior.stale or not (posterior.converged or posterior.unsteady):
        return "The chances are provisional."
    return "" if posterior.converged else f"The chances marked {UNSTEADY} are provisional."


def convergence(posterior: Posterior) -> str:
    state = "Steady" if posterior.converged else "Provisional"
    if posterior.unsteady:
        state += f" on {counted(len(posterior.unsteady), 'pair')} of variables"
    return (
        f"{state}. On the chance of any link, two "
        f"independent runs differ by at most {100 * posterior.disagreement:.1f} percentage points. "
        f"The chances rest on the equivalent of {posterior.ess:,.0f} independent graphs."
    )


def objection(found: Objection, study: Study) -> str:
    answers = quoted(found.answers, study.label)
    if found.answers[0].expert == GRAPH:
        answers += ", which the study's graph says"
    return {
        Ground.ANSWERS: f"These answers contradict each other: {answers}.",
        Ground.KNOWLEDGE: f"The required and forbidden arrows, or the tiers, rule out {answers}.",
        Ground.DATA: f"The data strongly contradicts {answers}.",
        Ground.UNSEEN: f"The data shows no sign of {answers}. If the link is there, it is faint.",
    }[found.ground]


def about_pair(posterior: Posterior, ends: Pair, label: Label) -> str:
    a, b = map(label, ends)
    ways = "no link", f"{a} → {b}", f"{b} → {a}", "hidden cause"
    ranked = sorted(zip(posterior.chances(*ends), ways, strict=True), reverse=True)
    return ", ".join(f"{way} {chance:.0%}" for chance, way in ranked if chance >= _NEGLIGIBLE) + "."
