"""CPU time and peak memory of a ranking and a single switch point, from a table to the finding and its first tab.

Run `python -m tests.benchmarks.ranks_and_changes` from the project's folder. Add `--memory` for that, which is slower.
"""

import sys
import time
import tracemalloc

import numpy as np

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table

SINGLE_SWITCH = {"assumptions": "textbook", "dispersion": "auto"}


def groups(kind, count, rng):
    names, sizes = [f"Shop {number}" for number in range(count)], rng.integers(1, 2000, count)
    if kind == "counts":
        columns = {"count": rng.poisson(sizes * rng.gamma(2, 0.01, count)), "exposure": sizes}
    else:
        rates = 0.05 if kind == "rates, all alike" else rng.beta(3, 57, count)
        columns = {"successes": rng.binomial(sizes, rates), "trials": sizes}
    return "ranking", {"group": names, **columns}, "counts" if kind == "counts" else "rate"


def months(kind, count, rng):
    """Ten dated rows for each group, so that every check runs."""
    rows = np.arange(count)
    columns = {"group": rows // 10, "date": (np.datetime64("2025-01-01") + 30 * (rows % 10)).astype(str)}
    if kind == "grouped measurements":
        return "ranking", {**columns, "value": rng.normal(20, 5, count).round(3)}, "measurement"
    trials = rng.integers(100, 500, count)
    return "ranking", {**columns, "successes": rng.binomial(trials, rng.beta(5, 95, count)), "trials": trials}, "rate"


def series(kind, count, rng):
    level = np.where(np.arange(count) < 0.6 * count, 20.0, 20.0 if "no change" in kind else 21.0)
    if kind == "measurements":
        return "changepoint", {"value": rng.normal(level, 5).round(3)}, "measurement"
    if kind == "noisy rates":
        trials = rng.integers(100, 500, count)
        return "changepoint", {"successes": rng.binomial(trials, rng.beta(level, 80)), "trials": trials}, "rate"
    return (
        "changepoint",
        {"value": rng.poisson(level * (rng.gamma(3, 1 / 3, count) if "noisy" in kind else 1))},
        "counts",
    )


def measure(make, kind, count, memory):
    analysis, columns, option = make(kind, count, np.random.default_rng(0))
    recipe = Recipe(
        analysis,
        table=Table.from_columns(columns),
        options={"kind": option, **(SINGLE_SWITCH if make is series else {})},
    )
    if memory:
        tracemalloc.start()
    start = time.thread_time()
    compute(recipe).views[0].build({})
    seconds, peak = time.thread_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6 if memory else seconds


def main():
    memory = "--memory" in sys.argv
    jobs = [(groups, kind, 10_000) for kind in ("rates", "rates, all alike", "counts")]
    jobs += [(months, kind, 100_000) for kind in ("grouped noisy rates", "grouped measurements")]
    kinds = ("counts", "noisy counts", "noisy counts, no change", "measurements", "noisy rates")
    for make, kind, count in jobs + [(series, kind, 100_000) for kind in kinds]:
        measure(make, kind, 50, False)  # imports
        small, large = (measure(make, kind, size, memory) for size in (count, 10 * count))
        name, unit = f"{count:,} {'groups' if make is groups else 'rows'} of {kind}", "MB" if memory else "s"
        print(f"{name:<42}{small:7.2f} {unit}, ten times the size {large:7.2f} {unit} ({large / small:.1f}×)")


if __name__ == "__main__":
    main()
