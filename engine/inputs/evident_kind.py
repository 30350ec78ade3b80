"""The kind of observation that a table plainly holds, for an analysis that would start at another."""

import numpy as np

from engine.inputs.candidates import free_places, holds_codes, holds_counts, identifies_rows
from engine.inputs.role import RATING, RECOMMENDING, SPENT, SUCCESSES, YES_OR_NO, Hint, Role
from engine.tables.table import Table

_HIGHEST_RATING = 10


class _Columns:
    """Those of a table that are no ids."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.places = [place for place in free_places(table, ()) if not identifies_rows(table, place)]
        self.numbers = self.of_kind("number")

    def of_kind(self, *kinds: str) -> list[int]:
        return [place for place in self.places if self.table.contents[place].likely_kind() in kinds]

    def named(self, places: list[int], hint: Hint) -> list[int]:
        return [place for place in places if hint.is_suggested_by(self.table.names[place])]

    def values(self, place: int) -> np.ndarray:
        values = self.table.contents[place].sampled_numbers().values
        return values[~np.isnan(values)]

    @property
    def may_hold_rates(self) -> bool:
        counts = [place for place in self.numbers if holds_counts(self.table, place)]
        labels = [*self.of_kind("text"), *(place for place in counts if holds_codes(self.table, place))]
        return bool(self.of_kind("yes_no") or self.named(counts, SUCCESSES) or self.named(labels, YES_OR_NO))

    def ratings(self, hint: Hint) -> list[int]:
        whole = [place for place in self.named(self.numbers, hint) if holds_counts(self.table, place)]
        return [place for place in whole if (self.values(place) <= _HIGHEST_RATING).all()]

    @property
    def has_spending(self) -> bool:
        """Most visitors buy nothing."""
        return any(np.count_nonzero(each) < len(each) / 2 for each in map(self.values, self.named(self.numbers, SPENT)))

    @property
    def has_summaries(self) -> bool:
        names = [self.table.names[place] for place in self.numbers]
        return all(any(map(Role(key, key).is_called, names)) for key in ("mean", "sd"))

    @property
    def has_only_amounts(self) -> bool:
        """Beside at most one column of labels, which can only be the groups."""
        counts = any(holds_counts(self.table, place) for place in self.numbers)
        return bool(self.numbers) and not counts and len(self.of_kind("text")) <= 1

    @property
    def has_no_labels(self) -> bool:
        """Not even names of rows, as a table of counts has."""
        codes = any(holds_codes(self.table, place) for place in self.numbers)
        kinds = {self.table.contents[place].likely_kind() for place in free_places(self.table, ())}
        return len(self.numbers) > 1 and not codes and not kinds & {"text", "yes_no"}


def rating_options(table: Table, place: int) -> dict[str, str] | None:
    """Those that go with a column of ratings. None if it is not plainly one."""
    columns = _Columns(table)
    if place not in columns.ratings(RATING):
        return None
    return {"score": "nps"} if place in columns.ratings(RECOMMENDING) else {}


def evident_kinds(table: Table) -> list[tuple[str, dict[str, str]]]:
    """Each with the options that go with it, likeliest first. An analysis takes the first that it has."""
    columns = _Columns(table)
    found: list[tuple[str, dict[str, str]]] = []
    if columns.has_no_labels:
        found.append(("numbers", {}))
    if columns.of_kind("yes_no") and not columns.numbers:
        found.append(("rate", {}))
    if columns.may_hold_rates:
        return found
    if columns.has_summaries:
        found.append(("measurement", {}))
    if ratings := columns.ratings(RATING):
        found.append(("ratings", {"score": "nps"} if ratings == columns.ratings(RECOMMENDING) else {}))
    if columns.has_spending:
        found.append(("revenue", {}))
    if columns.has_only_amounts:
        found.append(("measurement", {}))
    return found
