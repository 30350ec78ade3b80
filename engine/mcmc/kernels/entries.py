"""The kernels that Python calls. Each takes a chain's address and four more whole numbers or addresses."""

import math
from math import inf

from engine.mcmc.kernels import gibbs, hopping, independence, metropolis, nuts
from engine.mcmc.kernels.integrator import CURRENT, measure, vector
from engine.mcmc.kernels.interpreter import log_density, run
from engine.mcmc.kernels.native import Floats, Record, bytes_at, chain_at, floats_at, integers_at, kernel, shifted
from engine.mcmc.kernels.records import INDEPENDENT, METROPOLIS, NUTS
from engine.mcmc.kernels.vectors import add_scaled, copy

_GAMMA, _KAPPA, _T0 = 0.05, 0.75, 10.0  # dual averaging, as in Hoffman and Gelman (2014), section 3.2


def advance(address: int, until: int, allowance: int, _: int, __: int) -> None:
    """Draw until the chain holds `until` draws, has used `allowance` evaluations or is told to halt."""
    chain = chain_at(address)
    position, current, limit = floats_at(chain.position), vector(chain, CURRENT), chain.evaluations + allowance
    if chain.method != INDEPENDENT:
        _settle(chain)
        chain.evaluations -= 1  # work must not depend on how a run is sliced
    while chain.count < until and chain.evaluations < limit and _move(chain):
        copy(position, current, chain.dimension)
        if chain.peak_count and hopping.hop(chain):
            _settle(chain)
        if chain.step_count:
            gibbs.sweep(chain)
            _settle(chain)
        if chain.target_acceptance > 0.0:
            _adapt(chain)
        _record(chain)


def evaluate(address: int, points: int, count: int, densities: int, gradients: int) -> None:
    """`gradients` is 0 if they are not wanted."""
    chain = chain_at(address)
    for i in range(count):
        copy(floats_at(chain.position), shifted(floats_at(points), i * chain.coordinates), chain.coordinates)
        floats_at(densities)[i] = log_density(chain, chain.gradient_tape if gradients else chain.density_tape)
        if gradients:
            copy(shifted(floats_at(gradients), i * chain.dimension), floats_at(chain.gradient), chain.dimension)


def climb(address: int, points: int, count: int, directions: int, sweeps: int) -> None:
    """Move each point uphill along its direction, then give it some Gibbs sweeps."""
    chain = chain_at(address)
    for i in range(count):
        point = shifted(floats_at(points), i * chain.coordinates)
        direction = shifted(floats_at(directions), i * chain.dimension)
        _height(chain, point, direction, _best_length(chain, point, direction))
        for _ in range(sweeps):
            gibbs.sweep(chain)
        copy(point, floats_at(chain.position), chain.coordinates)


@kernel
def _settle(chain: Record) -> None:
    """Make the chain's position the current point. Metropolis must compare heights from one and the same tape."""
    if chain.method != METROPOLIS:
        chain.log_density = measure(chain, vector(chain, CURRENT))
    else:
        copy(vector(chain, CURRENT), floats_at(chain.position), chain.dimension)
        chain.log_density = log_density(chain, chain.density_tape)


@kernel
def _move(chain: Record) -> bool:
    """One transition. If a halt comes meanwhile, undo it, to be made again later with the same random numbers."""
    random, evaluations, start = chain.random, chain.evaluations, floats_at(chain.start)
    waiting, log_weight = chain.waiting, chain.log_weight
    copy(start, floats_at(chain.position), chain.dimension)
    if chain.method == INDEPENDENT:
        _propose_independently(chain)
    elif chain.dimension and chain.method == NUTS:
        nuts.transition(chain)
    elif chain.dimension:
        metropolis.transition(chain)
    if integers_at(chain.halt)[0]:
        chain.random, chain.evaluations = random, evaluations
        chain.waiting, chain.log_weight = waiting, log_weight
        copy(floats_at(chain.position), start, chain.dimension)
        return False
    return True


@kernel
def _propose_independently(chain: Record) -> None:
    """NUTS takes the first turn and one now and then. It can reach, and leave, tails that the normal lacks."""
    if chain.count % chain.nuts_every:
        independence.transition(chain)
    else:
        _settle(chain)
        nuts.transition(chain)
        independence.weigh_current(chain)


@kernel
def _adapt(chain: Record) -> None:
    chain.adapted += 1
    count = float(chain.adapted)
    chain.mean_shortfall += (chain.target_acceptance - chain.acceptance - chain.mean_shortfall) / (count + _T0)
    log_step = chain.first_log_step - math.sqrt(count) / _GAMMA * chain.mean_shortfall
    if log_step > math.log(chain.longest_step):  # and store up no credit for the steps not taken
        log_step = math.log(chain.longest_step)
        chain.mean_shortfall = (chain.first_log_step - log_step) * _GAMMA / math.sqrt(count)
    chain.mean_log_step += count**-_KAPPA * (log_step - chain.mean_log_step)
    chain.step_size = math.exp(log_step)


@kernel
def _record(chain: Record) -> None:
    run(chain.report_tape)
    draws, report, spacing = shifted(floats_at(chain.draws), chain.count), floats_at(chain.report), chain.draw_spacing
    for i in range(chain.quantities):
        draws[i * spacing] = report[i]
    bytes_at(chain.divergent)[chain.count] = chain.diverged
    if chain.positions:
        kept = shifted(floats_at(chain.positions), chain.count * chain.coordinates)
        copy(kept, floats_at(chain.position), chain.coordinates)
    chain.count += 1


@kernel
def _height(chain: Record, point: Floats, direction: Floats, length: float) -> float:
    copy(floats_at(chain.position), point, chain.coordinates)
    add_scaled(floats_at(chain.position), direction, length, chain.dimension)
    return log_density(chain, chain.density_tape)


@kernel
def _best_length(chain: Record, point: Floats, direction: Floats) -> float:
    """Double a step while that gains height, or else shorten it until it does."""
    start, length = _height(chain, point, direction, 0.0), 1.0
    best = _height(chain, point, direction, length)
    factor = 2.0 if best > start else 0.3
    for _ in range(40):
        height = _height(chain, point, direction, length * factor)
        if best > start and not best < height < inf:
            break
        best, length = height, length * factor
    return length if best > start else 0.0
