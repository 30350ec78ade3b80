from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.joint import letters_of
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.tables.reading import read_text
from engine.tables.table import Table

quick = settings(max_examples=30, deadline=None, derandomize=True)
pair_lists = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("uv")), min_size=1, max_size=30)


def recipe(pairs, counts=None):
    x, y = zip(*pairs, strict=True)
    return Recipe("joint", table=Table.from_columns({"x": x, "y": y} | ({"count": counts} if counts else {})))


def shares_in(given):
    return {name: value for name, value in compute(given).named_values().items() if "[" in name}


@quick
@given(pair_lists)
def test_every_share_is_a_count_over_a_total(pairs):
    finding = compute(recipe(pairs))
    values, xs, ys = finding.named_values(), Counter(x for x, _ in pairs), Counter(y for _, y in pairs)
    for (x, y), seen in Counter(pairs).items():
        found = [values[key] for key in (f"joint[{x},{y}]", f"y_given_x[{y},{x}]", f"x_given_y[{x},{y}]")]
        assert found == pytest.approx([seen / len(pairs), seen / xs[x], seen / ys[y]])
        assert [values[f"p_x[{x}]"], values[f"p_y[{y}]"]] == pytest.approx([xs[x] / len(pairs), ys[y] / len(pairs)])
    assert all((page := view.build({})).figure or page.sheet for view in finding.views if view.name != "Decide")


@quick
@given(pair_lists, st.floats(1e-6, 1e6))
def test_order_batching_and_units_do_not_matter(pairs, scale):
    totals = Counter(reversed(pairs))
    batched = recipe(totals, [scale * seen for seen in totals.values()])
    assert shares_in(batched) == pytest.approx(shares_in(recipe(pairs)))


def test_a_table_of_counts_reads_the_same_from_a_file_and_from_the_clipboard():
    text = "Weather\twalk\tbus\tTotal\nsun\t28\t\t28\nrain\t6\t48\t54\nTotal\t34\t48\t82\n"
    pairs = [("sun", "walk"), ("sun", "bus"), ("rain", "walk"), ("rain", "bus")]
    expected = pytest.approx(compute(recipe(pairs, [28, 0, 6, 48])).named_values())
    assert compute(Recipe("joint", data=read_text(text), columns={"rows": "Weather"})).named_values() == expected
    (grid,) = analysis_named("joint").cards(Recipe("joint"))[0].inputs[1].entries
    assert compute(grid.paste(Recipe("joint"), (0, 0), text)).named_values() == expected


def test_letter_pairs_are_counted_over_the_whole_alphabet():
    assert letters_of(" It's 9 o’clock,\nZOE\u0308! ") == "its_oclock_zoë"
    values = compute(Recipe("joint", options={"text": "The queen, the quiz."})).named_values()
    pairs = Counter(pairwise("the_queen_the_quiz"))
    assert {pair: values[f"joint[{pair[0]},{pair[1]}]"] * pairs.total() for pair in pairs} == pytest.approx(pairs)
    assert sum(key.startswith("joint[") for key in values) == 27 * 27
    assert values["y_given_x[u,q]"] == 1 and "y_given_x[u,b]" not in values


def test_the_finding_names_no_link_between_independent_labels_and_warns_of_a_thin_one():
    pairs = [("a", "u"), ("a", "v"), ("b", "u"), ("b", "v")]
    assert "nothing" in compute(recipe(pairs, [10, 30, 20, 60])).detail
    assert "nothing" in compute(recipe(pairs, [0.1, 0.3, 0.2, 0.6])).headline
    assert "only 5 times" in compute(recipe(pairs, [5, 0, 1, 60])).warnings[0].text


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (Recipe("joint"), "nothing to count"),
        (recipe(["au"], [0]), "nothing to count"),
        (recipe(["au", "av"], [1, -1]), "Row 2 has -1"),
        (recipe([(k, "u") for k in range(201)]), "limit is 200"),
        (Recipe("joint", options={"text": "1 2 3"}), "no pairs of letters"),
    ],
)
def test_bad_input_is_explained(wrong, words):
    with pytest.raises(InputError, match=words):
        compute(wrong)


def test_payoffs_are_weighed_over_which_row_column_or_cell_comes_up():
    pairs = [("sun", "walk"), ("sun", "bus"), ("light rain", "walk"), ("light rain", "bus")]
    actions = {"Stall": "10 * x[light rain] * y[walk] - 1", "Bus": {"gain": 2, "per": "y[bus]", "cost": 1}}
    finding = compute(replace(recipe(pairs, [30, 10, 20, 40]), actions=actions))
    values = finding.named_values()
    assert (values["expected_payoff[Stall]"], values["p_loss[Stall]"]) == pytest.approx((1, 0.8))
    assert (values["expected_payoff[Bus]"], values["p_best_action[Bus]"]) == pytest.approx((0, 0.5 + 0.3 / 2))
    assert values["value_of_perfect_information"] == pytest.approx(0.5 * 2)
    assert finding.view("Decide").build({}).caption.startswith("Choose “Stall”")


def test_decide_tells_a_row_from_a_column_of_the_same_label():
    given = recipe([("a", "a"), ("a", "b"), ("b", "b")], [1, 2, 1])
    assert compute(given).view("Decide").inputs[0].quantities["y[a]"] == "1 if column a"
    values = compute(replace(given, actions={"row": "x[a]", "column": "y[a]"})).named_values()
    assert (values["expected_payoff[row]"], values["expected_payoff[column]"]) == pytest.approx((0.75, 0.25))
