"""How rows vary within each of many groups, worked out for all the groups at once."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.beliefs.arrays import Array
from engine.estimators.design_effects import allowance, clustering, overdispersion_test
from engine.estimators.label_effects import Codes, paired_codes

_BORROWED = 6  # degrees of freedom that a group's own design effect borrows from the model for all
_FEWEST_IN_SERIES = 6
_MOST_MEMORY = 0.9
_MOST_TURNS = 60


class GroupCells(NamedTuple):
    """Totals of rows, each within one of the groups."""

    groups: Codes
    values: Array
    sizes: Array

    def merged(self, codes: Codes) -> tuple["GroupCells", Codes]:
        """One cell for each group and code, in order, and the code of each."""
        places, groups, codes = paired_codes(self.groups, codes)
        values, sizes = (np.bincount(places, each).astype(float) for each in (self.values, self.sizes))
        return GroupCells(groups, values, sizes).among(sizes > 0), codes[sizes > 0]

    def among(self, kept: np.ndarray) -> "GroupCells":
        return self if kept.all() else self.take(kept)

    def take(self, places: np.ndarray) -> "GroupCells":
        return GroupCells(self.groups[places], self.values[places], self.sizes[places])

    def sums(self, each: Array | None, count: int) -> Array:
        return np.bincount(self.groups, each, count).astype(float)

    def levels(self, count: int) -> Array:
        return ratios(self.sums(self.values, count), self.sums(self.sizes, count))

    def residuals(self, count: int) -> Array:
        return self.values - self.sizes * self.levels(count)[self.groups]


def ratios(above: Array, below: Array, otherwise: float = 0.0) -> Array:
    quotients: Array = np.divide(above, below, out=np.full(len(above), otherwise), where=below > 0)
    return quotients


class Variation(NamedTuple):
    """How many times as much the cells vary as by chance: overall, and in each group."""

    ratio: float
    p_value: float
    freedom: int
    own_ratios: Array
    design_effects: Array


def extra_variation(
    cells: GroupCells, variances: Array, kurtoses: Array, loads: Array, spent: float, baseline: float = 1.0
) -> Variation | None:
    """Given each cell's variance and excess kurtosis by chance. None if no group has two cells that could differ.

    A cell's variance is taken to be 1 + ρ × its load times that, with one ρ for all groups (Williams, 1982). A group
    whose own cells vary more gets more. `spent` degrees of freedom have been fitted, beside the groups' levels. The
    test is of whether the cells vary more than `baseline` times as much as by chance.
    """
    count = int(cells.groups.max()) + 1
    testable = (cells.sums(None, count)[cells.groups] > 1) & (variances > 0)
    tested = cells.among(testable)
    freedom = len(tested.groups) - int(np.count_nonzero(tested.sums(None, count)))
    if freedom < 1:
        return None
    chance = variances[testable] * max(1 - spent / freedom, 0.25)
    residuals = tested.residuals(count)
    ratio, p_value = overdispersion_test(residuals, baseline * chance, kurtoses[testable], tested.groups)
    shares = tested.sizes / tested.sums(tested.sizes, count)[tested.groups]
    excess = max(float(np.sum(residuals**2 / chance)) - freedom, 0.0)
    likeness = excess / max(float((1 - shares) @ loads[testable]), 1e-12)
    modelled = 1 + likeness * ratios(cells.sums(cells.sizes * loads, count), cells.sums(cells.sizes, count))
    own = ratios(tested.sums(residuals**2, count), tested.sums(chance * (1 - shares), count))
    own_freedom = ratios(np.ones(count), tested.sums(shares**2, count), 1.0) - 1
    blended = (_BORROWED * modelled + own_freedom * own) / (_BORROWED + own_freedom)
    effects = np.maximum(modelled, blended) * allowance(freedom + 4)  # or one or two rows would leave no answer at all
    return Variation(ratio * baseline, p_value, freedom, own, effects)


class Persistence(NamedTuple):
    p_value: float
    design_effects: Array


def persistence(cells: GroupCells, variances: Array) -> Persistence | None:
    """Of AR(1) noise with one coefficient for all groups. Each group's cells are together, and in order of time."""
    count = int(cells.groups.max()) + 1
    lengths = cells.sums(None, count)
    scores = ratios(cells.residuals(count), np.sqrt(variances)) * (lengths >= _FEWEST_IN_SERIES)[cells.groups]
    weights = cells.sums(scores**2, count)
    if not (total := float(weights.sum())):
        return None
    weights /= total
    neighbours = float((scores[1:] * scores[:-1]) @ (cells.groups[1:] == cells.groups[:-1])) / total
    inverse = ratios(np.ones(count), lengths)
    bias = float(weights @ inverse)
    p_value = float(special.ndtr(-(neighbours + bias) / math.sqrt(weights**2 @ (inverse * (1 - inverse) ** 3))))
    memory = min(max((neighbours + bias) / (1 - 4 * bias), 0.0), _MOST_MEMORY)  # Kendall (1954)
    inflation = (1 + memory) / (1 - memory) - 2 * memory * (1 - memory**lengths) * inverse / (1 - memory) ** 2
    # Noise that persists also hides part of its variance in the group's level.
    effects = ratios(inflation * (lengths - 1), np.where(lengths > 1, lengths - inflation, 0.0), 1.0)
    return Persistence(p_value, effects)


class DayEffects(NamedTuple):
    """A row's value holds its size × `scales[group]` × `effects[period]` that is due to its period."""

    p_value: float
    effects: Array
    scales: Array
    spent: float  # degrees of freedom


def day_effects(cells: GroupCells, periods: Codes, count: int, multiply: bool) -> DayEffects | None:
    """Random effects of periods, which add to each group's level or else multiply it. None if no period is shared."""
    residuals = cells.residuals(count)
    scales = cells.levels(count) if multiply else np.ones(count)
    weights = cells.sizes * scales[cells.groups]
    pairs = float(np.square(np.bincount(periods, weights)).sum() - weights @ weights)
    if pairs <= 1e-9 * float(weights @ weights) or not residuals.any():
        return None
    p_value = clustering(residuals, cells.sizes, periods).p_value
    squares = float(residuals @ residuals)
    variance = max(float(np.square(np.bincount(periods, residuals)).sum()) - squares, 1e-9 * squares) / pairs
    noise = max(squares - variance * float(weights @ weights), 1e-3 * squares) / float(weights.sum())
    worth = noise / variance  # of the belief that a period is an ordinary one

    totals, sizes = cells.sums(cells.values, count), cells.sums(cells.sizes, count)
    by_period = np.bincount(periods, cells.values)
    shares = np.bincount(periods, cells.sizes) / sizes.sum()
    effects = np.zeros(len(shares))
    levels = ratios(totals, sizes)
    for _ in range(_MOST_TURNS):
        expected = np.bincount(periods, cells.sizes * levels[cells.groups])
        information = expected if multiply else shares * sizes.sum()
        fresh = (by_period - expected) / (information + worth)
        fresh = (1 + fresh) / (1 + shares @ fresh) - 1 if multiply else fresh - shares @ fresh
        settled = np.abs(fresh - effects).max() < 1e-3 * math.sqrt(variance)
        effects = fresh
        due = cells.sums(cells.sizes * effects[periods], count)
        levels = ratios(totals, sizes + due) if multiply else ratios(totals - due, sizes)
        if settled:
            break
    spent = float(np.sum(information / (information + worth))) * (1 - 1 / len(effects))
    return DayEffects(p_value, effects, levels if multiply else scales, spent)


def moderated(squares: Array, freedoms: Array) -> tuple[Array, Array]:
    """Each group's variance, drawn towards the pooled one as far as they seem alike, and its freedom (Smyth, 2004)."""
    total = float(freedoms.sum())
    pooled = float(squares.sum()) / total
    own = ratios(squares / pooled, freedoms, 1.0)
    unlikeness = (float(freedoms @ (own - 1) ** 2) - 2 * (np.count_nonzero(freedoms) - 1)) / total
    borrowed = np.minimum(2 + 2 / max(unlikeness, 1e-9), np.maximum(total - freedoms, 1))
    return (squares + borrowed * pooled) / (freedoms + borrowed), np.minimum(freedoms + borrowed, total)


def medians(groups: Codes, values: Array, count: int) -> Array:
    """Of each group, which must have a value."""
    order = np.argsort(values)
    ordered = values[order[np.argsort(groups[order], kind="stable")]]
    lengths = np.bincount(groups, minlength=count)
    starts = np.cumsum(lengths) - lengths
    middles: Array = (ordered[starts + (lengths - 1) // 2] + ordered[starts + lengths // 2]) / 2
    return middles
