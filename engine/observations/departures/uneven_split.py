"""Groups whose sizes do not fit the split that was intended: a sample ratio mismatch."""

from collections.abc import Sequence

import numpy as np

from engine.contract.finding import Notice, Offer
from engine.contract.recipe import Recipe
from engine.inputs.arms import ANY_SPLIT, SPLIT, spoken_group
from engine.wording.numbers import PERCENT


def worst_share(names: Sequence[str], sizes: Sequence[float], shares: Sequence[float]) -> str:
    """Such as "B has 46% of all, not 50%"."""
    worst = int(np.argmax(np.abs(np.array(sizes) / sum(sizes) - np.array(shares) / sum(shares))))
    got, meant = (PERCENT.exact(each[worst] / sum(each), 3) for each in (sizes, shares))
    return f"{spoken_group(names[worst], 'group')} has {got} of all, not {meant}"


def uneven_split_notice(
    recipe: Recipe, names: Sequence[str], sizes: Sequence[float], shares: Sequence[float]
) -> Notice:
    text = (
        f"The group sizes do not fit the intended split: {worst_share(names, sizes, shares)}. "
        "In an experiment that points to a fault in assigning or counting, which can bias the result."
    )
    return Notice(text, Offer("The sizes were not planned", lambda: SPLIT.write(recipe, ANY_SPLIT)))
