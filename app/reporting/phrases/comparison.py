"""The two methods side by side."""

from app.methods.comparison import Comparison, is_plain
from app.methods.trial import Trial
from app.reporting.phrases import belief
from app.reporting.phrases.wording import Label, figure, percent
from app.study import Study, Workspace
from core.errors import listed


def verdict(both: Comparison, study: Study) -> str:
    if both.posterior.effect is None:
        return belief.headline(both.posterior, study)
    if not is_plain(study.options):
        return "The Bayesian method only gives a difference over all rows, so it is not compared."
    if not (survival := both.survival):
        return "The deterministic method has not settled the sign of the effect."
    provisional = "Provisionally, as the sampler has not converged: once"
    return (
        f"{'Once' if both.posterior.converged else provisional} hidden causes are allowed for, the "
        f"deterministic estimate {survival.fate}. Of the Bayesian belief, "
        f"{percent(survival.same_sign)} agrees "
        f"{'that it is zero' if survival.zero else 'with its sign'}. "
        f"The two intervals {'overlap' if survival.overlap else 'do not overlap'}."
    )


def account(both: Comparison, workspace: Workspace, label: Label) -> str:
    asked = listed("–".join(map(label, answer.names)) for answer in both.asked[workspace])
    following = listed(map(label, both.following[workspace] or ()))
    name = "Bayesian" if workspace is Workspace.BAYESIAN else "deterministic"
    past = f"has asked about {asked}" if asked else "has asked nothing"
    future = f"would next ask about {following}" if following else "has nothing more to ask"
    return f"The {name} method {past}, and {future}."


def trial_outcome(trial: Trial) -> str:
    (wrong, effect), (bayesian_wrong, bayesian_effect) = trial.summary()[0, :, -1]
    return (
        f"After {trial.terms.questions} questions, the deterministic method has {wrong:.1f} "
        f"wrong pairs and misses the effect by {figure(effect, 2)}. "
        f"The Bayesian one has {bayesian_wrong:.1f}, and misses by "
        f"{figure(bayesian_effect, 2)}. The true effect is {figure(trial.true_effect)}."
    )
