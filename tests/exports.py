"""Simulated tables like those that people export, in which several columns could play one role."""

import numpy as np

from engine.tables.table import Table


def _sessions(rows=600):
    random = np.random.default_rng(3)
    purchased = random.random(rows) < 0.2
    return {
        "user_id": [f"u{row}" for row in range(rows)],
        "variant": random.choice(["control", "one_click"], rows).tolist(),
        "country": random.choice(["US", "DE", "FR"], rows).tolist(),
        "earlier_spend": random.gamma(2, 10, rows).round(2),
        "started": [f"2026-11-{day:02}" for day in np.sort(random.integers(1, 21, rows))],
        "purchased": purchased.astype(int),
        "revenue": purchased * random.gamma(4, 10, rows).round(2),
        "crashed": (random.random(rows) < 0.05).astype(int),
        "load_ms": random.integers(300, 3000, rows),
    }


def _subscribers(rows=200):
    random = np.random.default_rng(4)
    tenure = random.integers(1, 72, rows)
    monthly = random.uniform(20, 110, rows).round(2)
    return {
        "churn": random.choice(["Yes", "No"], rows).tolist(),
        "partner": random.integers(0, 2, rows),
        "tenure": tenure,
        "contract": random.choice(["Monthly", "One year", "Two year"], rows).tolist(),
        "monthly_charges": monthly,
        "total_charges": (tenure * monthly).round(2),
    }


def _patients():
    random = np.random.default_rng(5)
    return {"time": random.integers(5, 900, 60), "status": [2, 2, 2, 1] * 15, "sex": [1, 2, 2] * 20}


SESSIONS = Table.from_columns(_sessions(), "sessions")
SUBSCRIBERS = Table.from_columns(_subscribers(), "subscribers")
PATIENTS = Table.from_columns(_patients(), "patients")
TALLIED = Table.from_columns(
    {
        "Size": ["Low", "High"] * 4,
        "Town": ["York", "York", "Bath", "Bath"] * 2,
        "Type": ["Flat"] * 4 + ["House"] * 4,
        "Freq": [21, 3, 14, 9, 30, 12, 5, 17],
    },
    "homes",
)
