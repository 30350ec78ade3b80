"""The densities of a choice among the numbers 1 to K."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from math import inf
from operator import add

import numpy as np

from engine.model.functions import equal, less, log, log1m_exp, softplus, where
from engine.model.graph import ZERO, Node, as_node, gather, join

_IMPOSSIBLE = as_node(-inf)


def _chosen(k: Node, options: Sequence[Node], first: int = 1) -> Node:
    """The option that k names, counting from `first`."""
    if k.constant and k.size > 1 and all(option.size == 1 for option in options):
        return gather(join(options), np.clip(k.data - first, 0, len(options) - 1).astype(int))
    result = options[-1]
    for number, option in enumerate(options[:-1], start=first):
        result = where(equal(k, number), option, result)
    return result


def categorical(k: Node, *weights: Node) -> Node:
    return _chosen(k, [log(weight) for weight in weights]) - log(reduce(add, weights))


def categorical_cdf(k: Node, *weights: Node) -> Node:
    sums = [log(so_far) for so_far in accumulate(weights)]
    return _chosen(k, [_IMPOSSIBLE, *sums], first=0) - sums[-1]


def categorical_tail(k: Node, *weights: Node) -> Node:
    return categorical_cdf(len(weights) - k, *reversed(weights))


def ordinal(k: Node, score: Node, *cuts: Node) -> Node:
    """A difference of inverse logits, as a product that keeps its digits: σ(a) − σ(b) = σ(a) σ(−b) (1 − exp(b − a))."""
    gaps = [log1m_exp(low - high) for low, high in pairwise(cuts)]
    above_last = less(1.0, k) * softplus(_chosen(k, [cuts[0], *cuts]) - score)
    below_next = less(k, len(cuts) + 1) * softplus(score - _chosen(k, [*cuts, cuts[-1]]))
    return _chosen(k, [ZERO, *gaps, ZERO]) - above_last - below_next


def ordinal_cdf(k: Node, score: Node, *cuts: Node) -> Node:
    return _chosen(k, [_IMPOSSIBLE, *(-softplus(score - cut) for cut in cuts), ZERO], first=0)


def ordinal_tail(k: Node, score: Node, *cuts: Node) -> Node:
    return _chosen(k, [ZERO, *(-softplus(cut - score) for cut in cuts), _IMPOSSIBLE], first=0)
