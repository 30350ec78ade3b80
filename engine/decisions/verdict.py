"""Whether to choose a group, call a tie or keep collecting; and whether groups were shared out as intended."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from engine.decisions.race import Race

_SURPRISING = 0.001  # the p-value below which group sizes do not fit their split


class Verdict(NamedTuple):
    """`groups` holds the leader, or all that tie. A tie that is "negligible" rests on the user's range."""

    advice: Literal["choose", "tie", "negligible", "collect"]
    groups: Sequence[int]


def verdict(race: Race, tolerance: float, alike: Sequence[int] = ()) -> Verdict:
    """A group is safe if its expected loss is within `tolerance`. `alike` differ by too little to matter."""
    safe = [place for place in race.order if race.expected_loss[place] <= tolerance]
    if alike and (len(alike) == len(race.order) or set(alike) & set(safe)) and set(safe) <= set(alike):
        return Verdict("negligible", sorted(alike))
    if len(safe) > 1:
        return Verdict("tie", sorted(safe))
    return Verdict("choose" if safe else "collect", race.order[:1])


def fits_split(sizes: Sequence[float], shares: Sequence[float]) -> bool:
    """Pearson's test for a sample ratio mismatch, where every group is expected to be large enough for it."""
    expected = np.array(shares) / sum(shares) * sum(sizes)
    if expected.min() < 5:
        return True
    return bool(special.chdtrc(len(sizes) - 1, ((sizes - expected) ** 2 / expected).sum()) >= _SURPRISING)
