"""The places in a recipe where a quantity of another analysis can go."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain, count

from engine.beliefs.belief import Belief
from engine.contract.analysis import Analysis
from engine.contract.cards import LinkPlace
from engine.contract.links import Link
from engine.contract.recipe import Recipe


def with_linked_input(recipe: Recipe, link: Link, words: str) -> Recipe:
    """As a new input, whose name is made from `words` and needs no quotes in a formula."""
    stem = "_".join(re.findall(r"[^\W\d_][^\W_]*", words.casefold())[:5]) or "linked"
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return recipe.with_value("inputs", next(name for name in names if name not in recipe.inputs), link.stored)


def link_places(analysis: Analysis, recipe: Recipe, belief: Belief, label: str, source: str) -> Sequence[LinkPlace]:
    """Those that suit the belief. `label` names its quantity, and `source` its analysis."""
    inputs = (given for card in analysis.cards(recipe) for given in card.inputs)
    places = [place for given in inputs for place in given.link_places(belief)]
    if analysis.fits_inputs:
        return [LinkPlace("A new input", partial(with_linked_input, words=label)), *places]
    return [
        *places,
        LinkPlace("A figure for payoffs, under Decide", partial(with_linked_input, words=f"{source} {label}")),
    ]
