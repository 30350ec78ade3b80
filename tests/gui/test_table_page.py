"""Tables in the sidebar and the main window, their column heads, and asking about a column."""

import csv
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from engine.project.examples import example
from engine.tables.profile import profiled
from engine.tables.table import Table
from tests.gui.blemishes import blemishes
from tests.gui.driver import CONTROL
from tests.gui.tables import click_cell, click_head, import_table, table_page, type_in_cell
from tests.gui.test_exporting import name_the_file
from tests.gui.test_keyboard import tab_to

Key = Qt.Key
ROWS = ["free,no"] * 45 + ["free,yes"] * 5 + ["pro,no"] * 20 + ["pro,yes"] * 30 + ["pro,"]


@pytest.fixture
def user(open_window):
    return open_window(example("sign-ups"))


@pytest.fixture
def visits(tmp_path):
    (path := tmp_path / "visits.csv").write_text("\n".join(["plan,bought", *ROWS]) + "\n")
    return path


@pytest.fixture
def page(user, visits):
    return import_table(user, visits)


def names(user):
    document = user.window.workspace.document
    return [each.name for each in (*document.tables, *document.recipes[1:])]


def test_a_table_that_is_imported_for_no_analysis_is_shown(user, page):
    assert "visits.csv: 101 rows, 2 columns" in user.texts(page)
    assert not user.window.pane.isVisible()
    assert page.view.heads.profile_of(1).missing == 1
    assert blemishes(user.window) == []
    user.undo()
    assert user.window.pane.isVisible()
    assert not user.window.sidebar.tables.isVisible()


def test_a_column_is_asked_about_and_the_table_leads_back_to_the_answer(user, page):
    click_head(user, "bought")
    assert "It is yes in 35 of 100 rows" in user.texts(page)
    user.click("How often is it yes?")
    assert user.belief().mean == pytest.approx(36 / 102)
    user.click("Show table")
    click_cell(page.view, 0, 1)
    type_in_cell(page.view, "yes")
    assert user.belief().mean == pytest.approx(37 / 102)
    assert user.named("Rate of bought").accessibleDescription() == user.finding().headline
    user.click("Back to the analysis")
    assert user.window.pane.isVisible()


def test_a_lead_starts_the_analysis_that_would_confirm_it(user, page):
    click_head(user, "plan")
    assert "Leads to follow up" in user.texts(page)
    user.click("bought: moderate")
    assert user.recipe.columns == {"group": "plan", "outcome": "bought"}
    assert user.belief("rate[pro]").mean == pytest.approx(31 / 52, abs=0.01)


def test_a_table_is_renamed_and_deleted_with_its_analyses_in_one_step(user, page):
    user.click("How common is each?")
    user.select_table("visits.csv")
    user.click("Rename")
    QTest.keyClicks(QApplication.focusWidget(), "Visits")
    user.press(Key.Key_Return)
    user.until(lambda: names(user) == ["Visits", "Shares of plan"])
    user.click("Delete")
    assert 'It is used in "Shares of plan"' in user.texts()
    user.click("Delete them all")
    user.refocus()
    assert names(user) == []
    user.undo()
    assert names(user) == ["Visits", "Shares of plan"]


def test_an_undo_shows_the_table_that_it_changes(user, page):
    type_in_cell(page.view, "team")
    user.select("Trial sign-ups")
    user.undo()
    assert page.isVisible()
    assert page.table.column("plan").cell(0) == "free"


def test_a_question_is_asked_by_keyboard_alone(user, page):
    user.select("Trial sign-ups")
    user.window.sidebar.list.setFocus()
    user.press(Key.Key_Up)
    assert page.isVisible()
    tab_to(user, "Cells of the table")
    user.press(Key.Key_Right)
    table_page(user)
    tab_to(user, "How often is it yes?")
    user.press(Key.Key_Space)
    assert user.finding().rows_used == 100
    for showing in (page, user.window.pane):
        user.press(Key.Key_T, CONTROL)
        assert showing.isVisible()


def test_only_the_columns_in_view_are_profiled(user):
    wide = Table.from_columns({f"c{place}": [1.5, 2, 4] for place in range(300)}, "wide")
    user.window.workspace.add_table(wide)
    user.until(lambda: profiled(wide, 1))
    assert not any(profiled(wide, place) for place in range(20, 300))
    click_head(user, "c299")
    user.until(lambda: profiled(wide, 298))
    assert not any(profiled(wide, place) for place in range(20, 280))


def test_the_table_is_copied_and_exported_but_never_over_its_own_file(user, page, visits, tmp_path):
    user.click("Copy table")
    user.until(lambda: QApplication.clipboard().text().startswith("plan\tbought\nfree\tno\n"))
    before = visits.read_bytes()
    (export,) = [each for each in user.window.commands.menus["Export"].actions() if each.text() == "Table as CSV…"]
    export.trigger()
    name_the_file(user, tmp_path / "out.csv")
    user.until(lambda: not user.window.tables.jobs.busy)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:] == [row.split(",") for row in ROWS]
    export.trigger()
    QApplication.activeModalWidget().setOption(QApplication.activeModalWidget().Option.DontConfirmOverwrite)
    name_the_file(user, visits)
    user.until(lambda: "Nothing was saved" in user.texts())
    assert visits.read_bytes() == before


def test_after_a_reload_each_analysis_says_how_its_answer_moved(user, page, visits):
    click_head(user, "bought")
    user.click("How often is it yes?")
    user.press(Key.Key_D, CONTROL)
    user.window.workspace.open(user.window.workspace.project)  # so that the first has no answer at hand
    user.finding()
    visits.write_text(visits.read_text() + "pro,yes\n" * 7)
    user.press(Key.Key_F5)
    line = "went from {:.1%} to {:.1%}.".format(*stats.beta.median([36, 43], 66))
    for name in ("Rate of bought 2", "Rate of bought"):
        user.select(name)
        user.until(lambda: line in user.texts())
        assert "With 7 new rows" in user.texts()
    user.type("Target", "40")
    user.finding()
    assert line not in user.texts()


def test_nothing_of_the_table_page_loads_at_start_up():
    script = (
        "import sys; from gui.app import *; app = application(); window = MainWindow(example_document()); "
        "window.results.shut_down(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.startswith("gui.tables.")] == ["gui.tables.commands"]
