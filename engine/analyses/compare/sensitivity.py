"""The Sensitivity tab of a comparison: whether the leading challenger beats the baseline under other priors."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.compare.fit import Compared, in_points
from engine.analyses.compare.groups import Group
from engine.beliefs.arrays import lazy
from engine.beliefs.distribution import Distribution
from engine.decisions.runners import Runners
from engine.exact.update import update
from engine.inputs.priors import Scale
from engine.model.priors import read_prior
from engine.views.sensitivity import Conclusion, PriorSensitivity
from engine.views.summary import Summary
from engine.wording.nouns import Noun
from engine.wording.numbers import significant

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
        return middle, significant(_LEAN * np.mean(sizes), 1)

    @lazy
    def worth(self) -> Noun:
        return self.found.kind.noun(self.found.recipe)

    @lazy
    def summary(self) -> Summary:
        return Summary(self.found.exact[self.found.key("difference", self.found.challenger)], self.found.interval)

    @property
    def claim(self) -> str:
        return f"{self._pair[0].name} is {self.found.degrees.better}"

    @property
    def targets(self) -> list[float]:
        return [0.0]

    def own(self) -> Conclusion:
        found = self.found
        return self._outlook("As you stated it", found.runners, found.challenger, found.baseline)

    def neutral(self) -> Conclusion:
        prior = read_prior(self._scale.default, self._scale.support)
        return self._outlook("Nothing assumed", self._under(prior, prior))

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
        return f"{gap} {self.found.degrees.better if hopeful else self.found.degrees.worse}"

    def _p_beats(self, runners: Runners, challenger: int = 0, baseline: int = 1) -> float:
        pair = (challenger, baseline) if self.found.higher_is_better else (baseline, challenger)
        return runners.chance_above(*pair)

    def _beliefs(self, hopeful: bool, weight: float) -> Runners:
        middle, gap = self._middle_and_gap
        shift = gap / 2 if hopeful == self.found.higher_is_better else -gap / 2
        return self._under(*(self._scale.from_guess(middle + side * shift, weight) for side in (1, -1)))

    def _under(self, *priors: Distribution) -> Runners:
        """The challenger and the baseline, with a prior for each."""
        problem = self.found.problem
        places = (self.found.challenger, self.found.baseline)
        groups = list(problem.groups)
        for place, prior in zip(places, priors, strict=True):
            groups[place] = groups[place].with_prior(prior)
        return problem.runners(groups, places, problem.blocks)

    def _outlook(self, words: str, runners: Runners, challenger: int = 0, baseline: int = 1) -> Conclusion:
        return Conclusion(words, runners.difference(challenger, baseline), self._p_beats(runners, challenger, baseline))
