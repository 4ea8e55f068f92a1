"""Which edge to ask about next, in the deterministic workspace."""

from core.interview.ranking.questions import Question, Ranking, rank, rank_whole_graph

__all__ = ["Question", "Ranking", "rank", "rank_whole_graph"]
