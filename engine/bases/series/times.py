"""When each row of a series happened: a date, a number, or failing those its row number."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.contract.roles import Roles
from engine.errors import InputError, blaming
from engine.figures.axis import Axis, are_years
from engine.figures.marks import Values
from engine.observations.periods import spacing_of
from engine.wording.dates import SECONDS_A_DAY, Grain, date_words, grain_of
from engine.wording.nouns import capitalised


@dataclass(frozen=True, eq=False)
class Times:
    """`values` are seconds since 1970 if `dated`, and NaN where missing. `noun` goes before a number: "day 45"."""

    values: Values
    dated: bool = False
    noun: str = "row"
    names: np.ndarray | None = None  # of each row, where its date has a made-up year

    @classmethod
    def of(cls, roles: Roles) -> "Times":
        if not roles.has("time"):
            return cls(np.arange(1.0, roles.table.rows + 1))
        column = roles.column("time")
        with blaming("columns.time"):
            try:
                values, dated, names = column.times()
            except InputError as error:
                error.message += " The time of a row is a number, or a date such as 1 Feb 2026, the same in every row."
                error.args = (error.message,)
                raise
        return cls(values, dated, "" if dated else column.name, names)

    def take(self, rows: NDArray[np.intp]) -> "Times":
        return replace(self, values=self.values[rows], names=None if self.names is None else self.names[rows])

    def keys(self, rows: NDArray[np.intp]) -> list[str]:
        """As results name them."""
        if self.names is not None:
            return self.names[rows].tolist()
        if not self.dated:
            return [f"{value:.15g}" for value in self.values[rows].tolist()]
        moments = self.values[rows].astype(np.int64).astype("datetime64[s]")
        return list(np.datetime_as_string(moments, "s" if (self.values % SECONDS_A_DAY).any() else "D").tolist())

    @property
    def period(self) -> str | None:
        """What one row covers, if its dates show that."""
        return spacing_of(self.values) if self.dated else None

    @cached_property
    def _grain(self) -> Grain:
        return grain_of(self.values)

    def name(self, row: int, *, bare: bool = False) -> str:
        if self.names is not None:
            return self.names[row]
        if self.dated:
            return date_words(self.values[row], self._grain)
        key = self.keys(np.array([row]))[0]
        return key if bare or are_years(self.values) else f"{self.noun} {key}"

    def preposition(self, name: str) -> str:
        """The word before what `name` gave: on 1 Feb 2026, in March, in 1899, at row 7."""
        if self.dated and self.names is None:
            return {"second": "at", "minute": "at", "day": "on"}.get(self._grain, "in")
        if self.dated:
            return "on" if np.median(np.diff(self.values)) < 7 * SECONDS_A_DAY else "in"
        return "at" if " " in name else "in"

    @property
    def axis(self) -> Axis:
        axis = Axis.along(self.values, capitalised(self.noun), self.dated)
        return replace(axis, yearless=self.names is not None)
