"""The user's headings and labels inside our sentences.

A name stands bare, as a colleague would write it. It gets quotes only if it would otherwise be read as part of the
sentence around it, as "Would you renew?", "from" or "2020" would.
"""

import re

from engine.wording.chances import quoted, shortened
from engine.wording.printable import one_line

LONGEST_NAME = 40  # letters, in a sentence
LONGEST_IN_A_TILE = 20  # and in the label of a key figure
_MOST_WORDS = 5
_SENTENCE_MARKS = re.compile(r"[?!;=]|[,:] |\.$")
_LITTLE_WORDS = re.compile(r"an?|the|and|or|not?|yes|none|all|is|it|if|in|on|of|off|at|to|by|from|when|where|what|who")
_SENTENCE_CASE = re.compile(r"[A-Z][a-z]{3,}[^A-Z]*")


def _reads_as_name(text: str) -> bool:
    has_letters = any(map(str.isalpha, text))
    is_phrase = _SENTENCE_MARKS.search(text) or len(text.split()) > _MOST_WORDS
    is_little_word = len(text) > 1 and _LITTLE_WORDS.fullmatch(text.lower())
    return has_letters and not is_phrase and not is_little_word and text != "a"


def named(label: str, longest: int = LONGEST_NAME) -> str:
    """A label of a group, spelt as it is."""
    text = one_line(label)
    return shortened(text, longest) if _reads_as_name(text) else quoted(text, longest)


def spaced(heading: str) -> str:
    """Such as "order value" for "order_value". A symbol such as "x_2" stays whole."""
    return one_line(heading.replace("_", " ") if re.search(r"[^\W\d_]{2}", heading) else heading)


def uncapitalised(heading: str) -> str:
    """Only a capital that merely starts a heading goes, unlike that of "Hb" or "PaO2"."""
    return heading.lower() if _SENTENCE_CASE.fullmatch(heading) else heading


def mentioned(heading: str, longest: int = LONGEST_NAME) -> str:
    """A column's heading, for the middle of a sentence."""
    words = spaced(heading)
    return shortened(uncapitalised(words), longest) if _reads_as_name(words) else quoted(words, longest)
