"""The methods paragraph, which says what was done in words that can be pasted into a paper."""

import tomllib
from collections.abc import Iterator
from importlib.metadata import version
from importlib.resources import files

from app.methods.deterministic import timing
from app.reporting.phrases.effect import change, outcome, who
from app.study import Study
from core.effects import Estimator, Population, Scale, TimeToEvent
from core.effects.dataset import Form
from core.effects.effect import Effect
from core.effects.outcome import is_chance
from core.errors import counted, listed
from core.identification.estimand import BackDoor, FrontDoor, Instrument, Rationale
from core.interview.timing import Timing
from core.tables import Kind

_MOST_NAMED = 200
_SCALES = {
    Scale.DIFFERENCE: "a difference",
    Scale.RATIO: "a marginal ratio",
    Scale.ODDS: "a marginal odds ratio",
}
_WHY_THIS_SET = {
    Rationale.PARENTS: "These are the exposure's direct causes in the causal graph",
    Rationale.OPTIMAL: "These are the optimal adjustment set of the causal graph",
    Rationale.RANDOMISED: "The exposure was randomised, so they serve only to narrow the interval",
    Rationale.EARLIER: "Every variable so placed was included",
    Rationale.OWN: "They were chosen by the analyst",
}


class Methods:
    """The paragraph, and the references that it numbers."""

    def __init__(self, effect: Effect, study: Study) -> None:
        self._effect, self._study = effect, study
        self._x = study.require_table()[study.require_query().x]
        self._cited: list[str] = []
        parts = (
            self._target(),
            self._route(),
            self._censoring(),
            self._gaps(),
            self._interval(),
            self._checks(),
            self._split(),
        )
        self.paragraph = " ".join(sentence for part in parts for sentence in part)
        works = tomllib.loads(files("resources").joinpath("references.toml").read_text("utf-8"))
        self.references = [works[key] for key in self._cited]

    def _cite(self, *keys: str) -> str:
        self._cited += [key for key in keys if key not in self._cited]
        return f"[{', '.join(str(self._cited.index(key) + 1) for key in keys)}]"

    def _named(self, names: tuple[str, ...]) -> str:
        return listed(map(self._study.label, names), _MOST_NAMED)

    def _target(self) -> Iterator[str]:
        effect, study = self._effect, self._study
        assert effect.contrast is not None
        weights = f" {self._cite('li')}" if effect.population is Population.OVERLAP else ""
        yield (
            f"We estimated the effect of changing {change(self._x, effect.contrast)} on "
            f"{outcome(study)}, as {_SCALES[effect.outcome.scale]}, averaged over "
            f"{who(effect, study)}{weights}."
        )

    def _route(self) -> Iterator[str]:
        linear = self._effect.estimator is Estimator.LINEAR
        match self._effect.estimand:
            case BackDoor((), _):
                yield "No covariate was adjusted for."
                yield from self._adjustment(adjusted=False)
                return
            case BackDoor(adjust, why):
                yield f"By the back-door criterion {self._cite('pearl')}, we adjusted for"
                yield f"{self._named(adjust)}."
                if why is Rationale.EARLIER:
                    yield self._on_whose_word(adjust)
                yield f"{_WHY_THIS_SET[why]}."
                yield from self._adjustment(adjusted=True)
                return
            case Instrument(node, given):
                means = "two-stage least squares" if linear else "a partially linear model"
                yield (
                    f"We used {self._study.label(node)} as an instrument, in {means}, with the "
                    f"interval of Anderson and Rubin {self._cite('anderson-rubin')}."
                )
            case FrontDoor(mediators, given):
                yield (
                    f"We used the front-door formula {self._cite('pearl')} through "
                    f"{self._named(mediators)}, in two regression steps."
                )
            case _:
                return
        if given:
            yield f"We conditioned on {self._named(given)}."
        else:
            yield "No covariate was adjusted for."
        if given and not linear and self._effect.flexible:
            yield from self._nuisances()

    def _split(self) -> Iterator[str]:
        if split := self._effect.mediation:
            yield (
                "We split the effect into its pure direct part and its total indirect part through "
                f"{self._named(split.through)}, by a regression of the outcome that allows the "
                "exposure and the mediators to interact."
            )

    def _on_whose_word(self, adjust: tuple[str, ...]) -> str:
        said = timing(self._study, self._x.name)
        guessed = tuple(name for name in adjust if said.get(name) is not Timing.EARLIER)
        if guessed == adjust:
            return "Only a graph learned from the data places them before the exposure."
        but = f", but for {self._named(guessed)}, which a graph learned from the data put there"
        return f"An expert placed them before the exposure{but if guessed else ''}."

    def _adjustment(self, *, adjusted: bool) -> Iterator[str]:
        estimator, continuous = self._effect.estimator, self._x.kind is Kind.CONTINUOUS
        if unit := self._effect.design.unit:
            effects = self._named(tuple(filter(None, (unit, self._effect.design.period))))
            yield f"The estimate is from a linear regression with fixed effects of {effects}."
        elif estimator is Estimator.LINEAR:
            yield "The estimate is from a linear regression."
        elif estimator is not Estimator.DEBIASED:
            model = "boosted trees" if estimator is Estimator.BOOSTING else "a random forest"
            yield f"The estimate is the partial dependence {self._cite('friedman')} of {model}."
        elif not self._effect.flexible:
            yield "The clusters were too few for a flexible fit, so we used a linear regression."
        elif continuous:
            if adjusted:
                yield f"The covariates were partialled out {self._cite('robinson')}."
                yield from self._nuisances()
            if self._effect.form is Form.BY_VALUE:
                yield "Each common value of the exposure had a term of its own."
            elif self._effect.form is Form.LINE:
                yield "The dose-response curve was taken to be a straight line."
            else:
                yield (
                    "The dose-response curve was averaged over regression splines of several "
                    f"sizes, by Akaike weights {self._cite('buckland')}."
                )
        elif adjusted:
            yield (
                f"We used augmented inverse probability weighting {self._cite('robins')}, with the "
                f"weights calibrated by penalised entropy balancing {self._cite('hainmueller')}."
            )
            yield from self._nuisances()
        else:
            yield "The estimate compares the means of the groups."

    def _nuisances(self) -> Iterator[str]:
        yield (
            "The exposure and the outcome were predicted by penalised additive models "
            f"{self._cite('wood-fasiolo')} with splines, pairwise products and steps. Their terms "
            "were chosen on all rows, and their coefficients cross-fitted in five folds "
            f"{self._cite('chernozhukov')}, over {counted(self._effect.repeats, 'random split')}."
        )

    def _censoring(self) -> Iterator[str]:
        if not isinstance(self._effect.outcome, TimeToEvent):
            return
        yield (
            "Censoring was taken to be independent given the exposure and the covariates, and "
            f"allowed for by a doubly robust transformation {self._cite('rubin-van-der-laan')}, "
            "with proportional hazards models of the event and of censoring."
        )

    def _gaps(self) -> Iterator[str]:
        rows = self._effect.rows
        if rows.lost:
            lost = counted(rows.lost, "row")
            yield f"We dropped {lost} that lacked the exposure or a design variable."
        if rows.imputed:
            yield (
                f"Missing covariates ({counted(rows.imputed, 'row')}) were taken to be missing at "
                f"random, and imputed {self._effect.repeats} times by chained predictive mean "
                f"matching {self._cite('van-buuren')}, with the exposure and the outcome among "
                f"the predictors. Results were pooled by Rubin's rules {self._cite('rubin')}."
            )
        if rows.without_outcome:
            yield (
                f"For missing outcomes ({counted(rows.without_outcome, 'row')}), the other rows "
                "were weighted by the inverse probability of having one, given the exposure and "
                f"the covariates {self._cite('robins')}."
            )

    def _interval(self) -> Iterator[str]:
        effect, label = self._effect, self._study.label
        if effect.design.weights:
            yield f"Rows were weighted by {label(effect.design.weights)}."
        regressed = effect.estimator is Estimator.LINEAR or self._x.kind is Kind.CONTINUOUS
        if effect.estimator in (Estimator.BOOSTING, Estimator.FOREST):
            errors = "from a bootstrap" + (
                f" of {label(effect.design.cluster)}" if effect.design.cluster else ""
            )
        elif effect.design.cluster:
            left_out = f"each {label(effect.design.cluster)} {self._cite('mackinnon-nielsen-webb')}"
            errors = f"clustered, by the jackknife over {left_out}"
        elif regressed and isinstance(effect.estimand, BackDoor):
            errors = f"heteroskedasticity-consistent (HC3) {self._cite('mackinnon-white')}"
        else:
            errors = "from the influence function"
        spread = ", and include the variation between repeats" if effect.repeats > 1 else ""
        yield f"Standard errors are {errors}{spread}."
        by_arm = self._x.kind is not Kind.CONTINUOUS and isinstance(effect.estimand, BackDoor)
        if by_arm and is_chance(effect.outcome) and not effect.design.unit:
            yield f"The two risks' score intervals were combined {self._cite('newcombe')}."
        elif effect.outcome.scale is not Scale.DIFFERENCE:
            yield "The interval was formed on the log scale."

    def _checks(self) -> Iterator[str]:
        if subgroups := self._effect.subgroups:
            yield (
                f"The analysis was repeated within groups of {self._study.label(subgroups.column)}"
                f", which were compared by Cochran's Q {self._cite('cochran')}."
            )
        if self._effect.diagnostics:
            yield (
                "Sensitivity to unmeasured confounding was assessed by the E-value "
                f"{self._cite('vanderweele-ding')} and by the robustness value of a linear "
                f"regression {self._cite('cinelli-hazlett')}."
            )
        yield f"We used Whichway {version('whichway')}."
