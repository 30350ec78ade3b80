"""Finds where to start the chains, whatever the units, by climbing from scattered guesses."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from engine.errors import InputError
from engine.mcmc.ascent import Ascent
from engine.mcmc.chain import Chain
from engine.mcmc.curvature import ArrowheadPattern, Curvature
from engine.mcmc.ensemble import Ensemble
from engine.mcmc.guesses import guess_positions, has_vague_prior, no_start
from engine.mcmc.metric import InverseMetric, NormalApproximation
from engine.mcmc.modes import NEGLIGIBLE, Modes, ModeSearch
from engine.mcmc.splits import split_models
from engine.model.arithmetic import Array
from engine.model.posterior import TargetDensity

# Each guess's distance from the priors' centre, in prior spreads. Opposite pairs find both of two mirrored peaks.
_REACHES = np.array([0.0, 1.0, -1.0, 0.3, -0.3, 1.0, -1.0, 0.05])
_SCREENING = 5e6  # the cost of trying modest guesses


class Start(NamedTuple):
    positions: Array  # one for each chain
    normal: NormalApproximation  # about the most probable peak
    singles: Array
    modes: Modes


def find_start(ensemble: Ensemble, generator: np.random.Generator) -> Generator[None, None, Start]:
    """Chains are spread over all the peaks that matter, so that R-hat can tell if they fail to meet."""
    posterior, chain, count = ensemble.posterior, ensemble.chains[0], len(ensemble.chains)
    ascent, dimension = Ascent(posterior, chain, generator), posterior.layout.dimension
    arrow = ascent.arrow
    costly = len(arrow.probes) * posterior.gradient_tape.cost + len(arrow.singles) ** 3 > 1e6
    points, spreads = _valid_guesses(posterior, chain, _REACHES[: 4 if costly else 8], generator)
    _set_reaches(ensemble, spreads)
    if not dimension:
        nothing = NormalApproximation(np.ones(0), InverseMetric.diagonal(np.ones(0)))
        return Start(points[np.arange(count) % len(points)], nothing, arrow.singles, Modes({}, 0, False))
    for point in (yield from _fits_to_splits(posterior, chain, generator)):
        points, spreads = np.vstack([points, point]), np.vstack([spreads, spreads[0]])
    points, spreads = map(np.vstack, zip((points, spreads), _modest_guesses(posterior, chain, generator), strict=True))
    ends = yield from ascent.climb(points, spreads[:, :dimension])
    search = ModeSearch(posterior, chain, ascent, points, spreads[0], generator)
    ends, masses, modes = yield from search.widened(ends)
    peaks = [ends.at(peak) for peak in _distinct_peaks(ends, masses)]
    positions = [_scattered(chain, arrow, peaks[number % len(peaks)], generator) for number in range(count)]
    return Start(np.array(positions), peaks[0].normal(arrow, generator), arrow.singles, modes)


def _fits_to_splits(
    posterior: TargetDensity, chain: Chain, generator: np.random.Generator
) -> Generator[None, None, list[Array]]:
    found = []
    for model in split_models(posterior.model):
        split = TargetDensity(model)
        climber = chain.twin(split)
        try:
            points, spreads = _valid_guesses(split, climber, _REACHES[:1], generator, tries=1)
        except InputError:  # a part cannot produce the rows that it was given
            continue
        if split.layout.dimension:
            peak = yield from Ascent(split, climber, generator).climb(points, spreads[:, : split.layout.dimension])
            found.append(posterior.positions(split.values(peak.points)))
    return [point for point in found if _valid(chain, point).all()]


def _valid_guesses(
    posterior: TargetDensity, chain: Chain, reaches: Array, generator: np.random.Generator, tries: int = 30
) -> tuple[Array, Array]:
    coordinates = posterior.layout.coordinates
    noise = generator.standard_normal((len(reaches), coordinates))
    points, spreads = guess_positions(posterior, reaches[:, None] * noise[(np.arange(len(reaches)) + 1) // 2])
    central, valid = points[0].copy(), _valid(chain, points)
    attempts = int(np.clip(2e8 / (64 * (posterior.gradient_tape.cost + 50 * coordinates)), 1, tries))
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


def _modest_guesses(posterior: TargetDensity, chain: Chain, generator: np.random.Generator) -> tuple[Array, Array]:
    """The central one and the best of many, if some prior is vague."""
    coordinates = posterior.layout.coordinates
    if not has_vague_prior(posterior):
        return np.empty((0, coordinates)), np.empty((0, coordinates))
    count = int(np.clip(_SCREENING / (posterior.density_tape.cost + 100 * coordinates), 4, 1024))
    jitter = generator.standard_normal((count, coordinates))
    jitter[:, ArrowheadPattern.of(posterior).members] *= 0.1
    jitter[0] = 0.0
    points, spreads = guess_positions(posterior, jitter, modest=True)
    best = np.union1d([0], np.argsort(-chain.heights(points), kind="stable")[: min(count // 64, 4)])
    best = best[_valid(chain, points[best])]
    return points[best], spreads[best]


def _valid(chain: Chain, points: Array) -> Array:
    densities, gradients = chain.evaluate(points)
    return np.isfinite(densities) & np.isfinite(gradients).all(axis=-1) & np.isfinite(points).all(axis=-1)


def _set_reaches(ensemble: Ensemble, spreads: Array) -> None:
    for step in (step for chain in ensemble.chains for step in chain.steps):
        widest = spreads[:, step["first"] : step["first"] + step["members"]].max()
        step["reach"] = min(step["high"] - step["low"], 6 * widest + 3 * step["whole"])


def _distinct_peaks(curvature: Curvature, masses: Array) -> list[int]:
    """The most probable first, and then each time the one farthest from those before."""
    masses = masses if masses.max() > -np.inf else curvature.density
    peaks = [int(masses.argmax())]
    others = [int(point) for point in np.flatnonzero(masses > masses.max() - NEGLIGIBLE) if point != peaks[0]]
    scaled = curvature.points[:, : curvature.scales.shape[1]] / curvature.scales[peaks[0]]
    while others:
        distances = abs(scaled[others, None] - scaled[peaks]).max(axis=-1).min(axis=-1)
        peaks.append(others.pop(int(distances.argmax())))
    return peaks


def _scattered(chain: Chain, arrow: ArrowheadPattern, peak: Curvature, generator: np.random.Generator) -> Array:
    """A point further from the peak than a typical draw, unless the density there is far lower than it should be."""
    dimension = peak.scales.size
    offset = peak.simulate(arrow, generator.standard_normal((1, dimension)))[0].ravel()
    for factor in 1.5 * 0.4 ** np.arange(12):
        position = peak.points[0].copy()
        position[:dimension] += factor * offset
        density, gradient = chain.evaluate(position[None])
        if density[0] > peak.density[0] - 2 * dimension - 10 and np.isfinite(gradient).all():
            return position
    return peak.points[0]
