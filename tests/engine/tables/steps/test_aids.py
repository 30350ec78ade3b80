import pytest

from engine.tables.reading import read_text
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.formula import functions_over, one_group
from engine.tables.steps.join_keys import likely_keys
from engine.tables.steps.offers import one_row_for_each, step_offers
from engine.tables.steps.stack import Stack
from engine.tables.steps.typing_aids import completions, formula_fault, functions

TABLE = read_text("net sales,month no,plan,cost\n10,1,Pro,1\n20,2,Basic,2\n30,3,Pro,oops\n")


def completed(formula, cursor=None):
    found = completions(formula, len(formula) if cursor is None else cursor, TABLE)
    return [formula[: each.start] + each.text + formula[each.end :] for each in found]


def test_names_functions_and_labels_are_completed_as_they_must_be_written():
    assert completed("2 * mon") == ["2 * `month no`", "2 * month("]
    assert completed("2 * sal") == ["2 * `net sales`"]
    assert completed("`net s") == ["`net sales`"]
    assert completed("plx + 1", 2) == ["plan + 1"]
    assert completed('plan == "b') == ['plan == "Basic"']


def test_every_function_is_explained():
    assert {each.text[:-1] for each in functions()} == functions_over(one_group(0)).keys() - {"and", "or", "not"}


@pytest.mark.parametrize(
    ("formula", "underlined", "words"),
    [
        ("1 + cots", "cots", 'Did you mean "cost"'),
        ("net sales / 2", "net sales", "`net sales`"),
        ("1 + * 2", "*", "Expected a number"),
        ("(1 + 2", "2", 'Expected ")"'),
        ("1 + sqr(4)", "sqr", 'Did you mean "sqrt"'),
        ("1 + round()", "round", "round(x, digits)"),
        ("2 * cost", "cost", 'Row 4 of "cost"'),
        ('plan == "Basci" or plan == "Basicc"', '"Basicc"', 'Did you mean "Basic"'),
    ],
)
def test_a_fault_is_underlined(formula, underlined, words):
    fault = formula_fault(formula, TABLE)
    assert formula[fault.start : fault.end] == underlined and words in fault.message


def test_a_sound_formula_has_no_fault():
    assert formula_fault('not missing(cost) and plan == "Team"', TABLE) is None


def test_repeating_ids_get_the_offer_of_one_row_each():
    table = read_text("user_id,variant,age,bought,revenue,ms\nu1,A,30,0,2,10\nu1,A,30,1,5,20\nu2,B,40,0,0,30\n")
    (offer,) = step_offers(table)
    summarised = table.with_step(offer.steps[0])
    assert [cells[0] for cells in summarised.result.to_columns().values()] == ["u1", "A", "30", 1, 7, 15, 2]
    assert step_offers(summarised) == []


def test_a_few_repeats_get_the_offer_to_drop_them_first():
    (offer,) = step_offers(read_text("\n".join(["id,x", *(f"{n},2" for n in [*range(30), 4])])))
    assert offer.reason == '1 row repeats an earlier "id".' and offer.steps[0] == Distinct(("id",))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("shop,Jan,Feb,March", [Stack(("Jan", "Feb", "March"), "month")]),
        ("n,Control,Variant A,cost", [Stack(("Control", "Variant A"), "group")]),
        ("shop,week 1,week 2,week 3", [Stack(("week 1", "week 2", "week 3"), "week")]),
        ("day,Layout A,Layout B,cost", [Stack(("Layout A", "Layout B"), "layout")]),
        ("shop,margin,marketing,decline", []),
    ],
)
def test_a_wide_table_gets_the_offer_to_stack(header, expected):
    offers = step_offers(read_text(f"{header}\nx,2,3,4\ny,5,6,7"))
    assert [offer.steps[0] for offer in offers] == expected


def test_the_first_and_last_days_of_periods_are_no_duration():
    lines = [f"2026-01-{day:02},2026-01-{day + 2:02}" for day in range(1, 29, 3)]
    assert step_offers(read_text("\n".join(["from,to", *lines]))) == []


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Customer number,size\n1,7\n2,8\n3,9", (("Cust no",), ("Customer number",))),
        ("code,name\nx,Ann\ny,Bo", (("shop",), ("code",))),
        ("shop,name\nq,Ann\nr,Bo", (("shop",), ())),
        ("rank,name\n1,Ann\n2,Bo\n3,Cy", ((), ())),
    ],
)
def test_the_key_of_a_join_is_found_by_its_cells_when_the_names_differ(other, expected):
    orders = read_text("items,Cust no,shop\n1,3,x\n2,3,y\n2,1,x\n3,2,x")
    assert likely_keys(orders, read_text(other)) == expected


def test_the_count_of_rows_finds_a_free_name_however_often_a_table_is_summed_up():
    table = read_text("shop,sales\nA,1\nA,2\nB,3\n")
    for _ in range(5):
        table = table.with_step(one_row_for_each(table.result, ("shop",)))
    assert len(table.result.names) == 7
