import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.project.examples import example
from gui.theme.theme import THEME
from tests.gui.driver import CONTROL, LEFT

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def clipboard(app):
    QApplication.clipboard().clear()
    yield QApplication.clipboard()
    QApplication.clipboard().clear()


def copied(user, clipboard):
    user.until(lambda: not user.window.exports.jobs.busy)
    return clipboard.mimeData()


def test_the_copied_figure_is_sharp_and_white_whatever_the_window_looks_like(user, clipboard):
    user.click("Copy figure")
    first = bytes(copied(user, clipboard).data("image/png").data())
    image = clipboard.image()
    assert (image.width(), image.pixelColor(0, 0)) == (1950, QColor("white"))
    assert "Copied" in user.window.statusBar().currentMessage()
    clipboard.clear()
    try:
        THEME.apply("dark")
        user.window.resize(900, 600)
        user.press(Qt.Key.Key_C, CONTROL | SHIFT)
        assert bytes(copied(user, clipboard).data("image/png").data()) == first
    finally:
        THEME.apply("light")


def test_a_result_that_does_not_match_the_inputs_cannot_be_copied(user):
    user.window.workspace.edit(user.recipe.with_value("options", "interval", 7))
    assert not user.button("Copy figure").isEnabled()
    user.undo()
    user.finding()
    assert user.button("Copy figure").isEnabled()


def test_a_table_is_copied_as_cells_whole_or_in_part(open_window, clipboard):
    user = open_window(replace(example("sign-ups"), words={"outcome": "=1+1"}))
    user.finding()
    sheet = user.tab("Table").sheet
    user.click("Copy table")
    rows = [line.split("\t") for line in clipboard.text().splitlines()]
    assert rows[0] == [heading.text for heading in sheet.headings]
    assert rows[1] == ["'=1+1 rate", *sheet.rows[0][1:]]
    view = user.window.pane.page.sheet_view
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(0, 1)).center())
    view.setFocus()
    user.press(Qt.Key.Key_C, CONTROL)
    assert clipboard.text() == f"{sheet.rows[0][1]}\n"


def test_the_window_opens_without_the_libraries_that_print():
    program = (
        "import sys; from gui.app import *; application(); window = MainWindow(example_document())\n"
        "window.results.shut_down(); print(*{'matplotlib', 'typst', 'docx', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"


def test_the_finding_is_copied_as_rich_and_plain_text(user, clipboard):
    user.press(Qt.Key.Key_F, CONTROL | SHIFT)
    content = copied(user, clipboard)
    assert content.text().startswith(user.headline) and "data:image/png" in content.html()


@pytest.mark.parametrize("key", [Qt.Key.Key_C, Qt.Key.Key_F])
def test_a_copy_says_which_letters_had_no_font(open_window, clipboard, monkeypatch, key):
    monkeypatch.setattr(
        "engine.figures.printing.fonts.family_for", lambda letter: None if letter == "東" else "DejaVu Sans"
    )
    user = open_window(replace(example("sign-ups"), words={"outcome": "東"}))
    user.finding()
    user.press(key, CONTROL | SHIFT)
    assert copied(user, clipboard).formats()
    (box,) = user.visible(QMessageBox)
    assert "no font for 東," in box.text()
