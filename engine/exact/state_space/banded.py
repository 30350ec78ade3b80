"""The Kalman filter and smoother of one structure, as a banded Cholesky factor (Ansley, 1979).

Each random part of a series is its own shocks passed through a recursion. One differencing polynomial undoes all the
recursions, and what it leaves has a banded covariance. Solving with that band's factor gives the standardised
one-step errors, so LAPACK runs the filter and nothing is compiled.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg.lapack import dpbtrf, dtbtrs

from engine.exact.state_space.lattice import Mask
from engine.exact.state_space.structures import Structure
from engine.figures.marks import Values

GAP_VARIANCE = 1e6  # a gap is a value with so much noise that it says nothing
PARTS = ("white", "level", "correlated", "slope", "season")
_BLOCK = 24


@dataclass(frozen=True, eq=False)
class Slots:
    """What every structure shares."""

    seen: Mask
    noise: Values  # the relative variance of each slot's noise
    elapsed: Values  # the time since the slot before
    volatility: Values  # the relative variance of all its shocks
    cycle: int = 1  # the period of a season that drifts
    season: float = 0.0  # the variance of that drift

    @cached_property
    def counted(self) -> Values:
        return self.seen.astype(float)


class Part(NamedTuple):
    passed: Values  # the polynomial through which its shocks reach the differenced series
    variances: Values  # of its shocks, for a share of 1


class Differencing:
    """What structures with the same memory and damping share."""

    def __init__(self, slots: Slots, memory: float, damping: float) -> None:
        self.slots, self.memory, self.damping = slots, memory, damping
        passed, products = _polynomials(slots.cycle, memory, damping)
        self.polynomial = passed[0]
        width, count = len(self.polynomial), len(slots.seen)
        padded = np.zeros((len(passed), width - 1 + count))
        white, level, correlated, slope, season, gaps = padded[:, width - 1 :]
        white[:] = correlated[:] = slots.noise * slots.volatility
        level[:] = slots.elapsed * slots.volatility
        slope[1:] = slots.volatility[1:]
        season[:] = slots.volatility
        gaps[~slots.seen] = GAP_VARIANCE
        correlated[0] /= 1 - memory**2  # each starts in its steady state
        slope[1] /= 1 - damping**2
        self.parts = {name: Part(passed[index], padded[index, width - 1 :]) for index, name in enumerate(PARTS)}
        recent = as_strided(padded, (len(passed), count, width), (*padded.strides, padded.strides[1]))
        self._bands = (recent.copy() @ products).reshape(len(passed), -1)  # flattened as LAPACK stores a band

    def filter(self, structure: Structure) -> "Filter | None":
        """None if rounding spoils the factor, which takes a very stiff structure and very many gaps."""
        shares = [structure.white, structure.level, structure.correlated, structure.slope, self.slots.season]
        band = (np.array([*shares, 1]) @ self._bands).reshape(-1, len(self.polynomial)).T
        factor, failed = dpbtrf(band, lower=1, overwrite_ab=1)
        return None if failed else Filter(self, structure, dict(zip(PARTS, shares, strict=True)), factor)


def filters(slots: Slots, structures: Sequence[Structure]) -> Iterator[tuple[int, "Filter"]]:
    """Each with its index. Those that share a differencing come together."""
    families: dict[tuple[float, float], list[int]] = {}
    for index, structure in enumerate(structures):
        families.setdefault((structure.memory, structure.damping), []).append(index)
    for family, indices in families.items():
        differencing = Differencing(slots, *family)
        for index in indices:
            if (made := differencing.filter(structures[index])) is not None:
                yield index, made


@dataclass(frozen=True, eq=False)
class Filter:
    """Arrays of columns have a row for each slot."""

    differencing: Differencing
    structure: Structure
    shares: dict[str, float]
    factor: Values

    @property
    def log_determinant(self) -> float:
        return 2 * float(np.log(self.factor[0].copy()) @ self.differencing.slots.counted)

    def solve(self, differenced: Values) -> Values:
        return np.asarray(dtbtrs(self.factor, differenced, uplo="L")[0])

    def whiten(self, columns: Values) -> Values:
        return self.solve(lagged(self.differencing.polynomial, columns))

    def _weights(self, whitened: Values) -> Values:
        return np.asarray(dtbtrs(self.factor, whitened, uplo="L", trans="T")[0])

    def scores(self, whitened: Values) -> Values:
        """Its product with a whitened step, turn and outlier at each slot, stacked in that order."""
        outliers = lagged(self.differencing.polynomial, self._weights(whitened)[::-1])
        steps = outliers.cumsum(axis=0)
        return np.array([steps, steps.cumsum(axis=0), outliers])[:, ::-1]

    @cached_property
    def information(self) -> Values:
        """The sum of squares of a whitened step, turn and outlier at each slot, by a backward pass over blocks.

        What a block hands on is the forcing left on the next few slots, and a constant forcing on all later ones.
        """
        width, count = self.factor.shape
        reach = width - 1
        size = max(_BLOCK, reach)
        blocks = -(-count // size)
        band = np.zeros((blocks * size, width))
        band[:count] = self.factor.T
        band[count:, 0] = 1e100
        dense = np.zeros((blocks, size + reach, size))
        within = np.arange(size)[:, None]
        dense[:, within + np.arange(width), within] = band.reshape(blocks, size, width)

        forcing = self._forcing(size)
        errors = np.linalg.solve(dense[:, :size], forcing[:size])
        handed = np.repeat(forcing[None, size:], blocks, axis=0)
        handed[:, :reach] -= dense[:, size:] @ errors
        own = errors[..., :width].transpose(0, 2, 1) @ errors[..., :width]
        later = np.zeros((blocks, width, width))
        for block in range(blocks - 1, 0, -1):
            carried = handed[block, :, :width]
            later[block - 1] = own[block] + carried.T @ later[block] @ carried
        squares = np.einsum("bij,bij->bj", errors, errors) + np.einsum("bij,bij->bj", handed, later @ handed)
        return squares[:, width:].reshape(blocks, 3, size).transpose(1, 0, 2).reshape(3, -1)[:, :count]

    def _forcing(self, size: int) -> Values:
        """Columns: what a block is handed, then each incident at each slot. Rows: its slots, then what it hands on."""
        polynomial = self.differencing.polynomial
        reach = len(polynomial) - 1
        outliers = lagged(polynomial, np.eye(size + reach + 1, size))
        steps = outliers.cumsum(axis=0)
        constant = np.ones(size + reach + 1)
        forcing = np.column_stack([np.eye(size + reach + 1, reach), constant, steps, steps.cumsum(axis=0), outliers])
        forcing[size:-1] -= forcing[-1]
        return forcing

    def shocks(self, whitened: Values) -> dict[str, Values]:
        """The expected shocks to each part, given one whitened column of residuals."""
        weights = self._weights(whitened)[::-1]
        return {
            name: self.shares[name] * part.variances * lagged(part.passed, weights)[::-1]
            for name, part in self.differencing.parts.items()
        }

    def moments(self, loadings: dict[str, Values]) -> tuple[Values, Values]:
        """Of sums of shocks: their whitened covariance with the series, and their own covariance given it."""
        shape = next(iter(loadings.values())).shape
        covariance, own = np.zeros(shape, order="F"), np.zeros((shape[1], shape[1]))
        for name, loading in loadings.items():
            if self.shares[name]:
                part = self.differencing.parts[name]
                weighted = (self.shares[name] * part.variances)[:, None] * loading
                covariance += lagged(part.passed, weighted)
                own += loading.T @ weighted
        whitened = self.solve(covariance)
        return whitened, own - whitened.T @ whitened


def lagged(polynomial: Values, columns: Values) -> Values:
    """A polynomial in the lag operator, applied down the rows."""
    result = np.multiply(columns, polynomial[0], order="F")
    for lag in polynomial[1 : len(columns)].nonzero()[0] + 1:
        result[lag:] += polynomial[lag] * columns[:-lag]
    return result


def recursion(factor: float, shocks: Values) -> Values:
    """Each value is its shock plus `factor` times the value before."""
    band = np.empty((2, len(shocks)), order="F")
    band[1] = -factor
    return np.asarray(dtbtrs(band, shocks, uplo="L", diag="U")[0])


@lru_cache(maxsize=64)
def _polynomials(cycle: int, memory: float, damping: float) -> tuple[Values, Values]:
    """For each part and then the gaps: what its shocks pass through, and the products that give its covariances."""
    change, summed = [1.0, -1.0], [1.0] * cycle
    forget, damp = ([1.0, -factor] if factor else [1.0] for factor in (memory, damping))
    whole = [change, summed, forget, damp]
    factors = [whole, [summed, forget, damp], [change, summed, damp], [summed, forget], [forget, damp], whole]
    polynomials = [reduce(np.convolve, each, np.ones(1)) for each in factors]
    width = len(polynomials[0])
    passed = np.array([np.pad(each, (0, 2 * width - len(each))) for each in polynomials])
    lags = np.arange(width)
    return passed[:, :width], passed[:, lags[::-1], None] * passed[:, lags[::-1, None] + lags]
