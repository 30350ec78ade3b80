"""Icons are drawn without their font being installed anywhere, and text always has a font with letters."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QFontDatabase

from engine.running.catalogue import analysis_named, analysis_names
from gui.theme import icons
from gui.theme.glyphs import font_files, outline
from scripts.bundling import lettering

MAIN = Path(__file__).parents[2] / "main.py"


def test_an_icon_is_drawn_in_the_middle_with_no_font_installed(app, monkeypatch):
    monkeypatch.setattr(icons._Glyph, "shown", True)
    picture = icons.icon("plus").pixmap(48, 48).toImage()
    inked = [(x, y) for x in range(48) for y in range(48) if picture.pixelColor(x, y).alpha() > 128]
    for places in zip(*inked, strict=True):  # the arms span 14 of the set's 24 units, at seven eighths of the size
        assert (min(places), max(places)) == (pytest.approx(12, abs=1), pytest.approx(35, abs=1))
    assert (14, 14) not in inked
    assert not [family for family in QFontDatabase.families() if "Material Design" in family]
    assert "qtawesome" not in sys.modules


def test_every_analysis_has_an_icon(app):
    assert not [name for name in analysis_names() if outline(analysis_named(name).icon).isEmpty()]


@pytest.mark.skipif(sys.platform != "linux", reason="it chooses the fonts through fontconfig")
@pytest.mark.parametrize(("icon_font", "legible"), [(False, True), (True, False)])
def test_a_screenshot_has_letters_with_no_fonts_and_the_trial_notices_an_icon_font(tmp_path, icon_font, legible):
    if icon_font:
        (tmp_path / "icons.ttf").write_bytes(font_files().font.read_bytes())
    (tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    only_these = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    for command in lettering.commands(tmp_path):
        subprocess.run([sys.executable, MAIN, *command], env=only_these, check=True)
    assert lettering.has_letters(tmp_path) == legible
