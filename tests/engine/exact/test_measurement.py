import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from engine.beliefs import families as f
from engine.errors import InputError
from engine.exact.likelihoods import NormalStatistics
from engine.exact.measurement import NormalInverseGamma, update_conjugate, update_separate

pytestmark = pytest.mark.filterwarnings("error")
VALUES = np.array([25.6, 23.1, 27.4, 24.9])
DATA = NormalStatistics.of(VALUES)


def figures(result):
    return np.array([(belief.mean, belief.sd, *belief.eti(0.9)) for belief in (result.mean, result.sd, result.next)])


def test_reference_priors_give_the_t_interval():
    result = update_separate(f.Flat(), f.LogFlat(), NormalStatistics.of(VALUES + 1e9))
    expected = stats.t.interval(0.95, 3, VALUES.mean(), stats.sem(VALUES))
    assert_allclose(np.array(result.mean.eti(0.95)) - 1e9, expected, atol=1e-5)
    assert result.log_evidence is None


def test_conjugate_evidence_is_multivariate_t_whatever_the_batching():
    prior = NormalInverseGamma(20, 2, 3, 8)
    expected = stats.multivariate_t(np.full(4, 20), 8 / 3 * (np.eye(4) + 1 / 2), df=6).logpdf(VALUES)
    first = update_conjugate(prior, NormalStatistics.of(VALUES[3:]))
    second = update_conjugate(first.joint, NormalStatistics.of(VALUES[:3]))
    assert first.log_evidence + second.log_evidence == pytest.approx(expected)
    assert_allclose(figures(second), figures(update_conjugate(prior, DATA)))


@pytest.mark.parametrize("count", [4, 30, 10**6])
def test_quadrature_agrees_with_the_closed_form(count):
    data = NormalStatistics(count, 25.0, 3.0 * count)
    grid = update_separate(f.truncate(f.Flat(), -1e30), f.truncate(f.LogFlat(), 1e-9), data)
    assert grid.method == "quadrature"
    assert_allclose(figures(grid), figures(update_separate(f.Flat(), f.LogFlat(), data)), rtol=2e-4)


@pytest.mark.parametrize(
    ("mean_prior", "sd_prior", "mean_twin", "sd_twin"),
    [
        (f.Normal(20, 5), f.HalfNormal(3), stats.norm(20, 5), stats.halfnorm(scale=3)),
        (f.Laplace(15, 1), f.Gamma(4, 2), stats.laplace(15, 1), stats.gamma(4, scale=0.5)),
        (f.Uniform(26, 30), f.Uniform(1, 4), stats.uniform(26, 4), stats.uniform(1, 3)),
    ],
)
def test_separate_priors_agree_with_a_brute_force_sum(mean_prior, sd_prior, mean_twin, sd_twin):
    mean, sd = np.arange(0.01, 50, 0.02)[:, None], np.arange(0.01, 20, 0.02)
    joint = mean_twin.pdf(mean) * sd_twin.pdf(sd) * np.exp(-((VALUES - mean) ** 2).sum(1)[:, None] / 2 / sd**2)
    joint *= 0.02**2 / (math.tau * sd**2) ** 2
    shares = joint / joint.sum()
    result = update_separate(mean_prior, sd_prior, DATA)
    assert (result.log_evidence, result.mean.mean, result.sd.mean, result.next.cdf(28.0)) == pytest.approx(
        (
            math.log(joint.sum()),
            (shares * mean).sum(),
            (shares * sd).sum(),
            (shares * stats.norm.cdf(28, mean, sd)).sum(),
        ),
        abs=2e-4,
    )


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_changing_units_changes_nothing_else(unit, offset):
    plain = update_separate(f.StudentT(3, 20, 5), f.HalfCauchy(3), DATA)
    priors = f.StudentT(3, 20 * unit + offset, 5 * unit), f.HalfCauchy(3 * unit)
    moved = update_separate(*priors, NormalStatistics.of(VALUES * unit + offset))
    shifts = offset * np.outer([1, 0, 1], [1, 0, 1, 1])
    assert_allclose((figures(moved) - shifts) / unit, figures(plain), rtol=2e-4)
    assert moved.log_evidence + 4 * math.log(unit) == pytest.approx(plain.log_evidence, abs=1e-5)


def test_moments_that_do_not_exist_are_none():
    result = update_separate(f.Flat(), f.Flat(), DATA)  # the mean is then t with 2 degrees of freedom
    assert (result.mean.mean, result.mean.sd, result.sd.sd) == (pytest.approx(25.25), None, None)
    assert update_separate(f.Flat(), f.LogFlat(), NormalStatistics.of(VALUES[:2])).mean.mean is None


@pytest.mark.parametrize("mean", [f.Normal(20, 5), f.Uniform(0, 100), f.Laplace(3, 1)])
def test_the_prior_predicts_what_simulation_does(mean):
    rng = np.random.default_rng(3)
    simulated = rng.normal(mean.draws(200_000, rng), np.abs(rng.normal(0, 3, 200_000)))
    levels = np.array([0.02, 0.3, 0.9])
    predicted = update_separate(mean, f.HalfNormal(3), NormalStatistics()).next
    assert_allclose(predicted.cdf(np.quantile(simulated, levels)), levels, atol=0.004)


@pytest.mark.parametrize(
    ("sd_prior", "values", "message"),
    [
        (f.LogFlat(), [1.0], "One value"),
        (f.HalfNormal(1), [0.1] * 3, "all the same"),
        (f.Flat(), [1.0, 2.0], "too few"),
    ],
)
def test_a_posterior_that_does_not_exist_is_explained(sd_prior, values, message):
    with pytest.raises(InputError, match=message):
        update_separate(f.Flat(), sd_prior, NormalStatistics.of(np.array(values)))


@pytest.mark.parametrize("width", [5, 1e6])
@pytest.mark.parametrize("offset", [1e12, 1e13])
def test_a_huge_offset_moves_the_answer_and_changes_nothing_else(offset, width):
    def shifted(by):
        data = NormalStatistics.of(np.array([1.0, 2, 4, 3, 2, 6]) + by)
        result = update_separate(f.StudentT(3, by, width), f.HalfCauchy(2), data)
        return result.log_evidence, result.sd.mean, result.mean.median - by, result.next.quantile(0.95) - by

    assert_allclose(shifted(offset), shifted(0), atol=5e-3)
