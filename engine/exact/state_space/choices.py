"""Weighs each choice among the trend and some candidate incidents, over a grid of structures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.beliefs.arrays import log_sum_exp
from engine.exact.state_space.model import START, TREND, StateSpaceModel
from engine.exact.state_space.regression import Regressions, StructureRegression, with_values
from engine.exact.state_space.search import IncidentCandidate, columns_of, log_priors
from engine.exact.state_space.structures import Structure, StructureGrid
from engine.figures.marks import Values

NEGLIGIBLE = 10.0  # in log posterior
_USELESS = 2.0  # columns whose loss gains this much are dropped together
_MIDDLING = Structure(0.99, 0.01)
_LARGE = 5000  # slots times columns, past which hopeless structures are weeded out first

Choice = frozenset[int]  # the optional columns that are in: 0 is the trend, and 1 onwards are the candidates


@dataclass(frozen=True, eq=False)
class Weighed:
    model: StateSpaceModel
    candidates: list[IncidentCandidate]
    regressions: Regressions
    accounts: dict[Choice, Values]  # the log posterior of each structure, for each choice that was tried
    wild: dict[int, float]  # the slots that were set aside, with how many sds each is out

    @cached_property
    def totals(self) -> dict[Choice, float]:
        return dict(
            zip(self.accounts, log_sum_exp(np.array(list(self.accounts.values())), axis=1).tolist(), strict=True)
        )

    @cached_property
    def structure_totals(self) -> Values:
        return log_sum_exp(np.array(list(self.accounts.values())), axis=0)

    @cached_property
    def choice(self) -> Choice:
        return max(self.totals, key=self.totals.__getitem__)

    @property
    def found(self) -> list[IncidentCandidate]:
        return self.chosen(self.choice)

    @property
    def structure(self) -> Structure:
        return self.regressions.grid.structures[self.accounts[self.choice].argmax()]

    def chosen(self, choice: Choice) -> list[IncidentCandidate]:
        return [self.candidates[option - 1] for option in sorted(choice) if option]

    def included(self, choice: Choice) -> list[int]:
        """Among the model's columns followed by the candidates'."""
        count = self.model.columns.shape[1]
        fixed = [column for column in range(count) if column != TREND or 0 in choice]
        return fixed + [count + option - 1 for option in sorted(choice) if option]


def weigh_choices(
    model: StateSpaceModel, grid: StructureGrid, candidates: list[IncidentCandidate], wild: dict[int, float]
) -> Weighed:
    regressions = Regressions.of(model, grid, with_values(model, columns_of(model, candidates)))
    count = model.columns.shape[1]
    fixed = [column for column in range(count) if column != TREND]
    optional = regressions.given(fixed, [TREND, *range(count, count + len(candidates))])
    extremes = [optional.given(range(size)).log_posteriors for size in (0, 1, 1 + len(candidates))]
    kept = _in_the_running(optional.grid, extremes, NEGLIGIBLE)
    choices = _Choices(optional.take(kept), candidates)
    choices.climb(frozenset())
    choices.climb(frozenset(range(len(candidates) + 1)))
    choices.explore()
    return Weighed(model, candidates, regressions.take(kept), choices.accounts, wild)


def weeded(
    model: StateSpaceModel, grid: StructureGrid, structure: Structure, candidates: Sequence[IncidentCandidate]
) -> StructureGrid:
    """The structures in the running with the incidents or without, judged on a few summary columns."""
    model = model.sample
    more = columns_of(model, [each for each in candidates if each.slot < len(model.seen)])
    if model.columns.size + more.size < _LARGE:
        return grid
    fits = [StructureRegression.of(model, each, more) for each in dict.fromkeys([structure, Structure()])]
    incidents = [more @ fit.coefficients[model.columns.shape[1] :] / model.sd for fit in fits]
    regressions = _summarised(fits[0], grid, incidents)
    extremes = (regressions.given(range(size)).log_posteriors for size in (2, 2 + len(fits)))
    return regressions.grid.take(_in_the_running(regressions.grid, extremes, NEGLIGIBLE + more.shape[1]))


def likeliest_structure(model: StateSpaceModel) -> Structure:
    """Of a coarse grid, with no incidents."""
    model = model.sample
    grid = model.grid(coarse=True)
    if model.columns.size < _LARGE:
        regressions = Regressions.of(model, grid, with_values(model, None))
    else:
        regressions = _summarised(StructureRegression.of(model, _MIDDLING), grid, [])
    posteriors = regressions.given(range(regressions.products.shape[1] - 1)).log_posteriors
    return regressions.grid.structures[posteriors.argmax()]


def _summarised(fit: StructureRegression, grid: StructureGrid, more: list[Values]) -> Regressions:
    """On the start, the trend and any more columns, once a fit's seasons, events and controls are taken out."""
    model = fit.model
    others = slice(TREND + 1, model.columns.shape[1])
    left = model.values - model.columns[:, others] @ fit.coefficients[others]
    return Regressions.of(model, grid, np.vstack([model.columns.T[[START, TREND]], *more, left]).T)


def _in_the_running(grid: StructureGrid, extremes: Iterable[Values], margin: float) -> list[int]:
    """Near the best in any of the log posteriors. The best of each sort stays too, as odds need a rival."""
    sorts = np.array([(each.level > 0) + 2 * (each.slope > 0) + 4 * (each.memory > 0) for each in grid.structures])
    members = sorts == np.unique(sorts)[:, None]
    kept = np.zeros(len(sorts), dtype=bool)
    for posteriors in extremes:
        kept |= posteriors > posteriors.max() - margin
        kept[np.where(members, posteriors, -np.inf).argmax(axis=1)] = True
    return list(np.flatnonzero(kept).tolist())


class _Choices:
    """A search among choices, each of which is weighed over all the structures."""

    def __init__(self, regressions: Regressions, candidates: list[IncidentCandidate]) -> None:
        self._regressions, self._candidates = regressions, candidates
        self.accounts: dict[Choice, Values] = {}
        self._totals: dict[Choice, float] = {}
        self._bests: dict[Choice, Choice] = {}

    def _visit(self, choice: Choice) -> Choice:
        """Weighs it and all that differ from it by one column, and gives the best of them."""
        model = self._regressions.model
        if not model.assumed.trend:
            choice -= {0}
        if choice not in self._bests:
            neighbours = [*(choice ^ {option} for option in range(len(self._candidates) + 1)), choice]
            included = np.zeros((len(neighbours), len(neighbours) - 1), dtype=bool)
            included[:, list(choice)] = True
            included ^= np.eye(*included.shape, dtype=bool)
            priors = log_priors(self._candidates, included[:, 1:], model.freedom + 1)
            first = 0 if model.assumed.trend else 1
            posteriors = (self._regressions.toggled(sorted(choice)) + priors)[:, first:]
            totals = log_sum_exp(posteriors, axis=0)
            self.accounts.update(zip(neighbours[first:], posteriors.T, strict=True))
            self._totals.update(zip(neighbours[first:], totals.tolist(), strict=True))
            self._bests[choice] = neighbours[first + totals.argmax()]
        return self._bests[choice]

    def climb(self, choice: Choice) -> None:
        passed = set()
        while choice not in passed:
            passed.add(choice)
            better = self._visit(choice)
            useless = {option for option in choice if self._gain(choice, option) > _USELESS}
            choice = self._visit(choice - useless) if len(useless) > 2 else better

    def _gain(self, choice: Choice, option: int) -> float:
        """From dropping a column of a choice that has been visited."""
        choice = choice if self._regressions.model.assumed.trend else choice - {0}
        return self._totals[choice - {option}] - self._totals[choice]

    def explore(self) -> None:
        """Around the best choice, without each column and each two incidents in a row, until none is better."""
        explored = set()
        while (best := max(self._totals, key=self._totals.__getitem__)) not in explored:
            explored.add(best)
            in_order = sorted(best - {0}, key=lambda option: self._candidates[option - 1].slot)
            self._visit(best)
            for dropped in [*zip(best), *pairwise(in_order)]:
                self._visit(best - set(dropped))
