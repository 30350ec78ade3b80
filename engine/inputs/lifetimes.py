"""The words that a table of lifetimes suggests, so that a finding speaks of customers who cancel."""

import re

from engine.inputs.candidates import identifies_rows
from engine.inputs.column_words import named_in
from engine.tables.notation import folded
from engine.tables.table import Table
from engine.wording.nouns import Noun

_FOLLOWED = re.compile(
    r"customer|client|subscriber|subscription|member|user|account|contract|employee|patient|student|machine|device"
)
_ENDINGS = {r"cancel\w*": "cancelling", r"churn\w*": "churning", r"left|leav\w*": "leaving", r"fail\w*": "failing"}


def followed_in(table: Table) -> Noun | None:
    """What the rows are, if just one column of ids says so."""
    nouns = ((place, named_in(name)) for place, name in enumerate(table.names))
    found = [noun for place, noun in nouns if noun and _FOLLOWED.fullmatch(noun.one) and identifies_rows(table, place)]
    return found[0] if len(found) == 1 else None


def ending_in(heading: str) -> str:
    """Such as "cancelling", for a column of end dates. Empty if its heading does not say."""
    words = folded(heading).replace("_", " ")
    return next((ending for stem, ending in _ENDINGS.items() if re.search(rf"\b({stem})\b", words)), "")
