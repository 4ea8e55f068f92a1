"""Format 3 of `study.json`. The domain's types may change freely, and these may only gain fields.

A new field has a default, so that older files still open. Any other change needs a new `VERSION`
and a step in `migration.py`.
"""

from dataclasses import asdict
from typing import Any

import msgspec
from msgspec import Struct

from app.study import model, parts
from core.effects import Design, EffectOptions, Estimator, Mean, Population, TimeToEvent
from core.effects.options import Condition as RowCondition
from core.effects.outcome import with_event
from core.graph import Graph as MixedGraph
from core.identification import Query
from core.knowledge import answers, constraints, log
from core.tables import Column as TableColumn
from core.tables import LeftOut, Table, layout

VERSION = 3

Pair = tuple[str, str]
Edge = tuple[str, str, str]
Point = tuple[float, float]


class Dialect(Struct):
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    encoding: str | None = None
    not_missing: tuple[str, ...] = ()


class Limit(Struct):
    value: float
    below: bool
    cells: int


class Column(Struct):
    name: str
    kind: str
    levels: tuple[str, ...] = ()
    ordered: bool = False
    left_out: str = ""
    label: str = ""
    description: str = ""
    transform: str = "auto"
    value_labels: tuple[tuple[float, str], ...] = ()
    suspects: tuple[float, ...] = ()
    dates: bool = False
    limits: tuple[Limit, ...] = ()


class Graph(Struct):
    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]


class Redundancy(Struct):
    name: str
    sources: tuple[str, ...]


class Preparation(Struct):
    transforms: dict[str, str] = {}
    gaps: tuple[str, ...] = ()
    incomplete_rows: int = 0
    quartered: tuple[str, ...] = ()
    counted_rows: int | None = None


class Formula(Struct):
    columns: tuple[str, ...]
    operation: str


class Remarks(Struct):
    preparation: Preparation = msgspec.field(default_factory=Preparation)
    nonlinear: tuple[Pair, ...] = ()
    factors: int = 0
    repaired: tuple[Edge, ...] = ()
    dropped: tuple[Pair, ...] = ()
    formulas: tuple[Formula, ...] = ()


class Start(Struct):
    graph: Graph
    origin: str
    given: tuple[Edge, ...] = ()
    roles: dict[str, str] = {}
    ancestral: bool = False
    notes: tuple[str, ...] = ()
    redundant: tuple[Redundancy, ...] = ()
    stability: tuple[tuple[Edge, float], ...] = ()
    remarks: Remarks = msgspec.field(default_factory=Remarks)
    searched: Graph | None = None
    exposures: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()


class Tier(Struct):
    names: tuple[str, ...]
    closed: bool = False


class Knowledge(Struct):
    tiers: tuple[Tier, ...] = ()
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()


class Answer(Struct, tag="answer", tag_field="entry"):
    id: str
    time: str
    a: str
    claim: str
    b: str
    confidence: float
    expert: str = ""
    note: str = ""
    workspace: str = ""
    resolves: tuple[str, ...] = ()
    scope: str = "pair"
    stage: float = 0


class Withdrawal(Struct, tag="withdrawal", tag_field="entry"):
    id: str
    time: str
    answer: str


class Condition(Struct):
    column: str
    comparison: str
    value: float


class Options(Struct):
    contrast: tuple[float, float] | None = None
    population: str | None = None
    estimator: str = "debiased"
    adjust: tuple[str, ...] | None = None
    scale: str = "difference"
    event: float | None = None
    where: tuple[Condition, ...] = ()
    by: str | None = None
    cluster: str | None = None
    weights: str | None = None
    instrument: str | None = None
    mediators: tuple[str, ...] = ()
    unit: str | None = None
    period: str | None = None
    time: str | None = None
    horizon: float | None = None
    ruled_out: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    through: tuple[str, ...] = ()


class Analysis(Struct):
    query: Pair
    options: Options


class Settings(Struct):
    method: str = "auto"
    seed: int = 0
    trust_graph: bool = False
    temperature: float | None = None
    graph_confidence: float = 0.9
    strategy: str | None = None
    around: int = 0


class Layout(Struct):
    positions: dict[str, Point] = {}
    automatic: bool = False
    links: tuple[Pair, ...] = ()


class Study(Struct, kw_only=True):
    version: int = VERSION
    title: str
    source: str
    fingerprint: str
    dialect: Dialect = msgspec.field(name="reading")
    columns: tuple[Column, ...]
    given: Start | None
    knowledge: Knowledge
    log: tuple[Answer | Withdrawal, ...]
    analyses: tuple[Analysis, ...]
    query: Pair | None
    settings: Settings
    layout: Layout
    learned: Start | None
    learned_is_current: bool
    sampler_inputs: str
    """The saved draws are current if they carry this same digest."""


def from_study(study: model.Study) -> Study:
    columns = study.table.columns if study.table else ()
    entries: dict[type, type] = {answers.Answer: Answer, log.Withdrawal: Withdrawal}
    return Study(
        title=study.title,
        source=study.source,
        fingerprint=study.fingerprint,
        dialect=recast(study.dialect, Dialect),
        columns=tuple(msgspec.convert(c, Column, from_attributes=True) for c in columns),
        given=recast(study.given, Start) if study.given else None,
        knowledge=recast(study.knowledge, Knowledge),
        log=tuple(recast(entry, entries[type(entry)]) for entry in study.log),
        analyses=tuple(
            Analysis(each.query, _from_options(each.options)) for each in study.analyses
        ),
        query=study.query,
        settings=recast(study.settings, Settings),
        layout=recast(study.layout, Layout),
        learned=recast(study.derived.learned, Start) if study.derived.learned else None,
        learned_is_current=study.derived.learned_from == study.graph_inputs,
        sampler_inputs=study.sampler_inputs,
    )


def to_study(saved: Study, table: Table | None) -> model.Study:
    entries = {Answer: answers.Answer, Withdrawal: log.Withdrawal}
    study = model.Study(
        title=saved.title,
        table=table,
        source=saved.source,
        fingerprint=saved.fingerprint,
        dialect=recast(saved.dialect, layout.Dialect),
        given=_start(saved.given) if saved.given else None,
        knowledge=recast(saved.knowledge, constraints.Knowledge),
        log=tuple(recast(entry, entries[type(entry)]) for entry in saved.log),
        analyses=tuple(
            parts.Analysis(Query(*each.query), _to_options(each.options)) for each in saved.analyses
        ),
        query=saved.query and Query(*saved.query),
        settings=recast(saved.settings, parts.Settings),
        layout=recast(saved.layout, parts.Layout),
    )
    return study.deriving(
        learned=saved.learned and _start(saved.learned),
        learned_from=study.graph_inputs if saved.learned_is_current else "",
    )


def to_column(saved: Column, values: Any) -> TableColumn:
    fields = msgspec.to_builtins(saved) | {"values": values}
    if saved.left_out.endswith("% of it is missing"):  # Older studies give the share.
        fields["left_out"] = LeftOut.MANY_GAPS
    return msgspec.convert(fields, TableColumn)


def _from_options(options: EffectOptions) -> Options:
    """The file holds the outcome and the design as fields of the options."""
    outcome, design = asdict(options.outcome), asdict(options.design)
    return recast(asdict(options) | outcome | design, Options)


def _to_options(saved: Options) -> EffectOptions:
    return EffectOptions(
        contrast=saved.contrast,
        population=Population(saved.population) if saved.population else None,
        estimator=Estimator(saved.estimator),
        adjust=saved.adjust,
        outcome=recast(saved, TimeToEvent)
        if saved.time
        else with_event(recast(saved, Mean), saved.event),
        where=tuple(recast(each, RowCondition) for each in saved.where),
        by=saved.by,
        design=recast(saved, Design),
        instrument=saved.instrument,
        mediators=saved.mediators,
        through=saved.through,
    )


def _start(saved: Start) -> parts.Start:
    canonical = MixedGraph.of(saved.graph.edges, saved.graph.nodes)
    graph = Graph(canonical.nodes, canonical.edges)
    return recast(msgspec.structs.replace(saved, graph=graph), parts.Start)


def recast[T](value: object, kind: type[T]) -> T:
    """The same fields in another type, which checks their values."""
    return msgspec.convert(msgspec.to_builtins(value, enc_hook=lambda number: number.item()), kind)
