"""What the Bayesian workspace believes."""

from agfn.posterior.results import Strategy
from agfn.sampling.draws import PolicyReport
from app.methods.bayesian import Posterior
from app.reporting.phrases.answers import said
from app.reporting.phrases.effect import change, contrast_of, outcome
from app.reporting.phrases.wording import Label, figure, joined, percent
from app.study import Study
from core.effects import EffectOptions
from core.graph import Pair
from core.knowledge.answers import Answer

_NEGLIGIBLE = 0.005
"""A chance that rounds to nothing."""
WORTH = {
    Strategy.QUERY_AIMED: "Removes {:.0%} of the doubt about the effect",
    Strategy.INFORMATION_GAIN: "Tells {:.2f} bits about the graph",
    Strategy.CROSS_ENTROPY: "Scores {:.2f}",
    Strategy.RANDOM: "Picked at random",
}


def headline(posterior: Posterior, study: Study) -> str:
    """The effect, or why there is none."""
    if posterior.query is None:
        return "Choose a cause and an outcome to see the effect."
    if not (effect := posterior.effect):
        return "The Bayesian method needs a numeric or binary cause and outcome for an effect."
    x, y = (study.require_table()[name] for name in posterior.query)
    chance = f"The chance that {x.title} causes {y.title} is {percent(effect.causes)}."
    if effect.causes < _NEGLIGIBLE:
        return chance
    plain = outcome(study.with_options(EffectOptions()))  # The belief knows no choice of event.
    given = effect.given_any()
    low, high = map(figure, given.interval)
    overall = f"With the chance of no effect, the mean is {figure(effect.mean)}."
    return joined(
        chance,
        f"If it does, changing {change(x, contrast_of(study))} changes {plain} by "
        f"{figure(given.mean)} (95% interval: {low} to {high}).",
        overall if effect.causes < 1 - _NEGLIGIBLE else "",
    )


def caveat(posterior: Posterior) -> str:
    if posterior.effect is None:
        return ""
    return (
        f"This takes each arrow as unconfounded, and {percent(posterior.effect.identified)} of the "
        "belief identifies the effect without that assumption."
    )


def policy_contribution(policy: PolicyReport | None) -> str:
    if policy is None:
        return "The GFlowNet has not trained yet."
    return (
        f"The GFlowNet has taken {policy.balance_steps:,} steps of trajectory balance on the "
        f"{'CPU' if policy.device == 'cpu' else 'GPU'}. Its own graphs are within "
        f"{policy.error:.2f} of the sample on every pair, and the chains accept "
        f"{percent(policy.accepted)} of what it proposes."
    )


def convergence(posterior: Posterior) -> str:
    return (
        f"{'Converged' if posterior.converged else 'Provisional'}. Two independent runs differ by "
        f"{posterior.disagreement:.3f} at most, and the sample is worth {posterior.ess:,.0f} draws."
    )


def overruled(answer: Answer, study: Study) -> str:
    cause = (
        "data strongly contradicts" if study.certainties.admits(answer) else "knowledge rules out"
    )
    return f"The {cause} “{said(answer, study.label)}”."


def about_pair(posterior: Posterior, ends: Pair, label: Label) -> str:
    a, b = map(label, ends)
    ways = "no link", f"{a} → {b}", f"{b} → {a}", "hidden cause"
    ranked = sorted(zip(posterior.chances(*ends), ways, strict=True), reverse=True)
    return ", ".join(f"{way} {chance:.0%}" for chance, way in ranked if chance >= _NEGLIGIBLE) + "."
