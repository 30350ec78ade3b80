import json

import numpy as np
import pytest
from scipy import stats

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.formulas.keys import Key, by_name
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.tables.table import Table

HOTELS = {"group": ["small", "large", "new", "good"], "successes": [1, 10, 0, 1], "trials": [10, 100, 1, 100]}
PUMPS = {"group": list("abcde"), "count": [5, 1, 14, 19, 0], "exposure": [94.0, 16, 126, 31, 1]}
FLAT = {"pooling": "none", "assumptions": "textbook"}


def ranking(columns, priors=None, **options):
    return compute(Recipe("ranking", table=Table.from_columns(columns), priors=priors or {}, options=options))


def column(finding, key):
    return [value for name, value in finding.named_values().items() if name.startswith(f"{key}[")]


@pytest.mark.parametrize("quantile", [0.95, 0.05])
def test_the_score_is_the_chosen_percentile_of_each_posterior(quantile):
    finding = ranking(HOTELS, **FLAT, quantile=quantile)
    scores = stats.beta.ppf(quantile, [2, 11, 1, 2], [10, 91, 2, 100])
    assert column(finding, "score") == pytest.approx(scores)
    assert column(finding, "rank") == stats.rankdata(-scores).tolist()
    assert column(finding, "raw_rank") == [1, 1, 4, 3]


def test_the_finding_says_when_the_leader_has_too_little_data():
    finding = ranking(HOTELS, **FLAT)
    assert finding.headline.endswith("New ranks first: its success rate could be as high as 78%.")
    assert "New has too little data to tell (0 of 1)" in finding.detail
    assert [row[6] for row in finding.view("Ranking").build({}).sheet.rows] == [
        "* 0 of 1",
        "* 1 of 10",
        "10 of 100",
        "1 of 100",
    ]


def test_the_lowest_can_come_first():
    finding = ranking(HOTELS, **FLAT, order="lowest", top=1)
    assert column(finding, "rank") == [3, 2, 4, 1]
    assert "Good ranks lowest: its success rate is very likely at most" in finding.headline
    assert max(column(finding, "p_top")) == finding.named_values()["p_top[good]"]


def test_rows_of_a_group_add_up_and_incomplete_ones_are_skipped():
    outcomes = {"group": ["a", "b", "a", "A", "", "b"], "outcome": ["yes", "no", "no", "yes", "yes", ""]}
    finding = ranking(outcomes, pooling="none")
    assert column(finding, "score") == pytest.approx(stats.beta.ppf(0.95, [3, 1], [2, 2]))
    assert (finding.rows_used, finding.rows_skipped) == (4, 2)
    assert finding.view("History").build({"step": 0}).caption.startswith("After 1 row: a about 7")


def test_any_prior_can_be_used_without_pooling():
    finding = ranking(HOTELS, {"rate": "Uniform(0, 0.3)"}, pooling="none")
    posterior = stats.beta([2, 11, 1, 2], [10, 91, 2, 100])
    assert column(finding, "score") == pytest.approx(posterior.ppf(0.95 * posterior.cdf(0.3)))


def test_counts_without_pooling_have_gamma_posteriors():
    expected = stats.gamma.ppf(0.95, np.add(PUMPS["count"], 1), scale=1 / np.array(PUMPS["exposure"]))
    assert column(ranking(PUMPS, kind="counts", **FLAT), "score") == pytest.approx(expected)


def test_other_units_of_exposure_give_the_same_ranking():
    hours = ranking(PUMPS | {"exposure": np.multiply(PUMPS["exposure"], 1e6)}, kind="counts")
    assert np.multiply(column(hours, "score"), 1e6) == pytest.approx(
        column(ranking(PUMPS, kind="counts"), "score"), 1e-3
    )


def test_joint_draws_keep_the_dependence_that_pooling_brings():
    finding = ranking({"group": list("abc"), "successes": [0, 0, 2], "trials": [1, 1, 5]})
    draws = by_name(
        finding.posterior.joint([Key("mean"), Key.of("rate", "a"), Key.of("rate", "b")], 4000, np.random.default_rng(0))
    )
    assert np.corrcoef(draws["rate[a]"], draws["rate[b]"])[0, 1] > 0.15
    assert np.corrcoef(draws["rate[a]"], draws["mean"])[0, 1] > 0.3
    for name in ("mean", "rate[a]"):
        assert stats.kstest(draws[name], finding.posterior.named[name].belief.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (HOTELS | {"successes": [0] * 4}, {}),
        (HOTELS | {"successes": HOTELS["trials"]}, {}),
        (HOTELS | {"trials": [10, 100, 0, 100]}, {}),
        (HOTELS | {"successes": [5e6, 5e6, 0, 1], "trials": [1e8, 1e8, 1, 1e8]}, {}),
        ({"group": ["a", "b"], "successes": [1, 1], "trials": [2, 2]}, {"top": 9}),
        (PUMPS | {"exposure": [94, 16, 126, 31, 0]}, {"kind": "counts"}),
        (PUMPS | {"count": [0, 0, 1, 0, 0]}, {"kind": "counts"}),
        (PUMPS | {"count": [0] * 5}, {"kind": "counts", "pooling": "none"}),
    ],
)
def test_extreme_data_give_a_finite_result_on_every_tab(columns, options):
    finding = ranking(columns, **options)
    json.dumps(result_object(finding), allow_nan=False)
    assert np.isfinite(column(finding, "score")).all()
    for view in finding.views:
        page = view.build({})
        assert "nan" not in str(page.sheet and list(page.sheet.rows))
        for _, _, panel in page.figure.placed() if page.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()


@pytest.mark.parametrize(
    ("columns", "priors", "options", "words"),
    [
        ({"group": ["a", "a"], "successes": [1, 2], "trials": [5, 5]}, {}, {}, 'only one group, "a"'),
        (HOTELS | {"successes": [1, 101, 0, 1]}, {}, {}, "Row 2 has 101.*swapped"),
        (HOTELS | {"successes": [1, -1, 0, 1]}, {}, {}, "Row 2 has -1"),
        (HOTELS, {"rate": "Beta(2, 2)"}, {}, '"rate" is not used'),
        (HOTELS, {}, {"quantile": 1}, "below 100%"),
        (PUMPS, {}, {}, "A count of events"),
        (PUMPS | {"count": [0] * 5}, {}, {"kind": "counts"}, "No group has had any event"),
        (PUMPS | {"exposure": [9, 9, 9, 9, 0]}, {}, {"kind": "counts", "pooling": "none"}, '"e" has no exposure'),
        (HOTELS, {"concentration": "LogFlat()"}, {}, "posterior does not exist"),
    ],
)
def test_bad_input_names_its_cause(columns, priors, options, words):
    with pytest.raises(InputError, match=words):
        ranking(columns, priors, **options)


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(
    ("columns", "priors", "options"),
    [(HOTELS, {"concentration": "Gamma(2, 0.1)"}, {}), (PUMPS, {}, {"kind": "counts", "pooling": "none"})],
)
def test_the_sampler_and_the_opened_model_agree_with_the_exact_answer(columns, priors, options):
    exact = ranking(columns, priors, **options)
    for sampled in (ranking(columns, priors, **options, sampler="nuts"), compute(exact.offers[0].recipe())):
        assert sampled.sampling.converged
        for name, (_, belief, _) in exact.posterior.named.items():
            assert sampled.posterior.named[name].belief.median == pytest.approx(belief.median, abs=0.15 * belief.sd)


def test_a_leader_that_falls_far_under_other_assumptions_stays_on_the_plot():
    columns = {
        "group": [f"g{k}" for k in range(62)],
        "successes": [150, 20] + [0] * 60,
        "trials": [500, 500] + [1] * 60,
    }
    panel = (
        compute(Recipe("ranking", table=Table.from_columns(columns), priors={"concentration": "Gamma(50, 1)"}))
        .view("Sensitivity")
        .build({})
        .figure.panels[0]
    )
    assert panel.y.powers and np.log10(61) <= max(mark.y.max() for mark in panel.marks) < panel.y.low


def test_sensitivity_says_when_no_leader_is_safe():
    """The two leaders have only their doubt to put them there: their medians are 16% and 13%, against 30% and 29%."""
    groups = {"group": list("abcd"), "successes": [0, 0, 300, 290], "trials": [3, 4, 1000, 1000]}
    page = ranking(groups, pooling="none", top=2).view("Sensitivity").build({})
    assert page.caption.endswith("Not one of your first 2 would always be in the top 2.")


def test_rows_that_stand_group_by_group_have_a_history_only_if_dated():
    rows = {"group": list("aabb"), "successes": [1, 2, 3, 4], "trials": [9] * 4}
    dated = {**rows, "date": ["2026-03-01", "2026-03-02"] * 2}
    assert "History" not in [view.name for view in ranking(rows).views]
    assert "History" in [view.name for view in ranking(dated).views]
