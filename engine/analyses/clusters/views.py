"""What a fitted mixture says of its clusters and of each row."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.bases.sampled.base import central, drawn
from engine.contract.finding import Page, Picks
from engine.contract.posterior import Quantity
from engine.contract.roles import Rows
from engine.estimators.cluster_count import ClusterCount
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, Mark, Role, Texts, Values
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.formulas.keys import Key
from engine.inputs.saving import with_columns
from engine.mcmc.snapshot import Snapshot
from engine.tables.table import Table
from engine.views.summary import Summary
from engine.wording.chances import shortened
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, chance

_PARTS = {"center": "Centre", "spread": "Spread", "weight": "Share"}
_DRAWS = 400
_CELLS_AT_ONCE = 1_000_000
_MOST_EVALUATED = 4000  # different values, beyond which chances are interpolated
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


@dataclass(frozen=True, eq=False)
class Components:
    column: str
    values: Values
    clusters: int
    run: Snapshot
    interval: float

    @cached_property
    def quantities(self) -> dict[Key, Quantity]:
        return {
            Key.of(part, k): drawn(
                self.run, Key.of(part, k), f"{label} of cluster {k}", PERCENT if part == "weight" else PLAIN
            )
            for part, label in _PARTS.items()
            for k in range(1, self.clusters + 1)
        }

    def summary(self, part: str, cluster: int) -> Summary:
        return Summary(self.quantities[Key.of(part, cluster)], self.interval)

    def _log_heights(self, x: Values) -> Values:
        """Each cluster's share times its density, as (cluster, draw, x)."""
        draws = self.run.subset(_DRAWS if self.run.final else _DRAWS // 8)
        center, spread, weight = (
            np.array([draws[f"{part}[{k}]"] for k in range(1, self.clusters + 1)])[:, :, None] for part in _PARTS
        )
        return np.log(np.maximum(weight, 1e-300) / spread / math.sqrt(2 * math.pi)) - ((x - center) / spread) ** 2 / 2

    def _chances(self, x: Values) -> Values:
        pieces = np.array_split(x, 1 + len(x) * self.clusters * _DRAWS // _CELLS_AT_ONCE)
        return np.hstack([special.softmax(self._log_heights(piece), axis=0).mean(axis=1) for piece in pieces])

    @cached_property
    def membership(self) -> Values:
        """The chance of each cluster, as (cluster, row)."""
        points = np.unique(self.values)
        if len(points) > _MOST_EVALUATED:
            by_rank = points[:: 2 * len(points) // _MOST_EVALUATED]
            points = np.unique([*by_rank, *np.linspace(points[0], points[-1], _MOST_EVALUATED // 2)])
        return np.array([np.interp(self.values, points, chances) for chances in self._chances(points)])

    def components_page(self, _: Picks) -> Page:
        bars = _histogram(self.values)
        across, centres = (
            _across(self.column, bars),
            [self.summary("center", k + 1).median for k in range(self.clusters)],
        )
        x = np.unique([*np.linspace(across.low, across.high, 200), *np.clip(centres, across.low, across.high)])
        heights = np.exp(self._log_heights(x)) * len(self.values) * bars.width
        marks: list[Mark] = [
            Bars("data", bars.positions, bars.lengths, bars.width * 0.94, role=Role.FAINT, opacity=0.7)
        ]
        if self.clusters > 1:
            marks.append(Curve("all", x, heights.sum(axis=0).mean(axis=0), thin=True, role=Role.GUIDE))
        for k, own in enumerate(heights):
            (low, middle, high), share = central(own, self.interval), self.summary("weight", k + 1)
            shown, label = high > high.max() / 500, f"Cluster {k + 1}: {share.roughly(share.median)}"
            marks.append(Band(f"band {k}", x[shown], low[shown], high[shown], role=Role.SERIES, series=k))
            marks.append(Curve(f"cluster {k}", x[shown], middle[shown], role=Role.SERIES, series=k, label=label))
        top = float(bars.lengths.max())
        top = max(top, min(float(heights.sum(axis=0).mean(axis=0).max()), 2 * top))
        caption = f"Bars are the data. Each cluster has its central {PERCENT.exact(self.interval)} interval"
        caption += ", and the thin line is their sum." if self.clusters > 1 else "."
        return Page(Figure([Panel(across, Axis(0, top * 1.15, "Rows", WHOLE), marks)], caption), caption=caption)

    def membership_page(self, table: Table, rows: Rows, _: Picks) -> Page:
        chances, column = self.membership, table.column(self.column)
        likeliest = chances.argmax(axis=0) + 1

        def write(at: int) -> list[str]:
            row, own = int(rows.used[at]), (chance(each, certain=self.clusters == 1) for each in chances[:, at])
            return [f"{table.row_number(row)}", column.cell(row), f"{likeliest[at]}", *own]

        headings = [
            Heading("Row", keys=rows.used.astype(float)),
            Heading(self.column, keys=self.values),
            Heading("Likeliest cluster", keys=likeliest.astype(float)),
            *(Heading(f"Chance of {k}", keys=own) for k, own in enumerate(chances, 1)),
        ]
        sure = int((chances.max(axis=0) >= _SURE).sum())
        caption = f"{sure:,} of {len(self.values):,} rows belong to one cluster with a chance of {_SURE:.0%} or more."
        return Page(sheet=Sheet(headings, LazyRows(len(self.values), write)), caption=caption)

    def membership_table(self, table: Table, rows: Rows) -> Table:
        """The user's table with more columns, which are empty in the rows that were not used."""
        found = np.full((self.clusters + 1, table.rows), np.nan)
        found[:, rows.used] = [self.membership.argmax(axis=0) + 1, *self.membership.round(6)]
        names = ["cluster", *(f"chance of cluster {k}" for k in range(1, self.clusters + 1))]
        return with_columns(table, dict(zip(names, found, strict=True)))
