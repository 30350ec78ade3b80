"""The places in a recipe where a quantity of another analysis can go."""

from collections.abc import Sequence
from functools import partial

from engine.beliefs.belief import Belief
from engine.contract.analysis import Analysis
from engine.contract.cards import LinkPlace
from engine.contract.recipe import Recipe
from engine.inputs.worksheet.editing import with_linked_input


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
