"""What importing Whichway does to a process. Each test starts a fresh one."""

import os
import subprocess
import sys

from tests.notation import ROOT

HEAVY = {"matplotlib", "numba", "pandas", "scipy", "sklearn", "torch"}

STATE = """
import gc, logging, os, signal, sys, threading, warnings
import numpy

def state():
    return repr([
        dict(os.environ), warnings.filters, numpy.geterr(), numpy.get_printoptions(),
        gc.isenabled(), sys.excepthook, sys.getrecursionlimit(), logging.root.handlers,
        signal.getsignal(signal.SIGINT), threading.active_count(),
    ])
"""


def printed_by(code):
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, text=True, cwd=ROOT, env=environment).splitlines()


def test_importing_the_packages_changes_nothing_and_loads_no_heavy_library():
    files = (path for top in ("app", "core") for path in (ROOT / top).rglob("__init__.py"))
    packages = [".".join(path.parent.relative_to(ROOT).parts) for path in files]
    packages = [name for name in packages if not name.startswith("app.window.")]
    names = ", ".join([*packages, "agfn", "app.__main__", "app.session.conversation"])
    code = f"{STATE}\nprint(state())\nimport {names}\nprint(state())\nprint(*sys.modules)"
    before, after, loaded = printed_by(code)
    assert before == after
    assert not {"PySide6", *HEAVY} & set(loaded.split())


def test_the_window_loads_no_heavy_library():
    (loaded,) = printed_by("import sys, app.window.main_window; print(*sys.modules)")
    assert "PySide6" in loaded.split() and not HEAVY & set(loaded.split())


def test_the_command_gives_blas_one_thread():
    code = """
import atexit, threadpoolctl, app.__main__
atexit.register(lambda: print({each["num_threads"] for each in threadpoolctl.threadpool_info()}))
app.__main__.main(["--help"])
"""
    assert printed_by(code)[-1] in ("{1}", "set()")  # Apple's BLAS is not listed.
