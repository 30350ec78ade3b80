from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from engine.project.examples import example_names
from engine.running.catalogue import analysis_named, analysis_names
from gui.window.gallery import Gallery


def opened(user):
    user.click("New analysis")
    (gallery,) = user.visible(Gallery)
    gallery.activateWindow()
    user.until(gallery.isActiveWindow)
    return gallery


def tiles(user, gallery):
    return [each.accessibleName() for each in user.visible(QPushButton, gallery) if each.accessibleDescription()]


def test_six_questions_come_first_and_more_shows_every_analysis(user):
    gallery = opened(user)
    assert len(tiles(user, gallery)) == 6
    if len(analysis_names()) > 6:
        user.click("More questions")
    assert sorted(tiles(user, gallery)) == sorted(analysis_named(name).question for name in analysis_names())
    assert not gallery.grab().isNull()
    user.click("Which explanation is right?")
    assert user.recipe.analysis == "hypotheses" and not user.visible(Gallery)


def test_more_moves_the_focus_to_the_rarer_questions(user, monkeypatch):
    monkeypatch.setattr("engine.project.examples._COMMON", ("rate", "counts"))
    gallery = opened(user)
    user.click("More questions")
    shown = tiles(user, gallery)
    assert len(shown) == len(analysis_names()) and QApplication.focusWidget().accessibleName() == shown[2]


def test_every_example_is_offered(user):
    gallery = opened(user)
    user.click("Examples")
    assert len(tiles(user, gallery)) == len(example_names())
    user.click("Letter pairs")
    assert "“t” comes “h”" in user.finding().headline


def test_the_keyboard_alone_chooses_a_question(user):
    shown = tiles(user, opened(user))
    user.press(Qt.Key.Key_Down)
    user.press(Qt.Key.Key_Right)
    assert QApplication.focusWidget().accessibleName() == shown[4]
    user.press(Qt.Key.Key_Return)
    assert analysis_named(user.recipe.analysis).question == shown[4]


def test_escape_adds_nothing(user):
    before = user.window.workspace.document
    opened(user)
    user.press(Qt.Key.Key_Escape)
    assert user.window.workspace.document is before and not user.visible(Gallery)
