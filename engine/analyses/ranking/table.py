"""The Ranking tab: every group in a table, and the full belief about those that are selected."""

from dataclasses import dataclass

import numpy as np

from engine.analyses.ranking.standings import FEW_TIP, Standings, simulated_chance
from engine.beliefs.arrays import lazy
from engine.contract.finding import Page, Picks
from engine.figures.figure import Figure
from engine.figures.sheet import SELECTED, Heading, Intervals, LazyRows, Sheet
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
        alphabetical = np.argsort(sorted(range(len(order)), key=lambda row: _natural(self._names[row])))
        seen = (
            f"{capitalised(s.words.outcome.many)} and {s.words.size.many}. * marks too little data to tell. {FEW_TIP}"
        )
        columns = [
            ("Rank", f"By the {s.percentile} of the rate.", s.ranks[order]),
            (capitalised(s.words.group.one), "", alphabetical),
            ("Score", f"The {s.percentile} of the belief about the rate.", s.scores[order]),
            ("Estimate", MEDIAN_TIP, s.bounds[1, order]),
            (s.interval_name, "It leaves out equal chances below and above.", (s.bounds[2] - s.bounds[0])[order]),
            (f"Top {s.top:,}", f"The chance that its true rate is {s.top_words}, by simulation.", s.top_chances[order]),
            ("Seen", seen, s.groups.sizes[order]),
            ("Raw rate", "What was seen, with no allowance for luck.", s.raw[order]),
            ("Raw rank", "The rank by raw rate.", s.raw_ranks[order]),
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
        empty = not s.groups.sizes[group]
        spread = (high - low) / 2
        return [
            f"{s.ranks[group]:,}",
            s.groups.names[group],
            unit.estimate(float(s.scores[group]), spread),
            unit.estimate(middle, spread),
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
        selected = [name for name in picks.get(SELECTED, ()) if name in s.groups.places]
        shown = [s.groups.places[name] for name in selected[:_MOST_CURVES]] or s.order[:_FIRST_CURVES].tolist()
        notes = [f"Showing the first {_MOST_CURVES} selected."] if len(selected) > _MOST_CURVES else []
        if s.few.any():
            notes.append("* Too little data to tell.")
        hint = "" if selected else "Select rows to see their beliefs."
        sheet = Sheet(self._headings, self._rows, self._names, selected, self._intervals)
        return Page(_beliefs(s, shown), sheet, " ".join(notes), hint=hint)


def _natural(name: str) -> tuple[bool, float, str]:
    """Numbers sort by size, and before words."""
    number = name.isascii() and name.isdigit()
    return not number, float(name) if number else 0.0, name.casefold()


def _beliefs(standings: Standings, groups: list[int]) -> Figure:
    summaries = [Summary(standings.quantity(group), standings.interval) for group in groups]
    panel = overlay_panel(summaries, overlay_axis(summaries, capitalised(standings.words.rate), 0.005))
    return Figure([panel], f"The belief about the {standings.words.rate} of each {standings.words.group.one} shown.")
