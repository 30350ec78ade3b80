"""The sampler's own speed: first draws, stopping, threads and growth with the data.

Run `python -m tests.benchmarks.sampler` from the project's folder. `--compile` also times the one-time compile.
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

from engine.mcmc.sampler import Sampler, Settings
from engine.model.build import build_model
from engine.tables.table import Table
from tests.benchmarks.workloads import radon, text_messages, wells
from tests.engine.mcmc.harness import compiled, finish


def loaded(make, **sizes):
    text, columns = make(np.random.default_rng(1), **sizes)
    return text, Table.from_columns(columns)


def milestones(text, table):
    """Seconds from an edit to the first streamed draws, the first kept ones and a reliable answer."""
    started, times = time.perf_counter(), {}
    for run in Sampler(Settings()).sample(build_model(text, table)):
        for name, reached in enumerate((run.warmup_values.size, run.count, run.converged)):
            if reached:
                times.setdefault(name, time.perf_counter() - started)
    return list(times.values())


def stopping(text, table):
    """Seconds from Stop until the stream says so, and until the kept draws have been judged."""
    sampler = Sampler(Settings(draws=100_000))
    stream = sampler.sample(build_model(text, table))
    next(run for run in stream if run.count > 100)
    started = time.perf_counter()
    sampler.stop()
    times = [time.perf_counter() - started for _ in stream]
    return times[0], times[-1]


def wall(model, threads, draws):
    started = time.perf_counter()
    finish(model, threads, draws=draws)
    return time.perf_counter() - started


def gradient_seconds(text, table):
    posterior, evaluate = compiled(build_model(text, table))
    points = np.zeros((max(2, int(1e7 / posterior.gradient_tape.cost)), posterior.layout.coordinates))
    times = []
    for _ in range(9):
        started = time.process_time()
        evaluate(points)
        times.append((time.process_time() - started) / len(points))
    return min(times)


def compile_seconds():
    with tempfile.TemporaryDirectory() as folder:
        script, started = "from engine.mcmc.compiling import load_kernels; load_kernels()", time.perf_counter()
        subprocess.run([sys.executable, "-c", script], env=os.environ | {"PRIORWISE_CACHE": folder}, check=True)
        return time.perf_counter() - started


def main():
    messages = loaded(text_messages)
    milestones(*messages)
    times = 1e3 * np.median([milestones(*messages) for _ in range(9)], axis=0)
    print(
        "Text messages, edit to first streamed draws {:.0f} ms, kept draws {:.0f} ms, answer {:.0f} ms".format(*times)
    )
    for name, problem in (("text messages", messages), ("logistic, 100,000 rows", loaded(wells, rows=100_000))):
        times = 1e3 * np.median([stopping(*problem) for _ in range(3)], axis=0)
        print("Stop, {}: takes effect in {:.0f} ms, judged in {:.0f} ms".format(name, *times))
    for make, draws in ((wells, 1000), (wells, 10_000), (radon, 10_000)):
        model = build_model(*loaded(make))
        one, two = np.min([[wall(model, threads, draws) for threads in (1, 2)] for _ in range(5)], axis=0)
        print(f"Two threads against one, {make.__name__} with {draws:,} draws a chain: {one / two:.2f}×")
    for name, make, sizes in (
        ("logistic, 3,000 to 300,000 rows", wells, [{"rows": 3000 * k} for k in (1, 10, 100)]),
        ("multilevel, 1,000 to 100,000 rows", radon, [{"rows": 1000 * k} for k in (1, 10, 100)]),
        ("multilevel, 100 to 10,000 groups", radon, [{"rows": 1000 * k, "groups": 100 * k} for k in (1, 10, 100)]),
    ):
        seconds = np.array([gradient_seconds(*loaded(make, **size)) for size in sizes])
        growth = " and ".join(f"{ratio:.1f}×" for ratio in seconds[1:] / seconds[:-1])
        print(f"Gradient, {name}: {', '.join(f'{1e6 * each:.1f}' for each in seconds)} µs ({growth})")
    if "--compile" in sys.argv:
        print(f"One-time compile: {compile_seconds():.1f} s")


if __name__ == "__main__":
    main()
