"""Finds what is wrong with the look of a window, as far as code can tell."""

import re

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QTableView,
    QWidget,
)

from gui.widgets.fields import ChoiceBox

_MOST_COLUMNS = 12  # a table with more may scroll
_RAW_KEY = re.compile(r"\b[a-z]+(?:_[a-z0-9]+)+\b")


def blemishes(window):
    shown = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
    return [
        f"{check.__name__}: {type(widget).__name__} {widget.accessibleName() or _texts(widget)}"
        for widget in shown
        for check in (unnamed, clipped, scrolls_sideways, has_raw_key)
        if check(widget)
    ]


def field_edges(cards):
    """Where each field starts that stands to the right of its name."""
    shown = [widget for widget in cards.findChildren(QWidget) if widget.isVisible()]
    places = {widget: QRect(widget.mapTo(cards, QPoint()), widget.size()) for widget in shown}
    names = [widget for widget in shown if isinstance(widget, QLabel)]
    return {
        places[field].left()
        for field in shown
        for name in names
        if isinstance(field, QLineEdit | QComboBox) and name.text() == field.accessibleName()
        if places[name].right() < places[field].left()
        if places[name].top() <= places[field].center().y() <= places[name].bottom()
    }


def wrapped_names(cards):
    """The names beside fields that take a second line."""
    shown = [widget for widget in cards.findChildren(QWidget) if widget.isVisible()]
    fields = {widget.accessibleName() for widget in shown if isinstance(widget, QLineEdit | QComboBox)}
    names = [widget for widget in shown if isinstance(widget, QLabel) and widget.text() in fields]
    return [name.text() for name in names if name.fontMetrics().horizontalAdvance(name.text()) > name.width()]


def has_raw_key(widget):
    return any(map(_RAW_KEY.search, _texts(widget)))


def _texts(widget):
    if isinstance(widget, QLabel | QAbstractButton):
        return [widget.text()]
    if isinstance(widget, QComboBox):
        return [widget.itemText(at) for at in range(widget.count())]
    if isinstance(widget, QTableView):
        model = widget.model()
        return [str(model.headerData(at, Qt.Orientation.Horizontal)) for at in range(model.columnCount())]
    return []


def unnamed(widget):
    """A screen reader would have nothing to say when Tab reaches it."""
    if not widget.focusPolicy() & Qt.FocusPolicy.TabFocus or widget.focusProxy():
        return False
    return not (widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name))


def clipped(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) > widget.height()
    if isinstance(widget, QLabel | QTabBar):
        return widget.sizeHint().width() > widget.width()
    if isinstance(widget, QAbstractButton):
        return widget.fontMetrics().horizontalAdvance(widget.text()) > widget.width() - 4
    if isinstance(widget, ChoiceBox):  # a long choice may be shortened, but not until it reads like another
        return list(map(widget.in_view, _texts(widget))).count(widget.in_view(widget.currentText())) > 1
    if isinstance(widget, QLineEdit):
        return widget.fontMetrics().horizontalAdvance(widget.text() or widget.placeholderText()) > widget.width() - 16
    return False


def scrolls_sideways(widget):
    if isinstance(widget, QTableView) and widget.model().columnCount() > _MOST_COLUMNS:
        return False
    return isinstance(widget, QAbstractScrollArea) and widget.horizontalScrollBar().isVisible()
