"""A refusal that the user settles by picking one column or label. The window asks it as a question."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from engine.contract.recipe import Recipe
from engine.errors import InputError


class ColumnChoice(NamedTuple):
    """The candidates are columns or, if they have `counts` of rows, labels of one column."""

    question: str
    detail: str
    candidates: Sequence[str]
    answer: Callable[[str], Recipe]
    counts: Mapping[str, int] | None = None
    any_column: bool = True  # whether one that is no candidate can be chosen among the inputs


class UnchosenError(InputError):
    """For a column that is named in an option, and so has no role to be asked about."""

    def __init__(self, message: str, field: str, choice: ColumnChoice) -> None:
        super().__init__(message, field=field)
        self.choice = choice
