from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from threading import get_ident
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from agfn.density import Density, ScoredGraphs
from agfn.gflownet import devices
from agfn.gflownet.environment import EVERY_NODE, Environment
from agfn.gflownet.learner import REPLAY_SIZE, Learner
from agfn.gflownet.network import Network
from agfn.gflownet.policy import roll_out
from agfn.gflownet.published.environment import EdgeEnvironment
from agfn.gflownet.replay import LEAST_OF_THE_BEST, MOST_OF_THE_BEST, ReplayBuffer
from agfn.mcmc.jumps import Jumps, jump
from agfn.mcmc.moves import Chain, fill_costs
from agfn.score.bic import Fitter, scores
from agfn.space import from_matrices, pack, shares_by_relation, totals_by_relation, unpack
from agfn.target import log_likelihoods
from core.knowledge.constraints import Knowledge, Tier
from tests import oracles
from tests.notation import answers, cases, graph
from tests.posteriors import case_target, every_graph, pair_error

NODES = tuple("ABCD")
FOUR, FIVE = cases("posterior")[:2]
CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def network(size, allowed=None, answered=None, noise=0.0):
    """With `noise`, a policy with strong opinions that have nothing to do with any table."""
    rng = np.random.default_rng(0)
    pairs = rng.permutation(np.argwhere(np.tri(size, k=-1)))
    allowed = np.ones((size, size, 4), bool) if allowed is None else allowed
    answered = np.zeros((size, size, 4)) if answered is None else answered
    result = Network(Environment.of(pairs, allowed), answered, rng)
    with torch.no_grad():
        for weights in result.outputs, result.unit_biases, result.marginals:
            weights += torch.tensor(rng.normal(0, noise, weights.shape))
    return result


def chances(network, graphs):
    return network(torch.tensor(network.environment.trajectories(graphs))).exp().detach().numpy()


def empty(count, size):
    return np.zeros((count, 3, size), np.int64)


def test_the_enumeration_agrees_with_the_definition_and_the_known_counts():
    assert [len(every_graph(size)) for size in (3, 4, 5)] == [56, 2504, 336_064]
    assert {unpack(each, NODES) for each in every_graph(4)} == set(oracles.ancestral_graphs(NODES))


def test_the_policy_is_a_distribution_over_just_the_ancestral_graphs_and_draws_from_it():
    opinionated, graphs = network(4, noise=0.1), every_graph(4)
    exact = chances(opinionated, graphs)
    assert exact.min() > 0 and exact.sum() == pytest.approx(1, abs=1e-4)
    drawn = opinionated.policy().sample(empty(40_000, 4), np.random.default_rng(0))
    expected = totals_by_relation(graphs, exact)
    np.testing.assert_allclose(shares_by_relation(drawn), expected, atol=0.01)


@pytest.mark.parametrize("size", [2, 15, 64])
def test_the_compiled_roll_out_and_the_network_are_one_function(size):
    opinionated, rng = network(size, noise=0.1), np.random.default_rng(0)
    policy, graphs = opinionated.policy(), empty(5, size)
    logs = [roll_out(policy, each, EVERY_NODE, True, policy.scratch(size), rng) for each in graphs]
    steps = torch.tensor(policy.environment.trajectories(graphs))
    np.testing.assert_allclose(opinionated(steps).detach(), logs, rtol=1e-4)
    assert oracles.is_ancestral(unpack(graphs[0], tuple(map(str, range(size)))))


def test_roll_outs_honour_the_knowledge_and_lean_towards_the_answers():
    knowledge = Knowledge((Tier(("A", "B")), Tier(("C", "D"))), (("A", "C"),), (("A", "B"),))
    answered = log_likelihoods(NODES, answers("A none D", confidence=1.0))
    policy = network(4, knowledge.table(NODES), answered).policy()
    like = np.repeat(pack(graph("A -> C", NODES))[None], 300, axis=0)
    graphs = [unpack(each, NODES) for each in policy.sample(like, np.random.default_rng(0))]
    assert all(oracles.is_ancestral(g) and ("A", "->", "C") in g.edges for g in graphs)
    assert all(knowledge.allows(a, b) for g in graphs for a, mark, b in g.edges if mark == "->")
    assert any(("B", "<->", "D") in g.edges for g in graphs)
    assert not any({a, b} == {"A", "D"} for g in graphs for a, _, b in g.edges)


def test_jumps_alone_by_a_bad_policy_reach_the_enumerated_posterior():
    target, rng = case_target({**FIVE, "rows": 12}), np.random.default_rng(0)
    log_posterior = scores(every_graph(5), target.evidence) / target.temperature
    weights = np.exp(log_posterior - np.logaddexp.reduce(log_posterior))
    exact = totals_by_relation(every_graph(5), weights)

    bad = network(5, noise=0.06)
    bad.marginals[0] += 1
    fitter, jumps = Fitter.of(target.evidence), Jumps.of(bad.policy(), np.ones((5, 5)), 15_000)
    chain = Chain(*empty(2, 5), *np.zeros((2, 5)), Density.of(target))
    fill_costs(chain.graph, 0b11111, np.inf, chain.costs, fitter)
    visited = empty(len(jumps.accepted), 5)
    for turn, place in enumerate(visited):
        jump(jumps, turn, chain, fitter, rng)
        place[:] = chain.graph
    assert np.abs(shares_by_relation(np.concatenate(jumps.proposals)) - exact).max() > 0.3
    np.testing.assert_allclose(shares_by_relation(visited), exact, atol=0.04)


def test_trajectory_balance_corrects_the_weights_of_a_skewed_replay():
    graphs, rng = every_graph(4), np.random.default_rng(0)
    log_rewards = scores(graphs, case_target(FOUR).evidence) / 2
    learner = Learner(network(4), CPU)
    skewed = np.exp(log_rewards - log_rewards.max()) * np.where(graphs[:, 1].any(axis=1), 3, 1)
    replay = rng.choice(len(graphs), REPLAY_SIZE, p=skewed / skewed.sum())
    for rate_scale in 1, 0.2:
        steps = learner.network.environment.trajectories(graphs[replay])
        learner.load(steps, log_rewards[replay], rate_scale)
        learner.train(150)
    drawn = learner.network.policy().sample(empty(20_000, 4), rng)
    # Maximum likelihood alone would copy the replay's error.
    assert pair_error(FOUR, drawn) < 0.6 * pair_error(FOUR, graphs[replay])


def test_a_good_graph_seen_once_is_replayed_ever_after_by_its_density():
    poor, good = (pack(graph(text, FOUR["nodes"])) for text in ("V1 -> V2", "V2 -> V3"))
    buffer = ReplayBuffer(4, np.random.default_rng(0))
    buffer.add_candidates(ScoredGraphs(good[None], np.array([50.0])))
    for share in LEAST_OF_THE_BEST, MOST_OF_THE_BEST:
        buffer.add(ScoredGraphs(np.array([poor] * 500), np.zeros(500)))
        assert (buffer.sample(100).graphs == good).all(axis=(1, 2)).mean() == share


class Operations(TorchDispatchMode):
    """Notes each operation with its tensors' devices and shapes."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        # Adam is a single kernel that works in place, and the meta device lacks it.
        result = None if "fused_adam" in str(operation) else operation(*args, **kwargs or {})
        tensors = [x for x in tree_leaves((args, kwargs, result)) if isinstance(x, torch.Tensor)]
        self.seen.append((operation, [(x.device.type, x.shape) for x in tensors]))
        return result


def test_a_training_step_stays_on_its_device_and_never_waits_for_it():
    """The meta device has no values, so reading one, or a shape that depends on one, raises."""
    learner = Learner(network(30), torch.device("meta"))
    steps = []
    for _ in range(2):
        with Operations() as operations:
            learner.step()
        steps.append(operations.seen)
    assert steps[0] == steps[1] and len(steps[0]) < 200
    assert {device for _, tensors in steps[0] for device, _ in tensors} == {"meta"}
    with pytest.raises(RuntimeError, match="meta"):
        learner.train(1)


def test_a_gpu_keeps_its_latest_replays_and_drops_the_oldest(monkeypatch):
    monkeypatch.setattr("agfn.gflownet.learner.GPU_REPLAYS_KEPT", 3)
    gpu = Learner(network(2), torch.device("meta"))
    gpu.device = CPU
    gpu._steps, gpu._log_rewards = (
        torch.empty_like(each, device=CPU) for each in (gpu._steps, gpu._log_rewards)
    )
    for number, kept in enumerate([{0}, {0, 1}, {0, 1, 2}, {1, 2, 3}, {2, 3, 4}]):
        gpu.load(np.full((REPLAY_SIZE, 1), number, np.uint8), np.zeros(REPLAY_SIZE))
        assert set(gpu._steps.unique().tolist()) == kept


def test_auto_passes_over_apples_gpu_and_a_cuda_that_fails(monkeypatch):
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.named("auto") == devices.load_cuda(network(4)).result() == CPU
    monkeypatch.setattr(devices, "named", torch.device)
    monkeypatch.setattr(devices, "Learner", Mock(side_effect=torch.OutOfMemoryError))
    assert devices.load_cuda(network(4)).result() == CPU


def test_all_calls_to_a_gpu_are_made_on_one_thread():
    with ThreadPoolExecutor(4) as pool:
        threads = set(pool.map(devices.call, [torch.device("mps")] * 40, repeat(get_ident)))
    assert len(threads) == 1 and devices.call(CPU, get_ident) == get_ident()


def test_the_published_masks_reach_every_ancestral_graph_and_no_other():
    environment = EdgeEnvironment(np.ones((4, 4, 4), bool), CPU)
    states, found = environment.start(1), []
    while len(states.arrows):
        packed = from_matrices(states.arrows.bool().numpy(), states.hidden.bool().numpy())
        packed, first = np.unique(packed, axis=0, return_index=True)
        found.append(packed)
        states = states[torch.tensor(first)]
        rows, actions = environment.legal(states)[:, :-1].nonzero().T
        states = environment.step(states[rows], actions)
    np.testing.assert_equal(
        *(np.unique(g, axis=0) for g in (np.concatenate(found), every_graph(4)))
    )
