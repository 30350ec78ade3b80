"""What a ranking asks for, and how its recipe is read."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.arrays import lazy
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Choice, Labels, Number
from engine.errors import InputError, blaming
from engine.exact.conjugate.components import BETAS, GAMMAS, RateComponents
from engine.figures.marks import Values
from engine.inputs.entries import Layout, ObservationsInput, Role
from engine.inputs.fields import Word
from engine.inputs.grid import Grid, GridColumn
from engine.inputs.kinds import KindChoice
from engine.inputs.priors import EVENT_RATE, PROPORTION, SPREAD, PriorInput
from engine.observations.events import Events, read_batches, read_counts, read_outcomes
from engine.tables.selection import ALL_ROWS
from engine.tables.table import Table
from engine.wording.nouns import Noun, capitalised, listed
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit

POOLING_PRIORS = {"rate": ("mean", "concentration"), "counts": ("inverse_scale", "shape")}
_MOST_COLUMNS = 200  # looked into for the groups
# Both Pareto priors are flat in how far the groups' rates scatter (Gelman and others, Bayesian Data Analysis, 5.3).
_SCALES = {
    "mean": PROPORTION,
    "concentration": SPREAD._replace(default="Pareto(0.5, 1)"),
    "shape": SPREAD._replace(default="Pareto(0.5, 0.1)"),
    "inverse_scale": SPREAD,
}


@dataclass(frozen=True)
class _PoolingChoice(Choice):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """Each way of pooling has priors of its own."""
        changed = super().write(recipe, value)
        return changed if pooled(changed) == pooled(recipe) else replace(changed, priors={})


KIND = KindChoice(
    "kind",
    "Each group has",
    {"rate": "A share of trials", "counts": "A count of events"},
    {"rate": ("successes", "trials"), "counts": ("count", "exposure")},
)
POOLING = _PoolingChoice(
    "pooling",
    "Pooling",
    {"partial": "Learn from all", "none": "Each on its own"},
    tip="With partial pooling, a group with few data is drawn towards what is typical of all groups.",
)
QUANTILE = Number(
    "quantile",
    "Rank by the percentile",
    default=0.95,
    unit=PERCENT,
    low=0,
    high=1,
    inclusive=False,
    refits=False,
    tip="95% ranks by how high each rate could be, 5% by how high it surely is, and 50% by the best estimate.",
)
ORDER = Choice("order", "First place goes to", {"highest": "The highest", "lowest": "The lowest"}, refits=False)
TOP = Number(
    "top",
    "Places that count as the top",
    default=3,
    unit=WHOLE,
    low=1,
    refits=False,
    tip="The table gives each group's chance of truly being in these places.",
)
SUCCESS = Labels("success", "Counts as success")


class Words(NamedTuple):
    group: Noun
    outcome: Noun
    size: Noun
    counts: bool

    @staticmethod
    def asked(recipe: Recipe) -> list[Word]:
        if KIND.current(recipe) == "counts":
            own = [Word("outcome", "Event", "event"), Word("unit", "Counted per", "period")]
        else:
            own = [Word("outcome", "Outcome", "success"), Word("unit", "Out of each", "trial")]
        return [Word("group", "Ranked", "group"), *own]

    @classmethod
    def of(cls, recipe: Recipe) -> "Words":
        group, outcome, size = (recipe.noun(word.key, word.default) for word in cls.asked(recipe))
        return cls(group, outcome, size, KIND.current(recipe) == "counts")

    @property
    def rate(self) -> str:
        return f"rate of {self.outcome.many} per {self.size.one}" if self.counts else f"{self.outcome.one} rate"

    @property
    def unit(self) -> Unit:
        return PLAIN if self.counts else PERCENT


def pooled(recipe: Recipe) -> bool:
    return recipe.options.get(POOLING.key) != "none"


def prior_inputs(recipe: Recipe) -> list[PriorInput]:
    words = Words.of(recipe)
    if pooled(recipe):
        keys, weight = POOLING_PRIORS[KIND.current(recipe)], f"How many {words.size.many} the typical rate is worth"
        titles = {
            "mean": "",
            "concentration": f"{weight}. The more, the more alike.",
            "inverse_scale": f"{weight}.",
            "shape": "At 4, rates scatter by half their mean. At 100, by a tenth.",
        }
        return [PriorInput(key, _SCALES[key], words.size, titles[key], key.replace("_", " ")) for key in keys]
    return [PriorInput("rate", EVENT_RATE if words.counts else PROPORTION, words.size, short="rate")]


def refuse_unused_priors(recipe: Recipe) -> None:
    used = [each.key for each in prior_inputs(recipe)]
    for key in recipe.priors.keys() - used:
        setting = f'kind = "{KIND.read(recipe)}" and pooling = "{POOLING.read(recipe)}"'
        names = listed([f'"{each}"' for each in used])
        message = f'With {setting}, the prior "{key}" is not used. Remove it and give {names}, or change those options.'
        raise InputError(message, field=POOLING.field)


class _GroupsInput(ObservationsInput):
    def attach(self, recipe: Recipe, table: Table | None, layout: Layout | None = None) -> Recipe:
        """In rows of totals, what is ranked is the text with the most labels: the hotels, not their regions."""
        recipe = super().attach(recipe, table, layout)
        if table is None or recipe.select != ALL_ROWS or table.has("group") or "outcome" in recipe.columns:
            return recipe
        named = zip(table.names[:_MOST_COLUMNS], table.contents, strict=False)
        labels = {name: len(set(each.cells.sample())) for name, each in named if each.likely_kind() == "text"}
        best = max(
            labels, key=lambda name: (not name.casefold().endswith((" id", "_id", "code")), labels[name]), default=""
        )
        return recipe.with_value("columns", "group", best) if best else recipe


def observations_input(recipe: Recipe) -> ObservationsInput:
    words = Words.of(recipe)
    name, events, sizes = (capitalised(text) for text in (words.group.one, words.outcome.many, words.size.many))
    group, date = Role("group", name, ("text",)), Role("date", "Date", ("date",), optional=True)
    if words.counts:
        columns = [GridColumn("count", events, WHOLE), GridColumn("exposure", sizes, PLAIN, optional=True)]
        roles = [group, Role("count", events), Role("exposure", sizes, optional=True), date]
        layouts = [Layout("One row for each count", roles)]
    else:
        columns = [GridColumn("successes", events, WHOLE), GridColumn("trials", sizes, WHOLE)]
        outcome = Role("outcome", "Outcome", ("yes_no", "text"), success_option=SUCCESS.key)
        layouts = [
            Layout("Rows of totals", [group, Role("successes", events), Role("trials", sizes), date]),
            Layout(f"One row for each {words.size.one}", [group, outcome, date]),
        ]
    return _GroupsInput([Grid([GridColumn("group", name), *columns], row=words.group.one)], layouts)


@dataclass(frozen=True, eq=False)
class RankedGroups:
    """`codes` holds each used row's place among `names`."""

    family: RateComponents
    names: list[str]
    codes: NDArray[np.intp]
    tallies: Events
    roles: Roles

    def totals(self, rows: NDArray[np.intp] | slice) -> tuple[Values, Values]:
        events, sizes = (np.bincount(self.codes[rows], each[rows], len(self.names)) for each in self.tallies[1:3])
        return events.astype(float), sizes.astype(float)

    @lazy
    def events(self) -> Values:
        return self.totals(slice(None))[0]

    @lazy
    def sizes(self) -> Values:
        return self.totals(slice(None))[1]

    @lazy
    def overall(self) -> float:
        return float(self.events.sum() / self.sizes.sum())

    @lazy
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}


def read_groups(recipe: Recipe) -> RankedGroups:
    words, roles = Words.of(recipe), Roles.of(recipe)
    if roles is None:
        message = f"There is nothing to rank yet. Enter at least two {words.group.many}, or choose a table."
        raise InputError(message, field="table")
    events = observations_input(recipe).layout(recipe).roles[1].key
    if not roles.has(events) and roles.has(other := "successes" if words.counts else "count"):
        remedy = f'kind = "{"rate" if words.counts else "counts"}"'
        raise InputError(f'These data have "{other}" and no "{events}". Choose {remedy}.', field=KIND.field)
    groups = _read(roles, events, SUCCESS.read(recipe))
    if len(groups.names) < 2:
        found = f'only one {words.group.one}, "{groups.names[0]}"' if groups.names else "no complete row"
        message = (
            f"A ranking needs at least two {words.group.many}, and there is {found}. Add more, or check the columns."
        )
        raise InputError(message, field="columns.group")
    if not groups.sizes.any():
        raise InputError(f"No {words.group.one} has any {words.size.many} yet. Enter some.", field="table")
    return groups


@lru_cache(maxsize=4)
def _read(roles: Roles, events: str, success: tuple[str, ...] | None) -> RankedGroups:
    with blaming("columns.group"):
        labels = roles.column("group").labels()
    key = np.where(labels.codes < 0, math.nan, 0.0)
    if events == "outcome":
        tallies = read_outcomes(roles, events, success, key)
    else:
        tallies = read_counts(roles, events, key) if events == "count" else read_batches(roles, key)
    present, codes = np.unique(labels.codes[tallies.rows.used], return_inverse=True)
    names = [labels.names[code] for code in present.tolist()]
    return RankedGroups(GAMMAS if events == "count" else BETAS, names, codes, tallies, roles)
