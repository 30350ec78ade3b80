"""What checking costs Survival and Clusters, on data that fit the plain model and on data that need a remedy.

Run `python -m tests.benchmarks.survival_and_clusters` from the project's folder. Times are medians of processor time,
in all threads, from a recipe with new data to a reliable finding with its first tab built.
"""

import math
import statistics
import time

import numpy as np

from engine.analyses.clusters.checks import lumps_of
from engine.analyses.survival.checks import chosen_structure
from engine.analyses.survival.reading import read_lives
from engine.contract.assumptions import Policy
from engine.contract.roles import Roles
from engine.mcmc.compiling import load_kernels
from tests.benchmarks.guided_models import seconds
from tests.engine.analyses.guided import recipe
from tests.engine.analyses.test_survival_checked import bathtub, crossing, driven, subscriptions, survival

ROWS = 300
RUNS = 7
WORKLOADS = {
    "Weibull lives": lambda random: survival(10 * random.weibull(1.5, ROWS), 20),
    "Weibull lives, 2 predictors": lambda random: driven(random, lambda x: 0.5 * x, ROWS),
    "two dates": lambda random: subscriptions(random, ROWS),
    "early failures and wear": lambda random: survival(bathtub(random, ROWS), 150),
    "a long tail": lambda random: survival(random.lognormal(3, 1, ROWS)),
    "crossing curves": lambda random: crossing(random, 200),
    "one bell": lambda random: recipe("clusters", {"value": random.normal(50, 5, ROWS)}),
    "three bells": lambda random: recipe("clusters", {"value": random.normal(20 * random.integers(3, size=ROWS), 3)}),
    "one skewed lump": lambda random: recipe("clusters", {"value": random.lognormal(3, 0.6, ROWS)}),
}


def checking(given):
    """The checks are kept for the run that follows, which therefore times all the rest."""
    lives = read_lives(given) if given.analysis == "survival" else Roles.of(given).numbers("value")
    start = time.process_time()
    if given.analysis == "survival":
        chosen_structure(lives, Policy())
    else:
        lumps_of(Roles.of(given), None, Policy())
    return time.process_time() - start


def main():
    load_kernels()
    for name, make in WORKLOADS.items():
        recipes = [make(np.random.default_rng(seed)) for seed in range(RUNS + 1)]
        times = [(checking(given), seconds(given)[1]) for given in recipes][1:]
        checks, rest = (statistics.median(each) for each in zip(*times, strict=True))
        typical, slowest = 1000 * (checks + rest), 1000 * max(map(math.fsum, times))
        print(f"{name:28} {typical:5.0f} ms (at most {slowest:4.0f}); checks add {checks / rest:.0%}")


if __name__ == "__main__":
    main()
