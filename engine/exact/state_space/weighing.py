"""Weighs the accounts of a series: its scale and seasons, then each structure with each choice of incidents."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.exact.state_space.lattice import Lattice, Mask
from engine.exact.state_space.model import START, TREND, Model
from engine.exact.state_space.regression import Regression, Regressions, log_sum, smoothed, with_values
from engine.exact.state_space.scales import PLAIN, is_sparse, scales_for
from engine.exact.state_space.search import (
    OUTLIER,
    STEP,
    TURN,
    Candidate,
    Search,
    allowed_slots,
    incident_columns,
    log_prior,
)
from engine.exact.state_space.seasons import drifting_cycle, with_season_drift, with_weighed_seasons
from engine.exact.state_space.series import Assumptions
from engine.exact.state_space.structures import Grid, Structure, grid_for
from engine.exact.state_space.volatility import volatility
from engine.figures.marks import Values

MOST_INCIDENTS = 40  # beside the wild rows, of which there may be any number
_MOST_IF_STILL = 12
_ROUNDS = 3
_REUSED = 10  # structures
USUAL_SCALE = {"measurement": 1.0, "counts": 3.0, "rate": 0.0}  # log odds
_MOST_WILD = 0.1  # of the rows
_GENTLE = Structure(0.99, 0.01)  # smooths counts enough to say how noisy each is
_LASTING = 0.2  # the odds that a jump in the very last row is a step, and not an outlier
_NEGLIGIBLE = 12.0  # in log posterior
_LARGE = 15_000  # slots times columns, past which hopeless structures are weeded out first

Choice = frozenset[int]  # the optional columns that are in: 0 is the trend, and 1 onwards are the candidates


@dataclass(frozen=True, eq=False)
class Weighed:
    model: Model
    candidates: list[Candidate]
    regressions: Regressions
    accounts: dict[Choice, Values]  # the log posterior of each structure, for each choice that was tried
    wild: dict[int, float]  # the slots that were set aside, with how many sds each is out

    @cached_property
    def totals(self) -> dict[Choice, float]:
        return dict(zip(self.accounts, log_sum(np.array(list(self.accounts.values())), axis=1).tolist(), strict=True))

    @cached_property
    def structure_totals(self) -> Values:
        return log_sum(np.array(list(self.accounts.values())), axis=0)

    @cached_property
    def choice(self) -> Choice:
        return max(self.totals, key=self.totals.__getitem__)

    @property
    def found(self) -> list[Candidate]:
        return self.chosen(self.choice)

    @property
    def structure(self) -> Structure:
        return self.regressions.grid.structures[self.accounts[self.choice].argmax()]

    def chosen(self, choice: Choice) -> list[Candidate]:
        return [self.candidates[option - 1] for option in sorted(choice) if option]

    def columns_of(self, choice: Choice) -> list[int]:
        """Among the model's columns followed by the candidates'."""
        count = self.model.columns.shape[1]
        fixed = [column for column in range(count) if column != TREND or 0 in choice]
        return fixed + [count + option - 1 for option in sorted(choice) if option]


def weigh(lattice: Lattice, assumed: Assumptions, periods: tuple[float, ...]) -> Weighed:
    """Incidents can mislead the choice of scale, seasons and structure, and those the search, so they take turns."""
    models = [Model.of(lattice, assumed, scale, periods) for scale in scales_for(lattice, assumed.scale)]
    looks = [_first_look(replace(model, cycle=drifting_cycle(periods))) for model in models]
    model, structure = max(looks, key=lambda look: _scale_evidence(*look, ()))
    seen, wild = _without_wild(model, structure)
    if wild:
        looks = [_first_look(replace(model, seen=seen)) for model, _ in looks]
        model, structure = max(looks, key=lambda look: _scale_evidence(*look, ()))
    models = [model for model, _ in looks]

    found: list[Candidate] = []
    tried: list[Candidate] = []
    for turn in range(1, _ROUNDS + 1):
        model = _with_volatility(_supported(model), structure, found)
        model = with_season_drift(model, structure, _columns(model, found))
        tried = _proposals(model, structure, found, tried)
        weighed = _weigh_choices(model, _weeded(model, structure, tried), tried, wild)
        if turn == _ROUNDS or _places(weighed.found) == _places(found):
            break
        found, structure = weighed.found, weighed.structure
        models = [_refined(replace(each, season_drift=model.season_drift), structure, found) for each in models]
        model = max(models, key=lambda each: _scale_evidence(each, structure, found))
    return weighed


def _without_wild(model: Model, structure: Structure) -> tuple[Mask, dict[int, float]]:
    """The slots that remain, and how many sds each of the others is out."""
    seen = model.seen.copy()
    wild: dict[int, float] = {}
    while "outlier" in model.assumed.incidents and len(wild) < _MOST_WILD * model.freedom:
        if not (more := Search.of(replace(_supported(model), seen=seen), structure).wild()):
            break
        wild |= more
        seen[list(more)] = False
    return seen, wild


def _scale_evidence(model: Model, structure: Structure, found: Sequence[Candidate]) -> float:
    """Where the data do not say, measurements add and counts multiply."""
    usual = (model.scale == PLAIN) == (model.lattice.kind == "measurement")
    evidence = Regression.of(_supported(model), structure, _columns(model, found)).log_evidence
    return evidence + model.log_jacobian + USUAL_SCALE[model.lattice.kind] * usual


def weigh_before(weighed: Weighed, lattice: Lattice) -> Weighed:
    """Only the first slots, which `lattice` has, among the structures and candidates that suited them all."""
    count = len(lattice.times)
    model = weighed.model.before(lattice)
    allowed = allowed_slots(model)
    candidates = [each for each in weighed.candidates if each.last < count and allowed[each.kind, each.slot]]
    totals = weighed.structure_totals
    likeliest = [index for index in np.argsort(-totals)[:_REUSED] if totals[index] > totals.max() - _NEGLIGIBLE / 2]
    grid = weighed.regressions.grid.take(sorted({0, *likeliest}))
    return _weigh_choices(model, grid, candidates, {slot: sds for slot, sds in weighed.wild.items() if slot < count})


def _with_volatility(model: Model, structure: Structure, found: Sequence[Candidate]) -> Model:
    fit = Regression.of(model, structure, _columns(model, found))
    quietest = model.working.least_noise / (fit.variance * structure.noise)
    return replace(model, volatility=volatility(fit.residuals, model.seen).clip(quietest))


def _places(found: Sequence[Candidate]) -> set[tuple[int, int]]:
    return {(candidate.kind, candidate.slot) for candidate in found}


def _columns(model: Model, found: Sequence[Candidate]) -> Values:
    return incident_columns(found, np.arange(len(model.seen)))


def _grid(model: Model, *, coarse: bool = False) -> Grid:
    assumed = model.assumed
    wandering = assumed.wandering and (assumed.speed is None or assumed.speed.middle > 0)
    bending = assumed.trend and assumed.speed is None
    return grid_for(len(model.seen), wandering=wandering, bending=bending, correlated=assumed.correlated, coarse=coarse)


def _supported(model: Model) -> Model:
    return replace(model, seasons=tuple(season for season in model.seasons if season.log_odds > 0))


def _first_look(model: Model) -> tuple[Model, Structure]:
    """With its seasons weighed, and a fair structure for it, before any incident is known."""
    if model.lattice.kind != "measurement":
        for _ in range(1 + is_sparse(model.lattice)):
            model = _refined(model, _GENTLE, ())
    regressions = Regressions.of(model, _grid(model, coarse=True), with_values(model, None))
    structure = regressions.grid.structures[regressions.given(range(model.columns.shape[1])).log_posteriors.argmax()]
    return _refined(model, structure, ()), structure


def _refined(model: Model, structure: Structure, found: Sequence[Candidate]) -> Model:
    """With its noise and its seasons weighed afresh."""
    more = _columns(model, found)
    fit = Regression.of(model, structure, more)
    ordinary = [True] * model.columns.shape[1] + [candidate.kind != OUTLIER for candidate in found]
    fitted = np.hstack([model.columns, more]) @ (fit.coefficients * ordinary) + sum(smoothed(fit.filter, fit.residuals))
    model = model.refined(fitted + model.start.middle, fit.variance, structure.noise)
    return with_weighed_seasons(model, structure, more)


def _proposals(
    model: Model, structure: Structure, found: Sequence[Candidate], earlier: Sequence[Candidate]
) -> list[Candidate]:
    """Under the best structure so far and, since wandering can hide steps, at first under a still one too."""
    if not model.assumed.incidents:
        return []
    most = min(MOST_INCIDENTS, 2 + model.freedom // 10)
    search = Search.of(model, structure, found).settled(pruning=False).extended(most)
    if len(search.found) > max(1, len(found)):
        search = search.settled()
    proposed = list(search.found)
    others = [search.best([kind])[1] for kind in (STEP, TURN, OUTLIER)]
    if len(search.found) == 1:
        rest = search.without(search.found[0])
        others += [rest.best([kind])[1] for kind in (STEP, TURN)]
    if not earlier and structure != Structure():
        still = Search.of(replace(model, season_drift=0.0), Structure())
        firsts = [still.best([kind])[1] for kind in (STEP, TURN)]
        others = [*still.extended(min(most, _MOST_IF_STILL)).settled().found, *firsts, *others]
    for other in [*others, *earlier]:
        if other is not None and len(proposed) < most + _MOST_IF_STILL and not _among(other, proposed):
            proposed.append(other)
    last = int(np.flatnonzero(model.seen)[-1])
    if "step" in model.assumed.incidents and (STEP, last) not in _places(proposed):
        ends = [each for each in proposed if (each.kind, each.slot) == (OUTLIER, last)]
        proposed += [each._replace(kind=STEP, log_weight=each.log_weight + np.log(_LASTING)) for each in ends]
    return proposed


def _among(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether one of the others already stands for its date."""
    return any(
        other.kind == candidate.kind
        and other.first <= candidate.slot <= other.last
        and candidate.first <= other.slot <= candidate.last
        for other in others
    )


def _weigh_choices(model: Model, grid: Grid, candidates: list[Candidate], wild: dict[int, float]) -> Weighed:
    regressions = Regressions.of(model, grid, with_values(model, _columns(model, candidates)))
    count = model.columns.shape[1]
    fixed = [column for column in range(count) if column != TREND]
    choices = _Choices(regressions.given(fixed, [TREND, *range(count, count + len(candidates))]), candidates)
    choices.climb(frozenset(range(len(candidates) + 1)))
    choices.climb(frozenset())
    choices.explore()
    return Weighed(model, candidates, regressions, choices.accounts, wild)


def _weeded(model: Model, structure: Structure, candidates: Sequence[Candidate]) -> Grid:
    """The structures in the running with the incidents or without, judged on a few summary columns."""
    grid, more = _grid(model), _columns(model, candidates)
    if model.columns.size + more.size < _LARGE:
        return grid
    count = model.columns.shape[1]
    patterns = model.columns[:, TREND + 1 :] @ Regression.of(model, structure, more).coefficients[TREND + 1 : count]
    sizes = (Regression.of(model, each, more).coefficients[count:] for each in (structure, Structure()))
    summaries = [model.columns[:, [START, TREND]], *(more @ each / model.sd for each in sizes), model.values - patterns]
    regressions = Regressions.of(model, grid, np.asfortranarray(np.column_stack(summaries)))
    kept = np.zeros(len(regressions.grid.structures), dtype=bool)
    for included in ([START, TREND], [START, TREND, 2, 3]):
        posteriors = regressions.given(included).log_posteriors
        kept |= posteriors > posteriors.max() - _NEGLIGIBLE - more.shape[1]
        for family in ("wanders", "memory"):  # the odds on each need its best rival
            has = np.array([bool(getattr(each, family)) for each in regressions.grid.structures])
            kept[[np.where(side, posteriors, -np.inf).argmax() for side in (has, ~has)]] = True
    kept[0] = True
    return regressions.grid.take(np.flatnonzero(kept).tolist())


class _Choices:
    """A search among choices, each of which is weighed over all the structures."""

    def __init__(self, regressions: Regressions, candidates: list[Candidate]) -> None:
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
            chosen = ([self._candidates[option - 1] for option in each if option] for each in neighbours)
            priors = [log_prior(each, model.freedom + 1) for each in chosen]
            first = 0 if model.assumed.trend else 1
            posteriors = (self._regressions.toggled(sorted(choice)) + priors)[:, first:]
            totals = log_sum(posteriors, axis=0)
            self.accounts.update(zip(neighbours[first:], posteriors.T, strict=True))
            self._totals.update(zip(neighbours[first:], totals.tolist(), strict=True))
            self._bests[choice] = neighbours[first + totals.argmax()]
        return self._bests[choice]

    def climb(self, choice: Choice) -> None:
        passed = set()
        while choice not in passed:
            passed.add(choice)
            choice = self._visit(choice)

    def explore(self) -> None:
        """Around the best choice, without each column and each two incidents in a row, until none is better."""
        explored = set()
        while (best := max(self._totals, key=self._totals.__getitem__)) not in explored:
            explored.add(best)
            in_order = sorted(best - {0}, key=lambda option: self._candidates[option - 1].slot)
            self._visit(best)
            for dropped in [*zip(best), *itertools.pairwise(in_order)]:
                self._visit(best - set(dropped))
