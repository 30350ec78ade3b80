"""Updates of unknowns that a gradient cannot move, each given all the others."""

import math
from math import inf

import numpy as np

from engine.mcmc.kernels.chance import uniform
from engine.mcmc.kernels.elementary import exp
from engine.mcmc.kernels.interpreter import run
from engine.mcmc.kernels.native import Floats, Record, floats_at, kernel, shifted, step_at
from engine.mcmc.kernels.records import ENUMERATED, STEP, WEIGHTED
from engine.mcmc.kernels.vectors import copy

_SPACING = STEP.itemsize
_WALKS = 8  # proposals a sweep


@kernel
def sweep(chain: Record) -> None:
    for number in range(chain.step_count):
        step = step_at(chain.steps + number * _SPACING)
        values = shifted(floats_at(chain.position), step.first)
        if step.kind == WEIGHTED:
            _draw_weighted(chain, step, values)
        elif step.kind == ENUMERATED:
            _enumerate(chain, step, values)
        else:
            _walk(chain, step, values)


@kernel
def _draw_weighted(chain: Record, step: Record, values: Floats) -> None:
    """One run of the tape gives the log weight of every value."""
    run(step.tape)
    weights, size = floats_at(step.result), int(step.high - step.low) + 1
    peak, total = -inf, 0.0
    for i in range(size):
        peak = weights[i] if weights[i] > peak else peak
    for i in range(size):
        weights[i] = exp(weights[i] - peak if weights[i] > -inf else -inf)
    for i in range(size):
        total += weights[i]
    left = uniform(chain) * total
    for i in range(size):
        left -= weights[i]
        if left < 0.0:
            values[0] = step.low + i
            return


@kernel
def _enumerate(chain: Record, step: Record, values: Floats) -> None:
    """Try each value in turn, and keep the one whose log weight plus Gumbel noise is highest."""
    size, weights, chosen = step.members, floats_at(step.result), floats_at(step.scratch)
    best = shifted(chosen, size)
    for i in range(size):
        chosen[i], best[i] = values[i], -inf
    for offset in range(int(step.high - step.low) + 1):
        for i in range(size):
            values[i] = step.low + offset
        run(step.tape)
        for i in range(size):
            score = weights[i] - math.log(-math.log(uniform(chain)))
            if best[i] < score < inf:
                chosen[i], best[i] = values[i], score
    copy(values, chosen, size)


@kernel
def _walk(chain: Record, step: Record, values: Floats) -> None:
    """Metropolis moves of every order of magnitude up to the step's reach, so that none needs tuning."""
    size, weights, kept = step.members, floats_at(step.result), floats_at(step.scratch)
    kept_weights = shifted(kept, size)
    run(step.tape)
    copy(kept, values, size)
    copy(kept_weights, weights, size)
    for _ in range(_WALKS):
        for i in range(size):
            proposal = kept[i] + _move(chain, step)
            values[i] = proposal if step.low <= proposal <= step.high else kept[i]
        run(step.tape)
        for i in range(size):
            if kept_weights[i] + math.log(uniform(chain)) < weights[i] < inf:
                kept[i], kept_weights[i] = values[i], weights[i]
    copy(values, kept, size)


@kernel
def _move(chain: Record, step: Record) -> float:
    share = uniform(chain)
    length = np.floor((step.reach + 1.0) ** share) if step.whole else step.reach * math.exp(-12.0 * share * share)
    return length if uniform(chain) < 0.5 else -length
