"""Commands that look at a table or make one."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from app.cli.options import GraphOptions, Output, TablePath, with_groups
from app.cli.table_options import TableOptions
from app.reporting.phrases.wording import joined
from app.study import Study
from app.study.examples import catalogue, open_example
from app.study.opening import with_table
from core.errors import InputError, listed
from core.files import replacing
from core.formats import Document, write_graph
from core.problems import find_problems
from core.simulation import LinearModel, random_dag, with_hidden_causes
from core.spreadsheet import to_csv
from core.tables import Column, Table

NewTable = Annotated[Path, Option("-o", "--output", metavar="TABLE", help="The CSV file to write.")]


@with_groups
def inspect(table: TablePath, loader: TableOptions, out: Output) -> None:
    """Show how a table is read, and what is wrong with it."""
    study = loader.open(table)
    data = study.require_table()
    columns = [
        {
            "name": c.name,
            "type": _type(c),
            "ordered": c.ordered,
            "missing": c.missing,
            "mean": _mean(c),
        }
        for c in data.columns
    ]
    found = (joined(problem.text, problem.remedy) for problem in find_problems(data))
    problems = [*study.dialect.notes, *found]
    width = max(map(len, data.names))
    lines = [
        f"{data.rows:,} rows, {len(columns)} columns: {study.dialect.describe()}.",
        *(_line(column, width) for column in data.columns),
        *problems,
    ]
    facts = {"rows": data.rows, "columns": columns, "problems": problems}
    out.finish(study, facts | {"encoding": study.dialect.encoding}, lines)


@with_groups
def simulate(
    path: NewTable,
    graphs: GraphOptions,
    out: Output,
    truth: Annotated[
        Path | None,
        Option(
            metavar="GRAPH",
            help=(
                "The graph to draw from. If there is no such file, a random graph is written to it."
            ),
        ),
    ] = None,
    variables: Annotated[int, Option(min=2, max=1000, help="Of a random graph.")] = 10,
    arcs: Annotated[float, Option(min=0, help="Arrows for each variable.")] = 1.25,
    hidden: Annotated[int, Option(min=0, help="Hidden common causes.")] = 0,
    rows: Annotated[int, Option(min=1, max=10_000_000)] = 1000,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Draw a linear Gaussian table from a given graph or a random one."""
    rng = np.random.default_rng(seed)
    if truth and truth.exists():
        graph = graphs.read(truth).graph
    else:
        graph = with_hidden_causes(random_dag(variables, round(arcs * variables), rng), hidden, rng)
    if rows * len(graph.nodes) > 200_000_000:
        raise InputError("That is more than the limit of 200,000,000 cells.")
    model = LinearModel.random(graph, rng)
    table = model.sample(rows, rng)
    lines = [f"Wrote {rows:,} rows of {len(graph.nodes)} variables to {path}."]
    if truth and not truth.exists():
        lines += [
            *write_graph(Document(graph), truth),
            f"Wrote the random graph behind them to {truth}.",
        ]
    write_table(table, path)
    out.finish(with_table(Study(path.stem), table), {"rows": rows, "graph": model.graph}, lines)


@with_groups
def example(
    name: Annotated[str, Argument(help=listed(catalogue()))], path: NewTable, out: Output
) -> None:
    """Write the table of a built-in example."""
    if name not in catalogue():
        raise InputError(f'There is no example "{name}". There are {listed(catalogue())}.')
    study = open_example(name)
    table = study.require_table()
    write_table(table, path)
    out.finish(study, {"rows": table.rows}, [f"Wrote {study.title} to {path}."])


def _type(column: Column) -> str:
    return "ignored" if column.left_out else column.kind


def _line(column: Column, width: int) -> str:
    line = f"  {column.name:{width}}  {_type(column):11}  {column.missing:>7,} missing"
    if column.ordered:
        return f"{line}  {' < '.join(map(column.text, column.distinct))}"
    return line if (mean := _mean(column)) is None else f"{line}  mean {mean:.6g}"


def _mean(column: Column) -> float | None:
    return (
        None
        if column.levels or column.dates or column.missing == len(column.values)
        else float(np.nanmean(column.values))
    )


def write_table(table: Table, path: Path) -> None:
    with replacing(path) as file:
        file.write(to_csv([table.names]).encode())
        np.savetxt(file, np.transpose([column.values for column in table.columns]), "%.8g", ",")
