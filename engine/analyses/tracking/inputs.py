"""What tracking asks for, beside the series: how far to look, a target, and priors."""

from dataclasses import dataclass
from typing import Any

from engine.bases.series.inputs import KIND, KINDS, SeriesWords
from engine.bases.series.moments import Moment
from engine.contract.recipe import Recipe
from engine.contract.settings import Choice, OptionalNumber, Setting
from engine.inputs.priors import SPREAD, PriorInput
from engine.wording.numbers import PLAIN, WHOLE, Unit


@dataclass(frozen=True)
class _Horizon(OptionalNumber):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """In place of a date."""
        return super().write(recipe.with_value("options", BY.key, None), value)


@dataclass(frozen=True)
class _By(Moment):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """In place of a number of rows."""
        return super().write(recipe.with_value("options", HORIZON.key, None), value)


HORIZON = _Horizon(
    "horizon",
    "Periods ahead",
    unit=WHOLE,
    low=1,
    empty="automatic",
    refits=False,
    tip="How many days, weeks, months or rows to forecast, whichever the series has.",
)
BY = _By(
    "by",
    "Or up to",
    empty="a date",
    refits=False,
    tip="The last date of the forecast, which stays put as rows arrive. You can also drag its line on the plot.",
)
SINCE = Moment(
    "since",
    "Total counted from",
    empty="now",
    refits=False,
    tip="For a month or a quarter that is under way: the rows from this date count towards the target.",
)
TARGET_OF = Choice(
    "target",
    "It is for",
    {"auto": "Whichever is nearer", "total": "The total", "level": "The level"},
    refits=False,
    tip="The total of everything up to the date, or the level on that date.",
)
AIM = Choice("question", "The aim is to be", {"above": "Above it", "below": "Below it"}, refits=False)


def threshold(unit: Unit = PLAIN) -> OptionalNumber:
    return OptionalNumber(
        "threshold", "Target", unit=unit, refits=False, tip="You can also drag it, in the Target tab."
    )


QUESTION = (HORIZON, BY, threshold(), TARGET_OF, AIM, SINCE)


def question_settings(recipe: Recipe) -> list[Setting]:
    """Those about a target appear with it."""
    rate = KIND.current(recipe) == "rate"
    target = threshold(PLAIN if recipe.options.get(TARGET_OF.key) == "total" else SeriesWords.of(recipe).unit)
    details = [AIM] if rate else [TARGET_OF, AIM, SINCE]
    shown = [
        each
        for each in (TARGET_OF, AIM, SINCE)
        if each.key in recipe.options or (each in details and target.key in recipe.options)
    ]
    return [HORIZON, BY, target, *shown]


def prior_inputs(recipe: Recipe) -> tuple[PriorInput, PriorInput]:
    words = SeriesWords.of(recipe)
    scale = KINDS[words.kind].scale._replace(default="Flat()", by_guess=False)
    moves = "How far the level itself, apart from noise, typically moves from one row to the next"
    return (
        PriorInput("start", scale, words.size, "The level at the first row", "starting level"),
        PriorInput("speed", SPREAD._replace(unit=scale.unit), words.size, moves, "typical move"),
    )
