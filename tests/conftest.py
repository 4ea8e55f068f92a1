import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from app.system import limit_blas_threads

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
limit_blas_threads()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def qapp(qapp):
    """Off screen, Qt finds no font on Windows, and would measure each letter as a wide box."""
    if sys.platform == "win32":
        import matplotlib
        from PySide6.QtGui import QFont, QFontDatabase

        path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
        QFontDatabase.addApplicationFont(str(path))
        qapp.setFont(QFont("DejaVu Sans", 9))
    return qapp
