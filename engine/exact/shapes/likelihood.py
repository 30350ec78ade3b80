"""The likelihood of a mean under any model of the rows, with the sd integrated over the user's prior on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.beliefs.arrays import Array, Interval, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import LogFlat, truncate
from engine.errors import InputError
from engine.estimators.moments import SampleMoments
from engine.exact.likelihoods import Likelihood, NormalStatistics
from engine.exact.measurement import MeanLikelihood, NormalInverseGamma, Spread
from engine.exact.quadrature.nuisance import Branch, JointPosterior, WithNuisance
from engine.exact.shapes.families import BELL, ShapeFamily, Sums
from engine.exact.shapes.rows import FamilyRows, MomentRows, RowModel

_REACH = 16.0  # in logs, either side of the sd that is seen


def log_share(relative_spreads: Interval) -> Interval:
    """log(cv² / (1 + cv²)), where cv is sd / mean. The default prior on the sd of skewed values is level in this.

    That is LogFlat while cv is small, and falls off once it passes 1. Were it LogFlat throughout, a flat prior on the
    mean would put nearly all the belief on the widest lognormal.
    """
    low, high = (-math.log1p(cv**-2) for cv in relative_spreads)
    return low, high


@dataclass(frozen=True, eq=False)
class _SdBranch(Branch):
    """The nuisance is the log of the sd, which is about `unit`."""

    rows: RowModel
    prior: Distribution
    unit: float

    def bounds(self, x: Array) -> tuple[Array, Array]:
        low, high = (np.full(len(x), math.log(self.unit) + end) for end in (-_REACH, _REACH))
        if not self.prior.proper and (relative := self.rows.relative_spreads):
            low, high = (np.log(end * self.rows.distance(x)) for end in relative)
        least, most = np.log(self.prior.support)
        return np.clip(low, least, most), np.clip(high, least, most)

    def log_joint(self, x: Array, u: Array) -> Array:
        sd = np.exp(u)
        if not isinstance(self.prior, LogFlat):
            return self.rows.log(x, sd) + self.prior.log_density(sd) + u
        if (relative := self.rows.relative_spreads) is None:
            return self.rows.log(x, sd)
        low, high = log_share(relative)
        return self.rows.log(x, sd) - np.log1p((sd / self.rows.distance(x)) ** 2) + math.log(2 / (high - low))


@dataclass(frozen=True, eq=False)
class _JointPriorBranch(Branch):
    rows: RowModel
    prior: NormalInverseGamma
    unit: float

    def bounds(self, x: Array) -> tuple[Array, Array]:
        return np.full(len(x), math.log(self.unit) - _REACH), np.full(len(x), math.log(self.unit) + _REACH)

    def log_joint(self, x: Array, u: Array) -> Array:
        """Given the mean, the variance is InverseGamma."""
        shape = self.prior.shape + 0.5
        ratio = (self.prior.scale + self.prior.count * (x - self.prior.mean) ** 2 / 2) * np.exp(-2 * u)
        return self.rows.log(x, np.exp(u)) + shape * np.log(ratio) - ratio - math.lgamma(shape) + math.log(2)


@dataclass(frozen=True, eq=False)
class _KnownSdBranch(Branch):
    rows: RowModel
    sd: float

    def bounds(self, x: Array) -> tuple[Array, Array]:
        return np.full(len(x), math.log(self.sd)), np.full(len(x), math.log(self.sd))

    def log_joint(self, x: Array, u: Array) -> Array:
        return self.rows.log(x, np.exp(u))

    def log_marginal(self, x: Array) -> Array:
        return np.fmax(self.rows.log(x, np.array(self.sd)), -np.inf)


def _branch(rows: RowModel, spread: Spread, seen: float) -> Branch:
    if isinstance(spread, float):
        return _KnownSdBranch(rows, spread)
    if isinstance(spread, NormalInverseGamma):
        return _JointPriorBranch(rows, spread, seen or math.sqrt(spread.scale / spread.shape))
    prior = truncate(spread, 0.0)
    return _SdBranch(rows, prior, seen or (prior.median if prior.proper else 1.0))


@dataclass(frozen=True, eq=False)
class ShapedLikelihood(WithNuisance):
    """`models` are weighed by the data, and the likeliest comes first. `families` say how a single value arises.

    With no families, single values are taken to lie as `values` do.
    """

    models: Sequence[RowModel]
    families: Sequence[ShapeFamily]
    values: Array
    moments: SampleMoments
    spread: Spread = LogFlat()  # noqa: RUF009

    def given(self, spread: Spread) -> "ShapedLikelihood":
        return self if spread == self.spread else replace(self, spread=spread)

    @property
    def data(self) -> NormalStatistics:
        """The normal data that come closest."""
        seen = self.moments
        return NormalStatistics(seen.size, seen.mean, (seen.size - 1) * seen.sd**2)

    @property
    def support(self) -> Interval:
        return self.models[0].support

    @property
    def freedom(self) -> float:
        """Of normal values whose sd would be as well known."""
        return 2 * (self.moments.size - 1) / max(self.moments.kurtosis - 1, 2)

    @property
    def _proper_spread(self) -> bool:
        return isinstance(self.spread, float | NormalInverseGamma) or self.spread.proper

    @property
    def has_evidence(self) -> bool:
        """Whether it is the probability of the values, constants included."""
        return self._proper_spread and isinstance(self.models[0], FamilyRows)

    @lazy
    def branches(self) -> list[Branch]:  # type: ignore[override]
        if not (self.moments.sd or self._proper_spread):
            raise InputError(
                "Fewer than two different values lie above the detection limit, so they say nothing about the "
                "spread. Add a measured value, or state the spread."
            )
        return [_branch(rows, self.spread, self.moments.sd) for rows in self.models]

    def _guesses(self) -> list[tuple[float, float]]:
        seen = self.moments
        return [(seen.mean, (seen.sd or abs(seen.mean) or 1.0) / math.sqrt(seen.size))]

    def discounted(self, design_effect: float) -> Likelihood:
        moments = self.moments._replace(size=self.data.discounted(design_effect).count)
        if not moments.sd:
            return self
        rows = MomentRows(moments)
        families = [
            family for family in self.families[:1] if family.least <= rows.support[0]
        ]  # for every possible mean
        return replace(self, models=[rows], families=tuple(families), moments=moments)


def shaped(
    families: Sequence[ShapeFamily], values: Array, _: Array, below: Array | None = None
) -> ShapedLikelihood | MeanLikelihood:
    """Under the default prior on the sd. Values too few to have a shape are taken as normal."""
    censored = below is not None and bool(below.any())
    measured = values[below == 0] if below is not None else values
    shapeless = len(measured) < 3 or np.ptp(measured) == 0
    if not len(values) or (shapeless and below is None):
        return MeanLikelihood(NormalStatistics.of(values), LogFlat())
    if not len(measured):
        raise InputError("Every value is below its detection limit, which leaves no average. Add a measured value.")
    moments = SampleMoments.of(values)
    if not families:
        return ShapedLikelihood([MomentRows(moments)], (), values, moments)
    families = (BELL,) if shapeless else families
    models = [FamilyRows.of(family, values, below) for family in families]
    if censored and np.ptp(measured) == 0:
        moments = moments._replace(sd=0.0)
    elif censored:
        _best, mean, sd = models[0].best
        moments = moments._replace(size=(len(values) + len(measured)) / 2, mean=mean, sd=sd)
    return ShapedLikelihood(models, families, values, moments)


def normal_joint(data: NormalStatistics, spread: Spread, mean: Belief) -> JointPosterior:
    """Of the mean and the log of the sd, for plainly normal values."""
    sums = Sums(data, NormalStatistics())
    seen = math.sqrt(data.squares / data.count) if data.squares else 0.0
    return JointPosterior([_branch(FamilyRows(BELL, sums, sums), spread, seen)], mean)
