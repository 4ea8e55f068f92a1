"""The ranked questions, and the log of answers."""

from PySide6.QtWidgets import QWidget

from agfn.posterior.results import Strategy
from app.methods.history import history
from app.window.conversation import Conversation
from app.window.dialogs import choose_pair
from app.window.lines import Lines
from app.window.panels.card import CONFIDENCES
from app.window.results import View
from app.window.widgets import button, choice, column, label, row, say
from core.graph import Pair
from core.knowledge.answers import Answer

_MOST_LISTED = 60
_STRATEGIES = (
    ("Best for this study", None),
    ("Aimed at the effect", Strategy.QUERY_AIMED),
    ("Most informative", Strategy.INFORMATION_GAIN),
    ("Cross-entropy, as published", Strategy.CROSS_ENTROPY),
    ("Random", Strategy.RANDOM),
)
_WORTH = {
    Strategy.QUERY_AIMED: "Removes {:.0%} of the doubt about the effect",
    Strategy.INFORMATION_GAIN: "Tells {:.2f} bits about the graph",
    Strategy.CROSS_ENTROPY: "Scores {:.2f}",
    Strategy.RANDOM: "Picked at random",
}


class QuestionsPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation, self._results = conversation, conversation.results
        self.lines = Lines("Questions, best first", lambda ends: conversation.ask(*ends))
        self._empty = label(role="muted")
        self.strategy = choice("How questions are ranked", _STRATEGIES, self._set_strategy)
        other = button("Another pair…", self._ask_another)
        self.setLayout(
            column(self._empty, (self.lines, 1), row((self.strategy, 1), None, other), margin=6)
        )

    def refresh(self) -> None:
        bayesian, study = self._results.view == View.BAYESIAN, self._results.study
        worths = (self._bayesian() if bayesian else self._deterministic())[:_MOST_LISTED]
        self.lines.offer(
            [(f"{' and '.join(map(study.label, ends))}\n{worth}", ends) for ends, worth in worths]
        )
        say(self._empty, "" if worths else "Nothing needs asking. You can still question any pair.")
        self.strategy.setVisible(bayesian)
        self.strategy.select(study.settings.strategy)

    def _deterministic(self) -> list[tuple[Pair, str]]:
        interview, worths = self._results.interview.value, []
        for question in interview.ranking.questions if interview else ():
            count = question.worst_case
            worth = (
                f"At most {count} question{'s' * (count > 1)} in all"
                if count
                else "Might settle it"
            )
            if count and count > 1 and question.expected:
                worth += f", and {question.expected:.1f} on average"
            worths.append((question.pair, worth))
        for check in self._results.checks.current or ():
            doubt = (
                "is only a guess"
                if check.share is None
                else f"differs in {check.share:.0%} of resamples"
            )
            worths.append((check.pair, f"Worth checking: it {doubt}, and bears on the effect"))
        return worths

    def _bayesian(self) -> list[tuple[Pair, str]]:
        if not (posterior := self._results.posterior.value):
            return []
        return [
            (q.pair, _WORTH[posterior.strategy].format(q.value))
            for q in posterior.questions[:_MOST_LISTED]
        ]

    def _set_strategy(self, strategy: Strategy | None) -> None:
        self._results.session.edit(
            "Change the strategy", self._results.study.configured(strategy=strategy)
        )

    def _ask_another(self) -> None:
        if ends := choose_pair(self, self._results.study):
            self._conversation.ask(*ends)


class HistoryPanel(QWidget):
    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self._conversation, self._results = conversation, conversation.results
        self.lines = Lines("Answers, newest first")
        self._empty = label("Answers appear here, and any of them can be revised.", "muted")
        self.revise = button("Revise", lambda: conversation.revise(self.lines.value))
        self.remove = button("Remove", lambda: conversation.withdraw(self.lines.value))
        self.lines.currentRowChanged.connect(self._enable)
        self.setLayout(
            column(self._empty, (self.lines, 1), row(None, self.revise, self.remove), margin=6)
        )

    def refresh(self) -> None:
        interview = self._results.interview.current
        study, posterior = self._results.study, self._results.posterior.value
        posterior = (
            posterior if posterior and posterior.is_for(study) and study.draws_are_current else None
        )
        entries = history(study, interview.state if interview else None, posterior)[::-1]
        self.lines.offer(
            [
                (
                    "\n".join(filter(None, [e.sentence, _circumstances(e.answer), e.caused])),
                    e.answer,
                )
                for e in entries
            ]
        )
        self._empty.setVisible(not entries)
        self._enable()

    def _enable(self) -> None:
        for control in self.revise, self.remove:
            control.setEnabled(self.lines.currentRow() >= 0)


def _circumstances(answer: Answer) -> str:
    words = {value: text for text, value in CONFIDENCES}.get(
        answer.confidence, f"{answer.confidence:.0%} sure"
    )
    parts = (
        words,
        answer.expert,
        answer.time[:16].replace("T", " "),
        answer.note and f"“{answer.note}”",
    )
    return " · ".join(filter(None, parts))
