"""The record of what was decided: one self-contained page, with no row of the data in it."""

import base64
from datetime import date
from functools import partial
from importlib.resources import files
from pathlib import Path

from app.methods import bayesian, comparison, deterministic
from app.reporting import plots
from app.reporting.palette import LIGHT
from app.reporting.phrases import belief, effect, reasons
from app.reporting.phrases.answers import history
from app.reporting.phrases.comparison import account, verdict
from app.reporting.phrases.interview import asking, standing, why_it_matters
from app.reporting.phrases.wording import spell
from app.study import Study, Workspace
from core.errors import InputError
from core.files import write_bytes
from core.formats import Document, dot
from core.graph import Graph
from core.interview.finding import Finding
from core.progress import Progress, silent

_LIBRARIES = ("whichway", "numpy", "numba", "scikit-learn", "torch", "causal-learn")
_PAGE_WIDTH = 560


def write_report(
    study: Study, finding: Finding | None, path: Path, progress: Progress = silent
) -> list[str]:
    """`finding` is the study's, if it is at hand, to save fitting it again."""
    suffix = path.suffix.lower()
    if suffix not in (".html", ".htm", ".pdf"):
        raise InputError(f"A report's name must end in .html or .pdf, and {path.name} doesn't.")
    page = report_html(study, finding, progress)
    if suffix == ".pdf":
        from app.reporting.pdf import to_pdf

        write_bytes(path, to_pdf(page))
    else:
        write_bytes(path, page.encode())
    return []


def report_html(study: Study, finding: Finding | None = None, progress: Progress = silent) -> str:
    from importlib.metadata import version

    import jinja2

    study.require_current(Workspace.DETERMINISTIC)
    interview = obstacle = None
    posterior = bayesian.posterior(study) if study.draws_are_current else None
    try:
        interview = finding.interview if finding else deterministic.interview(study, 1)
        if study.query and study.table and not finding:
            finding = deterministic.finding(study, interview, progress)
    except InputError as error:  # The answers are worth recording even so.
        obstacle = str(error)
    fits = finding.fits if finding else None
    compared = comparison.compare(interview, fits, posterior) if interview and posterior else None
    progress("Writing the report", 0.9)

    x, y = study.query or (None, None)

    def graph_picture(graph: Graph, side: int) -> dict[str, object]:
        # Labels stand in for the names, unless two are alike.
        labels = {name: study.label(name) for name in graph.nodes}
        labels = labels if len(set(labels.values())) == len(labels) else {}
        pairs = compared.disagreements.values() if compared else ()
        differing = Document(Graph.of(filter(None, (both[side] for both in pairs)))).renamed(labels)
        document = Document(graph, x, y, study.layout.positions).renamed(labels)
        colours = dict.fromkeys(differing.graph.edges, LIGHT.warning)
        return _picture(dot.draw(document, "png", colours), 2)

    def figure(plot: plots.Plot, height: float = 3.6) -> dict[str, object]:
        return _picture(plots.render(plot, plots.Paper(inches=(7, height))), 1)

    template = files("resources").joinpath("report.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(template).render(
        study=study,
        today=date.today().isoformat(),
        versions={name: version(name) for name in _LIBRARIES},
        history=history(study, interview.state if interview else None, posterior),
        interview=interview,
        obstacle=obstacle,
        finding=finding,
        effect=effect,
        belief=belief,
        account=account,
        verdict=verdict,
        asking=asking,
        standing=standing,
        why_it_matters=why_it_matters,
        graph_notes=reasons.graph_notes(study),
        posterior=posterior,
        compared=compared,
        spell=lambda edge: spell(edge, study.label),
        graph=interview and graph_picture(interview.state.graph, 0),
        summary=posterior and graph_picture(posterior.summary, 1),
        curves=fits and fits.unadjusted and figure(partial(plots.effect_curves, fits, study)),
        distribution=posterior
        and posterior.effect
        and figure(partial(plots.effect_distribution, posterior.effect), 2.8),
        both=compared and finding and figure(partial(plots.both_effects, compared), 1.8),
    )


def _picture(png: bytes, shrink: float) -> dict[str, object]:
    """Qt's page layout knows no `max-width`, so the size is worked out from the PNG's header."""
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    scale = min(1 / shrink, _PAGE_WIDTH / width, 0.8 * _PAGE_WIDTH / height)
    source = "data:image/png;base64," + base64.b64encode(png).decode()
    return {"source": source, "width": round(width * scale), "height": round(height * scale)}
