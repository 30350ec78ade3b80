import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAction, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from engine.project.examples import starter
from engine.running.catalogue import analysis_named, analysis_names
from gui.learning.help_window import HelpWindow
from gui.learning.strip import Welcome
from gui.window.tour import Tour
from tests.gui.driver import LEFT
from tests.gui.tables import confirm, focus

ROOT = Path(__file__).parents[2]

# Starts as a user does. Prints whether the welcome was loaded ahead of the first plot, and whether it then came.
START = """
import os, sys
import engine.mcmc.compiling, gui.app, main
engine.mcmc.compiling.start_compiling = lambda: None
gui.app._BRIEF_SECONDS = 60  # however busy the machine, the file is read before the window shows
after = gui.app._after_first_plot

def watched(window, file):
    early = "gui.learning.strip" in sys.modules or not window.pane.page.figure_view.panels
    after(window, file)
    print(early, window.above_panes.count(), flush=True)
    os._exit(0)

gui.app._after_first_plot = watched
main.main(sys.argv[1:])
"""


@pytest.fixture
def newcomer(user):
    user.window.guidance.welcome()
    user.until(lambda: user.visible(Welcome))
    return user


def take_tour(user):
    next(each for each in user.window.findChildren(QAction) if each.text() == "Take the tour").trigger()
    user.until(lambda: user.visible(Tour))


def rings(user, part):
    (tour,) = user.visible(Tour)
    area = QRect(part.mapTo(user.window, QPoint()), part.size())
    return tour.ring.isVisible() and tour.ring.geometry().contains(area)


def help_window(user):
    (window,) = user.visible(HelpWindow)
    focus(user, window)
    return window


def test_the_welcome_follows_the_first_plot_once_and_only_without_a_file():
    def start(*words):
        done = subprocess.run([sys.executable, "-c", START, *words], cwd=ROOT, capture_output=True, timeout=120)
        return done.stdout.decode().split()

    assert start("resources/examples/die.toml") == ["False", "0"]
    assert start() == ["False", "1"]
    assert start() == ["False", "0"]


def test_the_example_works_under_the_welcome_which_can_be_skipped(newcomer):
    newcomer.type("Total sign-ups", "60")
    assert newcomer.belief().mean == pytest.approx((7.72 + 60) / (7.72 + 32.7 + 120), abs=0.001)
    newcomer.click("Skip")
    assert not newcomer.visible(Welcome)


def test_the_welcome_opens_the_gallery_and_leaves_once_a_question_is_chosen(newcomer):
    newcomer.click("Start from a question")
    newcomer.click("Cancel")
    newcomer.click("Start from a question")
    newcomer.click("What is the true average?")
    assert newcomer.recipe.analysis == "measurement"
    assert not newcomer.visible(Welcome)


def test_my_data_do_not_inherit_the_prior_of_the_example(newcomer, tmp_path, monkeypatch):
    (path := tmp_path / "parts.csv").write_text("successes,trials\n3,10\n4,30\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    example = newcomer.recipe
    newcomer.click("Open my data")
    confirm(newcomer)
    assert newcomer.belief().mean == pytest.approx(8 / 42)
    assert newcomer.window.workspace.document.find(example.id) is example
    assert not newcomer.visible(Welcome)


def test_the_tour_rings_each_part_by_keyboard_and_edits_nothing(newcomer):
    window, before = newcomer.window, newcomer.window.workspace.document
    newcomer.click("Take the tour")
    assert not newcomer.visible(Welcome)
    parts = [newcomer.button("A range"), newcomer.button("Totals"), window.pane.finding_view, newcomer.plot]
    for part in [*parts, newcomer.button("Copy figure"), newcomer.button("Import data")]:
        newcomer.until(lambda part=part: rings(newcomer, part))
        newcomer.press(Qt.Key.Key_Return)
    assert not newcomer.visible(Tour)
    assert window.workspace.document is before


def test_the_tour_goes_back_and_outlasts_a_change_of_analysis(user):
    take_tour(user)
    user.click("Next")
    user.click("Back")
    user.select(user.window.workspace.document.recipes[1].name)
    user.until(lambda: rings(user, user.button("A range")))
    user.click("Skip the tour")
    assert not user.visible(Tour)


def test_the_tour_leaves_out_what_is_not_there_and_ends_on_escape(open_window):
    user = open_window(starter("rate"))
    user.click("Delete")
    take_tour(user)
    assert "1 of 2: Put it in your report" in user.texts()
    user.press(Qt.Key.Key_Escape)
    assert not user.visible(Tour)


def test_f1_opens_the_page_of_every_analysis_and_none_scrolls_sideways(user):
    for name in analysis_names():
        user.window.workspace.edit(starter(name))
        user.press(Qt.Key.Key_F1)
        text = help_window(user).text
        assert text.toPlainText().strip().startswith(f"{analysis_named(name).title}\nWhen to use it")
        assert text.horizontalScrollBar().maximum() == 0, name
        user.press(Qt.Key.Key_Escape)
        user.refocus()


def test_the_help_on_a_custom_model_leads_to_the_model_language(open_window):
    user = open_window(starter("custom"))
    user.press(Qt.Key.Key_F1)
    text = help_window(user).text
    assert text.find("The model language")
    text.moveCursor(QTextCursor.MoveOperation.Left)
    QTest.mouseClick(text.viewport(), LEFT, pos=text.cursorRect().center() + QPoint(15, 0))
    assert "NegativeBinomial(mean, shape)" in text.toPlainText()
    assert text.horizontalScrollBar().maximum() == 0


def test_the_button_opens_the_basics_with_nothing_open_and_links_lead_on(open_window):
    user = open_window(starter("rate"))
    user.click("Delete")
    user.click("Help")
    window = help_window(user)
    assert window.contents.currentItem().text() == "The basics"
    first, second = (window.contents.visualItemRect(window.contents.item(at)) for at in range(2))
    assert second.top() - first.top() > 1.5 * window.fontMetrics().height()
    assert window.text.find("Custom model")
    window.text.moveCursor(QTextCursor.MoveOperation.Left)
    QTest.mouseClick(window.text.viewport(), LEFT, pos=window.text.cursorRect().center() + QPoint(15, 0))
    assert window.contents.currentItem().text() == "Custom model"
    assert "Watch it sample" in window.text.toPlainText()
