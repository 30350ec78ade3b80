import numpy as np
import pytest
from scipy import stats

from engine.estimators.kaplan_meier import kaplan_meier
from engine.running.batch import compute
from tests.engine.analyses.guided import assert_alike, assert_recovers, recipe, refusal, reliable, warned
from tests.engine.analyses.recipes import marks, offered

pytestmark = pytest.mark.usefixtures("kernels")


def lives(rows):
    """Medians of 10 and 20 with a shape of 1.5, watched for a random time."""
    random, new = np.random.default_rng(0), np.arange(rows) % 2
    ends, watched = 10 * (1 + new) * random.weibull(1.5, rows) / np.log(2) ** (1 / 1.5), random.uniform(5, 35, rows)
    return {"time": np.minimum(ends, watched), "event": ends < watched, "group": np.where(new, 'new "B”', "old")}


def test_the_truth_is_recovered_through_the_censoring():
    found = reliable(recipe("survival", lives(1200), threshold=15))
    assert_recovers(found, {"shape": 1.5, "median_time[old]": 10, 'median_time[new "B"]': 20})
    assert_recovers(found, {'hazard_ratio[new "B"]': 0.5**1.5})
    assert found.named_values()["p_beyond[old]"] == pytest.approx(0.5 ** (1.5**1.5), abs=0.04)
    assert "lasts longer than old" in found.headline and "rises over time" in found.detail
    curve = marks(found.view("Survival").build({}))["estimate 0"]
    assert curve.y == pytest.approx(0.5 ** ((curve.x / 10) ** 1.5), abs=0.04)


def test_the_baseline_turns_the_ratio_over_and_the_model_opens_as_it_was_run():
    found = reliable(recipe("survival", lives(1200), baseline='NEW "B”'))
    assert_recovers(found, {"hazard_ratio[old]": 2**1.5})
    assert np.array_equal(compute(offered(found, "Open as model")).sampling.values, found.sampling.values)


def test_the_steps_are_those_of_scipy_even_with_ties():
    table = lives(200)
    times, events = np.ceil(table["time"]), table["event"]
    expected = stats.ecdf(stats.CensoredData.right_censored(times, ~events)).sf
    moments, shares = kaplan_meier(times, events * 1.0)
    assert shares == pytest.approx(expected.evaluate(moments))


def test_another_unit_of_time_changes_only_the_unit():
    table = lives(16)
    days, seconds = (compute(recipe("survival", table | {"time": table["time"] * by}, draws=4000)) for by in (1, 86400))
    assert_alike(days.posterior.named["shape"], seconds.posterior.named["shape"])
    medians = [found.posterior.named["median_time[old]"].belief.eti(0.5) for found in (days, seconds)]
    assert np.array(medians[1]) / 86400 == pytest.approx(medians[0], rel=0.03)


def test_labels_can_say_what_has_ended_and_a_row_just_begun_changes_nothing():
    table = {"time": lives(40)["time"], "event": lives(40)["event"]}
    worded = {"time": [*table["time"], 0], "event": [*np.where(table["event"], "failed", "running"), "running"]}
    first, second = compute(recipe("survival", table)), compute(recipe("survival", worded, success="failed"))
    assert second.posterior.named["median_time"].belief.mean == first.posterior.named["median_time"].belief.mean
    assert (second.rows_used, second.rows_skipped) == (41, 0)


def test_no_events_at_all_needs_a_prior_and_none_in_a_group_draws_a_warning():
    table = lives(40)
    none = {"time": table["time"], "event": [0] * 40}
    assert '"event"' in refusal(recipe("survival", none)).message
    found = compute(recipe("survival", none, priors={"median_time": "10 to 500"}))
    assert found.posterior.named["median_time"].belief.median > table["time"].max() and "Nothing has ended" in warned(
        found
    )
    assert "ended yet in “old”" in warned(compute(recipe("survival", table | {"event": table["group"] != "old"})))


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ({"time": [3, -1, 2, 5], "event": [1, 1, 0, 1]}, {}, "Row 2 has -1"),
        ({"start": ["2026-01-05", "2026-01-09"], "end": ["", "2026-01-02"]}, {}, 'Row 2 has 2026-01-02 for "end"'),
        ({"start": ["2026-01-05", "2026-01-09"], "end": ["", "2026-02-02"]}, {"until": "soon"}, "Enter a date"),
        ({"start": ["2026-01-05", "2026-01-09"], "end": ["", "2026-02-02"]}, {"until": "2025-01-01"}, "later date"),
        ({"start": ["2026-01-05", "2026-01-09", "2026-01-02", "2026-01-01"], "end": [""] * 4}, {}, '"end" says'),
        ({"time": [3, 1, 2, 5], "failed": [1, 1, 0, 1]}, {}, '"event"'),
        ({"time": [3, 1, 2, 5], "event": [1, 1, 0, 1], "group": list("abcd")}, {}, "4 labels in 4 rows"),
        (lives(20), {"baseline": "oldd"}, 'Did you mean "old"'),
    ],
)
def test_bad_input_is_refused_by_name(table, options, words):
    assert words in refusal(recipe("survival", table, **options)).message


def test_a_flat_prior_is_refused_where_nothing_has_ended():
    table = lives(40)
    given = recipe("survival", table | {"event": table["group"] != "old"}, priors={"median_time": "Flat()"})
    assert '"event"' in (error := refusal(given)).message and error.field == "priors.median_time"


def test_labels_of_events_are_asked_for_in_the_words_of_survival():
    table = {"time": [3, 1, 2, 5], "event": ["Active", "Cancelled"] * 2}
    assert "means that a row has ended" in refusal(recipe("survival", table)).message


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_with_no_events_a_stated_prior_gives_the_answer_of_quadrature(seed):
    times = np.linspace(5, 30, 8)
    given = recipe("survival", {"time": times, "event": [0] * 8}, priors={"median_time": "LogNormal(3, 1)"}, seed=seed)
    medians, shapes = np.linspace(-2, 9, 400)[:, None], np.linspace(-5, 5, 200)  # as logs
    hazard = np.log(2) * np.exp(np.minimum(np.exp(shapes) * (np.log(times)[:, None, None] - medians), 50)).sum(axis=0)
    weights = np.exp(-hazard - (medians - 3) ** 2 / 2 - shapes**2 / 2).sum(axis=1)
    drawn = np.log(reliable(given).sampling.draws("median_time"))
    assert drawn.mean() == pytest.approx(np.average(medians[:, 0], weights=weights), abs=0.08)
