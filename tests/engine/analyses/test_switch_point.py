"""The classic single switch point."""

import json

import numpy as np
import pytest

from engine.analyses.changepoint.analysis import ANALYSIS
from engine.analyses.changepoint.inputs import prior_inputs
from engine.beliefs.families import Exponential
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.tables.table import Table

COUNTS = [3, 5, 2, 4, 3, 4, 11, 9, 12, 8, 10, 13]
DAYS = [f"2026-03-{day:02}" for day in range(1, 13)]
NOISY = [3, 9, 1, 6, 0, 12, 4, 2, 30, 11, 55, 18, 41, 9, 26, 70]


def recipe(columns, priors=None, **options):
    options = {"assumptions": "textbook", "dispersion": "auto", **options}
    return Recipe("changepoint", table=Table.from_columns(columns), priors=priors or {}, options=options)


def change(columns, priors=None, **options):
    return compute(recipe(columns, priors, **options))


def chances(finding):
    return {name[12:-1]: value for name, value in finding.named_values().items() if name.startswith("p_change_at")}


def test_the_finding_names_the_first_row_at_the_new_level():
    finding = change({"time": DAYS, "value": COUNTS})
    assert finding.headline.startswith("The number of events per day rose from about 3.")
    assert finding.headline.endswith("most likely on 7 Mar 2026.")
    assert list(chances(finding)) == DAYS[1:]
    assert sum(chances(finding).values()) == pytest.approx(1)


def test_the_order_of_dated_rows_does_not_matter():
    order = np.random.default_rng(0).permutation(12)
    shuffled = change({"time": [DAYS[at] for at in order], "value": [COUNTS[at] for at in order]})
    assert shuffled.named_values() == change({"time": DAYS, "value": COUNTS}).named_values()


def test_no_change_falls_between_rows_of_one_date():
    repeated = change({"time": np.repeat(DAYS[:6], 2).tolist(), "value": COUNTS}, dispersion="none")
    summed = {"time": DAYS[:6], "value": np.reshape(COUNTS, (6, 2)).sum(axis=1), "exposure": [2] * 6}
    assert chances(repeated) == pytest.approx(chances(change(summed, dispersion="none")))


def test_rows_keep_their_numbers_when_one_is_skipped():
    finding = change({"value": [1, 1, "NA", 9, 9]})
    assert list(chances(finding)) == ["2", "4", "5"]
    assert finding.rows_skipped == 1


def test_a_rate_is_the_same_from_single_outcomes_as_from_totals():
    outcomes = ["no", "no", "no", "yes", "no", "yes", "yes", "yes"]
    totals = {"successes": [int(each == "yes") for each in outcomes], "trials": [1] * 8}
    assert change({"value": outcomes}, kind="rate").named_values() == change(totals, kind="rate").named_values()


def test_other_units_give_the_same_finding():
    celsius = np.array([10.2, 9.1, 10.8, 9.7, 12.3, 11.1, 13.0, 12.2, 11.9])
    other = change({"value": celsius * 1800 + 3e8}, kind="measurement")
    assert other.named_values() == pytest.approx(
        change({"value": celsius}, kind="measurement").named_values(), abs=1e-5
    )
    hours, days = (change({"value": NOISY, "exposure": [size] * 16}).named_values() for size in (24, 1))
    assert hours == pytest.approx(days, abs=1e-3)


def test_a_steady_series_is_said_to_hold_no_change():
    finding = change({"value": np.random.default_rng(0).poisson(20, 60)})
    assert finding.headline == "There is no good evidence that the number of events per period changed."
    assert finding.named_values()["p_no_change"] > 0.5


def test_a_rise_and_a_fall_are_not_passed_off_as_one_step():
    counts = np.random.default_rng(0).poisson(np.repeat([20, 60, 20], 30))
    [warning] = change({"value": counts}).warnings
    assert "several changes" in warning.text
    assert [str(claim) for claim in compute(warning.offer.recipe()).claims] == ["step[31]", "step[61]"]
    assert not change({"value": counts[:60]}).warnings
    assert "a rise at one time" in change({"value": [*counts[:45], *counts[44::-1]]}).headline


def test_the_textbook_model_warns_of_noise_and_offers_the_remedy():
    warning = change({"value": NOISY}, dispersion="none").warnings[0]
    assert "negative binomial" in compute(warning.offer.recipe()).detail


def test_a_real_change_in_noisy_counts_is_found():
    rng = np.random.default_rng(1)
    means = np.repeat([15, 35], [40, 34])
    findings = [change({"value": rng.poisson(means * rng.gamma(4, 1 / 4, 74))}) for _ in range(10)]
    assert sum(finding.named_values()["changed"] for finding in findings) >= 9


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"value": [0, 5]}, {}),
        ({"value": [0] * 6}, {}),
        ({"value": [0] * 9 + [30, 0, 0, 60]}, {}),
        ({"value": [0, 4, 0, 9, 0], "exposure": [0, 1, 0, 1, 0]}, {}),
        ({"value": [1e9, 1.1e9, 0.9e9, 2e9, 2.2e9]}, {}),
        ({"value": [5, 5, 5, 9, 9, 9]}, {"kind": "measurement"}),
        ({"successes": [0, 0, 9, 0, 9, 9], "trials": [9] * 6}, {"kind": "rate"}),
        ({"successes": [0, 0, 0], "trials": [9, 0, 9]}, {"kind": "rate"}),
        ({"time": ["2026-03-01 09:00", "2026-03-01 10:30", "2026-03-01 12:00"], "value": [1, 2, 9]}, {}),
    ],
)
def test_extreme_data_give_a_finite_result_on_every_tab(columns, options):
    finding = change(columns, **options)
    json.dumps(result_object(finding), allow_nan=False)
    assert np.isfinite(list(finding.named_values().values())).all()
    for view in finding.views:
        page = view.build({})
        for _, _, panel in page.figure.placed() if page.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()


@pytest.mark.parametrize(
    ("columns", "priors", "options", "words"),
    [
        ({"value": [3]}, {}, {}, "only 1 complete row"),
        ({"value": [3, 4, 9]}, {}, {"kind": "measurement"}, "at least 5 rows"),
        ({"value": [3] * 6}, {}, {"kind": "measurement"}, "all the same"),
        ({"value": [3, 4], "time": DAYS[:1] * 2}, {}, {}, "same time, 1 Mar 2026"),
        ({"value": [3, 4], "time": ["spring", "summer"]}, {}, {}, '"spring".*a number, or a date'),
        ({"value": [3, 4.5]}, {}, {}, "Row 2 has 4.5"),
        ({"value": COUNTS}, {"after": "LogNormal(1, 1)"}, {}, '"after" is LogNormal.*conjugate'),
        ({"value": COUNTS}, {"sd": 2}, {}, "for measurements"),
        ({"successes": [1, 2], "trials": [5, 5]}, {}, {}, "A share of trials"),
    ],
)
def test_bad_input_names_its_cause(columns, priors, options, words):
    with pytest.raises(InputError, match=words):
        change(columns, priors, **options)


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(
    ("columns", "priors", "options"),
    [
        ({"value": COUNTS, "time": DAYS}, {}, {}),
        ({"value": NOISY}, {}, {}),
        ({"value": COUNTS}, {}, {"kind": "measurement"}),
        (
            {"value": COUNTS},
            dict.fromkeys(["before", "after"], "NormalInverseGamma(7, 0.1, 2, 4)"),
            {"kind": "measurement"},
        ),
        ({"successes": NOISY, "trials": [80] * 16}, {}, {"kind": "rate"}),
    ],
)
def test_the_sampler_and_the_opened_model_agree_with_the_exact_answer(columns, priors, options):
    exact, sampled = change(columns, priors, **options), change(columns, priors, **options, sampler="nuts")
    assert chances(sampled) == pytest.approx(chances(exact), abs=0.05)
    for finding in (sampled, compute(exact.offers[0].recipe())):
        for name, (_, belief, _) in exact.posterior.named.items():
            assert finding.posterior.named[name].belief.median == pytest.approx(belief.median, abs=0.15 * belief.sd)


def test_a_clean_step_in_a_few_rows_is_described_but_not_claimed():
    finding = change({"value": [1, 1, 6, 6]})
    assert "seems to have risen" in finding.headline and "at row 3, but" in finding.headline
    assert "no good evidence" in finding.detail and not finding.named_values()["changed"]


def settled(stated):
    return ANALYSIS.settled(stated, ANALYSIS.check(stated))


def test_only_noisy_counts_get_a_scaled_default_which_then_stays_put():
    assert settled(recipe({"value": COUNTS})).priors == {}
    first = settled(recipe({"value": NOISY}))
    text = f"Exponential({1 / (2.5 * np.std(NOISY)):.6g})"
    assert [prior["scaled"] for prior in first.priors.values()] == [text, text]
    assert compute(first).named_values() == change({"value": NOISY}).named_values()
    more = {"value": [*NOISY, 90, 35]}
    assert settled(recipe(more, first.priors)).priors == first.priors
    assert change(more, first.priors).named_values() == change(more, {"before": text, "after": text}).named_values()
    assert settled(recipe(more, first.priors, dispersion="none")).priors == {}


@pytest.mark.parametrize("flat", ["Flat()", "Flat(lower=0)"])
def test_the_stand_in_for_a_stated_flat_prior_stays_put_too(flat):
    stated, more = {"before": flat, "after": "Gamma(2, 0.1)"}, {"value": [*NOISY, 90, 35]}
    assert settled(recipe({"value": COUNTS}, stated)).priors == stated
    first = settled(recipe({"value": NOISY}, stated))
    fixed = stated | {"before": f"Exponential({1 / (2.5 * np.std(NOISY)):.6g})"}
    assert change(more, first.priors).named_values() == change(more, fixed).named_values()
    assert "cannot have a flat prior" in prior_inputs(first)[0].remark(first, Exponential(1))


def test_the_history_reports_its_progress():
    shares = list(change({"value": NOISY}).view("History").steps({}))
    assert len(shares) > 5 and shares == sorted(shares) and 0.8 < shares[-1] < 1


def test_the_labels_that_count_as_failures_are_listed():
    finding = change({"value": ["won", "lost", "open", "won", "won"]}, kind="rate", success="won")
    assert finding.detail.endswith("as against “lost” and “open”.")
