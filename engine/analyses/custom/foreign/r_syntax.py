"""Just enough of R's syntax to take a call and a formula apart."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.analyses.custom.foreign.drafts import UntranslatableError

NAME = re.compile(r"[^\W\d][\w.]*|`[^`]+`")
_PIECE = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'|.", re.DOTALL)
_NAMED = re.compile(r"([\w.]+) *=(?!=) *(.*)", re.DOTALL)


class RCall(NamedTuple):
    name: str
    arguments: list[str]

    @classmethod
    def of(cls, text: str) -> "RCall":
        """Anything else has no name."""
        found = re.match(r"(?:\w+::)?([\w.]*) *\(", text)
        if found is None or found.end() + len(inner := inside(text[found.end() :])) + 1 != len(text):
            return cls("", [])
        return cls(found[1] or "(", split(inner, ","))

    def matched(self, order: Sequence[str]) -> dict[str, str]:
        """As R does it: first by name, and then the rest in order."""
        named = {found[1]: found[2] for found in map(_NAMED.fullmatch, self.arguments) if found}
        unnamed = [argument for argument in self.arguments if argument and not _NAMED.fullmatch(argument)]
        free = [name for name in order if name not in named]
        if len(unnamed) > len(free):
            raise UntranslatableError
        return named | dict(zip(free, unnamed, strict=False))


def inside(text: str) -> str:
    """What stands before the bracket that closes one already open."""
    depth = 0
    for piece in _PIECE.finditer(text):
        depth += (piece[0] in "([") - (piece[0] in ")]")
        if depth < 0:
            return text[: piece.start()]
    return text


def split(text: str, separator: str) -> list[str]:
    """At each separator that is in no bracket and no quote."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "([") - (piece in ")]")
        if piece == separator and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]


def unquoted(text: str) -> str:
    return text.strip("\"'`")
