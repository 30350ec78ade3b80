from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.checks.work import finish
from engine.contract.linked import follow
from engine.contract.links import Link, links_of
from engine.contract.recipe import Recipe, new_id
from engine.errors import InputError
from engine.formulas.keys import Key
from engine.project.document import Document
from engine.project.linking import DEEPEST_LINKS
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.project.sharing_copy import copy_for_sharing
from engine.running.batch import compute
from engine.running.freezing import with_frozen, with_thawed
from engine.running.keys import fit_key
from engine.running.upstream import Upstream
from engine.tables.conditions import Condition
from engine.tables.selection import Selection
from engine.tables.table import Table

TEXTBOOK = {"assumptions": "textbook"}


def rate(name, successes, trials, after=None, **parts):
    priors = {"rate": Link(after.id, "rate", **parts).stored} if after else {}
    return Recipe("rate", name, table=Table.from_columns({"successes": [successes], "trials": [trials]}), priors=priors)


def document(*recipes):
    whole = Document()
    for recipe in recipes:
        whole = whole.with_recipe(recipe)
    return whole


def last(*recipes):
    return document(*recipes).recipes[-1]


def mean(recipe):
    return compute(recipe).posterior.named["rate"].belief.mean


def taking(source, *quantities):
    inputs = {f"x{at}": Link(source.id, name).stored for at, name in enumerate(quantities)}
    return replace(rate("User", 1, 2), inputs=inputs)


def draws(recipe, count=20_000):
    received = finish(Upstream({}).received(recipe))
    return [follow(received, link).draws(count) for link in links_of(recipe).values()]


@pytest.fixture
def chain():
    first = rate("May", 3, 10)
    second = rate("June", 5, 20, first)
    return document(first, second, rate("July", 9, 30, second))


def test_a_chain_of_priors_is_the_analysis_of_all_the_data_and_follows_an_edit(chain):
    assert mean(chain.recipes[2]) == pytest.approx(18 / 62, abs=1e-9)
    edited = chain.with_recipe(replace(rate("May", 7, 10), id=chain.recipes[0].id))
    assert mean(edited.recipes[2]) == pytest.approx(22 / 62, abs=1e-9)
    assert fit_key(edited.recipes[2]) != fit_key(chain.recipes[2])
    assert "“June”" in compute(chain.recipes[2]).priors


def test_only_what_rests_on_an_edit_becomes_a_new_recipe(chain):
    edited = chain.with_recipe(chain.recipes[1].with_value("options", "threshold", 0.2))
    assert [old is new for old, new in zip(chain.recipes, edited.recipes, strict=True)] == [True, False, False]
    renamed = chain.with_recipe(replace(chain.recipes[0], name="April"))
    assert fit_key(renamed.recipes[2]) == fit_key(chain.recipes[2])


def test_circles_and_endless_chains_are_refused(chain):
    first, _, third = chain.recipes
    assert chain.may_link(third, first) and not chain.may_link(first, third) and not chain.may_link(first, first)
    with pytest.raises(InputError, match="itself"):
        chain.with_recipe(first.with_value("priors", "rate", Link(third.id, "rate").stored))
    recipes = [rate("First", 1, 2)]
    for at in range(DEEPEST_LINKS + 1):
        recipes.append(rate(f"Step {at}", 1, 3 + at, recipes[-1]))
    assert compute(last(*recipes[:-1])).headline
    with pytest.raises(InputError, match="no more"):
        document(*recipes)


def test_a_frozen_link_stays_put_and_outlives_its_source(chain):
    first, second, _ = chain.recipes
    frozen = chain.with_recipe(*with_frozen({first.id: [second]}, {}))
    edited = frozen.with_recipe(replace(rate("May", 7, 10), id=first.id))
    for each in (frozen, edited, frozen.without_recipe(first.id)):
        assert mean(each.recipes[-1]) == pytest.approx(18 / 62)
    assert mean(edited.with_recipe(with_thawed(edited.recipes[1], first.id)).recipes[2]) == pytest.approx(22 / 62)


@pytest.mark.usefixtures("kernels")
def test_quantities_of_one_source_keep_their_dependence_even_when_frozen():
    text = "a ~ Normal(0, 1)\nb ~ Normal(a, 0.75)\nhigh = a > 1\nfixed = 3"
    source = Recipe("custom", "Model", options={"model": text})
    user = last(source, taking(source, "a", "b", "high", "fixed", "a"))
    for recipe in (user, *with_frozen({source.id: [user]}, {})):
        a, b, high, fixed, again = draws(recipe)
        assert np.corrcoef(a, b)[0, 1] == pytest.approx(0.8, abs=0.03) and b.std() == pytest.approx(1.25, abs=0.06)
        assert high.mean() == pytest.approx(stats.norm.sf(1), abs=0.025) and (fixed == 3).all()
        assert np.allclose(a, again, atol=1e-2)


def test_two_sources_are_independent_even_if_they_are_copies():
    one = rate("Shop", 30, 100)
    other = replace(one, id=new_id())
    user = replace(rate("User", 1, 2), inputs={"a": Link(one.id, "rate").stored, "b": Link(other.id, "rate").stored})
    a, b = draws(last(one, other, user))
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.03 and stats.kstest(a, stats.beta(31, 71).cdf).statistic < 1e-3


@pytest.mark.usefixtures("kernels")
def test_an_unreliable_source_makes_all_that_rests_on_it_unreliable():
    model = {"model": "rate ~ Beta(2, 2)\nwild ~ Flat()", "draws": 20}
    source = Recipe("custom", "Hopeless", options=model)
    middle = rate("Middle", 3, 10, source)
    whole = document(source, middle, rate("End", 4, 10, middle))
    assert "not reliable. It rests on “Middle”" in compute(whole.recipes[2]).warnings[0].text


def test_allowing_for_a_surprise_lets_contrary_data_take_over():
    earlier = rate("Earlier", 100, 1000)
    assert mean(last(earlier, rate("Now", 30, 40, earlier))) == pytest.approx(131 / 1042)
    assert mean(last(earlier, rate("Now", 30, 40, earlier, surprise=0.2))) == pytest.approx(31 / 42, abs=1e-3)


VISITS = {"id": [f"v{at}" for at in range(200)], "week": [1] * 100 + [2] * 100, "outcome": [0, 1, 0, 0] * 50}


def on_rows(name, table, week=None, after=None):
    where = (Condition("week", "is", str(week)),) if week else ()
    priors = {"rate": Link(after.id, "rate").stored} if after else {}
    return Recipe("rate", name, table, priors=priors, options=TEXTBOOK, select=Selection(where))


def test_rows_cannot_count_in_a_prior_and_again_as_data():
    table = Table.from_columns(VISITS, "Visits")
    first = on_rows("First", table, 1)
    assert mean(last(first, on_rows("Second", table, 2, first))) == pytest.approx(51 / 202)
    later = Table.from_columns({name: cells[50:] for name, cells in VISITS.items()}, "A later export")
    for again, count in ((on_rows("All", table, None, first), 100), (on_rows("Later", later, None, first), 50)):
        with pytest.raises(InputError, match=f"from {count} rows that are also the data") as caught:
            compute(last(first, again))
        assert caught.value.field == "priors.rate"


def test_other_rows_that_look_alike_by_chance_are_not_taken_for_the_same():
    outcomes = np.random.default_rng(0).integers(2, size=(2, 300))
    one, other = (Table.from_columns({"outcome": each}, "Visits") for each in outcomes)
    first = on_rows("First", one)
    assert mean(last(first, on_rows("Second", other, None, first))) == pytest.approx((1 + outcomes.sum()) / 602)
    typed = rate("Typed", 5, 10)
    assert "count twice" in compute(last(typed, rate("Again", 5, 10, typed))).warnings[0].text


def test_a_belief_of_another_kind_is_refused_as_a_prior():
    heights = Recipe("measurement", "Heights", table=Table.from_columns({"value": [170, 180, 165, 175]}))
    user = rate("User", 1, 2).with_value("priors", "rate", Link(heights.id, "mean").stored)
    with pytest.raises(InputError, match="cannot be this prior"):
        compute(last(heights, user))


def test_links_survive_saving_sharing_and_export(chain, tmp_path):
    write_project(Project(chain), tmp_path / "p.priorwise")
    files = export_recipe(chain.recipes[2], tmp_path / "july.toml")
    copies = read_project(tmp_path / "p.priorwise").document, copy_for_sharing(Project(chain)).document
    for recipe in (*(each.recipes[2] for each in copies), read_recipe(files[0])):
        assert mean(recipe) == pytest.approx(18 / 62)
    assert [each.name for each in document(read_recipe(files[0])).recipes] == ["July", "June", "May"]


def test_a_copy_for_sharing_does_not_bring_back_a_sources_whole_table():
    first = on_rows("First", Table.from_columns(VISITS, "Visits"), 1)
    whole = document(replace(rate("User", 1, 2, first), sources={first.id: first}))
    assert [table.names for table in copy_for_sharing(Project(whole)).document.tables] == [("outcome",)]


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ('from = "absent.toml", quantity = "rate"', "Cannot open"),
        ('from = "data.csv", quantity = "rate"', "not a recipe"),
        ('from = "user.toml", quantity = "rate"', "itself"),
        ('from = "source.toml", quantity = "rat"', 'Did you mean "rate"'),
        ('from = "source.toml", quantity = "rate", frozn = 1', "Write a link like"),
        ('from = "wrong.toml", quantity = "rate"', "“wrong” has no result"),
    ],
)
def test_a_link_that_leads_nowhere_is_refused_at_its_own_field(tmp_path, link, message):
    (tmp_path / "source.toml").write_text('analysis = "rate"')
    (tmp_path / "wrong.toml").write_text('analysis = "rate"\n[priors]\nrate = "Beta(-1, 1)"')
    (tmp_path / "user.toml").write_text(f'analysis = "rate"\n[priors]\nrate = {{ {link} }}')
    recipe = document(read_recipe(tmp_path / "user.toml")).recipes[0]
    with pytest.raises(InputError, match=message) as caught:
        compute(recipe)
    assert caught.value.field == "priors.rate"


def test_an_intercept_and_a_slope_from_one_source_keep_their_dependence():
    rng = np.random.default_rng(0)
    x = rng.normal(50, 10, 212)
    y = 10 + 2 * x + rng.normal(0, 15, 212)
    parts = {"columns": {"outcome": "y", "predictors": ["x"]}, "options": TEXTBOOK}
    early, late = (Table.from_columns({"x": x[rows], "y": y[rows]}) for rows in (slice(200), slice(200, None)))
    first = Recipe("regression", "Early", table=early, **parts)
    priors = {key: Link(first.id, key).stored for key in ("intercept", "slope[x]")}
    found = compute(last(first, Recipe("regression", "Late", table=late, priors=priors, **parts)))
    slope, pooled = found.posterior.named["slope[x]"].belief, stats.linregress(x, y)
    assert slope.sd == pytest.approx(pooled.stderr, rel=0.07) and slope.mean == pytest.approx(pooled.slope, abs=0.02)
    assert not found.warnings and found.model.count("Normal(") <= 5  # no mixture that follows the noise of the draws


def model(text, source, **quantities):
    priors = {name: Link(source.id, quantity).stored for name, quantity in quantities.items()}
    return last(source, Recipe("custom", "Model", priors=priors, options={"model": text}))


def test_a_custom_model_takes_a_linked_prior_and_updates_it():
    found = compute(model("p ~ Linked()\nk = 5\nk ~ Binomial(20, p)", rate("May", 3, 10), p="rate"))
    belief, truth = found.posterior.named["p"].belief, stats.beta(9, 23)
    assert (belief.mean, belief.sd) == pytest.approx((truth.mean(), truth.std()), rel=0.04)
    assert "Beta(4, 8)" in found.model and "May" in found.priors


@pytest.mark.parametrize(
    ("first", "second"), [("-5 to 5", "-20 to 10"), ("2 to 30", "10% to 40%"), ("60% to 95%", "100 to 900")]
)
def test_priors_of_a_custom_model_keep_their_dependence_on_any_scale(first, second):
    source = Recipe("estimate", "Plan", inputs={"u": first, "v": second}, options={"together": [["u", "v", -0.9]]})
    found = compute(model("a ~ Linked()\nb ~ Linked()", source, a="u", b="v"))
    drawn = found.posterior.draws([Key("a"), Key("b")], (1, 4000), 0)
    ranks = stats.spearmanr(drawn[Key("a")].ravel(), drawn[Key("b")].ravel()).statistic
    assert ranks == pytest.approx(6 / np.pi * np.arcsin(-0.9 / 2), abs=0.03)
    ends = [float(end.strip("%")) / (100 if "%" in end else 1) for end in second.split(" to ")]
    assert found.posterior.named["b"].belief.eti(0.9) == pytest.approx(ends, rel=0.1) and not found.warnings


@pytest.mark.parametrize(
    ("text", "message", "field"),
    [("p ~ Beta(1, 1)", "No line uses", "priors.p"), ("p ~ Linked()\nq ~ Linked()", "no link yet", "options.model")],
)
def test_a_link_and_its_line_in_a_model_need_each_other(text, message, field):
    with pytest.raises(InputError, match=message) as caught:
        compute(model(text, rate("May", 3, 10), p="rate"))
    assert caught.value.field == field


@pytest.mark.parametrize("column", ["y", "unit price"])
def test_a_custom_model_cannot_count_the_rows_behind_its_prior_again(column):
    rows = Table.from_columns({column: np.random.default_rng(0).normal(5, 1, 50)}, "Rows")
    first = Recipe("measurement", "First", data=rows, columns={"value": column})
    again = replace(model(f"m ~ Linked()\n`{column}` ~ Normal(m, 1)".replace("`y`", "y"), first, m="mean"), data=rows)
    with pytest.raises(InputError, match="count twice"):
        compute(last(first, again))


def test_one_quantity_cannot_be_the_prior_on_all_shares():
    source = rate("May", 3, 10)
    table = Table.from_columns({"category": ["a", "b"], "count": [3, 4]})
    shares = Recipe("categories", "Shares", table=table, priors={"shares": Link(source.id, "rate").stored})
    with pytest.raises(InputError, match="one quantity"):
        compute(last(source, shares))
