"""Each way that work could be lost, or a copy of the table left lying about, is provoked."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.options import Output
from app.session import jobs
from app.session.session import Session
from app.study import Study, file, recovery
from app.study.mending import with_order
from app.study.opening import open_table, with_new_data, with_table
from app.study.sharing import save_merged
from core.effects import EffectOptions
from core.errors import InputError
from core.formats.matching import NearMisses
from core.identification import Query
from core.knowledge.answers import Answer, Claim
from core.progress import silent
from core.tables import Table
from tests.notation import ROOT

SLEEP, WORK = Answer("sleep", Claim.BEFORE, "coffee"), Answer("workload", Claim.BEFORE, "coffee")


@pytest.fixture
def sessions(tmp_path):
    """Makes sessions, each with the `warnings` that it has given."""
    made = []

    def make(folder=tmp_path / "recovery"):
        calls = []
        made.append(session := Session(folder, calls.append))

        def warnings():
            session.trouble.connect((told := []).append)
            while calls:
                calls.pop(0)()
            return told

        session.warnings = warnings
        return session

    yield make
    for session in made:
        session.close()


def save(session):
    theirs = save_merged(session.study, session.path, session.seen)
    session.saved(session.path, session.mark(), session.study, theirs)


def answers_in(study):
    return sorted(map(str, study.answers))


def python(script, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, *(["-c"] if isinstance(script, str) else []), script, *arguments]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_two_windows_keep_each_others_answers_and_undo_only_their_own(sessions, coffee, tmp_path):
    file.save(coffee, path := tmp_path / "s.whichway")
    first, second = sessions(), sessions()
    for session, answer in (first, SLEEP), (second, WORK):
        session.open(file.load(path), path)
        session.edit("Answer", session.study.answered(answer))
    save(first)
    save(second)
    assert answers_in(file.load(path)) == answers_in(second.study) == [str(SLEEP), str(WORK)]
    assert not second.unsaved
    second.undo()
    save(second)
    assert answers_in(file.load(path)) == [str(SLEEP)]


def test_a_command_keeps_what_a_window_saved_while_it_ran(coffee, tmp_path):
    file.save(coffee.answered(SLEEP), path := tmp_path / "s.whichway")
    Output(save=path, inputs=(path,)).finish(coffee.answered(WORK), {}, [])
    assert answers_in(file.load(path)) == [str(SLEEP), str(WORK)]


def test_save_spares_another_studys_answers_but_can_be_repeated(whichway):
    Path("g.dagitty").write_text("pdag { a -- b  b -- c }")
    first = "rank", "g.dagitty", "--answer", "b -> a", "--save", "s.whichway"
    other = "rank", "g.dagitty", "--answer", "b -> c", "--save", "s.whichway"
    whichway(*first)
    whichway(*first)
    assert '"b -> a"' in whichway(*other, status=2)
    assert answers_in(file.load(Path("s.whichway"))) == ["b -> a"]
    whichway("rank", "s.whichway", "--answer", "c -> b", "--save", "s.whichway")
    whichway(*first)
    assert answers_in(file.load(Path("s.whichway"))) == ["b -> a", "c -> b"]
    whichway(*other, "--force")
    assert answers_in(file.load(Path("s.whichway"))) == ["b -> c"]


@pytest.mark.parametrize(
    "command",
    [
        "export s.whichway -o coffee.csv",
        "export s.whichway -o copy.csv",
        "discover copy.csv -o ./copy.csv",
        "effect s.whichway -x coffee -y alertness --plot coffee.csv",
        "simulate -o s.whichway",
    ],
)
def test_no_command_overwrites_a_table_or_a_study_unforced(whichway, coffee_file, command):
    whichway("inspect", "coffee.csv", "--save", "s.whichway")
    Path("copy.csv").write_bytes(coffee_file.read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "--force" in whichway(*command.split(), status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_graph_replaces_a_graph(whichway):
    Path("g.dagitty").write_text("dag { a -> b }")
    for _ in range(2):
        assert "Wrote" in whichway("export", "g.dagitty", "-o", "edges.csv")


def test_a_respelled_column_keeps_its_query_its_tier_and_its_answers(coffee):
    def respelled(*pairs):
        table = coffee.table
        for old, new in pairs:
            table = table.edited(old, name=new, label="")
        return with_table(Study(), table)

    study = coffee.answered(SLEEP).with_tier(["workload"], 0)
    new = with_new_data(study, respelled(("coffee", "Coffee"), ("workload", "work_load")))
    assert (new.query, new.knowledge, new.variables) == (
        study.query,
        study.knowledge,
        study.variables,
    )
    with pytest.raises(NearMisses, match="sleeep"):
        with_new_data(study, respelled(("sleep", "sleeep")))
    assert "sleep" in with_new_data(study, respelled(("sleep", "sleeep")), near=True).variables


def test_an_order_of_levels_and_a_contrast_of_them_outlast_a_new_table(tmp_path):
    (path := tmp_path / "t.csv").write_text("arm,y\n" + "ash,1.5\nelm,2\noak,4\n" * 3)
    study = open_table(path).asking(Query("arm", "y")).with_options(EffectOptions((0, 1)))
    study = with_new_data(with_order(study, "arm", ["oak", "ash", "elm"]), open_table(path))
    arm = study.table["arm"]
    assert (arm.levels, arm.ordered) == (("oak", "ash", "elm"), True)
    assert [arm.text(value) for value in study.options.contrast] == ["ash", "elm"]


@pytest.mark.parametrize("small_table", [0, 10**6])
def test_a_copy_that_fails_is_reported_and_tried_again(
    sessions, coffee, monkeypatch, tmp_path, small_table
):
    def full_disk(path, data, mode):
        if path.name.endswith("-2.f64"):
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, data, mode)

    write_bytes, session = recovery.write_bytes, sessions()
    monkeypatch.setattr(recovery, "_SMALL_TABLE", small_table)
    session.open(coffee)
    (older := tmp_path / "older copy").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(recovery, "write_bytes", full_disk)
        session.edit("Answer", coffee.answered(SLEEP))
        session.supersede(older).result()
        assert older.exists() and "No space left" in session.warnings()[0]
    folder = session.tables.with_suffix("")
    assert [path.name for path in folder.iterdir()] == [file.MANIFEST]
    assert (recovery.recover(folder).table, len(recovery.recover(folder).answers)) == (None, 1)
    session.edit("Answer", session.study.answered(WORK))
    session.supersede(older).result()
    assert not older.exists() and recovery.recover(folder).table.rows == coffee.table.rows


def test_a_copy_that_cannot_be_read_is_set_aside_whole(tmp_path):
    (folder := tmp_path / "recovery" / "crashed").mkdir(parents=True)
    (folder / file.MANIFEST).write_text('{"title": "cut sh')
    with pytest.raises(InputError, match="could not be read"):
        jobs.recovered(folder, silent)
    assert (tmp_path / "unreadable-crashed" / file.MANIFEST).exists() and not folder.exists()


def test_a_working_copy_is_its_owners_alone(sessions, coffee, tmp_path):
    sessions().open(coffee, unsaved=True)
    parts = [path for path in (tmp_path / "recovery").rglob("*") if path.suffix != ".lock"]
    assert len(parts) > len(coffee.table.columns)
    # Windows has no such bits, and keeps each user's application data private by itself.
    others = 0 if sys.platform == "win32" else stat.S_IRWXG | stat.S_IRWXO
    assert not any(path.stat().st_mode & others for path in [tmp_path / "recovery", *parts])


def test_a_data_folder_that_cannot_be_written_is_only_a_warning(sessions, coffee, tmp_path):
    (tmp_path / "home").write_text("Not even the administrator can make a folder in a file.")
    session = sessions(tmp_path / "home" / "recovery")
    session.open(coffee.answered(SLEEP), unsaved=True)
    assert "a crash would lose unsaved work" in session.warnings()[0]


def test_a_read_only_study_is_not_replaced(coffee, tmp_path):
    file.save(coffee, path := tmp_path / "s.whichway")
    path.chmod(stat.S_IREAD)
    with pytest.raises(InputError, match="read-only"):
        file.save(coffee.answered(SLEEP), path)
    assert list(tmp_path.iterdir()) == [path] and not file.load(path).answers


KILLED_WHILE_WRITING = """
import os, pathlib, sys
from core.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    os._exit(9)
"""


@pytest.mark.parametrize("then", ["save", "open"])
def test_the_draft_of_a_killed_save_is_cleared_away(tmp_path, then):
    study = with_table(Study(), Table.of({"a": [1, 2]}))
    file.save(study, path := tmp_path / "s.whichway")
    python(KILLED_WHILE_WRITING, path).communicate()
    (draft,) = set(tmp_path.iterdir()) - {path}
    os.utime(draft, (0, 0))
    file.save(study, path) if then == "save" else file.load(path)
    assert list(tmp_path.iterdir()) == [path]


BUSY_WORKER = """
import ctypes, os, sys, time
from app.session.workers import Job, Worker

def priority():
    if sys.platform == "win32":
        return -(ctypes.windll.kernel32.GetPriorityClass(ctypes.c_void_p(-1)) == 0x4000)
    return -os.getpriority(os.PRIO_PROCESS, 0)

def toil(window, progress):
    print(priority() < window or priority() == -19, flush=True)
    time.sleep(300)
    print("outlived the window")

if __name__ == "__main__":
    Worker(print, grace=1).submit(Job(toil, (priority(),), print))
    time.sleep(300)
"""


def test_a_worker_yields_to_the_window_and_ends_with_it(tmp_path):
    (script := tmp_path / "window.py").write_text(BUSY_WORKER)
    with python(script) as window:
        yields = window.stdout.readline()
        window.kill()
        assert (yields, window.stdout.read()) == ("True\n", "")  # The worker holds the pipe too.


MAPPED_AT_CLOSING = """
import pathlib, sys, numpy
from app.session.mapped import LEAST_CELLS, mapped, remove_all
from app.session import jobs
from core.progress import silent
from app.study import Study
from core.tables import Table
study = mapped(Study(table=Table.of({"a": numpy.ones(LEAST_CELLS)})), pathlib.Path(sys.argv[1]))
print(len(list(pathlib.Path(sys.argv[1]).iterdir())))
remove_all(pathlib.Path(sys.argv[1]))
"""


def test_a_table_that_is_still_mapped_on_closing_is_deleted(tmp_path):
    assert python(MAPPED_AT_CLOSING, tmp_path / "tables").communicate()[0] == "1\n"
    assert not list(tmp_path.iterdir())
