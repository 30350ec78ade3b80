"""Time and memory of importing, typing and editing a large CSV file of five columns, and of opening a wide one.

Usage: python tests/benchmarks/tables.py [ROWS ...]. Each step runs in a new process, and times are CPU time.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BASELINE = "import csv, sys, time; t = time.process_time(); list(csv.reader(open(sys.argv[1], newline='')))"
BASELINE += "; print(time.process_time() - t)"
WIDE_COLUMNS = 2000
WIDE_ROWS = 1000
BASELINE_ROWS = 1_000_000  # its lists take about 450 MB for each million


def write_file(path, rows):
    import numpy as np

    chance = np.random.default_rng(1)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "day", "region", "bought", "amount"])
        for start in range(0, rows, 100_000):
            size = min(100_000, rows - start)
            days = (np.datetime64("2024-01-01") + chance.integers(0, 700, size)).astype(str)
            regions = chance.choice(["North", "South", "East", "West"], size)
            bought = chance.choice(["yes", "no"], size)
            amounts = chance.lognormal(4, 1, size).round(2)
            columns = (column.tolist() for column in (days, regions, bought, amounts))
            writer.writerows(zip(range(start, start + size), *columns, strict=True))


def steps(path):
    sys.path.insert(0, str(ROOT))
    from engine.tables import editing
    from engine.tables.reading import read_table

    seconds = {}

    def timed(name, step):
        start = time.process_time()
        result = step()
        seconds[name] = time.process_time() - start
        return result

    table = timed("import", lambda: read_table(path))
    timed("type yes/no", table.column("bought").yes_no)
    timed("type numbers", table.column("amount").numbers)
    timed("type dates", table.column("day").dates)
    ordered = timed("sort", lambda: editing.sort_rows(table, 4))
    timed("show 40 sorted rows", lambda: [ordered.column(c).cell(r) for c in range(5) for r in range(40)])
    timed("edit a cell", lambda: table.with_cell(table.rows // 2, "amount", "3").key)
    timed("insert a row", lambda: editing.insert_rows(table, table.rows // 2).key)
    timed("delete a row", lambda: table.without_rows([table.rows // 2]).key)
    print(json.dumps(seconds))


def wide(path):
    """From the file's name to a preview that has typed every column."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(ROOT))
    from functools import partial

    from PySide6.QtWidgets import QApplication, QWidget

    from engine.tables.reading import preview_file, read_table
    from gui.tables.preview import PreviewDialog

    def run_until(done):
        while not done():
            application.processEvents()
            time.sleep(0.005)
        return time.process_time() - start

    start = time.process_time()
    read_table(path)
    seconds = {"import": time.process_time() - start}
    application = QApplication([])
    window = QWidget()
    start = time.process_time()
    dialog = PreviewDialog(window, "Import", "Import")
    dialog.read(partial(preview_file, path))
    dialog.open()
    seconds["preview shown"] = run_until(lambda: dialog.table is not None)
    seconds["every column typed"] = run_until(lambda: not dialog.view.surveyor.busy)
    print(json.dumps(seconds))


def report_wide(folder):
    chance = random.Random(1)
    path = folder / "wide.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(f"sensor {place}" for place in range(WIDE_COLUMNS))
        writer.writerows([f"{chance.gauss(50, 20):.2f}" for _ in range(WIDE_COLUMNS)] for _ in range(WIDE_ROWS))
    print(f"{WIDE_COLUMNS:,} columns of {WIDE_ROWS:,} rows, {path.stat().st_size / 1e6:.0f} MB")
    for name, seconds in json.loads(measured(__file__, "wide", path)[0]).items():
        print(f"  {name:22}{1000 * seconds:9.1f} ms")


def measured(*arguments):
    """What a Python process printed, its CPU seconds, and its peak memory in MB."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def report(rows, folder):
    path, recipe = folder / "visits.csv", folder / "visits.toml"
    measured(__file__, "write", path, rows)
    recipe.write_text('analysis = "rate"\ndata = "visits.csv"\n[columns]\noutcome = "bought"\n')
    print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
    output, _, memory = measured(__file__, "steps", path)
    for name, seconds in json.loads(output).items():
        print(f"  {name:22}{1000 * seconds:9.1f} ms")
    print(f"  {'peak memory':22}{memory:9.0f} MB", flush=True)
    repeats = range(3 if rows <= BASELINE_ROWS else 1)
    _, seconds, memory = min((measured(ROOT / "main.py", "run", recipe, "--json") for _ in repeats), key=lambda m: m[1])
    print(f"  {'priorwise run':22}{1000 * seconds:9.1f} ms, {memory:.0f} MB")
    if rows <= BASELINE_ROWS:
        baseline = min(float(measured("-c", BASELINE, path)[0]) for _ in repeats)
        print(f"  {'list(csv.reader)':22}{1000 * baseline:9.1f} ms; run takes {seconds / baseline:.2f} times as long")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", path, rows]:
            write_file(Path(path), int(rows))
        case ["steps", path]:
            steps(path)
        case ["wide", path]:
            wide(Path(path))
        case sizes:
            with tempfile.TemporaryDirectory() as folder:
                for rows in sizes or [1_000_000]:
                    report(int(rows), Path(folder))
                report_wide(Path(folder))
