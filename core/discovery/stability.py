"""How often each edge survives resampling the rows, and which doubts bear on a query."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from core.design import Moments, correlation
from core.design.covariance import fit_normal
from core.design.moments import design
from core.discovery.learning import require_learnable, search
from core.graph import Edge, Graph, Mark, Pair
from core.graph.equivalence import cpdag
from core.identification import Query, possible_adjustments
from core.knowledge.answers import Answer, Claim
from core.knowledge.constraints import Knowledge
from core.knowledge.orientation import Conflict, Source, orient
from core.progress import Progress, silent
from core.tables import Table

RIVAL_SHARE = 0.25
"""A different reading of a pair is worth a check if so many resamples prefer it."""


def stability(
    table: Table, knowledge: Knowledge, seed: int = 0, progress: Progress = silent
) -> dict[Edge, float]:
    """For each edge ever found by the default search, the share of resamples that have it."""
    require_learnable(table)
    data, features = Moments.of(table), design(table.used, ())[1]
    whole = fit_normal(features)
    resamples = 100 if len(data.names) <= 30 and data.rows <= 100_000 else 30

    def once(rng: np.random.Generator) -> Graph:
        # Smooth weights never drop a row, so a rare category can't vanish from a resample.
        fit = fit_normal(features, rng.exponential(size=data.rows), whole)
        moments = replace(data, correlation=correlation(fit.covariance))
        return orient(cpdag(search(table, moments, knowledge, rng, 3)), knowledge).graph

    counts: Counter[Edge] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, graph in enumerate(pool.map(once, np.random.default_rng(seed).spawn(resamples))):
            counts.update(graph.edges)
            progress("Checking how stable each edge is", done / resamples)
    return {edge: count / resamples for edge, count in counts.items()}


@dataclass(frozen=True)
class Check:
    """A pair that could well be otherwise, in a way that changes what must be adjusted for."""

    pair: Pair
    rival: Answer
    share: float | None
    """Of the resamples that prefer the rival. None where the present arrow is only a guess."""


def checks(
    start: Graph,
    knowledge: Knowledge,
    log: tuple[Answer, ...],
    query: Query,
    shares: dict[Edge, float],
) -> list[Check]:
    """Fragile arrows and missing edges that bear on the query, most doubtful first."""
    state = orient(start, knowledge, log)
    present = {edge.pair: edge for edge in state.graph.marked(Mark.DIRECTED, Mark.UNDIRECTED)}
    rivals = [
        Check(edge.pair, Answer(edge.b, Claim.CAUSES, edge.a), None)
        for edge, reason in state.reasons.items()
        if reason.source is Source.GUESS
    ]
    linked: dict[Pair, float] = dict.fromkeys(present, 0.0)
    for edge, share in shares.items():
        linked[edge.pair] = linked.get(edge.pair, 0) + share
        now = present.get(edge.pair)
        if edge != now and (now is None or now.mark is Mark.DIRECTED):
            claim = Claim.CAUSES if edge.mark is Mark.DIRECTED else Claim.LINKED
            a, b = (now.b, now.a) if now else (edge.a, edge.b)
            rivals.append(Check(edge.pair, Answer(a, Claim.CAUSES if now else claim, b), share))
    if shares:
        rivals += [Check(ab, Answer(ab[0], Claim.NONE, ab[1]), 1 - linked[ab]) for ab in present]

    def adjustments(graph: Graph) -> set[object]:
        return set(islice(possible_adjustments(graph, query), 16))

    settled, before = {answer.pair for answer in log}, adjustments(state.graph)
    found: dict[Pair, Check] = {}
    for check in sorted(rivals, key=lambda check: -(1 if check.share is None else check.share)):
        likely = check.share is None or check.share >= RIVAL_SHARE
        if likely and check.pair not in settled and check.pair not in found:
            with suppress(Conflict):
                if adjustments(orient(start, knowledge, (*log, check.rival)).graph) != before:
                    found[check.pair] = check
    return list(found.values())
