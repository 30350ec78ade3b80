"""Times the redraw after an edit of a five-group comparison against that of a rate: python tests/benchmarks/compare.py

Each edit changes one count, and is timed to the end of the paint that shows it. Each window has a process of its own.
"""

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.window import FRAMES, finish, our_window, time_frames

TABLES = {
    "rate": {"successes": [100], "trials": [2000]},
    "compare": {"group": list("ABCDE"), "successes": [100, 112, 96, 121, 105], "trials": [2000] * 5},
}


def redraw(analysis):
    from engine.contract.recipe import Recipe
    from engine.tables.table import Table

    recipe = Recipe(analysis, table=Table.from_columns(TABLES[analysis]), priors={"rate": "Beta(2, 30)"})
    window, start = our_window(recipe), time.process_time()

    def edit(frame):
        window.workspace.edit(replace(recipe, table=recipe.table.with_cell(0, "successes", 101 + frame % 40)))

    wall = time_frames(window.pane.page.figure_view, edit, lambda: window.results.settled)
    finish([wall, (time.process_time() - start) / FRAMES])


def main():
    times = {}
    for analysis in TABLES:
        printed = subprocess.run([sys.executable, __file__, analysis], capture_output=True, check=True).stdout
        times[analysis] = wall, processor = json.loads(printed)
        print(f"{analysis:8} {wall * 1000:6.1f} ms, of processor time {processor * 1000:6.1f} ms")
    wall, processor = (ours / theirs for ours, theirs in zip(times["compare"], times["rate"], strict=True))
    print(f"ratio    {wall:6.2f}, of processor time {processor:.2f} (target: at most 2)")


if __name__ == "__main__":
    redraw(sys.argv[1]) if sys.argv[1:] else main()
