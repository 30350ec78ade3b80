"""The chances of one node, as a table or as a strength for each cause (noisy-OR): as typed, and as numbers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from engine.analyses.network.graph import MOST_CHANCES, NetworkNode, NodeError, row_count, states_in_row
from engine.beliefs.arrays import Array
from engine.contract.links import Link
from engine.contract.settings import as_number
from engine.errors import InputError, suggestion
from engine.wording.chances import quoted
from engine.wording.names import named
from engine.wording.nouns import ROW, capitalised, listed
from engine.wording.numbers import PERCENT

BLANK = ""  # a cell that takes what the rest of its row leaves. A row of them is learned.
UNTOUCHED = [0.5, BLANK]  # the row of a new node
ROUNDING = 0.002  # by which a row may miss 100%, as three times 33.3% does

Rows = list[list[Any]]
LinkValues = Mapping[Link, float | str]  # the chance that each link gives, or else why it gives none


class Strengths(NamedTuple):
    """For each parent, the chance that each of its states alone brings the effect about. `leak` is that with none."""

    causes: Sequence[Array]
    leak: float

    def table(self, off: int) -> Array:
        """For an effect of two states, of which `off` is the one in which it does not happen."""
        spared = reduce(np.multiply.outer, [1 - each for each in self.causes], np.array(1 - self.leak))
        return np.stack([1 - spared, spared] if off else [spared, 1 - spared], axis=-1)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def typed_rows(node: NetworkNode) -> Rows:
    """A node with no parents may give its one row without the outer brackets."""
    stated = node.stated.get("chances", [])
    if not isinstance(stated, list | tuple):
        return [[stated]]
    if stated and not any(isinstance(row, list | tuple) for row in stated):
        return [list(stated)]
    return [list(row) if isinstance(row, list | tuple) else [row] for row in stated]


def typed_strengths(node: NetworkNode, parent: NetworkNode) -> list[Any]:
    """One for each state in which the parent is on. A single number stands for all of them."""
    strengths = node.stated.get("strengths")
    stated = strengths.get(parent.name, BLANK) if isinstance(strengths, Mapping) else BLANK
    return list(stated) if isinstance(stated, list | tuple) else [stated] * len(parent.on)


def condition(parents: list[NetworkNode], row: int) -> str:
    """Such as "Rain is Yes and Day is Monday"."""
    pairs = zip(parents, states_in_row(parents, row), strict=True)
    return listed([f"{named(parent.name)} is {named(parent.states[state])}" for parent, state in pairs])


def subject(node: NetworkNode, parents: list[NetworkNode], row: int) -> str:
    return f"the chances of {quoted(node.name)}" + (f" when {condition(parents, row)}" if parents else "")


def check_size(node: NetworkNode, parents: list[NetworkNode]) -> None:
    if (cells := row_count(parents) * len(node.states)) > MOST_CHANCES:
        count = f"{cells:,}" if cells < 10**12 else "over a trillion"
        raise NodeError(
            f"{quoted(node.name)} would need a table of {count} chances, and the most is {MOST_CHANCES:,}. "
            "Give it fewer causes, or one strength for each cause.",
            node.name,
        )


def read_table(node: NetworkNode, parents: list[NetworkNode], links: LinkValues) -> Array:
    """A row for each combination of the parents' states. One that is left to be learned is NaN."""
    check_size(node, parents)
    shape = row_count(parents), len(node.states)
    if not (rows := typed_rows(node)):
        return np.full(shape, np.nan)
    if len(rows) != shape[0]:
        why = "one for each combination of its causes' states" if parents else "as it has no cause"
        needed = f"It needs {shape[0]:,}, {why}."
        raise NodeError(f"{quoted(node.name)} has {ROW.counted(len(rows))} of chances. {needed}", node.name)
    with suppress(ValueError, TypeError, OverflowError):  # most tables are all numbers, and right
        table: Array = np.array(rows)
        if table.shape == shape and table.dtype.kind in "fi" and table.min() >= 0 and table.max() <= 1:
            totals = table.sum(axis=1, keepdims=True)
            if np.abs(totals - 1).max() <= ROUNDING:
                return table / totals
    numbers = []
    for place, row in enumerate(rows):
        try:
            numbers.append(read_row(row, len(node.states), links))
        except InputError as error:
            message = f"{capitalised(subject(node, parents, place))} {error.message}"
            raise NodeError(message, node.name, row=place) from None
    return np.array(numbers)


def read_row(row: Sequence[Any], length: int, links: LinkValues) -> list[float]:
    """A refusal completes a sentence about the row."""
    if all(map(is_blank, row)):
        return [np.nan] * length
    if len(row) != length:
        raise InputError(f"must be {length}, one for each state, and there are {len(row)}. Add or remove some.")
    try:
        given = {place: read_chance(cell, links) for place, cell in enumerate(row) if not is_blank(cell)}
    except InputError as error:
        raise InputError(f"cannot be read. {error.message}") from None
    total = sum(given.values())
    blanks = length - len(given)
    if total > 1 + ROUNDING or (total < 1 - ROUNDING and not blanks):
        remedy = "Lower one." if blanks else "Change one, or empty it to give it what is left."
        raise InputError(f"add up to {PERCENT.exact(total, 4)}, not 100%. {remedy}")
    left = max(round(1 - total, 15), 0.0) if blanks else 0.0
    return [(given[place] if place in given else left / blanks) / (total + left) for place in range(length)]


def read_chance(cell: Any, links: LinkValues) -> float:
    if link := Link.of(cell):
        if isinstance(value := links.get(link, "Its link has no result yet."), str):
            raise InputError(value)
        return value
    if not 0 <= (chance := as_number(cell, "A chance", "")) <= 1:
        raise InputError(f"A chance is {PERCENT.exact(chance)}. Enter one from 0% to 100%, which is 0 to 1.")
    return chance


def read_strengths(node: NetworkNode, parents: list[NetworkNode], links: LinkValues) -> Strengths:
    """A refusal's row counts the states in which each parent is on, and then the leak."""
    name = quoted(node.name)
    stated = node.stated["strengths"]
    if len(node.states) != 2:
        raise NodeError(f"Strengths need a node with two states, and {name} has more. Give it a table.", node.name)
    if not isinstance(stated, Mapping):
        raise NodeError(f"Write the strengths of {name} like strengths = {{ cause = 0.8 }}.", node.name)
    for key in stated:
        if key not in node.parents:
            hint = suggestion(key, node.parents) or "Remove it."
            raise NodeError(f"{name} has a strength for {quoted(key)}, which is not its cause. {hint}", node.name)
    numbers: list[float] = []

    def read(cell: Any, what: str) -> float:
        try:
            numbers.append(read_chance(cell, links))
        except InputError as error:
            raise NodeError(f"{what} cannot be read. {error.message}", node.name, row=len(numbers)) from None
        return numbers[-1]

    causes = []
    for parent in parents:
        what = f"The strength of {quoted(parent.name)} on {name}"
        if len(cells := typed_strengths(node, parent)) != len(parent.on):
            off = quoted(parent.states[parent.off])
            raise NodeError(f"{what} needs one number, or one for each of its states but {off}.", node.name)
        causes.append(np.insert([read(cell, what) for cell in cells], parent.off, 0.0))
    leak = node.stated.get("leak")
    return Strengths(causes, read(0.0 if is_blank(leak) else leak, f"The chance of {name} with no cause"))
