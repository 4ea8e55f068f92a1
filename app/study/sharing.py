"""Merging logs when several windows or commands save to one study file."""

import heapq
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from app.study import file
from app.study.model import Study
from core.knowledge.answers import Answer
from core.knowledge.log import Entry, Log, standing
from core.progress import Progress, silent


def save_merged(
    study: Study, path: Path, seen: Collection[str] = (), *, progress: Progress = silent
) -> Log:
    """Save over the study's file, keeping the entries that others added, and return those.

    An entry that was `seen` there before, and that the study no longer has, was undone.
    """
    known = {*seen, *(entry.id for entry in study.log)}
    on_disk = file.peek(path).log if path.exists() else ()
    theirs = tuple(entry for entry in on_disk if entry.id not in known)
    file.save(with_entries(study, theirs), path, progress)
    return theirs


def with_entries(study: Study, entries: Log) -> Study:
    """Merge entries into the log by time, so that a later answer replaces an earlier one."""
    own = {entry.id for entry in study.log}
    if not (new := [entry for entry in entries if entry.id not in own]):
        return study
    return replace(study, log=tuple(heapq.merge(study.log, new, key=_moment)))


def answers_lost(study: Study, path: Path) -> list[Answer]:
    """The file's answers that the study lacks, and that saving over it would lose."""
    ours = _said(study.log)
    return [each for each in standing(file.peek(path).log) if (str(each), each.expert) not in ours]


def repeats_a_step(study: Study, path: Path) -> bool:
    """Whether the file has this table and all these answers, as when a script is run again."""
    saved = file.peek(path)
    same_table = saved.fingerprint == study.fingerprint
    return same_table and bool(study.answers) and _said(study.log) <= _said(saved.log)


def _said(log: Log) -> set[tuple[str, str]]:
    return {(str(entry), entry.expert) for entry in log if isinstance(entry, Answer)}


def _moment(entry: Entry) -> float:
    return datetime.fromisoformat(entry.time).timestamp() if entry.time else 0
