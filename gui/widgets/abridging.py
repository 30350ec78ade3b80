"""Shortens a sentence that users' long labels have swollen, and keeps its figures."""

import re

_LONGEST_WORD = 32  # characters; a label cannot wrap inside a word
_SHORTEST_CUT = 16  # characters that are left of any stretch of words
_FIGURE = re.compile(r"((?<!\S)[^\w\s]{0,3}\d[\d.,]{0,18}\S{0,3}(?!\S))")


def abridged(text: str, most: int) -> str:
    """At most `most` characters long. The longest stretches of words between figures lose their middles first."""
    text = re.sub(rf"\S{{{_LONGEST_WORD + 1},}}", lambda word: _cut(word[0], _LONGEST_WORD), text)
    if len(text) <= most:
        return text
    pieces = _FIGURE.split(text)
    for longest in range(most, _SHORTEST_CUT - 1, -1):
        if sum(min(len(piece), longest) for piece in pieces[::2]) + sum(map(len, pieces[1::2])) <= most:
            break
    pieces[::2] = [_cut(piece, longest) for piece in pieces[::2]]
    return _cut("".join(pieces), most)


def _cut(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    start = length // 2
    return f"{text[:start]}…{text[start + 1 - length :]}"
