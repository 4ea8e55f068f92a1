"""A study is a table, a starting graph, a query and a log of answers. All else follows from it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property, reduce
from typing import Any

from agfn.posterior.results import Strategy
from agfn.sampling.draws import Draws
from agfn.score.evidence import MOST_VARIABLES
from agfn.target import DEFAULT_TEMPERATURE
from core.discovery import Method
from core.effects import EffectOptions
from core.errors import InputError, require_names
from core.graph import Edge, Graph, Point
from core.identification import Query
from core.knowledge.answers import Answer
from core.knowledge.constraints import Knowledge, Tier
from core.tables import Kind, Table
from core.tables.layout import Reading
from core.tables.table import BY_CHOICE, MOST_CATEGORIES

Route = tuple[str, str, tuple[Point, ...]]
"""Two nodes, and the Bézier control points of the way between them."""


class Workspace(StrEnum):
    DETERMINISTIC = "deterministic"
    BAYESIAN = "bayesian"


class Origin(StrEnum):
    LEARNED = "learned"
    IMPORTED = "imported"
    DRAWN = "drawn"


@dataclass(frozen=True)
class Start:
    """The graph before any answer."""

    graph: Graph
    origin: Origin
    notes: tuple[str, ...] = ()
    inputs: str = ""
    """For a learned graph, the study's `graph_inputs` at the time."""
    stability: tuple[tuple[Edge, float], ...] = ()


@dataclass(frozen=True)
class Layout:
    positions: dict[str, Point] = field(default_factory=dict)
    routes: tuple[Route, ...] = ()
    automatic: bool = False
    """Whether nobody chose the positions, so that they may be made afresh unasked."""

    def placing(self, name: str, place: Point | None) -> "Layout":
        """With a node put somewhere, or nowhere, and without the routes that led to it."""
        others = {each: at for each, at in self.positions.items() if each != name}
        return replace(
            self,
            positions=others | {name: place} if place else others,
            routes=tuple(route for route in self.routes if name not in route[:2]),
        )


@dataclass(frozen=True)
class Settings:
    method: Method = Method.AUTO
    seed: int = 0
    effect: EffectOptions = field(default_factory=EffectOptions)
    temperature: float = DEFAULT_TEMPERATURE
    strategy: Strategy | None = None
    around: int = 0
    """How many variables around the query the Bayesian method takes. 0 is all, if they fit."""


@dataclass(frozen=True, eq=False)
class Study:
    """Immutable, so that undo is a list of studies and a worker can't see one half changed."""

    title: str = "Untitled"
    table: Table | None = None
    source: str = ""
    """The name of the table's file."""
    fingerprint: str = ""
    """The SHA-256 of the table's names and values."""
    reading: Reading = field(default_factory=Reading)
    start: Start | None = None
    knowledge: Knowledge = field(default_factory=Knowledge)
    query: Query | None = None
    answers: tuple[Answer, ...] = ()
    settings: Settings = field(default_factory=Settings)
    layout: Layout = field(default_factory=Layout)
    draws: Draws | None = None
    trained_on: str = ""
    """The study's `sampler_inputs` when the sampler was trained."""

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """Those that can be asked about."""
        given = (
            self.start.graph.nodes if self.start and self.start.origin is not Origin.LEARNED else ()
        )
        used = (column.name for column in self.table.used) if self.table else ()
        return tuple(dict.fromkeys([*given, *used]))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The variables, and the columns that are left out too."""
        return tuple(dict.fromkeys([*self.variables, *self._titles]))

    @cached_property
    def _titles(self) -> dict[str, str]:
        return {column.name: column.title for column in self.table.columns} if self.table else {}

    @property
    def table_notes(self) -> list[str]:
        """What was dropped on reading the table, and the columns that are not in use."""
        unused = (column for column in self.require_table().columns if column.left_out)
        return [*self.reading.notes, *(f"{c.name} is left out: {c.left_out}." for c in unused)]

    def label(self, name: str) -> str:
        return self._titles.get(name, name)

    def require_table(self) -> Table:
        if self.table is None:
            raise InputError("This needs a table, and the study has only a graph.")
        return self.table

    def require_start(self) -> Start:
        if self.start is None:
            raise InputError("The study has no graph yet. Learn one from the table, or import one.")
        return self.start

    def require_draws(self) -> Draws:
        if self.draws is None:
            raise InputError("The study has no Bayesian belief yet. Train one first.")
        return self.draws

    def require_query(self) -> Query:
        if self.query is None:
            raise InputError("Choose the cause and the outcome first (-x and -y).")
        return self.query

    @cached_property
    def graph_inputs(self) -> str:
        return self._digest(self.settings.method, self.settings.seed)

    @cached_property
    def sampler_inputs(self) -> str:
        # The query matters only where it decides which variables are taken.
        settings = self.settings
        chosen = settings.around or len(self.variables) > MOST_VARIABLES
        centre = sorted(self.query) if chosen and self.query else []
        return self._digest(float(settings.temperature), settings.around, settings.seed, centre)

    @property
    def graph_is_current(self) -> bool:
        return bool(self.start and self.start.inputs in ("", self.graph_inputs))

    @property
    def draws_are_current(self) -> bool:
        return self.draws is not None and self.trained_on == self.sampler_inputs

    def require_current(self, workspace: Workspace) -> None:
        bayesian = workspace is Workspace.BAYESIAN
        if not (self.draws if bayesian else self.start):
            raise InputError(f"There is no result from the {workspace.title()} workspace yet.")
        if not (self.draws_are_current if bayesian else self.graph_is_current):
            raise InputError(f"The {workspace.title()} workspace is out of date. Update it first.")

    def answered(self, *answers: Answer) -> "Study":
        for answer in answers:
            require_names((answer.a, answer.b), self.variables, "the study")
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        return replace(self, answers=(*self.answers, *(replace(x, time=now) for x in answers)))

    def retracted(self, answer: Answer) -> "Study":
        return replace(self, answers=tuple(x for x in self.answers if x != answer))

    def asking(self, query: Query | None) -> "Study":
        if query == self.query:
            return self
        if query:
            for name in query:
                if self.table and name in self.table.names and name not in self.variables:
                    raise InputError(f"{name} is left out: {self.table[name].left_out}.")
            query.check(self.variables, "the study")
        # A contrast or an adjustment set means nothing for another query.
        effect = EffectOptions(estimator=self.settings.effect.estimator)
        return replace(self, query=query).configured(effect=effect)

    def configured(self, **changes: Any) -> "Study":
        return replace(self, settings=replace(self.settings, **changes))

    def knowing(self, knowledge: Knowledge) -> "Study":
        knowledge.check(self.names)
        return replace(self, knowledge=knowledge)

    def with_column(self, name: str, **changes: Any) -> "Study":
        column = self.require_table()[name]
        kind, left_out = changes.get("kind", column.kind), changes.get("left_out", column.left_out)
        if kind is Kind.CATEGORICAL and not left_out and len(column.distinct) > MOST_CATEGORIES:
            raise InputError(f"{name} has over {MOST_CATEGORIES} values, too many for categories.")
        if kind is Kind.CONTINUOUS and len(column.levels) > 2:
            raise InputError(
                f'{name} holds text, such as "{column.levels[-1]}", so it is no number.'
            )
        if changes.get("kind") and len(column.distinct) == 2:
            changes["kind"] = Kind.BINARY
        study = replace(self, table=self.require_table().edited(name, **changes))
        return study if set(study.query or ()) <= set(study.variables) else study.asking(None)

    def using(self, names: Iterable[str]) -> "Study":
        return reduce(lambda study, name: study.with_column(name, left_out=""), names, self)

    def leaving_out(self, names: Iterable[str]) -> "Study":
        return reduce(lambda study, name: study.with_column(name, left_out=BY_CHOICE), names, self)

    def with_tier(self, names: Sequence[str], rank: int | None) -> "Study":
        """Put variables in a tier, counting from 0, or in none."""
        tiers = [
            replace(t, names=tuple(n for n in t.names if n not in names))
            for t in self.knowledge.tiers
        ]
        if rank is not None:
            tiers += [Tier(())] * (rank + 1 - len(tiers))
            tiers[rank] = replace(tiers[rank], names=(*tiers[rank].names, *names))
        while tiers and not tiers[-1].names:
            tiers.pop()
        return self.knowing(replace(self.knowledge, tiers=tuple(tiers)))

    def _digest(self, *settings: object) -> str:
        """Of what a result was computed from. It is saved, so it rests on plain values alone."""
        used = [(c.name, c.kind, c.transform) for c in self.table.used] if self.table else []
        known = [
            [(t.names, t.closed) for t in self.knowledge.tiers],
            self.knowledge.required,
            self.knowledge.forbidden,
        ]
        return hashlib.sha256(
            json.dumps([self.fingerprint, used, known, settings]).encode()
        ).hexdigest()
