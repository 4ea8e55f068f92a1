"""A question on the table's design, on the card."""

from app.study.opening import open_table
from core.effects import TimeToEvent
from core.identification import Query
from tests.study_designs import followed, write


def test_the_design_comes_before_the_timeline_and_its_reply_can_be_undone(user, tmp_path):
    window, columns = user.window, followed(0, rows=200).columns
    path = write({name: columns[name] for name in ("x", "months", "y")}, tmp_path / "t.csv")
    window.session.open(open_table(path))
    window.conversation.pose(Query("x", "y"))
    user.wait()
    assert "length of follow-up" in window.card.title.text() and not window.conversation.sorting
    user.click(user.button("Yes: the event is y = 1"))
    assert isinstance(user.study.options.outcome, TimeToEvent) and window.conversation.sorting
    user.click(window.query.undo)
    assert "months" in user.study.variables and not window.conversation.sorting
