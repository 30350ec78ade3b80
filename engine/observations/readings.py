"""Reads measurements from a table: single values, or the mean, sd and number of each batch."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from engine.beliefs.families import LogFlat
from engine.contract.roles import Roles
from engine.errors import blaming
from engine.exact.likelihoods import NormalLikelihood, NormalStatistics
from engine.exact.measurement import MeanLikelihood, Spread
from engine.exact.shapes.families import BELL
from engine.exact.shapes.likelihood import ShapedLikelihood, shaped
from engine.figures.marks import Values
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache

SUMMARY_ROLES = ("mean", "sd", "n")
_LARGEST = 1e100


def data_and_spread(observed: Observed) -> tuple[NormalStatistics, Spread]:
    """The rows as their remedies leave them, and what is known beforehand of their sd."""
    likelihood = observed.likelihood
    assert isinstance(likelihood, NormalLikelihood | MeanLikelihood | ShapedLikelihood)
    return likelihood.data, likelihood.sd if isinstance(likelihood, NormalLikelihood) else likelihood.spread


def reduce_readings(values: Values, sizes: Values, squares: Values | None = None, **_: Values) -> MeanLikelihood:
    """Under the default prior on the sd. With `squares`, each value is the total of a batch."""
    if squares is None:
        return MeanLikelihood(NormalStatistics.of(values), LogFlat())
    return MeanLikelihood(NormalStatistics.of_batches(values / sizes, sizes, squares), LogFlat())


def reduce_rounded(values: Values, sizes: Values) -> MeanLikelihood:
    """Readings that are all the same are taken to be rounded to their last digit, of at least two."""
    data = NormalStatistics.of(values)
    if len(values) > 1 and not np.ptp(values):
        digits, exponent = f"{abs(values[0]):.9e}".split("e")
        decimals = max(len(digits.rstrip("0")) - len("0."), 1)
        sd = 10.0 ** (int(exponent) - decimals) / math.sqrt(12)
        data = replace(data, squares=(data.count - 1) * sd**2)
    return MeanLikelihood(data, LogFlat())


@row_cache(maxsize=4)
def read_values(roles: Roles) -> Observed:
    values = roles.numbers("value")
    rows = roles.rows(values)
    return Observed(reduce_readings, roles, rows, values[rows.used], np.broadcast_to(1.0, rows.used.shape))


@row_cache(maxsize=4)
def read_censored(roles: Roles) -> Observed:
    """As `read_values`, but a cell such as `<10` is a value known only to lie below 10."""
    with blaming("columns.value"):
        values, below = roles.column("value").censored_numbers()
    rows = roles.rows(values) if below.any() else None
    if rows is None:
        return read_values(roles)
    roles.refuse(
        "value", rows, np.abs(values[rows.used]) > _LARGEST, "That is too large to work with. Use larger units."
    )
    observed = Observed(reduce_readings, roles, rows, values[rows.used], np.broadcast_to(1.0, rows.used.shape))
    return replace(observed, widen=partial(shaped, (BELL,)), extras={"below": below[rows.used].astype(float)})


@row_cache(maxsize=4)
def summarises(roles: Roles) -> bool:
    """Single values come first. Only among rows entered by hand can a row with no value be a summary."""
    if not roles.has("value"):
        return "value" not in roles.names and any(roles.has(role) for role in SUMMARY_ROLES[:2])
    by_hand = roles.table.source is None and not roles.names
    return by_hand and all(map(roles.has, SUMMARY_ROLES)) and bool(np.isnan(roles.numbers("value")).any())


@row_cache(maxsize=4)
def read_summaries(roles: Roles) -> Observed:
    means, sds, counts = (roles.numbers(role) for role in SUMMARY_ROLES)
    if roles.has("value"):
        single = ~np.isnan(roles.numbers("value"))
        means = np.where(single, roles.numbers("value"), means)
        counts = np.where(single, 1.0, counts)
    sds = np.where(counts == 1, 0.0, sds)  # one value has none
    rows = roles.rows(means, sds, counts)
    means, sds, counts = (each[rows.used] for each in (means, sds, counts))
    impossible = (counts < 1) | (counts % 1 > 0) | (counts > 1e15)
    roles.refuse("n", rows, impossible, "The number of values is a whole number, 1 or more. Correct it.")
    roles.refuse("sd", rows, sds < 0, "An sd is 0 or more. Correct it.")
    return Observed(reduce_readings, roles, rows, means * counts, counts, extras={"squares": (counts - 1) * sds**2})
