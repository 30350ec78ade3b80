"""What a link leads to: a belief, and draws of it that keep their dependence on all else from the same source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.beliefs.approximate import CLOSE_TO_DRAWS, written
from engine.beliefs.distribution import Distribution
from engine.beliefs.families import Bernoulli
from engine.beliefs.sampled import Sampled
from engine.beliefs.stratified import at_scores, evened_out, seed_of, stratified_scores
from engine.contract.links import Link, links_of
from engine.contract.posterior import Posterior, Quantity
from engine.contract.recipe import Recipe
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.model.priors import read_distribution
from engine.wording.chances import quoted
from engine.wording.numbers import PERCENT, WHOLE, Unit

ALIGNED_DRAWS = 2**15  # the count that all ask for whose draws are to belong together
_MOST_TOGETHER = 64  # quantities; of a source with more, only those that are linked to are drawn


@dataclass(frozen=True, eq=False)
class SourceResult:
    """The result of an analysis that others rest on. `caveat` completes its name if that result is not reliable."""

    name: str
    posterior: Posterior
    caveat: str = ""
    _written: dict[Key, Distribution] = field(default_factory=dict)
    _drawn: dict[object, dict[Key, Values]] = field(default_factory=dict)
    _alone: dict[tuple[Key, int], Values] = field(default_factory=dict)

    def quantity(self, key: Key) -> Quantity:
        """An event is 1 if it comes about."""
        outcomes = self.posterior.outcomes
        if key in self.posterior.marginals or outcomes is None:
            return self.posterior.marginals[key]
        return Quantity(outcomes.events[key].words, Bernoulli(outcomes.chance(key)), WHOLE)

    def written(self, key: Key) -> Distribution:
        if key not in self._written:
            belief = self.quantity(key).belief
            yes_or_no = belief.discrete and belief.quantile(1e-9) >= 0 and belief.quantile(1 - 1e-9) <= 1
            if yes_or_no:
                self._written[key] = Bernoulli(belief.mean or 0.0)
            else:
                self._written[key] = written(belief) if self.posterior.run is None else written(belief, CLOSE_TO_DRAWS)
        return self._written[key]

    def draws(self, key: Key, count: int, linked: Sequence[Key]) -> Values:
        """They depend on nothing but the source, so all that rest on it see the same ones, however indirectly."""
        posterior = self.posterior
        if key in posterior.aligned:
            return np.resize(posterior.aligned[key], count)
        if posterior.run is None and posterior.joint is None and key in posterior.marginals:
            if (key, count) not in self._alone:
                scores = stratified_scores(count, self.name, str(key))
                self._alone[key, count] = at_scores(posterior.marginals[key].belief, scores)
            return self._alone[key, count]
        keys = tuple(posterior.keys.values() if len(posterior.keys) <= _MOST_TOGETHER else linked)
        if (drawn := self._drawn.get((count, keys))) is None:
            self._drawn.clear()
            drawn = self._drawn[count, keys] = posterior.draws(keys, (1, count), seed_of(self.name))
        values = drawn[key].ravel()
        if posterior.run is not None:
            shuffled = np.random.default_rng(seed_of(self.name)).permutation(max(count, len(values)))
            return values[shuffled[:count] % len(values)]
        belief = self.quantity(key).belief
        return values if belief.discrete or isinstance(belief, Sampled) else evened_out(belief, values)


class Linked(NamedTuple):
    """`beside` are all the quantities that the recipe takes from this source."""

    link: Link
    source: SourceResult
    key: Key
    beside: Sequence[Key] = ()

    @property
    def quantity(self) -> Quantity:
        return self.source.quantity(self.key)

    @property
    def distribution(self) -> Distribution:
        """The belief itself if it can be written down, and otherwise a close fit."""
        return self.source.written(self.key)

    def draws(self, count: int) -> Values:
        """Draw i of every link to one analysis belongs together, provided that all ask for the same `count`."""
        if self.link.frozen is None:
            return self.source.draws(self.key, count, self.beside)
        if not isinstance(self.link.frozen, str):
            return np.full(count, self.link.frozen)
        along = np.array(self.link.along or [1.0])
        names = range(len(along)) if self.link.along else [self.link.quantity]
        scores = np.array([stratified_scores(count, self.link.name, name) for name in names])
        return at_scores(self.quantity.belief, along @ scores / (np.linalg.norm(along) or 1))


def follow(recipe: Recipe, link: Link) -> Linked:
    """For `check`, `fit` and `present`, whose recipe has the results of its sources. Refusals name no field."""
    if link.fault:
        raise InputError(f"This link cannot be followed. {link.fault}")
    if link.frozen is not None:
        return _kept(link, link.frozen)
    source = recipe.received.get(link.source)
    if source is None:
        raise InputError("The analysis that this is linked to is no longer here. Link to another, or remove the link.")
    if isinstance(source, InputError):
        raise InputError(source.message)
    keys = source.posterior.keys
    if link.quantity not in keys:
        hint = suggestion(link.quantity, keys) or "It has none to link to."
        raise InputError(f'{quoted(source.name)} has no quantity "{link.quantity}". {hint}')
    names = (each.quantity for each in links_of(recipe).values() if each.source == link.source)
    return Linked(link, source, keys[link.quantity], [keys[name] for name in dict.fromkeys(names) if name in keys])


def _kept(link: Link, frozen: str | float) -> Linked:
    belief = read_distribution(frozen) if isinstance(frozen, str) else Sampled([frozen])
    if not belief.proper:
        raise InputError(f"A frozen link cannot hold {frozen}, which has no limits. Link it afresh.")
    key = Key.typed(link.quantity)
    unit = PERCENT if link.percent else Unit(whole=belief.discrete, currency=link.currency)
    return Linked(
        link, SourceResult(link.name, Posterior({key: Quantity(link.quantity, belief, unit)}), link.caveat), key
    )
