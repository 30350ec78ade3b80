"""Walks and curves in terms of z-scores under their posterior, given the other unknowns.

Their members are tied to their neighbours and to their spread, so that neither the members nor the steps between them
suit a sampler. Let each row say of its predictor what a parabola says. The members are then jointly normal, and a
filter or a small Cholesky factor gives their z-scores. For Normal data the parabola is exact, and follows the noise;
for others it is tuned in warm-up. Any parabola gives the same posterior; a good one makes it rounder.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from engine.model.affine import Affine, RowwiseVector, dependents, lines_in, readings
from engine.model.algebra import simplified
from engine.model.arithmetic import Array
from engine.model.curves import CurveBasis
from engine.model.distributions import Explicit, Single
from engine.model.functions import log, sqrt, square
from engine.model.graph import ZERO, Node, evaluate, gather, ordered, rebuild, scatter, setting, spread, total, variable
from engine.model.lines import Observation, Unknown
from engine.model.model import Model
from engine.model.opcodes import Op
from engine.model.walks import Walk, walk_of

Given = dict[Node, Array]

_TINY = 1e-150
_NUDGE = 1e-3  # of the spread of a predictor


class _Parabola(NamedTuple):
    """A row's log likelihood near the `anchor` of its predictor."""

    anchor: Node
    slope: Node
    curvature: Node


class _Tuned:
    def __init__(self, line: Observation, inputs: Sequence[Node], predictor: Node) -> None:
        self.parabola = _Parabola(*(setting(np.zeros(line.rows), (low, inf)) for low in (-inf, -inf, 0.0)))
        self._predictor, self._moved = predictor, variable(line.rows)
        moved = dict(zip(line.distribution.inputs, rebuild(inputs, {predictor: self._moved}), strict=True))
        distribution = line.distribution.changed(lambda nodes: [moved[node] for node in nodes])
        (self._density,) = simplified([replace(line, distribution=distribution).log_density])

    def fit(self, typical: Given) -> None:
        at = evaluate([self._predictor], typical)[0]
        nudge = _NUDGE * (at.std() or 1.0)
        below, middle, above = evaluate(
            [self._density], typical | {self._moved: np.stack([at - nudge, at, at + nudge])}
        )[0]
        found = [
            each.mean(axis=0) for each in (at, (above - below) / (2 * nudge), (2 * middle - above - below) / nudge**2)
        ]
        usable = np.isfinite(sum(found)) & (found[-1] > 0)
        for node, values in zip(self.parabola, found, strict=True):
            node.data[:] = np.where(usable, values, 0.0)


class _Information:
    """What the data add to the log density of each member x: pull · x − ½ curvature · x²."""

    def __init__(self, model: Model, vector: Node, size: int, unsettled: set[Node]) -> None:
        """The `unsettled` unknowns are not known when the members are worked out, so typical values stand for them."""
        self._tuned: list[_Tuned] = []
        self._typical = {node: setting(np.ones(node.size)) for node in unsettled}
        curvature = pull = ZERO
        for line in (*model.observations, *self._followers(model, vector)):
            for members, (slope, intercept), parabola in self._parabolas(line, vector):
                curvature += scatter(square(slope) * parabola.curvature, members, size)
                rising = parabola.slope + parabola.curvature * (parabola.anchor - intercept)
                pull += scatter(slope * rising, members, size)
        self.curvature, self.pull = rebuild([curvature, pull], dict(self._typical))

    def _followers(self, model: Model, vector: Node) -> Iterator[Observation]:
        """A walk that the members drive, as a slope does a level, counts as data, with twice its typical variance."""
        for unknown in model.latents:
            if unknown.node is not vector and walk_of(unknown):
                *_, centre, scale = unknown.distribution.parts[0].parameters
                variance = square(scale)
                self._typical[variance] = setting(np.ones(variance.size), (0.0, inf))
                wider = Single("Normal", (centre, sqrt(2 * variance)))
                yield Observation(unknown.name, unknown.line, unknown.node, wider, ZERO, unknown.node.size, True)

    def _parabolas(self, line: Observation, vector: Node) -> Iterator[tuple[Array, Affine, _Parabola]]:
        if isinstance(line.distribution, Explicit) or line.rows < 2:
            return
        inputs, found, others = readings(line.distribution.inputs, {vector})
        self._typical |= {node: setting(np.zeros(node.size)) for node in others}
        for reading in found:
            for predictor, straight in _predictors(inputs, reading, found):
                exact = _exact_parabola(line, inputs, predictor, found)
                self._tuned += [] if exact else [_Tuned(line, inputs, predictor)]
                yield reading.members, straight, exact or self._tuned[-1].parabola

    def fit(self, typical: Given) -> None:
        for node, values in zip(self._typical, evaluate([*self._typical], typical), strict=True):
            self._typical[node].data[:] = np.nan_to_num(values.mean(axis=0))
        for tuned in self._tuned:
            tuned.fit(typical)


def _predictors(
    inputs: Sequence[Node], reading: RowwiseVector, found: Sequence[RowwiseVector]
) -> list[tuple[Node, Affine]]:
    """The largest formulas that are straight lines in the reading."""
    lines = lines_in(inputs, reading.node, [each.node for each in found if each is not reading])
    bent = (node for node in dependents(inputs, {reading.node}) if node not in lines)
    ends = {*inputs, *(operand for node in bent for operand in node.operands)}
    return [(node, line) for node, line in lines.items() if node in ends]


def _exact_parabola(
    line: Observation, inputs: Sequence[Node], predictor: Node, found: Sequence[RowwiseVector]
) -> _Parabola | None:
    name, (mean, sd, *_) = line.distribution.name, inputs
    if name not in ("Normal", "LogNormal") or line.distribution.parts[0].truncated or not line.censored.equals(0):
        return None
    if predictor is not mean or any(each.node in ordered([sd]) for each in found):
        return None
    return _Parabola(line.values if name == "Normal" else log(line.values), ZERO, 1 / square(sd))


class Whitening(ABC):
    """`scores` take the place of the unknown, whose members are then `replaced[unknown.node]`."""

    replaced: dict[Node, Node]
    log_jacobian: Node

    def __init__(self, unknown: Unknown, information: _Information) -> None:
        self.unknown, self._information = unknown, information
        self.scores = variable(unknown.node.size)

    def fit(self, typical: Given) -> None:
        self._information.fit(typical)

    @abstractmethod
    def scores_at(self, given: Given) -> Array:
        """At the given values of the unknown and of the others."""


class _WhitenedWalk(Whitening):
    def __init__(self, unknown: Unknown, information: _Information, walk: Walk) -> None:
        super().__init__(unknown, information)
        walk = walk.given(information.curvature, information.pull)
        centre, scale = walk.steps.parameters
        self.replaced = {unknown.node: walk.from_steps(centre + scale * self.scores)}
        self.log_jacobian = total(log(scale), self.scores.size)
        self._inverse = (unknown.node - walk.slope * gather(unknown.node, walk.earlier) - centre) / scale

    def scores_at(self, given: Given) -> Array:
        return evaluate([self._inverse], given)[0]


class _WhitenedCurve(Whitening):
    """The operation takes curvatures in fixed proportions, so only their mean follows the other unknowns."""

    def __init__(self, unknown: Unknown, information: _Information, plain: Node) -> None:
        super().__init__(unknown, information)
        size, length = self.scores.size, plain.operands[0].operands[0]
        self._curve = CurveBasis(plain.data.places, np.zeros(size))
        strength = total(information.curvature, size) / size + _TINY
        self._shares = spread(information.curvature / strength, size)
        pull = strength * setting(self._curve.curvatures) * (information.pull / (information.curvature + _TINY))
        parts = self._curve.of(length, self.scores, strength, pull)
        self.replaced = {unknown.node: parts.scores, plain: parts.heights.operands[0]}
        self.log_jacobian = parts.log_volume
        self._operands = self._curve.of(length, unknown.node, strength, pull).heights.operands[0].operands[0]

    def fit(self, typical: Given) -> None:
        super().fit(typical)
        shares = np.atleast_2d(evaluate([self._shares], typical)[0]).mean(axis=0)
        self._curve.curvatures[:] = np.where(np.isfinite(shares), shares, 0.0)

    def scores_at(self, given: Given) -> Array:
        with np.errstate(all="ignore"):
            return self._curve.whitened(evaluate([self._operands], given)[0])


def whitened_walk(model: Model, unknown: Unknown, walk: Walk, unsettled: set[Node]) -> Whitening:
    return _WhitenedWalk(unknown, _Information(model, unknown.node, unknown.node.size, unsettled), walk)


def whitened_curve(model: Model, unknown: Unknown, unsettled: set[Node]) -> Whitening | None:
    """None if no observed line reads the curve."""
    order = ordered(node for line in model.observations for node in line.distribution.inputs)
    plain = next((node for node in order if node.op is Op.CURVE and unknown.node in node.operands[0].operands), None)
    if not plain:
        return None
    return _WhitenedCurve(unknown, _Information(model, plain, unknown.node.size, unsettled), plain)


def with_members(whitenings: Sequence[Whitening], given: Given) -> Given:
    members = evaluate([each.replaced[each.unknown.node] for each in whitenings], given)
    return given | {each.unknown.node: values for each, values in zip(whitenings, members, strict=True)}


def refit(whitenings: Sequence[Whitening], given: Given, typical: slice) -> Given:
    """Fit them to the `typical` draws. `given` has their members, and comes back with their scores as now defined."""
    given = dict(given)
    with np.errstate(all="ignore"):
        for each in whitenings:
            each.fit({node: values[typical] for node, values in given.items()})
            given[each.scores] = each.scores_at(given)
    return given
