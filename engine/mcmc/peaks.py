"""Finds where to start the chains, whatever the units, by climbing from scattered guesses with Newton's method."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from engine.mcmc.chain import Chain
from engine.mcmc.curvature import Arrow, Curvature, measure_curvature
from engine.mcmc.ensemble import Ensemble
from engine.mcmc.guesses import guess_positions, no_start
from engine.mcmc.metric import Metric, enough_draws, fit_metric
from engine.mcmc.pooling import retune
from engine.model.arithmetic import Array
from engine.model.posterior import Posterior

# Each guess's distance from the priors' centre, in prior spreads. Opposite pairs find both of two mirrored peaks.
_REACHES = np.array([0.0, 1.0, -1.0, 0.3, -0.3, 1.0, -1.0, 0.05])
_PATIENCE = 12  # rounds that stragglers get once the highest point is at a peak
_MAX_ROUNDS = 120
_NEGLIGIBLE = 8.0  # a peak with e⁻⁸ of the probability of the best gets no chain


class Start(NamedTuple):
    positions: Array  # one for each chain
    metric: Metric
    singles: Array


def find_start(ensemble: Ensemble, generator: np.random.Generator) -> Generator[None, None, Start]:
    """Chains are spread over all the peaks that matter, so that R-hat can tell if they fail to meet."""
    posterior, chain, count = ensemble.posterior, ensemble.chains[0], len(ensemble.chains)
    arrow, dimension = Arrow.of(posterior), posterior.layout.dimension
    costly = len(arrow.probes) * posterior.gradient_tape.cost + len(arrow.singles) ** 3 > 1e6
    points, spreads = _valid_guesses(posterior, chain, _REACHES[: 4 if costly else 8], generator)
    _set_reaches(ensemble, spreads)
    if not dimension:
        return Start(
            points[np.arange(count) % len(points)], Metric(np.ones(0), np.ones((0, 0)), np.ones(0)), arrow.singles
        )
    points, scales = yield from _ascend(posterior, chain, arrow, points, spreads[:, :dimension], generator)
    curvature = measure_curvature(chain, arrow, points, scales)
    peaks = _distinct_peaks(points, curvature)
    noise = generator.standard_normal((enough_draws(dimension), dimension))
    metric = fit_metric(*curvature.simulate(arrow, peaks[0], noise), arrow.singles)
    chosen = [peaks[number % len(peaks)] for number in range(count)]
    positions = [_scattered(chain, arrow, curvature, points, peak, generator) for peak in chosen]
    return Start(np.array(positions), metric, arrow.singles)


def _valid_guesses(
    posterior: Posterior, chain: Chain, reaches: Array, generator: np.random.Generator
) -> tuple[Array, Array]:
    coordinates = posterior.layout.coordinates
    noise = generator.standard_normal((len(reaches), coordinates))
    points, spreads = guess_positions(posterior, reaches[:, None] * noise[(np.arange(len(reaches)) + 1) // 2])
    central, valid = points[0].copy(), _valid(chain, points)
    attempts = int(np.clip(2e8 / (64 * (posterior.gradient_tape.cost + 50 * coordinates)), 1, 30))
    for _ in range(attempts):
        if 2 * valid.sum() > len(reaches):
            break
        # Spreads of every order of magnitude, since the priors' own have failed.
        magnitudes = 10 ** generator.uniform(-3, 1, (64, 1)) * 10 ** generator.normal(0, 1, (64, coordinates))
        more = guess_positions(posterior, magnitudes * generator.standard_normal((64, coordinates)))[0]
        found = more[_valid(chain, more)][: (~valid).sum()]
        filled = np.flatnonzero(~valid)[: len(found)]
        points[filled], valid[filled] = found, True
    if not valid.any():
        raise no_start(posterior, central)
    return points[valid], spreads[valid]


def _valid(chain: Chain, points: Array) -> Array:
    densities, gradients = chain.evaluate(points)
    return np.isfinite(densities) & np.isfinite(gradients).all(axis=-1) & np.isfinite(points).all(axis=-1)


def _set_reaches(ensemble: Ensemble, spreads: Array) -> None:
    for step in (step for chain in ensemble.chains for step in chain.steps):
        widest = spreads[:, step["first"] : step["first"] + step["members"]].max()
        step["reach"] = min(step["high"] - step["low"], 6 * widest + 3 * step["whole"])


def _ascend(
    posterior: Posterior, chain: Chain, arrow: Arrow, points: Array, scales: Array, generator: np.random.Generator
) -> Generator[None, None, tuple[Array, Array]]:
    pooled = any(block.pooling for block in posterior.blocks)
    scales, heights = scales.copy(), chain.evaluate(points)[0]
    climbing, patience = np.ones(len(points), bool), _PATIENCE
    for number in range(_MAX_ROUNDS):
        if pooled and climbing[best := heights.argmax()]:
            points = retune(posterior, chain, points[[best] * 4], points, generator)
        curvature = measure_curvature(chain, arrow, points[climbing], scales[climbing])
        sweeps = int(bool(posterior.updates) and number < 6)
        points[climbing] = chain.climb(points[climbing], curvature.newton_step(arrow), sweeps)
        heights = chain.evaluate(points)[0]
        rescaled = abs(np.log(curvature.scales / scales[climbing])).max(axis=1) > 1.0
        scales[climbing] = curvature.scales
        climbing[climbing] = (heights[climbing] - curvature.density > 0.02) | (rescaled & (number < 30)) | bool(sweeps)
        patience -= not climbing[heights.argmax()]
        if not climbing.any() or not patience:
            break
        yield
    return points, scales


def _distinct_peaks(points: Array, curvature: Curvature) -> list[int]:
    """The most probable first, and then each time the one farthest from those before."""
    volumes = curvature.log_volume - curvature.log_volume[curvature.density.argmax()]
    masses = curvature.density + np.clip(volumes, -_NEGLIGIBLE, _NEGLIGIBLE)  # a rough measure, so not trusted far
    peaks = [int(masses.argmax())]
    others = [int(point) for point in np.flatnonzero(masses > masses.max() - _NEGLIGIBLE) if point != peaks[0]]
    scaled = points[:, : curvature.scales.shape[1]] / curvature.scales[peaks[0]]
    while others:
        distances = abs(scaled[others, None] - scaled[peaks]).max(axis=-1).min(axis=-1)
        peaks.append(others.pop(int(distances.argmax())))
    return peaks


def _scattered(
    chain: Chain, arrow: Arrow, curvature: Curvature, points: Array, peak: int, generator: np.random.Generator
) -> Array:
    """A point further from the peak than a typical draw, unless the density there is far lower than it should be."""
    dimension = curvature.scales.shape[1]
    offset = curvature.simulate(arrow, peak, generator.standard_normal((1, dimension)))[0][0]
    for factor in 1.5 * 0.4 ** np.arange(12):
        position = points[peak].copy()
        position[:dimension] += factor * offset
        density, gradient = chain.evaluate(position[None])
        if density[0] > curvature.density[peak] - 2 * dimension - 10 and np.isfinite(gradient).all():
            return position
    return points[peak]
