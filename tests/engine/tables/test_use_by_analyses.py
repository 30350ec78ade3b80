from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.batch import compute
from engine.running.keys import fit_key
from engine.running.sharing import observations_input, with_column_renamed
from engine.tables.conditions import TESTS, Condition
from engine.tables.reading import read_text
from engine.tables.selection import Selection, Tally

ORDERS = read_text("when,shop,count\n2026-01-01,North,3\n2026-01-03,South,10\n,North,5\n")
NORTH = Selection((Condition("shop", "is", "North"),))


@pytest.mark.parametrize(("column", "warned"), [("genotype", True), ("farm", False)])
def test_labels_merged_by_case_are_mentioned_where_they_are_used(column, warned):
    table = read_text("farm,genotype\nA,AA\nB,Aa\nA,aa\nB,BB")
    finding = compute(Recipe("categories", data=table, columns={"category": column}))
    assert any('"AA", "Aa" and "aa" count as one label' in notice.text for notice in finding.warnings) == warned


def counts(**parts):
    return Recipe("counts", data=ORDERS, priors={"rate": "Gamma(1, 1)"}, **parts)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({}, '"successes" and "trials"'),
        ({"outcome": "orders"}, '"successes" and "trials"'),
        ({"outcome": "page", "trials": "visitors"}, 'takes no "trials"'),
        ({"successes": "orders", "trials": "Orders"}, '"orders" is chosen for both'),
        ({"successes": "orders"}, 'No column is chosen for "trials"'),
    ],
)
def test_batches_with_the_wrong_columns_are_refused_with_the_right_ones(columns, words):
    with pytest.raises(InputError, match=words):
        compute(Recipe("rate", data=read_text("page,visitors,orders\n1,100,3\n0,200,5\n"), columns=columns))


def test_the_counted_label_is_named_in_the_finding_unless_it_spells_yes():
    coded = Recipe("rate", data=read_text("outcome\n1\n2\n2"), options={"success": 1})
    assert "It counts “1”, as against “2”." in compute(coded).detail
    assert "Counted" not in compute(Recipe("rate", data=read_text("outcome\n1\nno\nYes"))).detail


def test_a_marker_among_numbers_is_refused_with_the_way_to_declare_it():
    with pytest.raises(InputError, match=r"Row 3.*Codes for missing"):
        compute(Recipe("counts", data=read_text("count,shop\n3,A\n-,B\n5,C\n6,D\n")))


def test_a_filter_changes_the_fit_and_is_stated_in_the_finding():
    finding = compute(counts(select=NORTH))
    assert finding.posterior.named["rate"].belief.mean == pytest.approx(9 / 3)
    assert "From the 2 of 3 rows where shop is North." in finding.detail
    assert fit_key(counts(select=NORTH)) != fit_key(counts())


def test_a_wrong_filter_is_refused_and_never_gives_the_prior():
    with pytest.raises(InputError, match='Did you mean "North"'):
        compute(counts(select=Selection((Condition("shop", "is", "Nort"),))))


def test_rows_that_a_tally_leaves_out_draw_a_warning():
    finding = compute(counts(select=Selection(tally=Tally("when"))))
    assert any('Row 4 has no "when"' in warning.text for warning in finding.warnings)


def test_roles_and_filters_follow_a_renamed_column():
    recipe = with_column_renamed(with_column_renamed(counts(select=NORTH), "count", "sold"), "Shop", "store")
    assert (recipe.columns, recipe.select.where[0].column) == ({"count": "sold"}, "store")


names = st.sampled_from(["", "when", "shop", "count", "none"])
values = st.sampled_from(["", "North", "3", 4, True, "2026-01-02", "1/2/26", [], ["North", 3]])
conditions = st.builds(Condition, names, st.sampled_from(list(TESTS)), values)
tallies = st.builds(
    Tally, names, st.sampled_from(["day", "week", "month"]), names, st.lists(names, max_size=2).map(tuple)
)


@settings(max_examples=200)
@given(st.lists(conditions, max_size=2).map(tuple), st.none() | tallies)
def test_any_selection_gives_a_finding_or_a_message(where, tally):
    recipe = counts(select=Selection(where, tally))
    assert recipe.outline.names
    with suppress(InputError):
        assert compute(recipe).rows_used <= recipe.observations.rows


def test_a_series_by_month_name_shows_no_made_up_year():
    months = ["Sep", "Oct", "Nov", "Dec", "Jan", "Feb", "Mar", "Apr"]
    rows = "\n".join(f"{month},{count}" for month, count in zip(months, [3, 5, 2, 4, 21, 22, 18, 20], strict=True))
    recipe = Recipe("changepoint", options={"kind": "counts"})
    finding = compute(observations_input(recipe).attach(recipe, read_text(f"month,orders\n{rows}")))
    assert " Jan." in finding.headline and "200" not in finding.headline + finding.detail
