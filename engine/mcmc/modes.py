"""The search for further peaks, and the normals between which chains jump."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from engine.mcmc.ascent import Ascent
from engine.mcmc.chain import Chain
from engine.mcmc.curvature import ArrowheadPattern, Curvature, measure_curvature
from engine.mcmc.metric import NormalApproximation
from engine.model.arithmetic import Array
from engine.model.graph import Node
from engine.model.posterior import TargetDensity

NEGLIGIBLE = 6.0  # a peak with e⁻⁶ of the probability of the best is left out
_MOST = 8  # peaks, beyond which there are probably more than were found
_VALLEY = 2.0  # how far the log density must dip between two peaks
_STOPS = 20  # along each ray
_REACH = 4.0  # of a ray, in prior spreads
_SCANNING = 1e8  # the cost of the rays from one peak, at most
_LOOSE = 0.5  # of the prior's spread
_MIXED = 32  # rays among the loose unknowns
_CLIMBED = 4  # rises that are climbed from each


class Modes(NamedTuple):
    """Peaks with valleys between them, as values of the unknowns, since their coordinates may yet change."""

    given: dict[Node, Array]
    found: int
    weighable: bool  # whether they seem to be all there are, and more than the same answer under other labels
    height_range: float = 0.0  # of their log densities

    def normals(
        self, posterior: TargetDensity, chain: Chain, scales: Array, generator: np.random.Generator
    ) -> list[NormalApproximation]:
        arrow, points = ArrowheadPattern.of(posterior), posterior.positions(self.given)
        rough = measure_curvature(chain, arrow, points, np.tile(scales, (self.found, 1)))
        curvature = measure_curvature(chain, arrow, points, rough.scales)
        return [curvature.at(peak).normal(arrow, generator, exact=True) for peak in range(self.found)]


class ModeSearch:
    """From each peak it looks along rays, and climbs wherever the density rises again."""

    def __init__(
        self,
        posterior: TargetDensity,
        chain: Chain,
        ascent: Ascent,
        guesses: Array,
        spreads: Array,
        generator: np.random.Generator,
    ) -> None:
        self._posterior, self._chain, self._ascent, self._generator = posterior, chain, ascent, generator
        self._dimension = posterior.layout.dimension
        self._guesses, self._spreads = guesses[:, : self._dimension], spreads[: self._dimension]

    def widened(self, ends: Curvature) -> Generator[None, None, tuple[Curvature, Array, Modes]]:
        """The ends of the first climbs and of any more, their log masses, and the separate peaks among them."""
        masses = self._ascent.log_masses(ends)
        scanned: list[int] = []
        while True:
            peaks = self._separate(ends, masses)
            fresh = [peak for peak in peaks if all(self._apart(ends, masses, peak, old) for old in scanned)]
            if not fresh or len(peaks) > _MOST or len(scanned) > _MOST:
                break
            scanned.append(fresh[0])
            peak = ends.at(fresh[0])
            if len(rises := (yield from self._rises(peak))):
                more = yield from self._ascent.climb(rises, np.tile(peak.scales, (len(rises), 1)), peak)
                ends = Curvature(*map(np.concatenate, zip(ends, more, strict=True)))
                masses = np.append(masses, self._ascent.log_masses(more))
        weighable = len(peaks) > 1 and not fresh and not self._relabelled(ends, peaks)
        given = self._posterior.values(ends.points[peaks]) if weighable else {}
        return ends, masses, Modes(given, len(peaks), weighable, float(np.ptp(ends.density[peaks])))

    def _separate(self, ends: Curvature, masses: Array) -> list[int]:
        """The best end, and then those that matter and have reached a top of their own."""
        best, *others = np.argsort(-masses, kind="stable").tolist()
        peaks = [best]
        at_top = ends.distance_to_top(self._ascent.arrow) < 1.0
        for end in others if at_top[best] else ():
            matters = at_top[end] and masses[end] > masses[best] - NEGLIGIBLE
            if matters and all(self._valley_between(ends, end, peak) for peak in peaks):
                peaks.append(end)
        return peaks

    def _apart(self, ends: Curvature, masses: Array, new: int, old: int) -> bool:
        return new != old and (masses[new] > masses[old] + 2 * NEGLIGIBLE or self._valley_between(ends, new, old))

    def _valley_between(self, ends: Curvature, first: int, second: int) -> bool:
        start, end = ends.points[[first, second]]
        if (abs(end - start)[: self._dimension] <= np.minimum(*ends.scales[[first, second]])).all():
            return False
        lowest = self._ascent.heights_between(start[None], end).min()
        return bool(lowest < ends.density[[first, second]].min() - _VALLEY)

    def _rises(self, peak: Curvature) -> Generator[None, None, Array]:
        """The highest places at which a ray has climbed out of a valley."""
        found: list[tuple[float, Array]] = []
        rays = self._rays(peak)
        size = max(1, int(1e7 / (_STOPS * (self._posterior.density_tape.cost + 20 * self._dimension))))
        for start in range(0, len(rays), size):
            some = rays[start : start + size]
            nearest = np.minimum(1 / abs(some / np.minimum(2 * peak.scales, 1.0)).max(axis=1), 0.1)
            stops = np.tile(peak.points[0], (len(some), _STOPS, 1))
            stops[..., : self._dimension] += np.geomspace(nearest, 1.0, _STOPS, axis=1)[..., None] * some[:, None]
            heights = self._chain.heights(stops)
            risen = heights > np.minimum(np.minimum.accumulate(heights, axis=1), peak.density) + _VALLEY
            tops = risen & (np.diff(heights, prepend=-np.inf) > 0) & (np.diff(heights, append=-np.inf) <= 0)
            found += zip(heights[tops].tolist(), stops[tops], strict=True)
            yield
        found.sort(key=lambda rise: -rise[0])
        return np.array([point for _, point in found[:_CLIMBED]])

    def _rays(self, peak: Curvature) -> Array:
        """Through the peak's mirror image and the first guesses, and both ways along each scalar unknown.

        Where the data say little of several, the peak may be a plateau that only their moving together can leave.
        """
        centre, singles = peak.points[0, : self._dimension], self._ascent.arrow.singles
        reach = np.maximum(_REACH * (self._spreads + abs(centre)), 20 * peak.scales[0])
        axes = (singles[:, None] == np.arange(self._dimension)) * reach
        loose = axes[peak.scales[0, singles] > _LOOSE * self._spreads[singles]]
        mixes = self._generator.standard_normal((_MIXED if len(loose) > 1 else 0, len(loose))) @ loose
        both_ways = np.stack([axes, -axes], axis=1).reshape(-1, self._dimension)
        rays = np.vstack([-3 * centre, 2 * (self._guesses - centre), both_ways, mixes])
        return rays[rays.any(axis=1)][: max(3, int(_SCANNING / (_STOPS * self._posterior.density_tape.cost)))]

    def _relabelled(self, ends: Curvature, peaks: list[int]) -> bool:
        """Whether two peaks hold the same numbers in different places, as when two clusters swap names."""
        points, widths = ends.points[peaks, : self._dimension], 3 * ends.scales[peaks]
        for number, (point, width) in enumerate(zip(points, widths, strict=True)):
            for other in points[:number]:
                moved = np.flatnonzero(abs(point - other) > width)[:200]
                swapped = abs(point[moved, None] - other[moved]) < width[moved, None]
                mirrored = abs(point[moved] + other[moved]) < width[moved]  # a share, against one minus itself
                if swapped.any() and (swapped.any(axis=1) | mirrored).mean() > 0.5:
                    return True
        return False
