import calendar

import numpy as np
import pytest
from scipy import stats

from engine.contract.recipe import Recipe
from engine.estimators.association import association, quantile_classes
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.running.column_questions import inquire
from engine.running.leads import leads
from engine.running.movement import movement
from engine.running.steps import check_settings
from engine.tables.settings import ColumnSettings
from engine.tables.steps.compute import Compute
from engine.tables.steps.offers import step_offers
from engine.tables.table import Table


def shop(rows=400):
    random = np.random.default_rng(1)
    town = random.integers(4, size=rows)
    age = random.normal(40, 10, rows)
    return Table.from_columns(
        {
            "order id": list(range(rows)),
            "day": np.datetime64("2026-01-01") + random.integers(90, size=rows),
            "variant": random.choice(["A", "B"], rows),
            "town": np.array(["Ely", "Rye", "Ayr", "Wick"])[town],
            "group": np.array(["England", "Scotland"])[town // 2],
            "age": age,
            "spend": 3 * age + random.normal(0, 10, rows),
            "cancelled": random.choice(["yes", "no"], rows),
            "tenure": random.exponential(100, rows),
        }
    )


def test_the_test_of_independence_is_pearsons():
    first, second = np.random.default_rng(0).integers(-1, 4, (2, 500))
    counts = stats.contingency.crosstab(*(codes[(first >= 0) & (second >= 0)] for codes in (first, second))).count
    assert association(first, second).p_value == pytest.approx(stats.chi2_contingency(counts).pvalue)


@pytest.mark.parametrize("correlation", [0, 0.3, -0.7])
def test_the_strength_of_normal_columns_is_near_their_correlation(correlation):
    x, y = np.random.default_rng(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 20_000).T
    found = association(quantile_classes(x, 8), quantile_classes(y, 8))
    assert found.strength == pytest.approx(abs(correlation), abs=0.05)


def test_the_true_lead_comes_first_and_its_picture_rises():
    table = shop()
    first, *others = leads(table, table.index("spend"))
    assert (table.names[first.place], first.in_words) == ("age", "strong")
    assert list(first.levels) == sorted(first.levels)
    assert {lead.in_words for lead in others} == {"no sign"}
    assert 0 not in [lead.place for lead in others]


def test_among_many_unrelated_columns_one_seldom_stands_out():
    tables = (np.random.default_rng(seed).normal(size=(15, 120)) for seed in range(40))
    found = [leads(Table.from_columns({f"x{at}": each for at, each in enumerate(columns)}), 0) for columns in tables]
    assert sum(first.stands_out for first, *_ in found) <= stats.binom.ppf(0.99, 40, 0.05)


def test_many_visits_by_each_user_do_not_make_a_coincidence_a_lead():
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(100), 30)
    columns = {name: random.choice(["p", "q", "r"], 100)[users] for name in ("variant", "country")}
    (lead,) = leads(Table.from_columns({"user_id": [f"u{user}" for user in users], **columns}), 1)
    assert not lead.stands_out


def test_every_question_is_one_that_its_analysis_accepts():
    table = shop()
    for place in range(1, len(table.names)):
        inquiry = inquire(table, place)
        assert inquiry.questions
        for question in [*inquiry.questions, *(question for _, question in inquiry.leads)]:
            check_settings(question.recipe)
            analysis_named(question.recipe.analysis).check(question.recipe)


def test_the_arms_of_a_test_are_compared_even_if_they_show_no_sign_of_differing():
    table = shop()
    _, compared, drivers = inquire(table, table.index("spend")).questions
    assert compared.recipe.columns == {"group": "variant", "value": "spend"}
    assert drivers.recipe.columns["group"] == ""  # not the column that happens to have that name


def test_a_duration_that_may_not_be_over_is_not_averaged():
    table = shop()
    assert {question.recipe.analysis for question in inquire(table, table.index("tenure")).questions} == {"survival"}


def test_an_identifier_has_no_questions():
    assert inquire(shop(), 0).questions == []


@pytest.mark.parametrize(("name", "ids"), [("Ref", range(1000, 1400)), ("Customer", range(7, 2807, 7))])
def test_a_number_that_names_a_row_is_neither_averaged_nor_weighed(name, ids):
    table = shop().with_column(name, ids)
    assert inquire(table, table.index(name)).questions == []
    assert table.index(name) not in [lead.place for lead in leads(table, table.index("spend"))]


@pytest.mark.parametrize(
    ("name", "periods"),
    [
        ("when", [f"Q{at % 4 + 1} {2020 + at // 4}" for at in range(12)]),
        ("when", [f"2026-W{at + 1:02}" for at in range(12)]),
        ("when", list(calendar.month_abbr)[1:]),
        ("Year", range(2010, 2022)),
        ("week", range(1, 13)),
    ],
)
def test_a_series_by_any_period_is_asked_whether_it_changed(name, periods):
    table = Table.from_columns({name: periods, "sales": [10, 12, 11, 9, 10, 11, 30, 31, 29, 32, 30, 28]})
    for place in (0, 1):
        (question,) = [each for each in inquire(table, place).questions if each.recipe.analysis == "changepoint"]
        assert "rose" in compute(question.recipe).headline


def test_a_column_that_only_the_buyers_have_does_not_explain_buying():
    table = shop()
    bought = table.column("age").numbers() > 45
    table = table.with_column("bought", bought).with_column("paid", np.where(bought, np.arange(400) % 17, np.nan))
    for asked, other in (("bought", "paid"), ("paid", "bought"), ("spend", "paid")):
        *_, drivers = (each for each in inquire(table, table.index(asked)).questions if "goes with" in each.title)
        assert other not in drivers.recipe.columns["predictors"]


def test_questions_speak_of_display_names():
    table = shop().with_settings("variant", ColumnSettings("page"))
    assert inquire(table, table.index("spend")).questions[1].title == "Does it differ by page?"


def subscriptions():
    """Half last 277 days, which is 400 ln 2, but those that have ended average about half of that."""
    random = np.random.default_rng(0)
    start = np.datetime64("2025-01-01") + random.integers(500, size=1500)
    end = start + np.ceil(random.exponential(400, 1500)).astype(int)
    end[end > start.max()] = np.datetime64("NaT")
    return Table.from_columns({"signed up": start, "left on": end})


@pytest.mark.parametrize("asked", ["signed up", "left on", "weeks"])
def test_two_dates_lead_to_a_duration_that_allows_for_rows_with_no_end(asked):
    table = subscriptions().with_step(Compute({"weeks": "round((`left on` - `signed up`) / 7)"}))
    question, *others = inquire(table.result, table.result.index(asked)).questions
    finding = compute(question.about(table))
    assert finding.rows_used == 1500
    assert float(finding.key_figures[0].value) == pytest.approx(400 * np.log(2), rel=0.12)
    assert "measurement" not in [each.recipe.analysis for each in others]


def test_the_step_for_two_dates_is_offered_until_it_is_taken():
    table = subscriptions()
    (offer,) = step_offers(table)
    table = table.with_step(offer.steps[0])
    assert step_offers(table) == []


def test_the_line_on_new_rows_gives_the_estimate_before_and_after():
    old = Table.from_columns({"outcome": [1] * 20 + [0] * 80})
    new = Table.from_columns({"outcome": [1] * 27 + [0] * 80})
    before, after = (compute(Recipe("rate", data=table)) for table in (old, new))
    medians = [f"{stats.beta.median(successes + 1, 81):.1%}" for successes in (20, 27)]
    assert movement(before, after, old, new).startswith("With 7 new rows, the best estimate ")
    assert movement(before, after, old, new).endswith("went from {} to {}.".format(*medians))
    assert movement(after, after, new, old).endswith(f"stays at {medians[1]}.")
