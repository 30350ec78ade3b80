"""The user's own nouns, in the singular and the plural."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.wording.numbers import plain

_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "yes": "yeses"}
# Two forms of one noun start alike. Any other slash, as in "km/h" or "A/B test", is part of the word.
_BOTH_FORMS = re.compile(r"(?P<one>(\w)[^/]+)/\s*(?P<many>\2[^/]+)", re.IGNORECASE)


class Noun(NamedTuple):
    one: str
    many: str

    @classmethod
    @lru_cache(maxsize=256)  # every redraw asks for the same few, many times
    def of(cls, text: str) -> "Noun":
        """From a singular, or from both forms as in "mouse/mice". A regular plural is taken as one."""
        if both := _BOTH_FORMS.fullmatch(one := text.strip()):
            return cls(both["one"].strip(), both["many"])
        if one in _IRREGULAR:
            return cls(one, _IRREGULAR[one])
        if re.search(r"[^isua]s$", one):
            return cls(re.sub(r"(?<=ss|ch|sh|.x)es$|s$", "", re.sub(r"(?<=..)ies$", "y", one)), one)
        if re.search(r"(s|x|z|ch|sh)$", one):
            return cls(one, one + "es")
        if re.search(r"[^aeiou]y$", one):
            return cls(one, one[:-1] + "ies")
        return cls(one, one + "s" if re.search(r"[A-Za-z]$", one) else one)

    def counted(self, number: float, digits: int = 15) -> str:
        text = plain(number, digits)
        return f"{text} {self.one if text == '1' else self.many}"

    def spelt_out(self, count: int) -> str:
        """Such as "three changes". From ten on, the count is in digits."""
        if count >= len(_SMALL_NUMBERS):
            return self.counted(count)
        return f"{_SMALL_NUMBERS[count]} {self.one if count == 1 else self.many}"


ROW = Noun("row", "rows")


def capitalised(text: str) -> str:
    """With its first letter in upper case and, unlike `str.capitalize`, the rest untouched. So is "pH" or "iPhone"."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def lower_first(text: str) -> str:
    """For the middle of a sentence. `names.uncapitalised` spares a capital that belongs to a name."""
    return text[:1].lower() + text[1:]


def listed(items: Sequence[str], most: int = 6) -> str:
    """Such as "a, b and c". A long list ends in the number left out."""
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
