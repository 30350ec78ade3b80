"""Default priors that are scaled to the data once, and then stay put until they are reset."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from engine.beliefs.distribution import Distribution
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.errors import blaming
from engine.inputs.prior_forms import ScaledDefault, parse_prior
from engine.inputs.priors import PriorInput

_OUTGROWN = 5  # times wider that a default would be if it were scaled today
_CUT_OFF = 0.02  # of what a default scaled today allows, that the old one may rule out


def own_priors(recipe: Recipe) -> dict[str, Any]:
    return {key: stored for key, stored in recipe.priors.items() if not isinstance(parse_prior(stored), ScaledDefault)}


def rescaled(recipe: Recipe) -> Recipe:
    """Its defaults will be scaled to the data as they are now."""
    return replace(recipe, priors=own_priors(recipe))


class Scaled(NamedTuple):
    """A default in use. `today` is what a reset would give."""

    key: str
    written: ScaledDefault
    prior: Distribution
    today: Distribution

    @property
    def moved(self) -> bool:
        return self.today != self.prior

    @property
    def outgrown(self) -> bool:
        """Too wide is a fault only for an amount above 0, where it also puts the typical value too high."""
        if not self.moved:
            return False
        least = self.prior.support[0]
        kept, wanted = _width(self.prior), _width(self.today)
        too_wide = least >= 0 and kept > _OUTGROWN * wanted
        return bool(too_wide or wanted > _OUTGROWN * kept or least > self.today.quantile(_CUT_OFF))


def _width(prior: Distribution) -> float:
    low, high = prior.eti(0.5) if prior.proper else (0, math.inf)
    return high - low


def kept_default(given: PriorInput, recipe: Recipe, to: str) -> ScaledDefault | None:
    """The default that was scaled to the same thing before, if there is one."""
    stated = given.stated(recipe)
    return stated if isinstance(stated, ScaledDefault) and stated.to == to else None


def scaled_default(given: PriorInput, recipe: Recipe, to: str, today: str | None) -> Scaled | None:
    """The default that was kept, or else the distribution `today`, which is None where the data allow none."""
    fresh = None if today is None else ScaledDefault(to, text=today)
    written = kept_default(given, recipe, to) or fresh
    if written is None:
        return None
    with blaming(given.field):
        return Scaled(given.key, written, written.read(given), (fresh or written).read(given))


def settle(recipe: Recipe, defaults: Sequence[Scaled]) -> Recipe:
    """With these defaults written in, and no others."""
    priors = own_priors(recipe) | {each.key: each.written.stored for each in defaults}
    return recipe if priors == recipe.priors else replace(recipe, priors=priors)


def reset_offers(recipe: Recipe, defaults: Sequence[Scaled]) -> list[Offer]:
    return [Offer("Reset the defaults", partial(rescaled, recipe))] if any(each.moved for each in defaults) else []


def outgrown_notices(recipe: Recipe, defaults: Sequence[Scaled], doubted: Collection[str] = ()) -> list[Notice]:
    """`doubted` are the keys of the priors that the data contradict."""
    if not any(each.outgrown or (each.moved and each.key in doubted) for each in defaults):
        return []
    text = "The default priors were scaled to other data, and do not suit these."
    return [Notice(text, next(iter(reset_offers(recipe, defaults)), None))]
