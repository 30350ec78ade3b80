"""How the level of a series, and a change in it, are said."""

import math
import re
from dataclasses import dataclass

from engine.bases.series.inputs import SeriesWords
from engine.bases.series.reading import TimeSeries
from engine.contract.recipe import Recipe
from engine.inputs.column_words import heading_of, is_plural, spoken_column, title_of, unit_in_name
from engine.wording.amounts import amount, priced, with_unit
from engine.wording.chances import shortened
from engine.wording.nouns import capitalised
from engine.wording.numbers import PLAIN, Unit, plain

_LONGEST = 40
_PARTICIPLE = re.compile(r"(?<=s) (\w+[^e]ed|sold|made|sent|won|lost|paid|built)$")
_WITH_UNIT = re.compile(r"(.+?) ?\((kg|g|lbs?|t|ms|s|min|km|[cm]?m|m?l|[kM]Wh?|°[CF]|[%£$€])\)")
_AVERAGE = r"\b(average|avg|mean|median|the)\b"


@dataclass(frozen=True)
class Speech:
    """`subject` starts a sentence, such as "orders" or "the sign-up rate". `per` follows a level: " a day".

    Changes are `relative`, and given as percentages, where the series is an amount that cannot go below 0.
    """

    subject: str
    plural: bool
    per: str
    unit: Unit
    measured_in: str
    relative: bool

    @classmethod
    def of(cls, recipe: Recipe, series: TimeSeries) -> "Speech":
        period = series.calendar.period.one
        words = SeriesWords.spoken(recipe, period if series.added else None)
        if series.kind == "rate":
            return cls(f"the {words.level}", False, "", words.unit, "", relative=False)
        heading, unit = _name_and_unit(recipe)
        if series.kind == "counts":
            size = period if words.size.one == "period" else words.size.one
            subject = heading if _is_plural(heading) and words.outcome.one == words.outcome.many else words.outcome.many
            return cls(subject, True, _per(size, period), PLAIN, "", relative=True)
        name = str(recipe.words.get("outcome", "")).strip() or heading
        measured_in = words.measured_in or unit
        if words.kind == "counts" and recipe.words.get("outcome"):
            name = words.outcome.many
        plural = _is_plural(name)
        subject = "the level" if name.lower() in ("", "value") else shortened(name, _LONGEST)
        if series.averaged and subject != "the level" and not re.search(_AVERAGE, subject.lower()):
            subject = f"average {subject}" if plural else f"the average {subject}"
        per = _per(period, period) if series.added else ""
        relative = bool(series.levels.min() >= 0) and measured_in[:1] not in ("%", "°")
        return cls(subject, plural, per, PLAIN, measured_in, relative)

    @property
    def verb(self) -> str:
        return "are" if self.plural else "is"

    @property
    def pronoun(self) -> str:
        return "they" if self.plural else "it"

    @property
    def axis(self) -> str:
        return with_unit(capitalised(self.subject.removeprefix("the ")) + self.per, self.measured_in)

    def number(self, value: float, spread: float) -> str:
        """To the digits that a range of `spread` on either side supports."""
        digits = 2 if f"{spread * (100 if self.unit.percent else 1):e}"[0] in "123" else 1
        return priced(self.unit.estimate(value, spread, digits), self.measured_in)

    def range(self, low: float, high: float) -> str:
        return f"{self.number(low, (high - low) / 2)} to {self.number(high, (high - low) / 2)}"

    def level(self, value: float, spread: float) -> str:
        """Such as "536 a day" or "64 kg"."""
        text = self.number(value, spread)
        return (amount(text, self.measured_in) if priced("0", self.measured_in) == "0" else text) + self.per

    def change(self, before: float, after: float) -> str:
        """Its size, without a sign: "15%", "0.4 points" or "3.2 kg"."""
        if self.relative and before > 0 and after < 10 * before:
            return percentage(abs(after / before - 1))
        return self.difference(abs(after - before))

    def difference(self, size: float) -> str:
        if self.unit.percent:
            text = plain(100 * size, 2)
            return f"{text} point{'' if text == '1' else 's'}"
        return amount(plain(size, 2), self.measured_in)


def _is_plural(name: str) -> bool:
    """Also where the noun comes first, as in "units sold"."""
    return is_plural(_PARTICIPLE.sub("", name))


def _name_and_unit(recipe: Recipe) -> tuple[str, str]:
    """Such as "weight" and "kg" for a column that is headed "Weight (kg)"."""
    heading = heading_of(recipe, "value")
    if found := _WITH_UNIT.fullmatch(heading):
        return spoken_column(found[1]), found[2]
    return spoken_column(heading, title_of(recipe, "value")), unit_in_name(heading)


def percentage(share: float) -> str:
    """To two digits, without rounding "nearly all" up to all."""
    return f"{math.floor(100 * share)}%" if 0.99 < share < 1 else f"{plain(100 * share, 2)}%"


def _per(size: str, period: str) -> str:
    return f" {'an' if size == 'hour' else 'a'} {size}" if size == period != "row" else f" per {size}"
