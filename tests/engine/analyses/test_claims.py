"""What findings assert and allow for, on data whose truth is known."""

import numpy as np
import pytest

from engine.contract.recipe import Recipe
from engine.formulas.keys import Key, by_name
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.tables.table import Table

X, NOISE, IDLE = np.random.default_rng(3).normal(size=(3, 200))
TREATED = (X > 0) * 1
SCATTERED = [2, 40, 5, 31, 0, 22, 48, 3, 17, 36, 1, 29]


def result(analysis, table, **columns):
    return result_object(compute(Recipe(analysis, data=Table.from_columns(table), columns=columns)))


@pytest.mark.usefixtures("kernels")
@pytest.mark.parametrize(
    ("analysis", "table", "columns", "claims"),
    [
        ("compare", {"group": ["A", "B]"], "successes": [100, 200], "trials": [1000, 1000]}, {}, ["best[B]]"]),
        ("compare", {"group": ["A", "B"], "successes": [10, 11], "trials": [100, 100]}, {}, []),
        ("changepoint", {"value": [5] * 12 + [30] * 12}, {}, ["step[13]"]),
        ("changepoint", {"value": [5, 6] * 12}, {}, []),
        ("regression", {"outcome": X + NOISE, "x": X, "z": IDLE}, {"predictors": ["x", "z"]}, ["link[x]"]),
        ("effect", {"outcome": 2 * TREATED + NOISE, "treated": TREATED}, {}, ["effect"]),
        ("effect", {"outcome": np.tile(NOISE, 2), "treated": [0] * 200 + [1] * 200}, {}, []),
        ("clusters", {"value": 10 * TREATED + NOISE}, {}, ["clusters[2]"]),
    ],
)
def test_a_finding_claims_what_is_really_there(analysis, table, columns, claims):
    assert result(analysis, table, **columns)["claims"] == claims


@pytest.mark.parametrize(("analysis", "role"), [("counts", "count"), ("changepoint", "value")])
def test_extra_variation_is_named_where_it_was_allowed_for(analysis, role):
    assert result(analysis, {role: SCATTERED})["allowed_for"][0] == "overdispersion"
    assert result(analysis, {role: [9, 10, 11] * 10})["allowed_for"] == []


def test_labels_with_commas_keep_their_values_apart():
    values = {Key.of("joint", "a,b", "c"): 1, Key.of("joint", "a", "b,c"): 2, Key.of("joint", "a,b", "d"): 3}
    assert by_name(values) == {'joint["a,b","c"]': 1, 'joint["a","b,c"]': 2, "joint[a,b,d]": 3}
