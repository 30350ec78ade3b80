"""The Sensitivity tab: the answer under other priors, and how strong a contrary prior must be to reverse it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.belief import Belief
from engine.contract.finding import Page
from engine.contract.posterior import Quantity
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, Role, Rule, Values
from engine.figures.sheet import Heading, Sheet
from engine.views.forest import Forest, ForestRow, target_rules
from engine.views.summary import HDI_TIP, MEDIAN_TIP, Summary
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, chance

SENSITIVITY = "Sensitivity"
_DECADES = 16
_OFFSETS = (-2.0, -1.0, -0.4, 0.3, 0.7, 1.3)  # in decades from the tipping point: where its curve is worked out


class Outlook(NamedTuple):
    """What someone with another prior concludes. `prior` is in words, and `chance` is that of the user's claim."""

    name: str
    prior: str
    posterior: Belief
    chance: float | None = None


@dataclass(frozen=True)
class Tipping:
    """`chance(weight)` is the chance of the claim under a contrary prior that is worth so many of `worth`.

    `holds` says whether the claim is now more likely than not. `contrary` names who holds that prior, such as "A
    sceptic who expects 15%". The search starts at a `typical` weight.
    """

    chance: Callable[[float], float]
    holds: bool
    contrary: str
    worth: Noun
    typical: float

    @cached_property
    def _scores(self) -> dict[float, float]:
        return {}

    def _score(self, power: float) -> float:
        """The chance at a weight of 10^power as a normal score, which runs nearly straight. Each may be costly."""
        if power not in self._scores:
            self._scores[power] = float(special.ndtri(np.clip(self.chance(10**power), 1e-9, 1 - 1e-9)))
        return self._scores[power]

    def _reversed(self, power: float) -> bool:
        return (self._score(power) > 0) != self.holds

    @cached_property
    def weight(self) -> float:
        """0 if the weakest such prior already reverses the conclusion, and infinite if none does."""
        start = math.log10(self.typical) - 2
        high = next((start + k for k in range(_DECADES) if self._reversed(start + k)), None)
        if high is None or high == start:
            return math.inf if high is None else 0.0
        low = start + round(high - start - 1)
        for _ in range(12):  # false position, kept from the ends so that the bracket shrinks from both
            share = self._score(low) / (self._score(low) - self._score(high))
            guess = low + (high - low) * share
            if high - low < 0.002 or (high - low < 0.15 and abs(self._score(low) - self._score(high)) < 1):
                break
            middle = low + (high - low) * min(max(share, 0.15), 0.85)
            low, high = (low, middle) if self._reversed(middle) else (middle, high)
        return float(10**guess)

    def words(self, claim: str) -> str:
        turned = f'"{claim}" {"less" if self.holds else "more"} likely than not'
        if self.weight == math.inf:
            return f"{self.contrary} would not find {turned}, however sure they were."
        if self.weight == 0:
            return f"{self.contrary} would find {turned}, however unsure they were. The conclusion rests on your prior."
        return f"{self.contrary} would need a prior worth {self.worth.counted(self.weight, 2)} to find {turned}."

    def _fill_in(self, center: float) -> None:
        """Works out enough further chances to draw the curve, with more where it falls steeply."""
        for offset in _OFFSETS:
            if min(abs(center + offset - power) for power in self._scores) > abs(offset) / 4:
                self._score(center + offset)
        for _ in range(3):
            for (left, first), (right, second) in pairwise(sorted(self._scores.items())):
                if abs(first - second) > 3.5 and min(abs(first), abs(second)) < 2 and right - left > 0.02:
                    self._score(left + (right - left) * (0.25 if abs(first) < abs(second) else 0.75))

    def panel(self, claim: str) -> Panel:
        center = math.log10(self.weight)
        self._fill_in(center)
        known, scores = np.array(sorted(self._scores.items())).T
        powers = np.linspace(max(center + _OFFSETS[0], known[0]), known[-1], 200)
        chances = special.ndtr(_smooth(powers, known, scores))
        marks: list[Mark] = [Rule("even", 0.5, False, role=Role.FAINT), Curve("chance", powers, chances)]
        marks.append(Rule("tipping", center, role=Role.GUIDE, label="Tipping point"))
        x = Axis(powers[0], powers[-1], f"Contrary prior, in {self.worth.many}", powers=True)
        return Panel(x, Axis(-0.03, 1.03, f"Chance {claim}", PERCENT), marks)


def _smooth(x: Values, known: Values, heights: Values) -> Values:
    """Cubics through the known points that never overshoot them (Fritsch and Butland, 1984)."""
    chords = np.diff(heights) / np.diff(known)
    before, after = np.append(chords[0], chords), np.append(chords, chords[-1])
    slopes = np.divide(2 * before * after, before + after, out=np.zeros(len(known)), where=before * after > 0)
    k = np.searchsorted(known[1:-1], x)
    t = (x - known[k]) / np.diff(known)[k]
    bend = (1 - t) * ((1 - t) * (slopes[k] - chords[k]) - t * (slopes[k + 1] - chords[k]))
    return np.asarray(heights[k] + (x - known[k]) * (chords[k] + bend))


def first_stressed(rows: Iterable[ForestRow]) -> list[ForestRow]:
    """The user's own answer, and in grey those that it is set against."""
    return [row._replace(role=Role.PRIOR) if at else row for at, row in enumerate(rows)]


def sensitivity_page(
    quantity: Quantity,
    outlooks: Sequence[Outlook],
    interval: float,
    claim: str = "",
    targets: Sequence[float] = (),
    tipping: Tipping | None = None,
) -> Page:
    """The user's own outlook comes first. `claim` completes "Chance …", such as "above 25%"."""
    summaries = [Summary(quantity._replace(belief=outlook.posterior), interval) for outlook in outlooks]
    rows = first_stressed(map(ForestRow.of, summaries, [outlook.name for outlook in outlooks]))
    forest = Forest(quantity.label, quantity.unit, references=target_rules(targets, quantity.unit), tabulated=True)
    panels = [forest.panel(rows)]
    panels += [tipping.panel(claim)] if tipping and 0 < tipping.weight < math.inf else []
    description = f"{quantity.label}: the estimate and {summaries[0].interval_name} under each prior."
    caption = f"{_agreement(outlooks, summaries)} {tipping.words(claim) if tipping else ''}".strip()
    return Page(Figure(panels, description, (1,) * len(panels)), _sheet(outlooks, summaries, claim), caption)


def _agreement(outlooks: Sequence[Outlook], summaries: Sequence[Summary]) -> str:
    chances = [outlook.chance for outlook in outlooks if outlook.chance is not None]
    if chances:
        agree = min(chances) > 0.5 or max(chances) < 0.5
        return "These priors all lean to the same conclusion." if agree else "The conclusion depends on the prior."
    own, medians = summaries[0], [summary.median for summary in summaries]
    if max(medians) - min(medians) < own.spread / 4:
        return "The choice among these priors hardly matters."
    return f"These priors move the estimate from {own.write(min(medians))} to {own.write(max(medians))}."


def _sheet(outlooks: Sequence[Outlook], summaries: Sequence[Summary], claim: str) -> Sheet:
    headings = [
        Heading("Outlook", numeric=False),
        Heading("Before the data", numeric=False),
        Heading("Estimate", MEDIAN_TIP),
        Heading(summaries[0].interval_name, HDI_TIP),
    ]
    rows = [
        [outlook.name, outlook.prior, summary.write(summary.median), summary.write_region()]
        + ([chance(outlook.chance or 0.0)] if claim else [])
        for outlook, summary in zip(outlooks, summaries, strict=True)
    ]
    return Sheet(headings + [Heading(f"Chance {claim}")] * bool(claim), rows)
