"""Short ways to build a model, evaluate its tapes and sample it."""

import threading

import numpy as np

from engine.mcmc.chain import Chain
from engine.mcmc.compiling import load_kernels
from engine.mcmc.ensemble import Ensemble
from engine.mcmc.kernels import records
from engine.mcmc.peaks import find_start
from engine.mcmc.run import Run
from engine.mcmc.sampler import Sampler, Settings
from engine.mcmc.thread_pool import ThreadPool
from engine.mcmc.warmup import Warmup
from engine.model.build import build_model
from engine.model.posterior import TargetDensity
from engine.tables.table import Table


def model_of(text, **columns):
    """Semicolons stand for line breaks."""
    return build_model(text.replace("; ", "\n"), Table.from_columns(columns) if columns else None)


def finish(model, threads=1, **settings):
    *_, last = Sampler(Settings(**settings), threads).sample(model)
    return last


def run_through(model, settings):
    """To the end, with the kernels told to halt again and again."""
    run, finished = Run(model, settings, threads=2), threading.Event()

    def flicker():
        while not finished.wait(0.0003):
            run.halt[0] = 1

    threading.Thread(target=flicker, daemon=True).start()
    while not run.done:
        run.halt[0] = 0
        run.step(load_kernels())
    finished.set()
    return run.latest


def tuned(model):
    """The chains as warm-up leaves them."""
    generator = np.random.default_rng(1)
    ensemble = Ensemble(load_kernels(), TargetDensity(model), Settings(), ThreadPool(1), np.zeros(1, np.int64))
    ensemble.reseed(generator)
    with np.errstate(all="ignore"):
        warmup = Warmup(ensemble, _returned(find_start(ensemble, generator)))
        list(warmup.run(0.8, generator))
    return warmup.ensemble


def _returned(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def compiled(model):
    """The model's posterior, and a function from positions to log densities and gradients."""
    posterior = TargetDensity(model)
    return posterior, Chain(load_kernels(), posterior, np.zeros(1, np.int64)).evaluate


def run_tape(tape, layout, point):
    """The workspace after one run."""
    workspace = np.zeros(tape.room + 1)
    bound, record, density = tape.bound(workspace), np.zeros(1, records.CHAIN), np.zeros(1)
    record["density_tape"], record["position"] = bound.ctypes.data, workspace.ctypes.data
    record["density"], record["coordinates"] = workspace[layout.results :].ctypes.data, layout.coordinates
    load_kernels().evaluate(record.ctypes.data, point.ctypes.data, 1, density.ctypes.data, 0)
    return workspace


def slopes(function, point, count=None, step=1e-6):
    """Central differences along the first `count` coordinates."""
    nudges = step * np.eye(len(point))[:count]
    return np.array([(function(point + nudge) - function(point - nudge)) / (2 * step) for nudge in nudges])


def assert_moments(run, name, mean, sd):
    """Within five Monte Carlo errors for the mean, and about as many for the sd."""
    draws, found = run.draws(name), run.diagnostics(name)
    assert abs(draws.mean() - mean) < 5 * found.mcse_mean, (name, draws.mean(), mean)
    assert abs(draws.std() / sd - 1) < 6 / min(found.ess_bulk, found.ess_tail) ** 0.5, (name, draws.std(), sd)
