"""What the Export menu does."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from app.methods.trial import Trial
from app.reporting import exports, trial_files
from app.reporting.model import export_model
from app.reporting.plots import Plot
from app.reporting.report import write_report
from app.session.results import Results, View
from app.study import Workspace
from app.window import dialogs
from app.window.files import Files
from core.errors import InputError

_PICTURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
_GRAPHS = {
    ".dagitty": "DAGitty",
    ".txt": "Tetrad",
    ".dot": "DOT",
    ".graphml": "GraphML",
    ".json": "JSON",
    ".csv": "Edge list",
}
_CSV = {".csv": "CSV"}


class Exports:
    def __init__(self, window: QWidget, results: Results, files: Files) -> None:
        self._window, self._results, self._files = window, results, files

    def graph(self, dag: bool = False, whole: bool = False) -> None:
        self._write_graph("Export the graph", _GRAPHS | _PICTURES, dag, whole, None)

    def matrix(self) -> None:
        if coding := dialogs.choose_coding(self._window):
            self._write_graph("Export the matrix", _CSV, False, True, coding)

    def plot(self, plot: Plot | None) -> None:
        plot = _needed(plot, "Show the plot that you want first.")
        self._write("Export the plot", _PICTURES, exports.export_plot, plot)

    def curve(self) -> None:
        fits = self._results.fits.current
        partial_rows = fits and any(effect.rows.pending for effect in fits.effects)
        fits = _needed(None if partial_rows else fits, "There is no effect curve yet.")
        self._write("Export the curve", _CSV, exports.export_curve, self._results.study, fits)

    def edges(self) -> None:
        self._write(
            "Export the links", _CSV, exports.export_edges, self._results.study, self._workspace
        )

    def model(self) -> None:
        study = self._results.study
        self._write("Export the model", {".bif": "BIF"}, export_model, study, self._workspace)

    def probabilities(self) -> None:
        self._write(
            "Export the probabilities", _CSV, exports.export_probabilities, self._results.study
        )

    def samples(self) -> None:
        self._write("Export the sampled graphs", _CSV, exports.export_samples, self._results.study)

    def errors(self) -> None:
        self._write("Export the errors", _CSV, trial_files.export_errors, self._trial)

    def trial(self) -> None:
        title = "Export the figure, the CSV and the paragraph"
        self._write(title, {".zip": "Zip file"}, trial_files.export_all, self._trial)

    def report(self) -> None:
        results, kinds = self._results, {".html": "Web page", ".pdf": "PDF"}
        self._write("Write the report", kinds, write_report, results.study, results.at_hand)

    def _write_graph(self, title: str, kinds: Mapping[str, str], *options: object) -> None:
        self._write(
            title, kinds, exports.export_graph, self._results.study, self._workspace, *options
        )

    @property
    def _trial(self) -> Trial:
        return _needed(self._results.trial.value, "Run the comparison with a known truth first.")

    @property
    def _workspace(self) -> Workspace:
        bayesian = self._results.view == View.BAYESIAN
        return Workspace.BAYESIAN if bayesian else Workspace.DETERMINISTIC

    def _write(self, title: str, kinds: Mapping[str, str], *job: Any) -> None:
        needs = ["matplotlib.figure"] if job[0] in (write_report, exports.export_plot) else []
        if not (path := self._files.to_write(title, self._files.stem, kinds, *needs)):
            return

        def written(notes: list[str]) -> None:
            signal = self._files.told if notes else self._files.done
            signal.emit(" ".join([f"Wrote {path.name}.", *notes]))

        self._files.start(written, self._files.failed.emit, *job, path)


def _needed(value: Any, otherwise: str) -> Any:
    if value is None:
        raise InputError(otherwise)
    return value
