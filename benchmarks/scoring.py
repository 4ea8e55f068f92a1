"""Uncached scoring, on one core, beside `fitAncestralGraph` of R's ggm."""

import time
from collections.abc import Iterator

import numpy as np

from agfn.score.bic import Fitter, fit_all
from agfn.score.evidence import gather
from agfn.space import is_ancestral_at, set_relation, to_matrices
from benchmarks.harness import has_r_package, print_table, run_r
from benchmarks.sampler import simulated


def random_ancestral(size: int, edges: int, rng: np.random.Generator) -> np.ndarray:
    """Packed. Marks are drawn evenly from `->`, `<-` and `<->` until the graph is ancestral."""
    pairs = np.argwhere(np.tri(size, k=-1))
    while True:
        graph = np.zeros((3, size), np.int64)
        for a, b in rng.permutation(pairs)[:edges]:
            set_relation(graph, a, b, rng.integers(1, 4))
        if is_ancestral_at(graph, (1 << size) - 1):
            return graph


def ggm(graphs: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, float]:
    """Deviances, and the processor seconds that the fits alone took."""
    arrows, hidden = to_matrices(graphs)
    size = len(covariance)

    def vector(values: np.ndarray) -> str:
        return "c(" + ",\n".join(map(str, values.ravel())) + ")"

    *found, seconds = run_r(f"""suppressMessages(library(ggm))
        names <- paste0("V", 1:{size})
        S <- matrix({vector(covariance)}, {size}, dimnames=list(names, names))
        codes <- {vector((arrows + 100 * hidden).swapaxes(1, 2))}
        all <- array(codes, c({size}, {size}, {len(graphs)}), list(names, names, NULL))
        fit <- function(k) fitAncestralGraph(all[,,k], S, 500)$dev
        took <- system.time(d <- sapply(1:{len(graphs)}, fit))
        cat(d, took[["user.self"]])""").split()
    return np.array(found, float), float(seconds)


def rates(count: int) -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for size in 5, 10, 20:
        evidence = gather(simulated(size, 400)[1])
        covariance = evidence.covariance
        graphs = np.array([random_ancestral(size, size, rng) for _ in range(count)])
        costs = np.zeros(count)
        fit_all(graphs[:1], Fitter.of(evidence, slots=1), np.zeros(1))
        # With one slot, the caches hold only what was just fitted.
        start = time.process_time()
        fit_all(graphs, Fitter.of(evidence, slots=1), costs)
        took = time.process_time() - start
        theirs, their_time = ggm(graphs[: count // 20], covariance)
        ours = 500 * (costs[: len(theirs)] - np.linalg.slogdet(covariance)[1])
        rate, their_rate = count / took, len(theirs) / their_time
        yield [
            size,
            rate,
            their_rate,
            rate / their_rate,
            f"{np.mean(abs(ours - theirs) < 0.01):.0%}",
        ]


def run(quick: bool) -> None:
    if not has_r_package("ggm"):
        print("Skipped: this needs R and its ggm package.")
        return
    header = ["variables", "graphs a second", "ggm's", "ratio", "deviances within 0.01"]
    print_table(
        "Random ancestral graphs, one edge a variable", header, rates(200 if quick else 2000)
    )
