"""Counts the kinds in the values, and tests bell shapes against them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.analyses.clusters.inputs import LUMP
from engine.analyses.clusters.pictures import shape_picture
from engine.bases.sampled.script import complete_rows
from engine.contract.assumptions import SKEW, Check, Policy, Seen
from engine.contract.roles import Roles, Rows
from engine.errors import InputError
from engine.estimators.cluster_count import MOST_CLUSTERS
from engine.estimators.dips import Dip, find_dips, resolution
from engine.estimators.mixtures import NORMAL, STUDENT, ShapedMixture, best_mixture, pooled
from engine.estimators.wild_values import FEWEST_VALUES, wild_values
from engine.figures.marks import Values
from engine.observations.departures.outliers import SIGNIFICANCE, outliers_check
from engine.observations.observed import Observed
from engine.tables.row_caches import row_cache
from engine.wording.nouns import Noun
from engine.wording.numbers import plain

VALUES_EACH = 3  # different values that a cluster needs, to have a centre and a spread
DIFFERENT = Noun("different value", "different values")
_SPIKE = 0.15  # the share of the rows at one value, from which that is named as the cause
_LEAST_GAP = 0.1  # between the model's cumulative shares and the data's, for a misfit
_SHAPED = "a cluster that is no bell was taken to be lognormal, gamma or Student's t, whichever fits it best"


@dataclass(frozen=True, eq=False)
class Lumps:
    """`values` are those of the `modelled` rows: all `rows` but any that were set aside. `floor` is the least spread.

    `shapes` is None where every cluster is a bell.
    """

    rows: Rows
    modelled: Rows
    values: Values
    floor: float
    dips: Sequence[Dip]
    unclear: Sequence[Dip]
    shapes: ShapedMixture | None
    checks: Sequence[Check]

    @property
    def count(self) -> int:
        return len(self.dips) + 1

    def families(self, clusters: int) -> list[str]:
        return list(self.shapes.families) if self.shapes else [NORMAL] * clusters


def _floor(values: Values) -> float:
    """Without a floor, a cluster could shrink onto a value that rounding has made many rows share."""
    return float(np.quantile(np.diff(np.unique(values)), 0.1)) / 2


def _wild(values: Values, dips: Sequence[Dip]) -> np.ndarray:
    """The places of those beyond the first lump or the last. Any between two lumps belong to one of them."""
    lumps = np.searchsorted([dip.place for dip in dips], values)
    found = []
    for lump, side in ((0, -1), (len(dips), 1)):
        own = np.flatnonzero(lumps == lump)
        if len(own) >= FEWEST_VALUES:
            wild = own[wild_values(values[own], SIGNIFICANCE)]
            found += wild[side * values[wild] > side * np.median(values[own])].tolist()
    places = np.array(sorted(found), np.intp)
    return places if len(np.unique(np.delete(values, places))) >= VALUES_EACH else places[:0]


def _strays(values: Values, shapes: ShapedMixture) -> bool:
    """Whether the cumulative shares are further apart than chance and rounding explain, and far enough to matter."""
    points, counts = np.unique(values, return_counts=True)
    step = resolution(points, counts.astype(float))
    reached = counts.cumsum() / len(values)
    gaps = np.maximum(reached - shapes.cdf(points + step), shapes.cdf(points - step) - np.append(0, reached[:-1]))
    return bool(gaps.max() > max(_LEAST_GAP, 1.6 / math.sqrt(len(values))))


def _spike(values: Values) -> str:
    """Words on a value that many rows share, if there is one."""
    points, counts = np.unique(values, return_counts=True)
    second, most = np.sort(counts)[-2:]
    if most < max(_SPIKE * len(values), 3 * second):
        return ""
    value = plain(points[counts.argmax()])
    return f"{most / len(values):.0%} of the rows are exactly {value}: filter those out, and look at the rest."


def _examine_shapes(heading: str, values: Values, dips: Sequence[Dip], floor: float) -> tuple[Check, ShapedMixture]:
    points, counts = pooled(values)
    cuts = np.array([dip.place for dip in dips])
    shapes = best_mixture(points, counts, cuts, floor)
    others = set(shapes.families) - {NORMAL}
    seen = bool(others)
    subject = "A lump" if dips else "The lump"
    says = "Each lump is close to a bell shape." if dips else "The values are close to a bell shape."
    brief = "long tails" if others == {STUDENT} else "a long tail"
    remedy = _SHAPED
    if others:
        says = f"{subject} has {brief}, which bell shapes would take for more kinds."
    if len(dips) >= MOST_CLUSTERS:
        seen, remedy, brief = True, "", "that there are so many lumps"
        says = f"The values lie in more than {MOST_CLUSTERS} separate lumps. They may be codes, and not measurements."
    elif _strays(values, shapes):
        spike = _spike(values)
        says = f"No usual shape follows these values, which lie in {LUMP.counted(len(dips) + 1)}. {spike}".strip()
        if dips or spike:
            seen, remedy, brief = True, "", "the shape of the values"
        else:  # it is still one kind
            says += " Take its centre and its spread as rough."
    picture = partial(shape_picture, heading, values, cuts, floor)
    return Check(SKEW, Seen.YES if seen else Seen.NO, says, brief, remedy, picture), shapes


@row_cache(maxsize=4)
def lumps_of(roles: Roles, stated: int | None, policy: Policy) -> Lumps:
    """Keyed on the rows, so that editing a prior runs no test again. Clusters that overlap are left as bells."""
    column = roles.column("value")
    rows = modelled = complete_rows(roles, roles.numbers("value"))
    values = roles.numbers("value")[rows.used]
    if (distinct := len(np.unique(values))) < VALUES_EACH:
        message = f'"{column.name}" has {DIFFERENT.counted(distinct)}, which is too few to look for clusters in.'
        raise InputError(f"{message} Choose another column, or add rows.", field="columns.value")
    dips, unclear = find_dips(values)
    wild = _wild(values, dips)
    observed = Observed(np.mean, roles, rows, values)
    outliers = outliers_check((observed,), [wild])
    checks = [replace(outliers, allowed=policy.allows(outliers))]
    if checks[0].allowed:
        modelled = rows._replace(used=np.delete(rows.used, wild))
        values = np.delete(values, wild)
    floor = _floor(values)
    shapes = None
    if stated in (None, len(dips) + 1):
        check, fitted = _examine_shapes(column.heading, values, dips, floor)
        checks.append(replace(check, allowed=policy.allows(check)))
        shapes = fitted if checks[-1].allowed else None
    return Lumps(rows, modelled, values, floor, dips, unclear, shapes, checks)
