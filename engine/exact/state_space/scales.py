"""The working scale, on which the parts of a series add up, and the series as roughly normal values on it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, logit, xlogy

from engine.exact.state_space.lattice import Lattice, Mask, bridged
from engine.exact.state_space.series import Kind
from engine.figures.marks import Values

_PILOT_EVENTS = 30
_FINEST = 1e-5  # of the range: noise below this would be lost in rounding


@dataclass(frozen=True)
class WorkingScale:
    name: Literal["plain", "log", "logit"]

    def forward(self, levels: Values) -> Values:
        return np.log(levels) if self.name == "log" else logit(levels) if self.name == "logit" else levels

    def back(self, working: Values) -> Values:
        if self.name == "log":
            return np.exp(np.minimum(working, 300))
        return expit(working) if self.name == "logit" else working

    def slope(self, levels: Values) -> Values:
        """How far a level moves for 1 on the working scale."""
        return levels if self.name == "log" else levels * (1 - levels) if self.name == "logit" else np.ones_like(levels)


PLAIN, LOG, LOGIT = WorkingScale("plain"), WorkingScale("log"), WorkingScale("logit")


def scales_for(lattice: Lattice, asked: str) -> list[WorkingScale]:
    if lattice.kind == "rate":
        return [LOGIT]
    if lattice.is_sparse:
        return [LOG]
    if lattice.kind == "measurement" and lattice.totals[lattice.seen].min() <= 0:
        return [PLAIN]
    return [scale for scale in (PLAIN, LOG) if asked in ("auto", scale.name)]


def sampling_variance(kind: Kind, scale: WorkingScale, levels: Values, sizes: Values) -> Values:
    """Of a Poisson or binomial row, on the working scale. For measurements, it is relative to that of one value."""
    if kind == "measurement":
        return 1 / sizes
    natural = LOGIT if kind == "rate" else LOG
    return natural.slope(levels) / scale.slope(levels) ** 2 / sizes


@dataclass(frozen=True, eq=False)
class Working:
    """A series on a working scale, for each slot."""

    scale: WorkingScale
    values: Values
    sampling: Values  # the variance that the size of a row gives it
    least_noise: float  # the variance of a typical row cannot be less, by chance or by rounding
    log_jacobians: Values
    middle: float
    typical_sampling: float

    @classmethod
    def of(cls, lattice: Lattice, scale: WorkingScale, expected: Values | None = None) -> "Working":
        """`expected` is from an earlier fit, and sets the variance of counts and rates."""
        seen = lattice.seen
        sizes = np.where(seen, lattice.sizes, np.median(lattice.sizes[seen]))
        if lattice.kind == "measurement":
            levels = bridged(lattice.totals / sizes, seen)
            values = scale.forward(levels)
            sampling = 1 / sizes
        else:
            pilot = _pilot(lattice) if expected is None else _within_reach(lattice, expected)
            sampling = sampling_variance(lattice.kind, scale, pilot, sizes)
            if lattice.is_sparse:
                levels = pilot
                values = scale.forward(pilot) + _residuals(lattice, pilot, sizes) * np.sqrt(sampling)
            else:
                half = 0.0 if scale == PLAIN else 0.5  # which takes the bias out of a logarithm
                levels = (lattice.totals + half) / (sizes + (lattice.kind == "rate"))
                values = scale.forward(levels)
                own = sampling_variance(lattice.kind, scale, levels, sizes)
                sampling *= np.cbrt((own / sampling).clip(1))  # so that a row's surprise is near its deviance
        middle, typical = np.median([values[seen], sampling[seen]], axis=1).tolist()
        least = _resolution(values[seen]) ** 2 / 12 if lattice.kind == "measurement" else typical
        least = max(least, (_FINEST * np.ptp(values[seen])) ** 2)
        return cls(scale, values, sampling, least, -np.log(scale.slope(levels)), middle, typical)


def _resolution(values: Values) -> float:
    """How finely values seem to have been recorded, if some are tied."""
    tiny = 1e-9 * (float(abs(values).max()) or 1.0)
    differences = np.diff(np.unique(values))
    differences = differences[differences > 1e-4 * tiny]
    if len(differences) == len(values) - 1:
        return tiny
    return float(differences.min()) / max(1, 8 - len(differences)) if len(differences) else tiny


def _pilot(lattice: Lattice) -> Values:
    """The level in the narrowest window around each slot that holds enough events."""
    count = len(lattice.sizes)
    sums = np.zeros((3, count + 1))
    np.cumsum([lattice.totals, lattice.sizes, lattice.sizes - lattice.totals], axis=1, out=sums[:, 1:])
    slots = np.arange(count)
    pilot = np.full(count, (sums[0, -1] + 0.5) / (sums[1, -1] + (lattice.kind == "rate")))
    for reach in 2 ** np.arange(int(np.log2(count)), 0, -1):
        totals, sizes, failures = sums[:, (slots + reach + 1).clip(max=count)] - sums[:, (slots - reach).clip(0)]
        enough: Mask = (np.minimum(totals, failures) if lattice.kind == "rate" else totals) >= _PILOT_EVENTS
        pilot[enough] = totals[enough] / sizes[enough]
    return pilot


def _within_reach(lattice: Lattice, expected: Values) -> Values:
    """Kept clear of 0 and of certainty, where a row would have no variance."""
    total, size = lattice.totals.sum() + 0.5, lattice.sizes.sum()
    most = 1 - 0.02 * (size - total + 1) / (size + 1) if lattice.kind == "rate" else np.inf
    if lattice.is_sparse and lattice.kind == "counts":
        expected = expected * total / (expected @ lattice.sizes)
    return expected.clip(0.02 * total / (size + 1), most)


def _residuals(lattice: Lattice, pilot: Values, sizes: Values) -> Values:
    """Pearson's, which keep the mean right. Past 2 they overstate the surprise, and the deviance takes over."""
    totals, expected = lattice.totals, pilot * sizes
    deviance = xlogy(totals, totals / expected)
    if lattice.kind == "rate":
        pearson = (totals - expected) / np.sqrt(expected * (1 - pilot))
        deviance += xlogy(sizes - totals, (sizes - totals) / (sizes - expected))
    else:
        pearson = (totals - expected) / np.sqrt(expected)
        deviance += expected - totals
    most = np.sqrt((2 * deviance).clip(4))
    return pearson.clip(-most, most)
