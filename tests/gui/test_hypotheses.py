import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.project.examples import example, starter
from tests.gui.cells import type_cells
from tests.gui.driver import LEFT

GRID = "Table with a row for each hypothesis"


def chance(user, name):
    return user.finding().named_values()[f"posterior[{name}]"]


def test_building_a_problem_by_hand(open_window):
    user = open_window(starter("hypotheses"))
    type_cells(user.named(GRID), 0, 0, "fire", "2", "90", "hoax", "98", "5")
    assert chance(user, "fire") == pytest.approx(1.8 / 6.7)
    user.click("Add evidence")
    user.choose("Whether evidence 1 was seen", "Absent")
    user.type("Name of evidence 2", "thick smoke")
    user.finding()
    type_cells(user.named(GRID), 0, 3, "90")
    type_cells(user.named(GRID), 1, 3, "1")
    assert chance(user, "fire") == pytest.approx(0.18 / (0.18 + 4.9 * 0.99))
    assert user.recipe.options == {"absent": ["thick smoke"]}
    user.click("Remove thick smoke")
    assert chance(user, "fire") == pytest.approx(1.8 / 6.7) and not user.recipe.options


def test_a_half_entered_hypothesis_is_pointed_out_until_it_is_whole(open_window):
    user = open_window(starter("hypotheses"))
    type_cells(user.named(GRID), 2, 0, "neither", "2")
    assert '"neither") has nothing for "clue"' in user.error() and user.named(GRID).cells.is_wrong(2, 2)
    type_cells(user.named(GRID), 2, 2, "45")
    assert chance(user, "neither") == pytest.approx(0.45)
    user.click("Remove hypothesis")
    assert user.finding().rows_used == 2


def test_evidence_cannot_take_a_name_that_is_in_use(open_window):
    user = open_window(starter("hypotheses"))
    user.type("Name of evidence 1", "prior")
    assert 'already a column "prior"' in user.texts()
    assert chance(user, "it is so") == pytest.approx(8 / 11)


def test_the_rates_of_a_test_can_be_typed_and_slid_and_a_drag_undoes_in_one_step(open_window):
    user = open_window(example("rare-disease"))
    user.finding()
    assert "Of 100,000 people, expect 10,017" in user.tab("Test").caption
    user.type("Base rate", "")
    user.error()
    user.type("Base rate", "0.5")
    before = chance(user, "sick")
    assert before == pytest.approx(0.005 * 0.95 / (0.005 * 0.95 + 0.995 * 0.1))
    slider = user.named("False positive rate slider")
    start = QPoint(round(slider.width() * (slider.value() + 100) / 200), slider.height() // 2)
    QTest.mousePress(slider, LEFT, pos=start)
    for step in (10, 20, 30):
        QTest.mouseMove(slider, start - QPoint(step, 0))
        user.finding()
    QTest.mouseRelease(slider, LEFT, pos=start - QPoint(30, 0))
    assert chance(user, "sick") > 3 * before
    user.undo()
    assert chance(user, "sick") == before
    QTest.keyClick(slider, Qt.Key.Key_Right)
    assert chance(user, "sick") < before


def test_what_if_says_how_good_the_test_must_be(open_window):
    user = open_window(example("rare-disease"))
    user.finding()
    user.tab("What if")
    user.type("Chance to reach", "50")
    user.finding()
    assert "at most 0.019%" in user.page.caption  # 0.95 / 4999
    user.drag("rate", -150)
    assert chance(user, "sick") > 0.01
    user.type("Chance to reach", "150")
    user.until(lambda: "below 100%" in user.texts())
