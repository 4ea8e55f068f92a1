"""The interview as it is held: which question is being put, and what a reply does."""

from dataclasses import replace

from app.methods.bayesian import Posterior
from app.methods.disputes import resolved_disputes
from app.reporting.phrases.answers import said
from app.session.hints import foreseen
from app.session.prompt import Prompt, Reply
from app.session.prompter import Prompter, worth_asking
from app.session.results import Results, View
from app.session.roles import with_instrument
from app.session.timeline import OpenTimeline
from app.study.designs import replying
from app.study.parts import QUESTIONNAIRE
from core.errors import InputError
from core.graph import Edge, Graph, pair
from core.identification import Query
from core.interview.finding import Finding
from core.interview.questions import (
    CausesQuestion,
    ConfoundingQuestion,
    DesignQuestion,
    LinkQuestion,
    OrderQuestion,
    Question,
)
from core.interview.signs.sign import DesignReply
from core.knowledge.answers import ORDERS, PLACEMENTS, Answer, Claim
from core.knowledge.disputes import Dispute
from core.knowledge.log import Log

_CERTIFYING = "Checking the answers against the table…"


class Conversation:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.expert = self.note = ""
        """Who is answering, and why they will give the next answer."""
        self.revealed = False
        """Whether the expert has asked to see what the data suggests."""
        self.invited = False
        """Whether the user has chosen the question, which otherwise comes from the ranking."""
        self.preview: list[Edge] = []
        self.browsing: Graph | None = None
        self._prompter = Prompter(results, self)
        self.timeline = OpenTimeline(results, self._signed)
        self._choosing = False
        self._question: Question | None = None
        self._revising: tuple[Answer, ...] = ()
        self._left_open: set[Dispute] = set()
        self._rested = False
        self._occasion: object = None
        self._posed_at: Log | None = None
        results.session.replaced.connect(self._start_afresh)

    @property
    def choosing(self) -> bool:
        """Whether a table has just been opened, and neither way in has been taken."""
        study, shown = self.results.study, self.results.view == View.DETERMINISTIC
        return self._choosing and shown and not (study.query or study.log or study.given)

    def start_choosing(self) -> None:
        self._choosing = True
        self.results.show(View.DETERMINISTIC)

    def stop_choosing(self) -> None:
        self._choosing = False
        self.results.notify()

    def pose(self, query: Query | None) -> None:
        """On a learned graph, a new query starts with what came before and after its cause."""
        study = self.results.session.asking(query)
        fresh = query and not any(query.x in ends for ends in study.constraints.order)
        self.results.session.edit("Change the cause or the outcome", study)
        if fresh and not study.trusts_graph and self.results.view == View.DETERMINISTIC:
            self.start_sorting()
            self._posed_at = study.log
        elif query:
            self.timeline.close()
        self._choosing &= query is None
        self.results.notify()

    def map_system(self) -> None:
        """Set the query aside, and start with the timeline."""
        session = self.results.session
        session.keep_analysis()
        session.edit("Map the whole system", session.study.asking(None))
        self.start_sorting()

    @property
    def sorting(self) -> bool:
        """Whether the timeline is on show. A new query's waits for any question on the table."""
        study, interview = self.results.study, self.results.interview.value
        fresh = interview and interview.query == study.query and study.log == self._posed_at
        asked = interview.questions[:1] if interview and fresh else ()
        return self.timeline.is_open and not any(isinstance(q, DesignQuestion) for q in asked)

    def start_sorting(self) -> None:
        self._choosing, self._posed_at = False, None
        self.timeline.open(around=self.results.study.query is not None)

    def ask(self, question: Question) -> None:
        self._turn_to(question)
        self.invited = True
        self.results.notify()

    def ask_for_the_belief(self, question: Question) -> None:
        """Turn to the Bayesian workspace, with this question on its card."""
        self.results.show(View.BAYESIAN)
        self.prompt()
        self.ask(question)

    def ask_about(self, a: str, b: str) -> None:
        self.ask(LinkQuestion(pair(a, b)))

    def reply(self, reply: Reply) -> None:
        study, answers = self.results.study, [self._signed(answer) for answer in reply.answers]
        pairs = {answer.pair for answer in answers}
        if revised := [old for old in self._revising if old.pair in pairs]:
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
        if answer.claim in PLACEMENTS:
            self.timeline.open(around=False, revising=answers)
        elif answer.claim is Claim.CANNOT_CAUSE:
            self.ask(CausesQuestion(answer.b, tuple(dict.fromkeys(each.a for each in answers))))
        elif answers[1:] or not answer.b:
            self.start_sorting()
        elif answer.claim in ORDERS:
            ends = (answer.b, answer.a) if query and answer.a == query.x else (answer.a, answer.b)
            self.ask(OrderQuestion(*ends))
        elif answer.claim is Claim.UNCONFOUNDED:
            self.ask(ConfoundingQuestion(answer.a, answer.b))
        else:
            self.ask_about(answer.a, answer.b)
        self._revising = answers

    def withdraw(self, answers: tuple[Answer, ...]) -> None:
        self.results.session.edit("Withdraw an answer", self.results.study.withdrawing(*answers))

    def insist(self, answer: Answer) -> None:
        study = self.results.study
        if answer in study.answers:
            study, certain = study.withdrawing(answer), answer
        else:  # The study's graph says it, and the expert now does too.
            certain = self._signed(answer)
        study = study.answered(replace(certain, confidence=1.0))
        self.results.session.edit("Insist on an answer", study)

    def resolve(self, dispute: Dispute, expert: str) -> None:
        self.results.session.edit(
            "Resolve a dispute", resolved_disputes(self.results.study, [dispute], expert)
        )

    def leave_open(self, dispute: Dispute) -> None:
        self._left_open.add(dispute)
        self.results.notify()

    def take_up(self, dispute: Dispute) -> None:
        self._left_open.discard(dispute)
        self.results.notify()

    def use_instrument(self, name: str | None) -> None:
        self.results.session.edit(
            "Change the instrument", with_instrument(name, self.results.study)
        )

    def read_table_as(self, reply: DesignReply) -> None:
        try:
            study = replying(self.results.study, reply)
        except InputError as error:
            self.results.told.emit(str(error))
        else:
            self._turn_to(None)
            self.results.session.edit("Say how to read the table", study)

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
            study.options.design,
            study.options.outcome,
        )
        if occasion != self._occasion:
            self._occasion = occasion
            self._turn_to(None)
        if self._question and not set(self._question.names) <= set(study.answerable):
            self._question = None
        if results.view == View.BAYESIAN:
            posterior = results.belief
            if self.browsing and not (posterior and posterior.nodes == self.browsing.nodes):
                self.browsing = None
            if posterior:
                return self._bayesian(posterior)
            return self._prompter.obstacle(results.training, results.posterior)
        if finding := results.finding:
            return self._deterministic(finding)
        if results.interview.value:
            return Prompt("", self._question, waiting=True)
        return self._prompter.obstacle(results.learning, results.interview)

    def foresee(self, reply: Reply | None) -> str:
        """Show on the canvas what a reply would orient, and say it in words."""
        self.preview, text = foreseen(self.results, reply) if reply else ([], "")
        self.results.notify()
        return text

    def _start_afresh(self) -> None:
        self._choosing, self._occasion = False, None
        self.timeline.close()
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
        self.invited = False

    def _deterministic(self, finding: Finding) -> Prompt:
        study = self.results.study
        new = (dispute for dispute in study.disputes if dispute not in self._left_open)
        if not self._question and (dispute := next(new, None)):
            return self._prompter.dispute(dispute, finding)
        if self.results.graph_check.busy and not self._question:
            return Prompt("", title="Testing the graph against the table…")
        self._question = self._question or next(iter(finding.questions), None)
        if self._question:
            return self._prompter.asking(self._question, finding)
        if self.results.learning.busy:  # The new graph may yet raise a question.
            return Prompt("", title="Learning the graph again…")
        if finding.assumptions.unaudited and self.results.fits.busy:
            return Prompt("", title=_CERTIFYING)
        return self._prompter.at_rest(finding)

    def _bayesian(self, posterior: Posterior) -> Prompt:
        study = self.results.study
        # Once the interview has come to rest, a sharper belief only offers a question. To put
        # answers under the pointer unasked would invite a wrong one.
        if posterior.is_for(study) and not self._question and not self._rested:
            self._question = next(iter(worth_asking(posterior)), None)
            certifying = posterior.assumptions.unaudited and self.results.mixture.busy
            if certifying and not self._question:
                return Prompt("", title=_CERTIFYING)
            self._rested = bool(study.answers and not self._question)
        return self._prompter.bayesian(posterior, self._question)
