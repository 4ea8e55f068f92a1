"""The record of what was decided: one self-contained page, with no row of the data in it."""

import base64
from dataclasses import replace
from datetime import date
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from app.methods import bayesian, comparison, deterministic
from app.methods.analyses import Analysed, analysed
from app.methods.bayesian import Posterior
from app.reporting import plots, resolution
from app.reporting.diagnostics import Diagnostic, diagnostics_of, height_on_paper
from app.reporting.edges import EdgeRow, edge_rows
from app.reporting.graph_drawing import graph_drawing, laid_out
from app.reporting.graph_picture import readable
from app.reporting.phrases import analyses, belief, diagnostics, effect, review, summary
from app.reporting.phrases.answers import history
from app.reporting.phrases.assumptions import standing
from app.reporting.phrases.comparison import account, verdict
from app.reporting.phrases.estimands import not_adjusted_for
from app.reporting.phrases.learning import evidence_notes, graph_notes
from app.reporting.phrases.methods import Methods
from app.reporting.phrases.vouching import vouched
from app.reporting.phrases.wording import decimal, percent, spell
from app.reporting.resolution import Resolution
from app.study import Layout, Study, Workspace
from core.effects.effect import Effect
from core.effects.outcome import is_chance
from core.errors import InputError, counted
from core.features import Moments
from core.files import write_bytes
from core.formats import Document
from core.graph import Edge, Role
from core.identification import Query
from core.interview.finding import Finding
from core.interview.interview import Interview
from core.progress import Progress, silent

_LIBRARIES = ("whichway", "numpy", "scipy", "numba", "scikit-learn", "torch", "causal-learn")
_PAGE_WIDTH = 570
_MOST_EDGES = 40
"""In the report of an effect. The table of links, as CSV, has them all."""
_PHRASES = {
    "analyses": analyses,
    "effect": effect,
    "diagnostics": diagnostics,
    "summary_phrases": summary,
    "belief": belief,
    "account": account,
    "verdict": verdict,
    "not_adjusted_for": not_adjusted_for,
    "decimal": decimal,
    "is_chance": is_chance,
    "percent": percent,
    "counted": counted,
    "review": review,
    "vouched": vouched,
}

Picture = dict[str, object]


class AtHand(NamedTuple):
    """The study's final results, as far as the caller has them. The rest are computed."""

    finding: Finding | None = None
    conclusion: Posterior | None = None
    moments: Moments | None = None


class _Chapter(NamedTuple):
    """What report_question.html says of one analysis."""

    query: Query | None
    study: Study
    obstacle: str
    standing: str | None
    finding: Finding | None
    found: Effect | None = None
    methods: Methods | None = None
    pictures: tuple[tuple[Diagnostic, Picture], ...] = ()
    curves: Picture | None = None


def write_report(
    study: Study, at_hand: AtHand, path: Path, progress: Progress = silent
) -> list[str]:
    suffix = path.suffix.lower()
    if suffix not in (".html", ".htm", ".pdf"):
        raise InputError(f"A report's name must end in .html or .pdf, and {path.name} doesn't.")
    page = report_html(study, at_hand, progress)
    if suffix == ".pdf":
        from app.reporting.pdf import to_pdf

        write_bytes(path, to_pdf(page))
    else:
        write_bytes(path, page.encode())
    return []


def report_html(study: Study, at_hand: AtHand, progress: Progress = silent) -> str:
    from importlib.metadata import version

    import jinja2

    study.require_current(Workspace.DETERMINISTIC)
    interview, obstacle = None, ""
    finding, posterior, moments = at_hand
    if study.draws_are_current and not posterior:
        posterior = bayesian.conclusion(study, progress=progress)
    try:
        interview = (
            finding.interview
            if finding
            else deterministic.interview(study, deterministic.BRIEF_SECONDS)
        )
        if study.query and study.table and not finding:
            finding = deterministic.finding(study, interview, progress)
    except InputError as error:  # The answers are worth recording even so.
        obstacle = str(error)
    fits = finding.fits if finding else None
    compared = comparison.compare(interview, fits, posterior) if interview and posterior else None
    progress("Writing the report", 0.9)

    in_hand = Finding(interview, study.options, None) if interview and not finding else finding
    overview = [
        Analysed(query, study, in_hand, obstacle)
        if query == study.query
        else analysed(study, query, progress)
        for query in (analysis.query for analysis in study.analyses)
    ]
    chapters = [_chapter(study.query, study, in_hand, obstacle)]
    chapters += [
        _chapter(each.query, each.study, each.finding, each.obstacle)
        for each in overview
        if each.query != study.query
    ]
    disagreements = list(compared.disagreements.values()) if compared else []
    rows = edge_rows(study, interview.state, moments) if interview else []
    ours = resolution.of_interview(study, interview) if interview else None
    theirs = resolution.of_belief(study, posterior) if posterior else None

    layout, pictures = study.layout, list[Picture | None]([None, None])
    for side, (shown, asked) in enumerate([(ours, interview), (theirs, None)]):
        if shown and shown.graph.nodes:  # The second keeps the places of the first, if it can.
            marked = [edge for both in disagreements if (edge := both[side])]
            pictures[side], layout = _graph_picture(study, shown, asked, marked, layout)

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
        overview=overview,
        chapters=chapters,
        edges=_relied_on(rows, study),
        ours=ours,
        theirs=theirs,
        table_warnings=summary.table_warnings(study),
        described=[c for c in study.table.used if c.label or c.description] if study.table else [],
        graph_notes=graph_notes(study),
        belief_notes=study.draws and evidence_notes(study.draws.target.evidence, study.label),
        posterior=posterior,
        compared=compared,
        spell=lambda edge: spell(edge, study.label),
        graph=pictures[0],
        summary=pictures[1],
        distribution=posterior
        and posterior.effect
        and posterior.effect.known
        and _figure(partial(plots.effect_distribution, posterior.effect), 2.8),
        both=compared
        and compared.estimates
        and _figure(partial(plots.both_effects, compared), 1.8),
    )


def _chapter(query: Query | None, study: Study, finding: Finding | None, obstacle: str) -> _Chapter:
    if not (finding and (fits := finding.fits)):
        return _Chapter(
            query, study, obstacle, standing(finding, study.label) if finding else None, None
        )
    curves = _figure(partial(plots.effect_curves, fits, study), 2.8) if fits.unadjusted else None
    chapter = _Chapter(query, study, obstacle, None, finding, curves=curves)
    if not ((found := finding.effect) and found.curve):
        return chapter
    pictures = tuple(
        (view, _figure(partial(view.plot, found, study), height_on_paper(view, found, study)))
        for view in diagnostics_of(found)
    )
    return chapter._replace(found=found, methods=Methods(found, study), pictures=pictures)


def _relied_on(rows: list[EdgeRow], study: Study) -> list[EdgeRow]:
    """An effect rests on no learned link, unless the graph is trusted."""
    if study.query is None:
        return rows
    kept = (row for row in rows if study.trusts_graph or row.provenance.confirmed)
    return list(kept)[:_MOST_EDGES]


def _graph_picture(
    study: Study,
    shown: Resolution,
    interview: Interview | None,
    marked: list[Edge],
    earlier: Layout,
) -> tuple[Picture, Layout]:
    x, y = study.query or (None, None)
    latent, selected = (
        tuple(name for name in shown.graph.nodes if study.roles.get(name) is role)
        for role in (Role.UNMEASURED, Role.SELECTED)
    )
    whole = Document(shown.graph, x, y, latent=latent, selected=selected)
    document, notes = readable(whole, study, interview)
    confirmed = {each.edge for each in shown.edges if each.confirmed}
    # The places of a whole graph would leave a part of it scattered.
    layout = laid_out(
        document.graph, study, Layout() if notes and not earlier.automatic else earlier
    )
    document = replace(document, positions=layout.positions)
    plot = partial(graph_drawing, document, study, confirmed, marked)
    return _figure(plot, 4.6 if study.query else 7) | {"notes": notes}, layout


def _figure(plot: plots.Plot, height: float) -> Picture:
    """Qt's page layout knows no `max-width`, so the size is worked out from the PNG's header."""
    png = plots.render(plot, plots.Paper(inches=(7, height)))
    across, down = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    source = "data:image/png;base64," + base64.b64encode(png).decode()
    return {"source": source, "width": _PAGE_WIDTH, "height": round(down * _PAGE_WIDTH / across)}
