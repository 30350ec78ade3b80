import pytest
from PySide6.QtCore import Qt
from scipy import stats

from engine.project.document import Document
from engine.project.examples import example, starter
from engine.tables.reading import read_table
from tests.gui.cells import type_cells


def grid(user):
    return user.named("Table with a row for each row")


@pytest.fixture
def tester(open_window):
    """Has typed 100 of 1,000 for A and 125 of 1,000 for B into a new comparison."""
    user = open_window(starter("compare"))
    assert user.finding().headline.startswith("There are no observations")
    type_cells(grid(user), 0, 1, "100", "1000")
    type_cells(grid(user), 1, 1, "125", "1000")
    user.finding()
    return user


def test_a_new_comparison_leads_to_a_verdict_that_follows_the_tolerance_and_direction(tester):
    assert tester.headline == "Too early to tell: B has the higher success rate so far, but that could be luck."
    assert tester.mark("belief 1").label == "B (chance highest: 96.1%)"
    tester.choose("Better means", "Higher")
    tester.finding()
    assert tester.mark("belief 1").label == "B (best: 96.1%)"
    assert [row[-2] for row in tester.tab("Groups").sheet.rows] == ["3.9%", "96.1%"]
    tester.type("Acceptable risk", "3")
    assert tester.finding().named_values()["tolerance"] == pytest.approx(0.03)
    assert "Either will do: choosing B" in tester.headline
    tester.choose("Better means", "Lower")
    assert "Either will do: choosing A" in tester.finding().headline
    tester.choose("Compare with", "B")
    assert tester.belief("difference[A]").mean == pytest.approx(-25 / 1002)


def test_a_winner_is_advised_only_once_the_direction_is_known(tester):
    type_cells(grid(tester), 1, 1, "170")
    assert tester.finding().headline == "B really has the higher success rate."
    assert tester.named("Better means").currentText() == "Not said yet"
    tester.click("Higher is better")
    assert tester.finding().headline == "Choose B: it really has the higher success rate."
    tester.undo()
    tester.finding()
    tester.click("Lower is better")
    assert tester.finding().headline == "Choose A: it really has the lower success rate."


def test_ratings_can_be_judged_by_another_score_on_a_stated_scale(open_window):
    user = open_window(starter("compare"))
    user.choose("Compare", "Ratings or scores")
    for place, cells in enumerate([("A", "4", "30"), ("B", "5", "10"), ("B", "6", "8")]):
        type_cells(grid(user), place, 0, *cells)
    user.choose("Judge by", "Share in the top two")
    assert user.belief("mean[B]").mean == pytest.approx(9 / 20)
    user.type("Scale", "1 to 6")
    assert user.belief("mean[B]").mean == pytest.approx(19 / 20)


def test_a_range_too_small_to_matter_is_mirrored_drawn_and_calls_a_tie(tester):
    tester.type("Too small to matter, to", "6")
    assert tester.finding().headline.startswith("Either will do")
    assert tester.recipe.options["rope"] == pytest.approx([-0.06, 0.06])
    assert tester.tab("Lift").sheet.headings[-1].text == "Too small to matter"
    assert tester.mark("rope").x == pytest.approx([-0.06, 0.06])
    tester.type("Too small to matter, to", "")
    assert tester.finding().headline.startswith("Too early to tell: B")


def test_a_third_group_of_another_size_draws_a_warning_that_can_be_answered(tester):
    type_cells(grid(tester), 2, 0, "C", "0", "1")
    assert "rate[C]" in tester.finding().posterior.named
    assert "do not fit the intended split" in tester.texts()
    tester.click("The sizes were not planned")
    assert not tester.finding().warnings


def test_one_group_gets_a_prior_of_its_own_and_loses_it_again(tester):
    tester.click("Change… Before the data")
    tester.choose("A prior for one group", "Give B its own prior")
    tester.click("Distribution")
    tester.type("Distribution (B)", "Beta(100, 900)")
    assert [tester.belief(f"rate[{name}]").mean for name in "AB"] == pytest.approx([101 / 1002, 225 / 2000])
    tester.choose("A prior for one group", "Drop the prior for B")
    assert tester.belief("rate[B]").mean == pytest.approx(126 / 1002)


def test_a_single_group_and_a_vanished_baseline_are_explained_beside_their_fields(tester):
    tester.choose("Compare with", "B")
    type_cells(grid(tester), 1, 0, "A")
    assert 'Only one group, "A"' in tester.error()
    type_cells(grid(tester), 1, 0, "New")
    assert 'The baseline "B" is not one of the groups' in tester.error()
    tester.choose("Compare with", "A")
    assert tester.finding().headline.startswith("Too early to tell: New")


@pytest.mark.parametrize(
    ("kind", "rows", "name", "mean"),
    [
        ("Counts of events", [("A", "9", "2"), ("B", "3", "4")], "rate[B]", 1),
        ("Waiting times", [("A", "5", "0"), ("B", "8", "0")], "rate[B]", 1 / 8),
        ("Measurements", [(name, value) for name in "AB" for value in ("1", "2", "6")], "mean[B]", 3),
        ("Ratings or scores", [("A", "5", "90"), ("B", "2", "50"), ("B", "4", "50")], "mean[B]", 3),
        ("Revenue per visitor", [("A", "0", "90"), ("A", "20", "8"), ("B", "0", "50")], "mean[B]", 20 / 52),
    ],
)
def test_every_other_kind_can_be_typed_in_and_the_switch_undone(open_window, kind, rows, name, mean):
    user = open_window(start := starter("compare"))
    user.choose("Compare", kind)
    assert "two or more groups" in user.error()
    for place, cells in enumerate(rows):
        type_cells(grid(user), place, 0, *cells)
    assert user.belief(name).mean == pytest.approx(mean)
    assert user.window.cards.horizontalScrollBar().maximum() == 0
    while user.recipe.options:
        user.undo()
    assert user.recipe == start


def test_a_file_of_visitors_is_compared_with_suggested_columns_and_has_a_history(open_window, tmp_path):
    days = [f"2026-02-{day:02d}" for day in (3, 1, 2)]
    lines = [
        f"{days[k % 3]},{page},{'yes' if k < n else 'no'}" for page, n in (("old", 5), ("new", 15)) for k in range(60)
    ]
    (tmp_path / "visits.csv").write_text("\n".join(["date,page,bought", *lines]))
    user = open_window(starter("compare"))
    user.window.workspace.record(
        Document(user.window.workspace.document.recipes, (read_table(tmp_path / "visits.csv"),))
    )
    user.click("From a table")
    user.choose("Table", "visits.csv")
    assert user.belief("rate[new]").median == pytest.approx(stats.beta.median(16, 46))
    assert user.tab("History").figure.panels[0].x.dates
    assert len(user.mark("chance 1").y) == 4
    user.choose("Show", "Estimates")
    user.until(lambda: len(user.page.figure.panels) == 2)


@pytest.mark.usefixtures("kernels")
def test_a_comparison_opens_as_a_model(open_window):
    user = open_window(example("checkout-test"))
    exact = user.belief("lift[Express]").median
    user.click("Open as model")
    user.until(lambda: user.recipe.analysis == "custom")
    assert user.belief("lift[Express]").median == pytest.approx(exact, abs=0.01)


def test_the_question_is_reached_by_keyboard_in_reading_order(tester):
    tester.named("Compare with").setFocus()
    names = []
    for _ in range(5):
        tester.press(Qt.Key.Key_Tab)
        names.append(tester.window.focusWidget().accessibleName())
    assert names[1:] == [
        "Acceptable risk",
        "Too small to matter, from",
        "Too small to matter, to",
        "Intended split",
    ]


def test_decide_starts_with_one_action_for_each_group_against_the_baseline(tester):
    tester.tab("Decide")
    tester.click("Add an action")
    assert list(tester.recipe.actions) == ["Switch to B", "Keep A"]
    tester.type("Gain each of action 1", "1002")
    assert tester.finding().named_values()["expected_payoff[Switch to B]"] == pytest.approx(25)
