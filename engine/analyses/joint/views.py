"""The tabs of a table of counts: heat maps of its joint and conditional shares, and one row or column by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.contract.finding import ALONE, Page, Pick, Picks, View
from engine.exact.joint import SPACE, CrossTable
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, HeatMap, Mark, MarkRole, Points, Texts, Values
from engine.figures.sheet import Heading, Sheet
from engine.wording.chances import quoted, share, shortened
from engine.wording.nouns import lower_first
from engine.wording.numbers import PERCENT, plain

_MOST_WRITTEN = 200  # cells that have their share written in them
_MOST_BARS = 30
_ROWS_ALONE = 12  # that a slide can name in type that an audience can read
_SHEETS = ("Counts", "Joint shares", "Shares of each row", "Shares of each column")


def _text(value: float) -> str:
    return "–" if np.isnan(value) else share(value)


@dataclass(frozen=True)
class CrossViews:
    """`names` say what the rows and the columns are. `focus` is the cell that the finding speaks of."""

    table: CrossTable
    names: tuple[str, str]
    focus: tuple[int, int]
    letters: bool

    def views(self) -> list[View]:
        table, (rows, columns) = self.table, self.names
        joint = "Each cell is a share of the whole, and the bars are the totals (marginals)."
        by_row = f"{columns} given {lower_first(rows)}: each row adds up to 100%."
        by_column = f"{rows} given {lower_first(columns)}: each column adds up to 100%."
        return [
            View("Joint", partial(self._heat_map, table.joint, joint)),
            View("Given the row", partial(self._heat_map, table.y_given_x, by_row)),
            View("Given the column", partial(self._heat_map, table.transposed.y_given_x.T, by_column)),
            View("One at a time", self._one),
            View("Table", self._sheet),
        ]

    def _rows_shown(self, picks: Picks) -> np.ndarray:
        """A figure that stands alone has the row that the finding speaks of, and the commonest others."""
        commonest = np.argsort(-self.table.p_x, kind="stable").tolist()
        wanted = list(dict.fromkeys([self.focus[0], *commonest]))
        return np.sort(wanted[:_ROWS_ALONE] if picks.get(ALONE) else wanted)

    def _heat_map(self, whole: Values, meaning: str, picks: Picks) -> Page:
        table = self.table
        rows = self._rows_shown(picks)
        shares = whole[rows]
        top = float(np.nanmax(shares))
        texts = [[_text(value) for value in line] for line in shares.tolist()] if shares.size <= _MOST_WRITTEN else []
        # Without the root, all but the few largest cells of a big table would look empty.
        shades = np.nan_to_num(shares / top) ** (1 if texts else 0.5)
        across = Axis(-0.5, len(table.ys) - 0.5, self.names[1], categories=table.ys)
        down = Axis(len(rows) - 0.5, -0.5, self.names[0], categories=tuple(table.xs[row] for row in rows))
        heat = _lettered(Panel(across, down, [HeatMap("shares", shades, texts)], readout=self._read_cell))
        caption = f"{meaning} Full colour is {share(top)}." + (f" {SPACE} is a space." if self.letters else "")
        if len(rows) < len(table.xs):
            caption += f" These are {len(rows)} of the {len(table.xs):,} rows, chiefly the commonest."
        if whole is not table.joint:
            return Page(Figure([heat], meaning), caption=caption)
        above = _margin(table.transposed, np.arange(len(table.ys)), heat.x, False)
        beside = _margin(table, rows, heat.y, True)
        heights = (1, 7 if texts or len(rows) <= _ROWS_ALONE else 10)
        return Page(Figure([above, None, heat, beside], meaning, (7, 1), heights), caption=caption)

    def _read_cell(self, across: float, down: float) -> str:
        table, x, y = self.table, round(down), round(across)
        if not (0 <= x < len(table.xs) and 0 <= y < len(table.ys)):
            return ""
        first, second = quoted(table.xs[x], 24), quoted(table.ys[y], 24)
        return (
            f"{first} and {second}: {share(table.joint[x, y])} (seen: {plain(table.counts[x, y], 12)})\n"
            f"{second} given {first}: {_text(table.y_given_x[x, y])}\n"
            f"{first} given {second}: {_text(table.transposed.y_given_x[y, x])}"
        )

    def _one(self, picks: Picks) -> Page:
        """What goes with one label, beside what is usual."""
        sides = [f"{self.names[0]} (row)", f"{self.names[1]} (column)"]
        side = int(picks.get("side") == sides[1])
        table = self.table.transposed if side else self.table
        choices = [name for name, p in zip(table.xs, table.p_x, strict=True) if p]
        name = picks["label"] if picks.get("label") in choices else table.xs[self.focus[side]]
        given, usual = table.y_given_x[table.xs.index(name)], table.transposed.p_x
        shown = np.sort(np.argsort(-given, kind="stable")[:_MOST_BARS])
        places = np.arange(len(shown), dtype=float)
        marks = [
            Bars("given", places, given[shown]),
            Points("usual", places, usual[shown], 9, hollow=True, role=MarkRole.DATA),
        ]
        across = Axis(-0.6, len(shown) - 0.4, self.names[1 - side], categories=[table.ys[at] for at in shown])
        up = Axis(0, 1.08 * max(given.max(), usual[shown].max()), "Share", PERCENT)

        def read(place: float, _: float) -> str:
            at = shown[min(max(round(place), 0), len(shown) - 1)]
            return f"{quoted(table.ys[at], 24)}: {share(given[at])}, against {share(usual[at])} overall"

        caption = f"Bars are the shares given {quoted(name)}. Rings are the shares overall."
        caption += f" These are the {_MOST_BARS} largest of {len(table.ys)}." if len(table.ys) > _MOST_BARS else ""
        controls = [Pick("side", "Given that", sides[side], sides), Pick("label", "is", name, choices)]
        return Page(Figure([Panel(across, up, marks, readout=read)], caption), None, caption, controls)

    def _sheet(self, picks: Picks) -> Page:
        kind = picks["kind"] if picks.get("kind") in _SHEETS else _SHEETS[0]
        counts = self.table.counts
        totals = np.block([[counts, counts.sum(axis=1, keepdims=True)], [counts.sum(axis=0), counts.sum()]])
        divisor = (1.0, totals[-1, -1], totals[:, -1:], totals[-1])[_SHEETS.index(kind)]
        with np.errstate(invalid="ignore"):
            cells = (totals / divisor).tolist()
        write = partial(plain, digits=12) if kind == _SHEETS[0] else _text
        headings = [Heading(self.names[0], numeric=False), *(Heading(shortened(y, 30)) for y in self.table.ys)]
        rows = [[name, *map(write, line)] for name, line in zip([*self.table.xs, "All"], cells, strict=True)]
        return Page(sheet=Sheet([*headings, Heading("All")], rows), controls=[Pick("kind", "Show", kind, _SHEETS)])


def _lettered(panel: Panel) -> Panel:
    """An axis drops names that stand closer than a line. Single letters need less room, so they are all written."""
    names: Sequence[str] = panel.y.categories
    if not 16 < len(names) <= 40 or max(map(len, names)) > 1:
        return panel
    columns = len(panel.x.categories)
    x, y = np.full(len(names), -0.5 - columns / 60), np.arange(len(names), dtype=float)
    letters = Texts("letters", x, y, names, role=MarkRole.GUIDE)
    across = replace(panel.x, low=-0.5 - columns / 30)
    return replace(panel, x=across, y=replace(panel.y, categories=[""] * len(names)), marks=[*panel.marks, letters])


def _margin(table: CrossTable, rows: np.ndarray, along: Axis, beside: bool) -> Panel:
    """The shares of these rows of `table`, as bars that line up with the heat map."""
    shares = table.p_x[rows]
    places, top = np.arange(len(rows), dtype=float), float(shares.max())
    marks: list[Mark] = [Bars("totals", places, shares, horizontal=beside, role=MarkRole.PRIOR, opacity=0.6)]
    if len(places) <= 8:
        texts, start = [share(p) for p in shares], np.full(len(places), top / 20)
        where = (start, places, texts, (0, 0.5)) if beside else (places, start, texts, (0.5, 0))
        marks.append(Texts("shares", *where, role=MarkRole.GUIDE))

    def read(across: float, down: float) -> str:
        at = rows[min(max(round(down if beside else across), 0), len(places) - 1)]
        return f"{quoted(table.xs[at], 24)}: {share(table.p_x[at])} overall"

    shared, size = replace(along, label="", hidden=True), Axis(0, top, hidden=True)
    return Panel(size, shared, marks, readout=read) if beside else Panel(shared, size, marks, readout=read)
