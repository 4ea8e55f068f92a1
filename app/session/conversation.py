"""The interview as it is held: which question is being put, and what a reply does."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from agfn.posterior.results import Strategy
from app.methods.bayesian import Posterior
from app.methods.disputes import resolved_disputes
from app.methods.sorting import sorted_into
from app.methods.testimony import Ground
from app.reporting.phrases import belief, disputes, reasons
from app.reporting.phrases.answers import quoted, said
from app.reporting.phrases.effect import depends_on
from app.reporting.phrases.estimands import assumption
from app.reporting.phrases.interview import standing, why_it_matters
from app.reporting.phrases.wording import joined, spell
from app.session.prompt import Offer, Prompt, Reply
from app.session.results import Results, View
from app.session.tasks import Task
from app.study.parts import QUESTIONNAIRE
from core.errors import listed
from core.graph import Edge, Graph, Mark, Pair, pair
from core.identification import Query
from core.interview.finding import Finding
from core.interview.interview import Interview, consequences
from core.interview.questions import Kind, Question
from core.interview.timing import Timing
from core.knowledge.answers import Answer, Claim
from core.knowledge.disputes import Dispute
from core.knowledge.orientation import Conflict

_MOST_OFFERS = 2


class Conversation:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.expert = self.note = ""
        """Who is answering, and why they will give the next answer."""
        self.revealed = False
        """Whether the expert has asked to see what the data suggests."""
        self.preview: list[Edge] = []
        self.browsing: Graph | None = None
        self._sorting: Query | None = None
        self._question: Question | None = None
        self._revising: tuple[Answer, ...] = ()
        self._left_open: set[Dispute] = set()
        self._rested = False
        self._occasion: object = None
        results.session.replaced.connect(self._start_afresh)

    def pose(self, query: Query | None) -> None:
        """On a learned graph, a new query starts with the offer to sort the variables."""
        study = self.results.study.asking(query)
        fresh = query and not any(query.x in ends for ends in study.constraints.order)
        self._sorting = query if fresh and not study.trusts_graph else None
        self.results.session.edit("Change the query", study)
        self.results.notify()

    @property
    def sorting(self) -> bool:
        """Whether the variables are being sorted into before and after the cause."""
        study, shown = self.results.study, self.results.view == View.DETERMINISTIC
        return shown and study.query is not None and study.query == self._sorting

    def start_sorting(self) -> None:
        self._sorting = self.results.study.require_query()
        self.results.show(View.DETERMINISTIC)

    def stop_sorting(self) -> None:
        self._sorting = None
        self.results.notify()

    def sort(self, moved: Mapping[str, Timing | None], randomised: bool) -> None:
        signed = self._signed(Answer(self.results.study.require_query().x, Claim.RANDOMISED))
        study = sorted_into(self.results.study, moved, randomised, signed)
        self.stop_sorting()
        self.results.session.edit("Sort the variables", study)

    def ask(self, question: Question) -> None:
        self._turn_to(question)
        self.results.notify()

    def ask_for_the_belief(self, question: Question) -> None:
        """Turn to the Bayesian workspace, with this question on its card."""
        self.results.show(View.BAYESIAN)
        self.prompt()
        self.ask(question)

    def ask_about(self, a: str, b: str) -> None:
        self.ask(Question(Kind.LINK, pair(a, b)))

    def reply(self, reply: Reply) -> None:
        study, answers = self.results.study, [self._signed(answer) for answer in reply.answers]
        if revised := [old for old in self._revising if old.pair == answers[0].pair]:
            study = study.withdrawing(*revised)
            answers = [replace(answer, workspace=revised[0].workspace) for answer in answers]
        self.note = ""
        self.results.session.edit(reply.sentence, study.answered(*answers))

    def tell(self, answer: Answer) -> None:
        """An answer that nobody asked for."""
        self.reply(Reply((answer,), said(answer, self.results.study.label)))

    def revise(self, answers: tuple[Answer, ...]) -> None:
        """Ask again. The new answer takes the place of this one, whoever gives it."""
        answer, query = answers[0], self.results.study.query
        if answers[1:] or answer.claim is Claim.RANDOMISED:
            self.start_sorting()
        elif answer.claim is Claim.BEFORE:
            ends = (answer.b, answer.a) if query and answer.a == query.x else (answer.a, answer.b)
            self.ask(Question(Kind.ORDER, ends))
        elif answer.claim is Claim.UNCONFOUNDED:
            self.ask(Question(Kind.LINK, (answer.a, answer.b), confounding=True))
        else:
            self.ask_about(answer.a, answer.b)
        self._revising = answers

    def withdraw(self, answers: tuple[Answer, ...]) -> None:
        self.results.session.edit("Withdraw an answer", self.results.study.withdrawing(*answers))

    def admits(self, reply: Reply) -> bool:
        """Whether the tiers and the rules on arrows allow it."""
        return all(map(self.results.study.knowledge.admits, reply.answers))

    def prompt(self) -> Prompt:
        """A question stays until it is answered, however the ranking shifts meanwhile."""
        results, study = self.results, self.results.study
        occasion = (
            study.log,
            study.query,
            results.view,
            study.fingerprint,
            study.settings,
            study.given,
            study.options.route_variables,
        )
        if occasion != self._occasion:
            self._occasion = occasion
            self._turn_to(None)
        if self._question and not set(self._question.pair) <= set(study.variables):
            self._question = None
        if results.view == View.BAYESIAN:
            posterior = results.posterior.value
            if self.browsing and not (posterior and posterior.nodes == self.browsing.nodes):
                self.browsing = None
            if posterior:
                return self._bayesian(posterior)
            return self._obstacle(results.training, results.posterior)
        if finding := results.finding:
            return self._deterministic(finding)
        if results.interview.value:
            return Prompt("", self._question, waiting=True)
        return self._obstacle(results.learning, results.interview)

    def foresee(self, reply: Reply | None) -> str:
        """Show on the canvas what a reply would orient, and say it in words."""
        self.preview, text = [], ""
        interview, answer = self.results.interview.current, reply.answers[0] if reply else None
        if answer and answer.claim is Claim.CAUSES:
            self.preview = [Edge(answer.a, Mark.DIRECTED, answer.b)]
            line = Edge(answer.pair[0], Mark.UNDIRECTED, answer.pair[1])
            shown = interview if self.results.view == View.DETERMINISTIC else None
            if shown and line in shown.state.graph.edges:
                forced, ends = consequences(shown, answer.a, answer.b)
                self.preview += forced
                edges = listed((spell(edge, self.results.study.label) for edge in forced), 3)
                ending = ", and end the interview" if ends else ""
                text = f"This would settle {edges or 'nothing else'}{ending}."
        elif answer and answer.claim is Claim.HIDDEN:
            self.preview = [Edge(answer.pair[0], Mark.BIDIRECTED, answer.pair[1])]
        self.results.notify()
        return text

    def said_before(self, ends: Pair) -> str:
        study = self.results.study
        earlier = quoted(tuple(x for x in study.answers if x.pair == pair(*ends)), study.label)
        return earlier and f"Answered before: {earlier}."

    def leaning(self, ends: Pair) -> str:
        """What the data, and the answers so far, say of a pair."""
        results = self.results
        posterior, interview = results.posterior.value, results.interview.value
        if results.view != View.DETERMINISTIC and posterior and set(ends) <= set(posterior.nodes):
            return belief.about_pair(posterior, ends, results.study.label)
        return reasons.about_pair(results.study, interview, pair(*ends)) if interview else ""

    def _start_afresh(self) -> None:
        self._sorting = self._occasion = None
        self._left_open = set(self.results.study.disputes)
        # Whoever answered in a workbook is not the one at the window.
        latest_first = reversed(self.results.study.answers)
        present = (answer.expert for answer in latest_first if answer.workspace != QUESTIONNAIRE)
        self.expert, self.note = next(filter(None, present), ""), ""

    def _signed(self, answer: Answer) -> Answer:
        return replace(
            answer,
            confidence=self.results.confidence,
            expert=self.expert,
            note=self.note.strip(),
            workspace=self.results.view.value,
        )

    def _turn_to(self, question: Question | None) -> None:
        self._question, self.revealed, self.preview = question, False, []
        self.browsing, self._revising, self._rested = None, (), False

    def _deterministic(self, finding: Finding) -> Prompt:
        interview, study = finding.interview, self.results.study
        new = (dispute for dispute in study.disputes if dispute not in self._left_open)
        if not self._question and (dispute := next(new, None)):
            return self._dispute(dispute, finding)
        if self.results.graph_check.busy and not self._question:
            return Prompt("", title="Testing the graph against the table…")
        self._question = self._question or next(iter(interview.questions), None)
        if asked := self._question:
            same = (q for q in interview.questions if (q.kind, q.pair) == (asked.kind, asked.pair))
            why = why_it_matters(next(same, asked), finding, study.label)
            return Prompt(standing(interview, study.label), asked, text=why)
        if self.results.learning.busy:  # The new graph may yet raise a question.
            return Prompt("", title="Learning the graph again…")
        ending = self._ending(interview)
        again = (
            (
                f"Resolve the dispute on {disputes.subject(each, study.label)}",
                partial(self._take_up, each),
            )
            for each in study.disputes[:_MOST_OFFERS]
        )
        return replace(ending, offers=(*again, *ending.offers))

    def _dispute(self, dispute: Dispute, finding: Finding) -> Prompt:
        lines = (
            *disputes.positions(dispute, self.results.study.label),
            *disputes.consequences(finding),
        )
        sides = (
            (f"Agree on {disputes.name_of(expert)}'s view", partial(self._resolve, dispute, expert))
            for expert in dispute.experts
        )
        leave = "Leave it open, and go on", partial(self._leave_open, dispute)
        return Prompt(
            "", title=disputes.parties(dispute), text="\n".join(lines), offers=(leave, *sides)
        )

    def _resolve(self, dispute: Dispute, expert: str) -> None:
        self.results.session.edit(
            "Resolve a dispute", resolved_disputes(self.results.study, [dispute], expert)
        )

    def _leave_open(self, dispute: Dispute) -> None:
        self._left_open.add(dispute)
        self.results.notify()

    def _take_up(self, dispute: Dispute) -> None:
        self._left_open.discard(dispute)
        self.results.notify()

    def _ending(self, interview: Interview) -> Prompt:
        study = self.results.study
        status = standing(interview, study.label)
        if len(study.variables) < 2:
            text = "Add variables, then drag an arrow from one to another with Shift held."
            return Prompt("", title="Draw your graph", text=text)
        if interview.verdict is None:
            text = (
                "Choose a cause and an outcome above to estimate an effect, or click any link to "
                "question it."
            )
            return Prompt("", title=status, text=text)
        checks = tuple(
            self._offer("Check", Question(Kind.LINK, check.pair))
            for check in (self.results.checks.current or [])[:_MOST_OFFERS]
        )
        if not interview.settled:
            disputed = {ends for dispute in study.disputes for ends in dispute.pairs}
            unknown = (q for q in interview.unanswered if pair(*q.pair) not in disputed)
            again = tuple(self._offer("Ask again about", question) for question in unknown)
            if again and not interview.trusted:
                status = f"It depends on {depends_on(interview, study)}."
            offers = again[:_MOST_OFFERS] + checks
            return Prompt("", title="The effect stays open", text=status, offers=offers)
        if checks:
            text = "The data is unsure of a link that matters here."
            return Prompt("A check is worthwhile", title=status, text=text, offers=checks)
        text = "Click any link to question it."
        if not (interview.trusted or interview.verdict.zero):
            text = assumption(interview.estimands[0], study.require_query(), study.label)
        return Prompt("No more questions needed", title=status, text=text)

    def _bayesian(self, posterior: Posterior) -> Prompt:
        study = self.results.study
        waiting = not posterior.is_for(study)
        worthwhile = [question for question in posterior.questions if question.worthwhile]
        best = worthwhile[0].question if worthwhile else None
        # Once the interview has come to rest, a sharper belief only offers a question. To put
        # answers under the pointer unasked would invite a wrong one.
        if not waiting and not self._question and not self._rested:
            self._question, self._rested = best, bool(study.answers and not best)
        steady = posterior.converged and not posterior.stale
        provisional = "" if steady else "The belief is provisional."
        text, offers = self._latest_doubt(posterior)
        if self._question or waiting:
            count = len(worthwhile)
            more = f"{count} question{'s look' if count > 1 else ' looks'} worth asking."
            progress = joined(more if count else "This may change little.", provisional)
            return Prompt(progress, self._question, text=text, offers=offers, waiting=waiting)
        if best:
            title, offers = (
                "Another question is worth asking",
                (self._offer("Ask about", best), *offers),
            )
            return Prompt(provisional, title=title, text=text, offers=offers)
        aim = "the effect" if posterior.strategy is Strategy.QUERY_AIMED else "the graph"
        text = joined(f"No answer is likely to change {aim} much.", text)
        title = "No further question is worth asking" if steady else "No question stands out so far"
        return Prompt(provisional, title=title, text=text, offers=offers)

    def _offer(self, verb: str, question: Question) -> Offer:
        names = listed(map(self.results.study.label, question.pair))
        return f"{verb} {names}", partial(self.ask, question)

    def _latest_doubt(self, posterior: Posterior) -> tuple[str, tuple[Offer, ...]]:
        """The last of the belief's objections, and what can be done about it."""
        if not posterior.objections:
            return "", ()
        study, objection = self.results.study, posterior.objections[-1]
        offers: tuple[Offer, ...] = ()
        if objection.ground is Ground.ANSWERS:
            offers = self._withdrawals(objection.answers)
        elif objection.ground is not Ground.KNOWLEDGE:
            insist = partial(self._insist, objection.answers[0])
            offers = (("Insist: this answer is certain", insist),)
        return belief.objection(objection, study), offers

    def _withdrawals(self, answers: tuple[Answer, ...]) -> tuple[Offer, ...]:
        label = self.results.study.label
        return tuple(
            (f"Withdraw “{said(answer, label)}”", partial(self.withdraw, (answer,)))
            for answer in answers
        )

    def _insist(self, answer: Answer) -> None:
        study = self.results.study
        if answer in study.answers:
            study, certain = study.withdrawing(answer), answer
        else:  # The study's graph says it, and the expert now does too.
            certain = self._signed(answer)
        study = study.answered(replace(certain, confidence=1.0))
        self.results.session.edit("Insist on an answer", study)

    def _obstacle(self, preparing: Task, reading: Task) -> Prompt:
        """Why there is no question, and what to do about it."""
        results, study, error = self.results, self.results.study, preparing.error or reading.error
        if isinstance(error, Conflict):
            offers = self._withdrawals(error.answers)
            return Prompt("", title="These answers conflict", text=str(error), offers=offers)
        if error:
            retry = ("Try again", results.update_all)
            return Prompt("", title="This can't go ahead", text=str(error.args[0]), offers=(retry,))
        if study.table is None and results.view == View.BAYESIAN:
            text = "Attach one from the File menu."
            return Prompt("", title="This workspace needs a table", text=text)
        if preparing.busy or reading.busy or results.screening.busy:
            return Prompt("", title="Studying the table…", text=preparing.progress[0])
        return Prompt("", title="Stopped", offers=(("Start again", results.update_all),))
