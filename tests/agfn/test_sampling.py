from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from agfn.posterior.belief import Belief
from agfn.sampling.allowance import FIRST_SHARE, HEAD_START, MOST_SHARE, TRIAL, Allowance
from agfn.sampling.burn_in import after_burn_in
from agfn.sampling.guide import GPU_STEPS, Guide
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.run import Run
from agfn.sampling.training import train, trained
from agfn.score.evidence import gather
from agfn.space import FORWARD, pack, shares_by_relation, unpack
from agfn.target import Target
from core.errors import InputError
from core.knowledge.constraints import Knowledge
from core.tables import Table
from tests.notation import cases, graph
from tests.oracles import is_ancestral
from tests.posteriors import case_target, pair_error

GUIDED = Plan(device="cpu", cores=2)
CHAINS = replace(GUIDED, recipe=Recipe.CHAINS)
FIVE = cases("posterior")[1]
ROUNDS = 4


@pytest.fixture(scope="module", autouse=True)
def prompt_policy():
    """These cases are so small that the chains would finish before the policy had started."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("agfn.sampling.allowance.HEAD_START", -np.inf)
        patch.setattr("agfn.sampling.training.LEAST_SAMPLE", 6000)
        yield


def after(rounds, *args):
    return list(islice(train(*args), rounds))[-1]


@pytest.fixture(scope="module")
def guided():
    return after(ROUNDS, case_target(FIVE), GUIDED)


@pytest.mark.parametrize("case", cases("posterior"), ids=lambda case: len(case["nodes"]))
def test_the_sample_is_the_posterior_and_the_policy_has_a_hand_in_it(case):
    draws = trained(case_target(case), GUIDED)
    assert draws.finished and pair_error(case, draws.pooled) < 0.03
    assert draws.policy.balance_steps > 5 and draws.policy.accepted > 0.1


def test_more_cores_draw_more_from_the_same_posterior(guided):
    wide = after(ROUNDS, guided.target, replace(GUIDED, cores=4))
    assert pair_error(FIVE, wide.pooled) < 0.03
    assert len(wide.pooled) * wide.spacing > len(guided.pooled) * guided.spacing


def test_the_first_belief_does_not_wait_for_the_policy(guided):
    first = next(train(guided.target, GUIDED))
    assert first.policy is None and not first.weights and not first.finished


def test_a_small_table_is_finished_without_a_policy(guided, monkeypatch):
    monkeypatch.setattr("agfn.sampling.allowance.HEAD_START", HEAD_START)
    draws = trained(guided.target, GUIDED)
    assert draws.finished and draws.policy is None and pair_error(FIVE, draws.pooled) < 0.03


def test_a_seed_fixes_the_result(guided):
    again = after(ROUNDS, guided.target, GUIDED)
    np.testing.assert_equal((again.graphs, again.weights), (guided.graphs, guided.weights))


def test_resuming_keeps_the_graphs_and_the_policy(guided):
    first, *_, later = islice(train(guided.target, GUIDED, guided), ROUNDS)
    assert first.seconds > guided.seconds and first.policy == guided.policy
    assert len(first.pooled) * first.spacing > len(next(train(guided.target, CHAINS)).pooled)
    assert later.policy.balance_steps > guided.policy.balance_steps
    np.testing.assert_equal(later.weights[0]["marginals"], guided.weights[0]["marginals"])


@pytest.mark.parametrize("size", [2, 64])
def test_the_narrowest_and_widest_tables_are_sampled_under_a_required_arrow(size):
    values = np.random.default_rng(0).normal(size=(size, 200))
    values[-1] += values[0]
    table = Table.of({f"V{k}": column for k, column in enumerate(values)})
    target = Target.of(gather(table), Knowledge((), ((f"V{size - 1}", "V0"),)))
    draws = next(train(target, CHAINS))
    assert draws.shares[-1, 0, FORWARD] == pytest.approx(1)
    assert all(is_ancestral(unpack(each, table.names)) for each in draws.peaks[0, ::50])


def test_runs_that_agree_have_not_converged_until_the_scouts_have_searched(guided, monkeypatch):
    monkeypatch.setattr("agfn.sampling.training.LEAST_SAMPLE", 0)
    monkeypatch.setattr("agfn.sampling.training.SEARCH_A_PAIR", 1)
    monkeypatch.setattr("agfn.mcmc.atlas.ARRIVALS", np.inf)
    hasty = trained(guided.target, replace(CHAINS, seconds=0.2, repeatable=True))
    assert not hasty.finished and not Belief(hasty, ()).converged
    assert Belief(replace(hasty, searched=True), ()).converged


def test_weights_of_another_network_are_passed_over(guided):
    stray_order = {**guided.weights[0], "order": guided.weights[0]["order"] + 7}
    narrower = {**guided.weights[1], "middle": np.zeros((3, 3), np.float32)}
    earlier = replace(guided, weights=(stray_order, narrower))
    assert after(ROUNDS, guided.target, GUIDED, earlier).policy.accepted > 0


@pytest.mark.parametrize("recipe", [Recipe.POLICY, Recipe.ON_POLICY])
def test_a_policy_cut_short_reports_how_far_off_it_is(guided, recipe):
    raw = trained(guided.target, replace(GUIDED, seconds=1e-6, recipe=recipe))
    assert raw.graphs.shape[1] >= 10_000 and not raw.finished
    assert raw.disagreement == raw.policy.error
    assert raw.policy.error == pytest.approx(pair_error(FIVE, raw.pooled), abs=0.05)


def test_an_absent_device_is_refused_at_once(guided):
    with pytest.raises(InputError, match='no "abacus" device'):
        next(train(guided.target, Plan(device="abacus")))


def test_a_gpu_stops_with_the_chains_whatever_the_cpu_would_have_been_given(guided, monkeypatch):
    run = Run(guided.target, 1, np.random.default_rng(0), guided.peaks[0])
    run.keep(guided.graphs[0], 1)
    run.start_policy("cpu", {})
    monkeypatch.setattr(Guide, "on_gpu", True)
    run.guide.train(1000, 1, iter([True, False]).__next__)
    assert run.guide.steps == 2 * GPU_STEPS


def test_auto_trains_on_the_cpu_while_cuda_loads(guided, monkeypatch):
    monkeypatch.setattr("agfn.gflownet.devices.load_cuda", lambda spare: Future())
    auto = after(ROUNDS, guided.target, replace(GUIDED, device="auto"))
    np.testing.assert_equal((auto.graphs, auto.weights), (guided.graphs, guided.weights))


@pytest.mark.parametrize(("found_at", "gap"), [(24, 0), (48, 0.5), (72, 1)])
def test_only_the_first_third_of_a_run_is_dropped(found_at, gap):
    wrong, right = (pack(graph(text, "AB")) for text in ("A -> B", "B -> A"))
    runs = np.array([right] * 200), np.array([wrong] * found_at + [right] * (72 - found_at))
    with ThreadPoolExecutor() as pool:
        sample = after_burn_in(runs, pool)
    assert sample.graphs.shape[:2] == (2, 48) and sample.disagreement == gap
    assert sample.shares == pytest.approx(shares_by_relation(np.concatenate(sample.graphs)))


def test_slow_runs_that_happen_to_agree_have_a_large_error():
    one, other = (pack(graph(text, "AB")) for text in ("A -> B", "B -> A"))
    slow = np.array([([one] * 100 + [other] * 100) * 9] * 2)
    quick = np.array([[one, other] * 900] * 2)
    with ThreadPoolExecutor() as pool:
        sticky, mixed = (after_burn_in(list(runs), pool) for runs in (slow, quick))
    # Of 24 batches, half hold one graph alone and half the other.
    assert sticky.errors.max() == pytest.approx(np.std([0, 1] * 12, ddof=1) / np.sqrt(24))
    assert sticky.disagreement == mixed.disagreement == 0 == pytest.approx(mixed.errors.max())


@pytest.mark.parametrize(("contribution", "last"), [(0.9, MOST_SHARE), (0.1, 0)])
def test_the_policy_is_tried_on_slow_tables_and_keeps_the_time_that_it_earns(
    contribution, last, monkeypatch
):
    monkeypatch.setattr("agfn.sampling.allowance.HEAD_START", HEAD_START)
    allowance = Allowance()
    assert allowance.next(HEAD_START / 2, 100, 0) == allowance.next(100, HEAD_START / 2, 0) == 0
    assert allowance.next(100, 100, 0) == allowance.next(100 + TRIAL / 2, 100, 0) == FIRST_SHARE
    assert [allowance.next(200, 100, contribution) for _ in range(10)][-1] == last
