"""What must hold for every analysis with one unknown, from recipe to finding."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from engine.formulas.keys import by_name
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, offered

SCATTERED = [2, 31, 9, 0, 44, 15, 3, 27, 8, 12]
VALUES = {"value": [5.1, 3.2, 4.4, 6.8, 2.9, 4.1, 5.5, 4.9]}
WAITS = {"time": [3, 8, 5, 12, 1, 7], "event": [1, 1, 0, 1, 1, 0]}
TRIALS = {"successes": [3, 5, 2, 6], "trials": [10, 12, 9, 20]}
COUNTS = {"count": [3, 5, 2, 6], "exposure": [1, 2, 0.5, 2]}
CONJUGATE = [
    ("rate", {"rate": "0.5 * Beta(2, 9) + 0.5 * Beta(9, 2)"}, {}, TRIALS),
    ("counts", {}, {}, COUNTS),
    ("waiting", {"rate": "Gamma(2, 4)"}, {}, WAITS),
    ("waiting", {}, {"unknown": "mean_time"}, WAITS),
    ("measurement", {"mean": "Normal(3, 2)", "sd": 1.5}, {}, VALUES),
    ("measurement", {}, {}, VALUES),
    ("measurement", {"mean_variance": "NormalInverseGamma(3, 2, 3, 4)"}, {}, VALUES),
]
BY_QUADRATURE = [
    ("rate", {"rate": "Normal(0.2, 0.1)"}, {}, TRIALS),
    ("counts", {"rate": "LogNormal(0, 1, upper=3)"}, {}, COUNTS),
    ("waiting", {"mean_time": "HalfCauchy(5)"}, {"unknown": "mean_time"}, WAITS),
    ("measurement", {"mean": "Cauchy(0, 0.3)", "sd": 3}, {}, VALUES),
]
TWO_UNKNOWNS = [
    ("rate", {}, {}, {"successes": SCATTERED, "trials": [50] * 10}),
    ("counts", {"rate": "Gamma(2, 0.1)"}, {}, {"count": SCATTERED}),
    ("measurement", {"mean": "Normal(3, 2)", "sd": "HalfNormal(2)"}, {}, VALUES),
]
EVERY = CONJUGATE + BY_QUADRATURE + TWO_UNKNOWNS


def quartiles(found):
    return np.array([quantity.belief.eti(0.5) for quantity in found.posterior.named.values()])


@pytest.mark.parametrize(("analysis", "priors", "options", "columns"), EVERY)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_the_order_of_the_rows_does_not_matter(analysis, priors, options, columns, seed):
    shuffled = {name: np.random.default_rng(seed).permutation(values) for name, values in columns.items()}
    first, second = (finding(analysis, priors, options, **rows) for rows in (columns, shuffled))
    assert quartiles(second) == pytest.approx(quartiles(first), rel=1e-5)
    assert second.values() == pytest.approx(first.values())


@pytest.mark.parametrize("case", CONJUGATE + BY_QUADRATURE)
def test_a_posterior_used_as_the_prior_gives_what_all_the_data_give_at_once(case):
    analysis, priors, options, columns = case
    options = {**options, "assumptions": "textbook"}  # a remedy's own unknowns are not carried over
    early, late = ({name: values[part] for name, values in columns.items()} for part in (slice(3), slice(3, None)))
    onward = offered(finding(analysis, priors, options, **early), "Use this posterior as the prior")
    assert onward.table is None and onward.name == "First, continued"
    stepwise = compute(replace(onward, table=Table.from_columns(late)))
    at_once = finding(analysis, priors, options, **columns)
    errors = (quartiles(stepwise) - quartiles(at_once)) / np.diff(quartiles(at_once))
    assert np.abs(errors).max() < (1e-8 if case in CONJUGATE else 0.02)


@settings(max_examples=5)
@given(unit=st.sampled_from([1e-9, 1e-3, 60, 1e9]))
def test_changing_units_changes_nothing_else(unit):
    def chances(unit):
        scaled = {"low": 2 * unit, "high": 9 * unit}
        waits, values = {**WAITS, "time": np.multiply(WAITS["time"], unit)}, np.multiply(VALUES["value"], unit)
        asked = {"threshold": 5 * unit, "null": 4 * unit}
        for found in (
            finding("waiting", {"mean_time": scaled}, {"unknown": "mean_time", **asked}, **waits),
            finding("counts", {}, {"threshold": 12 * unit}, count=SCATTERED, exposure=[1 / unit] * 10),
            finding("measurement", {"mean": scaled}, asked, value=values),
        ):
            yield found.named_values()["p_above"], found.named_values().get("log_bf10", 0)

    assert np.array(list(chances(unit))) == pytest.approx(np.array(list(chances(1))), abs=1e-4)


@pytest.mark.parametrize(("analysis", "priors", "options", "columns"), EVERY)
def test_sampling_and_the_opened_model_agree_with_the_exact_answer(kernels, analysis, priors, options, columns):
    exact = finding(analysis, priors, options | {"future": 20}, **columns)
    forced = finding(analysis, priors, options | {"future": 20, "sampler": "nuts"}, **columns)
    opened = compute(offered(exact, "Open as model"))
    assert forced.posterior.named.keys() == exact.posterior.named.keys()
    for sampled in (forced, opened):
        assert sampled.sampling.converged
        for name in sampled.posterior.named.keys() & exact.posterior.named.keys():
            truth, draws = exact.posterior.named[name].belief, sampled.posterior.named[name].belief
            points = np.array(truth.eti(0.6))
            assert draws.cdf(points) == pytest.approx(truth.cdf(points), abs=0.05), name


def test_scattered_rows_widen_the_interval_unless_told_not_to():
    honest, plain = (finding("counts", {}, {"dispersion": way}, count=SCATTERED) for way in ("auto", "none"))
    assert plain.posterior.named["rate"].belief.sd == pytest.approx(np.sqrt(sum(SCATTERED) + 1) / 10)
    assert honest.posterior.named["rate"].belief.sd > stats.sem(SCATTERED)
    assert "as much as chance alone" in honest.checks[0].says and "Negative binomial" in honest.model
    assert "ignores extra variation" in plain.view("Prediction").build({}).caption
    assert "are what this model predicts" in honest.view("Prediction").build({}).caption


@pytest.mark.parametrize(("analysis", "priors", "options", "columns"), EVERY)
def test_joint_draws_have_the_exact_margins_and_tie_the_future_to_the_unknown(analysis, priors, options, columns):
    found = finding(analysis, priors, options | {"future": 200}, **columns)
    draws = by_name(found.posterior.joint(list(found.posterior.marginals), 4000, np.random.default_rng(1)))
    for name, quantity in found.posterior.named.items():
        points = np.array(quantity.belief.eti(0.6))
        assert (draws[name][:, None] <= points).mean(axis=0) == pytest.approx(quantity.belief.cdf(points), abs=0.03)
    assert abs(stats.spearmanr(draws[next(iter(found.posterior.named))], draws["future"]).statistic) > 0.4


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(
    ("analysis", "priors", "columns"),
    [
        ("rate", {}, {"successes": [2, 40, 5, 31, 0, 22, 48, 3], "trials": [50] * 8}),
        ("counts", {}, {"count": [2, 40, 5, 31, 0, 22, 48, 3]}),
        ("waiting", {}, {"time": [3, 8, 1, 12, 6]}),
        ("measurement", {}, {"value": [3, 8, 1, 12, 6]}),
        ("measurement", {"mean": "Normal(5, 1)", "sd": 2}, {}),
    ],
)
def test_a_prediction_keeps_its_name_and_belief_in_the_model(analysis, priors, columns):
    found = finding(analysis, priors, {"future": 20}, **columns)
    exact, drawn = (each.posterior.named["future"].belief for each in (found, compute(found.offers[-1].recipe())))
    marks = exact.quantile(np.array([0.1, 0.5, 0.9]))
    assert drawn.cdf(marks) == pytest.approx(exact.cdf(marks), abs=0.04)
