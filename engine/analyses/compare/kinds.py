"""The kinds of thing that can be compared. Each group is read and updated as the analysis of that name would."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analyses.compare.groups import Group, Split, own_priors, split
from engine.analyses.counts import ANALYSIS as COUNTS
from engine.analyses.measurement import ANALYSIS as MEASUREMENT
from engine.analyses.rate import ANALYSIS as RATE
from engine.analyses.waiting import ANALYSIS as WAITING
from engine.bases.one_parameter.base import OneParameter, ParameterProblem
from engine.beliefs.belief import Belief
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError
from engine.exact.likelihoods import NormalLikelihood
from engine.exact.measurement import MeanLikelihood
from engine.exact.overdispersion.likelihoods import Overdispersed
from engine.exact.update import Update
from engine.inputs.entries import Layout
from engine.inputs.fields import WordsInput
from engine.inputs.grid import GridColumn
from engine.inputs.priors import PriorInput, Scale, level
from engine.observations.observed import Observed
from engine.wording.nouns import Noun
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit

_NO_EXTRA_VARIATION = 20  # as the log of a shape or a concentration


class Statement(NamedTuple):
    """One group in the model language. `observed` is the same for all groups, and `columns` are this one's rows."""

    unknowns: Sequence[str]
    observed: Sequence[str]
    columns: Mapping[str, Sequence[float] | np.ndarray]


@contextmanager
def blaming_group(name: str, keys: Mapping[str, str]) -> Iterator[None]:
    """Names the group in an error, and points to its own prior where it has one."""
    try:
        yield
    except InputError as error:
        section, _, rest = error.field.partition(".")
        key, dot, part = rest.partition(".")
        field = f"priors.{keys.get(key, key)}{dot}{part}" if section == "priors" else error.field
        raise InputError(f'Group "{name}": {error.message}', field=field) from error


class Kind:
    single: OneParameter
    title: str
    quantity = "rate"
    unit: Unit = PLAIN
    priors: Sequence[str] = ("rate",)
    typed: Mapping[str, Unit]  # the roles that are entered by hand
    optional = ""  # the one among them that may be left out
    directions = ("Higher", "Lower")
    randomised = False  # whether the groups are usually an experiment's, of equal size
    tallied = False  # whether rows are counts, which may be overdispersed and can be looked ahead from

    @property
    def part_units(self) -> Sequence[Unit]:
        return (self.unit,)

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        """The first is on the quantity itself, or on its first part."""
        return self.single.prior_inputs(recipe)

    def words_input(self, recipe: Recipe) -> WordsInput:
        return self.single.words_input(recipe)

    def layouts(self, recipe: Recipe) -> Sequence[Layout]:
        return self.single.observations_input(recipe).layouts

    def grid_columns(self, recipe: Recipe) -> list[GridColumn]:
        labels = {role.key: role.label for layout in self.layouts(recipe) for role in layout.roles}
        return [GridColumn(role, labels[role], unit, role == self.optional) for role, unit in self.typed.items()]

    def noun(self, recipe: Recipe) -> Noun:
        """What the size of a group is counted in."""
        return self.single.prior_input(recipe).worth

    def in_order(self, roles: Roles) -> bool:
        """Whether the rows can be taken as a history."""
        return True

    def size(self, group: Group) -> float:
        return group.observed.totals[1]

    def label(self, recipe: Recipe, group: Group) -> str:
        return self.single.phrases(recipe, group.observed).quantity

    def seen(self, recipe: Recipe, group: Group) -> str:
        return self.single.phrases(recipe, group.observed).data

    def model(self, recipe: Recipe, group: Group) -> str:
        return self.single.phrases(recipe, group.observed).model

    def prior_words(self, recipe: Recipe, group: Group) -> str:
        return self.single.prior_words(group.parts[0], self.label(recipe, group))

    def read(self, recipe: Recipe) -> tuple[Split, list[Group]]:
        found = split(self.single.observe(replace(recipe, priors={})))
        groups = []
        for place, keys in enumerate(own_priors(recipe, self.priors, found.names)):
            own = replace(recipe, priors={shared: recipe.priors[key] for shared, key in keys.items()})
            with blaming_group(found.names[place], keys):
                observed = split(self.single.observe(own)).observed[place]
                part = ParameterProblem(self.quantity, self.single.read_prior(own), observed, False)
                if observed.likelihood.empty and not part.prior.proper:
                    raise InputError("There is nothing to go on. Add observations, or give a prior.", field="table")
            groups.append(Group(found.names[place], [part]))
        return found, groups

    def learn(self, group: Group) -> Update:
        return self.single.learn(group.parts[0])

    def scale(self, recipe: Recipe, groups: Sequence[Group]) -> Scale:
        """How other priors on the first part are weighed against observations."""
        given = self.prior_inputs(recipe)[0]
        assert isinstance(given, PriorInput)
        return given.scale

    def yardstick(self, group: Group, belief: Belief) -> float:
        """What small differences are a share of, so that defaults do not depend on the units."""
        middle = belief.median if belief.mean is None else belief.mean
        return min(middle, belief.support[1] - middle)

    def statement(self, group: Group, dispersed: bool) -> Statement:
        """`dispersed` says that some group, perhaps not this one, allows for extra variation."""
        raise NotImplementedError


def _agreement(name: str, observed: Observed) -> str:
    wide = observed.likelihood
    return (
        f"{name} ~ {wide.log_agreement.text(4)}"
        if isinstance(wide, Overdispersed)
        else f"{name} = {_NO_EXTRA_VARIATION}"
    )


def _tallies(observed: Observed, names: tuple[str, str], by_row: bool) -> dict[str, np.ndarray]:
    values, sizes = (observed.values, observed.sizes) if by_row else np.array(observed.totals)[:, None]
    return dict(zip(names, (values[sizes > 0], sizes[sizes > 0]), strict=True))


class Rates(Kind):
    single, title, unit = RATE, "Rates (yes or no)", PERCENT
    typed = {"successes": WHOLE, "trials": WHOLE}  # noqa: RUF012
    randomised = tallied = True

    def statement(self, group: Group, dispersed: bool) -> Statement:
        lines = self.single.prior_lines(group.parts[0])
        columns = _tallies(group.observed, ("successes", "trials"), dispersed)
        if not dispersed:
            return Statement(lines, ["successes ~ Binomial(trials, rate)"], columns)
        observed = "successes ~ BetaBinomial(trials, rate * exp(log_agreement), (1 - rate) * exp(log_agreement))"
        return Statement([*lines, _agreement("log_agreement", group.observed)], [observed], columns)


class EventCounts(Kind):
    single, title, optional, tallied = COUNTS, "Counts of events", "exposure", True
    typed = {"count": WHOLE, "exposure": PLAIN}  # noqa: RUF012

    def statement(self, group: Group, dispersed: bool) -> Statement:
        lines = [f"rate ~ {group.parts[0].prior.text()}"]
        columns = _tallies(group.observed, ("count", "exposure"), dispersed)
        if not dispersed:
            return Statement(lines, ["count ~ Poisson(rate * exposure)"], columns)
        observed = "count ~ NegativeBinomial(rate * exposure, exp(log_shape))"
        return Statement([*lines, _agreement("log_shape", group.observed)], [observed], columns)


class Waits(EventCounts):
    """At a steady rate, waits say just what the count of events in their total time says."""

    single, title, optional, tallied = WAITING, "Waiting times", "event", False  # type: ignore[assignment]
    directions = ("Sooner", "Later")
    typed = {"time": PLAIN, "event": WHOLE}  # noqa: RUF012

    def size(self, group: Group) -> float:
        return len(group.observed.values)


class Measurements(Kind):
    single, title, quantity = MEASUREMENT, "Measurements", "mean"
    priors = MEASUREMENT.priors
    typed = {"value": PLAIN}  # noqa: RUF012

    def scale(self, recipe: Recipe, groups: Sequence[Group]) -> Scale:
        return level(float(np.mean([self._spread(group) for group in groups])) or 1.0)

    def yardstick(self, group: Group, belief: Belief) -> float:
        return self._spread(group) or float(np.ptp(belief.eti(0.68))) / 2

    def _spread(self, group: Group) -> float:
        seen = group.observed.likelihood
        assert isinstance(seen, NormalLikelihood | MeanLikelihood)
        return seen.sd if isinstance(seen, NormalLikelihood) else (seen.data.squares / seen.data.count) ** 0.5

    def statement(self, group: Group, dispersed: bool) -> Statement:
        seen = group.observed.likelihood
        known = [f"sd = {seen.sd!r}"] if isinstance(seen, NormalLikelihood) else []
        lines = [*self.single.prior_lines(group.parts[0]), *known]
        return Statement(lines, ["value ~ Normal(mean, sd)"], {"value": group.observed.values})
