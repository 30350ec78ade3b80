"""CPU time of a forecast against statsforecast's AutoETS, and how it grows with the rows.

Run `python -m tests.benchmarks.series PYTHON`, where PYTHON is an interpreter that has statsforecast, or with no
argument for the growth. The two take turns on each simulated series. Ours runs from a table to the finding.
"""

import json
import subprocess
import sys
import time

import numpy as np

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table

PEER = """
import json, sys, time, warnings
import numpy as np
from statsforecast.models import AutoETS
warnings.simplefilter("ignore")
for line in sys.stdin:
    values, period, horizon = json.loads(line)
    start = time.process_time()
    AutoETS(season_length=period).forecast(np.array(values), horizon, level=[95])
    print(time.process_time() - start, flush=True)
"""
# rows, numpy's unit of time, units between rows, season, horizon
SHAPES = {
    "quarters": (60, "M", 3, 4, 8),
    "months": (120, "M", 1, 12, 18),
    "many months": (300, "M", 1, 12, 24),
    "days": (365, "D", 1, 7, 28),
    "many days": (1095, "D", 1, 7, 28),
}
REPEATS = 7


def simulated(rows, period, rng):
    """Growth, a season, a level that wanders, and one step."""
    row = np.arange(rows)
    level = (
        0.3 * row / rows + rng.normal(0, 0.1 / rows**0.5, rows).cumsum() - 0.2 * (row > rng.uniform(0.3, 0.9) * rows)
    )
    return (500 * np.exp(level + rng.normal(0, 0.15, period)[row % period] + rng.normal(0, 0.04, rows))).round(2)


def ours(values, unit, gap, horizon):
    times = (np.datetime64("1990-01", unit) + gap * np.arange(len(values))).astype("datetime64[m]").astype(str)
    table = Table.from_columns({"time": times, "value": values})
    start = time.process_time()
    compute(Recipe("tracking", table=table, options={"kind": "measurement", "horizon": horizon}))
    return time.process_time() - start


def against_peer(python, rng):
    with subprocess.Popen([python, "-c", PEER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def theirs(values, period, horizon):
            print(json.dumps([values.tolist(), period, horizon]), file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        theirs(simulated(60, 4, rng), 4, 8)  # imports
        means = []
        for name, (rows, unit, gap, period, horizon) in SHAPES.items():
            series = [simulated(rows, period, rng) for _ in range(REPEATS)]
            means.append(np.mean([(ours(y, unit, gap, horizon), theirs(y, period, horizon)) for y in series], axis=0))
            report(f"{rows:,} {name.split()[-1]}", *means[-1])
        report("All", *np.mean(means, axis=0))


def report(name, own, peer):
    print(f"{name:<14}{own:6.3f} s, AutoETS {peer:6.3f} s: {own / peer:.2f}× (target 0.5)")


def growth(rng):
    small, large = (
        np.mean([ours(simulated(rows, 24, rng), "h", 1, 48) for _ in range(repeats)])
        for rows, repeats in ((10_000, 3), (100_000, 1))
    )
    print(f"10,000 hours {small:.2f} s, 100,000 hours {large:.2f} s: {large / small:.1f}× (target 12)")


def main():
    rng = np.random.default_rng(0)
    ours(simulated(60, 4, rng), "M", 3, 8)  # imports
    if sys.argv[1:]:
        against_peer(sys.argv[1], rng)
    else:
        growth(rng)


if __name__ == "__main__":
    main()
