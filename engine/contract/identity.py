"""Remembers what was worked out from a part of a recipe. Such a part never changes, so its identity can be the key."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Generic, TypeVar

Given = TypeVar("Given")
Found = TypeVar("Found")
_REMEMBERED = 32


class _Same(Generic[Given]):
    def __init__(self, value: Given) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def by_identity(function: Callable[[Given], Found]) -> Callable[[Given], Found]:
    remembered = lru_cache(_REMEMBERED)(lambda same: function(same.value))

    @wraps(function)
    def looked_up(value: Given) -> Found:
        return remembered(_Same(value))

    return looked_up
