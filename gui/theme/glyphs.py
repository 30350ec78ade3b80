"""The outlines of the Material Design icons.

They come from one font of QtAwesome's, which is never imported: on Windows that installs all its fonts for the user.
Nor is the font added to Qt's list, so no text can ever be drawn in it.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPainterPath, QRawFont, QTransform

_DRAWN_AT = 512  # pixels


class FontFiles(NamedTuple):
    font: Path
    names: Path  # JSON, with each icon's code point in hexadecimal


def font_files() -> FontFiles:
    package = find_spec("qtawesome")
    assert package and package.submodule_search_locations
    folder = Path(next(iter(package.submodule_search_locations)), "fonts")
    return FontFiles(*(next(folder.glob(f"materialdesignicons6-*.{ending}")) for ending in ("ttf", "json")))


@cache
def _code_points() -> dict[str, str]:
    code_points: dict[str, str] = json.loads(font_files().names.read_bytes())
    return code_points


@cache
def _font() -> QRawFont:
    return QRawFont(font_files().font.read_bytes(), _DRAWN_AT, QFont.HintingPreference.PreferNoHinting)


@cache
def outline(name: str) -> QPainterPath:
    """In a square of side 1 about the origin."""
    font = _font()
    path = font.pathForGlyph(font.glyphIndexesForString(chr(int(_code_points()[name], 16)))[0])
    path.translate(-_DRAWN_AT / 2, (font.ascent() - font.descent()) / 2)
    path.setFillRule(Qt.FillRule.WindingFill)
    return QTransform.fromScale(1 / _DRAWN_AT, 1 / _DRAWN_AT).map(path)
