"""The app's icon, in each desktop's format."""

from io import BytesIO
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import resources

DRAWING = Path(resources.__file__).parent / "icon.svg"
_SIDE = 1024


def icon_as(kind: str) -> bytes:
    """The kind is ICO or ICNS, each of which holds all the usual sizes."""
    canvas = QImage(_SIDE, _SIDE, QImage.Format.Format_RGBA8888)
    canvas.fill(Qt.GlobalColor.transparent)
    with QPainter(canvas) as painter:
        QSvgRenderer(str(DRAWING)).render(painter)
    file = BytesIO()
    Image.frombytes("RGBA", (_SIDE, _SIDE), bytes(canvas.constBits())).save(file, kind)
    return file.getvalue()
