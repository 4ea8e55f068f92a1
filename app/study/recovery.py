"""A working copy of the open study, from which a crash loses nothing.

It is the parts of a study file, loose in a folder. The small one with the answers is on the disk
before `keep` returns. The large ones change seldom, and follow in the background.
"""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from agfn.sampling.draws import Draws
from app.study import draws_file, file
from app.study.model import Study
from core.files import write_bytes

_SAMPLER_INTERVAL = 20
_SMALL_TABLE = 500_000


class WorkingCopy:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writer = ThreadPoolExecutor(1)
        self._tables: set[str] = set()
        self._sampler: Draws | None = None
        self._sampler_due = 0.0

    def keep(self, study: Study) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if study.table and study.fingerprint not in self._tables:
            self._tables.add(study.fingerprint)
            writing = self._writer.submit(self._write_table, study)
            if study.table.rows * len(study.table.columns) < _SMALL_TABLE:
                writing.result()
        write_bytes(self._folder / file.MANIFEST, file.manifest(study))
        sampler = study.draws
        if (
            sampler
            and sampler is not self._sampler
            and (sampler.finished or time.monotonic() > self._sampler_due)
        ):
            self._sampler, self._sampler_due = sampler, time.monotonic() + _SAMPLER_INTERVAL
            self._writer.submit(self._write_sampler, sampler, study.derived.trained_on)

    def is_complete(self) -> bool:
        """Waits for the large parts first."""
        return self._writer.submit((self._folder / file.MANIFEST).exists).result()

    def discard(self) -> None:
        """Without the answers it is no copy, so the large parts can go in the background."""
        with suppress(OSError):
            (self._folder / file.MANIFEST).unlink()
        self._writer.submit(self._remove_large_parts)
        self._tables, self._sampler = set(), None

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _remove_large_parts(self) -> None:
        for path in [*self._folder.glob(f"{file.COLUMN_PREFIX}*"), self._folder / file.SAMPLER]:
            path.unlink(missing_ok=True)

    def _write_table(self, study: Study) -> None:
        for name, values in file.column_parts(study):
            write_bytes(self._folder / name, values)

    def _write_sampler(self, sampler: Draws, trained_on: str) -> None:
        write_bytes(self._folder / file.SAMPLER, draws_file.encode(sampler, trained_on))


def recover(folder: Path) -> Study:
    def read(name: str) -> bytes:
        return (folder / name).read_bytes()

    try:
        return file.assemble(read, (folder / file.SAMPLER).exists())
    except FileNotFoundError:
        # The crash came while a large table was first being copied. The answers are still here.
        return file.assemble(read, has_sampler=False, has_table=False)
