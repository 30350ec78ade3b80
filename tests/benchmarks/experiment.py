"""Times an experiment of 3 arms, 10 metrics and 3 segments: python tests/benchmarks/experiment.py [answer] [redraw]

"answer" is the processor time from a loaded table to the scorecard, at a million rows and at a tenth of that. Loading
includes reading each column's cells once, as the table's own page does; that part is also shown. "redraw" changes a
role or a tolerance in the window, at a million rows, and is timed to the end of the paint that shows it.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.analyses.experiment.metrics import METRICS
from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table
from tests.benchmarks.window import FRAMES, finish, our_window, time_frames

ROWS = 1_000_000
SEGMENTS = {"platform": 3, "country": 12, "plan": 4}


def recipe_of(rows):
    rng = np.random.default_rng(0)
    users = rows // 3
    user = rng.integers(users, size=rows)
    columns = {"user": np.char.add("u", user.astype(str)), "group": np.array(["control", "B", "C"])[user % 3]}
    for name, kinds in SEGMENTS.items():
        columns[name] = np.char.add(name, rng.integers(kinds, size=users).astype(str))[user]
    columns["date"] = (np.datetime64("2026-11-02") + np.arange(28)).astype(str)[np.sort(rng.integers(28, size=rows))]
    columns["earlier"] = rng.lognormal(3, 1, users).round(2)[user]
    metrics = []
    for place in range(10):
        happened = rng.random(rows) < 0.05
        amounts = rng.lognormal(3, 1, rows).round(2)
        per_unit = ("any", "sum", "mean")[place % 3]
        columns[f"metric{place}"] = {"any": happened * 1, "sum": happened * amounts, "mean": amounts}[per_unit]
        metrics.append({"column": f"metric{place}", "per_unit": per_unit, "role": "guardrail" if place else "primary"})
    table = Table.from_columns({name: cells.tolist() for name, cells in columns.items()})
    roles = {"unit": "user", "segments": list(SEGMENTS), "adjust_for": ["earlier"]}
    return Recipe("experiment", data=table, columns=roles, options={"metrics": metrics})


def seconds_of(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def read_cells(table):
    table.column("user").identities()
    for name in table.names[1:]:
        table.column(name).problem()


def answer(recipe):
    reading = seconds_of(lambda: read_cells(recipe.data))
    return reading, seconds_of(lambda: compute(recipe).views[0].build({}))


def answers():
    answer(recipe_of(1000))  # loads the code
    (_, tenth), (reading, whole) = (answer(recipe_of(rows)) for rows in (ROWS // 10, ROWS))
    print(f"a million rows: {whole:.2f} s (target: at most 2), after {reading:.2f} s to read their cells")
    print(f"ten times the rows: {whole / tenth:.1f} times as long (target: at most 12)")


def redraws():
    recipe = recipe_of(ROWS)
    window = our_window(recipe)
    edits = {
        "role": lambda frame: METRICS.changed(recipe, 1 + frame % 9, "role", ("primary", "secondary")[frame % 2]),
        "tolerance": lambda frame: METRICS.changed(recipe, 1, "tolerance", (frame + 1) / 1000),
    }
    times = {}
    for name, edited in edits.items():
        start = time.process_time()
        view = window.pane.page.sheet_view
        wall = time_frames(
            view, lambda at, edited=edited: window.workspace.edit(edited(at)), lambda: window.results.settled
        )
        times[name] = wall, (time.process_time() - start) / FRAMES
    finish(times)


def main(cases):
    if "answer" in cases:
        answers()
    if "redraw" in cases:
        printed = subprocess.run([sys.executable, __file__, "--window"], capture_output=True, check=True).stdout
        for name, (wall, processor) in json.loads(printed).items():
            print(f"{name:10} {wall * 1000:6.1f} ms, of processor time {processor * 1000:6.1f} ms (target: at most 50)")


if __name__ == "__main__":
    if sys.argv[1:] == ["--window"]:
        redraws()
    else:
        main(sys.argv[1:] or ["answer", "redraw"])
