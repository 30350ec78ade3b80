"""A node's chances as the cells that the window shows and edits."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from engine.analyses.network.chances import BLANK, Rows, condition, is_blank, read_chance, read_row, typed_strengths
from engine.analyses.network.compiling import Compiled
from engine.analyses.network.graph import Graph, NetworkNode, parents_of, states_in_row
from engine.analyses.network.rows import shaped_rows, stored_rows, tidy, with_nodes
from engine.beliefs.arrays import lazy
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.grid import GridColumn, Place
from engine.wording.names import named
from engine.wording.nouns import ROW
from engine.wording.numbers import PERCENT, WHOLE, significant

_ROWS_TIP = "How many complete rows of the table these chances rest on."


@dataclass(frozen=True, eq=False)
class ChanceSheet(ABC):
    """`known` is the latest network that was worked out, which has what was learned and what links say."""

    node: NetworkNode
    parents: list[NetworkNode]
    known: Compiled | None

    @property
    @abstractmethod
    def columns(self) -> Sequence[GridColumn]: ...

    @property
    @abstractmethod
    def typed_columns(self) -> range: ...

    @property
    @abstractmethod
    def cells(self) -> Rows:
        """As they were typed, in the typed columns only."""

    @abstractmethod
    def value(self, row: int, column: int) -> Any: ...

    @abstractmethod
    def written(self, recipe: Recipe, cells: Mapping[Place, Any]) -> Recipe:
        """None empties a cell. Those that cannot be typed in are passed over."""

    @abstractmethod
    def meaning(self, place: Place) -> str:
        """Completes "the chance that …"."""

    @abstractmethod
    def free_cells(self) -> Iterator[Place]:
        """Those that do not merely follow from others."""

    def typed(self, place: Place) -> Any:
        row, column = place
        inside = 0 <= row < len(self.cells) and column in self.typed_columns
        return self.cells[row][column - self.typed_columns.start] if inside else None

    def _number(self, cell: Any) -> Any:
        if Link.of(cell):
            with suppress(InputError):
                return float(f"{read_chance(cell, self.known.links if self.known else {}):.3g}")
            return "linked"
        return cell if isinstance(cell, int | float) and abs(cell) < 1e15 else None if is_blank(cell) else str(cell)

    def _changed(self, cells: Mapping[Place, Any]) -> dict[Place, Any]:
        """By their places among the typed columns."""
        return {
            (row, column - self.typed_columns.start): BLANK if value is None else value
            for (row, column), value in cells.items()
            if row < len(self.cells) and column in self.typed_columns
        }

    def sentence(self, place: Place) -> str:
        if not self.cells or not self.typed_columns:
            return ""
        row, column = min(max(place[0], 0), len(self.cells) - 1), place[1]
        place = row, column if column in self.typed_columns else self.typed_columns.start
        value = self.value(*place)
        if not isinstance(value, int | float) or not 0 <= value <= 1:
            return f"Enter the chance that {self.meaning(place)}."
        return f"The chance that {self.meaning(place)} is {PERCENT.exact(value, 6)}.{self._basis(row)}"

    def _basis(self, row: int) -> str:
        return ""


class TableSheet(ChanceSheet):
    """A row for each combination of the causes' states."""

    @lazy
    def cells(self) -> Rows:
        with suppress(InputError):
            return shaped_rows(self.node, self.parents)
        return []

    @property
    def typed_columns(self) -> range:
        return range(len(self.parents), len(self.parents) + len(self.node.states))

    @property
    def columns(self) -> Sequence[GridColumn]:
        columns = [GridColumn("", parent.name) for parent in self.parents]
        columns += [GridColumn("", state, PERCENT) for state in self.node.states]
        learns = any(all(map(is_blank, row)) for row in self.cells)
        return [*columns, GridColumn("", "Rows", WHOLE, tip=_ROWS_TIP)] if learns else columns

    def _learned(self, row: int) -> tuple[list[float], int] | None:
        return self.known.learned_row(self.node, row) if self.known and all(map(is_blank, self.cells[row])) else None

    def value(self, row: int, column: int) -> Any:
        if row >= len(self.cells):
            return None
        if column < len(self.parents):
            return self.parents[column].states[states_in_row(self.parents, row)[column]]
        state = column - len(self.parents)
        cells = self.cells[row]
        if learned := self._learned(row):
            return significant(learned[0][state], 3) if state < len(cells) else learned[1]
        if state >= len(cells) or all(map(is_blank, cells)):
            return None
        if is_blank(cells[state]):
            with suppress(InputError):
                return float(f"{read_row([self._number(cell) for cell in cells], len(cells), {})[state]:.6g}")
        return self._number(cells[state])

    def written(self, recipe: Recipe, cells: Mapping[Place, Any]) -> Recipe:
        """One cell that is typed into a full row leaves the last to take up the difference, or of two, the other."""
        rows = [list(row) for row in self.cells]
        changed = self._changed(cells)
        for (row, state), value in changed.items():
            rows[row][state] = value
        if len(changed) == 1 and not any(map(is_blank, rows[row])):
            last = len(self.node.states) - 1
            if state < last or last == 1:
                other = last if state < last else 0
                rows[row][other] = rows[row][other] if last > 1 and Link.of(rows[row][other]) else BLANK
        return with_nodes(recipe, {self.node.name: {"chances": stored_rows(rows)}}) if changed else recipe

    def meaning(self, place: Place) -> str:
        what = f"{named(self.node.name)} is {named(self.node.states[place[1] - len(self.parents)])}"
        return f"{what} when {condition(self.parents, place[0])}" if self.parents else what

    def free_cells(self) -> Iterator[Place]:
        states = self.node.on if len(self.node.states) == 2 else range(len(self.node.states))
        return ((row, len(self.parents) + state) for row in range(len(self.cells)) for state in states)

    def _basis(self, row: int) -> str:
        learned = self._learned(row)
        return f" It was learned from {ROW.counted(learned[1])}." if learned else ""


class StrengthSheet(ChanceSheet):
    """A row for each state in which a cause is on, and one for none of them."""

    @lazy
    def _causes(self) -> list[tuple[NetworkNode, int]]:
        return [(parent, state) for parent in self.parents for state in parent.on]

    @lazy
    def cells(self) -> Rows:
        strengths = (shaped_strengths(self.node, parent) for parent in self.parents)
        return [*([cell] for each in strengths for cell in each), [self.node.stated.get("leak", 0.0)]]

    @property
    def typed_columns(self) -> range:
        return range(1, 2)

    @property
    def _effect(self) -> str:
        return self.node.states[self.node.on[0]] if self.node.on else ""

    @property
    def columns(self) -> Sequence[GridColumn]:
        return [GridColumn("", "Cause, by itself"), GridColumn("", f"Makes it {self._effect}", PERCENT)]

    def value(self, row: int, column: int) -> Any:
        if row >= len(self.cells):
            return None
        if column:
            return self._number(self.cells[row][0])
        return self._causes[row][0].label(self._causes[row][1]) if row < len(self._causes) else "Anything else"

    def written(self, recipe: Recipe, cells: Mapping[Place, Any]) -> Recipe:
        changed = self._changed(cells)
        values = iter([changed.get((row, 0), cell) for row, (cell,) in enumerate(self.cells)])
        strengths = {parent.name: stored_strengths([next(values) for _ in parent.on]) for parent in self.parents}
        return with_nodes(recipe, {self.node.name: {"strengths": strengths, "leak": next(values)}})

    def meaning(self, place: Place) -> str:
        effect = f"{named(self.node.name)} {named(self._effect)}"
        if place[0] == len(self._causes):
            return f"something else makes {effect}"
        parent, state = self._causes[place[0]]
        return f"{named(parent.label(state))} by itself makes {effect}"

    def free_cells(self) -> Iterator[Place]:
        return ((row, 1) for row in range(len(self.cells)))


def shaped_strengths(node: NetworkNode, parent: NetworkNode) -> list[Any]:
    return (typed_strengths(node, parent) + [BLANK] * len(parent.on))[: len(parent.on)]


def stored_strengths(cells: list[Any]) -> Any:
    cells = [tidy(cell) if isinstance(cell, float) else cell for cell in cells]
    return cells[0] if len(cells) == 1 else cells


def sheet_of(graph: Graph, node: NetworkNode, known: Compiled | None = None) -> ChanceSheet:
    return (StrengthSheet if node.way == "strengths" else TableSheet)(node, parents_of(graph, node), known)
