"""Regression against the same model written by hand, and on many rows.

Run `python -m tests.benchmarks.guided_models` from the project's folder, with `large` for the 100,000 rows, and `loo`
as well to include leave-one-out. Times run from a recipe to a reliable finding with its first tab built.
"""

import resource
import statistics
import sys
import threading
import time
from dataclasses import replace

import numpy as np
from scipy.special import expit

from engine.contract.recipe import Recipe
from engine.mcmc.compiling import load_kernels
from engine.mcmc.sampler import Sampler
from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from engine.running.steps import check_settings, fits
from engine.tables.table import Table

MULTILEVEL = """
intercept ~ Normal(1, 2)
slope ~ Normal(0, 5)
noise ~ HalfNormal(2)
spread ~ HalfNormal(2)
effect[county] ~ Normal(0, spread)
y ~ Normal(intercept + slope * floor + effect[county], noise)
"""
LOGISTIC = """
intercept ~ Normal(0, 2.5)
a ~ Normal(0, 6.5)
b ~ Normal(0, 2.3)
y ~ Bernoulli(invlogit(intercept + a * distance + b * arsenic))
"""


def pairs(random):
    """Simulated in the sizes of two textbook studies: 919 homes in 85 counties, and 3,020 wells."""
    county, floor = random.choice(85, 919, p=random.dirichlet(np.ones(85))), random.random(919) < 0.17
    y = 1.5 - 0.7 * floor + random.normal(0, 0.33, 85)[county] + random.normal(0, 0.75, 919)
    table = Table.from_columns({"y": y, "floor": floor * 1, "county": [f"c{each}" for each in county]})
    columns = {"outcome": "y", "predictors": ["floor"], "group": "county"}
    yield "multilevel", Recipe("regression", data=table, columns=columns), MULTILEVEL
    distance, arsenic = random.gamma(1.6, 0.3, 3020), 0.5 + random.exponential(1.1, 3020)
    y = random.random(3020) < expit(0.46 * arsenic - 0.9 * distance)
    table = Table.from_columns({"y": y * 1, "distance": distance, "arsenic": arsenic})
    columns = {"outcome": "y", "predictors": ["distance", "arsenic"]}
    yield "logistic", Recipe("regression", data=table, columns=columns, options={"family": "bernoulli"}), LOGISTIC


def seconds(recipe):
    """By the clock, and of processor time."""
    wall, cpu = time.perf_counter(), time.process_time()
    finding = compute(recipe)
    finding.views[0].build({})
    finding.named_values()
    assert finding.sampling.converged
    return time.perf_counter() - wall, time.process_time() - cpu


def against_custom():
    for name, guided, text in pairs(np.random.default_rng(0)):
        recipes = {"regression": guided, "custom": Recipe("custom", data=guided.data, options={"model": text})}
        times = {way: [] for way in recipes}
        for seed in range(16):
            for way, recipe in recipes.items():
                times[way].append(seconds(recipe.with_value("options", "seed", seed)))
        for way, taken in times.items():
            wall, cpu = (1000 * statistics.median(each) for each in zip(*taken[1:], strict=True))
            print(f"{name:11} as {way:11} {wall:6.0f} ms, CPU {cpu:6.0f} ms")


def wide_recipe(family, rows, options, predictors=10, seed=1):
    random = np.random.default_rng(seed)
    x = random.normal(size=(predictors, rows)).round(3)
    linear = np.linspace(-0.5, 0.5, predictors) @ x
    y = (
        (linear + random.normal(size=rows)).round(3)
        if family == "normal"
        else (random.random(rows) < expit(linear)) * 1
    )
    named = {f"x{place}": column for place, column in enumerate(x)}
    table, columns = Table.from_columns({"y": y, **named}), {"outcome": "y", "predictors": list(named)}
    return Recipe("regression", data=table, columns=columns, options={"family": family, **options})


def stopping(recipe):
    """Seconds to the first draws, and from Stop to the last snapshot."""
    start, analysis, sampler = time.perf_counter(), analysis_named(recipe.analysis), Sampler(check_settings(recipe))
    first = None
    for fit in fits(analysis, analysis.check(recipe), sampler):
        if first is None and fit.sampling.count:
            first = time.perf_counter()
            threading.Thread(target=sampler.stop).start()
    return first - start, time.perf_counter() - first


def many_rows(options):
    for family in ("normal", "bernoulli"):
        recipes = [wide_recipe(family, rows, options) for rows in (10_000, 100_000)]
        (_, few), (wall, many) = map(seconds, recipes)
        first, stop = stopping(replace(recipes[1], options={"family": family}))
        print(
            f"{family:10} CPU {few:.2f} s for 10,000 rows, {many:.2f} s for 100,000 ({many / few:.1f} times).", end=" "
        )
        print(f"{wall:.1f} s by the clock; first draws after {first:.2f} s; stops in {1000 * stop:.0f} ms")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Peak memory {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    load_kernels()
    if "large" in sys.argv:
        many_rows({"loo": True} if "loo" in sys.argv else {})
    else:
        against_custom()
