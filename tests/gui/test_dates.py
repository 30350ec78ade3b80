"""Dates that are entered by hand read as people write them, and lose nothing by it."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.project.examples import example
from engine.tables.dates import moments
from engine.tables.table import Table
from engine.wording.dates import iso_date, spelt_date
from gui.widgets.cell_table import CellTable
from tests.gui.cells import click_cell, type_cells
from tests.gui.driver import CONTROL

TIMES = ["2026-03-02", "2026-03-02 14:30", "2026-03-03 09:05:07", "4/3/2026"]


@pytest.fixture
def typist(open_window):
    rows = Table.from_columns({"group": list("ABAB"), "successes": [3, 4, 5, 6], "trials": [50] * 4, "date": TIMES})
    return open_window(replace(example("checkout-test"), table=rows, options={}))


def shown(table):
    return [table.model().index(row, 3).data() for row in range(4)]


def kept(user):
    return [user.recipe.table.column("date").cell(row) for row in range(4)]


@pytest.mark.parametrize("text", ["2026-03-02", "1999-12-31 23:59", "2026-03-02T00:00:01"])
def test_a_spelt_date_is_read_as_the_same_moment(text):
    assert spelt_date(text) != text
    assert moments(spelt_date(text)) == moments(text)
    assert iso_date(spelt_date(text)) == text.replace("T", " ")


@pytest.mark.parametrize("text", ["2/3/2026", "2026-02-30", "30 Feb 2026", "2026-03", "17", "2026-03-02T14:30+01:00"])
def test_what_is_not_plainly_one_date_stays_as_typed(text):
    assert spelt_date(text) == iso_date(text) == text


def test_a_grid_spells_its_dates_and_keeps_them_through_an_edit(typist):
    (table,) = typist.visible(CellTable)
    assert shown(table) == ["2 Mar 2026", "2 Mar 2026 14:30", "3 Mar 2026 09:05:07", "4/3/2026"]
    click_cell(table, 2, 3)
    typist.press(Qt.Key.Key_Return)
    assert QApplication.focusWidget().text() == "3 Mar 2026 09:05:07"
    for key in (Qt.Key.Key_End, Qt.Key.Key_Backspace, Qt.Key.Key_8, Qt.Key.Key_Return):
        typist.press(key)
    type_cells(table, 3, 3, "2026-03-04")
    assert kept(typist) == [*TIMES[:2], "2026-03-03 09:05:08", "2026-03-04"]
    assert shown(table)[3] == "4 Mar 2026"


def test_a_copied_date_is_one_that_any_spreadsheet_reads_and_pastes_back(typist):
    (table,) = typist.visible(CellTable)
    click_cell(table, 1, 3)
    typist.press(Qt.Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == "2026-03-02 14:30"
    click_cell(table, 3, 3)
    typist.press(Qt.Key.Key_V, CONTROL)
    assert shown(table)[3] == "2 Mar 2026 14:30"


def test_a_date_field_spells_its_date_and_takes_any_spelling(open_window):
    user = open_window(example("radio-campaign"))
    before = user.finding().headline
    assert user.named("It started").text() == "7 Sep 2026"
    user.type("It started", "September 7th, 2026")
    assert user.finding().headline == before
    field = user.type("It started", "2026-08-31")
    user.press(Qt.Key.Key_Return)
    assert (field.text(), user.recipe.options["start"]) == ("31 Aug 2026", "2026-08-31")
