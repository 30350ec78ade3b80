"""Warm-up: windows of draws from which the chains, together, tune the poolings, the metric and the step size."""

from collections.abc import Generator, Iterator

import numpy as np

from engine.mcmc.chain import Store
from engine.mcmc.ensemble import Ensemble
from engine.mcmc.kernels.records import MAX_DEPTH
from engine.mcmc.metric import enough_draws, fit_metric
from engine.mcmc.peaks import Start
from engine.mcmc.pooling import retune
from engine.model.arithmetic import Array

_FIRST_WINDOWS = (30, 70)
_MORE_WINDOWS = (120, 200, 300)  # only while the chains have not settled
_RETRY_WINDOWS = (200,)
_LAST_WINDOW = 60  # for the step size alone
_PATIENCE = 3e9  # work after which no more windows are added
_MAX_VALUES = 8_000_000  # numbers kept from one window
_FITTED = 120  # draws a chain to which the metric is fitted
_NEARLY_NORMAL = 0.2  # the share of the gradients' variance that a normal may leave unexplained
_LOST = 25.0  # how far a chain's log density may trail the best, beyond its usual swings


class Warmup:
    def __init__(self, ensemble: Ensemble, start: Start) -> None:
        self._ensemble, self._singles, self._metric = ensemble, start.singles, start.metric
        self._dimension = ensemble.posterior.layout.dimension
        self._positions = start.positions  # where warm-up last left the chains
        walking = 2.38 / np.sqrt(max(self._dimension, 1))  # Roberts, Gelman and Gilks (1997)
        self._step_size = walking if ensemble.metropolis else max(self._dimension, 1) ** -0.25
        self._centre: Array | None = None  # of a posterior that is nearly normal
        self._may_swing = self._slow = False
        self.store = Store(len(ensemble.posterior.model.quantities), len(ensemble.chains))
        self.count = 0
        self.work = 0.0

    def run(self, acceptance: float, generator: np.random.Generator) -> Iterator[None]:
        """A second call takes up where the first ended, whatever the chains have done since."""
        ensemble, again = self._ensemble, self.count > 0
        if ensemble.metropolis:
            acceptance = 0.234 + 0.21 / max(self._dimension, 1)  # the best rates: 0.44 in one dimension, 0.234 in many
        ensemble.place(self._positions)
        ensemble.reseed(generator)
        self._centre, self._may_swing = None, not (again or ensemble.metropolis)
        required = _RETRY_WINDOWS if again else _FIRST_WINDOWS
        for number, length in enumerate((*required, *_MORE_WINDOWS) if self._dimension else ()):
            ensemble.set(max_depth=min(MAX_DEPTH, 6 + number + 2 * again))  # long paths under a poor metric are wasted
            positions = yield from self._window(length, acceptance)
            settled = self._learn(positions, generator)
            if number + 1 >= len(required) and (settled or self.work > _PATIENCE):
                break
        ensemble.set(max_depth=MAX_DEPTH)
        yield from self._window(_LAST_WINDOW * (1 + again), acceptance)
        ensemble.set(step_size=self._step_size, target_acceptance=0.0, positions=0, count=0, evaluations=0)
        self._positions = ensemble.positions

    def _window(self, length: int, acceptance: float) -> Generator[None, None, Array]:
        ensemble, before = self._ensemble, self.count
        length *= min(3 + 2 * self._dimension, 30) if ensemble.metropolis else 1
        length = min(length, max(30, _MAX_VALUES // len(self.store.values) // len(ensemble.chains)))
        positions = np.empty((len(ensemble.chains), length, ensemble.posterior.layout.coordinates))
        for chain, kept in zip(ensemble.chains, positions, strict=True):
            chain.set(positions=kept, count=0, evaluations=0)
            chain.use_metric(self._metric)
            if self._centre is not None:
                chain.swing_about(self._centre)
            chain.adapt_from(self._step_size, acceptance if self._dimension else 0.0)
        for _ in ensemble.advance(self.store, lambda: length, before):
            self.count = before + ensemble.count
            yield
        self.work += ensemble.work
        self._step_size = float(np.exp(np.median(ensemble.get("mean_log_step"))).clip(1e-12, 1e3))
        return positions

    def _learn(self, positions: Array, generator: np.random.Generator) -> bool:
        """Tune to a window's draws, and say whether the chains had already settled."""
        ensemble, length = self._ensemble, positions.shape[1]
        quick = ensemble.get("evaluations").mean() / length < 5 + 6 * self._dimension**0.25
        self._slow |= not quick
        draws = positions[:, np.unique(np.linspace(length // 6, length - 1, _FITTED).astype(int))]
        if any(block.pooling for block in ensemble.posterior.blocks):
            typical = draws[:, :: max(1, draws.shape[1] // 8)].reshape(-1, draws.shape[-1])
            draws = retune(ensemble.posterior, ensemble.chains[0], typical, draws, generator)
        results = ensemble.pool.map(
            lambda pair: pair[0].evaluate(pair[1]), list(zip(ensemble.chains, draws, strict=True))
        )
        densities, gradients = (np.array(part) for part in zip(*results, strict=True))
        levels = np.median(densities[:, densities.shape[1] // 2 :], axis=1)
        lost = ~(levels >= levels.max() - _LOST - 4 * np.sqrt(positions.shape[-1]))
        ensemble.place(np.where(lost[:, None], draws[levels.argmax(), -1], draws[:, -1]))
        draws, gradients = draws[~lost, :, : self._dimension], gradients[~lost]
        self._refit(draws, gradients, generator)
        centre, misfit = self._metric.nearest_normal(np.concatenate(draws), np.concatenate(gradients))
        self._centre = centre if self._may_swing and misfit < _NEARLY_NORMAL else None
        return not lost.any() and _level(densities) and quick

    def _refit(self, draws: Array, gradients: Array, generator: np.random.Generator) -> None:
        """A few faint draws from the old metric keep the new one sound in directions that the chains left out."""
        count = enough_draws(self._dimension)
        faint = np.sqrt(0.5 / count)
        old = self._metric.simulate(generator, count)
        new = [(part - part.mean(axis=1, keepdims=True)).reshape(-1, self._dimension) for part in (draws, gradients)]
        stacked = [np.vstack([faint * past, present]) for past, present in zip(old, new, strict=True)]
        if all((abs(part) < 1e150).all() for part in stacked):
            metric = fit_metric(stacked[0], stacked[1], self._singles, slow=self._slow)
            if np.isfinite(metric.directions).all() and (metric.stretches > -1).all():
                self._metric = metric


def _level(densities: Array) -> bool:
    """Whether the halves of all chains are at much the same height."""
    halves = np.array_split(densities, 2, axis=1)
    means, variances = np.concatenate([half.mean(axis=1) for half in halves]), [half.var(axis=1) for half in halves]
    return bool(means.var() <= 0.5 * np.mean(variances))
