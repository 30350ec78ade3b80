from dataclasses import replace

import numpy as np
import pytest

from engine.contract.links import with_links
from engine.contract.recipe import Recipe
from engine.project.examples import example, example_names
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.running.batch import compute
from tests.engine.project.samples import full_recipe


def without_tables(recipe):
    """And with each link to the name of its source, whose id is new at every reading."""
    named = with_links(
        recipe, lambda link: link.with_parts(source=recipe.sources[link.source].name) if link.live else link
    )
    return replace(named, data=None, table=None, sources={})


def test_inputs_and_actions_keep_their_order(tmp_path):
    rows = {"a b": {"low": 1, "high": 2, "more": [{"x": "“"}]}, "c": "= £3", "d": {}}
    (path,) = export_recipe(Recipe("estimate", inputs=rows, actions=rows), tmp_path / "rows.toml")
    read = read_recipe(path)
    assert list(read.inputs.items()) == list(read.actions.items()) == list(rows.items())


def test_every_field_and_the_whole_table_are_exported(tmp_path):
    recipe = full_recipe()
    files = export_recipe(recipe, tmp_path / "visits.toml")
    assert [path.name for path in files] == ["visits.toml", "visits-data.csv"]
    read = read_recipe(files[0])
    assert without_tables(read) == without_tables(replace(recipe, set_aside={})) and list(read.actions) == [
        "Stay",
        "Expand",
    ]
    np.testing.assert_array_equal(read.data.column("spent").numbers(), [1200.5, np.nan, 3.25])
    assert read.data.column("shop").labels().names == ("Köln", "=Bonn")
    # Two visits in Köln over three days, on Gamma(2, 1).
    assert compute(read).posterior.named["rate"].belief.mean == pytest.approx(4 / 4)


def test_observations_entered_by_hand_stay_inline(tmp_path):
    recipe = replace(full_recipe(), data=None, columns={}, priors={"rate": {"low": 1, "high": None}})
    (path,) = export_recipe(recipe, tmp_path / "hand.toml")
    read = read_recipe(path)
    assert read.table.to_columns() == recipe.table.to_columns() and read.priors == {"rate": {"low": 1}}


def test_a_data_file_that_holds_something_else_is_never_replaced(tmp_path):
    (tmp_path / "visits-data.csv").write_text("precious")
    for _ in range(2):
        assert export_recipe(full_recipe(), tmp_path / "visits.toml")[1].name == "visits-data-2.csv"
    assert (tmp_path / "visits-data.csv").read_text() == "precious"


@pytest.mark.parametrize("name", example_names())
def test_each_example_exports_as_it_is(name, tmp_path):
    def cells(recipe):
        table = recipe.observations
        return table and {name: list(map(table.column(name).cell, range(table.rows))) for name in table.names}

    recipe = example(name)
    read = read_recipe(export_recipe(recipe, tmp_path / "out.toml")[0])
    assert without_tables(read) == without_tables(recipe) and cells(read) == cells(recipe)
