"""CPU time from evidence to all marginals, beside pyAgrum, and of a click and a pan on the canvas.

Run `python -m tests.benchmarks.networks PYTHON [FILE.bif ...]`, where PYTHON is an interpreter that has pyAgrum, or
with no argument for the canvas. With no files, the networks are generated. Each side keeps its engine between cases,
and the two take turns. A fifth of the nodes are seen, chosen afresh for each case.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine.analyses.network.compiling import compiled
from engine.analyses.network.formats.bif import write_bif
from engine.project.recipe_file import read_recipe
from tests.networks import as_recipe, one_case, random_network

PEER = """
import json, sys, time
import pyagrum
pyagrum.setNumberOfThreads(1)
for line in sys.stdin:
    asked = json.loads(line)
    if isinstance(asked, str):
        network = pyagrum.loadBN(asked)
        engine = pyagrum.LazyPropagation(network)
        continue
    start = time.process_time()
    engine.setEvidence({int(node): state for node, state in asked.items()})
    engine.makeInference()
    found = [engine.posterior(node) for node in range(network.size())]
    spent = time.process_time() - start
    print(json.dumps([spent, [chance for each in found for chance in each.tolist()]]), flush=True)
"""
SIZES = (20, 40, 80, 150, 250, 400)
CASES = 15


def generated(count):
    return as_recipe(random_network(np.random.default_rng(count), count, most_states=4, reach=15))


def race(peer, recipe, folder):
    """The median seconds of each side, and the largest difference between their chances."""
    ours = compiled(recipe)
    network = ours.network
    (path := folder / f"{len(network.sizes)}.bif").write_text(write_bif(ours, "benchmark", []))
    print(json.dumps(str(path)), file=peer.stdin, flush=True)
    rng = np.random.default_rng(0)
    times, gap = [], 0.0
    for _ in range(CASES):
        case = one_case(network, rng)
        seen = {node: case[node] for node in rng.permutation(len(case))[: len(case) // 5].tolist()}
        start = time.process_time()
        found = ours.inference.marginals({node: network.indicator(node, state) for node, state in seen.items()})
        spent = time.process_time() - start
        print(json.dumps(seen), file=peer.stdin, flush=True)
        theirs, chances = json.loads(peer.stdout.readline())
        times.append((spent, theirs))
        gap = max(gap, np.abs(found.chances[:, 0] - chances).max())
    return *np.median(times, axis=0), gap


def against_pyagrum(python, files):
    recipes = [read_recipe(Path(file)) for file in files] or list(map(generated, SIZES))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    ratios = []
    with subprocess.Popen([python, "-c", PEER], **pipes) as peer, tempfile.TemporaryDirectory() as folder:
        for recipe in recipes:
            ours, theirs, gap = race(peer, recipe, Path(folder))
            ratios.append(theirs / ours)
            times = f"{1000 * ours:8.2f} ms against {1000 * theirs:8.2f}"
            print(f"{recipe.name:10} {len(recipe.nodes):4} nodes {times}: {ratios[-1]:4.1f} times, within {gap:.0e}")
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f} times as fast")


def canvas():
    """From the event until the new picture is painted, over all threads."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt
    from PySide6.QtTest import QTest

    from engine.project.document import Document
    from gui.app import application
    from gui.editors.network.board import Board
    from gui.window.main_window import MainWindow

    app = application("light")
    window = MainWindow(Document())
    window.resize(1280, 720)
    window.show()
    left = Qt.MouseButton.LeftButton

    def timed(action, *given, **named):
        start = time.process_time()
        action(*given, **named)
        while not window.results.settled:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for _ in range(10):  # until every layout has settled
            app.processEvents()
        return 1000 * (time.process_time() - start)

    def clicks(board):
        cards = [card for card in board.diagram.cards if board.rect().contains(board.viewport.on_screen(card.box))]
        for card in cards[:5] * 4:
            before = window.workspace.recipe
            yield timed(QTest.mouseClick, board, left, pos=board.viewport.on_screen(card.row(0)).center())
            assert window.workspace.recipe is not before

    def pans(board):
        start = next(QPoint(x, 2) for x in range(board.width()) if not board.hit(QPointF(x, 2)).node)
        QTest.mousePress(board, left, pos=start)
        yield from (timed(QTest.mouseMove, board, start + QPoint(6 * step, 3 * step)) for step in range(1, 31))
        QTest.mouseRelease(board, left, pos=start + QPoint(180, 90))

    for count in (50, 200):
        timed(window.workspace.edit, generated(count))
        board = next(each for each in window.findChildren(Board) if each.isVisible())
        for name, frames, zoom in (("click", clicks, 0.5), ("pan, all in view", pans, None), ("pan", pans, 0.5)):
            board.fit()
            if zoom:
                board.go_to(f"n{count // 2}")
                board.zoom(zoom / board.viewport.zoom)
            app.processEvents()
            median, high = np.percentile(list(frames(board)), [50, 90])
            print(f"{count:4} nodes, {name:17} median {median:5.1f} ms, 90% within {high:5.1f} ms")
    window.results.shut_down()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        against_pyagrum(sys.argv[1], sys.argv[2:])
    else:
        canvas()
