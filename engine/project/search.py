"""Finds the gallery's listings by their words, or by the other names that people know them by."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from engine.project.listings import Listing

_ALIKE = 0.82  # the likeness of two spellings that are taken for one, such as "forecasting" and "forecast"
_SHORTEST_TELLING = 3  # letters in a word of a sentence that is worth looking for by itself

Phrase = Sequence[str]


class Match(NamedTuple):
    listing: Listing
    known_as: str  # the other name by which it was found, unless its own words show why


def search(listings: Sequence[Listing], text: str) -> list[Match]:
    """The best first. Case, spaces and punctuation do not count, so "t test" and "ttest" both find a t-test."""
    words = _words(text)
    if not words:
        return [Match(listing, "") for listing in listings]
    whole = "".join(words)
    return (
        _ranked(listings, lambda phrase: _begins(whole, phrase))
        or _ranked(listings, lambda phrase: _resembles(whole, phrase))
        or _ranked(listings, lambda phrase: _shares(words, phrase))
    )


def _ranked(listings: Sequence[Listing], score: Callable[[Phrase], float]) -> list[Match]:
    scored = []
    for listing in listings:
        own = max(score(_words(listing.title)), score(_words(listing.about)))
        others = {name: score(_words(name)) for name in listing.known_as}
        name = max(others, key=others.__getitem__)
        if best := max(own, others[name]):
            scored.append((best, Match(listing, "" if own else name)))
    return [match for _, match in sorted(scored, key=lambda each: -each[0])]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _begins(sought: str, phrase: Phrase) -> float:
    """The share of the phrase that is covered, if `sought` is there from the start of a word."""
    found = any("".join(phrase[at:]).startswith(sought) for at in range(len(phrase)))
    return len(sought) / len("".join(phrase)) if found else 0.0


def _resembles(sought: str, phrase: Phrase) -> float:
    """For slips of the keys and other endings."""
    likeness = max(SequenceMatcher(None, sought, part).ratio() for part in ["".join(phrase), *phrase])
    return likeness if likeness >= _ALIKE else 0.0


def _shares(words: Phrase, phrase: Phrase) -> float:
    """For a whole sentence, in which long words and short phrases tell most."""
    shared = sum(len(word) for word in words if len(word) >= _SHORTEST_TELLING and word in phrase)
    return shared**2 / len("".join(phrase)) if shared else 0.0
