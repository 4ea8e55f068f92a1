"""What a command refuses to overwrite, short of `--force`: its inputs, tables and answers."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from app.study import Study, file
from app.study.opening import is_study
from app.study.sharing import answers_lost, repeats_a_step
from core.errors import InputError, counted
from core.formats import is_graph_file

_TABLE_OR_GRAPH = (".csv", ".txt")


def is_among(path: Path, others: Iterable[Path]) -> bool:
    """Whether it is one of these files, by whatever name."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def protect_inputs(output: Path, inputs: Collection[Path]) -> None:
    if is_among(output, inputs):
        raise refusal(output, "a file that the command reads")
    if output.is_file() and is_study(output):
        raise refusal(output, "a study")
    for study in filter(is_study, inputs) if output.is_file() else ():
        if output.name.casefold() == file.peek(study).source.casefold():
            raise refusal(output, f"the table that {study.name} was made from")


def protect_table(graph_output: Path) -> None:
    """A graph may replace a graph. With these endings, any other file is somebody's data."""
    if graph_output.suffix.lower() in _TABLE_OR_GRAPH and graph_output.is_file():
        with suppress(OSError):
            if graph_output.stat().st_size and not is_graph_file(graph_output):
                raise refusal(graph_output, "a file that is not a graph")


def must_keep_answers(study: Study, path: Path) -> bool:
    """Whether the file has later answers of this same study. Another study's are refused."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        lost = answers_lost(study, path)
    except InputError as error:
        raise refusal(path, "a study that can't be read") from error
    if lost and not repeats_a_step(study, path):
        raise refusal(path, f'a study with {counted(len(lost), "other answer")} ("{lost[0]}")')
    return bool(lost)


def refusal(path: Path, what: str) -> InputError:
    return InputError(
        f"Writing {path} would overwrite {what}. Choose another name, or give --force."
    )
