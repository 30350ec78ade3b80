"""Several rows for each unit, such as a user's visits. They are worth fewer independent rows."""

from functools import partial
from typing import NamedTuple

from engine.contract.assumptions import CLUSTERS, Check, Policy, Seen
from engine.estimators.design_effects import Dependence, clustering, combined_p_value
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.departures.pictures import spread_picture
from engine.observations.units import Units, candidate_units, stated_units
from engine.wording.chances import quoted
from engine.wording.numbers import plain

SIGNIFICANCE = 0.02  # for a column that only might be a unit
_REMEDY = "the rows were discounted to an effective sample size, from the cluster-robust variance by {}"


class _Tested(NamedTuple):
    units: Units
    groups: list[Dependence]

    @property
    def p_value(self) -> float:
        return combined_p_value(each.p_value for each in self.groups)

    @property
    def matters(self) -> bool:
        """A column that is surely a unit needs no more than a hint, since allowing for it costs little."""
        return self.p_value < (0.2 if self.units.evident else SIGNIFICANCE)


def worth_in_words(groups: Groups, design_effects: list[float]) -> str:
    rows = sum(len(group.values) for group in groups)
    worth = sum(len(group.values) / effect for group, effect in zip(groups, design_effects, strict=True))
    return f"the {rows:,} rows are worth about {plain(max(worth, 1), 2)} independent ones"


def examine_clusters(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    roles = groups[0].roles
    assert roles is not None
    stated = stated_units(roles)
    residuals = [kind.residuals(group) for group in groups]
    tested: list[_Tested] = []
    for units in [stated] if stated else candidate_units(roles, [group.rows.used for group in groups]):
        each = zip(groups, residuals, strict=True)
        tested.append(_Tested(units, [clustering(own, g.sizes, units.codes[g.rows.used]) for g, own in each]))
        if tested[-1].matters:
            break
    if not tested:
        return None
    found = tested[-1] if tested[-1].matters else tested[0]
    name = quoted(found.units.name, 30)
    effects = [each.design_effect for each in found.groups]
    says = f"Rows with the same {name} are no more alike than any others."
    if found.matters:
        says = f"Rows with the same {name} are alike, so {worth_in_words(groups, effects)}."
    shown = max(groups, key=lambda group: len(group.values))
    picture = partial(spread_picture, kind, shown, found.units.name, codes=found.units.codes[shown.rows.used])
    seen = Seen.YES if found.matters else Seen.NO
    check = Check(CLUSTERS, seen, says, f"several rows for each {name}", _REMEDY.format(name), picture)
    return Examined(check, lambda: [group.discounted(effect) for group, effect in zip(groups, effects, strict=True)])
