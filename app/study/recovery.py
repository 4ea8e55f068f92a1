"""A working copy of the open study, from which a crash loses nothing.

It is the parts of a study file, loose in a folder that only its owner can read. The small one with
the answers is on the disk before `keep` returns. The large ones change seldom, and follow in the
background.
"""

import shutil
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from agfn.sampling.draws import Draws
from app.study import draws_file, file
from app.study.model import Study
from core.errors import InputError
from core.files import OWNER_ONLY, private_folder, write_bytes

_SAMPLER_INTERVAL = 20
_SMALL_TABLE, _FEW_COLUMNS = 500_000, 16
"""`keep` waits for a table within these limits. Each column costs one flush to disk."""


class WorkingCopy:
    def __init__(self, folder: Path, failed: Callable[[Exception], object]) -> None:
        """`failed` is called, from any thread, for each part that can't be written."""
        self._folder, self._failed = folder, failed
        self._writer = ThreadPoolExecutor(1)
        self._tables: dict[str, Future[bool]] = {}
        """By fingerprint, whether each was written."""
        self._sampler: Draws | None = None
        self._sampler_due = 0.0

    def keep(self, study: Study) -> None:
        """Write the study, including any part that failed to be written before."""
        if self._write([(file.MANIFEST, file.manifest(study))]):
            self._keep_table(study)
            self._keep_sampler(study)

    def supersede(self, other: Path, study: Study) -> Future[None]:
        """In the background, remove another copy if the study's answers and table are safe here."""
        table = self._tables.get(study.fingerprint)

        def remove() -> None:
            has_table = study.table is None or (table is not None and table.result())
            if has_table and (self._folder / file.MANIFEST).exists():
                shutil.rmtree(other, ignore_errors=True)

        return self._writer.submit(remove)

    def discard(self) -> None:
        """Deleting the manifest voids the copy, so the large parts can go in the background."""
        with suppress(OSError):
            (self._folder / file.MANIFEST).unlink()
        self._writer.submit(self._remove_large_parts)
        self._tables, self._sampler = {}, None

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _keep_table(self, study: Study) -> None:
        last = self._tables.get(study.fingerprint)
        if study.table is None or (last and (not last.done() or last.result())):
            return
        writing = self._writer.submit(self._write, file.column_parts(study))
        self._tables[study.fingerprint] = writing
        columns = len(study.table.columns)
        if columns <= _FEW_COLUMNS and study.table.rows * columns < _SMALL_TABLE:
            writing.result()

    def _keep_sampler(self, study: Study) -> None:
        draws = study.draws
        if draws is None or draws is self._sampler:
            return
        if draws.finished or time.monotonic() > self._sampler_due:
            self._sampler, self._sampler_due = draws, time.monotonic() + _SAMPLER_INTERVAL
            self._writer.submit(self._write_sampler, draws, study.derived.trained_on)

    def _write_sampler(self, draws: Draws, trained_on: str) -> None:
        if not self._write([(file.SAMPLER, draws_file.encode(draws, trained_on))]):
            self._sampler = None

    def _write(self, parts: Iterable[tuple[str, bytes | memoryview]]) -> bool:
        """Write all the parts or none, since half a table takes space that the answers need."""
        written = []
        try:
            private_folder(self._folder)
            for name, data in parts:
                write_bytes(self._folder / name, data, OWNER_ONLY)
                written.append(self._folder / name)
        except (InputError, OSError) as error:
            for path in written:
                path.unlink(missing_ok=True)
            self._failed(error)
            return False
        return True

    def _remove_large_parts(self) -> None:
        for path in [*self._folder.glob(f"{file.COLUMN_PREFIX}*"), self._folder / file.SAMPLER]:
            path.unlink(missing_ok=True)


def recover(folder: Path) -> Study:
    """If the table was never copied in full, the study has its `source` and no `table`."""

    def read(name: str) -> bytes:
        return (folder / name).read_bytes()

    try:
        return file.assemble(read, (folder / file.SAMPLER).exists())
    except FileNotFoundError:
        return file.assemble(read, has_sampler=False, has_table=False)
