"""The tabs of an analysis of clusters."""

import numpy as np

from engine.analyses.clusters.fit import FittedMixture
from engine.analyses.clusters.model import MixtureProblem
from engine.analyses.clusters.pictures import axis_under, histogram
from engine.analyses.clusters.sentences import hinted_dip
from engine.beliefs.arrays import central
from engine.contract.finding import Page, Picks
from engine.estimators.cluster_count import ClusterCount
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole, Rule, Texts
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.views.bands import band_marks
from engine.wording.numbers import PERCENT, WHOLE, chance

_SURE = 0.9


def _dips_panel(problem: MixtureProblem) -> Panel:
    bars = histogram(problem.lumps.values, MarkRole.FAINT)
    marks: list[Mark] = [bars, *(Rule(f"dip {k}", dip.place) for k, dip in enumerate(problem.lumps.dips))]
    if (hinted := hinted_dip(problem)) is not None:
        marks.append(Rule("hinted", hinted, role=MarkRole.GUIDE, label="May be chance"))
    up = Axis(0, 1.15 * bars.lengths.max(), "Rows", WHOLE)
    return Panel(axis_under(problem.column.heading, bars), up, marks, "Lumps, and the dips between them")


def _bells_panel(count: ClusterCount) -> Panel:
    shares = count.support
    at = np.arange(len(shares), dtype=float)
    marks = [
        Bars("support", at, shares, role=MarkRole.PRIOR),
        Texts("shares", at, shares + 0.02, [f"{share:.0%}" for share in shares], (0.5, 0), role=MarkRole.GUIDE),
    ]
    across = Axis(-0.6, len(at) - 0.4, "Number of bell shapes", categories=[f"{k + 1:.0f}" for k in at])
    return Panel(across, Axis(0, 1.15, "Support", PERCENT), marks, "Bell shapes that describe the data")


def count_page(problem: MixtureProblem, _: Picks) -> Page:
    lumps = problem.lumps.count
    caption = f"Kinds are counted by the clear dips between lumps, which gives {lumps}."
    if problem.count.best > lumps:
        caption += (
            f" It takes {problem.count.best} bell shapes to describe the data, but a long tail alone can do that."
        )
    figure = Figure([_dips_panel(problem), _bells_panel(problem.count)], caption, (3, 2))
    return Page(figure, caption=caption)


def components_page(found: FittedMixture, _: Picks) -> Page:
    bars = histogram(found.values)
    across = axis_under(found.problem.column.heading, bars)
    centres = [found.summary("center", k + 1).median for k in range(found.clusters)]
    x = np.unique([*np.linspace(across.low, across.high, 200), *np.clip(centres, across.low, across.high)])
    heights = np.exp(found.log_densities(x)) * len(found.values) * bars.width
    marks: list[Mark] = [
        Bars("data", bars.positions, bars.lengths, bars.width * 0.94, role=MarkRole.FAINT, opacity=0.7)
    ]
    if found.clusters > 1:
        marks.append(Curve("all", x, heights.sum(axis=0).mean(axis=0), thin=True, role=MarkRole.GUIDE))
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


def membership_page(found: FittedMixture, _: Picks) -> Page:
    chances = found.membership
    table, column, rows = found.problem.table, found.problem.column, found.problem.lumps.modelled
    likeliest = chances.argmax(axis=0) + 1

    def write(at: int) -> list[str]:
        row = int(rows.used[at])
        own = (chance(each, certain=found.clusters == 1) for each in chances[:, at])
        return [f"{table.row_number(row)}", column.cell(row), f"{likeliest[at]}", *own]

    headings = [
        Heading("Row", keys=rows.used.astype(float)),
        Heading(column.heading, keys=found.values),
        Heading("Likeliest cluster", keys=likeliest.astype(float)),
        *(Heading(f"Chance of {k}", keys=own) for k, own in enumerate(chances, 1)),
    ]
    sure = int((chances.max(axis=0) >= _SURE).sum())
    caption = f"{sure:,} of {len(found.values):,} rows belong to one cluster with a chance of {_SURE:.0%} or more."
    return Page(sheet=Sheet(headings, LazyRows(len(found.values), write)), caption=caption)
