"""The pages of a report, one above another."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from gui.theme.theme import THEME

_GAP = 12  # pixels around a page
_DIMMED = 0.45


class PageStack(QAbstractScrollArea):
    """Pages are kept as PNG files, and only those in view are unpacked."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: Sequence[bytes] = ()
        self.message = ""
        self.stale = False
        self._shape = QSize(1, 1)
        self._fits_width = False
        self._picture = lru_cache(maxsize=6)(self._scaled)
        self.setAccessibleName("Preview of the pages")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumSize(360, 300)
        self.verticalScrollBar().setSingleStep(40)

    def show_pages(self, pages: Sequence[bytes], message: str = "") -> None:
        """The `message` is shown where there are no pages."""
        self.pages = pages
        self.message = message
        self.stale = False
        self._picture.cache_clear()
        if pages:
            self._shape = QImage.fromData(pages[0]).size()
        self._lay_out()

    def dim(self) -> None:
        """Until the next pages come."""
        self.stale = True
        self.viewport().update()

    def fit_width(self, wide: bool) -> None:
        bar = self.verticalScrollBar()
        page = bar.value() / self._pitch()
        self._fits_width = wide
        self._lay_out()
        bar.setValue(round(page * self._pitch()))

    def _page_size(self) -> QSize:
        room = self.viewport().size() - QSize(2 * _GAP, 2 * _GAP)
        if self._fits_width:
            room.setHeight(10 * room.width())
        return self._shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)

    def _pitch(self) -> int:
        return self._page_size().height() + _GAP

    def _lay_out(self) -> None:
        height = self.viewport().height()
        bar = self.verticalScrollBar()
        bar.setRange(0, max(len(self.pages) * self._pitch() + _GAP - height, 0))
        bar.setPageStep(min(self._pitch(), height))
        self.viewport().update()

    def _scaled(self, at: int, width: int, ratio: float) -> QImage:
        image = QImage.fromData(self.pages[at])
        image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self.viewport())
        view = self.viewport().rect()
        painter.fillRect(view, QColor(THEME.colours["border"]))
        if not self.pages:
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(view.adjusted(40, 0, -40, 0), flags, self.message)
        painter.setOpacity(_DIMMED if self.stale else 1)
        size = self._page_size()
        for at in range(len(self.pages)):
            top = _GAP + at * self._pitch() - self.verticalScrollBar().value()
            place = QRect((view.width() - size.width()) // 2, top, size.width(), size.height())
            if place.intersects(view):
                painter.drawImage(place.topLeft(), self._picture(at, size.width(), self.devicePixelRatioF()))
