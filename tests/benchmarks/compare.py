"""Times comparisons: python tests/benchmarks/compare.py [CASE ...]

Each edit moves the prior, or in "rate" and "compare" changes one count, and is timed to the end of the paint that shows
it. Each window has a process of its own. "checking" times the checks of a million rows, with no window.
"""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.window import FRAMES, finish, our_window, time_frames

RANDOM = np.random.default_rng(0)
DAYS = (np.datetime64("2025-01-06") + np.arange(28)).astype(str).tolist()
DAILY_RATES = 0.05 * np.exp(RANDOM.normal(0, 0.25, 28))
EDITED = {
    "rate": {"successes": [100], "trials": [2000]},
    "compare": {"group": list("ABCDE"), "successes": [100, 112, 96, 121, 105], "trials": [2000] * 5},
}
DRAGGED = {
    "plain": {"group": ["A", "B"], "successes": [100, 121], "trials": [2000] * 2},
    "days": {
        "date": DAYS * 3,
        "group": np.repeat(list("ABC"), 28),
        "successes": RANDOM.binomial(5000, np.tile(DAILY_RATES, 3)),
        "trials": [5000] * 84,
    },
    "pairs": {
        "person": [f"p{number}" for number in range(500)] * 2,
        "group": np.repeat(["A", "B"], 500),
        "outcome": (RANDOM.random(1000) < np.tile(RANDOM.beta(0.2, 3, 500), 2)).astype(int),
    },
    "overdispersed": {
        "group": np.repeat(["A", "B"], 28),
        "successes": RANDOM.binomial(5000, np.tile(DAILY_RATES, 2)),
        "trials": [5000] * 56,
    },
    "rare": {"group": ["A", "B", "C"], "successes": [500, 10, 0], "trials": [10_000, 1_000_000, 200]},
}


def redraw(case):
    from engine.contract.recipe import Recipe
    from engine.tables.table import Table

    table = Table.from_columns((EDITED | DRAGGED)[case])
    key = "rate[A]" if case == "rare" else "rate"
    recipe = Recipe("rate" if case == "rate" else "compare", priors={key: "Beta(2, 30)"})
    recipe = replace(recipe, table=table) if case in EDITED else replace(recipe, data=table)
    window = our_window(recipe)
    start = time.process_time()

    def edit(frame):
        if case in EDITED:
            window.workspace.edit(replace(recipe, table=table.with_cell(0, "successes", 101 + frame % 40)))
        else:
            window.workspace.edit(recipe.with_value("priors", key, f"Beta(2, {31 + frame / 10})"))

    wall = time_frames(window.pane.page.figure_view, edit, lambda: window.results.settled)
    finish([wall, (time.process_time() - start) / FRAMES])


def checking(rows=1_000_000):
    """Beyond what the same table costs with no unit and no date, once its columns have been read."""
    from engine.analyses.compare.analysis import ANALYSIS
    from engine.contract.recipe import Recipe
    from engine.tables.table import Table

    day = RANDOM.integers(28, size=rows)
    user = RANDOM.integers(rows // 4, size=rows)
    outcome = (RANDOM.random(rows) < DAILY_RATES[day]).astype(int)
    columns = {"user_id": user, "group": user % 2, "outcome": outcome, "date": np.array(DAYS)[day].tolist()}
    table = Table.from_columns(columns)
    seconds = []
    for roles in ({"group": "group"}, {"unit": "", "date": ""}, {}):  # the first reads the columns
        start = time.process_time()
        ANALYSIS.check(Recipe("compare", data=table, columns=roles))
        seconds.append(time.process_time() - start)
    print(f"checking a million rows adds {seconds[2] - seconds[1]:.2f} s of processor time (target: at most 0.3)")


def main(cases):
    for case in cases:
        if case == "checking":
            checking()
            continue
        printed = subprocess.run([sys.executable, __file__, "--window", case], capture_output=True, check=True).stdout
        wall, processor = json.loads(printed)
        print(f"{case:14} {wall * 1000:6.1f} ms, of processor time {processor * 1000:6.1f} ms (target: at most 50)")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--window"]:
        redraw(sys.argv[2])
    else:
        main(sys.argv[1:] or [*EDITED, *DRAGGED, "checking"])
