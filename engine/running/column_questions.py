"""The questions that can be asked about a column, each with the analysis that answers it and its roles stated."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from engine.contract.recipe import Recipe, new_id
from engine.inputs.candidates import holds_counts
from engine.inputs.column_words import is_plural
from engine.inputs.evident_kind import rating_options
from engine.inputs.lifetimes import ending_in, followed_in
from engine.running.catalogue import analysis_named
from engine.running.leads import ColumnLead, is_comparable, kind_of, leads
from engine.running.sharing import observations_input
from engine.tables.notation import Kind, folded
from engine.tables.profile import amounts, label_codes, profile
from engine.tables.selection import COUNT, Selection, Tally
from engine.tables.steps.date_spans import date_span
from engine.tables.survey import survey
from engine.tables.table import Table
from engine.wording.chances import quoted, shortened
from engine.wording.dates import SECONDS_A_DAY
from engine.wording.nouns import capitalised, listed

_FEWEST_TRACKED = 10  # dates
_MOST_QUESTIONS = 3
_MOST_PREDICTORS = 5
_MOST_COMPARED = 12  # groups; more are ranked
_LEAST_COVERAGE = 0.5  # a predictor that more rows lack would cost a regression most of them
_MOST_MISSING = 0.1  # of the rows, in a column that is proposed as a driver of how long they last
_MOST_FORETOLD = 0.2  # of the rows, whose label alone says whether they have ended
_SAME_MEASURE = 0.99  # the correlation of days with weeks or months, rounded or not
_NAME_LENGTH = 24
_ARM = re.compile(r"\b(variant|arm|treatment|version)\b")
_DURATION = re.compile(r"\b(tenure|duration|lifetime|time|days|weeks|months|years)\b")
_ENDED = re.compile(r"\b(cancell?ed|churn(ed)?|ended|closed|resolved|died|failed|left|event)\b")


class ColumnQuestion(NamedTuple):
    title: str
    roles: str  # a sentence on what the analysis does with which column
    recipe: Recipe

    def about(self, table: Table) -> Recipe:
        """A new analysis of the table whose result was asked about."""
        return replace(self.recipe, data=table, id=new_id())

    @property
    def icon(self) -> str:
        return analysis_named(self.recipe.analysis).icon


class Inquiry(NamedTuple):
    summary: str
    questions: list[ColumnQuestion]
    leads: list[tuple[ColumnLead, ColumnQuestion]]  # each with the question that would follow it up


def inquire(table: Table, place: int, progress: Callable[[float], None] = lambda _: None) -> Inquiry:
    """Reads whole columns, so a long table is for a worker."""
    summary = profile(table, place).summary
    if not table.rows or not is_comparable(table, place):
        return Inquiry(summary, [], [])
    asker = _Asker(table, place, leads(table, place, progress))
    followed = [(lead, question) for lead in asker.leads if (question := asker.about_pair(place, lead.place))]
    return Inquiry(summary, list(asker.questions())[:_MOST_QUESTIONS], followed)


class _Asker:
    def __init__(self, table: Table, place: int, found: list[ColumnLead]) -> None:
        self._table = table
        self._place = place
        self.leads = found
        span = date_span(table)
        self._span = span if span and span.ongoing else None
        self._is_cut_short = cache(self._holds_ended_lengths)

    def _kind(self, place: int) -> Kind:
        return kind_of(self._table, place)

    def _labels(self, place: int) -> int:
        return len(survey(self._table.contents[place]).labels)

    def _said(self, place: int) -> str:
        return quoted(self._title(place), _NAME_LENGTH)

    def _name(self, place: int) -> str:
        return shortened(self._title(place), _NAME_LENGTH)

    def _title(self, place: int) -> str:
        name = self._table.names[place]
        return self._table.settings_of(name).title or name

    def _in_title(self, place: int) -> str:
        return "it" if place == self._place else self._name(place)

    def _is_named(self, place: int, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(folded(self._table.names[place]).replace("_", " ")))

    def _others(self, *kinds: Kind) -> list[int]:
        return [lead.place for lead in self.leads if self._kind(lead.place) in kinds]

    def _recipe(self, analysis: str, name: str, roles: Mapping[str, int | list[int]], **options: Any) -> Recipe:
        names = self._table.names
        columns = {
            role: [names[each] for each in given] if isinstance(given, list) else names[given]
            for role, given in roles.items()
        }
        return _with_no_other_roles(Recipe(analysis, capitalised(name), self._table, columns=columns, options=options))

    def questions(self) -> Iterator[ColumnQuestion]:
        place = self._place
        if self._is_cut_short(place):
            groups = [other for other in self._others("text") if self._is_few(other)]
            yield from map(self._about_span, [None, *groups])
            return
        if self._span and self._table.names[place] in (self._span.start, self._span.end):
            yield self._about_span(None)
            if drivers := self._span_predictors():
                yield self._span_drivers(drivers)
        if self._kind(place) != "date" or self._has_several_a_day(place):
            yield self._about_itself()
        if self._kind(place) == "number":
            yield from (self._tracked(date) for date in self._others("date")[:1] if self._dates_a_series(date))
        if self._kind(place) in ("text", "date"):
            partners = self._others("number", "yes_no", "text")
        else:
            groups = sorted(self._others("text"), key=lambda other: not self._is_named(other, _ARM))
            partners = [*groups[:1], *self._others("date")[:1]] if self._kind(place) == "number" else groups[:1]
        pairs = list(islice(filter(None, (self.about_pair(place, other) for other in partners)), 2))
        yield from pairs[:1]
        if self._kind(place) in ("number", "yes_no") and self._ended(place) is None and (found := self._predictors()):
            yield self._drivers(place, found)
        yield from pairs[1:]

    def _holds_ended_lengths(self, place: int) -> bool:
        """Whether it is the time between two dates that only the ended rows have. Their average is too short."""
        if self._span is None or self._kind(place) != "number":
            return False
        start, end = (amounts(self._table.column(name)) for name in (self._span.start, self._span.end))
        values = amounts(self._table.column(place))
        known = ~np.isnan(values)
        if not np.array_equal(known, ~np.isnan(end - start)) or np.ptp(values[known]) == 0:
            return False
        with np.errstate(all="ignore"):
            return bool(np.corrcoef(values[known], (end - start)[known])[0, 1] > _SAME_MEASURE)

    def _about_span(self, group: int | None) -> ColumnQuestion:
        assert self._span is not None
        end = self._said(self._table.index(self._span.end))
        columns = {"start": self._span.start, "end": self._span.end}
        who = followed_in(self._table)
        name = f"How long {who.many if who else 'they'} last"
        title = f"How long do {who.many if who else 'they'} last?"
        if group is not None:
            columns["group"] = self._table.names[group]
            name = f"{name}, by {self._name(group)}"
            title = f"Which {self._name(group)} lasts longest?"
        recipe = _with_no_other_roles(Recipe("survival", name, self._table, columns=columns))
        return ColumnQuestion(title, f"Allows for the {self._span.ongoing:,} with no {end} yet.", recipe)

    def _span_predictors(self) -> list[int]:
        """A column that is worked out from the end, or is empty without one, would give the answer away."""
        assert self._span is not None
        table = self._table
        ended = ~np.isnan(amounts(table.column(self._span.end)))

        def is_fair(place: int) -> bool:
            if self._is_named(place, _DURATION) or self._is_named(place, _ENDED):
                return False
            if self._kind(place) == "number":
                return bool(np.isnan(amounts(table.column(place))).mean() < _MOST_MISSING)
            codes = label_codes(table.column(place)).codes
            known = codes >= 0
            if 1 - known.mean() >= _MOST_MISSING:
                return False
            shares = np.bincount(codes[known], ended[known]) / np.maximum(np.bincount(codes[known]), 1)
            return bool(np.isin(shares[codes[known]], (0, 1)).mean() < _MOST_FORETOLD)

        kinds = ("number", "yes_no", "text")
        places = (at for at in range(len(table.names)) if is_comparable(table, at) and self._kind(at) in kinds)
        return self._distinct(filter(is_fair, places))

    def _span_drivers(self, predictors: list[int]) -> ColumnQuestion:
        assert self._span is not None
        start, end = map(self._table.index, (self._span.start, self._span.end))
        name = f"What drives {ending_in(self._span.end) or 'how long they last'}"
        recipe = self._recipe("survival", name, {"start": start, "end": end, "predictors": predictors})
        names = listed([self._said(place) for place in predictors], 3)
        return ColumnQuestion(f"{name}?", f"Weighs {names}{' together' if len(predictors) > 1 else ''}.", recipe)

    def _has_several_a_day(self, place: int) -> bool:
        """Otherwise its rows are periods, and counting them would say nothing."""
        if self._table.column(place).kind != "date":
            return False
        seconds = amounts(self._table.column(place))
        days = seconds[~np.isnan(seconds)] // SECONDS_A_DAY
        counts = np.unique(days, return_counts=True)[1]
        return bool(len(counts) and counts.min() < counts.max())

    def _dates_a_series(self, date: int) -> bool:
        """Whether each row is a period of its own, and there are enough of them to look ahead."""
        seconds = amounts(self._table.column(date))
        distinct = len(np.unique(seconds[~np.isnan(seconds)]))
        return distinct >= max(0.9 * self._table.rows, _FEWEST_TRACKED) and self._ended(self._place) is None

    def _tracked(self, date: int) -> ColumnQuestion:
        place = self._place
        kind = "counts" if holds_counts(self._table, place) and is_plural(self._title(place)) else "measurement"
        recipe = self._recipe("tracking", f"tracking {self._name(place)}", {"value": place, "time": date}, kind=kind)
        sentence = f"Tracks {self._said(place)} by {self._said(date)}, with a forecast."
        return ColumnQuestion("Where is it heading?", sentence, recipe)

    def _predictors(self) -> list[int]:
        sparse = {lead.place for lead in self.leads if lead.coverage < _LEAST_COVERAGE}
        return self._distinct(other for other in self._others("number", "yes_no", "text") if other not in sparse)

    def _distinct(self, places: Iterable[int]) -> list[int]:
        """The first few that one model can tell apart."""
        chosen: list[int] = []
        for other in places:
            if len(chosen) == _MOST_PREDICTORS:
                break
            too_many = self._kind(other) == "text" and not self._is_few(other)
            if not too_many and not any(self._are_nested(other, each) for each in chosen):
                chosen.append(other)
        return chosen

    def _are_nested(self, first: int, second: int) -> bool:
        """As towns are in regions. A regression cannot tell such columns apart."""
        if "number" in (self._kind(first), self._kind(second)):
            return False
        codes = [label_codes(self._table.column(place)).codes + 1 for place in (first, second)]
        pairs = codes[0].astype(np.int64) * (codes[1].max() + 1) + codes[1]
        return len(np.unique(pairs)) == max(len(np.unique(each)) for each in codes)

    def _is_few(self, place: int) -> bool:
        return self._labels(place) <= _MOST_COMPARED

    def _ended(self, place: int) -> int | None:
        """The column that says whether a duration is over. A plain average would treat them all as over."""
        if self._kind(place) != "number" or not self._is_named(place, _DURATION):
            return None
        answers = [self._place] if self._kind(self._place) == "yes_no" else []
        answers += self._others("yes_no")
        return next((other for other in answers if self._is_named(other, _ENDED)), None)

    def _about_itself(self) -> ColumnQuestion:
        place = self._place
        said = self._said(place)
        name = self._name(place)
        if (ended := self._ended(place)) is not None:
            recipe = self._recipe("survival", name, {"time": place, "event": ended})
            return ColumnQuestion("How long do they last?", f"Allows for rows where {self._said(ended)} is no.", recipe)
        match self._kind(place):
            case "yes_no":
                recipe = self._recipe("rate", f"rate of {name}", {"outcome": place})
                return ColumnQuestion("How often is it yes?", f"The rate of {said}, with each row as a trial.", recipe)
            case "number":
                recipe = self._recipe("measurement", f"average {name}", {"value": place})
                return ColumnQuestion("What is its average?", f"Takes each {said} as one measurement.", recipe)
            case "text":
                recipe = self._recipe("categories", f"shares of {name}", {"category": place})
                return ColumnQuestion("How common is each?", f"The share of rows with each {said}.", recipe)
        date = self._table.names[place]
        by_week = Selection(tally=Tally(date=date, period="week"))
        columns = {"time": date, "value": COUNT, "exposure": "exposure"}
        recipe = Recipe("changepoint", "Rows a week", self._table, columns=columns, select=by_week)
        return ColumnQuestion("Did the pace change?", f"Counts the rows in each week of {said}.", recipe)

    def about_pair(self, place: int, other: int) -> ColumnQuestion | None:
        """What was measured is the outcome, whichever of the two was asked about."""
        if self._is_cut_short(place):
            return self._about_span(other) if self._kind(other) == "text" else None
        match (self._kind(place), self._kind(other)):
            case ("text", "text"):
                recipe = self._recipe("joint", f"{self._name(place)} and {self._name(other)}", {"x": place, "y": other})
                sentence = f"Counts the rows by {self._said(place)} and {self._said(other)}."
                return ColumnQuestion(f"Does it go with {self._name(other)}?", sentence, recipe)
            case ("text" | "date", "number" | "yes_no"):
                return self.about_pair(other, place)
            case ("number" | "yes_no", "text" | "yes_no"):
                return self._between_groups(place, other)
            case ("number", _) if self._ended(place) is not None:
                return None  # recent rows have had less time, which would pass for a link or a change
            case ("number" | "yes_no", "number"):
                return self._drivers(place, [other])
            case ("number" | "yes_no", "date"):
                return self._over_time(place, other)
        return None

    def _between_groups(self, place: int, group: int) -> ColumnQuestion | None:
        name = f"{self._name(place)} by {self._name(group)}"
        by = "" if group == self._place else f" by {self._name(group)}"
        title = f"Does {self._in_title(place)} differ{by}?"
        sentence = f"Compares {self._said(place)} between the {self._labels(group)} groups of {self._said(group)}."
        if (ended := self._ended(place)) is not None:
            recipe = self._recipe("survival", name, {"time": place, "event": ended, "group": group})
            sentence = f"Compares groups, allowing for rows where {self._said(ended)} is no."
            return None if group == ended else ColumnQuestion(title, sentence, recipe)
        if self._kind(place) == "number" and not self._is_few(group):
            return self._ranked(place, group, name)
        if self._kind(place) == "number":
            recipe = self._recipe("compare", name, {"group": group, "value": place}, kind="measurement")
        else:
            analysis = "compare" if self._is_few(group) else "ranking"
            recipe = self._recipe(analysis, name, {"group": group, "outcome": place}, kind="rate")
        return ColumnQuestion(title, sentence, recipe)

    def _ranked(self, place: int, group: int, name: str) -> ColumnQuestion:
        """Low ratings are the ones that need attention."""
        rated = rating_options(self._table, place)
        options = {"kind": "measurement"} if rated is None else {"kind": "ratings", "order": "lowest", **rated}
        recipe = self._recipe("ranking", name, {"group": group, "value": place}, quantile=0.5, **options)
        title = f"Which {self._name(group)} stands out?" if rated is None else "Which need attention?"
        sentence = f"Ranks the {self._labels(group)} groups of {self._said(group)} by {self._said(place)}."
        return ColumnQuestion(title, sentence, recipe)

    def _drivers(self, place: int, predictors: list[int]) -> ColumnQuestion:
        roles: dict[str, int | list[int]] = {"outcome": place, "predictors": predictors}
        recipe = self._recipe("regression", f"what goes with {self._name(place)}", roles, family="auto")
        names = listed([self._said(other) for other in predictors], 3)
        if len(predictors) > 1:
            return ColumnQuestion("What goes with it?", f"Weighs {names} together.", recipe)
        title = f"Does it go with {self._name(predictors[0])}?"
        return ColumnQuestion(title, f"Predicts {self._said(place)} from {names}.", recipe)

    def _over_time(self, place: int, date: int) -> ColumnQuestion:
        kind = "measurement" if self._kind(place) == "number" else "rate"
        recipe = self._recipe(
            "changepoint", f"{self._name(place)} over time", {"value": place, "time": date}, kind=kind
        )
        sentence = f"Follows {self._said(place)} in the order of {self._said(date)}."
        return ColumnQuestion(f"Did {self._in_title(place)} change?", sentence, recipe)


def _with_no_other_roles(recipe: Recipe) -> Recipe:
    """A column that happens to be called "group" or "count" must not take a role that the question did not state."""
    given = observations_input(recipe)
    assert given is not None and recipe.data is not None
    unstated = [role.key for role in given.layout(recipe).roles if role.key not in recipe.columns]
    captured = {key: "" for key in unstated if key != "date" and recipe.data.reached.has(key)}
    return replace(recipe, columns={**recipe.columns, **captured})
