"""Reading and writing whole files, with errors that name the file."""

import glob
import gzip
import math
import os
import re
import stat
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, cast

from core.errors import InputError

OWNER_ONLY = 0o600
_BLOCK = 2**18
_FENCED = re.compile(r"^ *(?:```|~~~).*\n((?s:.*?))^ *(?:```|~~~)", re.MULTILINE)
_DRAFT_STEM = 50
"""A temporary file takes this many characters of the name, to stay within the system's limit."""


class WhichEncoding(InputError):
    """The text is in none of the encodings that can be told from the bytes alone."""


def require_readable(path: Path, most: int) -> None:
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    _require_size(path, size, most)


def _require_size(path: Path, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{path.name} is larger than the limit of {most // 2**20:,} MB.")
    if not size:
        raise InputError(f"{path.name} is empty.")


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def unpacked(path: Path) -> IO[bytes]:
    """Open a file for reading, through gzip if its name ends in `.gz`."""
    return cast(IO[bytes], gzip.open(path) if is_packed(path) else path.open("rb"))


def blocks(path: Path, most: int) -> Iterator[bytes]:
    require_readable(path, most)
    size = 0
    try:
        with unpacked(path) as file:
            while size <= most and (block := file.read(_BLOCK)):
                size += len(block)
                yield block
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Can't read {path.name}: {error}.") from error
    _require_size(path, size, most)


def encoding_of(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # However untidy, a table is still text: only bytes that can't be decoded rule an encoding out.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # Text is hardly ever valid UTF-8 by chance, yet `best` passes it over in one mixed file in 20.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise WhichEncoding(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return match.encoding.replace("_", "-")


def read_text(path: Path, most: int) -> str:
    """Of text that was pasted with Markdown's fences, only what lies between them."""
    data = b"".join(blocks(path, most))
    text = data.decode(encoding_of(data, path.name)).removeprefix("\N{BYTE ORDER MARK}")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(fenced := _FENCED.findall(text)) > 1:
        raise InputError(f"{path.name} has {len(fenced)} blocks of code in Markdown. Keep one.")
    return fenced[0] if fenced else text


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """Write to a temporary file and rename it, so that a crash or a full disk keeps the old one."""
    path = path.resolve()
    draft = path.with_name(f"{path.name[:_DRAFT_STEM]}.{uuid.uuid4().hex}.part")
    try:
        mode = _mode_to_keep(path) or mode
        remove_drafts(path)
        with draft.open("wb") as file:
            if mode:
                draft.chmod(mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _mode_to_keep(path: Path) -> int | None:
    """The file's permissions. Renaming would overwrite even a read-only file, so refuse that."""
    if not path.exists():
        return None
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise InputError(f"Can't write {path}: it is not an ordinary file.")
    if not mode & stat.S_IWUSR:
        raise InputError(f"Can't write {path}: it is read-only. Choose another name.")
    return mode


def remove_drafts(path: Path, idle_seconds: float | None = None) -> None:
    """Delete the temporary files of killed writes, except any changed within `idle_seconds`."""
    path = path.resolve()
    for draft in path.parent.glob(f"{glob.escape(path.name[:_DRAFT_STEM])}.{'?' * 32}.part"):
        with suppress(OSError):
            if idle_seconds is None or time.time() - draft.stat().st_mtime > idle_seconds:
                draft.unlink()


def write_bytes(path: Path, data: bytes | memoryview, mode: int | None = None) -> None:
    with replacing(path, mode) as file:
        file.write(data)


def private_folder(path: Path) -> None:
    """Make a folder for copies of the user's data, which other users must not be able to read."""
    path.mkdir(parents=True, exist_ok=True)
    path.chmod(0o700)
