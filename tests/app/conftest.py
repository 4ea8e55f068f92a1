import json

import pytest

from app.__main__ import main
from app.session import pool
from app.study.examples import open_example


@pytest.fixture(scope="session", autouse=True)
def lasting_workers():
    """Tests come faster than a user does, and each new process would load its libraries again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "LINGER", None)
        yield


@pytest.fixture(scope="session")
def coffee():
    return open_example("coffee")


@pytest.fixture
def whichway(capfd, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its JSON, its text, or the error that it ends
    in."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        assert ending.value.code == status, err
        return err if status else json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture
def coffee_file(whichway, tmp_path):
    whichway("example", "coffee", "-o", "coffee.csv")
    return tmp_path / "coffee.csv"
