import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.inputs.observations import Layout, ObservationsInput
from engine.inputs.role import Role
from engine.project.document import Document
from engine.project.examples import example
from engine.tables.reading import read_table
from engine.wording.numbers import PLAIN, WHOLE
from gui.editors.table_use import TableUse
from gui.widgets.fields import NumberField
from tests.gui.tables import tick


@pytest.fixture
def visits(tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text("plan,bought,seats\nfree,yes,1\npro,no,3\npro,yes,2\nteam,,6\nfree,yes,1\n")
    return read_table(path)


def open_with(open_window, recipe, table):
    user = open_window(recipe)
    workspace = user.window.workspace
    workspace.record(Document(workspace.document.recipes, (table,)))
    user.click("From a table")
    user.choose("Table", "visits.csv")
    return user


def test_a_yes_no_column_is_suggested_and_a_missing_cell_is_reported(open_window, visits):
    user = open_with(open_window, Recipe("rate", "Rate"), visits)
    assert user.belief().mean == pytest.approx(4 / 6)
    assert "Left out 1 row" in user.texts() and "4 rows used, 1 skipped" in user.texts()


def test_a_column_of_other_labels_asks_which_one_counts(open_window, visits):
    user = open_with(open_window, Recipe("rate", "Rate"), visits)
    user.choose("Outcome", "plan")
    assert user.candidates() == ["free", "pro", "team"]
    user.answer("pro")
    assert user.belief().mean == pytest.approx(3 / 7)
    assert "“free” and “team”" in user.finding().detail


def test_counts_come_from_a_column(open_window, visits):
    user = open_with(
        open_window,
        Recipe("counts", "Counts", priors={"rate": "Gamma(1, 1)"}, options={"assumptions": "textbook"}),
        visits,
    )
    assert user.belief().mean == pytest.approx(14 / 6)


def test_hand_entries_are_still_there_after_using_a_table(open_window, visits):
    user = open_with(open_window, example("sign-ups"), visits)
    assert "3 sign-ups out of 4" in user.finding().detail
    user.click("Totals")
    assert "37 sign-ups out of 120" in user.finding().detail


def test_several_labels_can_count_as_successes(open_window, visits):
    user = open_with(open_window, Recipe("rate", "Rate"), visits)
    user.choose("Outcome", "plan")
    tick(user, "Count when it is", "pro", "team")
    assert user.belief().mean == pytest.approx(4 / 7)


def test_a_role_takes_several_columns_by_mouse_and_by_keyboard(open_window, visits):
    given = ObservationsInput(
        layouts=[Layout("", [Role("predictors", "Predictors", ("number", "text"), several=True)])]
    )
    user = open_window(given.attach(Recipe("rate", "Rate"), visits))
    picker = TableUse(user.window.workspace, given, user.window.cards)
    picker.setParent(user.window)
    user.window.workspace.changed.connect(picker.refresh)
    picker.refresh()
    picker.show()
    tick(user, "Predictors", "plan", "seats")
    assert user.recipe.columns == {"predictors": ["plan", "seats"]}
    QTest.keyClick(box := user.named("Predictors"), Qt.Key.Key_Space)
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return):
        QTest.keyClick(box.ticks, key)
    assert [column.name for column in Roles.of(user.recipe).columns("predictors")] == ["bought", "seats"]


@pytest.mark.parametrize(
    ("unit", "typed", "value", "shown"),
    [
        (WHOLE, "1,200", 1200, "1,200"),
        (WHOLE, "1.200", 1200, "1,200"),
        (PLAIN, "2,5", 2.5, "2.5"),
        (PLAIN, "1,200", 1200, "1200"),
    ],
)
def test_a_field_takes_either_decimal_mark_and_shows_what_it_read(app, qtbot, unit, typed, value, shown):
    field, values = NumberField("Number", unit), []
    qtbot.addWidget(field)
    field.edited.connect(lambda read, _: (values.append(read), field.show_value(read)))
    QTest.keyClicks(field, typed)
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert (values[-1], field.text()) == (value, shown)
