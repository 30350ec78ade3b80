"""The History and Sensitivity tabs of a change point, which weigh the series again."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.analyses.changepoint.switch.fit import SwitchProblem
from engine.analyses.changepoint.switch.sentences import GOOD_EVIDENCE, ChangeSummary
from engine.beliefs.arrays import lazy
from engine.checks.work import Resumable, Steps
from engine.contract.finding import Page, Picks, Scrub
from engine.errors import InputError
from engine.exact.changes.conjugate import Change, SwitchSeries
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Rule
from engine.figures.sheet import Heading, Sheet
from engine.views.forest import Forest, ForestRow
from engine.views.sensitivity import first_stressed
from engine.wording.numbers import PERCENT, chance

_MOST_STEPS = 30
_FEWEST_STEPS = 8
_ROWS_BUDGET = 100_000


class _SoFar(NamedTuple):
    """What was known after so many rows."""

    rows: int
    changed: float
    cut: int


@dataclass(frozen=True, eq=False)
class ChangeHistory:
    problem: SwitchProblem
    summary: ChangeSummary

    @lazy
    def _work(self) -> Resumable[list[_SoFar]]:
        return Resumable(self._weigh_heads())

    @property
    def _steps(self) -> list[_SoFar]:
        return self._work.result

    def _weigh_heads(self) -> Steps[list[_SoFar]]:
        series = self.problem.series
        ends = np.append(series.cuts[1:], len(series.values))
        count = min(max(_ROWS_BUDGET // len(series.values), _FEWEST_STEPS), _MOST_STEPS)
        soon_after = self.summary.likeliest + np.array([0, 1, 3, 9]) * max(len(ends) // 200, 1) * self.summary.changed
        chosen = np.union1d(np.linspace(0, len(ends) - 1, count).round(), soon_after[soon_after < len(ends)])
        steps = []
        lengths = ends[chosen.astype(int)]
        for head in map(series.head, lengths.tolist()):
            yield float(lengths[lengths < len(head.values)].sum() / lengths.sum())
            if np.minimum(*head.sides(head.sizes)).any():
                with suppress(InputError):
                    steps.append(self._step(head))
        return steps

    def _step(self, head: SwitchSeries) -> _SoFar:
        change = self.problem.weigh(head).change
        return _SoFar(len(head.values), 1 - change.no_change, int(change.chances.argmax()))

    def _words(self, step: int) -> str:
        rows, changed, cut = self._steps[step]
        until = f"Up to {self.problem.observed.times.name(rows - 1)}"
        start = f", most likely at {self.summary.when(cut)}" if changed > 0.5 else ""
        return f"{until}, the chance of a change was {chance(changed)}{start}."

    def steps(self, picks: Picks) -> Steps[Page]:
        yield from self._work.steps()
        return self.page(picks)

    def page(self, picks: Picks) -> Page:
        last = len(self._steps) - 1
        at = min(int(picks.get("step", last)), last)
        times = self.problem.observed.times
        rows, chances, _ = map(np.array, zip(*self._steps, strict=True))
        across = times.values[rows - 1]
        marks: list[Mark] = [
            Rule("good", 1 / (1 + np.exp(-GOOD_EVIDENCE)), False, role=MarkRole.GUIDE, label="Good evidence"),
            Curve("chance", across, chances),
            Points("steps", across, chances, 6),
            Points("here", across[[at]], chances[[at]], 12),
        ]
        y = Axis(-0.03, 1.05, "Chance of a change so far", PERCENT)
        panel = Panel(times.axis, y, marks, readout=lambda place, _: self._words(int(np.abs(across - place).argmin())))
        figure = Figure([panel], "The chance that there had been a change, given the rows up to each time.")
        return Page(figure, caption=self._words(at), controls=[Scrub("step", "Replay", at, last)] if last else [])


def sensitivity(problem: SwitchProblem, summary: ChangeSummary) -> Page:
    changes: dict[str, Change] = {"Your settings": summary.change}
    changes |= {name: other.weigh(other.series).change for name, other in problem.others().items()}
    rows = []
    intervals = []
    for name, change in changes.items():
        before, after = (summary.after.of(belief) for belief in (change.before, change.after))
        when = summary.when(int(change.chances.argmax()), bare=True)
        rows.append([name, chance(change.no_change), when, before.write(before.median), after.write(after.median)])
        intervals.append([ForestRow.of(side, name) for side in (before, after)])
    headings = [Heading("Outlook", numeric=False), *map(Heading, ("No change", "Likeliest start", "Before", "After"))]
    panels = [
        Forest(f"Level {name}", summary.words.unit, tabulated=True).panel(first_stressed(side))
        for name, side in zip(("before", "after"), zip(*intervals, strict=True), strict=True)
    ]
    good = [name for name, change in changes.items() if change.log_bf >= GOOD_EVIDENCE]
    caption = "The evidence of a change depends on the assumptions."
    if len(good) in (0, len(changes)):
        caption = f"The model favours a change by 10 to 1 or more under {'all' if good else 'none'} of these."
    return Page(Figure(panels, "The two levels under each outlook.", (1, 1)), Sheet(headings, rows), caption)
