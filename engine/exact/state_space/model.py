"""A series on one scale with its regressors: everything but the structure and the incidents."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from engine.exact.state_space.banded import Slots
from engine.exact.state_space.lattice import Lattice, Mask, bridged, harmonics
from engine.exact.state_space.scales import LOG, PLAIN, Working, WorkingScale
from engine.exact.state_space.series import Assumptions, PriorMoments
from engine.exact.state_space.structures import StructureGrid, grid_for
from engine.figures.marks import Values

START, TREND = 0, 1  # the first two columns; events, controls and seasons follow
_FLAT = 1e4  # the sd of a prior that says nothing, in sds of the noise
_TREND_SD = 2.0  # of the whole rise, in sds of the series
_NOISIEST = 0.35  # on a log scale
_SAMPLE = 15_000  # slots
_EVENT_SD = 3.0
_FEWEST_CYCLES = 1.5
_LONGEST_FREE_SEASON = 53  # up to this period, each phase may have its own effect
_SMOOTH_SEASON_COLUMNS = 20


class SeasonPrior(NamedTuple):
    period: float
    sds: Values  # of its harmonics, in sds of the noise
    own: Values  # 0 for a harmonic that belongs to a shorter season, as the day's do in a week of hours; else 1
    log_odds: float = 0.0

    @classmethod
    def first(cls, period: float, periods: list[float], sd: float) -> "SeasonPrior":
        count = int(np.ceil(period)) - 1 if period <= _LONGEST_FREE_SEASON else _SMOOTH_SEASON_COLUMNS
        shorter = np.array([each for each in periods if each < period])
        cycles = np.outer(np.arange(count) // 2 + 1, shorter / period)
        season = cls(period, np.ones(count), np.where(abs(cycles - cycles.round()) > 1e-9, 1.0, 0.0).prod(axis=1))
        return season._replace(sds=season.shaped(1.0) * sd)

    def shaped(self, decay: float) -> Values:
        """The sds for a season of sd 1, whose harmonics shrink as a power of their order."""
        sds = (np.arange(len(self.sds)) // 2 + 1.0) ** -decay
        return np.asarray(sds * np.sqrt(2 / (sds**2).sum()))


@dataclass(frozen=True, eq=False)
class Regressors:
    """The user's events and controls, as columns of size about 1."""

    scales: list[WorkingScale]  # of the controls
    centres: Values
    units: Values
    columns: Values

    @classmethod
    def of(cls, lattice: Lattice, assumed: Assumptions, scale: WorkingScale) -> "Regressors":
        none = np.zeros((len(lattice.slots), 0))
        events, controls = (
            lattice.pooled(none if each is None else each) for each in (assumed.events, assumed.controls)
        )
        scales = [_control_scale(column, scale) for column in controls.T]
        controls = _forward(scales, controls)
        centres = np.r_[np.zeros(events.shape[1]), controls.mean(axis=0)]
        units = np.r_[abs(events).max(axis=0) / _EVENT_SD, controls.std(axis=0)]
        units[units <= 1e-12 * abs(centres)] = np.inf
        return cls(scales, centres, units, (np.hstack([events, controls]) - centres) / units)

    def ahead(self, count: int, events: Values | None, controls: Values | None) -> Values:
        """Their columns at `count` times to come."""
        if events is None:
            events = np.zeros((count, len(self.units) - len(self.scales)))
        if controls is None:
            controls = np.zeros((count, 0))
        return (np.hstack([events, _forward(self.scales, controls)]) - self.centres) / self.units


def _control_scale(column: Values, scale: WorkingScale) -> WorkingScale:
    if scale == PLAIN or column.min() <= 0:
        return PLAIN
    return scale if column.max() < 1 else LOG


def _forward(scales: list[WorkingScale], controls: Values) -> Values:
    working = np.empty(controls.shape)
    for index, scale in enumerate(scales):
        column = controls[:, index]
        working[:, index] = scale.forward(column if scale == PLAIN else column.clip(1e-3 * (abs(column).max() or 1.0)))
    return working


@dataclass(frozen=True, eq=False)
class StateSpaceModel:
    """Every coefficient has a normal prior in sds of the noise, so the overall variance integrates out."""

    lattice: Lattice
    assumed: Assumptions
    working: Working
    regressors: Regressors
    seasons: tuple[SeasonPrior, ...]
    seen: Mask  # without the slots that were set aside as wild
    volatility: Values  # the relative variance of each slot's shocks
    sd: float  # a pilot estimate of the overall sd, which turns priors in the data's units into ratios
    by_size: float = 1.0  # the share of the noise that depends on the size of a row
    cycle: int = 1
    season_drift: float = 0.0

    @classmethod
    def of(
        cls, lattice: Lattice, assumed: Assumptions, scale: WorkingScale, periods: tuple[float, ...]
    ) -> "StateSpaceModel":
        working = Working.of(lattice, scale)
        seen = lattice.seen
        variance = max(float(np.diff(working.values[seen]).var()) / 4, working.least_noise)
        by_size = (
            1.0 if lattice.kind == "measurement" or lattice.is_sparse else min(1.0, working.least_noise / variance)
        )
        span = np.ptp(lattice.times[seen]) + 1
        shown = sorted(period for period in periods if period >= 2 and span >= max(_FEWEST_CYCLES * period, period + 4))
        seasons = tuple(SeasonPrior.first(period, shown, 1.0 if lattice.is_sparse else 10.0) for period in shown)
        regressors = Regressors.of(lattice, assumed, scale)
        return cls(lattice, assumed, working, regressors, seasons, seen, np.ones(len(seen)), variance**0.5, by_size)

    @property
    def scale(self) -> WorkingScale:
        return self.working.scale

    @cached_property
    def start(self) -> PriorMoments:
        """The prior on the first level, on the working scale."""
        if (stated := self.assumed.start) is None:
            return PriorMoments(self.working.middle, _FLAT * max(self.sd, self.spread))
        middle = np.array(stated.middle)
        if self.scale != PLAIN:
            middle = middle.clip(1e-3 * stated.sd + 1e-300, np.inf if self.scale == LOG else 1 - 1e-9)
        return PriorMoments(float(self.scale.forward(middle)), stated.sd / float(self.scale.slope(middle)))

    @cached_property
    def spread(self) -> float:
        return self.modesty * max(float(self.working.values[self.seen].std()), self.sd)

    @property
    def modesty(self) -> float:
        """Shrinks the priors where events are few: the noise is then vast on a log scale, but real changes are not."""
        return min(1.0, _NOISIEST / self.sd) if self.lattice.is_sparse else 1.0

    def grid(self, *, coarse: bool = False) -> StructureGrid:
        assumed = self.assumed
        wandering = assumed.wandering and (assumed.speed is None or assumed.speed.middle > 0)
        bending = assumed.trend and assumed.speed is None
        grid = grid_for(
            len(self.seen), wandering=wandering, bending=bending, correlated=assumed.correlated, coarse=coarse
        )
        if not self.lattice.is_sparse:
            return grid
        most = _NOISIEST**2 / self.working.typical_sampling  # the noise of chance is white, and the rest is modest
        modest = [each.correlated + each.level + 30 * each.slope <= most * each.white for each in grid.structures]
        return grid.take(np.flatnonzero(modest).tolist())

    @cached_property
    def values(self) -> Values:
        return bridged(self.working.values, self.seen) - self.start.middle

    def relative_noise(self, sampling: Values) -> Values:
        return self.by_size * sampling / self.working.typical_sampling + 1 - self.by_size

    @cached_property
    def slots(self) -> Slots:
        elapsed = np.diff(self.lattice.times, prepend=self.lattice.times[0])
        cycle = self.cycle if self.season_drift else 1
        noise = self.relative_noise(self.working.sampling)
        return Slots(self.seen, noise, elapsed, self.volatility, cycle, self.season_drift)

    def columns_at(self, times: Values, regressors: Values) -> Values:
        """Each is scaled by its prior sd, so that every coefficient's prior is the same."""
        first, last = self.lattice.times[[0, -1]]
        spread = self.spread / self.sd
        waves = self.lattice.waves if times is self.lattice.times else partial(harmonics, times)
        return np.vstack(
            [
                np.full(len(times), self.start.sd / self.sd),
                (times - first) / (last - first) * _TREND_SD * spread * self.assumed.trend,
                regressors.T * spread,
                *((waves(season.period, len(season.sds)) * season.sds * season.own).T for season in self.seasons),
            ]
        ).T

    @cached_property
    def columns(self) -> Values:
        return self.columns_at(self.lattice.times, self.regressors.columns)

    @property
    def regressor_columns(self) -> slice:
        return slice(TREND + 1, TREND + 1 + len(self.regressors.units))

    @property
    def season_columns(self) -> list[slice]:
        edges = self.regressor_columns.stop + np.cumsum([0, *(len(season.sds) for season in self.seasons)])
        return [slice(first, last) for first, last in itertools.pairwise(edges)]

    @cached_property
    def freedom(self) -> int:
        return int(self.seen.sum()) - 1

    def variance(self, squares: Values, fresh: Values | float) -> Values:
        """The overall variance, for a sum of squares and the share of it that is fresh noise."""
        return np.maximum(squares / self.freedom, self.working.least_noise / fresh)

    def log_likelihood(self, squares: Values, fresh: Values | float) -> Values:
        """Short of the determinants."""
        variance = self.variance(squares, fresh)
        return -0.5 * (self.freedom * np.log(variance) + squares / variance)

    @property
    def log_jacobian(self) -> float:
        """What makes the evidence on different scales comparable."""
        flat = np.log(self.start.sd / self.sd) if self.assumed.start is None else 0.0
        return float(self.freedom * self.working.log_jacobians[self.seen].mean() + flat)

    @property
    def supported(self) -> "StateSpaceModel":
        """Without the seasons that the evidence is against."""
        seasons = tuple(season for season in self.seasons if season.log_odds > 0)
        return self if len(seasons) == len(self.seasons) else replace(self, seasons=seasons)

    @property
    def without_drift(self) -> "StateSpaceModel":
        return replace(self, season_drift=0.0) if self.season_drift else self

    @property
    def sample(self) -> "StateSpaceModel":
        """Its first part, if it is so long that a part shows well enough which structures suit it."""
        rows = np.flatnonzero(self.seen)
        if len(rows) <= _SAMPLE:
            return self
        return self.before(self.lattice.before(int(self.lattice.rows[rows[_SAMPLE]])))

    def before(self, lattice: Lattice) -> "StateSpaceModel":
        """Of only the first slots, which `lattice` has."""
        first, working = slice(len(lattice.times)), self.working
        forbidden = tuple(row for row in self.assumed.forbidden if row < len(lattice.slots))
        by_slot = {name: getattr(working, name)[first] for name in ("values", "sampling", "log_jacobians")}
        return replace(
            self,
            lattice=lattice,
            assumed=replace(self.assumed, forbidden=forbidden),
            working=replace(working, **by_slot),
            regressors=replace(self.regressors, columns=self.regressors.columns[first]),
            seen=self.seen[first],
            volatility=self.volatility[first],
        )

    def refined(self, fitted: Values, variance: float, noise: float) -> "StateSpaceModel":
        """With what an earlier fit says of the noise. `fitted` is on the working scale."""
        model = replace(self, sd=variance**0.5)
        if self.lattice.kind != "measurement":
            model = replace(model, working=Working.of(self.lattice, self.scale, self.scale.back(fitted)))
            if not self.lattice.is_sparse:
                model = replace(model, by_size=min(1.0, model.working.typical_sampling / (variance * noise)))
        ratio = self.sd / model.sd
        return replace(model, seasons=tuple(season._replace(sds=season.sds * ratio) for season in self.seasons))
