"""Several rows for each unit, such as a user's visits. They are worth fewer independent rows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.contract.assumptions import CLUSTERS, Check, Policy, Seen
from engine.contract.roles import Roles
from engine.estimators.design_effects import Dependence, clustering, combined_p_value
from engine.figures.figure import Figure
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.departures.pictures import spread_picture
from engine.observations.units import Units, candidate_units, stated_units
from engine.wording.names import mentioned
from engine.wording.numbers import plain

SIGNIFICANCE = 0.02  # for a column that only might be a unit
_REMEDY = "the rows were discounted to an effective sample size, from the cluster-robust variance by {}"


class TestedUnits(NamedTuple):
    units: Units
    groups: list[Dependence]

    @property
    def p_value(self) -> float:
        return combined_p_value(each.p_value for each in self.groups)

    @property
    def matters(self) -> bool:
        """A column that is surely a unit needs no more than a hint, since allowing for it costs little."""
        return self.p_value < (0.2 if self.units.evident else SIGNIFICANCE)


def count_in_words(count: float, worth: float, things: str = "rows") -> str:
    return f"the {count:,.0f} {things} are worth about {plain(max(worth, 1), 2)} independent ones"


def worth_in_words(groups: Groups, design_effects: list[float]) -> str:
    rows = sum(len(group.values) for group in groups)
    worth = sum(len(group.values) / effect for group, effect in zip(groups, design_effects, strict=True))
    return count_in_words(rows, worth)


def likeliest_units(
    roles: Roles, rows: Sequence[np.ndarray], test: Callable[[Units], list[Dependence]]
) -> TestedUnits | None:
    """The stated units, or the first candidate that matters, or else the first. An empty `test` rules one out."""
    stated = stated_units(roles)
    first = None
    for units in [stated] if stated else candidate_units(roles, rows):
        tested = TestedUnits(units, test(units))
        if tested.matters:
            return tested
        if tested.groups:
            first = first or tested
    return first


def clusters_check(found: TestedUnits, worth: str, picture: Callable[[], Figure]) -> Check:
    name = mentioned(found.units.name)
    says = f"Rows with the same {name} are no more alike than any others."
    if found.matters:
        says = f"Rows with the same {name} are alike, so {worth}."
    seen = Seen.YES if found.matters else Seen.NO
    brief = f"several rows for each {name}"
    return Check(CLUSTERS, seen, says, brief, _REMEDY.format(name), picture, stated=found.units.stated)


def examine_clusters(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    roles = groups[0].roles
    assert roles is not None
    residuals = [kind.residuals(group) for group in groups]
    rows = [group.rows.used for group in groups]

    def test(units: Units) -> list[Dependence]:
        if len(groups) > 1 and not units.evident and np.median(units.groups_of_each(rows)) > 1:
            return []  # such as a country: every group has its share of each, so it blurs no difference
        return [clustering(own, g.sizes, units.codes[g.rows.used]) for g, own in zip(groups, residuals, strict=True)]

    found = likeliest_units(roles, rows, test)
    if found is None:
        return None
    effects = [each.design_effect for each in found.groups]
    shown = max(groups, key=lambda group: len(group.values))
    units = found.units

    def picture() -> Figure:
        return spread_picture(kind, shown, units.name, codes=units.codes[shown.rows.used])

    check = clusters_check(found, worth_in_words(groups, effects), picture)
    return Examined(check, lambda: [group.discounted(effect) for group, effect in zip(groups, effects, strict=True)])
