"""From exports as they come to a finding, by steps made in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.project.examples import example
from engine.project.project_file import read_project
from engine.tables.settings import ColumnSettings
from tests.engine.tables.test_workbook import xlsx_parts, zipped
from tests.gui.blemishes import blemishes
from tests.gui.tables import (
    add_step,
    choose,
    click_cell,
    click_head,
    confirm,
    drop,
    finish_step,
    focus,
    import_file,
    import_table,
    pick_from_cell_menu,
    preview,
    step_dialog,
    table_page,
    tick,
    type_in_cell,
)
from tests.gui.test_exporting import name_the_file
from tests.gui.test_keyboard import tab_to

Key = Qt.Key
SALES = "shop,net sales,profit\nA,10,1\nB,20,5\nA,40,4\nC,50,25\n"
DAYS = [f"2026-01-{day:02},{day % 3}" for day in range(1, 21)]


@pytest.fixture
def user(open_window):
    return open_window(example("sign-ups"))


@pytest.fixture
def sales(user, tmp_path):
    return import_table(user, tmp_path / "sales.csv", SALES)


def result(user):
    return user.window.workspace.table.result.to_columns()


def numbers(user, name):
    return user.window.workspace.table.result.column(name).numbers().tolist()


def enter_formula(user, name, formula):
    user.type("Name of the computed column", name)
    field = user.type("Formula", formula)
    QTest.keyClick(field, Key.Key_Return)
    user.refocus()
    return table_page(user)


def test_from_a_row_for_each_visit_to_the_better_variant(user, tmp_path):
    random = np.random.default_rng(0)
    visits = [(who, "AB"[who % 2]) for who in range(400) for _ in range(random.integers(1, 5))]
    bought = [random.random() < {"A": 0.05, "B": 0.2}[variant] for _, variant in visits]
    lines = [f"u{who},{variant},{int(each)}" for (who, variant), each in zip(visits, bought, strict=True)]
    import_file(user, tmp_path / "events.csv", "\n".join(["user_id,variant,purchased", *lines]))
    assert 'but only 400 different "user_id"' in user.texts(table_page(user).side)
    user.click("One row for each user_id…")
    assert f"{len(visits):,} → 400 rows" in user.texts(dialog := step_dialog(user))
    assert [each for each in blemishes(dialog) if not each.startswith("has_raw_key")] == []  # user_id is the user's
    finish_step(user)
    click_head(user, "purchased")
    user.click("Does it differ by variant?")
    buyers = {who for (who, variant), each in zip(visits, bought, strict=True) if each and variant == "B"}
    assert user.belief("rate[B]").mean == pytest.approx(len(buyers) / 200, abs=0.005)
    assert user.finding().rows_used == 400
    assert "best[B]" in map(str, user.finding().claims)


def test_from_a_column_for_each_variant_to_a_comparison(user, tmp_path):
    old, new = np.random.default_rng(0).normal([[50], [60]], 4, (2, 30)).round(1)
    lines = [f"{first},{second}" for first, second in zip(old, new, strict=True)]
    import_file(user, tmp_path / "wide.csv", "\n".join(["control,treatment", *lines]))
    table_page(user)
    user.click("Stack control and treatment…")
    step_dialog(user)
    user.type("Call their cells", "score")
    finish_step(user)
    click_head(user, "score")
    user.click("Does it differ by group?")
    assert user.belief("mean[treatment]").median == pytest.approx(new.mean(), abs=0.2)
    assert "best[treatment]" in map(str, user.finding().claims)


def test_from_two_sheets_to_a_comparison_and_back_in_one_undo(user, tmp_path):
    orders = [["customer", "returned"], *([f"c{row}", "yes" if row % 10 in (0, 1, 3) else "no"] for row in range(100))]
    customers = [["customer", "plan"], *([f"c{row}", ("free", "pro")[row % 2]] for row in range(99, -1, -1))]
    (path := tmp_path / "shop.xlsx").write_bytes(zipped(xlsx_parts({"Orders": orders, "Customers": customers})))
    import_table(user, path)
    add_step(user, "Look up in another table…")
    user.click("Another sheet…")
    preview(user)
    user.click("Use this table")
    assert "100 of 100 rows found a match" in user.texts(step_dialog(user))
    finish_step(user)
    assert len(user.window.workspace.document.tables) == 2
    click_head(user, "returned")
    user.click("Does it differ by plan?")
    assert user.belief("rate[pro]").mean == pytest.approx(20 / 50, abs=0.01)
    user.undo()
    user.undo()
    (table,) = user.window.workspace.document.tables
    assert not table.steps


def test_from_two_dates_to_how_long_they_last(user, tmp_path):
    lines = [f"2026-01-{day:02},{f'2026-03-{day * 7 % 28 + 1:02}' if day % 3 else ''}" for day in range(1, 31)]
    import_table(user, tmp_path / "plans.csv", "\n".join(["start,end", *lines]))
    user.click("How long do they last?")
    assert user.finding().rows_used == 30
    assert user.finding().data == "30 rows, 20 of them with an end date" and user.tab("Retention").figure


def test_a_computed_number_is_shown_rounded_and_copied_whole(user, sales):
    enter_formula(user, "third", "profit / 3")
    click_cell(sales.view, 0, 3)
    assert sales.view.currentIndex().data() == "0.333"
    user.press(Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert float(QApplication.clipboard().text()) == 1 / 3


def test_the_formula_bar_completes_a_name_adds_a_column_and_changes_it(user, sales):
    user.type("Name of the computed column", "margin")
    field = user.type("Formula", "profit / ne")
    QTest.keyClick(QApplication.activePopupWidget(), Key.Key_Return)
    assert field.text() == "profit / `net sales`"
    user.refocus()
    QTest.keyClick(field, Key.Key_Return)
    table_page(user)
    assert numbers(user, "margin") == [0.1, 0.25, 0.1, 0.5]
    assert field.text() == "profit / `net sales`"
    enter_formula(user, "margin", "2 * profit")
    assert numbers(user, "margin") == [2, 10, 8, 50]
    assert len(user.window.workspace.table.steps) == 1
    user.undo()
    assert numbers(user, "margin")[0] == 0.1


def test_a_wrong_formula_is_explained_underlined_and_kept(user, sales):
    enter_formula(user, "margin", "1 + proft / 2")
    field = user.named("Formula")
    assert 'Did you mean "profit"?' in user.texts(sales)
    assert field.text()[field.fault.start : field.fault.end] == "proft"
    assert not user.window.workspace.table.steps
    user.press(Key.Key_Escape)
    assert field.text() == ""


def test_labels_are_merged_and_the_step_is_edited_and_removed(user, sales):
    add_step(user, "Rename or merge labels…")
    assert not user.button("Add step").isEnabled()
    user.type("New name for B", "A")
    assert step_dialog(user).view.cells.table.column("shop").cell(1) == "A"
    finish_step(user)
    user.click("Edit step 1")
    step_dialog(user)
    user.type("New name for C", "Other")
    finish_step(user, "Apply")
    assert result(user)["shop"] == ["A", "A", "A", "Other"]
    user.click("Remove step 1")
    assert result(user)["shop"] == ["A", "B", "A", "C"]
    user.undo()
    assert result(user)["shop"][3] == "Other"


def test_a_summary_is_chosen_for_each_column(user, sales):
    add_step(user, "One row for each…")
    tick(user, "One row for each", "shop")
    step_dialog(user)
    choose(user, "Summary of profit", "Largest")
    user.click("Leave out rows")
    finish_step(user)
    assert list(result(user)) == ["shop", "net sales", "profit"]
    assert (numbers(user, "net sales"), numbers(user, "profit")) == ([50, 20, 50], [4, 5, 25])


def test_a_step_is_added_by_keyboard_alone(user, sales):
    tab_to(user, "Add step")
    user.press(Key.Key_Space)
    for key in (Key.Key_Up, Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    step_dialog(user)
    user.press(Key.Key_Space)
    for key in (Key.Key_Home, Key.Key_Space, Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    step_dialog(user)
    user.press(Key.Key_Return)
    user.until(lambda: user.window.workspace.table.steps)
    assert numbers(user, "profit") == [5, 4, 25]


def test_a_step_that_fails_on_a_cell_leads_to_it_and_loses_nothing(user, sales):
    add_step(user, "Compute a column…")
    QTest.keyClicks(QApplication.focusWidget(), "twice")
    user.press(Key.Key_Tab)
    QTest.keyClicks(QApplication.focusWidget(), "2 * (profit)")
    finish_step(user)
    user.click("Read sales.csv")
    click_cell(sales.view, 2, 2)
    type_in_cell(sales.view, "4O")
    assert 'Step 1 of "sales.csv" (Add twice = 2 * (profit)): Row 4 of "profit" holds "4O"' in user.texts(sales)
    assert "It fails" in user.texts(sales.side)
    user.click("Show that cell")
    assert sales.view.place == (2, 2)
    type_in_cell(sales.view, "40")
    assert numbers(user, "twice") == [2, 10, 80, 50]


def test_an_analysis_leads_through_the_steps_to_the_source_of_a_wrong_cell(user, tmp_path):
    page = import_table(user, tmp_path / "a.csv", "shop,size\nA,1\nA,2\nB,3\nC,4x\nD,7\n")
    add_step(user, "Drop repeats…")
    tick(user, "The same in", "shop")
    finish_step(user)
    click_head(user, "size")
    user.click("What is its average?")
    assert '"4x"' in user.error()
    user.click("Show that cell")
    assert page.view.place == (3, 1)
    type_in_cell(page.view, "4")
    assert user.finding().rows_used == 4


def test_a_column_that_a_reload_lacks_stops_at_its_step(user, sales, tmp_path):
    enter_formula(user, "twice", "profit * 2")
    (tmp_path / "sales.csv").write_text(SALES.replace("profit", "gain"))
    user.click("Read again")
    user.until(lambda: 'There is no column "profit"' in user.texts(sales))
    assert sales.table.rows == 4
    user.click("Edit step 1")
    step_dialog(user)
    user.type("Formula of twice", "gain * 2")
    finish_step(user, "Apply")
    assert numbers(user, "twice") == [2, 10, 8, 50]


def test_the_steps_of_a_long_table_run_in_the_background(user, sales, monkeypatch):
    monkeypatch.setattr("gui.tables.page._QUICK_ROWS", 0)
    enter_formula(user, "twice", "profit * 2")
    assert sales.view.place[1] == 3
    user.select("Trial sign-ups")
    user.select_table("sales.csv")
    assert table_page(user).table.names[-1] == "twice"
    assert sales.side.isEnabled()


def test_a_column_gets_a_display_name_a_unit_and_an_order(user, sales):
    pick_from_cell_menu(user, sales.view, "Name, unit and order…")
    focus(user, dialog := QApplication.activeModalWidget())
    user.type("In findings, call it", "Branch")
    user.type("Unit or currency", "site")
    user.click("Down")
    assert blemishes(dialog) == []
    user.click("Apply")
    assert user.window.workspace.table.settings == {"shop": ColumnSettings("Branch", "site", ("B", "A", "C"))}
    assert sales.view.cells.heading(0) == "Branch (site)"


def days(user, tmp_path):
    import_table(user, tmp_path / "week 1.csv", "\n".join(["date,orders", *DAYS[:13]]))
    click_head(user, "orders")
    user.click("What is its average?")
    user.finding()
    user.click("Show table")
    return "\n".join(["date,orders", *DAYS[10:]])


def test_next_weeks_rows_are_added_once_and_the_answer_says_how_it_moved(user, tmp_path, monkeypatch):
    (path := tmp_path / "week 2.csv").write_text(days(user, tmp_path))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.click("Add rows from a file")
    user.until(lambda: "Added 7 rows" in user.window.statusBar().currentMessage())
    user.click("Back to the analysis")
    assert user.finding().rows_used == 20
    user.until(lambda: "With 7 new rows" in user.texts())


def test_a_followed_folder_brings_new_rows_by_itself(user, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.tables.following._QUIET_MS", 10)
    later = days(user, tmp_path)
    user.click("Follow a folder…")
    name_the_file(user, tmp_path)
    user.until(lambda: "every *.csv" in user.texts())
    (tmp_path / "week 2.csv").write_text(later)
    user.until(lambda: user.recipe.data.rows == 20)
    user.refocus()
    user.undo()
    assert user.recipe.data.rows == 13
    user.click("Stop following")
    assert "every *.csv" not in user.texts()


def test_a_dropped_folder_becomes_one_table_that_follows_it(user, tmp_path):
    (folder := tmp_path / "weeks").mkdir()
    (folder / "about.txt").write_text("Exports from the till")
    for name, days in (("week 10.csv", DAYS[13:]), ("week 9.csv", DAYS[:13])):
        (folder / name).write_text("\n".join(["date,orders", *days]))
    import_table(user, folder)
    user.until(lambda: "every *.csv" in user.texts())
    (table,) = user.window.workspace.document.tables
    assert table.to_columns()["date"] == [day[:10] for day in DAYS]


def test_the_same_file_again_makes_no_second_table(user, sales, tmp_path):
    enter_formula(user, "twice", "profit * 2")
    user.select("Trial sign-ups")
    (tmp_path / "sales.csv").write_text(SALES + "D,9,3\n")
    drop(user, tmp_path / "sales.csv")
    confirm(user)
    assert len(user.window.workspace.document.tables) == 1
    assert numbers(user, "twice") == [2, 10, 8, 50, 6]


def test_a_copy_for_sharing_holds_only_the_columns_in_use(user, sales, tmp_path):
    click_head(user, "profit")
    user.click("What is its average?")
    user.finding()
    menu = user.window.commands.menus["File"]
    next(action for action in menu.actions() if action.text() == "Save a copy for sharing…").trigger()
    name_the_file(user, tmp_path / "shared.priorwise")
    user.until(lambda: "shared.priorwise" in user.window.statusBar().currentMessage())
    (table,) = read_project(tmp_path / "shared.priorwise").document.tables
    assert table.names == ("profit",)
    assert user.window.saving.origin is None
