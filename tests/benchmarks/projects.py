"""Times saving, opening and autosaving a project: `python -m tests.benchmarks.projects [ROWS ...]`."""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.contract.recipe import Recipe
from engine.project.document import Document
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from engine.project.recovery import Recovery, Work
from engine.tables.reading import read_table


def table_of(rows, folder):
    random = np.random.default_rng(1)
    with (folder / "table.csv").open("w") as file:
        file.write("visit,shop,outcome,spent,minutes\n")
        for start in range(0, rows, 100_000):
            draws = enumerate(random.integers(0, 10_000, (min(100_000, rows - start), 3)).tolist(), start)
            file.writelines(f"{row},shop {a % 40},{a % 2},{b / 100},{c}\n" for row, (a, b, c) in draws)
    return read_table(folder / "table.csv")


def timed(name, job):
    wall, cpu = time.perf_counter(), time.process_time()
    job()
    print(f"  {name:<34}{time.perf_counter() - wall:7.3f} s ({time.process_time() - cpu:.3f} s of CPU)")


def measure(rows, folder):
    recipe, path, recovery = Recipe("rate", "Visits", table_of(rows, folder)), folder / "a.priorwise", Recovery()

    def autosave(recipe):
        recovery.write(Work(Project(Document().with_recipe(recipe))))

    print(f"{rows:,} rows by 5 columns")
    timed("save", lambda: write_project(Project(Document().with_recipe(recipe)), path))
    timed(f"open ({path.stat().st_size / 1e6:.0f} MB)", lambda: read_project(path))
    autosave(recipe)
    timed("autosave after an edit of notes", lambda: autosave(replace(recipe, notes="edited")))
    timed("autosave after an edit of a cell", lambda: autosave(replace(recipe, data=recipe.data.with_cell(0, 1, "x"))))
    recovery.discard()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["PRIORWISE_HOME"] = home
        for rows in map(int, sys.argv[1:] or [100_000, 1_000_000]):
            measure(rows, Path(home))
