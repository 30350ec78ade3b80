"""Shows a figure, reads out the point under the mouse, lets handles be dragged, and zooms a plot over time."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsScene

from engine.figures.axis import Axis
from engine.figures.figure import Figure
from engine.figures.marks import Handle, Rule
from engine.figures.rect import edges
from engine.wording.numbers import rounded_for
from gui.plots.items import HANDLE_SIZE
from gui.plots.panel import PanelItems
from gui.plots.zooming import Zooming
from gui.theme.theme import THEME
from gui.widgets.basics import label

Place = tuple[int, int]
_NOTCH = 120  # of a mouse wheel, in eighths of a degree


class _Grip(NamedTuple):
    """What is being dragged. Its axis holds still meanwhile, or the handle would run from the mouse."""

    place: Place
    key: str
    axis: Axis
    offset: float
    upright: bool  # it moves up and down, and `axis` is the y axis


class FigureView(pg.GraphicsView):
    grabbed = Signal(str, object)  # the mark's key, and the axis along which it moves
    dragged = Signal(float)
    released = Signal()

    def __init__(self) -> None:
        self.figure: Figure | None = None
        self.panels: dict[Place, PanelItems] = {}
        self._draggable: Collection[str] = ()
        self._grip: _Grip | None = None
        self._panned_from: float | None = None
        self.zooming = Zooming()
        super().__init__(background=THEME.palette.paper)
        # Qt's spatial index keeps pointers to removed items whose bounds had changed, and crashes on them.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.readout = label(look="note")
        self._hairline = QFrame()
        self._hairline.setStyleSheet("background: rgba(128, 138, 160, 130)")
        for overlay in (self._hairline, self.readout):
            overlay.setParent(self)
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()
        THEME.changed.connect(self._restyle)

    def _restyle(self) -> None:
        self.setBackground(THEME.palette.paper)
        while self.panels:  # they keep the font that they were made with
            self.panels.popitem()[1].remove()
        self._draw()

    def show_figure(self, figure: Figure | None, draggable: Collection[str] = ()) -> None:
        self._draggable = draggable
        if figure is not self.figure:
            self.figure = figure
            self.setAccessibleName(figure.description if figure else "")
            self._hide_readout()
            self._draw()

    def _draw(self) -> None:
        panels = {(row, column): panel for row, column, panel in self.figure.placed()} if self.figure else {}
        for place in self.panels.keys() - panels.keys():
            self.panels.pop(place).remove()
        if self.figure is None or not panels:
            return
        if self._grip and self._grip.place in panels:
            held, axis = panels[self._grip.place], self._grip.axis
            panels[self._grip.place] = replace(held, y=axis) if self._grip.upright else replace(held, x=axis)
        across, down = edges(self.figure.widths, self.width()), edges(self.figure.row_heights, self.height())
        cells = {(r, c): QRectF(QPointF(across[c], down[r]), QPointF(across[c + 1], down[r + 1])) for r, c in panels}
        for place in panels.keys() - self.panels.keys():
            self.panels[place] = PanelItems(self.scene(), self.font())
        below: dict[int, float] = {}
        for place, panel in panels.items():
            below[place[0]] = max(below.get(place[0], 0), self.panels[place].room_below(panel))
        needs = {at: self.panels[at].margins(panel, cells[at], below[at[0]]) for at, panel in panels.items()}
        for place, panel in panels.items():
            # Panels in one column share their left edge, and those in one row their top and bottom.
            left = max(need.left() for (_, column), need in needs.items() if column == place[1])
            left = left if self.figure.aligned else needs[place].left()
            peers = [need for (row, _), need in needs.items() if row == place[0]]
            margins = QMarginsF(left, max(m.top() for m in peers), needs[place].right(), below[place[0]])
            self.panels[place].show(panel, cells[place], QRectF(cells[place].marginsRemoved(margins).toRect()))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._draw()

    def _gripped(self) -> Iterator[tuple[Place, Handle | Rule, QPointF]]:
        for place, items in self.panels.items():
            frame = items.frame
            for mark in items.panel.marks:
                if mark.key not in self._draggable or not isinstance(mark, Handle | Rule):
                    continue
                if isinstance(mark, Handle):
                    x, y = frame.x(mark.x), frame.y(mark.y)
                elif mark.vertical:
                    x, y = frame.x(mark.position), frame.height / 2
                else:
                    x, y = frame.width / 2, frame.y(mark.position)
                if 0 <= x <= frame.width:
                    yield place, mark, items.area.topLeft() + QPointF(x, y)

    def grips(self) -> dict[str, tuple[Place, QPointF]]:
        """Where each mark that can be dragged is now. For a rule, that is its middle."""
        return {mark.key: (place, at) for place, mark, at in self._gripped()}

    def _grip_at(self, point: QPointF) -> _Grip | None:
        near = []
        for place, mark, at in self._gripped():
            items, rule = self.panels[place], isinstance(mark, Rule)
            upright = isinstance(mark, Rule) and not mark.vertical
            gap, size = at - point, items.area.size()
            offset, aside, length = (gap.y(), gap.x(), size.width()) if upright else (gap.x(), gap.y(), size.height())
            reach = length / 2 if rule else HANDLE_SIZE
            if abs(offset) <= (HANDLE_SIZE / 2 if rule else HANDLE_SIZE) and abs(aside) <= reach:
                axis = items.panel.y if upright else items.panel.x
                near.append((rule, abs(offset), _Grip(place, mark.key, axis, offset, upright)))
        return min(near, key=lambda each: each[:2])[2] if near else None

    def _time_area(self, point: QPointF) -> QRectF | None:
        """Of the plot over time that lies under the point."""
        areas = (items.area for items in self.panels.values() if items.panel.x.zooms and self.zooming.axis)
        return next((area for area in areas if area.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()  # so that keys no longer go to the field that was last typed in
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if grip := self._grip_at(event.position()):
            self._grip = grip
            self._hide_readout()
            self.grabbed.emit(grip.key, grip.axis)
        elif self._time_area(event.position()):
            self._panned_from = event.position().x()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._time_area(event.position()) and not self._grip_at(event.position()):
            self.zooming.show(None)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, grip = event.position(), self._grip
        if grip is not None and (items := self.panels.get(grip.place)):
            moved = point - items.area.topLeft() + QPointF(grip.offset, grip.offset)
            value = items.frame.value_at(moved.x(), moved.y())[grip.upright]
            self.dragged.emit(value if grip.axis.zooms else rounded_for(value, abs(grip.axis.high - grip.axis.low)))
        elif self._panned_from is not None:
            if area := self._time_area(point):
                self.zooming.pan((self._panned_from - point.x()) / area.width())
            self._panned_from = point.x()
        else:
            self.viewport().setCursor(self._cursor_at(point))
            self._show_readout(point)

    def _cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if grip := self._grip_at(point):
            return Qt.CursorShape.SizeVerCursor if grip.upright else Qt.CursorShape.SizeHorCursor
        pans = self._time_area(point) and self.zooming.axis and self.zooming.axis.whole
        return Qt.CursorShape.OpenHandCursor if pans else Qt.CursorShape.ArrowCursor

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panned_from = None
        if self._grip is not None and event.button() == Qt.MouseButton.LeftButton:
            self._grip = None
            self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.zooming.press(event.key()))

    def _show_readout(self, point: QPointF) -> None:
        items = next((items for items in self.panels.values() if items.area.contains(point)), None)
        text = ""
        if items is not None and items.panel.readout is not None:
            text = items.panel.readout(*items.frame.value_at(*(point - items.area.topLeft()).toTuple()))
        if items is None or not text:
            self._hide_readout()
            return
        self.readout.setText(text)
        self.readout.adjustSize()
        x, y, size = int(point.x()), int(point.y()), self.readout.size()
        left = x + 14 if x + 14 + size.width() <= self.width() else x - 14 - size.width()
        self.readout.move(max(left, 0), max(min(y + 14, self.height() - size.height()), 0))
        self.readout.show()
        self._hairline.setGeometry(x, int(items.area.top()), 1, int(items.area.height()))
        self._hairline.setVisible(not items.panel.y.categories)

    def _hide_readout(self) -> None:
        self.readout.hide()
        self._hairline.hide()

    def leaveEvent(self, event: QEvent) -> None:
        self._hide_readout()

    def wheelEvent(self, event: QWheelEvent) -> None:
        area, turn = self._time_area(event.position()), event.angleDelta()
        event.setAccepted(area is not None)
        if area is None or self._grip is not None:
            return
        if abs(turn.x()) > abs(turn.y()):
            self.zooming.pan(-turn.x() / _NOTCH / 10)
        else:
            self.zooming.scale(turn.y() / _NOTCH, (event.position().x() - area.left()) / area.width())
