"""The kinds of thing that can be compared. Each group is read and updated as its kind of observation says."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from engine.analyses.compare.groups import Group, Split, narrowed, own_priors, split
from engine.beliefs.arrays import Interval
from engine.beliefs.belief import Belief
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Beta, Flat, LogFlat, Normal, Uniform
from engine.beliefs.multivariate import MultivariateT
from engine.contract.assumptions import Policy
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Setting
from engine.decisions.evidence import TYPICAL_LIFT
from engine.decisions.more_data import MeasuredSource, ObservableRate
from engine.errors import InputError
from engine.estimators.blocks import Blocks
from engine.exact.default_factor import TTest
from engine.exact.update import Update
from engine.inputs.priors import Scale, level
from engine.observations.binomial import BINOMIAL
from engine.observations.departures.blocks import Blocked, Grouped, blocked
from engine.observations.departures.checking import Examination, Groups, checked
from engine.observations.departures.outliers import examine_outliers
from engine.observations.departures.rare_events import examine_rare_events
from engine.observations.events import EventObservations
from engine.observations.kind import Naming, Observations, Phrases
from engine.observations.normal import NORMAL, measured_source, t_test_between
from engine.observations.observed import Observed
from engine.observations.poisson import POISSON
from engine.observations.ratings import RATING_SETTINGS, Ratings
from engine.observations.readings import data_and_spread
from engine.observations.waits import WAITS
from engine.wording.nouns import Noun
from engine.wording.numbers import Unit, plain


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


class ComparedKind:
    """A group's quantity is the unknown of its `observations`, unless a subclass combines several."""

    observations: Observations
    title: str
    directions = ("Higher", "Lower")
    randomised = False  # whether the groups are usually an experiment's, of equal size
    tallied = False  # whether rows are counts
    true_zero = True  # whether a change means anything as a percentage
    step = 0.0  # the least by which a total of the rows can change, if it is not continuous
    typical_gap = TYPICAL_LIFT  # as a share of the yardstick
    before_blocks: tuple[Examination, ...] = ()  # the checks whose remedies still apply within blocks
    settings: Sequence[Setting] = ()  # that only this kind has

    def suited(self, recipe: Recipe) -> "ComparedKind":
        """As the recipe's settings and data make it."""
        return self

    @property
    def quantity(self) -> str:
        return self.observations.unknown

    @property
    def unit(self) -> Unit:
        return self.observations.unit

    @property
    def support(self) -> Interval:
        return self.observations.scale.support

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

    def what(self, recipe: Recipe) -> str:
        """The quantity as a singular noun, which completes "B has the higher …"."""
        return self.label(recipe)

    def outcome_name(self, recipe: Recipe) -> str:
        """What shows whether more of it is welcome."""
        return self.what(recipe)

    def phrases(self, recipe: Recipe, group: Group) -> Phrases:
        return self.observations.phrases(recipe, group.observed)

    def seen(self, recipe: Recipe, group: Group) -> str:
        """The group's data, briefly enough for a table."""
        return self.phrases(recipe, group).data

    def prior_words(self, recipe: Recipe, group: Group) -> str:
        return self.observations.prior_words(group.parts[0], self.label(recipe))

    def _blocked(self, policy: Policy, names: Sequence[str], groups: Groups) -> Blocked:
        return blocked(Grouped(self.observations, groups, tuple(names), self.tallied, self.step), policy)

    def _checked(self, recipe: Recipe) -> Split:
        """Groups that are compared within blocks need no other remedy of their own."""
        policy = Policy.of(recipe)
        found = split(self.observations.observe(recipe))
        tame, before = checked(self.observations, tuple(found.observed), policy, self.before_blocks)
        within = self._blocked(policy, found.names, tame)
        if within.blocks is not None:
            return replace(narrowed(found, tame), checks=(*before, *within.checks), blocked=within)
        observed, checks = self.observations.checked(recipe, found.observed)
        return replace(narrowed(found, observed), observed=observed, checks=(*within.checks, *checks))

    def read(self, recipe: Recipe) -> tuple[Split, list[Group]]:
        found = self._checked(replace(recipe, priors={}))
        groups = []
        for name, observed, keys in zip(
            found.names, found.observed, own_priors(recipe, self.priors, found.names), strict=True
        ):
            own = replace(recipe, priors={shared: recipe.priors[key] for shared, key in keys.items()})
            with blaming_group(name, keys):
                groups.append(Group(name, [self.observations.problem(own, observed)]))
        return found, groups

    def prior_on_quantity(self, group: Group) -> Distribution | None:
        """What the group's priors say about its quantity. None if they take no view."""
        prior = group.prior
        flat = (
            isinstance(prior, Flat)
            or prior == Beta(1, 1)
            or (isinstance(prior, Uniform) and prior.support == self.support)
        )
        return None if flat else prior

    def within_blocks(self, blocks: Blocks, groups: Sequence[Group]) -> MultivariateT:
        """What the data alone say about the groups' quantities."""
        return blocks.fit

    def source_within(self, middle: float, error: float, noise: float) -> ObservableRate:
        """The same within blocks, where one observation has an sd of `noise`."""
        return MeasuredSource(Normal(middle, error), of_trials=False, sd=noise)

    def t_test(self, found: Split, baseline: int) -> TTest | None:
        """Where there is a default Bayes factor."""
        return None

    def source(self, group: Group, belief: Belief) -> ObservableRate | None:
        """Further rows like the group's, where they can be looked ahead to."""
        return group.observed.source(belief) if self.tallied else None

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


class _Tallies(ComparedKind):
    observations: EventObservations
    tallied = True
    step = 1.0

    def what(self, recipe: Recipe) -> str:
        return self.observations.rate_words(recipe)

    def source_within(self, middle: float, error: float, noise: float) -> ObservableRate:
        scale = self.observations.scale
        belief = scale.from_guess(middle, max(scale.weight(middle, error), 1.0))
        most = self.support[1]
        return ObservableRate(belief, most == 1, noise**2 / (middle * (1 - middle / most)))

    def seen(self, recipe: Recipe, group: Group) -> str:
        events, size = group.observed.totals
        return f"{plain(events, 15)} {self.observations.joint} {plain(size, 15 if size.is_integer() else 6)}"

    def read(self, recipe: Recipe) -> tuple[Split, list[Group]]:
        """A default prior gives way to one that suits rare events."""
        found, groups = super().read(recipe)
        unstated = [not keys for keys in own_priors(recipe, self.priors, found.names)]
        if found.blocked.blocks is not None or not any(unstated):
            return found, groups
        if (rare := examine_rare_events(self.observations, tuple(found.observed), found.names)) is None:
            return found, groups
        check = replace(rare.check, allowed=Policy.of(recipe).allows(rare.check))
        if check.allowed:
            groups = [
                group.with_prior(rare.prior) if own else group for group, own in zip(groups, unstated, strict=True)
            ]
        return replace(found, checks=(*found.checks, check)), groups


class Rates(_Tallies):
    observations = BINOMIAL
    title = "Rates (yes or no)"
    randomised = True


class EventCounts(_Tallies):
    observations = POISSON
    title = "Counts of events"


class WaitingTimes(ComparedKind):
    observations = WAITS
    title = "Waiting times"
    directions = ("Sooner", "Later")
    typical_gap = 0.3

    def _blocked(self, policy: Policy, names: Sequence[str], groups: Groups) -> Blocked:
        return blocked(Grouped(self.observations, groups, tuple(names), counted=True, step=1.0, timed=True), policy)

    def what(self, recipe: Recipe) -> str:
        return f"rate of {self.label(recipe)}"

    def size(self, group: Group) -> float:
        return len(group.observed.values)


class Measurements(ComparedKind):
    observations = NORMAL
    title = "Measurements"
    typical_gap = 0.5
    before_blocks = (examine_outliers,)

    def scale(self, recipe: Recipe, groups: Sequence[Group]) -> Scale:
        return level(float(np.mean([self._spread(group) for group in groups])) or 1.0)

    def yardstick(self, group: Group, belief: Belief) -> float:
        return self._spread(group) or float(np.ptp(belief.eti(0.68))) / 2

    def _spread(self, group: Group) -> float:
        data, spread = data_and_spread(group.observed)
        return spread if isinstance(spread, float) else (data.squares / (data.count or 1)) ** 0.5

    def _blocked(self, policy: Policy, names: Sequence[str], groups: Groups) -> Blocked:
        """A value that is known only to lie below a limit has no difference from its pair."""
        return Blocked() if "below" in groups[0].extras else super()._blocked(policy, names, groups)

    def source(self, group: Group, belief: Belief) -> ObservableRate:
        return measured_source(group.observed, belief)

    def within_blocks(self, blocks: Blocks, groups: Sequence[Group]) -> MultivariateT:
        return blocks.fit.stretched(np.array([_stretch(group.observed) for group in groups]))

    def t_test(self, found: Split, baseline: int) -> TTest | None:
        if len(found.names) != 2:
            return None
        other = 1 - baseline
        plain = t_test_between(found.observed[baseline], found.observed[other])
        if (blocks := found.blocked.blocks) is None or plain is None:
            return plain
        freedom, gap, error = blocks.fit.difference(other, baseline).arguments
        return TTest(gap / error, freedom + 1 if blocks.chance is None else plain.size, freedom)


def _stretch(observed: Observed) -> float:
    """How many times wider a stated sd, or a prior on it, makes the interval of the mean."""
    if isinstance(data_and_spread(observed)[1], LogFlat):
        return 1.0
    stated, plain = observed.likelihood.normalised(), observed.plain.normalised()
    return float(np.ptp(stated.eti(0.95)) / np.ptp(plain.eti(0.95))) if stated and plain else 1.0


class RatingScores(ComparedKind):
    title = "Ratings or scores"
    true_zero = False
    typical_gap = 0.3
    settings = RATING_SETTINGS

    def __init__(self, ratings: Ratings) -> None:
        self.observations = ratings
        self.step = ratings.step

    def suited(self, recipe: Recipe) -> "RatingScores":
        return RatingScores(Ratings.of(recipe))

    def in_order(self, roles: Roles) -> bool:
        return roles.has("date") or not roles.has("repeats")  # a tally is sorted by rating

    def yardstick(self, group: Group, belief: Belief) -> float:
        """About the sd of single scores."""
        low, high = self.support
        return math.sqrt((belief.median - low) * (high - belief.median)) / 2
