"""The History tab of a comparison: how each group's chance of being best, and its estimate, moved."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.compare.fit import Compared
from engine.beliefs.arrays import Array, lazy
from engine.beliefs.scored import Scored
from engine.contract.finding import Page, Pick, Picks
from engine.contract.posterior import Quantity
from engine.decisions.race import race
from engine.errors import InputError
from engine.exact.update import CLOSED_FORM
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, Role
from engine.observations.timeline import Timeline
from engine.views.history import HistoryView
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT, chance

_CHANCES = "Chance of being best"
_ESTIMATES = "Estimates"
_MOST_UPDATES = {True: 300, False: 36}  # over all groups and steps, by whether they have a closed form


@dataclass(frozen=True, eq=False)
class Progress:
    found: Compared

    @lazy
    def timeline(self) -> Timeline:
        """By date. Without dates the groups advance abreast, since a file may well list one after the other."""
        split = self.found.problem.split
        dated = Timeline.of(split.roles, split.rows.used, by_day=True)
        if dated.dated:
            return dated
        shares = np.empty(len(split.codes))
        for code, observed in enumerate(split.observed):
            shares[split.codes == code] = np.arange(1, len(observed.values) + 1) / len(observed.values)
        order = np.argsort(shares, kind="stable")
        ends = np.concatenate([[0], np.flatnonzero(np.diff(shares[order])) + 1, [len(order)]])
        return Timeline(order, ends, ends.astype(float))

    @lazy
    def _most(self) -> int:
        return int(np.clip(_MOST_UPDATES[self.found.learned.method == CLOSED_FORM] // len(self.found.names), 6, 60))

    @lazy
    def _known(self) -> dict[int, list[Scored]]:
        return {len(self.timeline.order): list(self.found.learned.tables)}

    def _after(self, rows: int) -> list[Scored]:
        if rows not in self._known:
            groups = self.found.problem.groups
            codes = self.found.problem.split.codes
            counts = np.bincount(codes[self.timeline.order[:rows]], minlength=len(groups)).tolist()
            self._known[rows] = [group.belief(count) for group, count in zip(groups, counts, strict=True)]
        return self._known[rows]

    @lazy
    def _estimates(self) -> HistoryView:
        found = self.found

        def beliefs(rows: int) -> list[Quantity]:
            return [Quantity(*each, found.kind.unit) for each in zip(found.names, self._after(rows), strict=True)]

        return HistoryView(lambda: self.timeline, beliefs, found.interval, capitalised(found.label), most=self._most)

    @lazy
    def _chances(self) -> tuple[list[int], Array]:
        """The steps at which every group has a belief, and the chances there by group."""
        chances = {}
        for step in self.timeline.thinned(self._most):
            with suppress(InputError):
                beliefs = self._after(int(self.timeline.ends[step]))
                chances[step] = race(beliefs, self.found.baseline, self.found.higher_is_better).p_best
        return list(chances), np.array(list(chances.values())).T

    def page(self, picks: Picks) -> Page:
        shown = _ESTIMATES if picks.get("shown") == _ESTIMATES else _CHANCES
        page = self._estimates.page(picks) if shown == _ESTIMATES else self._chances_page()
        return replace(page, controls=[Pick("shown", "Show", shown, [_CHANCES, _ESTIMATES]), *page.controls])

    def _chances_page(self) -> Page:
        steps, chances = self._chances
        names = self.found.names
        x = self.timeline.places[steps]
        labelled = self.found.race.order[:6]
        marks: list[Mark] = [
            Curve(f"chance {k}", x, line, role=Role.SERIES, series=k, label=names[k] if k in labelled else "")
            for k, line in enumerate(chances)
        ]

        def read(place: float, _: float) -> str:
            at = int(np.abs(x - place).argmin())
            return (
                f"{self.timeline.name(steps[at])}: {listed([f'{names[k]} {chance(chances[k, at])}' for k in labelled])}"
            )

        panel = Panel(self.timeline.axis, Axis(-0.03, 1.03, _CHANCES, PERCENT), marks, readout=read)
        caption = "Early swings are normal: go by the expected loss, not by a passing lead."
        caption += "" if self.timeline.dated else " With no dates, each group's rows are taken in order, abreast."
        return Page(Figure([panel], "Each group's chance of being best, as the observations came in."), None, caption)
