"""What the benchmarks share: where things are, a stopwatch and Markdown tables."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
PUBLIC_DATA = Path(os.environ.get("WHICHWAY_DATA", ROOT.parent / "shared" / "data"))
"""Public tables, networks and graph files. They are not ours to ship, so they may be absent."""


def timed[T](work: Callable[..., T], *args: object, **options: object) -> tuple[T, float]:
    start = time.perf_counter()
    result = work(*args, **options)
    return result, time.perf_counter() - start


def run_r(script: str) -> str:
    command = ["Rscript", "-"]
    return subprocess.run(
        command, input=script, capture_output=True, encoding="utf-8", check=True
    ).stdout


def has_r_package(name: str) -> bool:
    return bool(shutil.which("Rscript")) and "TRUE" in run_r(
        f'cat(requireNamespace("{name}", quietly=TRUE))'
    )


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
