"""The log, the history, the prior's tools and the offers, worked by mouse and keys."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from engine.project.examples import example, starter
from tests.gui.driver import LEFT


def click_cell(user, row, column, tick=False):
    table = user.named("Evidence log")
    index = table.model().index(row, column)
    table.scrollTo(index)
    box = table.visualRect(index)
    QTest.mouseClick(table.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()) if tick else box.center())
    return table


def type_cell(table, text):
    QTest.keyClicks(table, text[0])
    field = table.indexWidget(table.currentIndex())
    QTest.keyClicks(field, text[1:])
    QTest.keyClick(field, Qt.Key.Key_Return)
    QApplication.processEvents()


@pytest.fixture
def shop(open_window):
    user = open_window(example("conversion-rate"))
    user.finding()
    user.tab("History")
    return user


def test_a_batch_is_switched_off_edited_and_removed(shop):
    click_cell(shop, 3, 0, tick=True)
    assert "75 purchases out of 2,170 visits" in shop.finding().detail
    type_cell(click_cell(shop, 0, 3), "12")
    assert "78 purchases out of 2,170 visits" in shop.finding().detail
    click_cell(shop, 1, 2)
    shop.click("Remove")
    assert "61 purchases out of 1,715 visits" in shop.finding().detail
    for _ in range(3):
        shop.undo()
    assert "106 purchases out of 2,790 visits" in shop.finding().detail


def test_a_wrong_cell_stays_in_the_log_to_be_corrected(shop):
    table = click_cell(shop, 1, 3)
    type_cell(table, "900")
    assert "Row 2 has 900 purchases" in shop.error()
    assert table.currentIndex().data() == "900"
    type_cell(table, "18")
    assert "107 purchases" in shop.finding().detail


def test_the_scrubber_replays_the_curve(shop):
    slider = shop.named("Replay")
    QTest.keyClick(slider, Qt.Key.Key_Home)
    shop.until(lambda: shop.page.caption.startswith("Before the data"))
    for _ in range(2):
        QTest.keyClick(slider, Qt.Key.Key_Right)
    shop.until(lambda: shop.page.caption.startswith("After Week 2, 9 Mar 2026"))
    assert shop.mark("earlier 1", panel=1)
    shop.click("Overlay earlier beliefs")
    shop.until(lambda: not any(mark.key.startswith("earlier") for mark in shop.page.figure.panels[1].marks))


def test_a_dated_batch_is_added_to_a_total(user):
    user.click("Batch…")
    table = user.named("Evidence log")
    type_cell(table, "5")
    type_cell(click_cell(user, 1, 4), "30")
    user.click("Done")
    assert "42 sign-ups out of 150 visitors" in user.finding().detail
    assert user.recipe.table.column("date").cell(1)


def test_a_shape_is_picked_and_a_middle_value_given(user):
    user.click("Shape…")
    QTest.keyClicks(user.named("Shapes"), "Log")
    user.click("Use this shape")
    user.refocus()
    assert user.recipe.priors["rate"] == {"low": 0.1, "high": 0.3, "sure": 0.9, "family": "LogNormal"}
    user.type("Middle of the range", "25")
    assert user.finding() and "Another shape may fit better" in user.texts()
    user.drag("high", 40)
    assert user.recipe.priors["rate"]["middle"] > 0.25 and "LogNormal(" in user.texts()


def test_the_posterior_starts_the_next_analysis(user):
    before = user.belief()
    user.click("Use this posterior as the prior")
    assert user.recipe.name == "Trial sign-ups, continued" and user.belief().mean == pytest.approx(before.mean)
    assert 'Carried over from "Trial sign-ups".' in user.texts()
    user.click("Sign-up")
    assert user.belief().a == pytest.approx(before.a + 1)


def test_a_conflict_offers_a_wider_prior(user):
    user.type("Total sign-ups", "110")
    assert user.finding().warnings
    user.click("Loosen the prior")
    assert not user.finding().warnings and user.belief().mean == pytest.approx(111 / 122, abs=1e-4)


def test_the_prediction_and_the_evidence_take_their_own_values(user):
    user.tab("Prediction")
    user.type("Predict for this many further visitors", "10")
    assert user.belief("future").mean == pytest.approx(10 * user.belief().mean)
    user.tab("Evidence")
    user.type("Test whether the rate is exactly", "40")
    assert "log_bf10" in user.finding().named_values() and "exactly 40%" in user.page.caption


def test_waits_are_typed_as_over_or_still_waiting(open_window):
    user = open_window(starter("waiting"))
    for time, action in (("10", "Add"), ("30", "Add as still waiting"), ("20", "Add")):
        user.type("Next observation", time)
        user.click(action)
    assert user.finding().data == "2 events in 60 days of waiting"
    assert "So far: 10, 30+, 20." in user.texts()


def test_one_measurement_needs_the_spread_to_be_stated(open_window):
    user = open_window(starter("measurement"))
    user.type("Next observation", "12.5")
    user.press(Qt.Key.Key_Return)
    assert "nothing about the spread" in user.error()
    user.choose("What is known of the spread", "Known to be")
    user.type("Known spread", "2")
    assert user.belief("mean").eti(0.9) == pytest.approx(stats.norm(12.5, 2).interval(0.9))
    user.choose("What is known of the spread", "In a range")
    user.type("Low end of the range (spread)", "1")
    user.type("High end of the range (spread)", "4")
    assert user.belief("sd").eti(0.9) == pytest.approx((1, 4), rel=1e-3)


def test_a_batch_typed_with_a_thousands_mark_counts_and_a_mistake_shows_in_the_log_dialog(open_window):
    user = open_window(starter("rate"))
    user.finding()
    user.click("Batch…")
    dialog = QApplication.activeModalWidget()
    table = dialog.editor.table
    type_cell(table, "19")
    user.until(lambda: "19 successes but only 0 trials" in user.texts(dialog))
    QTest.keyClick(table, Qt.Key.Key_Right)
    type_cell(table, "1,050")
    assert user.belief().mean == pytest.approx(20 / 1052)
    assert "but only" not in user.texts(dialog)
    dialog.accept()


def test_three_weeks_pasted_from_a_spreadsheet_become_dated_batches(open_window):
    user = open_window(starter("rate"))
    user.finding()
    user.click("Batch…")
    rows = ["Week of\tOrders\tVisits", "2026-03-02\t12\t400", "2026-03-09\t29\t1,050", "2026-03-16\t30\t900"]
    QApplication.clipboard().setText("\n".join(rows))
    user.click("Paste rows")
    user.click("Done")
    user.refocus()
    assert user.recipe.table.rows == 3 and user.finding().data == "71 successes out of 2,350 trials"
    assert user.tab("History").caption.startswith("By 16 Mar 2026")


def test_a_refused_prior_is_not_described_as_an_earlier_one(open_window):
    user = open_window(example("ten-coin-tosses"))
    user.finding()
    assert "worth about 4 tosses" in user.texts()
    user.type("Distribution", "Beta(2, -1)")
    assert user.error() and "worth about" not in user.texts()


def test_another_analysis_shows_its_cards_from_the_top(open_window):
    user = open_window(example("conversion-rate"))
    user.window.resize(1280, 600)
    bar = user.window.cards.verticalScrollBar()
    user.until(bar.maximum)
    bar.setValue(bar.maximum())
    user.window.workspace.edit(example("support-tickets"))
    user.finding()
    assert bar.value() == 0


def test_digits_typed_outside_a_field_leave_the_totals_alone(open_window):
    user = open_window(example("sign-ups"))
    before = user.belief().mean
    user.click("A guess")
    for key in (Qt.Key.Key_1, Qt.Key.Key_0):
        user.press(key)
    assert user.belief().mean == before
    user.click("Sign-up")
    user.press(Qt.Key.Key_N)
    assert "38 sign-ups out of 122 visitors" in user.finding().detail
