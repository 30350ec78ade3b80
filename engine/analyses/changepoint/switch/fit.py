"""From a series and its priors to the chance of a change at each time. There is one problem for each kind of row."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.analyses.changepoint.inputs import SIDES, prior_inputs
from engine.analyses.changepoint.switch.priors import conjugate_prior, normal_prior
from engine.analyses.changepoint.switch.rows import ObservedSeries, read_series
from engine.bases.series.inputs import EVENTS, KIND
from engine.beliefs.distribution import number_text
from engine.beliefs.families import Distribution, Exponential, Flat, InverseGamma, Normal
from engine.beliefs.transformed import square_root
from engine.contract.assumptions import OVERDISPERSION, Policy
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError
from engine.exact.changes.conjugate import (
    FLAT_RATE,
    Change,
    Conjugate,
    SwitchSeries,
    conjugate_change,
    proper_priors,
    weak_prior,
)
from engine.exact.changes.normal import NormalPrior, normal_change
from engine.exact.changes.overdispersed import OverdispersedSeries
from engine.exact.conjugate.components import GAMMAS, RateComponents
from engine.exact.measurement import NormalInverseGamma
from engine.figures.marks import Values
from engine.inputs.scaled import Scaled, kept_default, rescaled, scaled_default, settle
from engine.inputs.spread import SpreadInput
from engine.observations.events import EventObservations
from engine.tables.table import Table

FIRMNESS = 10  # how many times firmer or vaguer the other priors of the Sensitivity tab are


class SwitchFit(NamedTuple):
    """`overdispersed` says that the rows clearly vary more than a Poisson or binomial allows.

    The model is `widened` if it allows for that.
    """

    change: Change
    overdispersed: bool = False
    widened: bool = False


@dataclass(frozen=True, eq=False)
class SwitchProblem(ABC):
    """`defaults` are the priors that were scaled to the data. With `textbook`, the model is taken at its word."""

    observed: ObservedSeries
    _: KW_ONLY
    defaults: Sequence[Scaled] = ()
    textbook: bool = False

    @property
    def series(self) -> SwitchSeries:
        return self.observed.series

    @abstractmethod
    def weigh(self, series: SwitchSeries) -> SwitchFit:
        """`series` is the whole one, or its start."""

    @property
    @abstractmethod
    def level_priors(self) -> list[Distribution]:
        """Before and after."""

    @abstractmethod
    def likelihood(self, found: SwitchFit) -> str: ...

    @abstractmethod
    def prior_texts(self, found: SwitchFit) -> dict[str, str]:
        """In the model language, by unknown."""

    @abstractmethod
    def others(self) -> dict[str, "SwitchProblem"]:
        """The same rows under other assumptions."""

    @abstractmethod
    def _observed_lines(self, found: SwitchFit) -> tuple[list[str], dict[str, Values]]: ...

    def model(self, found: SwitchFit) -> tuple[str, Table]:
        """In the model language, given a change. `step` numbers the times, and `switch` is the first new one."""
        steps = np.searchsorted(self.series.cuts, np.arange(len(self.series.values)), side="right") + 1
        observed, columns = self._observed_lines(found)
        lines = [f"{name} ~ {text}" for name, text in self.prior_texts(found).items()]
        lines += [f"switch ~ DiscreteUniform(2, {steps[-1]})", "level = where(step < switch, before, after)"]
        times = self.observed.times.keys(np.arange(len(steps)))
        return "\n".join(lines + observed), Table.from_columns({"step": steps, "time": times, **columns})


@dataclass(frozen=True, eq=False)
class EventProblem(SwitchProblem):
    kind: EventObservations
    priors: tuple[Conjugate, Conjugate]

    @property
    def family(self) -> RateComponents:
        return self.kind.family

    def weigh(self, series: SwitchSeries) -> SwitchFit:
        plain = conjugate_change(self.family, series, self.priors)
        dispersion = OverdispersedSeries(self.family, series)
        overdispersed = dispersion.evident(plain)
        widened = overdispersed and not self.textbook
        return SwitchFit(dispersion.change(self.priors) if widened else plain, overdispersed, widened)

    @property
    def overdispersed(self) -> bool:
        return replace(self, textbook=True).weigh(self.series).overdispersed

    @property
    def level_priors(self) -> list[Distribution]:
        return [self.family.distribution(*prior) for prior in self.priors]

    def likelihood(self, found: SwitchFit) -> str:
        return self.kind.distributions[found.widened]

    def prior_texts(self, found: SwitchFit) -> dict[str, str]:
        priors = proper_priors(self.series, self.priors) if found.widened else self.priors
        texts = {side: self.family.distribution(*prior).text(6) for side, prior in zip(SIDES, priors, strict=True)}
        if found.widened:
            limits = OverdispersedSeries(self.family, self.series).limits
            low, high = (number_text(math.exp(limit), 4) for limit in limits)
            texts[self.kind.agreement] = f"LogFlat(lower={low}, upper={high})"
        return texts

    def others(self) -> dict[str, SwitchProblem]:
        (a, b), (c, d) = proper_priors(self.series, self.priors)
        rate = self.family.pooled_rate(self.series.values.sum(), self.series.sizes.sum())
        alike = self.family.parameters_of(rate, FIRMNESS / min(rate, self.family.support[1] - rate))
        vague = (a / FIRMNESS, b / FIRMNESS), (c / FIRMNESS, d / FIRMNESS)
        return {
            "Vaguer priors": replace(self, priors=vague),
            "Firm, equal priors": replace(self, priors=(alike, alike)),
            "Extra variation" if self.textbook else "No extra variation": replace(self, textbook=not self.textbook),
        }

    def _observed_lines(self, found: SwitchFit) -> tuple[list[str], dict[str, Values]]:
        line = self.kind.model_line("level", self.kind.agreement if found.widened else "")
        return [line], dict(zip(self.kind.columns, (self.series.values, self.series.sizes), strict=True))


@dataclass(frozen=True, eq=False)
class MeasurementProblem(SwitchProblem):
    """An InverseGamma `variance` stands in for the prior on the `sd` where the priors are joint ones."""

    priors: tuple[NormalPrior, NormalPrior]
    sd: Distribution | float
    variance: InverseGamma | None = None

    def weigh(self, series: SwitchSeries) -> SwitchFit:
        return SwitchFit(normal_change(series, self.priors, square_root(self.variance) if self.variance else self.sd))

    @property
    def level_priors(self) -> list[Distribution]:
        return [self._margin(prior) for prior in self.priors]

    def _margin(self, prior: NormalPrior) -> Distribution:
        if self.variance and math.isfinite(prior.worth):
            return NormalInverseGamma(prior.mean, prior.worth, self.variance.shape, self.variance.scale).mean_margin
        return Flat() if prior.flat else Normal(prior.mean, math.sqrt(prior.variance))

    def likelihood(self, found: SwitchFit) -> str:
        return "Normal"

    def prior_texts(self, found: SwitchFit) -> dict[str, str]:
        texts = {side: _normal_text(prior) for side, prior in zip(SIDES, self.priors, strict=True)}
        if self.variance:
            return texts | {"variance": self.variance.text()}
        return texts if isinstance(self.sd, float) else texts | {"sd": self.sd.text()}

    def others(self) -> dict[str, SwitchProblem]:
        center = float(self.series.values.mean())
        vague = NormalPrior(center, 0.0, 1 / FIRMNESS)
        before, after = (vague if prior.flat else prior.widened(FIRMNESS) for prior in self.priors)
        alike = NormalPrior(center, 0.0, FIRMNESS)
        return {
            "Vaguer priors": replace(self, priors=(before, after)),
            "Firm, equal priors": replace(self, priors=(alike, alike)),
        }

    def _observed_lines(self, found: SwitchFit) -> tuple[list[str], dict[str, Values]]:
        sd = number_text(self.sd, None) if isinstance(self.sd, float) else "sd"
        lines = ["sd = sqrt(variance)"] if self.variance else []
        lines.append(f"value ~ Normal(level, {sd})")
        return lines, {"value": self.series.values}


def _normal_text(prior: NormalPrior) -> str:
    if math.isfinite(prior.worth):
        return f"Normal({number_text(prior.mean, None)}, sd / sqrt({number_text(prior.worth, None)}))"
    return "Flat()" if prior.flat else Normal(prior.mean, math.sqrt(prior.variance)).text()


def _takes_rows_as_plain(recipe: Recipe) -> bool:
    policy = Policy.of(recipe)
    wish = policy.wish(OVERDISPERSION)
    return policy.textbook and not policy.clear_dispersion if wish is None else not wish


def read_problem(recipe: Recipe) -> SwitchProblem:
    if KIND.read(recipe) == "measurement":
        return _read_measurements(recipe)
    if "sd" in recipe.priors:
        message = 'A prior on the sd is for measurements. Remove it, or choose "A measurement".'
        raise InputError(message, field=KIND.field)
    kind = EVENTS[KIND.read(recipe)]
    before, after = (conjugate_prior(rescaled(recipe), each, kind.family) for each in prior_inputs(recipe))
    problem = EventProblem(read_series(recipe), kind, (before, after), textbook=_takes_rows_as_plain(recipe))
    return problem if problem.textbook else _with_defaults(recipe, problem)


def _with_defaults(recipe: Recipe, problem: EventProblem) -> EventProblem:
    """Counts with extra variation cannot have a flat prior, stated or not, so one scaled to them takes its place."""
    roles = Roles.of(recipe)
    inputs = prior_inputs(recipe)
    assert roles is not None
    to = " per ".join(roles.column(role).name for role in ("value", "exposure") if roles.has(role))
    flat = [each for each, prior in zip(inputs, problem.priors, strict=True) if prior == FLAT_RATE]
    if not flat or not (any(kept_default(each, recipe, to) for each in flat) or problem.overdispersed):
        return problem
    today = Exponential(weak_prior(problem.series)[1]).text()
    scaled = [default for each in flat if (default := scaled_default(each, recipe, to, today))]
    before, after = (conjugate_prior(settle(recipe, scaled), each, GAMMAS) for each in inputs)
    return replace(problem, priors=(before, after), defaults=scaled)


def _read_measurements(recipe: Recipe) -> SwitchProblem:
    (before, first), (after, second) = (normal_prior(rescaled(recipe), each) for each in prior_inputs(recipe))
    sd = SpreadInput().read(recipe)
    variances = {first, second} - {None}
    if len(variances) + ("sd" in recipe.priors) > 1:
        message = "A change keeps one sd, but these priors say different things about it. Make them agree."
        raise InputError(message, field="priors.after")
    assert not isinstance(sd, NormalInverseGamma)
    return MeasurementProblem(read_series(recipe), (before, after), sd, first or second)
