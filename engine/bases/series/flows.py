"""Whether a figure adds up over time.

A flow does, as sales do. A stock, such as active customers, adds up across regions but not across dates. A reading,
such as a temperature, does neither.
"""

import re
from typing import Literal

import numpy as np
from scipy.special import chdtr

from engine.bases.series.times import Times
from engine.contract.recipe import Recipe
from engine.contract.settings import Choice
from engine.exact.state_space.series import Kind
from engine.inputs.column_words import heading_of
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache

Nature = Literal["flow", "stock", "reading"]

COMBINE = Choice(
    "combine",
    "Over time, rows are",
    {"auto": "Automatic", "total": "Added up", "average": "Averaged"},
    tip="Amounts such as sales add up to a total. Readings such as temperatures, or numbers of members, do not.",
)
FLOWS = (
    "sales|revenue|turnover|takings|profits?|income|earnings|spend|spending|costs|expenses|amount|units|quantity|"
    "orders|bookings|sign ?ups|installs|visits|visitors|sessions|clicks|conversions|calls|tickets|complaints"
)
_READINGS = "average|avg|mean|median|rate|ratio|per|share|percent|margin|price|time|wait|duration|scores?|temperature"
_SIGNED = "profits?|income|earnings|cash|change|balance"
_STOCKS = "active|open|cumulative|to date|ytd|balance|inventory|in stock|on hand|head ?count|backlog|recurring"
_CHANGES = "new|added|gained|lost|change"
_FEWEST_TIMES = 8
_LEAST_STOCK = 10


def nature_of(recipe: Recipe, kind: Kind, observed: Observed, times: Times) -> Nature:
    """As it is stated, or else as its name says, or else as its rows behave."""
    stated = COMBINE.read(recipe)
    if kind == "rate":
        return "reading"
    if stated == "total" or (kind == "counts" and not (observed.sizes == 1).all()):
        return "flow"
    if stated == "average":
        return "reading"
    name = _name(recipe)
    if _says(name, _STOCKS) and not _says(name, _CHANGES):
        return "stock"
    if kind == "counts":
        return "stock" if not _says(name, FLOWS) and _carries_over(observed, times) else "flow"
    return "flow" if _says(name, f"{FLOWS}|count") and not names_reading(name) else "reading"


def names_reading(name: str) -> bool:
    """Whether a total of the figure would plainly mean nothing."""
    return _says(name, _READINGS) or "%" in name


def cannot_be_negative(recipe: Recipe, kind: Kind, nature: Nature) -> bool:
    """Unless its rows have been. A profit can turn into a loss."""
    return kind == "counts" or (nature == "flow" and not _says(_name(recipe), _SIGNED))


def _name(recipe: Recipe) -> str:
    return f"{recipe.words.get('outcome', '')} {heading_of(recipe, 'value')}".replace("_", " ")


def _says(name: str, words: str) -> bool:
    return bool(re.search(rf"\b({words})\b", name.lower()))


@row_cache(maxsize=4)
def _carries_over(observed: Observed, times: Times) -> bool:
    """Whether counts travel far, in steps much smoother than those of fresh events could be."""
    totals = np.bincount(np.unique(times.values, return_inverse=True)[1], observed.values)
    if len(totals) < _FEWEST_TIMES or totals.mean() < _LEAST_STOCK:
        return False
    roughness = np.diff(totals).var() / 2  # for Poisson counts, their mean
    freedom = 2 * (len(totals) - 2) / 3  # of a variance from successive differences
    by_chance = chdtr(freedom, freedom * roughness / totals.mean())
    return bool(4 * roughness < min(totals.var(), totals.mean()) and by_chance < 1e-3)
