"""Survival with several rows for each customer. Lives are exponential with a mean of 10, so the median is 6.93."""

import numpy as np
import pytest

from engine.running.batch import compute
from engine.running.catalogue import analysis_named
from tests.engine.analyses.guided import recipe, warned

pytestmark = pytest.mark.usefixtures("kernels")
MEDIAN = 10 * np.log(2)


def by_customer(customers, times, events, **options):
    table = {"customer_id": [f"c{each}" for each in customers], "time": times, "event": events}
    return recipe("survival", table, **options)


def repeats(given):
    problem = analysis_named("survival").check(given)
    return next((check for check in problem.checks if check.departure.key == "clusters"), None)


def test_a_life_that_is_repeated_on_every_invoice_counts_once():
    lives = np.random.default_rng(0).exponential(10, 80).round(2)
    times, events = np.minimum(lives, 20), lives <= 20
    once = compute(by_customer(range(80), times, events))
    found = compute(by_customer(np.repeat(range(80), 5), np.repeat(times, 5), np.repeat(events, 5)))
    ends = [each.posterior.named["median_time"].belief.eti(0.95) for each in (found, once)]
    assert ends[0] == pytest.approx(ends[1], rel=0.03) and found.rows_used == 80


def test_a_row_for_each_month_does_not_lengthen_lives():
    lives = np.random.default_rng(1).exponential(10, 200)
    rows = [
        (customer, min(month, life), month >= life)
        for customer, life in enumerate(lives)
        for month in range(1, min(int(life) + 2, 25))
    ]
    given = by_customer(*map(np.array, zip(*rows, strict=True)))
    low, high = compute(given).posterior.named["median_time"].belief.eti(0.95)
    assert low < MEDIAN < high < 9
    assert not repeats(by_customer(*map(np.array, zip(*rows, strict=True)), allow={"clusters": False})).allowed


def spells(seed, customers, each, spread):
    random = np.random.default_rng(seed)
    lives = random.exponential(10, customers * each) * np.repeat(random.lognormal(0, spread, customers), each)
    return by_customer(np.repeat(range(customers), each), np.minimum(lives, 30), lives <= 30)


def test_separate_lives_are_all_kept_unless_they_are_alike():
    assert sum(repeats(spells(seed, 60, 3, 0)).allowed for seed in range(20)) <= 2
    assert "only the first of each counts: 60 of the 180 rows" in repeats(spells(0, 60, 3, 1.2)).says


def test_many_alike_lives_for_each_unit_are_kept_with_a_warning():
    found = compute(spells(0, 12, 20, 1))
    assert found.rows_used == 240 and "times as wide" in warned(found)
