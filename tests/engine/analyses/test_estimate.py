"""Expected values are closed forms, or scipy's."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.worksheet.editing import WorksheetInput
from engine.project.document import Document
from engine.project.recipe_file import read_recipe
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.tables.table import Table
from tests.engine.analyses.recipes import marks

Z90 = stats.norm.ppf(0.95)


def estimate(inputs, name="Plan", actions=None, **options):
    return Recipe("estimate", name, inputs=inputs, options=options, actions=actions or {})


def belief(inputs, name="x", **options):
    return compute(estimate(inputs, **options)).posterior.named[name].belief


def link(source, quantity):
    return Link(source.id, quantity).stored


def last_of(*recipes):
    document = Document()
    for recipe in recipes:
        document = document.with_recipe(recipe)
    return compute(document.find(recipes[-1].id))


def rate(successes=82, trials=2000, **parts):
    return Recipe("rate", "Trial", table=Table.from_columns({"successes": [successes], "trials": [trials]}), **parts)


@pytest.mark.parametrize(
    ("typed", "low", "high", "sure"),
    [
        ("30,000 to 70,000", 30_000, 70_000, 0.9),
        ("£41 to £50", 41, 50, 0.9),
        ("3% to 5%", 0.03, 0.05, 0.9),
        ("3 to 5%", 0.03, 0.05, 0.9),
        ("-5 to 5%", -0.05, 0.05, 0.9),
        ("30 to 70k", 30_000, 70_000, 0.9),
        ("500 to 2k", 500, 2000, 0.9),
        ("$1.5m to $2 million", 1.5e6, 2e6, 0.9),
        ("30-70", 30, 70, 0.9),
        ("between 1,5 and 2,5", 1.5, 2.5, 0.9),
        ("−£200 to £900", -200, 900, 0.9),
        ("50 ± 10", 40, 60, 0.9),
        ("200 +/- 10%", 180, 220, 0.9),
        ("10 to 20, 50% sure, gamma", 10, 20, 0.5),
        ({"low": 2, "high": 9, "sure": 0.8, "family": "Normal"}, 2, 9, 0.8),
    ],
)
def test_a_range_holds_as_much_as_was_said_and_reads_back_from_its_field(typed, low, high, sure):
    for stored in (typed, WorksheetInput("inputs").text(typed)):
        assert belief({"x": stored}).eti(sure) == pytest.approx((low, high), rel=1e-4)


@pytest.mark.parametrize(("typed", "low", "high"), [("0 to 80", 0, 80), ("0% to 5%", 0, 0.05), ("90% to 100%", 0.9, 1)])
def test_a_range_from_an_edge_never_passes_it(typed, low, high):
    found = belief({"x": typed})
    assert found.between(low, high) == pytest.approx(0.9) and (found.support[0] == low or found.support[1] == high)


@pytest.mark.parametrize("typed", ["20% chance", "a 20% chance", "1 in 5", {"chance": 0.2}])
def test_a_chance_is_one_or_zero(typed):
    assert belief({"Chance": typed, "x": "100 * chance"}).mean == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("= fixed cost ÷ 4 + Sign-up fee", 257),
        ("Fixed cost × 10% − £1,200", -1100),
        ("max(Fixed cost, 1,500) + 2k", 3500),
        ("max(1,200) + Fixed", 203),
        ("`Fixed cost` - Fixed", 997),
        ("= 30 - 70", -40),
        ("Fixed_cost + 1e-2", 1000.01),
    ],
)
def test_a_formula_is_read_as_people_write_it(formula, value):
    assert belief({"Fixed": 3, "Fixed cost": "£1,000", "Sign-up fee": 7, "x": formula}, result="x").median == value


def test_a_linear_sum_has_its_normal_answer_shares_and_break_even_values():
    inputs = {"a": "Normal(10, 3)", "b": "Normal(5, 2)", "c": 12, "unused": "1 to 2", "x": "a + 2 * b - c"}
    finding = compute(estimate(inputs, threshold=2))
    values = finding.named_values()
    assert finding.posterior.named["x"].belief.eti(0.9) == pytest.approx((8 - 5 * Z90, 8 + 5 * Z90), abs=0.15)
    assert values["p_above"] == pytest.approx(stats.norm.sf(2, 8, 5), abs=0.005)
    assert [values[f"importance[{name}]"] for name in ("a", "b", "unused")] == pytest.approx([0.36, 0.64, 0], abs=0.012)
    assert [values[f"break_even[{name}]"] for name in "abc"] == pytest.approx([4, 2, 18])


def test_the_shares_of_the_ishigami_function_are_the_published_ones():
    inputs = dict.fromkeys("abc", "Uniform(-pi, pi)") | {"x": "sin(a) + 7 * sin(b)^2 + 0.1 * c^4 * sin(a)"}
    values = compute(estimate(inputs)).named_values()
    assert [values[f"importance[{name}]"] for name in "abc"] == pytest.approx([0.3139, 0.4424, 0], abs=0.02)


def test_a_rare_event_gets_its_whole_share():
    values = compute(estimate({"a": "1% chance", "b": "Normal(0, 1)", "x": "10 * a + b"})).named_values()
    assert values["importance[a]"] == pytest.approx(0.99 / 1.99, abs=0.03)


def test_the_worth_of_knowing_an_input_is_the_normal_loss_integral():
    inputs = {"a": "Normal(1, 4)", "b": "Normal(0, 3)", "c": "Normal(0, 0.01)", "x": "a + b + c"}
    values = compute(estimate(inputs, actions={"Go": "x", "Stay": 0})).named_values()
    for name, sd in (("a", 4), ("b", 3), ("c", 0.01)):
        exact = sd * stats.norm.pdf(1 / sd) - stats.norm.sf(1 / sd)
        assert values[f"value_of_observing[{name}]"] == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("correlation", [0.6, -0.9, 1])
def test_guesses_that_move_together_keep_their_ranges_and_pass_it_along(correlation):
    inputs = dict.fromkeys("abc", "Normal(0, 1)") | {"x": "a + b + c"}
    found = belief(inputs, together=[["a", "b", correlation], ["c", "b", 0.5]])
    assert found.sd == pytest.approx(math.sqrt(3 + 2 * (correlation + 0.5 + correlation * 0.5)), rel=0.015)
    assert found.mean == pytest.approx(0, abs=1e-3)


def test_an_edit_to_one_row_leaves_the_draws_of_the_others_alone():
    inputs = {"a": "1 to 5", "b": "2 to 3", "x": "a * b"}
    assert belief(inputs).median == belief({"new": "5 to 6", "b": "2 to 3", "x": "a * b", "a": "1 to 5"}).median
    medians = [belief(inputs | {"a": f"1 to {5 + step / 1000}"}).median for step in range(6)]
    assert (np.diff(medians) > 0).all()


def test_a_diamond_of_links_keeps_its_dependence():
    first = estimate({"a": "Normal(10, 3)"}, "First")
    second = estimate({"a": link(first, "a"), "own": "Normal(0, 1)", "b": "2 * a + own"}, "Second")
    third = estimate({"a": link(first, "a"), "b": link(second, "b"), "own": "Normal(0, 1)", "x": "b - 2 * a - own"})
    finding = last_of(first, second, third)
    assert finding.posterior.named["x"].belief.sd == pytest.approx(math.sqrt(2), rel=0.02)
    assert not finding.offers


@pytest.mark.usefixtures("kernels")
def test_sampled_quantities_keep_their_dependence_through_an_estimate_and_in_payoffs():
    model = Recipe("custom", "Model", options={"model": "a ~ Normal(0, 1)\nb ~ Normal(a, 0.1)"})
    between = estimate({"a": link(model, "a")}, "Between")
    last = estimate({"a": link(between, "a"), "b": link(model, "b"), "x": "b - a"})
    assert last_of(model, between, last).posterior.named["x"].belief.sd == pytest.approx(0.1, rel=0.1)
    deciding = replace(model, inputs={"gap": "b - a"}, actions={"Go": "gap + a - b + 1e-9"})
    assert compute(deciding).named_values()["p_loss[Go]"] == 0


def test_two_files_of_one_name_are_independent(tmp_path):
    for stem in "ab":
        (tmp_path / f"{stem}.toml").write_text('analysis = "estimate"\nname = "Same"\ninputs = {x = "Normal(0, 1)"}')
    rows = "".join(f'{stem} = {{ from = "{stem}.toml", quantity = "x" }}\n' for stem in "ab")
    (tmp_path / "sum.toml").write_text(f'analysis = "estimate"\n[inputs]\n{rows}x = "a + b"')
    assert compute(read_recipe(tmp_path / "sum.toml")).posterior.named["x"].belief.sd == pytest.approx(2**0.5, rel=0.02)


def test_an_estimate_can_be_a_prior():
    guess = estimate({"a": "Beta(20, 80)", "x": "a * 1"})
    later = last_of(guess, rate(5, 20, priors={"rate": link(guess, "x")}))
    assert later.posterior.named["rate"].belief.mean == pytest.approx(25 / 120, abs=0.002)


@pytest.mark.parametrize(
    ("inputs", "has_mean"),
    [
        ({"a": "Normal(3, 1)", "x": "1 / a"}, False),
        ({"a": "Cauchy(0, 1)", "x": "a + 1"}, False),
        ({"a": "Normal(3, 1)", "b": "1 / a", "x": "2 * b"}, False),
        ({"a": "Exponential(1)", "x": "1 / a"}, False),
        ({"a": "Normal(3, 1)", "b": "1 / a", "x": "max(0, min(b, 5))"}, True),
        ({"a": "1 to 5", "x": "1 / a"}, True),
    ],
)
def test_a_formula_with_no_finite_mean_says_so_at_its_row_and_gives_none(inputs, has_mean):
    finding = compute(estimate(inputs))
    assert (finding.posterior.named["x"].belief.mean is not None) == has_mean
    assert ("no finite mean" in finding.glances["x"].caution) != has_mean and bool(finding.warnings) != has_mean


@pytest.mark.parametrize(
    ("inputs", "row", "words"),
    [
        ({"x": "£70 to £30"}, "x", "from £70 to £30. Make the high end the greater"),
        ({"x": {"low": 5, "high": 1}}, "x", "Make the high end the greater"),
        ({"x": "3 to 5 days"}, "x", "put any unit beside the name"),
        ({"x": "150% chance"}, "x", "from 0% to 100%"),
        ({"a": "b + 1", "b": "x", "x": "a"}, "x", "from itself, through “A” and “B”"),
        ({"x": "x + 1"}, "x", "from itself."),
        ({"price": 2, "x": "prise * 2"}, "x", 'Did you mean "price"?'),
        ({"a": "-1 to 1", "x": "log(a)"}, "x", "not a finite number when a is"),
        ({"a": 0, "x": "1 / a"}, "x", "not a finite number"),
        ({"a": "", "x": "a + 1"}, "a", "is empty"),
        ({"a": 1, "x": "Normal(a, 1)"}, "x", "only numbers"),
        ({"x": "Flat()"}, "x", "no limits"),
        ({"x": {"form": "a.toml"}}, "x", "has the keys form"),
        ({"x": [1, 2]}, "x", "cannot be read"),
        ({"x": math.inf}, "x", "“X”"),
        ({"x": {"from": "gone", "quantity": "rate"}}, "x", "no longer here"),
    ],
)
def test_a_wrong_row_is_refused_at_that_row(inputs, row, words):
    with pytest.raises(InputError) as refusal:
        compute(estimate(inputs))
    assert refusal.value.field == f"inputs.{row}" and words in refusal.value.message


def test_a_missing_quantity_and_contradicting_pairs_are_refused():
    source = rate()
    with pytest.raises(InputError, match='no quantity "rat"') as refusal:
        last_of(source, estimate({"x": link(source, "rat")}))
    assert refusal.value.field == "inputs.x"
    with pytest.raises(InputError, match="contradict"):
        belief(dict.fromkeys("abx", "1 to 2"), together=[["a", "b", 0.9], ["b", "x", 0.9], ["a", "x", -0.9]])


@pytest.mark.parametrize(
    ("inputs", "headline"),
    [
        ({"a": "£5", "x": "a * 3"}, "X comes to £15."),
        ({"a": "Normal(0, 1)", "Win": "a > 1"}, "Win has a 16% chance."),
        (
            {"a": "20% chance", "Profit": "£100 - a * 500"},
            "Profit will most likely be £100, with a 20% chance of a loss.",
        ),
        ({"a": "2% to 4%", "Share": "2 * a"}, "Share should be about 5.8%, very likely between"),
        ({"a": "Poisson(400)", "x": "a * 2"}, "X should be about 800"),
        ({"x": "1 to 2"}, "X should be about 1.4"),
        ({"x": 5}, "X comes to 5."),
    ],
)
@pytest.mark.parametrize("options", [{}, {"question": "between", "threshold": -1, "upper_threshold": 1e6}])
def test_every_kind_of_result_has_its_words_and_all_its_tabs(inputs, headline, options):
    finding = compute(estimate(inputs, **options))
    assert options or finding.headline.startswith(headline)
    for view in finding.views:
        page = view.build({})
        for _, _, panel in page.figure.placed() if page.figure else ():
            assert np.isfinite([panel.x.low, panel.x.high, panel.y.high]).all() and panel.x.low < panel.x.high
    assert all(glance.reading() and (glance.fixed or glance.sketch()) for glance in finding.glances.values())


def test_renaming_a_row_takes_along_all_that_names_it():
    inputs = {"cost": "1 to 2", "Fixed cost": "2 to 3", "x": "Cost + fixed cost"}
    recipe = estimate(inputs, actions={"Go": "-cost"}, result="cost", together=[["cost", "Fixed cost", 0.6]])
    renamed = WorksheetInput("inputs").renamed(recipe, "cost", "Unit price")
    assert renamed.inputs["x"] == "Unit price + fixed cost" and renamed.actions == {"Go": "-Unit price"}
    assert compute(renamed).headline.startswith("Unit price should be")


@pytest.mark.usefixtures("kernels")
def test_chances_counts_and_functions_survive_opening_as_a_model():
    inputs = {"It wins": "30% chance", "n": "Poisson(3)", "fee": 2, "x": "where(It wins, 10, 0) + max(n, 0) * fee"}
    (offer,) = compute(estimate(inputs, actions={"Go": "x - fee + It wins"})).offers
    opened = compute(offer.recipe())
    assert opened.named_values()["expected_payoff[Go]"] == pytest.approx(7.3, abs=0.5)


class TestFiguresForPayoffs:
    def test_a_range_makes_a_loss_as_likely_as_it_is(self):
        inputs = {"Visitors": "Normal(50000, 12159)", "Margin": "Normal(22, 1.4)", "Sales": "rate * Visitors"}
        recipe = rate(inputs=inputs, actions={"Go": "Sales * margin - £35,000", "Stay": 0})
        random = np.random.default_rng(1)
        truth = random.beta(83, 1919, 10**6) * random.normal(50000, 12159, 10**6) * random.normal(22, 1.4, 10**6)
        values = compute(recipe).named_values()
        assert values["p_loss[Go]"] == pytest.approx((truth < 35000).mean(), abs=0.006)
        assert values["expected_payoff[Go]"] == pytest.approx(truth.mean() - 35000, abs=80)

    def test_plain_numbers_leave_the_answer_exact(self):
        named = compute(rate(inputs={"gain": "£1,000"}, actions={"Go": "gain * rate - 40", "Stay": 0}))
        assert named.values() == compute(rate(actions={"Go": "1000 * rate - 40", "Stay": 0})).values()

    def test_a_link_can_be_weighed_against_the_analysis_itself(self):
        other = replace(rate(30, 100), name="Other")
        own = rate(40, 100, inputs={"Theirs": link(other, "rate")}, actions={"Switch": "rate - Theirs"})
        grid = np.linspace(0, 1, 2001)
        exact = np.trapezoid(stats.beta.pdf(grid, 31, 71) * stats.beta.cdf(grid, 41, 61), grid)
        finding = last_of(other, own)
        assert finding.named_values()["p_loss[Switch]"] == pytest.approx(exact, abs=0.005)
        assert all(offer.recipe().inputs == own.inputs for offer in finding.offers)

    def test_more_data_are_priced_with_a_figure_at_its_average(self):
        def gains(margin):
            recipe = rate(inputs={"m": margin, "g": "m * rate"}, actions={"Go": "g - 40", "Stay": 0})
            return compute(recipe).view("More data").build({}).figure.panels[2].marks[-1].y

        assert gains("Normal(1000, 100)") == pytest.approx(gains(1000), abs=0.08)

    def test_a_hypothesis_can_be_worth_a_range(self):
        table = Table.from_columns({"hypothesis": ["it is so", "it is not"], "prior": [1, 3]})
        recipe = Recipe(
            "hypotheses", table=table, inputs={"Prize": "Normal(80, 5)"}, actions={"Go": "it is so * Prize"}
        )
        assert compute(recipe).named_values()["expected_payoff[Go]"] == pytest.approx(20, abs=0.5)

    def test_a_figure_may_not_hide_a_quantity(self):
        with pytest.raises(InputError, match="same name"):
            compute(rate(inputs={"rate": 2}, actions={"Go": "rate"})).values()


def test_a_rare_loss_is_told_by_its_chance_its_size_and_its_average():
    found = compute(estimate({"Breach": "2% chance", "Damage": "£100k to £5m", "Loss": "Breach * Damage"}))
    damage = stats.lognorm(math.log(50) / (2 * Z90), scale=math.sqrt(5e11))
    size, average = (float(each.value.strip("£").replace(",", "")) for each in found.key_figures)
    assert "most likely be £0. Otherwise (a 2.0% chance)" in found.headline
    assert marks(found.views[0].build({}))["middle name"].texts == ["Exactly £0: 98.0%"]
    assert size == pytest.approx(damage.median(), rel=0.2) and average == pytest.approx(0.02 * damage.mean(), rel=0.2)
    assert result_object(found)["method"] == "simulation"


@pytest.mark.parametrize(
    ("formula", "value"),
    [("IF(a > 1, SUM(a, b), 0)", 5), ("MAX(a, b) x 2 thousand", 6000), ("Average(a, b) x x - x", 6), ("a x (b)", 6)],
)
def test_formulas_can_be_written_as_in_a_spreadsheet(formula, value):
    assert belief({"a": 2, "b": 3, "x": 4, "y": formula}, "y").median == value


@pytest.mark.parametrize(
    ("text", "advice"),
    [("about £50k", "how far off"), ("up to 70", "both ends"), ("3, 4, 7", "around"), ("PERT(3, 4, 7)", "around")],
)
def test_a_guess_in_everyday_words_is_told_what_it_lacks(text, advice):
    with pytest.raises(InputError, match=advice):
        belief({"x": text})


@pytest.mark.parametrize(
    ("formula", "said"),
    [("sales - tax", "percentage"), ("sales + 5 + fees", "$ to £"), ("sales * (1 - tax) + fees * 0.8", None)],
)
def test_a_sum_of_unlike_units_is_warned_of(formula, said):
    found = compute(estimate({"sales": "£1 to 2m", "tax": "20%", "fees": "$50", "net": formula, "all": "2 * net"}))
    assert [said in each.text for each in found.warnings] == ([True] if said else [])
