"""What the headings and labels of a raw export say: which column is for what, and which variant is the control."""

import re
from collections.abc import Sequence

from engine.inputs.column_words import is_plural, spoken_column
from engine.inputs.direction import is_unwelcome, is_welcome

_EARLIER = re.compile(r"\b(pre|prior|previous|earlier|before|past|baseline)\b")
_SEGMENT = re.compile(
    r"(platform|device|os|browser|country|region|market|segment|channel|plan|tier)( (type|category|name|code))?"
    r"|(user|customer|visitor|account) (type|segment|tier)"
)
_TRAIT = re.compile(r"\b(age|tenure|cohort|lifetime|last \d+)\b|^(day|week|month|hour|weekday|timestamp)$")
_LEVEL = re.compile(r"\b(latency|time|ms|seconds|secs?|rate|rating|stars?|score|nps|average|avg|mean|per)\b")
_MONEY = re.compile(r"\b(revenue|sales|spend|spent|amount|profit|(order|basket|purchase) (value|total))\b")
_CONTROL = re.compile(r"\b(control|ctrl|baseline|current|original|placebo|hold ?out|old|existing|legacy)\b")
_FIRST = re.compile(r"((variant|group|version|arm) )?(a|0)|no|false|off")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.lower()).strip()


def is_earlier(column: str) -> bool:
    return bool(_EARLIER.search(_plain(column)))


def is_segment(column: str) -> bool:
    return bool(_SEGMENT.fullmatch(_plain(column)))


def could_be_outcome(column: str) -> bool:
    """Unlike "age", which no variant can change."""
    return not _TRAIT.search(_plain(column))


def shows_direction(column: str) -> bool:
    words = spoken_column(column)
    return is_welcome(words) or is_unwelcome(words)


def adds_up(column: str) -> bool:
    """Money and counts of things do, over a unit's rows. Times and ratings do not."""
    words = _plain(column)
    counted = any(map(is_plural, words.split()))
    summable = counted or shows_direction(column) or bool(_MONEY.search(words))
    return summable and not _LEVEL.search(_plain(spoken_column(column)))


def evident_control(labels: Sequence[str]) -> str | None:
    """The only one that is named like "Current checkout", or failing that like "A"."""
    named = [label for label in labels if _CONTROL.search(_plain(label))]
    named = named or [label for label in labels if _FIRST.fullmatch(_plain(label))]
    return named[0] if len(named) == 1 else None
