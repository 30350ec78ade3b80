"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(Exception):
    """Bad input. The message stands alone: it says what is wrong, where, and what to do.

    The other attributes let the window point at the cause. `field` is a dotted recipe key such as `priors.rate`,
    `line` counts model lines from 1, and `column` with `row` (an index from 0) is a cell of the table.
    """

    def __init__(
        self, message: str, *, field: str = "", line: int | None = None, column: str = "", row: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.line = line
        self.column = column
        self.row = row

    @property
    def parts(self) -> Sequence["InputError"]:
        """Each thing that is wrong."""
        return (self,)


class SeveralErrors(InputError):
    """Faults in one field that were found together. It points where the first does."""

    def __init__(self, parts: Sequence[InputError]) -> None:
        first = parts[0]
        message = "\n".join(part.message for part in parts)
        super().__init__(message, field=first.field, line=first.line, column=first.column, row=first.row)
        self._parts = parts

    @property
    def parts(self) -> Sequence[InputError]:
        return self._parts


class IncompleteError(InputError):
    """Nothing is wrong, but something has yet to be given. The window asks for it, and marks no field."""


class MissingRoleError(InputError):
    """No column plays a role that is needed."""

    def __init__(self, message: str, role: str) -> None:
        super().__init__(message, field=f"columns.{role}")
        self.role = role


class UnclearLabelsError(InputError):
    """A column's labels do not say which of them is the yes. `counts` has the number of rows with each."""

    def __init__(self, message: str, *, field: str, column: str, counts: Mapping[str, int]) -> None:
        super().__init__(message, field=field, column=column)
        self.counts = counts


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Tie input errors raised inside to `field`, unless they already name one."""
    try:
        yield
    except InputError as error:
        error.field = error.field or field
        raise


def cannot_open(path: Path, error: OSError) -> InputError:
    advice = "Check the name and the folder."
    if isinstance(error, PermissionError):
        advice = "Close it in other programs, and check that you may read it."
    return InputError(f'Cannot open "{path}": {error.strerror}. {advice}')


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    names = {candidate.casefold(): candidate for candidate in known}
    if nearest := get_close_matches(name.casefold()[:100], names, n=1):
        return f'Did you mean "{names[nearest[0]]}"?'
    listed = ", ".join(f'"{candidate}"' for candidate in list(names.values())[:20])
    return f"Choose from {listed}{' and others' if len(names) > 20 else ''}." if names else ""
