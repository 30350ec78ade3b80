"""Coordinates in which a model's effects are, in effect, integrated out.

Crossed and nested effects, an intercept and the weights of a curve all trade off against each other, in ways that
change with their spreads. Let the rest of the model say of them together what a quadratic says. Given the spreads they
are then jointly normal, and their coordinates are their z-scores under that normal. Where the data are normal too, the
z-scores are independent of the spreads, which move as freely as if the effects were not there. This is `Pooling` for
many unknowns at once (Osmundsen, Kleppe and Liesenfeld 2021), and likewise any quadratic gives the same posterior.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.model.arithmetic import Array
from engine.model.arrowhead import Arrowhead, arrow_cost
from engine.model.coordinates import CoordinateBlock
from engine.model.distributions import Single
from engine.model.functions import log, square
from engine.model.graph import (
    ONE,
    ZERO,
    Node,
    evaluate,
    gather,
    join,
    operation,
    ordered,
    setting,
    spread,
    variable,
    variables,
)
from engine.model.model import Model
from engine.model.opcodes import Op

_SHIFTED_AND_SCALED = ("Normal", "StudentT", "Cauchy", "Laplace", "LogNormal")
_LINEAR = (Op.ADD, Op.SUBTRACT, Op.GATHER, Op.JOIN, Op.LINEAR)
_LEAST_LOADING = 1e-60
_FEW = 12  # members up to which a family is not worth treating as independent


class RandomEffect(NamedTuple):
    """An unknown that the data see as `loading` times its distance from `centre`, on the scale that frees it.

    Without a `spread`, its prior is fixed and counts among the rest of the model.
    """

    block: CoordinateBlock
    centre: Node = ZERO
    spread: Node | None = None
    loading: Node = ONE

    @property
    def size(self) -> int:
        return self.block.coordinate.size

    @property
    def hyperparameters(self) -> set[Node]:
        return variables(self.spread or ONE, self.loading)


class JointEffects:
    def __init__(self, effects: Sequence[RandomEffect]) -> None:
        """The largest comes first."""
        self.effects = effects
        self.size = sum(effect.size for effect in effects)
        self.border = _border(effects)
        self._arrow = Arrowhead(self.size, self.border)
        self.varying = np.concatenate([np.full(effect.size, effect.spread is not None) for effect in effects])
        self.origin = setting(np.zeros(self.size))  # of those with fixed priors, so that large offsets lose no digits
        self.prior_weight = setting(np.ones(1))
        self._mask = setting(np.zeros(self.size), (0.0, 1.0))
        self._loadings = join([spread(effect.loading, effect.size) for effect in effects])
        spreads = join([spread(effect.spread or ONE, effect.size) for effect in effects])
        self._precisions = self._mask / square(spreads * self._loadings)
        scores = [effect.block.coordinate for effect in effects]
        both = operation(Op.UNWHITEN, [join([self._precisions, *scores])], 2 * self.size, self._arrow)
        everyone = np.arange(self.size)
        self.deviations = variable(self.size)
        self.formula = gather(both, everyone) / self._loadings + self.origin  # of the deviations
        self.log_jacobian = log(gather(both, self.size + everyone) / self._loadings)
        self.set_aside()

    def set_aside(self) -> None:
        """Make the coordinates the effects themselves and leave out their priors, so that the rest can be measured."""
        self.approximate(np.ones(self.size), np.eye(self.border, self.size, self.size - self.border), ZERO.data)
        self._mask.data[:], self.prior_weight.data[:] = 0.0, 0.0

    def approximate(self, diagonal: Array, border: Array, pull: Array) -> None:
        """Take the rest of the model to be pull · x − ½ xᵀ H x. H must be positive definite."""
        self._arrow.set(diagonal, border, pull)
        self._mask.data[:], self.prior_weight.data[:] = self.varying, 1.0

    def blocks(self, plain: Sequence[CoordinateBlock]) -> list[CoordinateBlock]:
        """All blocks in their new form, and in an order in which each needs only those before it."""
        ends = accumulate(effect.size for effect in self.effects)
        changed = {effect.block: self._block(effect, end) for effect, end in zip(self.effects, ends, strict=True)}
        first = _hyperparameters(self.effects, plain)
        return [changed.get(block, block) for block in sorted(plain, key=lambda block: block.unknown.node not in first)]

    def scores(self, free: Array, given: Mapping[Node, Array]) -> Array:
        """The coordinates at which the effects have these free values."""
        centres = join([spread(effect.centre, effect.size) for effect in self.effects])
        centre, loadings, precisions = evaluate([centres, self._loadings, self._precisions], given)
        return self._arrow.whitened(precisions, (free - centre - self.origin.data) * loadings)

    def _block(self, effect: RandomEffect, end: int) -> CoordinateBlock:
        free = effect.centre + gather(self.deviations, np.arange(end - effect.size, end))
        value, log_slope = effect.block.interval.bounded(free)
        return replace(effect.block, pooling=None, value=value, log_jacobian=log_slope)


def joint_effects(model: Model, blocks: Sequence[CoordinateBlock], affordable: float) -> JointEffects | None:
    """As many as cost no more than is `affordable`. None unless a spread would change how they trade off."""
    users = _users(model)
    candidates = [effect for block in blocks if (effect := _as_effect(block, users))]
    hyperparameters = _hyperparameters(candidates, blocks)
    free = [e for e in candidates if hyperparameters.isdisjoint({e.block.unknown.node, *variables(e.centre)})]
    free.sort(key=lambda effect: effect.size)
    chosen = free[-1:]
    for effect in free[:-1]:
        more = [*chosen, effect]
        if arrow_cost(sum(each.size for each in more), _border(more)) <= affordable:
            chosen = more
    return JointEffects(chosen) if len(chosen) > 1 and any(effect.spread for effect in chosen) else None


def _border(effects: Sequence[RandomEffect]) -> int:
    return sum(effect.size for effect in effects[effects[0].size > _FEW :])


def _as_effect(block: CoordinateBlock, users: Mapping[Node, Node]) -> RandomEffect | None:
    prior = block.unknown.distribution
    if block.stepped or block.heavy or not isinstance(prior, Single):
        return None
    if prior.name in _SHIFTED_AND_SCALED and block.interval == prior.natural_support:
        centre, scale = prior.parameters[-2:]
        loading = _loading(block.unknown.node, users) if centre.equals(0) and prior.name != "LogNormal" else ONE
        if block.pooling or not loading.constant:
            return RandomEffect(block, centre, scale, loading if loading.constant else loading + _LEAST_LOADING)
    return None if block.pooling else RandomEffect(block)


def _users(model: Model) -> dict[Node, Node]:
    """The first operation that takes each node, on its way to the data."""
    order = ordered(node for line in model.observations for node in line.distribution.inputs)
    return {operand: node for node in reversed(order) for operand in node.operands}


def _loading(unknown: Node, users: Mapping[Node, Node]) -> Node:
    """The product of the positive unknown factors that scale it, as in `spread * z[group]`."""
    node, loading, aligned = unknown, ONE, True
    while user := users.get(node):
        if user.op is Op.MULTIPLY:
            factor = user.operands[user.operands[0] is node]
            fits = factor.size == 1 or (aligned and factor.size == unknown.size)
            if not (factor.constant or (fits and factor.range[0] >= 0)):
                break
            loading = loading if factor.constant else loading * factor
        elif user.op not in _LINEAR:
            break
        node, aligned = user, aligned and user.op in (Op.MULTIPLY, Op.ADD, Op.SUBTRACT)
    return loading


def _hyperparameters(effects: Sequence[RandomEffect], blocks: Sequence[CoordinateBlock]) -> set[Node]:
    """The unknowns that set the effects' spreads, and all that those depend on."""
    found = {node for effect in effects for node in effect.hyperparameters}
    for block in reversed(blocks):
        if block.unknown.node in found:
            found |= variables(block.value, *block.unknown.distribution.inputs)
    return found
