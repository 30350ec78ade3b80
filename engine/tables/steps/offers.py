"""The steps that a table seems to need: where ids repeat, where it looks wide, and where it has two dates."""

import re
from typing import NamedTuple

import numpy as np

from engine.formulas.parser import quote_name
from engine.tables.column import Column
from engine.tables.derived import first_rows
from engine.tables.notation import folded
from engine.tables.steps.date_spans import DAYS, date_span
from engine.tables.steps.distinct import Distinct
from engine.tables.steps.keys import Codes, codes_of, is_identifier, repeats, row_codes
from engine.tables.steps.stack import Stack
from engine.tables.steps.step import Step
from engine.tables.steps.summarise import Summarise
from engine.tables.table import Table
from engine.wording.nouns import ROW, listed

_MOST_COLUMNS = 60  # that are looked at for ids, or summed up unasked
_FEW_REPEATS = 0.1  # of the rows; fewer look like slips, and more like several events for each
_MONTH = r"(?:jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
_PERIODS = {
    "month": re.compile(rf"{_MONTH}(?:uary?|ruary?|ch|z|il|e|i|y|ust|t|tember|ober|ember)?\.?(?:[ -]?\d\d(?:\d\d)?)?"),
    "year": re.compile(r"(?:19|20)\d\d"),
    "quarter": re.compile(r"(?:\d{4}[ -]?)?q[1-4][ -]?\d{4}|\d{4}[ -]?q[1-4]"),
    "date": re.compile(r"\d{4}-\d\d(?:-\d\d)?|\d\d?[./]\d\d?[./]\d\d(?:\d\d)?"),
}
_ARM = re.compile(r"control|baseline|placebo|treatment|test|old|new|[a-e]|(?:variant|group|arm|version)[ _-]?\w{1,2}")
_LETTERED = re.compile(r"(.*[^\W\d]{3})[ _-][a-e]")
_NUMBERED = re.compile(r"(\D+?)[ _-]?\d+")
_ADDS_UP = re.compile(r"revenue|amount|sales|spen[dt]|total|count|quantity|qty|orders|clicks|cost|profit|units")


class StepOffer(NamedTuple):
    """`reason` is a sentence on the table. Each step's `title` says what it would do, and the likeliest is first."""

    reason: str
    steps: tuple[Step, ...]


def step_offers(table: Table) -> list[StepOffer]:
    """For the result of a table's steps. It reads whole columns, so call it off the window's thread."""
    if table.replay.failure or not table.reached.rows:
        return []
    stacked = any(step.kind == Stack.kind for step in table.steps)  # which repeats ids on purpose
    offers = [] if stacked else [_wide(table.reached), _repeating(table.reached)]
    return [offer for offer in (*offers, _two_dates(table)) if offer]


def one_row_for_each(table: Table, by: tuple[str, ...]) -> Summarise:
    """With a likely formula for each other column: kept if it never varies, and otherwise summed up by its type."""
    places = [table.index(name) for name in by]
    keys = row_codes([table.column(place) for place in places], table.rows)
    others = [table.column(place) for place in range(len(table.names)) if place not in places][:_MOST_COLUMNS]
    formulas = {column.name: f"{_summary(column, keys)}({quote_name(column.name)})" for column in others}
    names = ("rows", "number of rows", *(f"rows {number}" for number in range(2, len(table.names) + 2)))
    count = next(name for name in names if not table.has(name))
    return Summarise(by, formulas | {count: "count()"})


def _summary(column: Column, keys: Codes) -> str:
    if column.kind == "text" or column.problem():
        return "first"
    if column.kind == "yes_no":
        return "any"
    if column.kind == "date":
        return "min"
    numbers = column.contents.numbers().values
    values = column.own_rows(numbers)
    if np.array_equal(values, values[first_rows(*keys)[keys.codes]], equal_nan=True):
        return "first"
    return "sum" if _ADDS_UP.search(folded(column.name)) else "mean"


def _repeating(table: Table) -> StepOffer | None:
    column = next(filter(is_identifier, map(table.column, range(min(len(table.names), _MOST_COLUMNS)))), None)
    if column is None:
        return None
    keys = codes_of([column])
    repeated = int(repeats(keys).sum())
    if not repeated:
        return None
    steps: tuple[Step, ...] = (one_row_for_each(table, (column.name,)), Distinct((column.name,)))
    if repeated < _FEW_REPEATS * table.rows:
        verb = "repeats" if repeated == 1 else "repeat"
        return StepOffer(f'{ROW.counted(repeated)} {verb} an earlier "{column.name}".', steps[::-1])
    distinct = int((keys.codes >= 0).sum()) - repeated
    return StepOffer(f'There are {ROW.counted(table.rows)}, but only {distinct:,} different "{column.name}".', steps)


def _two_dates(table: Table) -> StepOffer | None:
    span = None if table.reached.has(DAYS) else date_span(table.reached)
    if span is None:
        return None
    reason = f'"{span.start}" and "{span.end}" look like a start and an end.'
    if span.ongoing:
        return StepOffer(f"{reason} There is no end yet in {ROW.counted(span.ongoing)}.", (span.step,))
    made = [step.written(lambda _: {}) for step in table.steps if step.kind == span.step.kind]
    subtracted = any(span.start in formula and span.end in formula for each in made for formula in each.values())
    return None if subtracted else StepOffer(reason, (span.step,))


def _wide(table: Table) -> StepOffer | None:
    families: dict[str, list[str]] = {}
    for name, contents in zip(table.names, table.contents, strict=True):
        if (family := _family(folded(name))) and (contents.likely_kind() in ("number", "yes_no")):
            families.setdefault(family, []).append(name)
    family = max(families, key=lambda each: len(families[each]), default="")
    columns = families.get(family, [])
    arms = family == "group" or all(_LETTERED.fullmatch(folded(name)) for name in columns)
    if len(columns) < (2 if arms else 3):
        return None
    names, values = (f"{name} 2" if table.has(name) else name for name in (family, "value"))
    reason = f"{listed(columns, 4)} look like one measure, with a column for each {family}."
    return StepOffer(reason, (Stack(tuple(columns), names, values),))


def _family(heading: str) -> str:
    """What the heading is one of, such as a month."""
    if period := next((name for name, pattern in _PERIODS.items() if pattern.fullmatch(heading)), ""):
        return period
    if _ARM.fullmatch(heading):
        return "group"
    numbered = _NUMBERED.fullmatch(heading) or _LETTERED.fullmatch(heading)
    if not numbered or numbered[1] in ("column", "x", "v"):  # names that say nothing of what they hold
        return ""
    return numbered[1] if len(numbered[1]) > 2 else "item"
