"""The light and dark looks, and the size of text."""

from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

import resources
from engine.figures.marks import MarkRole
from engine.figures.palette import DARK, LIGHT, Palette

ZOOMS = (80, 90, 100, 110, 125, 150, 175, 200)  # per cent of the desktop's size of text
_SIZES = {"large": 1.55, "lesser": 1.35, "medium": 1.3, "title": 1.05, "small": 0.92}
_ICON = 16  # pixels, on a button
_SURFACES = {
    "light": {
        "side": "#f1f3f7",
        "panel": "#f8f9fc",
        "border": "#e1e5ed",
        "field": "#cdd3df",
        "chosen": "#dbe8fa",
        "hover": "#eaeef5",
        "on_accent": "#ffffff",
        "disabled": "#9aa3b5",
        "warning": "#fff6e0",
        "warning_border": "#ecc877",
        "caution": "#8a5a00",
        "wrong": "#fdecec",
        "good": "#13795b",
    },
    "dark": {
        "side": "#10131a",
        "panel": "#13171f",
        "border": "#2a3040",
        "field": "#434c60",
        "chosen": "#203653",
        "hover": "#232938",
        "on_accent": "#0c1320",
        "disabled": "#667087",
        "warning": "#332a14",
        "warning_border": "#7a6326",
        "caution": "#f0c060",
        "wrong": "#3d2024",
        "good": "#5fd0a5",
    },
}


def _name_of(scheme: Qt.ColorScheme) -> str:
    return "dark" if scheme == Qt.ColorScheme.Dark else "light"


class _Theme(QObject):
    changed = Signal()
    zoomed = Signal()  # follows `changed`, for what was measured in the old size of text

    def __init__(self) -> None:
        super().__init__()
        self.name = "light"
        self.chosen: str | None = None  # None follows the system
        self.zoom = 100

    @property
    def palette(self) -> Palette:
        return DARK if self.name == "dark" else LIGHT

    @property
    def colours(self) -> dict[str, str]:
        figure = self.palette
        shared = {"paper": figure.paper, "ink": figure.ink, "muted": figure.muted, "data": figure.roles[MarkRole.DATA]}
        return (
            _SURFACES[self.name]
            | shared
            | {"accent": figure.roles[MarkRole.POSTERIOR], "alert": figure.roles[MarkRole.ALERT]}
        )

    def apply(self, name: str | None = None) -> None:
        """With no name, follows the system."""
        self.chosen = name
        self.name = name or _name_of(QApplication.styleHints().colorScheme())
        self._restyle()

    def follow_system(self, scheme: Qt.ColorScheme) -> None:
        if self.chosen is None and self.name != _name_of(scheme):
            self.name = _name_of(scheme)
            self._restyle()

    def set_zoom(self, zoom: int) -> None:
        if zoom == self.zoom:
            return
        font = QApplication.font()
        font.setPointSizeF(round(font.pointSizeF() * zoom / self.zoom, 4))
        self.zoom = zoom
        QApplication.setFont(font)
        self._restyle()
        self.zoomed.emit()

    def _restyle(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        folder = Path(resources.__file__).parent
        app.setPalette(self._qt_palette())
        sheet = Template((folder / "style.qss").read_text(encoding="utf-8"))
        size = app.font().pointSizeF()
        sizes = {name: f"{size * times:.1f}pt" for name, times in _SIZES.items()}
        sizes["icon"] = f"{round(_ICON * self.zoom / 100)}px"
        app.setStyleSheet(sheet.substitute(self.colours | sizes, folder=folder.as_posix()))
        self.changed.emit()

    def _qt_palette(self) -> QPalette:
        colours, role = self.colours, QPalette.ColorRole
        palette = QPalette(QColor(colours["hover"]), QColor(colours["paper"]))
        for name, roles in {
            "paper": (role.Window, role.Base, role.ToolTipBase, role.Button),
            "panel": (role.AlternateBase,),
            "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
            "muted": (role.PlaceholderText,),
            "accent": (role.Highlight, role.Link, role.Accent),
            "on_accent": (role.HighlightedText,),
        }.items():
            for each in roles:
                palette.setColor(each, QColor(colours[name]))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours["disabled"]))
        return palette


THEME = _Theme()


def set_look(widget: QWidget, look: str) -> None:
    """Gives a widget one of the looks that the style sheet defines."""
    if (widget.property("look") or "") != look:
        widget.setProperty("look", look)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
