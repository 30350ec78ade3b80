import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.beliefs import families as f
from engine.beliefs.grid import Grid
from engine.exact.next_value import next_measurement
from engine.exact.predictive import Exposure, Trials, next_wait

pytestmark = pytest.mark.filterwarnings("error")
LEVELS = np.array([0.01, 0.3, 0.6, 0.95])


def disguised(belief):
    """The same belief with no closed form to find."""
    return Grid(belief.log_density, belief.support, belief.landmarks[::4])


@pytest.mark.parametrize("form", [lambda belief: belief, disguised], ids=["closed form", "quadrature"])
@pytest.mark.parametrize(
    ("predict", "belief", "expected"),
    [
        (lambda rate: Trials(1).predict(rate), f.Beta(8, 4), stats.bernoulli(2 / 3)),
        (lambda rate: Trials(100).predict(rate), f.Beta(0.05, 0.1), stats.betabinom(100, 0.05, 0.1)),
        (lambda rate: Trials(50_000).predict(rate), f.Beta(8, 4), stats.betabinom(50_000, 8, 4)),
        (lambda rate: Trials(100).predict(rate), f.Beta(3e7, 7e7), stats.binom(100, 0.3)),
        (lambda rate: Exposure(10).predict(rate), f.Gamma(8, 4), stats.nbinom(8, 4 / 14)),
        (lambda rate: Exposure(1e6).predict(rate), f.Gamma(0.5, 2), stats.nbinom(0.5, 2 / (2 + 1e6))),
        (next_wait, f.Gamma(8, 4e9), stats.lomax(8, scale=4e9)),
        (next_wait, f.Gamma(0.3, 4), stats.lomax(0.3, scale=4)),
        (lambda mean: next_measurement(mean, 3), f.Normal(1e9, 4), stats.norm(1e9, 5)),
    ],
)
def test_predictions_agree_with_their_textbook_forms(predict, belief, expected, form):
    predicted, x = predict(form(belief)), expected.ppf(LEVELS)
    assert_allclose(predicted.cdf(x), expected.cdf(x), atol=2e-4)
    for moment, known in ((predicted.mean, expected.mean()), (predicted.sd, expected.std())):
        assert moment == (pytest.approx(known, rel=1e-4) if np.isfinite(known) else None)


def test_a_mixture_predicts_the_mixture_of_its_predictions():
    counts = np.arange(11.0)
    predicted = Trials(10).predict(f.Mixture([1, 3], [f.Beta(2, 9), f.Beta(9, 2)]))
    expected = 0.25 * stats.betabinom.pmf(counts, 10, 2, 9) + 0.75 * stats.betabinom.pmf(counts, 10, 9, 2)
    assert_allclose(predicted.density(counts), expected)


def test_a_level_prediction_has_one_central_hdi():
    assert_allclose(next_measurement(f.Uniform(0, 100), 1).hdi(0.5), [(25, 75)], atol=0.01)
    assert_allclose(Trials(10_000).predict(f.Uniform(0.1, 0.9)).hdi(0.5), [(3000, 7000)], atol=3)


def test_no_further_data_hold_no_events():
    assert Exposure(0).predict(f.LogNormal(0, 1)).hdi(0.95) == [(0, 0)]
