"""Any run of edits to a table and to its use ends in a finding or a message, in every analysis that reads one."""

import random

import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication

from engine.project.examples import example, starter
from engine.running.catalogue import analysis_names
from engine.running.sharing import observations_input
from engine.tables.reading import read_text
from gui.editors.table_use import TableUse
from gui.widgets.fields import ChoiceBox
from gui.widgets.several import SeveralBox
from tests.gui.wandering.actions import Person
from tests.gui.wandering.walk import AT_A_TABLE, Walk

SALES = "when,shop,paid,amount,amount,visits\n2026-01-05,A,yes,1.5,2,9\n2026-01-09,B,no,,4,12\n03/04/26,A,yes,x,1,7\n"
COMMANDS = ("Undo", "Cut", "Paste", "Clear", "Insert", "Delete", "Sort")
STEPS = 15


def use_a_control(user, chance):
    user.select(user.recipe.name)
    if not user.visible(TableUse):  # its card is folded
        user.click("Change…")
    (use,) = user.visible(TableUse)
    box = chance.choice([None, *user.visible(ChoiceBox, use)])
    if box is None:
        user.click(
            chance.choice(
                [text for text in ("Filter rows", "Count by date or group") if shown(user, text)] or ["Show table"]
            )
        )
    elif isinstance(box, SeveralBox):
        box.ticks.toggled.emit(chance.randrange(-1, box.ticks.count()))
    elif box.count():
        box.activated.emit(chance.randrange(box.count()))


def shown(user, text):
    return any(button.text() == text for button in user.visible(QAbstractButton))


def edit_the_table(user, chance):
    user.select_table("sales")
    window = user.window.stage.table_page
    cells = window.view.cells
    window.view.go_to(chance.randrange(cells.rowCount()), chance.randrange(cells.columnCount() or 1))
    if chance.random() < 0.3 and cells.columnCount():
        cells.typed.emit(*window.view.place, chance.choice(["", "3", "1,286", "no", "<b>", "2026-02-01"]))
    else:
        chance.choice([action for action in window.view.actions() if action.text().startswith(COMMANDS)]).trigger()


@pytest.mark.parametrize("analysis", [name for name in analysis_names() if observations_input(starter(name))])
def test_random_edits_raise_no_fault(open_window, analysis):
    recipe, table, chance = starter(analysis), read_text(SALES, name="sales"), random.Random(analysis)
    user = open_window(observations_input(recipe).attach(recipe, table))
    QApplication.clipboard().setText("4\tB\n5")
    for _ in range(STEPS):
        if chance.random() < 0.5:
            use_a_control(user, chance)
        else:
            edit_the_table(user, chance)
        results = user.window.results
        user.until(lambda results=results: results.settled)
        assert results.finding or results.error.message


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk_among_tables_and_their_steps(open_window, tmp_path, seed):
    window = open_window(example("sign-ups")).window
    with Walk(window, seed, tmp_path) as walk:
        for action in [*AT_A_TABLE, *[None] * 30]:
            if window.workspace.table is None:
                walk.step(Person.open_a_table)
            walk.step(action)
    assert walk.tally["add_a_step"] and walk.tally["enter_a_formula"]
