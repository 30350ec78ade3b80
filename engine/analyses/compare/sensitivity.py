"""The Sensitivity tab of a comparison: whether the leading challenger beats the baseline under other priors."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engine.analyses.compare.fit import Compared, in_points
from engine.analyses.compare.groups import Group
from engine.beliefs.arrays import lazy
from engine.beliefs.belief import Belief
from engine.beliefs.combined import Difference
from engine.beliefs.scored import Scored
from engine.contract.finding import Page, Picks
from engine.decisions.race import race
from engine.errors import InputError
from engine.exact.update import update
from engine.inputs.priors import Scale
from engine.model.priors import read_prior
from engine.views.sensitivity import Outlook, Tipping, sensitivity_page

_LEAN = 0.1  # of the kind's yardstick: the gap that a leaning prior expects, and its sd for each group


@dataclass(frozen=True, eq=False)
class Doubts:
    """Other priors are on a group's first part: for revenue, the chance of buying."""

    found: Compared

    @property
    def _pair(self) -> list[Group]:
        return [self.found.problem.groups[place] for place in (self.found.challenger, self.found.baseline)]

    @lazy
    def _scale(self) -> Scale:
        return self.found.kind.scale(self.found.recipe, self._pair)

    @lazy
    def _middle_and_gap(self) -> tuple[float, float]:
        beliefs = [update(group.parts[0].prior, group.observed.likelihood).posterior for group in self._pair]
        sizes = [self.found.kind.yardstick(*each) for each in zip(self._pair, beliefs, strict=True)]
        return float(np.mean([belief.mean or belief.median for belief in beliefs])), float(
            f"{_LEAN * np.mean(sizes):.1g}"
        )

    def _chance(self, pair: list[Scored]) -> float:
        return float(race(pair, 1, self.found.higher_is_better).p_beats[0])

    def _leaning(self, lean: int, weight: float) -> list[Scored]:
        """Under priors that expect the challenger to be better (1), the same (0) or worse (-1)."""
        middle, gap = self._middle_and_gap
        shift = lean * gap / 2 * (1 if self.found.higher_is_better else -1)
        priors: list[Belief] = [self._scale.from_guess(middle + side * shift, weight) for side in (1, -1)]
        return [group.belief(prior=prior) for group, prior in zip(self._pair, priors, strict=True)]

    def _outlook(self, name: str, words: str, pair: list[Scored]) -> Outlook:
        return Outlook(name, words, Difference(*pair), self._chance(pair))

    def page(self, _: Picks) -> Page:
        found, own, scale = self.found, self._pair[0], self._scale
        (middle, gap), unit = self._middle_and_gap, found.kind.observations.unit
        weight, by = scale.weight(middle, gap), in_points(unit.exact(gap))
        tables = [found.learned.tables[place] for place in (found.challenger, found.baseline)]
        outlooks = [self._outlook("Yours", "As you stated it", tables)]
        with suppress(InputError):  # the data may be too few for a neutral prior
            neutral = [group.belief(prior=read_prior(scale.default, scale.support)) for group in self._pair]
            outlooks.append(self._outlook("Neutral", "No view", neutral))
        outlooks += [
            self._outlook("Sceptical", f"Expects {own.name} {by} worse", self._leaning(-1, weight)),
            self._outlook("Optimistic", f"Expects {own.name} {by} better", self._leaning(1, weight)),
        ]
        holds = self._chance(tables) > 0.5
        holder, side, lean = ("A sceptic", "worse", -1) if holds else ("An optimist", "better", 1)
        who = f"{holder} who expects {own.name} to be {by} {side}"
        worth = found.kind.noun(found.recipe)
        tipping = Tipping(lambda weight: self._chance(self._leaning(lean, weight)), holds, who, worth, weight)
        quantity = found.exact[found.key("difference", found.challenger)]
        return sensitivity_page(quantity, outlooks, found.interval, f"{own.name} is better", [0.0], tipping)
