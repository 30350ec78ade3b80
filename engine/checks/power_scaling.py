"""What stronger or weaker priors would do, by reweighting the draws (Kallioinen, Paananen, Bürkner and Vehtari, 2024).

Raising a prior to a power above 1 strengthens it: Normal(0, 1) to the power 2 is Normal(0, 0.71).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from engine.checks.pareto import highest_k, smoothed_weights
from engine.checks.work import Steps, runs
from engine.mcmc.snapshot import Snapshot
from engine.model.arithmetic import Array
from engine.model.distributions import Single
from engine.model.lines import Unknown
from engine.model.model import Model

SENSITIVE = 0.05
_NUDGE = 1.01
_POWERS = (2.0, 1.25)  # the first at which the weights can be trusted is shown


class LogDensities(NamedTuple):
    """At the draws whose flat places in the run are `places`: the log of each stated prior, and of the likelihood."""

    places: Array
    priors: dict[str, Array]
    likelihood: Array


class PowerWeights(NamedTuple):
    """The weights of the draws under a term raised to 1 / `power`, and to `power`."""

    power: float
    weaker: Array
    stronger: Array


def stated_priors(model: Model) -> list[str]:
    """Not the flat priors, which have no strength, nor a hierarchy's inner levels, which are part of the model."""

    def stated(unknown: Unknown) -> bool:
        prior = unknown.distribution
        numbers = [node for part in prior.parts for node in part.parameters]
        if not (numbers and all(node.constant for node in numbers)):
            return False
        normal = isinstance(prior, Single) and prior.name == "Normal"
        standard = normal and numbers[0].equals(0) and numbers[1].equals(1)
        return not (standard and unknown.labels is not None)  # z-scores of groups

    return [unknown.name for unknown in sorted(model.latents, key=lambda unknown: unknown.line) if stated(unknown)]


def terms(model: Model, run: Snapshot) -> Steps[LogDensities]:
    total = run.divergent.size
    cost = model.rows_used + len(run.names)
    places = np.linspace(0, total - 1, min(total, int(np.clip(1e8 / cost, 2000, 8000)))).astype(int)
    draws = run.subset(len(places))
    likelihood = np.empty(len(places))
    priors = {name: np.empty(len(places)) for name in stated_priors(model)}
    for some in runs(len(places), cost / 10):
        chosen = {name: values[some] for name, values in draws.items()}
        likelihood[some] = model.log_likelihood(chosen)
        found = model.log_priors(chosen)
        for name, values in priors.items():
            values[some] = found[name]
        yield some.stop / len(places)
    return LogDensities(places, priors, likelihood)


def scaled(logs: Array) -> PowerWeights | None:
    """The largest change that the draws can stand in for, if any."""
    for power in _POWERS:
        (weaker, low), (stronger, high) = (smoothed_weights((each - 1) * logs) for each in (1 / power, power))
        if max(low, high) <= highest_k(len(logs)):
            return PowerWeights(power, weaker, stronger)
    return None


def nudged(logs: Array) -> PowerWeights:
    return PowerWeights(_NUDGE, *(smoothed_weights((each - 1) * logs)[0] for each in (1 / _NUDGE, _NUDGE)))


def sensitivities(draws: Array, nudges: Sequence[PowerWeights]) -> list[float]:
    """How fast the belief moves as each term's power doubles, in cumulative Jensen-Shannon distance."""
    order = np.argsort(draws)
    gaps = np.diff(draws[order])
    if not 0 < gaps.sum() < math.inf:
        return [0.0] * len(nudges)

    def moved(weights: Array) -> float:
        return max(_distance(gaps, weights[order]), _distance(gaps[::-1], weights[order[::-1]]))

    return [(moved(nudge.weaker) + moved(nudge.stronger)) / (2 * math.log2(nudge.power)) for nudge in nudges]


def _distance(gaps: Array, weights: Array) -> float:
    even, weighted = np.arange(1, len(weights)) / len(weights), np.cumsum(weights)[:-1]
    middle = (even + weighted) / 2
    divergence = gaps @ (rel_entr(even, middle) + rel_entr(weighted, middle)) / math.log(2)
    return math.sqrt(max(divergence, 0) / (gaps @ (even + weighted)))
