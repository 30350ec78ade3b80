"""Events so rare that a flat prior would make a small group look worse, or better, than a large one."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Beta, Gamma
from engine.beliefs.mixture import Mixture
from engine.contract.assumptions import RARE_EVENTS, Check, Seen
from engine.figures.marks import Values
from engine.observations.departures.checking import Examinable, Groups
from engine.observations.departures.pictures import rare_events_picture
from engine.wording.numbers import plain, significant

_FEWEST_EVENTS = 5  # events in the smallest group, for the one event that a flat prior adds not to matter
_UNEQUAL = 2  # the ratio of sizes from which that event favours one group
_RARE = 0.1
_WEIGHTS = (0.85, 0.1, 0.05)  # that a group's rate is like the pooled one, 10 times it, or 100 times it
_REMEDY = "the default prior was centred on the pooled rate, with a long tail"


class Rare(NamedTuple):
    check: Check
    prior: Distribution


def examine_rare_events(kind: Examinable, groups: Groups, names: Sequence[str]) -> Rare | None:
    """For a comparison, which only a prior that favours one group can mislead. None unless their sizes differ much."""
    events, sizes = np.array([group.totals for group in groups]).T
    if not 0 < _UNEQUAL * sizes.min() <= sizes.max():
        return None
    return examine_rare_totals(kind, events, sizes, names, "rare events in groups of unequal size")


def examine_rare_totals(
    kind: Examinable, events: Values, sizes: Values, names: Sequence[str], brief: str
) -> Rare | None:
    """Every size must be above 0. For a rate near 100%, it is the failures that are rare."""
    bounded = kind.scale.support[1] == 1
    mirrored = bounded and 2 * events.sum() > sizes.sum()
    if mirrored:
        events = sizes - events
    pooled = max(float(events.sum()), 0.5) / float(sizes.sum())
    if bounded and pooled > _RARE:
        return None
    expected = pooled * float(sizes.min())
    had = float(events[sizes.argmin()])
    smallest = names[int(sizes.argmin())]
    seen = Seen.YES if max(expected, had) < _FEWEST_EVENTS else Seen.NO
    says = (
        f"{smallest} has {plain(had, 3)} of the rare outcome, and at the pooled rate would have {plain(expected, 2)}. "
    )
    says += "A flat prior adds one, which " + ("would tilt the result." if seen is Seen.YES else "hardly matters.")
    picture = partial(rare_events_picture, names, events, pooled * sizes)
    check = Check(RARE_EVENTS, seen, says, brief, _REMEDY, picture)
    worths = [significant(1 / pooled / 10**power, 3) for power in range(len(_WEIGHTS))]
    parts = [_one_event_in(worth, bounded, mirrored) for worth in worths]
    return Rare(check, Mixture(_WEIGHTS, parts))


def _one_event_in(size: float, bounded: bool, mirrored: bool) -> Distribution:
    if not bounded:
        return Gamma(1, size)
    others = max(size - 1, 1)
    return Beta(others, 1) if mirrored else Beta(1, others)
