"""The kinds of thing that can be compared. Each group is read and updated as its kind of observation says."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from engine.analyses.compare.groups import Group, Split, own_priors, split
from engine.beliefs.belief import Belief
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import InputError
from engine.exact.update import Update
from engine.inputs.priors import Scale, level
from engine.observations.binomial import BINOMIAL
from engine.observations.kind import Naming, Observations, Phrases
from engine.observations.normal import NORMAL, data_and_spread
from engine.observations.poisson import POISSON
from engine.observations.waits import WAITS
from engine.wording.nouns import Noun
from engine.wording.numbers import Unit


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
    """A group's quantity is the unknown of its `observations`, unless a subclass combines several."""

    observations: Observations
    title: str
    directions = ("Higher", "Lower")
    randomised = False  # whether the groups are usually an experiment's, of equal size
    tallied = False  # whether rows are counts, which may be overdispersed and can be looked ahead from

    @property
    def quantity(self) -> str:
        return self.observations.unknown

    @property
    def unit(self) -> Unit:
        return self.observations.unit

    @property
    def priors(self) -> Sequence[str]:
        return self.observations.priors

    def prior_inputs(self, recipe: Recipe) -> Sequence[Input]:
        """The first is on the quantity itself, or on its first part."""
        return self.observations.prior_inputs(recipe)

    def noun(self, recipe: Recipe) -> Noun:
        """What the size of a group is counted in."""
        return self.observations.prior_input(recipe).worth

    def in_order(self, roles: Roles) -> bool:
        """Whether the rows can be taken as a history."""
        return True

    def size(self, group: Group) -> float:
        return group.observed.totals[1]

    def label(self, recipe: Recipe) -> str:
        return self.observations.label(recipe)

    def phrases(self, recipe: Recipe, group: Group) -> Phrases:
        return self.observations.phrases(recipe, group.observed)

    def prior_words(self, recipe: Recipe, group: Group) -> str:
        return self.observations.prior_words(group.parts[0], self.label(recipe))

    def _checked(self, recipe: Recipe) -> Split:
        found = split(self.observations.observe(recipe))
        observed, checks = self.observations.checked(recipe, found.observed)
        return replace(found, observed=observed, checks=checks)

    def read(self, recipe: Recipe) -> tuple[Split, list[Group]]:
        kind = self.observations
        found = self._checked(replace(recipe, priors={}))
        groups = []
        for place, keys in enumerate(own_priors(recipe, self.priors, found.names)):
            own = replace(recipe, priors={shared: recipe.priors[key] for shared, key in keys.items()})
            with blaming_group(found.names[place], keys):
                groups.append(Group(found.names[place], [kind.problem(own, self._checked(own).observed[place])]))
        return found, groups

    def learn(self, group: Group) -> Update:
        return self.observations.learn(group.parts[0])

    def scale(self, recipe: Recipe, groups: Sequence[Group]) -> Scale:
        """How other priors on the first part are weighed against observations."""
        return self.observations.scale

    def yardstick(self, group: Group, belief: Belief) -> float:
        """What small differences are a share of, so that defaults do not depend on the units."""
        middle = belief.median if belief.mean is None else belief.mean
        return min(middle, belief.support[1] - middle)

    def unknown_lines(self, group: Group, name: Naming) -> list[str]:
        return [line for part in group.parts for line in part.kind.unknown_lines(part, name)]


class Rates(Kind):
    observations = BINOMIAL
    title = "Rates (yes or no)"
    randomised = True
    tallied = True


class EventCounts(Kind):
    observations = POISSON
    title = "Counts of events"
    tallied = True


class WaitingTimes(Kind):
    observations = WAITS
    title = "Waiting times"
    directions = ("Sooner", "Later")

    def size(self, group: Group) -> float:
        return len(group.observed.values)


class Measurements(Kind):
    observations = NORMAL
    title = "Measurements"

    def scale(self, recipe: Recipe, groups: Sequence[Group]) -> Scale:
        return level(float(np.mean([self._spread(group) for group in groups])) or 1.0)

    def yardstick(self, group: Group, belief: Belief) -> float:
        return self._spread(group) or float(np.ptp(belief.eti(0.68))) / 2

    def _spread(self, group: Group) -> float:
        data, spread = data_and_spread(group.observed)
        return spread if isinstance(spread, float) else (data.squares / data.count) ** 0.5
