import pytest
from scipy import stats

from engine.contract.recipe import Recipe
from engine.tables.table import Table


def test_a_range_stated_in_words_is_shown_as_a_range_and_can_be_dragged(open_window):
    user = open_window(Recipe("rate", "Rate", priors={"rate": "0.1 to 0.5"}))
    assert [user.named(f"{end} end of the range").text() for end in ("Low", "High")] == ["10%", "50%"]
    user.finding()
    user.drag("high", 60)
    stated = user.recipe.priors["rate"]
    assert stated["low"] == 0.1 and stated["high"] > 0.52
    assert stats.beta(user.belief().a, user.belief().b).interval(0.9) == pytest.approx((0.1, stated["high"]))
    user.undo()
    assert user.recipe.priors["rate"] == "0.1 to 0.5"


def test_a_range_typed_as_a_distribution_stays_in_its_field_even_while_it_is_wrong(open_window):
    user = open_window(Recipe("rate", "Rate", priors={"rate": "Beta(2, 2)"}))
    user.type("Distribution", "20% to 6%")
    assert "high end the greater" in user.error()
    assert user.named("Distribution").text() == "20% to 6%"
    user.type("Distribution", "20% to 60%")
    assert user.belief().eti(0.9) == pytest.approx((0.2, 0.6))
    assert user.recipe.priors["rate"] == user.named("Distribution").text() == "20% to 60%"


def test_the_weight_of_each_category_may_be_a_fraction(open_window):
    user = open_window(Recipe("categories", "Shares", table=Table.from_columns({"category": list("aaab")})))
    user.type("Weight of each category", "1/2")
    assert user.named("Weight of each category").text() == "1/2"
    assert user.belief("share[a]").mean == pytest.approx(0.7)
    user.click("My own")
    assert user.recipe.priors["shares"] == {"a": 0.5, "b": 0.5}
