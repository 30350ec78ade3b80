"""The History tab: how one or several beliefs moved as the observations came in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.contract.finding import Control, Page, Picks, Scrub, Toggle
from engine.contract.posterior import Quantity
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Mark, MarkRole, Points, Segments
from engine.observations.timeline import Timeline
from engine.views.bands import band_marks
from engine.views.density import belief_marks, height_axis, overlay_panel, plot_range, readout
from engine.views.forest import target_rules
from engine.views.summary import Summary
from engine.wording.nouns import listed

_MOST_DOTS = 25
_OVERLAID = 7
_WIDEST = 25  # early intervals this many times wider than the last run off the plot


class _Stage(NamedTuple):
    step: int
    summaries: Sequence[Summary]


@dataclass(frozen=True)
class HistoryView:
    """`beliefs(n)` gives the quantities after the first n rows of `timeline.order`; 0 is the prior.

    They share one axis, named `label`. A step at which they are improper, or raise an InputError, is left out. Only
    `most` steps are worked out, so lower it where a step is costly.
    """

    timeline: Callable[[], Timeline]
    beliefs: Callable[[int], Sequence[Quantity]]
    interval: float
    label: str
    targets: Sequence[float] = ()
    most: int = 80
    series: Sequence[int] = ()  # the colour of each quantity, if not in their order

    @cached_property
    def _steps(self) -> Timeline:
        return self.timeline()

    @cached_property
    def _frames(self) -> list[_Stage]:
        frames = []
        for step in self._steps.thinned(self.most):
            try:
                quantities = self.beliefs(int(self._steps.ends[step]))
            except InputError:
                continue
            if quantities and all(quantity.belief.proper for quantity in quantities):
                frames.append(_Stage(step, [Summary(quantity, self.interval) for quantity in quantities]))
        return frames

    def page(self, picks: Picks) -> Page:
        frames = self._frames
        if not frames:
            return Page(caption="Add observations to see how the belief moves.")
        last = len(frames) - 1
        at = min(int(picks.get("step", last)), last)
        overlay = len(frames[0].summaries) == 1 and bool(picks.get("overlay", len(frames) <= 12))
        controls: list[Control] = [Scrub("step", "Replay", at, last)] if last else []
        if last and len(frames[0].summaries) == 1:
            controls.append(Toggle("overlay", "Overlay earlier beliefs", overlay))
        description = f"{self.label}: the estimate and {frames[0].summaries[0].interval_name} after each step."
        figure = Figure([self._track(at), self._curves(at, overlay)], description, (3, 2))
        steps = len(self._steps.ends)
        thinned = f" Showing {last + 1:,} of {steps:,} steps." if steps > self.most + 1 else ""
        return Page(figure, caption=self._words(frames[at]) + thinned, controls=controls)

    def _words(self, frame: _Stage) -> str:
        first = frame.summaries[0]
        name = self._steps.name(frame.step)
        if len(frame.summaries) == 1:
            return f"{name}: {first.about}, {first.likely}."
        return f"{name}: {listed([f'{each.quantity.label} {each.about}' for each in frame.summaries])}."

    @cached_property
    def _bounds(self) -> np.ndarray:
        """By series, then low, median or high, then frame."""
        rows = [[(s.region[0][0], s.median, s.region[-1][1]) for s in frame.summaries] for frame in self._frames]
        return np.array(rows).transpose(1, 2, 0).clip(-1e300, 1e300)

    @cached_property
    def _range(self) -> tuple[float, float]:
        lows, highs = self._bounds[:, 0].min(axis=0), self._bounds[:, 2].max(axis=0)
        reach = (highs[-1] - lows[-1]) * _WIDEST
        shown = np.concatenate([lows, highs, self.targets])
        shown = shown[(shown >= highs[-1] - reach) & (shown <= lows[-1] + reach)]
        return float(shown.min()), float(shown.max())

    def _track(self, at: int) -> Panel:
        x = self._steps.places[[frame.step for frame in self._frames]]
        first = self._frames[0].summaries[0]
        unit = first.quantity.unit
        several = len(self._bounds) > 1
        role = MarkRole.SERIES if several else MarkRole.POSTERIOR
        marks: list[Mark] = [*target_rules(self.targets, unit, vertical=False)]
        within = (self._bounds[:, 1] >= self._range[0]) & (self._bounds[:, 1] <= self._range[1])
        start = int(within.all(axis=0).argmax())  # a line down from far off the plot would show nothing true
        faint = min(3 / len(self._bounds) ** 1.5, 1)  # or many bands would add up to a blot
        dots = slice(None) if len(x) <= _MOST_DOTS else slice(0)
        now = [at]
        band = "" if several or start == len(x) - 1 else first.interval_name
        for k, ends in enumerate(self._bounds):
            name = self._frames[0].summaries[k].quantity.label if several else ""
            colour = self.series[k] if self.series else k
            low, middle, high = ends
            series = colour if several else None
            marks += [
                *band_marks(x[start:], ends[:, start:], name, series, interval_name=band, opacity=faint),
                Points(f"dots {k}", x[dots], middle[dots], 6, role=role, series=colour),
                Segments(f"now {k}", x[now], low[now], x[now], high[now], role=role, series=colour),
                Points(f"here {k}", x[now], middle[now], 11, role=role, series=colour),
            ]

        def read(place: float, _: float) -> str:
            return self._words(self._frames[int(np.abs(x - place).argmin())])

        return Panel(self._steps.axis, Axis.around(*self._range, self.label, unit), marks, readout=read)

    def _curves(self, at: int, overlay: bool) -> Panel:
        frame = self._frames[at]
        low, high = plot_range([summary.quantity.belief for summary in frame.summaries])
        final = plot_range([summary.quantity.belief for summary in self._frames[-1].summaries])
        room = np.ptp(self._range) * 0.15
        least, most = frame.summaries[0].quantity.belief.support
        low = min(low, final[0], max(self._range[0] - room, least))
        high = max(high, final[1], min(self._range[1] + room, most))
        first = frame.summaries[0]
        axis = Axis(low, high, self.label, first.quantity.unit)
        title = self._steps.name(frame.step)
        if len(frame.summaries) > 1:
            return overlay_panel(frame.summaries, axis, title, self.series)
        marks = [*self._earlier(at, overlay, low, high), *belief_marks(first, low, high)]
        return Panel(axis, height_axis(marks, low, high), marks, title, readout(first))

    def _earlier(self, at: int, overlay: bool, low: float, high: float) -> list[Mark]:
        """The prior and, in an overlay, some of the beliefs since, darker as they get later."""
        chosen = sorted({round(index) for index in np.linspace(0, at - 1, min(at, _OVERLAID if overlay else 1))})
        marks: list[Mark] = []
        for rank, index in enumerate(chosen):
            step, (summary,) = self._frames[index]
            x, y = summary.quantity.belief.curve(low, high)
            if step == 0:
                marks.append(Curve("prior", x, y, role=MarkRole.PRIOR, label="Prior"))
            elif overlay:
                marks.append(Curve(f"earlier {rank}", x, y, thin=True, opacity=0.3 + 0.6 * index / at))
        return marks
