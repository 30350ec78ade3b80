"""Times Copy figure in the real window, and reports of those examples and then of six more:

python tests/benchmarks/exports.py [EXAMPLE ...]
"""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction

from engine.project.document import Document
from engine.project.examples import example
from gui.app import application
from gui.window.main_window import MainWindow

EXAMPLES = ("sign-ups", "text-messages")
MORE = ("one-click-checkout", "daily-orders", "shop-sales", "hotel-complaints", "subscriptions", "radio-campaign")
REPEATS = 3


def timed(app, start, finished):
    """Seconds on the clock and of the processor, and the longest that the window did not answer."""
    ticks, timer, cpu = [time.perf_counter()], QTimer(interval=5), time.process_time()
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    start()
    while not finished():
        app.processEvents()
        time.sleep(0.002)
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], time.process_time() - cpu, max(map(float.__sub__, ticks[1:], ticks))


def show(name, timings):
    clock, cpu, stall = (median(part) for part in zip(*timings, strict=True))
    print(f"{name:<48}{clock:6.2f} s  (processor {cpu:5.2f} s, longest stall {stall * 1000:4.0f} ms)", flush=True)


def measure(app, window, name):
    results, jobs = window.results, window.exports.jobs
    copy = next(action for action in window.findChildren(QAction) if action.text() == "Copy figure")

    def ready():
        return results.settled and results.finding and (not results.finding.sampling or results.finding.sampling.final)

    timed(app, lambda: window.workspace.edit(example(name)), ready)
    if "matplotlib" not in sys.modules:
        print("matplotlib is not loaded before the first copy")
        show("Copy figure, first use", [timed(app, copy.trigger, lambda: not jobs.busy)])
    for view in results.finding.views:
        timed(app, lambda view=view: results.show_view(view.name), ready)
        if results.reply.page.figure:
            show(
                f"Copy figure, {name}: {view.name}",
                [timed(app, copy.trigger, lambda: not jobs.busy) for _ in range(REPEATS)],
            )


def measure_reports(app, window, folder):
    """The files follow a preview, as they do in the window."""
    from engine.reports.options import FORMS, ReportOptions
    from gui.exports.reporting import Order, ReportSource

    jobs = window.exports.jobs

    def run(name, work):
        show(name, [timed(app, partial(jobs.save, work, lambda _: None, name), lambda: not jobs.busy)])

    for form in FORMS:
        source = ReportSource(window.workspace, window.results)
        order = Order(ReportOptions(form=form), "pdf", list(source.recipes), {}, {})
        name = f"{form} of {len(order.analyses)}"
        run(f"Preview, {name}", partial(source.preview, order, 100))
        run(f"Preview again, {name}", partial(source.preview, order, 100))
        for ending in ("pdf", "docx", *(["pptx"] if form == "brief" else [])):
            run(f"Report, {name}, {ending}", partial(source.write, order, Path(folder, f"report.{ending}")))


def main():
    app, window = application("light"), MainWindow(Document())
    window.show()
    try:
        for name in sys.argv[1:] or EXAMPLES:
            measure(app, window, name)
        with tempfile.TemporaryDirectory() as folder:
            measure_reports(app, window, folder)
            for name in MORE:
                timed(app, partial(window.workspace.edit, example(name)), lambda: window.results.settled)
            measure_reports(app, window, folder)
    finally:
        app.clipboard().clear()
        window.results.shut_down()


if __name__ == "__main__":
    main()
