import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from engine.beliefs.elicit import FITTABLE, fit_quantiles, fit_range
from engine.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")
SURE = st.sampled_from([0.5, 0.8, 0.9, 0.95, 0.99, 0.999])


@pytest.mark.parametrize("name", [name for name in FITTABLE if name != "Beta"])
@settings(derandomize=True, deadline=None, max_examples=40)
@given(power=st.floats(-9, 12), stretch=st.floats(-5, 9), sure=SURE)
def test_a_range_of_any_size_is_met(name, power, stretch, sure):
    ends = 10**power * np.array([1, 1 + 10**stretch])
    assert_allclose(fit_range(name, *ends, sure).cdf(ends), [(1 - sure) / 2, (1 + sure) / 2], atol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(start=st.floats(-20, 10), stretch=st.floats(-4, 1), sure=SURE)
def test_a_beta_meets_any_range(start, stretch, sure):
    ends = special.expit([start, start + 10**stretch])
    beta = fit_range("Beta", *ends, sure, (0, 1))
    assert_allclose(stats.beta.cdf(ends, beta.a, beta.b), [(1 - sure) / 2, (1 + sure) / 2], atol=1e-5)


@pytest.mark.parametrize("name", FITTABLE)
def test_the_range_holds_after_the_cut_to_the_support(name):
    prior = fit_range(name, 0.1, 0.5, 0.8, (0, 1))
    assert_allclose(prior.eti(0.8), (0.1, 0.5), atol=1e-6)
    assert prior.between(0, 1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "source", "arguments"),
    [
        ("Gamma", stats.gamma(3, scale=0.5), (3, 2)),
        ("Beta", stats.beta(2, 9), (2, 9)),
        ("Normal", stats.norm(5, 2), (5, 2)),
    ],
)
def test_three_quantiles_recover_their_source(name, source, arguments):
    fitted = fit_quantiles(name, [(p, source.ppf(p)) for p in (0.25, 0.5, 0.75)])
    assert fitted.arguments == pytest.approx(arguments)


def test_skewed_quantiles_give_a_symmetric_family_its_nearest_fit():
    assert fit_quantiles("Normal", [(0.1, 1), (0.5, 2), (0.9, 6)]).mean == pytest.approx(3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Beta", 0.3, 0.1, 0.9), "below its high end"),
        (("Beta", 0, 0.1, 0.9), "above 0 and below 1"),
        (("Gamma", -1, 1, 0.9), "above 0"),
        (("Normal", 0, math.inf, 0.9), "finite"),
        (("Normal", 0, 1, 1.0), "below 100%"),
        (("Poisson", 1, 2, 0.9), "cannot be fitted"),
        (("Normal", 1e-6, 10, 0.9, (0, math.inf)), "another family"),
    ],
)
def test_impossible_ranges_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        fit_range(*arguments)
