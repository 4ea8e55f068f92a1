"""Every command, from a new process, on small, usual and large inputs. Memory needs Linux."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import ROOT, print_table, timed
from benchmarks.inputs import INPUTS, Input
from core.tables.reading import read_table

GAPPY = {
    Input("gappy", 15, 5000): ("inspect", "discover", "check", "effect"),
    Input("gappy", 50, 50_000): ("inspect", "discover", "check"),
}
"""Gaps make every fit and resampling slow, so these tables get only some of the commands."""
COMMANDS = {
    "example": "example coffee -o coffee.csv",
    "simulate": "simulate -o t.csv --truth g.txt --variables {variables} --rows {rows}",
    "inspect": "inspect table.csv",
    "discover": "discover table.csv -o learned.txt",
    "discover --stability": "discover table.csv --stability",
    "rank": "rank truth.txt --as-cpdag {query}",
    "adjustments": "adjustments truth.txt {query}",
    "check": "check table.csv --graph truth.txt",
    "questionnaire": "questionnaire table.csv {query} -o questions.xlsx",
    "effect": "effect table.csv {query} {timing} --save s.whichway",
    "effect --by": "effect s.whichway --by {earlier}",
    "score": "score table.csv truth.txt",
    "sample": "sample s.whichway --seconds 3 --save s.whichway",
    "compare": "compare s.whichway",
    "compare --truth": "compare s.whichway --truth truth.txt --runs 2 --questions 2 --seconds 1",
    "analyses": "analyses s.whichway",
    "export": "export s.whichway -o graph.svg",
    "report": "report s.whichway -o report.pdf",
    "update": "update s.whichway table.csv --save next.whichway",
}


def measure(arguments: list[str], folder: str, **environment: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    errors = Path(folder, "errors")
    with errors.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
    took, peak = 0.0, 0.0
    # The kernel's own count for a child starts from this process's size, so it is polled instead.
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            peak = max(peak, int(line.split()[1]) / 1024) if line.startswith("VmHWM") else peak
        time.sleep(0.005)
        took = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{arguments} failed: {errors.read_text()}")
    return took, peak


def sweep(table: Input, **environment: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        truth = table.write(Path(folder))
        x, y = truth.query
        order = [f"{name} before {x}" for name in truth.earlier]
        order += [f"{x} before {name}" for name in truth.later]
        blanks = table._asdict() | {
            "query": f"-x {x} -y {y}",
            "timing": " ".join(f"--answer '{answer}'" for answer in order),
            "earlier": truth.earlier[0],
        }
        for name, command in COMMANDS.items():
            if name not in GAPPY.get(table, COMMANDS):
                yield ""
                continue
            arguments = ["-m", "app", *shlex.split(command.format(**blanks))]
            yield "{:.2f} s, {:.0f} MB".format(*measure(arguments, folder, **environment))


def start_up() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "g.txt").write_text("pdag { a -- b; b -- c; a -- c; c -- d }")
        times = {
            command: np.median([measure(shlex.split(command), folder)[0] for _ in range(5)])
            for command in ("-c 'import torch'", "-m app --help", "-m app rank g.txt -x a -y d")
        }
    return (
        [f"`python {name}`", took, took / times["-c 'import torch'"]]
        for name, took in times.items()
    )


def loading(sizes: tuple[int, ...]) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        block = pd.DataFrame(
            np.random.default_rng(0).normal(size=(10_000, 30)).round(5)
        ).add_prefix("v")
        for rows in sizes:
            path = Path(folder, "t.csv")
            path.write_text(
                block[:0].to_csv(index=False)
                + block.to_csv(index=False, header=False) * (rows // 10_000)
            )
            ours, theirs = (
                min(timed(read, path)[1] for _ in range(3)) for read in (read_table, pd.read_csv)
            )
            yield [
                rows,
                ours,
                theirs,
                ours / theirs,
                measure(["-m", "app", "inspect", "t.csv"], folder)[1],
            ]


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as cache:
        columns = {f"{INPUTS[0]}, first run": list(sweep(INPUTS[0], NUMBA_CACHE_DIR=cache))}
        for table in INPUTS[:1] if quick else [*INPUTS, *GAPPY]:
            columns[str(table)] = list(sweep(table, NUMBA_CACHE_DIR=cache))
    names = (f"`{name}`" for name in COMMANDS)
    print_table("Each command", ["command", *columns], zip(names, *columns.values(), strict=True))
    print_table("Start-up", ["command", "seconds", "share of importing torch"], start_up())
    header = ["rows", "seconds", "pandas.read_csv", "ratio", "peak MB of `inspect`"]
    print_table(
        "Reading a CSV of 30 columns", header, loading((50_000,) if quick else (250_000, 1_000_000))
    )
