"""Rows of events that vary more than chance alone explains. Each row is then given a rate of its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from engine.contract.assumptions import OVERDISPERSION, Check, Policy, Seen
from engine.estimators.design_effects import combined_p_value, overdispersion_test
from engine.exact.overdispersion.likelihoods import Overdispersed, can_be_overdispersed, overdispersed
from engine.figures.figure import Figure
from engine.observations.departures.checking import Examinable, Examined, Groups
from engine.observations.departures.pictures import spread_picture
from engine.observations.observed import Observed
from engine.wording.numbers import plain

MOST_UNTESTABLE = 15  # rows: with so few, no test would notice even twice the variance
SIGNIFICANCE = 0.015


def _test(kind: Examinable, group: Observed) -> tuple[float, float]:
    events, sizes = group.values[group.sizes > 0], group.sizes[group.sizes > 0]
    rate = events.sum() / sizes.sum()
    most = kind.scale.support[1]
    variances = sizes * rate * (1 - rate / most)
    return overdispersion_test(events - sizes * rate, variances, 1 / variances - 6 / most / sizes)


def overdispersion_check(seen: Seen, ratio: float, remedy: str, picture: Callable[[], Figure], most: str = "") -> Check:
    says = {
        Seen.YES: f"The rows vary {most}{plain(ratio, 2)} times as much as chance alone explains.",
        Seen.UNSURE: "There are too few rows to tell. Real days and batches usually do, so that is the safer reading.",
        Seen.NO: "The rows vary about as much as chance alone explains.",
    }
    brief = "possible extra variation between rows" if seen is Seen.UNSURE else "extra variation between rows"
    return Check(OVERDISPERSION, seen, says[seen], brief, remedy, picture)


def examine_overdispersion(kind: Examinable, groups: Groups, policy: Policy) -> Examined | None:
    testable = [group for group in groups if can_be_overdispersed(group.plain, group.values, group.sizes)]
    if not testable:
        return None
    ratios, p_values = zip(*(_test(kind, group) for group in testable), strict=True)
    few = sum(len(group.values) - 1 for group in testable) < MOST_UNTESTABLE
    seen = Seen.YES if combined_p_value(p_values) < SIGNIFICANCE else Seen.UNSURE if few else Seen.NO
    widen = partial(overdispersed, groups[0].reduce)
    widened = [replace(group, widen=widen) for group in groups]
    if policy.clear_dispersion:
        likelihoods = (group.likelihood for group in widened)
        seen = Seen.YES if any(isinstance(each, Overdispersed) and each.clear for each in likelihoods) else Seen.NO
    remedy = "each row has a rate of its own, whose spread about the overall rate was integrated out"
    shown = testable[p_values.index(min(p_values))]
    picture = partial(spread_picture, kind, shown, "Row", by_chance=True)
    check = overdispersion_check(seen, max(ratios), remedy, picture, "up to " if len(testable) > 1 else "")
    return Examined(check, lambda: widened)
