"""Splitting a typed or pasted list of observations, which has no header."""

import re
from typing import Literal

from engine.tables.dates import is_date
from engine.tables.labels import spells_yes_no
from engine.tables.notation import Kind
from engine.tables.numerals import is_number, number

Wanted = Kind | Literal["whole"] | None
_LETTER_PAIRS = ("ht", "01", "yn", "tf", "wl", "sf", "pf", "+-")
_SPACED_THOUSANDS = re.compile(r"\D*\d{1,2}(?: \d{3})+(?:[.,]\d+)?\D*|\D*\d{3}(?: \d{3})* 0\d\d(?:[.,]\d+)?\D*")


def entries(text: str, wanted: Wanted) -> list[str]:
    """Line ends, tabs and semicolons always part entries. Commas and spaces do unless they belong to one."""
    text = text.strip().removeprefix("[").removesuffix("]")
    pieces = [piece for part in re.split(r"[\r\n\t;]+", text) if (piece := part.strip().strip(",").strip())]
    if wanted == "date":
        return [entry for piece in pieces for entry in ([piece] if is_date(piece) else _between(",", [piece]))]
    if wanted in ("number", "whole") or (wanted is None and re.match(r"\W{0,3}\d", text)):
        return [entry for piece in pieces for entry in _numbers(piece, wanted == "whole", alone=len(pieces) == 1)]
    labels = _between(",", pieces)
    words = _between(" ", labels)
    if len(labels) == 1 or spells_yes_no(set(words)) or _are_letters(words):
        labels = words
    return list("".join(labels)) if wanted == "yes_no" and _are_letters(labels) else labels


def _between(separator: str, pieces: list[str]) -> list[str]:
    return [entry for piece in pieces for part in piece.split(separator) if (entry := part.strip().strip("\"'"))]


def _are_letters(words: list[str]) -> bool:
    """Whether each letter is an observation, as in HTHHT."""
    letters = set("".join(words).casefold())
    return any(letters <= set(pair) for pair in _LETTER_PAIRS)


def _numbers(piece: str, whole: bool, *, alone: bool) -> list[str]:
    if not alone and _SPACED_THOUSANDS.fullmatch(piece):
        return [piece]
    joined = re.sub(r"(?<=\d) (?=[%€£$](?: |,|$))|(?<![\d%€£$])(?<=[-−]) (?=\d)", "", piece)
    words = [word for word in re.split(r",? +", joined) if word]
    if len(words) > 1 and is_number(piece) and not re.search(r"\d +\d", piece):
        return [piece]
    only = alone and len(words) == 1
    return [entry for word in words for entry in (_between(",", [word]) if _is_a_list(word, whole, only) else [word])]


def _is_a_list(word: str, whole: bool, only: bool) -> bool:
    """Whether the commas of `3,5,2` part entries."""
    if only and word.count(",") > 1 and ",0" not in word:
        return True
    return number(word, ".") is None and (number(word, ",") is None or (whole and only))
