"""The quantities of a finding as they are offered for links."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.beliefs.belief import Belief
from engine.contract.linked import SourceResult
from engine.contract.posterior import Posterior, Quantity
from engine.contract.settings import INTERVAL
from engine.views.summary import Central, Summary, in_brackets
from engine.wording.numbers import chance

MOST_OFFERED = 500


class Offered(NamedTuple):
    """`name` is what a link calls it."""

    name: str
    label: str
    belief: Belief
    reading: str


def in_brief(quantity: Quantity) -> str:
    """Its middle and its likely range, or else its chance."""
    belief = quantity.belief
    if not belief.proper:
        return "no limits yet"
    if belief.discrete and belief.support == (0, 1):
        return f"{chance(belief.mean or 0.0)} chance"
    summary = Central if quantity.unit.change else Summary
    return in_brackets(summary(quantity, INTERVAL.default))


def offered_quantities(posterior: Posterior) -> Iterator[Offered]:
    source = SourceResult("", posterior)
    for name, key in sorted(posterior.keys.items(), key=lambda each: each[1] not in posterior.for_links):
        quantity = source.quantity(key)
        yield Offered(name, quantity.label, quantity.belief, f"{quantity.label}: {in_brief(quantity)}")
