"""How an analysis reports on its stated priors, so that the runner can say whether the data contradict them."""

from collections.abc import Callable
from typing import NamedTuple

from engine.beliefs.belief import Belief
from engine.checks.conflict import Surprise
from engine.contract.recipe import Recipe
from engine.wording.numbers import PLAIN, Unit

Loosening = Callable[[Recipe], Recipe]


class PriorTest(NamedTuple):
    """`label` is what the prior is on. `loosen` rewrites it so that the data can speak."""

    label: str
    prior: Belief
    surprise: Surprise
    loosen: Loosening
    unit: Unit = PLAIN


def to_default(key: str) -> Loosening:
    return lambda recipe: recipe.with_value("priors", key, None)
