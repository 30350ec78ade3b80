"""Follows docs/tutorial.md in the window, and holds every sentence that it quotes to what the window says."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from engine.project.opening import open_file
from tests.engine.reports.reading import squeezed, text_of
from tests.gui.driver import CONTROL
from tests.gui.tables import choose, confirm, preview
from tests.gui.test_exporting import idle, name_the_file, saved

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")
BOTH = CONTROL | Qt.KeyboardModifier.ShiftModifier


def state_the_prior(user):
    user.click("New analysis")
    user.click("How often does it happen?")
    user.refocus()
    user.type("Outcome", "order")
    user.type("Out of each", "visitor")
    user.type("Low end of the range", "2")
    user.type("High end of the range", "8")


def add_a_batch(user):
    user.click("Batch…")
    for key in ("2", "4", Qt.Key.Key_Tab, "5", "1", "0", Qt.Key.Key_Return):
        table = user.named("Evidence log")
        QTest.keyClick(table.indexWidget(table.currentIndex()) or table, key)
        QApplication.processEvents()
    user.click("Done")
    user.refocus()


def paste_two_pages(user):
    QApplication.clipboard().setText(re.search(r"```csv\n(.*?)```", TUTORIAL, re.DOTALL)[1])
    user.press(Qt.Key.Key_V, BOTH)
    preview(user)
    choose(user, "Use it in", "New analysis: Which is best?")
    confirm(user)


def test_the_tutorial_can_be_followed(user, tmp_path):
    state_the_prior(user)
    said, prior = [user.finding().headline], user.belief()
    assert prior.eti(0.9) == pytest.approx((0.02, 0.08), abs=1e-4)
    user.type("Total orders", "31")
    user.type("Total visitors", "520")
    user.type("Target", "4")
    said.append(user.finding().headline)
    assert user.finding().key_figures[-1].value == f"{stats.beta(5.8 + 31, 121 + 489).sf(0.04):.1%}" == "97.8%"
    add_a_batch(user)
    said.append(user.finding().headline)
    assert user.tab("History").figure
    assert "next 100 visitors" in user.tab("Prediction").caption
    assert "sceptic" in user.tab("Sensitivity").caption
    paste_two_pages(user)
    said.append(user.finding().headline)
    assert user.tab("Lift").figure
    user.press(Qt.Key.Key_F, BOTH)
    idle(user)
    assert said[-1] in QApplication.clipboard().text()
    QApplication.clipboard().clear()
    user.click("Save")
    name_the_file(user, tmp_path / "shop.priorwise")
    user.until(lambda: user.window.saved_status.text() == "All changes saved")
    assert open_file(tmp_path / "shop.priorwise", None)[0].document.recipes[-1].analysis == "compare"
    user.click("Report…")
    user.type("Title of the report", "The new page")
    user.click("Word")
    user.click("Save…")
    brief = text_of(saved(user, tmp_path / "pages.docx"), "docx")
    assert squeezed(said[-1]) in brief and squeezed("What to do") in brief
    assert said == re.findall(r"^ *> (.*)", TUTORIAL, re.MULTILINE)
