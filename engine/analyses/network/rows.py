"""A node's typed chances in the shape that its states and causes call for, and how they are written back."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from engine.analyses.network.chances import BLANK, Rows, check_size, is_blank, read_row, typed_rows
from engine.analyses.network.graph import NetworkNode, row_count
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.wording.numbers import significant


def with_nodes(recipe: Recipe, changed: Mapping[str, Mapping[str, Any]]) -> Recipe:
    """With some parts of some nodes replaced. A part that is None is removed."""
    nodes = dict(recipe.nodes)
    for name, parts in changed.items():
        stated = nodes.get(name)
        merged = {**(stated if isinstance(stated, Mapping) else {}), **parts}
        nodes[name] = {key: value for key, value in merged.items() if value is not None}
    return replace(recipe, nodes=nodes)


def shaped_rows(node: NetworkNode, parents: list[NetworkNode]) -> Rows:
    """Whatever is too short is filled with blanks, and whatever is too long is cut. Too large a table is refused."""
    check_size(node, parents)
    rows = typed_rows(node)[: row_count(parents)]
    rows += [[] for _ in range(row_count(parents) - len(rows))]
    return [(row + [BLANK] * len(node.states))[: len(node.states)] for row in rows]


def stored_rows(rows: Rows) -> list[Any] | None:
    """None if all are left to be learned."""
    if all(is_blank(cell) for row in rows for cell in row):
        return None
    return rows[0] if len(rows) == 1 else rows


def spelt_out(row: list[Any]) -> list[Any]:
    """With what its blanks stand for written in, where that is known."""
    if any(map(is_blank, row)) and not all(map(is_blank, row)):
        with suppress(InputError):
            numbers = read_row(row, len(row), {})
            return [tidy(number) if is_blank(cell) else cell for cell, number in zip(row, numbers, strict=True)]
    return list(row)


def tidy(chance: float) -> float:
    """Without the noise of arithmetic."""
    return significant(chance, 12)
