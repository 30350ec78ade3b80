"""Caches of what is worked out from a table's rows. They let go when a long table gives way to a new version.

Each entry holds some tens of bytes a row, so a dozen edits to a million rows would otherwise keep hundreds of MB.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from functools import _lru_cache_wrapper

T = TypeVar("T")
MANY_ROWS = 50_000
_clearers: list[Callable[[], None]] = []


def row_cache(maxsize: int) -> "Callable[[Callable[..., T]], _lru_cache_wrapper[T]]":
    """As `functools.lru_cache`."""

    def decorate(function: Callable[..., T]) -> "_lru_cache_wrapper[T]":
        cached = lru_cache(maxsize)(function)
        _clearers.append(cached.cache_clear)
        return cached

    return decorate


def superseded(rows: int) -> None:
    """Says that a table of so many rows now rests among the undo steps."""
    if rows >= MANY_ROWS:
        clear_row_caches()


def clear_row_caches() -> None:
    for clear in _clearers:
        clear()
