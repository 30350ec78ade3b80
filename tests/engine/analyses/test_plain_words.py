"""What every example's finding must read like, whatever its analysis."""

import re
from dataclasses import replace

import pytest

from engine.contract.recipe import Recipe
from engine.project.examples import example, example_names
from engine.running.batch import compute
from engine.tables.account import selection_in_words
from engine.tables.conditions import Condition
from engine.tables.selection import Selection
from engine.tables.table import Table
from tests.engine.analyses.test_contract import found

pytestmark = pytest.mark.usefixtures("kernels")
every_example = pytest.mark.parametrize("name", example_names())

# Chances, odds and counts of what was seen are not estimates of an unknown, so they have no range.
NO_ESTIMATE = re.compile(
    r"Chance|Evidence|Weight of|stand out|too little data|Changes found|False alarms|together|Raw |given|"
    r"As a prior|to check next|After that check|Average loss|to break even"
)
PADDING = "of the spring campaign in the northern and western regions, as agreed with the finance team"


@every_example
def test_each_estimate_has_a_range_under_it(name):
    for figure in found(name).key_figures:
        if re.search(r"\d", figure.value) and not NO_ESTIMATE.search(figure.label):
            assert re.search(r"\d.* to .*\d", figure.range), figure


@every_example
def test_a_finding_has_no_quoted_heading_and_no_computer_s_date(name):
    finding, recipe = found(name), example(name)
    said = [finding.headline, finding.detail, *map(str, finding.key_figures), *(each.says for each in finding.checks)]
    text = " ".join(said)
    assert not re.search(r"\d{4}-\d\d-\d\d|highest density", text)
    for heading in recipe.columns.values():
        assert f"“{heading}”" not in text


def lengthened(recipe):
    """With every label of its groups or categories a sentence long. They differ only at their ends."""
    table = recipe.observations
    heading = next(name for role in ("group", "category") if table.has(name := recipe.columns.get(role, role)))
    columns = {name: [table.column(name).cell(row) for row in range(table.rows)] for name in table.names}
    labels = set(columns[heading])
    columns[heading] = [f"Version {PADDING} {label}" for label in columns[heading]]
    options = {
        key: f"Version {PADDING} {value}" if isinstance(value, str) and value in labels else value
        for key, value in recipe.options.items()
    }
    if "baseline" not in options and recipe.analysis == "experiment":
        options["baseline"] = f"Version {PADDING} Current"
    where = "table" if recipe.data is None else "data"
    return replace(recipe, **{where: Table.from_columns(columns, "long")}, options=options, actions={}, priors={})


@pytest.mark.parametrize("name", ["checkout-test", "one-click-checkout", "hotel-complaints", "pump-life", "die"])
def test_long_labels_leave_room_for_the_numbers(name):
    finding = compute(lengthened(example(name)))
    assert len(finding.headline) <= len(found(name).headline) + 70, finding.headline
    assert max(len(figure.label) for figure in finding.key_figures) <= 56, finding.key_figures


def test_a_plural_heading_gets_a_plural_verb():
    table = Table.from_columns({"clicks": [18, 20, 22, 19, 21]}, "visits")
    finding = compute(Recipe("measurement", data=table, columns={"value": "clicks"}))
    assert finding.headline.startswith("Clicks average about 20")


def test_a_filter_on_a_date_is_told_as_people_write_it():
    table = Table.from_columns({"day": ["2026-01-31", "2026-02-01", "2026-02-02"]}, "visits")
    selection = Selection(where=(Condition("day", "at_least", "2026-02-01"),))
    assert selection_in_words(table, selection) == "From the 2 of 3 rows where day is on or after 1 Feb 2026."
