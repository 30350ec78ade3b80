"""The chains of one run, moved along together."""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from engine.mcmc.chain import SLICE_SECONDS, Chain, Store
from engine.mcmc.compiling import Kernels
from engine.mcmc.kernels import records
from engine.mcmc.settings import Settings
from engine.mcmc.thread_pool import ThreadPool
from engine.model.arithmetic import Array
from engine.model.posterior import TargetDensity
from engine.model.tape import Tape

Result = TypeVar("Result")


class Ensemble:
    def __init__(
        self, kernels: Kernels, posterior: TargetDensity, settings: Settings, pool: ThreadPool, halt: Array
    ) -> None:
        self.posterior = posterior
        self.pool = pool
        self.metropolis = settings.method == "metropolis"
        self.free_to_choose = settings.method == "auto"
        self.chains = [Chain(kernels, posterior, halt) for _ in range(settings.chains)]
        self._kernels, self._settings, self._halt = kernels, settings, halt
        self._move_plainly()

    def twin(self, posterior: TargetDensity) -> "Ensemble":
        """Chains for the same posterior in other coordinates."""
        return Ensemble(self._kernels, posterior, self._settings, self.pool, self._halt)

    def restart(self, positions: Array, generator: np.random.Generator) -> None:
        self._move_plainly()
        self.report_by(self.posterior.report_tape)
        self.place(positions)
        self.reseed(generator)

    def _move_plainly(self) -> None:
        self.set(method=records.METROPOLIS if self.metropolis else records.NUTS, peak_count=0)

    def set(self, **fields: float) -> None:
        for chain in self.chains:
            chain.set(**fields)

    def report_by(self, tape: Tape) -> None:
        for chain in self.chains:
            chain.report_by(tape)

    def get(self, field: str) -> Array:
        return np.array([chain.state[field] for chain in self.chains])

    @property
    def count(self) -> int:
        """Draws that every chain has made."""
        return min(chain.count for chain in self.chains)

    @property
    def proposes_independently(self) -> bool:
        return bool(self.chains[0].state["method"] == records.INDEPENDENT)

    @property
    def positions(self) -> Array:
        return np.array([chain.position for chain in self.chains])

    @property
    def work(self) -> float:
        """Since the counts were last set to zero, in the tapes' units of cost."""
        posterior = self.posterior
        evaluation = (posterior.density_tape if self.metropolis else posterior.gradient_tape).cost
        draw = posterior.report_tape.cost + 8 * sum(update.tape.cost for update in posterior.updates)
        moving = evaluation + 100 + 5 * posterior.layout.dimension
        return float(self.get("evaluations").sum() * moving + self.get("count").sum() * draw)

    def place(self, positions: Array) -> None:
        for chain, position in zip(self.chains, positions, strict=True):
            chain.position[:] = position

    def reseed(self, generator: np.random.Generator) -> None:
        seeds = generator.integers(2**64, size=len(self.chains), dtype=np.uint64)
        for chain, seed in zip(self.chains, seeds, strict=True):
            chain.set(random=seed)

    def heights(self, points: Array) -> Array:
        """The log density at points by (chain, draw)."""
        shares = list(zip(self.chains, points, strict=True))
        return np.array(self.pool.map(lambda share: share[0].heights(share[1]), shares))

    def evaluate(self, points: Array) -> Generator[None, None, tuple[Array, Array]]:
        """The log density and its gradient at each point, with the work shared among the chains."""
        results = yield from self._shared(Chain.evaluate, points, self.posterior.gradient_tape)
        densities, gradients = map(np.concatenate, zip(*results, strict=True))
        return densities, gradients

    def reports(self, points: Array) -> Generator[None, None, Array]:
        """The quantities at each point, likewise."""
        return np.concatenate((yield from self._shared(Chain.reports, points, self.posterior.report_tape)))

    def _shared(
        self, work: Callable[[Chain, Array], Result], points: Array, tape: Tape
    ) -> Generator[None, None, list[Result]]:
        size = len(self.chains) * max(1, int(SLICE_SECONDS * 1e9 / tape.cost))
        results: list[Result] = []
        for start in range(0, len(points), size):
            shares = zip(self.chains, np.array_split(points[start : start + size], len(self.chains)), strict=True)
            results += self.pool.map(lambda share: work(*share), list(shares))
            yield
        return results

    def advance(self, store: Store, until: Callable[[], int], start: int = 0) -> Iterator[None]:
        """Fill the store from `start` on, a slice for each chain at a time. It yields at least once."""
        while True:
            goal = until()
            store.reserve(start + goal)
            for number, chain in enumerate(self.chains):
                chain.write_to(store, number, start)
            self.pool.map(partial(Chain.advance, until=goal), [chain for chain in self.chains if chain.count < goal])
            yield
            if self.count >= until():
                return
