import math

import numpy as np
import pytest
from scipy import optimize, special

from engine.exact.networks import inference
from engine.exact.networks.inference import Inference
from engine.exact.networks.learning import learn
from engine.exact.networks.network import Network
from engine.exact.networks.planning import TooDenseError
from tests.networks import joint_table, marginal, one_case, random_network


@pytest.fixture(params=["whole", "pruned", "split"])
def strategy(request, monkeypatch):
    """Small networks are made to take the ways that large ones do."""
    if request.param != "whole":
        monkeypatch.setattr(inference, "_CELLS_A_NODE", 0)
    if request.param == "split":
        monkeypatch.setattr(inference, "_WORTH_SPLITTING", 0)
        monkeypatch.setattr(inference, "_CELLS_AT_ONCE", 1)


def some_evidence(network, rng):
    case = one_case(network, rng)
    nodes = rng.permutation(len(case))[: rng.integers(5)].tolist()
    return {
        node: network.indicator(node, case[node]) if rng.random() < 0.7 else rng.random(network.sizes[node])
        for node in nodes
    }


@pytest.mark.parametrize("seed", range(25))
def test_random_networks_agree_with_enumeration(seed, strategy):
    rng = np.random.default_rng(seed)
    network = random_network(rng, rng.integers(1, 8), zeros=0.2)
    evidence = some_evidence(network, rng)
    free = rng.integers(len(network.sizes)).item()
    cases = [{}, *({free: network.indicator(free, state)} for state in range(2)), some_evidence(network, rng)]
    found = Inference(network).marginals(evidence, cases)
    for place, case in enumerate(cases):
        joint = joint_table(network, evidence | case)
        assert math.exp(found.log_evidence[place]) == pytest.approx(joint.sum(), rel=1e-10, abs=0)
        for node in range(joint.ndim) if joint.any() else ():
            assert found.of(node)[:, place] == pytest.approx(marginal(joint, node), abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_a_long_network_gives_the_same_whole_and_pruned(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 80, most_states=4, reach=10)
    evidence = some_evidence(network, rng)
    whole = Inference(network).marginals(evidence)
    monkeypatch.setattr(inference, "_CELLS_A_NODE", 0)
    monkeypatch.setattr(inference, "_WORTH_SPLITTING", 0)
    assert Inference(network).marginals(evidence).chances == pytest.approx(whole.chances, abs=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_draws_follow_the_joint_posterior_whichever_nodes_are_asked_for(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 6, zeros=0.2)
    evidence = some_evidence(network, rng)
    joint = joint_table(network, evidence)
    drawn = Inference(network).draws(evidence, range(6), 20_000, seed)
    counts = np.zeros(joint.shape)
    np.add.at(counts, tuple(drawn[node] for node in range(6)), 1)
    expected = 20_000 * joint / joint.sum()
    assert not counts[joint == 0].any() and (abs(counts - expected) <= 5 * np.sqrt(expected) + 2).all()
    assert (Inference(network).draws(evidence, [4], 20_000, seed)[4] == drawn[4]).all()


def test_hundreds_of_strong_clues_on_each_side_do_not_underflow():
    clue = np.array([[0.999, 0.001], [0.001, 0.999]])
    network = Network(((), *[(0,)] * 601), (np.array([0.5, 0.5]), *[clue] * 601))
    found = Inference(network).marginals({node: network.indicator(node, int(node > 301)) for node in range(1, 602)})
    assert found.of(0)[0, 0] == pytest.approx(0.999)
    assert found.log_evidence[0] == pytest.approx(300 * math.log(0.999 * 0.001) + math.log(0.5))


@pytest.mark.parametrize("seed", range(8))
def test_a_clash_is_impossible_and_has_no_piece_to_spare(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng, 6, zeros=0.6)
    states = rng.permutation(np.argwhere(joint_table(network) == 0))[0]
    evidence = {node: network.indicator(node, state) for node, state in enumerate(states)}
    clash = {node: evidence[node] for node in Inference(network).clash(evidence)}
    assert not joint_table(network, clash).any()
    assert all(joint_table(network, {node: clash[node] for node in clash.keys() - {spare}}).any() for spare in clash)


def pairs_of_causes(count):
    pairs = [(one, other) for one in range(count) for other in range(one)]
    tables = [np.full(2, 0.5)] * count + [np.full((2, 2, 2), 0.5)] * len(pairs)
    return Network((*[()] * count, *pairs), tuple(tables))


def test_a_tangle_is_refused_only_when_the_evidence_ties_it_together():
    network = pairs_of_causes(28)
    with pytest.raises(TooDenseError) as refusal:
        Inference(network).marginals({node: network.indicator(node, 0) for node in range(28, len(network.sizes))})
    assert set(refusal.value.nodes) <= set(range(28)) and len(refusal.value.nodes) > 24
    assert Inference(network).marginals({30: network.indicator(30, 0)}, wanted=[0, 50]).of(50)[0, 0] == 0.5


def test_learning_with_gaps_finds_the_peak_of_the_posterior():
    """One pseudo-count in each cell gives the mode under a Dirichlet(2), which an optimiser finds here."""
    rng = np.random.default_rng(3)
    truth = random_network(np.random.default_rng(0), 1, most_states=2)
    shape = Network(((), (0,), (1, 0)), (truth.tables[0], np.full((2, 2), 0.5), rng.dirichlet([1, 1], (2, 2))))
    rows = np.array([one_case(shape, rng) for _ in range(60)])
    rows[rng.random(rows.shape) < 0.3] = -1

    def network_at(scores):
        first = special.expit(scores)
        cells = np.column_stack([first, 1 - first])
        return Network(shape.parents, (cells[0], cells[1:3], cells[3:].reshape(2, 2, 2)))

    def loss(scores):
        network = network_at(scores)
        joint = joint_table(network)
        seen = (joint[tuple(slice(None) if state < 0 else state for state in row)].sum() for row in rows)
        return -sum(map(math.log, seen)) - sum(np.log(table).sum() for table in network.tables)

    best = network_at(optimize.minimize(loss, np.zeros(7), tol=1e-8).x)
    learned = learn(shape, {node: np.ones(2**node, bool) for node in range(3)}, dict(enumerate(rows.T)))
    for found, expected in zip(learned.network.tables, best.tables, strict=True):
        assert found == pytest.approx(expected, abs=1e-4)
    assert learned.support[2].sum() == (rows >= 0).all(axis=1).sum()
