import math
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from engine.analyses.network import editing, fit, outcomes
from engine.analyses.network.graph import NodeError, graph_of
from engine.analyses.network.picture import geometry_of
from engine.analyses.network.reshaping import with_parents, with_states, with_way
from engine.analyses.network.sheets import sheet_of
from engine.contract.linked import SourceResult
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.printing.plate import Style
from engine.figures.printing.render import render
from engine.formulas.keys import Key
from engine.inputs.link_places import link_places
from engine.project.document import Document
from engine.project.examples import example
from engine.reports.plates import plate_of
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.running.keys import fit_key
from engine.tables.table import Table
from tests.engine.analyses.recipes import finding, offered
from tests.networks import as_recipe, joint_table, marginal, one_case, random_network

YES_NO = ["yes", "no"]


def node(chances, *parents, states=YES_NO):
    return {"states": states, "parents": list(parents), "chances": chances}


def network(nodes, actions=None, **options):
    return Recipe("network", "Net", nodes=nodes, options=options, actions=actions or {})


def values(recipe):
    return compute(recipe).named_values()


def chance(recipe, event):
    return values(recipe)[f"p[{event}]"]


def refusal(recipe):
    with pytest.raises(InputError) as caught:
        compute(recipe)
    return caught.value


LAWN = {
    "rain": node([0.2, 0.8]),
    "sprinkler": node([[0.01, 0.99], [0.4, 0.6]], "rain"),
    "wet": node([[0.99, ""], [0.9, ""], [0.8, ""], [0, ""]], "sprinkler", "rain"),
}


@pytest.mark.parametrize("seed", range(12))
def test_sure_soft_and_set_evidence_and_the_worth_of_each_check_agree_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    truth = random_network(rng, 7)
    case = one_case(truth, rng)
    sure, soft, forced, *named = rng.permutation(7)[:5].tolist()
    evidence = {f"n{sure}": f"s{case[sure]}", f"n{soft}": {"state": "s0", "sure": 0.7}}
    likelihood = np.array([0.7, *[0.3 / (truth.sizes[soft] - 1)] * (truth.sizes[soft] - 1)])
    joint = joint_table(truth, {sure: truth.indicator(sure, case[sure]), soft: likelihood}, {forced: 1})
    first, second = (np.indices(joint.shape)[each] == 0 for each in named)
    stake = round(100 * (joint * first * second).sum() / joint.sum(), 1)
    actions = {"Bet": f"100 * n{named[0]}[s0] * n{named[1]}[s0] - {stake}", "Pass": 0}
    found = compute(replace(as_recipe(truth, evidence=evidence, set={f"n{forced}": "s1"}), actions=actions))
    numbers = found.named_values()
    gains = (100 * first * second - stake) * joint / joint.sum()
    assert numbers["log_evidence"] == pytest.approx(math.log(joint.sum()))
    assert numbers["expected_payoff[Bet]"] == pytest.approx(gains.sum(), abs=1e-9)
    for place in range(7):
        assert numbers[f"p[n{place}=s0]"] == pytest.approx(marginal(joint, place)[0], abs=1e-12)
        informed = sum(max(part.sum(), 0) for part in np.moveaxis(gains, place, 0))
        assert numbers[f"value_of_observing[n{place}]"] == pytest.approx(informed - max(gains.sum(), 0), abs=1e-9)
    assert all(view.build({}) for view in found.views)


def test_setting_is_told_apart_from_seeing():
    seen = network(LAWN, evidence={"sprinkler": "yes"}, find="rain")
    forced = compute(network(LAWN, set={"sprinkler": "yes"}, find="rain"))
    assert chance(seen, "rain=yes") == pytest.approx(0.002 / 0.322)
    assert forced.named_values()["p[rain=yes]"] == pytest.approx(0.2)
    assert forced.headline == "The chance of rain is 20%."
    assert "is set to “yes”. Only seeing that would put rain at 0.6%." in forced.detail


def test_the_example_names_the_cause_the_next_check_and_what_each_piece_did():
    found = compute(example("slow-website"))
    joint = {}
    for surge, release, fault in product((0, 1), repeat=3):
        prior = (0.15 if surge else 0.85) * (0.1 if release else 0.9) * (0.05 if fault else 0.95)
        slow = 1 - 0.98 * 0.4**surge * 0.5**release * 0.1**fault
        joint[surge, release, fault] = prior * slow * np.array([1, [[0.03, 0.6], [0.8, 0.95]][release][fault]])
    without, now = sum(each for case, each in joint.items() if case[1]) / sum(joint.values())
    assert found.headline == f"Bad release is the likeliest cause, at {now:.0%}."
    assert f"Without Error rate, Bad release would be at {without:.0%}." in found.detail
    assert found.key_figures[1].value == "Query speed" and not found.warnings
    assert found.view("Evidence").build({}).sheet.rows[0][:2] == ["Error rate: High", f"{without:.0%}"]


def test_a_cause_that_is_merely_common_is_not_called_the_explanation():
    nodes = {
        "common": node([0.1, 0.9], states=["false", "true"]),
        "rare": node([0.01, 0.99]),
        "noise": node([[0.5, ""], [0.6, ""]], "common"),
        "alarm": node([[0.9, ""], [0.01, ""]], "rare"),
    }
    found = compute(network(nodes, evidence={"alarm": "yes"}))
    assert found.headline == "The evidence points most to rare, at 48%."
    assert "Common is likelier, at 90%, but was already 90%." in found.detail
    assert compute(network(nodes, evidence={"alarm": "no"})).headline == "The evidence points to none of the causes."
    assert compute(network(nodes, evidence={"rare": "yes"})).headline.startswith("The chance of alarm is 90%, up")


@pytest.mark.parametrize(
    ("states", "fault"), [(["Charged", "Flat"], "Flat"), (["Good", "Flat"], "Flat"), (["Yes", "No"], "No")]
)
def test_the_cause_is_what_is_amiss_however_the_states_are_named(states, fault):
    nodes = {
        "Battery": node([0.9, ""], states=states),
        "Fuel": node([0.8, 0.15, ""], states=["Full", "<5", "Empty"]),
        "Starts": node([[0.99, ""], [0.9, ""], *[[0, ""]] * 4], "Battery", "Fuel"),
        "Lights": node([[1, ""], [0, ""]], "Battery"),
        "Gauge": node([[0.99, ""], [0.3, ""], [0.01, ""]], "Fuel"),
    }

    def headline(**evidence):
        return compute(network(nodes, evidence={"Starts": "no", **evidence})).headline

    assert f"“Battery: {fault}”" in headline() and f"{0.1 / (0.1 + 0.9 * 0.073):.0%}" in headline()
    assert "“Fuel: Empty”" in headline(Lights="yes") and f"{0.05 / 0.073:.0%}" in headline(Lights="yes")
    assert "Battery" not in headline(Lights="yes", Gauge="yes")


def test_an_arrow_is_said_to_do_nothing_until_its_chances_are_filled_in():
    drawn = editing.with_arrow(editing.with_node(network(LAWN), "mud"), "wet", "mud")
    assert "changes nothing yet: fill in the chances of mud" in compute(drawn).detail
    assert "arrow" not in compute(network(LAWN)).detail
    assert chance(with_states(drawn, "mud", "deep, some, none"), "mud=none") == pytest.approx(0.25)


def test_a_lone_first_cause_that_hardly_moves_gives_way_to_the_cause_that_it_leads_to():
    nodes = {
        "season": node([0.5, 0.5], states=["summer", "winter"]),
        "flu": node([[0.1, ""], [0.101, ""]], "season"),
        "fever": node([[0.9, ""], [0.1, ""]], "flu"),
    }
    assert compute(network(nodes, evidence={"fever": "yes"})).headline == "The chance of flu is 50%, up from 10%."


def test_tests_that_disagree_are_a_conflict_even_among_many_that_agree():
    nodes = {"ill": node([0.5, 0.5])} | {f"t{k}": node([[0.99, ""], [0.01, ""]], "ill") for k in range(9)}
    agreeing = {f"t{k}": "yes" for k in range(8)}
    assert not compute(network(nodes, evidence=agreeing)).warnings
    (two,) = compute(network(nodes, evidence={"t0": "yes", "t8": "no"})).warnings
    (many,) = compute(network(nodes, evidence=agreeing | {"t8": "no"})).warnings
    assert "t0 is “yes” and t8 is “no”" in two.text and "t8" in many.text and "t0" not in many.text


def test_a_slow_network_still_warns_of_a_conflict_and_leaves_the_rest_to_its_tabs(monkeypatch):
    monkeypatch.setattr(fit, "_QUICK_CELLS", 0)
    nodes = {"ill": node([0.5, 0.5])} | {f"t{k}": node([[0.99, ""], [0.01, ""]], "ill") for k in range(3)}
    found = compute(network(nodes, evidence={"t0": "yes", "t1": "no"}))
    assert "conflicts" in found.warnings[0].text and found.key_figures[1].value == "See its tab"
    assert "t1 is “no”" in found.view("Evidence").build({}).caption
    assert found.view("What to check").build({}).caption.startswith("Check t2 next")


WILDCATTER = {
    "oil": node([0.5, 0.3, 0.2], states=["dry", "wet", "soaking"]),
    "test": node([[0.1, 0.3, 0.6], [0.3, 0.4, 0.3], [0.5, 0.4, 0.1]], "oil", states=["closed", "open", "diffuse"]),
}
DRILLING = {"Drill": "-70 * oil[dry] + 50 * oil[wet] + 200 * oil[soaking]", "Leave": 0}


def test_a_check_is_priced_as_in_raiffas_wildcatter(monkeypatch):
    found = compute(network(WILDCATTER, DRILLING))
    assert (found.key_figures[1].value, found.key_figures[1].range) == ("test", "Worth up to 12.5")
    assert found.view("What to check").build({}).sheet.rows[0][-1] == "Drill if closed or open; Leave if diffuse"
    figures = {"cost": "Normal(70, 5)", "find": "120 * oil[wet] + 270 * oil[soaking]"}
    doubtful = replace(network(WILDCATTER, {"Drill": "find - cost", "Leave": 0}), inputs=figures)
    assert values(doubtful)["value_of_observing[test]"] == pytest.approx(12.5, abs=0.02)
    monkeypatch.setattr(outcomes, "MOST_CASES", 1)
    assert values(network(WILDCATTER, DRILLING))["value_of_observing[test]"] == pytest.approx(12.5, abs=1)


def test_a_wrong_payoff_spoils_only_its_own_tab():
    found = compute(network(WILDCATTER, {"Drill": "oil[gas]", "Leave": 0}))
    assert found.key_figures[1].value == "test"
    with pytest.raises(InputError, match="gas"):
        found.view("Decide").build({})


def test_a_noisy_or_of_forty_causes_needs_no_table():
    causes = {f"c{k}": node([0.02, 0.98]) for k in range(40)}
    strengths = {name: (k + 1) / 50 for k, name in enumerate(causes)}
    nodes = causes | {"e": {"states": ["no", "yes"], "parents": list(causes), "strengths": strengths, "leak": 0.01}}
    spared = 0.99 * math.prod(1 - 0.02 * each for each in strengths.values())
    assert chance(network(nodes), "e=no") == pytest.approx(spared)
    first = 0.02 * (1 - spared / (1 - 0.02 * 0.02) * 0.98) / (1 - spared)
    assert chance(network(nodes, evidence={"e": "yes"}), "c0=yes") == pytest.approx(first)


@pytest.mark.parametrize(
    ("change", "words", "nodes"),
    [
        ({"rain": node([[0.5, 0.5]] * 2, "wet")}, "circle", {"rain", "wet"}),
        ({"sprinkler": node([[0.1, 0.9], [0.4, 0.5]], "rain")}, "rain is “no” add up to 90%", {"sprinkler"}),
        ({"rain": node([1.2, ""])}, "120%", {"rain"}),
        ({"rain": node(["often", ""])}, "not a number", {"rain"}),
        ({"rain": node([math.nan, 1])}, "not a usable number", {"rain"}),
        ({"rain": node([0.2, 0.3, 0.5])}, "one for each state", {"rain"}),
        ({"wet": node([[0.5, 0.5]], "rain")}, "It needs 2", {"wet"}),
        ({"wet": node([0.5, 0.5], "rian")}, 'Did you mean "rain"', {"wet"}),
        ({"wet": node([0.5, 0.5], states=["a", "a"])}, "twice", {"wet"}),
        ({"wet": {"states": YES_NO}}, "choose a table", {"wet"}),
        ({"wet": 3}, "states", {"wet"}),
        ({"wet": {"states": YES_NO, "chance": [1, 0]}}, 'Did you mean "chances"', {"wet"}),
        ({"wet": {"states": YES_NO, "parents": ["rain"], "strengths": {}}}, "strength of “rain”", {"wet"}),
    ],
)
def test_a_wrong_node_is_named_and_can_still_be_drawn_and_edited(change, words, nodes):
    recipe = network(LAWN | change)
    error = refusal(recipe)
    assert words in error.message and nodes <= set(error.nodes) and error.field == "nodes"
    graph = graph_of(recipe.nodes)
    assert len(geometry_of(recipe.nodes).boxes) == 3
    for name, each in graph.items():
        sheet = sheet_of(graph, each)
        assert all(name in sheet.sentence(place) for place in sheet.free_cells())
        assert name not in editing.without_node(with_states(recipe, name, "a, b, c"), name).nodes


def test_impossible_evidence_names_only_the_pieces_that_clash():
    nodes = LAWN | {"other": node([0.5, 0.5])}
    error = refusal(network(nodes, evidence={"other": "yes", "rain": "no", "wet": "yes"}, set={"sprinkler": "no"}))
    assert error.nodes == ("rain", "sprinkler", "wet") and "sprinkler is set to “no”" in error.message
    assert 'Did you mean "yes"' in refusal(network(LAWN, evidence={"wet": "yess"})).message


def test_a_dense_network_is_refused_with_its_tangle():
    causes = {f"c{k}": node([0.2] * 5, states=list("abcde")) for k in range(12)}
    effects = {f"{one}{other}": node([[0.5, 0.5]] * 25, one, other) for one, other in combinations(causes, 2)}
    error = refusal(network(causes | effects, evidence=dict.fromkeys(effects, "yes")))
    assert isinstance(error, NodeError) and set(error.nodes) == set(causes) and "500 MB" in error.message


def test_learning_keeps_typed_rows_reads_labels_as_text_and_counts_its_rows():
    ages = ["<5", "<5", "<5", "5-12", "None", "None", ""]
    table = Table.from_columns({"Age": ages, "ill": [True, True, False, False, True, False, None]})
    nodes = {"age": {"states": ["<5", "5-12", "None"]}, "ill": node([["", ""], [0.9, ""], []], "age")}
    recipe = replace(network(nodes, evidence={"age": "<5"}), data=table)
    found = compute(recipe)
    assert found.named_values()["p[ill=yes]"] == pytest.approx(3 / 5)
    assert found.named_values()["log_evidence"] == pytest.approx(math.log(4 / 9))
    assert (found.rows_used, found.rows_skipped) == (6, 1)
    graph = graph_of(nodes)
    sheet = sheet_of(graph, graph["ill"], found.views[0].inputs[0].compiled)
    assert [[sheet.value(row, column) for column in (1, 3)] for row in range(3)] == [[0.6, 3], [0.9, None], [0.5, 2]]
    error = refusal(replace(recipe, data=table.with_cell(3, "Age", "adult")))
    assert (error.column, error.row) == ("Age", 3) and "“adult”" in error.message


def test_adding_a_cause_or_a_state_keeps_what_was_typed():
    start = network(LAWN, {"Go": "5 * wet[yes]"}, evidence={"wet": "yes"}, find="rain")
    expected = chance(start, "rain=yes")
    recipe = editing.with_arrow(editing.with_node(start, "wind"), "wind", "wet")
    recipe = with_states(with_states(recipe, "rain", "no, heavy, yes"), "wet", "soaked, no")
    recipe = editing.renamed(editing.renamed(recipe, "rain", "It rains"), "wet", "Wet lawn")
    assert chance(recipe, "It rains=yes") == pytest.approx(expected) and chance(recipe, "It rains=heavy") == 0
    assert recipe.options == {"evidence": {"Wet lawn": "soaked"}, "find": "It rains"}
    assert values(recipe)["expected_payoff[Go]"] == 5
    recipe = editing.without_node(with_states(recipe, "It rains", "yes, no"), "wind")
    assert chance(recipe, "It rains=yes") == pytest.approx(expected)


def test_strengths_become_a_table_and_come_back():
    start = example("slow-website")
    table = with_way(start, "Page speed", "table")
    assert values(table) == pytest.approx(values(start))
    assert with_way(table, "Page speed", "strengths").nodes == start.nodes
    fewer = with_parents(start, "Page speed", ["Bad release"])
    assert fewer.nodes["Page speed"]["strengths"] == {"Bad release": 0.5}


@pytest.mark.parametrize("seed", range(4))
def test_the_layout_puts_causes_above_effects_and_no_card_on_another(seed):
    recipe = as_recipe(random_network(np.random.default_rng(seed), 40, reach=12))
    boxes, arrows = geometry_of(recipe.nodes)
    assert all(boxes[arrow.cause].bottom < boxes[arrow.effect].top for arrow in arrows)
    for one, other in combinations(boxes, 2):
        assert one.right < other.left or other.right < one.left or one.bottom < other.top or other.bottom < one.top
    moved = editing.moved(recipe, "n3", (5, 5))
    assert geometry_of(moved.nodes).boxes[4:] == boxes[4:] and fit_key(moved) == fit_key(recipe)
    assert editing.tidied(moved).nodes == recipe.nodes


def test_the_picture_is_vector_graphics_with_real_text():
    found = compute(network({"age $x$": node([0.25, 0.75], states=["<5", "5+"])}))
    svg = render(plate_of(found, "Network", found.views[0].build({})), Style(), "svg").data.decode()
    assert ">&lt;5<" in svg and ">25%<" in svg and ">age $x$<" in svg and "<image" not in svg


def test_a_chance_can_be_another_analysiss_rate():
    table = Table.from_columns({"successes": [3], "trials": [18]})
    rate = Recipe("rate", "Rainy days", table=table, priors={"rate": "Beta(1, 1)"})
    belief = compute(rate).posterior.named["rate"].belief
    place = link_places(analysis_named("network"), network(LAWN), belief, "Rate", rate.name)[0]
    assert place.words == "The chance that rain is “yes”"
    user = place.write(network(LAWN), Link(rate.id, "rate"))
    document = Document().with_recipe(rate).with_recipe(user)
    assert chance(document.find(user.id), "rain=yes") == pytest.approx(4 / 20)
    document = document.with_recipe(rate.with_value("priors", "rate", "Beta(7, 5)"))
    assert chance(document.find(user.id), "rain=yes") == pytest.approx(10 / 30)
    assert "no longer here" in refusal(document.without_recipe(rate.id).find(user.id)).message


def test_nodes_that_share_a_linked_rate_share_its_doubt():
    table = Table.from_columns({"successes": [1], "trials": [50]})
    rate = Recipe("rate", "Failures", table=table, priors={"rate": "Beta(1, 1)"})
    link = Link(rate.id, "rate").stored

    def linked(nodes, **evidence):
        user = network(nodes, evidence=evidence)
        return Document().with_recipe(rate).with_recipe(user).find(user.id)

    pumps = {name: node([link, ""]) for name in "abc"}
    assert chance(linked(pumps, a="yes", b="yes"), "c=yes") == pytest.approx(4 / 54, rel=1e-4)
    assert all(view.build({}) for view in compute(linked(pumps, a="yes")).views)
    causes = {f"c{k}": node([1, 0]) for k in range(10)}
    effect = {"states": YES_NO, "parents": list(causes), "strengths": dict.fromkeys(causes, link)}
    spared = math.prod((50 + k) / (52 + k) for k in range(10))
    assert chance(linked(causes | {"e": effect}), "e=no") == pytest.approx(spared, rel=1e-4)
    tight = {name: node([link, 0.95, ""], states=[*"xyz"]) for name in "ab"}
    assert chance(linked(tight, a="x"), "b=x") == pytest.approx(2 / 52)


def test_states_that_feed_another_analysis_keep_their_dependence():
    lawn = network(LAWN, evidence={"wet": "yes"})
    source = SourceResult("Lawn", compute(lawn).posterior)
    assert source.quantity(Key.of("rain", "yes")).belief.mean == pytest.approx(0.3577, abs=1e-4)
    inputs = {name: Link(lawn.id, f"{name}[no]").stored for name in ("rain", "sprinkler")}
    user = Recipe("estimate", "Neither", inputs=inputs | {"neither": "rain * sprinkler"})
    found = compute(Document().with_recipe(lawn).with_recipe(user).find(user.id)).posterior.named
    assert found["neither"].belief.mean == 0 and found["rain"].belief.mean == pytest.approx(0.6423, abs=0.01)


def reports(**options):
    clue = [0.8, 0.1]
    return finding("hypotheses", options=options, hypothesis=["so", "not"], prior=[1, 99], a=clue, b=clue, c=clue)


def test_three_reports_of_one_clue_count_once():
    assert reports().named_values()["posterior[so]"] == pytest.approx(512 / 611)
    assert reports(same_source=[["a", "b", "c"]]).named_values()["posterior[so]"] == pytest.approx(8 / 107)
    split = reports(same_source=["a", "b", "c"], absent=["b"], unknown=["c"])
    assert split.named_values()["posterior[so]"] == pytest.approx(0.01)
    with pytest.raises(InputError, match="not evidence"):
        reports(same_source=[["a", "d"]])


@pytest.mark.parametrize(
    "options",
    [{}, {"absent": ["a"], "unknown": ["b"]}, {"same_source": ["a", "c"]}, {"same_source": [*"abc"], "absent": ["c"]}],
)
@pytest.mark.parametrize("names", [["x", "y z", "w"], ["x", "y z", "x"]])
def test_hypotheses_open_as_a_network_with_the_same_answer(options, names):
    columns = {"hypothesis": names, "prior": [3, 2, 1], "a": [0.9, 0.2, 0.5], "b": [0.3, 1, 0], "c": [0.6, 0.1, 0.9]}
    actions = {"Act": "10 * x - 3 * `y z`", "Simple": {"gain": 2, "per": "y z"}}
    before = compute(Recipe("hypotheses", table=Table.from_columns(columns), options=options, actions=actions))
    expected, found = before.named_values(), values(offered(before, "Open as network"))
    assert found["p[Hypothesis=x]"] == pytest.approx(expected["posterior[x]"])
    for key in ("log_evidence", "expected_payoff[Act]", "expected_payoff[Simple]"):
        assert found[key] == pytest.approx(expected[key])
