"""A link as a recipe stores it: a prior or an input that is a quantity of another analysis."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from engine.contract.identity import by_identity
from engine.contract.recipe import Recipe

_SECTIONS = ("priors", "inputs", "options")
_FORM = 'Write a link like { from = "other.toml", quantity = "rate" }.'


class Link(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, rename={"source": "from"}):
    """`source` is the id of an analysis, or in a recipe's file the path of another.

    A frozen link keeps the belief as it was, and `along` keeps its dependence on those that were frozen with it: its
    normal score is that combination of independent ones.
    """

    source: str
    quantity: str
    surprise: float = 0.0  # the weight that a prior gives to the source not applying here
    frozen: str | float | None = None  # a distribution, or one certain value
    name: str = ""  # of the source, when it was frozen
    along: tuple[float, ...] = ()
    percent: bool = False
    currency: str = ""
    caveat: str = ""  # why the source was not reliable then
    fault: str = ""  # why the source cannot be reached

    @classmethod
    def of(cls, stored: Any) -> "Link | None":
        """None unless the value is a link. One that is written wrongly has a `fault`."""
        if not (isinstance(stored, Mapping) and "from" in stored and "quantity" in stored):
            return None
        try:
            return msgspec.convert(dict(stored), cls)
        except msgspec.ValidationError as error:
            return cls(str(stored["from"]), str(stored["quantity"]), fault=f"{error}. {_FORM}".replace("$.", ""))

    @property
    def stored(self) -> dict[str, Any]:
        return {key: list(part) if isinstance(part, tuple) else part for key, part in msgspec.to_builtins(self).items()}

    @property
    def live(self) -> bool:
        return self.frozen is None and not self.fault

    @property
    def thawed(self) -> "Link":
        return Link(self.source, self.quantity, self.surprise)

    def with_parts(self, **parts: Any) -> "Link":
        return msgspec.structs.replace(self, **parts)


def links_of(recipe: Recipe) -> dict[str, Link]:
    """By field, such as "priors.rate"."""
    links = dict(found for section in _SECTIONS for found in links_in(getattr(recipe, section), section))
    return links | _links_of_nodes(recipe.nodes) if recipe.nodes else links


@by_identity
def _links_of_nodes(nodes: Mapping[str, Any]) -> dict[str, Link]:
    """A large network has thousands of rows, which most edits leave alone."""
    return dict(links_in(nodes, "nodes"))


def with_links(recipe: Recipe, change: Callable[[Link], Link]) -> Recipe:
    sections: dict[str, Any] = {section: _changed(getattr(recipe, section), change) for section in _SECTIONS}
    if recipe.nodes and _links_of_nodes(recipe.nodes):
        sections["nodes"] = _changed(recipe.nodes, change)
    return replace(recipe, **sections)


def linked_to(recipe: Recipe) -> dict[str, Recipe]:
    """By id, the analyses that its live links lead to."""
    links = links_of(recipe).values() if recipe.sources else ()
    return {link.source: recipe.sources[link.source] for link in links if link.live and link.source in recipe.sources}


def upstream_of(recipe: Recipe) -> dict[str, Recipe]:
    """By id, every analysis that it rests on through live links, the nearest first."""
    found: dict[str, Recipe] = {}
    waiting = [recipe]
    while waiting:
        further = {key: source for key, source in linked_to(waiting.pop(0)).items() if key not in found}
        found |= further
        waiting += further.values()
    return found


def links_in(value: Any, field: str) -> Iterator[tuple[str, Link]]:
    if link := Link.of(value):
        yield field, link
        return
    for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
        if isinstance(inner, dict | list | tuple):
            yield from links_in(inner, f"{field}.{key}")


def _changed(value: Any, change: Callable[[Link], Link]) -> Any:
    if link := Link.of(value):
        return value if (changed := change(link)) == link else changed.stored
    if isinstance(value, Mapping):
        return {key: _changed(inner, change) for key, inner in value.items()}
    return [_changed(inner, change) for inner in value] if isinstance(value, list | tuple) else value
