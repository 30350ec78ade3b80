"""Earlier studies: each kind of result, bad rows, and the prior that it gives."""

import json

import numpy as np
import pytest
from scipy import stats

from engine.analyses.studies.outliers import outlier
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.estimators.funnel import funnel_asymmetry
from engine.exact.studies.likelihoods import NormalLikelihoods
from engine.formulas.keys import Key
from engine.project.examples import example, starter
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.running.sharing import observations_input, with_table
from engine.tables.table import Table
from tests.benchmarks.studies_coverage import coverage
from tests.engine.analyses.recipes import offered

ESTIMATES = {"estimate": [1.0, 3.0, 2.5, 0.2], "se": [0.5, 1.0, 0.4, 2.0]}
RATES = {"successes": [0, 12, 19, 9], "trials": [10, 44, 51, 39]}
ARMS = {"successes": [0, 30, 0, 8], "trials": [50, 99, 9, 80], "control_successes": [4, 45, 0, 9]}
ARMS["control_trials"] = [50, 99, 9, 60]
RATIOS = {"estimate": [0.5, 0.8, 2.0], "low": [0.25, 0.4, 0.5], "high": [1.0, 1.6, 8.0]}
ALIKE = {"spread": "HalfNormal(0.00001)"}


def studies(columns, priors=None, **options):
    return Recipe("studies", table=Table.from_columns(columns), priors=priors or {}, options=options)


def belief(recipe, name):
    return compute(recipe).posterior.named[name].belief


def test_with_no_spread_the_average_is_weighted_by_inverse_variances():
    weights = np.array(ESTIMATES["se"]) ** -2
    truth = stats.norm(np.average(ESTIMATES["estimate"], weights=weights), weights.sum() ** -0.5)
    for name in ("mean", "new", "effect[Study 3]"):
        assert belief(studies(ESTIMATES, ALIKE), name).eti(0.95) == pytest.approx(truth.interval(0.95), abs=0.004)


def test_intervals_and_ratios_mean_the_same_as_standard_errors():
    logs = {role: np.log(values) for role, values in RATIOS.items()}
    errors = (logs["high"] - logs["low"]) / 2 / stats.norm.ppf(0.95)
    prior = {"spread": "HalfNormal(0.5)"}
    plain = belief(studies({"estimate": logs["estimate"], "se": errors}, prior), "new").eti(0.9)
    assert belief(studies(logs, prior, level=0.9), "new").eti(0.9) == pytest.approx(plain)
    assert belief(studies(RATIOS, prior, level=0.9, kind="ratio"), "new").eti(0.9) == pytest.approx(np.exp(plain))


def test_ratios_entered_as_estimates_are_noticed():
    (notice,) = compute(studies(RATIOS, kind="estimate")).warnings
    assert not compute(notice.offer.recipe()).warnings


def test_ratios_are_pooled_in_their_logarithms_unasked():
    """A halving and a doubling cancel out. As plain estimates, the narrower interval of the halving would win."""
    opposite = {"estimate": [0.5, 2.0], "low": [0.25, 1.0], "high": [1.0, 4.0]}
    assert belief(studies(opposite), "pooled").median == pytest.approx(1, abs=0.01)
    assert "pooled" not in compute(studies(opposite, kind="estimate")).posterior.named


def test_guesses_of_a_cost_that_lean_upwards_are_no_ratios():
    costs = {role: np.multiply(cells, 100) for role, cells in RATIOS.items()}
    assert "pooled" not in compute(studies(costs)).posterior.named


def test_large_arms_give_the_usual_interval_of_a_risk_ratio():
    counts = {"successes": [6000], "trials": [10_000], "control_successes": [2500], "control_trials": [5000]}
    usual = stats.contingency.relative_risk(6000, 10_000, 2500, 5000).confidence_interval()
    found = belief(studies(counts, ALIKE, kind="two_arms"), "pooled").eti(0.95)
    assert found == pytest.approx(np.array(usual) - 1, abs=5e-4)


def test_the_answer_depends_on_neither_units_nor_order():
    moved = {"estimate": 1e6 * np.array(ESTIMATES["estimate"])[::-1] + 7, "se": 1e6 * np.array(ESTIMATES["se"])[::-1]}
    before = np.array(belief(studies(ESTIMATES), "new").eti(0.95))
    assert belief(studies(moved), "new").eti(0.95) == pytest.approx(1e6 * before + 7, rel=1e-3)


def test_leaving_one_out_is_unticking_it_and_is_deleting_it():
    rest = belief(studies({role: cells[1:] for role, cells in RATES.items()}, kind="rate"), "pooled").median
    assert belief(studies(RATES, kind="rate", leave_out=["Study 1"]), "pooled").median == pytest.approx(rest)
    marks = compute(studies(RATES, kind="rate")).view("Leave one out").build({}).figure.panels[0].marks
    assert next(mark for mark in marks if mark.key == "estimates").x[0] == pytest.approx(rest, abs=1e-3)


@pytest.mark.parametrize(
    ("columns", "kind", "row", "words"),
    [
        (ESTIMATES | {"se": [1, 0, 1, 1]}, "estimate", 1, "must be above 0"),
        (RATIOS | {"low": [0.25, 1.6, 0.5], "high": [1, 0.4, 8]}, "estimate", 1, "Swap the two"),
        (RATIOS | {"estimate": [0.5, 0.8, 20]}, "ratio", 2, "outside its own interval"),
        (RATIOS | {"low": [-1, 0.4, 0.5]}, "ratio", 0, "A ratio is above 0"),
        (RATES | {"successes": [0, 12, 52, 9]}, "rate", 2, "more than it is out of"),
        (ARMS | {"control_trials": [50, 99, 0, 60]}, "two_arms", 2, "nobody in it"),
    ],
)
def test_a_bad_row_is_named_unless_it_is_unticked(columns, kind, row, words):
    with pytest.raises(InputError, match=words) as refusal:
        compute(studies(columns, kind=kind))
    assert refusal.value.row == row
    assert compute(studies(columns, kind=kind, leave_out=[f"Study {row + 1}"])).rows_skipped == 0


def test_one_study_needs_a_prior_on_the_spread_and_leaves_it_as_it_was():
    one = {"estimate": [4], "se": [1]}
    with pytest.raises(InputError, match="alone cannot show"):
        compute(studies(one))
    assert belief(studies(one, {"spread": "HalfNormal(2)"}), "new").sd == pytest.approx(3, rel=0.003)


def test_a_wrong_prior_on_the_average_is_noticed_though_a_wide_spread_could_hide_it():
    columns = {"estimate": [10, 11, 9, 10.5, 9.5, 10.2], "se": [1] * 6}
    assert not compute(studies(columns, {"mean": "Normal(9, 0.3)"})).warnings
    (notice,) = compute(studies(columns, {"mean": "Normal(0, 0.1)"})).warnings
    assert "contradict" in notice.text and "point higher" in notice.text


def test_a_prior_that_studies_are_alike_is_contradicted_only_if_they_are_not():
    assert not compute(studies({"estimate": [10, 11, 9, 10.5], "se": [1] * 4}, ALIKE)).warnings
    (notice,) = compute(studies({"estimate": [10, 15, 6, 10.5], "se": [1] * 4}, ALIKE)).warnings
    assert "contradict" in notice.text


def test_a_prior_that_leaves_the_spread_endless_is_refused():
    with pytest.raises(InputError, match="without limits"):
        compute(studies({"estimate": [1, 2], "se": [1, 1]}, {"spread": "Flat()"}))


@pytest.mark.parametrize(
    ("columns", "kind"),
    [
        (ARMS, "two_arms"),
        (ARMS | {"successes": [0, 0, 0, 0]}, "two_arms"),
        (RATES | {"successes": [0, 0, 0, 0]}, "rate"),
        ({"successes": [5, 9], "trials": [5, 9]}, "rate"),
        ({"successes": [2e7, 3e7], "trials": [1e9, 1e9]}, "rate"),
        ({"estimate": [0.5, 3], "low": [0.1, 1], "high": [2.5, 9]}, "ratio"),
        ({"study": ["A", "A"], "estimate": [2, 2], "se": [1, 1]}, "estimate"),
    ],
)
def test_awkward_results_get_an_answer_on_every_tab(columns, kind):
    finding = compute(studies(columns, kind=kind))
    json.dumps(result_object(finding), allow_nan=False)
    low, high = finding.posterior.named["new"].belief.eti(0.95)
    assert low < finding.posterior.named["new"].belief.median < high
    for view in finding.views[:3]:
        page = view.build({})
        for panel in page.figure.panels if page.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high]).all()
        assert "undefined" not in finding.headline + finding.detail + page.caption


def test_no_events_anywhere_bound_the_rate_about_as_the_rule_of_three_does():
    pooled = belief(studies(RATES | {"successes": [0] * 4}, kind="rate"), "pooled")
    assert 0.3 < pooled.quantile(0.95) / (3 / sum(RATES["trials"])) < 1.5


def test_a_study_with_no_events_in_either_arm_changes_nothing():
    prior = {"spread": "HalfNormal(0.5)"}
    without = belief(studies(ARMS, prior, kind="two_arms", leave_out=["Study 3"]), "mean").eti(0.9)
    assert belief(studies(ARMS, prior, kind="two_arms"), "mean").eti(0.9) == pytest.approx(without, abs=0.003)


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(("columns", "kind"), [(RATES, "rate"), (ARMS, "two_arms"), (RATIOS, "ratio")])
def test_the_sampler_agrees_on_every_quantity(columns, kind):
    sampled = compute(studies(columns, {"spread": "HalfNormal(0.5)"}, kind=kind, sampler="nuts")).posterior
    levels = np.array([0.1, 0.5, 0.9])
    for key, (_, drawn, _) in sampled.marginals.items():
        assert drawn.cdf(sampled.exact[key].quantile(levels)) == pytest.approx(levels, abs=0.05), key


def test_a_new_study_and_the_average_are_drawn_together():
    posterior = compute(studies(ESTIMATES, {"spread": "HalfNormal(1)"})).posterior
    drawn = posterior.draws([Key("mean"), Key("new"), Key("spread")], (1, 20_000), 1)
    scores = (drawn[Key("new")] - drawn[Key("mean")]) / drawn[Key("spread")]
    assert scores.std() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("count", [3, 10])
def test_the_default_intervals_hold_the_truth(count):
    assert coverage("estimate", 5, 3, count, 60).min() > 0.86


def test_the_funnel_finds_unreported_results_and_seldom_invents_them():
    rng = np.random.default_rng(1)
    errors = rng.uniform(0.1, 1, (300, 60))
    estimates = rng.normal(0, np.hypot(errors, 0.2))
    assert np.mean([funnel_asymmetry(*each) != 0 for each in zip(estimates, errors, strict=True)]) < 0.05
    reported = estimates > errors - 0.4
    sides = [funnel_asymmetry(y[kept], se[kept]) for y, se, kept in zip(estimates, errors, reported, strict=True)]
    assert np.mean(sides) > 0.6


def test_a_lift_from_one_unit_is_as_unsure_as_the_experiment_says():
    source = example("pilot-sites")
    rows = {"group": ["A", "B"] * 2000, "bought": [1, 1, 0, 0, 0, 0, 0, 0] * 500}
    recipe = Recipe(
        "experiment",
        data=Table.from_columns(rows, "visits"),
        options={"metrics": [{"column": "bought", "role": "primary"}]},
        priors={"lift": Link(source.id, "new").stored},
        sources={source.id: source},
    )
    assert compute(recipe).unit_errors["lift"] == pytest.approx(2 * np.sqrt(0.75 / 0.25), rel=0.02)


def imported(columns, **options):
    return Recipe("studies", data=Table.from_columns(columns, "tests"), options=options)


@pytest.mark.parametrize(
    ("estimate", "se", "said"),
    [
        ([2, -3, 4], [1, 1, 2], True),
        (["2%", "-3%", "4%"], [1, 1, 2], True),
        ([0.02, -0.03, 0.04], [0.01, 0.01, 0.02], False),
        (["2%", "-3%", "4%"], [0.01, 0.01, 0.02], False),
    ],
)
def test_a_files_lifts_are_the_same_however_it_writes_percentages(estimate, se, said):
    signed = imported({"estimate": ["2%", "-3%", "4%"], "se": ["1%", "1%", "2%"]}, kind="lift")
    found = compute(imported({"estimate": estimate, "se": se}, kind="lift"))
    assert found.headline == compute(signed).headline and ("2 is 2%" in found.detail) == said


def test_estimates_that_are_written_as_percentages_are_told_as_such():
    assert "about 3.0%" in compute(imported({"estimate": ["2%", "3%", "4%"], "se": ["1%"] * 3})).headline


def test_a_wild_study_is_named_and_tame_ones_rarely_are():
    found = compute(studies({"estimate": [2, 2.2, 1.9, 21, 2.1], "se": [0.2] * 5}))
    assert "Study 4" in found.warnings[0].text
    assert belief(offered(found, "Leave it out"), "mean").median == pytest.approx(2.05, abs=0.01)
    rng = np.random.default_rng(0)
    errors = [rng.lognormal(0, 0.5, count) for count in (4, 8, 30) * 100]
    tame = [NormalLikelihoods(rng.normal(0, np.hypot(each, 2)), each) for each in errors]
    assert sum(outlier(each) is not None for each in tame) <= 6


@pytest.mark.parametrize(
    ("headings", "kind"),
    [
        (("odds ratio", "lower", "upper"), "ratio"),
        (("Uplift", "SE"), "lift"),
        (("effect", "se", "events"), None),
        (("estimate", "se"), None),
        (("events", "total", "control events", "control total"), "two_arms"),
        (("events", "total"), "rate"),
    ],
)
def test_a_tables_headings_say_what_kind_of_results_it_holds(headings, kind):
    table = Table.from_columns({name: [3 + at, 5 + at, 4 + at] for at, name in enumerate(headings)}, "Trials")
    blank = starter("studies")
    assert with_table(blank, observations_input(blank), table).options.get("kind") == kind


def test_an_arm_with_no_events_does_not_squeeze_the_forest():
    counts = {"successes": [0, 4, 12, 7], "control_successes": [3, 9, 20, 0]}
    table = Table.from_columns({**counts, "trials": [90] * 4, "control_trials": [90] * 4})
    finding = compute(Recipe("studies", "Trials", table=table, options={"kind": "two_arms"}))
    across = finding.view("Forest").build({}).figure.panels[0].x
    ticks = {text: at for at, text in across.ticks(1000, len)}
    assert (ticks["0%"], ticks["900%"]) == (0, 1) and (0 - across.low) / (across.high - across.low) > 0.2
