"""The Sensitivity tab of a comparison: whether the leading challenger beats the baseline under other priors."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.compare.fit import Compared, in_points
from engine.analyses.compare.groups import Group
from engine.beliefs.arrays import lazy
from engine.beliefs.combined import Difference
from engine.beliefs.scored import Scored
from engine.decisions.race import race
from engine.exact.update import update
from engine.inputs.priors import Scale
from engine.model.priors import read_prior
from engine.views.sensitivity import Conclusion, PriorSensitivity
from engine.views.summary import Summary
from engine.wording.nouns import Noun

_LEAN = 0.1  # of the kind's yardstick: the gap that a leaning prior expects, and its sd for each group


@dataclass(frozen=True, eq=False)
class DifferenceSensitivity(PriorSensitivity):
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
        middle = float(np.mean([belief.mean or belief.median for belief in beliefs]))
        return middle, float(f"{_LEAN * np.mean(sizes):.1g}")

    @lazy
    def worth(self) -> Noun:
        return self.found.kind.noun(self.found.recipe)

    @lazy
    def summary(self) -> Summary:
        return Summary(self.found.exact[self.found.key("difference", self.found.challenger)], self.found.interval)

    @property
    def claim(self) -> str:
        return f"{self._pair[0].name} is better"

    @property
    def targets(self) -> list[float]:
        return [0.0]

    def own(self) -> Conclusion:
        tables = [self.found.learned.tables[place] for place in (self.found.challenger, self.found.baseline)]
        return self._outlook("As you stated it", tables)

    def neutral(self) -> Conclusion:
        prior = read_prior(self._scale.default, self._scale.support)
        return self._outlook("No view", [group.belief(prior=prior) for group in self._pair])

    def leaning(self, hopeful: bool) -> Conclusion:
        words = f"Expects {self._pair[0].name} {self._by(hopeful)}"
        return self._outlook(words, self._beliefs(hopeful, self.weight(hopeful)))

    def weight(self, hopeful: bool) -> float:
        return self._scale.weight(*self._middle_and_gap)

    def chance(self, hopeful: bool, weight: float) -> float:
        return self._p_beats(self._beliefs(hopeful, weight))

    def expects(self, hopeful: bool) -> str:
        return f"{self._pair[0].name} to be {self._by(hopeful)}"

    def _by(self, hopeful: bool) -> str:
        gap = in_points(self.found.kind.observations.unit.exact(self._middle_and_gap[1]))
        return f"{gap} {'better' if hopeful else 'worse'}"

    def _p_beats(self, pair: list[Scored]) -> float:
        return float(race(pair, 1, self.found.higher_is_better).p_beats[0])

    def _beliefs(self, hopeful: bool, weight: float) -> list[Scored]:
        middle, gap = self._middle_and_gap
        shift = gap / 2 if hopeful == self.found.higher_is_better else -gap / 2
        priors = [self._scale.from_guess(middle + side * shift, weight) for side in (1, -1)]
        return [group.belief(prior=prior) for group, prior in zip(self._pair, priors, strict=True)]

    def _outlook(self, words: str, pair: list[Scored]) -> Conclusion:
        return Conclusion(words, Difference(*pair), self._p_beats(pair))
