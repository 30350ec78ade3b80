"""The groups in order, with the figures and words that every tab shares."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.analyses.ranking.inputs import RankedGroups, RankingWords
from engine.beliefs.arrays import lazy
from engine.contract.finding import KeyFigure
from engine.contract.posterior import Quantity
from engine.exact.hierarchical.group_rates import GroupRates
from engine.figures.marks import Values
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT, plain

FEWEST_EXPECTED, FEWEST_SEEN = 3, 5
FEW_TIP = (
    f"At the overall rate, fewer than {FEWEST_EXPECTED} events would be expected in so little data, "
    f"and fewer than {FEWEST_SEEN} were seen."
)


def ranks_of(scores: Values, lowest: bool) -> NDArray[np.intp]:
    """From 1. Equal scores share the better rank, and NaN comes last."""
    keys = scores if lowest else -scores
    return np.searchsorted(np.sort(keys), keys) + 1


def simulated_chance(probability: float) -> str:
    """With no more digits than a simulation supports."""
    return "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"


@dataclass(frozen=True, eq=False)
class Standings:
    groups: RankedGroups
    rates: GroupRates
    words: RankingWords
    quantile: float
    lowest: bool
    top: int
    interval: float
    seed: int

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
            return self.groups.events / self.groups.sizes

    @lazy
    def raw_ranks(self) -> NDArray[np.intp]:
        return ranks_of(self.raw, self.lowest)

    @lazy
    def bounds(self) -> Values:
        """The low end of each central interval, the median and the high end."""
        return np.array([self.rates.quantiles(p) for p in ((1 - self.interval) / 2, 0.5, (1 + self.interval) / 2)])

    @lazy
    def top_chances(self) -> Values:
        return self.rates.top_chances(self.top, self.lowest, np.random.default_rng(self.seed))

    @lazy
    def few(self) -> NDArray[np.bool_]:
        """Too little data to tell. Of successes and failures, the rarer is the event."""
        groups = self.groups
        failures = groups.overall > groups.family.support[1] / 2
        seen, rate = (groups.sizes - groups.events, 1 - groups.overall) if failures else (groups.events, groups.overall)
        return (groups.sizes * rate < FEWEST_EXPECTED) & (seen < FEWEST_SEEN)

    def quantity(self, group: int) -> Quantity:
        return Quantity(self.groups.names[group], self.rates.belief(group), self.words.unit)

    def write(self, group: int, value: float) -> str:
        low, high = self.rates.belief(group).eti(self.interval)
        return self.words.unit.estimate(value, (high - low) / 2)

    def seen(self, group: int) -> str:
        joint = self.words.kind.joint.removeprefix("out ")
        return f"{plain(self.groups.events[group], 15)} {joint} {plain(self.groups.sizes[group], 12)}"

    @property
    def percentile(self) -> str:
        number = plain(self.quantile * 100, 12)
        plain_ending = "." in number or number[-2:-1] == "1"
        return f"{number}{'th' if plain_ending else {'1': 'st', '2': 'nd', '3': 'rd'}.get(number[-1], 'th')} percentile"

    @property
    def top_words(self) -> str:
        return "first" if self.top == 1 else f"in the top {self.top:,}"

    @property
    def interval_name(self) -> str:
        return f"{PERCENT.exact(self.interval)} interval"

    def headline(self) -> str:
        first, tied = int(self.order[0]), int((self.ranks == 1).sum())
        score, name = self.write(first, self.scores[first]), f'"{self.groups.names[first]}"'
        if self.quantile == 0.5:
            claim = f"is about {score}"
        elif (self.quantile > 0.5) != self.lowest:
            claim = f"could be as {'low' if self.lowest else 'high'} as {score}"
        else:
            sure = "very likely" if abs(self.quantile - 0.5) >= 0.4 - 1e-12 else "probably"
            claim = f"is {sure} at {'most' if self.lowest else 'least'} {score}"
        place = "ranks first" if tied == 1 else f"ties for first with {self.words.group.counted(tied - 1)}"
        return f"{name} {place}: its {self.words.rate} {claim}."

    def detail(self) -> str:
        first, raw_first, names = int(self.order[0]), int(self.raw_ranks.argmin()), self.groups.names
        parts = [f"Ranked {self.words.group.counted(len(names))} by the {self.percentile} of the rate."]
        if self.few[first]:
            parts.append(f'"{names[first]}" has too little data to tell ({self.seen(first)}).')
        if self.raw_ranks[first] > 1:
            parts.append(f'By raw rate, "{names[raw_first]}" would be first, with {self.seen(raw_first)}.')
        return " ".join([*parts, self.groups.observed.note]).strip()

    def key_figures(self) -> list[KeyFigure]:
        first, words = int(self.order[0]), self.words
        tip = "The chance that its true rate, which no one can see, earns that place."
        return [
            KeyFigure(f"Chance it is truly {self.top_words}", simulated_chance(self.top_chances[first]), tip),
            KeyFigure(f"All {words.group.many} together", words.unit.exact(self.groups.overall, 3), "The raw rate."),
            KeyFigure(
                f"{capitalised(words.group.many)} with too little data",
                f"{int(self.few.sum()):,} of {len(self.few):,}",
                FEW_TIP,
            ),
        ]
