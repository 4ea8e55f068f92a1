"""The record of what was decided: one self-contained page, with no row of the data in it."""

import base64
from datetime import date
from functools import partial
from importlib.resources import files
from pathlib import Path

from app.methods import bayesian, comparison, deterministic
from app.reporting import plots
from app.reporting.diagnostics import Diagnostic, diagnostics_of, height_on_paper
from app.reporting.edges import edge_rows
from app.reporting.palette import LIGHT
from app.reporting.phrases import belief, diagnostics, effect, summary
from app.reporting.phrases.answers import history
from app.reporting.phrases.comparison import account, verdict
from app.reporting.phrases.interview import standing
from app.reporting.phrases.learning import graph_notes
from app.reporting.phrases.methods import Methods
from app.reporting.phrases.wording import decimal, spell
from app.study import Study, Workspace
from core.effects.effect import Effect
from core.errors import InputError
from core.files import write_bytes
from core.formats import Document, dot
from core.graph import Edge, Graph
from core.interview.finding import Finding
from core.progress import Progress, silent

_LIBRARIES = ("whichway", "numpy", "scipy", "numba", "scikit-learn", "torch", "causal-learn")
_PAGE_WIDTH = 570
_MOST_DRAWN = 25
_PHRASES = {
    "effect": effect,
    "diagnostics": diagnostics,
    "summary_phrases": summary,
    "belief": belief,
    "account": account,
    "verdict": verdict,
    "standing": standing,
    "decimal": decimal,
}

Picture = dict[str, object]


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
    compared = (
        comparison.compare(interview, fits, posterior, study.options)
        if interview and posterior
        else None
    )
    progress("Writing the report", 0.9)

    found = finding.effect if finding and finding.effect and finding.effect.curve else None
    disagreements = list(compared.disagreements.values()) if compared else []

    def graph_picture(graph: Graph, side: int) -> Picture:
        return _graph_picture(
            study, graph, [edge for both in disagreements if (edge := both[side])]
        )

    def diagnostic_picture(view: Diagnostic) -> Picture:
        assert found is not None
        return _figure(partial(view.plot, found, study), height_on_paper(view, found, study))

    whole = interview.state.graph if interview else None
    shown = whole and _around_query(whole, study, found)
    template = files("resources").joinpath
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: template(name).read_text("utf-8")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        _PHRASES,
        study=study,
        today=date.today().isoformat(),
        versions={name: version(name) for name in _LIBRARIES},
        history=history(study, interview.state if interview else None, posterior),
        interview=interview,
        obstacle=obstacle,
        finding=finding,
        found=found,
        methods=found and Methods(found, study),
        pictures=[(view, diagnostic_picture(view)) for view in diagnostics_of(found)],
        edges=interview and edge_rows(study, progress),
        described=[c for c in study.table.used if c.label or c.description] if study.table else [],
        graph_notes=graph_notes(study),
        posterior=posterior,
        compared=compared,
        spell=lambda edge: spell(edge, study.label),
        graph=shown and graph_picture(shown, 0),
        hidden_nodes=whole and shown and len(whole.nodes) - len(shown.nodes),
        summary=posterior and graph_picture(posterior.summary, 1),
        curves=fits and fits.unadjusted and _figure(partial(plots.effect_curves, fits, study), 4.2),
        distribution=posterior
        and posterior.effect
        and _figure(partial(plots.effect_distribution, posterior.effect), 2.8),
        both=compared
        and compared.estimates
        and _figure(partial(plots.both_effects, compared), 1.8),
    )


def _around_query(graph: Graph, study: Study, found: Effect | None) -> Graph:
    """Of a graph too large to read on a page, the part that bears on the effect."""
    if len(graph.nodes) <= _MOST_DRAWN or not study.query:
        return graph
    kept = {*study.query, *(found.estimand.uses if found else ())}
    kept |= {end for edge in graph.edges if {*edge.pair} & {*study.query} for end in edge.pair}
    return Graph.of((edge for edge in graph.edges if {*edge.pair} <= kept), sorted(kept))


def _graph_picture(study: Study, graph: Graph, marked: list[Edge]) -> Picture:
    # Labels stand in for the names, unless two are alike.
    labels = {name: study.label(name) for name in graph.nodes}
    labels = labels if len(set(labels.values())) == len(labels) else {}
    x, y = study.query or (None, None)
    # The window's positions would leave holes where a part is left out.
    positions = study.layout.positions if set(study.layout.positions) <= set(graph.nodes) else {}
    document = Document(graph, x, y, positions).renamed(labels)
    colours = dict.fromkeys(Document(Graph.of(marked)).renamed(labels).graph.edges, LIGHT.warning)
    return _picture(dot.draw(document, "png", colours), 2)


def _figure(plot: plots.Plot, height: float) -> Picture:
    return _picture(plots.render(plot, plots.Paper(inches=(7, height))), 1)


def _picture(png: bytes, shrink: float) -> Picture:
    """Qt's page layout knows no `max-width`, so the size is worked out from the PNG's header."""
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    scale = min(1 / shrink, _PAGE_WIDTH / width, 0.8 * _PAGE_WIDTH / height)
    source = "data:image/png;base64," + base64.b64encode(png).decode()
    return {"source": source, "width": round(width * scale), "height": round(height * scale)}
