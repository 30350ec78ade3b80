"""Learns chances from rows, from one pseudo-count in each cell. Missing cells are filled by EM (Lauritzen, 1995)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import Array
from engine.exact.networks.junction_tree import JunctionTree, plan_for, row_numbers
from engine.exact.networks.network import Network
from engine.exact.networks.planning import TooDenseError

MOST_WORK = 30_000_000  # cells of the tree, times the distinct rows with gaps
_CELLS_AT_ONCE = 1_000_000
_MOST_ROUNDS = 500
_SETTLED = 1e-6  # the largest change of a chance in one round

Codes = Mapping[int, np.ndarray]  # by node, its state in each row, or -1
Unstated = Mapping[int, np.ndarray]  # by node, which rows of its table are to be learned


class LearnedChances(NamedTuple):
    """`support` counts, for each row of a node's table, the rows that have that node and all its parents.

    If there were too many gaps to fill, the chances rest on those rows alone, and `gaps_skipped` is set.
    """

    network: Network
    support: dict[int, Array]
    gaps: int  # rows in which a needed cell is missing
    gaps_skipped: bool


def learn(network: Network, unstated: Unstated, codes: Codes) -> LearnedChances:
    """`codes` must have each node to be learned, and its parents."""
    counts = {node: _counts(network, node, codes) for node in unstated}
    support = {node: each.sum(axis=-1).ravel() for node, each in counts.items()}
    network = _updated(network, unstated, counts)
    needed = {each for node in unstated for each in network.family(node)}
    gappy = np.logical_or.reduce([codes[node] < 0 for node in needed])
    gappy &= np.logical_or.reduce([each >= 0 for each in codes.values()])
    filled = _maximised(network, unstated, codes, gappy) if gappy.any() else network
    return LearnedChances(filled or network, support, int(gappy.sum()), filled is None)


def _counts(network: Network, node: int, codes: Codes) -> Array:
    family = network.family(node)
    whole = np.logical_and.reduce([codes[each] >= 0 for each in family])
    cells = row_numbers(family, codes, network.sizes, len(whole))[whole]
    table = network.tables[node]
    return np.bincount(cells, minlength=table.size).reshape(table.shape).astype(float)


def _updated(network: Network, unstated: Unstated, counts: Mapping[int, Array]) -> Network:
    tables = list(network.tables)
    for node, rows in unstated.items():
        means = (counts[node] + 1) / (counts[node] + 1).sum(axis=-1, keepdims=True)
        tables[node] = np.where(rows.reshape(*means.shape[:-1], 1), means, tables[node])
    return Network(network.parents, tuple(tables))


def _maximised(network: Network, unstated: Unstated, codes: Codes, gappy: np.ndarray) -> Network | None:
    """None if that would take too long."""
    nodes = network.ancestry(codes)
    try:
        planned = plan_for(network, nodes, (), merged=0)
    except TooDenseError:
        return None
    patterns, repeats = _distinct(np.column_stack([each[gappy] for each in codes.values()]))
    if planned.cells * len(patterns) > MOST_WORK:
        return None
    complete = {node: each[~gappy] for node, each in codes.items()}
    known = {node: _counts(network, node, complete) for node in unstated}
    step = max(_CELLS_AT_ONCE // planned.cells, 1)
    batches = [
        (_likelihoods(network, dict(zip(codes, patterns[at : at + step].T, strict=True))), repeats[at : at + step])
        for at in range(0, len(patterns), step)
    ]
    for _ in range(_MOST_ROUNDS):
        tree = JunctionTree(network, planned, nodes, {})
        counts = dict(known)
        for likelihoods, weights in batches:
            tables, _ = tree.calibrated(likelihoods, len(weights))
            counts = {node: each + tree.expected_counts(tables, node, weights) for node, each in counts.items()}
        before = network
        network = _updated(network, unstated, counts)
        if max(np.abs(network.tables[node] - before.tables[node]).max() for node in unstated) < _SETTLED:
            break
    return network


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, Array]:
    """Rows are compared as strings of bytes, which is far quicker than cell by cell."""
    rows = np.ascontiguousarray(rows, np.int16)
    _, first, repeats = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_counts=True)
    return rows[first], repeats.astype(float)


def _likelihoods(network: Network, codes: Codes) -> dict[int, Array]:
    states = {node: np.arange(network.sizes[node])[:, None] for node in codes}
    return {node: ((states[node] == each) | (each < 0)).astype(float) for node, each in codes.items()}
