"""Newton's method from several points at once, which looks for probability rather than for height.

A density can rise without end into a spike that holds no probability, as when a noise shrinks to 0. So each path is
followed only as far as the normal approximation that explains the most, as Pathfinder does (Zhang and others 2022).
"""

from collections.abc import Generator

import numpy as np

from engine.mcmc.chain import Chain
from engine.mcmc.curvature import ArrowheadPattern, Curvature, measure_curvature
from engine.mcmc.pooling import retune, rewhiten
from engine.model.arithmetic import Array
from engine.model.posterior import TargetDensity

_MAX_ROUNDS = 120
_PATIENCE = 12  # rounds that stragglers get once the best point has stopped improving
_GIBBS_ROUNDS = 6
_HOPE = 50  # a path is given up once it trails the best by more than it would gain in so many rounds
_NOISE = 2.0  # in a log mass; a later point that is no worse than this is preferred
_SHARES = np.array([0.0, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0])  # of the way, where valleys are looked for
_SHRINKS = np.array([1.0, 0.3])  # the curvature can overstate the room, so a narrower normal is tried too


class Ascent:
    def __init__(self, posterior: TargetDensity, chain: Chain, generator: np.random.Generator) -> None:
        self._posterior, self._chain, self._generator = posterior, chain, generator
        self.arrow = ArrowheadPattern.of(posterior)
        noise = generator.standard_normal((2, posterior.layout.dimension))
        self._noise = np.vstack([noise, -noise])

    def climb(self, points: Array, scales: Array, rival: Curvature | None = None) -> Generator[None, None, Curvature]:
        """The curvature at the best point of each path. It yields between rounds.

        `rival` is a peak found before. Its coordinates must then stay as they are.
        """
        points, earlier, kept = np.array([points] * 3)
        scales, kept_scales = scales.copy(), scales.copy()
        best, climbing, patience = np.full(len(points), -np.inf), np.ones(len(points), bool), _PATIENCE
        leader = int(self._chain.heights(points).argmax())
        to_beat = -np.inf if rival is None else self.log_masses(rival)[0]
        for number in range(_MAX_ROUNDS):
            if rival is None and climbing[leader]:
                points, earlier, kept = self._retuned(points[leader], np.array([points, earlier, kept]))
            rows, record = np.flatnonzero(climbing), best.max()
            curvature = measure_curvature(self._chain, self.arrow, points[rows], scales[rows])
            masses = self.log_masses(curvature)
            points[rows], gains = self._step(curvature, earlier[rows], number)
            rescaled = abs(np.log(curvature.scales / scales[rows])).max(axis=1) > 1.0
            earlier[rows], scales[rows] = curvature.points, curvature.scales
            sound = masses >= best[rows] - _NOISE
            kept[rows[sound]], kept_scales[rows[sound]] = curvature.points[sound], curvature.scales[sound]
            best[rows] = np.maximum(best[rows], masses)
            behind = max(best.max(), to_beat) - best[rows] > _HOPE * (gains + 1)
            moving = (gains > 0.02) | (rescaled & (number < 30))
            climbing[rows] = (moving & ~(behind & (number >= 2))) | bool(self._sweeps(number))
            leader = int(best.argmax()) if best.max() > -np.inf else int(rows[curvature.density.argmax()])
            if rival is not None or (number >= 2 and not (climbing[leader] or self._sweeps(number))):
                top = points[leader, None] if rival is None else rival.points
                climbing[climbing] = ~self._on_slopes(points[climbing], top)
            patience -= bool(best.max() < record + 0.1)
            if not climbing.any() or not patience:
                break
            yield
        kept = self._retuned(kept[leader], kept) if rival is None else kept
        return measure_curvature(self._chain, self.arrow, kept, kept_scales)

    def log_masses(self, curvature: Curvature) -> Array:
        """A rough lower bound on the log probability around each point, up to a constant that all share."""
        dimension = self._noise.shape[1]
        offsets = curvature.simulate(self.arrow, self._noise)[0]
        trials = np.tile(curvature.points[:, None], (len(_SHRINKS), 1, len(self._noise), 1))
        trials[..., :dimension] += _SHRINKS[:, None, None, None] * offsets
        ratios = np.median(self._chain.heights(trials) + 0.5 * (self._noise**2).sum(axis=1), axis=-1)
        masses = (ratios + dimension * np.log(_SHRINKS)[:, None]).max(axis=0) + curvature.log_volume
        # A point many sds from its normal's top is on a cliff, where the trials say nothing.
        return masses - np.fmax(curvature.distance_to_top(self.arrow) - 3 * np.sqrt(dimension), 0.0)

    def heights_between(self, starts: Array, end: Array) -> Array:
        """The log density on the straight way from each start, with both its ends."""
        path = np.repeat(starts[:, None], len(_SHARES), axis=1)
        dimension = self._noise.shape[1]
        path[..., :dimension] += _SHARES[:, None] * (end - starts)[:, None, :dimension]
        return self._chain.heights(path)

    def _on_slopes(self, points: Array, top: Array) -> Array:
        """Whether it is uphill all the way to the top, so that climbing on would only find it again."""
        heights = self.heights_between(points, top)
        return (np.diff(heights) >= 0).all(axis=1) & (points == top)[:, self._noise.shape[1] :].all(axis=1)

    def _step(self, curvature: Curvature, earlier: Array, number: int) -> tuple[Array, Array]:
        """The next points, and the height that each has gained.

        Newton's steps zigzag along a ridge that the arrow misses. Going on from the point before the last follows it,
        as conjugate gradients would (parallel tangents: Shah, Buehler and Kempthorne 1964).
        """
        points = self._chain.climb(curvature.points, curvature.newton_step(self.arrow), self._sweeps(number))
        if number:
            points = self._chain.climb(points, (points - earlier)[:, : self._noise.shape[1]], 0)
        return points, self._chain.heights(points) - curvature.density

    def _sweeps(self, number: int) -> int:
        return int(bool(self._posterior.updates) and number < _GIBBS_ROUNDS)

    def _retuned(self, typical: Array, points: Array) -> Array:
        both = rewhiten(self._posterior, typical[None], np.vstack([typical, points.reshape(-1, len(typical))]))
        typical, points = both[0], both[1:].reshape(points.shape)
        return retune(self._posterior, self._chain, np.array([typical] * 4), points, self._generator)
