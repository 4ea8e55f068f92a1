"""Reading and writing whole files, with errors that name the file."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from core.errors import InputError


def require_readable(path: Path, most: int) -> None:
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    if size > most:
        raise InputError(f"{path.name} is larger than the limit of {most // 2**20:,} MB.")
    if not size:
        raise InputError(f"{path.name} is empty.")


def encoding_of(path: Path) -> str:
    if np.memmap(path, mode="r").max() < 128:
        return "utf_8"  # Most large tables are plain ASCII, which is seen without copying them.
    from charset_normalizer import from_path

    matches = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    # Text is hardly ever valid UTF-8 by chance, however odd its mix of scripts looks.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{path.name} is not text in UTF-8, UTF-16 or Windows encoding.")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def read_text(path: Path, most: int) -> str:
    require_readable(path, most)
    return path.read_text(encoding_of(path))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file and then swap, so that a crash or a full disk leaves the old one."""
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def write_bytes(path: Path, data: bytes | memoryview) -> None:
    with replacing(path) as file:
        file.write(data)
