import random
from dataclasses import replace

import pytest

from engine.contract.recipe import Recipe
from engine.contract.roles import UNDECIDED
from engine.errors import InputError
from engine.project.examples import starter
from engine.running.asking import UnansweredError
from engine.running.batch import compute
from engine.running.catalogue import analysis_named, analysis_names
from engine.running.sharing import observations_input, with_table
from engine.running.steps import check
from engine.tables.conditions import Condition
from engine.tables.reading import read_text
from engine.tables.selection import Selection
from engine.tables.table import Table
from tests.exports import PATIENTS, SESSIONS, SUBSCRIBERS, TALLIED


def attached(analysis, table, **options):
    recipe = starter(analysis)
    recipe = replace(recipe, options={**recipe.options, **options})
    return with_table(recipe, observations_input(recipe), read_text(table) if isinstance(table, str) else table)


def refusal(recipe):
    with pytest.raises(UnansweredError) as raised:
        check(recipe)
    return raised.value


@pytest.mark.parametrize(
    ("analysis", "text", "columns"),
    [
        ("counts", "orders,customer id\n3,17\n5,29\n", {"count": "orders"}),
        ("rate", "shop,visitors,sales\nA,90,4\nB,70,9\nC,5,1\n", {"successes": "sales", "trials": "visitors"}),
        ("rate", "shop,sales,visitors\nA,4,90\nB,9,70\nC,1,5\n", {"successes": "sales", "trials": "visitors"}),
        ("rate", "visitors,sign_ups,revenue\n90,4,400\n70,9,950\n", {"successes": "sign_ups", "trials": "visitors"}),
        ("rate", "result,name\nwon,Ann\nlost,Bo\nwon,Cy\n", {"outcome": "result"}),
        ("rate", "page,visitors,orders\nOld,900,41\nNew,880,52\n", {"successes": "orders", "trials": "visitors"}),
        ("rate", "shift,made,scrap\nday,900,41\nnight,880,52\n", {"successes": "scrap", "trials": "made"}),
        ("rate", "paid,trials,successes\nyes,41,3\nno,52,8\n", {"successes": "successes", "trials": "trials"}),
        ("rate", "smoker,age,children\nyes,31,2\nno,45,3\n", {"outcome": "smoker"}),
        ("rate", "unit,passed\nkg,yes\nkg,no\nkg,yes\n", {"outcome": "passed"}),
        ("waiting", "days,closed,insured\n3,yes,no\n5,no,no\n", {"time": "days", "event": "closed"}),
        ("categories", "colour,votes\nred,30\nblue,12\ngreen,4\n", {"category": "colour", "count": "votes"}),
        ("categories", "colour,age\nred,30\nblue,12\nred,4\n", {"category": "colour"}),
        ("joint", "old,ill,people\nyes,yes,30\nyes,no,12\nno,no,4\n", {"x": "old", "y": "ill", "count": "people"}),
        ("hypotheses", "cause,chance,smoke\nA,0.3,0.1\nB,0.7,0.5\n", {"hypothesis": "cause", "prior": "chance"}),
        (
            "compare",
            "page,visitors,orders\nOld,900,41\nNew,880,52\nOld,700,30\nNew,720,47\n",
            {"group": "page", "successes": "orders", "trials": "visitors"},
        ),
        (
            "compare",
            "age,page,result\n31,2,won\n45,3,lost\n27,2,lost\n52,3,won\n",
            {"group": "page", "outcome": "result"},
        ),
        ("compare", "page,bought\nOld,1\nNew,0\nOld,0\nNew,1\n", {"group": "page", "outcome": "bought"}),
        (
            "ranking",
            "region,hotel,stays,complaints\nN,Ritz,90,4\nN,Savoy,70,9\nS,Grand,50,1\n",
            {"group": "hotel", "successes": "complaints", "trials": "stays"},
        ),
        ("changepoint", "day,calls\n2026-01-02,4\n2026-01-01,7\n", {"time": "day", "value": "calls"}),
        ("changepoint", "year,floods\n1990,4\n1991,7\n", {"time": "year", "value": "floods"}),
        ("regression", "id,x,y\n7,50,100\n8,70,130\n9,60,90\n", {"outcome": "y", "predictors": ["x"]}),
        ("effect", "treated,score\nyes,5\nno,3\nno,4\n", {"treated": "treated", "outcome": "score"}),
    ],
)
def test_a_tidy_table_needs_no_answer(analysis, text, columns):
    assert attached(analysis, text).columns == columns


@pytest.mark.parametrize(
    ("analysis", "table", "role", "candidates"),
    [
        ("compare", SESSIONS, "outcome", ["purchased", "crashed"]),
        ("measurement", SESSIONS, "value", ["earlier_spend", "revenue", "load_ms"]),
        ("counts", SESSIONS, "count", ["load_ms", "earlier_spend", "revenue"]),
        ("regression", "area,price\n50,100\n70,130\n60,90\n", "outcome", ["area", "price"]),
        ("regression", "outcome,area,town\n1.5,50,A\n2.5,70,A\n3,60,B\n", "predictors", ["area", "town"]),
        ("rate", "visits,clicks,churned\n31,5,yes\n45,3,no\n", "outcome", ["churned"]),
        ("rate", "half,stars\nH1,4\nH2,5\nH1,3\n", "outcome", ["half"]),
        ("counts", "site,accidents,hours\nA,3,1000\nB,5,2500\n", "count", ["accidents", "hours"]),
        ("waiting", "days,censored\n3,yes\n5,no\n", "event", ["censored"]),
        ("survival", "joined,seats,left\n2026-01-01,3,yes\n2026-01-02,5,no\n", "time", ["seats", "left"]),
        (
            "changepoint",
            "opened,closed,cost\n2026-01-01,2026-02-01,3\n2026-01-02,2026-01-09,5\n",
            "time",
            ["opened", "closed"],
        ),
        ("categories", "plan,frequency\nA,3\nB,5\nA,2\n", "count", ["frequency"]),
        (
            "compare",
            "device,page,visitors,orders\nPC,Old,900,41\nPC,New,880,52\nTV,Old,700,30\n",
            "group",
            ["device", "page"],
        ),
    ],
)
def test_a_role_that_no_one_column_clearly_fits_is_refused_with_its_candidates(analysis, table, role, candidates):
    error = refusal(attached(analysis, table))
    assert (error.field, error.question.candidates) == (f"columns.{role}", candidates)
    assert all(f'"{name}"' in error.message for name in candidates)


def test_only_a_name_picks_the_amount_spent_or_the_time_lasted():
    assert attached("compare", SESSIONS, kind="revenue").columns == {"group": "variant", "value": "revenue"}
    unnamed = Table.from_columns({name: SESSIONS.to_columns()[name] for name in ("variant", "load_ms", "crashed")})
    assert refusal(attached("compare", unnamed, kind="revenue")).field == "columns.value"
    assert attached("survival", SUBSCRIBERS).columns == {"time": "tenure", "event": "churn"}


@pytest.mark.parametrize(("analysis", "answers"), [("categories", ["Size"]), ("joint", ["Size", "Town"])])
def test_a_column_of_frequencies_is_never_ignored(analysis, answers):
    recipe = attached(analysis, TALLIED)
    for name in answers:
        recipe = refusal(recipe).question.answer([name])
    assert recipe.columns["count"] == "Freq"
    check(recipe)


@pytest.mark.parametrize("analysis", analysis_names())
@pytest.mark.parametrize("table", [SESSIONS, SUBSCRIBERS, PATIENTS], ids=["sessions", "subscribers", "patients"])
def test_the_order_of_columns_never_decides_a_role(analysis, table):
    given = observations_input(starter(analysis))
    if given is None:
        return
    columns = list(table.to_columns().items())
    shuffled = Table.from_columns(dict(random.Random(1).sample(columns, len(columns))))
    before, after = (attached(analysis, each).columns for each in (table, shuffled))
    assert {before.pop("x", ""), before.pop("y", "")} == {after.pop("x", ""), after.pop("y", "")}
    assert before == after


def test_an_answer_can_leave_only_one_column_for_the_next_role():
    recipe = refusal(attached("regression", "area,price\n50,100\n70,130\n60,90\n")).question.answer(["price"])
    assert recipe.columns == {"outcome": "price", "predictors": ["area"]}


def test_a_recipe_that_names_no_column_is_refused_with_the_candidates():
    with pytest.raises(InputError, match=r'"purchased" and "crashed". Choose one'):
        compute(Recipe("compare", data=SESSIONS, columns={"group": "variant"}))


@pytest.mark.parametrize(
    ("analysis", "columns", "option", "words"),
    [
        ("rate", {"outcome": "status"}, "success", "counts as a success"),
        ("waiting", {"event": "status"}, "success", "means that a row has ended"),
        ("survival", {"event": "status"}, "success", "means that a row has ended"),
        ("effect", {"treated": "status", "outcome": "time"}, "treatment", "means treated"),
    ],
)
def test_labels_that_are_no_yes_and_no_are_refused_with_their_counts(analysis, columns, option, words):
    error = refusal(Recipe(analysis, data=PATIENTS, columns=columns))
    assert '"2" (45 rows) and "1" (15 rows)' in error.message
    assert f"{words}." in error.message and error.field == f"options.{option}"
    assert error.question.candidates == ["1", "2"]
    answered = error.question.answer(["2"])
    assert answered.options == {option: "2"}
    check(answered)


def test_a_filter_that_leaves_only_the_1_of_1_and_2_does_not_make_it_a_yes():
    ones = Selection((Condition("status", "is", "1"),))
    assert refusal(Recipe("rate", data=PATIENTS, columns={"outcome": "status"}, select=ones)).field == "options.success"


def test_survival_is_not_fitted_until_the_user_says_that_every_row_has_ended():
    recipe = attached("survival", PATIENTS)
    assert recipe.columns["event"] == UNDECIDED
    every_row, _ = refusal(recipe).question.other_ways
    assert check(every_row.recipe()).baseline.events.all()


@pytest.mark.parametrize(
    ("analysis", "columns"),
    [("ranking", {"group": "country", "outcome": "crashed"}), ("changepoint", {"value": "crashed"})],
)
def test_another_kind_and_back_keeps_the_chosen_columns(analysis, columns):
    kind = next(setting for setting in analysis_named(analysis).settings if setting.key == "kind")
    recipe = Recipe(analysis, data=SESSIONS, columns=columns, options={"kind": "rate"})
    counts = kind.write(recipe, "counts")
    given = observations_input(counts)
    role = next(role for role in given.layout(counts).roles if role.hint.counts)
    assert kind.write(given.choose(counts, role, "load_ms"), "rate").columns == columns


def test_a_row_has_ended_where_a_column_called_censored_says_no():
    recipe = refusal(attached("waiting", "days,censored\n3,1\n5,0\n4,0\n")).question.answer(["censored"])
    assert check(recipe).observed.totals == (2, 12)


def test_survival_compares_with_the_control_wherever_it_appears():
    table = PATIENTS.with_column("arm", ["drug", "Control"] * 30)
    assert check(Recipe("survival", data=table, columns={"event": "", "group": "arm"})).baseline.name == "Control"
