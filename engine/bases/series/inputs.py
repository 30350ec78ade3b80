"""What an analysis of a series asks for, and the words for its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.bases.series.times import Times
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.errors import IncompleteError, InputError
from engine.inputs.column_words import title_of, unit_of
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.kinds import KindChoice
from engine.inputs.observations import ObservationsInput
from engine.inputs.role import Hint, Role
from engine.observations.binomial import BinomialObservations
from engine.observations.events import EventObservations
from engine.observations.kind import Observations
from engine.observations.normal import SINGLE_VALUES
from engine.observations.observed import Observed
from engine.observations.poisson import PoissonObservations
from engine.tables.row_caches import row_cache
from engine.wording.nouns import Noun, capitalised
from engine.wording.numbers import Unit

KIND = KindChoice(
    "kind",
    "Each row has",
    {"counts": "A count of events", "measurement": "A measurement", "rate": "A share of trials"},
    {"counts": ("value", "exposure"), "measurement": ("value", "exposure"), "rate": ("successes", "trials")},
)
ROLES = ("value", "successes", "trials", "time", "exposure")
EVENTS: dict[str, EventObservations] = {"counts": PoissonObservations("value"), "rate": BinomialObservations("value")}
KINDS: dict[str, Observations] = {**EVENTS, "measurement": SINGLE_VALUES}
_WHICH_TIME = Hint(
    "Which column says when each row is from?",
    "Rows are put in its order. In a file that is newest first, the order of the rows would reverse the finding.",
    called="time|date",
    suggests="time|year|month|week|day|period|hour",
    none="None: take the rows in order",
)
WHEN = Role("time", "When", ("date", "number"), optional=True, own_hint=_WHICH_TIME)


class SeriesWords(NamedTuple):
    kind: str
    outcome: Noun
    size: Noun
    measured_in: str = ""  # a unit or currency

    @staticmethod
    def asked(recipe: Recipe) -> Sequence[Word]:
        words = KINDS[KIND.current(recipe)].words
        return words if KIND.current(recipe) in EVENTS else words[:1]

    @classmethod
    def of(cls, recipe: Recipe) -> "SeriesWords":
        outcome, *size = (recipe.noun(word.key, word.default) for word in cls.asked(recipe))
        return cls(KIND.current(recipe), outcome, size[0] if size else outcome)

    @classmethod
    def spoken(cls, recipe: Recipe, period: str | None) -> "SeriesWords":
        """For the finding. Where the user gave no words, the columns and the `period` that a count covers give some."""
        if KIND.current(recipe) == "counts" and not recipe.words.get("unit"):
            recipe = recipe.with_value("words", "unit", period)
        kind = KIND.current(recipe)
        if kind in EVENTS:
            return cls(kind, *EVENTS[kind].nouns(recipe))
        if not recipe.words.get("outcome") and (title := title_of(recipe, "value")):
            return cls(kind, Noun(title, title), Noun(title, title), unit_of(recipe, "value"))
        return cls.of(recipe)._replace(measured_in=unit_of(recipe, "value"))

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
        return KINDS[self.kind].unit


def observations_input(recipe: Recipe) -> ObservationsInput:
    kind = KINDS[KIND.current(recipe)]
    when = GridColumn(
        "time", "When", optional=True, dated=True, tip="A date or a number. Left empty, rows count in order."
    )
    layouts = kind.layouts(recipe, after=[WHEN])[::-1]  # batches are the usual form here
    return ObservationsInput([GridEntry([when, *kind.typed(recipe)])], layouts, kinds=KIND)


def timed_rows(recipe: Recipe) -> tuple[Observed, Times]:
    """The complete rows as they stand in the table, and the time of each."""
    if (roles := Roles.of(recipe)) is None:
        raise IncompleteError("There is no series yet. Enter its rows in time order, or choose a table.", field="table")
    role = observations_input(recipe).layout(recipe).roles[0].key
    if not roles.has(role) and roles.has("successes") and KIND.read(recipe) != "rate":
        raise InputError('These data have "successes" and no "value". Choose "A share of trials".', field=KIND.field)
    return _timed(KINDS[KIND.read(recipe)].observe(replace(recipe, priors={})))


@row_cache(maxsize=4)
def _timed(observed: Observed) -> tuple[Observed, Times]:
    assert observed.roles is not None
    times = Times.of(observed.roles)
    observed = observed.having(~np.isnan(times.values))
    return observed, times.take(observed.rows.used)
