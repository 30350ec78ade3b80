"""Running text as an input."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting


@dataclass(frozen=True)
class PassageInput(Input):
    """Writing it also sets the options `beside`."""

    kind = "passage"
    setting: Setting
    beside: Mapping[str, str]

    def write(self, recipe: Recipe, text: str) -> Recipe:
        return replace(recipe, options={**recipe.options, **self.beside, self.setting.key: text})
