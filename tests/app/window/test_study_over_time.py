"""An absent expert, a second question and next week's table, in the window."""

import openpyxl
from PySide6.QtCore import Qt

from app.cli.tables import write_table
from app.window.questionnaires import Preview
from core.tables import Table
from tests.app.test_questionnaire import SAVED_BY_LIBREOFFICE


def test_a_workbook_goes_out_and_comes_back_after_a_preview(user, tmp_path):
    user.will_choose(tmp_path / "out.xlsx")
    user.menu("Write questions for an absent expert")
    cells = [
        cell.value for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row
    ]
    assert "How are Coffee and Sleep related?" in cells

    def preview():
        user.will_choose(SAVED_BY_LIBREOFFICE)
        user.menu("Import an expert's answers")
        return next(each for each in user.window.findChildren(Preview) if each.isVisible())

    first = preview()
    assert first.name.text() == "Simulated expert" and first.lines.count() == 5 and not user.log
    user.click(first.take)
    assert len(user.log) == 5 and user.study.experts == ("Simulated expert",)
    second = preview()
    assert not second.take.isEnabled() and "nothing new" in second.summary.text()
    second.reject()
    user.window.session.open(user.study)
    assert user.window.conversation.expert == ""


def test_two_analyses_and_a_new_table(user, tmp_path):
    bar, panel = user.window.query, user.window.query.analyses
    user.click(bar.others)
    user.click(panel.add)
    user.pick(bar.ends[0], "Daylight")
    user.pick(bar.ends[1], "Alertness")
    user.click(bar.others)
    first, second = (panel.lines.item(number).text() for number in range(2))
    assert "Coffee on Alertness\nChanging Coffee" in first and "in hand" in second
    user.bot.keyClick(panel.lines, Qt.Key.Key_Up)
    user.bot.keyClick(panel.lines, Qt.Key.Key_Return)
    user.wait()
    assert user.study.query.x == "coffee" and bar.others.text().startswith("2 analyses")

    user.click(bar.others)
    user.line(panel.lines, 1)
    user.click(panel.remove)
    panel.hide()
    assert [each.query.x for each in user.study.analyses] == ["coffee"]

    columns = user.study.table.columns
    write_table(Table.of({c.name: c.values[:400] for c in columns}), tmp_path / "next.csv")
    user.will_choose(tmp_path / "next.csv")
    user.menu("Attach a table")
    told = user.window.message.text.text()
    assert "1,500 rows, and now has 400" in told and "Coffee on Alertness was" in told
