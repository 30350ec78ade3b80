"""CPU time of the categories, hypotheses and joint analyses, from a recipe to its first tab.

Run `python -m tests.benchmarks.grids` from the project's folder.
"""

import statistics
import time
from dataclasses import replace
from functools import partial

import numpy as np

from engine.contract.recipe import Recipe
from engine.project.examples import example
from engine.running.batch import compute
from engine.tables.table import Table


def redraw(recipe):
    start = time.process_time()
    compute(recipe).views[0].build({})
    return time.process_time() - start


def main():
    labels = partial(np.random.default_rng(0).choice, list("abcdefghijklmnopqrstuvwxyz"), 1_000_000)
    table, letters = Table.from_columns({"x": labels(), "y": labels()}), example("letter-pairs")
    recipes = {name: example(name) for name in ("die", "football-match", "rare-disease", "letter-pairs")}
    recipes["categories, a million rows"] = Recipe("categories", data=table, columns={"category": "x"})
    recipes["joint, a million rows"] = Recipe("joint", data=table)
    rng = np.random.default_rng(0)
    days = (np.datetime64("2025-01-01") + rng.integers(200, size=table.rows)).astype(str)
    dated = table.with_column("user_id", rng.integers(200_000, size=table.rows)).with_column("date", days)
    numbers = Table.from_columns({role: rng.normal(size=table.rows).round(3) for role in "xy"})
    recipes["categories, with users and dates"] = Recipe("categories", data=dated, columns={"category": "x"})
    recipes["joint, with users and dates"] = Recipe("joint", data=dated)
    recipes["joint, a million numbers"] = Recipe("joint", data=numbers, options={"kind": "numbers"})
    recipes["a million letters"] = replace(letters, options={"text": (letters.options["text"] * 1000)[:1_000_000]})
    for name, recipe in recipes.items():
        first, later = redraw(recipe), statistics.median(redraw(recipe) for _ in range(5))
        print(f"{name:34} first {1000 * first:7.1f} ms, then {1000 * later:6.1f} ms")


if __name__ == "__main__":
    main()
