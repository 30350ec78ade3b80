"""A fitted regression: its quantities, its effects in the outcome's own units, and what it expects of new rows."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from engine.bases.glm.averages import ZERO, PredictorChange, average_name
from engine.bases.glm.classical import ClassicalFit
from engine.bases.glm.design import Design
from engine.bases.glm.families import CUMULATIVE, IDENTITY
from engine.bases.glm.groups import Groups
from engine.bases.glm.linear import Linear, group_slot
from engine.bases.glm.predictors import Factor
from engine.bases.glm.spelling import NewRows
from engine.bases.sampled.base import drawn
from engine.beliefs.sampled import Sampled
from engine.checks.conflict import THRESHOLD
from engine.contract.posterior import Quantity
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Central
from engine.wording.nouns import capitalised
from engine.wording.numbers import PERCENT, PLAIN

if TYPE_CHECKING:
    from engine.model.prediction import Prediction

DRAWS = 2000
R_SQUARED = Key("r_squared")
Labelled = Iterator[tuple[Key, str]]


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Linear
    run: Snapshot
    interval: float

    @property
    def design(self) -> Design:
        return self.problem.design

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        """All but those that only serve others, such as the weights of a curve."""
        labelled = (
            *self._coefficients(),
            *self._averages(),
            *(x for each in self.design.groups for x in self._of(each)),
        )
        shares = [R_SQUARED, Key("zero_share")]
        if self.design.outcome.in_percent and self.design.family.link is IDENTITY:
            shares += [Key("sd"), *(Key.typed(groups.spread(None)) for groups in self.design.groups)]
        return {
            key: drawn(self.run, key, label, PERCENT if key in shares else PLAIN)
            for key, label in labelled
            if str(key) in self.problem.model.keys
        }

    @property
    def _scale(self) -> str:
        scale = self.design.family.link.scale
        return f" ({scale})" if scale else ""

    def _coefficients(self) -> Labelled:
        design = self.design
        yield Key("intercept"), f"Intercept{self._scale}"
        paired = {each for term in design.slopes if len(term.factors) > 1 for each in term.predictors}
        for term in design.slopes:
            partial = ", base effect" if len(term.factors) == 1 and term.predictors[0] in paired else ""
            yield Key.of("slope", term.name), capitalised(term.effect_label) + partial + self._scale
        yield from ((Key(slot.key), slot.label) for slot in design.family.slots)
        yield from ((Key.of("cut", at), f"Cut above {step}") for at, step in enumerate(design.outcome.steps, 1))
        for each in (each for each in design.regressors if each.groups):
            yield Key.typed(each.name), f"{capitalised(each.term.effect_label)}, extra between groups{self._scale}"
        for term in design.spread.terms if design.spread else ():
            yield Key.of("sd_slope", term.name), f"{capitalised(term.effect_label)} (log spread)"
        yield Key("memory"), "Share carried over from recent rows"
        yield Key("zero_share"), "Share of extra zeros" if design.family.whole else "Share of zeros"
        for term in design.slopes:
            yield Key.typed(ZERO + term.slope), f"{capitalised(term.effect_label)} (log odds of 0)"

    def _averages(self) -> Labelled:
        for change in self.problem.changes:
            where = f", where {change.stratum.words}" if change.stratum else ""
            effect = change.factor.effect_label
            label = (
                capitalised(effect) + (where or ", on average") if change.factor.level else f"Average {effect}{where}"
            )
            yield Key.typed(change.name), label
        for predictor, stratum in dict.fromkeys((each.factor.predictor, each.stratum) for each in self.problem.changes):
            where = f", where {stratum.words}" if stratum else ""
            for level in predictor.shown:
                label = f"Average if {predictor.name} is {predictor.choices[level]}{where}"
                yield Key.typed(average_name(predictor, level, stratum)), label
        yield R_SQUARED, "Variation explained (R²)"

    def _of(self, groups: Groups) -> Labelled:
        factors = (None, *groups.varying)
        for factor in factors:
            slot = group_slot(groups.suffix, factor.predictor.name if factor else "")
            yield Key.typed(slot.key), slot.label + self._scale
        yield Key.of("group_sd", groups.name), group_slot(groups.name).label + self._scale
        yield Key.typed(ZERO + groups.spread(None)), f"Spread of {groups.name} (log odds of 0)"
        for pair in combinations(factors, 2):
            both = " and ".join(f"the slope of {factor.name}" if factor else "the level" for factor in pair)
            index = [",".join(map(groups.family, pair))] if len(factors) > 2 else []
            yield Key.of(groups.correlation, *index), f"Correlation of {both}, over {groups.name}"
        for factor in factors if groups.origin != "date" else ():
            what = "Effect of" if factor is None else f"Extra slope of {factor.name} in"
            yield from ((Key.of(groups.family(factor), name), f"{what} {name}") for name in groups.labels.names)

    @cached_property
    def per_row(self) -> float:
        """What turns an average over the rows into a chance, or a rate for each unit of exposure."""
        return 1 / float(self.design.observed[1][self.design.kept].mean())

    @property
    def to_shown(self) -> float:
        """The same for a difference, which between chances is in percentage points."""
        return self.per_row * (100 if self.design.outcome.in_percent else 1)

    def summary(self, label: str, draws: Values) -> Central:
        return Central(Quantity(label, Sampled(draws)), self.interval)

    def differences(self, change: PredictorChange) -> Values:
        """The draws of what one round step does to the outcome, as that is shown."""
        return self.run.draws(change.name) * (change.factor.predictor.step * self.to_shown)

    def group_effects(self, groups: Groups, factor: Factor | None) -> Values:
        """As (group, draw): each group against the average one, or with a `factor` the effect of that within it.

        Groups are compared at the same predictors, so what a slope between groups adds is part of their level.
        """
        every = 1 + self.run.divergent.size // (2 * DRAWS + 1)
        members = (f"{groups.family(factor)}[{name}]" for name in groups.labels.names)
        draws = np.array([self.run.draws(member)[:, ::every].ravel() for member in members])
        for each in (each for each in self.design.regressors if each.groups is groups and factor is None):
            means = groups.means(self.design.column(each.term), self.design.kept * 1.0)
            draws = draws + np.outer(means - means.mean(), self.run.draws(each.name)[:, ::every])
        if factor is not None:
            draws = (draws + self.run.draws(f"slope[{factor.name}]")[:, ::every].ravel()) * factor.predictor.step
        return self.as_ratios(draws)

    def as_ratios(self, differences: Values) -> Values:
        """Of differences on the link's scale, if the link has ratios."""
        return np.exp(differences.clip(-300, 300)) if self.design.family.link.ratio else differences

    @cached_property
    def _draws(self) -> dict[str, Values]:
        return self.run.subset(DRAWS)

    def predict(self, rows: NewRows, draws: int = DRAWS, *, average_groups: bool = False) -> "Prediction":
        """With `average_groups`, a grouping in which the rows have no place adds nothing, where a new group would."""
        every = math.ceil(DRAWS / draws)
        given = {name: values[::every] for name, values in self._draws.items()}
        if average_groups and self.design.carry and not self.design.regressors:
            given["memory"] = 0 * given["memory"]  # the level in the long run is then all that there is to ask
        for groups in (each for each in self.design.groups if average_groups and each not in rows.places):
            names = [ZERO + groups.family(None), *map(groups.family, (None, *groups.varying))]
            members = (f"{name}[{groups.labels.names[0]}]" for name in names)
            given |= {member: 0 * given[member] for member in members if member in given}
        table = self.problem.spelling.table(rows, first_groups=average_groups)
        return self.problem.model.predict(table, given, np.random.default_rng(1))

    def expected(self, prediction: "Prediction") -> Values:
        return self.design.possible(prediction.values("expected"))

    def simulated(self, prediction: "Prediction") -> Values:
        values = prediction.simulate(self.problem.spelling.observed_name)
        steps = np.array([*self.design.outcome.steps.values()])
        return steps[values.astype(int) - 1] if len(steps) else self.design.possible(values)

    @cached_property
    def coefficients(self) -> dict[str, float]:
        """The posterior mean of each regressor's."""
        return {each.name: float(self.run.draws(each.name).mean()) for each in self.design.regressors}


def maximum_likelihood_estimates(problem: Linear) -> Mapping[str, tuple[float, float]]:
    """The level and the slopes with their standard errors, where the classical fit is on the model's own scale."""
    design = problem.design
    if design.family.zeros or design.family.link is CUMULATIVE or design.kept.sum() <= len(design.regressors) + 2:
        return {}
    fitted = ClassicalFit(design, problem.spelling.centres)
    found = {term.slope: fitted.estimate({term.slope: 1.0}) for term in design.slopes}
    if design.carry is None:
        gaps = {
            each.name: problem.offsets[each.name] - at for each, at in zip(design.regressors, fitted.means, strict=True)
        }
        found[problem.level] = fitted.estimate(gaps, level=1.0)
    freedom = min([fitted.fit.freedom, *(len(groups.labels.names) - 1 for groups in design.groups)])
    widening = special.stdtrit(freedom, THRESHOLD / 2) / special.ndtri(THRESHOLD / 2)  # as few rows hide a spread
    return {name: (estimate, widening * error) for name, (estimate, error) in found.items()}
