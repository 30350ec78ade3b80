"""A table that holds no rates is not read as if it did."""

import numpy as np
import pytest

from engine.project.examples import starter
from engine.running.batch import compute
from engine.running.sharing import observations_input, with_table
from engine.tables.table import Table
from engine.tables.writing import to_csv
from tests.gui.tables import import_file

RNG = np.random.default_rng(0)
BRANCH = ["Soho", "Camden"] * 100
STARS = RNG.integers(1, 6, 200)
WEIGHT = RNG.normal(50, 5, 200).round(2)


def taken_up(recipe, table):
    return with_table(recipe, observations_input(recipe), Table.from_columns(table, "export"))


@pytest.mark.parametrize(
    ("analysis", "table", "options"),
    [
        ("compare", {"Branch": BRANCH, "Stars": STARS}, {"kind": "ratings"}),
        ("ranking", {"Branch": BRANCH, "Rating": STARS}, {"kind": "ratings"}),
        ("compare", {"Branch": BRANCH, "Would recommend": STARS * 2}, {"kind": "ratings", "score": "nps"}),
        ("compare", {"Branch": BRANCH, "Revenue": WEIGHT * (STARS == 1), "load ms": WEIGHT * 9}, {"kind": "revenue"}),
        ("compare", {"Branch": BRANCH, "Weight": WEIGHT}, {"kind": "measurement"}),
        ("compare", {"Line": ["Old", "New"], "Mean": [5.2, 6], "SD": [2, 2.4], "N": [30, 28]}, {"kind": "measurement"}),
        ("joint", {"Weight": WEIGHT, "Height": WEIGHT + STARS}, {"kind": "numbers"}),
        ("compare", {"Variant": BRANCH, "Stars": STARS, "Converted": (STARS > 3).astype(int)}, {}),
        ("joint", {"Branch": BRANCH, "Stars": STARS}, {}),
    ],
)
def test_a_table_is_read_as_what_it_plainly_holds(analysis, table, options):
    recipe = taken_up(starter(analysis), table)
    assert recipe.options == options
    assert compute(recipe).rows_used == len(next(iter(table.values())))


def test_a_kind_that_the_user_chose_is_kept():
    chosen = starter("compare").with_value("options", "kind", "measurement")
    assert taken_up(chosen, {"Branch": BRANCH, "Stars": STARS}).options == {"kind": "measurement"}


@pytest.mark.parametrize("analysis", ["compare", "ranking"])
def test_a_question_offers_the_other_kinds(open_window, tmp_path, analysis):
    minutes = (WEIGHT * 10).astype(int)
    (tmp_path / "times.csv").write_bytes(to_csv(Table.from_columns({"Branch": BRANCH, "Minutes": minutes})).data)
    user = open_window(starter(analysis))
    import_file(user, tmp_path / "times.csv")
    user.candidates()
    user.click("Measurements")
    assert user.belief("mean[Soho]").median == pytest.approx(minutes[::2].mean(), abs=2)
    user.undo()
    user.candidates()


def test_a_yes_is_named_with_its_column():
    table = {"Smoker": ["yes", "yes", "no", "no"], "Ill": ["yes", "no", "yes", "no"], "Freq": [30, 70, 12, 138]}
    assert compute(taken_up(starter("joint"), table)).headline.startswith("“Smoker = yes” goes with “Ill = yes” 30%")


def test_amounts_read_as_labels_are_not_said_to_have_no_link():
    as_labels = starter("joint").with_value("options", "kind", "labels")
    recipe = taken_up(as_labels, {"x": WEIGHT[:40], "y": WEIGHT[:40] * 2})
    assert compute(recipe).headline.endswith("treat them as numbers.")
