"""The History tab of a comparison: how each group's chance of being best, and its estimate, moved."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.analyses.compare.fit import Compared
from engine.analyses.compare.sentences import LUCK
from engine.beliefs.arrays import Array, lazy
from engine.contract.finding import Page, Pick, Picks
from engine.contract.posterior import Quantity
from engine.decisions.evidence import LUCK_ALLOWED, chance_of_luck
from engine.decisions.runners import IndependentRunners, Runners
from engine.decisions.verdict import lead_in
from engine.errors import InputError
from engine.exact.update import CLOSED_FORM
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Rule
from engine.observations.timeline import Timeline
from engine.views.history import HistoryView
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import PERCENT, chance

_ESTIMATES = "Estimates"
_MANY_BLOCKS = 20_000
_MOST_UPDATES = {True: 300, False: 36}  # over all groups and steps, by whether they have a closed form


@dataclass(frozen=True, eq=False)
class Progress:
    found: Compared

    @lazy
    def timeline(self) -> Timeline:
        """By block or by date. Otherwise the groups advance abreast, since a file may list one after the other."""
        split = self.found.problem.split
        if split.blocked.blocks is not None:
            blocks = np.concatenate(split.blocked.codes)
            ends = np.append(0, np.cumsum(np.bincount(blocks)))
            order = np.argsort(blocks, kind="stable")
            if (times := split.blocked.times) is None:
                return Timeline(order, ends, ends.astype(float))
            return Timeline(order, ends, np.append(times[0] - np.median(np.diff(times)), times), dated=True)
        dated = Timeline.of(split.roles, split.rows.used, by_day=True)
        if dated.dated:
            return dated
        shares = np.empty(len(split.codes))
        for code, count in enumerate(np.bincount(split.codes)):
            shares[split.codes == code] = np.arange(1, count + 1) / count
        order = np.argsort(shares, kind="stable")
        ends = np.concatenate([[0], np.flatnonzero(np.diff(shares[order])) + 1, [len(order)]])
        return Timeline(order, ends, ends.astype(float))

    @lazy
    def _most(self) -> int:
        blocks = self.found.problem.blocks
        quick = self.found.learned.method == CLOSED_FORM and (blocks is None or len(blocks) < _MANY_BLOCKS)
        return int(np.clip(_MOST_UPDATES[quick] // len(self.found.names), 6, 60))

    @lazy
    def _known(self) -> dict[int, Runners]:
        return {len(self.timeline.order): self.found.runners}

    def _after(self, rows: int) -> Runners:
        if rows not in self._known:
            self._known[rows] = self._learned_from(rows)
        return self._known[rows]

    def _learned_from(self, rows: int) -> Runners:
        problem = self.found.problem
        groups = problem.groups
        if problem.blocks is not None:
            first = problem.blocks.first(int(np.searchsorted(self.timeline.ends, rows)))
            return problem.runners(groups, range(len(groups)), first)
        counts = np.bincount(problem.split.codes[self.timeline.order[:rows]], minlength=len(groups)).tolist()
        return IndependentRunners([group.belief(count) for group, count in zip(groups, counts, strict=True)])

    @lazy
    def _estimates(self) -> HistoryView:
        found = self.found

        def beliefs(rows: int) -> list[Quantity]:
            return [Quantity(*each, found.kind.unit) for each in zip(found.names, self._after(rows).quick, strict=True)]

        label = capitalised(found.label)
        return HistoryView(lambda: self.timeline, beliefs, found.interval, label, most=self._most, series=found.colours)

    @lazy
    def _chances(self) -> tuple[list[int], Array, Array]:
        """The steps at which every group has a belief, and there the chances by group and that the lead is luck."""
        found = self.found
        steps, chances, lucks = [], [], []
        for step in self.timeline.thinned(self._most):
            with suppress(InputError):
                runners = self._after(int(self.timeline.ends[step]))
                race = runners.race(found.baseline, found.higher_is_better)
                lucks.append(chance_of_luck(lead_in(runners, race, found.higher_is_better, found.typical_gap).log_odds))
                chances.append(race.p_best)
                steps.append(step)
        return steps, np.array(chances).T, np.array(lucks)

    @property
    def _title(self) -> str:
        return f"Chance of being {self.found.degrees.best}"

    def page(self, picks: Picks) -> Page:
        shown = _ESTIMATES if picks.get("shown") == _ESTIMATES else self._title
        page = self._estimates.page(picks) if shown == _ESTIMATES else self._chances_page()
        return replace(page, controls=[Pick("shown", "Show", shown, [self._title, _ESTIMATES]), *page.controls])

    def _chances_page(self) -> Page:
        steps, chances, lucks = self._chances
        names = self.found.names
        x = self.timeline.places[steps]
        labelled = self.found.race.order[:6]
        lines: list[Mark] = [
            Curve(f"chance {k}", x, line, role=MarkRole.SERIES, series=colour, label=names[k] if k in labelled else "")
            for k, (line, colour) in enumerate(zip(chances, self.found.colours, strict=True))
        ]
        needed = Rule("needed", LUCK_ALLOWED, vertical=False, role=MarkRole.GUIDE, label="A winner below this")

        def read(place: float, _: float) -> str:
            at = int(np.abs(x - place).argmin())
            each = listed([f"{names[k]} {chance(chances[k, at])}" for k in labelled])
            return f"{self.timeline.name(steps[at])}: {each}\n{LUCK}: {chance(lucks[at])}"

        heights = Axis(-0.03, 1.03, unit=PERCENT)
        panels = [
            Panel(self.timeline.axis, heights, lines, self._title, read),
            Panel(self.timeline.axis, heights, [needed, Curve("luck", x, lucks)], LUCK, read),
        ]
        caption = "Early swings are normal. A winner is named only once its lead is unlikely to be luck."
        if not self.timeline.dated and self.found.problem.blocks is None:
            caption += " With no dates, each group's rows are taken in order, abreast."
        description = f"Each group's {self._title.lower()}, and the chance that the lead is luck, as the data came in."
        return Page(Figure(panels, description, (1, 1)), None, caption)
