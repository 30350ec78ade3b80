"""What is believed after the data: each quantity by itself, and draws of several together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.beliefs.arrays import lazy
from engine.beliefs.belief import Belief
from engine.beliefs.sampled import Sampled
from engine.decisions.scenarios import Event, Events
from engine.figures.marks import Values
from engine.formulas.keys import Key, by_name
from engine.mcmc.snapshot import Snapshot
from engine.wording.numbers import PLAIN, Unit

# Given keys and a count, makes that many draws of at least those quantities, where draw i of each belongs together.
Joint = Callable[[Sequence[Key], int, np.random.Generator], Mapping[Key, Values]]


class Quantity(NamedTuple):
    label: str
    belief: Belief
    unit: Unit = PLAIN


def _paired(
    quantities: Mapping[Key, Quantity], keys: Sequence[Key], count: int, rng: np.random.Generator
) -> dict[Key, Values]:
    """The beliefs' own draws, each used about equally often."""
    drawn = {key: belief.as_drawn for key in keys if isinstance(belief := quantities[key].belief, Sampled)}
    places = np.resize(rng.permutation(len(drawn[keys[0]])), count)
    return {key: draws[places] for key, draws in drawn.items()}


@dataclass(frozen=True, eq=False)
class Posterior:
    marginals: Mapping[Key, Quantity] = field(default_factory=dict)
    joint: Joint | None = None  # needed where exact marginals depend on each other
    outcomes: Events | None = None  # such as hypotheses, or the states of nodes
    run: Snapshot | None = None  # the chains whose draws the marginals hold
    exact: Mapping[Key, Belief] = field(default_factory=dict)  # known answers for marginals that were sampled
    aligned: Mapping[Key, Values] = field(default_factory=dict)  # draws that line up with those of the links it has
    for_links: Sequence[Key] = ()  # worked out from the draws, in no model's text, and offered to links first

    @classmethod
    def of_draws(cls, quantities: Mapping[Key, Quantity]) -> "Posterior":
        """Of beliefs that are all `Sampled`, where draw i of each belongs together."""
        return cls(quantities, partial(_paired, quantities))

    @classmethod
    def of_aligned(cls, quantities: Mapping[Key, Quantity], draws: Mapping[Key, Values]) -> "Posterior":
        """Of quantities that were worked out from the draws of links, with which they stay in step."""

        def joint(keys: Sequence[Key], count: int, _: np.random.Generator) -> dict[Key, Values]:
            return {key: np.resize(draws[key], count) for key in keys}

        return cls(quantities, joint, aligned=draws)

    @property
    def events(self) -> Mapping[Key, Event]:
        return self.outcomes.events if self.outcomes else {}

    @lazy
    def keys(self) -> dict[str, Key]:
        """Of the marginals and then the events, under the names that payoffs and exports use."""
        return by_name({key: key for key in (*self.marginals, *self.events)})

    @lazy
    def named(self) -> dict[str, Quantity]:
        """The marginals under their written names."""
        return by_name(self.marginals)

    @lazy
    def chained(self) -> dict[str, Quantity]:
        """The marginals whose chains move, under the sampler's names. Single ones come before a family's members."""
        names = [name for name in self.run.singles_first if name in self.named] if self.run else []
        return {name: self.named[name] for name in sorted(names, key=lambda name: bool(self.keys[name].labels))}

    def with_draws(self, run: Snapshot | None, derived: Mapping[str, Values] | None = None) -> "Posterior":
        """With sampled beliefs in place of exact ones, wherever the run or `derived` has draws of the same name."""
        if run is None or self.run is not None:
            return self
        draws = {**(derived or {}), **dict(zip(run.names, run.values, strict=True))}
        exact = {key: quantity.belief for key, quantity in self.marginals.items() if str(key) in draws}
        sampled = {
            key: self.marginals[key]._replace(belief=Sampled(draws[str(key)], belief.discrete, belief.support))
            for key, belief in exact.items()
        }
        return replace(self, marginals={**self.marginals, **sampled}, run=run, exact=exact)

    def draws(self, keys: Sequence[Key], shape: tuple[int, int], seed: int) -> dict[Key, Values]:
        """By chain and draw: all of the run's own, or else fresh ones in `shape`. An event is 1 where it is true."""
        random = np.random.default_rng(seed)
        if self.run is not None:
            shape = self.run.settings.chains, self.run.count
        count = shape[0] * shape[1]
        drawn = self._kept_draws(keys, count)
        if self.outcomes is not None:
            drawn |= self.outcomes.draws([key for key in keys if key in self.events], count, random)
        if self.joint is not None and (wanted := [key for key in keys if key not in drawn]):
            drawn = {**self.joint(wanted, count, random), **drawn}
        drawn |= {key: self.marginals[key].belief.draws(count, random) for key in keys if key not in drawn}
        return {key: drawn[key].reshape(shape) for key in keys}

    def _kept_draws(self, keys: Sequence[Key], count: int) -> dict[Key, Values]:
        beliefs = {key: self.marginals[key].belief for key in keys if self.run and key in self.marginals}
        return {
            key: belief.as_drawn
            for key, belief in beliefs.items()
            if isinstance(belief, Sampled) and belief.as_drawn.size == count
        }
