"""The interview as the window holds it: which pair is on the card, and what an answer does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject

from agfn.posterior.results import Strategy
from app.methods.bayesian import Posterior
from app.methods.deterministic import Interview
from app.window.results import Results, View
from app.window.tasks import Task
from core.errors import listed
from core.explanation import consequences, spell, spell_path, standing_of, why_directed, why_open
from core.graph import Edge, Graph, Mark, Pair, pair
from core.knowledge.answers import Answer, Claim
from core.knowledge.log import standing
from core.knowledge.orientation import Conflict
from core.moments import Collinear

Offer = tuple[str, Callable[[], object]]


@dataclass(frozen=True)
class Prompt:
    """What the card shows: a question about a pair, or else a message with things to do."""

    progress: str
    pair: Pair | None = None
    title: str = ""
    text: str = ""
    offers: tuple[Offer, ...] = ()
    waiting: bool = False
    """Whether the last answer is still being worked through, so that another must wait."""


class Conversation(QObject):
    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self.results = results
        self.revealed = False
        """Whether the expert has asked to see what the data suggests."""
        self.preview: list[Edge] = []
        self.browsing: Graph | None = None
        self.revising: Answer | None = None
        self._pair: Pair | None = None
        self._rested = False
        self._occasion: object = None

    def ask(self, a: str, b: str) -> None:
        self._turn_to(pair(a, b))
        self.results.notify()

    def answer(self, answer: Answer) -> None:
        study, asker = self.results.study, self.results.view.value
        if self.revising and self.revising.pair == answer.pair:
            study, asker = study.retracted(self.revising), self.revising.workspace
        answer = replace(answer, workspace=asker)
        self.results.session.edit(answer.sentence(study.label), study.answered(answer))

    def revise(self, answer: Answer) -> None:
        """Ask again. The new answer takes the place of this one, whoever gives it."""
        self.ask(answer.a, answer.b)
        self.revising = answer

    def withdraw(self, answer: Answer) -> None:
        self.results.session.edit("Remove an answer", self.results.study.retracted(answer))

    def prompt(self) -> Prompt:
        """The pair stays on the card until it is answered, however the ranking shifts meanwhile."""
        results, study = self.results, self.results.study
        occasion = (
            study.answers,
            study.query,
            results.view,
            study.fingerprint,
            study.start and study.start.graph,
            study.settings.strategy,
        )
        if occasion != self._occasion:
            self._occasion = occasion
            self._turn_to(None)
        if self._pair and not set(self._pair) <= set(study.variables):
            self._pair = None
        if results.view == View.BAYESIAN:
            posterior = results.posterior.value
            if self.browsing and not (posterior and posterior.nodes == self.browsing.nodes):
                self.browsing = None
            return (
                self._bayesian(posterior)
                if posterior
                else self._obstacle(results.training, results.posterior)
            )
        interview = results.interview.value
        return (
            self._deterministic(interview)
            if interview
            else self._obstacle(results.learning, results.interview)
        )

    def _turn_to(self, ends: Pair | None) -> None:
        self._pair, self.revealed, self.preview = ends, False, []
        self.browsing = self.revising = None
        self._rested = False

    def _deterministic(self, interview: Interview) -> Prompt:
        study, verdict, ranking = self.results.study, interview.verdict, interview.ranking
        waiting, status = not self.results.interview.fresh, standing_of(verdict, ranking)
        if not waiting and not self._pair and ranking.questions:
            self._pair = ranking.questions[0].pair
        if self._pair or waiting:
            return Prompt(status, self._pair, text=self._why(interview), waiting=waiting)
        offers: tuple[Offer, ...] = tuple(
            self._offer_to_ask("Check", check.pair)
            for check in (self.results.checks.current or [])[:2]
        )
        if verdict and verdict.confounded:
            offers = (("Go to the Bayesian workspace", partial(self.results.show, View.BAYESIAN)),)
        if len(study.variables) < 2:
            return Prompt(
                "",
                title="Draw your graph",
                text="Add variables, then drag an arrow from one to another with Shift held.",
            )
        if verdict is None:
            return Prompt(
                "",
                title=status,
                text=(
                    "Choose a cause and an outcome above to estimate an effect, or click any "
                    "link to question it."
                ),
            )
        if not verdict.identified:
            blocking = {pair(*path[:2]) for path in verdict.blocking_paths}
            again = tuple(
                self._offer_to_ask("Ask again about", ends)
                for ends in sorted(blocking & interview.state.set_aside)[:2]
            )
            return Prompt("", title="The effect stays open", text=status, offers=again + offers)
        text = (
            "The data is unsure of a link that matters here."
            if offers
            else "Click any link to question it."
        )
        progress = "A check is worthwhile" if offers else "No more questions needed"
        return Prompt(progress, title=status, text=text, offers=offers)

    def _why(self, interview: Interview) -> str:
        study, graph = self.results.study, interview.state.graph
        paths = interview.verdict.blocking_paths if interview.verdict else ()
        if self._pair in {question.pair for question in interview.ranking.questions} and paths:
            own = [path for path in paths if set(self._pair or ()) <= set(path)] or list(paths)
            return f"It matters because this path is open: {spell_path(graph, own[0], study.label)}"
        return ""

    def _bayesian(self, posterior: Posterior) -> Prompt:
        study = self.results.study
        waiting = not posterior.is_for(study)
        worthwhile = [question for question in posterior.questions if question.worthwhile]
        best = pair(*worthwhile[0].pair) if worthwhile else None
        # Once the interview has come to rest, a sharper belief only offers a question. To put
        # answers under the pointer unasked would invite a wrong one.
        if not waiting and not self._pair and not self._rested:
            self._pair, self._rested = best, bool(study.answers and not best)
        settled = posterior.converged and not posterior.stale
        provisional = "" if settled else "The belief is provisional."
        text, offers = self._latest_doubt(posterior)
        if self._pair or waiting:
            count = len(worthwhile)
            more = f"{count} question{'s look' if count > 1 else ' looks'} worth asking."
            progress = f"{more if count else 'This may change little.'} {provisional}".strip()
            return Prompt(progress, self._pair, text=text, offers=offers, waiting=waiting)
        if best:
            offers = (self._offer_to_ask("Ask about", best), *offers)
            return Prompt(
                provisional, title="Another question is worth asking", text=text, offers=offers
            )
        aim = "the effect" if posterior.strategy is Strategy.QUERY_AIMED else "the graph"
        text = f"No answer is likely to change {aim} much. {text}"
        title = (
            "No further question is worth asking" if settled else "No question stands out so far"
        )
        return Prompt(provisional, title=title, text=text, offers=offers)

    def _offer_to_ask(self, verb: str, ends: Pair) -> Offer:
        return f"{verb} {listed(map(self.results.study.label, ends))}", partial(self.ask, *ends)

    def _latest_doubt(self, posterior: Posterior) -> tuple[str, tuple[Offer, ...]]:
        """The last answer that the belief overrules, and a way to insist on it if there is one."""
        if not posterior.doubted:
            return "", ()
        *_, (answer, sentence) = posterior.doubted.items()
        if not self.results.study.knowledge.admits(answer):
            return sentence, ()
        return sentence, (("Insist: this answer is certain", partial(self._insist, answer)),)

    def _insist(self, answer: Answer) -> None:
        study = self.results.study.retracted(answer).answered(replace(answer, confidence=1.0))
        self.results.session.edit("Insist on an answer", study)

    def _obstacle(self, preparing: Task, reading: Task) -> Prompt:
        """Why there is no question, and what to do about it."""
        results, error = self.results, preparing.error or reading.error
        study = results.study
        if isinstance(error, Conflict):
            offers = (
                (f"Withdraw “{x.sentence(study.label)}”", partial(self.withdraw, x))
                for x in error.answers
            )
            return Prompt("", title="These answers conflict", text=str(error), offers=tuple(offers))
        problems = results.problems.current or []
        names = [name for problem in problems if problem.blocking for name in problem.leave_out]
        if isinstance(error, Collinear) and names:
            mend = partial(results.session.edit, "Leave out columns", study.leaving_out(names))
            text = (
                "No graph can be learned while some columns repeat others. Leaving out "
                f"{listed(names, 12)} mends that."
            )
            if not study.query:
                text += " Choose the cause and the outcome first, and they are spared."
            return Prompt(
                "",
                title="Some columns are redundant",
                text=text,
                offers=(("Leave them out", mend),),
            )
        if error:
            retry = ("Try again", results.update_all)
            return Prompt("", title="This can't go ahead", text=str(error.args[0]), offers=(retry,))
        if study.table is None and results.view == View.BAYESIAN:
            return Prompt(
                "", title="This workspace needs a table", text="Attach one from the File menu."
            )
        if preparing.busy or reading.busy:
            return Prompt("", title="Studying the table…", text=preparing.progress[0])
        return Prompt("", title="Stopped", offers=(("Start again", results.update_all),))

    def foresee(self, answer: Answer | None) -> str:
        """Show on the canvas what an answer would orient, and say it in words."""
        self.preview, text = [], ""
        interview, study = self.results.interview.current, self.results.study
        if answer and answer.claim is Claim.CAUSES:
            self.preview = [Edge(answer.a, Mark.DIRECTED, answer.b)]
            line = Edge(answer.pair[0], Mark.UNDIRECTED, answer.pair[1])
            if (
                self.results.view == View.DETERMINISTIC
                and interview
                and line in interview.state.graph.edges
            ):
                forced, ends = consequences(
                    interview.state.graph, (answer.a, answer.b), study.query
                )
                self.preview += forced
                settles = listed((spell(edge, study.label) for edge in forced), 3) or "nothing else"
                text = f"This would settle {settles}{', and end the interview' * ends}."
        elif answer and answer.claim is Claim.HIDDEN:
            self.preview = [Edge(answer.pair[0], Mark.BIDIRECTED, answer.pair[1])]
        self.results.notify()
        return text

    def said_before(self, ends: Pair) -> str:
        study = self.results.study
        earlier = (answer for answer in standing(study.answers) if answer.pair == ends)
        quoted = listed(f"“{answer.sentence(study.label)}”" for answer in earlier)
        return quoted and f"Answered before: {quoted}."

    def leaning(self, ends: Pair) -> str:
        """What the data, and the answers so far, say of a pair."""
        results, label = self.results, self.results.study.label
        a, b = ends
        posterior, interview = results.posterior.value, results.interview.value
        if results.view != View.DETERMINISTIC and posterior and set(ends) <= set(posterior.nodes):
            ways = "no link", f"{label(a)} → {label(b)}", f"{label(b)} → {label(a)}", "hidden cause"
            ranked = sorted(zip(posterior.chances(a, b), ways, strict=True), reverse=True)
            return (
                ", ".join(f"{way} {chance:.0%}" for chance, way in ranked if chance >= 0.005) + "."
            )
        if interview is None:
            return ""
        state, start = interview.state, results.study.start
        reasons = [
            why_open(state, edge, results.study.query, label)
            if edge.mark is Mark.UNDIRECTED
            else f"{spell(edge, label)}. {why_directed(state, edge, label)}"
            for edge in state.graph.edges
            if edge.pair == ends
        ]
        shares = sorted(
            ((s, e) for e, s in (start.stability if start else ()) if e.pair == ends), reverse=True
        )
        resampled = ", ".join(f"{spell(edge, label)} {share:.0%}" for share, edge in shares)
        return " ".join(
            [
                *(reasons or ["The graph has no link here."]),
                resampled and f"On resampling: {resampled}.",
            ]
        )
