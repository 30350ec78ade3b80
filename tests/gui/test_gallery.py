import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QScrollArea

from engine.contract.topics import Topic
from engine.project import listings
from engine.project.examples import example_names
from engine.project.listings import card_of, indexed_cards
from engine.running.catalogue import analysis_named, analysis_names
from gui.theme.theme import THEME
from gui.window.gallery import Gallery
from gui.window.shelf import Tile
from tests.gui.blemishes import blemishes

Key = Qt.Key


def opened(user):
    user.click("New analysis")
    (gallery,) = user.visible(Gallery)
    gallery.activateWindow()
    user.until(gallery.isActiveWindow)
    return gallery


def titles(user):
    return [tile.accessibleName() for tile in user.visible(Tile)]


def focused():
    return QApplication.focusWidget().accessibleName() or QApplication.focusWidget().text()


def write(text):
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)
    QApplication.processEvents()


def in_view(user, tile):
    (area,) = user.visible(QScrollArea, tile.window())
    return area.viewport().rect().contains(QRect(tile.mapTo(area.viewport(), QPoint()), tile.size()))


@pytest.fixture(params=["light", "dark"])
def theme(request, app):
    THEME.apply(request.param)
    yield
    THEME.apply("light")


def test_every_question_is_in_view_under_its_theme(theme, user):
    gallery = opened(user)
    assert gallery.width() <= 1280 and gallery.height() <= 690
    headings = {label.text(): label for label in user.visible(QLabel, gallery)}
    for analysis in map(analysis_named, analysis_names()):
        tile, heading = user.button(analysis.question), headings[analysis.topic]
        assert in_view(user, tile)
        assert tile.mapTo(gallery, QPoint()).x() == pytest.approx(heading.mapTo(gallery, QPoint()).x(), abs=10)
    assert blemishes(gallery) == []
    user.click("Which explanation is right?")
    assert user.recipe.analysis == "hypotheses" and not user.visible(Gallery)


def test_every_example_has_its_own_line_and_picture_in_the_colours_of_the_theme(theme, user):
    gallery = opened(user)
    user.click("Examples")
    tiles = user.visible(Tile)
    pictures = set()
    for tile in tiles:
        image = tile.grab(QRect(6, 6, tile.width() - 12, 60)).toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)
        drawn = (pixels != QColor(THEME.palette.paper).toTuple()).any(axis=1).mean()
        assert 0.01 < drawn < 0.9, tile.accessibleName()
        pictures.add(pixels.tobytes())
    assert len(pictures) == len({tile.accessibleDescription() for tile in tiles}) == len(example_names())
    assert blemishes(gallery) == []
    user.click("Letter pairs")
    assert user.recipe.name == "Letter pairs"


def test_typing_narrows_the_questions_and_enter_opens_the_best(user):
    gallery = opened(user)
    write("anova")
    assert titles(user) == ["Which is best?", "What drives an outcome?"]
    assert "two-way ANOVA" in user.texts(gallery) and "Enter opens: Which is best?" in user.texts(gallery)
    assert blemishes(gallery) == []
    user.press(Key.Key_Return)
    assert user.recipe.analysis == "compare"


def test_the_search_carries_over_to_the_examples(user):
    opened(user)
    write("meta-analysis")
    user.click("Examples")
    assert titles(user) == ["Pilot sites"]
    user.press(Key.Key_Return)
    assert user.recipe.name == "Pilot sites"


def test_a_search_that_finds_nothing_says_so_and_opens_nothing(user):
    before = user.window.workspace.document
    gallery = opened(user)
    write("zzz")
    user.press(Key.Key_Down)
    user.press(Key.Key_Return)
    assert titles(user) == [] and "Nothing goes by that name" in user.texts(gallery)
    user.type("Search", "")
    assert len(titles(user)) == len(analysis_names())
    user.press(Key.Key_Escape)
    assert user.window.workspace.document is before and not user.visible(Gallery)


def test_the_arrows_move_among_the_cards_and_back_to_the_search(user):
    opened(user)
    for key, reached in [
        (Key.Key_Down, "How often does it happen?"),
        (Key.Key_Left, "How often does it happen?"),
        (Key.Key_Right, "Which is best?"),
        (Key.Key_Up, "Search"),
        (Key.Key_Down, "How often does it happen?"),
        (Key.Key_Right, "Which is best?"),
        (Key.Key_Down, "Should we ship it?"),
    ]:
        user.press(key)
        assert focused() == reached
    user.press(Key.Key_Return)
    assert user.recipe.analysis == "experiment"


def test_typing_on_a_card_searches_and_the_arrows_skip_what_is_hidden(user):
    opened(user)
    user.press(Key.Key_Down)
    write("anova")
    user.press(Key.Key_Down)
    user.press(Key.Key_Right)
    user.press(Key.Key_Space)
    assert user.recipe.analysis == "regression"


def test_tab_reaches_every_example_and_brings_it_into_view(user):
    opened(user)
    user.press(Key.Key_Tab)
    user.press(Key.Key_Right)
    assert focused() == "Examples"
    user.press(Key.Key_Space)
    reached = []
    while focused() != "Cancel" and len(reached) < 100:
        user.press(Key.Key_Tab)
        reached.append(QApplication.focusWidget())
        assert not isinstance(reached[-1], Tile) or in_view(user, reached[-1])
    topics = [each.listing.topic for each in reached if isinstance(each, Tile)]
    assert len(topics) == len(example_names()) and topics == sorted(topics, key=list(Topic).index)
    user.press(Key.Key_Return)
    assert not user.visible(Gallery)


def test_at_twice_the_size_of_text_no_word_of_a_question_is_cut(user):
    THEME.set_zoom(200)
    try:
        opened(user)
        for label in (label for tile in user.visible(Tile) for label in user.visible(QLabel, tile)):
            assert max(map(label.fontMetrics().horizontalAdvance, label.text().split())) <= label.width()
    finally:
        THEME.set_zoom(100)


def test_the_index_of_questions_says_what_the_analyses_do():
    assert indexed_cards() == {name: card_of(name) for name in indexed_cards()}, "Run scripts/questions.py"


def test_listing_the_questions_and_examples_imports_no_analysis(monkeypatch):
    imported = []
    monkeypatch.setattr(listings, "analysis_named", lambda name: imported.append(name) or analysis_named(name))
    assert len(listings.questions()) == len(analysis_names()) and listings.examples()
    assert not imported, "Run scripts/questions.py"
