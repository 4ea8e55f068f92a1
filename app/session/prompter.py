"""What the card says and offers, at each point of the interview."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Protocol

from agfn.posterior.results import Strategy
from app.methods.bayesian import Posterior
from app.methods.testimony import Ground
from app.reporting.phrases import belief, designs, disputes, review
from app.reporting.phrases.answers import said
from app.reporting.phrases.assumptions import depends_on, read_back, standing, statement
from app.reporting.phrases.questions import asking, subject, why_it_matters
from app.reporting.phrases.wording import joined
from app.session.prompt import Offer, Prompt
from app.session.results import Results, View
from app.session.roles import may_be_instrument
from app.session.tasks import Task
from core.effects.design import Pattern
from core.graph import Mark, pair
from core.identification import Query
from core.identification.estimand import FrontDoor, Instrument
from core.identification.obstacles import Confounding
from core.interview.assumptions import Assumptions, CausesAreKnown, PlainDesign, RouteHolds
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.interview.questions import (
    ConfoundingQuestion,
    DesignQuestion,
    LinkQuestion,
    Question,
)
from core.interview.signs.sign import DesignReply
from core.interview.timing import Timing
from core.knowledge.answers import Answer, Claim
from core.knowledge.disputes import Dispute
from core.knowledge.orientation import Conflict

_MOST_OFFERS, _MOST_READ_BACK = 2, 3
_DONE = "No more questions needed"


class Moves(Protocol):
    """What an offer can do."""

    def ask(self, question: Question) -> None: ...
    def tell(self, answer: Answer) -> None: ...
    def pose(self, query: Query | None) -> None: ...
    def withdraw(self, answers: tuple[Answer, ...]) -> None: ...
    def insist(self, answer: Answer) -> None: ...
    def resolve(self, dispute: Dispute, expert: str) -> None: ...
    def leave_open(self, dispute: Dispute) -> None: ...
    def take_up(self, dispute: Dispute) -> None: ...
    def use_instrument(self, name: str | None) -> None: ...
    def read_table_as(self, reply: DesignReply) -> None: ...
    def start_sorting(self) -> None: ...
    def map_system(self) -> None: ...


class Prompter:
    def __init__(self, results: Results, moves: Moves) -> None:
        self._results, self._moves = results, moves

    def dispute(self, dispute: Dispute, finding: Finding) -> Prompt:
        lines = (
            *disputes.positions(dispute, self._results.study.label),
            *disputes.consequences(finding),
        )
        sides = (
            (
                f"Agree on {disputes.name_of(expert)}'s view",
                partial(self._moves.resolve, dispute, expert),
            )
            for expert in dispute.experts
        )
        leave = "Leave it open, and go on", partial(self._moves.leave_open, dispute)
        return Prompt(
            "", title=disputes.parties(dispute), text="\n".join(lines), offers=(leave, *sides)
        )

    def design(self, asked: DesignQuestion) -> Prompt:
        label = self._results.study.label
        offers = tuple(
            (designs.reply_text(reply, asked, label), partial(self._moves.read_table_as, reply))
            for reply in asked.sign.replies
        )
        return Prompt("About the table", asked, text=designs.seen(asked, label), offers=offers)

    def _about_design(self, assumptions: Assumptions) -> Iterator[Offer]:
        for asked in assumptions.revisable_design:
            if asked.sign.pattern is Pattern.LASTING:
                unit = self._results.study.label(asked.sign.columns[0])
                text = f"Something lasting about each {unit} may drive both…"
                yield text, partial(self._moves.ask, asked)
            else:
                yield self._offer("Ask again", asked)

    def asking(self, asked: Question, finding: Finding) -> Prompt:
        if isinstance(asked, DesignQuestion):
            return self.design(asked)
        label = self._results.study.label
        why, instruments = (
            why_it_matters(asked, finding, label),
            self._instruments(finding.interview),
        )
        progress, card = (
            standing(finding, label),
            finding.assumptions.behind(asked).first(CausesAreKnown),
        )
        if finding.interview.coverage and finding.questions:  # The panel below has the count.
            progress = review.to_go(len(finding.questions))
        lines = card.candidates if card else ()
        return Prompt(progress, asked, text=why, instruments=instruments, candidates=lines)

    def at_rest(self, finding: Finding) -> Prompt:
        study, interview, ending = self._results.study, finding.interview, self._ending(finding)
        again = (
            (
                f"Resolve the dispute on {disputes.subject(each, study.label)}",
                partial(self._moves.take_up, each),
            )
            for each in study.disputes[:_MOST_OFFERS]
        )
        offers: tuple[Offer, ...] = (*again, *ending.offers, *self._about_own_instrument(interview))
        design = tuple(self._about_design(finding.assumptions))
        if ending.extras:
            ending = replace(ending, extras=(*design, *ending.extras))
        else:
            offers += design
        return replace(ending, offers=offers, instruments=self._instruments(interview))

    def _instruments(self, interview: Interview) -> tuple[Offer, ...]:
        """Once a hidden cause is in the way, all that may have come before the cause."""
        study, verdict = self._results.study, interview.verdict
        if not (verdict and study.query) or verdict.zero or study.options.instrument:
            return ()
        ends = pair(*study.query)
        named = any(edge.pair == ends for edge in interview.state.graph.marked(Mark.BIDIRECTED))
        detoured = any(
            isinstance(each.estimand, Instrument | FrontDoor) for each in interview.estimands
        )
        if not (named or detoured or isinstance(verdict.obstacle, Confounding)):
            return ()
        return tuple(
            (study.label(name), partial(self._moves.use_instrument, name))
            for name in sorted(study.variables, key=lambda name: study.label(name).casefold())
            if may_be_instrument(study, name) and interview.timing.get(name) is not Timing.LATER
        )

    def _about_own_instrument(self, interview: Interview) -> Iterator[Offer]:
        study = self._results.study
        if not (study.query and (name := study.options.instrument)):
            return
        bare = interview.estimand and not interview.estimand.covariates
        if bare and study.options.adjust is None and not study.trusts_graph:
            yield "Say what came first, to adjust for it…", self._moves.start_sorting
        yield f"Stop using {study.label(name)}", partial(self._moves.use_instrument, None)

    def _ending(self, finding: Finding) -> Prompt:
        study, interview, assumptions = self._results.study, finding.interview, finding.assumptions
        status = standing(finding, study.label)
        if len(study.variables) < 2:
            text = (
                "Double-click the canvas to add a variable. Then put them in order, or drag an "
                "arrow from one to another with Shift held."
            )
            listing = "List them, and put them in order…", self._moves.start_sorting
            return Prompt("", title="Draw your graph", text=text, offers=(listing,))
        if interview.verdict is None:
            text = (
                "Choose a cause and an outcome above to estimate an effect, or click any link to "
                "question it."
            )
            return Prompt("", title=status, text=text, offers=self._asking_again(finding))
        checks = tuple(
            self._offer("Check", LinkQuestion(check.pair))
            for check in (self._results.checks.current or [])[:_MOST_OFFERS]
        )
        if not finding.settled:
            again = self._asking_again(finding)
            if again and not interview.trusted and assumptions.unmet.first(PlainDesign) is None:
                status = (
                    f"It depends on {depends_on(assumptions, study.require_query(), study.label)}."
                )
            offers = again + checks
            return Prompt("", title="The effect stays open", text=status, offers=offers)
        if checks:
            text = "The data is unsure of a link that matters here."
            return Prompt("A check is worthwhile", title=status, text=text, offers=checks)
        if interview.trusted:
            return Prompt(_DONE, title=status, text="Click any link to question it.")
        if interview.verdict.zero:
            x, y = study.require_query()
            turn = f"Ask about the effect of {study.label(y)} on {study.label(x)}"
            text = f"By what was said, {study.label(x)} can't affect {study.label(y)}."
            offer = turn, partial(self._moves.pose, Query(y, x))
            return Prompt(_DONE, title=status, text=text, offers=(offer,))
        return self._read_back(finding, status)

    def _read_back(self, finding: Finding, status: str) -> Prompt:
        """The few statements that the estimate hangs on, and what no table can confirm."""
        label, hinges = self._results.study.label, finding.hinges[:_MOST_READ_BACK]
        lines = ["It hangs on these statements:"] if hinges else []
        lines += [f"•  {read_back(hinge, label)}" for hinge in hinges]
        offers: list[Offer] = []
        for each in finding.assumptions:
            if not isinstance(each.premise, RouteHolds):
                continue
            if isinstance(each.question, ConfoundingQuestion):
                lines.append(asking(each.question, label))
                denial = Answer(each.question.cause, Claim.UNCONFOUNDED, each.question.effect)
                offers.append(("No, nothing unmeasured does", partial(self._moves.tell, denial)))
                offers.append(("Yes, something may…", partial(self._moves.ask, each.question)))
            else:
                lines.append(statement(each, label))
        extras: list[Offer] = []
        for hinge in hinges:
            first, second = hinge.timing.opposite.ordered(hinge.variable, hinge.anchor)
            answer = Answer(first, Claim.BEFORE, second)
            extras.append((f"Correction: {said(answer, label)}", partial(self._moves.tell, answer)))
        extras.append(("Map the whole system…", self._moves.map_system))
        return Prompt(
            _DONE, title=status, text="\n".join(lines), offers=tuple(offers), extras=tuple(extras)
        )

    def _asking_again(self, finding: Finding) -> tuple[Offer, ...]:
        disputed = [{*ends} for dispute in self._results.study.disputes for ends in dispute.pairs]
        unknown = [q for q in finding.assumptions.unanswered if {*q.names} not in disputed]
        return tuple(self._offer("Ask again about", each) for each in unknown[:_MOST_OFFERS])

    def bayesian(self, posterior: Posterior, asked: Question | None) -> Prompt:
        waiting, worthwhile = not posterior.is_for(self._results.study), worth_asking(posterior)
        provisional = belief.provisional(posterior)
        text, offers = self._latest_doubt(posterior)
        if isinstance(asked, DesignQuestion) and not waiting:
            return self.design(asked)
        if asked or waiting:
            count = len(worthwhile)
            more = f"{count} question{'s look' if count > 1 else ' looks'} worth asking."
            progress = joined(more if count else "This may change little.", provisional)
            card = posterior.assumptions.behind(asked).first(CausesAreKnown) if asked else None
            lines = card.candidates if card else ()
            return Prompt(
                progress, asked, text=text, offers=offers, waiting=waiting, candidates=lines
            )
        if worthwhile:
            title, offers = (
                "Another question is worth asking",
                (self._offer("Ask about", worthwhile[0]), *offers),
            )
            return Prompt(provisional, title=title, text=text, offers=offers)
        offers += tuple(self._about_design(posterior.assumptions))
        aim = "the effect" if posterior.strategy is Strategy.QUERY_AIMED else "the graph"
        text = joined(f"No answer is likely to change {aim} much.", text)
        done = "No further question is worth asking" if posterior.query else "The graph is resolved"
        title = done if not provisional else "No question stands out so far"
        return Prompt(provisional, title=title, text=text, offers=offers)

    def _offer(self, verb: str, question: Question) -> Offer:
        names = subject(question, self._results.study.label)
        return f"{verb} {names}", partial(self._moves.ask, question)

    def _latest_doubt(self, posterior: Posterior) -> tuple[str, tuple[Offer, ...]]:
        """The last of the belief's objections, and what can be done about it."""
        if not posterior.objections:
            return "", ()
        study, objection = self._results.study, posterior.objections[-1]
        offers: tuple[Offer, ...] = ()
        if objection.ground is Ground.ANSWERS:
            offers = self._withdrawals(objection.answers)
        elif objection.ground is not Ground.KNOWLEDGE:
            insist = partial(self._moves.insist, objection.answers[0])
            offers = (("Insist: this answer is certain", insist),)
        return belief.objection(objection, study), offers

    def _withdrawals(self, answers: tuple[Answer, ...]) -> tuple[Offer, ...]:
        label = self._results.study.label
        return tuple(
            (f"Withdraw “{said(answer, label)}”", partial(self._moves.withdraw, (answer,)))
            for answer in answers
        )

    def obstacle(self, preparing: Task, deriving: Task) -> Prompt:
        """Why there is no question, and what to do about it."""
        results, study, error = (
            self._results,
            self._results.study,
            preparing.error or deriving.error,
        )
        if isinstance(error, Conflict):
            offers = self._withdrawals(error.answers)
            return Prompt("", title="These answers conflict", text=str(error), offers=offers)
        if error:
            retry = ("Try again", results.update_all)
            return Prompt("", title="This can't go ahead", text=str(error.args[0]), offers=(retry,))
        if study.table is None and results.view == View.BAYESIAN:
            text = "Attach one from the File menu."
            return Prompt("", title="This workspace needs a table", text=text)
        if preparing.busy or deriving.busy or results.quick_regression.busy:
            return Prompt("", title="Studying the table…", text=preparing.progress[0])
        return Prompt("", title="Stopped", offers=(("Start again", results.update_all),))


def worth_asking(posterior: Posterior) -> list[Question]:
    return [each.question for each in posterior.questions if each.worthwhile]
