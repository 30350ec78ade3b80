"""Shows a long list of quantities a few at a time."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from engine.contract.finding import Pick, Picks
from engine.figures.sheet import LazyRows

SEARCHED_FROM = 30  # rows beyond which a table gets a search box
PART = "part"  # the key of the control that turns the page
_FIRST_ROWS = 50
_MOST_PAGES = 40


def some_of(
    names: Sequence[str], picks: Picks, most: int, label: Callable[[str], str] = str
) -> tuple[Sequence[str], list[Pick]]:
    """The names to show, and a control that chooses others by their `label` if there are more."""
    if len(names) <= most:
        return names, []
    groups = [names[start : start + most] for start in range(0, len(names), most)]
    titled = {_titled([*map(label, group)]): group for group in groups}
    pick = one_of(PART, "Show", list(titled), picks)
    return titled[pick.value], [pick]


def _titled(labels: Sequence[str]) -> str:
    return " and ".join(labels) if len(labels) <= 2 else f"{labels[0]} to {labels[-1]}"


def page_of(count: int, picks: Picks, most: int, with_all: bool = False) -> tuple[range, list[Pick]]:
    """The places to show, and a control that chooses others by number. Of very many pages, both ends are offered."""
    if count <= most:
        return range(count), []
    starts = list(range(0, count, most))
    del starts[_MOST_PAGES // 2 : -_MOST_PAGES // 2]
    pages = {"All": range(count)} if with_all else {}
    for start in starts:
        page = range(start, min(start + most, count))
        pages[f"{start + 1:,} to {page.stop:,}" if len(page) > 1 else f"{page.stop:,}"] = page
    whole = not with_all and count <= most * _MOST_PAGES  # only then may a report count the pages, or print them all
    pick = one_of(PART if whole else "rows", "Show", list(pages), picks)
    return pages[pick.value], [pick]


def one_of(key: str, label: str, choices: Sequence[str], picks: Picks, default: str | None = None) -> Pick:
    """A control at the user's choice while that still exists, and otherwise at the default or the first."""
    return Pick(key, label, picks[key] if picks.get(key) in choices else default or choices[0], choices)


def rows_on_demand(count: int, write: Callable[[int], Sequence[str]]) -> Sequence[Sequence[str]]:
    """The first screens of a table are written now, and the rest when they are read."""
    rows = LazyRows(count, cache(write))
    first: list[Sequence[str]] = rows[:_FIRST_ROWS]
    return first if count <= _FIRST_ROWS else rows


def grid(count: int) -> tuple[float, ...]:
    """The widths of the columns for up to six panels that are alike."""
    return (1,) * (2 if count == 4 else min(max(count, 1), 3))


def evenly(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many, spread from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
