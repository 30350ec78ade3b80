"""What the user asks of a comparison: against which group, in which direction, and how much loss is too much."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import OptionalNumber, RangeSetting, Setting, as_number
from engine.errors import InputError
from engine.inputs.arms import BASELINE, SPLIT
from engine.wording.numbers import Unit


@dataclass(frozen=True)
class Direction(Setting):
    def read(self, recipe: Recipe) -> bool:
        value = recipe.options.get(self.key, True)
        if not isinstance(value, bool):
            raise InputError(f'{self.key} is "{value}". Write true or false, without quotes.', field=self.field)
        return value


@dataclass(frozen=True)
class Rope(RangeSetting):
    """The region of practical equivalence: differences too small to matter."""

    def read(self, recipe: Recipe) -> tuple[float, float] | None:
        if self.key not in recipe.options:
            return None
        if self.ends(recipe) == ["", ""]:
            raise InputError("rope needs a low and a high end. Write it like [-0.01, 0.01].", field=self.field)
        low, high = (
            as_number(end, f"The {side} end of what is too small to matter (rope)", f"{self.field}.{side}")
            for end, side in zip(self.ends(recipe), ("low", "high"), strict=True)
        )
        if low >= high:
            message = "The range that is too small to matter (rope) is empty. Make its high end the greater."
            raise InputError(message, field=f"{self.field}.high")
        return low, high

    def with_end(self, recipe: Recipe, place: int, value: Any) -> Recipe:
        """The low end mirrors the high one until it is set by itself."""
        low, high = self.ends(recipe)
        if place == 1 and low == _mirrored(high):
            recipe = self.write(recipe, [_mirrored(value), high])
        return super().with_end(recipe, place, value)


def _mirrored(value: Any) -> Any:
    return 0.0 - value if isinstance(value, int | float) else ""


HIGHER_IS_BETTER = Direction("higher_is_better", "Better means", refits=False)
TOLERANCE = OptionalNumber(
    "tolerance",
    "Acceptable risk",
    low=0,
    refits=False,
    tip="Any group will do whose expected loss is below this. Left empty, it is 1% of the groups' level or spread.",
)
ROPE = Rope(
    "rope", "Too small to matter", refits=False, tip="Differences from the baseline that you would call no difference."
)
QUESTION = (BASELINE, HIGHER_IS_BETTER, TOLERANCE, ROPE, SPLIT)


@dataclass(frozen=True)
class ComparisonInput(Input):
    """`directions` say what higher and lower mean, and `split` is the intended split unless one is given.

    It is `directed` if it is known which of the two is better.
    """

    kind = "comparison"
    groups: Sequence[str]
    unit: Unit
    directions: tuple[str, str]
    split: str
    directed: bool


@dataclass(frozen=True)
class OwnPriorsInput(Input):
    """Gives one of the `groups` a prior of its own on `key`, or takes it away."""

    kind = "own_priors"
    key: str
    default: str
    groups: Sequence[str]

    def owners(self, recipe: Recipe) -> list[str]:
        return [key[len(self.key) + 1 : -1] for key in recipe.priors if key.startswith(f"{self.key}[")]

    def toggled(self, recipe: Recipe, group: str) -> Recipe:
        """A new one starts as the shared prior."""
        start = None if group in self.owners(recipe) else recipe.priors.get(self.key, self.default)
        return recipe.with_value("priors", f"{self.key}[{group}]", start)
