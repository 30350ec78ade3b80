"""Labels, buttons and layouts, made the same way everywhere. Text given to these is never read as markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from gui.theme.icons import icon
from gui.theme.theme import set_look

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None is space that stretches
_NAME_SHARE = 41  # per cent of a line of a form

ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)  # the main one and the keypad's
Index = QModelIndex | QPersistentModelIndex  # what Qt hands to a model or a delegate


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setMinimumWidth(1 if wrap else 0)  # one long word must not widen the window
    set_look(made, look)
    return made


def show_text(target: QLabel, text: str) -> None:
    """An empty label takes no room."""
    target.setText(text)
    target.setVisible(bool(text))


def literal(text: str) -> str:
    """For buttons, tabs and menus, which read & as marking a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """For tooltips, which read markup and wrap only when they find some."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def line_edit(name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    """For a dialog, which reads it when it is confirmed."""
    made = QLineEdit(text)
    made.setAccessibleName(name)
    made.setPlaceholderText(placeholder)
    return made


def button(text: str, action: Callable[[], object], glyph: str = "", look: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: action())
    if glyph:
        made.setIcon(icon(glyph, "on_accent" if look == "primary" else "muted"))
    set_look(made, look)
    return made


def menu_button(text: str, fill: Callable[[QMenu], object], glyph: str = "") -> QPushButton:
    """`fill` adds the entries each time that the menu opens."""

    def pop_up() -> None:
        menu.clear()
        fill(menu)
        menu.popup(made.mapToGlobal(made.rect().bottomLeft()))

    made = button(text if glyph else f"{text} ▾", pop_up, glyph, "quiet")
    made.setAccessibleName(text)
    menu = QMenu(made)
    return made


def _fill(box: Box, parts: tuple[Part, ...], spacing: int, margin: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margin)


def field_row(name: QLabel | str, *fields: QWidget) -> QHBoxLayout:
    """Fields beside their name. Every name takes the same share of the width, so that all fields start on one edge."""
    shown = label(name, wrap=True) if isinstance(name, str) else name
    shown.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    shown.setWordWrap(True)  # after the policy, which it amends
    together = row()
    for field in fields:
        together.addWidget(field, 1)
    together.addStretch(0)  # for what a field of limited width leaves
    line = row()
    line.addWidget(shown, _NAME_SHARE)
    line.addLayout(together, 100 - _NAME_SHARE)
    return line


def form(*fields: QWidget) -> QVBoxLayout:
    """Each field beside its accessible name."""
    return column(*(field_row(field.accessibleName(), field) for field in fields), spacing=6)


def holder(layout: QLayout) -> QWidget:
    """A widget around a layout, so that it can be hidden as one."""
    made = QWidget()
    made.setLayout(layout)
    return made


def settle(widget: QWidget) -> None:
    """Lays out all that holds a widget whose size has changed. Qt would do one level for each frame that it paints."""
    holding: QWidget | None = widget
    while holding is not None:
        QCoreApplication.sendPostedEvents(holding, QEvent.Type.LayoutRequest)
        holding = holding.parentWidget()


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def scroll_into_view(widget: QWidget) -> None:
    """Even if it was added just now."""
    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    within = widget.parentWidget()
    while within is not None and not isinstance(within, QScrollArea):
        within = within.parentWidget()
    if within is not None:
        within.ensureWidgetVisible(widget)
