"""What the study calls for, as it stands. A task with the same inputs does nothing."""

from dataclasses import replace
from functools import partial

from app.methods import bayesian, bayesian_effect, deterministic
from app.methods.layout.arranging import is_outgrown, largest
from app.session import jobs
from app.session.results import Results, View
from app.study import Study
from core.graph import Graph
from core.interview.finding import request_for
from core.interview.fits import fit

_MOST_SETS = 40
_FIRST_RANKING_SECONDS = 0.08
"""The card waits no longer for an exact ranking. A longer search follows in the background."""


class Schedule:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._believed_from: object = None
        self._resumed_for: object = None
        results.session.replaced.connect(self._start_afresh)
        results.due.connect(self._follow)

    def _start_afresh(self) -> None:
        self._believed_from = self._resumed_for = None

    def _follow(self, study: Study) -> None:
        results, light = self._results, study.deriving(draws=None)
        if light.table:
            results.problems.want((light.table, light.query), jobs.problems, light)
        results.changes.keep_to(light.fingerprint)
        self._follow_graph(light)
        self._follow_interview(light)
        self._examine_graph(light)
        self._follow_effect(light)
        self._follow_training(study)
        self._follow_belief(study)
        self._follow_comparison()
        self._follow_layout(light)
        if light.table and light.layout.positions and results.interview.value:
            results.pool.prepare_for_effects()
            if not (study.draws or results.training.started):
                results.pool.prepare_to_sample()

    def _follow_graph(self, study: Study) -> None:
        results = self._results
        results.learning.keep_to((study.table_inputs, study.query, study.constraints.randomised))
        if study.table and not study.graph_is_current:
            inputs = study.graph_inputs, study.query
            results.learning.want(inputs, deterministic.learning, study, results.moments)
        else:
            results.learning.expire()
        # Resampling is slow, so it waits until the graph is on show and has come to rest.
        now, learned = results.interview.current, None if study.given else study.derived.learned
        at_rest = now and (now.trusted or not now.questions) and not results.fits.busy
        on_show = results.view == View.DETERMINISTIC
        if not (on_show and learned and study.graph_is_current and not learned.stability):
            results.stability.reset()
        elif at_rest:
            resampled = partial(deterministic.resampled, moments=results.moments)
            results.stability.want(learned, resampled, study)

    def _follow_interview(self, study: Study) -> None:
        """The last graph serves while a new one is learned, so that the card needn't wait."""
        results = self._results
        start = study.start
        subject = study.table, study.query, study.options, study.trusts_graph
        if results.view == View.DETERMINISTIC and study.trusts_graph:
            results.quick_regression.reset()
        else:
            results.quick_regression.want(subject, deterministic.quick_regression, study)
        # A review does wait: on the last graph, a denied arrow would only be turned round.
        relearning = study.reviews_graph and results.learning.busy and results.interview.value
        if start is None:
            results.interview.reset()
        elif results.quick_regression.busy or relearning:
            results.interview.expire()
        else:
            inputs = subject, replace(start, stability=()), study.knowledge, study.log
            regression = results.quick_regression.current
            results.interview.want(
                inputs, deterministic.interview, study, _FIRST_RANKING_SECONDS, regression
            )
            if (now := results.interview.current) and study.query and not now.ranking.exact:
                results.refinement.want(inputs, jobs.refine, study, regression)
            if now and study.offers_checks:
                results.checks.want((inputs, start.stability), deterministic.doubtful_links, study)
        if not results.interview.fresh:
            results.refinement.reset()
        if not (results.interview.fresh and study.offers_checks):
            results.checks.reset()

    def _examine_graph(self, study: Study) -> None:
        results = self._results
        now = results.interview.current
        inputs = now and (deterministic.diagram(study, now.state), study.query)
        if not (study.table and study.has_own_graph) or results.interview.error:
            results.graph_check.reset()
        elif inputs:
            results.graph_check.want((inputs, study.table), deterministic.graph_check, study)
        if not (study.query and study.trusts_graph) or results.interview.error:
            results.routes.reset()
        elif inputs:
            results.routes.want(inputs, deterministic.routes, study, _MOST_SETS)

    def _follow_effect(self, study: Study) -> None:
        results = self._results
        now = results.interview.current
        if not (study.table and study.query and study.start) or results.interview.error:
            results.fits.reset()
        elif now:
            request = request_for(now, study.options)
            results.fits.keep_to((study.table, study.query, study.options))
            results.fits.want(request, fit, study.table, request, results.fits.value)
        if now and now.divided and study.table:
            results.views.want(now, deterministic.views, study, now)
        else:
            results.views.reset()

    def _follow_training(self, study: Study) -> None:
        results = self._results
        results.training.keep_to(study.sampler_inputs)
        wanted = study.table and not study.draws and results.view != View.DETERMINISTIC
        if wanted and not results.training.started:
            results.train()

    def _follow_belief(self, study: Study) -> None:
        results = self._results
        if study.draws is None or results.view == View.DETERMINISTIC:
            if results.mixture.busy:  # The fits on show would wait behind it.
                results.mixture.expire()
            return
        subject = study.table, study.query, study.options
        said = study.log, study.given, study.knowledge, study.settings
        inputs = subject, said, results.confidence
        results.mixture.keep_to(subject)
        changed, self._believed_from = inputs != self._believed_from, inputs
        if changed:
            results.mixture.expire()
        if results.quick_regression.busy:
            results.posterior.expire()
            return
        # Better draws wait their turn, or a quick succession of them would never be shown.
        regression = results.quick_regression.current
        if changed or not results.posterior.busy:
            results.posterior.want(
                (inputs, study.draws), bayesian.posterior, study, results.confidence, regression
            )
        if not (now := results.posterior.current):
            return
        if now.by_graph and not results.mixture.busy:
            known = results.mixture.value.fits if results.mixture.value else None
            light = study.deriving(draws=None)
            results.mixture.improve(
                now, bayesian_effect.fitted, light, now.by_graph, now.before_fits, known
            )
        if now.stale and study.draws_are_current and self._resumed_for != said:
            self._resumed_for = said
            results.train()

    def _follow_comparison(self) -> None:
        results = self._results
        interview, fits, belief = results.interview.value, results.fits.current, results.belief
        if results.view == View.COMPARE and interview and belief:
            inputs = interview, fits, results.posterior.value, belief.effect
            results.comparison.want(inputs, jobs.comparison, interview, fits, belief)
        else:
            results.comparison.reset()

    def _follow_layout(self, study: Study) -> None:
        results, earlier = self._results, study.layout
        interview, posterior = results.interview.value, results.posterior.value
        if posterior and results.view == View.BAYESIAN:
            graph = posterior.summary
        else:
            graph = (
                interview.state.graph
                if interview
                else study.start.graph
                if study.start
                else Graph()
            )
        names = tuple(dict.fromkeys([*graph.nodes, *study.variables]))
        graph = Graph.of(graph.edges, names)
        complete = earlier.positions.keys() >= set(names)
        # A drawing stays still under the hand, and so does a graph that is still being learned.
        still = study.table is None or results.learning.busy or results.interview.busy
        if complete and (still or not earlier.automatic):
            results.layout.expire()
            return
        box = largest(results.node_size(study.label(name)) for name in names)
        inputs = names, box, study.query, study.constraints, complete, is_outgrown(earlier, graph)
        results.layout.want(inputs, jobs.layout, study, graph, box)
