"""Weighs the accounts of a series: its scale and seasons, then each structure with each choice of incidents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from engine.exact.state_space.choices import NEGLIGIBLE, Weighed, likeliest_structure, weeded, weigh_choices
from engine.exact.state_space.lattice import Lattice, Mask
from engine.exact.state_space.model import StateSpaceModel
from engine.exact.state_space.proposals import proposals
from engine.exact.state_space.regression import StructureRegression, smoothed
from engine.exact.state_space.scales import PLAIN, WorkingScale, scales_for
from engine.exact.state_space.search import (
    OUTLIER,
    STEP,
    IncidentCandidate,
    Search,
    allowed_slots,
    columns_of,
    known_steps,
)
from engine.exact.state_space.seasons import drifting_cycle, with_season_drift, with_weighed_seasons
from engine.exact.state_space.series import Assumptions
from engine.exact.state_space.structures import Structure
from engine.exact.state_space.volatility import volatility

_ROUNDS = 3
_REUSED = 10  # structures, by a fit of the first rows
_USUAL_SCALE = 2.0  # the log odds that measurements add and that counts multiply
_SCALE_TEMPER = 20.0  # the evidence for a scale is mostly about the noise, and says far less of how growth goes on
_LEAST_SHARE = 0.12  # of the draws, for a second scale to be worth fitting
_LEAST_RANGE = 1.25  # of the values, as a ratio, for the scale to matter
_MOST_WILD = 0.1  # of the rows
_TELLING = 2.0  # what incidents must add to the log posterior to change the rest of the account


class PreliminaryFit(NamedTuple):
    """A model with its noise and seasons weighed under a fair structure."""

    model: StateSpaceModel
    structure: Structure
    log_evidence: float  # comparable between scales


@dataclass(frozen=True, eq=False)
class Weighing:
    best: Weighed
    rival: PreliminaryFit | None = None  # on another scale
    rival_share: float = 0.0

    @cached_property
    def rival_weighed(self) -> Weighed:
        """With the best scale's incidents, and no search of its own."""
        assert self.rival is not None
        found = self.best.found
        model = _with_volatility(self.rival, found)
        model = replace(model, season_drift=self.best.model.season_drift * bool(model.seasons))
        return weigh_choices(model, model.grid(coarse=True), found, self.best.wild)

    def before(self, lattice: Lattice) -> "Weighing":
        """Only the first slots, which `lattice` has, among the structures and candidates that suited them all."""
        best, count = self.best, len(lattice.times)
        model = best.model.before(lattice)
        allowed = allowed_slots(model)
        early = [each for each in best.candidates if each.last < count]
        candidates = [each for each in early if each.known or allowed[each.kind, each.slot]]
        totals = best.structure_totals
        likeliest = [index for index in np.argsort(-totals)[:_REUSED] if totals[index] > totals.max() - NEGLIGIBLE]
        grid = best.regressions.grid.take(sorted({0, *likeliest}))
        wild = {slot: sds for slot, sds in best.wild.items() if slot < count}
        return Weighing(weigh_choices(model, grid, candidates, wild))


def weigh(lattice: Lattice, assumed: Assumptions, periods: tuple[float, ...]) -> Weighing:
    """Incidents can mislead the choice of scale, seasons and structure, and those the search, so they take turns."""
    models = [StateSpaceModel.of(lattice, assumed, scale, periods) for scale in _scales_that_differ(lattice, assumed)]
    looks = _ranked([_first_look(replace(model, cycle=drifting_cycle(periods))) for model in models])
    seen, wild = _without_wild(looks[0])
    if wild:
        looks = _ranked([_first_look(replace(look.model, seen=seen)) for look in looks])

    found = known_steps(looks[0].model)
    tried: list[IncidentCandidate] = []
    for turn in range(1, _ROUNDS + 1):
        model, structure = _with_volatility(looks[0], found), looks[0].structure
        model = with_season_drift(model, structure, columns_of(model, found))
        tried = proposals(model, structure, found, tried)
        weighed = weigh_choices(model, weeded(model, model.grid(), structure, tried), tried, wild)
        restless = weighed.structure.is_restless(len(seen))
        edges = {each.slot + offset for each in weighed.found if each.kind == STEP for offset in (-1, 1)} & wild.keys()
        if turn == _ROUNDS or (not edges and ((restless and turn > 1) or _is_settled(weighed, found))):
            break
        wild = {slot: sds for slot, sds in wild.items() if slot not in edges}  # these may be just part of a step
        seen = seen.copy()
        seen[list(edges)] = True
        found = weighed.found
        running = [look for look in looks if look.log_evidence > looks[0].log_evidence - 50 - len(seen) / 10]
        drifting = [replace(look.model, seen=seen, season_drift=model.season_drift) for look in running]
        looks = _ranked([_look(each, weighed.structure, found) for each in drifting])
    share = float(expit((looks[-1].log_evidence - looks[0].log_evidence) / _SCALE_TEMPER))
    return Weighing(weighed, looks[1], share) if len(looks) > 1 and share > _LEAST_SHARE else Weighing(weighed)


def _scales_that_differ(lattice: Lattice, assumed: Assumptions) -> list[WorkingScale]:
    """The usual one first."""
    scales = scales_for(lattice, assumed.scale)[:: 1 if lattice.kind == "measurement" else -1]
    levels = lattice.totals[lattice.seen] / lattice.sizes[lattice.seen]
    return scales if levels.max() > _LEAST_RANGE * levels.min() else scales[:1]


def _ranked(looks: list[PreliminaryFit]) -> list[PreliminaryFit]:
    return sorted(looks, key=lambda look: -look.log_evidence)


def _is_settled(weighed: Weighed, before: Sequence[IncidentCandidate]) -> bool:
    """Whether what is new among the incidents is too slight for another round."""
    old = frozenset(
        option for option in weighed.choice if not option or weighed.candidates[option - 1].is_among(before)
    )
    if len(old - {0}) < len(before) or old not in weighed.totals:
        return False
    return weighed.totals[weighed.choice] - weighed.totals[old] < _TELLING


def _without_wild(look: PreliminaryFit) -> tuple[Mask, dict[int, float]]:
    """The slots that remain, and how many sds each of the others is out."""
    model = look.model.supported
    wild: dict[int, float] = {}
    while "outlier" in model.assumed.incidents and len(wild) < _MOST_WILD * model.freedom:
        if not (more := Search.of(model, look.structure).wild()):
            break
        wild |= more
        seen = model.seen.copy()
        seen[list(more)] = False
        model = replace(model, seen=seen)
    return model.seen, wild


def _first_look(model: StateSpaceModel) -> PreliminaryFit:
    return _look(model, likeliest_structure(model), ())


def _look(model: StateSpaceModel, structure: Structure, found: Sequence[IncidentCandidate]) -> PreliminaryFit:
    more = columns_of(model, found)
    fit = StructureRegression.of(model, structure, more)
    ordinary = [True] * model.columns.shape[1] + [candidate.kind != OUTLIER for candidate in found]
    fitted = np.hstack([model.columns, more]) @ (fit.coefficients * ordinary) + sum(smoothed(fit.filter, fit.residuals))
    model = model.refined(fitted + model.start.middle, fit.variance, structure.noise)
    model, evidence = with_weighed_seasons(model, structure, more)
    usual = (model.scale == PLAIN) == (model.lattice.kind == "measurement")
    return PreliminaryFit(model, structure, evidence + model.log_jacobian + _USUAL_SCALE * usual)


def _with_volatility(look: PreliminaryFit, found: Sequence[IncidentCandidate]) -> StateSpaceModel:
    """And with only the seasons that it needs."""
    model, more = look.model.supported, columns_of(look.model, found)
    if not model.lattice.is_sparse:
        fit = StructureRegression.of(model, look.structure, more)
        quietest = model.working.least_noise / (fit.variance * look.structure.fresh)
        variances = volatility(fit.residuals, model.seen).clip(min(quietest, 1))
        return replace(model, volatility=variances) if np.ptp(variances) else model
    return model
