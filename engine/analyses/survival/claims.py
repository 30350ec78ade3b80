"""What the evidence supports: which predictors matter, and how a group differs from the baseline."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.survival.fit import Lifetimes
from engine.analyses.survival.reading import Cohort
from engine.analyses.survival.structure import SLOPE, matrix_of
from engine.bases.glm.odds import log_odds_of_score, normal_score
from engine.bases.glm.predictors import Predictor
from engine.contract.claims import Claim
from engine.decisions.evidence import convincing, count_convincing
from engine.figures.marks import Values
from engine.wording.numbers import significant
from engine.wording.printable import one_line

_LABEL_SD = 0.5  # of a label that half of the rows have
_LOOKS = 8  # times at which two curves are compared
_SEPARATE_LOOKS = 3  # how many independent ones those are worth


class HazardContrast(NamedTuple):
    """A group against the baseline. At each of `times`: the log of its hazard ratio so far, and the log odds of one."""

    group: Cohort
    times: Values
    logs: Values
    log_odds: Values

    def surest(self, sign: float) -> int | None:
        """The look at which it is most surely behind (1) or ahead (−1), if it clearly is at any."""
        odds = np.where(self.logs * sign > 0, self.log_odds, -math.inf)
        return int(odds.argmax()) if convincing(odds.max()) else None

    def holds_at_the_end(self, look: int) -> bool:
        """Whether what is clear at that look still is at the last, which by then is one test and not many."""
        return bool(self.logs[look] * self.logs[-1] > 0 and convincing(self.log_odds[-1] + math.log(_SEPARATE_LOOKS)))

    @property
    def crosses(self) -> bool:
        return None not in (self.surest(1), self.surest(-1))

    @property
    def clear(self) -> bool:
        return bool(convincing(self.log_odds.max()))


class SurvivalEvidence:
    def __init__(self, found: Lifetimes) -> None:
        self._found = found

    def _for_predictor(self, predictor: Predictor) -> float:
        structure = self._found.structure
        own = [at for at, each in enumerate(structure.covariates) if each.predictor is predictor]
        matrix = matrix_of([structure.covariates[at] for at in own], structure.lives.everyone.places)
        draws = (self._found.coefficients()[:, own] * matrix.std(axis=0)).T
        slopes = draws[[structure.covariates[at].kind == SLOPE for at in own]]
        return log_odds_of_score(normal_score(draws), slopes.std(axis=1).tolist())

    @cached_property
    def ranked(self) -> list[tuple[Predictor, float]]:
        """Each predictor with its log Bayes factor, the surest first."""
        factors = ((each, self._for_predictor(each)) for each in self._found.lives.predictors)
        return sorted(factors, key=lambda pair: -pair[1])

    @cached_property
    def drivers(self) -> list[Predictor]:
        return [each for each, _ in self.ranked[: count_convincing([odds for _, odds in self.ranked])]]

    def _compared(self, group: Cohort) -> HazardContrast:
        found = self._found
        pair = group, found.problem.baseline
        times = np.array([min(each.followed for each in pair)])
        rivals = len(found.others)
        ends = np.concatenate([each.times[(each.events == 1) & (each.times < times[0])] for each in pair])
        if found.structure.flexible and len(ends):
            earlier = [significant(time, 2) for time in np.quantile(ends, np.arange(1, _LOOKS) / _LOOKS)]
            times = np.unique(np.minimum([*earlier, times[0]], times[0]))
            rivals *= _SEPARATE_LOOKS
        own, base = (np.log(np.maximum(found.hazards(each, times).sum(axis=1), 1e-300)) for each in pair)
        log_odds = [log_odds_of_score(normal_score(logs[None]), [_LABEL_SD * logs.std()]) for logs in (own - base).T]
        return HazardContrast(group, times, (own - base).mean(axis=0), np.array(log_odds) - math.log(rivals))

    @cached_property
    def comparison(self) -> HazardContrast | None:
        """That of the group which clearly differs most from the baseline, or else of the one that comes nearest."""
        compared = [self._compared(group) for group in self._found.others]
        if clear := [each for each in compared if each.clear]:
            return max(clear, key=lambda each: (bool(each.group.events.any()), abs(each.logs[-1])))
        return max(compared, key=lambda each: each.log_odds.max(), default=None)

    @property
    def claims(self) -> Sequence[Claim]:
        names = [each.name for each in self.drivers]
        column = self._found.lives.group_column
        if column and self.comparison and self.comparison.clear:
            names.insert(0, one_line(column.name))
        return [Claim("link", (name,)) for name in names]
