"""The canvas, worked by mouse and keyboard."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from engine.analyses.network.editing import moved
from engine.analyses.network.evidence import How
from engine.figures.rect import Point
from engine.wording.chances import share
from gui.editors.network.commands import CanvasCommands
from gui.editors.network.keys import ZOOM_STEP, CanvasKeys
from gui.editors.network.selection import NodeSelection
from gui.editors.network.surface import Hit, Surface
from gui.session.workspace import Workspace
from gui.widgets.basics import tip

_NOTCH = 120  # of a mouse wheel, in eighths of a degree
_Modifier = Qt.KeyboardModifier
_Cursor = Qt.CursorShape
_STATE_TIP = "Click if you saw this. Shift-click if you only probably did, or right-click to suppose that it is set."


class _Press(NamedTuple):
    """`corner` is where the card that was pressed stood."""

    hit: Hit
    start: QPointF
    last: QPointF
    corner: Point
    dragged: bool = False


class Board(Surface):
    search_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(NodeSelection.of(workspace))
        self.commands = CanvasCommands(workspace, self)
        self._keys = CanvasKeys(self, self.commands, self.search_wanted.emit)
        self._press: _Press | None = None
        self._menu = QMenu(self)
        self.setAccessibleName("Network canvas")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.selection.canvas_wanted.connect(self._take_keyboard)

    def _take_keyboard(self) -> None:
        if self.isVisible():
            self.setFocus()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        hit = self.hit(event.position())
        if self.drawing:
            self.commands.end_arrow(hit.node)
            return
        box = self.cards[hit.node].box if hit.node else None
        self._press = _Press(hit, event.position(), event.position(), (box.left, box.top) if box else (0, 0))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        press = self._press
        if press is None:
            self._point_at(point)
        elif press.dragged or (point - press.start).manhattanLength() >= QApplication.startDragDistance() / 2:
            self._press = press._replace(last=point, dragged=True)
            self._drag(press, point)

    def _point_at(self, point: QPointF) -> None:
        self.hover(hit := self.hit(point))
        if self.drawing:
            self.drawing = self.drawing[0], self.viewport.at(point)
            self.update()
        if self.drawing or hit.handle:
            self.setCursor(_Cursor.CrossCursor)
        elif hit.arrow or hit.state is not None:
            self.setCursor(_Cursor.PointingHandCursor)
        else:
            self.setCursor(_Cursor.SizeAllCursor if hit.node else _Cursor.ArrowCursor)

    def _corner(self, press: _Press, point: QPointF) -> Point:
        shift = (point - press.start) / self.viewport.zoom
        return press.corner[0] + shift.x(), press.corner[1] + shift.y()

    def _drag(self, press: _Press, point: QPointF) -> None:
        if press.hit.node not in self.cards:
            self.pan(*(point.toPoint() - press.last.toPoint()).toTuple())
        elif press.hit.handle:
            self.drawing = press.hit.node, self.viewport.at(point)
            self._point_at(point)
        else:
            self.viewport.follows = False
            self.show_recipe(moved(self.commands.recipe, press.hit.node, self._corner(press, point)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        if press is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._press = None
        name = press.hit.node
        if name and name not in self.cards:
            self.commands.end_arrow()
        elif not press.dragged:
            self._click(press.hit, event.modifiers())
        elif press.hit.handle:
            self._drop_arrow(name, event.position())
        elif name:
            self.commands.move(name, self._corner(press, event.position()))
            self.selection.choose(name)

    def _drop_arrow(self, cause: str, point: QPointF) -> None:
        """On the background, it makes a new effect."""
        effect = self.hit(point).node
        wanted = self.drawing is not None and self.rect().contains(point.toPoint())
        self.commands.end_arrow(effect if wanted else "")
        if wanted and not effect:
            self.commands.add(self.viewport.at(point), cause)

    def _click(self, hit: Hit, modifiers: Qt.KeyboardModifier) -> None:
        """A click on a state leaves the selection alone, so that one node's chances can be tried against evidence."""
        if hit.state is not None:
            how: How = "probable" if modifiers & _Modifier.ShiftModifier else "seen"
            self.commands.say(hit.node, hit.state, "set" if modifiers & _Modifier.ControlModifier else how)
            return
        self._select(hit)
        if hit.handle:
            self.commands.start_arrow(hit.node)
        elif hit.node:
            self.go_to(hit.node)

    def _select(self, hit: Hit) -> None:
        self.selection.choose(hit.node)
        self.arrow = hit.arrow
        self.state = hit.state
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit = self.hit(event.position())
        if event.button() != Qt.MouseButton.LeftButton or hit.state is not None or hit.handle or hit.arrow:
            self.mousePressEvent(event)
        elif hit.node:
            self.commands.ask_name(hit.node)
        else:
            self.commands.add(self.viewport.at(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.setFocus()  # which closes a name that is being typed
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            self.pan(turn.x() // 2, 0)
        else:
            self.zoom(ZOOM_STEP ** (turn.y() / _NOTCH), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.hover(Hit())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        point = QPointF(event.pos())
        hit = self.hit(point)
        if event.reason() == QContextMenuEvent.Reason.Keyboard and self.card:
            hit = Hit(self.card.name, self.state or 0)
            point = QPointF(self.viewport.on_screen(self.card.box).center())
        self._select(hit)
        self._menu.clear()
        self.commands.fill_menu(self._menu, hit, self.viewport.at(point))
        self._menu.popup(self.mapToGlobal(point.toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.hasFocus() and (action := self._keys.action(event)):
            action()
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        """Keeps its keys from the window, where they would rename or delete the analysis."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and self._keys.action(event):
            event.accept()
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self._tip(self.hit(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def _tip(self, hit: Hit) -> str:
        if hit.handle:
            return tip("Drag to an effect of this node.")
        if hit.arrow:
            return tip(" → ".join(hit.arrow))
        if not hit.node or hit.state is None:
            return tip(hit.node)
        card = self.cards[hit.node]
        now = f": {share(card.chances[hit.state])}" if card.chances else ""
        before = f", from {share(card.before[hit.state])}" if card.before else ""
        return tip(f"{card.name} is {card.states[hit.state]}{now}{before}") + tip(_STATE_TIP)
