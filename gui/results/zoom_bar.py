"""Buttons that show the latest stretch of a plot over time, or all of it."""

import math
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.figures.axis import Axis
from engine.figures.zoom import Zoom, presets
from gui.plots.zooming import Zooming
from gui.widgets.basics import button, row, tip

_TIP = "On the plot, scroll or press + and − to zoom. Drag it, or press ← and →, to move along."
_MOST = 3


class ZoomBar(QWidget):
    def __init__(self, zooming: Zooming) -> None:
        super().__init__()
        self._zooming = zooming
        self._zooms: list[Zoom] = []
        self._buttons = [button("", partial(self._choose, at), look="range") for at in range(_MOST)]
        for each in self._buttons:
            each.setCheckable(True)
        self.setToolTip(tip(_TIP))
        self.setLayout(row(*self._buttons, spacing=2))

    def _choose(self, at: int) -> None:
        self._zooming.show(self._zooms[at])

    def show_axis(self, axis: Axis | None) -> None:
        """With nothing to offer but All, it shows only while the plot is zoomed."""
        offered = presets(axis) if axis else {}
        self.setVisible(axis is not None and (len(offered) > 1 or axis.whole is not None))
        self._zooms = list(offered.values())
        for at, each in enumerate(self._buttons):
            each.setVisible(at < len(offered))
        for each, (name, zoom) in zip(self._buttons, offered.items(), strict=False):
            assert axis is not None
            width, back = Zoom.of(axis)
            each.setText(name)
            each.setChecked(math.isclose(zoom.width, width) and math.isclose(width + back, width, rel_tol=1e-6))
