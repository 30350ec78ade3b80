"""Random networks, and their answers by adding up every case."""

from itertools import product

import numpy as np

from engine.contract.recipe import Recipe
from engine.exact.networks.network import Network


def random_network(rng, count, most_parents=3, most_states=3, reach=None, zeros=0.0):
    """A node's parents are among the `reach` before it, which keeps a large network sparse, as real ones are."""
    sizes = rng.integers(2, most_states + 1, count)
    parents, tables = [], []
    for node in range(count):
        earlier = np.arange(max(node - (reach or count), 0), node)
        chosen = rng.choice(earlier, min(rng.integers(most_parents + 1), len(earlier)), replace=False)
        table = rng.dirichlet(np.ones(sizes[node]), tuple(sizes[chosen]))
        table[(rng.random(table.shape) < zeros) & (table < table.max(axis=-1, keepdims=True))] = 0
        parents.append(tuple(chosen.tolist()))
        tables.append(table / table.sum(axis=-1, keepdims=True))
    return Network(tuple(parents), tuple(tables))


def one_case(network, rng):
    """The state of every node."""
    states = [0] * len(network.sizes)
    for node in network.order:
        row = network.tables[node][tuple(states[parent] for parent in network.parents[node])]
        states[node] = int(rng.choice(len(row), p=row))
    return states


def joint_table(network, likelihoods=(), forced=()):
    """The probability of each combination of states together with the evidence, one combination at a time."""
    likelihoods, forced = dict(likelihoods), dict(forced)
    joint = np.ones(network.sizes)
    for states in product(*map(range, network.sizes)):
        for node, (parents, table) in enumerate(zip(network.parents, network.tables, strict=True)):
            own = table[tuple(states[each] for each in (*parents, node))]
            joint[states] *= states[node] == forced[node] if node in forced else own
            joint[states] *= likelihoods[node][states[node]] if node in likelihoods else 1
    return joint


def marginal(joint, node):
    return joint.sum(axis=tuple(axis for axis in range(joint.ndim) if axis != node)) / joint.sum()


def as_nodes(network):
    """Node 3 is called n3, and its first state s0."""
    return {
        f"n{node}": {
            "states": [f"s{state}" for state in range(table.shape[-1])],
            "parents": [f"n{parent}" for parent in parents],
            "chances": table.reshape(-1, table.shape[-1]).tolist(),
        }
        for node, (parents, table) in enumerate(zip(network.parents, network.tables, strict=True))
    }


def as_recipe(network, **options):
    return Recipe("network", "Random", nodes=as_nodes(network), options=options)
