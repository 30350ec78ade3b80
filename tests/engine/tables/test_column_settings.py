from dataclasses import replace

import pytest

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.conditions import Condition
from engine.tables.order import LabelOrder
from engine.tables.selection import Selection
from engine.tables.settings import ColumnSettings
from engine.tables.steps.recode import Recode
from engine.tables.table import Table
from engine.wording.amounts import amount, priced

NOISE = [0.3, -0.2, 0.1, -0.4, 0.2, 0.0, -0.1, 0.1] * 3
PRICES = [1 + row % 6 for row in range(24)]
SHOP = Table.from_columns(
    {
        "p": PRICES,
        "s": [100 - 8 * price + noise for price, noise in zip(PRICES, NOISE, strict=True)],
        "k": [2, 3, 4] * 8,
    }
)


def headline(analysis, table, **columns):
    return compute(Recipe(analysis, data=table, columns=columns, options={"assumptions": "textbook"})).headline


def test_a_measurement_is_named_and_priced_as_its_column_says_unless_the_analysis_has_words():
    table = SHOP.with_settings("S", ColumnSettings("basket", "€"))
    assert headline("measurement", table, value="s").startswith(
        "The average basket is about €72, very likely between €"
    )
    worded = Recipe("measurement", data=table, columns={"value": "s"}, words={"outcome": "load", "unit": "kg"})
    assert "The average load is about 72 kg," in compute(worded).headline


@pytest.mark.parametrize(
    ("cells", "words"),
    [(("£70", "£72.50", "£73.50"), "about £72.0,"), (("0:01:10", "0:01:12", "0:01:14"), "about 72.0 seconds,")],
)
def test_the_unit_that_cells_are_written_in_needs_no_typing(cells, words):
    assert words in headline("measurement", Table.from_columns({"x": cells * 2}), value="x")


@pytest.mark.parametrize(
    ("analysis", "columns", "figure"),
    [
        ("measurement", {"value": "s"}, 0),
        ("changepoint", {"value": "s"}, 2),
        ("compare", {"value": "s", "group": "k"}, 2),
    ],
)
def test_key_figures_have_the_currency(analysis, columns, figure):
    table = SHOP.with_column("s", SHOP.column("s").numbers() - 72).with_settings("s", ColumnSettings(unit="€"))
    options = {} if analysis == "measurement" else {"kind": "measurement"}
    options |= {"assumptions": "textbook"} if analysis == "changepoint" else {}
    assert "€" in compute(Recipe(analysis, data=table, columns=columns, options=options)).key_figures[figure].value


def test_a_link_between_labels_speaks_of_display_names():
    assert "“Tier = 2”" in headline("joint", SHOP.with_settings("k", ColumnSettings("Tier")), x="k", y="p")


def test_a_regression_speaks_of_display_names_and_keeps_the_names_of_its_quantities(kernels):
    table = SHOP.with_settings("s", ColumnSettings("Sales", "kg")).with_settings("p", ColumnSettings("price", "$"))
    finding = compute(Recipe("regression", data=table, columns={"outcome": "s", "predictors": ["p"]}))
    assert all(words in finding.headline for words in ("Sales", " kg", "$1", "price"))
    assert "slope[p]" in finding.posterior.named


def test_labels_are_shown_in_the_order_of_a_recode_or_of_the_column_settings():
    table = SHOP.with_step(Recode("k", {"4": "gold", "2": "tin", "3": "iron"}))
    labels = ["tin", "iron", "gold"]
    assert LabelOrder.of(table.result, "k").arranged(labels) == ["gold", "tin", "iron"]
    table = table.with_settings("k", ColumnSettings(order=("iron", "gold", "tin")))
    recipe = Recipe("compare", data=table, columns={"group": "k", "value": "s"}, options={"kind": "measurement"})
    recipe = replace(recipe, select=Selection((Condition("p", "above", 1),)))
    assert LabelOrder.of(recipe.observations, "k").arranged(labels) == ["iron", "gold", "tin"]
    assert compute(recipe).rows_used == 20


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (amount("about −1,200.5", "€"), "about −€1,200.5"),
        (amount("about 3", "CHF"), "about 3 CHF"),
        (priced("with a 80% chance that it is between 3 and 5", "$"), "with a 80% chance that it is between $3 and $5"),
        (priced("between 3 and 5", "kg"), "between 3 and 5"),
    ],
)
def test_a_currency_sign_leads_and_any_other_unit_follows(found, expected):
    assert found == expected
