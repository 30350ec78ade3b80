"""Newton's method from several points at once, which looks for probability rather than for height.

A density can rise without end into a spike that holds no probability, as when a noise shrinks to 0. So each path is
followed only as far as the normal approximation that explains the most, as Pathfinder does (Zhang and others 2022).
"""

from collections.abc import Generator

import numpy as np

from engine.mcmc.chain import Chain
from engine.mcmc.curvature import Arrow, Curvature, measure_curvature
from engine.mcmc.pooling import retune
from engine.model.arithmetic import Array
from engine.model.posterior import TargetDensity

_MAX_ROUNDS = 120
_PATIENCE = 12  # rounds that stragglers get once the best point has stopped improving
_GIBBS_ROUNDS = 6
_NOISE = 2.0  # in a log mass; a later point that is no worse than this is preferred
_SHRINKS = np.array([1.0, 0.3])  # the curvature can overstate the room, so a narrower normal is tried too


class Ascent:
    def __init__(self, posterior: TargetDensity, chain: Chain, generator: np.random.Generator) -> None:
        self._posterior, self._chain, self._generator = posterior, chain, generator
        self.arrow = Arrow.of(posterior)
        noise = generator.standard_normal((2, posterior.layout.dimension))
        self._noise = np.vstack([noise, -noise])

    def climb(self, points: Array, scales: Array) -> Generator[None, None, Curvature]:
        """The curvature at the best point of each path. It yields between rounds."""
        points, scales, kept, kept_scales = points.copy(), scales.copy(), points.copy(), scales.copy()
        best, climbing, patience = np.full(len(points), -np.inf), np.ones(len(points), bool), _PATIENCE
        leader = int(self._chain.evaluate(points)[0].argmax())
        for number in range(_MAX_ROUNDS):
            if climbing[leader]:
                points, kept = self._retuned(points[leader], np.array([points, kept]))
            rows, record = np.flatnonzero(climbing), best.max()
            curvature = measure_curvature(self._chain, self.arrow, points[rows], scales[rows])
            masses = self.log_masses(curvature)
            points[rows], climbing[rows] = self._step(curvature, scales[rows], number)
            scales[rows] = curvature.scales
            sound = masses >= best[rows] - _NOISE
            kept[rows[sound]], kept_scales[rows[sound]] = curvature.points[sound], curvature.scales[sound]
            best[rows] = np.maximum(best[rows], masses)
            leader = int(best.argmax()) if best.max() > -np.inf else int(rows[curvature.density.argmax()])
            patience -= bool(best.max() < record + 0.1)
            if not climbing.any() or not patience:
                break
            yield
        kept = self._retuned(kept[leader], kept)
        return measure_curvature(self._chain, self.arrow, kept, kept_scales)

    def log_masses(self, curvature: Curvature) -> Array:
        """A rough lower bound on the log probability around each point, up to a constant that all share."""
        dimension = self._noise.shape[1]
        offsets = curvature.simulate(self.arrow, self._noise)[0]
        trials = np.tile(curvature.points[:, None], (len(_SHRINKS), 1, len(self._noise), 1))
        trials[..., :dimension] += _SHRINKS[:, None, None, None] * offsets
        ratios = np.median(self._chain.evaluate(trials)[0] + 0.5 * (self._noise**2).sum(axis=1), axis=-1)
        return (ratios + dimension * np.log(_SHRINKS)[:, None]).max(axis=0) + curvature.log_volume

    def _step(self, curvature: Curvature, scales: Array, number: int) -> tuple[Array, Array]:
        """The next points, and which of them are worth another step."""
        sweeps = int(bool(self._posterior.updates) and number < _GIBBS_ROUNDS)
        points = self._chain.climb(curvature.points, curvature.newton_step(self.arrow), sweeps)
        gained = self._chain.evaluate(points)[0] - curvature.density > 0.02
        rescaled = abs(np.log(curvature.scales / scales)).max(axis=1) > 1.0
        return points, gained | (rescaled & (number < 30)) | bool(sweeps)

    def _retuned(self, typical: Array, points: Array) -> Array:
        return retune(self._posterior, self._chain, np.array([typical] * 4), points, self._generator)
