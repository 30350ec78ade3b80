"""One list of the sidebar, whose entries are chosen and renamed."""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem

from engine.contract.recipe import Recipe
from engine.tables.table import Table
from gui.theme.icons import icon
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import Index, tip

_NOTE = Qt.ItemDataRole.AccessibleDescriptionRole


class SideEntry(NamedTuple):
    id: str
    name: str
    glyph: str
    colour: str = "accent"
    note: str = ""  # a small line beneath the name


class _WithNote(QStyledItemDelegate):
    """The note takes the foot of a taller item, and the name moves up."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        size = super().sizeHint(option, index)
        return size + QSize(0, option.fontMetrics.height() - 4) if index.data(_NOTE) else size

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.data(_NOTE):
            option.displayAlignment = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if note := index.data(_NOTE):
            painter.save()
            font = QFont(option.font)
            font.setPointSizeF(0.85 * font.pointSizeF())
            painter.setFont(font)
            painter.setPen(QColor(THEME.colours["muted"]))
            place = option.rect.adjusted(option.decorationSize.width() + 16, 0, -4, -6)
            text = painter.fontMetrics().elidedText(note, Qt.TextElideMode.ElideRight, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignBottom, text)
            painter.restore()


class SideList(QListWidget):
    """With `most_in_view`, it is as tall as its entries up to so many, and is hidden while it has none."""

    chosen = Signal(str)  # an id
    renamed = Signal(str, str)  # an id and its new name
    passed = Signal(int)  # an arrow key went beyond its top (-1) or its bottom (1)

    def __init__(self, name: str, most_in_view: int = 0) -> None:
        super().__init__()
        self._entries: list[SideEntry] = []
        self._most_in_view = most_in_view
        self.setAccessibleName(name)
        self.setItemDelegate(_WithNote(self))
        self.setIconSize(QSize(20, 20))
        self.setEditTriggers(QListWidget.EditTrigger.DoubleClicked)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        set_look(self, "side")
        if most_in_view:
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemSelectionChanged.connect(self._choose)
        self.itemChanged.connect(self._read_names, Qt.ConnectionType.QueuedConnection)

    def show_entries(self, entries: list[SideEntry], showing: Recipe | Table | None) -> None:
        with QSignalBlocker(self):
            if entries != self._entries:
                self._entries = entries
                self.clear()
                for entry in entries:
                    item = QListWidgetItem(icon(entry.glyph, entry.colour), entry.name)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setToolTip(tip(", ".join(filter(None, [entry.name, entry.note]))))
                    item.setData(_NOTE, entry.note)
                    self.addItem(item)
                self.updateGeometry()
            place = next((at for at, entry in enumerate(entries) if showing and entry.id == showing.id), None)
            if place is None:
                self.clearSelection()
            else:
                self.setCurrentRow(place)
        if self._most_in_view:
            self.setVisible(bool(entries))

    def sizeHint(self) -> QSize:
        if not self._most_in_view:
            return super().sizeHint()
        margins = self.contentsMargins()
        rows = min(self.count(), self._most_in_view) * self.sizeHintForRow(0)
        return QSize(super().sizeHint().width(), rows + margins.top() + margins.bottom())

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(self.sizeHint())

    def _choose(self) -> None:
        if selected := self.selectedIndexes():
            self.chosen.emit(self._entries[selected[0].row()].id)

    def _read_names(self) -> None:
        """An empty name gives way to the old one."""
        typed = [(entry, self.item(at)) for at, entry in enumerate(self._entries)]
        changes = [(entry.id, name) for entry, item in typed if (name := item.text().strip()) not in ("", entry.name)]
        with QSignalBlocker(self):
            for entry, item in typed:
                item.setText(entry.name)
        for change in changes:
            self.renamed.emit(*change)

    def enter_from_above(self, direction: int) -> None:
        if direction > 0:
            self._enter(0)

    def enter_from_below(self, direction: int) -> None:
        if direction < 0:
            self._enter(self.count() - 1)

    def _enter(self, place: int) -> None:
        if self.count():
            self.setFocus()
            self.setCurrentRow(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()), 0)
        if direction and not 0 <= self.currentRow() + direction < self.count():
            self.passed.emit(direction)
        else:
            super().keyPressEvent(event)
