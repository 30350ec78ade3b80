"""What is known beforehand about the spread of measurements: nothing, its value, a prior, or a joint prior."""

from dataclasses import dataclass
from typing import Any, Literal

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import as_number
from engine.errors import InputError, blaming
from engine.exact.measurement import NormalInverseGamma, Spread
from engine.inputs.prior_forms import SURE, KnownValue, parse_prior, stored_form
from engine.inputs.priors import SPREAD, PriorInput
from engine.wording.nouns import Noun

Way = Literal["unknown", "known", "prior", "joint"]
JOINT = "mean_variance"
SD_PRIOR = PriorInput("sd", SPREAD, Noun("value", "values"), "The spread (sd) of single values", "spread")


@dataclass(frozen=True)
class SpreadInput(Input):
    kind = "spread"

    def way(self, recipe: Recipe) -> Way:
        if JOINT in recipe.priors:
            return "joint"
        if SD_PRIOR.key not in recipe.priors:
            return "unknown"
        return "known" if isinstance(SD_PRIOR.stated(recipe), KnownValue) else "prior"

    def with_way(self, recipe: Recipe, way: Way) -> Recipe:
        if way == self.way(recipe):
            return recipe
        if self.way(recipe) == "joint":
            recipe = self._separated(recipe)
        start = {"known": KnownValue("").stored, "prior": stored_form("range", {"sure": SURE})}.get(way)
        return recipe.with_value("priors", "sd", start)

    def _separated(self, recipe: Recipe) -> Recipe:
        """The joint prior gives way to its own margin for the mean."""
        try:
            mean = _read_joint(recipe).mean_margin.text(4)
        except InputError:
            mean = None
        return recipe.with_value("priors", JOINT, None).with_value("priors", "mean", mean)

    def known(self, recipe: Recipe) -> Any:
        stated = SD_PRIOR.stated(recipe)
        return stated.value if isinstance(stated, KnownValue) else None

    def with_known(self, recipe: Recipe, value: Any) -> Recipe:
        return recipe.with_value("priors", "sd", KnownValue(value).stored)

    def read(self, recipe: Recipe) -> Spread:
        way = self.way(recipe)
        if way == "joint":
            return _read_joint(recipe)
        if way != "known":
            return SD_PRIOR.read(recipe)
        value = as_number(self.known(recipe), "The known spread (sd)", SD_PRIOR.field)
        if value <= 0:
            raise InputError(f"The known spread (sd) is {value:g}. Enter a value above 0.", field=SD_PRIOR.field)
        return value


def _read_joint(recipe: Recipe) -> NormalInverseGamma:
    with blaming(f"priors.{JOINT}"):
        for key in recipe.priors.keys() & {"mean", "sd"}:
            raise InputError(f'There are priors on both "{JOINT}" and "{key}". Remove one of them.')
        if numbers := parse_prior(recipe.priors[JOINT]).joint("NormalInverseGamma"):
            return NormalInverseGamma(*numbers)
        raise InputError(f'Write the prior on "{JOINT}" as NormalInverseGamma(mean, count, shape, scale), in numbers.')
