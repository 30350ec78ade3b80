"""The table that rows are typed and pasted into."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.grid import GridColumn, GridEntry
from engine.project.document import Document
from engine.project.examples import starter
from engine.wording.numbers import PERCENT, PLAIN, WHOLE
from gui.editors.editor import editor_for
from gui.session.workspace import Workspace
from tests.gui.cells import click_cell, type_cells

GRID = GridEntry([GridColumn("group", "Group"), GridColumn("n", "Number", WHOLE), GridColumn("t", "Time", PLAIN, True)])


@pytest.fixture
def editor(app, qtbot):
    workspace = Workspace(Document().with_recipe(Recipe("rate")))
    made = editor_for(workspace, GRID)
    workspace.changed.connect(made.refresh)
    qtbot.addWidget(made)
    made.refresh()
    made.show()
    made.activateWindow()
    qtbot.waitUntil(made.isActiveWindow)
    return made


def held(editor):
    return editor.recipe.table and editor.recipe.table.to_columns()


def test_typing_and_tabbing_adds_rows_and_each_cell_undoes_in_one_step(editor):
    type_cells(editor.table, 0, 0, "007", "1,200", "", "B", "35")
    assert held(editor) == {"group": ["007", "B"], "n": [1200, 35]}
    editor.workspace.undo()
    assert held(editor) == {"group": ["007", "B"], "n": [1200, ""]}


def test_escape_puts_back_what_the_cell_held(editor):
    type_cells(editor.table, 0, 0, "A", "5")
    click_cell(editor.table, 0, 1)
    QTest.keyClick(editor.table, "9")
    assert held(editor)["n"] == [9]
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Escape)
    assert held(editor)["n"] == [5]


def test_pasting_drops_the_headings_and_reads_decimal_commas(editor):
    QApplication.clipboard().setText("Shop\tVisits\tHours\r\nA\t1.200\t1,250\r\nB\t7\t0,5\r\n")
    click_cell(editor.table, 0, 0)
    QTest.keyClick(editor.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert held(editor) == {"group": ["A", "B"], "n": [1200, 7], "t": [1.25, 0.5]}


def test_emptying_the_last_row_removes_it(editor):
    type_cells(editor.table, 0, 0, "A")
    click_cell(editor.table, 0, 0)
    QTest.keyClick(editor.table, Qt.Key.Key_Delete)
    assert held(editor) is None


def test_an_error_marks_its_cell_and_the_text_is_kept(editor):
    type_cells(editor.table, 0, 0, "A", "lots")
    assert editor.show_error(InputError("No.", field="columns.n", column="n", row=0))
    assert editor.table.cells.is_wrong(0, 1) and not editor.table.cells.is_wrong(0, 0)
    assert editor.table.cells.text(0, 1) == "lots"


@pytest.mark.parametrize("text", ["0.95\n0.01", "95\n1", "95%\n1%", "0,95\n0,01"])
def test_pasted_chances_may_be_fractions_or_percentages(text):
    pasted = GridEntry([GridColumn("p", "Chance", PERCENT)]).paste(Recipe("rate"), (0, 0), text)
    assert pasted.table.column("p").numbers() == pytest.approx([0.95, 0.01])


def test_a_block_that_is_too_wide_is_refused():
    with pytest.raises(InputError, match="4 columns wide"):
        GRID.paste(Recipe("rate"), (0, 0), "a\t1\t2\t3")


def test_keys_that_come_faster_than_the_window_draws_reach_the_right_cells(open_window, qtlog):
    user = open_window(starter("compare"))
    click_cell(user.named("Table with a row for each row"), 0, 2)
    for key in ("5", "0", Qt.Key.Key_Return, "6", "0", Qt.Key.Key_Return, Qt.Key.Key_Up, "7", "0", Qt.Key.Key_Tab):
        QTest.keyClick(QApplication.focusWidget(), key)
    user.finding()
    assert user.recipe.table.column("trials").numbers().tolist() == [50, 70]
    assert [record.message for record in qtlog.records if "editor" in record.message] == []


def test_f2_edits_the_cell_and_not_the_name_of_the_analysis(open_window):
    user = open_window(starter("compare"))
    click_cell(user.named("Table with a row for each row"), 0, 0)
    user.press(Qt.Key.Key_F2)
    assert QApplication.focusWidget().accessibleName() == "Group, row 1"
