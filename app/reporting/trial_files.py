"""What a trial leaves for a paper: its figure, its numbers and its paragraph."""

import io
import math
import zipfile
from functools import partial
from pathlib import Path

from app.methods.trial import Trial
from app.reporting.comparison_plots import trial_curves
from app.reporting.phrases.trial import paragraph
from app.reporting.plots import KINDS, Paper, render
from core.files import write_bytes
from core.progress import Progress, silent
from core.spreadsheet import to_csv


def export_errors(trial: Trial, path: Path, progress: Progress = silent) -> list[str]:
    write_bytes(path, _errors(trial).encode())
    return []


def export_all(trial: Trial, path: Path, progress: Progress = silent) -> list[str]:
    """In one zip file, so that no file but the one that was named is overwritten."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for kind in KINDS:
            paper = Paper(kind, (7, 5.4 if trial.setting.query else 4.2), 300)
            archive.writestr(f"figure.{kind}", render(partial(trial_curves, trial), paper))
        archive.writestr("errors.csv", _errors(trial))
        archive.writestr("paragraph.txt", f"{paragraph(trial)}\n")
    write_bytes(path, file.getvalue())
    return []


def _errors(trial: Trial) -> str:
    records = [(arm, record) for arm in trial.curves for record in trial.records(arm)]
    header = list(records[0][1])
    rows = (
        [str(arm), *("" if math.isnan(x := record.get(name, math.nan)) else x for name in header)]
        for arm, record in records
    )
    return to_csv([["method", *header], *rows])
