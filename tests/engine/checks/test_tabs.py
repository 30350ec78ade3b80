"""What the checks say of models that are known to be right or wrong."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.running.batch import compute
from engine.running.upstream import Other
from engine.tables.table import Table
from tests.engine.analyses.recipes import marks

pytestmark = pytest.mark.usefixtures("kernels")
RANDOM = np.random.default_rng(7)
X, NOISE, CHANCE = RANDOM.normal(size=300).round(2), RANDOM.normal(size=300).round(2), RANDOM.random(300)
MEAN = "m ~ Normal(0, 5); y ~ Normal(m, 1)"
LINE = "a ~ Normal(0, 5); b ~ Normal(0, 5); s ~ HalfNormal(5); y ~ Normal(a + b * x, s)"


def custom(text, name="First", options=(), **columns):
    table = Table.from_columns({key: np.asarray(values).tolist() for key, values in columns.items()})
    return Recipe("custom", name, table=table, options={"model": text.replace("; ", "\n"), **dict(options)})


def page(recipe, view="Fit to data", **picks):
    return compute(recipe).view(view).build(picks)


def compared(own, *others, priors=(), **picks):
    own = own.with_value("options", "rivals", {each.id: "" for each in others} | dict(priors))
    return compute(replace(own, sources={each.id: each for each in others})).view("Compare models").build(picks)


def test_a_right_model_fits_and_counts_that_scatter_too_much_do_not():
    assert "are what this model predicts" in page(custom(LINE, x=X, y=2 * X + NOISE)).caption
    scattered = custom("r ~ Exponential(0.1); y ~ Poisson(r)", y=stats.nbinom.ppf(CHANCE, 1, 0.1))
    assert "vary more" in page(scattered).caption


@pytest.mark.parametrize(("log_odds", "words"), [(1.5 * X, "chance turn out"), (X + 2 * X**2 - 2, "do not turn out")])
def test_yes_or_no_is_checked_by_calibration(log_odds, words):
    text = "a ~ Normal(0, 2); b ~ Normal(0, 2); y ~ Bernoulli(invlogit(a + b * x))"
    assert words in page(custom(text, x=X, y=1 * (special.expit(log_odds) > CHANCE))).caption


def test_a_surprising_yes_or_no_is_given_the_chance_of_what_happened():
    shown = page(custom("p ~ Beta(1, 1); y ~ Bernoulli(p)", y=[1] * 7 + [0]), show="Surprising rows")
    _, seen, chance = shown.sheet.rows[0]
    assert seen == "no" and float(chance.rstrip("%")) == pytest.approx(20, abs=2.5)


@pytest.mark.parametrize(("shape", "words"), [(1, "follow"), (4, "stray")])
def test_censored_times_are_checked_by_kaplan_meier_steps(shape, words):
    times, ends = stats.weibull_min.ppf(CHANCE, shape), np.abs(X) * 2 + 0.1
    text = "r ~ Exponential(1); t ~ Exponential(r, censored=open)"
    shown = page(custom(text, t=np.minimum(times, ends), open=1 * (times > ends)))
    expected = stats.ecdf(stats.CensoredData.right_censored(np.minimum(times, ends), times > ends)).sf
    assert words in shown.caption
    assert marks(shown)["seen"].y[-3] == pytest.approx(expected.probabilities[-2])


@pytest.mark.parametrize(
    ("prior", "words"),
    [("Normal(0, 3)", "within their reach"), ("Normal(50, 1)", "did not expect"), ("Flat()", "predicts nothing")],
)
def test_the_priors_alone_are_set_against_the_data(prior, words):
    assert words in page(custom(f"m ~ {prior}; y ~ Normal(m, 1)", y=NOISE), show="Before the data").caption


def test_a_slip_is_the_most_surprising_row_even_after_a_skipped_one():
    y = [*(2 * X + NOISE)]
    y[3], y[41] = None, 2 * X[41] - 9
    recipe = custom(LINE, x=X, y=y)
    shown, number = page(recipe, show="Surprising rows"), recipe.table.row_number(41)
    assert shown.sheet.rows[0][0] == str(number)
    assert shown.sheet.rows[0][3] == "Under 1 in 4,000 so low"
    assert f"Row {number} stands out" in shown.caption


@pytest.mark.parametrize(
    ("text", "y"),
    [
        (MEAN, [1.5]),
        ("p ~ Beta(1, 1); y ~ Bernoulli(p)", [1]),
        (MEAN, [2.0] * 20),
        ("p ~ Beta(1, 1); y ~ Bernoulli(p)", [0] * 12),
        ("m ~ Normal(0, 1000); y ~ Poisson(exp(m))", [3, 0, 2, 1, 5, 2, 2, 0, 1]),
        ("m ~ Cauchy(0, 1); s ~ InverseGamma(0.001, 0.001); y ~ Cauchy(m, s)", NOISE[:40]),
        ("p ~ Beta(1, 1); total = sum(y); total ~ Binomial(rows, p)", [0, 1, 1, 0, 1]),
        ("k ~ Bernoulli(0.5); y ~ Normal(10 * k, 1)", NOISE[:20]),
    ],
)
def test_awkward_models_give_finite_plots_or_a_reason(text, y):
    finding = compute(custom(text, y=y))
    fits = [("Fit to data", {"show": show}) for show in ("After the data", "Before the data", "Surprising rows")]
    for view, picks in [*fits, ("Sensitivity", {}), ("Compare models", {})]:
        shown = finding.view(view).build(picks)
        words = " ".join([shown.caption, *(" ".join(row) for row in (shown.sheet.rows if shown.sheet else ()))])
        assert shown.caption and not {"nan", "inf", "∞"} & set(words.replace(".", " ").split())
        for _, _, panel in shown.figure.placed() if shown.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (MEAN, "Hardly depends on the prior"),
        ("m ~ Normal(2, 0.2); y ~ Normal(m, 1)", "Prior and data both pull on it"),
        ("m ~ Normal(0, 1); y ~ Normal(m, 500)", "Rests on the prior"),
    ],
)
def test_sensitivity_tells_a_weak_prior_from_a_conflict_and_from_weak_data(text, verdict):
    assert page(custom(text, y=NOISE[:40]), "Sensitivity").sheet.rows[0][:2] == ["m", verdict]


def test_scores_are_given_only_when_asked_for_and_never_under_a_flat_prior():
    both = {"loo": True, "evidence": True}
    assert compute(custom(MEAN, y=NOISE)).named_values() == {}
    exact = stats.multivariate_normal.logpdf(NOISE, cov=np.eye(300) + 25)
    assert compute(custom(MEAN, options=both, y=NOISE)).named_values()["log_evidence"] == pytest.approx(exact, abs=0.01)
    flat = compute(custom("m ~ Flat(); y ~ Normal(m, 1)", options=both, y=NOISE))
    assert "elpd_loo" in flat.named_values() and "log_evidence" not in flat.named_values()
    assert '"m" is flat' in flat.warnings[0].text
    with pytest.raises(InputError, match="true or false"):
        compute(custom(MEAN, options={"loo": "yes"}, y=NOISE))


def test_an_untrustworthy_score_comes_with_a_warning():
    text = "a[row] ~ Normal(0, 9); y ~ Normal(a[row], 1)"
    assert "Pareto k above 0.7" in compute(custom(text, options={"loo": True}, y=NOISE[:20])).warnings[-1].text


def test_default_priors_that_follow_the_data_give_no_evidence():
    table = custom("", x=X, y=2 * X + NOISE).table
    recipe = Recipe("regression", "Line", table=table, columns={"outcome": "y", "predictors": ["x"]})
    finding = compute(recipe.with_value("options", "evidence", True))
    assert "log_evidence" not in finding.named_values() and "scaled to these very data" in finding.warnings[-1].text
    shown = compared(custom(MEAN, y=2 * X + NOISE), recipe, show="Table")
    assert [row[2] for row in shown.sheet.rows] == ["–", "–"]
    assert "“Line” predicts new rows best" in shown.caption


def test_model_probabilities_follow_bayes_rule_and_the_difference_is_taken_row_by_row():
    y = NOISE[:25] + 0.3
    wide, narrow = custom(MEAN, "Wide", y=y), custom("m ~ Normal(0, 0.1); y ~ Normal(m, 1)", "Narrow", y=y)
    shown = compared(wide, narrow, priors={narrow.id: 0.2})
    evidences = [stats.multivariate_normal.logpdf(y, cov=np.eye(25) + variance) for variance in (25, 0.01)]
    assert marks(shown)["after"].lengths == pytest.approx(special.softmax(np.log([0.8, 0.2]) + evidences), abs=0.003)
    rows = [stats.norm.logpdf(y, (y.sum() - y) / total, math.sqrt(1 + 1 / total)) for total in (24.04, 124)]
    error = marks(shown, 1)["intervals"]
    assert marks(shown, 1)["estimates"].x.min() == pytest.approx(-abs((rows[0] - rows[1]).sum()), abs=0.1)
    assert (error.x1 - error.x0).max() / 4 == pytest.approx(5 * (rows[0] - rows[1]).std(ddof=1), rel=0.05)
    assert "cannot tell" in shown.caption


@pytest.mark.parametrize(
    ("text", "y", "words"),
    [
        (MEAN, [1, 2, 3], "uses 3 rows"),
        (MEAN, [1, 2, 3, 5], "are not this one's"),
        (MEAN, [4, 3, 2, 1], "are not this one's"),
        ("m ~ Normal(0, 5); z = log(y); z ~ Normal(m, 1)", [1, 2, 3, 4], "same units"),
        ("m ~ Exponential(1); y ~ Poisson(m)", [1, 2, 3, 4], "whole numbers"),
        ("m ~ Normal(0, 5); y ~ Normal(m, 1, censored=y > 3)", [1, 2, 3, 4], "are not this one's"),
        ("m ~ Norml(0, 5); y ~ Normal(m, 1)", [1, 2, 3, 4], "Norml"),
    ],
)
def test_a_rival_of_other_observations_or_with_an_error_is_refused_by_name(text, y, words):
    with pytest.raises(InputError, match=f"“Other” cannot be compared.*{words}"):
        compared(custom(MEAN, y=[1, 2, 3, 4]), custom(text, "Other", y=y))


@pytest.mark.parametrize(("typed", "words"), [(0, "above 0%"), (1, "leave nothing"), ("half", "prior probability")])
def test_a_wrong_prior_probability_is_explained(typed, words):
    own = custom(MEAN, y=[1, 2, 3, 4])
    with pytest.raises(InputError, match=words):
        compared(own, replace(own, id="other"), priors={"other": typed})


def test_unreliable_draws_are_not_compared():
    y = NOISE[:20] + np.repeat([-4, 4], 10)
    own = custom(MEAN, y=y)
    swapping = "a ~ Normal(0, 5); b ~ Normal(0, 5); y ~ 0.5 * Normal(a, 1) + 0.5 * Normal(b, 1)"
    two_peaks = custom(swapping, "Peaks", {"chains": 4}, y=y)
    shown = compared(own, two_peaks)
    assert shown.figure is None and "“Peaks” are not reliable" in shown.caption


def test_a_regression_with_stated_priors_has_the_evidence_of_the_same_model_written_out():
    written = custom(LINE, "Written", x=X[:40] + 3, y=(2 * X + NOISE)[:40])
    priors = {"intercept": "Normal(0, 5)", "slope": "Normal(0, 5)", "sd": "HalfNormal(5)"}
    columns = {"outcome": "y", "predictors": ["x"]}
    guided = Recipe("regression", "Guided", table=written.table, columns=columns, priors=priors)
    assert marks(compared(guided, written))["after"].lengths == pytest.approx([0.5, 0.5], abs=0.01)


def test_no_rival_is_sampled_if_one_has_other_observations(monkeypatch):
    monkeypatch.setattr(Other, "fitted", lambda _: pytest.fail("a rival was sampled"))
    own, same = (custom(MEAN, name, y=[1, 2, 3, 4]) for name in ("Own", "Same"))
    with pytest.raises(InputError, match="“Other” cannot be compared"):
        compared(own, same, custom(MEAN, "Other", y=[1, 2, 3, 5]))
