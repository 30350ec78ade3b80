"""The grid of ways in which a series may vary at random, each with its prior chance."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.figures.marks import Values

# (memory, the share of the noise that has it)
_CORRELATIONS = ((0.3, 1.0), (0.5, 1.0), (0.7, 1.0), (0.85, 1.0), (0.7, 0.5), (0.93, 0.8), (0.93, 0.4))
_DAMPINGS = (0.85, 0.98)
_LIVELIEST = 27.0  # the level's variance over the noise's, at which a series is all but a random walk
_CHANCES = {"still": 0.5, "correlated": 0.15, "wandering": 0.15, "both": 0.1, "bending": 0.1}


class Structure(NamedTuple):
    """The variances of each slot's shocks, as shares of one overall variance that is integrated out."""

    white: float = 1.0
    level: float = 0.0
    correlated: float = 0.0  # of the shock to noise that is AR(1)
    memory: float = 0.0
    slope: float = 0.0  # of the shock to a slope that is AR(1)
    damping: float = 0.0

    @property
    def noise(self) -> float:
        return self.white + self.correlated / (1 - self.memory**2)

    @property
    def fresh(self) -> float:
        """The part of the noise that the rows before cannot foretell."""
        return self.white + self.correlated

    @property
    def wanders(self) -> bool:
        return self.level > 0 or self.slope > 0

    def is_restless(self, slots: int) -> bool:
        """Whether the level moves by more than the noise within a short stretch."""
        stretch = short_stretch(slots)
        return self.level * stretch + self.slope * stretch**3 / 3 > self.noise


def short_stretch(slots: int) -> int:
    return min(max(slots // 10, 2), 12)


class StructureGrid(NamedTuple):
    structures: tuple[Structure, ...]
    log_priors: Values

    def take(self, indices: list[int]) -> "StructureGrid":
        return StructureGrid(tuple(self.structures[index] for index in indices), self.log_priors[indices])


@lru_cache(maxsize=16)
def grid_for(slots: int, *, wandering: bool, bending: bool, correlated: bool, coarse: bool = False) -> StructureGrid:
    """Variances run down to the least that so many slots could show."""
    stride = 2 if coarse else 1
    levels = _ladder(_LIVELIEST, 10 / slots**2, 3**stride) if wandering else []
    slopes = _ladder(9.0, 300 / slots**4, 6**stride)[: 10 // stride] if wandering and bending else []
    correlations = _CORRELATIONS[::stride] if correlated else ()
    families = {
        "still": [_shares()],
        "correlated": [_shares(0, *each) for each in correlations],
        "wandering": [_shares(level) for level in levels],
        "both": [_shares(level, *each) for each in correlations[::stride] for level in levels[3 // stride :: 2][:5]],
        "bending": [
            _shares(level, slope=slope, damping=damping)
            for damping in _DAMPINGS[stride - 1 :]
            for slope in slopes
            for level in (0, 0.3, 5)[::stride]
            if slope / (1 - damping) ** 2 > max(level, 10 / slots**2)
        ],
    }
    structures = tuple(structure for family in families.values() for structure in family)
    chances = np.array([_CHANCES[name] / len(family) for name, family in families.items() for _ in family])
    return StructureGrid(structures, np.log(chances / chances.sum()))


def _ladder(top: float, bottom: float, ratio: float) -> list[float]:
    return [top / ratio**rung for rung in range(max(1, 1 + int(np.log(top / bottom) / np.log(ratio))))]


def _shares(level: float = 0, memory: float = 0, share: float = 0, slope: float = 0, damping: float = 0) -> Structure:
    """From ratios to the noise. The overall variance is then near that of a one-step error in every structure."""
    correlated = share * (1 - memory**2)
    total = 1 - share + correlated + level + slope
    return Structure((1 - share) / total, level / total, correlated / total, memory, slope / total, damping)
