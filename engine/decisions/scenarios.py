"""The ways that things might be, each with its chance: what payoffs are averaged over."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from engine.beliefs.arrays import Array
from engine.beliefs.belief import Belief
from engine.beliefs.stratified import at_scores
from engine.formulas.keys import Key

_SCORES = np.linspace(-7, 7, 28_000)


class Scenarios(NamedTuple):
    """`beliefs` holds those quantities that are known exactly. `drawn` says that the scenarios are random draws."""

    values: Mapping[str, Array]
    weights: Array
    beliefs: Mapping[str, Belief]
    drawn: bool = False


class Event(NamedTuple):
    words: str
    cases: tuple[int | slice, ...]  # an index into the chances


class Events(Protocol):
    """Things that either happen or do not, which payoffs and links may name."""

    @property
    def events(self) -> Mapping[Key, Event]: ...

    def chance(self, event: Key) -> float: ...

    def draws(self, events: list[Key], count: int, random: np.random.Generator) -> dict[Key, Array]:
        """1 where an event happens. Draw i of each belongs together."""

    def scenarios(self, events: Mapping[str, Key]) -> Scenarios:
        """`events` are under the names that payoffs use."""


class Outcomes(NamedTuple):
    """The chances of cases of which exactly one comes about, and the events that payoffs may name."""

    chances: Array
    events: Mapping[Key, Event]

    @classmethod
    def of_hypotheses(cls, chances: Mapping[str, float]) -> "Outcomes":
        events = {Key(name): Event(name, (at,)) for at, name in enumerate(chances)}
        return cls(np.array(list(chances.values())), events)

    def happens(self, event: Key) -> Array:
        """1 in the event's own cases, and 0 in the rest."""
        marks = np.zeros(self.chances.shape)
        marks[self.events[event].cases] = 1
        return marks

    def draws(self, events: list[Key], count: int, random: np.random.Generator) -> dict[Key, Array]:
        cases = random.choice(self.chances.size, count, p=self.chances.ravel() / self.chances.sum())
        return {event: self.happens(event).ravel()[cases] for event in events}

    def chance(self, event: Key) -> float:
        return float(np.average(self.happens(event), weights=self.chances))

    def scenarios(self, events: Mapping[str, Key]) -> Scenarios:
        """One for each case that is possible."""
        possible = self.chances > 0
        values = {name: self.happens(event)[possible] for name, event in events.items()}
        return Scenarios(values, self.chances[possible] / self.chances.sum(), {})


def of_belief(name: str, belief: Belief) -> Scenarios:
    """Quadrature, fine enough for payoffs that jump."""
    weights = np.exp(-(_SCORES**2) / 2)
    return Scenarios({name: at_scores(belief, _SCORES)}, weights / weights.sum(), {name: belief})


def of_draws(draws: Mapping[str, Array], beliefs: Mapping[str, Belief]) -> Scenarios:
    values = {name: each.ravel() for name, each in draws.items()}
    count = len(next(iter(values.values())))
    return Scenarios(values, np.full(count, 1 / count), beliefs, drawn=True)


def certain() -> Scenarios:
    return Scenarios({}, np.ones(1), {})
