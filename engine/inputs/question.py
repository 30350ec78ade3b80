"""The user's question about one quantity: is it above a value, below it, or between two?"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from engine.beliefs.belief import Belief
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, OptionalNumber, Setting
from engine.errors import InputError
from engine.formulas.keys import Key
from engine.wording.numbers import Unit, chance, significant

SIDE = Choice("question", "Question", {"above": "above", "below": "below", "between": "between"}, refits=False)


class Question(NamedTuple):
    side: str
    threshold: float
    upper: float  # infinite unless `side` is "between"
    unit: Unit

    @property
    def words(self) -> str:
        """Such as "above 25%"."""
        upper = f" and {self.unit.exact(self.upper)}" if self.side == "between" else ""
        return f"{self.side} {self.unit.exact(self.threshold)}{upper}"

    @property
    def region(self) -> tuple[float, float]:
        return (-math.inf, self.threshold) if self.side == "below" else (self.threshold, self.upper)

    def probability(self, belief: Belief) -> float:
        if self.side == "between":
            return belief.between(self.threshold, self.upper)
        return belief.sf(self.threshold) if self.side == "above" else belief.cdf(self.threshold)

    def answer(self, belief: Belief) -> str:
        (low, high), (least, most) = self.region, belief.support
        certain = (low <= least and most <= high) or high <= least or most <= low
        return chance(self.probability(belief), certain=certain)

    def values(self, belief: Belief) -> dict[Key, float]:
        return {Key("p_above"): belief.sf(self.threshold), Key(f"p_{self.side}"): self.probability(belief)}


@dataclass(frozen=True)
class QuestionInput(Input):
    """`subject` completes "Chance … is". It is `always_named` where it could be taken for a single value.

    Where only the finding knows the unit, targets are shown `in_unit_of_result`: that of its first quantity.
    """

    kind = "question"
    subject: str
    unit: Unit
    support: tuple[float, float]
    always_named: bool = False
    in_unit_of_result: bool = False

    def label(self, question: Question) -> str:
        return f"Chance {self.subject} is {question.words}" if self.always_named else f"Chance {question.words}"

    def _limit(self, key: str, label: str) -> OptionalNumber:
        return OptionalNumber(key, label, unit=self.unit, low=self.support[0], high=self.support[1], refits=False)

    @property
    def threshold(self) -> OptionalNumber:
        return self._limit("threshold", "Target")

    @property
    def upper(self) -> OptionalNumber:
        return self._limit("upper_threshold", "Upper target")

    @property
    def null(self) -> OptionalNumber:
        """The point value against which the evidence is weighed."""
        return self._limit("null", f"Test whether {self.subject} is exactly")

    @property
    def settings(self) -> tuple[Setting, ...]:
        return SIDE, self.threshold, self.upper

    def read(self, recipe: Recipe) -> Question | None:
        """None until a target is given."""
        side, threshold = SIDE.read(recipe), self.threshold.read(recipe)
        if threshold is None:
            return None
        upper = self.upper.read(recipe) if side == "between" else math.inf
        if upper is None or upper <= threshold:
            message = f"The upper target (upper_threshold) must be above {self.unit.exact(threshold)}. Enter one."
            raise InputError(message, field=self.upper.field)
        return Question(side, threshold, upper, self.unit)

    def with_side(self, recipe: Recipe, side: str) -> Recipe:
        """Asking "between" starts with an upper target that makes sense."""
        recipe = SIDE.write(recipe, side)
        low, high = recipe.options.get(self.threshold.key), recipe.options.get(self.upper.key)
        if side != "between":
            return self.upper.write(recipe, None)
        if not isinstance(low, int | float) or (isinstance(high, int | float) and high > low):
            return recipe
        return self.upper.write(recipe, min(significant(low + (abs(low) / 4 or 1), 2), self.support[1]))

    def dragged(self, recipe: Recipe, question: Question, upper: bool, value: float) -> Recipe:
        """With one target moved. Dragged past the other, the two change places."""
        value = min(max(value, self.support[0]), self.support[1])
        if question.side != "between":
            return self.threshold.write(recipe, value)
        other = question.threshold if upper else question.upper
        if value == other:
            return recipe
        return self.upper.write(self.threshold.write(recipe, min(value, other)), max(value, other))
