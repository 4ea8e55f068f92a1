"""The command line. Each command opens a study, calls what the window calls, and prints."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import (
    bayesian,
    compare,
    deterministic,
    graphs,
    model,
    review,
    sharing,
    studies,
    tables,
)
lazy from app.window.launch import launch

cli = typer.Typer(
    help="Settle causal questions with an expert. With no command, opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@cli.command("open")
def open_window(file: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Open the window on a table, a graph or a study."""
    raise typer.Exit(launch(file))


for command in (
    tables.inspect,
    deterministic.discover,
    review.resolve,
    deterministic.rank,
    deterministic.effect,
    model.whatif,
    model.drivers,
    graphs.adjustments,
    graphs.check,
    bayesian.score,
    bayesian.sample,
    compare.compare,
    tables.simulate,
    tables.example,
    sharing.export,
    sharing.report,
    studies.analyses,
    studies.questionnaire,
    studies.update,
):
    cli.command()(command)
