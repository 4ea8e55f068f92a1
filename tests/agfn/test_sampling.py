from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from agfn.sampling.burn_in import after_burn_in
from agfn.sampling.guide import GPU_STEPS, Guide
from agfn.sampling.plan import Plan, Recipe
from agfn.sampling.run import Run
from agfn.sampling.training import HEAD_START, train, trained
from agfn.space import pack, shares_by_relation
from core.errors import InputError
from tests.notation import cases, graph
from tests.posteriors import case_target, pair_error

GUIDED = Plan(device="cpu", cores=2)
CHAINS = replace(GUIDED, recipe=Recipe.CHAINS)
FIVE = cases("posterior")[1]
ROUNDS = 4


@pytest.fixture(scope="module", autouse=True)
def prompt_policy():
    """These cases are so small that the chains would finish before the policy had started."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("agfn.sampling.training.HEAD_START", 0.01)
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
    assert draws.policy.balance_steps > 20 and draws.policy.accepted > 0.1


def test_more_cores_draw_more_from_the_same_posterior(guided):
    wide = after(ROUNDS, guided.target, replace(GUIDED, cores=4))
    assert pair_error(FIVE, wide.pooled) < 0.03
    assert len(wide.pooled) * wide.spacing > 1.5 * len(guided.pooled) * guided.spacing


def test_the_first_belief_does_not_wait_for_the_policy(guided):
    first = next(train(guided.target, GUIDED))
    assert first.policy is None and not first.weights and not first.finished


def test_a_small_table_is_finished_without_a_policy(guided, monkeypatch):
    monkeypatch.setattr("agfn.sampling.training.HEAD_START", HEAD_START)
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
    run = Run(guided.target, 1, np.random.default_rng(0), guided=True)
    run.recall(guided, 0)
    run.start_policy("cpu", {})
    monkeypatch.setattr(Guide, "on_gpu", True)
    run.guide.train(1000, 1, iter([True, False]).__next__)
    assert run.guide.steps == 2 * GPU_STEPS


def test_auto_trains_on_the_cpu_while_cuda_loads(guided, monkeypatch):
    monkeypatch.setattr("agfn.gflownet.devices.load_cuda", lambda spare: Future())
    auto = after(ROUNDS, guided.target, replace(GUIDED, device="auto"))
    np.testing.assert_equal((auto.graphs, auto.weights), (guided.graphs, guided.weights))


@pytest.mark.parametrize(("found_at", "kept"), [(20, 75), (45, 50), (70, 25), (100, 75)])
def test_what_a_run_drew_before_it_found_the_mode_is_dropped(found_at, kept):
    wrong, right = (pack(graph(text, "AB")) for text in ("A -> B", "B -> A"))
    runs = np.array([[right] * 100, [wrong] * found_at + [right] * (100 - found_at)])
    with ThreadPoolExecutor() as pool:
        sample = after_burn_in(list(runs), pool)
    assert sample.graphs.shape[1] == kept and sample.disagreement == (found_at == 100)
    assert sample.shares == pytest.approx(shares_by_relation(np.concatenate(sample.graphs)))


def test_slow_runs_that_happen_to_agree_have_a_large_error():
    one, other = (pack(graph(text, "AB")) for text in ("A -> B", "B -> A"))
    slow = np.array([[one] * 300 + [other] * 300] * 2 * 2).reshape(2, 1200, 3, 2)
    quick = np.array([[one, other] * 600] * 2)
    with ThreadPoolExecutor() as pool:
        sticky, mixed = (after_burn_in(list(runs), pool) for runs in (slow, quick))
    # Eighteen batches, of which six hold one graph alone and twelve the other.
    assert sticky.error == pytest.approx(np.std([1] * 6 + [0] * 12, ddof=1) / np.sqrt(18))
    assert sticky.disagreement == mixed.disagreement == 0 and mixed.error == pytest.approx(0)
