"""What the user can ask about single measurements: how many to predict, and the limits that they should keep to."""

import math
from dataclasses import dataclass
from typing import Any

from engine.beliefs.arrays import Interval
from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.contract.settings import Number, RangeSetting, as_number
from engine.errors import InputError
from engine.wording.numbers import PLAIN, WHOLE

_ENDS = (("lower", "low", -math.inf), ("upper", "high", math.inf))


@dataclass(frozen=True)
class Limits(RangeSetting):
    """An end that is empty, or infinite, is no limit."""

    def ends(self, recipe: Recipe) -> list[Any]:
        pairs = zip(super().ends(recipe), _ENDS, strict=True)
        return ["" if end == endless else end for end, (_, _, endless) in pairs]

    def read(self, recipe: Recipe) -> Interval | None:
        if self.key not in recipe.options:
            return None
        if self.ends(recipe) == ["", ""]:
            message = 'limits needs a low and a high end. Write it like [9.9, 10.1], or ["", 10.1] for one side.'
            raise InputError(message, field=self.field)
        low, high = (
            endless if end == "" else as_number(end, f"The {name} limit", f"{self.field}.{part}")
            for end, (name, part, endless) in zip(self.ends(recipe), _ENDS, strict=True)
        )
        if low >= high:
            raise InputError(f"The upper limit must be above {PLAIN.exact(low)}. Raise it.", field=f"{self.field}.high")
        return low, high


def beyond(limits: Interval) -> str:
    """Such as "outside 9.9 to 10.1"."""
    low, high = limits
    if math.isinf(high):
        return f"below {PLAIN.exact(low)}"
    return f"above {PLAIN.exact(high)}" if math.isinf(low) else f"outside {PLAIN.exact(low)} to {PLAIN.exact(high)}"


@dataclass(frozen=True)
class LimitsInput(Input):
    kind = "limits"


FUTURE = Number(
    "future", "Predict the average of this many further values", default=1, unit=WHOLE, low=1, high=1e9, refits=False
)
LIMITS = Limits(
    "limits",
    "Allowed range",
    refits=False,
    tip="Such as a part's tolerance. Give one or both, to learn what share of all values falls outside.",
)
