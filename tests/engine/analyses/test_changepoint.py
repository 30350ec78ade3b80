"""Any number of steps and turns, on simulated series whose truth is known."""

import json

import numpy as np
import pytest

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.running.offers import AS_MODEL
from engine.tables.table import Table

DAY = np.arange(280)
DATES = (np.datetime64("2026-01-05") + DAY).astype(str)
WEEK = np.array([1.2, 1.1, 1.1, 1.1, 1.2, 0.7, 0.6])
STEP = np.random.default_rng(0).normal(50, 4, 80) + 16 * (DAY[:80] >= 40)


def change(columns, priors=None, **options):
    return compute(Recipe("changepoint", table=Table.from_columns(columns), priors=priors or {}, options=options))


def measured(values, priors=None, **options):
    return change({"value": values}, priors, kind="measurement", **options)


def claims(finding):
    return [str(claim) for claim in finding.claims]


def level(finding, side):
    return finding.posterior.named[side].belief


def orders():
    means = (400 + 0.4 * DAY) * np.where((DAY >= 60) & (DAY < 67), 0.5, 1) * np.where(DAY >= 200, 0.8, 1)
    return {"time": DATES, "value": np.random.default_rng(1).poisson(means * WEEK[DAY % 7])}


def test_an_outage_and_a_lasting_drop_are_dated_behind_growth_and_weekends():
    finding = change(orders())
    assert claims(finding) == [*(f"step[{DATES[day]}]" for day in (60, 67, 200)), "trend", "season[7]"]
    assert finding.headline.startswith("Events fell by ")
    assert finding.headline.endswith("on 24 Jul 2026, one of two changes.")
    assert "lower than usual from 6 to 12 Mar 2026" in finding.detail
    assert len(finding.view("All changes").build({}).sheet.rows) == 2


def test_extra_variation_is_named_only_where_there_is_some():
    noisy = np.random.default_rng(5).negative_binomial(5, 0.1, 100)
    assert "overdispersion" in change({"value": noisy}).allowed_for
    assert "overdispersion" not in change(orders()).allowed_for


def test_the_order_of_dated_rows_does_not_matter():
    order = np.random.default_rng(0).permutation(len(DAY))
    shuffled = change({name: column[order] for name, column in orders().items()})
    assert shuffled.named_values() == change(orders()).named_values()


def test_the_levels_of_one_step_are_the_means_of_its_sides():
    finding = measured(STEP)
    values = finding.named_values()
    assert claims(finding) == ["step[41]"]
    assert (values["changed"], values["p_no_change"] < 0.01, values["p_change_at[41]"] > 0.8) == (1, True, True)
    assert sum(value for name, value in values.items() if name.startswith("p_change_at")) == pytest.approx(1)
    for side, rows in (("before", STEP[:40]), ("after", STEP[40:])):
        assert level(finding, side).median == pytest.approx(rows.mean(), abs=0.7)
        assert level(finding, side).sd == pytest.approx(4 / 40**0.5, rel=0.2)


def test_a_stated_prior_is_weighed_by_its_precision():
    free = level(measured(STEP), "after")
    stated = level(measured(STEP, {"after": "Normal(64, 1)"}), "after")
    precision = 1 + 1 / free.sd**2
    assert stated.mean == pytest.approx((64 + free.mean / free.sd**2) / precision, abs=0.05)
    assert stated.sd == pytest.approx(precision**-0.5, rel=0.05)
    assert "prior" in measured(STEP, {"after": "Normal(40, 1)"}).warnings[0].text


def test_steady_growth_is_a_trend_and_no_step():
    finding = measured(100 + 0.6 * DAY[:90] + np.random.default_rng(2).normal(0, 8, 90))
    assert (claims(finding), finding.named_values()["changed"]) == (["trend"], 0)
    assert finding.headline == "The level rose steadily, with no clear sudden change."


def test_growth_that_starts_is_a_turn():
    finding = measured(100 + (DAY[:120] - 60).clip(0) + np.random.default_rng(3).normal(0, 3, 120))
    assert claims(finding)[0] in [f"turn[{row}]" for row in range(57, 68)]
    assert len(finding.claims) == 1
    assert finding.headline.startswith("The trend turned upwards")


def test_noise_and_one_wild_row_are_no_change():
    counts = np.random.default_rng(4).poisson(20, 60)
    assert change({"value": counts}).headline == "There is no good evidence that events changed."
    counts[-1] = 1000
    assert claims(change({"value": counts})) == ["unusual[60]"]


@pytest.mark.parametrize(
    ("priors", "options"),
    [({}, {"assumptions": "textbook"}), ({}, {"dispersion": "none"}), ({"sd": 4}, {})],
)
def test_only_the_single_switch_point_opens_as_a_model(priors, options):
    single = measured(STEP, priors, **options)
    assert "one change of level" in single.model and AS_MODEL in [offer.label for offer in single.offers]
    assert not measured(STEP).offers


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"value": [0] * 6}, {}),
        ({"value": [3] * 6}, {"kind": "measurement"}),
        ({"value": [0] * 9 + [30, 0, 0, 60]}, {}),
        ({"value": [1e9, 1.1e9, 0.9e9, 2e9, 2.2e9]}, {}),
        ({"value": [5, 5, 5, 9, 9, 9]}, {"kind": "measurement"}),
        ({"value": [-3, 2, -1, 4]}, {"kind": "measurement", "allow": {"steps": False}}),
        ({"successes": [0, 0, 9, 0, 9, 9], "trials": [9] * 6}, {"kind": "rate"}),
        ({"successes": [9] * 5, "trials": [9] * 5}, {"kind": "rate"}),
        ({"time": [0, 0.01, 0.02, 5, 900], "value": [1, 2, 9, 3, 4]}, {}),
    ],
)
def test_extreme_data_give_a_finite_result_on_every_tab(columns, options):
    finding = change(columns, **options)
    json.dumps(result_object(finding), allow_nan=False)
    for view in finding.views:
        page = view.build({})
        for _, _, panel in page.figure.placed() if page.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()


@pytest.mark.parametrize(
    ("columns", "words"),
    [({"value": [3, 4, 9]}, "only 3 complete rows"), ({"value": [3, 4, 5, 6], "time": DATES[[0] * 4]}, "cover only")],
)
def test_too_few_rows_or_times_are_refused(columns, words):
    with pytest.raises(InputError, match=words):
        change(columns)


@pytest.mark.parametrize("seed", range(6))
def test_a_fall_that_stops_is_never_called_steady(seed):
    rng = np.random.default_rng(seed)
    days = DAY[:200][rng.random(200) < 0.55]
    weight = 88 - 0.04 * np.minimum(days, 120) + rng.normal(0, 0.4, len(days))
    finding = change({"time": DATES[days], "value": weight}, kind="measurement")
    assert "steadily" not in finding.headline
    assert "The trend" in finding.headline or "over time" in finding.headline


@pytest.mark.parametrize("seed", range(8))
def test_the_headline_and_the_key_figure_give_the_same_date(seed):
    signups = np.random.default_rng(seed).binomial(400, np.where(DAY[:140] < 100, 0.05, 0.03))
    finding = change({"time": DATES[:140], "successes": signups, "trials": [400] * 140}, kind="rate")
    assert f" {finding.key_figures[1].value}" in finding.headline
