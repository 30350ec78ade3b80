"""Simulated raw exports of a checkout experiment. `python -m tests.experiments` writes the example's afresh."""

import csv
from pathlib import Path

import numpy as np
from scipy import special

ARMS = np.array(["Current", "One click", "New checkout"])
PLATFORMS = np.array(["Android", "iOS", "Web"])
FIRST_DAY = np.datetime64("2026-11-02")


def checkout_export(seed, users=3000, gain=0.6, android_crashes=6.0, days=21):
    """A row for each visit. One click adds `gain` to the log odds of buying, and multiplies crashes on Android."""
    rng = np.random.default_rng(seed)
    user = np.repeat(np.arange(users), rng.geometric(0.55, users))
    arm, platform, country = (rng.integers(kinds, size=users)[user] for kinds in (3, 3, 4))
    keenness = rng.normal(size=users)
    earlier = np.exp(3 + 0.5 * keenness + rng.normal(0, 0.2, users)).round()[user]
    treated = arm == 1
    bought = rng.random(len(user)) < special.expit(-1.9 + 1.2 * keenness[user] + gain * treated)
    day = np.minimum(rng.integers(days, size=users)[user] + rng.integers(3, size=len(user)), days - 1)
    columns = {
        "user": np.char.add("u", (user + 1).astype(str)),
        "variant": ARMS[arm],
        "platform": PLATFORMS[platform],
        "country": np.array(["UK", "US", "DE", "BR"])[country],
        "earlier spend": earlier.astype(int),
        "day": (FIRST_DAY + day).astype(str),
        "purchased": bought.astype(int),
        "revenue": (bought * rng.lognormal(3.3, 0.5, len(user))).round().astype(int),
        "crashed": (rng.random(len(user)) < 0.025 * np.where(treated & (platform == 0), android_crashes, 1)) * 1,
        "load time": rng.lognormal(6.6, 0.4, len(user)).round(-1).astype(int),
    }
    order = np.argsort(day + rng.random(len(day)))
    return {name: cells[order].tolist() for name, cells in columns.items()}


def write_export(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    return path


if __name__ == "__main__":
    write_export(Path(__file__).parents[1] / "resources/examples/one-click-checkout.csv", checkout_export(5))
