"""Shows the very picture that will be saved."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.figures.printing.plate import Plate, Style
from gui.theme.theme import THEME

if TYPE_CHECKING:
    from engine.figures.printing.lettering import PageLayout, Plot

_PIXELS = 1300
_MARGIN = 12


class Drawing(NamedTuple):
    image: QImage
    layout: "PageLayout"


def drawing(plate: Plate, style: Style) -> Callable[[object], Drawing]:
    """The job that draws a preview."""

    def draw(progress: object) -> Drawing:
        from engine.figures.printing.render import render_with_layout

        picture, layout = render_with_layout(plate, replace(style, dpi=int(_PIXELS / style.size.width)), "png")
        return Drawing(QImage.fromData(picture.data), layout)

    return draw


class PreviewWidget(QWidget):
    pointed = Signal(object, int, float, float)  # a panel as it was drawn, its number from 1, and a point on its axes

    def __init__(self, *, pointable: bool = False) -> None:
        super().__init__()
        self.image = QImage()
        self.page: PageLayout | None = None
        self.pointable = pointable
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 300)
        self.setMouseTracking(True)

    def show_drawing(self, drawn: Drawing | None) -> None:
        self.image, self.page = drawn or (QImage(), None)
        self.update()

    @property
    def place(self) -> QRect:
        """Of the picture."""
        room = self.rect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        place = QRect(room.topLeft(), self.image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(room.center())
        return place

    def _plot_at(self, position: QPointF) -> "tuple[int, Plot, float, float] | None":
        """With its number, and the point on its axes."""
        if self.page is None or not self.pointable:
            return None
        point = (position - QPointF(self.place.topLeft())) * (self.page.width / self.place.width())
        for number, plot in enumerate(self.page.plots, 1):
            area = plot.area
            if area.left <= point.x() <= area.right and area.top <= point.y() <= area.bottom:
                return number, plot, *plot.frame.value_at(point.x() - area.left, point.y() - area.top)
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.CrossCursor if self._plot_at(event.position()) else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (found := self._plot_at(event.position())):
            number, plot, x, y = found
            self.pointed.emit(plot.panel, number, float(x), float(y))

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor(THEME.colours["border"]))
        if self.image.isNull():
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
            return
        place = self.place
        ratio = self.devicePixelRatioF()
        fitted = self.image.scaled(
            place.size() * ratio, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        fitted.setDevicePixelRatio(ratio)
        painter.fillRect(place, QColor("white"))
        painter.fillRect(place, QBrush(QColor("#d5dae3"), Qt.BrushStyle.DiagCrossPattern))  # seen where it is clear
        painter.drawImage(place.topLeft(), fitted)
