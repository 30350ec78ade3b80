import numpy as np
import pytest
from PySide6.QtGui import QImage

from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Segments
from gui.plots.figure_view import FigureView


@pytest.mark.parametrize("scale", [1, 2])
def test_a_line_looks_as_thick_at_any_scale_of_the_screen(app, scale):
    view, axis = FigureView(), Axis(0, 1, hidden=True)
    view.resize(200, 100)
    view.show()
    line = Segments("line", *np.array([[0.0], [0.5], [1.0], [0.5]]), width=4)
    view.show_figure(Figure([Panel(axis, axis, [line])], "A line"), {})
    picture = QImage(view.size() * scale, QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(scale)
    view.viewport().render(picture)
    view.hide()
    view.deleteLater()
    inked = sum(picture.pixelColor(100 * scale, y).lightness() < 187 for y in range(picture.height()))
    assert inked == pytest.approx(4 * scale, abs=1)
