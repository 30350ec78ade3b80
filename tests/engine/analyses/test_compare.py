from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from engine.analyses.compare.analysis import ANALYSIS
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.formulas.keys import Key, by_name
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import offered

RANDOM = np.random.default_rng(5)
NOISY = RANDOM.negative_binomial(3, 3 / 43, 24).tolist()


def comparison(kind="rate", priors=None, options=None, **columns):
    return Recipe(
        "compare", table=Table.from_columns(columns), priors=priors or {}, options={"kind": kind, **(options or {})}
    )


def rates(successes, trials, priors=None, **options):
    return comparison("rate", priors, options, group=list("ABCDE"[: len(trials)]), successes=successes, trials=trials)


def spending(amounts, priors=None):
    rows = [(group, amount) for group, own in amounts.items() for amount in own]
    return comparison("revenue", priors, group=[row[0] for row in rows], value=[row[1] for row in rows])


def chance_above(first, second):
    return integrate.quad(lambda p: second.cdf(first.ppf(p)), 0, 1)[0]


EVERY_KIND = {
    "rate": rates([12, 20, 0], [100, 110, 1]),
    "own prior and no data": rates([12, 20, 0], [100, 110, 0], {"rate": "Beta(2, 9)", "rate[B]": "Uniform(0, 0.2)"}),
    "counts": comparison("counts", group=["007", "2", "007"], count=[3, 9, 0], exposure=[1.5, 2, 1]),
    "noisy counts": comparison("counts", group=["x", "y"] * 12 + ["z"], count=[*NOISY, 30]),
    "noisy rates": comparison(group=["x", "y"] * 12, successes=NOISY, trials=[200] * 24),
    "waiting": comparison("waiting", group=["a b", 'c"d'] * 3, time=[3, 9, 4, 7, 1, 12], event=[1, 0, 1, 1, 1, 1]),
    "measurement": comparison("measurement", group=["A", "B"] * 8, value=RANDOM.normal(20, 2, 16).tolist()),
    "known spread": comparison("measurement", {"sd": 2, "sd[B]": 1}, group=["A", "B", "B"], value=[5, 6, 7.5]),
    "joint prior": comparison(
        "measurement", {"mean_variance": "NormalInverseGamma(5, 1, 4, 3)"}, group=["A", "B", "B"], value=[5, 6, 7.5]
    ),
    "revenue": spending({"A": [0] * 40 + [5, 9, 12, 30, 8, 11], "B": [0] * 30 + [7, 6, 15, 22, 9, 4, 18]}),
    "no purchases": spending({"A": [0] * 40 + [5, 9, 12, 30, 8, 11], "B": [0] * 30}, {"amount": "LogNormal(2, 0.5)"}),
}


def test_two_rates_agree_with_direct_integration():
    finding = compute(rates([45, 61], [500, 480], rope=[-0.01, 0.02]))
    values, a, b = finding.named_values(), stats.beta(46, 456), stats.beta(62, 420)
    assert values["p_best[B]"] == pytest.approx(chance_above(b, a), abs=2e-5)
    assert values["expected_loss[B]"] == pytest.approx(
        integrate.quad(lambda x: b.cdf(x) * a.sf(x), 0, 0.3)[0], rel=1e-3
    )
    inside = integrate.quad(lambda x: a.pdf(x) * (b.cdf(x + 0.02) - b.cdf(x - 0.01)), 0, 0.3)[0]
    assert values["p_rope[B]"] == pytest.approx(inside, abs=2e-5)
    assert finding.posterior.named["difference[B]"].belief.mean == pytest.approx(b.mean() - a.mean())


def test_each_kind_gives_its_textbook_posterior():
    plain = (EVERY_KIND[name].with_value("options", "assumptions", "textbook") for name in ("counts", "waiting"))
    counts, waits = (compute(recipe).named_values() for recipe in plain)
    assert counts["p_best[2]"] == pytest.approx(stats.beta.sf(2 / 4.5, 10, 4), abs=2e-5)
    assert waits["p_best[a b]"] == pytest.approx(stats.beta.sf(8 / 36, 4, 3), abs=2e-5)
    values = np.array(EVERY_KIND["measurement"].table.to_columns()["value"], dtype=float)
    a, b = (stats.t(7, each.mean(), stats.sem(each)) for each in (values[::2], values[1::2]))
    assert compute(EVERY_KIND["measurement"]).named_values()["p_best[B]"] == pytest.approx(chance_above(b, a), abs=2e-5)
    known = compute(EVERY_KIND["known spread"]).named_values()["p_best[B]"]
    assert known == pytest.approx(stats.norm.cdf(1.75 / np.sqrt(4.5)), abs=2e-5)


def test_revenue_has_the_mean_and_standard_error_of_its_rows_whatever_their_shape():
    random = np.random.default_rng(1)
    amounts = {
        "skewed": (random.random(40_000) < 0.1) * random.lognormal(3, 1.2, 40_000),
        "one price": (random.random(40_000) < 0.1) * 35.0,
    }
    finding = compute(spending({name: each.tolist() for name, each in amounts.items()}))
    for name, each in amounts.items():
        belief = finding.posterior.named[f"mean[{name}]"].belief
        assert belief.mean == pytest.approx(each.mean(), rel=0.003)
        assert belief.sd == pytest.approx(stats.sem(each), rel=0.02)


def test_revenue_rows_may_stand_for_many_visitors_and_units_do_not_matter():
    listed = compute(spending({"A": [0] * 50 + [4] * 6, "B": [0] * 40 + [5] * 3 + [9] * 4})).named_values()
    counted = comparison("revenue", group=list("AABBB"), value=[0, 4000, 0, 5000, 9000], repeats=[50, 6, 40, 3, 4])
    assert compute(counted).named_values()["p_best[B]"] == pytest.approx(listed["p_best[B]"], abs=1e-5)


def test_a_group_with_no_purchases_borrows_their_size_and_says_so():
    finding = compute(spending({"A": [0] * 90 + [10] * 10, "B": [0] * 100}))
    assert finding.posterior.named["mean[B]"].belief.mean == pytest.approx(10 / 102)
    (notice,) = finding.warnings
    assert "too few purchases in B" in notice.text


def settled(recipe):
    return ANALYSIS.settled(recipe, ANALYSIS.check(recipe))


def test_the_default_for_the_amount_is_written_once_and_stays_as_purchases_arrive():
    early = spending({"A": [0] * 90 + [10] * 10, "B": [0] * 100})
    kept = settled(early).priors
    assert kept["amount"]["scaled"] == "InverseGamma(2, 10)"
    assert compute(settled(early)).named_values() == compute(early).named_values()
    amounts = {"A": [0] * 90 + [10] * 10, "B": [0] * 90 + [30] * 10}
    later = spending(amounts, kept)
    assert settled(later) is later and not compute(later).warnings
    assert compute(later).named_values() == compute(spending(amounts, {"amount": "InverseGamma(2, 10)"})).named_values()
    reset = next(offer for offer in compute(later).offers if offer.label.startswith("Reset"))
    assert settled(reset.recipe()).priors == {}


def test_a_default_from_other_data_is_pointed_out_and_a_stated_prior_is_never_replaced():
    kept = settled(spending({"A": [0, 1], "B": [0, 0]})).priors
    dear = {"A": [0, 900], "B": [0, 1100]}
    (notice,) = compute(spending(dear, kept)).warnings
    assert settled(notice.offer.recipe()).priors["amount"]["scaled"] == "InverseGamma(2, 1000)"
    with pytest.raises(InputError, match="too few purchases"):
        compute(spending(dear, {"amount": "LogFlat()"}))


def test_with_no_range_the_tolerance_says_what_is_too_small_to_matter():
    sheet = compute(rates([100, 100], [1000, 1000], tolerance=0.01)).view("Lift").build({}).sheet
    inside = 2 * stats.norm.cdf(0.01, scale=2**0.5 * stats.beta(101, 901).std()) - 1
    assert (sheet.headings[-1].text, sheet.rows[0][-1]) == ("Too small to matter", f"{inside:.0%}")


EXTREMES = {
    f"{successes} of {trials}, {prior}": rates(successes, trials, {"rate": prior})
    for successes, trials in (([0, 0], [1, 1]), ([10**8, 10**8 - 5], [10**8] * 2), ([5 * 10**7, 1], [10**8, 1]))
    for prior in ("Beta(1, 1)", "Beta(0.001, 0.001)")
}


@pytest.mark.parametrize("name", EVERY_KIND | EXTREMES)
def test_every_kind_fills_its_tabs_and_draws_jointly(name):
    finding = compute((EVERY_KIND | EXTREMES)[name])
    assert sum(value for key, value in result_object(finding)["values"].items() if "p_best" in key) == pytest.approx(1)
    for view in finding.views:
        for picks in ({}, {"shown": "Estimates", "effect": "Difference"}):
            page = view.build(picks)
            assert page.figure or page.sheet or view.inputs
            for _, _, panel in page.figure.placed() if page.figure else ():
                assert np.isfinite([panel.x.low, panel.x.high, panel.y.low, panel.y.high]).all()
    first, second = list(finding.posterior.named)[:2]
    difference = "difference" + second[second.index("[") :]
    draws = by_name(finding.posterior.draws([*map(Key.typed, (first, second, difference))], (2, 50), 1))
    assert draws[difference] == pytest.approx(draws[second] - draws[first])


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize("name", EVERY_KIND)
def test_sampling_agrees_with_quadrature(name):
    exact, sampled = compute(EVERY_KIND[name]), compute(EVERY_KIND[name].with_value("options", "sampler", "nuts"))
    for key, value in exact.named_values().items():
        if key.startswith("p_"):
            assert sampled.named_values()[key] == pytest.approx(value, abs=0.04)
    for key, quantity in exact.posterior.named.items():
        assert quantity.belief.cdf(sampled.posterior.named[key].belief.median) == pytest.approx(0.5, abs=0.05)


@pytest.mark.usefixtures("kernels")
def test_open_as_model_keeps_the_names_and_so_the_actions():
    recipe = replace(rates([12, 20], [100, 110]), actions={"switch": "100 * difference[B]"})
    opened = offered(compute(recipe), "Open as model")
    assert "rate[group] ~ Beta(1, 1)" in opened.options["model"]
    assert compute(opened).named_values()["expected_payoff[switch]"] == pytest.approx(
        100 * (21 / 112 - 13 / 102), abs=0.4
    )


@pytest.mark.parametrize(
    ("recipe", "start"),
    [
        (rates([100, 160], [1000, 1000]), "B really has the higher success rate."),
        (rates([100, 160], [1000, 1000], higher_is_better=False), "Choose A: it really has the lower success rate."),
        (rates([10, 13], [100, 100]), "Too early to tell: B has the higher"),
        (rates([10, 13], [100, 100], tolerance=0.01), "Too early to tell: B has the higher"),
        (rates([10, 13], [100, 100], tolerance=0.05), "No clear difference in success rate between A and B"),
        (
            rates([10, 13], [100, 100], tolerance=0.05, higher_is_better=True),
            "No clear winner on success rate. Either will do: choosing B",
        ),
        (rates([0, 0], [5000, 5000]), "Too early to tell: no group is ahead"),
        (rates([1, 0], [1, 1]), "Too early to tell: A has the higher"),
        (
            rates([5_000_000, 5_009_000, 4_000_000], [10**8] * 3, higher_is_better=True),
            "No clear winner on success rate. A or B will do",
        ),
        (rates([1000, 1060], [10_000, 10_000], rope=[-0.02, 0.02]), "Either will do: any difference"),
        (rates([0, 0], [0, 0]), "There are no observations"),
        (comparison("measurement", group=list("AABB"), value=[1, 2, 2, 5]), "Too early to tell"),
    ],
)
def test_the_finding_says_what_to_do(recipe, start):
    assert compute(recipe).headline.startswith(start)


def test_noisy_rows_widen_every_group_unless_that_is_switched_off():
    recipe = comparison("counts", group=["x", "y"] * 12, count=NOISY)
    wide, plain = compute(recipe), compute(recipe.with_value("options", "dispersion", "none"))
    assert "times as much as chance" in wide.checks[0].says
    for name, rows in (("rate[x]", NOISY[::2]), ("rate[y]", NOISY[1::2])):
        assert wide.posterior.named[name].belief.sd > stats.sem(rows) * 0.9
        assert plain.posterior.named[name].belief.sd == pytest.approx(np.sqrt(sum(rows) + 1) / 12)


@pytest.mark.parametrize(
    ("trials", "options", "warned"),
    [
        ([5000, 5100], {}, False),
        ([5000, 5400], {}, True),
        ([9000, 1000], {"split": "90/10"}, False),
        ([9000, 1200], {"split": [0.9, 0.1]}, True),
        ([9000, 1000], {"split": "any"}, False),
    ],
)
def test_group_sizes_are_checked_against_the_intended_split(trials, options, warned):
    assert any("intended split" in each.text for each in compute(rates([50, 50], trials, **options)).warnings) == warned


def test_a_prior_that_one_group_contradicts_draws_a_warning():
    (notice,) = compute(rates([100, 600], [1000, 1000], {"rate": "Beta(100, 900)"})).warnings
    assert notice.text.startswith("The data contradict your prior on “Success rate, B”.")


def test_the_history_follows_dates_that_are_repeated_and_out_of_order():
    days = ["2026-01-03", "2026-01-01", "2026-01-01", "2026-01-03"]
    finding = compute(comparison(group=list("AABB"), successes=[8, 2, 9, 3], trials=[50] * 4, date=days))
    curve = finding.view("History").build({}).figure.panels[0].marks[1]
    first_day = chance_above(stats.beta(10, 42), stats.beta(3, 49))
    assert curve.y == pytest.approx([0.5, first_day, finding.named_values()["p_best[B]"]], abs=1e-4)


def test_without_dates_the_groups_advance_abreast():
    finding = compute(comparison(group=list("AABB"), successes=[2, 30, 9, 3], trials=[50] * 4))
    curve = finding.view("History").build({}).figure.panels[0].marks[1]
    assert curve.y[1] == pytest.approx(chance_above(stats.beta(10, 42), stats.beta(3, 49)), abs=1e-4)


def test_a_row_with_no_group_is_skipped_and_counted():
    finding = compute(comparison(group=["A", "", "B", "B"], outcome=["yes", "yes", "no", ""]))
    assert (finding.rows_used, finding.rows_skipped) == (2, 2)


@pytest.mark.parametrize(
    ("recipe", "field", "words"),
    [
        (Recipe("compare"), "table", "two or more groups"),
        (comparison(group=["A", "A"], outcome=[1, 0]), "columns.group", 'Only one group, "A"'),
        (comparison(successes=[1, 2], trials=[5, 5]), "columns.group", 'No column is chosen for "group"'),
        (comparison(group=list(range(60)), outcome=[1] * 60), "columns.group", "60 groups.*Ranking"),
        (rates([1, 2], [5, 5], baseline="Control"), "options.baseline", '"Control" is not one of the groups'),
        (rates([1, 9], [5, 5]), "columns.successes", "9 successes but only 5"),
        (rates([1, 2], [5, 5], {"rate[C]": "Beta(1, 1)"}), "priors.rate[C]", '"C", which is not a group'),
        (rates([1, 2], [5, 5], {"rate[B]": "Beta(0, 1)"}), "priors.rate[B]", 'Group "B".*Beta'),
        (rates([1, 2], [5, 5], {"mean": "Normal(0, 1)"}), "priors", 'priors on "rate", not "mean"'),
        (rates([1, 2], [5, 5], rope=0.01), "options.rope", "a low and a high end"),
        (rates([1, 2], [5, 5], rope=[0.1, -0.1]), "options.rope.high", "empty"),
        (rates([1, 2], [5, 5], split="1/2/3"), "options.split", "each of the 2 groups"),
        (rates([1, 2], [5, 5], higher_is_better="no"), "options.higher_is_better", "true or false"),
        (comparison("measurement", group=list("AAB"), value=[1, 2, 3]), "priors.sd", 'Group "B".*One value'),
        (comparison("counts", group=["A", "B"], count=[1, 0], exposure=[1, 0]), "table", 'Group "B".*nothing'),
        (spending({"A": [0, 0], "B": [0]}), "priors.amount", "No group has any purchases"),
        (spending({"A": [0, -5], "B": [3]}), "columns.value", "-5.*0 or more"),
    ],
)
def test_bad_input_is_refused_with_its_cause(recipe, field, words):
    with pytest.raises(InputError, match=words) as refusal:
        compute(recipe)
    assert refusal.value.field == field


def test_a_lift_that_happens_to_end_near_100_percent_gets_no_extra_digits():
    assert compute(rates([40, 58], [200, 200])).view("Lift").build({}).sheet.rows[0][2] == "+44% (−2% to 100%)"
