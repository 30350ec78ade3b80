"""The integrator. Momenta, forces and offsets from the centre live in the space that the metric has made round.

Between its two kicks a leapfrog step drifts in a straight line. This one swings as it would under a normal posterior
with the chain's `frequency`, and the kicks carry only the rest of the force (Shahbaba, Lan, Johnson and Neal 2014).
The nearer the posterior is to that normal, the longer the steps can be. A frequency of 0 is the plain leapfrog.
"""

from engine.mcmc.kernels.interpreter import log_density
from engine.mcmc.kernels.native import Floats, Record, floats_at, inlined, kernel, shifted
from engine.mcmc.kernels.vectors import add_columns, add_dots, clear, copy

# The chain's scratch vectors that every transition uses. A point is a position followed by its force.
MOVE, LOADINGS, CURRENT = 0, 1, 2


@inlined
def vector(chain: Record, slot: int) -> Floats:
    return shifted(floats_at(chain.scratch), slot * chain.dimension)


@kernel
def _stretch(chain: Record, target: Floats, undo: bool) -> None:
    """target += U diag(stretches) Uᵀ target, or the inverse."""
    size, rank, loadings = chain.dimension, chain.rank, vector(chain, LOADINGS)
    clear(loadings, rank)
    add_dots(loadings, floats_at(chain.directions), target, size, rank, size, 1.0)
    stretches = floats_at(chain.stretches)
    for j in range(rank):
        loadings[j] *= -stretches[j] / (1.0 + stretches[j]) if undo else stretches[j]
    add_columns(target, floats_at(chain.directions), loadings, size, rank, size)


@kernel
def drift(chain: Record, start: Floats, time: float) -> None:
    """Put the chain's position where its MOVE vector carries `start`. That vector is used up."""
    move, position, scales = vector(chain, MOVE), floats_at(chain.position), floats_at(chain.scales)
    if chain.rank:
        _stretch(chain, move, False)
    for i in range(chain.dimension):
        position[i] = start[i] + time * scales[i] * move[i]


@kernel
def measure(chain: Record, point: Floats) -> float:
    """Store the chain's position and the force there in `point`, and give the log density."""
    density, size = log_density(chain, chain.gradient_tape), chain.dimension
    gradient, scales, force = floats_at(chain.gradient), floats_at(chain.scales), shifted(point, size)
    copy(point, floats_at(chain.position), size)
    for i in range(size):
        force[i] = scales[i] * gradient[i]
    if chain.rank:
        _stretch(chain, force, False)
    return density


@inlined
def find_offset(chain: Record, point: Floats, offset: Floats) -> None:
    if chain.frequency == 0.0:
        clear(offset, chain.dimension)
        return
    centre, scales = floats_at(chain.centre), floats_at(chain.scales)
    for i in range(chain.dimension):
        offset[i] = (point[i] - centre[i]) / scales[i]
    if chain.rank:
        _stretch(chain, offset, True)


@inlined
def leap(chain: Record, end: Floats, step: float) -> float:
    """One step from the end of a trajectory, which is a point, its momentum and its offset. Gives the log density."""
    size, move, spring = chain.dimension, vector(chain, MOVE), chain.frequency * chain.frequency
    force, momentum, offset = shifted(end, size), shifted(end, 2 * size), shifted(end, 3 * size)
    cosine, sine = chain.cosine, (chain.sine if step > 0.0 else -chain.sine)
    for i in range(size):
        momentum[i] += 0.5 * step * (force[i] + spring * offset[i])
    for i in range(size):
        old, speed = offset[i], momentum[i]
        move[i] = (cosine - 1.0) * old + sine * speed
        momentum[i], offset[i] = cosine * speed - spring * sine * old, cosine * old + sine * speed
    drift(chain, end, 1.0)
    density = measure(chain, end)
    for i in range(size):
        momentum[i] += 0.5 * step * (force[i] + spring * offset[i])
    return density
