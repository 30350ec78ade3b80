"""Impact, on simulated series whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from engine.analyses.impact.analysis import ANALYSIS
from engine.analyses.impact.counterfactual import score
from engine.analyses.impact.inputs import OBSERVATIONS
from engine.contract.assumptions import checks_line
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.asking import UnansweredError
from engine.running.batch import compute
from engine.tables.table import Table
from tests.campaigns import REGIONS, START, regional_sales, weeks

WEEK = np.array([1.1, 1.15, 1.15, 1.1, 1, 0.55, 0.5])


def by_region(columns, **options):
    roles = {"time": "week", "value": "sales", "group": "region"}
    options = {"start": START, "treated": ["North", "South"], **options}
    return Recipe("impact", data=Table.from_columns(columns, "sales"), columns=roles, options=options)


def series(values, start, options=None, **controls):
    table = Table.from_columns({"value": values, **controls})
    columns = {"controls": list(controls)} if controls else {}
    return Recipe("impact", table=table, columns=columns, options={"start": start, **(options or {})})


def ends(found, name="lift"):
    return found.posterior.named[name].belief.eti(0.95)


def claims(found):
    return list(map(str, found.claims))


def noise(seed, count, sd=0.02):
    return np.random.default_rng(seed).lognormal(0, sd, count)


def every_tab(found):
    for view in found.views:
        page = view.build({})
        for _, _, panel in page.figure.placed() if page.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all(), view.name
            if panel.readout:
                assert "nan" not in panel.readout(panel.x.high, panel.y.low)
    for check in found.checks:
        check.picture()


def test_a_campaign_in_two_regions_is_measured_against_the_others():
    columns = regional_sales(0, lift=0.1)
    found = compute(by_region(columns))
    low, high = ends(found)
    assert 0.05 < low < 0.1 < high < 0.16 and claims(found) == ["effect"]
    assert found.headline.startswith("From 4 Aug 2025, sales in North and South were about ")
    assert "the 4 other regions" in found.detail and found.rows_used == 240
    treated = np.isin(columns["region"], ["North", "South"]) & (np.array(columns["week"]) >= START)
    actual = columns["sales"][treated].sum()
    draws = {str(key): each for key, each in found.posterior.draws(list(found.posterior.marginals), (1, 50), 0).items()}
    assert draws["total_effect"] == pytest.approx(10 * draws["effect"])
    assert draws["lift"] == pytest.approx(draws["total_effect"] / (actual - draws["total_effect"]))
    every_tab(found)


def test_campaigns_that_did_nothing_are_seldom_said_to_have_worked():
    found = [compute(by_region(regional_sales(seed))) for seed in range(20)]
    assert sum(not low < 0 < high for low, high in map(ends, found)) <= 3
    assert not any(each.claims for each in found)
    assert any(each.advice.endswith("evidence. More time would give a sharper answer.") for each in found)


def test_a_rise_that_every_region_shares_is_no_effect_even_if_they_were_flat_before():
    found = compute(by_region(regional_sales(1, growth=0, shared=0.25)))
    low, high = ends(found)
    assert -0.06 < low < 0 < high < 0.06 and found.headline.startswith("There is no clear sign")


def test_what_would_have_happened_owes_nothing_to_what_did():
    totals = []
    for lift in (0, 0.5):
        problem = ANALYSIS.check(by_region(regional_sales(2, lift=lift)))
        totals.append(ANALYSIS.fit(problem).outcome.total_without)
    assert totals[0] == pytest.approx(totals[1])


def test_the_sketch_of_a_drag_is_close_to_the_answer():
    problem = ANALYSIS.check(by_region(regional_sales(2, lift=0.1)))
    exact, rough = (ANALYSIS.fit(each).outcome.lift for each in (problem, ANALYSIS.sketched(problem)))
    assert np.median(rough) == pytest.approx(np.median(exact), abs=0.01)


def test_the_order_of_rows_and_the_units_do_not_matter():
    columns = regional_sales(3, lift=0.05)
    order = np.random.default_rng(0).permutation(240)
    other = {name: np.array(cells)[order] for name, cells in columns.items()}
    other["sales"] = other["sales"] / 1024
    assert ends(compute(by_region(other))) == pytest.approx(ends(compute(by_region(columns))), abs=0.002)


def test_a_region_that_was_itself_affected_is_named_and_left_out():
    columns = regional_sales(4, lift=0.1, spill=0.3)
    found = compute(by_region(columns))
    low, high = ends(found)
    assert low < 0.1 < high and "a change in East at the start" in str(checks_line(found.checks))
    overruled = compute(by_region(columns, allow={"affected_controls": False}))
    assert overruled.posterior.named["lift"].belief.median < low and not checks_line(overruled.checks).sound


def test_a_lone_control_that_changed_too_leaves_the_answer_open():
    after = 1 + 0.2 * (np.arange(60) >= 45)
    found = compute(series(100 * after * noise(0, 60), 46, elsewhere=40 * after * noise(1, 60)))
    low, high = ends(found)
    assert low < 0 and high > 0.2 and not found.claims
    assert "depends on whether the action also affected elsewhere" in found.headline
    every_tab(found)


def test_a_control_of_another_kind_is_a_regressor():
    rng = np.random.default_rng(0)
    warmth = rng.normal(5, 6, 60) + np.arange(60) / 6
    found = compute(series(200 - 3 * warmth + rng.normal(0, 2, 60) + 8 * (np.arange(60) >= 48), 49, warmth=warmth))
    low, high = ends(found, "effect")
    assert 4 < low < 8 < high < 12


def test_a_short_stretch_over_a_weekend_allows_for_the_weekday():
    day = np.arange(63)
    table = Table.from_columns(
        {"time": (np.datetime64("2025-01-06") + day).astype(str), "value": 500 * WEEK[day % 7] * noise(0, 63)}
    )
    found = compute(Recipe("impact", table=table, options={"start": "2025-03-08"}))
    low, high = ends(found)
    assert -0.08 < low < 0 < high < 0.08 and "season" in found.allowed_for


def test_an_end_leaves_out_what_came_after_it():
    values = 100 * noise(0, 50) + 30 * np.isin(np.arange(50), range(35, 40))
    found = compute(series(values, 36, {"end": 40}))
    low, high = ends(found, "total_effect")
    assert 120 < low < 150 < high < 180
    assert set(found.view("Impact").build({}).drags) == {"start", "end"}


def test_single_sales_add_up_within_each_region_and_date():
    columns = regional_sales(5, lift=0.1)
    halves = {name: np.tile(cells, 2) for name, cells in columns.items()}
    halves["sales"] = halves["sales"] / 2
    found = compute(by_region(halves))
    assert ends(found, "total_effect") == pytest.approx(ends(compute(by_region(columns)), "total_effect"))
    assert "added up" in found.detail


def test_a_row_that_was_copied_does_not_count_twice():
    columns = regional_sales(5)
    found = compute(by_region({name: np.append(cells, cells[35]) for name, cells in columns.items()}))
    assert ends(found) == pytest.approx(ends(compute(by_region(columns))))
    assert "in the week of 8 Sep 2025" in found.detail


def test_gaps_cost_a_date_or_a_control_and_are_reported():
    columns = regional_sales(6)
    columns["sales"][[3, *range(200, 225)]] = np.nan
    found = compute(by_region(columns))
    assert f"too many gaps: “{REGIONS[-1]}”" in found.detail
    assert found.rows_used + found.rows_skipped == 240 and found.rows_skipped == 26 + 4


def test_a_typo_after_the_start_is_no_effect_but_a_burst_at_the_start_is():
    values = 100 * noise(0, 40)
    typo = compute(series(np.where(np.arange(40) == 35, 10 * values, values), 31))
    assert not typo.claims and "a wild value at row 36" in str(checks_line(typo.checks))
    every_tab(typo)
    burst = compute(series(values + 300 * (np.arange(40) == 30), 31))
    low, high = ends(burst, "total_effect")
    assert low < 300 < high and claims(burst) == ["effect"]


@pytest.mark.parametrize(("effect", "end", "counted"), [("passing", 38, 7), ("lasting", 40, 5)])
def test_another_event_after_the_start_does_not_pass_for_the_effect(effect, end, counted):
    values = 100 * noise(0, 40) + 40 * np.isin(np.arange(1, 41), range(36, end + 1))
    found = compute(series(values, 31, {"events": [{"name": "Sale", "start": 36, "end": end, "effect": effect}]}))
    assert not found.claims and "Dates that “Sale” touched are not counted" in found.detail
    assert found.key_figures[2].label == f"Total over {counted} rows"


def test_a_jump_just_before_the_start_is_pointed_out():
    found = compute(series(100 * noise(0, 50) + 30 * (np.arange(50) >= 36), 41))
    assert "already jumped at row 37" in found.detail and not found.claims


def test_the_layout_by_date_can_be_chosen_for_a_table_with_a_column_called_group():
    columns = regional_sales(0)
    table = Table.from_columns({"week": columns["week"], "group": columns["region"], "sales": columns["sales"]})
    recipe = OBSERVATIONS.attach(Recipe("impact", options={"start": START}), table, OBSERVATIONS.layouts[0])
    assert "With no control" in compute(recipe).detail


def test_placebo_dates_lie_before_the_start_and_do_not_overlap():
    impact = ANALYSIS.fit(ANALYSIS.check(series(100 * noise(0, 90), 81)))
    edges = [edge for test in impact.placebos for edge in (test.points.start, test.points.stop)]
    assert len(impact.placebos) >= 4 and edges == sorted(edges) and edges[-1] <= 80


def test_too_many_false_alarms_widen_the_range():
    rng = np.random.default_rng(0)
    values = 100 + rng.normal(0, 1, 72) + np.repeat(np.cumsum([0, 0, 0, 9, -18, 36, -72, 144, 0]), 8)
    found, plain = (
        compute(series(values, 65, {"allow": {"false_alarms": allow, "steps": False}})) for allow in (True, False)
    )
    assert found.named_values()["false_alarms"] >= 3
    assert np.ptp(ends(found, "effect")) > 1.3 * np.ptp(ends(plain, "effect"))


def test_the_score_of_normal_draws_is_their_mean_over_their_sd():
    assert score(np.random.default_rng(0).normal(-6, 2, 100_000)) == pytest.approx(-3, abs=0.05)


@pytest.mark.parametrize(
    "recipe",
    [
        series(noise(0, 7), 7),
        series(np.random.default_rng(0).normal(size=200), 8),
        series(np.random.default_rng(0).poisson(1.5, 40), 30),
        series(np.append(100 * noise(0, 20), np.zeros(5)), 21),
        series(noise(0, 30), 25, twin=2 * noise(0, 30), flag=np.arange(30) >= 24),
        series(noise(0, 12), 8, **{f"c{k}": np.random.default_rng(k).normal(size=12) for k in range(15)}),
        by_region(regional_sales(0), treated=REGIONS),
    ],
    ids=["one row after", "far ahead", "small counts", "closed", "twin and flag", "many controls", "all treated"],
)
def test_awkward_series_get_an_answer_on_every_tab(recipe):
    found = compute(recipe)
    assert np.isfinite(ends(found, "effect")).all()
    every_tab(found)


@pytest.mark.parametrize(
    ("recipe", "field", "words"),
    [
        (series([1, 2, 3], 2), "table", "only 3 complete rows"),
        (series([5] * 20, 15), "columns.value", "Every value is 5"),
        (series([0] * 15 + [3, 4, 5], 16), "options.start", "Every value before the start is 0"),
        (series(noise(0, 20), 25), "options.start", "after the last row"),
        (series(noise(0, 20), -3), "options.start", "has no rows before it"),
        (series(noise(0, 20), 4), "options.start", "only 3 rows before it"),
        (series(noise(0, 20), ""), "options.start", "When did it start?"),
        (series(noise(0, 20), 15, {"end": 10}), "options.end", "No row lies"),
        (series(noise(0, 6000), 10), "options.end", "5,000 is the most"),
        (replace(series(noise(0, 20), 15), columns={"controls": ["value"]}), "columns.controls", "its own control"),
        (by_region(regional_sales(0), start="soon"), "options.start", "is not a date"),
        (by_region(regional_sales(0), treated=["Nroth"]), "options.treated", 'Did you mean "North"'),
        (by_region({**regional_sales(0), "week": weeks(1) * 240}), "columns.time", "cover only 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(recipe, field, words):
    with pytest.raises(InputError) as refusal:
        compute(recipe)
    assert refusal.value.field == field and words in refusal.value.message


def test_it_asks_which_regions_got_it():
    with pytest.raises(UnansweredError) as refusal:
        compute(by_region(regional_sales(0), treated=[]))
    assert set(refusal.value.question.candidates) == set(REGIONS)


def test_a_drift_from_the_controls_that_began_earlier_is_less_often_taken_for_the_effect():
    """The treated regions gain 0.6% a week from 8 weeks before the start, and the action does nothing."""
    gain = np.exp(0.006 * (np.tile(np.arange(40), 6) - 22).clip(0) * (np.arange(240) < 80))
    tables = [(each := regional_sales(seed)) | {"sales": each["sales"] * gain} for seed in range(20)]
    allowing = [compute(by_region(each)) for each in tables]
    ignoring = [compute(by_region(each, allow={"parting": False})) for each in tables]
    assert sum(bool(each.claims) for each in allowing) <= 5 < 10 <= sum(bool(each.claims) for each in ignoring)
    assert sum(ends(each)[0] < 0 for each in allowing) >= 2 * sum(ends(each)[0] < 0 for each in ignoring)
