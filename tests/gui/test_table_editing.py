import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.contract.recipe import Recipe
from engine.project.project_file import read_project, write_project
from gui.tables.column_dialog import ColumnDialog
from tests.gui.driver import CONTROL
from tests.gui.tables import (
    choose,
    click_cell,
    confirm,
    focus,
    import_file,
    pick_from_cell_menu,
    preview,
    table_page,
    tick,
    type_in_cell,
)

ORDERS = "shop,orders\nNorth,3\nSouth,10\nNorth,5\n"


@pytest.fixture
def user(open_window):
    """With a Gamma(1, 1) prior, the mean is (1 + the sum of the counts) / (1 + the rows)."""
    return open_window(Recipe("counts", "Counts", priors={"rate": "Gamma(1, 1)"}, options={"assumptions": "textbook"}))


@pytest.fixture
def view(user, tmp_path):
    import_file(user, tmp_path / "orders.csv", ORDERS)
    user.click("Show table")
    return table_page(user).view


def cells(user):
    return user.recipe.data.to_columns()


def test_typing_moves_the_belief_and_each_cell_undoes_in_one_step(user, view):
    click_cell(view, 2, 1)
    type_in_cell(view, "16")
    type_in_cell(view, "20")  # in the empty row at the end
    assert user.belief().mean == pytest.approx(50 / 5)
    user.undo()
    assert user.belief().mean == pytest.approx(30 / 4)
    user.undo()
    assert user.belief().mean == pytest.approx(19 / 4) and not user.recipe.data.edited


def test_a_block_is_copied_and_pasted_past_the_end(user, view):
    click_cell(view, 0, 0)
    click_cell(view, 1, 1, Qt.KeyboardModifier.ShiftModifier)
    user.press(Qt.Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == "North\t3\nSouth\t10\n"
    click_cell(view, 3, 0)
    user.press(Qt.Key.Key_V, CONTROL)
    assert cells(user)["orders"] == ["3", "10", "5", "3", "10"]
    click_cell(view, 1, 1)
    user.press(Qt.Key.Key_Delete)
    assert user.finding().rows_skipped == 1


def test_rows_and_columns_are_sorted_added_and_deleted(user, view):
    click_cell(view, 0, 1)
    pick_from_cell_menu(user, view, "Sort falling by this column")
    assert cells(user) == {"shop": ["South", "North", "North"], "orders": ["10", "5", "3"]}
    for command in ("Delete rows", "Insert rows above", "Insert column left"):
        pick_from_cell_menu(user, view, command)
    assert cells(user) == {"shop": ["", "North", "North"], "Column 2": ["", "", ""], "orders": ["", "5", "3"]}
    pick_from_cell_menu(user, view, "Delete columns")
    assert list(cells(user)) == ["shop", "orders"]


def test_a_table_can_be_emptied_and_pasted_into_again(user, view):
    user.press(Qt.Key.Key_A, CONTROL)
    pick_from_cell_menu(user, view, "Delete columns")
    assert cells(user) == {}
    focus(user, view.window())
    QApplication.clipboard().setText("4\n7\n")
    user.press(Qt.Key.Key_V, CONTROL)
    assert cells(user) == {"Column 1": ["4", "7"]}


def test_a_renamed_column_keeps_its_role(user, view):
    click_cell(view, 0, 1)
    pick_from_cell_menu(user, view, "Name, unit and order…")
    (dialog,) = user.visible(ColumnDialog)
    focus(user, dialog)
    QTest.keyClicks(dialog.focusWidget(), "sales")
    QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    assert list(cells(user)) == ["shop", "sales"] and user.belief().mean == pytest.approx(19 / 4)


def test_how_a_table_is_read_can_be_changed_after_import(user, view):
    user.click("How it is read…")
    preview(user)
    user.type("Codes for missing", "10")
    confirm(user, "Apply")
    assert user.belief().mean == pytest.approx(9 / 3)


def test_a_typo_is_pointed_out_at_its_cell_even_behind_a_filter(user, tmp_path):
    import_file(user, tmp_path / "orders.csv", "shop,orders\nSouth,2\nSouth,4\nNorth,3\nNorth,1O\n")
    user.click("Filter rows")
    tick(user, "Value of filter 1", "North")
    assert 'Row 5 of "orders" holds "1O"' in user.error()
    user.click("Show that cell")
    view = table_page(user).view
    assert view.place == (3, 1) and view.cells.is_wrong(3, 1) and not view.cells.is_wrong(2, 1)
    type_in_cell(view, "10")
    assert user.belief().mean == pytest.approx(14 / 3)


def test_show_next_goes_through_the_cells_that_do_not_fit(user, tmp_path):
    import_file(user, tmp_path / "orders.csv", "a,orders\n1,2\n2,x\n3,3\n?,4\n5,5\n")
    user.press(Qt.Key.Key_T, CONTROL)
    window = table_page(user)
    assert "2 cells do not fit" in user.texts(window)
    places = [user.click("Show next") or window.view.place for _ in range(3)]
    assert places == [(1, 1), (3, 0), (1, 1)]


def test_two_analyses_filter_one_table_and_both_follow_an_edit(user, tmp_path):
    import_file(user, tmp_path / "orders.csv", ORDERS)
    user.click("Filter rows")
    tick(user, "Value of filter 1", "North")
    assert "the 2 of 3 rows where shop is North" in user.finding().detail
    user.press(Qt.Key.Key_D, CONTROL)
    choose(user, "Column of filter 1", "orders")
    user.type("Value of filter 1", "4,5")
    assert user.belief().mean == pytest.approx(16 / 3)
    user.click("Show table")
    click_cell(view := table_page(user).view, 2, 1)
    type_in_cell(view, "8")
    assert user.belief().mean == pytest.approx(19 / 3)
    user.select("Counts")
    assert user.belief().mean == pytest.approx(12 / 3)
    user.click("Remove filter 1")
    assert user.belief().mean == pytest.approx(22 / 4)


def test_events_are_counted_by_day_with_zeros_and_by_week_with_its_share(user, tmp_path):
    import_file(user, tmp_path / "tickets.csv", "opened,topic\n2026-02-02,a\n2026-02-02,b\n2026-02-11,a\n")
    user.click("Count by date or group")
    assert user.belief().mean == pytest.approx(4 / 11)
    choose(user, "Period", "Week")
    assert user.belief().mean == pytest.approx(4 / (1 + 10 / 7))
    assert "counted by week" in user.finding().detail


def test_a_yes_no_column_is_summed_by_group_into_successes_and_trials(open_window, tmp_path):
    user = open_window(Recipe("rate", "Rate"))
    import_file(user, tmp_path / "visits.csv", "plan,bought\nfree,yes\nfree,no\npro,yes\npro,yes\n")
    user.click("Count by date or group")
    tick(user, "Columns to add up", "bought")
    assert user.recipe.columns == {"successes": "bought", "trials": "count"}
    assert user.belief().mean == pytest.approx(4 / 6)


def test_a_rate_per_day_stays_per_day_when_rows_are_counted_by_week(open_window, tmp_path):
    user = open_window(
        Recipe(
            "counts",
            "Counts",
            priors={"rate": "Gamma(1, 1)"},
            options={"assumptions": "textbook"},
            words={"unit": "day"},
        )
    )
    import_file(user, tmp_path / "tickets.csv", "opened\n2026-02-02\n2026-02-02\n2026-02-11\n")
    user.click("Count by date or group")
    choose(user, "Period", "Week")
    assert user.belief().mean == pytest.approx(4 / 11)


def test_one_pasted_cell_fills_the_selection(user, view):
    QApplication.clipboard().setText("7\r\n")
    click_cell(view, 0, 1)
    click_cell(view, 1, 1, Qt.KeyboardModifier.ShiftModifier)
    user.press(Qt.Key.Key_V, CONTROL)
    assert cells(user)["orders"] == ["7", "7", "5"]


def test_saving_from_the_table_includes_the_cell_being_typed(user, view, tmp_path):
    saving, path = user.window.saving, tmp_path / "a.priorwise"
    saving.origin = write_project(user.window.workspace.project, path)
    click_cell(view, 1, 1)
    QTest.keyClicks(view, "8")
    assert QApplication.focusWidget().accessibleName() == "orders.csv: orders, row 3"
    user.press(Qt.Key.Key_S, CONTROL)
    user.until(lambda: not saving.modified)
    assert read_project(path).document.tables[0].to_columns()["orders"] == ["3", "8", "5"]


def test_a_long_sort_runs_in_the_background_and_never_undoes_a_later_edit(user, view, monkeypatch):
    monkeypatch.setattr("gui.tables.cell_commands._QUICK_ROWS", 0)
    commands = table_page(user).commands
    click_cell(view, 0, 1)
    commands.sort()
    view.cells.typed.emit(0, 1, "12")
    user.until(lambda: not commands.sorting.busy)
    assert cells(user)["orders"] == ["12", "10", "5"]
    pick_from_cell_menu(user, view, "Sort rising by this column")
    user.until(lambda: not commands.sorting.busy)
    assert cells(user)["orders"] == ["5", "10", "12"]
