"""Proposes steps, turns and outliers under one structure, from the exact evidence for one more at every slot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np

from engine.exact.state_space.lattice import Indices, Mask
from engine.exact.state_space.model import StateSpaceModel
from engine.exact.state_space.regression import StructureRegression
from engine.exact.state_space.series import INCIDENT_KINDS
from engine.exact.state_space.structures import Structure
from engine.figures.marks import Values

STEP, TURN, OUTLIER = range(3)  # as in INCIDENT_KINDS
FIRST = np.array([2.5, 0.3, 0.7])  # the prior odds of a first incident of each kind, anywhere in the series
_FURTHER = np.array([0.5, 0.4, 1.5])  # and of each one more
_TURN_IN_WANDERING = 0.5  # what a typical turn gains, in sds of the level's random move
_SIZES = [2.5, 10.0, 4.0]  # typical, in sds of the noise; for a turn, what it adds over the length of the series
_FEWEST_ERRORS = 2.5  # an incident is never expected to be smaller than this many of its standard errors
_LEAST_TURN_SIDE = 4  # rows
_FORBIDDEN_REACH = 3
_WIDEST = 1.5  # the sd of a size on a log scale, where events are few
_WILD = 5.0  # robust sds
_FAR_WORSE = 6.0  # in log Bayes factor
_CLEAR = 10.0  # log odds
_KNOWN = 100.0  # log odds
_HOPELESS = -3.0  # log odds


class IncidentCandidate(NamedTuple):
    kind: int
    slot: int
    sd: float  # of the prior on its size, in sds of the noise
    log_weight: float = 0.0  # what nearby dates add to its evidence, less what an unusually wide prior costs
    first: int = 0  # the slots between which it lies, with a chance of 95%
    last: int = 0
    known: bool = False  # the user stated it, so it neither moves nor goes

    def overlaps(self, other: "IncidentCandidate") -> bool:
        return self.kind == other.kind and self.first <= other.last and other.first <= self.last

    def is_among(self, others: Sequence["IncidentCandidate"]) -> bool:
        """Whether one of the others already stands for its date."""
        return any(
            other.kind == self.kind and other.first <= self.slot <= other.last and self.first <= other.slot <= self.last
            for other in others
        )


def incident_columns(candidates: Sequence[IncidentCandidate], slots: Indices) -> Values:
    columns = np.empty((len(slots), len(candidates)), order="F")
    for index, (kind, slot, sd, *_) in enumerate(candidates):
        shape = slots >= slot if kind == STEP else (slots - slot + 1).clip(0) if kind == TURN else slots == slot
        columns[:, index] = sd * shape
    return columns


def columns_of(model: StateSpaceModel, candidates: Sequence[IncidentCandidate]) -> Values:
    return incident_columns(candidates, np.arange(len(model.seen)))


def log_priors(candidates: Sequence[IncidentCandidate], included: Mask, rows: int) -> Values:
    """Of each row's choice among the candidates, against none."""
    kinds = np.array([candidate.kind for candidate in candidates])
    counts = included @ (kinds[:, None] == np.arange(len(FIRST))).astype(float)
    numbers = counts @ np.log(_FURTHER / rows) + (counts > 0) @ np.log(FIRST / _FURTHER)
    return np.asarray(numbers + included @ np.array([candidate.log_weight for candidate in candidates]))


def known_steps(model: StateSpaceModel) -> list[IncidentCandidate]:
    seen = np.flatnonzero(model.seen)
    places = np.unique(np.searchsorted(seen, model.lattice.slots[list(model.assumed.steps)]))
    sd = _SIZES[STEP] * model.spread / model.sd
    slots = seen[places[(places > 0) & (places < len(seen))]].tolist()
    return [IncidentCandidate(STEP, slot, sd, _KNOWN, slot, slot, known=True) for slot in slots]


def allowed_slots(model: StateSpaceModel) -> Mask:
    """For each kind and slot."""
    before: Indices = np.cumsum(model.seen) - model.seen
    after = model.seen.sum() - before
    allowed = np.array([(before >= 2) & (after >= 2), np.minimum(before, after) >= _LEAST_TURN_SIDE, after > 0])
    allowed &= model.seen & np.array([[kind in model.assumed.incidents] for kind in INCIDENT_KINDS])
    for slot in model.lattice.slots[list(model.assumed.forbidden)]:
        allowed[:OUTLIER, max(0, slot - _FORBIDDEN_REACH) : slot + _FORBIDDEN_REACH + 1] = False
        allowed[OUTLIER, slot] = False
    return allowed


@dataclass(frozen=True, eq=False)
class Search:
    """A regression with some incidents in it. Arrays of three rows are by kind and slot."""

    fit: StructureRegression
    found: tuple[IncidentCandidate, ...]  # the last of the regression's columns
    information: Values  # on the size of one more incident
    allowed: Mask

    @classmethod
    def of(cls, model: StateSpaceModel, structure: Structure, found: Sequence[IncidentCandidate] = ()) -> "Search":
        fit = StructureRegression.of(model, structure, columns_of(model, found))
        root = np.linalg.inv(np.linalg.cholesky(fit.columns.T @ fit.columns + np.eye(fit.columns.shape[1])))
        information = fit.filter.information.copy()
        for first in range(0, len(root), 8):
            scores = fit.filter.scores(fit.columns @ root[first : first + 8].T)
            information -= np.einsum("ksc,ksc->ks", scores, scores)
        return cls(fit, tuple(found), information, allowed_slots(model))

    @property
    def _rows(self) -> int:
        return self.fit.model.freedom + 1

    @cached_property
    def log_posterior(self) -> float:
        everything = np.ones((1, len(self.found)), dtype=bool)
        return self.fit.log_evidence + float(log_priors(self.found, everything, self._rows)[0])

    def _explained(self, fit: StructureRegression, column: int) -> Values:
        direction = fit.inverse[:, column]
        return fit.filter.scores(fit.columns @ direction) ** 2 / direction[column]

    def adding(self, candidate: IncidentCandidate) -> "Search":
        column = self.fit.filter.whiten(columns_of(self.fit.model, [candidate]))
        fit = replace(self.fit, columns=np.vstack([self.fit.columns.T, column.T]).T)
        return Search(fit, (*self.found, candidate), self.information - self._explained(fit, -1), self.allowed)

    def without(self, candidate: IncidentCandidate) -> "Search":
        index = self.found.index(candidate)
        column = index - len(self.found)
        fit = replace(self.fit, columns=np.delete(self.fit.columns, column, axis=1))
        found = self.found[:index] + self.found[index + 1 :]
        return Search(fit, found, self.information + self._explained(self.fit, column), self.allowed)

    @cached_property
    def scores(self) -> Values:
        return self.fit.filter.scores(self.fit.residuals)

    @cached_property
    def _possible(self) -> Mask:
        return self.allowed & (self.information > 1e-9 * self.fit.filter.information)

    @cached_property
    def _weighed(self) -> tuple[Values, Values, Values]:
        """The log Bayes factor, the prior variance, and the cost of that variance.

        The prior widens to take in a large size at a cost that gives it the tails of a Cauchy distribution.
        """
        model, fresh = self.fit.model, self.fit.filter.structure.fresh
        information = np.where(self._possible, self.information, 1.0)
        explained = np.minimum(self.scores**2 / information, self.fit.squares)
        wander = _TURN_IN_WANDERING * np.sqrt(self.fit.filter.structure.level + self.fit.filter.structure.slope)
        typical = np.array([[_SIZES[STEP]], [_SIZES[TURN] / len(model.seen) + wander], [_SIZES[OUTLIER]]])
        usual = (model.modesty * typical) ** 2 * information
        seen = explained / model.variance(self.fit.squares - explained, fresh)
        widened = np.maximum(usual, seen.clip(_FEWEST_ERRORS**2))
        if model.lattice.is_sparse:
            widened = np.minimum(widened, np.maximum(usual, (_WIDEST / model.sd) ** 2 * information))
        costs = np.log(widened / usual) / 2
        gains = model.log_likelihood(self.fit.squares - explained * widened / (1 + widened), fresh)
        gains -= model.log_likelihood(self.fit.squares, fresh) + np.log1p(widened) / 2 + costs
        return np.where(self._possible, gains, -np.inf), widened / information, costs

    @property
    def log_factors(self) -> Values:
        return self._weighed[0]

    def candidate(self, kind: int, slot: int) -> IncidentCandidate:
        factors, variances, costs = (each[kind] for each in self._weighed)
        if kind == OUTLIER or not np.isfinite(factors[slot]):
            return IncidentCandidate(kind, slot, variances[slot] ** 0.5, -costs[slot], slot, slot)
        reach = 3 + min(slot, len(factors) - slot) // 2  # a date further off would mean something else for a forecast
        slots = np.arange(max(0, slot - reach), min(slot + reach + 1, len(factors)))
        far = slots[self._possible[kind, slots] & (factors[slots] < factors[slot] - _FAR_WORSE)]
        first, stop = far[far < slot].max(initial=slots[0] - 1) + 1, far[far > slot].min(initial=slots[-1] + 1)
        sums = np.exp((factors[first:stop] - factors[slot]).clip(max=0)).cumsum()
        low, high = first + np.searchsorted(sums, sums[-1] * np.array([0.025, 0.975]))
        weight = log(sums[-1]) - costs[slot]
        return IncidentCandidate(kind, slot, variances[slot] ** 0.5, weight, min(int(low), slot), max(int(high), slot))

    def best(self, kinds: Sequence[int] = (STEP, TURN, OUTLIER)) -> tuple[float, IncidentCandidate | None]:
        """The likeliest further incident, after its log odds."""
        most, best = -np.inf, None
        for kind in kinds:
            slot = int(self.log_factors[kind].argmax())
            if np.isfinite(factor := self.log_factors[kind, slot]):
                candidate = self.candidate(kind, slot)
                chances = _FURTHER if any(each.kind == kind for each in self.found) else FIRST
                prior = log(chances[kind] / self._rows) + candidate.log_weight
                if (odds := factor + self._weighed[2][kind, slot] + prior) > most:
                    most, best = odds, candidate
        return most, best

    def settled(self, candidates: Sequence[IncidentCandidate] | None = None, *, pruning: bool = True) -> "Search":
        """Each incident in turn gives way to the best one given the rest, or to none."""
        search = self
        for candidate in self.found if candidates is None else candidates:
            if candidate.known:
                continue
            rest = search.without(candidate)
            odds, best = rest.best() if pruning else rest.near(candidate)
            search = rest if best is None or (pruning and odds < _HOPELESS) else rest.adding(best)
        return search

    def near(self, candidate: IncidentCandidate) -> tuple[float, IncidentCandidate | None]:
        """The best place for an incident that is no longer in the regression, among those close to where it was."""
        reach = 0 if candidate.kind == OUTLIER else 3
        first = max(0, candidate.first - reach)
        factors = self.log_factors[candidate.kind, first : candidate.last + reach + 1]
        if not np.isfinite(factors.max()):
            return -np.inf, None
        return factors.max(), self.candidate(candidate.kind, first + int(factors.argmax()))

    def extended(self, most: int) -> "Search":
        """With incidents added for as long as they help, up to `most` in all."""
        search = self
        for _ in range(most):
            if len(search.found) >= most:
                break
            odds, best = search.best()
            options = [] if best is None or odds < _HOPELESS else [search.adding(best)]
            plain = best is not None and best.kind != OUTLIER and odds > _CLEAR
            if not plain and not self.fit.filter.structure.is_restless(len(self.allowed.T)):  # there, edges show alone
                options += search._with_episode(max(odds, 0))
            better = max(options, key=lambda option: option.log_posterior, default=search)
            if better.log_posterior <= search.log_posterior:
                break
            search = better
        return search

    def _with_episode(self, to_beat: float) -> list["Search"]:
        """With a step and its return, which may not show alone. Its information is scaled from a central one's."""
        count = len(self.fit.values)
        widths = np.unique(np.geomspace(2, max(2, count // 3), 12).astype(int))
        since = np.arange(count)[:, None] - count // 3
        boxes = self.fit.filter.whiten(((since >= 0) & (since < widths)).astype(float))
        alone = self.fit.filter.information[OUTLIER]
        sums = np.r_[0, alone.cumsum()]
        ratios = np.einsum("sw,sw->w", boxes, boxes) / (sums[count // 3 + widths] - sums[count // 3])
        steps, possible = self.scores[STEP], self._possible[STEP]
        most, ends = 2 * (to_beat + log(self._rows)) * self.fit.variance, None
        for width, ratio in zip(widths, ratios, strict=True):
            information = ratio * (sums[width:-1] - sums[: -width - 1]).clip(1e-9)
            explained = (steps[:-width] - steps[width:]) ** 2 * (possible[:-width] & possible[width:]) / information
            if explained.max() > most:
                most, ends = explained.max(), explained.argmax() + np.array([0, width])
        if ends is None:
            return []
        reach = int(ends[1] - ends[0]) // 3
        pair = [IncidentCandidate(STEP, int(slot), 100.0, 0.0, int(slot) - reach, int(slot) + reach) for slot in ends]
        return [self.adding(pair[0]).adding(pair[1]).settled(pair, pruning=False)]

    def wild(self) -> dict[int, float]:
        """The slots that are far out of line with both their neighbours, with how many sds each is out."""
        standard = np.where(self._possible, self.scores / np.sqrt(self.information.clip(1e-300)), 0)
        seen = np.flatnonzero(self.fit.model.seen)
        steps, _, outliers = standard[:, seen]
        sd = max(np.quantile(abs(outliers), 0.85) / 1.44, self.fit.model.working.least_noise**0.5)
        middle = outliers[1:-1]
        alone = np.maximum(outliers[:-2] * np.sign(middle), outliers[2:] * np.sign(middle)) < 2 * sd
        sharpest = abs(middle) > np.max(np.abs([steps[1:-1], steps[2:], outliers[:-2], outliers[2:]]), axis=0)
        chosen = np.flatnonzero(alone & sharpest & (abs(middle) > (_WILD + 40 / len(seen)) * sd)) + 1
        return dict(zip(seen[chosen].tolist(), (abs(outliers[chosen]) / sd).tolist(), strict=True))
