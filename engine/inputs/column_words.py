"""The nouns that a table's own headings suggest, so that a finding speaks of complaints and not of successes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.contract.recipe import Recipe
from engine.wording.nouns import Noun

EVENT_ROLES = {"outcome": ("successes", "count"), "unit": ("trials", "exposure")}
_PLURAL = re.compile(r"(?:(?:number|no\.?|count) of |total )?((?:[^\W\d]+[ -])?[^\W\d]+s)")
_NAMING = re.compile(r"([^\W\d]{3,})(?: (?:name|id|code))?")
_NO_NOUNS = {"name", "label", "code", "key", "series"}


def with_column_words(recipe: Recipe, counted: Mapping[str, Sequence[str]] = EVENT_ROLES) -> Recipe:
    """`counted` gives, for each word, the roles whose column counts such things. The user's own words come first."""
    found = {word: _plural(recipe, role) for word, roles in counted.items() for role in roles if role in recipe.columns}
    if (naming := _NAMING.fullmatch(_heading(recipe, "group"))) and naming[1] not in _NO_NOUNS:
        found["group"] = naming[1]
    words = {word: noun for word, noun in found.items() if noun and not str(recipe.words.get(word, "")).strip()}
    return replace(recipe, words={**recipe.words, **words}) if words else recipe


def _heading(recipe: Recipe, role: str) -> str:
    return str(recipe.columns.get(role, "")).replace("_", " ").strip().lower()


def _plural(recipe: Recipe, role: str) -> str:
    """Empty unless the heading is a plain plural."""
    found = _PLURAL.fullmatch(_heading(recipe, role))
    return found[1] if found and found[1] not in _NO_NOUNS and Noun.of(found[1]).many == found[1] else ""
