"""Simulated weekly sales of six regions. North and South get a campaign from the 31st week."""

import numpy as np

REGIONS = ["North", "South", "East", "West", "Coast", "Hills"]
START = "2025-08-04"
_SIZES = np.array([80, 60, 50, 35, 45, 25])[:, None] * 1000.0


def weeks(count):
    return (np.datetime64("2025-01-06") + 7 * np.arange(count)).astype(str).tolist()


def regional_sales(seed, lift=0.0, growth=0.006, shared=0.0, spill=0.0, count=40):
    """From the start, every region also rises by `shared`, and East by `spill`."""
    week = np.arange(count)
    sales = _SIZES * (1 + growth * week) * np.random.default_rng(seed).lognormal(0, 0.02, (len(REGIONS), count))
    sales[:, 30:] *= (1 + shared) * (1 + np.array([lift, lift, spill, 0, 0, 0])[:, None])
    return {"week": weeks(count) * len(REGIONS), "region": np.repeat(REGIONS, count), "sales": sales.ravel()}
