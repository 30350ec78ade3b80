"""Reads how long each row lasted, from a time or from two dates, with its group and its predictors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.analyses.survival.inputs import BASELINE, BY_DATES, BY_TIME, PREDICTORS, UNTIL, is_dated
from engine.bases.glm.collinearity import refuse_duplicates
from engine.bases.glm.outcome import SUCCESS, yes_or_no
from engine.bases.glm.predictors import Predictor, cells, check_predictor, terms_of
from engine.bases.sampled.script import complete_rows, labelled, labels_in, roles_of, written
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.errors import InputError, blaming, suggestion
from engine.estimators.kaplan_meier import kaplan_meier, number_at_risk
from engine.figures.marks import Values
from engine.formulas.keys import Key
from engine.inputs.as_labels import kind_as_read
from engine.inputs.lifetimes import ending_in
from engine.observations.waits import MEANS_ENDED
from engine.tables.column import Column
from engine.tables.labels import default_baseline, label_key
from engine.tables.notation import folded
from engine.tables.order import LabelOrder
from engine.tables.row_caches import row_cache
from engine.wording.nouns import ROW

_MOST_GROUPS = 100
_NEVER = 47_117  # 1 January 2099, in days from 1970: exports write such an end for a row that is still going
_UNIT = re.compile(r"\b(second|minute|hour|day|week|month|year|cycle|mile)s?\b")
_PREDICTORS = f"columns.{PREDICTORS.key}"


@dataclass(frozen=True, eq=False)
class Cohort:
    """Some rows that are followed together. `places` are theirs among those of `Lives`."""

    name: str
    places: np.ndarray
    times: Values
    events: Values

    def key(self, quantity: str) -> Key:
        return Key.of(quantity, self.name) if self.name else Key(quantity)

    def own(self, quantity: str) -> str:
        """As the sampler names it."""
        return str(self.key(quantity))

    @cached_property
    def curve(self) -> tuple[Values, Values]:
        return kaplan_meier(self.times, self.events)

    @cached_property
    def followed(self) -> float:
        """The time up to which enough rows were watched for the curve to mean something."""
        count = len(self.times)
        return float(np.sort(self.times)[-max(min(10, count // 5), count // 20, 1)])

    @cached_property
    def reaches_median(self) -> bool:
        """Whether its curve falls to a half, and not just when one of its last few rows ends."""
        moments, shares = self.curve
        halved = moments[shares <= 0.5 + 1e-9][:1]
        return bool((number_at_risk(self.times, halved) >= min(5, len(self.times) / 3)).any())


class Dates(NamedTuple):
    """`start` has the day on which each row began, and `until` is the last that was observed."""

    start: Predictor
    until: float


@dataclass(frozen=True, eq=False)
class Lives:
    """`rows` are all that count as used. The arrays are about the `watched` ones, which had lasted any time at all.

    `all_times` and `all_events` have an entry for each row of the table. `codes` are places among the `groups`, which
    are as they first appear; with no column of groups there is one, without a name.
    """

    roles: Roles
    rows: Rows
    watched: Rows
    all_times: Values
    all_events: Values
    codes: np.ndarray
    names: Sequence[str]
    predictors: Sequence[Predictor]
    dates: Dates | None
    unbegun: int  # rows that are skipped because they start after `until`

    @cached_property
    def times(self) -> Values:
        return self.all_times[self.watched.used]

    @cached_property
    def events(self) -> Values:
        return self.all_events[self.watched.used]

    def cohort(self, name: str, members: np.ndarray) -> Cohort:
        return Cohort(name, np.flatnonzero(members), self.times[members], self.events[members])

    @cached_property
    def groups(self) -> list[Cohort]:
        return [self.cohort(name, self.codes == code) for code, name in enumerate(self.names)]

    @cached_property
    def everyone(self) -> Cohort:
        return self.cohort("", self.codes >= 0)

    @property
    def group_column(self) -> Column | None:
        return self.roles.column("group") if self.names[0] else None

    @cached_property
    def order(self) -> LabelOrder:
        return self.roles.order(self.group_column) if self.group_column else LabelOrder({})

    @property
    def shown_groups(self) -> list[Cohort]:
        return [self.groups[code] for code in self.order.indices(self.names)]

    @property
    def heading(self) -> str:
        """Of an axis of time."""
        return "Days since the start" if self.dates else self.roles.column("time").heading

    @property
    def ending(self) -> str:
        """Such as "cancelling", as in "the risk of cancelling"."""
        return (ending_in(self.roles.column("end").title) if self.dates else "") or "ending"

    @cached_property
    def unit(self) -> str:
        """Such as "months", if the column or its name says."""
        if self.dates:
            return "days"
        column = self.roles.column("time")
        named = _UNIT.search(folded(column.title).replace("_", " "))
        return column.unit or (f"{named[1]}s" if named else "")


def _timed(roles: Roles, success: tuple[str, ...] | None) -> tuple[Values, Values]:
    """Only a recipe that says outright that it has no column of events counts every row as ended."""
    column = roles.column("time")
    if column.kind == "date":
        message = f'"{column.name}" holds dates. Choose a column that says how long each row lasted, or give two dates'
        raise InputError(f"{message}: a start and an end.", field="columns.time")
    times = roles.numbers("time")
    uncensored = roles.names.get("event") == ""
    return times, np.ones(len(times)) if uncensored else yes_or_no(roles, "event", success, MEANS_ENDED)[0]


def _days(roles: Roles, role: str) -> Values:
    with blaming(f"columns.{role}"):
        return cells(roles.column(role), "date")


def _last_day(stated: str, starts: Values, ends: Values) -> float:
    if not stated:
        return float(np.nanmax([0.0 if np.isnan(starts).all() else np.nanmax(starts), *ends[ends < _NEVER]]))
    try:
        until = float(cells(Column.of(UNTIL.key, [stated]), "date")[0])
    except InputError:
        until = np.nan
    if np.isnan(until):
        raise InputError(f'"{UNTIL.label}" (until) is "{stated}". Enter a date like 31 Dec 2026.', field=UNTIL.field)
    if (starts > until).any() and not (starts < until).any():
        raise InputError(f'"{UNTIL.label}" (until) is before any row started. Enter a later date.', field=UNTIL.field)
    return until


def _dated(roles: Roles, stated_until: str) -> tuple[Values, Values, float]:
    """The days that each row lasted, whether it had ended by the last day, and that day."""
    starts, ends = _days(roles, "start"), _days(roles, "end")
    rows = roles.rows(starts)
    remedy = f'That is before its "{roles.column("start").name}". Correct it, or check whether the two are swapped.'
    roles.refuse("end", rows, (ends < starts)[rows.used], remedy)
    until = _last_day(stated_until, starts, ends)
    ended = (ends < until + 1) if stated_until and until.is_integer() else (ends <= until)  # a date is the whole day
    times = np.where(ended, ends, np.maximum(until, starts)) - starts
    return np.where(starts < until + 1, times, np.nan), ended.astype(float), until


def _refuse_shared_columns(roles: Roles, dated: bool, predictors: Sequence[Column]) -> None:
    single = [role for role in (BY_DATES if dated else BY_TIME).roles if not role.several and roles.has(role.key)]
    chosen = [*((role.key, roles.column(role.key)) for role in single), *((PREDICTORS.key, c) for c in predictors)]
    for place, (key, column) in enumerate(chosen):
        if any(column is earlier for _, earlier in chosen[:place]):
            message = f'"{column.name}" is chosen for two roles. Choose another for one.'
            raise InputError(message, field=f"columns.{key}")


def _with_no_instant_ends(times: Values, events: Values, rows: Rows) -> Values:
    """A row that ended at 0 lasted less than the shortest time recorded, and is given half of that."""
    used = times[rows.used]
    return np.where((times == 0) & (events == 1), min(used[used > 0].min(), np.diff(np.unique(used)).min()) / 2, times)


def _groups(roles: Roles, rows: Rows) -> tuple[np.ndarray, Sequence[str]]:
    if not roles.has("group"):
        return np.zeros(len(rows.used), np.intp), [""]
    codes, names = labels_in(roles.column("group"), rows)
    if len(names) > _MOST_GROUPS or len(names) == len(codes) > 3:
        raise InputError(
            f'The group "{roles.column("group").name}" has {len(names):,} labels in {ROW.counted(len(codes))}. '
            f"Choose a column with at most {_MOST_GROUPS} labels, each shared by several rows.",
            field="columns.group",
        )
    return codes.astype(np.intp), names


def _check_predictors(lives: Lives) -> None:
    """Each group has a level of its own, so a predictor must also differ within groups."""
    for predictor in lives.predictors:
        check_predictor(predictor, _PREDICTORS)
    terms = terms_of(lives.predictors, (), _PREDICTORS)
    columns = [term.factors[0].of(term.factors[0].predictor.values) for term in terms]
    refuse_duplicates(terms, columns, _PREDICTORS)
    sizes = np.bincount(lives.codes)
    for term, column in zip(terms, columns, strict=True):
        within = column - (np.bincount(lives.codes, column) / sizes)[lives.codes]
        if within.var() < 1e-9 * column.var():
            message = f'"{term.name}" is the same within each "{lives.roles.column("group").name}", so their effects '
            raise InputError(f"{message}cannot be told apart. Remove one of them.", field=_PREDICTORS)


@row_cache(maxsize=4)
def _lives(roles: Roles, dated: bool, kinds: tuple[str, ...], success: tuple[str, ...] | None, until: str) -> Lives:
    columns = roles.columns(PREDICTORS.key) if kinds else []
    _refuse_shared_columns(roles, dated, columns)
    times, events, last_day = _dated(roles, until) if dated else (*_timed(roles, success), np.nan)
    with blaming(_PREDICTORS):
        read = [(column, kind, cells(column, kind)) for column, kind in zip(columns, kinds, strict=True)]
    grouped = [labelled(roles.column("group"))] if roles.has("group") else []
    rows = complete_rows(roles, times, events, *grouped, *(values for *_, values in read))
    role = "start" if dated else "time"
    roles.refuse(role, rows, times[rows.used] < 0, "A time is 0 or more. Correct it.")
    if not np.ptp(times[rows.used]):
        message = f'By "{roles.column(role).name}", every row has lasted equally long. Choose another column.'
        raise InputError(message, field=f"columns.{role}")
    times = _with_no_instant_ends(times, events, rows)
    watched = Rows(rows.used[times[rows.used] > 0], rows.skipped)
    predictors = [Predictor.of(*each, watched, roles) for each in read]
    dates = None
    unbegun = 0
    if dated:
        starts = _days(roles, "start")
        dates = Dates(Predictor.of(roles.column("start"), "date", starts, watched, roles), last_day)
        unbegun = int(np.isnan(times[roles.rows(starts).used]).sum())
    lives = Lives(roles, rows, watched, times, events, *_groups(roles, watched), predictors, dates, unbegun)
    _check_predictors(lives)
    return lives


def among(lives: Lives, kept: np.ndarray) -> Lives:
    """With only these rows of the table, which are all watched ones."""
    roles = lives.roles
    rows = Rows(kept, lives.rows.skipped)

    def narrowed(predictor: Predictor) -> Predictor:
        return Predictor.of(predictor.column, predictor.kind, cells(predictor.column, predictor.kind), rows, roles)

    codes, names = _groups(roles, rows)
    predictors = list(map(narrowed, lives.predictors))
    dates = lives.dates and lives.dates._replace(start=narrowed(lives.dates.start))
    fewer = replace(lives, rows=rows, watched=rows, codes=codes, names=names, predictors=predictors, dates=dates)
    _check_predictors(fewer)
    return fewer


def read_lives(recipe: Recipe) -> Lives:
    """The same object for the same data, so that what is worked out from it can be kept while a prior is edited."""
    roles = roles_of(recipe)
    columns = roles.columns(PREDICTORS.key) if PREDICTORS.key in recipe.columns else []  # never taken by its name
    kinds = tuple(kind_as_read(column, recipe) for column in columns)
    return _lives(roles, is_dated(recipe), kinds, SUCCESS.read(recipe), str(UNTIL.read(recipe) or "").strip())


def read_baseline(recipe: Recipe, groups: Sequence[Cohort]) -> Cohort:
    if BASELINE.key not in recipe.options:
        return groups[default_baseline([group.name for group in groups])]
    wanted = written(str(BASELINE.read(recipe)))
    names = [group.name for group in groups if group.name]
    matching = [group for group in groups if label_key(group.name) == label_key(wanted)]
    if not matching:
        hint = suggestion(wanted, names) or "Choose a Group, or remove the baseline."
        raise InputError(f'There is no group "{wanted}" to compare with. {hint}', field=BASELINE.field)
    return next((group for group in matching if group.name == wanted), matching[0])
