"""Corrections in the import preview that make it read the file again."""

import pytest
from PySide6.QtCore import Qt

from engine.contract.recipe import Recipe
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.tables.arrays import from_arrays, to_arrays
from engine.tables.reading import reloaded
from tests.engine.tables.test_typed_files import database, parquet
from tests.engine.tables.test_workbook import edited
from tests.gui.tables import choose, click_cell, confirm, drop, preview


@pytest.fixture
def counter(open_window):
    """With a Gamma(1, 1) prior, the mean is (1 + the sum of the counts) / (1 + the rows)."""
    return open_window(Recipe("counts", "Counts", priors={"rate": "Gamma(1, 1)"}, options={"assumptions": "textbook"}))


def test_a_refused_encoding_is_corrected_and_the_finding_names_it(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_bytes("shop,orders\n東京,3\n高松,5\n".encode("cp932"))
    drop(counter, path)
    assert "would be lost" in counter.texts(preview(counter))
    choose(counter, "Encoding", "Japanese")
    confirm(counter)
    assert counter.recipe.data.column("shop").labels().names == ("東京", "高松")
    assert "Shift-JIS" in counter.finding().warnings[-1].text


def test_rows_are_left_out_and_stay_out(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("shop,orders\nA,3\ntest,900\ntrial,70\nB,5\n")
    drop(counter, path)
    click_cell(preview(counter).view, 0, 0)
    counter.click("Leave out row 2")
    preview(counter)
    counter.click("Put rows back")
    view = preview(counter).view
    click_cell(view, 1, 0)
    click_cell(view, 2, 0, Qt.KeyboardModifier.ShiftModifier)
    counter.click("Leave out 2 rows")
    assert "Left out rows 3 and 4" in counter.texts(preview(counter))
    confirm(counter)
    assert counter.belief().mean == pytest.approx(9 / 3)
    export_recipe(counter.recipe, tmp_path / "again.toml")
    for table in (reloaded(from_arrays(*to_arrays(counter.recipe.data))), read_recipe(tmp_path / "again.toml").data):
        assert table.column("orders").numbers().tolist() == [3, 5]


def test_a_row_that_stops_the_file_from_being_read_can_be_left_out(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("shop,orders\nA,3\nB,1,200\nC,5\n")
    drop(counter, path)
    preview(counter)
    counter.click("Leave out row 3")
    confirm(counter)
    assert counter.belief().mean == pytest.approx(9 / 3)


def test_hidden_rows_can_be_left_out(counter, tmp_path):
    drop(counter, edited(tmp_path, [["orders"], [3], [500], [5]], '<row r="3">', '<row r="3" hidden="1">'))
    assert "Included 1 row that the sheet hides" in counter.texts(preview(counter))
    counter.click("Leave out hidden rows")
    confirm(counter)
    assert counter.belief().mean == pytest.approx(9 / 3)


def test_a_row_taken_for_a_total_can_be_kept(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("firm,orders\nShell,3\nEni,5\nTotal,8\n")
    drop(counter, path)
    preview(counter)
    counter.click("Keep totals and notes as data")
    confirm(counter)
    assert counter.belief().mean == pytest.approx(17 / 4)


def test_a_year_that_may_come_first_is_asked_about(counter, tmp_path):
    (path := tmp_path / "orders.csv").write_text("day,orders\n26/01/26,3\n26/01/27,5\n26/01/28,4\n")
    drop(counter, path)
    preview(counter)
    counter.click("27 January 2026")
    assert counter.named("Dates").currentText().startswith("Year first")
    confirm(counter)
    assert str(counter.recipe.data.column("day").dates()[2]).startswith("2026-01-28")


def test_a_database_and_a_parquet_file_can_be_dropped(counter, tmp_path):
    drop(counter, database(tmp_path / "shop.sqlite"))
    preview(counter)
    choose(counter, "Sheet", "doubled")
    assert preview(counter).table.names == ("twice",)
    confirm(counter)
    drop(counter, parquet(tmp_path / "visits.parquet"))
    assert preview(counter).table.rows == 3
    confirm(counter)
