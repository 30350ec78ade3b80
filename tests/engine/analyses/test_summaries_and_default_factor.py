"""Measurements known only by their mean, sd and number, and the default Bayes factor."""

import numpy as np
import pytest
from scipy import integrate, stats

from engine.errors import InputError
from engine.exact.default_factor import TTest
from engine.exact.likelihoods import NormalStatistics
from engine.running.batch import compute
from tests.engine.analyses.recipes import finding, marks, offered

VALUES = np.random.default_rng(0).normal(20, 3, 24)
SLEEP = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]


def summaries(*batches):
    return {"mean": [b.mean() for b in batches], "sd": [b.std(ddof=1) for b in batches], "n": list(map(len, batches))}


def ends(found, name="mean"):
    return found.posterior.named[name].belief.eti(0.95)


@pytest.mark.parametrize("priors", [{}, {"sd": 3}, {"mean": "Normal(18, 1)", "sd": "HalfNormal(4)"}])
def test_summaries_say_what_their_values_do(priors):
    whole = finding("measurement", priors, value=VALUES)
    parts = finding("measurement", priors, **summaries(VALUES[:9], VALUES[9:]))
    assert ends(parts) == pytest.approx(ends(whole))
    assert ends(parts, "next") == pytest.approx(ends(whole, "next"))
    assert parts.data == "24 measurements"
    assert all(view.build({}).caption is not None for view in parts.views)


def test_values_come_before_summaries_and_can_be_typed_beside_them():
    assert ends(finding("measurement", value=[1, 2, 3], mean=[9] * 3, sd=[1] * 3, n=[5] * 3)) == pytest.approx(
        stats.t(2, 2, 3**-0.5).interval(0.95)
    )
    typed = {role: [*cells, None] for role, cells in summaries(VALUES[1:]).items()}
    both = finding("measurement", value=[None, VALUES[0]], **typed)
    assert ends(both) == pytest.approx(ends(finding("measurement", value=VALUES)))


@pytest.mark.parametrize(("sd", "n", "words"), [(-1, 5, "sd is 0 or more"), (1, 2.5, "whole"), (1, 0, "1 or more")])
def test_an_impossible_summary_is_refused(sd, n, words):
    with pytest.raises(InputError, match=words):
        finding("measurement", mean=[3], sd=[sd], n=[n])


def test_groups_can_be_summaries_and_open_as_a_model(kernels):
    found = finding("compare", options={"kind": "measurement"}, group=["A", "B"], **summaries(VALUES[:9], VALUES[9:]))
    assert ends(found, "mean[A]") == pytest.approx(stats.ttest_1samp(VALUES[:9], 0).confidence_interval())
    assert ends(compute(offered(found, "Open as model")), "mean[A]") == pytest.approx(ends(found, "mean[A]"), abs=0.3)


@pytest.mark.parametrize(("t", "count", "freedom", "scale"), [(0.3, 5, 4, 0.707), (2.4, 13.8, 54, 1), (5, 90, 89, 0.1)])
def test_the_default_factor_averages_the_noncentral_t_over_a_cauchy(t, count, freedom, scale):
    def joint(effect):
        return stats.nct.pdf(t, freedom, effect * count**0.5) * stats.cauchy.pdf(effect, scale=scale)

    reach = 12 / count**0.5
    expected = integrate.quad(joint, -reach, reach, points=[0, t / count**0.5])[0] / stats.t.pdf(t, freedom)
    assert TTest(t, count, freedom).log_factor(scale) == pytest.approx(np.log(expected), abs=1e-6)


def test_two_samples_share_one_sd():
    test = TTest.two_samples(NormalStatistics.of(VALUES[:9]), NormalStatistics.of(VALUES[9:]))
    assert test == pytest.approx((stats.ttest_ind(VALUES[9:], VALUES[:9]).statistic, 9 * 15 / 24, 22))


def test_evidence_needs_no_prior_and_shows_its_robustness():
    found = finding("measurement", options={"null": 0, "assumptions": "textbook"}, value=SLEEP)
    assert np.exp(found.named_values()["log_bf_default"]) == pytest.approx(17.259, abs=0.001)
    page = found.view("Evidence").build({})
    assert "against exactly 0 is strong (17 to 1)" in page.caption
    assert 10 ** marks(page)["default"].y[0] == pytest.approx(17.259, abs=0.001)


def test_the_default_factor_counts_rows_that_are_alike_as_fewer():
    rng = np.random.default_rng(0)
    rows = {"user": np.repeat([f"u{k}" for k in range(12)], 20), "value": np.repeat(rng.normal(size=12), 20)}
    rows["value"] += rng.normal(0.3, 0.1, 240) - rows["value"].mean()
    checked, textbook = (
        finding("measurement", options={"null": 0, "assumptions": way}, **rows).named_values()["log_bf_default"]
        for way in ("checked", "textbook")
    )
    assert checked < 0 < 5 < textbook
