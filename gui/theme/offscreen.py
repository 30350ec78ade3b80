"""Fonts for a window that is drawn with no display, where no desktop gives Qt any."""

import os
import sys
from pathlib import Path

from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

_ALIASES = {"Sans Serif", "Serif", "Monospace"}  # Linux lists them even if it has no fonts
_TEXT_FAMILIES = ("Segoe UI", "Arial", "Liberation Sans", "DejaVu Sans")
_CODE_FAMILIES = ("Consolas", "Courier New", "Liberation Mono", "DejaVu Sans Mono")


def go_offscreen() -> None:
    """Call it before the application is made."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "win32":
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))


def supply_fonts(app: QApplication) -> None:
    """Qt asks for "Sans Serif" and "monospace", which only Linux knows. Elsewhere it would take any font at all."""
    bare = _ALIASES.issuperset(QFontDatabase.families())
    if bare:
        _add_matplotlibs_fonts()
    if bare or sys.platform == "win32":
        installed = QFontDatabase.families()
        text = [family for family in _TEXT_FAMILIES if family in installed]
        app.setFont(QFont(text, app.font().pointSize()))
        QFont.insertSubstitutions("monospace", list(_CODE_FAMILIES))


def _add_matplotlibs_fonts() -> None:
    import matplotlib

    for name in ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"):
        QFontDatabase.addApplicationFont(str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")))
