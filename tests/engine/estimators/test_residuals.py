import numpy as np
import pytest
from scipy import optimize, special, stats

from engine.estimators.glm import COUNTING, LEAST_SQUARES, LOGISTIC, Component, fit_glm
from engine.estimators.residuals import Residuals, bend, between_labels, excess_zeros, none_impossible, spread_along
from engine.estimators.splines import EvenScale, hinges

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.normal(size=(2, 200))
LINE = np.column_stack([np.ones(200), X])


def test_adding_one_column_is_the_t_test_of_its_slope():
    y = 0.15 * X + NOISE
    assert Residuals.of(y).pattern(X[:, None]).p_value == pytest.approx(stats.linregress(X, y).pvalue, rel=1e-6)


def test_labels_are_compared_by_analysis_of_variance():
    codes = np.arange(200) % 5
    expected = stats.f_oneway(*(NOISE[codes == code] for code in range(5))).pvalue
    assert between_labels(NOISE, codes).p_value == pytest.approx(expected)


@pytest.mark.parametrize("test", [bend, spread_along])
@pytest.mark.parametrize("shape", [np.exp, np.round, np.positive])
def test_plain_noise_raises_few_alarms(test, shape):
    draws = np.random.default_rng(1).normal(size=(150, 2, 60))
    assert np.mean([test(noise, shape(x)).p_value < 0.05 for noise, x in draws]) < 0.1


def test_a_bend_and_a_growing_spread_are_found_in_any_units():
    for x in (X, 1e9 - 1e-3 * X):
        assert bend(X**2 + NOISE, x).p_value < 1e-10 and bend(np.sin(6 * X) + NOISE, x).p_value < 1e-4
        assert spread_along(NOISE * np.exp(X / 2), x).p_value < 1e-6


def test_zeros_and_impossible_values_are_counted_against_their_chances():
    chances = np.full(200, 0.1)
    assert excess_zeros(np.arange(200) < 30, chances) == pytest.approx(stats.binom.sf(29, 200, 0.1), abs=0.005)
    assert none_impossible(chances) == pytest.approx(0.9**200)


def test_hinges_follow_a_logarithm_and_leave_the_straight_line_alone():
    x = np.exp(X)
    columns = np.column_stack([hinge.at(x) for hinge in hinges(x, EvenScale.of(x), 3)])
    assert abs(np.corrcoef(x, columns.T)[0, 1:]).max() < 0.01
    assert Residuals.of(X, np.column_stack([np.ones(200), x, columns])).values.std() < 1e-4


@pytest.mark.parametrize(
    ("quasi", "y", "loss"),
    [
        (LOGISTIC, (X + NOISE > 0) * 1.0, lambda y, at: -stats.bernoulli.logpmf(y, special.expit(at)).sum()),
        (COUNTING, np.exp(X + NOISE / 2).round(), lambda y, at: -stats.poisson.logpmf(y, np.exp(at)).sum()),
    ],
)
def test_reweighting_reaches_the_maximum_likelihood(quasi, y, loss):
    best = optimize.minimize(lambda weights: loss(y, LINE @ weights), [0, 0]).x
    assert fit_glm(quasi, LINE, y, np.ones(200), np.zeros(2)).coefficients == pytest.approx(best, abs=2e-3)


def test_a_slope_between_balanced_groups_is_as_unsure_as_that_of_their_means():
    codes = np.arange(200) % 20
    x, y = X[codes], NOISE + 2 * X[20:][codes]
    matrix = np.column_stack([np.ones(200), x])
    fit = fit_glm(LEAST_SQUARES, matrix, y, np.ones(200), np.zeros(2), components=[Component(codes)])
    of_means = stats.linregress(X[:20], np.bincount(codes, y) / 10)
    assert fit.coefficients[1] == pytest.approx(of_means.slope, rel=1e-4)
    assert fit.errors[1] == pytest.approx(of_means.stderr, rel=0.05)
