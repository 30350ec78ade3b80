"""The groups in order, with the figures and words that every tab shares."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.analyses.ranking.fit import RankingProblem
from engine.analyses.ranking.inputs import RankingWords
from engine.beliefs.arrays import central_levels, lazy
from engine.beliefs.odds import ODDS_TO_CLAIM
from engine.contract.posterior import Quantity
from engine.contract.settings import INTERVAL
from engine.exact.hierarchical.group_rates import GroupRates
from engine.figures.marks import Values
from engine.observations.grouped import GroupedRows
from engine.wording.numbers import PERCENT, Unit, plain

SIDE_MARKS = {1: " ↑", 0: "", -1: " ↓"}


def surely_beyond(groups: GroupedRows, rates: GroupRates) -> NDArray[np.intp]:
    """1 for a group that stands out above the typical one, −1 below, or else 0. The priors must not say otherwise."""
    sides = groups.standouts.sides
    if not sides.any():
        return sides
    typical = float(np.median(rates.quantiles(0.5)))
    # The usual interval is worked out anyway, and settles nearly every group.
    low, high = (rates.quantiles((1 + side * INTERVAL.default) / 2) for side in (-1, 1))
    sides = sides.copy()
    for group in np.flatnonzero(np.where(sides > 0, low <= typical, high >= typical) & (sides != 0)).tolist():
        below = rates.belief(group).cdf(typical)
        if (below if sides[group] > 0 else 1 - below) > 1 / (1 + ODDS_TO_CLAIM):
            sides[group] = 0
    return sides


def ranks_of(scores: Values, lowest: bool) -> NDArray[np.intp]:
    """From 1. Equal scores share the better rank, and NaN comes last."""
    keys = scores if lowest else -scores
    return np.searchsorted(np.sort(keys), keys) + 1


def simulated_chance(probability: float) -> str:
    """With no more digits than a simulation supports."""
    return "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"


@dataclass(frozen=True, eq=False)
class Standings:
    """`sides` says which groups stand out, as `surely_beyond` gives it."""

    problem: RankingProblem
    rates: GroupRates
    sides: NDArray[np.intp]
    words: RankingWords
    quantile: float
    lowest: bool
    top: int
    interval: float
    seed: int

    @lazy
    def groups(self) -> GroupedRows:
        """As they were seen, before any remedy."""
        return self.problem.seen

    @property
    def sizes(self) -> Values:
        return self.groups.totals[1]

    @lazy
    def scores(self) -> Values:
        return self.rates.quantiles(self.quantile)

    @lazy
    def ranks(self) -> NDArray[np.intp]:
        return ranks_of(self.scores, self.lowest)

    @lazy
    def order(self) -> NDArray[np.intp]:
        return np.argsort(self.ranks, kind="stable")

    @lazy
    def raw(self) -> Values:
        with np.errstate(invalid="ignore"):
            return self.groups.totals[0] / self.sizes

    @lazy
    def raw_ranks(self) -> NDArray[np.intp]:
        return ranks_of(self.raw, self.lowest)

    @lazy
    def bounds(self) -> Values:
        """The low end of each central interval, the median and the high end."""
        return np.array([self.rates.quantiles(p) for p in central_levels(self.interval).tolist()])

    @lazy
    def top_chances(self) -> Values:
        return self.rates.top_chances(self.top, self.lowest, np.random.default_rng(self.seed))

    @lazy
    def few(self) -> NDArray[np.bool_]:
        return self.words.ranked.few(self.groups)

    @property
    def leading_side(self) -> int:
        return -1 if self.lowest else 1

    def standing_out(self, side: int) -> NDArray[np.intp]:
        """The groups on that side of the typical one, the surest first."""
        groups = np.flatnonzero(self.sides == side)
        return groups[np.argsort(-side * self.problem.groups.standouts.scores[groups], kind="stable")]

    def footnotes(self, groups: NDArray[np.intp]) -> list[str]:
        """For the marks beside these groups."""
        notes = [
            f"{SIDE_MARKS[side].strip()} Surely {where} the typical {self.words.group.one}."
            for side, where in ((1, "above"), (-1, "below"))
            if side in self.sides[groups]
        ]
        return [*notes, "* Too little data to tell."] if self.few[groups].any() else notes

    def colours(self, groups: list[int]) -> list[int]:
        roles = self.groups.observed.roles
        assert roles is not None
        return roles.order(roles.column("group")).colours([self.groups.names[group] for group in groups])

    @property
    def overall(self) -> str:
        return self.words.ranked.overall_words(self.groups)

    @lazy
    def _unit(self) -> Unit:
        return self.words.unit

    def quantity(self, group: int) -> Quantity:
        return Quantity(self.groups.names[group], self.rates.belief(group), self._unit)

    def write(self, group: int, value: float) -> str:
        low, high = self.rates.belief(group).eti(self.interval)
        return self.words.unit.estimate(value, (high - low) / 2)

    def seen(self, group: int) -> str:
        return self.words.ranked.seen(self.groups.totals[0][group], self.sizes[group], self.words.size)

    @property
    def percentile(self) -> str:
        number = plain(self.quantile * 100, 12)
        plain_ending = "." in number or number[-2:-1] == "1"
        return f"{number}{'th' if plain_ending else {'1': 'st', '2': 'nd', '3': 'rd'}.get(number[-1], 'th')} percentile"

    @property
    def top_words(self) -> str:
        return self.first_words if self.top == 1 else f"in the {self.end_words} {self.top:,}"

    @property
    def first_words(self) -> str:
        """To call the lowest "first" would read as praise."""
        return "lowest" if self.lowest else "first"

    @property
    def end_words(self) -> str:
        return "lowest" if self.lowest else "top"

    @property
    def interval_name(self) -> str:
        return f"{PERCENT.exact(self.interval)} interval"
