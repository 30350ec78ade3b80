"""The tabs of an analysis of clusters."""

import math

import numpy as np

from engine.analyses.clusters.fit import FittedMixture
from engine.bases.sampled.base import central
from engine.contract.finding import Page, Picks
from engine.contract.roles import Rows
from engine.estimators.cluster_count import ClusterCount
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, Role, Texts, Values
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.tables.table import Table
from engine.views.bands import band_marks
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, WHOLE, chance

_SURE = 0.9


def _histogram(values: Values) -> Bars:
    """Rounded values get bars that each hold as many of the steps between them."""
    width = float(np.ptp(values)) / min(max(2.2 * math.sqrt(len(values)), 8), 60)
    step = float(np.diff(np.unique(values)).min())
    width = step * math.ceil(width / step) if step > width / 20 else width
    start = values.min() - min(step, width) / 2
    counts = np.bincount(((values - start) / width).astype(int)).astype(float)
    return Bars("data", start + (np.arange(len(counts)) + 0.5) * width, counts, width, role=Role.DATA)


def _across(column: str, bars: Bars) -> Axis:
    return Axis.around(bars.positions[0] - bars.width, bars.positions[-1] + bars.width, shortened(column, 50))


def count_page(count: ClusterCount) -> Page:
    shares = count.support
    at = np.arange(len(shares), dtype=float)
    names = [f"{k} (in use)" if k == count.asked else f"{k}" for k in range(1, len(shares) + 1)]
    used = at == count.asked - 1
    marks = [
        Bars("others", at[~used], shares[~used], role=Role.PRIOR),
        Bars("chosen", at[used], shares[used]),
        Texts("shares", at, shares + 0.02, [chance(share) for share in shares], (0.5, 0), role=Role.GUIDE),
    ]
    caption = (
        f"The data favour {count.best}. This is a rough guide (BIC), which weighs a closer fit against more "
        "unknowns. One skewed kind can take several clusters to describe, so look at the Clusters tab too."
    )
    across = Axis(-0.6, len(at) - 0.4, "Number of clusters", categories=names)
    return Page(Figure([Panel(across, Axis(0, 1.12, "Support", PERCENT), marks)], caption), caption=caption)


def histogram_preview(column: str, values: Values) -> Figure:
    bars = _histogram(values)
    return Figure(
        [Panel(_across(column, bars), Axis(0, bars.lengths.max(), unit=WHOLE), [bars])], f"{column}, counted."
    )


def components_page(found: FittedMixture, _: Picks) -> Page:
    bars = _histogram(found.values)
    across = _across(found.column, bars)
    centres = [found.summary("center", k + 1).median for k in range(found.clusters)]
    x = np.unique([*np.linspace(across.low, across.high, 200), *np.clip(centres, across.low, across.high)])
    heights = np.exp(found.log_densities(x)) * len(found.values) * bars.width
    marks: list[Mark] = [Bars("data", bars.positions, bars.lengths, bars.width * 0.94, role=Role.FAINT, opacity=0.7)]
    if found.clusters > 1:
        marks.append(Curve("all", x, heights.sum(axis=0).mean(axis=0), thin=True, role=Role.GUIDE))
    for k, own in enumerate(heights):
        ends = central(own, found.interval)
        shown = ends[2] > ends[2].max() / 500
        share = found.summary("weight", k + 1)
        marks += band_marks(x[shown], ends[:, shown], f"Cluster {k + 1}: {share.roughly(share.median)}", k)
    top = float(bars.lengths.max())
    top = max(top, min(float(heights.sum(axis=0).mean(axis=0).max()), 2 * top))
    caption = f"Bars are the data. Each cluster has its central {PERCENT.exact(found.interval)} interval"
    caption += ", and the thin line is their sum." if found.clusters > 1 else "."
    return Page(Figure([Panel(across, Axis(0, top * 1.15, "Rows", WHOLE), marks)], caption), caption=caption)


def membership_page(found: FittedMixture, table: Table, name: str, rows: Rows, _: Picks) -> Page:
    chances = found.membership
    column = table.column(name)
    likeliest = chances.argmax(axis=0) + 1

    def write(at: int) -> list[str]:
        row = int(rows.used[at])
        own = (chance(each, certain=found.clusters == 1) for each in chances[:, at])
        return [f"{table.row_number(row)}", column.cell(row), f"{likeliest[at]}", *own]

    headings = [
        Heading("Row", keys=rows.used.astype(float)),
        Heading(found.column, keys=found.values),
        Heading("Likeliest cluster", keys=likeliest.astype(float)),
        *(Heading(f"Chance of {k}", keys=own) for k, own in enumerate(chances, 1)),
    ]
    sure = int((chances.max(axis=0) >= _SURE).sum())
    caption = f"{sure:,} of {len(found.values):,} rows belong to one cluster with a chance of {_SURE:.0%} or more."
    return Page(sheet=Sheet(headings, LazyRows(len(found.values), write)), caption=caption)
