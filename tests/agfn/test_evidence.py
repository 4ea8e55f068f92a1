"""Categories, gaps, bends and experiments in the Bayesian method's score."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.training import trained
from agfn.score.bic import edge_penalties, score_graph, scores
from agfn.score.evidence import gather, plain_evidence
from agfn.space import totals_by_relation
from agfn.target import Target
from core.errors import InputError
from core.knowledge.constraints import Knowledge
from core.tables import Column, Kind, Table
from tests.notation import graph
from tests.posteriors import every_graph

ROWS = 600


def category(name, latent, cuts=(-0.5, 0.5), **fields):
    return Column(name, 1.0 * np.digitize(latent, cuts), Kind.CATEGORICAL, **fields)


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


def twice_likelihood(blocks, inputs, spouses):
    """By general optimisation on the rows. The errors of spouses, and of a block, may covary."""
    names = list(blocks)
    owner = np.repeat(names, [len(blocks[name]) for name in names])
    free = np.tril([[a == b or {a, b} in spouses for b in owner] for a in owner])
    responses = np.vstack(list(blocks.values()))
    designs = [np.vstack([np.ones(ROWS), *inputs.get(name, ())]) for name in owner]
    ends = np.cumsum([len(design) for design in designs])

    def cost(parameters):
        *slopes, entries = np.split(parameters, ends)
        errors = responses - [s @ design for s, design in zip(slopes, designs, strict=True)]
        covariance = np.zeros(free.shape)
        covariance[free] = entries
        covariance += np.tril(covariance, -1).T
        if np.linalg.eigvalsh(covariance)[0] <= 0:
            return 1e3
        misfit = np.trace(np.linalg.solve(covariance, errors @ errors.T / ROWS))
        return np.linalg.slogdet(2 * math.pi * covariance)[1] + misfit

    start = np.r_[np.zeros(ends[-1]), np.diag((responses**2).mean(axis=1))[free]]
    return -ROWS * minimize(cost, start, method="SLSQP", options={"ftol": 1e-10}).fun


def test_the_score_with_categories_matches_an_independent_fit():
    a, b, c, d, hidden = noise(5)
    columns = (
        category("a", a),
        category("b", abs(a) + hidden + b - 1),
        Column("c", c + hidden + d),
        Column("d", 5.0 * (d > 0) + 3, Kind.BINARY),
    )
    blocks = {
        "a": [columns[0].values == level for level in (0, 1)],
        "b": [columns[1].values == level for level in (0, 2)],
        "c": [columns[2].values],
        "d": [d > 0],
    }
    expected = twice_likelihood(blocks, {"b": blocks["a"], "c": blocks["d"]}, [{"b", "c"}])
    coefficients = 2 * 2 + 2 + 1
    expected -= coefficients * math.log(ROWS) + 3 * 2 * math.log(4)
    score, _ = score_graph(graph("a -> b, b <-> c, d -> c"), plain_evidence(Table(columns)))
    assert score == pytest.approx(expected, abs=0.02)


def test_the_belief_with_categories_gaps_and_a_bend_matches_enumeration():
    a, b, c, d = noise(4, seed=1)
    group = category("group", a)
    b += 0.5 * (group.values == 1)
    c += 0.5 * (group.values == 0) + 0.2 * b
    d = np.where(np.arange(ROWS) % 4, d + 0.8 * abs(b) + 0.15 * c, np.nan)
    evidence = gather(Table((group, Column("b", b), Column("c", c), Column("d", d))))
    assert evidence.layout.widths[0] == 2 and evidence.terms.any()

    graphs = every_graph(4)
    halved = scores(graphs, evidence) / 2
    exact = totals_by_relation(graphs, np.exp(halved - np.logaddexp.reduce(halved)))
    plan = Plan(recipe=Recipe.CHAINS, cores=2)
    draws = trained(Target.of(evidence, Knowledge()), plan)
    pairs = np.triu_indices(4, 1)
    np.testing.assert_allclose(draws.shares[pairs], exact[pairs], atol=0.03)


def test_a_category_pays_for_as_many_parameters_as_it_needs():
    a, b, x, y, z = noise(5)
    steady, varied = category("steady", a, (-1, -0.3, 0.3, 1), ordered=True), category("varied", b)
    columns = (
        steady,
        varied,
        Column("x", x + steady.values),
        Column("y", y + (varied.values == 0)),
        Column("z", z + (varied.values == 1)),
    )
    evidence = gather(Table(columns))
    assert evidence.layout.widths.tolist() == [1, 2, 1, 1, 1]
    penalties = edge_penalties(evidence, ROWS)
    assert penalties[1, 3] - penalties[0, 2] == pytest.approx(math.log(ROWS))


def test_a_bend_that_no_line_shows_is_evidence_for_its_link():
    a, b, c = noise(3)
    evidence = gather(Table.of({"a": a, "b": 2 * abs(a) + b, "c": c}))
    linked, apart = (score_graph(graph(edges), evidence)[0] for edges in ("a -> b", ""))
    assert linked > apart + 300


def test_gaps_cost_no_rows_and_count_for_no_more_than_was_seen():
    a, b, c = noise(3)
    full = Table.of({"a": a, "b": a + b, "c": 0.3 * a + c})
    half = full.edited("c", values=np.where(np.arange(ROWS) % 2, full["c"].values, np.nan))

    def support(table, edges, without):
        evidence = gather(table)
        return score_graph(graph(edges), evidence)[0] - score_graph(graph(without), evidence)[0]

    seen = Table(tuple(replace(column, values=column.values[1::2]) for column in full.columns))
    assert gather(half).rows == pytest.approx(ROWS * 2 / 3, rel=0.05)
    assert support(half, "a -> b", "") > 1.2 * support(seen, "a -> b", "")
    assert 0 < support(half, "a -> c", "") < support(full, "a -> c", "")


def test_how_randomised_columns_depend_on_each_other_is_no_misfit():
    arm = np.random.default_rng(0).integers(3, size=ROWS)
    doses = (Column(name, 1.0 * (arm == k), Kind.BINARY) for k, name in enumerate("pq"))
    table = Table((*doses, Column("y", arm + noise(1)[0])))
    evidence = gather(table, randomised=("p", "q"))
    assert score_graph(graph("p -> y, q -> y"), evidence)[1] == pytest.approx(0, abs=1e-6)


def test_a_copy_is_left_out_unless_a_graph_to_score_has_it():
    a, b = noise(2)
    table = Table.of({"a": a, "b": b, "twice": 2 * a})
    assert gather(table).nodes == ("a", "b")
    assert gather(table, spare=["twice"]).nodes == ("b", "twice")
    with pytest.raises(InputError, match="twice follows from a"):
        plain_evidence(table, ["a", "twice"])


def test_categories_that_share_a_level_leave_every_graph_a_score():
    *latents, skipped = noise(5)
    columns = [category(name, each, (0,)) for name, each in zip("ABCD", latents, strict=True)]
    columns = [replace(each, values=np.where(skipped > 0, 2, each.values)) for each in columns]
    evidence = gather(Table(tuple(columns)))
    assert len(evidence.nodes) == 4 and np.linalg.eigvalsh(evidence.covariance)[0] > 1e-3
    found = scores(every_graph(4), evidence)
    assert np.isfinite(found).all() and every_graph(4)[found.argmax()].any(axis=0).all()
