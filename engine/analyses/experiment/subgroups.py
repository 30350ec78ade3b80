"""Whether an arm's effect on a metric differs between segments, or between the first days and the last."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.analyses.experiment.measuring import Measured
from engine.analyses.experiment.traits import Segmentation
from engine.beliefs.arrays import Array
from engine.decisions.evidence import allowing_for, convincing
from engine.estimators.arm_levels import Levels
from engine.estimators.design_effects import allowances
from engine.exact.hierarchical.subgroups import Subgroups, pooled_effects


class Heterogeneity(NamedTuple):
    """One arm's effect by label: on the logarithm of the ratio if it is `relative`, and else on the difference.

    `alone` has each label's own estimate, and `pooled` the same with chance differences shrunk away.
    """

    log_odds: Sequence[float]  # that it varies, on each scale
    relative: bool
    alone: Array
    pooled: Subgroups

    def is_real(self, tries: int) -> bool:
        """It must stand out from all that were tried on one scale, and be convincing by itself on every other.

        Where the labels start from different levels, one and the same effect is bound to differ as a difference, as a
        lift or as odds.
        """
        return convincing(allowing_for(max(self.log_odds), tries)) and convincing(min(self.log_odds))

    @property
    def is_likelier_than_not(self) -> bool:
        return min(self.log_odds) > 0

    @property
    def odd_one(self) -> int:
        """The label that is least like the rest. Of two, that is the one with the larger effect."""
        known = np.count_nonzero(np.isfinite(self.alone))
        return int(np.nanargmax(np.abs(self.pooled.apart if known > 2 else self.alone)))

    def shown(self, values: Array) -> Array:
        return np.expm1(np.minimum(values, 300)) if self.relative else values

    def ends(self, interval: float) -> Array:
        """The low ends, estimates and high ends of the pooled effects, as they are shown."""
        steps = special.ndtri((1 + interval) / 2) * np.array([[-1], [0], [1]])
        return self.shown(self.pooled.effects + steps * self.pooled.errors)


@np.errstate(all="ignore")
def variation(measured: Measured, levels: Levels, arm: int, control: int, own_share: float = 1.0) -> Heterogeneity:
    """A large effect has more room to vary, so the prior on how much it does grows with it.

    Only `own_share` of a label's variance can make it differ from the others. The rest moves them all together.
    """
    contrast = levels.against(control)
    differences, errors, freedoms, _, log_ratios, log_errors = (each[:, arm] for each in contrast)
    widening = np.sqrt(allowances(np.nan_to_num(freedoms), 0.999))

    def pooled(estimates: Array, errors: Array, scale: float) -> Subgroups:
        variances = (errors * widening) ** 2
        found = pooled_effects(estimates, np.sqrt(variances * own_share), scale)
        return found._replace(errors=np.sqrt(found.errors**2 + variances * max(1 - own_share, 0)))

    typical = measured.typical_effect
    overall = measured.levels.against(control)
    by_difference = pooled(differences, errors, np.hypot(typical, overall.differences[arm]))
    if measured.shape.signed:
        return Heterogeneity([by_difference.log_odds], False, differences, by_difference)
    level = float(np.average(measured.levels.levels, weights=measured.levels.counts))
    scale = float(np.hypot(typical / level, overall.log_ratios[arm]))
    by_ratio = pooled(log_ratios, log_errors, scale)
    log_odds = [by_difference.log_odds, by_ratio.log_odds]
    if measured.shape.share:
        pair = levels.levels[:, [arm, control]]
        odds_errors = np.sqrt((levels.log_variances[:, [arm, control]] / (1 - pair) ** 2).sum(axis=1))
        odds_ratios = special.logit(pair) @ [1, -1]
        by_odds = pooled(odds_ratios, odds_errors, scale / (1 - level))
        log_odds.append(by_odds.log_odds)
    return Heterogeneity(log_odds, True, log_ratios, by_ratio)


def by_segment(measured: Measured, segments: Segmentation, arm: int, control: int) -> Heterogeneity:
    key = segments, arm, control
    return measured.once(key, lambda: variation(measured, measured.by_segment(segments), arm, control))


def by_half(measured: Measured, arm: int, control: int) -> Heterogeneity | None:
    if (halves := measured.by_half) is None:
        return None
    key = "halves", arm, control
    return measured.once(key, lambda: variation(measured, halves.levels, arm, control, halves.own_share(arm, control)))
