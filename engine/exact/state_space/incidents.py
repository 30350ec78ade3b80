"""The incidents of the best account, with their odds and sizes."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.beliefs.arrays import log_sum_exp
from engine.exact.state_space.choices import Choice, Weighed
from engine.exact.state_space.lattice import Mask
from engine.exact.state_space.model import TREND
from engine.exact.state_space.posterior import StatePosterior
from engine.exact.state_space.results import Incident
from engine.exact.state_space.search import OUTLIER, TURN, IncidentCandidate
from engine.exact.state_space.series import INCIDENT_KINDS
from engine.figures.marks import Values

_CERTAIN = 50.0  # in log odds, for what has no rival at all


def log_odds(logs: Values, chosen: Mask | Sequence[bool]) -> float:
    holds: Mask = np.asarray(chosen, dtype=bool)
    if holds.all() or not holds.any():
        return _CERTAIN if holds.any() else -_CERTAIN
    return float(log_sum_exp(logs[holds], axis=None) - log_sum_exp(logs[~holds], axis=None))


def choice_log_odds(weighed: Weighed, holds: Callable[[Choice], bool]) -> float:
    return log_odds(np.array(list(weighed.totals.values())), [holds(choice) for choice in weighed.totals])


def candidate_log_odds(weighed: Weighed, candidate: IncidentCandidate) -> float:
    """That it, or one that says much the same, is there."""
    found = weighed.found
    alike = {
        option
        for option, other in enumerate(weighed.candidates, 1)
        if other == candidate
        or (other not in found and other.overlaps(candidate))
        or (candidate.kind == OUTLIER and other.slot == candidate.slot == len(weighed.model.seen) - 1)
    }
    return choice_log_odds(weighed, lambda choice: not alike.isdisjoint(choice))


def best_account(weighed: Weighed, choice: Choice) -> tuple[Values, Values]:
    """The mean and sd of every coefficient under one choice, over the structures."""
    inside = np.array(weighed.included(choice))
    logs = weighed.accounts[choice]
    kept = np.flatnonzero(logs > logs.max() - 6)
    weights = np.exp(logs[kept] - log_sum_exp(logs[kept]))
    products = weighed.regressions.products[kept]
    inverses = np.linalg.inv(products[:, inside[:, None], inside])
    scores = products[:, inside, -1]
    each = np.einsum("gij,gj->gi", inverses, scores)
    fresh = np.array([weighed.regressions.grid.structures[index].fresh for index in kept])
    variances = weighed.model.variance(products[:, -1, -1] - (each * scores).sum(axis=1), fresh)
    means, sds = np.zeros((2, products.shape[1] - 1))
    means[inside] = weights @ each
    sds[inside] = np.sqrt(
        weights @ (inverses.diagonal(axis1=1, axis2=2) * variances[:, None] + (each - means[inside]) ** 2)
    )
    return means, sds


def incidents(posterior: StatePosterior, level: Values, fitted: Values) -> list[Incident]:
    """Of the best account, however weak. `level` and `fitted` are as they are reported, on the working scale."""
    weighed, model = posterior.weighed, posterior.model
    lattice, scale = model.lattice, model.scale
    means, sds = best_account(weighed, weighed.choice)
    count = model.columns.shape[1]
    slope = means[TREND] * model.columns[-1, TREND] / np.ptp(lattice.times)

    def outlier(slot: int, odds: float, sd: float) -> Incident:
        row, size = int(lattice.rows[slot]), float(model.working.values[slot] - fitted[slot])
        seen = lattice.totals[slot] / lattice.sizes[slot]
        return Incident("outlier", row, odds, size, sd, float(scale.back(fitted[slot])), float(seen), row, row)

    listed = [
        outlier(
            slot,
            distance**2 / 2 - np.log(distance * len(level)),
            abs(model.working.values[slot] - fitted[slot]) / distance,
        )
        for slot, distance in weighed.wild.items()
    ]
    for candidate in sorted(weighed.found, key=lambda each: each.slot):
        column, slot = count + weighed.candidates.index(candidate), candidate.slot
        size, sd = float(means[column] * candidate.sd), float(sds[column] * candidate.sd)
        odds = candidate_log_odds(weighed, candidate)
        if candidate.kind == OUTLIER:
            listed.append(outlier(slot, odds, sd))
            continue
        if candidate.kind == TURN:
            sides = np.array([slope, slope := slope + size]) * scale.slope(scale.back(level[slot]))
        else:
            sides = scale.back((level[slot - 1] + level[slot] + np.array([-size, size])) / 2)
        row, first, last = lattice.rows[[slot, candidate.first, candidate.last]].tolist()
        listed.append(
            Incident(
                INCIDENT_KINDS[candidate.kind],
                row,
                odds,
                size,
                sd,
                sides[0].item(),
                sides[1].item(),
                first,
                last,
                candidate.known,
            )
        )
    return sorted(listed, key=lambda incident: incident.row)
