"""An experiment in the window: from a raw export to its crashes, and the editing of metrics."""

import pytest
from PySide6.QtCore import Qt

from engine.analyses.experiment.metrics import METRICS
from engine.project.examples import example, starter
from tests.experiments import checkout_export, write_export
from tests.gui.blemishes import blemishes
from tests.gui.tables import choose, confirm, drop, preview, tick


@pytest.fixture
def checkout(open_window):
    user = open_window(example("one-click-checkout"))
    user.finding()
    return user


def verdicts(user):
    """By the name of each block and then by variant, as the table on screen has them."""
    user.finding()
    found = {}
    sheet = user.window.pane.page.sheet_view.sheet
    for row, look in zip(sheet.rows, sheet.looks, strict=True):
        if not look.section:
            block = found.setdefault(row[0], {}) if look.leads else list(found.values())[-1]
            block[row[1]] = row[-1]
    return found


def test_a_raw_export_leads_to_the_crashes_on_android_in_five_actions(user, tmp_path):
    columns = checkout_export(seed=11, users=4500)
    headings = {"user": "user_id", "earlier spend": "pre_spend", "day": "session_start", "load time": "load_ms"}
    path = write_export(tmp_path / "events.csv", {headings.get(name, name): cells for name, cells in columns.items()})

    drop(user, path)  # 1
    preview(user)
    choose(user, "Use it in", "New analysis: Should we ship it?")  # 2
    confirm(user)  # 3
    assert user.candidates() == ["purchased", "revenue", "crashed", "load_ms"]
    user.answer("purchased")  # 4
    assert verdicts(user)["Crashes"] == {"One click": "Harm", "New checkout": "Not clear"}
    assert user.headline.startswith("Don’t ship One click: it lifts purchases by") and "raises crashes" in user.headline
    assert "For Android users, unlike the rest, One click raises crashes" in user.texts()
    user.tab("Segments")  # 5
    assert [name for name, arms in verdicts(user).items() if arms["One click"] == "Harm"] == ["Android"]


def test_headings_that_say_nothing_are_set_up_by_hand_within_fifteen_actions(open_window, tmp_path):
    columns = checkout_export(seed=11, users=4500)
    headings = {"user": "who", "variant": "bucket", "platform": "client", "purchased": "goal", "crashed": "died"}
    user = open_window(starter("experiment"))
    drop(user, write_export(tmp_path / "raw.csv", {new: columns[old] for old, new in headings.items()}))  # 1
    confirm(user)  # 2
    user.answer("bucket")  # 3
    user.answer("goal")  # 4
    assert verdicts(user)["Deaths"]["One click"] == "Higher" and "It also raises deaths by" in user.texts()
    user.choose("User", "who")  # 5
    user.choose("Role of Deaths", "Guardrail")  # 6
    user.finding()
    user.click("Higher is better")  # 7, of the goal
    user.finding()
    assert "This takes higher deaths to be better" in user.texts()
    user.click("Lower is better")  # 8
    tick(user, "Segments", "client")  # 9 to 11
    assert {"harm[died,One click]", "varies[died,One click,client]"} <= set(map(str, user.finding().claims))
    user.until(lambda: not blemishes(user.window))  # the finding takes a few turns of the loop to grow by a line


def test_a_control_that_no_label_shows_is_asked_for_and_a_column_with_a_role_is_no_metric(open_window, tmp_path):
    columns = {"variant": ["Red", "Blue"] * 1000, "Placed order?": ["Yes", "No", "No", "No"] * 500}
    user = open_window(starter("experiment"))
    drop(user, write_export(tmp_path / "raw.csv", {**columns, "points": [row % 7 for row in range(2000)]}))
    confirm(user)
    assert user.candidates() == ["Red", "Blue"] and user.asked == "Which variant is the control?"
    user.answer("Blue")
    user.answer("Placed order?")
    assert list(verdicts(user)) == ["Orders placed", "Points"]
    assert user.headline.startswith("Ship Red: it lifts orders placed by 50")
    tick(user, "Adjust for", "points")
    assert list(verdicts(user)) == ["Orders placed"]


def test_a_role_or_a_tolerance_changes_the_advice_and_can_be_undone(checkout):
    user = checkout
    user.choose("Role of Crashes", "Secondary")
    user.finding()
    assert user.headline.startswith("Ship One click") and "It also raises crashes" in user.texts()
    user.undo()
    user.click("Edit Crashes")
    user.type("Tolerance", "400")
    assert verdicts(user)["Crashes"]["One click"] == "Tolerable" and "within your tolerance" in user.texts()
    user.choose("Role of Revenue", "Primary")
    user.finding()
    assert "lifts revenue" in user.headline and user.named("Role of Purchases").currentText() == "Secondary"


def test_a_wrong_metric_is_opened_with_its_message_and_can_be_removed(open_window):
    user = open_window(METRICS.changed(example("one-click-checkout"), 1, "column", "takings"))
    assert 'no column "takings"' in user.error()
    assert user.named("Column").property("look") == "wrong"
    user.click("Remove this metric")
    assert list(verdicts(user)) == ["Purchases", "Crashes", "Load time"]


def test_an_added_metric_is_reached_by_tab_and_can_be_a_ratio(checkout):
    user = checkout
    user.click("Add metric")
    user.pick_from_menu("revenue")
    user.click("Edit Revenue (average)")
    user.choose("Divide by", "purchased")
    assert "Revenue per purchase" in verdicts(user)
    assert METRICS.read(user.recipe)[-1].measure == ("revenue", "sum", "purchased")
    user.named("Role of Load time").setFocus()
    user.press(Qt.Key.Key_Tab)
    assert user.window.focusWidget().accessibleName() == "Edit Revenue per purchase"


def test_a_wrong_split_withholds_the_advice(checkout):
    user = checkout
    user.type("Split", "2/1/1")
    user.tab("Health")
    assert user.headline.startswith("No advice") and "Failed" in [row[-1] for row in user.page.sheet.rows]
    assert blemishes(user.window) == []


def test_the_control_and_the_prior_can_be_changed(checkout):
    user = checkout
    user.choose("Control", "New checkout")
    plain = user.belief("lift[purchased,One click]").median
    assert set(verdicts(user)["Revenue"]) == {"Current", "One click"}
    user.click("Change… Before the data")
    user.type("Low end of the range (lift)", "-10")
    user.type("High end of the range (lift)", "10")
    assert 0 < user.belief("lift[purchased,One click]").median < 0.7 * plain


def test_a_new_experiment_says_how_long_it_would_take(open_window):
    user = open_window(starter("experiment"))
    units = user.finding().named_values()["units_needed"]
    user.type("New users a day", str(round(units / 9.5)))
    user.finding()
    assert user.headline == "It would take about 10 days to find a lift of 10%."
    user.choose("The metric is", "An amount")
    user.type("Lift worth finding", "0")
    assert "Enter a larger one" in user.error()
