"""Shows the selected network, with what is selected and what is being drawn. It edits nothing."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.analyses.network.picture import Shown, diagram_of
from engine.contract.recipe import Recipe
from engine.figures.arrows import Arrow
from engine.figures.diagram import BADGE_ROOM, Diagram, NodeCard, arrow_colour
from engine.figures.rect import Point, Rect
from gui.editors.network.painting import DETAILED, CardPainter, PaintedArrow, paint_lines, paint_ring
from gui.editors.network.selection import NodeSelection
from gui.editors.network.viewport import READABLE, Viewport
from gui.theme.theme import THEME

_HANDLE = 6  # pixels
_EMPTY = "Double-click here to add a node, or press N."


class Hit(NamedTuple):
    """What lies under a point: a card, perhaps at a state that can be read or at its handle, or else an arrow."""

    node: str = ""
    state: int | None = None
    handle: bool = False
    arrow: tuple[str, str] | None = None


class Surface(QWidget):
    def __init__(self, selection: NodeSelection) -> None:
        super().__init__()
        self.selection = selection
        self.diagram = Diagram("", (), ())
        self.nodes: Mapping[str, object] = {}  # those that are drawn
        self.cards: dict[str, NodeCard] = {}
        self.hovered = Hit()
        self.state: int | None = None  # of the selected node, where the keyboard is
        self.arrow: tuple[str, str] | None = None  # the one that is selected
        self.drawing: tuple[str, Point] | None = None  # an arrow's cause, and where its tip has got to
        self._shown: Mapping[str, Shown] = {}
        self._wrong: Collection[str] = ()
        self._lines: list[PaintedArrow] = []
        self._painter = CardPainter(self.font(), self.logicalDpiY())
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(90)
        selection.changed.connect(self._show_selection)

    @property
    def viewport(self) -> Viewport:
        return self.selection.viewport

    @property
    def card(self) -> NodeCard | None:
        """The selected one."""
        return self.cards.get(node.name) if (node := self.selection.node) else None

    def show_result(self, recipe: Recipe, shown: Mapping[str, Shown], wrong: Collection[str]) -> None:
        self._shown = shown
        self._wrong = wrong
        self.show_recipe(recipe)

    def show_recipe(self, recipe: Recipe) -> None:
        """With the chances of the latest result, until the next one comes."""
        arrows: Sequence[Arrow] = self.diagram.arrows
        self.nodes = recipe.nodes
        self.diagram = diagram_of(recipe, self._shown, self._wrong)
        self.cards = {card.name: card for card in self.diagram.cards}
        if self.diagram.arrows is not arrows:
            self._lines = [PaintedArrow.of(arrow) for arrow in self.diagram.arrows]
            self.arrow = self.arrow if self.arrow in [self._ends(line) for line in self._lines] else None
        if self.viewport.follows:
            self.fit()
        self.update()

    def _ends(self, line: PaintedArrow) -> tuple[str, str]:
        return self.diagram.cards[line.arrow.cause].name, self.diagram.cards[line.arrow.effect].name

    def _show_selection(self) -> None:
        self.state = self.arrow = None
        if self.card:
            self.viewport.reveal(self.card.box, self.size())
        self.update()

    def fit(self) -> None:
        self.viewport.fit(self.diagram.bounds, self.size())
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        self.viewport.scale(factor, QRectF(self.rect()).center() if about is None else about)
        self.update()

    def pan(self, across: int, down: int) -> None:
        """Only the strip that comes into view is painted."""
        self.viewport.pan(across, down)
        self.scroll(across, down, self.rect())

    def go_to(self, name: str) -> None:
        """Selects a node, and comes near enough to read it."""
        self.selection.choose(name)
        if self.viewport.zoom < DETAILED and name in self.cards:
            self.viewport.zoom = READABLE
            self.viewport.centre(self.cards[name].box, self.size())
        elif name in self.cards:
            self.viewport.reveal(self.cards[name].box, self.size())
        self.update()

    def handle(self, card: NodeCard) -> Rect:
        """From which an arrow is dragged."""
        reach = min(_HANDLE / self.viewport.zoom, 14)
        return Rect(card.box.middle[0], card.box.bottom, 0, 0).grown(reach, reach)

    def hit(self, point: QPointF) -> Hit:
        x, y = self.viewport.at(point)
        for card in reversed(self.diagram.cards):
            if not card.box.left <= x <= card.box.right:
                continue
            if self.handle(card).grown(4, 1).holds(x, y):
                return Hit(card.name, handle=True)
            if card.box.holds(x, y):
                states = (state for state in range(len(card.states)) if card.row(state).holds(x, y))
                return Hit(card.name, next(states, None) if self.viewport.zoom >= DETAILED else None)
        near = (line for line in self._lines if line.is_near(QPointF(x, y), 5 / self.viewport.zoom))
        return Hit(arrow=self._ends(line)) if (line := next(near, None)) else Hit()

    def hover(self, hit: Hit) -> None:
        for each in (self.hovered, hit) if hit != self.hovered else ():
            if card := self.cards.get(each.node):
                self.update(self.viewport.on_screen(card.box.grown(16, 16)).adjusted(-3, -3, 3, 3))
        self.hovered = hit

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.viewport.follows:
            self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self.viewport
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(THEME.colours["panel"]))
            if not self.cards:
                painter.setPen(QColor(THEME.palette.muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, _EMPTY)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(view.x, view.y)
            painter.scale(view.zoom, view.zoom)
            to_diagram = painter.transform().inverted()[0]
            parts: Iterable[QRect] = event.region()  # type: ignore[assignment]
            exposed = [to_diagram.mapRect(QRectF(part).adjusted(-2, -2, 2, 2)) for part in parts]
            self._paint_arrows(painter, [line for line in self._lines if any(map(line.bounds.intersects, exposed))])
            for card in self.diagram.cards:
                if any(map(QRectF(*card.box.grown(0, BADGE_ROOM if card.badge else 0)).intersects, exposed)):
                    self._painter.paint(painter, card, view.zoom)
            self._paint_pointers(painter)

    def _paint_arrows(self, painter: QPainter, lines: Sequence[PaintedArrow]) -> None:
        zoom = self.viewport.zoom
        accent = THEME.colours["accent"]
        name = card.name if (card := self.card) else None
        paint_lines(painter, lines, arrow_colour(THEME.palette) if zoom >= DETAILED else THEME.palette.line, zoom)
        if self.arrow:
            paint_lines(painter, [line for line in lines if self._ends(line) == self.arrow], accent, zoom, 2.2)
        else:
            paint_lines(painter, [line for line in lines if self._ends(line)[1] == name], accent, zoom)
        wrong = [line for line in lines if all(end in self._wrong for end in self._ends(line))] if self._wrong else []
        paint_lines(painter, wrong, THEME.colours["alert"], zoom)

    def _paint_pointers(self, painter: QPainter) -> None:
        colours = THEME.colours
        selected = None if self.arrow else self.card
        hovered = self.cards.get(self.hovered.node)
        if selected:
            paint_ring(painter, selected.box.grown(2, 2), 10, colours["accent"], 2)
            if self.hasFocus() and self.state is not None and self.state < len(selected.states):
                paint_ring(painter, selected.row(self.state), 4, colours["accent"], 1)
        if hovered and self.drawing:
            paint_ring(painter, hovered.box.grown(2, 2), 10, colours["accent"], 1)
        elif hovered and self.hovered.state is not None and self.hovered.state < len(hovered.states):
            paint_ring(painter, hovered.row(self.hovered.state), 4, colours["field"], 1)
        if self.drawing and (cause := self.cards.get(self.drawing[0])):
            painter.setPen(QPen(QColor(colours["accent"]), 1.6 / self.viewport.zoom, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(*self.handle(cause).middle), QPointF(*self.drawing[1]))
        painter.setPen(QPen(QColor(colours["accent"]), 1.6))
        painter.setBrush(QColor(colours["paper"]))
        for card in filter(None, (selected, hovered)):
            painter.drawEllipse(QRectF(*self.handle(card).grown(-1, -1)))
