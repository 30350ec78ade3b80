"""A table of results that the user can save."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.figures.marks import Values
from engine.mcmc.snapshot import Snapshot
from engine.tables.table import Table


@dataclass(frozen=True)
class SaveInput(Input):
    """Saves a table as CSV. `table` is called off the GUI thread, once the result of `recipe` is `ready`."""

    kind = "save"
    what: str
    table: Callable[[], Table]
    recipe: Recipe
    ready: bool

    @classmethod
    def of(cls, what: str, table: Callable[[], Table], recipe: Recipe, run: Snapshot) -> "SaveInput":
        """A table from a run that failed its checks says so in every row."""

        def marked() -> Table:
            found = table()
            return found if run.converged else with_columns(found, {"caution": ["Not reliable"] * found.rows})

        return cls(what, marked, recipe, run.final)


def with_columns(table: Table, columns: Mapping[str, Sequence[object] | Values]) -> Table:
    """With more columns, none of which takes the place of one of the user's."""
    for name, values in columns.items():
        table = table.with_column(next(f for more in count() if not table.has(f := name + "_" * more)), values)
    return table
