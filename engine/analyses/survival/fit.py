"""What a fitted survival model says: medians, hazard ratios and survival curves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.survival.inputs import BEYOND, MEDIAN, SHAPE
from engine.analyses.survival.model import SurvivalProblem, risk_name
from engine.analyses.survival.reading import Cohort, Lives
from engine.analyses.survival.structure import SLOPE, Covariate, HazardStructure, changing, matrix_of, pivots
from engine.bases.glm.predictors import Factor, Predictor
from engine.bases.sampled.base import drawn
from engine.beliefs.sampled import Sampled
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Central, Summary
from engine.wording.numbers import PERCENT, plain, significant

CURVE_DRAWS = 500
_ALL_DRAWS = 4000
_USUAL_DAYS = (7, 14, 30, 60, 90, 180, 365, 730)
_PLANNING_DAYS = (365, 90, 30)
_MOST_GROUPS_APART = 6  # that each get their own shares that end
_BINS = (24, 5)  # rows are pooled by their risk, and by how it changes over time


@dataclass(frozen=True, eq=False)
class Lifetimes:
    recipe: Recipe
    problem: SurvivalProblem
    run: Snapshot
    interval: float

    @property
    def lives(self) -> Lives:
        return self.problem.lives

    @property
    def structure(self) -> HazardStructure:
        return self.problem.structure

    @property
    def others(self) -> list[Cohort]:
        return [group for group in self.lives.shown_groups if group is not self.problem.baseline]

    def has_median(self, group: Cohort) -> bool:
        """Whether the data reach it. With predictors it is that of an average row, which may lie further out."""
        if not (group.reaches_median and self.structure.covariates):
            return group.reaches_median
        return bool(np.median(self.run.draws(group.own(MEDIAN.key))) <= group.times.max())

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        lives = self.lives
        labels = {Key(SHAPE.key): "Overall shape" if self.structure.flexible else "Shape"}
        for group in lives.shown_groups:
            if self.problem.extrapolates or self.has_median(group):
                name = f"Median {'days' if lives.dates else lives.heading}" + (f", {group.name}" if group.name else "")
                labels[group.key(MEDIAN.key)] = name + (", at average predictors" if lives.predictors else "")
        for group in self.others:
            labels[group.key("hazard_ratio")] = f"Hazard ratio, {group.name} vs {self.problem.baseline.name}"
        for slope in self.structure.of_kind(SLOPE):
            factor = slope.factor
            labels[slope.key] = f"Log hazard ratio, {factor.words if factor.level else factor.name}"
        return {key: drawn(self.run, key, label) for key, label in labels.items()}

    def median(self, group: Cohort) -> Summary:
        return Central(self.quantities[group.key(MEDIAN.key)], self.interval)

    def ratio(self, group: Cohort) -> Summary:
        return Central(self.quantities[group.key("hazard_ratio")], self.interval)

    def slope_ratio(self, slope: Covariate) -> Summary:
        """The hazard ratio of a round step in a number, or of a label against the first."""
        ratios = np.exp(np.clip(self.run.draws(str(slope.key)) * slope.predictor.step, -300, 300))
        return Central(Quantity(slope.factor.words, Sampled(ratios, support=(0, math.inf))), self.interval)

    @property
    def asks_beyond(self) -> bool:
        return BEYOND.key in self.recipe.options

    @cached_property
    def beyond(self) -> float:
        typed = BEYOND.read(self.recipe)
        if typed is not None:
            return typed
        middle = float(np.median(self.problem.baseline.times))
        usual = [days for days in _USUAL_DAYS if self.lives.dates and days <= self.problem.baseline.followed]
        near = [days for days in usual if middle / 1.5 <= days <= middle * 1.5]
        return float(min(near, key=lambda days: abs(days - middle), default=significant(middle, 2)))

    def shares_ended(self) -> dict[Key, Quantity]:
        """Within the times that a plan would use. The time is in the key, so that a link never changes its meaning."""
        lives = self.lives
        if not self.run.final:
            return {}
        planned = _PLANNING_DAYS if lives.dates else [] if self.asks_beyond else [self.beyond]
        asked = [self.beyond] if self.asks_beyond and self.beyond > 0 else []
        cohorts = [lives.everyone, *(lives.shown_groups if 1 < len(lives.groups) <= _MOST_GROUPS_APART else [])]
        shape = self.run.draws(SHAPE.key).shape
        what = "Churn" if lives.ending in ("cancelling", "churning") else "Share ended"
        shares = {}
        for cohort in cohorts:
            times = list(dict.fromkeys([*asked, *(time for time in planned if time <= cohort.followed)]))
            if not times:
                continue
            lasting = self.surviving(cohort, np.array(times, float), math.prod(shape))
            for time, draws in zip(times, lasting.T, strict=True):
                label = f"{what} in {plain(time)} {lives.unit}".strip()
                key = Key("ended_within", tuple(filter(None, [f"{time:g}", cohort.name])))
                belief = Sampled(np.clip(1 - draws, 0, 1).reshape(shape), support=(0, 1))
                shares[key] = Quantity(f"{label}, {cohort.name}" if cohort.name else label, belief, PERCENT)
        return shares

    def _draws(self, name: str, most: int) -> Values:
        draws = self.run.draws(name).ravel()
        return draws[:: -(-len(draws) // (most if self.run.final else CURVE_DRAWS // 4))]

    def coefficients(self, most: int = _ALL_DRAWS) -> Values:
        """As (draw, covariate)."""
        names = [SHAPE.key, *(str(each.key) for each in self.structure.covariates)]
        return np.column_stack([self._draws(name, most) for name in names])[:, 1:]

    def hazards(self, group: Cohort, times: Values, most: int = _ALL_DRAWS) -> Values:
        """What an average row's hazard has added up to, as (draw, period, time). A Weibull has one period."""
        if self.structure.flexible:
            periods = self.structure.spells.periods
            risks = [self._draws(group.own(risk_name(period)), most) for period in range(len(periods.starts))]
            return np.column_stack(risks)[:, :, None] * periods.overlaps(times)
        shape, median = (self._draws(name, most)[:, None, None] for name in (SHAPE.key, group.own(MEDIAN.key)))
        with np.errstate(over="ignore"):
            return np.minimum(math.log(2) * (times / median) ** shape, 1e100)

    def _pooled(self, matrix: Values) -> tuple[Values, Values]:
        """A few rows that stand for those of `matrix`, and how many each stands for."""
        changes = changing(self.structure.covariates)
        best = self.coefficients(CURVE_DRAWS).mean(axis=0)
        bins = np.zeros(len(matrix), int)
        for count, part in zip(_BINS, (~changes, changes), strict=True):
            linear = matrix[:, part] @ best[part]
            edges = np.unique(np.quantile(linear, np.arange(1, count) / count))
            bins = bins * count + np.searchsorted(edges, linear)
        bins = np.unique(bins, return_inverse=True)[1]
        sizes = np.bincount(bins)
        means = np.array([np.bincount(bins, column) / sizes for column in matrix.T])
        return means.reshape(-1, len(sizes)).T, sizes.astype(float)

    def surviving(
        self, cohort: Cohort, times: Values, most: int = _ALL_DRAWS, instead: Mapping[Predictor, Values] | None = None
    ) -> Values:
        """The share of a cohort's rows that lasts beyond each time, as (draw, time).

        With `instead`, it is as if some predictors had those values in its rows.
        """
        covariates = self.structure.covariates
        changes = changing(covariates)
        coefficients = self.coefficients(most)
        at_mid_time = coefficients * np.where(changes, -pivots(covariates), 1)
        matrix = matrix_of(covariates, cohort.places, instead)
        codes = self.lives.codes[cohort.places]
        total = np.zeros((len(coefficients), len(times)))
        for code in np.unique(codes):
            rows, sizes = self._pooled(matrix[codes == code])
            hazards = self.hazards(self.lives.groups[code], times, most)
            linear = (at_mid_time @ rows.T)[:, :, None]
            if changes.any():
                changed = coefficients[:, changes] @ rows[:, changes].T
                linear = linear + changed[:, :, None] * self.structure.spells.progress
            else:
                hazards = hazards.sum(axis=1, keepdims=True)
            total += sizes @ np.exp(-np.exp(np.minimum(linear, 100)) @ hazards)
        return total / len(codes)

    def lasting(self, cohort: Cohort, time: float) -> Summary:
        most = 2 * CURVE_DRAWS if self.structure.covariates else _ALL_DRAWS
        shares = Sampled(self.surviving(cohort, np.array([time]), most), support=(0, 1))
        label = f"Lasting beyond {plain(time)} {self.lives.unit}".strip() + (f", {cohort.name}" if cohort.name else "")
        return Central(Quantity(label, shares, PERCENT), self.interval)

    def chance_beyond(self, cohort: Cohort) -> float:
        return float(self.lasting(cohort, self.beyond).quantity.belief.mean or 0)

    def gain(self, factor: Factor) -> Values:
        """Draws of how many more last beyond the threshold, as a share, if all rows are a step higher in a factor."""
        everyone = self.lives.everyone
        predictor = factor.predictor
        if predictor.continuous:
            ends = predictor.values - predictor.step / 2, predictor.values + predictor.step / 2
        else:
            ends = np.zeros(len(everyone.places)), np.full(len(everyone.places), float(factor.level or 1))
        at = np.array([self.beyond])
        before, after = (self.surviving(everyone, at, CURVE_DRAWS, {predictor: values}) for values in ends)
        return (after - before)[:, 0]

    def values(self) -> dict[Key, float]:
        return {
            group.key("p_beyond"): self.chance_beyond(group) for group in self.lives.shown_groups if self.asks_beyond
        }
