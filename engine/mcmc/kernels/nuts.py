"""The multinomial No-U-Turn sampler (Hoffman and Gelman 2014; Betancourt 2017), without recursion.

A span of a trajectory is three vectors in a row: the sum of its momenta, its first momentum and its last.
"""

import math

from engine.mcmc.kernels.chance import fill_normal, uniform
from engine.mcmc.kernels.integrator import CURRENT, FIRST_FREE, find_offset, stride, turning, vector
from engine.mcmc.kernels.native import Floats, Record, inlined, kernel, reduction, shifted
from engine.mcmc.kernels.vectors import add_scaled, copy, dot

# Scratch vectors
_PROPOSAL, _BACK, _FRONT, _TOTAL, _JOINT, _SPANS = (FIRST_FREE + place for place in (0, 2, 6, 10, 11, 12))


@reduction
def _turns(total: Floats, first: Floats, last: Floats, new_total: Floats, new: Floats, end: Floats, size: int) -> bool:
    """Whether two adjoining spans turn back: as a whole, or either with the nearest step of the other."""
    a = b = c = d = e = f = 0.0
    for i in range(size):
        whole, left, right = total[i] + new_total[i], total[i] + new[i], last[i] + new_total[i]
        a += whole * first[i]
        b += whole * end[i]
        c += left * first[i]
        d += left * new[i]
        e += right * last[i]
        f += right * end[i]
    return not ((a > 0.0) & (b > 0.0) & (c > 0.0) & (d > 0.0) & (e > 0.0) & (f > 0.0))


@inlined
def _weigh(chain: Record, point: Floats, error: float) -> None:
    """Offer a new point as its subtree's proposal. To the tuning of the step size, a halved step is a failed one."""
    weight = math.exp(-error if error > -600.0 else 600.0)
    chain.acceptance += 0.0 if chain.refined else weight if weight < 1.0 else 1.0
    chain.weight += weight
    if uniform(chain) * chain.weight <= weight:
        copy(vector(chain, _PROPOSAL), point, 2 * chain.dimension)
        chain.proposed_density = chain.end_density


@inlined
def _grow(chain: Record, point: Floats, step: float, depth: int, energy: float) -> bool:
    """Take 2^depth steps from the end whose energy the chain holds.

    Spans merge as the digits of a binary counter carry, into the first.
    """
    size = chain.dimension
    momentum, span = shifted(point, 2 * size), vector(chain, _SPANS)
    chain.weight = 0.0
    for leaf in range(1 << depth):
        chain.leaps += 1
        if not stride(chain, point, step, chain.end_energy):
            return False
        _weigh(chain, point, chain.end_energy - energy)
        total, first, carry = momentum, momentum, leaf
        if not carry & 1:
            copy(span, momentum, size)
            copy(shifted(span, size), momentum, size)
        while carry & 1:
            span = shifted(span, -3 * size)
            if _turns(span, shifted(span, size), shifted(span, 2 * size), total, first, momentum, size):
                return False
            add_scaled(span, total, 1.0, size)
            total, first, carry = span, shifted(span, size), carry >> 1
        copy(shifted(span, 2 * size), momentum, size)
        span = shifted(span, 3 * size)
    return True


@inlined
def _launch(chain: Record) -> float:
    """Start a trajectory at the current point, and give its energy."""
    size, momentum = chain.dimension, vector(chain, _BACK + 2)
    copy(vector(chain, _BACK), vector(chain, CURRENT), 2 * size)
    fill_normal(chain, momentum, size)
    find_offset(chain, vector(chain, CURRENT), vector(chain, _BACK + 3))
    copy(vector(chain, _FRONT), vector(chain, _BACK), 4 * size)
    chain.cosine, chain.sine = turning(chain, chain.step_size)
    copy(vector(chain, _TOTAL), momentum, size)
    chain.acceptance, chain.leaps, chain.diverged = 0.0, 0, 0
    return 0.5 * dot(momentum, momentum, size) - chain.log_density


@kernel
def transition(chain: Record) -> None:
    size, energy, weight = chain.dimension, _launch(chain), 1.0
    total, joint, span = vector(chain, _TOTAL), vector(chain, _JOINT), vector(chain, _SPANS)
    back_energy = front_energy = energy
    for depth in range(chain.max_depth):
        forward = uniform(chain) < 0.5
        near, far = vector(chain, _FRONT if forward else _BACK), vector(chain, _BACK if forward else _FRONT)
        copy(joint, shifted(near, 2 * size), size)
        chain.end_energy = front_energy if forward else back_energy
        if not _grow(chain, near, chain.step_size if forward else -chain.step_size, depth, energy):
            break
        back_energy, front_energy = (back_energy, chain.end_energy) if forward else (chain.end_energy, front_energy)
        if uniform(chain) * weight < chain.weight:  # favours the new half
            copy(vector(chain, CURRENT), vector(chain, _PROPOSAL), 2 * size)
            chain.log_density = chain.proposed_density
        weight += chain.weight
        if _turns(total, shifted(far, 2 * size), joint, span, shifted(span, size), shifted(span, 2 * size), size):
            break
        add_scaled(total, span, 1.0, size)
    chain.acceptance /= chain.leaps
