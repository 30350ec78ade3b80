"""Observations of one label, or of two, that are alike within a unit or a date. They count as fewer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.contract.assumptions import Check, Policy
from engine.contract.roles import Roles, Rows
from engine.estimators.design_effects import INDEPENDENT, Dependence
from engine.estimators.label_effects import Codes, link_clustering, share_autocorrelation, share_clustering
from engine.exact.likelihoods import BinomialLikelihood
from engine.figures.figure import Figure
from engine.figures.marks import Values
from engine.observations.binomial import BINOMIAL
from engine.observations.departures.autocorrelation import SIGNIFICANCE, dates_check
from engine.observations.departures.clusters import clusters_check, count_in_words, likeliest_units
from engine.observations.departures.pictures import spread_picture
from engine.observations.observed import Observed
from engine.observations.periods import periods_of
from engine.observations.units import Units
from engine.tables.row_caches import row_cache
from engine.wording.chances import quoted


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Each used row stands for `counts` observations of the label that `codes` gives among `names`."""

    roles: Roles
    rows: Rows
    counts: Values
    codes: Codes
    names: tuple[str, ...]

    @property
    def sides(self) -> tuple[Codes, ...]:
        return (self.codes,)

    def clustering(self, clusters: Codes) -> Dependence:
        return share_clustering(self.codes, self.counts, clusters)

    def autocorrelation(self, periods: Codes) -> Dependence:
        return share_autocorrelation(self.codes, self.counts, periods)

    def commonest(self) -> tuple[np.ndarray, str]:
        """Which rows have what is seen most often, and its name."""
        code = int(np.bincount(self.codes, self.counts).argmax())
        return self.codes == code, quoted(self.names[code], 24)


@dataclass(frozen=True, eq=False)
class PairedRows(LabelledRows):
    """With a second label, where it is the link between the two that matters."""

    other_codes: Codes
    other_names: tuple[str, ...]

    @property
    def sides(self) -> tuple[Codes, ...]:
        return self.codes, self.other_codes

    def clustering(self, clusters: Codes) -> Dependence:
        return link_clustering(self.codes, self.other_codes, self.counts, clusters)

    def autocorrelation(self, periods: Codes) -> Dependence:
        return INDEPENDENT

    def commonest(self) -> tuple[np.ndarray, str]:
        pairs = self.codes * len(self.other_names) + self.other_codes
        pair = int(np.bincount(pairs, self.counts).argmax())
        x, y = divmod(pair, len(self.other_names))
        return pairs == pair, f"{quoted(self.names[x], 24)} with {quoted(self.other_names[y], 24)}"


class Discount(NamedTuple):
    """`design_effect` observations are worth one independent one, given the checks that are allowed for."""

    design_effect: float = 1.0
    checks: tuple[Check, ...] = ()


def _settles(units: Codes, labels: Codes) -> bool:
    """Whether every unit has just one of the labels."""
    last = np.zeros(units.max() + 1, labels.dtype)
    last[units] = labels
    return bool((last[units] == labels).all())


def _restates_labels(rows: LabelledRows, units: Units) -> bool:
    """A country's code is no unit for its name. Nor are its cities, though its customers are."""
    codes = units.codes[rows.rows.used]
    settled = [_settles(codes, side) for side in rows.sides]
    renamed = any(is_settled and _settles(side, codes) for is_settled, side in zip(settled, rows.sides, strict=True))
    return renamed or (all(settled) and not units.evident)


def _picture(rows: LabelledRows, label: str, codes: Codes, times: Values | None = None) -> Figure:
    among, name = rows.commonest()
    observed = Observed(BinomialLikelihood.of, values=rows.counts * among, sizes=rows.counts)
    figure = spread_picture(BINOMIAL, observed, label, codes=codes, times=times, by_chance=True)
    return replace(figure, description=f"Each dot is a share of {name}. {figure.description}")


def _worth(rows: LabelledRows, design_effect: float) -> str:
    total = float(rows.counts.sum())
    return count_in_words(total, total / design_effect, "observations")


def _examine_units(rows: LabelledRows) -> tuple[Check, float] | None:
    used = rows.rows.used
    stated = bool(rows.roles.names.get("unit"))

    def test(units: Units) -> list[Dependence]:
        return [rows.clustering(units.codes[used])] if stated or not _restates_labels(rows, units) else []

    if (found := likeliest_units(rows.roles, [used], test)) is None:
        return None
    effect = found.groups[0].design_effect
    picture = partial(_picture, rows, found.units.name, found.units.codes[used])
    return clusters_check(found, _worth(rows, effect), picture), effect


def _examine_dates(rows: LabelledRows) -> tuple[Check, float] | None:
    if (periods := periods_of(Observed(BinomialLikelihood.of, rows.roles, rows.rows))) is None:
        return None
    within, between = rows.clustering(periods.codes), rows.autocorrelation(periods.codes)
    if within is INDEPENDENT and between is INDEPENDENT:
        return None
    wanders = between.p_value < SIGNIFICANCE
    effect = within.design_effect * (between.design_effect if wanders else 1)
    picture = partial(_picture, rows, "", periods.codes, periods.starts)
    return dates_check(within.p_value < SIGNIFICANCE, wanders, _worth(rows, effect), picture), effect


_EXAMINATIONS: tuple[Callable[[LabelledRows], tuple[Check, float] | None], ...] = (_examine_units, _examine_dates)


@row_cache(maxsize=4)
def checked_labels(rows: LabelledRows, policy: Policy) -> Discount:
    """Keyed on the rows, so that a drag runs no test again. The excess variances of the two causes add up."""
    total = float(rows.counts.sum())
    design_effect = 1.0
    checks = []
    for examine in _EXAMINATIONS if total > 1 else ():
        if examined := examine(rows):
            check, effect = examined
            checks.append(replace(check, allowed=policy.allows(check)))
            if checks[-1].allowed:
                design_effect = min(design_effect + effect - 1, total)
    return Discount(design_effect, tuple(checks))
