"""How often a kernel is compiled."""

import os
import subprocess
import sys

from tests.notation import ROOT

SCRIPT = """
from numba.core.event import install_recorder

from core.compiled import kernel

@kernel
def times(a, b):
    return a * b

@kernel
def sum_of_products(a):
    return times(a, 2) + times(a, 3) + times(a, a)

with install_recorder("numba:compile") as compiled:
    print(sum_of_products(7), sum(event.is_start for _, event in compiled.buffer))
"""


def test_two_processes_at_once_compile_each_kernel_once_between_them(tmp_path):
    (script := tmp_path / "kernels.py").write_text(SCRIPT)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(tmp_path)}
    both = [
        subprocess.Popen([sys.executable, script], env=environment, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    outputs = sorted(process.communicate()[0].split() for process in both)
    assert outputs == [[b"84", b"0"], [b"84", b"2"]]
