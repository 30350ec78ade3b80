"""The largest data that Priorwise opens. Each limit is checked before memory is spent on it."""

from engine.errors import InputError

FILE_BYTES = 1_000_000_000
CELLS = 100_000_000
COLUMNS = 16_384  # as many as Excel has
LINE_CHARACTERS = 2_000_000
UNPACKED_BYTES = 1_000_000_000
SHEET_CELLS = 20_000_000  # counting the empty ones between: the workbook library spends 32 bytes on each
PERIODS = 1_000_000
LEFT_OUT = 10_000  # rows that are chosen one by one


def check(amount: int, limit: int, what: str, remedy: str = "Keep only the rows and columns that you need.") -> None:
    """Refuse an amount past its limit. `what` is a clause with `{}` for the amount."""
    if amount > limit:
        before, _, after = what.rpartition("{}")
        raise InputError(f"{before}{amount:,}{after}, and the limit is {limit:,}. {remedy}", field="data")
