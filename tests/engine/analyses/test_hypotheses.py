import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.analyses.hypotheses.inputs import hypothesis_grid
from engine.analyses.hypotheses.screening import natural_frequencies
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.exact.hypotheses import Screening
from engine.running.batch import compute
from engine.tables.table import Table
from engine.wording.chances import exact_chance, share

quick = settings(max_examples=30, deadline=None, derandomize=True)
STATES = [{}, {"absent": ["clue"]}, {"unknown": ["clue"]}]
chances = st.floats(0.001, 0.999)
triples = st.lists(chances, min_size=3, max_size=3)


def recipe(prior, options=None, names="abc", **evidence):
    table = Table.from_columns({"hypothesis": list(names[: len(prior)]), "prior": prior, **evidence})
    return Recipe("hypotheses", table=table, options=options or {})


def posterior(given_recipe):
    return [value for key, value in compute(given_recipe).named_values().items() if key.startswith("posterior[")]


@quick
@given(triples, triples, triples, triples)
def test_the_posterior_is_bayes_rule_in_exact_fractions(prior, seen, absent, unknown):
    joint = [Fraction(p) * Fraction(s) * (1 - Fraction(a)) for p, s, a in zip(prior, seen, absent, strict=True)]
    found = compute(recipe(prior, {"absent": ["no"], "unknown": ["maybe"]}, yes=seen, no=absent, maybe=unknown))
    assert [found.named_values()[f"posterior[{name}]"] for name in "abc"] == pytest.approx(
        [j / sum(joint) for j in joint]
    )
    assert found.named_values()["log_evidence"] == pytest.approx(math.log(sum(joint) / sum(map(Fraction, prior))))


@quick
@given(triples, triples, triples, st.floats(1e-9, 1e9))
def test_order_batching_and_the_scale_of_the_weights_do_not_matter(prior, first, second, scale):
    at_once = pytest.approx(posterior(recipe(prior, first=first, second=second)))
    assert posterior(recipe([scale * p for p in prior], second=second, first=first)) == at_once
    halfway = compute(recipe(prior, {"unknown": ["second"]}, first=first, second=second)).offers[-1].recipe()
    assert posterior(halfway.with_value("options", "unknown", None)) == at_once


def test_rows_of_one_name_add_up():
    assert posterior(recipe([1, 1, 2], names="aab", clue=[1, 0, 0.5])) == pytest.approx([0.5, 0.5])


def test_overwhelming_evidence_is_not_shown_as_certainty_and_can_be_undone():
    clues = {f"clue {k}": [1e-100, 1] for k in range(5)}
    assert "1 in 10^500" in compute(recipe([1, 1], **clues)).headline
    assert posterior(recipe([1, 1], **clues, **{f"back {k}": [1, 1e-100] for k in range(5)})) == pytest.approx(
        [0.5] * 2
    )


@pytest.mark.parametrize(
    ("wrong", "words", "row"),
    [
        (recipe([1, 1], smoke=[0, 0]), 'allows "smoke" to be seen', None),
        (recipe([1, 1], {"absent": "smoke"}, smoke=[1, 1]), "to be absent", None),
        (recipe([1, 1], smoke=[0.5, 95]), 'has 95 for "smoke"', 1),
        (recipe([1, 1], smoke=["", 0.5]), 'has nothing for "smoke"', 0),
        (recipe([1, "lots"]), "lots", 1),
        (recipe([1, -1]), "0 or more", 1),
        (recipe([0, 0]), "any prior weight", None),
        (recipe([1]), "at least one other", None),
        (recipe([1, 1], {"absent": ["smok"]}, smoke=[0.1, 0.5]), 'Did you mean "smoke"', None),
        (recipe([1, 1], {"absent": ["smoke"], "unknown": ["smoke"]}, smoke=[0.1, 0.5]), "both", None),
    ],
)
def test_bad_input_is_explained_at_its_place(wrong, words, row):
    with pytest.raises(InputError, match=words) as refusal:
        compute(wrong)
    assert refusal.value.field and refusal.value.row == row


@settings(quick, max_examples=200)
@given(st.lists(st.sampled_from([0, 1e-300, 1e-9, 0.5, 1 - 1e-16, 1]), min_size=4, max_size=4), st.sampled_from(STATES))
def test_every_tab_copes_with_extreme_chances(values, state):
    try:
        finding = compute(recipe(values[:2], state, clue=values[2:]))
    except InputError:
        return
    for view in finding.views:
        for picks in ({}, {"vary": "Base rate", "log": True}, {"vary": "True positive rate"}):
            page = view.build(picks)
            assert "nan" not in f"{page.caption} {page.sheet and page.sheet.rows}"
            for _, _, panel in page.figure.placed() if page.figure else ():
                assert math.isfinite(panel.x.high - panel.x.low) and math.isfinite(panel.y.high - panel.y.low)


@quick
@given(chances, chances, chances, chances)
def test_each_needed_rate_gives_the_target(base, hit, alarm, target):
    test = Screening(base, hit, alarm)
    for key, rate in test.needed(target)._asdict().items():
        b, h, a = test._replace(**{key: rate})
        assert b * h / (b * h + (1 - b) * a) == pytest.approx(target)


def test_natural_frequencies_and_repeats_for_a_rare_disease():
    test = Screening(1 / 5000, 0.95, 0.1)
    assert natural_frequencies(test, True) == [19, 1, 9998, 89982]
    assert test.positives_needed(0.9) == 5  # 9.5^4 < 9 * 4999 < 9.5^5


def test_a_pasted_table_brings_its_own_evidence():
    old = recipe([1, 1, 1], {"absent": ["old"]}, old=[0.1, 0.2, 0.3])
    pasted = hypothesis_grid(old).paste(
        old, (3, 0), "Cause\tWeight\tFever\tRash\nflu\t3\t90%\t10%\nmeasles\t1\t90%\t90%"
    )
    assert posterior(pasted) == pytest.approx([0.25, 0.75]) and pasted.table.names[2:] == ("Fever", "Rash")


def test_chances_keep_their_digits_at_both_ends():
    values = (0, 2.5e-7, 0.0018968, 1 / 3, 0.9981, 1 - 1e-9, 1)
    assert list(map(share, values)) == ["0%", "1 in 4,000,000", "0.19%", "33.3%", "99.81%", "over 99.9999%", "100%"]
    assert exact_chance(0.0, -900.0) == "over 99.9999%"


def test_a_decision_is_given_the_chance_of_each_hypothesis():
    assert compute(recipe([1, 3], clue=[1, 1])).posterior.outcomes.chances == pytest.approx([0.25, 0.75])


def test_clues_that_look_alike_can_be_counted_once():
    twice = recipe([1, 1], call=[0.9, 0.1], again=[0.9, 0.1])
    (notice,) = compute(twice).warnings
    assert posterior(twice)[0] == pytest.approx(81 / 82)
    once = notice.offer.recipe()
    assert posterior(once)[0] == pytest.approx(0.9) and not compute(once).warnings
