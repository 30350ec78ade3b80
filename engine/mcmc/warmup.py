"""Warm-up: windows of draws from which the chains, together, tune the coordinates, the metric and the step size."""

from collections.abc import Generator, Iterator
from functools import cached_property

import numpy as np

from engine.mcmc.approximation import close_normal
from engine.mcmc.chain import LONGEST_SWING, MOST_HALVINGS, Store
from engine.mcmc.ensemble import Ensemble
from engine.mcmc.kernels.records import MAX_DEPTH
from engine.mcmc.metric import InverseMetric, NormalApproximation
from engine.mcmc.peaks import Start
from engine.mcmc.pooling import rewhiten
from engine.mcmc.surrogate import quick_report
from engine.mcmc.tuning import Tuning, tune
from engine.model.arithmetic import Array

_FIRST_WINDOWS = (30, 70)
_MORE_WINDOWS = (120, 200, 300)  # only while the chains have not settled
_RETRY_WINDOWS = (200,)
_LAST_WINDOW = 60  # for the step size alone
_PROPOSING_WINDOW = 20  # the only one that independent proposals need
_PATIENCE = 3e9  # work after which no more windows are added
_MAX_VALUES = 8_000_000  # numbers kept from one window
_FITTED = 120  # draws a chain to which the metric is fitted
_NEARLY_NORMAL = 0.2  # the share of the gradients' variance that a normal may leave unexplained
_ALL_BUT_NORMAL = 0.02  # and the share below which one window has taught enough
_LOST = 25.0  # how far a chain's log density may trail the best, beyond its usual swings
_WEDGED = 12.0  # and its log step size
_WORTH_JOINING = 1.5e4  # the work of a draw below which the effects are not worth the trouble of joining
_ROUND_ENOUGH = 0.015  # and the misfit
_CLEARLY = 1.3  # how much less effort other coordinates must promise


class Warmup:
    def __init__(self, ensemble: Ensemble, start: Start) -> None:
        self._plain = ensemble
        self.ensemble = ensemble  # it changes if other coordinates prove better
        self._start, self._metric = start, start.normal.metric
        self._dimension = ensemble.posterior.layout.dimension
        self._positions = start.positions  # where warm-up last left the chains
        walking = 2.38 / np.sqrt(max(self._dimension, 1))  # Roberts, Gelman and Gilks (1997)
        self._step_size = walking if ensemble.metropolis else max(self._dimension, 1) ** -0.25
        self._centre: Array | None = None  # of a posterior that is nearly normal
        self._beaten = False  # whether the other coordinates were tried and found worse
        self._misfit = np.inf
        self._may_swing = self._slow = False
        self.store = Store(len(ensemble.posterior.model.quantities), len(ensemble.chains))
        self.count = 0
        self.work = 0.0

    def run(self, acceptance: float, generator: np.random.Generator) -> Iterator[None]:
        """A second call takes up where the first ended, whatever the chains have done since."""
        ensemble, again = self.ensemble, self.count > 0
        ensemble.restart(self._positions, generator)
        self._centre, self._may_swing = None, not (again or ensemble.metropolis)
        may_propose = self._may_swing and ensemble.free_to_choose and self._start.modes.found == 1
        if may_propose and (normal := (yield from close_normal(ensemble, self._start.normal, generator))):
            yield from self._propose_from(normal, generator)
        else:
            if ensemble.metropolis:  # the best rates: 0.44 in one dimension, 0.234 in many
                acceptance = 0.234 + 0.21 / max(self._dimension, 1)
            yield from self._adapt(acceptance, again, generator)
        self.ensemble.set(step_size=self._step_size, target_acceptance=0.0, positions=0, count=0, evaluations=0)
        self._positions = self.ensemble.positions

    def _propose_from(self, normal: NormalApproximation, generator: np.random.Generator) -> Iterator[None]:
        (self._centre, self._metric), self._step_size = normal, LONGEST_SWING
        if tape := (yield from quick_report(self.ensemble, normal, generator)):
            self.ensemble.report_by(tape)
        for chain in self.ensemble.chains:
            chain.propose_independently()
        yield from self._window(_PROPOSING_WINDOW, 0.0)

    def _adapt(self, acceptance: float, again: bool, generator: np.random.Generator) -> Iterator[None]:
        required = _RETRY_WINDOWS if again else _FIRST_WINDOWS
        for number, length in enumerate((*required, *_MORE_WINDOWS) if self._dimension else ()):
            stage = number + 2 * again  # long paths and fine steps are wasted under a poor metric
            self.ensemble.set(max_depth=min(MAX_DEPTH, 6 + stage), most_halvings=min(MOST_HALVINGS, 2 * stage))
            positions = yield from self._window(length, acceptance)
            settled = yield from self._learn(positions, generator)
            enough = number + 1 >= len(required) or (self._misfit < _ALL_BUT_NORMAL and self._may_swing)
            if enough and (settled or self.work > _PATIENCE):
                break
        ensemble, modes = self.ensemble, self._start.modes
        ensemble.set(max_depth=MAX_DEPTH, most_halvings=MOST_HALVINGS)
        if modes.weighable:
            peaks = modes.normals(ensemble.posterior, ensemble.chains[0], self._metric.scales, generator)
            for chain in ensemble.chains:
                chain.hop_between(peaks)
        yield from self._window(_LAST_WINDOW * (1 + again), acceptance)

    def _window(self, length: int, acceptance: float) -> Generator[None, None, Array]:
        ensemble, before = self.ensemble, self.count
        length *= min(3 + 2 * self._dimension, 30) if ensemble.metropolis else 1
        length = min(length, max(30, _MAX_VALUES // len(self.store.values) // len(ensemble.chains)))
        positions = np.empty((len(ensemble.chains), length, ensemble.posterior.layout.coordinates))
        for chain, kept in zip(ensemble.chains, positions, strict=True):
            chain.set(positions=kept, count=0, evaluations=0)
            chain.use_metric(self._metric, self._centre)
            chain.adapt_from(self._step_size, acceptance if self._dimension else 0.0)
        for _ in ensemble.advance(self.store, lambda: length, before):
            self.count = before + ensemble.count
            yield
        self.work += ensemble.work
        self._adopt_step_size(np.ones(len(positions), bool))
        return positions

    def _adopt_step_size(self, chains: Array) -> None:
        self._step_size = float(np.exp(np.median(self.ensemble.get("mean_log_step")[chains])).clip(1e-12, 1e3))

    def _learn(self, positions: Array, generator: np.random.Generator) -> Generator[None, None, bool]:
        """Tune to a window's draws, and say whether the chains had already settled."""
        ensemble, length = self.ensemble, positions.shape[1]
        quick = ensemble.get("evaluations").mean() / length < 5 + 6 * self._dimension**0.25
        self._slow |= not quick
        draws = positions[:, np.unique(np.linspace(length // 6, length - 1, _FITTED).astype(int))]
        densities = ensemble.heights(draws)
        leeway = _LOST + 4 * np.sqrt(positions.shape[-1]) + self._start.modes.height_range
        kept, arrival = _arrivals(densities, ensemble.get("mean_log_step"), leeway)
        self._adopt_step_size(kept)
        draws = draws[kept, arrival:]
        draws = rewhiten(ensemble.posterior, np.concatenate(draws[:, :: max(1, draws.shape[1] // 8)]), draws)
        tuning = yield from tune(ensemble, draws, self._metric, self._start.singles, generator, slow=self._slow)
        if self._worth_comparing(tuning, ensemble.work / positions[..., 0].size, quick):
            tuning = yield from self._better_of(tuning, generator)
        self._adopt(tuning, kept)
        return bool(kept.all() and _level(densities) and quick and self.ensemble is ensemble)

    def _adopt(self, tuning: Tuning, kept: Array) -> None:
        self.ensemble, self._metric, self._misfit = tuning.ensemble, tuning.metric, tuning.misfit
        self.ensemble.place(tuning.draws[np.maximum(kept.cumsum() - 1, 0), -1])  # a lost chain joins its neighbour
        self._centre = tuning.centre if self._may_swing and tuning.misfit < _NEARLY_NORMAL else None
        self._slow |= tuning.misfit > _NEARLY_NORMAL
        if tuning.misfit < 1:  # under a metric that fits, the tiny steps of an earlier one are no guide
            self._step_size = max(self._step_size, 0.01 * self._dimension**-0.25)

    def _worth_comparing(self, tuning: Tuning, work_a_draw: float, quick: bool) -> bool:
        round_enough = _NEARLY_NORMAL if tuning.ensemble.posterior.effects else _ROUND_ENOUGH
        decided = self._beaten and quick
        return work_a_draw > _WORTH_JOINING and not (tuning.misfit < round_enough or decided)

    def _better_of(self, present: Tuning, generator: np.random.Generator) -> Generator[None, None, Tuning]:
        """The same draws with the effects joined, or parted again, if they are then rounder for their cost."""
        other = self._joined if self.ensemble is self._plain else self._plain
        if other is None:
            return present
        blank = InverseMetric.diagonal(present.metric.scales)
        draws = other.posterior.positions(present.ensemble.posterior.values(present.draws))
        changed = yield from tune(other, draws, blank, self._start.singles, generator, slow=False)
        self._beaten = changed.effort > present.effort
        if not _CLEARLY * changed.effort < present.effort:
            return present
        other.reseed(generator)
        self._slow = False
        return changed

    @cached_property
    def _joined(self) -> Ensemble | None:
        posterior = self._plain.posterior
        joined = posterior.with_joint_effects(affordable=4 * posterior.gradient_tape.cost + 10_000)
        return self._plain.twin(joined) if joined else None


def _arrivals(densities: Array, log_steps: Array, leeway: float) -> tuple[Array, int]:
    """Which chains have reached the level of the best, and the draw from which they have all stayed there.

    A chain that is wedged in a crevice, however high, does not count.
    """
    half = densities.shape[1] // 2
    wedged = log_steps < log_steps.max() - _WEDGED
    levels = np.where(wedged, -np.inf, np.median(densities[:, half:], axis=1))
    floor = levels.max() - leeway
    kept = levels >= floor
    below = np.flatnonzero((densities[kept] < floor).any(axis=0))
    return kept, min(int(below.max(initial=-1)) + 1, 3 * half // 2)


def _level(densities: Array) -> bool:
    """Whether the halves of all chains are at much the same height."""
    halves = np.array_split(densities, 2, axis=1)
    means, variances = np.concatenate([half.mean(axis=1) for half in halves]), [half.var(axis=1) for half in halves]
    return bool(means.var() <= 0.5 * np.mean(variances))
