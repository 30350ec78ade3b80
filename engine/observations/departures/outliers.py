"""One or a few wild values among tame measurements. They are named, and set aside."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.contract.assumptions import OUTLIERS, Check, Policy, Seen
from engine.estimators.wild_values import FEWEST_VALUES, wild_values
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Mark, MarkRole, Points
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.observed import Observed
from engine.observations.readings import reduce_rounded
from engine.wording.nouns import listed
from engine.wording.numbers import PLAIN, WHOLE

SIGNIFICANCE = 0.001
_MOST_DOTS = 300
_REMEDY = "values too far out for a normal, lognormal or power-law tail of the others were set aside"


def _wild(group: Observed, significance: float) -> np.ndarray:
    if len(group.values) < FEWEST_VALUES:
        return np.empty(0, np.intp)
    places = wild_values(group.values, significance)
    return places[group.extras["below"][places] == 0] if "below" in group.extras else places


def _without(group: Observed, places: np.ndarray) -> Observed:
    if not len(places):
        return group
    kept = group.take(np.delete(np.arange(len(group.values)), places))
    return replace(kept, rows=kept.rows._replace(skipped=group.rows.skipped), set_aside=len(places))


def _tamed(groups: Groups, wild: list[np.ndarray]) -> list[Observed]:
    """What is left may show no spread at all, and it must still give an answer."""
    tame = list(map(_without, groups, wild))
    if "below" not in groups[0].extras and any(group.set_aside and not np.ptp(group.values) for group in tame):
        return [replace(group, widen=reduce_rounded) for group in tame]
    return tame


def _named(groups: Groups, wild: list[np.ndarray]) -> str:
    """Such as "row 14 (250)"."""
    roles = groups[0].roles
    assert roles is not None
    pairs = zip(groups, wild, strict=True)
    found = sorted((int(group.rows.used[at]), float(group.values[at])) for group, own in pairs for at in own)
    names = [f"{roles.table.row_number(row)} ({PLAIN.exact(value)})" for row, value in found]
    return f"{'row' if len(found) == 1 else 'rows'} {listed(names)}"


def _picture(group: Observed, wild: np.ndarray) -> Figure:
    values = group.values
    ends = [values.argmin(), values.argmax()]
    tame = np.setdiff1d(np.append(np.linspace(0, len(values) - 1, _MOST_DOTS).round().astype(int), ends), wild)
    rows = group.rows.used + 1.0
    marks: list[Mark] = [Points("seen", rows[tame], values[tame], 5, role=MarkRole.DATA)]
    marks.append(Points("wild", rows[wild], values[wild], 9, role=MarkRole.ALERT))
    across = Axis.around(rows.min(), rows.max(), "In the order of the table", WHOLE)
    heights = Axis.around(values.min(), values.max(), margin=0.1)
    return Figure([Panel(across, heights, marks)], "A dot for each value. A wild one is larger, and stands alone.")


def outliers_check(groups: Groups, wild: list[np.ndarray]) -> Check:
    """`wild` gives the places of the wild values in each group."""
    count = sum(map(len, wild))
    says = "No value stands alone, far from the others."
    brief = "wild values"
    if count:
        rows = _named(groups, wild)
        lead = "One value is" if count == 1 else f"{count} values are"
        says = f"{lead} far from all the others: {rows}. Check for a typing error, or a different unit."
        brief = f"a wild value in {rows}" if count == 1 else f"{count} wild values"
    shown = max(range(len(groups)), key=lambda at: (len(wild[at]), len(groups[at].values)))
    picture = partial(_picture, groups[shown], wild[shown])
    return Check(OUTLIERS, Seen.YES if count else Seen.NO, says, brief, _REMEDY, picture)


def examine_outliers(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    testable = sum(len(group.values) >= FEWEST_VALUES for group in groups)
    if not testable or "squares" in groups[0].extras:
        return None
    wild = [_wild(group, SIGNIFICANCE / testable**0.5) for group in groups]
    return Examined(outliers_check(groups, wild), partial(_tamed, groups, wild))
