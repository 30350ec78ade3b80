"""Whether one group is really better, any will do, or it is too early to tell; and whether sizes fit their split."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.decisions.evidence import allowing_for, convincing, log_odds_of_estimates
from engine.decisions.race import Race
from engine.decisions.runners import Runners

_SURPRISING = 0.001  # the p-value below which group sizes do not fit their split
_CLOSEST = 6  # rivals whose odds are worked out; those further behind have longer ones


class Lead(NamedTuple):
    """The `leader`, its closest `rival`, the odds that the lead is real, and the chance of beating that rival."""

    leader: int
    rival: int
    log_odds: float
    chance: float


class Verdict(NamedTuple):
    """`groups` holds the leader, or all that will do. A difference that is "negligible" rests on the user's range."""

    advice: Literal["better", "either", "negligible", "early"]
    groups: Sequence[int]


def lead_in(runners: Runners, race: Race, higher_is_better: bool, scale: float) -> Lead:
    """`scale` is the size of a typical real difference. Two runners can lead in two ways, and k runners in k."""
    leader, *rivals = race.order
    if len(rivals) > _CLOSEST:
        levels = np.array([belief.median for belief in runners.quick])
        errors = runners.unshared_errors() + np.finfo(float).tiny
        gaps = np.abs(levels - levels[leader]) / np.hypot(errors, errors[leader])
        rivals = sorted(rivals, key=lambda place: gaps[place])[:_CLOSEST]
    log_odds, rival = min((runners.log_odds_apart(leader, place, scale), place) for place in rivals)
    pair = (leader, rival) if higher_is_better else (rival, leader)
    ahead = float(race.p_best[leader]) if len(rivals) == 1 else runners.chance_above(*pair)
    return Lead(leader, rival, allowing_for(log_odds, len(race.order) / 2), ahead)


def verdict(race: Race, lead: Lead, tolerance: float, interval: float, alike: Sequence[int] = ()) -> Verdict:
    """A group will do if its expected loss is within `tolerance`. `alike` differ by too little to matter.

    A winner needs convincing odds, and an `interval` for its lead that leaves out 0.
    """
    safe = [place for place in race.order if race.expected_loss[place] <= tolerance]
    if alike and (len(alike) == len(race.order) or set(alike) & set(safe)) and set(safe) <= set(alike):
        return Verdict("negligible", sorted(alike))
    if convincing(lead.log_odds) and lead.chance > (1 + interval) / 2:
        return Verdict("better", [lead.leader])
    return Verdict("either", sorted(safe)) if len(safe) > 1 else Verdict("early", [lead.leader])


def decided(values: Array, tolerance: float, scale: float) -> Array:
    """In which futures it is no longer too early, from `values` by runner, future and draw. Higher is better."""
    means = values.mean(axis=2)
    variances = values.var(axis=2)
    leaders = means.argmax(axis=0)[None]
    gaps = np.take_along_axis(means, leaders, 0) - means
    errors = np.sqrt(np.take_along_axis(variances, leaders, 0) + variances)
    log_odds = log_odds_of_estimates(gaps, errors, scale)
    np.put_along_axis(log_odds, leaders, np.inf, 0)
    better = log_odds.min(axis=0) + allowing_for(0, len(values) / 2) >= LOG_ODDS_TO_CLAIM
    either = (values.max(axis=0).mean(axis=1) - means <= tolerance).sum(axis=0) > 1
    return np.asarray(better | either, float)


def fits_split(sizes: Sequence[float], shares: Sequence[float]) -> bool:
    """Pearson's test for a sample ratio mismatch, where every group is expected to be large enough for it."""
    expected = np.array(shares) / sum(shares) * sum(sizes)
    if expected.min() < 5:
        return True
    return bool(special.chdtrc(len(sizes) - 1, ((sizes - expected) ** 2 / expected).sum()) >= _SURPRISING)
