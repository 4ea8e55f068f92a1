"""A study is a table, a starting graph, a log of answers and some queries. All else follows."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, reduce
from typing import Any

from agfn.sampling.draws import Draws
from agfn.score.evidence import MOST_VARIABLES
from app.study.parts import Analysis, Derived, Layout, Origin, Settings, Start, Workspace
from core.effects import EffectOptions
from core.effects.outcome import time_in
from core.errors import InputError, require_names
from core.features import Redundancy
from core.graph import Pair, Role
from core.identification import Query
from core.knowledge.answers import ARROWS, Answer, Claim, unknown_pairs
from core.knowledge.constraints import Knowledge, Tier
from core.knowledge.disputes import Dispute, agreed, find_disputes
from core.knowledge.log import Entry, Log, Withdrawal, standing
from core.knowledge.loops import Loop, find_loops
from core.knowledge.timeline import Timeline, by_pairs, timeline_of
from core.tables import Kind, Table
from core.tables.layout import Dialect
from core.tables.table import MAY_CONFOUND, MOST_CATEGORIES, LeftOut


@dataclass(frozen=True, eq=False)
class Study:
    """Immutable, so that undo is a list of studies and a worker can't see one half changed."""

    title: str = "Untitled"
    table: Table | None = None
    source: str = ""
    """The name of the table's file."""
    fingerprint: str = ""
    """The SHA-256 of the table's names and values."""
    dialect: Dialect = field(default_factory=Dialect)
    given: Start | None = None
    """The graph that was imported or drawn. Without one, a graph is learned."""
    knowledge: Knowledge = field(default_factory=Knowledge)
    log: Log = ()
    analyses: tuple[Analysis, ...] = ()
    query: Query | None = None
    """The cause and the outcome of the current analysis."""
    settings: Settings = field(default_factory=Settings)
    layout: Layout = field(default_factory=Layout)
    derived: Derived = field(default_factory=Derived)

    @property
    def start(self) -> Start | None:
        return self.given or self.derived.learned

    @property
    def draws(self) -> Draws | None:
        return self.derived.draws

    @property
    def has_own_graph(self) -> bool:
        """An imported or drawn graph is the user's own assumption. A learned one is a guess."""
        return self.given is not None and self.given.origin is not Origin.LEARNED

    @property
    def trusts_graph(self) -> bool:
        return self.has_own_graph or self.settings.trust_graph

    @property
    def reviews_graph(self) -> bool:
        """Whether checklists are asked: with no query, of a learned graph or one begun bare."""
        bare = self.table is None and self.given is not None and self.given.origin is Origin.DRAWN
        return not (self.query or self.settings.trust_graph) and (bare or not self.has_own_graph)

    @property
    def offers_checks(self) -> bool:
        """Whether doubtful links are pointed out. A graph in doubt gets order questions instead."""
        return self.query is not None and self.trusts_graph

    @cached_property
    def answers(self) -> tuple[Answer, ...]:
        """The answers that have not been withdrawn or replaced."""
        return standing(self.log)

    @cached_property
    def statements(self) -> tuple[Answer, ...]:
        """The same, with the timeline as the order of each pair. This is what the methods read."""
        return by_pairs(self.log, self.variables)

    @cached_property
    def timeline(self) -> Timeline:
        placed = timeline_of(self.answers)
        return {name: placed[name] for name in self.variables if name in placed}

    @cached_property
    def disputes(self) -> tuple[Dispute, ...]:
        return find_disputes(self.statements)

    @cached_property
    def agreed(self) -> tuple[Answer, ...]:
        """The undisputed answers. The deterministic workspace uses only these."""
        return agreed(self.statements, self.disputes)

    @cached_property
    def unknown_pairs(self) -> set[Pair]:
        """Those that the experts could not speak for, or dispute."""
        return unknown_pairs(self.agreed).union(*(dispute.pairs for dispute in self.disputes))

    @cached_property
    def loops(self) -> tuple[Loop, ...]:
        return tuple(find_loops(self.agreed, self.knowledge))

    @cached_property
    def loop_free(self) -> tuple[Answer, ...]:
        """The agreed answers, but for each that closes a loop."""
        closing = {loop.closing.id for loop in self.loops}
        return tuple(x for x in self.agreed if x.claim not in ARROWS or x.id not in closing)

    @cached_property
    def experts(self) -> tuple[str, ...]:
        """The names of those who have answered, the latest first."""
        names = (entry.expert for entry in reversed(self.log) if isinstance(entry, Answer))
        return tuple(dict.fromkeys(filter(None, names)))

    def known_as(self, expert: str) -> str:
        """The name as the log has it, since another way to type it must not make a new expert."""
        name = " ".join(expert.split())
        return next((each for each in self.experts if each.casefold() == name.casefold()), name)

    def as_seen_by(self, expert: str) -> Study:
        """The study without the answers that dispute this expert's."""
        theirs = (dispute for dispute in self.disputes if expert in dispute.experts)
        rivals = {x for dispute in theirs for x in dispute.answers if x.expert != expert}
        return replace(self, log=tuple(x for x in self.statements if x not in rivals))

    @cached_property
    def constraints(self) -> Knowledge:
        """The knowledge, together with the agreed answers on order and randomisation."""
        marks = self.given.roles if self.given else {}
        randomised = tuple(name for name, role in marks.items() if role is Role.RANDOMISED)
        return replace(self.knowledge, randomised=randomised).told(self.agreed)

    @cached_property
    def link_constraints(self) -> Knowledge:
        """The same with the answers on links, unless the paper's method is kept alone."""
        said = () if self.settings.trust_graph else self.loop_free
        return self.constraints.with_links(said)

    @cached_property
    def roles(self) -> dict[str, Role]:
        """The role of each variable that is randomised, unmeasured or selected on."""
        roles = dict.fromkeys(self.constraints.randomised, Role.RANDOMISED)
        if self.table:
            # Adjusting for a constant is free, so leaving one out loses nothing.
            measured = {c.name for c in self.table.columns if not c.left_out or len(c.distinct) < 2}
            roles |= dict.fromkeys(set(self.names) - measured, Role.UNMEASURED)
        marks = self.given.roles if self.given else {}
        return roles | {name: role for name, role in marks.items() if role is not Role.RANDOMISED}

    @property
    def options(self) -> EffectOptions:
        """The options of the current analysis."""
        own = (analysis.options for analysis in self.analyses if analysis.query == self.query)
        return replace(next(own, EffectOptions()), seed=self.settings.seed)

    @property
    def usable_queries(self) -> list[Query]:
        """The queries of the analyses whose cause and outcome are both still in use."""
        return [each.query for each in self.analyses if set(each.query) <= set(self.variables)]

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The graph's nodes and the columns in use."""
        nodes = self.given.graph.nodes if self.given else ()
        used = (column.name for column in self.table.used) if self.table else ()
        return tuple(dict.fromkeys([*nodes, *used]))

    @cached_property
    def answerable(self) -> tuple[str, ...]:
        """The variables, and the columns that are left out and yet may confound."""
        columns = self.table.columns if self.table else ()
        return (*self.variables, *(c.name for c in columns if c.left_out in MAY_CONFOUND))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The variables, and the columns that are left out too."""
        return tuple(dict.fromkeys([*self.variables, *self._titles]))

    @cached_property
    def _titles(self) -> dict[str, str]:
        return {column.name: column.title for column in self.table.columns} if self.table else {}

    def label(self, name: str) -> str:
        return self._titles.get(name, name)

    def describe(self, name: str) -> str:
        return self.table[name].description if self.table and name in self._titles else ""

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
    def table_inputs(self) -> str:
        return self._digest()

    @cached_property
    def graph_inputs(self) -> str:
        return self._digest(self.link_constraints, self.settings.method, self.settings.seed)

    @cached_property
    def sampler_inputs(self) -> str:
        # The query matters only where it decides which variables are taken.
        settings = self.settings
        chosen = settings.around or len(self.variables) > MOST_VARIABLES
        centre = sorted(self.query) if chosen and self.query else []
        temperature = settings.temperature and float(settings.temperature)
        return self._digest(self.certainties, temperature, settings.around, settings.seed, centre)

    @property
    def certainties(self) -> Knowledge:
        """The Bayesian workspace's hard constraints. It treats order answers as uncertain."""
        return replace(self.constraints, before=())

    @property
    def graph_is_current(self) -> bool:
        if self.given or not (learned := self.derived.learned):
            return self.given is not None
        lacks_query = self._names_query(learned.redundant)
        return self.derived.learned_from == self.graph_inputs and not lacks_query

    @property
    def draws_are_current(self) -> bool:
        if self.draws is None:
            return False
        lacks_query = self._names_query(self.draws.target.evidence.redundant)
        return self.derived.trained_on == self.sampler_inputs and not lacks_query

    def _names_query(self, set_aside: tuple[Redundancy, ...]) -> bool:
        """Whether the cause or the outcome was set aside as redundant, which relearning undoes."""
        return any(each.sources and each.name in (self.query or ()) for each in set_aside)

    def require_current(self, workspace: Workspace) -> None:
        bayesian = workspace is Workspace.BAYESIAN
        if not (self.draws if bayesian else self.start):
            raise InputError(f"There is no result from the {workspace.title()} workspace yet.")
        if not (self.draws_are_current if bayesian else self.graph_is_current):
            raise InputError(f"The {workspace.title()} workspace is out of date. Update it first.")

    def deriving(self, **results: Any) -> Study:
        if all(getattr(self.derived, name) is value for name, value in results.items()):
            return self  # A copy would have to work out all its cached properties again.
        return replace(self, derived=replace(self.derived, **results))

    def answered(self, *answers: Answer) -> Study:
        return self.recording(*(replace(answer, id="") for answer in answers))

    def recording(self, *answers: Answer) -> Study:
        """As `answered`, but an answer that comes with an id keeps it."""
        for answer in answers:
            require_names(answer.names, self.answerable, "the study")
        # To say that a column came first, or has a link, brings it into use.
        spoken = (x for x in answers if x.claim not in (Claim.UNKNOWN, Claim.MUTUAL))
        ends = {n for x in spoken for n in ((x.a,) if x.claim is Claim.BEFORE else x.names)}
        study = self.using(ends - set(self.variables))
        return study._logging([replace(x, expert=self.known_as(x.expert)) for x in answers])

    def withdrawing(self, *answers: Answer) -> Study:
        return self._logging([Withdrawal(answer.id) for answer in answers])

    def asking(self, query: Query | None) -> Study:
        """Make this the current analysis, adding it to the list if it is new."""
        if query == self.query:
            return self
        if query:
            for name in query:
                if self.table and name in self.table.names and name not in self.variables:
                    raise InputError(f"{name} is left out: {self.table[name].left_out}.")
            query.check(self.variables, "the study")
        if query is None or query in [each.query for each in self.analyses]:
            return replace(self, query=query)
        new = Analysis(query, EffectOptions(estimator=self.options.estimator))
        return replace(self, analyses=(*self.analyses, new), query=query)

    def asking_instead(self, query: Query | None) -> Study:
        """As `asking`, but the current analysis is removed from the list."""
        study = self.asking(query)
        return study.without_analysis(self.query) if self.query and self.query != query else study

    def without_analysis(self, query: Query) -> Study:
        """If it was the current analysis, the first of the others takes its place."""
        kept = tuple(each for each in self.analyses if each.query != query)
        if len(kept) == len(self.analyses):
            raise InputError(f"The study has no analysis of the effect of {query.x} on {query.y}.")
        study = replace(self, analyses=kept)._with_times_left_out()
        return (
            study.asking(next(iter(study.usable_queries), None)) if query == self.query else study
        )

    def with_options(self, options: EffectOptions) -> Study:
        """Set the current analysis's options. The seed is kept in the study's settings instead."""
        columns = options.by, *options.reserved
        require_names(filter(None, columns), self.names, "the study")
        require_names(options.through, self.names, "the study")
        if taken := {*self.require_query(), *(options.adjust or ())} & {*options.through}:
            raise InputError(
                f"The effect can't be split through {taken.pop()}: a mediator is not the cause, "
                "the outcome or something to adjust for."
            )
        edited = Analysis(self.require_query(), replace(options, seed=0))
        analyses = (edited if each.query == self.query else each for each in self.analyses)
        return replace(self, analyses=tuple(analyses))._with_times_left_out()

    def _with_times_left_out(self) -> Study:
        """The time of an event is one variable with its status, while an analysis has it."""
        table, times = self.table, {time_in(each.options.outcome) for each in self.analyses}
        for column in table.columns if table else ():
            if table and (column.name in times) != (column.left_out is LeftOut.FOLLOW_UP):
                reason = LeftOut.FOLLOW_UP if column.name in times else LeftOut.NO
                table = table.edited(column.name, left_out=reason)
        return replace(self, table=table)

    def configured(self, **changes: Any) -> Study:
        return replace(self, settings=replace(self.settings, **changes))

    def knowing(self, knowledge: Knowledge) -> Study:
        knowledge.check(self.names)
        return replace(self, knowledge=knowledge)

    def with_column(self, name: str, **changes: Any) -> Study:
        column = self.require_table()[name]
        kind, left_out = changes.get("kind", column.kind), changes.get("left_out", column.left_out)
        if not left_out and changes.get("kind") is not Kind.CATEGORICAL:
            column.require_unambiguous()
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

    def labelling(self, name: str, value: float, text: str) -> Study:
        """Label one value of a column. An empty `text` removes the label."""
        labels = dict(self.require_table()[name].value_labels) | {value: text}
        return self.with_column(name, value_labels=tuple(x for x in labels.items() if x[1]))

    def using(self, names: Iterable[str]) -> Study:
        return reduce(lambda study, name: study.with_column(name, left_out=LeftOut.NO), names, self)

    def leaving_out(self, names: Iterable[str]) -> Study:
        return reduce(
            lambda study, name: study.with_column(name, left_out=LeftOut.BY_CHOICE), names, self
        )

    def with_tier(self, names: Sequence[str], rank: int | None) -> Study:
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

    def _logging(self, entries: Sequence[Entry]) -> Study:
        if not entries:
            return self
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        stamped = (replace(entry, time=now, id=entry.id or uuid.uuid4().hex) for entry in entries)
        return replace(self, log=(*self.log, *stamped))

    def _digest(self, *settings: object) -> str:
        """A hash of the table as it is used and of `settings`, to tell when a result is stale."""
        columns = self.table.used if self.table else ()
        used = [(c.name, c.kind, c.ordered, c.levels, c.transform) for c in columns]
        return hashlib.sha256(repr([self.fingerprint, used, settings]).encode()).hexdigest()
