"""CPU seconds of each step on a table that was read from text, and how they grow with ten times the rows.

Usage: python tests/benchmarks/steps.py [ROWS]. It measures ROWS (1,000,000) and a tenth, each the best of three.
"First" includes typing the columns that the step uses, which a table does once. "Again" is the step alone.
"""

import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.tables.reading import read_text
from engine.tables.steps.compute import Compute
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.join import Join
from engine.tables.steps.recode import Recode
from engine.tables.steps.stack import Stack
from engine.tables.steps.summarise import Summarise

MOST_SECONDS = 1.0
MOST_GROWTH = 12.0
VISITS_EACH = 5


def table_of(columns):
    lines = map(",".join, zip(*(map(str, values) for values in columns.values()), strict=True))
    return read_text("\n".join([",".join(columns), *lines]))


def workloads(rows):
    chance = np.random.default_rng(1)
    people = rows // VISITS_EACH
    visits = table_of(
        {
            "id": chance.integers(0, rows, rows).tolist(),
            "user": [f"u{number}" for number in chance.integers(0, people, rows)],
            "day": (np.datetime64("2024-01-01") + chance.integers(0, 700, rows)).astype(str).tolist(),
            "region": chance.choice(["North", "South", "East", "West"], rows).tolist(),
            "bought": chance.integers(0, 2, rows).tolist(),
            "amount": chance.lognormal(4, 1, rows).round(2).tolist(),
            "cost": chance.lognormal(3, 1, rows).round(2).tolist(),
        }
    )
    users = table_of({"user": [f"u{n}" for n in range(people)], "age": chance.integers(18, 90, people).tolist()})
    summaries = {"visits": "count()", "bought": "any(bought)", "spent": "sum(amount)", "usual": "median(amount)"}
    steps = {
        "compute numbers": Compute({"margin": "(amount - cost) / amount"}),
        "compute dates": Compute({"weekday": "weekday(day)", "age": 'date("2026-12-31") - day'}),
        "summarise": Summarise(("user",), summaries),
        "stack": Stack(("amount", "cost")),
        "join": Join(users, ("user",)),
        "recode": Recode("region", {"North": "N", "South": "S"}),
        "distinct numbers": Distinct(("id",)),
        "distinct text": Distinct(("user", "day")),
    }
    return visits, users, steps


def seconds(table, step):
    start = time.process_time()
    result = table.with_steps([step]).result
    assert result.key
    return time.process_time() - start


def measured(rows):
    visits, users, steps = workloads(rows)
    found = {}
    for name, step in steps.items():
        times = []
        for _ in range(3):
            for table in (visits, users):
                table.changed(contents=())  # which makes it forget how its columns are typed
            times.append((seconds(visits, step), seconds(visits, step)))
        found[name] = np.min(times, axis=0)
    return found


def main(rows):
    small, large = measured(rows // 10), measured(rows)
    print(f"{'Step':18}{'First':>8}{'Growth':>8}{'Again':>8}{'Growth':>8}")
    for name, (first, again) in large.items():
        growth = large[name] / small[name]
        missed = "  over the target" if first > MOST_SECONDS * rows / 1e6 or growth[0] > MOST_GROWTH else ""
        print(f"{name:18}{first:8.3f}{growth[0]:8.1f}{again:8.3f}{growth[1]:8.1f}{missed}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
