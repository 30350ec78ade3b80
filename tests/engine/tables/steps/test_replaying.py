from dataclasses import replace

import pytest

from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.formulas.parser import parse_expression, parse_statement
from engine.formulas.syntax import Binary, Call, Name, NumberLiteral
from engine.project.document import Document, History
from engine.running.batch import compute
from engine.tables import limits
from engine.tables.notation import AmbiguityError
from engine.tables.reading import Reading, read_table, read_text, with_reading
from engine.tables.sources import reread
from engine.tables.steps.compute import Compute
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.join import Join
from engine.tables.steps.recode import Recode
from engine.tables.steps.replaying import preview
from engine.tables.steps.stack import Stack
from engine.tables.steps.summarise import Summarise
from engine.tables.table import Table

SALES = "id,price,units\n1,2,10\n2,3,20\n2,4,30\n"
REVENUE = Compute({"value": "price * units"})


def cells(table, name):
    column = table.result.column(name)
    return [column.cell(row) for row in range(len(column))]


def failure(text, *steps):
    return read_text(text, name="sales").with_steps(steps).replay.failure


def test_steps_replay_on_reload_and_a_missing_column_stops_at_its_step_and_loses_nothing(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text(SALES)
    table = read_table(path).with_steps([Distinct(("id",)), REVENUE])
    recipe = Recipe("measurement", data=table)
    document = Document().with_recipe(recipe)
    path.write_text(SALES.replace("units", "unit"))
    document = document.with_table(reread(table))
    broken = document.find(recipe.id)
    assert broken.data.steps == table.steps and broken.data.rows == 3
    assert [stage.table.rows for stage in broken.data.replay.stages] == [3, 2]
    assert broken.observations.rows == 0
    with pytest.raises(InputError, match=r'Step 2 of "sales.csv" .* no column "units". Did you mean "unit"'):
        compute(broken)
    path.write_text(SALES + "3,5,2\n")
    assert cells(reread(broken.data), "value") == ["20", "120", "10"]


def test_a_formula_that_fails_in_one_row_names_that_row_of_the_file():
    error = failure(SALES + "3,5,1\n4,five,2\n", Distinct(("id",)), REVENUE)
    assert 'Row 6 of "price" holds "five"' in error.message
    assert (error.column, error.row) == ("price", 3)


def test_a_question_about_a_cell_can_be_answered_through_the_steps():
    table = read_text("day\tn\n03/04/2026\t1\n05/04/2026\t2").with_step(Compute({"m": "month(day)"}))
    assert isinstance(table.replay.failure, AmbiguityError)
    assert cells(with_reading(table, Reading(day_first=True)), "m") == ["2026-04-01"] * 2


@pytest.mark.parametrize(
    ("ours", "theirs", "row"),
    [("7\n8", "2026-01-07\n2026-01-08", 2), ("100\n7", "100\n007", 3), ("7\n8", "u7\nu8", 2)],
)
def test_a_join_key_of_another_type_stops_at_its_row(ours, theirs, row):
    error = failure(f"id\n{ours}", Join(read_text(f"id\n{theirs}", name="users"), ("id",)))
    assert f'Row {row} of "id"' in error.message and "numbers here" in error.message


def test_keys_match_by_value_only_where_that_loses_nothing():
    def joined(ours, theirs):
        other = Table.from_columns({"id": theirs, "found": ["x"] * len(theirs)})
        return cells(Table.from_columns({"id": ours}).with_step(Join(other, ("id",))), "found")

    assert joined(["7", "8"], ["7.0", "9.0"]) == ["x", ""]
    assert joined(["1.1", "1.10"], ["1.10", "2.5"]) == ["", "x"]
    assert joined(["123456789012345678", "123456789012345679"], ["123456789012345679"]) == ["", "x"]
    assert joined(["Ann", "Bo"], ["ANN"]) == ["x", ""]
    assert joined(["yes", "no"], ["TRUE"]) == ["x", ""]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Summarise(("id",), {"n": "units"}), "sum(units)"),
        (Summarise(("id",), {"ID": "count()"}), 'two columns "ID"'),
        (Stack(("price",), "units"), 'two columns "units"'),
        (Recode("id", {"9": "nine"}), 'No row of "id" holds "9"'),
        (Compute({"": "1"}), "needs a name"),
        (Compute({"a": 'date("soon")'}), '"soon" cannot be read as a date'),
        (Compute({"a": "mena(price)"}), 'Did you mean "mean"'),
        (Compute({"a": 'price == ""'}), "missing(column)"),
        (Join(read_text("id\n1\n1", name="users"), ("id",)), 'Rows 2 and 3 of "users" both have id "1"'),
    ],
)
def test_a_wrong_step_says_what_to_do(step, words):
    assert words in failure(SALES, step).message


@pytest.mark.parametrize("step", [REVENUE, Stack(("price", "units")), Join(read_text("id,a\n1,2"), ("id",))])
def test_a_result_beyond_the_limits_is_refused(step, monkeypatch):
    table = read_text(SALES)
    monkeypatch.setattr(limits, "CELLS", 11)
    assert "the limit is 11" in table.with_step(step).replay.failure.message


def test_every_step_takes_a_table_with_no_rows():
    empty = read_text(SALES).take([])
    steps = REVENUE, Distinct(), Recode("id", {"1": "a"}), Join(empty, ("id",)), Stack(("price",), values="v")
    result = empty.with_steps([*steps, Summarise(("id",), {"m": "median(v)", "f": "first(v)"})]).result
    assert result.to_columns() == {"id": [], "m": [], "f": []}


def test_rows_left_out_by_a_step_are_mentioned_in_the_finding():
    table = read_text("user,won\na,1\n,0\nb,0\n").with_step(Summarise(("user",), {"outcome": "any(won)"}))
    finding = compute(Recipe("rate", data=table))
    assert finding.rows_used == 2
    assert 'Row 3 has no "user", so it was left out.' in finding.warnings[-1].text


def test_a_join_follows_edits_of_its_table_and_an_undo_takes_them_back():
    users = read_text("id,plan\n1,pro\n2,free", name="users")
    sales = read_text(SALES, name="sales").with_step(Join(users, ("id",)))
    history = History(Document().with_recipe(Recipe("categories", "plans", data=sales)))
    assert [table.name for table in history.document.tables] == ["sales", "users"]
    history.record(history.document.with_table(users.with_cell(1, "plan", "team")))
    assert cells(history.document.recipes[0].data, "plan") == ["pro", "team", "team"]
    history.undo()
    assert cells(history.document.recipes[0].data, "plan") == ["pro", "free", "free"]
    assert history.document.joinable(users) == []
    with pytest.raises(InputError, match="in itself"):
        history.document.with_table(users.with_step(Join(sales, ("id",))))
    with pytest.raises(InputError, match='used by "sales"'):
        history.document.without_table(users.id)


def test_importing_a_file_again_gives_its_table_fresh_rows_and_keeps_its_steps(tmp_path, symlink):
    (tmp_path / "sales.csv").write_text(SALES)
    symlink(tmp_path / "link.csv", "sales.csv")
    document = Document().with_table(read_table(tmp_path / "sales.csv").with_step(REVENUE))
    (tmp_path / "sales.csv").write_text(SALES + "3,1,1\n")
    document = document.with_table(document.imported(read_table(tmp_path / "link.csv")))
    (table,) = document.tables
    assert table.name == "sales.csv" and cells(table, "value") == ["20", "60", "120", "1"]
    edited = table.with_cell(0, "price", 9)
    assert document.with_table(edited).imported(read_table(tmp_path / "sales.csv")) is edited
    assert document.imported(replace(table, source=None, id="other")).name == "sales.csv (2)"


def test_a_preview_tries_the_first_rows_in_place_of_a_step():
    table = read_text(SALES).with_steps([REVENUE, Distinct(("id",))])
    stage = preview(table, Summarise(("id",), {"total": "sum(value)"}), at=1, rows=2)
    assert stage.table.to_columns()["total"] == [20, 60]
    assert stage.outcome.startswith("In the first 2 rows")


def test_rounding_takes_a_half_away_from_zero():
    table = Table.from_columns({"x": [2.675, -0.125, 1250.0]})
    rounded = table.with_step(Compute({"a": "round(x, 2)", "b": "round(x, -2)"}))
    assert cells(rounded, "a") == ["2.68", "-0.13", "1250"]
    assert cells(rounded, "b") == ["0", "0", "1300"]


def test_the_words_of_logic_stay_legal_as_names():
    a, b, c = map(Name, "abc")
    assert parse_expression("not a or b and c") == Call("or", (Call("not", (a,)), Call("and", (b, c))))
    assert parse_statement("or = exp(b)", 1).target == Name("or")
    assert parse_expression("not - 1") == Binary("-", Name("not"), NumberLiteral(1))
    assert parse_expression("or or and") == Call("or", (Name("or"), Name("and")))
