"""Works the window at random for a long time: python -m tests.benchmarks.endurance [STEPS [SEED]]

Each step is checked as in tests/gui/test_at_random.py. Memory and threads are read from /proc, so this needs Linux.
A fault is printed, with a project file that holds the inputs, and the walk goes on.
"""

import faulthandler
import gc
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from statistics import median

from engine.startup import share_memory_between_threads, start_no_blas_threads

_STRETCHES = 20
_HEADINGS = ("steps", "memory MB", "most MB", "threads", "most", "widgets", "objects", "faults", "CPU s")


def _status(key):
    lines = Path("/proc/self/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith(key)).split()[1])


def _print_row(cells):
    print("".join(f"{cell:>11}" for cell in cells), flush=True)


def _step(walk, faults, folder):
    from engine.project.project_file import write_project

    try:
        walk.step()
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        faults[kind := (place.filename, place.lineno, str(error)[:60])] += 1
        if faults[kind] == 1:
            path = folder / f"fault-{len(faults)}.priorwise"
            write_project(walk.person.window.workspace.project, path)
            print(f"Fault in {path}\n", *traceback.format_exception(error), sep="", file=sys.stderr, flush=True)
        walk.person.leave_dialogs()
        walk.person.delete()


def main(steps=10_000, seed=1):
    folder = Path(tempfile.mkdtemp(prefix="endurance-"))
    os.environ["PRIORWISE_HOME"] = str(folder)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    faulthandler.enable()
    start_no_blas_threads()
    share_memory_between_threads()
    from engine.mcmc.compiling import load_kernels
    from gui.app import application, example_document
    from gui.window.main_window import MainWindow
    from tests.gui.wandering.walk import Walk

    app, faults = application("light"), Counter()
    load_kernels()
    window = MainWindow(example_document())
    window.resume()
    window.resize(1280, 720)
    window.show()
    gc.freeze()
    _print_row(_HEADINGS)
    with Walk(window, seed, folder) as walk:
        walk.person.refocus()
        for stretch in range(_STRETCHES):
            memory, threads, end = [], [], steps * (stretch + 1) // _STRETCHES
            for _ in range(steps * stretch // _STRETCHES, end):
                _step(walk, faults, folder)
                memory.append(_status("VmRSS") // 1024)
                threads.append(_status("Threads"))
            levels = [round(level(each)) for each in (memory, threads) for level in (median, max)]
            counts = len(app.allWidgets()), len(gc.get_objects()), faults.total()
            _print_row([end, *levels, *counts, round(time.process_time())])
    window.autosave.stop()
    window.results.shut_down()
    print(f"Steps: {dict(walk.tally)}\nResults compared: {dict(walk.compared)}\nHeadless runs: {walk.headless.runs}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
