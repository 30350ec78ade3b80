"""The plan of a run: start, warm up, draw, judge, and try harder until the answer is reliable or the budget is spent.

A run is a generator of small steps. Whoever drives it may stop between any two, for any time, and the draws are the
same. No decision reads the clock, and none that affects the draws reads how many were asked for.
"""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from engine.mcmc import convergence as verdict
from engine.mcmc.chain import Store
from engine.mcmc.compiling import Kernels
from engine.mcmc.diagnostics import MAX_RHAT, MIN_ESS, diagnose, worst_of
from engine.mcmc.ensemble import Ensemble
from engine.mcmc.forecasts import Forecasts
from engine.mcmc.modes import Modes
from engine.mcmc.peaks import Start, find_start
from engine.mcmc.settings import MAX_DRAWS, Settings
from engine.mcmc.snapshot import Snapshot, State
from engine.mcmc.thread_pool import ThreadPool
from engine.mcmc.warmup import Warmup
from engine.model.arithmetic import Array
from engine.model.model import Model
from engine.model.posterior import TargetDensity
from engine.wording.nouns import listed

ACCEPTANCES = (0.8, 0.95, 0.995)  # a divergence starts the run again with the next: shorter steps
_WRECKED = 0.5  # the share of divergent draws at which the tuning itself is at fault, and shorter steps cannot help
WORK_BUDGET = 1e10  # in the tapes' units of cost, for each of: starting again, and drawing more
_PROMISING = 3  # budgets that a run may have once its chains are seen to mix
_NARROWLY = 1.3  # a run that fails by less than this factor gets half as many draws again, not twice as many
MOST_ADDED = 512_000  # draws a chain up to which the run goes on unasked
_WARMUP_SHARE = 0.15  # of the progress bar
_BATCH = 64_000  # draws diagnosed in one call


class Run:
    def __init__(self, model: Model, settings: Settings, threads: int | None = None) -> None:
        self.model = model
        self.settings = settings  # its `draws` may be raised at any time
        self.halt = np.zeros(1, np.int64)  # while it is 1, the kernels return at once
        self._pool = ThreadPool(threads)
        self._forecasts = Forecasts(model, settings.seed, all_if_possible=settings.method == "auto")
        self._target = 0  # what the run itself has found necessary
        self.furthest = 0  # the most that it has found necessary, in this attempt or an earlier one
        self._steps: Iterator[None] | None = None
        self._sampling_cpu = 0.0
        self._judging = False  # whether this step went on diagnostics, which do not count as sampling
        nothing = Store(len(model.quantities), settings.chains)
        method = _method_name(settings)
        arrays = nothing.values, nothing.values, nothing.divergent
        indexed = frozenset(name for name, key in model.keys.items() if key.labels)
        self.latest = Snapshot(
            "warming", 0.0, settings, method, model.quantities, model.discrete, settings.draws, *arrays, indexed=indexed
        )

    @property
    def target(self) -> int:
        return max(self._target, self.settings.draws)

    @property
    def done(self) -> bool:
        return self.latest.state == "done" and self.latest.count >= self.target

    def step(self, kernels: Kernels) -> None:
        self._steps = self._steps or self._plan(kernels)
        started = time.thread_time() + self._pool.extra_cpu
        self._judging = False
        with np.errstate(all="ignore"):
            next(self._steps)
        if not self._judging:
            self._sampling_cpu += time.thread_time() + self._pool.extra_cpu - started

    def judge(self, state: State) -> Generator[None, None, Snapshot]:
        """The latest snapshot with its full diagnostics."""
        latest = self.latest
        size = max(1, _BATCH // max(latest.divergent.size, 1))
        batches = [latest.values[start : start + size] for start in range(0, len(latest.values), size)]
        tables: list[Array] = []
        # Each thread takes 20 times its batch's memory.
        threads = self._pool.threads if latest.divergent.size < 1_000_000 else 1
        for start in range(0, len(batches), threads):
            self._judging = True
            tables += self._pool.map(diagnose, batches[start : start + threads])
            yield
        self._judging = True
        table = np.concatenate(tables)
        problems = verdict.problems(self.model, latest.values, latest.divergent, table)
        progress = 1.0 if state == "done" else latest.progress
        return replace(
            latest, state=state, progress=progress, table=table, problems=problems, sampling_cpu=self._sampling_cpu
        )

    def _plan(self, kernels: Kernels) -> Iterator[None]:
        generator = np.random.default_rng(self.settings.seed)
        warmup, start = yield from self._fresh_warmup(kernels, generator)
        for attempt, acceptance in enumerate(ACCEPTANCES):
            self._target = 0
            store = Store(len(self.model.quantities), self.settings.chains)
            for _ in warmup.run(acceptance, generator):
                shown = self.latest.warmup_values.shape[-1]
                self._forecasts.fill(warmup.store.values[..., shown : warmup.count], MAX_DRAWS + shown)
                self._publish("warming", warmup, store, 0)
                yield
            last = acceptance == ACCEPTANCES[-1] or (attempt > 0 and 5 * warmup.work > WORK_BUDGET)
            self.latest = replace(self.latest, method=self._method(warmup.ensemble))
            yield from self._draw(warmup, start.modes, store, last)
            if store.divergent[:, : warmup.ensemble.count].mean() > _WRECKED:
                warmup, start = yield from self._fresh_warmup(kernels, generator)

    def _fresh_warmup(
        self, kernels: Kernels, generator: np.random.Generator
    ) -> Generator[None, None, tuple[Warmup, Start]]:
        ensemble = Ensemble(kernels, TargetDensity(self._forecasts.rest), self.settings, self._pool, self.halt)
        self.latest = replace(self.latest, method=self._method(ensemble))
        ensemble.reseed(generator)
        yield
        start = yield from find_start(ensemble, generator)
        return Warmup(ensemble, start), start

    def _method(self, ensemble: Ensemble) -> str:
        summed = listed([unknown.name for unknown in self._forecasts.reduction.summed])
        if summed and not ensemble.posterior.layout.coordinates:
            return "Independent draws from the posterior"
        return _method_name(self.settings, ensemble) + (f", with {summed} summed out" if summed else "")

    def _draw(self, warmup: Warmup, modes: Modes, store: Store, last: bool) -> Iterator[None]:
        """Ends only at a divergence, and in the last attempt never: a finished run can always be extended."""
        ensemble, complete = warmup.ensemble, 0
        while True:
            for _ in ensemble.advance(store, lambda: self._forecasts.batch_end(self.target)):
                complete = self._forecasts.complete(store.values, complete, ensemble.count)
                if not last and store.divergent[:, self.latest.count : min(complete, self.target)].any():
                    return
                self._publish("sampling", warmup, store, min(complete, self.target))
                yield
            judged = yield from self.judge("done")
            more = self._worth_drawing(judged, ensemble.work, modes) if judged.problems else 0
            if judged.count < self.target:  # more were asked for meanwhile, and those are judged in their turn
                continue
            if more > judged.count:
                self._target = more
                self.furthest = max(more, self.furthest)
            else:
                self.latest = judged
                yield

    def _worth_drawing(self, judged: Snapshot, work: float, modes: Modes) -> int:
        """How many draws to go on to, if they are affordable and could make the run reliable, and otherwise 0."""
        assert judged.table is not None
        count, worst = judged.count, worst_of(judged.table)
        least_ess = np.fmin.reduce(worst[1:3])
        # Chains that never meet score an ESS of about their number, however long they run.
        mixing = least_ess > 4 * self.settings.chains
        budget = WORK_BUDGET * (_PROMISING if mixing else 1)
        affordable = max(4 * max(self.settings.draws, 1000), int(budget * count / max(work, 1.0)))
        most = min(affordable, MOST_ADDED, self.settings.most_draws(len(judged.names)))
        parted = modes.found > 1 and not modes.weighable and worst[0] > verdict.FAR_APART
        out_of_reach = count >= 2000 and not least_ess * most / count > MIN_ESS / 2
        hopeless = (parted and count >= 1000) or out_of_reach or (count >= 16_000 and not mixing)
        if judged.divergences or hopeless or not np.isfinite(judged.values[..., -1000:]).all():
            return 0
        narrowly = least_ess > MIN_ESS / _NARROWLY and worst[0] - 1 < _NARROWLY * (MAX_RHAT - 1)
        return min(self._forecasts.batch_end(max(count + (count // 2 if narrowly else count), 250)), most)

    def _publish(self, state: State, warmup: Warmup, store: Store, count: int) -> None:
        warm = _WARMUP_SHARE * (1 - 0.5 ** (warmup.count / 50))
        self.latest = replace(
            self.latest,
            state=state,
            progress=_WARMUP_SHARE + (0.99 - _WARMUP_SHARE) * count / self.target if count else warm,
            settings=self.settings,
            target=self.target,
            values=store.values[..., :count],
            warmup_values=warmup.store.values[..., : warmup.count],
            divergent=store.divergent[:, :count],
            sampling_cpu=self._sampling_cpu,
            table=None,
            problems=(),
        )


def _method_name(settings: Settings, ensemble: Ensemble | None = None) -> str:
    main = "Metropolis" if settings.method == "metropolis" else "NUTS"
    if not ensemble:
        return main
    posterior = ensemble.posterior
    if not posterior.layout.coordinates:
        return "Independent draws from the priors"
    if ensemble.proposes_independently:
        return "Metropolis-Hastings from a normal approximation, with NUTS steps"
    updates = posterior.updates
    steps = []
    for step, walked in (("Gibbs", False), ("Metropolis", True)):
        if names := dict.fromkeys(each.block.unknown.name for each in updates if (each.kind == "walked") == walked):
            steps.append(f"a {step} step for {listed(list(names))}")
    if peaks := ensemble.get("peak_count")[0]:
        steps.append(f"jumps between {peaks} peaks")
    if not posterior.layout.dimension:
        return "MCMC with " + " and ".join(steps)
    return f"{main} with {' and '.join(steps)}" if steps else main
