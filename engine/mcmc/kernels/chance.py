"""Random numbers. A chain's whole generator is one word, so a transition that is cut short can be undone."""

import math

import numpy as np

from engine.mcmc.kernels.native import Floats, Record, inlined, kernel

_GAMMA, _FIRST, _SECOND = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def uniform(chain: Record) -> float:
    """Strictly between 0 and 1, by SplitMix64 (Steele, Lea and Flood 2014)."""
    chain.random += _GAMMA
    z = chain.random
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return (np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def fill_normal(chain: Record, out: Floats, size: int) -> None:
    """Marsaglia's polar method."""
    filled = 0
    while filled < size:
        x, y = 2.0 * uniform(chain) - 1.0, 2.0 * uniform(chain) - 1.0
        radius = x * x + y * y
        if radius < 1.0:
            factor = math.sqrt(-2.0 * math.log(radius) / radius)
            out[filled] = x * factor
            if filled + 1 < size:
                out[filled + 1] = y * factor
            filled += 2
