"""What the split of an effect rests on, beyond all that the total effect does.

By VanderWeele's list: nothing unmeasured confounds the cause and a mediator, or a mediator and the
outcome. And nothing that follows from the cause confounds a mediator and the outcome.
"""

from collections.abc import Iterator
from dataclasses import replace

from core.graph import Mark, Role, pair
from core.graph.bits import reach, union
from core.graph.projection import project
from core.graph.separation import Admg
from core.identification.estimand import BackDoor, NoEffect
from core.identification.orientations import oriented
from core.interview.assumptions import Assumption, Assumptions, SplitCondition, SplitHolds, State
from core.interview.interview import Interview
from core.interview.order import setting_aside, unsorted
from core.interview.questions import ConfoundingQuestion, LinkQuestion, OrderQuestion, Question
from core.interview.testimony import Testimony
from core.interview.timing import Timing, guessed_later
from core.knowledge.answers import Claim


def with_mediation(interview: Interview, testimony: Testimony) -> Interview:
    """With those assumptions, and a set that also holds what confounds mediators and outcome."""
    through, estimand = testimony.options.through, interview.estimand
    if not through or estimand is None or isinstance(estimand, NoEffect):
        return interview
    split = _Split(testimony)
    if not isinstance(estimand, BackDoor):
        found = [split.resting(SplitCondition.ADJUSTMENT, (), State.DISPUTED)]
    elif interview.trusted:
        estimand, found = split.by_the_graph(estimand)
    else:
        estimand, found = split.by_order(estimand)
    # To name a mediator overrules an answer on its order, which must then be put right.
    disputed = Assumptions(each for each in found if each.state is State.DISPUTED)
    barred = any(x.condition is not SplitCondition.ORDER for x in disputed.premises(SplitHolds))
    asked = interview.assumptions.questions
    found = [each for each in found if each.question not in asked]
    first, *others = interview.estimands
    return replace(
        interview,
        assumptions=Assumptions(
            sorted([*interview.assumptions, *found], key=lambda x: not x.unmet)
        ),
        estimands=(first._replace(estimand=estimand), *others),
        through=() if barred else through,
    )


class _Split:
    def __init__(self, testimony: Testimony) -> None:
        self._testimony, self._through = testimony, testimony.options.through
        self._x, self._y = testimony.query
        self._graph, self._free = testimony.diagram.causal_graph, testimony.options.adjust is None
        self._mediators = [name for name in self._through if name in self._graph.index]

    def resting(
        self,
        condition: SplitCondition,
        names: tuple[str, ...],
        state: State,
        question: Question | None = None,
    ) -> Assumption:
        premise = SplitHolds(condition, self._testimony.query, self._through, names)
        unknown = bool(question and pair(*question.names) in self._testimony.unknown)
        return Assumption(premise, state, question, unknown)

    def by_the_graph(self, estimand: BackDoor) -> tuple[BackDoor, list[Assumption]]:
        """If any set will do, then the ancestors of X, M and Y that X does not cause will."""
        diagram, graph = self._testimony.diagram, oriented(self._graph)
        found = list(self._unconfounded(State.UNKNOWABLE))
        lines = (
            e.pair for e in self._graph.marked(Mark.UNDIRECTED) if {*e.pair} & {*self._through}
        )
        if open_ := next(lines, None):
            question = LinkQuestion(open_)
            return estimand, [
                self.resting(SplitCondition.GRAPH, open_, State.OPEN, question),
                *found,
            ]
        ends, later = graph.bits([*self._mediators, self._y]), graph.descendants(self._x)
        usable = diagram.measured & ~later & ~ends
        own = graph.bits(name for name in estimand.adjust if name in graph.index)
        wider = union(ends, graph.parents), reach(ends, graph.parents)
        for adjust in [own | more & usable for more in wider] if self._free else [own]:
            if self._separates(Admg.of(graph), adjust | diagram.selected):
                names = dict.fromkeys([*estimand.adjust, *graph.names(adjust)])
                return estimand.with_covariates(names), [*found, self._no_side_path()]
        if Assumptions(found).settled:
            found.append(self.resting(SplitCondition.GRAPH, (), State.DISPUTED))
        return estimand, found

    def by_order(self, estimand: BackDoor) -> tuple[BackDoor, list[Assumption]]:
        """Any path that confounds a mediator starts at one of its neighbours, so each is placed."""
        testimony, graph = self._testimony, self._graph
        found = [*self._in_between(), *self._unconfounded(State.OPEN)]
        later, added = guessed_later(graph, testimony.query), []
        settled = {*estimand.adjust, *self._through}
        after_y = {
            n for n, when in testimony.timing_beside(self._y).items() if when is Timing.LATER
        }
        for mediator in self._mediators:
            beside = testimony.timing_beside(mediator)
            for name in graph.names(graph.adjacent[graph.index[mediator]]):
                if name in settled | after_y or name not in testimony.candidates:
                    continue
                if (when := testimony.timing.get(name)) is Timing.LATER:
                    found += self._side_path(name, mediator, beside.get(name))
                elif self._free and not when and beside.get(name) is not Timing.LATER:
                    found += setting_aside([unsorted(name, self._x)], testimony.unknown)
                    added += [] if name in later else [name]
        adjust = dict.fromkeys([*estimand.adjust, *added])
        return estimand.with_covariates(adjust), [*dict.fromkeys(found), self._no_side_path()]

    def _separates(self, graph: Admg, given: int) -> bool:
        """Whether no back door is left open from X to M or Y, or from M to Y."""
        bits = self._graph.bits
        x, mediators, y = bits([self._x]), bits(self._mediators), bits([self._y])
        first = graph.without_arrows(x, -1).connected(x, given) & (mediators | y)
        return not (
            first or graph.without_arrows(mediators, -1).connected(mediators, given | x) & y
        )

    def _unconfounded(self, unless_said: State) -> Iterator[Assumption]:
        testimony, graph = self._testimony, oriented(self._graph)
        hidden = project(graph, graph.names(testimony.diagram.having(Role.UNMEASURED)))
        named = {edge.pair for edge in hidden.marked(Mark.BIDIRECTED)}
        denied = {x.pair for x in testimony.answers if x.claim is Claim.UNCONFOUNDED}
        causes = [] if testimony.is_randomised(self._x) else [(self._x, m) for m in self._through]
        for ends in (*((m, self._y) for m in self._through), *causes):
            if pair(*ends) in named:
                yield self.resting(SplitCondition.UNCONFOUNDED, ends, State.DISPUTED)
            else:
                state = State.MET if pair(*ends) in denied else unless_said
                question = ConfoundingQuestion(*ends)
                yield self.resting(SplitCondition.UNCONFOUNDED, ends, state, question)

    def _in_between(self) -> Iterator[Assumption]:
        """Against what was said."""
        for name in self._through:
            for early, late in (self._x, name), (name, self._y):
                if self._testimony.timing_beside(early).get(late) is Timing.EARLIER:
                    question = OrderQuestion(late, early)
                    yield self.resting(
                        SplitCondition.ORDER, (late, early), State.DISPUTED, question
                    )

    def _side_path(self, name: str, mediator: str, timing: Timing | None) -> Iterator[Assumption]:
        """For a variable that follows from X, with its `timing` beside the mediator."""
        testimony, graph, y = self._testimony, self._graph, self._y
        said = testimony.links.get(pair(name, y))
        denied = said is Claim.NONE or any(
            (x.a, x.claim, x.b) == (name, Claim.CANNOT_CAUSE, y) for x in testimony.answers
        )
        # With no arrow of its own into Y, it may still get there past the mediators.
        onward = reach(graph.bits([name]), graph.children, ~graph.bits(self._mediators))
        if timing is Timing.LATER or (denied and not onward & graph.bits([y])):
            return
        names = name, mediator
        if timing and (denied or said not in (None, Claim.UNKNOWN)):
            yield self.resting(SplitCondition.NO_SIDE_PATH, names, State.DISPUTED)
        else:
            question = LinkQuestion(pair(name, y)) if timing else OrderQuestion(*names)
            yield self.resting(SplitCondition.NO_SIDE_PATH, names, State.OPEN, question)

    def _no_side_path(self) -> Assumption:
        return self.resting(SplitCondition.NO_SIDE_PATH, (), State.UNKNOWABLE)
