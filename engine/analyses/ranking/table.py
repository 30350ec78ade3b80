"""The Ranking tab: every group in a table, and the full belief about those that are selected."""

import re
from dataclasses import dataclass

import numpy as np

from engine.analyses.ranking.standings import SIDE_MARKS, Standings, simulated_chance
from engine.beliefs.arrays import lazy
from engine.contract.finding import Page, Picks
from engine.figures.figure import Figure
from engine.figures.sheet import SELECTED, Heading, Intervals, LazyRows, Sheet
from engine.observations.grouped import GroupedRows
from engine.tables.row_caches import row_cache
from engine.views.density import overlay_axis, overlay_panel
from engine.views.summary import MEDIAN_TIP, Summary
from engine.wording.nouns import capitalised

_MOST_CURVES = 8
_FIRST_CURVES = 3
_INTERVAL_COLUMN = 4


@dataclass(frozen=True, eq=False)
class RankingTable:
    standings: Standings

    @lazy
    def _names(self) -> list[str]:
        return [self.standings.groups.names[group] for group in self.standings.order.tolist()]

    @lazy
    def _headings(self) -> list[Heading]:
        s = self.standings
        order = self.standings.order
        noun = s.words.ranked.noun
        seen = f"{capitalised(s.words.seen)}. * marks too little data to tell. {s.words.ranked.few_tip}"
        columns = [
            ("Rank", f"By the {s.percentile} of the {noun}.", s.ranks[order]),
            (capitalised(s.words.group.one), "", _alphabetical(s.groups)[order]),
            ("Score", f"The {s.percentile} of the belief about the {noun}.", s.scores[order]),
            ("Estimate", MEDIAN_TIP, s.bounds[1, order]),
            (s.interval_name, "It leaves out equal chances below and above.", (s.bounds[2] - s.bounds[0])[order]),
            (
                f"{s.end_words.capitalize()} {s.top:,}",
                f"The chance that its true {noun} is {s.top_words}, by simulation.",
                s.top_chances[order],
            ),
            ("Seen", seen, s.sizes[order]),
            (f"Raw {noun}", "What was seen, with no allowance for luck.", s.raw[order]),
            ("Raw rank", f"The rank by raw {noun}.", s.raw_ranks[order]),
        ]
        return [
            Heading(text, tip, at not in (1, _INTERVAL_COLUMN), keys.astype(float))
            for at, (text, tip, keys) in enumerate(columns)
        ]

    def _row(self, row: int) -> list[str]:
        s = self.standings
        group = int(self.standings.order[row])
        low, middle, high = s.bounds[:, group].tolist()
        unit = s.words.unit
        empty = not s.sizes[group]
        spread = (high - low) / 2
        return [
            f"{s.ranks[group]:,}",
            s.groups.names[group],
            unit.estimate(float(s.scores[group]), spread),
            f"{SIDE_MARKS[s.sides[group]]} {unit.estimate(middle, spread)}".strip(),
            unit.region([(low, high)], spread),
            simulated_chance(s.top_chances[group]),
            f"* {s.seen(group)}" if s.few[group] else s.seen(group),
            "none" if empty else unit.estimate(float(s.raw[group]), spread) if s.raw[group] else unit.exact(0),
            "none" if empty else f"{s.raw_ranks[group]:,}",
        ]

    @lazy
    def _rows(self) -> LazyRows:
        return LazyRows(len(self._names), self._row)

    @lazy
    def _intervals(self) -> Intervals:
        bounds = self.standings.bounds[:, self.standings.order]
        low, high = bounds[0].min(), bounds[2].max()
        start, middle, end = (bounds - low) / ((high - low) or 1)
        return Intervals(_INTERVAL_COLUMN, start, middle, end, self.standings.few[self.standings.order])

    def page(self, picks: Picks) -> Page:
        s = self.standings
        selected = [name for name in picks.get(SELECTED, ()) if name in s.problem.places]
        shown = [s.problem.places[name] for name in selected[:_MOST_CURVES]] or s.order[:_FIRST_CURVES].tolist()
        notes = [f"Showing the first {_MOST_CURVES} selected."] if len(selected) > _MOST_CURVES else []
        notes += s.footnotes(s.order)
        hint = "" if selected else "Select rows to see their beliefs."
        sheet = Sheet(self._headings, self._rows, self._names, selected, self._intervals)
        return Page(_beliefs(s, shown), sheet, " ".join(notes), hint=hint, printed_only=not selected)


def _natural(name: str) -> list[str | int]:
    """Numbers sort by size, so that "Shop 9" comes before "Shop 10"."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


@row_cache(maxsize=2)
def _alphabetical(groups: GroupedRows) -> np.ndarray:
    """Each group's place by name, which no drag changes."""
    keys = list(map(_natural, groups.names))
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def _beliefs(standings: Standings, groups: list[int]) -> Figure:
    summaries = [Summary(standings.quantity(group), standings.interval) for group in groups]
    across = overlay_axis(summaries, capitalised(standings.words.rate), 0.005)
    panel = overlay_panel(summaries, across, series=standings.colours(groups))
    return Figure([panel], f"The belief about the {standings.words.rate} of each {standings.words.group.one} shown.")
