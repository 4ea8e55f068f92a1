"""The timeline while it is open: what it shows, and what a move on it does."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from app.methods import timeline
from app.methods.timeline import Place
from app.reporting.phrases.timeline import beside_sides, beside_stages, place_name
from app.session.results import Results, View
from app.study import Layout, Study
from core.errors import listed
from core.identification import Query
from core.interview.timing import Timing
from core.knowledge.answers import Answer, Claim
from core.knowledge.timeline import INPUT, OUTPUT

_FIRST_STAGES = 1, 2, 3
_MOST_NAMED = 3


class Entry(NamedTuple):
    name: str
    place: Place
    title: str
    description: str
    note: str
    """What is known of its order, and not shown by its place."""

    @property
    def searched(self) -> str:
        return "\n".join((self.name, self.title, self.description, self.note)).casefold()

    def text(self, described: bool) -> str:
        lines = self.title, self.description if described else "", self.note
        return "\n".join(filter(None, lines))


class Chart(NamedTuple):
    places: tuple[Place, ...]
    """From left to right."""
    entries: tuple[Entry, ...]
    draft: str
    """An offer to fill the stages from what is known already."""
    randomised: bool


class OpenTimeline:
    def __init__(self, results: Results, signed: Callable[[Answer], Answer]) -> None:
        """`signed` gives an answer the name and the confidence of whoever is answering."""
        self._results, self._sign = results, signed
        self.revising: tuple[Answer, ...] = ()
        """The answers that it was opened to revise. A move takes their place, whoever gave them."""
        self._open = self._around = False
        self._stages: set[float] = set()
        self._ranked: tuple[Query | None, list[str]] = None, []
        self._chart: tuple[object, Chart] | None = None

    @property
    def is_open(self) -> bool:
        return self._open and self._results.view == View.DETERMINISTIC

    @property
    def around(self) -> bool:
        """Whether it shows the two sides of the cause, and not the stages."""
        return self._around and self._results.study.query is not None

    def open(self, *, around: bool = True, revising: tuple[Answer, ...] = ()) -> None:
        self._open, self._around, self.revising = True, around, revising
        self._ranked, self._stages = (None, []), set()
        self._results.show(View.DETERMINISTIC)

    def close(self) -> None:
        self._open = False
        self._results.notify()

    def chart(self, *, hold_still: bool = False) -> Chart:
        """The variables are put in order of their stakes once, and never while `hold_still`."""
        study, interview = self._results.study, self._results.interview.current
        if self.around and interview and self._ranked[0] != study.query and not hold_still:
            self._ranked = study.query, timeline.by_stake(study, interview)
        said = study.log, study.knowledge, study.table, study.given, study.query
        inputs = said, self._expert, self.around, self._ranked, frozenset(self._stages)
        if not self._chart or self._chart[0] != inputs:
            self._chart = inputs, self._sides() if self.around else self._all_stages()
        return self._chart[1]

    def add_stage(self, stage: float) -> None:
        """An empty stage says nothing, so it is not logged."""
        self._stages.add(stage)

    def move(self, names: Sequence[str], place: Place) -> None:
        study, signed = self._results.study, self._signed
        revised = (old for old in self.revising if old.a in names and old in study.answers)
        study = study.withdrawing(*(old for old in revised if old.expert != self._expert))
        if isinstance(place, Timing) or (place is None and self.around):
            study = timeline.on_side(study, names, place, signed)
        else:
            study = timeline.in_stage(study, names, place, signed)
        moved = listed(map(study.label, names), _MOST_NAMED)
        self._edit(f"Move {moved} to {place_name(place)}", study)
        stuck = [e.title for e in self.chart().entries if e.name in names and e.place != place]
        if stuck:
            self._results.told.emit(
                f"The place of {listed(stuck)} follows from other answers. Revise those under "
                "History."
            )

    def randomise(self, randomised: bool) -> None:
        study = timeline.randomising(self._results.study, randomised, self._signed)
        self._results.session.edit("Say whether the cause was randomised", study)

    def adopt_draft(self) -> None:
        study = timeline.adopting(self._results.study, self._draft()[1], self._signed)
        self._edit("Fill the stages", study)

    def _edit(self, text: str, study: Study) -> None:
        """A drawing is never laid out again unasked, so a new order must ask for that."""
        if study.table is None and study.layout.automatic and study is not self._results.study:
            study = replace(study, layout=Layout())
        self._results.session.edit(text, study)

    @property
    def _signed(self) -> Answer:
        return self._sign(Answer("anything", Claim.STAGE))

    @property
    def _expert(self) -> str:
        return self._results.study.known_as(self._signed.expert)

    def _sides(self) -> Chart:
        study = self._results.study
        x, (query, ranked) = study.require_query().x, self._ranked
        order = dict.fromkeys([*(ranked if query == study.query else ()), *study.variables])
        sides = timeline.sides_of(study, self._expert)
        names = [name for name in order if name != x and name in study.variables]
        entries = self._entries(names, dict(sides), beside_sides(study, sides, self._expert))
        return Chart((Timing.EARLIER, Timing.LATER), entries, "", x in study.constraints.randomised)

    def _all_stages(self) -> Chart:
        study = self._results.study
        stages = timeline.stages_of(study, self._expert)
        used = set(stages.values()) - {INPUT, OUTPUT}
        # A stage that has been emptied stays, so that nothing moves under the pointer.
        self._stages |= used | set(() if self._stages or len(used) > 2 else _FIRST_STAGES)
        entries = self._entries(study.variables, dict(stages), beside_stages(study, self._expert))
        draft = "" if used else self._draft()[0]
        return Chart((INPUT, *sorted(self._stages), OUTPUT), entries, draft, False)

    def _entries(
        self, names: Sequence[str], places: dict[str, Place], notes: dict[str, str]
    ) -> tuple[Entry, ...]:
        study = self._results.study
        roles = dict(zip(study.query or (), (" (the cause)", " (the outcome)"), strict=False))
        titles = (study.label(name) + roles.get(name, "") for name in names)
        return tuple(
            Entry(name, places.get(name), title, study.describe(name), notes.get(name, ""))
            for name, title in zip(names, titles, strict=True)
        )

    def _draft(self) -> tuple[str, dict[str, float]]:
        """Stages to adopt: another expert's, the study's tiers, or the two sides of the cause."""
        study, own = self._results.study, timeline.stages_of(self._results.study, self._expert)
        for expert in () if own else (*study.experts, ""):
            if theirs := timeline.stages_of(study, expert):
                whose = f"{expert}'s timeline" if expert else "what was placed under no name"
                return f"Start from {whose}", theirs
        offer, ranks = "Start from the study's tiers", study.knowledge.tier_of
        if not ranks and study.query and study.query.x not in own:
            x, sides = study.query.x, timeline.sides_of(study, self._expert)
            offer = f"Start from three stages: before {study.label(x)}, itself, and after it"
            ranks = {name: 0 if side is Timing.EARLIER else 2 for name, side in sides.items()}
            ranks |= {x: 1} if ranks else {}
        free = (name for name in study.variables if name in ranks and name not in own)
        stages = {name: ranks[name] + 1.0 for name in free}
        return offer if stages else "", stages
