"""The integrator. Momenta, forces and offsets from the centre live in the space that the metric has made round.

Between its two kicks a leapfrog step drifts in a straight line. This one swings as it would under a normal posterior
with the chain's `frequency`, and the kicks carry only the rest of the force (Shahbaba, Lan, Johnson and Neal 2014).
The nearer the posterior is to that normal, the longer the steps can be. A frequency of 0 is the plain leapfrog.

A step that changes the energy too much is made again as 2, 4, 8 … shorter ones, as in WALNUTS (Bou-Rabee, Carpenter,
Kleppe and Liu 2025). So one step size serves both the mouth of a funnel and its neck.
"""

import math
from math import inf

from engine.mcmc.kernels.interpreter import log_density
from engine.mcmc.kernels.native import Floats, Record, floats_at, inlined, integers_at, kernel, normal_at, shifted
from engine.mcmc.kernels.normals import displace, standardise, stretch
from engine.mcmc.kernels.vectors import clear, copy, dot

MAX_ENERGY_ERROR = 1000.0

# The chain's scratch vectors that every transition uses. A point is a position followed by its force, and the end of
# a trajectory is a point, its momentum and its offset.
MOVE, CURRENT, _SPARE_END, FIRST_FREE = 0, 1, 3, 7

_SMOOTH, _ROUGH, _OUTSIDE = 0, 1, 2


@inlined
def vector(chain: Record, slot: int) -> Floats:
    return shifted(floats_at(chain.scratch), slot * chain.dimension)


@kernel
def measure(chain: Record, point: Floats) -> float:
    """Store the chain's position and the force there in `point`, and give the log density."""
    density, size, metric = log_density(chain, chain.gradient_tape), chain.dimension, normal_at(chain.metric)
    gradient, scales, force = floats_at(chain.gradient), floats_at(metric.scales), shifted(point, size)
    copy(point, floats_at(chain.position), size)
    for i in range(size):
        force[i] = scales[i] * gradient[i]
    if metric.rank:
        stretch(chain, metric, force, False)
    return density


@inlined
def find_offset(chain: Record, point: Floats, offset: Floats) -> None:
    if chain.frequency == 0.0:
        clear(offset, chain.dimension)
    else:
        standardise(chain, normal_at(chain.metric), point, offset)


@inlined
def turning(chain: Record, step: float) -> tuple[float, float]:
    """The cosine of a step's swing, and its sine divided by the frequency."""
    angle = chain.frequency * step
    return math.cos(angle), math.sin(angle) / chain.frequency if angle else step


@inlined
def stride(chain: Record, end: Floats, step: float, energy: float) -> bool:
    """One step from an end that has this energy, and False if the trajectory must stop instead.

    It leaves the new energy and log density in the chain.
    """
    copy(vector(chain, _SPARE_END), end, 4 * chain.dimension)
    outcome = _leaps(chain, end, step, 0, energy)
    chain.refined = outcome == _ROUGH
    return _refine(chain, end, step, energy) if outcome == _ROUGH else outcome == _SMOOTH


@kernel
def _refine(chain: Record, end: Floats, step: float, energy: float) -> bool:
    """Take the fewest halvings that are smooth. That is reversible only if the way back would take no fewer."""
    size, spare, halvings, outcome = 4 * chain.dimension, vector(chain, _SPARE_END), 0, _ROUGH
    while outcome == _ROUGH and halvings < chain.most_halvings:
        halvings += 1
        copy(end, spare, size)
        outcome = _leaps(chain, end, step, halvings, energy)
    if outcome != _SMOOTH:
        chain.diverged = outcome == _ROUGH
        return False
    reached, density = chain.end_energy, chain.end_density
    for fewer in range(halvings):
        copy(spare, end, size)
        if _leaps(chain, spare, -step, fewer, reached) != _ROUGH:
            return False
    chain.end_energy, chain.end_density = reached, density
    return True


@kernel
def _leaps(chain: Record, end: Floats, step: float, halvings: int, energy: float) -> int:
    """Cover the step in 2^halvings parts, for as long as the energy keeps within the tolerance.

    The shortest parts may cross a cliff in the density, which no halving would smooth.
    """
    size, part, lowest, highest = chain.dimension, step / (1 << halvings), energy, energy
    tolerance = chain.tolerance if halvings < chain.most_halvings else MAX_ENERGY_ERROR
    cosine, sine = turning(chain, abs(part)) if halvings else (chain.cosine, chain.sine)
    momentum = shifted(end, 2 * size)
    for _ in range(1 << halvings):
        chain.end_density = _leap(chain, end, part, cosine, sine if step > 0.0 else -sine)
        chain.end_energy = energy = 0.5 * dot(momentum, momentum, size) - chain.end_density
        # Stepping over an edge of the model's support is an exact rejection, not a failure of the integrator.
        if floats_at(chain.density)[1] != 0.0 or integers_at(chain.halt)[0]:
            return _OUTSIDE
        lowest, highest = (energy if energy < lowest else lowest), (energy if energy > highest else highest)
        if not (energy < inf and highest - lowest < tolerance):
            return _ROUGH
    return _SMOOTH


@inlined
def _leap(chain: Record, end: Floats, step: float, cosine: float, sine: float) -> float:
    size, move, spring = chain.dimension, vector(chain, MOVE), chain.frequency * chain.frequency
    force, momentum, offset = shifted(end, size), shifted(end, 2 * size), shifted(end, 3 * size)
    for i in range(size):
        momentum[i] += 0.5 * step * (force[i] + spring * offset[i])
    for i in range(size):
        old, speed = offset[i], momentum[i]
        move[i] = (cosine - 1.0) * old + sine * speed
        momentum[i], offset[i] = cosine * speed - spring * sine * old, cosine * old + sine * speed
    displace(chain, normal_at(chain.metric), floats_at(chain.position), end, move, 1.0)
    density = measure(chain, end)
    for i in range(size):
        momentum[i] += 0.5 * step * (force[i] + spring * offset[i])
    return density
