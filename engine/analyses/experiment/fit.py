"""An experiment with the user's question: each metric's result in each arm, the claims, and the advice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.experiment.beliefs import ArmBeliefs
from engine.analyses.experiment.effects import Effect
from engine.analyses.experiment.enrolment import Enrolment
from engine.analyses.experiment.measuring import ExperimentDesign, Measured
from engine.analyses.experiment.metrics import GUARDRAIL, ROLES, Metric, column_words
from engine.analyses.experiment.subgroups import Heterogeneity, by_half, by_segment
from engine.analyses.experiment.traits import Segmentation
from engine.beliefs.arrays import lazy
from engine.beliefs.belief import Belief
from engine.contract.claims import MISFIT, Claim
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL
from engine.decisions.shipping import Advice, Result, advice_on, multiple_needed
from engine.decisions.verdict import fits_split
from engine.inputs.arms import EQUAL_SPLIT, SPLIT, spoken_group
from engine.wording.dates import SECONDS_A_DAY

DEFAULT_TOLERANCE = 0.02  # of a metric's yardstick
MOST_CROSSED = 0.2  # of the units; with more in two arms, those that are left say little of the whole
_RECENT_DAYS = 7


class Experiment(NamedTuple):
    """`prior` is on the lifts of the `primary` metric."""

    design: ExperimentDesign
    metrics: Sequence[Metric]
    primary: Metric
    segments: Sequence[Segmentation]
    control: int
    prior: Belief | None

    def beliefs(self, metric: Metric) -> ArmBeliefs:
        measured = self.design.measured(metric.measure)
        if metric == self.primary and self.prior is not None:
            return ArmBeliefs(measured, self.control, self.prior)
        return measured.once(("beliefs", self.control), lambda: ArmBeliefs(measured, self.control))


class Score(NamedTuple):
    """One metric in one arm."""

    metric: Metric
    arm: int
    result: Result
    effect: Effect


class SegmentDifference(NamedTuple):
    """An arm's effect on a metric that really differs between segments."""

    metric: Metric
    arm: int
    segments: Segmentation
    variation: Heterogeneity


@dataclass(frozen=True, eq=False)
class Readout:
    """`beliefs` has an entry for each metric."""

    recipe: Recipe
    problem: Experiment
    beliefs: Sequence[ArmBeliefs]

    @property
    def enrolment(self) -> Enrolment:
        return self.problem.design.enrolment

    @property
    def names(self) -> Sequence[str]:
        return self.enrolment.names

    @property
    def control(self) -> int:
        return self.problem.control

    @property
    def primary(self) -> Metric:
        return self.problem.primary

    @property
    def interval(self) -> float:
        return INTERVAL.read(self.recipe)

    @lazy
    def metrics(self) -> list[Metric]:
        """By role, the primary one first."""
        return sorted(self.problem.metrics, key=lambda metric: list(ROLES).index(metric.role))

    @lazy
    def others(self) -> list[int]:
        """The arms other than the control, in their natural order."""
        roles = self.enrolment.roles
        return [arm for arm in roles.order(roles.column("group")).indices(self.names) if arm != self.control]

    @lazy
    def colours(self) -> list[int]:
        roles = self.enrolment.roles
        return roles.order(roles.column("group")).colours(self.names)

    def spoken(self, arm: int) -> str:
        return spoken_group(self.names[arm], "variant")

    def words(self, column: str) -> str:
        return column_words(self.recipe, column)

    def measured(self, metric: Metric) -> Measured:
        return self.beliefs[metric.place].measured

    def tries(self, metric: Metric) -> int:
        """The metrics of one role share a chance of a claim, so that more secondary ones do not blunt the rest."""
        return len(self.others) * sum(each.role == metric.role for each in self.metrics)

    def tolerance(self, metric: Metric) -> float:
        """In the metric's own units."""
        beliefs = self.beliefs[metric.place]
        measured = beliefs.measured
        if metric.tolerance is None:
            return DEFAULT_TOLERANCE * measured.yardstick
        return metric.tolerance * (
            abs(measured.levels.levels[self.control]) if beliefs.has_lift else measured.yardstick
        )

    def _scores(self, metric: Metric) -> dict[int, Score]:
        beliefs = self.beliefs[metric.place]
        measured = beliefs.measured
        sign = 1 if metric.higher_is_better else -1
        errors = beliefs.contrast.cautious_errors
        question = measured.typical_effect, self.tries(metric), self.tolerance(metric), metric.tolerance is not None
        scores = {}
        for arm in self.others:
            differences, lifts = beliefs.ends(arm, self.interval)
            low, _, high = sorted(sign * end for end in differences)
            result = Result(sign * float(beliefs.contrast.differences[arm]), float(errors[arm]), low, high, *question)
            effect = Effect(*(lifts or differences), lifts is not None, measured)
            scores[arm] = Score(metric, arm, result, effect)
        return scores

    @lazy
    def scores(self) -> dict[Metric, dict[int, Score]]:
        return {metric: self._scores(metric) for metric in self.metrics}

    def of_arm(self, arm: int, role: str) -> list[Score]:
        return [self.scores[metric][arm] for metric in self.metrics if metric.role == role]

    @lazy
    def advice(self) -> dict[int, Advice]:
        return {arm: self._advice(arm) for arm in self.others}

    def _advice(self, arm: int) -> Advice:
        """An average can hide harm to one segment, or a gain that is over."""
        if self.harmed_segment(arm):
            return "stop"
        guardrails = [score.result for score in self.of_arm(arm, GUARDRAIL)]
        advice = advice_on(self.scores[self.primary][arm].result, guardrails)
        return "wait" if advice == "ship" and self.worn_off(arm) else advice

    def advised(self, advice: Advice) -> list[int]:
        """The arms that get this advice, with the best on the primary metric first."""
        arms = [arm for arm in self.others if self.advice[arm] == advice]
        return sorted(arms, key=lambda arm: -self.scores[self.primary][arm].result.estimate)

    @lazy
    def featured(self) -> int:
        """The arm that the headline is about: a winner, or else one that does harm, or else the most promising."""
        return [*self.advised("ship"), *self.advised("stop"), *self.advised("wait"), *self.advised("flat")][0]

    @lazy
    def shares(self) -> list[float] | None:
        return SPLIT.shares(self.recipe, self.names, EQUAL_SPLIT)

    @lazy
    def split_fails(self) -> bool:
        return self.shares is not None and not fits_split(self.enrolment.assigned, self.shares)

    @property
    def too_many_crossed(self) -> bool:
        crossed = self.enrolment.crossed
        return crossed > MOST_CROSSED * (crossed + sum(self.enrolment.assigned))

    @property
    def withheld(self) -> bool:
        """Whether the arms cannot be taken to be alike but for what they saw."""
        return self.split_fails or self.too_many_crossed or any(check.misfit for check in self.enrolment.checks)

    @property
    def segments(self) -> list[Segmentation]:
        return [each for each in self.problem.segments if each.names]

    def variation(self, metric: Metric, arm: int, segments: Segmentation) -> Heterogeneity:
        return by_segment(self.measured(metric), segments, arm, self.control)

    @lazy
    def differences(self) -> list[SegmentDifference]:
        """The most convincing first. Segments that the arms may have changed are no fair test."""
        tried = [
            SegmentDifference(metric, arm, segments, self.variation(metric, arm, segments))
            for segments in self.segments
            if not (segments.uneven or self.withheld)
            for metric in self.metrics
            for arm in self.others
        ]
        real = [each for each in tried if each.variation.is_real(len(tried))]
        return sorted(real, key=lambda each: -min(each.variation.log_odds))

    def effect_in(self, metric: Metric, variation: Heterogeneity, label: int) -> Effect:
        low, estimate, high = variation.ends(self.interval)[:, label].tolist()
        return Effect(low, estimate, high, variation.relative, self.measured(metric))

    def harmed_segment(self, arm: int) -> SegmentDifference | None:
        """In a guardrail. One with a stated tolerance is judged as a whole, since that is what the tolerance is for."""
        for each in self.differences:
            if each.arm == arm and each.metric.role == GUARDRAIL and each.metric.tolerance is None:
                effect = self.effect_in(each.metric, each.variation, each.variation.odd_one)
                if effect.excludes_zero and not each.metric.welcomes(effect.estimate):
                    return each
        return None

    def halves(self, metric: Metric, arm: int) -> Heterogeneity | None:
        """The arm's effect in the first half of the days and in the second, if those really differ."""
        found = by_half(self.measured(metric), arm, self.control)
        real = found is not None and found.is_real(len(self.others))
        return found if real and not self.withheld else None

    def fades(self, arm: int) -> bool:
        """Whether its early gain in the primary metric is wearing off."""
        if (halves := self.halves(self.primary, arm)) is None:
            return False
        early, late = halves.alone.tolist()
        return self.primary.welcomes(early) and self.primary.welcomes(early - late)

    def worn_off(self, arm: int) -> bool:
        """Whether it has faded so far that the second half of the days shows no gain by itself."""
        if not self.fades(arm) or (halves := self.halves(self.primary, arm)) is None:
            return False
        late = self.effect_in(self.primary, halves, 1)
        return not (late.excludes_zero and self.primary.welcomes(late.estimate))

    @lazy
    def claims(self) -> list[Claim]:
        if self.withheld:
            return [MISFIT]
        names = self.names
        claims = [Claim("ship", (names[arm],)) for arm in self.advised("ship")[:1]]
        for scores in self.scores.values():
            for metric, arm, result, _ in scores.values():
                if result.gain or result.harm:
                    claims.append(Claim("gain" if result.gain else "harm", (metric.name, names[arm])))
        claims += [
            Claim("varies", (each.metric.name, names[each.arm], each.segments.column)) for each in self.differences
        ]
        return claims + [Claim("fades", (self.primary.name, names[arm])) for arm in self.others if self.fades(arm)]

    @property
    def days_run(self) -> float | None:
        days = self.enrolment.days
        return None if days is None else float(np.ptp(days.starts)) / SECONDS_A_DAY + 1

    def units_to_go(self, arm: int) -> float:
        """Over all arms, until one that is still undecided is as likely as not to be settled."""
        primary = self.scores[self.primary][arm].result
        worries = [each.result for each in self.of_arm(arm, GUARDRAIL) if each.result.worries]
        if self.worn_off(arm):
            multiple = 1.5  # as many again as the second half had, which alone says what lasts
        elif primary.gain and worries:
            multiple = max(multiple_needed(each, -each.tolerance) for each in worries)
        else:
            multiple = multiple_needed(primary, primary.tolerance)
        return (multiple - 1) * len(self.enrolment.arms)

    def days_for(self, units: float) -> float | None:
        """At the pace at which new units came in lately, which falls as more of them are coming back."""
        if (days := self.enrolment.days) is None or (run := self.days_run) is None:
            return None
        recent = min(_RECENT_DAYS, math.ceil(run / 2))
        arrived = float(self.enrolment.arrivals[days.starts > days.starts[-1] - recent * SECONDS_A_DAY].sum())
        return units * recent / arrived if arrived else math.inf
