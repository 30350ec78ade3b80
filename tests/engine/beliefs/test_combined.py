import numpy as np
import pytest
from scipy import integrate, stats

from engine.beliefs.combined import Difference, Lift, Product
from engine.beliefs.families import Beta, Cauchy, Gamma, LogNormal, Mixture, Normal, StudentT
from engine.beliefs.scored import scored

LEVELS = np.linspace(0.001, 0.999, 99)


@pytest.mark.parametrize(
    ("belief", "oracle"),
    [
        (Beta(38, 84), stats.beta(38, 84)),
        (Beta(0.5, 0.5), stats.beta(0.5, 0.5)),
        (Beta(5e6, 1e8), stats.beta(5e6, 1e8)),
        (Beta(1e8, 0.5), stats.beta(1e8, 0.5)),
        (Gamma(0.1, 1e-9), stats.gamma(0.1, scale=1e9)),
        (StudentT(1, 3, 2), stats.t(1, 3, 2)),
        (Normal(1e6, 1e-3), stats.norm(1e6, 1e-3)),
    ],
)
def test_a_table_of_scores_gives_the_probabilities_of_its_belief(belief, oracle):
    assert scored(belief).cdf(oracle.ppf(LEVELS)) == pytest.approx(LEVELS, abs=3e-5)
    assert oracle.cdf(scored(belief).quantile(LEVELS)) == pytest.approx(LEVELS, abs=3e-5)


def test_a_table_of_scores_follows_two_far_peaks():
    x = np.linspace(0.1, 0.95, 400)
    table = scored(Mixture((0.5, 0.5), (Beta(200, 800), Beta(900, 100))))
    assert table.cdf(x) == pytest.approx((stats.beta.cdf(x, 200, 800) + stats.beta.cdf(x, 900, 100)) / 2, abs=3e-5)
    assert len(table.hdi(0.95)) == 2


@pytest.mark.parametrize(
    ("combined", "oracle"),
    [
        (Difference(Normal(1, 2), Normal(3, 0.001)), stats.norm(-2, np.hypot(2, 0.001))),
        (Difference(Normal(1, 0.001), Normal(3, 2)), stats.norm(-2, np.hypot(2, 0.001))),
        (Difference(Beta(1, 1), Beta(1, 1)), stats.triang(0.5, -1, 2)),
        (Difference(Gamma(1, 1), Gamma(1, 1)), stats.laplace()),
        (Difference(Cauchy(0, 1), Cauchy(5, 2)), stats.cauchy(-5, 3)),
        (Lift(Gamma(7, 1), Gamma(4, 1)), stats.betaprime(7, 4, -1)),
        (Lift(Gamma(0.5, 1), Gamma(0.5, 1)), stats.betaprime(0.5, 0.5, -1)),
        (Product(LogNormal(1, 0.3), LogNormal(-3, 0.4)), stats.lognorm(0.5, scale=np.exp(-2))),
        (Product(Beta(2, 3), Gamma(5, 1)), stats.gamma(2)),
    ],
)
def test_combinations_agree_with_their_closed_forms(combined, oracle):
    assert combined.cdf(oracle.ppf(LEVELS)) == pytest.approx(LEVELS, abs=5e-5)
    for moment, expected in ((combined.mean, oracle.mean()), (combined.sd, oracle.std())):
        assert moment == pytest.approx(expected, abs=1e-9) if np.isfinite(expected) else moment is None


def test_the_lift_between_two_rates_has_the_moments_and_interval_of_its_integral():
    new, old = stats.beta(31, 171), stats.beta(21, 181)
    lift = Lift(Beta(31, 171), Beta(21, 181))
    mean = new.mean() * old.expect(lambda y: 1 / y)
    assert lift.mean == pytest.approx(mean - 1)
    assert lift.sd == pytest.approx(np.sqrt(new.moment(2) * old.expect(lambda y: y**-2) - mean**2))
    ((low, high),) = lift.hdi(0.9)
    inside = integrate.quad(lambda y: old.pdf(y) * (new.cdf((1 + high) * y) - new.cdf((1 + low) * y)), 0, 0.5)[0]
    heights = [integrate.quad(lambda y, r=r: old.pdf(y) * y * new.pdf((1 + r) * y), 0, 0.3)[0] for r in (low, high)]
    assert inside == pytest.approx(0.9, abs=5e-5)
    assert heights[0] == pytest.approx(heights[1], rel=0.005)


def test_a_lift_from_a_baseline_of_either_sign_is_a_share_of_its_size():
    """X / |Y| is Cauchy whatever the sign of Y, and Y / |Y| is 1 or −1."""
    values = np.array([-30, -3, -1, 0, 0.5, 2, 40])
    expected = (stats.cauchy(-1, 2).cdf(values) + stats.cauchy(1, 2).cdf(values)) / 2
    assert Lift(Normal(0, 2), Normal(0, 1)).cdf(values) == pytest.approx(expected, abs=1e-4)
    assert Lift(Normal(-5, 1), Normal(-10, 1e-6)).eti(0.9) == pytest.approx(stats.norm(0.5, 0.1).interval(0.9), 1e-4)
