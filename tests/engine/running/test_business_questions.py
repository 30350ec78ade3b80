"""The questions that a table of ratings or of subscriptions offers, followed to what their briefs say."""

import numpy as np
import pytest
from scipy import stats

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.running.column_questions import inquire
from engine.tables.table import Table
from engine.views.linking import offered_quantities

pytestmark = pytest.mark.usefixtures("kernels")
DAYS_LASTED = {"Pro": 400, "Team": 800, "Basic": 200}  # on average


def asked(table, column, title):
    return next(each for each in inquire(table, table.index(column)).questions if each.title == title).about(table)


def test_many_branches_are_ranked_with_the_lowest_rated_first():
    random = np.random.default_rng(0)
    branch = np.repeat(np.arange(15), 80)
    stars = 1 + random.binomial(4, np.where(branch == 7, 0.45, 0.75))
    table = Table.from_columns({"branch": [f"Shop {chr(65 + at)}" for at in branch], "stars": stars})
    finding = compute(asked(table, "stars", "Which need attention?"))
    assert finding.headline.startswith("Shop H ranks lowest: its average star rating is about 2.")
    assert [str(claim) for claim in finding.claims] == ["stands_out[Shop H]"]
    assert finding.key_figures[0].label == "Chance it is truly in the lowest 3"


@pytest.fixture(scope="module")
def subscriptions():
    rows = 1500
    random = np.random.default_rng(0)
    last = np.datetime64("2026-12-31")
    start = last - random.integers(700, size=rows)
    plan = np.resize(list(DAYS_LASTED), rows)
    end = start + np.ceil(random.exponential([DAYS_LASTED[each] for each in plan])).astype(int)
    going = end > last
    columns = {
        "customer_id": list(range(1001, 1001 + rows)),
        "signup_date": start.astype(str),
        "cancel_date": np.where(going, "", end.astype(str)),
        "status": np.where(going, "Active", "Gone"),
        "reason": np.where(going, "", random.choice(["Price", "Moved"], rows)),
        "plan": plan,
        "seats": random.integers(1, 9, rows),
    }
    return Table.from_columns(columns)


@pytest.fixture(scope="module")
def churn(subscriptions):
    return compute(asked(subscriptions, "signup_date", "What drives cancelling?"))


def test_columns_that_give_the_end_away_are_not_proposed_as_drivers(subscriptions):
    assert asked(subscriptions, "cancel_date", "What drives cancelling?").columns["predictors"] == ["plan", "seats"]


def test_the_headline_sets_the_riskiest_label_against_the_safest(churn):
    assert churn.headline.startswith("The risk of cancelling is about")
    assert churn.headline.endswith("where plan is Basic rather than Team.")
    assert float(churn.key_figures[-1].value) == pytest.approx(800 / 200, rel=0.2)
    assert "starting where plan is Basic" in churn.advice
    assert churn.data.startswith("1,500 customers")


def test_a_years_churn_is_the_first_quantity_to_link_to(churn):
    assert (
        next(iter(churn.posterior.marginals)).name != "ended_within"
    )  # the first is what a payoff means if it names none
    quantity = next(iter(offered_quantities(churn.posterior)))
    assert (quantity.name, quantity.label) == ("ended_within[365]", "Churn in 365 days")
    truth = np.mean([stats.expon.cdf(365, scale=days) for days in DAYS_LASTED.values()])
    assert quantity.belief.mean == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize(("cost", "advice"), [("£8,000", "On these figures it is worth doing"), ("£13,000", "Do not")])
def test_a_business_case_says_whether_to_go_ahead_and_on_what_inputs(cost, advice):
    inputs = {"Sales": "500 to 1,500", "Cost": cost, "Profit": "= Sales * 10 - Cost"}
    finding = compute(Recipe("estimate", inputs=inputs))
    assert finding.advice.startswith(advice)
    assert finding.premises == f"It rests on these inputs: sales (500 to 1,500); cost ({cost})."
