"""Splits observations by group, and gives each group its priors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.beliefs.combined import Product
from engine.beliefs.distribution import Distribution
from engine.beliefs.scored import Scored, scored
from engine.contract.assumptions import Check
from engine.contract.recipe import Recipe
from engine.contract.roles import Roles, Rows
from engine.errors import InputError, suggestion
from engine.exact.update import update
from engine.formulas.keys import Key
from engine.inputs.arms import MOST_GROUPS, place_of
from engine.inputs.scaled import Scaled
from engine.observations.departures.blocks import Blocked
from engine.observations.kind import ParameterProblem
from engine.observations.observed import Observed
from engine.observations.units import candidate_units, stated_units
from engine.tables.row_caches import row_cache
from engine.wording.nouns import listed


class Group(NamedTuple):
    """Its quantity is the product of the unknowns of its `parts`, of which most kinds have one."""

    name: str
    parts: Sequence[ParameterProblem]
    default: Scaled | None = None  # the prior of one part, if that was scaled to the data of all groups

    @property
    def observed(self) -> Observed:
        return self.parts[0].observed

    @property
    def prior(self) -> Distribution:
        return self.parts[0].prior

    def with_prior(self, prior: Distribution) -> "Group":
        """On the first part."""
        return self._replace(parts=[self.parts[0]._replace(prior=prior), *self.parts[1:]])

    def belief(self, rows: int | None = None) -> Scored:
        """As it would be after only the earliest `rows`."""
        seen = [part.observed.first(len(part.observed.values) if rows is None else rows) for part in self.parts]
        factors = [update(part.prior, each).posterior for part, each in zip(self.parts, seen, strict=True)]
        if not all(factor.proper for factor in factors):
            raise InputError(f'There is nothing to go on for "{self.name}" yet. Add observations.')
        return scored(factors[0]) if len(factors) == 1 else Product(*factors)


@dataclass(frozen=True, eq=False)
class Split:
    """`codes` gives the group of each of the used `rows`."""

    roles: Roles
    rows: Rows
    codes: NDArray[np.intp]
    names: Sequence[str]
    observed: Sequence[Observed]
    checks: Sequence[Check] = ()
    blocked: Blocked = Blocked()  # noqa: RUF009


@row_cache(maxsize=8)
def split(whole: Observed) -> Split:
    """In order of first appearance. A row with no group is skipped."""
    if whole.roles is None:
        raise InputError("Enter two or more groups with their observations, or choose a table.", field="table")
    whole, codes, names = whole.labelled("group")
    assert whole.roles is not None
    _check_count(names, whole.roles.column("group").name)
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return Split(whole.roles, whole.rows, codes, names, [whole.take(own) for own in members])


@row_cache(maxsize=8)
def narrowed(whole: Split, groups: tuple[Observed, ...]) -> Split:
    """Without the rows that its `groups` have set aside."""
    if not any(group.set_aside for group in groups):
        return whole
    kept = np.isin(whole.rows.used, np.concatenate([group.rows.used for group in groups]))
    rows = whole.rows._replace(used=whole.rows.used[kept])
    return replace(whole, rows=rows, codes=whole.codes[kept], observed=groups)


@row_cache(maxsize=8)
def unit_counts(whole: Split) -> list[float] | None:
    """How many users, or the like, each group has. None unless the rows name them, and each keeps to one group."""
    rows = [group.rows.used for group in whole.observed]
    units = stated_units(whole.roles) or next(candidate_units(whole.roles, rows), None)
    if units is None or not units.evident or np.median(units.groups_of_each(rows)) > 1:
        return None
    return [float(np.count_nonzero(np.bincount(units.codes[own]))) for own in rows]


def _check_count(names: Sequence[str], column: str) -> None:
    if len(names) > MOST_GROUPS:
        raise InputError(
            f'The column "{column}" has {len(names):,} groups, and a comparison takes at most {MOST_GROUPS}. '
            "Check that it is the right column, or use Ranking for many groups.",
            field="columns.group",
        )
    if len(names) < 2:
        found = f'Only one group, "{names[0]}", has' if names else "No group has"
        message = f'{found} a complete row in "{column}". A comparison needs two or more groups: add another.'
        raise InputError(message, field="columns.group")


def own_priors(recipe: Recipe, keys: Sequence[str], names: Sequence[str]) -> list[dict[str, str]]:
    """For each group, the key in the recipe that holds each of its stated priors, such as "rate[B]" for "rate"."""
    found: list[dict[str, str]] = [{} for _ in names]
    for key in sorted(recipe.priors, key=len):
        shared, labels = Key.typed(key)
        if shared not in keys:
            allowed = listed([f'"{each}"' for each in keys])
            raise InputError(
                f'This kind of comparison has priors on {allowed}, not "{key}". Remove it.', field="priors"
            )
        label = "".join(labels)
        place = place_of(label, names)
        if labels and place is None:
            message = f'The prior "{key}" is for "{label}", which is not a group. {suggestion(label, names)}'
            raise InputError(message, field=f"priors.{key}")
        for own in found if place is None or not labels else [found[place]]:
            own[shared] = key
    return found
