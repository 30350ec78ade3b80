import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from engine.contract.recipe import Recipe
from tests.gui.driver import CONTROL, LEFT
from tests.gui.tables import choose


def uniform_rate(**changes):
    return Recipe("rate", "Rate", **changes)


def test_the_window_opens_on_a_worked_example(user):
    assert user.window.windowTitle().endswith("Priorwise")
    assert user.headline == "The sign-up rate is about 28%, very likely between 21% and 35%."
    assert "worth about 40 visitors" in user.texts()
    assert {"Prior", "Likelihood", "Posterior"} <= {mark.label for mark in user.page.figure.panels[0].marks}


def test_dragging_the_prior_then_adding_an_observation_undoes_in_two_steps(user):
    start = user.belief().mean
    user.drag("high", 80)
    dragged, stated = user.belief(), user.recipe.priors["rate"]
    assert stated["low"] == 0.1 and stated["high"] > 0.33
    assert user.named("High end of the range").text() == f"{stated['high'] * 100:g}%"
    assert stats.beta(dragged.a - 37, dragged.b - 83).interval(0.9) == pytest.approx((0.1, stated["high"]))
    user.click("Sign-up")
    assert (user.belief().a, user.belief().b) == pytest.approx((dragged.a + 1, dragged.b))
    user.undo()
    assert user.belief().mean == dragged.mean
    user.undo()
    assert user.belief().mean == start
    assert not user.button("Undo").isEnabled()
    user.click("Redo")
    assert user.belief().mean == dragged.mean


@pytest.mark.parametrize(("handle", "pixels"), [("low", 600), ("low", -600), ("high", -600), ("high", 3000)])
def test_a_handle_cannot_be_dragged_into_an_impossible_prior(user, handle, pixels):
    user.drag(handle, pixels)
    assert 0 < user.recipe.priors["rate"]["low"] < user.recipe.priors["rate"]["high"] < 1
    assert user.finding()


def test_the_slider_moves_the_range_in_one_undo_step(user):
    slider = user.named("Range of the prior")
    start = slider.handle("high").toPoint()
    QTest.mousePress(slider, LEFT, pos=start)
    for step in (10, 20, 30):
        QTest.mouseMove(slider, start + QPoint(step, 0))
    QTest.mouseRelease(slider, LEFT, pos=start + QPoint(30, 0))
    assert user.recipe.priors["rate"]["high"] > 0.33
    user.undo()
    assert user.recipe.priors["rate"] == {"low": 0.1, "high": 0.3, "sure": 0.9}


def test_the_forms_of_the_prior_stay_in_step(user):
    user.click("Distribution")
    user.type("Distribution", "Beta(4, 16)")
    assert user.belief().mean == pytest.approx(41 / 140)
    user.click("A guess")
    assert (user.named("Your guess").text(), user.named("Weight of the guess").text()) == ("20%", "20")
    user.type("Weight of the guess", "50")
    assert user.belief().mean == pytest.approx(47 / 170)
    user.click("A range")
    shown = [float(user.named(f"{end} end of the range").text()[:-1]) / 100 for end in ("Low", "High")]
    assert shown == pytest.approx(stats.beta(10, 40).interval(0.9), abs=0.001)
    assert "It averages 20%, and is worth about 50 visitors" in user.texts()


@pytest.mark.parametrize(
    ("field", "wrong", "words", "right"),
    [
        ("Total sign-ups", "130", "only 120 visitors", "13"),
        ("Total sign-ups", "3x", "3x", "3"),
        ("Total visitors", "-5", "whole number", "50"),
        ("Low end of the range", "45", "45% to 30%", "15"),
        ("How sure you are", "100", "below 100%", "80"),
        ("Ranges cover", "abc", "abc", "90"),
        ("Target", "250", "0% to 100%", "30"),
    ],
)
def test_an_impossible_value_is_explained_kept_and_can_be_corrected(user, field, wrong, words, right):
    typed = user.type(field, wrong)
    assert words in user.error()
    assert typed.text() == wrong
    assert user.dimmed and user.window.results.finding is None
    user.type(field, right)
    assert user.finding() and not user.dimmed
    assert typed.property("look") != "wrong"


def test_undo_works_from_inside_a_field_and_takes_back_all_its_typing(user):
    field = user.type("Total visitors", "2500")
    user.undo()
    assert field.text() == "120"
    assert "37 sign-ups out of 120 visitors" in user.finding().detail


def test_keys_add_observations_one_by_one_but_type_in_a_field(open_window):
    user = open_window(uniform_rate())
    user.click("One by one")
    user.button("Success").setFocus()
    for key in (Qt.Key.Key_Y, Qt.Key.Key_Y, Qt.Key.Key_N, Qt.Key.Key_1):
        user.press(key)
    assert user.belief().mean == pytest.approx(4 / 6)
    assert "So far: Yes, Yes, No, Yes." in user.texts()
    user.click("Remove last")
    user.type("Outcome", "yawn")
    assert user.belief().mean == pytest.approx(3 / 5)
    assert user.headline.startswith("The yawn rate") and "2 yawns out of 3 trials" in user.texts()


def test_separate_entries_are_never_overwritten_by_typing_a_total(open_window):
    user = open_window(uniform_rate())
    user.click("One by one")
    for text in ("Success", "No success", "Success"):
        user.click(text)
    user.click("Totals")
    assert user.named("Total trials").isReadOnly() and user.named("Total trials").text() == "3"
    user.click("Merge to edit")
    user.type("Total trials", "8")
    assert user.belief().mean == pytest.approx(3 / 10)


def test_a_pasted_list_asks_which_label_counts(open_window):
    user = open_window(uniform_rate())
    QApplication.clipboard().setText("H T H H")
    user.click("One by one")
    user.click("Paste a list…")
    assert not user.button("Add").isEnabled()
    choose(user, "Which label counts", "H (3)")
    assert "Read 4 observations: Yes, No, Yes, Yes." in user.texts()
    user.click("Add")
    assert user.belief().mean == pytest.approx(4 / 6)


def test_counts_are_typed_one_by_one(open_window):
    user = open_window(Recipe("counts", "Counts", priors={"rate": "Gamma(2, 1)"}))
    user.click("One by one")
    for count in ("3", "2.5", "5"):
        user.type("Next observation", count)
        user.press(Qt.Key.Key_Return)
        assert ("2.5" in user.texts()) == (count == "2.5")
    assert user.belief().mean == pytest.approx(10 / 3)


def test_the_question_can_be_dragged_and_turned_round(user):
    user.drag("threshold", 60)
    target, belief = user.recipe.options["threshold"], user.belief()
    truth = stats.beta(belief.a, belief.b)
    assert target > 0.27 and user.finding().key_figures[1].value == f"{truth.sf(target):.0%}"
    user.choose("Above, below or between", "below")
    assert user.finding().key_figures[1].value == f"{truth.cdf(target):.0%}"
    user.choose("Above, below or between", "between")
    user.finding()
    user.drag("upper", -20)
    upper = user.recipe.options["upper_threshold"]
    assert user.finding().named_values()["p_between"] == pytest.approx(truth.cdf(upper) - truth.cdf(target))


def test_hovering_reads_out_the_chances_on_either_side(user):
    items, belief = user.plot.panels[0, 0], user.belief()
    x = round(items.area.left() + items.frame.x(0.3))
    QTest.mouseMove(user.plot.viewport(), QPoint(x - 5, 90))
    QTest.mouseMove(user.plot.viewport(), QPoint(x, 100))
    value, _ = items.frame.value_at(x - items.area.left(), 0)
    assert user.plot.readout.isVisible()
    assert f"Chance below: {stats.beta(belief.a, belief.b).cdf(value):.0%}" in user.plot.readout.text()


def test_analyses_are_renamed_duplicated_and_deleted_with_undo(user):
    def names():
        return [recipe.name for recipe in user.window.workspace.document.recipes]

    first = names()
    user.press(Qt.Key.Key_F2)
    QTest.keyClicks(QApplication.focusWidget(), "<b>A</b>")
    user.press(Qt.Key.Key_Return)
    user.until(lambda: names()[0] == "<b>A</b>")
    user.press(Qt.Key.Key_D, CONTROL)
    user.click("Sign-up")
    assert names()[-1] == "<b>A</b> 2" and "38 sign-ups" in user.finding().detail
    user.select("<b>A</b>")
    assert "37 sign-ups" in user.finding().detail
    while user.recipe:
        user.click("Delete")
    assert "Text messages: 74 rows" in user.texts()  # its table outlasts an analysis
    user.click("Delete")
    assert "No analysis is open" in user.texts()
    while user.button("Undo").isEnabled():
        user.click("Undo")
    assert names() == first and user.finding()
