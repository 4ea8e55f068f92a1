import pytest

from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import Source, orient
from core.knowledge.provenance import provenance
from tests.notation import answers, graph


@pytest.mark.parametrize(
    ("log", "start", "sources", "confirmed"),
    [
        ("", "learned", "data data", ""),
        ("A -> B", "learned", "expert data", "A -> B"),
        ("A before B, B before C", "learned", "data data", ""),
        ("B -/> A", "learned", "data data", ""),
        ("A -> B, B -- C", "learned", "expert implied", "A -> B, B -> C"),
        ("A ->? B", "learned", "expert data", ""),
        ("A -> B", "trusted", "expert implied", "A -> B"),
        ("", "own", "given given", ""),
        ("A before B", "own", "implied implied", "A -> B, B -> C"),
    ],
)
def test_order_and_meeks_rules_confirm_a_direction_and_never_a_link(log, start, sources, confirmed):
    chain, said = graph("A -- B, B -- C"), answers(log)
    state = orient(chain, Knowledge(), said)
    forced = [edge for edge, why in state.reasons.items() if why.source is Source.PROPAGATED]
    given = chain.edges if start == "own" else ()
    found = provenance(state.graph, said, Knowledge(), given, forced, trusted=start != "learned")
    assert [each.source for each in found.values()] == sources.split()
    assert [edge for edge, each in found.items() if each.confirmed] == [*graph(confirmed).edges]
