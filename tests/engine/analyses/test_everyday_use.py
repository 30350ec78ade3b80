"""What an analyst meets in keeping a belief up to date."""

import numpy as np
import pytest
from scipy import optimize, stats

from engine.checks.tipping import TippingPoint
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.observations.normal import NORMAL
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, marks, offered

ONWARD = "Use this posterior as the prior"


@pytest.mark.parametrize(("successes", "trials"), [(37, 120), (8, 10), (3100, 10_000), (2_600_000, 10_000_000)])
def test_the_tipping_point_and_its_curve_need_few_updates(successes, trials):
    def chance(weight):
        return stats.beta.sf(0.25, successes + 0.17 * weight, trials - successes + 0.83 * weight)

    asked = []
    tipping = TippingPoint(lambda weight: asked.append(weight) or chance(weight), True, 40)
    assert tipping.weight == pytest.approx(optimize.brentq(lambda w: chance(w) - 0.5, 1, 1e9), rel=0.005)
    powers, chances = tipping.curve()
    assert chances == pytest.approx(chance(10**powers), abs=0.02)
    assert len(asked) <= 22


def test_a_prior_that_only_approximates_an_earlier_result_says_so():
    fitted = offered(finding("measurement", {"mean": "Normal(21, 3)"}, value=[23.8, 21.4, 25.1, 26.7]), ONWARD)
    assert "only approximates the result of “First”" in compute(fitted).detail
    given = NORMAL.prior_input(fitted)
    assert "For an exact answer" in given.remark(fitted, given.read(fitted))
    exact = offered(finding("rate", successes=[3], trials=[10]), ONWARD)
    assert "approximates" not in compute(exact).detail


def test_a_rare_rate_is_also_given_as_one_in_so_many():
    assert 1 / stats.beta.median(4, 999_998) == pytest.approx(270_000, rel=0.02)
    assert "about 1 in 270,000" in finding("rate", successes=[3], trials=[1_000_000]).detail


def test_a_tally_of_categories_is_one_step_of_the_history():
    found = finding("categories", category=list("abcabc"), count=[14, 18, 16, 5, 1, 3])
    medians = marks(found.view("History").build({}))["estimate 0"].y
    assert medians == pytest.approx(stats.beta.median([1, 15, 20], [2, 36, 40]))


def test_the_handles_of_a_u_shaped_prior_stay_on_its_curve():
    shown = marks(finding("rate", {"rate": "Beta(0.3, 0.3)"}, successes=[0], trials=[1]).view("Belief").build({}))
    assert np.max([shown["low"].y, shown["high"].y]) <= shown["prior"].y.max()


def pasted(analysis, *columns):
    recipe = Recipe(analysis)
    return analysis_named(analysis).observations_input(recipe).log.with_pasted(recipe, columns)


def test_pasted_columns_find_their_place_in_the_log():
    counts = pasted("counts", ["Monday", "Tuesday"], ["4", "1,200"]).table.to_columns()
    assert counts == {"count": [4, 1200], "exposure": [1, 1], "label": ["Monday", "Tuesday"]}
    assert compute(pasted("measurement", ["1,250", "1,75", "1,5"])).posterior.named["mean"].belief.median == 1.5
    with pytest.raises(InputError, match="in this order: Successes, Trials"):
        pasted("rate", ["north"], ["web"], ["3"], ["10"])


def test_long_tails_and_distant_targets_leave_the_posterior_room():
    values = [23.8, 21.4, 25.1, 26.7, 22.9]
    page = finding("measurement", {"mean": "Cauchy(20, 3)"}, value=values).view("Belief").build({})
    axis, (low, high) = page.figure.panels[0].x, stats.cauchy.interval(0.9, 20, 3)
    assert -10 < axis.low < low and high < axis.high < 50
    page = finding("rate", options={"threshold": 0.5}, successes=[12], trials=[400]).view("Belief").build({})
    assert page.figure.panels[0].x.high < 0.1


@pytest.mark.parametrize("heading", ["Hb", "PaO2", "Volume (mL)"])
def test_capitals_that_mean_something_are_kept(heading):
    recipe = Recipe("measurement", data=Table.from_columns({heading: [4.0, 5.5, 6.1]}), columns={"value": heading})
    assert compute(recipe).headline.startswith(f"The average {heading} is")


@pytest.mark.parametrize(("priors", "moved"), [({}, False), ({"rate": "Beta(5, 5)"}, True)])
def test_only_an_estimate_that_the_user_gave_is_said_to_move(priors, moved):
    recipe = Recipe("rate", table=Table.from_columns({"successes": [7], "trials": [60]}), priors=priors)
    assert ("moved your estimate" in compute(recipe).detail) == moved


def test_findings_and_refusals_speak_the_users_words():
    weights = Recipe("measurement", data=Table.from_columns({"Weight": [4.0, 5.5, 6.1]}), columns={"value": "Weight"})
    assert compute(weights).headline.startswith("The average weight is")
    table, words = Table.from_columns({"successes": [30], "trials": [20]}), {"outcome": "order", "unit": "visit"}
    with pytest.raises(InputError, match="30 orders but only 20 visits"):
        compute(Recipe("rate", table=table, words=words))


@pytest.mark.parametrize("tab", ["Sensitivity", "Evidence"])
def test_instructions_stay_out_of_the_captions_that_are_printed(tab):
    page = finding("rate", successes=[3], trials=[10]).view(tab).build({})
    assert page.hint and page.caption and page.hint not in page.caption
