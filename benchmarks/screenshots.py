"""The pictures in the docs: `python -m benchmarks.screenshots`."""

import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.session.exploration import Topic
from app.session.results import View
from app.window import theme
from app.window.main_window import MainWindow
from benchmarks.harness import IMAGES
from core.knowledge.timeline import INPUT, OUTPUT
from tests.app.window.driver import close, settle


def main() -> None:
    _application = QApplication([])
    with tempfile.TemporaryDirectory() as home:
        window = MainWindow(Path(home))
        window.files.may_leave = lambda: True
        theme.apply(dark=False)
        window.resize(1366, 740)
        window.show()

        def shoot(name: str) -> None:
            settle(window)
            window.grab().save(str(IMAGES / f"{name}.png"))

        window.files.open_example("coffee")
        shoot("question")
        timeline = window.conversation.timeline
        window.conversation.map_system()
        moves = (["daylight", "workload"], INPUT), (["sleep"], 1), (["coffee"], 2)
        for names, stage in moves:
            timeline.move(names, stage)
        shoot("timeline")
        timeline.move(["alertness"], 3)
        timeline.move(["mistakes"], OUTPUT)
        window.timeline.done.click()
        shoot("checklist")
        arrows = {(a, b) for a, _, b in window.results.true_graph.edges}
        while question := window.card.prompt.question:
            for line in window.card.checklist.lines:
                if (line.name, question.effect) in arrows:
                    line.box.click()
            window.card.checklist.confirm.click()
            settle(window)
        shoot("resolved")
        window.explore(Topic.WHAT_IF, "sleep")
        shoot("what-if")
        window.files.open_example("coffee")
        for key in 2, 2, 2, 1:
            settle(window)
            window.card.answers[key - 1].click()
        shoot("settled")
        window.files.open_example("greenhouse")
        settle(window)
        window.results.show(View.BAYESIAN)
        shoot("bayesian")
        window.results.show(View.COMPARE)
        shoot("compare")
        close(window)


if __name__ == "__main__":
    main()
