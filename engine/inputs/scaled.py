"""Default priors that are scaled to the data once, and then stay put until they are reset.

One that has been written into a recipe is {scaled = "Normal(0, 3)", to = what it was scaled to}.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from engine.beliefs.distribution import Distribution
from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.inputs.priors import PriorInput

OUTGROWN = 5  # times wider that a default would be if it were scaled today


def is_scaled(stated: Any) -> bool:
    return isinstance(stated, Mapping) and "scaled" in stated


def own_priors(recipe: Recipe) -> dict[str, Any]:
    return {key: stated for key, stated in recipe.priors.items() if not is_scaled(stated)}


def rescaled(recipe: Recipe) -> Recipe:
    """Its defaults will be scaled to the data as they are now."""
    return replace(recipe, priors=own_priors(recipe))


def with_defaults(recipe: Recipe, defaults: Mapping[str, Any]) -> Recipe:
    priors = {**own_priors(recipe), **defaults}
    return recipe if priors == recipe.priors else replace(recipe, priors=priors)


class Scaled(NamedTuple):
    """A default on a positive quantity. `today` is what a reset would give, if the data allow one."""

    key: str
    written: Mapping[str, Any]
    prior: Distribution
    today: Distribution | None


@dataclass(frozen=True)
class ScalablePriorInput(PriorInput):
    """Its default needs no data where that will do, and is otherwise scaled to them."""

    scaled_remark: str = "A weak default, scaled to the data once."

    def stated(self, recipe: Recipe) -> Any:
        stated = super().stated(recipe)
        return str(stated["scaled"]) if is_scaled(stated) else stated

    def remark(self, recipe: Recipe, prior: Distribution) -> str:
        if is_scaled(recipe.priors.get(self.key)):
            return self.scaled_remark
        return super().remark(recipe, prior)

    def kept(self, recipe: Recipe, to: str) -> bool:
        """Whether a default was scaled to the same thing before."""
        stated = recipe.priors.get(self.key, {})
        return is_scaled(stated) and stated.get("to") == to

    def scaled(self, recipe: Recipe, to: str, today: Distribution | None) -> Scaled:
        """The default that was kept, or else `today`."""
        if not self.kept(recipe, to):
            assert today is not None
            recipe = recipe.with_value("priors", self.key, {"scaled": today.text(), "to": to})
        return Scaled(self.key, recipe.priors[self.key], self.read(recipe), today)


def settle(recipe: Recipe, defaults: Sequence[Scaled]) -> Recipe:
    return with_defaults(recipe, {each.key: each.written for each in defaults})


def reset_offers(recipe: Recipe, defaults: Sequence[Scaled]) -> list[Offer]:
    moved = any(each.today not in (None, each.prior) for each in defaults)
    return [Offer("Reset the default prior", partial(rescaled, recipe))] * moved


def outgrown_notices(recipe: Recipe, defaults: Sequence[Scaled]) -> list[Notice]:
    ratios = [each.today.median / each.prior.median for each in defaults if each.today]
    if all(1 / OUTGROWN <= ratio <= OUTGROWN for ratio in ratios):
        return []
    text = "The default prior was scaled to other data, and does not suit these."
    return [Notice(text, *reset_offers(recipe, defaults))]
