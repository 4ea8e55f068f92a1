"""A large table as a file that the window and all its workers map, so that memory holds it once."""

import atexit
import mmap
import shutil
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from app.study import Study
from core.files import OWNER_ONLY, private_folder
from core.tables import Table

LEAST_CELLS = 1_000_000

_maps: WeakValueDictionary[str, np.memmap] = WeakValueDictionary()


def mapped(study: Study, folder: Path) -> Study:
    table = study.table
    if table is None or table.rows * len(table.columns) < LEAST_CELLS:
        return study
    path = folder / uuid.uuid4().hex
    try:
        private_folder(folder)
        path.touch(OWNER_ONLY)
        with path.open("wb") as file:
            file.writelines(np.ascontiguousarray(column.values).data for column in table.columns)
    except OSError:
        with suppress(OSError):
            path.unlink()
        return study  # With no room on the disk, each process takes a copy.
    columns = (
        replace(column, values=mapped_slice(str(path), position * table.rows, table.rows))
        for position, column in enumerate(table.columns)
    )
    return replace(study, table=Table(tuple(columns)))


def remove_unused(folder: Path) -> None:
    """Delete the files that this process no longer maps, unless a worker has one locked."""
    for path in folder.glob("*"):
        if str(path) not in _maps:
            with suppress(OSError):
                path.unlink()


def remove_all(folder: Path) -> None:
    """Windows can't delete a mapped file. Those go at exit, when nothing will read them again."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        atexit.register(_unmap_and_remove, folder)


def _unmap_and_remove(folder: Path) -> None:
    for path, whole in list(_maps.items()):
        if Path(path).parent == folder and isinstance(whole.base, mmap.mmap):
            whole.base.close()
    shutil.rmtree(folder, ignore_errors=True)


def mapped_slice(path: str, start: int, count: int) -> np.ndarray:
    if (whole := _maps.get(path)) is None:
        whole = _maps[path] = np.memmap(path, np.float64, "r")
    return np.ndarray(count, np.float64, whole, start * whole.itemsize)


def slice_of(values: np.ndarray) -> tuple[str, int, int] | None:
    """The arguments of `mapped_slice` that give these values, or None if they are not mapped."""
    for path, whole in list(_maps.items()):
        start = (values.ctypes.data - whole.ctypes.data) // whole.itemsize
        if 0 <= start < len(whole) and values.strides == whole.strides:
            return path, start, len(values)
    return None
