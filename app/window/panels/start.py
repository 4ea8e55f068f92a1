"""The page that shows before any study is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLabel, QWidget

from app.study.examples import catalogue
from app.window import theme
from app.window.widgets import button, column, label, panel, refill, row, shorten


class StartPage(QWidget):
    def __init__(
        self,
        browse: Callable[[], None],
        from_list: Callable[[], None],
        draw: Callable[[], None],
        example: Callable[[str], None],
        reopen: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self._reopen = reopen
        emblem = QLabel(accessibleName="Whichway's icon")
        emblem.setPixmap(theme.icon().pixmap(60))
        self.open = button("Open a table, a graph or a study…", browse, "primary")
        self.from_list = button("Start from a list of variables…", from_list)
        self.examples = {key: button("Open", partial(example, key)) for key in catalogue()}
        cards = []
        for key, facts in catalogue().items():
            self.examples[key].setAccessibleName(f"Open the example: {facts['title']}")
            parts = (
                label(facts["title"], "heading"),
                label(facts["blurb"], "muted"),
                None,
                row(self.examples[key], None),
            )
            cards.append((panel(column(*parts, margin=14), "card"), 1))
        self._recent = column(spacing=0)
        page = panel(
            column(
                row(
                    emblem,
                    (
                        column(
                            label("Whichway", "brand"),
                            label(
                                "Settle causal questions with an expert, in as few "
                                "questions as possible.",
                                "muted",
                            ),
                            spacing=0,
                        ),
                        1,
                    ),
                    spacing=16,
                ),
                column(
                    row(self.open, self.from_list, button("Draw a graph", draw), None, spacing=12),
                    label("Or drop a file here. Nothing leaves this computer.", "muted"),
                ),
                column(label("Examples", "progress"), row(*cards, spacing=12)),
                column(label("Recent", "progress"), self._recent),
                spacing=28,
            )
        )
        page.setFixedWidth(820)
        self.setLayout(column(None, row(None, page, None), None, None))

    def show_recent(self, paths: list[Path]) -> None:
        links = [
            button(shorten(self, f"{p.name}   ({p.parent})", 780), partial(self._reopen, p), "link")
            for p in paths[:5]
        ]
        refill(
            self._recent,
            links or [label("Files that you open or save will be listed here.", "muted")],
        )
