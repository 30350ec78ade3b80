"""Times the views of a model with 1,000 unknowns, and with a million draws: python tests/benchmarks/model_views.py

Figures are milliseconds of CPU time, the median of three. "Build" is the finding and the page, made on the worker.
"Frame" is the same for a run that is still going. "Show" is what the GUI thread spends to lay out and paint the page.
"""

import os
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtWidgets import QWidget

from engine.contract.analysis import Fit
from engine.contract.recipe import Recipe
from engine.project.examples import example
from engine.running.batch import compute
from engine.running.steps import present
from engine.tables.table import Table
from gui.app import application
from gui.plots.figure_view import FigureView
from gui.results.controls import ControlBar
from gui.results.sheet_view import SheetView
from gui.widgets.basics import column

PAGES = [(name, name, {}) for name in ("Belief", "Groups", "By row", "Traces", "Table", "Watch it sample")]
PAGES += [(name, "Diagnostics", {"check": name}) for name in ("Summary", "Rank plots", "Autocorrelation", "Pair plots")]


def thousand_unknowns():
    rng = np.random.default_rng(1)
    shop, discount = np.repeat(np.arange(996), 5), rng.uniform(0, 30, 4980)
    sales = rng.normal(40, 6, 996)[shop] + 0.6 * discount + rng.normal(0, 5, 4980)
    table = Table.from_columns({"shop": [f"s{each}" for each in shop], "discount": discount, "sales": sales})
    return Recipe("custom", data=table, options=example("shop-discounts").options)


def timed(action):
    started = time.process_time()
    result = action()
    return 1000 * (time.process_time() - started), result


def build(recipe, model, run, view, picks):
    return present(recipe, model, Fit(None, replace(run))).view(view).build(picks)


class Screen(QWidget):
    def __init__(self):
        super().__init__()
        self.controls, self.figure, self.sheet = ControlBar(), FigureView(), SheetView()
        self.setLayout(column(self.controls, self.figure, self.sheet))
        self.resize(850, 620)
        self.show()

    def display(self, page):
        self.controls.show_controls(page.controls)
        self.figure.setVisible(page.figure is not None)
        self.sheet.setVisible(page.sheet is not None)
        self.figure.show_figure(page.figure)
        if page.sheet is not None:
            self.sheet.show_sheet(page.sheet)
        self.grab()


def measure(title, recipe, screen):
    finding = compute(recipe)
    model, run = finding.sampled, finding.sampling
    print(f"\n{title}: {len(run.names):,} quantities, {run.divergent.size:,} draws")
    print(f"{'':18}{'Build':>8}{'Frame':>8}{'Show':>8}")
    for name, view, picks in PAGES:
        if finding.view(view).name == view:
            built = [timed(partial(build, recipe, model, run, view, picks)) for _ in range(3)]
            frames = [timed(partial(build, recipe, model, run.head(run.count - 1), view, picks)) for _ in range(3)]
            shown = [timed(partial(screen.display, page)) for _, page in built]
            print(f"{name:18}" + "".join(f"{median(t for t, _ in times):8.0f}" for times in (built, frames, shown)))


if __name__ == "__main__":
    app, screen = application("light"), Screen()
    measure("Many unknowns", thousand_unknowns(), screen)
    measure("Many draws", example("text-messages").with_value("options", "draws", 250_000), screen)
