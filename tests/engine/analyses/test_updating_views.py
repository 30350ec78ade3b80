import re

import numpy as np
import pytest
from msgspec.structs import astuple
from scipy import optimize, stats

from engine.running.batch import compute
from tests.engine.analyses.recipes import finding, marks, offered


def page(found, view, **picks):
    return found.view(view).build(picks)


def test_history_follows_the_dates_and_leaves_out_what_is_switched_off():
    log = {"date": ["2026-03-09", "2026-03-02", "2026-03-05"], "label": ["B", "A", "Off"], "included": [1, 1, 0]}
    found = finding("rate", successes=[8, 1, 5], trials=[10, 10, 5], **log)
    medians = [stats.beta(a, b).median() for a, b in ((1, 1), (2, 10), (10, 12))]
    assert marks(page(found, "History"))["estimate 0"].y == pytest.approx(medians)
    assert page(found, "History", step=1).caption.startswith("After A, 2 Mar 2026: about 15%")


def test_a_long_history_is_thinned_and_each_step_is_exact():
    outcomes = np.random.default_rng(1).random(20_000) < 0.3
    line = marks(page(finding("rate", outcome=outcomes), "History"))["estimate 0"]
    seen = np.append(0, np.cumsum(outcomes))[line.x.astype(int)]
    assert len(line.x) <= 81 and line.x[-1] == 20_000
    assert line.y == pytest.approx(stats.beta(1 + seen, 1 + line.x - seen).median())


def test_history_starts_once_there_is_a_posterior():
    assert marks(page(finding("measurement", value=[3, 5, 4, 8]), "History"))["estimate 0"].y == pytest.approx(
        [4, 4, 5]
    )


def test_the_tipping_point_is_where_the_chance_crosses_a_half():
    shown = page(finding("rate", options={"threshold": 0.5}, successes=[70], trials=[100]), "Sensitivity")
    guess = 1 / (1 + np.exp(0.64))
    weight = optimize.brentq(lambda w: stats.beta(70 + guess * w, 30 + (1 - guess) * w).sf(0.5) - 0.5, 1, 1e4)
    assert 10 ** marks(shown, 1)["tipping"].position == pytest.approx(weight, rel=0.005)
    assert f"would need a prior worth {round(weight, -1):g} trials" in shown.caption
    assert [row[0] for row in shown.sheet.rows] == ["Yours", "Neutral", "Sceptical", "Optimistic"]


@pytest.mark.parametrize("asked", [{"question": "above"}, {"question": "below"}, {"upper_threshold": 0.6}])
def test_the_sceptic_doubts_the_claim_and_the_optimist_favours_it(asked):
    options = {"threshold": 0.4, "question": "between"} | asked
    rows = page(finding("rate", options=options, successes=[4], trials=[9]), "Sensitivity").sheet.rows
    _, neutral, sceptical, optimistic = (float(row[-1].rstrip("%")) for row in rows)
    assert sceptical < neutral < optimistic


def test_evidence_gives_the_bayes_factor_and_the_p_value():
    shown = page(finding("rate", options={"threshold": 0.5}, successes=[7], trials=[10]), "Evidence")
    factor, p_value = 1 / 11 / stats.binom(10, 0.5).pmf(7), stats.binomtest(7, 10).pvalue
    assert [row[-1] for row in shown.sheet.rows] == [f"Bayes factor {factor:.2g}", f"p = {p_value:.2g}"]
    assert "evidence for exactly 50% is too weak to tell" in shown.caption


def test_a_value_that_fits_badly_is_not_endorsed_for_beating_a_vague_prior():
    shown = page(finding("rate", options={"null": 0.001}, successes=[0], trials=[5000]), "Evidence")
    assert shown.caption.startswith("Exactly 0.1% fits the data poorly")


def test_evidence_beyond_the_range_of_floats_is_still_written():
    shown = page(finding("rate", options={"null": 0.5}, successes=[60_000], trials=[100_000]), "Evidence")
    power = (-np.log(100_001) - stats.binom(100_000, 0.5).logpmf(60_000)) / np.log(10)
    assert f"decisive: the data are {10 ** (power % 1):.1f}e{int(power)} times" in shown.caption
    assert marks(shown)["factor"].lengths[0] == pytest.approx(power)


def test_the_prediction_shows_what_the_prior_alone_expects():
    shown = marks(
        page(finding("rate", {"rate": "Beta(2, 8)"}, {"future": 20}, successes=[5], trials=[10]), "Prediction")
    )
    assert shown["prior"].y == pytest.approx(stats.betabinom(20, 2, 8).pmf(shown["prior"].x))
    assert shown["bars"].lengths == pytest.approx(stats.betabinom(20, 7, 13).pmf(shown["bars"].positions))


def test_the_textbook_prediction_notices_an_outlier_and_wear():
    def caption(analysis, **columns):
        return page(finding(analysis, options={"assumptions": "textbook"}, **columns), "Prediction").caption

    rng = np.random.default_rng(2)
    assert "ignores a wild value in row 61" in caption("measurement", value=[*rng.normal(size=60), -9])
    assert "ignores a risk that rises" in caption("waiting", time=rng.weibull(3, 80))
    assert "follow what this model predicts" in caption("waiting", time=rng.exponential(3, 80))
    assert "Too few waits" in caption("waiting", time=rng.exponential(3, 8))


@pytest.mark.parametrize(
    ("analysis", "priors", "columns", "seen"),
    [
        ("rate", {"rate": "Beta(90, 10)"}, {"successes": [4], "trials": [30]}, 4 / 30),
        ("counts", {"rate": "Gamma(100, 100)"}, {"count": [200], "exposure": [20]}, 10),
        ("waiting", {"rate": "Gamma(100, 100)"}, {"time": [20] * 30}, 0.05),
        ("measurement", {"mean": "Normal(0, 1)"}, {"value": [29, 31, 30, 32, 28, 30] * 4}, 30),
    ],
)
def test_a_conflict_is_reported_with_a_way_out(analysis, priors, columns, seen):
    found = finding(analysis, priors, **columns)
    assert "contradict your prior" in found.warnings[0].text
    widened = compute(offered(found, "Loosen the prior"))
    assert not widened.warnings
    assert next(iter(widened.posterior.named.values())).belief.median == pytest.approx(seen, rel=0.15)


def test_three_values_and_a_family_make_a_prior():
    prior = {"low": 1, "middle": 3, "high": 9, "sure": 0.8, "family": "LogNormal"}
    belief = finding("counts", {"rate": prior}).posterior.named["rate"].belief
    assert belief.quantile(np.array([0.1, 0.5, 0.9])) == pytest.approx([1, 3, 9])


@pytest.mark.parametrize("prior", ["Beta(1, 1)", "Beta(0.5, 0.5)", "Normal(0.2, 0.01)"])
@pytest.mark.parametrize(("successes", "trials"), [(0, 0), (0, 5000), (3, 10**6), (2000, 2000)])
def test_extreme_data_fill_every_tab(prior, successes, trials):
    found = finding("rate", {"rate": prior}, {"threshold": 0.001}, successes=[successes], trials=[trials])
    for view in found.views:
        shown = view.build({})
        assert not re.search(r"\b(nan|inf|None)\b", shown.caption)
        for _, _, panel in shown.figure.placed() if shown.figure else ():
            arrays = [value for mark in panel.marks for value in astuple(mark) if isinstance(value, np.ndarray)]
            assert arrays and all(np.isfinite(array).all() for array in arrays)
    axis, (low, high) = page(found, "Belief").figure.panels[0].x, found.posterior.named["rate"].belief.eti(0.95)
    assert axis.low <= low and high <= axis.high and axis.high - axis.low < 30 * (high - low)
