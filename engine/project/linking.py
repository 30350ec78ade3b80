"""Keeps each recipe's `sources` at the present state of the analyses that it is linked to or compared with."""

from collections.abc import Sequence
from dataclasses import replace

from engine.contract.comparable import RIVALS
from engine.contract.links import links_of
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.wording.chances import quoted

DEEPEST_LINKS = 20


def linked(recipes: Sequence[Recipe]) -> tuple[Recipe, ...]:
    """A recipe stays the same object unless something that it rests on has changed. Circles are refused.

    Two models may be compared with each other, so a source is held without its own rivals.
    """
    by_id = {recipe.id: recipe for recipe in recipes}
    resting: dict[str, tuple[Recipe, int]] = {}  # each as a source, and the length of the chain behind it

    def as_source(recipe: Recipe, within: tuple[str, ...]) -> tuple[Recipe, int]:
        if recipe.id in within:
            raise InputError(f"{quoted(recipe.name)} would rest on itself. Link to another analysis.")
        if recipe.id not in resting and len(within) <= DEEPEST_LINKS:
            wanted = (link.source for link in links_of(recipe).values() if link.live)
            found = {key: as_source(by_id[key], (*within, recipe.id)) for key in wanted if key in by_id}
            depth = max((behind + 1 for _, behind in found.values()), default=0)
            resting[recipe.id] = _with_sources(recipe, {key: source for key, (source, _) in found.items()}), depth
        if recipe.id not in resting or resting[recipe.id][1] > DEEPEST_LINKS:
            raise InputError(f"Links can be followed through {DEEPEST_LINKS} analyses, and no more. Freeze one.")
        return resting[recipe.id]

    def whole(recipe: Recipe) -> Recipe:
        alone = as_source(recipe, ())[0]
        chosen = RIVALS.read(recipe)
        rivals = {key: as_source(each, ())[0] for key, each in by_id.items() if key in chosen and key != recipe.id}
        return _with_sources(recipe, {**rivals, **alone.sources}) if rivals else alone

    return tuple(map(whole, recipes))


def _with_sources(recipe: Recipe, sources: dict[str, Recipe]) -> Recipe:
    if sources == recipe.sources and not recipe.received:
        return recipe
    return replace(recipe, sources=sources, received={})
