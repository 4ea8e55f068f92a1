"""The interview on a learned graph, which is only a guess.

It goes on until the estimate rests on nothing but what people have vouched for.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from core.graph import Diagram, Mark, Pair, Role, pair
from core.identification import Query, Verdict, flaw
from core.identification.estimand import BackDoor, Basis, NoEffect
from core.identification.obstacles import Forbidden, NotMeasured
from core.interview.interview import Interview, on_trust
from core.interview.questions import Kind, Question
from core.interview.ranking import NO_LINKS
from core.interview.screening import Regression
from core.interview.stakes import Stakes, weigh
from core.interview.timing import Timing, guessed_later
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import Orientation, orient


@dataclass(frozen=True, eq=False)
class Testimony:
    """What a learned graph is checked against."""

    timing: Mapping[str, Timing]
    unknown: Collection[Pair]
    """The pairs that the expert could not speak for."""
    regression: Regression | None
    """None without a table, or with one that allows no comparison."""
    collinear: Collection[set[str]] = ()
    """Groups of columns in which the others determine one exactly."""

    def suspects(self, query: Query) -> set[str]:
        """Those that determine X or Y. One must be later, and the graph can't tell which."""
        others = (group - set(query) for group in self.collinear if group & set(query))
        unexplained = (g for g in others if Timing.LATER not in map(self.timing.get, g))
        return set().union(*unexplained)


def in_doubt(
    state: Orientation,
    diagram: Diagram,
    query: Query,
    own: BackDoor | None,
    seconds: float,
    testimony: Testimony,
) -> Interview:
    """The paper's questions first, and then the timing of whatever the estimate depends on."""
    timing, randomised = testimony.timing, diagram.role(query.x) is Role.RANDOMISED
    timing = {query.y: Timing.LATER, **timing} if randomised else timing
    if timing.get(query.y) is Timing.EARLIER:
        none = (NoEffect(),)
        return Interview(
            state, NO_LINKS, (), query, Verdict(none), none,
            estimable=True, settled=True, trusted=False, timing=timing,
        )  # fmt: skip

    hidden = has_hidden_causes(diagram)
    diagram = _with_effect(diagram, query) if hidden else diagram
    interview = replace(
        on_trust(state, diagram, query, None, seconds), trusted=False, timing=timing
    )
    verdict = interview.verdict
    if own:
        interview = _with_own_set(interview, diagram, own, hidden)
    elif verdict and verdict.zero:  # A missing link is no proof of a missing effect.
        parents = tuple(name for name in verdict.parents if name != query.y)
        verdict = replace(verdict, estimands=(BackDoor(parents, Basis.PARENTS),))
        interview = replace(interview, verdict=verdict, estimands=verdict.estimands)
    if own is None and testimony.regression:
        later = guessed_later(diagram.causal_graph, query) | testimony.suspects(query)
        # Nothing causes a randomised X, so any variable is safe to leave out.
        safe = dict.fromkeys(testimony.regression.blocks if randomised else (), Timing.LATER)
        required = interview.estimands[0].uses if hidden and interview.estimable else ()
        stakes = weigh(testimony.regression, {**safe, **timing}, later, required)
        interview = _with_stakes(interview, diagram, query, stakes, hidden)
    return _with_order_questions(interview, query, testimony, checked=bool(own))


def vetting_instrument(
    interview: Interview, testimony: Testimony, beside: Mapping[str, Timing]
) -> Interview:
    """An instrument can be confounded too. So ask what came before it, where that matters.

    `beside` is the timing that has been said, with the instrument in the place of the cause.
    """
    query, instrument, regression = interview.query, interview.instrument, testimony.regression
    assert query is not None and instrument is not None
    if not (regression and instrument.node in regression.blocks):
        return interview
    graph, reduced = interview.state.graph, Query(instrument.node, query.y)
    later = guessed_later(graph, query) | guessed_later(graph, reduced) | testimony.suspects(query)
    # What was said to be earlier is among the covariates, unless there is a reason against it.
    vouched = {
        name: Timing.EARLIER if name in instrument.given else Timing.LATER
        for name in (*interview.timing, *beside)
    }
    regression = regression.reduced_form(instrument.node, instrument.given)
    stakes = weigh(regression, vouched, later, instrument.given)
    if stakes is None:
        return interview
    vetted = replace(interview, stakes=stakes, estimands=(instrument.also_given(stakes.adjust),))
    return _with_order_questions(vetted, reduced, testimony, checked=False)


def has_hidden_causes(diagram: Diagram) -> bool:
    return bool(
        diagram.graph.marked(Mark.BIDIRECTED) or diagram.having(Role.UNMEASURED, Role.SELECTED)
    )


def _with_effect(diagram: Diagram, query: Query) -> Diagram:
    """With an arrow from X to Y, which the data may have missed or turned round."""
    graph = diagram.causal_graph
    arrow = Answer(query.x, Claim.CAUSES, query.y)
    state = orient(graph, Knowledge(), [arrow], graph.marked(Mark.DIRECTED))
    return replace(diagram, graph=state.graph)


def _with_own_set(interview: Interview, diagram: Diagram, own: BackDoor, hidden: bool) -> Interview:
    """The analyst's word counts for more than any learned link, but not than the expert's."""
    assert interview.query is not None and interview.verdict is not None
    effects = [
        name
        for name in own.adjust
        if name in interview.query or interview.timing.get(name) is Timing.LATER
    ]
    absent = [name for name in own.adjust if diagram.role(name) is Role.UNMEASURED]
    unasked = replace(interview, ranking=NO_LINKS, questions=(), unanswered=())
    refused = replace(unasked, estimands=(), estimable=False)
    if effects:
        return replace(refused, flaw=Forbidden(tuple(effects)))
    if absent:
        return replace(refused, flaw=NotMeasured(tuple(absent)))
    routes = interview.verdict.estimands
    some_set_works = interview.verdict.blocking_paths or any(
        isinstance(r, BackDoor) for r in routes
    )
    if hidden and not some_set_works:
        return replace(refused, flaw=flaw(diagram, interview.query, own.adjust))
    verdict = replace(interview.verdict, estimands=(own,), blocking_paths=())
    return replace(unasked, verdict=verdict, estimands=(own,), estimable=True)


def _with_stakes(
    interview: Interview, diagram: Diagram, query: Query, stakes: Stakes | None, hidden: bool
) -> Interview:
    """With the likeliest set, and beside it the one that the largest stake could turn it into."""
    verdict = interview.verdict
    assert verdict is not None
    if stakes is None:  # The earlier variables fix X, which the estimator will explain.
        earlier = (n for n, timing in interview.timing.items() if timing is Timing.EARLIER)
        return replace(interview, estimands=(BackDoor(tuple(earlier), Basis.EARLIER),))
    if hidden:
        if not (interview.estimable and isinstance(valid := interview.estimands[0], BackDoor)):
            return interview
        likeliest = _widened(diagram, query, valid, stakes.adjust)
        return replace(interview, stakes=stakes, estimands=(likeliest,))
    sets = [stakes.adjust]
    for stake in stakes.open[:1]:
        others = tuple(name for name in stakes.adjust if name != stake.variable)
        sets.append(others if stake.variable in stakes.adjust else (*others, stake.variable))
    randomised = diagram.role(query.x) is Role.RANDOMISED
    return replace(
        interview,
        stakes=stakes,
        estimands=tuple(
            BackDoor(names, Basis.RANDOMISED if randomised else Basis.EARLIER) for names in sets
        ),
        estimable=all(path[1] == query.y for path in verdict.blocking_paths),
    )


def _widened(diagram: Diagram, query: Query, valid: BackDoor, earlier: tuple[str, ...]) -> BackDoor:
    """With each earlier variable that the adjustment criterion allows too."""
    for name in earlier:
        wider = BackDoor((*valid.adjust, name), Basis.EARLIER)
        if name in diagram.graph.index and name not in valid.adjust:
            valid = valid if flaw(diagram, query, wider.adjust) else wider
    return valid


def _with_order_questions(
    interview: Interview, query: Query, testimony: Testimony, *, checked: bool
) -> Interview:
    """`checked` says that the set needs no table to vouch for it."""
    stakes = interview.stakes.open if interview.stakes else ()
    wanted = [Question(Kind.ORDER, (query.y, query.x))] if interview.may_be_zero else []
    wanted += [Question(Kind.ORDER, (stake.variable, query.x), stake) for stake in stakes]
    links = {question.pair for question in interview.questions}
    askable = [q for q in wanted if pair(*q.pair) not in {*links, *testimony.unknown}]
    unanswered = [q for q in wanted if pair(*q.pair) in testimony.unknown]

    at_stake = {pair(*question.pair): question.stake for question in wanted}
    questions = (*(replace(q, stake=at_stake.get(q.pair)) for q in interview.questions), *askable)
    grounded = bool(interview.estimands) and (checked or testimony.regression is not None)
    # A link that nobody could orient is no obstacle once its timing is known not to matter.
    passable = interview.estimable or interview.stakes is not None
    settled = grounded and passable and not questions and not unanswered
    return replace(
        interview,
        questions=questions,
        unanswered=tuple(unanswered) if interview.stakes else (*interview.unanswered, *unanswered),
        settled=settled,
        estimable=interview.estimable or settled,
    )
