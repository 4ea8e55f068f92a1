"""Which edge to ask about next, in the deterministic workspace."""

from core.interview.ranking.questions import RankedLink, Ranking, rank, rank_whole_graph

__all__ = ["RankedLink", "Ranking", "rank", "rank_whole_graph"]
