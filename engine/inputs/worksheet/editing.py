"""The worksheet as an input: which rows a card shows, and every edit to them. Rows are addressed by name."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, count
from typing import Any, Literal

from engine.beliefs.belief import Belief
from engine.contract.cards import Input, LinkPlace
from engine.contract.links import Link, with_links
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.formulas.everyday import mentions, strangers, with_names
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import capitalised
from engine.wording.numbers import plain

Part = Literal["inputs", "formulas", "payoffs"]
MOST_ROWS = 100
RESULT = "result"  # the options that name rows
TOGETHER = "together"
_LONGEST_NAME = 60
_NEW_NAMES = {"inputs": "Input", "formulas": "Result", "payoffs": "Figure"}


def label_of(name: str) -> str:
    return capitalised(name.replace("_", " ").strip())


def field_of(name: str) -> str:
    return f"inputs.{name}"


@lru_cache(maxsize=4 * MOST_ROWS)
def _is_formula(text: str, names: tuple[str, ...]) -> bool:
    """A space in front keeps a formula among the inputs, so that a row never leaves its card while it is typed."""
    return text.startswith("=") or (not text.startswith(" ") and any(mentions(text, names)))


def formula_names(recipe: Recipe) -> list[str]:
    names = tuple(recipe.inputs)
    return [name for name, stored in recipe.inputs.items() if isinstance(stored, str) and _is_formula(stored, names)]


def free_name(recipe: Recipe, wanted: str, taken: Collection[str] = ()) -> str:
    stem = shortened(" ".join(wanted.replace("`", "").split()), _LONGEST_NAME) or "Linked"
    used = {label_of(name).casefold() for name in (*recipe.inputs, *taken)}
    return next(
        name for name in chain([stem], (f"{stem} {k}" for k in count(2))) if label_of(name).casefold() not in used
    )


def with_linked_input(recipe: Recipe, link: Link, words: str) -> Recipe:
    """As a new row, which is named after the `words`."""
    return with_link(recipe, link, free_name(recipe, words))


def with_link(recipe: Recipe, link: Link, name: str) -> Recipe:
    """A link brings its own dependence, so the row leaves any pair that it was in."""
    return _unpaired(recipe.with_value("inputs", name, link.stored), name)


def following_rename(user: Recipe, source_id: str, old: str, new: str) -> Recipe:
    """An analysis that is linked to a row which has been renamed."""
    return with_links(
        user, lambda link: link.with_parts(quantity=new) if (link.source, link.quantity) == (source_id, old) else link
    )


def _pairs(recipe: Recipe) -> list[Any]:
    stored = recipe.options.get(TOGETHER)
    return [pair for pair in stored if isinstance(pair, list | tuple)] if isinstance(stored, list | tuple) else []


def _unpaired(recipe: Recipe, name: str) -> Recipe:
    return recipe.with_value("options", TOGETHER, [pair for pair in _pairs(recipe) if name not in pair[:2]] or None)


@dataclass(frozen=True)
class WorksheetInput(Input):
    """An estimate has a card for its inputs and one for its formulas. Under Decide, the rows stand together.

    `quantities` are the analysis's own, which formulas may name too.
    """

    kind = "worksheet"
    part: Part
    names: Sequence[str] = ()  # of the rows that a link could replace
    quantities: Collection[str] = ()

    def shown(self, recipe: Recipe) -> list[str]:
        if self.part == "payoffs":
            return list(recipe.inputs)[: MOST_ROWS + 1]
        formulas = formula_names(recipe)
        return [name for name in recipe.inputs if (name in formulas) == (self.part == "formulas")][: MOST_ROWS + 1]

    def link_places(self, belief: Belief) -> Sequence[LinkPlace]:
        return [LinkPlace(f"In place of {quoted(name)}", partial(with_link, name=name)) for name in self.names]

    def text(self, stored: Any) -> str:
        """What a row's field shows."""
        from engine.inputs.worksheet.guesses import read_range  # not needed for the first plot

        if isinstance(stored, Mapping):
            with suppress(InputError):
                if stated := read_range(stored):
                    return stated.text
            return ", ".join(f"{value} {key}" for key, value in stored.items())
        text = plain(stored, 15) if isinstance(stored, int | float) else str(stored).strip()
        if self.part == "formulas":
            return f"= {bare}" if (bare := text.removeprefix("=").strip()) else ""
        return text

    def with_text(self, recipe: Recipe, name: str, text: str) -> Recipe:
        text = text.strip()
        if self.part == "formulas":
            text = f"= {text.removeprefix('=').strip()}"
        elif self.part == "inputs" and _is_formula(text, tuple(recipe.inputs)):
            text = f" {text}"
        return recipe.with_value("inputs", name, text)

    def with_unit(self, recipe: Recipe, name: str, words: str | None) -> Recipe:
        return recipe.with_value("words", name, words)

    def with_end(self, recipe: Recipe, name: str, end: str, value: float) -> Recipe:
        """With one end of a range dragged, but never past the other, nor out of what the range allowed."""
        from engine.inputs.worksheet.guesses import read_range  # not needed for the first plot

        with suppress(InputError):
            if stated := read_range(recipe.inputs[name]):
                moved = replace(stated, low=value) if end == "low" else replace(stated, high=value)
                if moved.read().belief.support == stated.read().belief.support or stated.family:
                    return recipe.with_value("inputs", name, moved.text)
        return recipe

    def added(self, recipe: Recipe) -> Recipe:
        name = free_name(recipe, _NEW_NAMES[self.part], self.quantities)
        return self.with_text(recipe, name, "")

    def missing(self, recipe: Recipe, name: str) -> list[str]:
        """The rows that a formula names, and that are not there yet."""
        stored = recipe.inputs[name]
        if self.part != "formulas" or not isinstance(stored, str):
            return []
        return strangers(stored, recipe.inputs)[: max(MOST_ROWS - len(recipe.inputs), 0)]

    def with_missing(self, recipe: Recipe, name: str) -> Recipe:
        """Each as an empty input."""
        return replace(recipe, inputs={**recipe.inputs, **dict.fromkeys(self.missing(recipe, name), "")})

    def removed(self, recipe: Recipe, name: str) -> Recipe:
        if recipe.options.get(RESULT) == name:
            recipe = recipe.with_value("options", RESULT, None)
        if self.part != "payoffs":
            recipe = self.with_unit(recipe, name, None)
        return _unpaired(recipe.with_value("inputs", name, None), name)

    def renamed(self, recipe: Recipe, old: str, new: str) -> Recipe:
        """Everything that names the row follows. A name that cannot be used is refused."""
        others = [name for name in (*recipe.inputs, *self.quantities) if name != old]
        shown = [label_of(name).casefold() for name in recipe.inputs if name != old]
        if not any(map(str.isalpha, new)) or "`" in new or len(new) > _LONGEST_NAME:
            raise InputError(f"A name needs a letter, and may have up to {_LONGEST_NAME} characters.")
        if new in others or label_of(new).casefold() in shown:
            raise InputError(f"The name {quoted(new)} is taken. Choose another.")

        def named(name: Any) -> Any:
            return new if name == old else name

        def rewritten(stored: Any) -> Any:
            if isinstance(stored, str):
                return with_names(stored, [old, *others], lambda name, typed: new if name == old else typed)
            return {**stored, "per": new} if isinstance(stored, Mapping) and stored.get("per") == old else stored

        recipe = replace(
            recipe,
            inputs={named(name): rewritten(stored) for name, stored in recipe.inputs.items()},
            actions={action: rewritten(stored) for action, stored in recipe.actions.items()},
        )
        if self.part == "payoffs":
            return recipe
        recipe = recipe.with_value("options", TOGETHER, [list(map(named, pair)) for pair in _pairs(recipe)] or None)
        recipe = recipe.with_value("options", RESULT, named(recipe.options.get(RESULT)))
        return replace(recipe, words={named(name): words for name, words in recipe.words.items()})
