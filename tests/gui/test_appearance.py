"""Text zoom, the presenting view and the theme."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.project.examples import example
from engine.project.folders import own_folder
from gui.session.remembered import remembered_theme, remembered_zoom
from gui.theme.theme import THEME
from tests.gui.blemishes import blemishes
from tests.gui.driver import CONTROL, LEFT

Key = Qt.Key
LOW = "Low end of the range"


def from_view_menu(user, text):
    bar = user.window.menuBar()
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(user.window.commands.menus["View"].menuAction()).center())
    user.pick_from_menu(text)


def present(user):
    user.press(Key.Key_P, CONTROL | Qt.KeyboardModifier.ShiftModifier)


def enlarge(user, steps):
    for _ in range(steps):
        user.press(Key.Key_Equal, CONTROL)
    user.qtbot.wait(10)


def sizes(user):
    """Of text in a field and in the headline, and of the room that a plot keeps for the words beneath it."""
    fonts = (user.named(LOW).font(), user.window.pane.finding_view.headline.font())
    panel = user.plot.panels[0, 0]
    return [*(font.pointSizeF() for font in fonts), user.plot.height() - panel.area.bottom()]


def test_the_keys_zoom_fields_headline_and_plot_and_the_size_is_remembered(user):
    user.window.resize(1900, 1060)
    user.qtbot.wait(10)
    usual = sizes(user)
    enlarge(user, 3)
    assert sizes(user) == pytest.approx([1.5 * size for size in usual], rel=0.15)
    assert remembered_zoom() == 150 and blemishes(user.window) == []
    user.press(Key.Key_Minus, CONTROL)
    assert remembered_zoom() == 125
    from_view_menu(user, "Usual text size")
    assert sizes(user) == pytest.approx(usual, abs=0.01) and remembered_zoom() == 100


def test_a_damaged_size_in_the_settings_is_the_usual_one(user):
    own_folder().mkdir(parents=True, exist_ok=True)
    (own_folder() / "settings.ini").write_text("[General]\nzoom=7000\n")
    assert remembered_zoom() == 100


def test_zooming_keeps_the_focus_and_a_wrong_entry_with_its_message(user):
    user.type(LOW, "lots")
    message = user.error()
    enlarge(user, 1)
    assert user.error() == message != ""
    assert QApplication.focusWidget() is user.named(LOW) and user.named(LOW).text() == "lots"


def test_the_largest_text_scrolls_the_finding_and_leaves_the_window_its_size(open_window):
    user = open_window(example("checkout-test"))  # its finding is too long to fit in any font
    user.finding()
    enlarge(user, 7)
    assert THEME.zoom == 200 and user.window.size().toTuple() == (1280, 720)
    assert user.window.pane.scrolling.verticalScrollBar().maximum() > 0
    assert user.plot.height() >= 8 * user.plot.fontMetrics().height()
    user.click("Open as model")
    assert user.recipe.analysis == "custom"


def test_in_a_table_the_zoom_keys_zoom_and_leave_the_rows_alone(open_window):
    user = open_window(example("one-click-checkout"))
    user.click("Show table")
    view, table = user.window.stage.table_page.view, user.window.workspace.table
    view.setFocus()
    height = view.rowHeight(0)
    user.press(Key.Key_Minus, CONTROL)
    enlarge(user, 3)
    assert view.rowHeight(0) > height and user.window.workspace.table is table
    user.press(Key.Key_Minus, CONTROL | Qt.KeyboardModifier.AltModifier)
    assert user.window.workspace.table.rows == table.rows - 1


def test_presenting_folds_the_inputs_away_and_escape_brings_them_back(user):
    window, panes = user.window, user.window.splitter.sizes()
    present(user)
    assert not any(part.isVisible() for part in (window.cards, window.sidebar, window.commands.toolbar))
    user.until(lambda: user.plot.width() > 1200)
    assert blemishes(window) == []
    user.press(Key.Key_Right)
    user.until(lambda: window.results.reply.view == "History")
    user.press(Key.Key_Escape)
    assert window.cards.isVisible() and window.splitter.sizes() == panes


def test_presenting_goes_from_one_analysis_to_the_next(user):
    from_view_menu(user, "Present")
    user.click("Next")
    assert user.recipe.analysis == "counts" and "2 of 3" in user.texts()
    user.press(Key.Key_PageUp, Qt.KeyboardModifier.AltModifier)
    assert user.recipe.analysis == "rate"
    user.click("Show the inputs")
    assert user.window.cards.isVisible() and not user.window.presenting.action.isChecked()


def test_presenting_ends_for_a_new_analysis_or_a_table(open_window):
    user = open_window(example("one-click-checkout"), example("sign-ups"))
    present(user)
    user.press(Key.Key_T, CONTROL)
    assert user.window.workspace.table and user.window.sidebar.isVisible()
    user.select("Trial sign-ups")
    user.finding()
    present(user)
    user.click("Use this posterior as the prior")
    assert user.window.cards.isVisible()


def test_the_theme_follows_the_system_until_one_is_chosen(user):
    def is_dark_after(scheme):
        QApplication.styleHints().colorSchemeChanged.emit(scheme)  # with no desktop, nothing else can change it
        return {part.grab().toImage().pixelColor(1, 1).lightness() < 128 for part in (user.plot, user.window.sidebar)}

    try:
        from_view_menu(user, "Follow the system")
        assert is_dark_after(Qt.ColorScheme.Dark) == {True}
        assert is_dark_after(Qt.ColorScheme.Light) == {False}
        from_view_menu(user, "Light theme")
        assert is_dark_after(Qt.ColorScheme.Dark) == {False} and remembered_theme() == "light"
    finally:
        THEME.apply("light")


def test_a_window_closed_while_presenting_opens_with_its_inputs(open_window):
    first = open_window()
    first.window.resume()
    first.finding()
    panes = first.window.splitter.sizes()
    present(first)
    first.window.close()
    later = open_window()
    later.window.resume()
    later.finding()
    assert later.window.cards.isVisible() and later.window.splitter.sizes()[1] >= panes[1] - 10


def test_the_status_does_not_show_through_a_message_while_the_text_is_zoomed(user):
    user.finding()
    for _ in range(2):
        user.press(Qt.Key.Key_Plus, CONTROL)
        user.finding()
        assert user.window.statusBar().currentMessage() and not user.window.status.isVisible()
    user.window.statusBar().clearMessage()
    assert user.window.status.isVisible()
