"""The study file: a zip of one JSON document and plain arrays. Reading one runs no code."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np

from app.study import draws_file, schema
from app.study.migration import migrated
from app.study.model import Study
from core.errors import InputError
from core.files import remove_drafts, replacing
from core.progress import Progress, silent
from core.tables import Table

SUFFIX = ".whichway"
MANIFEST = "study.json"
SAMPLER = "sampler.safetensors"
COLUMN_PREFIX = "table-"
MOST_UNPACKED = 2**32
_MOST_COMPRESSED = 2**22
_ABANDONED_SECONDS = 60
"""A temporary file that has been idle this long was left by a killed save."""


def save(study: Study, path: Path, progress: Progress = silent) -> None:
    progress(f"Saving {path.name}", 0)
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, manifest(study))
        for name, values in column_parts(study):
            # Measurements hardly compress, and a long column takes far longer to try than to write.
            archive.writestr(
                name, values, zipfile.ZIP_STORED if len(values) > _MOST_COMPRESSED else None
            )
        if study.draws:
            archive.writestr(SAMPLER, draws_file.encode(study.draws, study.derived.trained_on))


def load(path: Path) -> Study:
    with _opened(path) as archive:
        remove_drafts(path, _ABANDONED_SECONDS)
        return assemble(archive.read, SAMPLER in archive.namelist())


def peek(path: Path) -> Study:
    """A study without its table or its samples, which is quick however large they are."""
    with _opened(path) as archive:
        return assemble(archive.read, has_sampler=False, has_table=False)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
                raise InputError(f"{path.name} unpacks to more than the limit of 4 GB.")
            yield archive
    except InputError as error:
        raise InputError(f"Can't open {path.name}. {error}") from error
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or 'it is damaged'}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path.name} is damaged, or is not a Whichway study: {error}") from error


def manifest(study: Study) -> bytes:
    return msgspec.json.encode(schema.from_study(study))


def column_parts(study: Study) -> Iterator[tuple[str, memoryview]]:
    for position, column in enumerate(study.table.columns if study.table else ()):
        yield (
            _part(study.fingerprint, position),
            np.ascontiguousarray(column.values, "<f8").data.cast("B"),
        )


def assemble(read: Callable[[str], bytes], has_sampler: bool, has_table: bool = True) -> Study:
    """A study from its parts, which `read` takes from a zip or from a working copy."""
    saved = msgspec.convert(migrated(msgspec.json.decode(read(MANIFEST), type=dict)), schema.Study)
    columns = tuple(
        schema.to_column(column, np.frombuffer(read(_part(saved.fingerprint, position)), "<f8"))
        for position, column in enumerate(saved.columns if has_table else ())
    )
    if len({len(column.values) for column in columns}) > 1:
        raise ValueError("its columns differ in length")
    study = schema.to_study(saved, Table(columns) if columns else None)
    if not has_sampler:
        return study
    draws, trained_on = draws_file.decode(read(SAMPLER))
    current = trained_on == saved.sampler_inputs
    return study.deriving(draws=draws, trained_on=study.sampler_inputs if current else "")


def _part(fingerprint: str, position: int) -> str:
    return f"{COLUMN_PREFIX}{fingerprint[:12]}-{position}.f64"
