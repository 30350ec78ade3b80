"""What a ranking asks for, and how its recipe is read."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.arrays import lazy
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Choice, Number
from engine.errors import InputError
from engine.exact.conjugate.components import RateComponents
from engine.figures.marks import Values
from engine.inputs.entries import DATE, ObservationsInput
from engine.inputs.fields import Word
from engine.inputs.grid import Grid, GridColumn
from engine.inputs.kinds import KindChoice
from engine.inputs.priors import PROPORTION, SPREAD, PriorInput
from engine.inputs.role import Role
from engine.observations.binomial import BINOMIAL
from engine.observations.events import Events
from engine.observations.observed import Observed
from engine.observations.poisson import POISSON
from engine.wording.nouns import Noun, capitalised, listed
from engine.wording.numbers import PERCENT, WHOLE, Unit

POOLING_PRIORS = {"rate": ("mean", "concentration"), "counts": ("inverse_scale", "shape")}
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


_KINDS: dict[str, Events] = {"rate": BINOMIAL, "counts": POISSON}
_GROUP = Word("group", "Ranked", "group")


class RankingWords(NamedTuple):
    kind: Events
    group: Noun
    outcome: Noun
    size: Noun
    rate: str

    @staticmethod
    def asked(recipe: Recipe) -> list[Word]:
        return [_GROUP, *_KINDS[KIND.current(recipe)].words]

    @classmethod
    def of(cls, recipe: Recipe) -> "RankingWords":
        kind = _KINDS[KIND.current(recipe)]
        return cls(kind, recipe.noun(_GROUP.key, _GROUP.default), *kind.nouns(recipe), kind.rate_words(recipe))

    @property
    def unit(self) -> Unit:
        return self.kind.unit


def pooled(recipe: Recipe) -> bool:
    return recipe.options.get(POOLING.key) != "none"


def prior_inputs(recipe: Recipe) -> list[PriorInput]:
    words = RankingWords.of(recipe)
    if pooled(recipe):
        keys, weight = POOLING_PRIORS[KIND.current(recipe)], f"How many {words.size.many} the typical rate is worth"
        titles = {
            "mean": "",
            "concentration": f"{weight}. The more, the more alike.",
            "inverse_scale": f"{weight}.",
            "shape": "At 4, rates scatter by half their mean. At 100, by a tenth.",
        }
        return [PriorInput(key, _SCALES[key], words.size, titles[key], key.replace("_", " ")) for key in keys]
    return [PriorInput("rate", words.kind.scale, words.size, short="rate")]


def refuse_unused_priors(recipe: Recipe) -> None:
    used = [each.key for each in prior_inputs(recipe)]
    for key in recipe.priors.keys() - used:
        setting = f'kind = "{KIND.read(recipe)}" and pooling = "{POOLING.read(recipe)}"'
        names = listed([f'"{each}"' for each in used])
        message = f'With {setting}, the prior "{key}" is not used. Remove it and give {names}, or change those options.'
        raise InputError(message, field=POOLING.field)


def observations_input(recipe: Recipe) -> ObservationsInput:
    words = RankingWords.of(recipe)
    name = capitalised(words.group.one)
    grid = Grid([GridColumn("group", name), *words.kind.typed(recipe)], row=words.group.one)
    layouts = words.kind.layouts(recipe, [Role("group", name, ("text",))], [DATE])
    return ObservationsInput([grid], layouts[::-1])  # totals are the usual form here


@dataclass(frozen=True, eq=False)
class RankedGroups:
    """`codes` holds each used row's place among `names`."""

    kind: Events
    observed: Observed
    codes: NDArray[np.intp]
    names: list[str]

    @property
    def family(self) -> RateComponents:
        return self.kind.family

    def totals(self, rows: NDArray[np.intp] | slice) -> tuple[Values, Values]:
        def summed(each: Values) -> Values:
            return np.bincount(self.codes[rows], each[rows], len(self.names)).astype(float)

        return summed(self.observed.values), summed(self.observed.sizes)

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
    words, roles = RankingWords.of(recipe), Roles.of(recipe)
    if roles is None:
        message = f"There is nothing to rank yet. Enter at least two {words.group.many}, or choose a table."
        raise InputError(message, field="table")
    events = observations_input(recipe).layout(recipe).roles[1].key
    for key, other in _KINDS.items():
        if other is not words.kind and not roles.has(events) and roles.has(other.columns[0]):
            message = f'These data have "{other.columns[0]}" and no "{events}". Choose kind = "{key}".'
            raise InputError(message, field=KIND.field)
    groups = _grouped(words.kind, words.kind.observe(recipe))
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
def _grouped(kind: Events, observed: Observed) -> RankedGroups:
    return RankedGroups(kind, *observed.labelled("group"))
