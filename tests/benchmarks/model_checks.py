"""Times the checks of a regression on 10 predictors: python tests/benchmarks/model_checks.py [ROWS...]

For each it prints the CPU seconds and the longest step, which is how long the next edit can be kept waiting. Each size
has a process of its own, whose peak memory includes the run.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.checks.bridge import evidence
from engine.checks.leave_one_out import leave_one_out
from engine.checks.power_scaling import terms
from engine.checks.predictive import after_the_data, surprises
from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table


def regression(rows):
    generator = np.random.default_rng(0)
    predictors = {f"x{at}": generator.normal(size=rows) for at in range(10)}
    columns = predictors | {"y": sum(predictors.values()) + generator.normal(size=rows)}
    table = Table.from_columns({name: values.round(4).tolist() for name, values in columns.items()})
    return compute(Recipe("regression", table=table, columns={"outcome": "y", "predictors": list(predictors)}))


def measure(rows):
    finding = regression(rows)
    given = finding.sampled, finding.sampling
    checks = {
        "Fit to data": after_the_data(*given, "y"),
        "Surprising rows": surprises(*given, "y"),
        "Sensitivity": terms(*given),
        "Leave-one-out": leave_one_out(*given),
        "Evidence": evidence(*given),
    }
    for name, steps in checks.items():
        times = np.array([time.thread_time(), *(time.thread_time() for _ in steps), time.thread_time()])
        print(f"{rows:>7,} rows  {name:<16}{times[-1] - times[0]:6.2f} s, longest step {np.diff(times).max():.3f} s")
    print(f"{rows:>7,} rows  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        measure(int(sys.argv[1]))
    else:
        for size in sys.argv[1:] or ["10000", "100000"]:
            subprocess.run([sys.executable, __file__, size], check=True)
