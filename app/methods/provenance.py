"""The source of each edge that a workspace shows."""

from collections.abc import Mapping

from app.study import Study
from core.graph import Edge, Graph
from core.knowledge.orientation import Reason, Source
from core.knowledge.provenance import Provenance, provenance


def edge_sources(
    study: Study, graph: Graph, reasons: Mapping[Edge, Reason] | None = None
) -> dict[Edge, Provenance]:
    """Pass the `reasons` of the deterministic graph. The Bayesian summary has none."""
    given = study.given.graph.edges if study.given and study.has_own_graph else ()
    rules = Source.PROPAGATED, Source.ORDER
    forced = {edge for edge, reason in (reasons or {}).items() if reason.source in rules}
    trusted = study.trusts_graph and reasons is not None
    return provenance(graph, study.agreed, study.constraints, given, forced, trusted=trusted)
