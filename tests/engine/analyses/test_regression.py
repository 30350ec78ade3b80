import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from engine.errors import InputError
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.guided import assert_alike, assert_recovers, recipe, refusal, reliable, settled, warned
from tests.engine.analyses.recipes import marks, offered

pytestmark = pytest.mark.usefixtures("kernels")
ROWS = 1500
RANDOM = np.random.default_rng(0)
X, Z = RANDOM.normal(3, 1, ROWS).round(2), RANDOM.normal(size=ROWS).round(2)
KIND = np.array(["north", "south", "west"])[np.arange(ROWS) % 3]
SIZE = RANDOM.integers(2, 12, ROWS)
LINEAR = -1.5 + 0.6 * X + 0.8 * (KIND == "west")
Y = (LINEAR + RANDOM.normal(0, 0.7, ROWS)).round(3)
NOT_ZERO = expit(1 + 0.5 * Z)
STEPS = np.array([-0.5, 0.5, 2.0])


def scattered(random, linear):
    return random.negative_binomial(2, 2 / (2 + np.exp(linear)))


def above_zero(random):
    return random.random(ROWS) < NOT_ZERO


# Each has what makes its rows, their mean at a linear predictor, its own quantities, and its roles.
FAMILIES = {
    "normal": (lambda random: random.normal(LINEAR, 0.7), lambda at: at, {"sd": 0.7}, {}),
    "student": (lambda random: LINEAR + 0.7 * random.standard_t(3, ROWS), lambda at: at, {"sd": 0.7, "df": 3}, {}),
    "lognormal": (lambda random: random.lognormal(LINEAR, 0.7), lambda at: np.exp(at + 0.245), {"sd": 0.7}, {}),
    "gamma": (lambda random: random.gamma(3, np.exp(LINEAR) / 3), np.exp, {"shape": 3}, {}),
    "hurdle": (
        lambda random: random.gamma(3, np.exp(LINEAR) / 3) * above_zero(random),
        lambda at: NOT_ZERO * np.exp(at),
        {"shape": 3, "zero_slope[z]": -0.5, "zero_share": 1 - NOT_ZERO.mean()},
        {},
    ),
    "hurdle_lognormal": (
        lambda random: random.lognormal(LINEAR, 0.7) * above_zero(random),
        lambda at: NOT_ZERO * np.exp(at + 0.245),
        {"sd": 0.7, "zero_slope[z]": -0.5},
        {},
    ),
    "bernoulli": (lambda random: random.binomial(1, expit(LINEAR)), expit, {}, {}),
    "binomial": (
        lambda random: random.binomial(SIZE, expit(LINEAR)),
        lambda at: SIZE * expit(at),
        {},
        {"trials": "size"},
    ),
    "beta_binomial": (
        lambda random: random.binomial(SIZE, random.beta(4 * expit(LINEAR), 4 * expit(-LINEAR))),
        lambda at: SIZE * expit(at),
        {"shape": 4},
        {"trials": "size"},
    ),
    "ordinal": (
        lambda random: np.array([0, 1, 2, 5])[np.searchsorted(STEPS, LINEAR + random.logistic(size=ROWS))],
        lambda at: expit(at[:, None] - STEPS) @ [1, 1, 3],
        {"cut[2]": 2, "cut[3]": 3.5},
        {},
    ),
    "poisson": (
        lambda random: random.poisson(SIZE * np.exp(LINEAR)),
        lambda at: SIZE * np.exp(at),
        {},
        {"exposure": "size"},
    ),
    "negative_binomial": (lambda random: scattered(random, LINEAR), np.exp, {"shape": 2}, {}),
    "zero_inflated": (
        lambda random: scattered(random, LINEAR + np.log(SIZE)) * above_zero(random),
        lambda at: NOT_ZERO * SIZE * np.exp(at),
        {"shape": 2, "zero_share": 1 - NOT_ZERO.mean()},
        {"exposure": "size"},
    ),
}


def regression(table, predictors, priors=None, roles=None, **options):
    return recipe("regression", table, {"outcome": "y", "predictors": predictors, **(roles or {})}, priors, **options)


def grouped(rows=600, groups=30):
    random = np.random.default_rng(2)
    levels, slopes, group = random.normal(0, 2, groups), random.normal(0, 1, groups), np.arange(rows) % groups
    y = 5 + levels[group] + (2 + slopes[group]) * Z[:rows] + random.normal(0, 0.5, rows)
    return {"y": y, "z": Z[:rows], "group": [f"g{each}" for each in group]}, levels, slopes


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_recovers_the_truth_and_fills_its_tabs(family):
    simulate, mean, own, roles = FAMILIES[family]
    table = {"y": simulate(np.random.default_rng(1)), "x": X, "z": Z, "kind": KIND, "size": SIZE}
    found = reliable(regression(table, ["x", "z", "kind"], roles=roles, family=family, chains=2))
    north = -1.5 + 0.6 * X
    averages = {
        "average_slope[x]": (mean(LINEAR + 1e-5) - mean(LINEAR)).mean() * 0.6e5,
        "average_slope[kind=west]": (mean(north + 0.8) - mean(north)).mean(),
    }
    level = {} if family == "ordinal" else {"intercept": -1.5}
    assert_recovers(found, {"slope[x]": 0.6, "slope[kind=west]": 0.8, **level, **own, **averages})
    assert not found.warnings and not any(check.allowed for check in found.checks)
    assert "slope[kind=north]" not in found.posterior.named
    assert {"link[x]", "link[kind]"} <= set(map(str, found.claims))
    assert found.view("Effects").build({}).figure.panels[0].y.categories[0] == "kind: west vs north"
    assert found.view("Contrasts").build({}).figure
    for picks in ({}, {"along": "kind"}, {"split": "kind"}):
        assert found.view("Fitted curve").build(picks).figure
    assert found.view("What if").build({}).figure


def test_flat_priors_give_the_intervals_of_least_squares():
    x, y = X[:25], Y[:25]
    priors = {"intercept": "Flat()", "slope": "Flat()", "sd": "LogFlat()"}
    found = reliable(regression({"y": y, "x": x}, ["x"], priors, what_if={"x": 4}, draws=4000))
    line, t = stats.linregress(x, y), stats.t(23).ppf(0.975)
    ends = line.slope + np.array([-t, t]) * line.stderr
    assert found.posterior.named["slope[x]"].belief.eti(0.95) == pytest.approx(ends, abs=0.15 * line.stderr)
    scatter = np.sqrt(((y - line.intercept - line.slope * x) ** 2).sum() / 23)
    leverage, at, values = (
        1 / 25 + (4 - x.mean()) ** 2 / (25 * x.var()),
        line.intercept + 4 * line.slope,
        found.named_values(),
    )
    assert values["expected_high[1]"] == pytest.approx(at + t * scatter * np.sqrt(leverage), abs=0.05)
    assert values["new_low[1]"] == pytest.approx(at - t * scatter * np.sqrt(1 + leverage), abs=0.15)
    assert not found.scaled_priors


def test_groups_get_their_own_intercepts_and_slopes():
    table, levels, slopes = grouped()
    found = reliable(regression(table, ["z"], varying_slopes=["z"]))
    assert_recovers(found, {"slope[z]": 2, "group_sd": 2, "group_sd[z]": 1, "sd": 0.5})
    for name, truth in (("group_effect", levels), ("group_slope_z", slopes)):
        means = [found.posterior.named[f"{name}[g{each}]"].belief.mean for each in range(30)]
        assert np.corrcoef(means, truth)[0, 1] > 0.98
    assert found.view("Groups").build({}).sheet.rows[0][0] == f"g{levels.argmax()}"
    assert found.view("Groups").build({"kind": "Slope of z"}).sheet.rows[0][0] == f"g{slopes.argmax()}"


def test_a_group_not_yet_seen_is_as_uncertain_as_groups_are_varied():
    table, levels, _ = grouped()
    new = {"z": [0, 0, 0, ""], "group": ["G3", "elsewhere", "", "g3"]}
    found = reliable(regression(table, ["z"], varying_slopes=["z"], what_if=new))
    values, spread = found.named_values(), found.posterior.named["group_sd"].belief.median
    assert values["expected[1]"] == pytest.approx(5 + levels[3], abs=0.4)
    for row in (2, 3):
        width = values[f"expected_high[{row}]"] - values[f"expected_low[{row}]"]
        assert width == pytest.approx(2 * 1.96 * spread, rel=0.15)
    sheet = found.view("What if").build({}).sheet
    assert [each.text for each in sheet.headings] == [
        "z",
        "Expected y",
        "95% interval",
        "One new row",
        "Remark",
        "group",
    ]
    remarks = [row[4] for row in sheet.rows]
    assert not remarks[0] and "new" in remarks[1] and "missing" in remarks[3]


@pytest.mark.parametrize(
    ("what_if", "words"),
    [({"kind": "wset"}, 'mean "west"'), ({"x": "four"}, "not a number"), ({"xx": 1}, '"xx"'), ({"x": [1]}, '"kind"')],
)
def test_a_wrong_what_if_spoils_only_its_own_tab(what_if, words):
    found = compute(regression({"y": Y, "x": X, "kind": KIND}, ["x", "kind"], what_if=what_if))
    with pytest.raises(InputError, match=words):
        found.view("What if").build({})
    assert found.view("Effects").build({}).figure


def test_an_interaction_is_recovered_and_the_intercept_is_at_zero():
    y = 4 + 2 * X + 3 * Z + 1.5 * X * Z + (Y - LINEAR)
    found = reliable(regression({"y": y, "x": X, "z": Z}, ["x", "z"], interactions=["Z:x"], what_if={"x": 1, "z": 2}))
    assert_recovers(found, {"intercept": 4, "slope[z:x]": 1.5, "slope[z]": 3 + 1.5 * X.mean()})
    assert found.named_values()["expected[1]"] == pytest.approx(4 + 2 + 6 + 3, abs=0.3)


@pytest.mark.parametrize(("scale", "shift"), [(1e6, 0), (1e-5, 0), (-3, 2e5)])
def test_other_units_change_only_the_units(scale, shift):
    """So few rows that the default priors matter."""
    table = {name: values[:24] for name, values in grouped(groups=8)[0].items()} | {"x": X[:24]}
    options = {"interactions": ["x:z"], "varying_slopes": ["z"], "draws": 3000}
    before = compute(regression(table, ["z", "x"], **options)).posterior.named
    after = compute(regression(table | {"y": table["y"] * scale + shift}, ["z", "x"], **options)).posterior.named
    assert_alike(before["intercept"], after["intercept"], scale, shift)
    assert_alike(before["slope[z]"], after["slope[z]"], scale)
    assert_alike(before["sd"], after["sd"], abs(scale))
    after = compute(regression(table | {"z": table["z"] * scale + shift}, ["z", "x"], **options)).posterior.named
    for name, by in (("slope[z]", 1 / scale), ("slope[x:z]", 1 / scale), ("slope[x]", 1), ("group_effect[g0]", 1)):
        assert_alike(before[name], after[name], by)


def test_a_date_predicts_by_the_day():
    days = np.arange(200)
    table = {"y": 0.05 * days + Z[:200], "day": np.datetime64("2024-01-01") + days}
    found = reliable(regression(table, ["day"], what_if={"day": "2024-04-10"}))
    assert_recovers(found, {"slope[day]": 0.05})
    assert found.named_values()["expected[1]"] == pytest.approx(0.05 * 100, abs=0.3)


def test_defaults_once_written_stay_put_until_they_are_reset():
    first = settled(regression({"y": Y[:20], "x": X[:20]}, ["x"]))
    assert first.priors["slope[x]"]["scaled"] == f"Normal(0, {np.ceil(250 * Y[:20].std() / X[:20].std()) / 100:g})"
    assert settled(first) is first
    more = replace(first, data=Table.from_columns({"y": Y, "x": X + 1}))
    assert settled(more) is more and compute(more).sampled.text == compute(first).sampled.text
    cents = compute(replace(first, data=Table.from_columns({"y": Y * 100, "x": X})))
    assert "scaled to other data" in warned(cents)
    assert_recovers(reliable(offered(cents, "Reset the defaults")), {"slope[x]": 60})


def test_other_columns_get_defaults_of_their_own():
    first = settled(regression({"y": Y, "x": X, "z": Z, "big": Y * 1000}, ["x", "z"]))
    second = settled(replace(first, columns={"outcome": "big", "predictors": ["x"]}))
    assert "slope[z]" not in second.priors and not reliable(second).warnings


def test_a_prior_can_be_a_range_and_the_data_can_contradict_it():
    found = reliable(regression({"y": Y, "x": X}, ["x"], {"slope[x]": "-0.002 to 0.002"}))
    beforehand = found.sampled.prior_draws(4000, np.random.default_rng(0))["slope[x]"]
    assert (abs(beforehand) < 0.002).mean() == pytest.approx(0.9, abs=0.02)
    assert "contradict your prior on “Slope of x”" in warned(found)
    assert not reliable(regression({"y": Y, "x": X}, ["x"], {"slope[x]": "0.5 to 0.7"})).warnings


def test_names_and_labels_stay_text_in_the_model():
    labels = np.array(['a" + 1', "b”\nc ~ Flat()", "#d`"])[np.arange(300) % 3]
    table = {"y": np.where(Y[:300] > 0.5, "won", "lost"), "intercept": X[:300], "a`b\n# c": Z[:300], "rows": labels}
    table["typical"] = np.arange(300) // 30
    given = regression(
        table, ["intercept", "a`b\n# c", "rows"], roles={"group": "typical"}, family="auto", success="won"
    )
    found = reliable(given)
    assert found.posterior.named["slope[intercept]"].belief.sf(0) > 0.99
    assert {"slope[a`b # c]", "slope[rows=#d`]", "group_effect[9]"} <= set(found.posterior.named)
    opened = compute(offered(found, "Open as model"))
    assert np.array_equal(opened.sampling.values, found.sampling.values)


def test_a_model_opens_on_the_same_table_and_missing_cells_are_counted():
    given = regression({"y": Y, "x": X}, ["x"])
    assert offered(compute(given), "Open as model").data is given.data
    found = compute(regression({"y": ["", *Y[1:]], "x": [*X[:-1], "NA"]}, ["x"]))
    assert (found.rows_used, found.rows_skipped) == (ROWS - 2, 2)


@pytest.mark.parametrize(
    ("table", "predictors", "options", "words"),
    [
        ({"flat": [3] * ROWS}, ["x", "flat"], {}, ['"flat"', "same in every row", "Remove"]),
        ({"feet": X * 3.28 + 1}, ["x", "feet"], {}, ['"feet"', '"x"', "Remove"]),
        ({"again": KIND}, ["kind", "again"], {}, ['"again=south"', '"kind"']),
        ({"code": [f"c{row}" for row in range(ROWS)]}, ["code"], {}, ['"code"', "identifies rows", "Remove"]),
        ({"twice": 2 * Y}, ["twice"], {}, ['"twice"', "exact formula"]),
        ({}, ["x", "y"], {}, ['"y"', "two roles"]),
        ({}, ["x"], {"family": "bernoulli"}, ["Row 1", '"y"', "family"]),
        ({}, ["x"], {"family": "poisson"}, ["Row 1", '"y"', "whole number"]),
        ({"y": KIND}, ["x"], {"family": "normal"}, ['"y"', "not numbers", "family"]),
        ({"y": KIND}, ["x"], {}, ['"y"', "name the label"]),
        ({"y": np.datetime64("2024-01-01") + SIZE}, ["x"], {}, ['"y"', "dates"]),
        ({"y": KIND}, ["x"], {"family": "ordinal"}, ['"y"', "lowest to highest"]),
        ({"y": KIND}, ["x"], {"levels": ["north", "west"]}, ['"y"', '"south"']),
        ({}, ["x"], {"family": "ordinal"}, ['"y"', "30 steps"]),
        ({}, ["x"], {"family": "gamma"}, ['"y"', "above 0"]),
        ({}, ["x"], {"family": "hurdle"}, ['"y"', "0 or more"]),
        ({"y": np.arange(ROWS) % 9 / 2, "group": np.arange(ROWS) % 9}, ["x"], {}, ['"y"', '"group"', "never changes"]),
        ({"group": ["all"] * ROWS}, ["x"], {}, ['"group"', "one label"]),
        ({"group": KIND, "w": KIND == "west"}, ["w"], {"varying_slopes": ["w"]}, ['"w"', "never changes"]),
        ({}, ["x", "kind"], {"curved": ["kind"]}, ['"kind"', "numbers"]),
        ({}, ["x", "kind"], {"reference": {"kind": "wets"}}, ['"kind"', 'mean "west"']),
        ({"y": [0] * ROWS}, ["x"], {"family": "bernoulli"}, ['"y"', "same in every row"]),
        ({"y": SIZE + 1, "trials": SIZE}, ["x"], {"family": "binomial"}, ["Row 1", "swapped"]),
        ({"y": SIZE}, ["x"], {"family": "binomial"}, ['"trials"']),
        ({"y": SIZE, "exposure": SIZE - 2}, ["x"], {"family": "poisson"}, ['"exposure"', "above 0"]),
        ({"group": range(ROWS)}, ["x"], {}, ['"group"', "every row"]),
        ({}, ["x"], {"interactions": ["x:kind"]}, ['"x:kind"']),
        ({}, ["x"], {"varying_slopes": ["x"]}, ["Group"]),
    ],
)
def test_bad_input_is_refused_by_name(table, predictors, options, words):
    error = refusal(regression({"y": Y, "x": X, "kind": KIND} | table, predictors, **options))
    assert error.field and all(word in error.message for word in words), error.message


def test_priors_are_asked_for_when_rows_are_few_and_refused_when_they_have_no_place():
    assert "plausible range" in refusal(regression({"y": Y[:3], "x": X[:3]}, ["x"])).message
    assert refusal(regression({"y": Y, "x": X}, ["x"], {"slope[z]": "Normal(0, 1)"})).field == "priors.slope[z]"


@pytest.mark.parametrize(
    ("y", "predictors"), [(Z > 0, ["z"]), ((KIND == "west") | (Y > 0), ["kind"]), (X + Z > 3.005, ["x", "z"])]
)
def test_perfect_separation_gives_a_finite_answer_and_names_the_column(y, predictors):
    table = {name: values[:150] for name, values in {"y": y, "x": X, "z": Z, "kind": KIND}.items()}
    found = reliable(regression(table, predictors, family="bernoulli"))
    assert "separation" in warned(found) and f"“{predictors[0]}”" in warned(found)


def test_a_family_that_does_not_suit_offers_one_that_does():
    counts = {"y": scattered(np.random.default_rng(1), LINEAR), "x": X}
    found = compute(regression(counts, ["x"], family="normal"))
    assert "is below 0" in warned(found) and offered(found, "Change to: a count").options["family"] == "poisson"
    found = compute(regression({"y": Y > 0, "x": X}, ["x"], family="normal"))
    assert offered(found, "Treat it as yes or no").options["family"] == "bernoulli"
    assert "number the rows" in warned(compute(regression({"y": Y, "order_id": range(ROWS)}, ["order_id"])))


def test_the_default_prior_of_a_rare_label_is_as_wide_as_that_of_any_predictor():
    random, kinds = np.random.default_rng(0), np.array(["a", "b"] * 1000 + ["rare"])
    y = np.append(random.random(2000) < 0.3, False)
    given = recipe("regression", {"outcome": y, "kind": kinds}, {"predictors": ["kind"]}, family="bernoulli")
    width = float(settled(given).priors["slope[kind]"]["scaled"].split(",")[1].strip(" )"))
    assert 1 <= width * (kinds == "rare").std(ddof=1) / 2.5 < 1.02
    found = reliable(given)
    assert "perfect separation" in warned(found) and found.view("Effects").build({}).figure


def test_a_column_with_many_labels_does_not_push_the_others_off_the_first_page():
    random = np.random.default_rng(0)
    table = {"town": [f"t{at % 15}" for at in range(150)], "area": (area := random.normal(size=150))}
    found = compute(recipe("regression", table | {"outcome": area + random.normal(size=150)}, {"predictors": [*table]}))
    assert "area up by 1" in found.view("Effects").build({}).figure.panels[0].y.categories[:4]


def test_frequencies_count_as_so_many_rows_and_are_never_taken_by_name():
    table = {"y": Y[:40], "x": X[:40], "frequency": SIZE[:40] - 2}
    counted = reliable(regression(table, ["x"], roles={"frequency": "frequency"}, assumptions="textbook"))
    line = stats.linregress(*(np.repeat(table[name], table["frequency"]) for name in "xy"))
    slope = counted.posterior.named["slope[x]"].belief
    assert (slope.mean, slope.sd) == pytest.approx((line.slope, line.stderr), rel=0.07)
    assert counted.rows_used == np.count_nonzero(table["frequency"])
    unstated = reliable(regression(table, ["x"]))
    assert unstated.posterior.named["slope[x]"].belief.sd > 1.5 * line.stderr and "frequency" not in unstated.source


def test_labels_on_a_known_scale_are_ordinal_and_predict_the_chance_of_each():
    ranks = np.searchsorted([0, 1], (LINEAR + RANDOM.logistic(size=ROWS))[:600])
    table = {"y": np.array(["Poor", "Fair", "Good"])[ranks], "x": X[:600]}
    found = reliable(regression(table, ["x"]))
    assert (
        "steps for each 1 added" in found.headline
        and "The chances are: Poor" in found.view("What if").build({}).caption
    )
    backwards = reliable(regression(table, ["x"], levels="Good, Fair, Poor"))
    assert_alike(found.posterior.named["slope[x]"], backwards.posterior.named["slope[x]"], -1)


def test_crossed_groups_and_nested_ones_each_get_their_own_spread():
    random = np.random.default_rng(0)
    school, room = np.divmod(np.arange(960) // 8, 4)
    marker = np.arange(960) % 24
    y = random.normal(0, 2, 30)[school] + random.normal(size=120)[4 * school + room] + random.normal(0, 0.5, 960)
    table = {"y": y, "school": school, "room": room, "marker": marker}
    found = reliable(regression(table, [], roles={"group": ["school", "room"]}, nesting="nested", what_if={}))
    assert_recovers(found, {"group_sd[school]": 2, "group_sd[room]": 1, "sd": 0.5})
    assert found.view("Groups").build({"groups": "room"}).sheet.rows[0][0].count(" / ") == 1
    table["y"] = random.normal(0, 2, 30)[school] + random.normal(size=24)[marker] + random.normal(0, 0.5, 960)
    found = reliable(regression(table, [], roles={"group": ["school", "marker"]}))
    assert_recovers(found, {"group_sd[school]": 2, "group_sd[marker]": 1, "sd": 0.5})


def test_a_list_of_one_group_names_its_spread_both_ways():
    named = compute(regression(grouped()[0], [], roles={"group": ["group"]})).posterior.named
    assert named["group_sd[group]"].belief.mean == named["group_sd"].belief.mean


def test_a_slope_by_group_is_correlated_with_the_level_and_each_group_has_its_line():
    random = np.random.default_rng(0)
    levels, group = random.normal(size=40), np.arange(600) % 40
    slopes = 0.8 * levels + random.normal(0, 0.6, 40)
    y = levels[group] + slopes[group] * Z[:600] + random.normal(0, 0.3, 600)
    found = reliable(regression({"y": y, "z": Z[:600], "group": group}, ["z"], varying_slopes=["z"]))
    assert found.posterior.named["group_correlation"].belief.mean == pytest.approx(
        np.corrcoef(levels, slopes)[0, 1], abs=0.12
    )
    line = marks(found.view("Fitted curve").build({"split": "group"}))["estimate 2"]
    assert line.label == "2" and line.y == pytest.approx(levels[2] + slopes[2] * line.x, abs=0.35)


def two_way():
    """Balanced, so each cell's estimate is its mean."""
    a, b = np.arange(120) % 2, np.arange(120) // 2 % 3
    y = 10 + 2 * b + a * np.array([5, 2, -1])[b] + Z[:120]
    table = {"y": y, "feed": np.array(["old", "new"])[a], "dose": b + 1}
    return table, np.bincount(a + 2 * b, y).reshape(3, 2) / 20


def test_an_interaction_gives_the_average_effect_and_that_at_each_level():
    table, means = two_way()
    found = reliable(regression(table, ["feed", "dose"], interactions=["feed:dose"], as_labels=["dose"]))
    gaps = means[:, 1] - means[:, 0]
    page = found.view("Effects").build({})
    names = list(page.figure.panels[0].y.categories)
    at = names.index("feed: new vs old")
    assert names[at + 1 : at + 4] == [f"… where dose is {dose}" for dose in (1, 2, 3)]
    named = found.posterior.named
    assert named["average_slope[feed=new]"].belief.mean == pytest.approx(gaps.mean(), abs=0.03)
    assert [named[f"average_slope[feed=new | dose={d}]"].belief.mean for d in (1, 2, 3)] == pytest.approx(
        gaps, abs=0.05
    )
    assert [named[f"average[dose={d}]"].belief.mean for d in (1, 2, 3)] == pytest.approx(means.mean(axis=1), abs=0.03)
    assert "link[feed:dose]" in map(str, found.claims) and "The effect of feed depends on dose." in found.detail


def test_another_reference_renames_the_slopes_and_moves_no_contrast():
    table, means = two_way()
    found = reliable(regression(table, ["feed", "dose"], as_labels=["dose"], reference={"dose": 3}))
    assert found.posterior.named["slope[dose=1]"].belief.mean == pytest.approx((means[0] - means[2]).mean(), abs=0.05)
    sheet = found.view("Contrasts").build({"of": "dose", "show": "All pairs"}).sheet
    assert [row[0] for row in sheet.rows] == ["2 vs 1", "3 vs 1", "3 vs 2"]


def test_the_chances_of_a_contrast_and_r_squared_are_those_of_least_squares():
    x, y = X[:400], Y[:400]
    line = stats.linregress(x, y)
    found = reliable(regression({"y": y, "x": x}, ["x"], negligible=line.slope))
    assert found.posterior.named["r_squared"].belief.mean == pytest.approx(line.rvalue**2, abs=0.01)
    *_, above, negligible = found.view("Contrasts").build({}).sheet.rows[0]
    assert above == "> 99.9%" and 45 <= int(negligible.strip("%")) <= 55


def test_ratios_are_drawn_on_a_log_axis_with_round_ticks():
    found = reliable(regression({"y": Y[:500] > 0.5, "x": X[:500]}, ["x"]))
    page = found.view("Effects").build({"scale": "Odds ratios"})
    across = page.figure.panels[0].x
    assert marks(page)["estimates"].x[0] == pytest.approx(found.posterior.named["slope[x]"].belief.median / np.log(10))
    ticks = across.ticks(600, lambda text: 30)
    assert len(ticks) > 2 and [10**at for at, _ in ticks] == pytest.approx([float(text) for _, text in ticks])


@pytest.mark.parametrize(
    ("outcome", "predictor", "headline"),
    [
        ("Sales", "price", "Sales rise by about 0.6 for each 1 added to the price"),
        ("weight", "visits", "Weight rises by about 0.6 for each extra visit"),
        ("Q3", "x_2", "Q3 rises by about 0.6 for each 1 added to x_2"),
    ],
)
def test_a_headline_reads_as_a_colleague_would_say_it(outcome, predictor, headline):
    table = {outcome: 0.6 * X[:90].round() + Z[:90], predictor: X[:90].round()}
    found = compute(recipe("regression", table, {"outcome": outcome, "predictors": [predictor]}))
    assert re.sub(r"0\.\d+", "0.6", found.headline).startswith(headline)


@pytest.mark.parametrize(("rows", "numbers", "words"), [(24, 14, "24 rows cannot"), (240, 115, "the most is 120")])
def test_too_many_terms_are_laid_at_the_column_that_brings_most(rows, numbers, words):
    random = np.random.default_rng(0)
    predictors = {f"n{at}": random.normal(size=rows) for at in range(numbers)}
    predictors["shop"] = [f"s{row % 12}" for row in range(rows)]
    error = refusal(regression({"y": random.normal(size=rows), **predictors}, list(predictors)))
    assert words in error.message and '"shop" brings 11 of them' in error.message
