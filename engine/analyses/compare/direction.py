"""Whether a comparison knows which way is good. Until it does, it says which group is higher, and gives no advice."""

from typing import NamedTuple

from engine.analyses.compare.inputs import HIGHER_IS_BETTER
from engine.analyses.compare.kinds import ComparedKind
from engine.contract.recipe import Recipe
from engine.inputs.direction import is_welcome


class Degrees(NamedTuple):
    """The words for one group against the others."""

    best: str
    better: str
    worse: str
    beats: str
    loss: str


_OF_MERIT = Degrees("best", "better", "worse", "Beats", "Expected loss")
_OF_SIZE = Degrees("highest", "higher", "lower", "Above", "Short of the highest")


def is_stated(recipe: Recipe) -> bool:
    return HIGHER_IS_BETTER.key in recipe.options


def is_known(recipe: Recipe, kind: ComparedKind) -> bool:
    """The user has said so, or the outcome is plainly something that people want more of."""
    return is_stated(recipe) or is_welcome(kind.outcome_name(recipe))


def degrees(known: bool) -> Degrees:
    return _OF_MERIT if known else _OF_SIZE
