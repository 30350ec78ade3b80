"""Chooses the family of a prior from small pictures."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.contract.recipe import Recipe
from engine.figures.marks import MarkRole
from engine.inputs.priors import PriorInput
from engine.inputs.shapes import PriorShape, shapes
from gui.theme.theme import THEME
from gui.widgets.basics import button, column, label, row
from gui.widgets.dialog import Dialog

_PICTURE = QSize(110, 48)


def _picture(shape: PriorShape, ratio: float) -> QIcon:
    pixmap = QPixmap(_PICTURE * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(QColor(THEME.palette.paper))  # or the curve would vanish in a selected row
    floor = _PICTURE.height() - 5
    xs = 3 + (shape.x - shape.x[0]) / (shape.x[-1] - shape.x[0]) * (_PICTURE.width() - 12)
    ys = floor - shape.y / shape.y.max() * (floor - 5)
    points = [QPointF(x, y) for x, y in zip(xs, ys, strict=True)]
    colour = QColor(THEME.palette.roles[MarkRole.POSTERIOR])
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.8))
        painter.drawPolyline(points)
        colour.setAlphaF(0.18)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([QPointF(xs[0], floor), *points, QPointF(xs[-1], floor)]))
    picture = QIcon(pixmap)
    picture.addPixmap(pixmap, QIcon.Mode.Selected)
    return picture


class ShapeDialog(Dialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, given: PriorInput, recipe: Recipe, parts: Mapping[str, Any]) -> None:
        super().__init__(parent, "Shape of the prior")
        self._shapes = shapes(given, recipe, parts)
        self._list = listing = QListWidget()
        listing.setAccessibleName("Shapes")
        listing.setIconSize(_PICTURE)
        listing.setWordWrap(True)
        for shape in self._shapes:
            item = QListWidgetItem(_picture(shape, self.devicePixelRatioF()), f"{shape.family}\n{shape.use}", listing)
            item.setSizeHint(QSize(0, max(_PICTURE.height(), 2 * self.fontMetrics().height()) + 10))
        families = [shape.family for shape in self._shapes]
        listing.setCurrentRow(families.index(parts["family"]) if parts.get("family") in families else 0)
        listing.itemActivated.connect(lambda _: self._take(self._shapes[listing.currentRow()].recipe))
        intro = label("Each shape is fitted to your range. They differ in what they allow outside it.", wrap=True)
        drop = button("State no prior", lambda: self._take(recipe.with_value("priors", given.key, None)), look="quiet")
        use = button("Use this shape", lambda: self._take(self._shapes[listing.currentRow()].recipe), look="primary")
        self.setLayout(column(intro, listing, row(drop, None, button("Cancel", self.reject), use), margin=16))
        self.resize(
            self.fontMetrics().horizontalAdvance("0") * 64 + 190, listing.sizeHintForRow(0) * len(families) + 120
        )

    def _take(self, recipe: Recipe) -> None:
        self.chosen.emit(recipe)
        self.accept()
