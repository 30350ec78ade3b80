"""Random-walk Metropolis, with proposals shaped by the metric."""

import math

from engine.mcmc.kernels.chance import fill_normal, uniform
from engine.mcmc.kernels.integrator import CURRENT, MOVE, drift, vector
from engine.mcmc.kernels.interpreter import log_density
from engine.mcmc.kernels.native import Record, floats_at, kernel
from engine.mcmc.kernels.vectors import copy


@kernel
def transition(chain: Record) -> None:
    current = vector(chain, CURRENT)
    fill_normal(chain, vector(chain, MOVE), chain.dimension)
    drift(chain, current, chain.step_size)
    density = log_density(chain, chain.density_tape)
    chain.acceptance = 1.0 if density > chain.log_density else math.exp(density - chain.log_density)
    if uniform(chain) < chain.acceptance:
        copy(current, floats_at(chain.position), chain.dimension)
        chain.log_density = density
