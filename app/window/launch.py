"""Starting the window. Qt is loaded only after its system libraries have been checked."""

import gc
import os
import sys
from pathlib import Path

lazy from PySide6.QtCore import QStandardPaths, QTimer
lazy from PySide6.QtWidgets import QApplication

from app.system import limit_blas_threads, require_qt
from core.errors import InputError
lazy from app.window.main_window import MainWindow


def launch(path: Path | None) -> int:
    if path and not path.is_file():
        raise InputError(f"There is no file {path}.")
    return _run(path)


def main() -> None:
    """The `whichway-window` command, which on Windows opens no console to print errors in."""
    limit_blas_threads()
    sys.exit(_run(Path(sys.argv[1]) if sys.argv[1:] else None))


def _run(path: Path | None) -> int:
    require_qt(on_screen=True)
    gc.disable()  # Starting makes many objects and no garbage.
    application = QApplication(["whichway"], applicationName="Whichway")
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    home = Path(os.environ.get("WHICHWAY_HOME") or usual)
    windows = [MainWindow(home)]

    def report(kind: object, error: BaseException, trace: object) -> None:
        showing = [window for window in windows if window.isVisible()] or windows
        max(showing, key=MainWindow.isActiveWindow).report(error)

    # Qt hands any error in a click's handler to this hook, so each is reported in one way.
    sys.excepthook = report
    windows[0].show()
    gc.freeze()
    gc.enable()
    QTimer.singleShot(50, lambda: windows.extend(begin(windows[0], home, path)))
    return application.exec()


def begin(first: MainWindow, home: Path, path: Path | None) -> list[MainWindow]:
    """Give a window to each study that a crash interrupted, and to the file. Returns new ones."""
    orphans = first.session.orphans()
    others = [type(first)(home) for _ in range(len(orphans) + bool(path) - 1)]
    windows = [first, *others]
    for window in windows:
        window.show()
        window.results.pool.prepare_to_open()
    for window, folder in zip(windows, orphans, strict=False):
        window.files.recover(folder)
    if path:
        windows[-1].files.open(path)
    return others
