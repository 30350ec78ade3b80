"""Rankings of groups as they really come, whose truth is simulated."""

import numpy as np
import pytest
from scipy import stats

from engine.beliefs.families import Beta, Flat, Normal, Pareto
from engine.beliefs.mixture import Mixture
from engine.errors import InputError
from engine.exact.conjugate.components import BETAS
from engine.exact.conjugate.rescaled import MEANS, Rescaled
from engine.exact.hierarchical.families import MeanPooling
from engine.exact.hierarchical.group_rates import ConjugateRates, separate_rates
from engine.running.batch import compute
from tests.engine.analyses.recipes import finding, offered
from tests.engine.analyses.test_assumptions import ar1, days, interval

TEXTBOOK = {"assumptions": "textbook"}
GROUP = np.arange(20).repeat(np.arange(3, 23))


def ranking(options=None, priors=None, **columns):
    return finding("ranking", priors, options, **columns)


def named(found):
    return sorted(claim.labels[0] for claim in found.claims)


def claimed(simulate, runs=8):
    return np.mean([bool(simulate(np.random.default_rng(run)).claims) for run in range(runs)])


def months(rng, first=0.05, concentration=100):
    means = np.repeat([first] + [0.05] * 19, 12)
    rates = rng.beta(concentration * means, concentration * (1 - means))
    return {"group": np.arange(20).repeat(12), "successes": rng.binomial(2000, rates), "trials": np.full(240, 2000)}


def visits(rng):
    user = np.repeat(np.arange(600), rng.geometric(0.05, 600))
    return {"group": user % 15, "user_id": user, "outcome": rng.binomial(1, rng.beta(0.3, 1.2, 600)[user])}


def ramp(rng):
    """The rate rises for all, and the first group opened late."""
    trials = np.full((10, 20), 1000)
    trials[0, :10] = 20
    successes = rng.binomial(trials, np.linspace(0.02, 0.08, 20))
    return {
        "group": np.arange(10).repeat(20),
        "date": days(20) * 10,
        "trials": trials.ravel(),
        "successes": successes.ravel(),
    }


def spells(rng):
    rates = 0.05 + 0.008 * np.concatenate([ar1(rng, 24, 0.7) for _ in range(15)])
    successes = rng.binomial(2000, rates)
    return {"group": np.arange(15).repeat(24), "date": days(24) * 15, "trials": [2000] * 360, "successes": successes}


def skewed(rng):
    return {"group": GROUP, "value": rng.lognormal(1.3 * (GROUP == 19), 0.8)}


def stars(rng):
    return {"group": GROUP, "value": 1 + rng.binomial(4, np.where(GROUP == 19, 0.4, 0.9))}


@pytest.mark.parametrize(
    ("simulate", "departure"),
    [(months, "overdispersion"), (visits, "clusters"), (ramp, "shared_days"), (spells, "autocorrelation")],
)
def test_no_one_stands_out_among_identical_groups(simulate, departure):
    assert claimed(lambda rng: ranking(**simulate(rng))) <= 0.125
    assert claimed(lambda rng: ranking(TEXTBOOK, **simulate(rng)), 3) > 0.5
    found = ranking(**simulate(np.random.default_rng(1)))
    assert departure in found.allowed_for and all(check.picture().panels for check in found.checks)
    assert found.headline.startswith("No group clearly stands out.")
    assert max(value for name, value in found.named_values().items() if name.startswith("p_top")) < 0.8
    assert not any("Chance" in figure.label for figure in found.key_figures)


def test_the_design_effect_of_noisy_months_is_the_beta_binomials():
    table = months(np.random.default_rng(0))
    sds = [ranking({"pooling": "none", **way}, **table).posterior.named["rate[3]"].belief.sd for way in ({}, TEXTBOOK)]
    assert (sds[0] / sds[1]) ** 2 == pytest.approx(1 + 1999 / 101, rel=0.25)


def test_steady_months_get_the_plain_answer():
    table = months(np.random.default_rng(0), concentration=1e9)
    found = ranking(**table)
    assert found.checks and found.named_values() == ranking(TEXTBOOK, **table).named_values()


@pytest.mark.parametrize(("first", "words"), [(0.11, "It is surely above"), (0.015, "Group 0 is surely below")])
def test_the_group_that_really_differs_is_named(first, words):
    found = ranking(**months(np.random.default_rng(0), first))
    assert named(found) == ["0"] and words in found.headline


def test_the_luckiest_of_very_many_does_not_stand_out():
    successes = np.random.default_rng(0).binomial(400, 0.05, 3000)
    assert stats.binom.sf(successes.max() - 1, 400, 0.05) < 0.001
    assert not ranking(group=np.arange(3000), successes=successes, trials=[400] * 3000).claims


def test_a_group_that_opened_late_is_taken_as_on_an_average_day():
    low, high = interval(ranking({"pooling": "none"}, **ramp(np.random.default_rng(0))), "rate[0]")
    assert low < 0.05 < high


def test_a_prior_that_makes_all_alike_leaves_no_one_standing_out():
    table = months(np.random.default_rng(0), 0.11)
    assert not ranking(priors={"concentration": "Gamma(1000, 0.00001)"}, **table).claims


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_default_prior_does_not_swamp_rare_events_nor_hide_common_ones(mirrored):
    events, trials = np.array([0, 10, 12, 30]), np.array([500, 100_000, 100_000, 3000])
    found = ranking(
        {"pooling": "none"}, group=list("abcd"), successes=trials - events if mirrored else events, trials=trials
    )
    medians = [abs(mirrored - found.posterior.named[f"rate[{name}]"].belief.median) for name in "ad"]
    assert found.allowed_for == ["rare_events"]
    assert medians[0] < 3e-4 and medians[1] == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize(
    ("family", "prior", "grid", "likelihood"),
    [
        (BETAS, Mixture([0.8, 0.2], [Beta(1, 99), Beta(2, 5)]), (0, 1), lambda x: stats.binom.pmf(3, 40, x)),
        (
            Rescaled(MEANS, 1, 4),
            Mixture([0.8, 0.2], [Normal(2, 0.5), Normal(0, 3)]),
            (-8, 8),
            lambda x: stats.norm.pdf(3 / 40, x, 4 / 40**0.5),
        ),
    ],
)
def test_a_mixed_prior_is_updated_as_by_brute_force(family, prior, grid, likelihood):
    x = np.linspace(*grid, 200_001)
    masses = np.cumsum(prior.density(x) * likelihood(x))
    expected = np.interp([0.1, 0.9], masses / masses[-1], x)
    rates = separate_rates(family, prior, np.array([3.0, 0]), np.array([40.0, 5]))
    assert [rates.quantiles(p)[0] for p in (0.1, 0.9)] == pytest.approx(expected, abs=2e-4)
    draws = rates.draws(np.arange(2), 40_000, np.random.default_rng(0))[:, 0]
    assert np.quantile(draws, [0.1, 0.9]) == pytest.approx(expected, abs=0.03 * np.ptp(expected))


def test_pooled_means_agree_with_brute_force():
    means, sizes, sd = np.array([28.0, 8, -3, 7, -1, 1, 18, 12]), np.array([4.0, 9, 3, 8, 11, 8, 9, 3]), 30
    pooling = MeanPooling(means * sizes, sizes, Flat(), Pareto(0.5, 1e-6), Rescaled(MEANS, 5, sd))
    found = ConjugateRates(pooling.population, means * sizes, sizes).belief(0)
    typical, spread = np.meshgrid(np.linspace(-80, 100, 400), np.linspace(0.1, 150, 750))
    errors = sd / np.sqrt(sizes)
    weights = stats.norm.pdf(means, typical[..., None], np.hypot(spread[..., None], errors)).prod(axis=-1)
    precision = spread**-2 + errors[0] ** -2
    centre = (typical / spread**2 + means[0] / errors[0] ** 2) / precision
    for p in (0.05, 0.5, 0.95):
        below = np.average(stats.norm.cdf(found.quantile(p), centre, precision**-0.5), weights=weights)
        assert below == pytest.approx(p, abs=0.003)


def test_summaries_rank_as_their_values_do():
    values = np.random.default_rng(0).normal(GROUP / 5, 2)
    own = [values[group == GROUP] for group in range(20)]
    summaries = {"mean": [*map(np.mean, own)], "sd": [each.std(ddof=1) for each in own], "n": [*map(len, own)]}
    expected = ranking({"kind": "measurement"}, group=GROUP, value=values).named_values()
    assert ranking({"kind": "measurement"}, group=np.arange(20), **summaries).named_values() == pytest.approx(
        expected, abs=1e-3
    )


def test_groups_that_lie_far_apart_are_not_drawn_together():
    values = np.array([-1, 0, 1, 4999, 5000, 5001])
    found = ranking({"kind": "measurement"}, group=list("aaabbb"), value=values)
    assert interval(found, "mean[b]") == pytest.approx(stats.t(4, 5000, 3**-0.5).interval(0.95), abs=0.01)


def test_a_slipped_decimal_point_makes_no_leader():
    values = np.random.default_rng(0).normal(25, 1, len(GROUP))
    values[1] *= 10
    found = ranking({"kind": "measurement"}, group=GROUP, value=values)
    assert found.allowed_for == ["outliers"] and "row 2" in found.checks[0].says and not found.claims
    assert interval(found, "mean[0]") == pytest.approx((25, 25), abs=1)


def test_a_long_tail_neither_makes_nor_hides_a_leader():
    options = {"kind": "measurement"}
    assert claimed(lambda rng: ranking(options, group=GROUP, value=rng.lognormal(0, 1.1, len(GROUP))), 20) <= 0.1
    found = [ranking(options, **skewed(np.random.default_rng(run))) for run in range(10)]
    assert sum(named(each) == ["19"] for each in found) >= 8


def test_a_few_perfect_ratings_neither_leave_the_scale_nor_stand_out():
    table = {"group": list("abbbccc"), "value": [5, 3, 4, 5, 3, 4, 5], "repeats": [3, 20, 60, 120, 25, 55, 110]}
    for pooling in ("partial", "none"):
        found = ranking({"kind": "ratings", "pooling": pooling}, **table)
        assert not found.claims and interval(found, "mean[a]")[1] < 5
    ratings = np.repeat([3, 4, 5], [20, 60, 120])
    assert interval(found, "mean[b]") == pytest.approx(stats.norm.interval(0.95, 4.5, stats.sem(ratings)), abs=0.02)


def test_a_net_promoter_score_is_ranked():
    table = {"group": list("aaabbb"), "value": [10, 8, 3] * 2, "repeats": [600, 300, 100, 300, 300, 400]}
    found = ranking({"kind": "ratings", "score": "nps"}, **table)
    assert [found.posterior.named[f"mean[{name}]"].belief.mean for name in "ab"] == pytest.approx([50, -10], abs=0.5)


CASES = [
    (lambda rng: months(rng, 0.075), {}),
    (months, {}),
    (ramp, {"pooling": "none"}),
    (skewed, {"kind": "measurement"}),
    (skewed, {"kind": "measurement", "pooling": "none"}),
    (lambda rng: {"group": GROUP, "value": rng.normal(GROUP / 4, 2)}, {"kind": "measurement"}),
    (stars, {"kind": "ratings"}),
    (stars, {"kind": "ratings", "score": "top", "pooling": "none"}),
]


@pytest.mark.parametrize(("simulate", "options"), CASES)
def test_no_order_unit_or_seed_changes_a_ranking(simulate, options):
    rng = np.random.default_rng(1)
    table = simulate(rng)
    rows = rng.permutation(len(table["group"]))
    other = {name: np.asarray(column)[rows] for name, column in table.items()}
    other["group"] = 99 - other["group"]
    factor = 1e4 if options.get("kind") == "measurement" else 1
    if "value" in other:
        other["value"] = other["value"] * factor
    first, second = ranking(options, **table), ranking({**options, "seed": 5}, **other)
    assert sorted(str(99 - int(name)) for name in named(second)) == named(first)
    assert second.named_values()["score[99]"] == pytest.approx(factor * first.named_values()["score[0]"], rel=1e-4)
    assert all(view.build({}) for view in first.views)


@pytest.mark.parametrize(("simulate", "options"), CASES)
def test_it_opens_as_a_model_with_the_same_answer(kernels, simulate, options):
    found = ranking(options, **simulate(np.random.default_rng(1)))
    opened = compute(offered(found, "Open as model"))
    assert opened.sampling.converged and not opened.warnings
    for name, (_, belief, _) in found.posterior.named.items():
        if name.endswith(("[0]", "[9]")):
            assert opened.posterior.named[name].belief.eti(0.8) == pytest.approx(belief.eti(0.8), abs=0.2 * belief.sd)


@pytest.mark.parametrize(("values", "words"), [([1, 2, 2], "two different values"), ([1, "<2", 3], "below a limit")])
def test_measurements_that_cannot_be_ranked_are_explained(values, words):
    with pytest.raises(InputError, match=words):
        ranking({"kind": "measurement"}, group=list("abb"), value=values)
