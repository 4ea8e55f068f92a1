"""Results on standard output, and progress on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
lazy from rich.console import Console
lazy from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
lazy from rich.progress import Progress as Display

from core.graph import Graph
from core.progress import Progress


def say(result: dict[str, Any] | list[str]) -> None:
    if isinstance(result, dict):
        text = msgspec.json.encode(result, enc_hook=lambda value: value.tolist()).decode()
    else:
        text = "\n".join(line for line in result if line)
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def remark(lines: list[str]) -> None:
    """Print remarks on standard error."""
    print(*lines, sep="\n", file=sys.stderr)


def edge_lines(graph: Graph) -> list[str]:
    return [
        f"{len(graph.nodes)} variables, {len(graph.edges)} edges:",
        *(f"  {e}" for e in graph.edges),
    ]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line for each new stage."""
    if not sys.stderr.isatty():
        seen = set()

        def log(stage: str, share: float) -> None:
            if (name := stage.partition(":")[0]) not in seen:
                seen.add(name)
                print(f"{name}...", file=sys.stderr)

        yield log
        return

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Display(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("", total=1)
        yield lambda stage, share: display.update(task, description=stage, completed=share)
