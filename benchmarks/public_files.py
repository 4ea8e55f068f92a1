"""Public tables and graph files against other readers of them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import PUBLIC_DATA, print_table
from core.errors import InputError
from core.formats import Coding, read_graph
from core.problems import doubts
from core.tables.reading import read_table

SAME_GRAPHS = [
    ("asia.bif", "asia.csv"),
    ("child.bif", "child.csv"),
    ("gen_networkx_asia.graphml", "asia.csv"),
    ("ecoli70.json", "ecoli70.csv"),
    ("sachs.dagitty.txt", "sachs.2005.ground.truth.graph.txt"),
    ("gen_causallearn_fci.dot", "gen_causallearn_fci.txt"),
    ("gen_causallearn_pc.dot", "gen_causallearn_pc.txt"),
]
CODINGS = {"row_to_col": Coding.PLAIN, "amat_cpdag": Coding.PCALG}


def tables() -> Iterator[list[object]]:
    for path in sorted((PUBLIC_DATA / "tables").iterdir()):
        if path.suffix == ".json":
            continue
        table, _ = read_table(path)
        frame = told_how(path)
        same = list(table.names) == list(frame.columns) and all(
            np.allclose(table[name].values, values, equal_nan=True)
            for name, values in frame.select_dtypes("number").items()
        )
        found = [each.suspect or f"{each.repeats} repeats" for each in doubts(table)]
        yield [path.name, table.rows, same, ", ".join(found)]


def told_how(path: Path) -> pd.DataFrame:
    if path.suffix == ".dta":
        return pd.read_stata(path)
    separator = "\t" if path.suffix == ".txt" else ";" if "wine" in path.name else ","
    headings = [1] if "survey" in path.name else []
    return pd.read_csv(path, sep=separator, na_values=["*", "?"], skiprows=headings)


def graphs() -> Iterator[list[object]]:
    read, refused = {}, []
    for path in [*(PUBLIC_DATA / "graphs").iterdir(), *(PUBLIC_DATA / "networks").iterdir()]:
        coding = next((coding for part, coding in CODINGS.items() if part in path.name), None)
        try:
            read[path.name] = read_graph(path, coding).graph.edges
        except InputError:
            refused.append(path.name)
    alike = sum(read[first] == read[second] for first, second in SAME_GRAPHS)
    yield [len(read), ", ".join(sorted(refused)), f"{alike} of {len(SAME_GRAPHS)}"]


def run(quick: bool) -> None:
    if PUBLIC_DATA.is_dir():
        print_table("Tables", ["file", "rows", "as pandas, told how", "doubts"], tables())
        print_table("Graph files", ["read", "refused", "the same in two formats"], graphs())
