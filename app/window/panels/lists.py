"""The ranked questions, and the log of answers."""

from PySide6.QtWidgets import QWidget

from agfn.posterior.results import Strategy
from app.reporting.phrases import belief
from app.reporting.phrases.answers import circumstances, history
from app.reporting.phrases.questions import subject, worth, worth_checking
from app.session.conversation import Conversation
from app.session.results import View
from app.window.dialogs import choose_pair
from app.window.lines import Lines
from app.window.widgets import button, choice, column, label, row, say
from core.interview.questions import (
    LinkQuestion,
    Question,
)

_MOST_LISTED = 60
_STRATEGIES = (
    ("Best for this study", None),
    ("Aimed at the effect", Strategy.QUERY_AIMED),
    ("Most informative", Strategy.INFORMATION_GAIN),
    ("Cross-entropy, as published", Strategy.CROSS_ENTROPY),
    ("Random", Strategy.RANDOM),
)


class QuestionsPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation, self._results = conversation, conversation.results
        self.lines = Lines("Questions, best first", conversation.ask)
        self._empty = label(role="muted")
        self.strategy = choice("How questions are ranked", _STRATEGIES, self._set_strategy)
        other = button("Another pair…", self._ask_another)
        self.setLayout(
            column(self._empty, (self.lines, 1), row((self.strategy, 1), None, other), margin=6)
        )

    def refresh(self) -> None:
        bayesian, study = self._results.view == View.BAYESIAN, self._results.study
        worths = (self._bayesian() if bayesian else self._deterministic())[:_MOST_LISTED]
        self.lines.offer([(f"{subject(q, study.label)}\n{text}", q) for q, text in worths])
        say(self._empty, "" if worths else "Nothing needs asking. You can still question any pair.")
        self.strategy.setVisible(bayesian)
        self.strategy.select(study.settings.strategy)

    def _deterministic(self) -> list[tuple[Question, str]]:
        if not (finding := self._results.finding):
            return []
        questions, label = finding.questions[:_MOST_LISTED], self._results.study.label
        checks = self._results.checks.current or ()
        return [
            *((question, worth(question, finding, label)) for question in questions),
            *((LinkQuestion(check.pair), worth_checking(check)) for check in checks),
        ]

    def _bayesian(self) -> list[tuple[Question, str]]:
        if not (posterior := self._results.belief):
            return []
        return [
            (q.question, belief.worth(q, posterior.strategy))
            for q in posterior.questions[:_MOST_LISTED]
        ]

    def _set_strategy(self, strategy: Strategy | None) -> None:
        self._results.session.edit(
            "Change the strategy", self._results.study.configured(strategy=strategy)
        )

    def _ask_another(self) -> None:
        if ends := choose_pair(self, self._results.study):
            self._conversation.ask_about(*ends)


class HistoryPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation, self._results = conversation, conversation.results
        self.lines = Lines("Answers, newest first")
        self._empty = label("Answers appear here, and any of them can be revised.", "muted")
        self.revise = button("Revise", lambda: conversation.revise(self.lines.value.answers))
        self.withdraw = button("Withdraw", lambda: conversation.withdraw(self.lines.value.answers))
        self.lines.currentRowChanged.connect(self._enable)
        self.setLayout(
            column(self._empty, (self.lines, 1), row(None, self.revise, self.withdraw), margin=6)
        )

    def refresh(self) -> None:
        interview = self._results.interview.current
        study, posterior = self._results.study, self._results.posterior.value
        posterior = (
            posterior if posterior and posterior.is_for(study) and study.draws_are_current else None
        )
        entries = history(study, interview.state if interview else None, posterior)[::-1]
        texts = ((e.sentence, circumstances(e.answers[0]), e.fate) for e in entries)
        lines = ("\n".join(filter(None, parts)) for parts in texts)
        self.lines.offer(list(zip(lines, entries, strict=True)))
        self._empty.setVisible(not entries)
        self._enable()

    def _enable(self) -> None:
        for control in self.revise, self.withdraw:
            control.setEnabled(bool(self.lines.value and self.lines.value.standing))
