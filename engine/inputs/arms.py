"""Groups that are set against each other: which is the baseline, and how they were meant to be shared out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Setting, as_number
from engine.errors import InputError, suggestion
from engine.tables.labels import default_baseline
from engine.wording.chances import shortened
from engine.wording.names import named

MOST_GROUPS = 50
ANY_SPLIT, EQUAL_SPLIT = "any", "equal"


def labels_of(recipe: Recipe) -> Sequence[str]:
    """The groups as far as they can be read, for offering as choices."""
    roles = Roles.of(recipe)
    try:
        return roles.column("group").labels().names[:MOST_GROUPS] if roles else ()
    except InputError:
        return ()


def place_of(name: str, names: Sequence[str]) -> int | None:
    """A name as written, or failing that in another case."""
    folded = [each.casefold() for each in names]
    return names.index(name) if name in names else folded.index(name.casefold()) if name.casefold() in folded else None


def spoken_group(name: str, noun: str, longest: int = 30) -> str:
    """A group's name in a sentence, where a bare number would read as an amount."""
    return f"{noun} {shortened(name, longest)}" if re.fullmatch(r"[\d.,+−-]+", name) else named(name, longest)


@dataclass(frozen=True)
class Baseline(Setting):
    def name(self, recipe: Recipe, names: Sequence[str]) -> str:
        """As it is stated, whether or not there is such a group."""
        return str(recipe.options.get(self.key, names[default_baseline(names)] if names else ""))

    def among(self, recipe: Recipe, names: Sequence[str]) -> int:
        stated = self.name(recipe, names)
        if (place := place_of(stated, names)) is None:
            message = f'The baseline "{stated}" is not one of the groups. {suggestion(stated, names)}'
            raise InputError(message, field=self.field)
        return place


@dataclass(frozen=True)
class IntendedSplit(Setting):
    def text(self, recipe: Recipe) -> str | None:
        """As it would be typed."""
        stated = recipe.options.get(self.key)
        return "/".join(map(str, stated)) if isinstance(stated, list | tuple) else stated

    def shares(self, recipe: Recipe, names: Sequence[str], default: str) -> list[float] | None:
        """In the order of the groups, and not yet scaled to add up to 1. None if any sizes will do."""
        stated = recipe.options.get(self.key, default)
        if isinstance(stated, str) and (word := stated.strip().casefold()) in (ANY_SPLIT, EQUAL_SPLIT):
            return [1.0] * len(names) if word == EQUAL_SPLIT else None
        parts = stated if isinstance(stated, list | tuple) else re.split(r"[/:;]", str(stated).replace("%", ""))
        shares = [as_number(part, "A share of the intended split", self.field) for part in parts if str(part).strip()]
        if len(shares) != len(names) or min(shares) <= 0:
            example = "/".join(["2"] + ["1"] * (len(names) - 1))
            raise InputError(
                f"The intended split needs a share above 0 for each of the {len(names)} groups, in their order. "
                f'Write it like {example}, or as "{EQUAL_SPLIT}" or "{ANY_SPLIT}".',
                field=self.field,
            )
        return shares


BASELINE = Baseline("baseline", "Compare with", tip="The group that differences and lifts are measured from.")
SPLIT = IntendedSplit(
    "split",
    "Intended split",
    refits=False,
    tip='How the groups were meant to be shared out, such as 90/10. Write "equal", or "any" to skip this check.',
)
