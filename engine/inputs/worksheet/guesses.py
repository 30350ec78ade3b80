"""Reads a row that names no other: a number, a range, a chance or a distribution."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple

from engine.beliefs.distribution import Distribution
from engine.beliefs.elicit import FITTABLE
from engine.beliefs.families import Bernoulli, Beta, HalfNormal, Normal, Uniform
from engine.contract.settings import as_number
from engine.errors import InputError
from engine.formulas.everyday import POWERS
from engine.inputs.prior_forms import SURE, RangePrior, parse_prior
from engine.inputs.priors import LEVEL, PriorInput
from engine.tables.typed import read_number
from engine.wording.amounts import currency_in
from engine.wording.nouns import ROW
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit

FORMS = "Enter a number, a range such as 30 to 70, a chance such as 20% chance, or a formula."
_POWER = re.compile(rf"(.*\d\.?) ?({'|'.join(power for power in POWERS if power != '%')})")
_CHANCE = re.compile(r"(?:an? )?([-\d.].*?) chance|(\d[\d,.]* in \d[\d,.]*)", re.IGNORECASE)
_TO = re.compile(r"(?:from |between )?(.*?\d.*?) (?:to|and) (.*)", re.IGNORECASE)
_DASH = re.compile(r"(.*?\d[^-–]*?) ?[-–] ?(.+)")
_GIVE_OR_TAKE = re.compile(r"(.+?) ?(?:±|\+/?-) ?(.+)")
_ADVICE = {
    r"(?:about|around|roughly|approx\w*\.?|[~≈]) ?\W?\d.*": "Say how far off it could be, as in 50 ± 20% or 30 to 70.",
    r"(?:up to|at (?:least|most)|under|over|\w+ than|[<>]) ?\W?\d.*": "Give both ends, as in 0 to 70.",
    r"(?:triangular|pert) ?\(.*|[^ (]*\d\w?(?:[,;] [^ (]*\d\w?){2}": (
        "Give a low, a high and a likely value like this: 30 to 70, around 40."
    ),
}
_SHAPES = {family.casefold(): family for family in FITTABLE}


class Amount(NamedTuple):
    """`power` is that of the ten for which a k or a % stood."""

    value: float
    unit: Unit
    power: int = 0


class Guess(NamedTuple):
    belief: Distribution
    unit: Unit
    stated: "Range | None" = None


def read_amount(text: str) -> Amount:
    text = text.strip()
    currency = currency_in(text)
    digits, power = text, 0
    if (found := _POWER.fullmatch(text)) and (currency or found[2] != "m"):
        digits, power = found[1], POWERS[found[2]]
    if re.search(r":|\d ?[a-df-z]", digits):  # a table's cell would take it for a duration
        raise InputError(
            f'"{text[:60]}" is not a number. Type one such as 2.5, 30k or 2M, and put any unit beside the name.'
        )
    value = as_number(float(Decimal(repr(read_number(digits))).scaleb(power)), "The value", "")
    return Amount(value, PERCENT, POWERS["%"]) if "%" in text else Amount(value, Unit(currency=currency), power)


@dataclass(frozen=True)
class _RowPrior(PriorInput):
    @property
    def field(self) -> str:
        return ""  # the worksheet blames the row


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    unit: Unit = PLAIN
    sure: float = SURE
    middle: float | None = None
    family: str | None = None

    @property
    def text(self) -> str:
        """It reads back as this range."""
        write = self.unit.exact
        clauses = [f"{write(self.low)} to {write(self.high)}"]
        if self.sure != SURE:
            clauses.append(f"{PERCENT.exact(self.sure)} sure")
        if self.middle is not None:
            clauses.append(f"around {write(self.middle)}")
        return ", ".join([*clauses, self.family] if self.family else clauses)

    @property
    def _of_share(self) -> bool:
        plain_fraction = self.high < 1 and not self.unit.currency
        return self.low >= 0 and self.high <= 1 and (self.unit.percent or plain_fraction)

    def read(self) -> Guess:
        """Unless its shape is stated, a share stays a share and a positive amount stays positive."""
        plain = self.family is None and self.middle is None and self.low < self.high and 0 < self.sure < 1
        if plain and (belief := self._from_an_edge()):
            return Guess(belief, self.unit, self)
        inside_share = self._of_share and self.low > 0 and self.high < 1
        family = "Beta" if inside_share else "LogNormal" if self.low > 0 else "Normal"
        given = _RowPrior("", LEVEL._replace(unit=self.unit, family=family), ROW)
        stated = RangePrior(self.low, self.high, self.sure, self.middle, self.family, text=self.text)
        return Guess(stated.read(given), self.unit, self)

    def _from_an_edge(self) -> Distribution | None:
        """Nothing lies beyond 0 or 100%, so the rest of the doubt is all at the other end."""
        log_rest = math.log1p(-self.sure)
        if self._of_share and self.high == 1:
            return Beta(log_rest / math.log(self.low), 1) if self.low else Uniform(0, 1)
        if self.low != 0:
            return None
        if self._of_share:
            return Beta(1, log_rest / math.log1p(-self.high))
        return HalfNormal(self.high / Normal(0, 1).quantile((1 + self.sure) / 2))


def _between(low_text: str, high_text: str) -> Range:
    """In "3 to 5%" and "30 to 70k", the ending is meant for both."""
    if (currency := currency_in(low_text)) and high_text.endswith("m") and not currency_in(high_text):
        high_text = currency + high_text
    low, high = read_amount(low_text), read_amount(high_text)
    shared = float(Decimal(repr(low.value)).scaleb(high.power))
    plausible = high.unit.percent or -10 * abs(high.value) < shared < high.value  # unlike in "500 to 2k"
    start = shared if plausible and not low.power else low.value
    return Range(start, high.value, low.unit if high.unit == PLAIN else high.unit)


def _ends(text: str) -> Range | None:
    if found := _TO.fullmatch(text):
        return _between(*found.groups())
    with suppress(InputError):  # it is then a sum
        if found := _GIVE_OR_TAKE.fullmatch(text):
            middle, reach = map(read_amount, found.groups())
            relative = reach.unit.percent and not middle.unit.percent
            gap = abs(reach.value * middle.value) if relative else reach.value
            return Range(middle.value - gap, middle.value + gap, middle.unit, family="Normal")
        if (found := _DASH.fullmatch(text)) and (ends := _between(*found.groups())).low < ends.high:
            return ends
    return None


def _with_clause(stated: Range, clause: str) -> Range:
    if clause.casefold() in _SHAPES:
        return replace(stated, family=_SHAPES[clause.casefold()])
    if clause.endswith(" sure"):
        return replace(stated, sure=read_number(clause.removesuffix(" sure")))
    if clause.startswith("around "):
        return replace(stated, middle=read_amount(clause.removeprefix("around ")).value)
    raise InputError(f'"{clause[:60]}" cannot follow a range. Write it like 30 to 70, 80% sure, around 45, normal.')


def read_range(stored: Any) -> Range | None:
    """None if it is not written as one."""
    if isinstance(stored, Mapping):
        stated = parse_prior(stored)
        if not isinstance(stated, RangePrior):
            return None
        ends = _between(*(str(_number(stated.parts, end)) for end in ("low", "high")))
        middle = None if stated.middle is None else as_number(stated.middle, "The middle value", "")
        family = None if stated.family is None else str(stated.family)
        return replace(ends, sure=as_number(stated.sure, "How sure you are", ""), middle=middle, family=family)
    first, *clauses = " ".join(str(stored).split()).split(", ")
    found = _ends(first)
    for clause in clauses:
        found = found and _with_clause(found, clause)
    return found


def _number(parts: Mapping[str, Any], end: str) -> str | float:
    """Text keeps its unit."""
    value = parts.get(end)
    return value if value and isinstance(value, str) else as_number(value, f"The {end} end", "")


def advice_on(text: str) -> str:
    """For a guess in everyday words that say too little, or in a form that rows do not have."""
    return next((advice for form, advice in _ADVICE.items() if re.fullmatch(form, text, re.IGNORECASE)), "")


def read_chance(stored: Any) -> Guess | None:
    """Of something that happens, and is then 1, or does not, and is 0."""
    if isinstance(stored, Mapping):
        typed = str(stored["chance"]) if set(stored) == {"chance"} else ""
    else:
        found = _CHANCE.fullmatch(" ".join(str(stored).split()))
        typed = found[found.lastindex or 0] if found else ""
    if not typed:
        return None
    times, _, out_of = typed.partition(" in ")
    chance = read_number(times) / (read_number(out_of or "1") or math.nan)
    if not 0 <= chance <= 1:
        raise InputError(f"A chance cannot be {typed}. Enter one from 0% to 100%.")
    return Guess(Bernoulli(chance), WHOLE)
