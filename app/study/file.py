"""The study file: a zip of one JSON document and plain arrays. Reading one runs no code."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from app.study import draws_file
from app.study.model import Layout, Settings, Start, Study
from core.errors import InputError
from core.files import replacing
from core.graph import Graph
from core.identification import Query
from core.knowledge.answers import Answer
from core.knowledge.constraints import Knowledge
from core.progress import Progress, silent
from core.tables import Column, Kind, Table, Transform
from core.tables.layout import Reading

SUFFIX = ".whichway"
VERSION = 1
MANIFEST = "study.json"
SAMPLER = "sampler.safetensors"
COLUMN_PREFIX = "table-"
MOST_UNPACKED = 2**32
_MOST_COMPRESSED = 2**22


class _Column(msgspec.Struct):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    left_out: str
    label: str
    description: str
    transform: Transform


class _Header(msgspec.Struct):
    version: int


class _Manifest(_Header):
    title: str
    source: str
    fingerprint: str
    reading: Reading
    start: Start | None
    knowledge: Knowledge
    query: Query | None
    answers: tuple[Answer, ...]
    settings: Settings
    layout: Layout
    columns: list[_Column]


_SHARED = [name for name in _Manifest.__struct_fields__ if name not in ("version", "columns")]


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
            archive.writestr(SAMPLER, draws_file.encode(study.draws, study.trained_on))


def load(path: Path) -> Study:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED:
                raise InputError(f"{path.name} unpacks to more than the limit of 4 GB.")
            return assemble(archive.read, SAMPLER in archive.namelist())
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
        ValueError,
    ) as error:
        raise InputError(f"{path.name} is damaged, or is not a Whichway study: {error}") from error


def manifest(study: Study) -> bytes:
    columns = [
        _Column(*(getattr(column, name) for name in _Column.__struct_fields__))
        for column in (study.table.columns if study.table else ())
    ]
    shared = {name: getattr(study, name) for name in _SHARED}
    return msgspec.json.encode(
        _Manifest(version=VERSION, columns=columns, **shared), enc_hook=_plain
    )


def column_parts(study: Study) -> Iterator[tuple[str, memoryview]]:
    for position, column in enumerate(study.table.columns if study.table else ()):
        yield (
            _part(study.fingerprint, position),
            np.ascontiguousarray(column.values, "<f8").data.cast("B"),
        )


def assemble(read: Callable[[str], bytes], has_sampler: bool, has_table: bool = True) -> Study:
    """A study from its parts, wherever they are kept."""
    document = read(MANIFEST)
    if (version := msgspec.json.decode(document, type=_Header).version) > VERSION:
        raise InputError(f"It was saved by a newer Whichway (format {version}). Update Whichway.")
    saved = msgspec.json.decode(document, type=_Manifest)
    columns = tuple(
        Column(
            values=np.frombuffer(read(_part(saved.fingerprint, k)), "<f8"),
            **msgspec.structs.asdict(c),
        )
        for k, c in enumerate(saved.columns if has_table else ())
    )
    if len({len(column.values) for column in columns}) > 1:
        raise ValueError("its columns differ in length")
    study = Study(
        table=Table(columns) if columns else None, **{n: getattr(saved, n) for n in _SHARED}
    )
    if start := study.start:
        study = replace(
            study, start=replace(start, graph=Graph.of(start.graph.edges, start.graph.nodes))
        )
    if has_sampler:
        sampler, trained_on = draws_file.decode(read(SAMPLER))
        study = replace(study, draws=sampler, trained_on=trained_on)
    return study


def _part(fingerprint: str, position: int) -> str:
    return f"{COLUMN_PREFIX}{fingerprint[:12]}-{position}.f64"


def _plain(value: np.generic) -> object:
    return value.item()
