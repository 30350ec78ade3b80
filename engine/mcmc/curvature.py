"""The log density's second derivatives, from differences of gradients, for Newton's method and the first metric.

Members of a large family are taken to be independent given the scalar unknowns. That leaves an arrow-shaped matrix,
which takes one gradient a family to measure and time linear in the members to solve.
"""

from typing import NamedTuple

import numpy as np

from engine.mcmc.chain import Chain
from engine.mcmc.metric import NormalApproximation, enough_draws, fit_metric
from engine.model.arithmetic import Array
from engine.model.posterior import TargetDensity

_SMALL = 24  # dimensions up to which the whole matrix is measured
_FLATTEST = 1e-12  # of a direction's curvature, relative to the coordinates' own


class ArrowheadPattern(NamedTuple):
    singles: Array
    members: Array
    probes: Array  # rows mark the coordinates nudged together: each single, then each family

    @classmethod
    def of(cls, posterior: TargetDensity) -> "ArrowheadPattern":
        dimension = posterior.layout.dimension
        places = [place for place in posterior.places.values() if place.start < dimension]
        families = [place for place in places if place.stop - place.start > 3 and dimension > _SMALL]
        marks = np.zeros((len(families), dimension), bool)
        for mark, place in zip(marks, families, strict=True):
            mark[place] = True
        singles, members = np.flatnonzero(~marks.any(axis=0)), np.flatnonzero(marks.any(axis=0))
        return cls(singles, members, np.vstack([singles[:, None] == np.arange(dimension), marks]))


class Curvature(NamedTuple):
    """At several points, along the first axis. In units of `scales`, and with every direction made to curve down."""

    points: Array
    density: Array
    gradient: Array
    scales: Array
    coupling: Array  # singles by members
    axes: Array  # of the singles' curvature once the members have followed them
    strengths: Array

    @property
    def log_volume(self) -> Array:
        return np.log(self.scales).sum(axis=-1) - 0.5 * np.log(self.strengths).sum(axis=-1)

    def newton_step(self, arrow: ArrowheadPattern) -> Array:
        pull = self.gradient * self.scales
        own, members = pull[:, arrow.singles, None], pull[:, arrow.members, None]
        singles = self.axes @ (self.axes.mT @ (own - self.coupling @ members) / self.strengths[..., None])
        step = np.empty_like(pull)
        step[:, arrow.singles], step[:, arrow.members] = singles[..., 0], (members - self.coupling.mT @ singles)[..., 0]
        return step * self.scales

    def distance_to_top(self, arrow: ArrowheadPattern) -> Array:
        """In sds: Newton's decrement."""
        return np.sqrt(abs((self.gradient * self.newton_step(arrow)).sum(axis=1)))

    def simulate(self, arrow: ArrowheadPattern, noise: Array) -> tuple[Array, Array]:
        """Offsets, and their gradients, under the normal with each point's curvature: by (point, row of noise)."""
        own = noise[:, arrow.singles]
        members = noise[:, arrow.members]
        root = np.sqrt(self.strengths[:, None])
        offsets, forces = np.tile(noise, (2, len(self.points), 1, 1))
        offsets[..., arrow.singles] = (own / root) @ self.axes.mT
        offsets[..., arrow.members] -= offsets[..., arrow.singles] @ self.coupling
        forces[..., arrow.singles] = (own * root) @ self.axes.mT + members @ self.coupling.mT
        return offsets * self.scales[:, None], -forces / self.scales[:, None]

    def normal(
        self, arrow: ArrowheadPattern, generator: np.random.Generator, *, exact: bool = False
    ) -> NormalApproximation:
        """About the first point."""
        dimension = self.scales.shape[1]
        draws, gradients = self.simulate(arrow, generator.standard_normal((enough_draws(dimension), dimension)))
        return NormalApproximation(
            self.points[0, :dimension].copy(), fit_metric(draws[0], gradients[0], arrow.singles, exact=exact)
        )

    def at(self, point: int) -> "Curvature":
        return Curvature(*(part[point : point + 1] for part in self))


def measure_curvature(chain: Chain, arrow: ArrowheadPattern, points: Array, scales: Array) -> Curvature:
    """`scales` is the last estimate of how far each coordinate can move, which sets the size of the nudges."""
    dimension = scales.shape[1]
    singles = len(arrow.singles)
    density, gradient = chain.evaluate(points)
    gradient = _finite(gradient)
    start = points[:, :dimension]
    share = np.clip(np.maximum(1e-7 * abs(gradient) * scales, 1e-9 * abs(start) / scales), 1e-5, None)
    nudges = (start + np.minimum(share * scales, np.maximum(0.1 * scales, 1e-6 * abs(start)))) - start
    nudged = np.repeat(points[:, None], len(arrow.probes), axis=1)
    nudged[..., :dimension] += arrow.probes * nudges[:, None]
    changes = _finite(gradient[:, None] - chain.evaluate(nudged)[1])

    diagonal = _finite((changes * arrow.probes).sum(axis=1) / nudges)
    widest = np.maximum(1e4 * scales, 1e9 * nudges)
    fallback = np.where(gradient == 0, scales, 1 / abs(gradient))  # where the density is a straight slope
    scales = np.minimum(np.where(diagonal == 0, fallback, abs(diagonal) ** -0.5), widest).clip(1e-150, 1e150)
    rows = _finite(changes[:, :singles] * (scales / nudges)[:, arrow.singles, None] * scales[:, None]).clip(-1e9, 1e9)
    among, coupling = rows[..., arrow.singles], rows[..., arrow.members]
    among = 0.5 * (among + among.mT)
    own = np.arange(singles)
    among[:, own, own] = np.where(among[:, own, own] < 0, -1.0, 1.0)
    strengths, axes = np.linalg.eigh(among - coupling @ coupling.mT)
    return Curvature(points, density, gradient, scales, coupling, axes, np.maximum(abs(strengths), _FLATTEST))


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0.0)
