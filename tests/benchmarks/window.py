"""Times the window against a bare PySide6 + pyqtgraph one: python tests/benchmarks/window.py [PART ...]

The parts are launch, drag, tracking, impact, estimate, studies, sampling and compile.
Each measurement has a process of its own.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
SIZE = (1440, 900)
FRAMES = 200
now = time.perf_counter


def on_paint(widget, action):
    """Calls `action` once each paint of `widget` is over."""
    from PySide6.QtCore import QEvent, QObject, QTimer

    class Watcher(QObject):
        def eventFilter(self, _, event):
            if event.type() == QEvent.Type.Paint:
                QTimer.singleShot(0, action)
            return False

    widget.installEventFilter(Watcher(widget))


def finish(result):
    print(json.dumps(result), flush=True)
    os._exit(0)


def bare_window():
    import numpy as np
    import pyqtgraph as pg

    app = pg.mkQApp()
    view = pg.PlotWidget(background="w")
    x = np.linspace(0, 1, 300)
    curves = [view.plot(pen=pg.mkPen(c, width=2), fillLevel=0, brush=(0, 0, 200, 40), antialias=True) for c in "rgb"]

    def draw(shift):
        for index, curve in enumerate(curves):
            curve.setData(x, np.exp(-(((x - 0.3 - 0.15 * index - shift) / 0.08) ** 2)))

    draw(0)
    view.resize(*SIZE)
    view.show()
    return app, view, draw


def bare_launch():
    app, view, _ = bare_window()
    on_paint(view.viewport(), lambda: finish(time.time()))
    app.exec()


def our_launch():
    import main

    app = main.start("gui.app")
    show = app.show_window

    def watched(*given):
        window = show(*given)
        plot = window.pane.page.figure_view
        on_paint(plot.viewport(), lambda: plot.panels and finish(time.time()))
        return window

    app.show_window = watched
    main.main([])


def time_frames(view, edit, ready=lambda: True, frames=FRAMES, clock=now):
    """The median time from an edit to the end of the paint that shows it."""
    from PySide6.QtCore import QEventLoop

    loop = QEventLoop()
    times = []
    on_paint(view.viewport(), lambda: ready() and loop.quit())
    for frame in range(frames):
        start = clock()
        edit(frame)
        loop.exec()
        times.append(clock() - start)
    return median(times)


def bare_drag():
    _, view, draw = bare_window()
    finish(time_frames(view, lambda frame: draw(frame % 50 / 500)))


def wait(window, condition):
    from PySide6.QtCore import QEventLoop

    loop = QEventLoop()
    window.results.changed.connect(loop.quit)
    while not ((finding := window.results.finding) and condition(finding)):
        loop.exec()
    window.results.changed.disconnect(loop.quit)
    return finding


def rest(seconds):
    from PySide6.QtCore import QEventLoop, QTimer

    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def our_window(recipe):
    from engine.project.document import Document
    from gui.app import application
    from gui.theme.icons import show_icons
    from gui.window.main_window import MainWindow

    app = application()
    window = MainWindow(Document().with_recipe(recipe))
    window.resize(*SIZE)
    window.show()
    show_icons()
    wait(window, lambda _: True)
    app.processEvents()
    return window


def our_drag(rows):
    from dataclasses import replace

    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from engine.project.examples import example
    from engine.tables.table import Table

    data = Table.from_columns({"outcome": [row % 10 < 3 for row in range(int(rows))]}, "simulated")
    recipe = replace(example("sign-ups"), data=data)
    if int(rows) > 1000:  # a prior about as narrow as the data, so that its handles are on the plot
        recipe = recipe.with_value("priors", "rate", {"low": 0.298, "high": 0.301})
    window = our_window(recipe)
    plot = window.pane.page.figure_view
    start = plot.grips()["high"][1].toPoint()
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)

    def move(frame):
        QTest.mouseMove(plot.viewport(), start + QPoint(10 + frame % 8 * 10, 0))

    finish(time_frames(plot, move, lambda: window.results.settled))


def our_tracking():
    """Two years of daily rows: an edit that refits, and drags of the date and the target, in processor time."""
    from dataclasses import replace

    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from engine.project.examples import example
    from engine.tables.table import Table
    from tests.orders import dates, orders, true_level

    tables = [
        Table.from_columns({"time": dates(735), "value": orders(true_level(735, 176, 665), seed).tolist()}, "orders")
        for seed in range(22)
    ]
    window = our_window(replace(example("daily-orders"), table=None, data=tables.pop(), options={"threshold": 15_600}))
    plot, results, workspace = window.pane.page.figure_view, window.results, window.workspace

    def load(frame):
        workspace.edit(replace(workspace.recipe, data=tables[frame]))

    def dragged(view, key, step):
        results.show_view(view)
        wait(window, lambda _: results.settled)
        rest(0.1)
        start = plot.grips()[key][1].toPoint()
        QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
        seconds = time_frames(
            plot,
            lambda frame: QTest.mouseMove(plot.viewport(), start + step * (frame % 8 + 1)),
            ready,
            60,
            time.process_time,
        )
        QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
        return seconds

    def ready():
        return results.settled

    times = {"edit": time_frames(plot, load, ready, len(tables), time.process_time)}
    times["date"] = dragged("Now and next", "by", QPoint(4, 0))
    times["target"] = dragged("Target", "target", QPoint(0, -5))
    finish(times)


def our_impact():
    """Two years of daily rows and a control: a start that is typed, and one that is dragged to new dates."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from engine.contract.recipe import Recipe
    from engine.tables.table import Table
    from tests.orders import dates, orders, true_level

    level, days = true_level(735, 176, 665), dates(735)
    columns = {"time": days, "value": orders(level).tolist(), "controls": orders(true_level(735, 176, 735), 1).tolist()}
    window = our_window(Recipe("impact", data=Table.from_columns(columns, "orders"), options={"start": days[690]}))
    plot, results, workspace = window.pane.page.figure_view, window.results, window.workspace

    def type_start(frame):
        workspace.edit(workspace.recipe.with_value("options", "start", days[680 - frame]))

    def move(frame):
        QTest.mouseMove(plot.viewport(), start - QPoint(12 + 4 * frame, 0))

    times = {"edit": time_frames(plot, type_start, lambda: results.settled, 9, time.process_time)}
    start = plot.grips()["start"][1].toPoint()
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
    finish(times | {"drag": time_frames(plot, move, lambda: results.settled, 40, time.process_time)})


def frames_of_dragging(window, widget, start, frames=60):
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    def move(frame):
        QTest.mouseMove(widget, start + QPoint(8 + frame % 4 * 10, 0))

    QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
    seconds = time_frames(window.pane.page.figure_view, move, lambda: window.results.settled, frames, time.process_time)
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=start)
    rest(0.2)
    return seconds


def our_estimate():
    """Fifty rows: 33 guesses, 16 formulas and their total. Then a chain of five exact analyses. In processor time."""
    from engine.contract.links import Link
    from engine.contract.recipe import Recipe
    from engine.tables.table import Table
    from gui.editors.sketch import SketchView
    from gui.widgets.drag import Drag

    inputs = {"Fixed cost": "£40,000 to £60,000"}
    for k in range(16):
        inputs |= {f"Sales {k}": f"{100 + k} to {300 + 9 * k}", f"Price {k}": f"£{8 + k} to £{12 + k}"}
        inputs[f"Takings {k}"] = f"Sales {k} * Price {k}"
    inputs["Profit"] = " + ".join(f"Takings {k}" for k in range(16)) + " - Fixed cost"
    window = our_window(Recipe("estimate", inputs=inputs, options={"threshold": 0}))
    plot, workspace = window.pane.page.figure_view, window.workspace
    rest(0.2)
    picture = window.cards.findChild(SketchView)
    times = {"target": frames_of_dragging(window, plot.viewport(), plot.grips()["target"][1].toPoint())}
    times["range"] = frames_of_dragging(window, picture, picture.grips()["high"].toPoint())
    chain = []
    for k in range(5):
        priors = {"rate": Link(chain[-1].id, "rate").stored} if chain else {}
        chain.append(Recipe("rate", table=Table.from_columns({"successes": [30 + k], "trials": [99]}), priors=priors))
        workspace.edit(chain[-1])
    wait(window, lambda _: True)
    drag = Drag()

    def move_first_prior(frame):
        moved = chain[0].with_value("priors", "rate", {"low": 0.1, "high": 0.3 + frame / 500})
        workspace.record(workspace.document.with_recipe(moved), drag)

    finish(
        times | {"chain": time_frames(plot, move_first_prior, lambda: window.results.settled, 60, time.process_time)}
    )


def our_studies():
    """Fifty studies of each kind, while the prior on their spread is dragged, in processor time."""
    import numpy as np
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from engine.contract.recipe import Recipe
    from engine.tables.table import Table
    from tests.benchmarks.studies_coverage import simulated

    def dragged(kind):
        rng = np.random.default_rng(1)
        table = Table.from_columns(simulated(kind, rng.normal(-1, 0.4, 50), rng), "simulated")
        window = our_window(Recipe("studies", data=table, options={"kind": kind}))
        plot = window.pane.page.figure_view
        rest(0.1)
        start = plot.grips()["spread"][1].toPoint()
        QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)

        def move(frame):
            QTest.mouseMove(plot.viewport(), start - QPoint(10 + frame % 8 * 5, 0))

        seconds = time_frames(plot, move, lambda: window.results.settled, 40, time.process_time)
        QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
        window.hide()
        return seconds

    finish({kind: dragged(kind) for kind in ("estimate", "rate", "two_arms")})


def watch_stalls():
    from PySide6.QtCore import Qt, QTimer

    ticks = [now()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(now()))
    timer.start()
    return lambda: timer and max(later - earlier for earlier, later in pairwise(ticks))


def our_sampling():
    from PySide6.QtWidgets import QLabel

    from engine.project.examples import example

    window = our_window(example("text-messages"))
    wait(window, lambda finding: finding.sampling.final)
    firsts = []
    kept = []
    answers = []
    stops = []
    lasts = []
    paints = []
    on_paint(window.pane.page.figure_view.viewport(), lambda: window.results.finding and paints.append(now()))

    def edit(key, value):
        window.workspace.edit(window.workspace.recipe.with_value("options", key, value))
        return now()

    for seed in range(2, 13):
        start = edit("seed", seed)
        paints.clear()
        wait(window, lambda finding: finding.sampling.count)
        kept.append(now() - start)
        assert wait(window, lambda finding: finding.sampling.final).sampling.converged
        answers.append(now() - start)
        rest(0.1)
        firsts.append(paints[0] - start)
    edit("draws", 500_000)
    start = now()
    longest = watch_stalls()
    wait(window, lambda finding: finding.sampling.final)
    long_run = now() - start
    stall = longest()
    for seed in range(20, 25):
        edit("seed", seed)
        wait(window, lambda finding: finding.sampling.count > 100_000)
        start = now()
        window.results.control_chains("stop")
        assert any(each.text() == "Stopping" for each in window.pane.run_bar.findChildren(QLabel))
        window.pane.run_bar.repaint()
        stops.append(now() - start)
        wait(window, lambda finding: finding.sampling.state in ("stopping", "stopped"))
        lasts.append(now() - start)
    medians = {"first": median(firsts), "kept": median(kept), "answer": median(answers)}
    finish(medians | {"long": long_run, "stall": stall, "stop": max(stops), "last": max(lasts)})


def our_compile():
    from engine.project.examples import example

    start = now()
    window = our_window(example("text-messages"))
    longest = watch_stalls()
    wait(window, lambda finding: finding.sampling.final)
    finish({"seconds": now() - start, "stall": longest()})


def measure(name, *arguments, **variables):
    with tempfile.TemporaryDirectory() as home:
        folders = dict.fromkeys(("XDG_STATE_HOME", "PRIORWISE_HOME"), home)
        environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "PYTHONPATH": str(ROOT), **folders, **variables}
        command = [sys.executable, __file__, "--child", name, *arguments]
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def launch():
    def seconds(name):
        start = time.time()
        return measure(name) - start

    pairs = [(seconds("bare_launch"), seconds("our_launch")) for _ in range(21)]
    bare, ours = (median(times) for times in zip(*pairs, strict=True))
    ratio = median(second / first for first, second in pairs)
    print(f"Launch to first plot: {ours:.2f} s, bare {bare:.2f} s, ratio {ratio:.2f} (target 1.65)")


def drag():
    for rows in (10, 1_000_000):
        pairs = [(measure("bare_drag"), measure("our_drag", str(rows))) for _ in range(3)]
        bare, ours = (median(times) * 1000 for times in zip(*pairs, strict=True))
        print(f"Drag, {rows:,} rows: {ours:.1f} ms, bare {bare:.1f} ms, ratio {ours / bare:.2f} (target 2)")


def tracking():
    times = {name: seconds * 1000 for name, seconds in measure("our_tracking").items()}
    print("Tracking 735 days, edit to answer painted: {edit:.0f} ms (target 300)".format(**times))
    print("A frame of dragging its date: {date:.0f} ms; its target: {target:.0f} ms (50)".format(**times))


def impact():
    times = {name: seconds * 1000 for name, seconds in measure("our_impact").items()}
    print(
        "Impact, 735 days: edit to answer {edit:.0f} ms (target 300), a drag's frame {drag:.0f} ms (50)".format(**times)
    )


def estimate():
    times = {name: seconds * 1000 for name, seconds in measure("our_estimate").items()}
    print("Estimate, 50 rows: dragging the target {target:.0f} ms, a range {range:.0f} ms (50)".format(**times))
    print("The last of five linked analyses follows the first's prior in {chain:.0f} ms (100)".format(**times))


def studies():
    times = ", ".join(f"{kind} {seconds * 1000:.0f} ms" for kind, seconds in measure("our_studies").items())
    print(f"50 studies, dragging the prior on their spread: {times} (target 50)")


def sampling():
    times = {name: seconds * 1000 for name, seconds in measure("our_sampling").items()}
    lines = (
        "Edit to first traces painted: {first:.0f} ms (target 100); to the end of warm-up: {kept:.0f} ms",
        "Edit to a reliable answer: {answer:.0f} ms (1,000)",
        "4 × 500,000 draws: {long:.0f} ms, longest stall {stall:.0f} ms (50)",
        "Slowest Stop: halted and shown so in {stop:.0f} ms (100); its last draws drawn in {last:.0f} ms",
    )
    print("\n".join(lines).format(**times))


def compiling():
    with tempfile.TemporaryDirectory() as cache:
        result = measure("our_compile", PRIORWISE_CACHE=cache)
    print(f"First run with the compile: {result['seconds']:.0f} s (target 40), stall {result['stall'] * 1000:.0f} ms")


PARTS = {
    "launch": launch,
    "drag": drag,
    "tracking": tracking,
    "impact": impact,
    "estimate": estimate,
    "studies": studies,
    "sampling": sampling,
    "compile": compiling,
}

if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        if sys.argv[2].startswith("our_") and sys.argv[2] != "our_launch":
            import main

            main.start("gui.app")
        globals()[sys.argv[2]](*sys.argv[3:])
    for folder in ("engine", "gui"):
        compileall.compile_dir(ROOT / folder, quiet=1)  # as after an install
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
