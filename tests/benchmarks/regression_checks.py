"""What choosing a regression's model costs.

Run `python -m tests.benchmarks.regression_checks` from the project's folder. On data that fit the plain model, it
sets the time of the checks against all the rest of a run, from a recipe to a reliable finding with its first tab built.
It then times that whole run on data with each departure. Times are of the processor, and medians of five data sets.
"""

import statistics
import time
from unittest.mock import patch

import numpy as np

from engine.bases.glm.departures import checking
from engine.mcmc.compiling import load_kernels
from tests.benchmarks.guided_models import seconds, wide_recipe
from tests.engine.analyses.test_regression_checks import CASES

PLAIN = [("normal", 80, 1), ("normal", 100, 10), ("normal", 3000, 10), ("normal", 100_000, 10), ("bernoulli", 3000, 2)]


def share_of_checks(recipe):
    checked, taken = checking._checked, []

    def timed(*given):
        start = time.process_time()
        found = checked(*given)
        taken.append(time.process_time() - start)
        return found

    with patch.object(checking, "_checked", timed):
        whole = seconds(recipe)[1]
    return taken[0] / (whole - taken[0]), whole


if __name__ == "__main__":
    load_kernels()
    seconds(wide_recipe("normal", 50, {}))
    for family, rows, predictors in PLAIN:
        runs = [share_of_checks(wide_recipe(family, rows, {}, predictors, seed)) for seed in range(5)]
        share, whole = map(statistics.median, zip(*runs, strict=True))
        print(f"{family:10}{rows:8,} rows, {predictors:2} predictors: checks add {share:4.0%} to make {whole:.2f} s")
    for case in CASES:
        times = [seconds(case(np.random.default_rng(seed))[0])[1] for seed in range(5)]
        print(f"{case.__name__:26}{statistics.median(times):5.2f} s, at most {max(times):.2f} s")
