import weakref

import numpy as np
import pytest

from engine.contract.recipe import Recipe
from engine.observations.binomial import BINOMIAL
from engine.observations.normal import NORMAL
from engine.project.document import Document, History
from engine.running.batch import compute
from engine.tables import row_caches
from engine.tables.table import Table


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(row_caches, "MANY_ROWS", 50)
    rng = np.random.default_rng(1)
    return Table.from_columns({"outcome": rng.integers(2, size=50), "value": rng.normal(size=50)})


def checked_rows(kind, table):
    recipe = Recipe("", data=table)
    (observed,), _ = kind.checked(recipe, [kind.observe(recipe)])
    return weakref.ref(kind.problem(recipe, observed).observed)


@pytest.mark.parametrize("kind", [BINOMIAL, NORMAL])
def test_an_edit_and_its_undoing_let_go_of_the_rows_of_a_long_table(kind, table):
    history = History(Document().with_table(table))
    edited = table.with_cell(0, "value", 0.5)
    for old, move in ((table, lambda: history.record(history.document.with_table(edited))), (edited, history.undo)):
        rows = checked_rows(kind, old)
        assert rows() is not None
        move()
        assert rows() is None


def test_a_finding_that_is_dropped_lets_go_of_its_rows_without_the_collector(table):
    recipe = Recipe("rate", data=table)
    finding = compute(recipe)
    rows = weakref.ref(BINOMIAL.observe(recipe))
    row_caches.superseded(table.rows)
    assert rows() is not None
    del finding
    assert rows() is None


def test_a_change_to_an_analysis_keeps_them(table):
    history = History(Document().with_table(table))
    rows = checked_rows(BINOMIAL, table)
    history.record(history.document.with_recipe(Recipe("rate", data=table)))
    assert rows() is checked_rows(BINOMIAL, table)()
