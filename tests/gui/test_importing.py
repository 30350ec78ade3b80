import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.contract.recipe import Recipe
from gui.tables import importing
from gui.tables.preview import PreviewDialog
from tests.engine.tables.test_workbook import xlsx_parts, zipped
from tests.gui.driver import CONTROL
from tests.gui.tables import choose, confirm, drop, import_file, preview, tick

VISITS = "id,plan,bought\n1,free,yes\n2,pro,no\n3,pro,yes\n4,team,\n5,free,yes\n"


@pytest.fixture
def counter(open_window):
    """With a Gamma(1, 1) prior, the mean is (1 + the sum of the counts) / (1 + the rows)."""
    return open_window(Recipe("counts", "Counts", priors={"rate": "Gamma(1, 1)"}, options={"assumptions": "textbook"}))


def test_a_file_is_opened_by_keyboard_and_undone_in_one_step(open_window, tmp_path, monkeypatch):
    user = open_window(Recipe("rate", "Rate"))
    (path := tmp_path / "visits.csv").write_text(VISITS)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.press(Qt.Key.Key_I, CONTROL)
    assert "5 rows, 3 columns" in user.texts(preview(user))
    user.press(Qt.Key.Key_Return)
    user.refocus()
    assert user.belief().mean == pytest.approx(4 / 6)
    user.undo()
    assert user.recipe.data is None and not user.window.workspace.document.tables


def test_cells_copied_from_a_spreadsheet_are_pasted_into_the_window(counter):
    QApplication.clipboard().setText("Day\tOrders\nMon\t3\nTue\t5\n")
    counter.window.sidebar.list.setFocus()
    counter.press(Qt.Key.Key_V, CONTROL)
    confirm(counter)
    assert counter.belief().mean == pytest.approx(9 / 3)


def test_a_dropped_file_can_start_a_new_analysis(counter, tmp_path):
    (path := tmp_path / "visits.csv").write_text(VISITS)
    drop(counter, path)
    preview(counter)
    choose(counter, "Use it in", f"New analysis: {importing.analysis_named('rate').question}")
    confirm(counter)
    assert (counter.recipe.analysis, counter.finding().rows_used) == ("rate", 4)
    assert len(counter.window.workspace.document.recipes) == 2


def test_another_sheet_is_chosen_and_remembered(counter, tmp_path):
    sheets = {"North": [["orders"], [1], [2]], "South": [["orders"], [10], [20], [5]]}
    (path := tmp_path / "shops.xlsx").write_bytes(zipped(xlsx_parts(sheets)))
    drop(counter, path)
    preview(counter)
    choose(counter, "Sheet", "South")
    confirm(counter)
    assert counter.belief().mean == pytest.approx(36 / 4)
    assert counter.recipe.data.source.reading.sheet == "South"


def test_rows_set_aside_are_listed_and_reach_the_finding(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("Orders of May\n\nshop,orders\nA,3\nB,5\nTotal,8\n")
    drop(counter, path)
    assert "row 1 as a title and row 6 as a total" in counter.texts(preview(counter))
    confirm(counter)
    assert counter.belief().mean == pytest.approx(9 / 3)
    assert "row 6 as a total" in counter.texts()


def test_the_header_row_and_a_missing_code_are_corrected(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("shop,2025\nA,3\nB,9999\nC,5\n")
    drop(counter, path)
    preview(counter)
    choose(counter, "Column names are in", "No row")
    assert preview(counter).table.rows == 4
    choose(counter, "Column names are in", "Row 1")
    preview(counter)
    counter.type("Codes for missing", "9999; -")
    confirm(counter)
    assert counter.belief().mean == pytest.approx(9 / 3) and counter.finding().rows_skipped == 1


def test_one_column_gets_its_own_type_and_missing_code(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("shop,orders\n99,3\n12,99\n")
    drop(counter, path)
    dialog = preview(counter)
    choose(counter, "It holds", "Text")
    choose(counter, "Column", "orders")
    counter.type("Its own codes for missing", "99")
    assert dialog.view.cells.reading_of(1, 1) == '"99" is read as missing.'
    confirm(counter)
    shop = counter.recipe.data.column("shop")
    assert (shop.kind, shop.labels().names) == ("text", ("99", "12"))
    assert counter.belief().mean == pytest.approx(4 / 2)


def test_an_order_of_dates_is_asked_about_in_the_preview(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("day,due,orders\n03/04/2024,01/02/2024,3\n")
    drop(counter, path)
    dialog = preview(counter)
    counter.click("3 April 2024")
    assert "Is that" not in counter.texts(dialog)
    confirm(counter)
    assert str(counter.recipe.data.column("due").dates()[0]).startswith("2024-02-01")


def test_an_unanswered_doubt_is_asked_once_for_every_analysis_of_the_table(counter, tmp_path):
    import_file(counter, tmp_path / "orders.txt", "shop\torders\nA\t1,286\n")
    counter.error()
    counter.press(Qt.Key.Key_D, CONTROL)
    counter.error()
    counter.click("1286")
    assert counter.belief().mean == pytest.approx(1287 / 2)
    counter.select("Counts")
    assert counter.belief().mean == pytest.approx(1287 / 2) and "Is that" not in counter.texts()


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04 not a workbook", bytes(range(256)) * 9, b"a,b\n1,2\n3,4\n1,2,3\n"]
)
def test_a_file_that_cannot_be_read_says_why_and_imports_nothing(counter, tmp_path, content):
    (path := tmp_path / "bad.csv").write_bytes(content)
    drop(counter, path)
    assert "bad.csv" in counter.texts(preview(counter))
    assert not counter.button("Import").isEnabled()
    counter.click("Cancel")
    assert not counter.window.workspace.document.tables


def test_reading_shows_progress_and_stops_when_cancelled(counter, tmp_path, monkeypatch):
    stopped = threading.Event()

    def endless(path, how, progress):
        try:
            while not stopped.wait(0.005):
                progress(0.4)
        finally:
            stopped.set()

    monkeypatch.setattr(importing, "preview_file", endless)
    drop(counter, tmp_path / "huge.csv")
    counter.until(lambda: counter.visible(PreviewDialog) and counter.named("Progress of reading").value() == 400)
    counter.click("Cancel")
    assert stopped.wait(10) and not counter.window.workspace.document.tables


def test_reloading_updates_the_belief_with_new_rows(counter, tmp_path):
    import_file(counter, path := tmp_path / "orders.csv", "orders\n3\n5\n")
    path.write_text("orders\n3\n5\n11\n")
    counter.click("Reload from file")
    counter.until(lambda: counter.recipe.data.rows == 3)
    assert counter.belief().mean == pytest.approx(20 / 4)
    assert "1 more than before" in counter.window.statusBar().currentMessage()


def test_reloading_asks_before_it_discards_edits(counter, tmp_path):
    import_file(counter, tmp_path / "orders.csv", "orders\n3\n5\n")
    counter.window.workspace.keep_table(counter.recipe.data.with_cell(0, 0, "6"))
    counter.click("Reload from file")
    counter.click("Keep my edits")
    assert counter.belief().mean == pytest.approx(12 / 3)
    counter.click("Reload from file")
    counter.click("Discard edits and reload")
    counter.until(lambda: not counter.recipe.data.edited)
    assert counter.belief().mean == pytest.approx(9 / 3)


def test_a_file_that_is_gone_leaves_the_table_as_it_was(counter, tmp_path):
    import_file(counter, path := tmp_path / "orders.csv", "orders\n3\n5\n")
    path.unlink()
    counter.click("Reload from file")
    counter.until(lambda: "There is no file" in counter.texts())
    assert counter.recipe.data.rows == 2


def test_a_later_export_keeps_the_columns_and_filter_chosen_for_the_last(counter, tmp_path):
    import_file(counter, tmp_path / "may.csv", "shop,orders,returns\nA,3,1\nA,5,0\n")
    choose(counter, "Events", "orders")
    counter.click("Filter rows")
    tick(counter, "Value of filter 1", "A")
    import_file(counter, tmp_path / "june.csv", "shop,orders,returns\nA,7,1\nB,50,0\n")
    assert counter.belief().mean == pytest.approx(8 / 2)


def test_a_dropped_file_does_not_take_an_examples_prior_or_displace_its_data(user, tmp_path):
    example = user.recipe
    import_file(user, tmp_path / "visits.csv", VISITS)
    assert user.window.workspace.document.find(example.id) is example
    assert (user.recipe.name, user.recipe.notes) == ("visits", "")
    assert user.belief().mean == pytest.approx(4 / 6)
    import_file(user, tmp_path / "later visits.csv", VISITS + "6,pro,no\n")
    assert (user.recipe.name, user.belief().mean) == ("visits", pytest.approx(4 / 7))
    assert user.window.saving.folder() == tmp_path


def test_unrelated_numbers_are_not_taken_for_a_rate(user, tmp_path):
    import_file(user, tmp_path / "homes.csv", "Area,Age,Price\n50,10,1000\n70,30,1400\n60,5,1100\n90,8,2100\n")
    assert user.window.workspace.table.name == "homes.csv"
    assert all(
        recipe.data is None or recipe.data.name != "homes.csv" for recipe in user.window.workspace.document.recipes
    )


def daily(first, count, between=","):
    days = np.datetime64("2025-03-03") + np.arange(first, first + count)
    orders = np.random.default_rng(first).poisson(200, count)
    return "\n".join([f"day{between}orders", *(f"{day}{between}{n}" for day, n in zip(days, orders, strict=True))])


def test_a_daily_figure_is_tracked_and_next_weeks_file_adds_to_it(user, tmp_path):
    import_file(user, tmp_path / "orders.csv", daily(0, 60))
    assert (user.recipe.analysis, user.finding().rows_used) == ("tracking", 60)
    import_file(user, tmp_path / "next week.csv", daily(60, 7))
    user.until(lambda: "Added 7 rows" in user.window.statusBar().currentMessage())
    assert (user.finding().rows_used, user.recipe.data.edited) == (67, False)
    assert [path.name for path in user.recipe.data.files.added] == ["next week.csv"]
    user.undo()
    assert user.finding().rows_used == 60


def test_next_weeks_rows_can_be_pasted(user, tmp_path):
    import_file(user, tmp_path / "orders.csv", daily(0, 60))
    QApplication.clipboard().setText(daily(60, 7, "\t"))
    user.window.sidebar.list.setFocus()
    user.press(Qt.Key.Key_V, CONTROL)
    confirm(user)
    user.until(lambda: "Added 7 rows" in user.window.statusBar().currentMessage())
    assert (user.finding().rows_used, user.recipe.data.edited) == (67, True)


def test_a_file_takes_a_tables_place_if_it_has_the_whole_history_or_is_told_to(user, tmp_path):
    import_file(user, tmp_path / "north.csv", daily(0, 60))
    import_file(user, tmp_path / "south.csv", daily(0, 70))
    assert (user.recipe.data.name, user.finding().rows_used) == ("south.csv", 70)
    (path := tmp_path / "later.csv").write_text(daily(70, 30))
    drop(user, path)
    preview(user)
    choose(user, "Use it in", "north, in place of south.csv")
    confirm(user)
    assert user.finding().rows_used == 30
