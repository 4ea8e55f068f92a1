"""The choice that follows opening a table: map the whole system, or settle one effect."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from app.session.conversation import Conversation
from app.window.widgets import button, captioned, choice, column, label, panel, row
from core.errors import counted
from core.identification import Query

_LOOK = "Look at the table first"


class WaysInPage(QWidget):
    def __init__(self, conversation: Conversation, look: Callable[[], None]) -> None:
        super().__init__()
        self._conversation = conversation
        self._facts = label(role="muted")
        self.map = button("Map the system", conversation.map_system, "primary")
        self.settle = button("Settle this effect", self._settle, "primary")
        self.ends = [choice(name, chosen=self._enable) for name in ("Cause", "Outcome")]
        self.look = button(_LOOK, look, "link")
        whole = column(
            label("Map the whole system", "question"),
            label(
                "Put the variables in the order in which things happen, and then check the links "
                "that the data suggests. You end with a graph to export.",
                "muted",
            ),
            None,
            row(self.map, None),
            margin=18,
            spacing=10,
        )
        single = column(
            label("Settle one effect", "question"),
            label("Answer only what one estimate depends on.", "muted"),
            captioned({"The effect of": self.ends[0], "on": self.ends[1]}),
            row(self.settle, None),
            margin=18,
            spacing=10,
        )
        both = label("Both use the same answers, so either can follow the other.", "muted")
        page = panel(
            column(
                column(label("What would you like to find out?", "answer"), self._facts, spacing=2),
                row((panel(whole, "card"), 1), (panel(single, "card"), 1), spacing=16),
                row((both, 1), self.look),
                spacing=20,
            )
        )
        page.setFixedWidth(820)
        self.setLayout(column(None, row(None, page, None), None, None))

    def refresh(self) -> None:
        study = self._conversation.results.study
        if not (self._conversation.choosing and study.table):
            return
        left_out = len(study.table.columns) - len(study.variables)
        self._facts.setText(
            f"{study.title}: {counted(study.table.rows, 'row')} and "
            f"{counted(len(study.variables), 'variable')}"
            + (f", with {counted(left_out, 'more column')} left out." if left_out else ".")
        )
        problems = len(self._conversation.results.problems.current or ())
        self.look.setText(f"{_LOOK} ({counted(problems, 'problem')})" if problems else _LOOK)
        names = [(study.label(name), name) for name in study.variables]
        for end, prompt in zip(self.ends, ("choose a cause", "choose an outcome"), strict=True):
            end.offer([(prompt, None), *names])
        self._enable()

    def _enable(self, _chosen: object = None) -> None:
        x, y = (end.value for end in self.ends)
        self.settle.setEnabled(bool(x and y and x != y))

    def _settle(self) -> None:
        self._conversation.pose(Query(*(end.value for end in self.ends)))
