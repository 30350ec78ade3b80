from datetime import date

import numpy as np
import pytest

from engine.analyses.tracking.analysis import ANALYSIS
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.formulas.keys import Key
from engine.running.batch import compute
from engine.running.keys import fit_key
from engine.tables.table import Table
from tests.orders import WEEK, dates, orders, true_level

LEVEL = true_level(238, dip=70, drop=168)
SEEN = orders(LEVEL)[:210]


def recipe(values, times=None, priors=None, **options):
    table = Table.from_columns({"time": times or dates(len(values)), "value": np.asarray(values).tolist()})
    return Recipe("tracking", table=table, priors=priors or {}, options=options, words={"outcome": "order"})


def track(*given, **options):
    return compute(recipe(*given, **options))


def belief(finding, name):
    return finding.posterior.named[name].belief


def claims(finding, *kinds):
    return [str(claim) for claim in finding.claims if claim.kind in kinds]


@pytest.fixture(scope="module")
def found():
    return track(SEEN)


def test_it_finds_the_level_the_trend_and_the_total_that_were_simulated(found):
    assert belief(found, "now").median == pytest.approx(LEVEL[209], rel=0.025)
    assert belief(found, "growth").median == pytest.approx(0.32, abs=0.12)
    assert belief(found, "forecast_total").median == pytest.approx(LEVEL[210:].sum(), rel=0.03)
    assert belief(found, "forecast[7]").median == pytest.approx(LEVEL[216] * WEEK[6], rel=0.04)
    assert found.headline.startswith("Orders are running at about 3")
    assert "a day and growing" in found.headline


def test_a_dip_is_one_episode_and_a_drop_is_told_with_its_size_and_date(found):
    assert claims(found, "step", "turn", "unusual") == [f"step[{dates(1, row)[0]}]" for row in (70, 77, 168)]
    assert claims(found, "trend", "season") == ["trend", "season[7]"]
    drop, dip = found.view("Changes").build({}).sheet.rows
    assert (drop[:2], dip[:2]) == (["Lasting drop", "From 23 Jun 2025"], ["Dip", "17 to 23 Mar 2025"])
    assert [float(each[2].strip("−%")) for each in (drop, dip)] == pytest.approx([20, 50], abs=4)
    assert found.detail.endswith("on 23 Jun 2025 and have not made up the loss.")


def test_the_pattern_is_that_of_the_weekdays(found):
    page = found.view("Pattern").build({})
    assert page.figure.panels[0].marks[0].lengths == pytest.approx(WEEK - 1, abs=0.03)
    assert page.caption.startswith("Weekends are 3")


def test_yesterday_is_judged_against_its_own_weekday():
    usual = orders(true_level(91))
    assert "was normal for a Sunday" in track(usual).view("Changes").build({}).caption
    low = track([*usual, usual[-1]])
    assert "was unusually low for a Monday" in low.detail
    assert low.key_figures[-1].value == "Unusually low"


def test_the_chance_of_a_target_is_read_from_the_total_or_the_level_whichever_it_is_near(found):
    total = float(belief(found, "forecast_total").quantile(0.3))
    assert track(SEEN, threshold=total).named_values()["p_above"] == pytest.approx(0.7, abs=0.005)
    assert track(SEEN, threshold=total, question="below").named_values()["p_target"] == pytest.approx(0.3, abs=0.005)
    assert track(SEEN, threshold=200).named_values()["p_above"] > 0.99
    assert track(SEEN, threshold=700).named_values()["p_above"] < 0.01
    assert track(SEEN, threshold=500, target="total").named_values()["p_above"] == 1


def test_rows_so_far_count_towards_a_total_that_is_under_way():
    ahead = track(SEEN, by=dates(1, 219)[0], threshold=3900)
    under_way = track(SEEN, by=dates(1, 219)[0], since=dates(1, 200)[0], threshold=3900 + int(SEEN[200:].sum()))
    assert "forecast[10]" in ahead.posterior.named and "forecast[11]" not in ahead.posterior.named
    assert 0.05 < ahead.named_values()["p_above"] == under_way.named_values()["p_above"] < 0.95


def test_a_question_never_refits():
    asked = recipe(SEEN, by="2025-09-01", since="2025-07-01", threshold=5, target="total", horizon=3, question="below")
    assert fit_key(asked)[2:] == fit_key(recipe(SEEN))[2:]


def test_decide_draws_the_forecasts_together(found):
    keys = [Key("forecast_total"), *(Key("forecast", (str(step),)) for step in range(1, 29))]
    total, *days = found.posterior.draws(keys, (1, 500), 1).values()
    assert (total == sum(days)).all()


def test_a_coming_event_is_forecast_from_earlier_ones_of_its_name():
    level = true_level(120)
    level[[30, 65, 100]] *= 1.8
    events = [{"name": "Sale", "start": dates(1, row)[0]} for row in (30, 65, 100, 121)]
    finding = track(orders(level), events=events)
    assert not claims(finding, "unusual", "step")
    assert belief(finding, "forecast[2]").median == pytest.approx(1.8 * 448 * WEEK[121 % 7], rel=0.08)
    assert belief(finding, "forecast[9]").median == pytest.approx(451 * WEEK[121 % 7], rel=0.05)


def test_a_lasting_event_is_sized_and_claimed_only_if_it_changed_something():
    events = [
        {"name": name, "start": dates(1, row)[0], "effect": "lasting"} for name, row in (("Logo", 30), ("Price", 168))
    ]
    finding = track(SEEN, events=[*events, {"name": "Launch", "start": "2025-08-20"}])
    rows = {row[0]: row for row in finding.view("Changes").build({}).sheet.rows}
    assert list(rows) == ["Price", "Dip", "Logo"]
    assert float(rows["Price"][2].strip("−%")) == pytest.approx(20, abs=4)
    assert claims(finding, "step") == [f"step[{dates(1, row)[0]}]" for row in (70, 77, 168)]
    assert "what “Launch” does" in finding.warnings[0].text


def test_a_day_with_no_event_is_normal_where_events_are_rare():
    last = track([0] * 20 + [1] + [0] * 9).key_figures[-1]
    assert (last.value, last.range) in [("Normal", "0, against 0 to 1"), ("Normal", "0, against 0 to 2")]


def test_a_yearly_event_comes_again():
    level = true_level(710)
    level[353] /= 4
    finding = track(orders(level), events=[{"name": "Christmas", "start": "2020-12-25", "effect": "yearly"}])
    assert finding.posterior.named["forecast[9]"].label == "Forecast for 25 Dec 2026"
    assert belief(finding, "forecast[9]").median == pytest.approx(belief(finding, "forecast[2]").median / 4, rel=0.25)


def test_rows_that_are_left_out_say_nothing():
    events = [{"start": dates(1, 70)[0], "end": dates(1, 76)[0], "effect": "left_out"}]
    changed = SEEN.copy()
    changed[70:77] = 9999
    first, second = (track(values, events=events) for values in (SEEN, changed))
    assert first.rows_used == 203
    assert belief(first, "now").median == belief(second, "now").median
    assert claims(first, "step") == ["step[2025-06-23]"]


def test_the_textbook_model_says_what_it_ignores():
    finding = track(SEEN, assumptions="textbook")
    assert not claims(finding, "step", "season", "unusual")
    assert {check.departure.key for check in finding.checks if check.ignored} >= {"season", "steps"}


def test_priors_pull_the_starting_level_and_widen_the_forecast():
    values = np.random.default_rng(1).normal(100, 10, 8)
    free = track(values, kind="measurement")
    started = track(values, priors={"start": "Normal(92, 1)"}, kind="measurement")
    assert belief(started, "start").median == pytest.approx(92, abs=2)
    restless = track(values, priors={"speed": "15 to 25"}, kind="measurement")
    assert belief(restless, "forecast[3]").sd > 1.5 * belief(free, "forecast[3]").sd


def test_the_track_record_does_not_know_what_came_later():
    level = true_level(210, drop=196)
    page = track(orders(level), horizon=14).view("Track record").build({})
    missed = next(mark for mark in page.figure.panels[0].marks if mark.key == "missed")
    assert (missed.x >= np.datetime64(dates(1, 196)[0], "s").astype(float)).sum() >= 12
    assert len(missed.x) <= 24
    assert page.caption.startswith("It made 8 forecasts of 14 days")


def test_a_target_for_the_level_allows_for_the_time_of_year():
    months = (np.datetime64("2020-01") + np.arange(60)).astype(str).tolist()
    values = 10 - 8 * np.cos(np.arange(60) * np.pi / 6) + np.random.default_rng(3).normal(0, 1, 60)
    july, december = (
        track(values, months, kind="measurement", threshold=12, target="level", horizon=k) for k in (7, 12)
    )
    assert july.headline.startswith("Seasons aside, ")
    assert july.named_values()["p_above"] > 0.95 and december.named_values()["p_above"] < 0.05


def test_a_rate_is_tracked_as_a_percentage():
    successes = np.random.default_rng(2).binomial(2000, np.linspace(0.06, 0.03, 60))
    table = Table.from_columns({"time": dates(60), "successes": successes.tolist(), "trials": [2000] * 60})
    finding = compute(Recipe("tracking", table=table, options={"kind": "rate", "threshold": 0.05}))
    assert finding.headline.startswith("The success rate is now about 3.") and "falling" in finding.headline
    assert belief(finding, "forecast[1]").median == pytest.approx(0.03, abs=0.004)
    assert finding.named_values()["p_above"] < 0.01
    assert not finding.prior_tests


@pytest.mark.parametrize(
    ("values", "options", "field", "message"),
    [
        ([3, 4, 5], {}, "table", "only 3 complete rows"),
        ([7] * 30, {}, "columns.value", "is 7 throughout"),
        (SEEN[:20], {"horizon": 101}, "options.horizon", "101 days ahead is too far to forecast from 20 days"),
        (SEEN[:20], {"by": "2031-01-01"}, "options.by", "too far"),
        (SEEN[:20], {"by": "soon"}, "options.by", "is not a date"),
        (SEEN[:20], {"since": "2020-01-01", "threshold": 5}, "options.since", "6 Jan 2025 at the earliest"),
        (SEEN[:20], {"season": 30}, "options.season", "needs at least 45 rows"),
        (SEEN[:20], {"events": [{"start": "2025-01-09", "end": "2025-01-07"}]}, "options.events", "ends before"),
        (SEEN[:20], {"events": "Christmas"}, "options.events", "Write events like"),
    ],
)
def test_bad_input_is_refused_with_its_cause(values, options, field, message):
    with pytest.raises(InputError, match=message) as refusal:
        track(values, **options)
    assert refusal.value.field == field
    assert ANALYSIS.cards(recipe(values, **options))


def test_a_far_horizon_and_a_date_that_has_passed_are_answered_with_a_warning():
    assert "from only 20 days of data" in track(SEEN[:20], horizon=60).warnings[0].text
    assert "have reached your date" in track(SEEN[:20], by="2025-01-10").warnings[0].text


def track_column(name, values, times=None, **options):
    table = Table.from_columns({"date": times or dates(len(values)), name: np.asarray(values).tolist()})
    return compute(Recipe("tracking", data=table, columns={"time": "date", "value": name}, options=options))


def labels(finding):
    return [figure.label for figure in finding.key_figures]


@pytest.mark.parametrize("name", ["Active customers", "Members"])
def test_a_stock_is_not_added_up_over_time_nor_given_the_noise_of_fresh_events(name):
    members = (5000 + np.random.default_rng(0).normal(15, 10, 40).cumsum()).round()
    finding = track_column(name, members)
    low, high = belief(finding, "now").eti(0.95)
    assert low < members[-1] < high < low + 60  # Poisson noise alone would have an sd of 75
    assert finding.headline.startswith(f"{name} are now about 5,")
    assert labels(finding)[2].startswith("By ")


def test_a_stock_adds_up_across_the_rows_of_one_date():
    parts = np.random.default_rng(0).normal([300, 700], 5, (30, 2)).round().ravel()
    finding = track_column("Active users", parts, np.repeat(dates(30), 2).tolist(), per="week")
    assert belief(finding, "now").median == pytest.approx(1000, abs=10)


@pytest.mark.parametrize(
    ("name", "level", "start"), [("Net Sales", 450, "Net sales are"), ("Score", 50, "The average")]
)
def test_amounts_of_one_day_add_up_and_readings_are_averaged(name, level, start):
    values = np.random.default_rng(0).normal(50, 5, 270)
    finding = track_column(name, values, np.repeat(dates(30), 9).tolist(), kind="measurement")
    assert belief(finding, "now").median == pytest.approx(level, rel=0.03)
    assert finding.headline.startswith(start)


def test_the_length_of_a_month_and_its_weekends_are_no_pattern():
    days = np.array(dates(590), "datetime64[D]")
    finding = track_column(
        "tickets", np.random.default_rng(0).poisson(np.where(np.is_busday(days), 900, 200)), per="month"
    )
    assert not finding.claims
    for ahead in (1, 2, 6):
        first, following = (days[-1].astype("datetime64[M]") + ahead + np.arange(2)).astype("datetime64[D]")
        expected = 200 * (following - first).astype(int) + 700 * np.busday_count(first, following)
        assert belief(finding, f"forecast[{ahead}]").median == pytest.approx(expected, rel=0.01)
    assert labels(finding)[-1] == "This month so far"


def test_a_month_has_four_or_five_weekly_rows():
    weekly = np.random.default_rng(0).normal(1000, 20, 69)
    finding = track_column("Revenue", weekly, dates(7 * 69)[::7], kind="measurement", per="month")
    may, june = (belief(finding, f"forecast[{ahead}]").median for ahead in (1, 2))
    assert (may, june) == pytest.approx((4000, 5000), rel=0.03)  # their Mondays in 2026


@pytest.mark.parametrize(("name", "negative"), [("Revenue", False), ("Profit", True)])
def test_falling_revenue_stops_at_zero_but_a_profit_need_not(name, negative):
    values = np.linspace(1000, 100, 40) + np.random.default_rng(0).normal(0, 20, 40)
    finding = track_column(name, values, kind="measurement")
    assert (belief(finding, "forecast[14]").eti(0.95)[0] < 0) == negative


def test_a_unit_in_the_heading_follows_the_number_and_a_flat_level_holds_steady():
    finding = track_column("Weight (kg)", np.random.default_rng(0).normal(80, 0.3, 300), kind="measurement")
    assert finding.headline.startswith("Weight is now about ")
    assert finding.headline.endswith(" kg and holding steady.")


def test_counts_that_stop_fell_to_zero():
    finding = track_column("orders", np.r_[np.random.default_rng(0).poisson(50, 80), [0] * 10])
    assert finding.detail.startswith("They fell to zero on 27 Mar 2025")


@pytest.mark.parametrize("kind", ["counts", "measurement"])
def test_a_heading_whose_noun_comes_first_is_plural(kind):
    finding = track_column("Units sold", np.random.default_rng(0).poisson(50, 30), kind=kind)
    assert finding.headline.startswith("Units sold are running at about")


def test_the_advice_names_what_is_counted_and_the_drop_and_the_last_day_its_weekday(found):
    drop, last = (date.fromisoformat(str(dates(210)[at])) for at in (168, 209))
    assert " orders for the next 28 days" in found.advice
    assert found.advice.endswith(f"Find out what caused the drop around {drop.day} {drop:%b %Y}.")
    assert labels(found)[-1] == f"Last day, a {last:%A}"
