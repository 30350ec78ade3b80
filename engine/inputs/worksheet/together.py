"""Guesses that move together: a Gaussian copula with the correlations that were stated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from engine.beliefs.arrays import Array
from engine.beliefs.families import Normal
from engine.beliefs.stratified import evened_out, stratified_scores
from engine.contract.cards import Input
from engine.contract.linked import ALIGNED_DRAWS
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.contract.settings import Setting, as_number
from engine.errors import InputError
from engine.inputs.worksheet import editing
from engine.inputs.worksheet.guesses import read_amount

MOST_PAIRS = 50
STRENGTHS: Mapping[Any, str] = {  # by their correlation
    0.9: "closely together",
    0.6: "together",
    0.3: "loosely together",
    -0.3: "loosely in opposite ways",
    -0.6: "in opposite ways",
    -0.9: "closely in opposite ways",
}
_USUAL = 0.6
_STRONGEST = 0.99999  # a correlation of 1 has no Cholesky factor
_SWEEPS = 200
_CLOSE = 0.005


class Pair(NamedTuple):
    first: str
    second: str
    correlation: float


@dataclass(frozen=True)
class _Together(Setting):
    def listed(self, recipe: Recipe) -> list[list[Any]]:
        """Those that have the right form, as they were typed."""
        stored = recipe.options.get(self.key)
        return (
            [list(each) for each in stored[:MOST_PAIRS] if _is_pair(each)] if isinstance(stored, list | tuple) else []
        )

    def read(self, recipe: Recipe) -> tuple[Pair, ...]:
        stored = recipe.options.get(self.key, [])
        if not isinstance(stored, list | tuple) or not all(map(_is_pair, stored)):
            raise InputError('Write together like [["price", "sales", -0.6]].', field=self.field)
        if len(stored) > MOST_PAIRS:
            raise InputError(f"At most {MOST_PAIRS} pairs can move together. Remove some.", field=self.field)
        pairs = tuple(Pair(str(a), str(b), as_number(r, "The correlation", self.field)) for a, b, r in stored)
        for first, second, correlation in pairs:
            if first == second:
                raise InputError(f'"{first}" is paired with itself. Choose two different guesses.', field=self.field)
            if abs(correlation) > 1:
                raise InputError(f"A correlation cannot be {correlation:g}. Enter one from -1 to 1.", field=self.field)
        return pairs


TOGETHER = _Together(editing.TOGETHER, "Move together")


def _is_pair(stored: Any) -> bool:
    return isinstance(stored, list | tuple) and len(stored) == 3


@dataclass(frozen=True)
class TogetherInput(Input):
    """`names` are the rows that are not formulas. Pairs are addressed by their place."""

    kind = "together"
    names: Sequence[str]

    def guesses(self, recipe: Recipe) -> list[str]:
        return [name for name in self.names if _may_be_guess(recipe.inputs.get(name, ""))]

    def added(self, recipe: Recipe) -> Recipe:
        pairs = TOGETHER.listed(recipe)
        taken = [{str(first), str(second)} for first, second, _ in pairs]
        free = next((both for both in combinations(self.guesses(recipe), 2) if set(both) not in taken), None)
        return TOGETHER.write(recipe, [*pairs, [*free, _USUAL]]) if free and len(pairs) < MOST_PAIRS else recipe

    def removed(self, recipe: Recipe, place: int) -> Recipe:
        return TOGETHER.write(recipe, [pair for at, pair in enumerate(TOGETHER.listed(recipe)) if at != place] or None)

    def with_part(self, recipe: Recipe, place: int, part: int, value: Any) -> Recipe:
        pairs = TOGETHER.listed(recipe)
        pairs[place][part] = value
        return TOGETHER.write(recipe, pairs)


def _may_be_guess(stored: Any) -> bool:
    if isinstance(stored, Mapping):
        return Link.of(stored) is None
    return isinstance(stored, str) and _is_more_than_a_number(stored)


@lru_cache(maxsize=2 * editing.MOST_ROWS)
def _is_more_than_a_number(text: str) -> bool:
    try:
        read_amount(text)
    except InputError:
        return bool(text.strip())
    return False


def completed(names: Sequence[str], pairs: Sequence[Pair]) -> Array:
    """The correlation matrix of greatest entropy that has those stated, by iterative proportional scaling.

    So if a moves with b, and b with c, then a moves with c as far as that implies, and no further.
    """
    matrix = np.eye(len(names))
    stated = [([names.index(a), names.index(b)], np.clip(r, -_STRONGEST, _STRONGEST)) for a, b, r in pairs]
    for _ in range(_SWEEPS):
        for both, correlation in stated:
            now = matrix[np.ix_(both, both)]
            slopes = matrix[:, both] @ np.linalg.pinv(now)
            matrix += slopes @ (np.array([[1, correlation], [correlation, 1]]) - now) @ slopes.T
        misses = [matrix[a, b] - correlation for (a, b), correlation in stated]
        if np.abs([*misses, *(matrix.diagonal() - 1)]).max() < _CLOSE:
            return matrix
    raise InputError("These pairs contradict each other. Loosen one, or remove it.", field=TOGETHER.field)


@lru_cache(maxsize=4)
def paired_scores(analysis: str, pairs: tuple[Pair, ...]) -> Mapping[str, Array]:
    """The normal scores of each guess in a pair. The first keeps those that it would have alone."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair[:2]))
    factor = np.linalg.cholesky(completed(names, pairs) + 1e-9 * np.eye(len(names)))
    scores = factor @ np.array([stratified_scores(ALIGNED_DRAWS, analysis, name) for name in names])
    return {name: evened_out(Normal(0, 1), each) for name, each in zip(names, scores, strict=True)}
