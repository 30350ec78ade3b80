"""Lags, recurrences, walks and empty outcomes, against plain loops and the normal's own algebra."""

import numpy as np
import pytest
from scipy import stats

from engine.errors import InputError
from engine.model.reduction import Reduction
from engine.tables.table import Table
from tests.engine.mcmc.harness import assert_moments, compiled, finish, model_of, slopes

Y = np.array([1.0, 0.4, 1.5, 2.5, 1.0, -0.5, 0.2, 0.9])
SHOP = list("ABABBABA")
START = "m ~ Normal(0, 1); y ~ Normal(m, 1); "


def assert_compiled(model, values):
    """The tape agrees with numpy, and its gradient with finite differences."""
    posterior, evaluate = compiled(model)
    point = posterior.positions(model.given(values))
    density, gradient = evaluate(point[None])
    assert density[0] == pytest.approx(model.log_density(values))
    assert gradient[0] == pytest.approx(slopes(lambda at: evaluate(at[None])[0][0], point), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("previous(y)", Y[:-1]),
        ("previous(y, back=3)", Y[:-3]),
        ("previous(previous(y))", Y[:-2]),
        ("previous(y, 9) + 10 * previous(y, back=2)", Y[1:-1] + 10 * Y[:-2]),
        ("previous(y, m)", [2, *Y[:-1]]),
        ("previous(m * y, start=y)", [1, *(2 * Y[:-1])]),
        ("previous(y, by=shop)", Y[[0, 1, 3, 2, 4, 5]]),
        ("previous(y + m, 0, back=2, by=shop)", [0, 0, 0, 0, *(Y[[1, 0, 3, 2]] + 2)]),
        ('previous(shop == "A")', [1, 0, 1, 0, 0, 1, 0]),
        ("previous(y - mean(y))", Y[:-1] - Y[1:].mean()),
        ("previous(y, 3, back=20)", np.full(8, 3)),
        ("previous(x + y, 0)", np.cumsum([0, *Y[:-1]])),
    ],
)
def test_a_lag_reads_the_earlier_row(formula, expected):
    model = model_of(f"{START}x = {formula}", y=Y, shop=SHOP)
    assert model.row_values("x", {"m": 2}) == pytest.approx(expected)
    assert model.rows_skipped == len(Y) - len(expected)


def test_a_skipped_row_still_supplies_its_cells():
    model = model_of(f"{START}x = previous(y) + 0 * u", y=Y[:5], u=[1, 1, None, 1, 1])
    assert model.row_values("x", {"m": 0}).tolist() == Y[[0, 2, 3]].tolist()


def arma(a, b):
    expected, last, error = [], a, 0.0
    for y in Y:
        expected.append(a * last + b * error)
        last, error = y, y - expected[-1]
    return stats.norm(expected).logpdf(Y)


def garch(a, b):
    sds = [0.5]
    for y in Y[:-1]:
        sds.append(np.sqrt(1 + a * y**2 + b * sds[-1] ** 2))
    return stats.norm(0, sds).logpdf(Y)


def holt(a, b):
    """One series for each shop."""
    states, expected = dict.fromkeys(SHOP, (1.0, 0.0)), []
    for shop, y in zip(SHOP, Y, strict=True):
        level, trend = states[shop]
        expected.append(level + trend)
        states[shop] = expected[-1] + a * (y - expected[-1]), trend + b * (y - expected[-1])
    return stats.norm(expected).logpdf(Y)


RECURRENCES = {
    arma: "e = a * previous(y, a) + b * previous(y - e, 0); y ~ Normal(e, 1)",
    garch: "s = previous(sqrt(1 + a * y^2 + b * s^2), 0.5); y ~ Normal(0, s)",
    holt: "e = previous(level, 1, by=shop) + previous(trend[row], 0, by=shop); level = e + a * (y - e); "
    "trend[row] = previous(trend[row], 0, by=shop) + b * (y - e); y ~ Normal(e, 1)",
}


@pytest.mark.parametrize("loop", RECURRENCES)
def test_a_recurrence_agrees_with_a_plain_loop(loop):
    model = model_of(f"a ~ Flat(); b ~ Flat(); {RECURRENCES[loop]}", y=Y, shop=SHOP)
    [(_, rows)] = model.row_log_likelihoods({"a": np.array([0.6, 0.2]), "b": np.array([0.3, 0.7])})
    assert rows == pytest.approx(np.array([loop(0.6, 0.3), loop(0.2, 0.7)]))
    assert_compiled(model, {"a": 0.6, "b": 0.3})


def test_empty_rows_at_the_end_are_forecasts_that_feed_one_another():
    model = model_of(f"a ~ Normal(0.6, 1e-9); b = 0.3; {RECURRENCES[arma]}", y=[*Y, None, None, None])
    assert (model.rows_used, len(model.scored_rows), model.families) == (11, 8, {"y": ("y[9]", "y[10]", "y[11]")})
    assert [unknown.name for unknown in Reduction(model, all_if_possible=True).rest.latents] == ["a"]
    run = finish(model)
    first = 0.6 * Y[-1] + 0.3 * (Y[-1] - model.row_values("e", run.subset(1))[0, 7])
    assert_moments(run, "y[9]", first, 1)
    assert_moments(run, "y[11]", 0.36 * first, np.sqrt(1 + 0.9**2 + 0.54**2))


def test_an_empty_cell_that_later_rows_read_is_an_unknown():
    text = "a ~ Normal(0.8, 1e-6); log_y = log(y); log_y ~ Normal(a * previous(log_y) + 0 * mean(log_y), 1)"
    run = finish(model_of(text, y=[None, 1, np.e, None, np.e**2, None]))
    assert_moments(run, "log_y missing[4]", 0.8 * 3 / 1.64, 1.64**-0.5)
    assert_moments(run, "log_y[6]", 1.6, 1)


def walk_covariance(count, slope, step):
    root = step * np.tril(slope ** np.abs(np.arange(count)[:, None] - np.arange(count)))
    return root @ root.T


@pytest.mark.parametrize(
    "prior", ["Normal(0.8 * previous(x[row], 0), 0.5)", "Normal(0.8 * previous(x[row], 0), 0.5, lower=-99)"]
)
def test_a_walk_has_its_normal_prior_and_posterior_with_empty_rows(prior):
    model = model_of(f"x[row] ~ {prior}; y ~ Normal(x[row], 0.7)", y=[*Y[:3], None, *Y[4:], None])
    covariance, seen = walk_covariance(9, 0.8, 0.5), [0, 1, 2, 4, 5, 6, 7]
    draws = model.prior_draws(8000, np.random.default_rng(1))
    assert np.cov([draws[name] for name in model.families["x"]]) == pytest.approx(covariance, abs=0.05)
    gain = covariance[:, seen] @ np.linalg.inv(covariance[np.ix_(seen, seen)] + 0.49 * np.eye(7))
    means, variances = gain @ Y[seen], (covariance - gain @ covariance[seen]).diagonal()
    run = finish(model)
    for row in (0, 3, 8):
        assert_moments(run, f"x[{row + 1}]", means[row], np.sqrt(variances[row]))
    assert_moments(run, "y[9]", means[8], np.sqrt(variances[8] + 0.49))


def test_whitening_leaves_a_walks_marginal_likelihood_and_standard_scores():
    text = "s ~ Flat(); n ~ Flat(); x[row] ~ Normal(1 + 0.8 * previous(x[row], 0, by=shop), s); "
    _, evaluate = compiled(
        Reduction(model_of(text + "y ~ Normal(2 * x[row] - 1, n)", y=Y, shop=SHOP), all_if_possible=True).rest
    )
    scores = np.random.default_rng(1).normal(size=8)
    point = np.array([np.log(0.5), np.log(0.7), *scores])
    marginal = stats.multivariate_normal(
        2 * np.cumsum(0.8 ** np.arange(4)) - 1, 4 * walk_covariance(4, 0.8, 0.5) + 0.49 * np.eye(4)
    )
    expected = sum(marginal.logpdf(Y[np.array(SHOP) == shop]) for shop in "AB") + stats.norm.logpdf(scores).sum()
    density, gradient = evaluate(point[None])
    assert density[0] - point[:2].sum() == pytest.approx(expected)
    assert gradient[0] == pytest.approx(slopes(lambda at: evaluate(at[None])[0][0], point), rel=1e-5, abs=1e-6)


def test_a_level_with_a_drifting_slope_has_its_normal_posterior():
    text = "slope[row] ~ Normal(previous(slope[row], 0), 0.3); "
    text += "level[row] ~ Normal(previous(level[row], 0) + slope[row], 0.5)"
    run = finish(model_of(f"{text}; y ~ Normal(level[row], 0.7)", y=Y))
    sums, own = np.tril(np.ones((8, 8))), walk_covariance(8, 1.0, 0.3)
    gain = own @ sums.T @ np.linalg.inv(sums @ own @ sums.T + walk_covariance(8, 1.0, 0.5) + 0.49 * np.eye(8))
    assert_moments(run, "slope[6]", gain[5] @ Y, np.sqrt((own - gain @ sums @ own)[5, 5]))


def test_unknowns_that_follow_one_another_are_drawn_row_by_row():
    text = "b[row] ~ Normal(a[row], 1); a[row] ~ Normal(previous(b[row], 0), 1); y ~ Normal(b[row], 1)"
    model = model_of(text, y=Y[:3])
    draws = model.prior_draws(8000, np.random.default_rng(1))
    assert [draws[name].var() for name in ("a[1]", "b[1]", "a[3]", "b[3]")] == pytest.approx([1, 2, 5, 6], rel=0.08)
    covariance = walk_covariance(3, 1.0, np.sqrt(2))
    gain = covariance @ np.linalg.inv(covariance + np.eye(3))
    assert_moments(finish(model), "b[3]", gain[2] @ Y[:3], np.sqrt(gain[2, 2]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x = previous(m * y)", "needs a value to start from"),
        ("x = previous(y, 0, 2)", "wrong values"),
        ("x = previous(y, back=0)", "whole number, 1 or more"),
        ("x = previous(y, back=m)", "plain whole number"),
        ("x = previous(y, by=shops)", 'not a column.*"shop"'),
        ("x = previous(y, lag=2)", 'no "lag"'),
        ("x = previous(yy)", '"yy" is not a column'),
        ("x = x + previous(y)", "depends on itself"),
        ("x = previous(y, x)", "depends on itself"),
        ("x = previous(x - mean(x), m)", "Work row by row"),
        ("x ~ Normal(previous(x, 0), 1)", r"Write x\[row\]"),
        ("x[shop] ~ Normal(previous(x[shop], 0), 1)", "one value for each row"),
    ],
)
def test_misuse_is_refused_on_its_line(line, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        model_of(START + line, y=Y, shop=SHOP)


def test_limits_are_stated():
    with pytest.raises(InputError, match=r"line 3: .*20,000 rows"):
        model_of(f"{START}x = previous(m * x, 1)", y=np.zeros(20_001))
    with pytest.raises(InputError, match=r"line 2: .*empty in 2,000 rows"):
        model_of(f"{START}x = previous(y)", y=[1, *[None] * 2001])
    with pytest.raises(InputError, match=r"line 3: .*empty outcome"):
        model_of(f"{START}x = previous(y)", y=Y).predict(Table.from_columns({"y": [1]}), {"m": 0}, None)
