"""How long things last, when some have not ended yet: a Weibull model with censoring."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.analyses.survival.fit import BEYOND, Cohort, Lifetimes
from engine.analyses.survival.views import curves_page, medians_page, ratios_page, steps_preview
from engine.bases.glm.outcome import SUCCESS, yes_or_no
from engine.bases.sampled.base import Guided, Written, method_card
from engine.bases.sampled.priors import Priors, normal_around, positive, priors_card
from engine.bases.sampled.script import Script, complete_rows, labelled, labels_in, roles_of, written
from engine.contract.cards import Card
from engine.contract.comparable import CHECK_SETTINGS
from engine.contract.finding import Finding, Notice, View
from engine.contract.posterior import Posterior
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.contract.settings import INTERVAL, Setting
from engine.errors import InputError, suggestion
from engine.figures.marks import Values
from engine.formulas.parser import quote_text
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import LabelInput, SettingsInput
from engine.mcmc.snapshot import Snapshot
from engine.tables.labels import label_key
from engine.views.summary import key_figure
from engine.wording.chances import quoted
from engine.wording.nouns import ROW, Noun, listed
from engine.wording.numbers import chance
from engine.wording.printable import one_line

BASELINE = Setting("baseline", "Compare with", tip="The group against which hazard ratios are given.")
SHAPE = positive(
    "shape", "Shape", "Above 1 the risk rises with age, and below 1 it falls (Weibull shape).", "LogNormal(0, 1)"
)
MEDIAN = positive("median_time", "Median time of each group", "The time by which half have ended.")
_ROLES = (
    Role("time", "Time"),
    Role("event", "Has ended", ("yes_no", "text"), success_option=SUCCESS.key, success_label="Ended when it is"),
    Role("group", "Group", ("text",), optional=True),
)
_EVENT = Noun("event", "events")
_MOST_GROUPS = 100


@dataclass(frozen=True, eq=False)
class SurvivalProblem(Written):
    column: str
    groups: Sequence[Cohort]  # one with no name, if there is no column of groups
    baseline: Cohort
    grouped_by: str


class Survival(Guided[SurvivalProblem]):
    title = "Survival"
    question = "How long do things last, and for whom longer?"
    icon = "stairs-down"
    roles = ("time", "event", "group")
    priors = (SHAPE.key, MEDIAN.key)
    settings = (SUCCESS, BASELINE, BEYOND, *CHECK_SETTINGS)

    def cards(self, recipe: Recipe) -> Sequence[Card]:
        grouped = recipe.columns.get("group", recipe.outline and recipe.outline.has("group"))
        compare = [LabelInput(BASELINE, "group")] * bool(grouped or BASELINE.key in recipe.options)
        return [
            Card("Observations", [ObservationsInput(layouts=[Layout("One row for each", _ROLES)])]),
            Card("Question", [SettingsInput([BEYOND]), *compare]),
            priors_card(recipe, [MEDIAN, SHAPE]),
            method_card(),
        ]

    def check(self, recipe: Recipe) -> SurvivalProblem:
        roles = roles_of(recipe)
        times, events, rows = _read(recipe, roles)
        groups = _groups(roles, rows, times[rows.used], events[rows.used])
        baseline, priors, time = _baseline(recipe, groups), Priors(recipe, len(rows.used)), roles.column("time")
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
        censored = f", censored=1 - {ending}" * bool(ending)
        observed = f"{script.numbers(time, times, 'as a number')} ~ Weibull(shape, scale{censored})"
        script.section("How the data arose", [f"scale = median_time{index} / log(2) ^ (1 / shape)", observed])
        on = [(SHAPE.key, SHAPE.key), *((MEDIAN.key, group.own(MEDIAN.key)) for group in groups)]
        grouped_by = roles.column("group").name if roles.has("group") else ""
        return SurvivalProblem(script.build(), rows, priors, on, time.name, groups, baseline, grouped_by)

    def describe(self, recipe: Recipe, problem: SurvivalProblem, run: Snapshot) -> Finding:
        found = Lifetimes(recipe, problem.column, problem.groups, problem.baseline, run, INTERVAL.read(recipe))
        ended = sum(group.events.sum() for group in problem.groups)
        views = [View("Survival", partial(curves_page, found)), View("Median times", partial(medians_page, found))]
        shown = [problem.baseline, *found.others][:2]
        figures = [key_figure(found.median(group), "The time by which half have ended.") for group in shown]
        if found.others:
            views.append(View("Hazard ratios", partial(ratios_page, found)))
            figures.append(key_figure(found.ratio(shown[1]), "The risk of ending at any moment, as a ratio."))
        else:
            figures.append(key_figure(found.lasting(shown[0])))
        return Finding(
            *_sentences(found, problem.grouped_by),
            figures,
            views,
            _cautions(found),
            posterior=Posterior(found.quantities),
            values=found.values,
            preview=partial(steps_preview, problem.column, problem.groups),
            model="Weibull survival with right censoring" + ", and one shape for all groups" * bool(found.others),
            data=f"{_EVENT.counted(ended)} in {ROW.counted(len(problem.rows.used))} of {problem.column}",
        )


def _read(recipe: Recipe, roles: Roles) -> tuple[Values, Values, Rows]:
    """Only a recipe that says outright that it has no column of events counts every row as ended."""
    if roles.column("time").kind == "date":
        message = f'"{roles.column("time").name}" holds dates. Choose a column that says how long each row lasted.'
        raise InputError(message, field="columns.time")
    times, chosen = roles.numbers("time"), [roles.column(role) for role in Survival.roles if roles.has(role)]
    for column in (column for column in chosen if chosen.count(column) > 1):
        raise InputError(f'"{column.name}" is chosen for two roles. Choose another for one.', field="columns.time")
    uncensored = recipe.columns.get("event") == ""
    events = np.ones(len(times)) if uncensored else yes_or_no(roles, "event", SUCCESS.read(recipe), SUCCESS)[0]
    rows = complete_rows(roles, times, events, *([labelled(roles.column("group"))] if roles.has("group") else []))
    used, ended = times[rows.used], events[rows.used] == 1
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
        return groups[0]
    wanted, names = written(str(BASELINE.read(recipe))), [group.name for group in groups if group.name]
    matching = [group for group in groups if label_key(group.name) == label_key(wanted)]
    if not matching:
        hint = suggestion(wanted, names) or "Choose a Group, or remove the baseline."
        raise InputError(f'There is no group "{wanted}" to compare with. {hint}', field=BASELINE.field)
    return next((group for group in matching if group.name == wanted), matching[0])


def _sentences(found: Lifetimes, grouped_by: str) -> tuple[str, str]:
    base, shape, time = found.baseline, found.run.draws(SHAPE.key), quoted(found.column, 30)
    rising = float((shape > 1).mean())
    ageing = "It is not clear whether the risk of ending rises or falls with age."
    if abs(2 * rising - 1) >= found.interval:
        ageing = f"The risk of ending {'rises' if rising > 0.5 else 'falls'} with age."
    ageing *= any(group.events.any() for group in found.groups)
    if not found.others:
        return f"Half last beyond {found.median(base).about} in {time}, {found.median(base).likely}.", ageing
    other = found.others[0]
    longer = float((found.run.draws(other.own("hazard_ratio")) < 1).mean())
    first, second = (other, base) if longer > 0.5 else (base, other)
    sure, names = max(longer, 1 - longer), (quoted(first.name, 30), quoted(second.name, 30))
    medians = f"the median of {time} is {found.median(first).about}, against {found.median(second).about}"
    if 2 * sure - 1 >= found.interval:
        headline = f"{names[0]} lasts longer than {names[1]}: {medians}."
    else:
        headline = f"{names[0]} may last longer than {names[1]}, but that is not settled: {medians}."
    among = f" Of all the groups, {quoted(other.name, 30)} differs most surely from {quoted(base.name, 30)}."
    headline = f"By {quoted(grouped_by, 30)}, {headline}"
    return headline, f"The chance that it lasts longer is {chance(sure)}.{among * (len(found.others) > 1)} {ageing}"


def _cautions(found: Lifetimes) -> list[Notice]:
    idle = [quoted(group.name or found.column) for group in found.groups if not group.events.any()]
    early = [
        quoted(group.name or found.column)
        for group in found.groups
        if found.run.final and group.events.any() and found.median(group).median > 1.5 * group.times.max()
    ]
    texts = {
        "No column says which rows have ended, so all count as ended.": found.recipe.columns.get("event") == "",
        f"Nothing has ended yet in {listed(idle)}. The data give only a lower limit there, and the rest comes from "
        "the prior. State a range for the median time that you believe, or wait for events.": idle,
        f"The median time of {listed(early)} lies well beyond the longest time observed. It rests on the Weibull "
        "shape carrying on.": early,
    }
    return [Notice(text) for text, names in texts.items() if names]


ANALYSIS = Survival()
