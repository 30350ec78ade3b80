"""Reads the lifetimes, and writes their Weibull model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.survival.fit import Cohort
from engine.analyses.survival.inputs import BASELINE, MEDIAN, ROLES, SHAPE
from engine.bases.glm.outcome import SUCCESS, yes_or_no
from engine.bases.sampled.base import Written
from engine.bases.sampled.priors import Priors, normal_around
from engine.bases.sampled.script import Script, complete_rows, labelled, labels_in, roles_of, written
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.formulas.parser import quote_text
from engine.observations.waits import MEANS_ENDED
from engine.tables.labels import default_baseline, label_key
from engine.tables.order import LabelOrder
from engine.wording.nouns import ROW
from engine.wording.printable import one_line

_MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class SurvivalProblem(Written):
    column: str
    groups: Sequence[Cohort]  # as they are shown; one with no name, if there is no column of groups
    baseline: Cohort
    grouped_by: str
    order: LabelOrder


def _read(recipe: Recipe, roles: Roles) -> tuple[Values, Values, Rows]:
    """Only a recipe that says outright that it has no column of events counts every row as ended."""
    if roles.column("time").kind == "date":
        message = f'"{roles.column("time").name}" holds dates. Choose a column that says how long each row lasted.'
        raise InputError(message, field="columns.time")
    times = roles.numbers("time")
    chosen = [roles.column(role.key) for role in ROLES if roles.has(role.key)]
    for column in (column for column in chosen if chosen.count(column) > 1):
        raise InputError(f'"{column.name}" is chosen for two roles. Choose another for one.', field="columns.time")
    uncensored = recipe.columns.get("event") == ""
    events = np.ones(len(times)) if uncensored else yes_or_no(roles, "event", SUCCESS.read(recipe), MEANS_ENDED)[0]
    rows = complete_rows(roles, times, events, *([labelled(roles.column("group"))] if roles.has("group") else []))
    used = times[rows.used]
    ended = events[rows.used] == 1
    roles.refuse("time", rows, used < 0, "A time is 0 or more. Correct it.")
    remedy = "Nothing can end at a time of 0. Enter a small time, such as half of the smallest unit recorded."
    roles.refuse("time", rows, (used == 0) & ended, remedy)
    if not np.ptp(used):
        raise InputError(
            f'"{roles.column("time").name}" is the same in every row. Choose another column.', field="columns.time"
        )
    return times, events, Rows(rows.used[used > 0], rows.skipped)  # what has only just begun says nothing


def _groups(roles: Roles, rows: Rows, times: Values, events: Values) -> list[Cohort]:
    if not roles.has("group"):
        return [Cohort("", times, events)]
    codes, names = labels_in(roles.column("group"), rows)
    if len(names) > _MOST_GROUPS or len(names) == len(times) > 3:
        raise InputError(
            f'The group "{roles.column("group").name}" has {len(names):,} labels in {ROW.counted(len(times))}. '
            f"Choose a column with at most {_MOST_GROUPS} labels, each shared by several rows.",
            field="columns.group",
        )
    return [Cohort(name, times[codes == place], events[codes == place]) for place, name in enumerate(names)]


def _baseline(recipe: Recipe, groups: Sequence[Cohort]) -> Cohort:
    if BASELINE.key not in recipe.options:
        return groups[default_baseline([group.name for group in groups])]
    wanted = written(str(BASELINE.read(recipe)))
    names = [group.name for group in groups if group.name]
    matching = [group for group in groups if label_key(group.name) == label_key(wanted)]
    if not matching:
        hint = suggestion(wanted, names) or "Choose a Group, or remove the baseline."
        raise InputError(f'There is no group "{wanted}" to compare with. {hint}', field=BASELINE.field)
    return next((group for group in matching if group.name == wanted), matching[0])


def read_problem(recipe: Recipe) -> SurvivalProblem:
    roles = roles_of(recipe)
    times, events, rows = _read(recipe, roles)
    groups = _groups(roles, rows, times[rows.used], events[rows.used])
    baseline = _baseline(recipe, groups)
    order = roles.order(roles.column("group")) if roles.has("group") else LabelOrder({})
    groups = [groups[place] for place in order.indices([group.name for group in groups])]
    priors = Priors(recipe, len(rows.used))
    time = roles.column("time")
    ended = events[rows.used].sum()
    if not (ended or priors.states(MEDIAN.key)):
        raise InputError(
            f'"{roles.column("event").name}" says that no row has ended, so the data cannot say how long things '
            'last. Check which label means ended, wait for events, or state a prior for "median_time".',
            field="columns.event",
        )
    typical = math.log(math.log(2) * times[rows.used].sum() / max(ended, 1))
    median = priors.scaled(MEDIAN, one_line(time.name), 1.0, partial(normal_around, typical, family="LogNormal"))
    if not median.proper and not all(group.events.any() for group in groups):
        raise InputError(
            f'Where "{roles.column("event").name}" says that no row has ended, a flat prior leaves the median time '
            'with no upper limit. Enter a plausible range for "median_time", such as "10 to 500".',
            field=f"priors.{MEDIAN.key}",
        )
    script = Script(roles.table, rows, ("shape", "median_time", "hazard_ratio", "scale"))
    index = f"[{script.labels(roles.column('group'))}]" if roles.has("group") else ""
    script.section("Priors", [f"median_time{index} ~ {median.text()}", f"shape ~ {priors.fixed(SHAPE).text()}"])
    if len(groups) > 1:
        ratio = f"(median_time[{quote_text(baseline.name)}] / median_time{index}) ^ shape"
        script.section("Each group's risk of ending, against the baseline's", [f"hazard_ratio{index} = {ratio}"])
    ending = script.numbers(roles.column("event"), events, "as 0 or 1") if roles.has("event") else ""
    censored = f", censored=1 - {ending}" if ending else ""
    observed = f"{script.numbers(time, times, 'as a number')} ~ Weibull(shape, scale{censored})"
    script.section("How the data arose", [f"scale = median_time{index} / log(2) ^ (1 / shape)", observed])
    on = [(SHAPE.key, SHAPE.key), *((MEDIAN.key, group.own(MEDIAN.key)) for group in groups)]
    grouped_by = roles.column("group").title if roles.has("group") else ""
    return SurvivalProblem(script.build(), rows, priors, on, time.heading, groups, baseline, grouped_by, order)
