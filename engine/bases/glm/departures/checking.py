"""Chooses the form of a regression: checks the data for each departure, and applies the remedies that are allowed."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.bases.glm.departures import curves, dates, family, grouping, interactions, scatter, seasons
from engine.bases.glm.departures.examined import FEWEST_SPARE, Examination, ExaminedDesign
from engine.bases.glm.design import Design
from engine.bases.glm.families import AUTOMATIC, FAMILY, IDENTITY, SHAPE, GlmFamily
from engine.bases.glm.inputs import SETTINGS, keeps_own_scale
from engine.bases.glm.predictors import INTERACTIONS
from engine.contract.assumptions import SPREAD, Check, Policy, Seen
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, hashable
from engine.contract.settings import Setting
from engine.tables.row_caches import row_cache

_EXAMINATIONS: Sequence[Examination] = (
    scatter.examine_outliers,
    grouping.examine_units,
    seasons.examine_seasons,
    dates.examine_dates,
    grouping.examine_between,
    grouping.examine_slopes,
    scatter.examine_spread,
    curves.examine_curves,
    curves.examine_modifiers,
    interactions.examine_interactions,
)
_MOST_ROUNDS = 3


class Advice(NamedTuple):
    """A family that would suit the data, where the user has fixed another."""

    family: GlmFamily
    says: str


class CheckedDesign(NamedTuple):
    design: Design
    checks: tuple[Check, ...] = ()
    advice: Advice | None = None


def _applied(examined: ExaminedDesign | None, so_far: CheckedDesign, policy: Policy) -> CheckedDesign:
    if examined is None:
        return so_far
    check = replace(examined.check, allowed=policy.allows(examined.check))
    return so_far._replace(
        design=examined.remedied() if check.allowed else examined.without, checks=(*so_far.checks, check)
    )


def _mended(design: Design, policy: Policy) -> CheckedDesign:
    """One departure can pass for another. So after any remedy, each is tested again with the others allowed for."""
    remedies: list[str] = []
    for _ in range(_MOST_ROUNDS):
        found = CheckedDesign(curves.with_stated_curves(design))
        for examine in _EXAMINATIONS:
            found = _applied(examine(found.design), found, policy)
        design = found.design
        before, remedies = remedies, [check.brief for check in found.checks if check.allowed]
        if remedies == before:
            break
    return found


def _advised(examined: ExaminedDesign | None, so_far: CheckedDesign) -> CheckedDesign:
    if examined is None or examined.check.seen is not Seen.YES:
        return so_far
    return so_far._replace(advice=Advice(examined.remedied().family, examined.check.says))


def _checked(plain: Design, policy: Policy, free: bool, free_shape: bool) -> CheckedDesign:
    """Only a `free` family gives way to another kind, and only a `free_shape`, with no prior, can be set."""
    if len(plain.rows.used) - len(plain.terms) - 1 < FEWEST_SPARE:
        few = CheckedDesign(curves.with_stated_curves(plain))
        return _applied(family.examine_overdispersion(few.design), few, policy)
    found = _mended(plain, policy)
    if plain.family.link is IDENTITY:
        share = family.examine_share(found.design) if free else None
        examined = share or family.examine_impossible(plain, found.design)
        if not free:
            return _with_misfit(_advised(examined, found))
        found = _applied(examined, found, policy)
        if found.design.family is not plain.family:
            again = _mended(found.design, policy)
            found = again._replace(checks=(found.checks[-1], *again.checks))
    found = _applied(family.examine_overdispersion(found.design), found, policy)
    zeros = family.examine_zeros(found.design)
    found = _applied(zeros, found, policy) if free else _advised(zeros, found)
    if free_shape:
        found = _applied(family.examine_tail(found.design), found, policy)
    if found.design.family.slots and not any(check.departure is SPREAD for check in found.checks):
        found = _applied(scatter.examine_spread(found.design), found, policy)  # counts have only now got a spread
    return _with_misfit(found)


def _with_misfit(found: CheckedDesign) -> CheckedDesign:
    """A departure that has a remedy, and is ignored, would pass for one."""
    if any(check.ignored for check in found.checks) or (misfit := curves.leftover_pattern(found.design)) is None:
        return found
    return found._replace(checks=(*found.checks, misfit))


@dataclass(frozen=True)
class _Asked:
    """All that the choice of a model depends on."""

    key: Hashable
    policy: Policy
    free: bool
    free_shape: bool
    read: Callable[[], Design] = field(compare=False)


@row_cache(maxsize=4)
def _remembered(asked: _Asked) -> CheckedDesign:
    return _checked(asked.read(), asked.policy, asked.free, asked.free_shape)


def checked_design(recipe: Recipe, roles: Roles, read: Callable[[], Design], *more: Setting) -> CheckedDesign:
    """Keyed on the data and on the settings that `read` uses, so that editing a prior runs no test again."""
    options = [recipe.options.get(setting.key) for setting in (*SETTINGS, INTERACTIONS, *more)]
    free = FAMILY.read(recipe) == AUTOMATIC and not keeps_own_scale(recipe)
    key = recipe.analysis, roles, hashable(options)
    return _remembered(_Asked(key, Policy.of(recipe), free, SHAPE.key not in recipe.priors, read))
