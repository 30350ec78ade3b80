"""The leapfrog integrator. Momenta and forces live in the space that the metric has made round."""

from engine.mcmc.kernels.interpreter import log_density
from engine.mcmc.kernels.native import Floats, Record, floats_at, inlined, kernel, shifted
from engine.mcmc.kernels.vectors import add_columns, add_dots, add_scaled, clear, copy

# The chain's scratch vectors that every transition uses. A point is a position followed by its force.
SPARE, LOADINGS, CURRENT = 0, 1, 2


@inlined
def vector(chain: Record, slot: int) -> Floats:
    return shifted(floats_at(chain.scratch), slot * chain.dimension)


@kernel
def _stretch(chain: Record, target: Floats) -> None:
    """target += U diag(stretches) Uᵀ target"""
    size, rank, loadings = chain.dimension, chain.rank, vector(chain, LOADINGS)
    clear(loadings, rank)
    add_dots(loadings, floats_at(chain.directions), target, size, rank, size)
    stretches = floats_at(chain.stretches)
    for j in range(rank):
        loadings[j] *= stretches[j]
    add_columns(target, floats_at(chain.directions), loadings, size, rank, size)


@kernel
def drift(chain: Record, start: Floats, velocity: Floats, time: float) -> None:
    """Put the chain's position where `velocity` carries `start`."""
    if chain.rank:
        copy(vector(chain, SPARE), velocity, chain.dimension)
        velocity = vector(chain, SPARE)
        _stretch(chain, velocity)
    position, scales = floats_at(chain.position), floats_at(chain.scales)
    for i in range(chain.dimension):
        position[i] = start[i] + time * scales[i] * velocity[i]


@kernel
def measure(chain: Record, point: Floats) -> float:
    """Store the chain's position and the force there in `point`, and give the log density."""
    density, size = log_density(chain, chain.gradient_tape), chain.dimension
    gradient, scales, force = floats_at(chain.gradient), floats_at(chain.scales), shifted(point, size)
    copy(point, floats_at(chain.position), size)
    for i in range(size):
        force[i] = scales[i] * gradient[i]
    if chain.rank:
        _stretch(chain, force)
    return density


@inlined
def leapfrog(chain: Record, point: Floats, momentum: Floats, step: float) -> float:
    size = chain.dimension
    add_scaled(momentum, shifted(point, size), 0.5 * step, size)
    drift(chain, point, momentum, step)
    density = measure(chain, point)
    add_scaled(momentum, shifted(point, size), 0.5 * step, size)
    return density
