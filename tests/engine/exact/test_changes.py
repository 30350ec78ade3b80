import numpy as np
import pytest
from scipy import special, stats

from engine.beliefs.families import InverseGamma, LogFlat
from engine.beliefs.transformed import square_root
from engine.exact.changes.conjugate import FLAT_RATE, SwitchSeries, conjugate_change, mixture_belief
from engine.exact.changes.normal import NormalPrior, normal_change
from engine.exact.changes.overdispersed import OverdispersedSeries
from engine.exact.conjugate.components import BETAS, GAMMAS


def series(values, sizes=None):
    values = np.array(values, float)
    return SwitchSeries(
        values, np.ones(len(values)) if sizes is None else np.array(sizes, float), np.arange(1, len(values))
    )


def brute_force(family, rows, prior, agreements=None):
    """The log Bayes factor, the chance of each cut, and the levels with their weights before the change."""
    link = np.linspace(-9, 9, 900)[:, None]
    level, y, n = family.back(link), rows.values, rows.sizes
    k = np.ones((1, 1, 1)) if agreements is None else agreements[:, None, None]
    if family is BETAS:
        log_prior = stats.beta.logpdf(level, *prior) + np.log(level * (1 - level))
        plain = agreements is None
        logs = (
            stats.binom.logpmf(y, n, k * level) if plain else stats.betabinom.logpmf(y, n, level * k, (1 - level) * k)
        )
    else:
        log_prior = stats.gamma.logpdf(level, prior[0], scale=1 / prior[1]) + link
        plain = agreements is None
        logs = stats.poisson.logpmf(y, k * level * n) if plain else stats.nbinom.logpmf(y, k, k / (k + level * n))
    sums, log_prior = logs.cumsum(axis=-1), log_prior + np.log(link[1] - link[0])
    joint = sums[..., :-1] + log_prior + special.logsumexp(sums[..., -1:] - sums[..., :-1] + log_prior, 1)[:, None]
    log_bf = special.logsumexp(joint) - np.log(len(y) - 1) - special.logsumexp(sums[..., -1:] + log_prior)
    weights = special.softmax(joint)
    return log_bf, weights.sum(axis=(0, 1)), level[:, 0], weights.sum(axis=(0, 2))


def assert_matches(change, expected, tolerance):
    log_bf, chances, levels, weights = expected
    assert change.log_bf == pytest.approx(log_bf, abs=tolerance)
    assert change.chances == pytest.approx(chances, abs=tolerance)
    assert change.before.mean == pytest.approx(weights @ levels, rel=tolerance)
    assert change.before.cdf(levels) == pytest.approx(weights.cumsum() - weights / 2, abs=0.01)


CASES = [
    (GAMMAS, series([4, 1, 9, 0, 3, 30, 12, 45, 8, 21], [1, 0.5, 2, 1, 1, 3, 1, 2, 1, 1]), (1.0, 0.1)),
    (GAMMAS, series([9, 14, 7, 11, 60, 95, 41, 70, 12, 6, 15, 9]), (2.0, 0.05)),  # two changes compete
    (BETAS, series([1, 12, 0, 7, 30, 9, 41, 20], [20, 50, 9, 80, 60, 50, 55, 70]), (1.0, 2.0)),
]


@pytest.mark.parametrize(("family", "rows", "prior"), CASES)
def test_a_conjugate_change_matches_brute_force(family, rows, prior):
    assert_matches(conjugate_change(family, rows, (prior, prior)), brute_force(family, rows, prior), 1e-4)


@pytest.mark.parametrize(("family", "rows", "prior"), CASES)
def test_an_overdispersed_change_matches_brute_force(family, rows, prior):
    dispersion = OverdispersedSeries(family, rows)
    edges = np.linspace(*dispersion.limits, 41)
    expected = brute_force(family, rows, prior, np.exp((edges[1:] + edges[:-1]) / 2))
    assert_matches(dispersion.change((prior, prior)), expected, 3e-3)


def test_the_short_cut_for_long_series_gives_the_same_answer(monkeypatch):
    rng = np.random.default_rng(2)
    rows = series(rng.poisson(np.repeat([20, 23], [900, 600]) * rng.gamma(3, 1 / 3, 1500)))
    quick = OverdispersedSeries(GAMMAS, rows).change((FLAT_RATE, FLAT_RATE))
    monkeypatch.setattr("engine.exact.changes.overdispersed._MANY_ROWS", 10**6)
    full = OverdispersedSeries(GAMMAS, rows).change((FLAT_RATE, FLAT_RATE))
    assert quick.log_bf == pytest.approx(full.log_bf, abs=0.03)
    assert np.abs(quick.chances - full.chances).sum() < 0.01
    assert quick.after.eti(0.9) == pytest.approx(full.after.eti(0.9), rel=1e-3)


def test_the_chances_add_up_to_one_however_large_the_counts():
    change = conjugate_change(GAMMAS, series([1e12, 1e12 + 5, 1e12 - 9, 1e12]), (FLAT_RATE, FLAT_RATE))
    assert change.chances.sum() == pytest.approx(1, abs=1e-12)


def test_a_step_alone_is_not_extra_variation():
    rng, priors = np.random.default_rng(0), (FLAT_RATE, FLAT_RATE)
    means = np.repeat([5, 50], 30)
    for counts, overdispersed in ((rng.poisson(means), False), (rng.poisson(means * rng.gamma(4, 0.25, 60)), True)):
        rows = series(counts)
        assert OverdispersedSeries(GAMMAS, rows).evident(conjugate_change(GAMMAS, rows, priors)) == overdispersed


VALUES = np.array([10.2, 9.1, 10.8, 9.7, 12.3, 11.1, 13.0, 12.2, 11.9])


def test_measurements_under_the_reference_prior_have_the_closed_form():
    cuts, n = np.arange(1, 9), len(VALUES)
    within = np.array([VALUES[:k].var() * k + VALUES[k:].var() * (n - k) for k in cuts])
    chances = special.softmax(-np.log(cuts * (n - cuts)) / 2 - (n - 2) / 2 * np.log(within))
    change = normal_change(series(VALUES), (NormalPrior(), NormalPrior()), LogFlat())
    assert change.chances == pytest.approx(chances, abs=1e-7)
    below = stats.t.cdf(10.5, n - 2, VALUES.cumsum()[:-1] / cuts, np.sqrt(within / (n - 2) / cuts))
    assert change.before.cdf(10.5) == pytest.approx(chances @ below, abs=1e-4)


@pytest.mark.parametrize("known", [True, False])
def test_the_bayes_factor_of_measurements_is_a_ratio_of_multivariate_densities(known):
    def log_evidence(cut):
        late = np.arange(9) >= cut
        shape, mean = np.eye(9) + 4 * (late[:, None] == late), np.where(late, 12, 10)
        if known:
            return stats.multivariate_normal.logpdf(VALUES, mean, shape * 0.25)
        return stats.multivariate_t.logpdf(VALUES, mean, shape * 2 / 3, df=6)

    priors = [NormalPrior(mean, 1.0) if known else NormalPrior(mean, 0.0, 0.25) for mean in (10, 12)]
    change = normal_change(series(VALUES), tuple(priors), 0.5 if known else square_root(InverseGamma(3, 2)))
    logs = [log_evidence(cut) for cut in range(1, 9)]
    assert change.log_bf == pytest.approx(special.logsumexp(logs) - np.log(8) - log_evidence(9), abs=1e-6)


def test_merging_the_parts_of_a_mixture_keeps_its_quantiles():
    rng = np.random.default_rng(0)
    b = np.arange(1.0, 3001)
    a, logs = 1 + rng.poisson(4, 3000).cumsum().astype(float), rng.normal(size=3000)
    found = mixture_belief(GAMMAS, logs, a, b).quantile(levels := np.array([0.025, 0.5, 0.975]))
    assert stats.gamma.cdf(found[:, None], a, scale=1 / b) @ special.softmax(logs) == pytest.approx(levels, abs=2e-4)
