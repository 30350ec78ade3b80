"""A button for one column or label that could answer a question, with a small picture of it."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from engine.tables.profile import ColumnProfile
from gui.tables.column_heads import paint_profile, write_elided
from gui.theme.icons import icon
from gui.theme.theme import THEME, set_look
from gui.widgets.basics import ENTER_KEYS, tip

_MARGIN = 12
_GAP = 8
_TICK = 24  # the room for a tick box
_MOST_LETTERS = 32  # of a name that is shown in full
_SMALL = 0.88  # of the usual size of letters


class CandidateTile(QPushButton):
    """With `several`, it is ticked and unticked. The picture has room for so many `lines`."""

    def __init__(self, name: str, lines: int, *, several: bool) -> None:
        super().__init__()
        self.name = name
        self._lines = lines
        self._profile: ColumnProfile | None = None
        set_look(self, "question")
        self.setAutoDefault(False)
        self.setCheckable(several)
        self.setAccessibleName(name)
        self.setToolTip(tip(name))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_profile(self, profile: ColumnProfile) -> None:
        self._profile = profile
        self.setAccessibleDescription(profile.summary)
        self.setToolTip(tip(self.name) + tip(profile.summary))
        self.update()

    def _name_font(self) -> QFont:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        name = QFontMetrics(self._name_font()).horizontalAdvance(self.name[:_MOST_LETTERS])
        width = name + 2 * _MARGIN + 4 + (_TICK if self.isCheckable() else 0)
        return QSize(max(width, 9 * line), line + _GAP + self._lines * (line + 2) + 2 * _MARGIN)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        inner = self.rect().adjusted(_MARGIN, _MARGIN - 2, -_MARGIN, -_MARGIN)
        title = QRect(inner.left(), inner.top(), inner.width(), self.fontMetrics().height())
        with QPainter(self) as painter:
            if self.isCheckable():
                self._paint_tick(painter, title)
                title.adjust(_TICK, 0, 0, 0)
            painter.setFont(self._name_font())
            write_elided(painter, title, self.name, "ink")
            if self._profile is not None:
                small = self.font()
                small.setPointSizeF(small.pointSizeF() * _SMALL)
                painter.setFont(small)
                picture = inner.adjusted(0, title.height() + _GAP, 0, 0)
                paint_profile(painter, picture, self._profile, QColor(THEME.colours["accent"]))

    def _paint_tick(self, painter: QPainter, title: QRect) -> None:
        side = _TICK - _GAP
        box = QRect(title.left(), title.center().y() - side // 2 + 1, side, side)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(THEME.colours["accent" if self.isChecked() else "field"]))
        painter.setBrush(QColor(THEME.colours["accent"]) if self.isChecked() else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        if self.isChecked():
            icon("check", "on_accent").paint(painter, box)
        painter.restore()
