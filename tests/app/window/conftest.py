"""Windows to test, each with a user."""

import pytest

from app.methods import deterministic
from app.session.results import View
from app.window.main_window import MainWindow
from core.knowledge.answers import DEFAULT_CONFIDENCE
from tests.app.window.driver import close, settle
from tests.app.window.user import User


@pytest.fixture
def fresh(qtbot, monkeypatch, tmp_path):
    window = MainWindow(tmp_path / "home")
    window.resize(1366, 700)
    window.show()
    yield User(window, qtbot, monkeypatch)
    close(window)


@pytest.fixture(scope="package")
def shared_window(qapp, tmp_path_factory):
    """Its workers take seconds to load their libraries, so most tests share it."""
    window = MainWindow(tmp_path_factory.mktemp("home"))
    window.resize(1366, 700)
    window.show()
    yield window
    close(window)


@pytest.fixture(scope="package")
def trusted_coffee(coffee):
    """With its graph learned and resampled once, and not again for each test."""
    study = deterministic.with_graph(coffee.configured(trust_graph=True))
    return deterministic.with_stability(study)


@pytest.fixture
def user(shared_window, qtbot, monkeypatch, trusted_coffee):
    shared_window.results.show(View.DETERMINISTIC)
    shared_window.results.confidence = DEFAULT_CONFIDENCE
    shared_window.tabs.setCurrentWidget(shared_window.effect)
    shared_window.dataset.hide()
    shared_window.session.open(trusted_coffee)
    settle(shared_window)
    return User(shared_window, qtbot, monkeypatch)
