"""What a fitted regression expects of rows that it is given."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.bases.glm.design import Design
from engine.bases.glm.families import LOGIT
from engine.bases.glm.linear import Linear, varying_slot
from engine.bases.glm.predictors import Factor, Settings, Term
from engine.bases.sampled.base import drawn
from engine.beliefs.sampled import Sampled
from engine.checks.conflict import THRESHOLD
from engine.contract.posterior import Quantity
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.mcmc.snapshot import Snapshot
from engine.views.summary import Central, Summary

DRAWS = 2000


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Linear
    run: Snapshot
    interval: float

    @property
    def design(self) -> Design:
        return self.problem.design

    @cached_property
    def _draws(self) -> dict[str, Values]:
        return self.run.subset(DRAWS)

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        design = self.design
        groups = self.design.groups
        scale = f" ({design.outcome.family.link.scale})" if design.outcome.family.link.scale else ""
        labels = {Key("intercept"): f"Intercept{scale}"}
        labels |= {Key.of("slope", term.name): f"Slope of {term.name}{scale}" for term in design.terms}
        labels |= {Key(slot.key): slot.label for slot in design.outcome.family.slots}
        if groups is not None:
            labels |= {Key("group_sd"): f"Spread of groups{scale}"}
            for each in groups.varying:
                labels[Key.of("group_sd", each.predictor.name)] = varying_slot(each.name).label + scale
            for factor in (None, *groups.varying):
                what = "Effect of" if factor is None else f"Extra slope of {factor.name} in"
                labels |= {Key.of(groups.family(factor), name): f"{what} {name}" for name in groups.labels.names}
        return {key: drawn(self.run, key, label) for key, label in labels.items()}

    def change(self, term: Term) -> Summary:
        """What one step of a term does: a difference, or a ratio of odds or of rates."""
        steps = self.run.draws(term.slope) * term.step
        link = self.design.outcome.family.link
        values = np.exp(steps.clip(-300, 300)) if link.ratio else steps
        return Central(Quantity(term.words, Sampled(values)), self.interval)

    def group_effects(self, factor: Factor | None) -> Values:
        """As (group, draw): each group against the average one, or with a `factor` the effect of that within it."""
        groups = self.design.groups
        assert groups is not None
        every = 1 + self.run.divergent.size // (2 * DRAWS + 1)
        members = (f"{groups.family(factor)}[{name}]" for name in groups.labels.names)
        draws = np.array([self.run.draws(member)[:, ::every].ravel() for member in members])
        if factor is not None:
            draws = (draws + self.run.draws(f"slope[{factor.name}]")[:, ::every].ravel()) * factor.predictor.step
        return np.exp(draws.clip(-300, 300)) if self.design.outcome.family.link.ratio else draws

    def chance_positive(self, term: Term) -> float:
        return float((self.run.draws(term.slope) > 0).mean())

    def linear(self, settings: Settings, rows: int, groups: Values | None = None, seed: int = 0) -> Values:
        """As (draws, rows). `groups` are places among the labels; any beyond them is a group not yet seen."""
        design = self.design
        draws = self._draws
        total = np.repeat(draws[self.problem.level][:, None], rows, axis=1)
        if design.terms:
            columns = [np.broadcast_to(column, rows) for column in self.problem.columns(settings)]
            total += np.column_stack([draws[term.slope] for term in design.terms]) @ np.array(columns)
        if design.groups is None or groups is None:
            return total
        names = design.groups.labels.names
        random = np.random.default_rng(seed)
        present, places = np.unique(groups.astype(int), return_inverse=True)
        for factor in (None, *design.groups.varying):
            family = design.groups.family(factor)
            spread = draws[design.groups.spread(factor)]
            own = [
                draws[f"{family}[{names[at]}]"] if 0 <= at < len(names) else random.normal(0, spread) for at in present
            ]
            times = 1.0 if factor is None else settings[factor.name] - self.problem.centres[factor.name]
            total += np.column_stack(own)[:, places] * times
        return total

    def mean(self, linear: Values) -> Values:
        return self.design.outcome.family.link.inverse(linear)

    def simulate(self, expected: Values, sizes: Values) -> Values:
        family = self.design.outcome.family
        own: Mapping[str, Values] = {slot.key: self._draws[slot.key][:, None] for slot in family.slots}
        return family.simulate(np.random.default_rng(1), expected, sizes, own)


def best_linear(problem: Linear, run: Snapshot) -> Values:
    """In each row used, at the means of the draws."""
    means = dict(zip(run.names, run.values.mean(axis=(1, 2)), strict=True))
    if "linear" in means:  # with no predictor and no group, it is one number
        return np.full(problem.model.rows_used, means["linear"])
    return problem.model.row_values("linear", means)


def maximum_likelihood_estimates(problem: Linear, run: Snapshot) -> dict[str, tuple[float, float]]:
    """The level and the slopes with their standard errors, one Newton step from the posterior towards the data."""
    design = problem.design
    linear = best_linear(problem, run)
    values, sizes = design.observed
    family = design.outcome.family
    if len(values) <= len(design.terms) + 2:
        return {}
    mean = family.link.inverse(linear)
    weights = np.maximum(sizes * mean * (1 - mean if family.link is LOGIT else 1), 1e-9) if family.link.ratio else sizes
    residuals = (values - sizes * mean) / weights
    matrix = np.column_stack([np.ones(len(values)), *problem.columns(design.settings), residuals])
    triangle = np.asarray(np.linalg.qr(matrix * np.sqrt(weights)[:, None], mode="r"))
    inverse = np.linalg.inv(triangle[:-1, :-1])
    scatter = abs(triangle[-1, -1]) / math.sqrt(len(values) - len(inverse))
    errors = np.linalg.norm(inverse, axis=1) * max(scatter, 1.0 if family.link.ratio else 0.0)
    names = [problem.level, *(term.slope for term in design.terms)]
    steps = inverse @ triangle[:-1, -1]
    estimates = [run.draws(name).mean() for name in names] + steps
    found = dict(zip(names, zip(estimates, errors, strict=True), strict=True))
    for name, (shift, doubt) in _shared_by_groups(problem, run).items():
        found[name] = found[name][0] + shift, math.hypot(found[name][1], doubt)
    return found


def _shared_by_groups(problem: Linear, run: Snapshot) -> dict[str, tuple[float, float]]:
    """The mean of the groups' effects, which take up what a firm prior denies the level or a slope, and its error."""
    groups = problem.design.groups
    if groups is None or (count := len(groups.labels.names)) < 2:
        return {}
    widening = special.stdtrit(count - 1, THRESHOLD / 2) / special.ndtri(THRESHOLD / 2)  # as few groups hide a spread
    shared = {}
    for factor in (None, *groups.varying):
        own = np.array([run.draws(f"{groups.family(factor)}[{name}]").ravel() for name in groups.labels.names])
        name = problem.level if factor is None else Term((factor,)).slope
        shared[name] = own.mean(), widening * math.sqrt(own.var(axis=0, ddof=1).mean() / count)
    return shared
