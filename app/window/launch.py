"""Starting the window."""

import gc
import os
import sys
from pathlib import Path

from app.system import require_qt
from core.errors import InputError


def launch(path: Path | None) -> int:
    if path and not path.is_file():
        raise InputError(f"There is no file {path}.")
    require_qt(on_screen=True)
    gc.disable()  # Starting makes many objects and no garbage.
    from PySide6.QtCore import QStandardPaths, QTimer
    from PySide6.QtWidgets import QApplication

    from app.window.main_window import MainWindow

    application = QApplication(["whichway"], applicationName="Whichway")
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = MainWindow(Path(os.environ.get("WHICHWAY_HOME") or usual))
    # Qt hands any error in a click's handler to this hook, so each is reported in one way.
    sys.excepthook = lambda kind, error, trace: window.report(error)
    window.show()
    gc.freeze()
    gc.enable()
    QTimer.singleShot(50, lambda: window.files.begin(path))
    return application.exec()
