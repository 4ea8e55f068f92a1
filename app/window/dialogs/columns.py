"""What only the user can say of a column: which values are missing, and the order of its levels."""

from functools import partial

from PySide6.QtWidgets import QListWidget, QWidget

from app.study import Study, mending
from app.window.dialogs.general import form
from app.window.widgets import button, choice, column, panel, row
from core.tables import Column
from core.tables.codes import entries


def settle_codes(parent: QWidget, study: Study) -> Study | None:
    """One form for all the doubtful codes, since a table that has one tends to have more."""
    doubted = [each for each in study.require_table().used if each.suspects]
    meanings = ("A missing value", True), ("A real value", False)
    boxes = [choice("", meanings) for _ in doubted]

    def settled() -> Study:
        said: dict[bool, list[str]] = {True: [], False: []}
        for each, box in zip(doubted, boxes, strict=True):
            said[box.value] += entries(each)
        return mending.with_codes(study, missing=said[True], real=said[False])

    captions = [f"{' or '.join(entries(each)).replace('=', ' = ')} is" for each in doubted]
    return form(
        parent,
        "Missing or real?",
        dict(zip(captions, boxes, strict=True)),
        settled,
        "These values lie apart from the rest of their columns. Tables often use such values to "
        "say that nothing was measured.",
    )


def order_levels(parent: QWidget, data: Column) -> list[str] | None:
    levels = QListWidget(dragDropMode=QListWidget.DragDropMode.InternalMove)
    levels.setAccessibleName("Levels")
    levels.addItems(data.levels)
    levels.setCurrentRow(0)

    def move(step: int) -> None:
        if 0 <= (place := levels.currentRow() + step) < levels.count():
            levels.insertItem(place, levels.takeItem(levels.currentRow()))
            levels.setCurrentRow(place)

    arrows = row(button("Up", partial(move, -1)), button("Down", partial(move, 1)), None)
    return form(
        parent,
        f"The order of {data.title}",
        {"Least first": panel(column(levels, arrows))},
        lambda: [levels.item(k).text() for k in range(levels.count())],
        "Drag the levels, or use the buttons.",
    )
