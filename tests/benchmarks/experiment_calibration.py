"""How often an experiment's read-out is wrong: python tests/benchmarks/experiment_calibration.py [RUNS]

In each simulated case no arm differs, unless a lift is named. It prints how often anything was claimed that is not so,
and how often the 95% intervals missed the true difference and lift. Looks count a wrong claim on any day.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table


def skewed(sigma, buyers=1.0):
    return lambda rng, size: (rng.random(size) < buyers) * rng.lognormal(3, sigma, size), buyers * np.exp(
        3 + sigma**2 / 2
    )


def yes_no(rate):
    return lambda rng, size: rng.random(size) < rate, rate


# The sizes of the arms, what draws their values with its mean, and the true lift of the last arm.
CASES = {
    "5 measurements an arm": ([5, 5], (lambda rng, size: rng.normal(100, 15, size), 100), 0),
    "20 yes or no an arm": ([20, 20], yes_no(0.3), 0),
    "3 events an arm": ([1500, 1500], yes_no(0.002), 0),
    "rare events, split 90/10": ([4500, 500], yes_no(0.004), 0),
    "long tail, 30 an arm": ([30, 30], skewed(1.5), 0),
    "5% buy, long tail": ([2000, 2000], skewed(1.5, 0.05), 0),
    "the same, lift 50%": ([2000, 2000], skewed(1.5, 0.05), 0.5),
    "very long tail, split 90/10": ([2700, 300], skewed(2, 0.3), 0),
    "power-law tail": ([1000, 1000], (lambda rng, size: 1 + rng.pareto(1.8, size), 1.8 / 0.8), 0),
    "12 arms": ([200] * 12, yes_no(0.2), 0),
}


def recipe_of(columns, roles, metrics, **options):
    return Recipe(
        "experiment", data=Table.from_columns(columns), columns=roles, options={"metrics": metrics, **options}
    )


def one_run(rng, sizes, source, lift):
    draw, mean = source
    arms = np.repeat(np.arange(len(sizes)), sizes)
    values = draw(rng, len(arms)) * np.where(arms == arms[-1], 1.0 + lift, 1.0)
    columns = {"group": np.char.add("arm", arms.astype(str)), "y": values, "kind": rng.choice(list("abcd"), len(arms))}
    columns["before"] = rng.lognormal(0, 1.5, len(arms))
    roles = {"segments": ["kind"], "adjust_for": ["before"]}
    found = compute(recipe_of(columns, roles, [{"column": "y", "role": "primary"}], split=sizes))
    wrong = [claim for claim in found.claims if not lift or claim.kind in ("harm", "varies")]
    ranges = [found.posterior.named[f"{name}[y,arm{arms[-1]}]"].belief.eti(0.95) for name in ("difference", "lift")]
    return bool(wrong), *(
        not low <= truth <= high for (low, high), truth in zip(ranges, (lift * mean, lift), strict=True)
    )


def daily_looks(rng, days=14, daily=200):
    """Three arms, three metrics and a segment, read out at the end of every day."""
    size = days * daily
    bought = rng.random(size) < 0.15
    columns = {"group": rng.choice(["control", "b", "c"], size), "platform": rng.choice(list("xyz"), size)}
    columns |= {"bought": bought * 1, "revenue": bought * rng.lognormal(3, 1, size), "crashed": rng.random(size) < 0.05}
    metrics = [
        {"column": "bought", "role": "primary"},
        {"column": "revenue"},
        {"column": "crashed", "role": "guardrail"},
    ]
    recipe = recipe_of(columns, {"segments": ["platform"]}, metrics)
    looks = (replace(recipe, data=recipe.data.take(np.arange(day * daily))) for day in range(1, days + 1))
    kinds = {claim.kind for look in looks for claim in compute(look).claims}
    return bool(kinds), "ship" in kinds


def main(runs):
    rng = np.random.default_rng(0)
    for name, case in CASES.items():
        claims, differences, lifts = np.mean([one_run(rng, *case) for _ in range(runs)], axis=0)
        print(f"{name:30} wrong claim {claims:.1%}, difference missed {differences:.1%}, lift missed {lifts:.1%}")
    claims, ships = np.mean([daily_looks(rng) for _ in range(runs // 2)], axis=0)
    print(f"{'14 daily looks':30} wrong claim {claims:.1%}, shipped {ships:.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
