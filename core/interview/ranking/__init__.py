"""Which edge to ask about next, in the deterministic workspace."""

from core.interview.ranking.questions import NO_LINKS, RankedLink, Ranking, rank, rank_whole_graph

__all__ = ["NO_LINKS", "RankedLink", "Ranking", "rank", "rank_whole_graph"]
