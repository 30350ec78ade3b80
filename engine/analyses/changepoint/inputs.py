"""What a change point analysis asks for, and how its rows are read."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.analyses.changepoint.times import Times
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Labels
from engine.errors import InputError
from engine.exact.changes.conjugate import Series
from engine.inputs.column_words import EVENT_ROLES, with_column_words
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import Word
from engine.inputs.grid import Grid, GridColumn
from engine.inputs.kinds import KindChoice
from engine.inputs.priors import EVENT_RATE, LEVEL, PROPORTION
from engine.inputs.scaled import ScalablePriorInput
from engine.observations.events import Events, read_batches, read_counts, read_outcomes
from engine.tables.table import Table
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit

KIND = KindChoice(
    "kind",
    "Each row has",
    {"counts": "A count of events", "measurement": "A measurement", "rate": "A share of trials"},
    {"counts": ("value", "exposure"), "measurement": ("value", "exposure"), "rate": ("successes", "trials")},
)
SUCCESS = Labels("success", "Counts as success")
SIDES = ("before", "after")
_SCALES = {"counts": EVENT_RATE, "measurement": LEVEL, "rate": PROPORTION}
_WORDS = {
    "counts": [Word("outcome", "Event", "event"), Word("unit", "Counted per", "period")],
    "measurement": [Word("outcome", "Measured", "value")],
    "rate": [Word("outcome", "Outcome", "success"), Word("unit", "Out of each", "trial")],
}
_TIME_NAME = re.compile(r"\b(time|year|month|week|day|period|hour)\b", re.IGNORECASE)
_STANDS_IN = "Noisy counts cannot have a flat prior, so this weak one was scaled to the data once."


class Words(NamedTuple):
    kind: str
    outcome: Noun
    size: Noun

    @staticmethod
    def asked(recipe: Recipe) -> list[Word]:
        return _WORDS[KIND.current(recipe)]

    @classmethod
    def of(cls, recipe: Recipe) -> "Words":
        outcome, *size = (recipe.noun(word.key, word.default) for word in cls.asked(recipe))
        return cls(KIND.current(recipe), outcome, size[0] if size else outcome)

    @classmethod
    def spoken(cls, recipe: Recipe, observed: "ObservedSeries") -> "Words":
        """For the finding. Where the user gave no words, the columns and the spacing of the dates may suggest some."""
        counts = KIND.current(recipe) == "counts"
        recipe = with_column_words(recipe, {**EVENT_ROLES, "outcome": ("value",) if counts else ("successes",)})
        if counts and not recipe.words.get("unit") and (observed.series.sizes == 1).all():
            recipe = recipe.with_value("words", "unit", observed.times.period)
        return cls.of(recipe)

    @property
    def level(self) -> str:
        """Such as "sign-up rate"."""
        names = {"counts": f"number of {self.outcome.many} per {self.size.one}", "rate": f"{self.outcome.one} rate"}
        return names.get(self.kind, f"average {self.outcome.one}")

    @property
    def axis(self) -> str:
        return capitalised(self.level.removeprefix("number of ").removeprefix("average "))

    @property
    def unit(self) -> Unit:
        return PERCENT if self.kind == "rate" else PLAIN


def prior_inputs(recipe: Recipe) -> list[ScalablePriorInput]:
    words = Words.of(recipe)
    return [
        ScalablePriorInput(side, _SCALES[words.kind], words.size, short=f"level {side}", scaled_remark=_STANDS_IN)
        for side in SIDES
    ]


class _SeriesInput(ObservationsInput):
    def attach(self, recipe: Recipe, table: Table | None, layout: Layout | None = None) -> Recipe:
        """A table's dates become its time: in a file that is newest first, row order would reverse the finding."""
        recipe = super().attach(recipe, table, layout)
        if table is None or "time" in recipe.columns:
            return recipe
        table = recipe.outline or table
        free = [name for name in table.names if table.names.count(name) == 1 and name not in recipe.columns.values()]
        dates = [name for name in free if table.column(name).kind == "date"]
        numbers = [name for name in free if _TIME_NAME.search(name) and table.column(name).kind == "number"]
        return recipe.with_value("columns", "time", next(iter(dates + numbers), None))


def observations_input(recipe: Recipe) -> ObservationsInput:
    words = Words.of(recipe)
    events, sizes = capitalised(words.outcome.many), capitalised(words.size.many)
    time = Role("time", "When", ("date", "number"), optional=True)
    if words.kind == "rate":
        columns = [GridColumn("successes", events, WHOLE), GridColumn("trials", sizes, WHOLE)]
        outcome = Role("value", "Outcome", ("yes_no", "text"), success_option=SUCCESS.key)
        layouts = [
            Layout("One row for each batch", [Role("successes", events), Role("trials", sizes), time]),
            Layout(f"One row for each {words.size.one}", [outcome, time]),
        ]
    elif words.kind == "counts":
        tip = "How long or large each row is, if they differ."
        columns = [GridColumn("value", events, WHOLE), GridColumn("exposure", sizes, PLAIN, optional=True, tip=tip)]
        layouts = [Layout("Counts", [Role("value", events), Role("exposure", sizes, optional=True), time])]
    else:
        columns = [GridColumn("value", capitalised(words.outcome.one), PLAIN)]
        layouts = [Layout("Measurements", [Role("value", capitalised(words.outcome.one)), time])]
    when = GridColumn("time", "When", optional=True, tip="A date or a number. Left empty, rows count in order.")
    return _SeriesInput([Grid([when, *columns])], layouts)


@dataclass(frozen=True, eq=False)
class ObservedSeries:
    """In time order."""

    series: Series
    times: Times
    skipped: int
    note: str  # how the cells were read, where that needs saying


def read_series(recipe: Recipe) -> ObservedSeries:
    if (roles := Roles.of(recipe)) is None:
        raise InputError("There is no series yet. Enter its rows in time order, or choose a table.", field="table")
    role = observations_input(recipe).layout(recipe).roles[0].key
    if not roles.has(role) and roles.has("successes") and KIND.read(recipe) != "rate":
        raise InputError('These data have "successes" and no "value". Choose kind = "rate".', field=KIND.field)
    return _read(roles, KIND.read(recipe), role, SUCCESS.read(recipe))


def _tallies(roles: Roles, kind: str, role: str, success: tuple[str, ...] | None, times: Times) -> Events:
    if kind == "counts":
        return read_counts(roles, role, times.values)
    if kind == "rate":
        return (
            read_outcomes(roles, role, success, times.values) if role == "value" else read_batches(roles, times.values)
        )
    rows = roles.rows(roles.numbers(role), times.values)
    values = roles.numbers(role)[rows.used]
    return Events(rows, values, np.ones(len(values)))


@lru_cache(maxsize=4)
def _read(roles: Roles, kind: str, role: str, success: tuple[str, ...] | None) -> ObservedSeries:
    times = Times.of(roles)
    rows, values, sizes, note = _tallies(roles, kind, role, success, times)
    order = np.argsort(times.values[rows.used], kind="stable")
    times = times.take(rows.used[order])
    cuts = np.flatnonzero(np.diff(times.values)) + 1  # no change can fall between rows of the same time
    if len(order) < 2:
        found = "only 1 complete row" if len(order) else "no complete row"
        raise InputError(f"There is {found}, which is too few for a change. Enter at least 2 rows.", field="table")
    if not len(cuts):
        message = f"Every row has the same time, {times.name(0)}. Choose a column that tells the rows apart, or none."
        raise InputError(message, field="columns.time")
    series = Series(values[order], sizes[order], cuts)
    if not np.minimum(*series.sides(series.sizes)).any():
        what = "trials" if kind == "rate" else "exposure"
        raise InputError(f"Too few rows have any {what}. A change needs some at 2 different times.", field="table")
    return ObservedSeries(series, times, rows.skipped, note)
