"""Coverage of the default intervals of Earlier studies: python -m tests.benchmarks.studies_coverage RUNS"""

import sys

import numpy as np
from scipy import special

from engine.analyses.studies.analysis import ANALYSIS
from engine.contract.recipe import Recipe
from engine.tables.table import Table

COUNTS = (2, 3, 5, 10, 30)
SETTINGS = [("estimate", 5.0, spread) for spread in (0, 1, 3, 30)]
SETTINGS += [("rate", -1.0, 0.5), ("rate", -5.0, 1.0), ("two_arms", -0.3, 0.3)]


def simulated(kind, effects, rng):
    count = len(effects)
    if kind == "estimate":
        errors = rng.lognormal(0, 0.5, count)
        return {"estimate": rng.normal(effects, errors), "se": errors}
    trials = rng.lognormal(5, 0.7, count).round()
    if kind == "rate":
        return {"successes": rng.binomial(trials.astype(int), special.expit(effects)), "trials": trials}
    base = np.exp(rng.uniform(np.log(0.02), np.log(0.5), count))
    treated, control = rng.binomial(trials.astype(int), [np.minimum(base * np.exp(effects), 1), base])
    return {"successes": treated, "trials": trials, "control_successes": control, "control_trials": trials}


def coverage(kind, mean, spread, count, runs):
    """Of the average, and of the true effect in a new study."""
    rng = np.random.default_rng(count)
    held = np.zeros(2)
    for _ in range(runs):
        table = Table.from_columns(simulated(kind, rng.normal(mean, spread, count), rng))
        effects = ANALYSIS.check(Recipe("studies", table=table, options={"kind": kind})).fit().effects
        low, high = effects.mean.eti(0.95)
        share = np.diff(special.ndtr((np.array(effects.new.eti(0.95)) - mean) / max(spread, 1e-12)))[0]
        held += low < mean < high, share
    return held / runs


if __name__ == "__main__":
    for setting in SETTINGS:
        runs = int(sys.argv[1]) // (1 if setting[0] == "estimate" else 2)
        found = [coverage(*setting, count, runs) for count in COUNTS]
        print(setting, *(f"{k}: {a:.0%} {b:.0%} |" for k, (a, b) in zip(COUNTS, found, strict=True)), flush=True)
