"""What a ranking asks for, and how its recipe is read."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from engine.analyses.ranking.fit import RankingProblem
from engine.analyses.ranking.kinds import Ranked, grouped, ranked_kind
from engine.contract.assumptions import Policy
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles
from engine.contract.settings import Choice, Number
from engine.errors import IncompleteError, InputError
from engine.inputs.fields import Word
from engine.inputs.grid import GridColumn, GridEntry
from engine.inputs.kinds import KindChoice
from engine.inputs.observations import DATE, ObservationsInput
from engine.inputs.priors import SPREAD, PriorInput
from engine.inputs.role import Role
from engine.observations.departures.many_groups import checked_groups
from engine.observations.grouped import GroupedRows
from engine.observations.units import UNIT
from engine.wording.nouns import Noun, capitalised, listed
from engine.wording.numbers import PERCENT, WHOLE, Unit


@dataclass(frozen=True)
class _PoolingChoice(Choice):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """Each way of pooling has priors of its own."""
        changed = super().write(recipe, value)
        return changed if pooled(changed) == pooled(recipe) else replace(changed, priors={})


@dataclass(frozen=True)
class _RankedChoice(KindChoice):
    def write(self, recipe: Recipe, value: Any) -> Recipe:
        """A column keeps its role only if the new kind has that role."""
        changed = super().write(recipe, value)
        roles = {role.key for layout in observations_input(changed).layouts for role in layout.roles}
        return replace(changed, columns={role: name for role, name in changed.columns.items() if role in roles})


KIND = _RankedChoice(
    "kind",
    "Each group has",
    {"rate": "A share of trials", "counts": "A count of events", "measurement": "Measurements", "ratings": "Ratings"},
    {
        "rate": ("successes", "trials"),
        "counts": ("count", "exposure"),
        "measurement": ("value", "trials"),
        "ratings": ("value", "trials"),
    },
)
POOLING = _PoolingChoice(
    "pooling",
    "Small groups",
    {"partial": "Learn from all", "none": "Each on its own"},
    tip="A group with few data can be drawn towards what is typical of all groups (partial pooling).",
)
QUANTILE = Number(
    "quantile",
    "Percentile",
    default=0.95,
    unit=PERCENT,
    low=0,
    high=1,
    inclusive=False,
    refits=False,
    tip="95% ranks by how high each could be, 5% by how high it surely is, and 50% by the best estimate.",
)
ORDER = Choice("order", "First place goes to", {"highest": "The highest", "lowest": "The lowest"}, refits=False)
TOP = Number(
    "top",
    "Places in the top",
    default=3,
    unit=WHOLE,
    low=1,
    refits=False,
    tip="The table gives each group's chance of truly being in these places.",
)


_GROUP = Word("group", "Each one is a", "group")


def kind_of(recipe: Recipe) -> Ranked:
    return ranked_kind(KIND.current(recipe), recipe)


class RankingWords(NamedTuple):
    """`rate` is what each group has, such as "complaint rate" or "average wait", and `seen` what was seen of it."""

    ranked: Ranked
    group: Noun
    size: Noun
    rate: str
    seen: str

    @staticmethod
    def asked(recipe: Recipe) -> list[Word]:
        return [_GROUP, *kind_of(recipe).observations.words]

    @classmethod
    def of(cls, recipe: Recipe) -> "RankingWords":
        ranked = kind_of(recipe)
        group = recipe.noun(_GROUP.key, _GROUP.default)
        return cls(ranked, group, ranked.size_noun(recipe), ranked.label(recipe), ranked.seen_words(recipe))

    @property
    def unit(self) -> Unit:
        return self.ranked.observations.unit


def pooled(recipe: Recipe) -> bool:
    return recipe.options.get(POOLING.key) != "none"


def prior_inputs(recipe: Recipe) -> list[PriorInput]:
    words = RankingWords.of(recipe)
    ranked = words.ranked
    kind = ranked.observations
    if not pooled(recipe):
        return [PriorInput(kind.unknown, kind.scale, words.size, short=ranked.noun)]
    # This prior is flat in how far the groups scatter (Gelman and others, Bayesian Data Analysis, 5.3).
    agreement = SPREAD._replace(default=f"Pareto(0.5, {ranked.loosest})")
    weight = f"How many {words.size.many} the typical {ranked.noun} is worth"
    inputs = {
        "concentration": (agreement, f"{weight}. The more, the more alike."),
        "inverse_scale": (SPREAD, f"{weight}."),
        "shape": (agreement, "At 4, rates scatter by half their mean. At 100, by a tenth."),
    }
    asked = {key: inputs.get(key, (kind.scale, "")) for key in ranked.pooling_priors}
    return [PriorInput(key, scale, words.size, title, key.replace("_", " ")) for key, (scale, title) in asked.items()]


def _refuse_unused_priors(recipe: Recipe) -> None:
    used = [each.key for each in prior_inputs(recipe)]
    for key in recipe.priors.keys() - used:
        setting = listed([f'"{each.choices[each.read(recipe)]}"' for each in (KIND, POOLING)])
        names = listed([f'"{each}"' for each in used])
        message = f'With {setting}, the prior "{key}" is not used. Remove it and give {names}, or change those options.'
        raise InputError(message, field=POOLING.field)


def observations_input(recipe: Recipe) -> ObservationsInput:
    words = RankingWords.of(recipe)
    kind = words.ranked.observations
    name = capitalised(words.group.one)
    group = GridColumn("group", name)
    grids = [GridEntry([group, *kind.typed(recipe)], row=words.ranked.row_noun or words.group.one)]
    if summaries := kind.summarised(recipe):
        grids = [replace(grids[0], title="Values"), GridEntry([group, *summaries], words.group.one, "Summaries")]
    layouts = kind.layouts(recipe, [Role("group", name, ("text",))], [DATE, UNIT])
    return ObservationsInput(grids, layouts if words.ranked.row_noun else layouts[::-1], kinds=KIND)


def _read_groups(recipe: Recipe) -> GroupedRows:
    words = RankingWords.of(recipe)
    roles = Roles.of(recipe)
    if roles is None:
        message = f"There is nothing to rank yet. Enter at least two {words.group.many}, or choose a table."
        raise IncompleteError(message, field="table")
    needed = observations_input(recipe).layout(recipe).roles[1].key
    for key, (other, _) in KIND.roles.items():
        if other != KIND.roles[KIND.current(recipe)][0] and not roles.has(needed) and roles.has(other):
            message = f'These data have "{other}" and no "{needed}". Choose "{KIND.choices[key]}".'
            raise InputError(message, field=KIND.field)
    groups = grouped(words.ranked, words.ranked.observations.observe(recipe))
    if len(groups.names) < 2:
        found = f'only one {words.group.one}, "{groups.names[0]}"' if groups.names else "no complete row"
        message = (
            f"A ranking needs at least two {words.group.many}, and there is {found}. Add more, or check the columns."
        )
        raise InputError(message, field="columns.group")
    if not groups.totals[1].any():
        raise InputError(f"No {words.group.one} has any {words.size.many} yet. Enter some.", field="table")
    return groups


def read_problem(recipe: Recipe) -> RankingProblem:
    _refuse_unused_priors(recipe)
    priors = {each.key: each.read(recipe) for each in prior_inputs(recipe)}
    ranked = kind_of(recipe)
    policy = Policy.of(recipe)
    seen = _read_groups(recipe)
    groups, checks = checked_groups(seen, policy, ranked.examinations)
    priors = ranked.suited(priors, recipe.priors.keys(), groups)
    if not (pooled(recipe) or recipe.priors) and (rare := ranked.rare_events(groups)):
        checks = [*checks, replace(rare.check, allowed=policy.allows(rare.check))]
        priors = {"rate": rare.prior} if checks[-1].allowed else priors
    return RankingProblem(ranked, seen, groups, priors, checks)
