import numpy as np
import pytest
from scipy import integrate, special, stats

from engine.beliefs.families import Beta, Gamma, Normal, StudentT
from engine.beliefs.scored import scored
from engine.decisions.race import race, race_of_draws


def run(beliefs, higher=True):
    return race([scored(belief) for belief in beliefs], 0, higher)


@pytest.mark.parametrize(("gap", "sd"), [(0, 1), (1, 1), (3, 0.001), (-2, 500)])
def test_two_normals_have_the_closed_form_chance_and_loss(gap, sd):
    both = np.hypot(1, sd)
    found, z = run([Normal(0, 1), Normal(gap, sd)]), gap / both
    assert [found.p_best[1], found.p_beats[1]] == pytest.approx([stats.norm.cdf(z)] * 2, abs=2e-5)
    assert found.expected_loss[0] == pytest.approx(both * stats.norm.pdf(z) + gap * stats.norm.cdf(z), rel=1e-4)


def test_the_least_of_several_waits_is_each_in_proportion_to_its_rate():
    rates = np.array([1.0, 2, 7, 0.01])
    found = run([Gamma(1, rate) for rate in rates], higher=False)
    assert found.p_best == pytest.approx(rates / rates.sum(), abs=2e-5)
    assert found.expected_loss == pytest.approx(1 / rates - 1 / rates.sum(), rel=1e-4)


def test_two_rates_agree_with_the_finite_sum_for_whole_counts():
    a, b, c, d = 3, 40, 9, 35
    k = np.arange(c)
    exact = np.exp(special.betaln(a + k, b + d) - np.log(d + k) - special.betaln(1 + k, d) - special.betaln(a, b)).sum()
    assert run([Beta(a, b), Beta(c, d)]).p_best[1] == pytest.approx(exact, abs=1e-5)


def test_a_lone_visitor_races_a_hundred_million():
    shapes = [(3e7, 7e7), (0.5, 1.5), (30_003_000, 69_997_000)]
    lone = stats.beta(*shapes[1])
    found = run([Beta(*shape) for shape in shapes])
    ahead = stats.norm.cdf(3e-5 / np.sqrt(2 * 0.21 / 1e8))
    assert found.p_best == pytest.approx([lone.cdf(0.3) * (1 - ahead), lone.sf(0.3), lone.cdf(0.3) * ahead], abs=1e-4)
    assert found.expected_loss[2] == pytest.approx(integrate.quad(lone.sf, 0.30003, 1)[0], rel=1e-3)


@pytest.mark.parametrize("belief", [Beta(0.001, 5), Beta(1, 1), Beta(0.5, 1e8), Gamma(0.001, 1)])
def test_equal_beliefs_share_the_chance_equally(belief):
    assert run([belief] * 4).p_best == pytest.approx([0.25] * 4)


def test_a_belief_with_no_mean_leaves_no_finite_loss():
    assert np.isinf(run([StudentT(1, 0, 1), Normal(0, 1)]).expected_loss).all()


def test_draws_agree_with_quadrature():
    beliefs, random = [Beta(12, 90), Beta(15, 80), Beta(2, 9)], np.random.default_rng(0)
    drawn = race_of_draws(np.array([belief.draws(200_000, random) for belief in beliefs]), 0, False)
    exact = run(beliefs, higher=False)
    assert drawn.p_best == pytest.approx(exact.p_best, abs=0.004)
    assert drawn.p_beats[1:] == pytest.approx(exact.p_beats[1:], abs=0.004)
    assert drawn.expected_loss == pytest.approx(exact.expected_loss, rel=0.01)
