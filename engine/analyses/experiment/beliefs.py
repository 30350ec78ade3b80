"""What is believed about one metric: its level in each arm, and each arm's difference and lift."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.analyses.experiment.measuring import Measured
from engine.beliefs.arrays import Array, central_levels, lazy
from engine.beliefs.belief import Belief
from engine.beliefs.deferred import Deferred
from engine.beliefs.families import Beta, Gamma, StudentT
from engine.beliefs.mapped import EXPM1, LOG1P, Mapped, times
from engine.beliefs.multivariate import MultivariateT
from engine.checks.conflict import Surprise, from_estimate, worst
from engine.decisions.runners import CorrelatedRunners
from engine.errors import InputError
from engine.estimators.design_effects import allowance
from engine.exact.correlated import with_priors
from engine.tables.contents import Remembering

_ANY = (-math.inf, math.inf)
_CLEAR_OF_ZERO = 6  # standard errors, for a lift from a level that could be negative to mean anything
_FAR_FROM_ENDS = 100  # standard errors, at which a level's belief is as good as symmetric
_NEUTRAL = 1 / 3  # events, which put a Beta's or a Gamma's median at the estimate (Kerman, 2011)
_FEWEST_FOR_A_MEAN = 10  # degrees of freedom, for the exponential of Student's t

Ends = tuple[float, float, float]  # the low end of a range, the median and the high end


class ArmChange(NamedTuple):
    difference: Belief
    lift: Belief


class ArmBeliefs(Remembering):
    """`prior` is on each arm's lift. Without one, nothing is shrunk."""

    def __init__(self, measured: Measured, control: int, prior: Belief | None = None) -> None:
        super().__init__()
        self.measured = measured
        self.control = control
        self.prior = prior
        self.contrast = measured.levels.against(control)
        self.others = [arm for arm in range(len(measured.levels.counts)) if arm != control]
        self._signed = measured.shape.signed
        self._base = float(measured.levels.levels[control])
        if prior is not None and self._signed and not self.has_lift:
            message = f'The level of "{measured.column.name}" may be 0 in the control, so it has no lift to speak of.'
            raise InputError(f"{message} Remove the prior.", field="priors.lift")

    @lazy
    def has_lift(self) -> bool:
        """Whether the control is far enough from 0 for a change to be told as a share of it."""
        levels = self.measured.levels
        if self._signed:
            return bool(abs(self._base) > _CLEAR_OF_ZERO * math.sqrt(levels.variances[self.control] + levels.shared))
        return bool(levels.seen[self.control] >= self._base)

    @lazy
    def seen(self) -> MultivariateT:
        """What the data alone say of the levels, or of their logarithms unless the metric is signed."""
        levels = self.measured.levels
        freedom = float(self.contrast.freedoms[self.others].min())
        if self._signed:
            return MultivariateT(levels.levels, np.diag(levels.variances) + levels.shared, freedom)
        shared = levels.shared / np.outer(levels.levels, levels.levels)
        return MultivariateT(np.log(levels.levels), np.diag(levels.log_variances) + shared, freedom)

    @lazy
    def _prior_on_gap(self) -> Belief:
        assert self.prior is not None
        return Mapped(self.prior, times(abs(self._base)) if self._signed else LOG1P)

    @lazy
    def _shrunk(self) -> tuple[MultivariateT, Sequence[Belief]]:
        """As `seen` under the prior, and the belief about each arm's gap to the control on that scale."""
        count = len(self.seen.levels)
        to_gaps = np.eye(count)
        to_gaps[self.others, self.control] = -1
        gaps = self.seen._replace(levels=to_gaps @ self.seen.levels, scatter=to_gaps @ self.seen.scatter @ to_gaps.T)
        priors = [None if arm == self.control else self._prior_on_gap for arm in range(count)]
        joint, beliefs = with_priors(gaps, priors, _ANY)
        back = np.linalg.inv(to_gaps)
        return joint._replace(levels=back @ joint.levels, scatter=back @ joint.scatter @ back.T), beliefs

    @lazy
    def _moments(self) -> tuple[Array, Array]:
        """Each arm's level and its variance."""
        levels = self.measured.levels
        if self.prior is None:
            return levels.levels, levels.variances + levels.shared
        centres, scatter, _ = self._shrunk[0]
        if self._signed:
            return centres, np.diag(scatter)
        middles = np.minimum(np.exp(centres), self.measured.shape.support[1] - 1e-9)
        return middles, np.diag(scatter) * middles**2

    @lazy
    def means(self) -> list[Belief]:
        freedoms = np.maximum(self.measured.levels.counts - 1, 1)
        return list(map(self._mean, *(each.tolist() for each in (*self._moments, freedoms))))

    def _mean(self, level: float, variance: float, freedom: float) -> Belief:
        shape = self.measured.shape
        if min(level - shape.support[0], shape.support[1] - level) > _FAR_FROM_ENDS * math.sqrt(variance):
            return StudentT(freedom, level, math.sqrt(variance))
        variance *= 1 if shape.yes_no else allowance(freedom)
        if shape.share:
            weight = max(level * (1 - level) / variance, 0.5 / min(level, 1 - level))
            return Beta(level * weight + _NEUTRAL, (1 - level) * weight + _NEUTRAL)
        events = max(level**2 / variance, 0.5)
        return Gamma(events + _NEUTRAL, events / level)

    @lazy
    def changes(self) -> dict[int, ArmChange]:
        return {arm: self._change(arm) if self.prior is None else self._shrunk_change(arm) for arm in self.others}

    def _change(self, arm: int) -> ArmChange:
        gap, error, freedom, _, log_ratio, log_error = (float(each[arm]) for each in self.contrast)
        difference = StudentT(freedom, gap, error)
        if self._signed:
            runners = CorrelatedRunners(self.seen._replace(freedom=freedom), self.means, _ANY)
            return ArmChange(difference, Deferred(partial(runners.lift, arm, self.control)))
        ratio = StudentT(freedom, log_ratio, log_error)
        return ArmChange(difference, Mapped(ratio, EXPM1, long_tailed=freedom < _FEWEST_FOR_A_MEAN or log_error > 1))

    def _shrunk_change(self, arm: int) -> ArmChange:
        gap = self._shrunk[1][arm]
        base = abs(float(self._moments[0][self.control]))
        if self._signed:
            return ArmChange(gap, Mapped(gap, times(1 / abs(self._base))))
        lift = Mapped(gap, EXPM1)
        return ArmChange(Mapped(lift, times(base)), lift)

    def ends(self, arm: int, interval: float) -> tuple[Ends, Ends | None]:
        """Of the difference, and of the lift if that means anything."""
        return self.once((arm, interval), lambda: self._ends(arm, interval))

    def _ends(self, arm: int, interval: float) -> tuple[Ends, Ends | None]:
        levels = central_levels(interval)
        difference, lift = self.changes[arm]
        low, middle, high = difference.quantile(levels).tolist()
        if not self.has_lift:
            return (low, middle, high), None
        least, lifted, most = np.minimum(lift.quantile(levels), 1e100).tolist()
        return (low, middle, high), (least, lifted, most) if least > -1 or not self._signed else None

    @property
    def unit_error(self) -> float:
        """The standard error of the first variant's lift, times the root of the units in it and the control."""
        arm = self.others[0]
        _, gap, error = self.seen.difference(arm, self.control).arguments
        of_lift = error / abs(self._base) if self._signed else error * math.exp(gap)
        return of_lift * math.sqrt(self.measured.levels.counts[[arm, self.control]].sum())

    @property
    def surprise(self) -> Surprise:
        """At the prior, in the arm that departs furthest from it."""
        gaps = (self.seen.difference(arm, self.control).arguments for arm in self.others)
        widening = allowance(self.seen.freedom) ** 0.5
        found = [from_estimate(self._prior_on_gap, gap, error * widening) for _, gap, error in gaps]
        return worst(found)._replace(tests=len(found))
