import numpy as np
import pytest
from scipy import integrate, stats

from engine.errors import InputError
from tests.engine.analyses.recipes import finding

WAITS = {"time": [3, 8, 5, 12], "event": [1, 1, 0, 1]}
VALUES = [25.6, 23.1, 27.4, 24.9]
TEXTBOOK = {"assumptions": "textbook"}
BY_TIME = {"unknown": "mean_time"}


def test_a_case_still_waiting_adds_time_but_no_event():
    found = finding("waiting", {"rate": "Gamma(2, 4)"}, {"threshold": 0.1, **TEXTBOOK}, **WAITS)
    assert found.named_values()["p_above"] == pytest.approx(stats.gamma(5, scale=1 / 32).sf(0.1))
    assert found.posterior.named["mean_time"].belief.mean == pytest.approx(8)
    evidence = integrate.quad(lambda r: stats.gamma(2, scale=1 / 4).pdf(r) * r**3 * np.exp(-28 * r), 0, 5)[0]
    assert found.named_values()["log_evidence"] == pytest.approx(np.log(evidence))
    assert "1 still waiting" in found.detail


@pytest.mark.parametrize(
    ("on_rate", "on_time"), [("Gamma(2, 4)", "InverseGamma(2, 4)"), ("LogNormal(-2, 1)", "LogNormal(2, 1)")]
)
def test_the_rate_and_the_mean_time_are_two_views_of_one_belief(on_rate, on_time):
    rate = finding("waiting", {"rate": on_rate}, {"null": 0.2}, **WAITS)
    time = finding("waiting", {"mean_time": on_time}, {"null": 5, **BY_TIME}, **WAITS)
    assert time.values() == pytest.approx(rate.values())
    for name in ("rate", "mean_time"):
        assert time.posterior.named[name].belief.eti(0.9) == pytest.approx(rate.posterior.named[name].belief.eti(0.9))


@pytest.mark.parametrize("count", [1, 3, 400])
def test_the_wait_for_several_events_is_beta_prime(count):
    found = finding("waiting", {"rate": "Gamma(2, 4)"}, {"future": count, **TEXTBOOK}, **WAITS)
    belief = found.posterior.named["future"].belief
    truth = stats.betaprime(count, 5, scale=32)
    assert belief.eti(0.9) == pytest.approx(truth.interval(0.9), rel=1e-4)
    assert (belief.mean, belief.sd) == pytest.approx((truth.mean(), truth.std()))


def test_the_default_priors_give_the_t_interval_and_prediction():
    found = finding("measurement", options={"future": 4}, value=VALUES)
    mean, sd = np.mean(VALUES), np.std(VALUES, ddof=1)
    for name, scale in (("mean", 0.5), ("next", 1.25**0.5), ("future", 0.5**0.5)):
        assert found.posterior.named[name].belief.eti(0.9) == pytest.approx(stats.t(3, mean, sd * scale).interval(0.9))
    assert "log_evidence" not in found.named_values()


def test_the_average_of_further_values_by_quadrature_matches_the_closed_form():
    belief = (
        finding("measurement", {"mean": "Normal(25, 1e4)"}, {"future": 4}, value=VALUES)
        .posterior.named["future"]
        .belief
    )
    truth = stats.t(3, np.mean(VALUES), np.std(VALUES, ddof=1) * 0.5**0.5)
    assert belief.eti(0.9) == pytest.approx(truth.interval(0.9), abs=0.01)


def test_the_bayes_factor_of_a_mean_averages_over_the_spread():
    def evidence(mean_sd, center):
        def at(sd):
            covariance = sd**2 * np.eye(4) + mean_sd**2
            return stats.halfnorm(scale=3).pdf(sd) * stats.multivariate_normal([center] * 4, covariance).pdf(VALUES)

        return integrate.quad(at, 0.1, 25)[0]

    found = finding("measurement", {"mean": "Normal(20, 5)", "sd": "HalfNormal(3)"}, {"null": 22}, value=VALUES)
    assert found.named_values()["log_bf10"] == pytest.approx(np.log(evidence(5, 20) / evidence(0, 22)), abs=1e-4)


@pytest.mark.parametrize(
    ("analysis", "priors", "options", "columns", "field", "words"),
    [
        ("waiting", {}, {}, {"time": [2, -1]}, "columns.time", "Row 2"),
        ("waiting", {}, BY_TIME, {"time": [2], "event": [0]}, "priors.mean_time", "No wait is over"),
        ("waiting", {"mean_time": "Gamma(1, 1)"}, {}, WAITS, "options.unknown", "Choose the same"),
        ("measurement", {}, {}, {"value": [2]}, "priors.sd", "One value"),
        ("measurement", {"sd": -1}, {}, {"value": [2]}, "priors.sd", "above 0"),
        ("measurement", {"mean_variance": "Normal(0, 1)"}, {}, {}, "priors.mean_variance", "NormalInverseGamma"),
        ("measurement", {"mean_variance": "NormalInverseGamma(0, 0, 1, 1)"}, {}, {}, "priors.mean_variance", "count"),
        ("measurement", {"mean_variance": "x", "sd": 1}, {}, {}, "priors.mean_variance", "both"),
        ("measurement", {"mean": {"low": 1, "high": 3, "middle": 4}}, {}, {}, "priors.mean.middle", "inside"),
    ],
)
def test_bad_input_is_tied_to_its_field(analysis, priors, options, columns, field, words):
    with pytest.raises(InputError) as caught:
        finding(analysis, priors, options, **columns)
    assert caught.value.field == field and words in caught.value.message
