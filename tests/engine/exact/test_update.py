import math
import subprocess
import sys
from functools import reduce
from operator import add

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, stats

from engine.beliefs import families as f
from engine.errors import InputError
from engine.exact.likelihoods import BinomialLikelihood, NormalLikelihood, PoissonLikelihood
from engine.exact.update import by_quadrature, update

pytestmark = pytest.mark.filterwarnings("error")
quick = settings(derandomize=True, deadline=None, max_examples=20)


def sizes(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


def binomials(most):
    return st.builds(
        lambda n, share: BinomialLikelihood(round(share * round(n)), round(n)), sizes(0, most), st.floats(0, 1)
    )


def poissons(most):
    return st.builds(PoissonLikelihood, sizes(0, most).map(lambda k: round(k) - 1), sizes(-2, most))


normals = st.lists(st.floats(-50, 50), min_size=1, max_size=5).map(lambda x: NormalLikelihood.of(np.array(x), 2.0))
CONJUGATE = {
    "beta": (st.builds(f.Beta, sizes(-1, 3), sizes(-1, 3)), binomials(7)),
    "gamma": (st.builds(f.Gamma, sizes(-1, 3), sizes(-3, 3)), poissons(7)),
    "normal": (st.builds(f.Normal, st.floats(-99, 99), sizes(-2, 4)), normals),
    "other rates": (
        st.sampled_from(
            [f.Uniform(0.2, 0.6), f.truncate(f.Beta(2, 3), upper=0.5), f.Mixture([9, 1], [f.Beta(40, 9), f.Beta(1, 1)])]
        ),
        binomials(5),
    ),
    "other counts": (st.sampled_from([f.Exponential(2), f.Uniform(1, 9), f.truncate(f.Flat(), 0)]), poissons(4)),
    "log-flat": (st.just(f.LogFlat()), st.builds(PoissonLikelihood, st.integers(1, 999), sizes(-9, 9))),
    "other means": (st.sampled_from([f.Flat(), f.HalfNormal(3), f.Uniform(-5, 5)]), normals),
}


def assert_same(first, second):
    assert first.sd == pytest.approx(second.sd, rel=1e-5, abs=0)
    figures = [(belief.mean, *belief.eti(0.9)) for belief in (first, second)]
    assert_allclose(*figures, rtol=0, atol=1e-5 * second.sd)


@pytest.mark.parametrize("kind", CONJUGATE)
@quick
@given(st.data())
def test_quadrature_agrees_with_every_closed_form(kind, data):
    prior, likelihood = map(data.draw, CONJUGATE[kind])
    exact, grid = update(prior, likelihood), by_quadrature(prior, likelihood)
    assert exact.method == "closed form"
    assert_same(grid, exact.posterior)
    assert exact.log_evidence == (pytest.approx(grid.log_area, abs=1e-6, rel=1e-10) if prior.proper else None)


@pytest.mark.parametrize(
    ("prior", "batch"),
    [
        (f.Beta(2, 3), binomials(3)),
        (f.Normal(0.2, 0.1), binomials(3)),
        (f.Mixture([1, 1], [f.Beta(900, 9), f.Beta(9, 900)]), binomials(4)),
        (f.LogNormal(0, 1), poissons(3)),
        (f.StudentT(3, 0, 5), normals),
    ],
)
@quick
@given(st.data())
def test_order_and_batching_do_not_matter(prior, batch, data):
    batches = data.draw(st.lists(batch, min_size=2, max_size=3))
    at_once = update(prior, reduce(add, batches))
    belief, log_evidence = prior, 0.0
    for likelihood in data.draw(st.permutations(batches)):
        step = update(belief, likelihood)
        belief, log_evidence = step.posterior, log_evidence + step.log_evidence
    assert_same(belief, at_once.posterior)
    assert log_evidence == pytest.approx(at_once.log_evidence, abs=1e-5)


@quick
@given(unit=sizes(-12, 12))
def test_changing_units_changes_nothing_else(unit):
    counts, exposures = np.array([3.0, 9]), np.array([1.0, 4])
    plain = update(f.HalfCauchy(2), PoissonLikelihood.of(counts, exposures))
    scaled = update(f.HalfCauchy(2 / unit), PoissonLikelihood.of(counts, exposures * unit))
    assert scaled.log_evidence == pytest.approx(plain.log_evidence, abs=1e-8)
    assert_allclose(np.array(scaled.posterior.hdi(0.95)) * unit, plain.posterior.hdi(0.95), rtol=1e-5)


def test_any_prior_agrees_with_direct_integration():
    def joint(rate):
        return stats.truncnorm.pdf(rate, -2, 8, 0.2, 0.1) * stats.binom.pmf(7, 10, rate)

    evidence = integrate.quad(joint, 0, 1)[0]
    result = update(f.Normal(0.2, 0.1), BinomialLikelihood.of(np.array([7.0]), np.array([10.0])))
    assert (result.method, result.log_evidence) == ("quadrature", pytest.approx(math.log(evidence)))
    assert result.posterior.sf(0.5) == pytest.approx(integrate.quad(joint, 0.5, 1)[0] / evidence)


def test_evidence_includes_the_constants_of_the_rows():
    values = np.array([25.6, 23.1, 27.4])
    expected = stats.multivariate_normal(np.full(3, 20), 25 + 4 * np.eye(3)).logpdf(values)
    assert update(f.Normal(20, 5), NormalLikelihood.of(values, 2)).log_evidence == pytest.approx(expected)
    counts = update(f.Gamma(2, 3), PoissonLikelihood.of(np.array([4.0]), np.array([5.0])))
    assert counts.log_evidence == pytest.approx(stats.nbinom.logpmf(4, 2, 3 / 8))


def test_a_prior_on_whole_numbers_is_enumerated():
    chances = stats.poisson.pmf(4, [1, 2, 3])
    posterior = update(f.DiscreteUniform(1, 3), PoissonLikelihood(4, 1)).posterior
    assert_allclose(posterior.density(np.array([1.0, 2, 3])), chances / chances.sum())


@pytest.mark.parametrize(
    "prior", [f.Beta(0.01, 0.01), f.Gamma(0.001, 0.001), f.Cauchy(0.5, 0.01), f.LogNormal(-3, 5), f.Uniform(0.6, 0.7)]
)
@pytest.mark.parametrize("data", [(0, 0), (0, 5000), (5000, 5000), (3, 1e6), (3e7, 1e8)])
@pytest.mark.parametrize("kind", [BinomialLikelihood, PoissonLikelihood])
def test_extreme_data_give_a_plot_and_summaries(prior, data, kind):
    posterior = update(prior, kind(*data)).posterior
    x, y = posterior.curve(*posterior.span())
    assert np.isfinite([*x, *y, posterior.median, *np.ravel(posterior.hdi(0.95))]).all()
    assert y.max() > 0


def test_with_no_data_the_answer_is_the_prior():
    assert update(f.LogFlat(), PoissonLikelihood()).posterior == f.LogFlat()


@pytest.mark.parametrize(
    ("prior", "likelihood", "message"),
    [
        (f.LogFlat(), PoissonLikelihood(0, 5), "does not exist"),
        (f.LogFlat(), BinomialLikelihood(0, 5), "does not exist"),
        (f.Flat(), PoissonLikelihood(2, 0), "does not exist"),
        (f.Uniform(2, 3), BinomialLikelihood(1, 5), "no probability"),
        (f.Bernoulli(0.5), BinomialLikelihood(1, 5), "rules out"),
    ],
)
def test_a_posterior_that_does_not_exist_is_explained(prior, likelihood, message):
    with pytest.raises(InputError, match=message):
        update(prior, likelihood)


def test_exact_methods_load_nothing_slow(pytestconfig):
    code = (
        "import sys, engine.beliefs.elicit, engine.exact.evidence, engine.exact.measurement;"
        "sys.exit(any(name in sys.modules for name in ('scipy.stats', 'scipy.optimize', 'scipy.integrate')))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath).returncode == 0
