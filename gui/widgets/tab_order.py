"""The order in which the Tab key visits controls that were made after the rest of the window."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def tab_stops(*parts: QWidget) -> Iterator[QWidget]:
    """Those of `parts`, and of what they hold, that Tab stops at. Their popups and dialogs are left out.

    `findChildren` would keep a wrapper of each of Qt's own inner widgets for as long as the part lives.
    """
    for part in parts:
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        yield from tab_stops(*(each for each in part.children() if isinstance(each, QWidget) and not each.isWindow()))


def order_tabs(stops: Iterable[QWidget]) -> None:
    """Qt would put new widgets after everything else in the window."""
    for first, second in pairwise(stops):
        QWidget.setTabOrder(first, second)
