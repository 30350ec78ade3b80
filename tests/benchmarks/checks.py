"""What checking a million rows adds, once: python -m tests.benchmarks.checks

Each is the least processor time of three fresh starts, with the reading of the columns that only the checks need.
"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from engine.bases.one_parameter.dated import OVER_TIME
from engine.contract.recipe import Recipe
from engine.observations.binomial import BINOMIAL
from engine.observations.normal import NORMAL
from engine.observations.poisson import POISSON
from engine.observations.waits import WAITS
from engine.tables.row_caches import superseded
from engine.tables.table import Table

ROWS = 1_000_000


def columns(rng):
    user = rng.integers(ROWS // 5, size=ROWS)
    seconds = np.sort(rng.integers(60 * 86_400, size=ROWS))
    return {
        "user": [f"u{each}" for each in user],
        "date": np.char.replace((np.datetime64("2026-01-01T00:00:00") + seconds).astype(str), "T", " ").tolist(),
        "outcome": rng.binomial(1, rng.beta(1, 4, ROWS)[user]),
        "count": rng.poisson(rng.gamma(3, 2, ROWS)),
        "value": rng.lognormal(3, 0.8, ROWS).round(2),
        "time": (100 * rng.weibull(1.5, ROWS)).round(1) + 0.1,
    }


def seconds(kind, table, roles):
    table.changed(contents=())  # which makes it forget all that was read from it
    superseded(table.rows)
    recipe = Recipe("", data=table, columns=roles)
    observed = kind.observe(recipe)
    assert not observed.plain.empty
    start = time.process_time()
    kind.checked(recipe, [observed], () if kind is WAITS else OVER_TIME)
    return time.process_time() - start


if __name__ == "__main__":
    threadpool_limits(1)  # as in the app
    table = Table.from_columns(columns(np.random.default_rng(0)))
    for name, kind in {"rate": BINOMIAL, "counts": POISSON, "measurement": NORMAL, "waiting": WAITS}.items():
        times = []
        for roles in ({"unit": "", "date": ""}, {"unit": ""}, {"date": ""}, {}):
            times.append(min(seconds(kind, table, roles) for _ in range(3)))
        print(
            "{:12} alone {:.2f} s, with time stamps {:.2f} s, with ids {:.2f} s, with both {:.2f} s".format(
                name, *times
            )
        )
