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
from core.tables.reading import read_table

SIZES = {"small": (5, 300), "usual": (15, 5000), "large": (50, 50_000)}
COMMANDS = (
    "simulate -o t.csv --truth g.txt --variables {variables} --rows {rows} --seed 77",
    "inspect t.csv",
    "discover t.csv -o c.txt",
    "rank c.txt {query}",
    "effect t.csv --graph g.txt {query}",
    "score t.csv g.txt",
    "sample t.csv {query} --seconds 5 --save s.whichway",
    "compare s.whichway",
    "export g.txt -o g.svg",
    "report s.whichway -o r.pdf",
)


def measure(arguments: list[str], folder: str, **environment: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    took, peak = 0.0, 0.0
    # The kernel's own count for a child starts from this process's size, so it is polled instead.
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            peak = max(peak, int(line.split()[1]) / 1024) if line.startswith("VmHWM") else peak
        time.sleep(0.005)
        took = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{arguments} ended with status {process.returncode}")
    return took, peak


def session(variables: int, rows: int, **environment: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        query = ""
        for command in COMMANDS:
            arguments = shlex.split(command.format(variables=variables, rows=rows, query=query))
            yield "{:.2f} s, {:.0f} MB".format(
                *measure(["-m", "app", *arguments], folder, **environment)
            )
            _, x, _, y = Path(folder, "g.txt").read_text().splitlines()[4].split()
            query = f"-x {x} -y {y}"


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
        columns = {"small, first run": list(session(*SIZES["small"], NUMBA_CACHE_DIR=cache))}
        for name in ["small"] if quick else SIZES:
            columns[name] = list(session(*SIZES[name], NUMBA_CACHE_DIR=cache))
    names = (f"`{command.split()[0]}`" for command in COMMANDS)
    print_table("Each command", ["command", *columns], zip(names, *columns.values(), strict=True))
    print_table("Start-up", ["command", "seconds", "share of importing torch"], start_up())
    header = ["rows", "seconds", "pandas.read_csv", "ratio", "peak MB of `inspect`"]
    print_table(
        "Reading a CSV of 30 columns", header, loading((50_000,) if quick else (250_000, 1_000_000))
    )
