"""The head of each column: its name and type, a small distribution, and how many cells are missing."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from engine.tables.notation import Kind
from engine.tables.profile import ColumnProfile, profile, profiled
from engine.tables.table import Table
from engine.wording.numbers import chance
from gui.session.job import JobQueue, Report
from gui.tables.cells import CellsModel
from gui.theme.icons import icon
from gui.theme.theme import THEME

_GLYPHS: dict[Kind, str] = {
    "number": "pound",
    "yes_no": "checkbox-marked-outline",
    "date": "calendar-blank-outline",
    "text": "tag-outline",
}
_MARGIN = 8
_ICON = 14
_METER = 3  # the height of a label's bar
_PICTURE_LINES = 3
_WIDEST_BAR = 14
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def paint_bars(painter: QPainter, area: QRectF, heights: Sequence[float], colour: QColor) -> None:
    """A bar that is not empty is always seen."""
    tallest = max(heights, default=0) or 1
    step = min(area.width() / max(len(heights), 1), _WIDEST_BAR)
    left = area.center().x() - step * len(heights) / 2
    for place, height in enumerate(heights):
        pixels = max(area.height() * height / tallest, 1) if height else 0
        start = round(left + place * step)
        width = max(round(left + (place + 1) * step) - start - 1, 1)
        painter.fillRect(QRectF(start, area.bottom() - pixels, width, pixels), colour)


def _profile_all(table: Table, places: list[int], progress: Report) -> None:
    for done, place in enumerate(places):
        progress(done / len(places))
        profile(table, place)


class ColumnHeads(QHeaderView):
    """Only columns that are painted are profiled, off the GUI thread."""

    def __init__(self, cells: CellsModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setSectionsClickable(True)
        self.setDefaultSectionSize(self._narrowest())
        self.current = -1  # the column that is asked about
        self.jobs = JobQueue(self)
        self._cells = cells
        self._asked: tuple[Table, list[int]] = (Table(), [])
        self._shown: dict[tuple[str, str], ColumnProfile] = {}  # stands in after an edit, so that nothing blinks
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._profile_those_in_view)

    def _small_font(self) -> QFont:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        return font

    def _name_font(self) -> QFont:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _narrowest(self) -> int:
        return QFontMetrics(self._small_font()).horizontalAdvance("00,000 missing") + 2 * _MARGIN + 4

    def sectionSizeFromContents(self, place: int) -> QSize:
        name = QFontMetrics(self._name_font()).horizontalAdvance(self._cells.heading(place))
        line = QFontMetrics(self._small_font()).height()
        height = self.fontMetrics().height() + _PICTURE_LINES * (line + _METER + 1) + line + 2 * _MARGIN + 4
        return QSize(max(name + _ICON + 2 * _MARGIN + 8, self._narrowest()), height)

    def _profile_those_in_view(self) -> None:
        table = self._cells.table
        last = self.logicalIndexAt(self.viewport().width() - 1)
        in_view = range(max(self.logicalIndexAt(0), 0), len(table.names) if last < 0 else last + 1)
        places = [place for place in in_view if profiled(table, place) is None]
        if places and not (table is self._asked[0] and set(places) <= set(self._asked[1])):
            self._asked = (table, places)
            # A profile refuses no input. After a fault, it is not asked for again.
            self.jobs.run_newest(partial(_profile_all, table, places), self._profiled, lambda _: None)

    def _profiled(self, _: None) -> None:
        self._asked = (Table(), [])
        self.viewport().update()

    def profile_of(self, place: int) -> ColumnProfile | None:
        table = self._cells.table
        key = (table.id, table.names[place])
        if (found := profiled(table, place)) is not None:
            self._shown[key] = found
        else:
            self._soon.start()
        return self._shown.get(key)

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        if place >= len(self._cells.table.names):
            return
        colours = THEME.colours
        is_current = place == self.current
        found = self.profile_of(place)
        painter.save()
        painter.fillRect(rect, QColor(colours["chosen" if is_current else "panel"]))
        painter.setPen(QColor(colours["border"]))
        painter.drawLines([rect.topRight(), rect.bottomRight(), rect.bottomLeft(), rect.bottomRight()])
        inner = rect.adjusted(_MARGIN, _MARGIN - 1, -_MARGIN, 2 - _MARGIN)
        title = QRect(inner.left(), inner.top(), inner.width(), self.fontMetrics().height())
        self._paint_title(painter, title, place, found)
        if found is not None:
            painter.setFont(self._small_font())
            line = painter.fontMetrics().height()
            picture = inner.adjusted(0, title.height() + 4, 0, -line - 2)
            paint_profile(painter, picture, found, QColor(colours["accent" if is_current else "disabled"]))
            missing = f"{found.missing:,} missing" if found.missing else "None missing"
            foot = QRect(inner.left(), inner.bottom() - line + 1, inner.width(), line)
            write_elided(painter, foot, missing, "data" if found.missing else "muted")
        painter.restore()

    def _paint_title(self, painter: QPainter, area: QRect, place: int, found: ColumnProfile | None) -> None:
        kind = found.kind if found else self._cells.table.contents[place].likely_kind()
        glyph = "key-outline" if found and found.identifies else _GLYPHS[kind]
        icon(glyph).paint(painter, QRect(area.left() - 1, area.center().y() - _ICON // 2 + 1, _ICON, _ICON))
        painter.setFont(self._name_font())
        write_elided(painter, area.adjusted(_ICON + 3, 0, 2, 0), self._cells.heading(place), "ink")


def write_elided(painter: QPainter, area: QRect, text: str, colour: str, alignment: Qt.AlignmentFlag = _LEFT) -> None:
    painter.setPen(QColor(THEME.colours[colour]))
    shown = painter.fontMetrics().elidedText(" ".join(text[:200].split()), Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, alignment, shown)


def paint_profile(painter: QPainter, area: QRect, found: ColumnProfile, colour: QColor) -> None:
    line = painter.fontMetrics().height()
    top = QRect(area.left(), area.top(), area.width(), line)
    if found.identifies:
        write_elided(painter, top, "All different", "ink")
        write_elided(painter, top.translated(0, line + 2), " to ".join(filter(None, found.ends)), "muted")
    elif found.histogram:
        paint_bars(painter, QRectF(area.adjusted(0, 0, 0, -line - 2)), found.histogram, colour)
        ends = top.translated(0, area.height() - line)
        low, high = found.ends
        write_elided(painter, ends, high, "muted", _RIGHT)
        write_elided(painter, ends.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(high) - 4, 0), low, "muted")
    elif found.labels and not any(share >= 0.05 for _, share in found.shares):  # too small to draw
        write_elided(painter, top, f"{found.labels:,} labels", "ink")
    else:
        for place, (label, share) in enumerate(found.shares):
            _paint_share(painter, top.translated(0, place * (line + _METER + 1)), label, share, colour)


def _paint_share(painter: QPainter, area: QRect, label: str, share: float, colour: QColor) -> None:
    percent = chance(share, certain=True).replace("less than ", "<").replace("more than ", ">")
    write_elided(painter, area, percent, "muted", _RIGHT)
    write_elided(painter, area.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(percent) - 4, 0), label, "ink")
    meter = QRectF(area.left(), area.bottom() + 1, area.width(), _METER)
    painter.fillRect(meter, QColor(THEME.colours["border"]))
    meter.setWidth(meter.width() * share)
    painter.fillRect(meter, colour)
