"""Each step, on random tables, against the same thing done row by row on lists."""

import math
import random
import statistics
from datetime import date, timedelta

import pytest

from engine.tables.editing import sort_rows
from engine.tables.steps.compute import Compute
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.join import Join
from engine.tables.steps.recode import Recode
from engine.tables.steps.stack import Stack
from engine.tables.steps.summarise import Summarise
from engine.tables.table import Table

pytestmark = pytest.mark.parametrize("seed", range(25))
DRAW = {
    "who": lambda rng: rng.choice(["ann", "bo", "cy", "007", "7"]),
    "shop": lambda rng: rng.choice([2, 3, -5, 10**12]),
    "x": lambda rng: rng.randint(-8, 8) / 4,
    "y": lambda rng: rng.randint(0, 5),
    "won": lambda rng: rng.randint(0, 1),
    "day": lambda rng: date(1969, 11, 1) + timedelta(rng.randint(0, 500)),
}


def random_rows(seed):
    """The first row is whole, so that each column has its type."""
    rng = random.Random(seed)
    first = {"who": "007", "shop": 2, "x": 2.5, "y": 4, "won": 1, "day": date(2024, 2, 29)}
    count = rng.choice([0, 1, 7, 60])
    return [first, *({n: draw(rng) if rng.random() > 0.2 else None for n, draw in DRAW.items()} for _ in range(count))]


def table_of(rows):
    return Table.from_columns({name: [row[name] for row in rows] for name in rows[0]}, "rows")


def rows_after(table, *steps):
    columns = table.with_steps(steps).result.to_columns()
    cells = zip(*columns.values(), strict=True)
    return [{name: None if cell == "" else cell for name, cell in zip(columns, row, strict=True)} for row in cells]


def assert_same(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        assert one == {n: pytest.approx(v) if isinstance(v, float) else v for n, v in other.items()}


def defined(function, *values):
    try:
        return None if None in values else function(*values)
    except (ZeroDivisionError, ValueError):
        return None


FORMULAS = {
    "x / y - 2 * -x": lambda r: defined(lambda x, y: x / y + 2 * x, r["x"], r["y"]),
    "log(x) + sqrt(y)": lambda r: defined(lambda x, y: math.log(x) + math.sqrt(y), r["x"], r["y"]),
    "x ^ 0": lambda r: defined(lambda x: 1, r["x"]),
    "x >= y": lambda r: defined(lambda x, y: int(x >= y), r["x"], r["y"]),
    "max(x, y, 1)": lambda r: defined(max, r["x"], r["y"], 1),
    "missing(x) or x > 1": lambda r: int(r["x"] is None or r["x"] > 1),
    "not missing(y) and y < 3": lambda r: int(r["y"] is not None and r["y"] < 3),
    "round(x)": lambda r: defined(lambda x: math.copysign(math.floor(abs(x) + 0.5), x), r["x"]),
    'who == "Ann"': lambda r: defined(lambda who: int(who == "ann"), r["who"]),
    'who != "7"': lambda r: defined(lambda who: int(who != "7"), r["who"]),
    'contains(who, "7")': lambda r: defined(lambda who: int("7" in who), r["who"]),
    'where(won, who, "none")': lambda r: defined(lambda won: r["who"] if won else "none", r["won"]),
    'where(won, x, "")': lambda r: r["x"] if r["won"] else None,
    'date("2026-12-31") - day': lambda r: defined(lambda day: (date(2026, 12, 31) - day).days, r["day"]),
    "day + y": lambda r: defined(lambda day, y: day + timedelta(y), r["day"], r["y"]),
    'day < "1970-03-01"': lambda r: defined(lambda day: int(day < date(1970, 3, 1)), r["day"]),
    "weekday(day)": lambda r: defined(lambda day: f"{day:%A}", r["day"]),
    "week(day)": lambda r: defined(lambda day: day - timedelta(day.weekday()), r["day"]),
    "month(day)": lambda r: defined(lambda day: day.replace(day=1), r["day"]),
    "quarter(day)": lambda r: defined(lambda day: date(day.year, (day.month - 1) // 3 * 3 + 1, 1), r["day"]),
    "year(day)": lambda r: defined(lambda day: day.year, r["day"]),
}


def test_compute(seed):
    rows = random_rows(seed)
    mean = statistics.mean(row["x"] for row in rows if row["x"] is not None)
    references = FORMULAS | {"x - mean(x)": lambda r: defined(lambda x: x - mean, r["x"])}
    expected = [row | {text: reference(row) for text, reference in references.items()} for row in rows]
    assert_same(rows_after(table_of(rows), Compute({text: text for text in references})), expected)


SUMMARIES = {
    "sum(x)": (sum, "x"),
    "mean(x)": (statistics.mean, "x"),
    "median(x)": (statistics.median, "x"),
    "sd(y)": (statistics.stdev, "y"),
    "min(day)": (min, "day"),
    "max(x)": (max, "x"),
    "any(won)": (max, "won"),
    "first(who)": (lambda values: values[0], "who"),
    "last(day)": (lambda values: values[-1], "day"),
    "max(day) - min(day)": (lambda days: (max(days) - min(days)).days, "day"),
    "sum(y * y) / count(y)": (lambda values: statistics.mean(y * y for y in values), "y"),
}


@pytest.mark.parametrize("by", [("who",), ("shop", "won")])
def test_summarise(seed, by):
    rows = random_rows(seed)
    groups = {}
    for row in rows:
        if None not in (key := tuple(row[name] for name in by)):
            groups.setdefault(key, []).append(row)
    expected = []
    for key, members in groups.items():
        summary = dict(zip(by, key, strict=True)) | {"count()": len(members)}
        for text, (function, name) in SUMMARIES.items():
            summary[text] = defined(function, [row[name] for row in members if row[name] is not None] or None)
        expected.append(summary)
    assert_same(rows_after(table_of(rows), Summarise(by, {text: text for text in ["count()", *SUMMARIES]})), expected)


def test_stack(seed):
    rows = random_rows(seed)
    expected = [
        {n: v for n, v in row.items() if n not in "xy"} | {"which": name, "value": row[name]}
        for row in rows
        for name in "yx"
        if row[name] is not None
    ]
    assert_same(rows_after(table_of(rows), Stack(("y", "x"), "which")), expected)


def last_of_each(rows, names):
    keys = [tuple(row[name] for name in names or row) for row in rows]
    return [row for at, row in enumerate(rows) if (names and None in keys[at]) or keys[at] not in keys[at + 1 :]]


@pytest.mark.parametrize("names", [("who",), ("shop", "y"), ()])
def test_distinct(seed, names):
    rows = random_rows(seed) + random_rows(seed)[:3]
    assert_same(rows_after(table_of(rows), Distinct(names)), last_of_each(rows, names))


@pytest.mark.parametrize("on", [("who",), ("who", "shop")])
def test_join(seed, on):
    rows = random_rows(seed)
    others = [{"who": row["who"], "shop": row["shop"], "z": row["x"]} for row in random_rows(seed + 100)]
    found = {tuple(row[name] for name in on): row["z"] for row in others if all(row[name] is not None for name in on)}
    expected = [row | {"z": found.get(tuple(row[name] for name in on))} for row in rows]
    assert_same(rows_after(table_of(rows), Join(table_of(others), on, (Distinct(on),), ("z",))), expected)


def test_recode(seed):
    rows = random_rows(seed)
    labels = {"007": "spy", "ann": "bo", "bo": "ann", "cy": ""}
    expected = [row | {"who": labels.get(row["who"], row["who"]) or None} for row in rows]
    assert_same(rows_after(table_of(rows), Recode("who", labels)), expected)


def test_steps_in_a_row_on_a_sorted_table(seed):
    rows = random_rows(seed)
    ordered = sorted(rows, key=lambda row: math.inf if row["y"] is None else row["y"])
    kept = last_of_each(last_of_each(ordered, ("who", "y")), ("shop",))
    expected = [row | {"x": defined(lambda x: 2 * x, row["x"])} for row in kept]
    steps = Distinct(("who", "y")), Compute({"x": "2 * x"}), Distinct(("shop",))
    assert_same(rows_after(sort_rows(table_of(rows), 3), *steps), expected)
