"""The Prediction tab: what comes next, and how the data seen compare with what the model predicts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.beliefs.belief import Belief
from engine.checks.discrepancies import RARE, discrepancy
from engine.contract.assumptions import AUTOCORRELATION, Check, briefs
from engine.contract.finding import Page, Picks
from engine.contract.posterior import Quantity
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole, Points, Rule, Segments, Values
from engine.views.bands import band_marks, survival_steps
from engine.views.density import belief_marks, height_axis, plot_range, readout
from engine.views.summary import Summary
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit

FEWEST_ROWS = 8  # for a histogram
REPLICATES = 400
_MOST_ROWS = 2000
_TOO_FEW = "This is too little to show whether the model fits."
_FIT = "The data's average, spread and extremes are what this model predicts."


class PredictiveCheck(NamedTuple):
    """The data seen beside the model's predictions for them, and what to make of that."""

    panel: Panel
    words: str


@dataclass(frozen=True)
class Forecast:
    """`after` and `before` predict from the posterior and from the prior, and give None where that is improper."""

    label: str
    unit: Unit
    interval: float
    after: Callable[[], Belief | None]
    before: Callable[[], Belief | None]
    check: Callable[[], PredictiveCheck | None]
    updated: bool
    checks: Sequence[Check] = ()
    instead: Callable[[], PredictiveCheck] | None = None  # answers a question of the user's, in the first panel
    dated: bool = False  # it is for the dates that come next, and not for a typical one

    @cached_property
    def summary(self) -> Summary | None:
        belief = self.after()
        return None if belief is None else Summary(Quantity(self.label, belief, self.unit), self.interval)

    @property
    def words(self) -> str:
        return f"{self.label}: {self.summary.about}, {self.summary.likely}." if self.summary else ""

    def _caveat(self) -> str:
        """What the checks of the rows found that a prediction cannot follow. No word of a good fit goes beside it."""
        if ignored := briefs(check for check in self.checks if check.ignored):
            return f"The model ignores {ignored}, so treat the prediction with care."
        if not self.dated and any(check.departure is AUTOCORRELATION and check.allowed for check in self.checks):
            return "The level moves over time, and this is for a typical time rather than the very next."
        return ""

    def page(self, _: Picks) -> Page:
        if self.summary is None:
            return Page(caption="A prediction needs observations, or a prior on everything that is unknown.")
        before, check = (self.before(), self.check()) if self.updated else (None, None)
        name = "Predicted" if self.updated else "Predicted by your prior"
        panels = [predicted_panel(self.summary, before, name, "What comes next"), *([check.panel] if check else [])]
        asked = self.instead() if self.instead else None
        if asked:
            panels[0] = asked.panel
        earlier = f"Your prior alone predicted {_range(self.summary, before)}." if before else ""
        caption = " ".join(
            filter(None, [asked and asked.words, self.words, earlier, self._caveat() or (check and check.words)])
        )
        return Page(Figure(panels, self.words, (1,) * len(panels)), caption=caption)


def _range(like: Summary, belief: Belief) -> str:
    return Summary(like.quantity._replace(belief=belief), like.interval).write_region()


def predicted_panel(
    summary: Summary, before: Belief | None, name: str, title: str, seen: Values | None = None
) -> Panel:
    label, belief, unit = summary.quantity
    low, high = plot_range([belief])
    if before is not None and np.ptp(wider := plot_range([belief, before], 0.01)) < 4 * (high - low):
        low, high = min(low, wider[0]), max(high, wider[1])
    if seen is not None:
        room = (high - low) * 0.08
        low, high = min(low, max(seen.min() - room, belief.support[0] - 1)), max(high, seen.max() + room)
    marks = belief_marks(summary, low, high, name)
    if before is not None:
        marks.insert(0, Curve("prior", *before.curve(low, high), role=MarkRole.PRIOR, label="Prior alone"))
    heights = height_axis(marks, low, high)
    if seen is not None and len(seen) == 1:
        marks.append(Rule("seen", seen[0], role=MarkRole.DATA, label=f"Seen: {unit.exact(seen[0])}"))
    elif seen is not None:
        marks.append(Points("seen", seen, np.full(len(seen), heights.high * 0.03), 9, role=MarkRole.DATA, label="Seen"))
    return Panel(Axis(low, high, label, unit), heights, marks, title, readout(summary))


def few_rows_check(predicted: Summary, before: Belief | None, seen: Values) -> PredictiveCheck:
    """For a total, or a handful of values, each of which `predicted` predicts."""
    belief = predicted.quantity.belief
    rarest = min(belief.cdf(float(seen.min())), belief.sf(float(seen.max()) - belief.discrete))
    words = _TOO_FEW if rarest > RARE else "Even after updating, the model finds these data surprising."
    return PredictiveCheck(predicted_panel(predicted, before, "", "The data seen", seen), words)


def checked_rows(count: int) -> np.ndarray:
    """The rows to replicate: all of them, or a fair sample of very many."""
    return np.random.default_rng(0).choice(count, min(count, _MOST_ROWS), replace=False)


def rows_check(seen: Values, replicates: Values, label: str, unit: Unit) -> PredictiveCheck:
    """A histogram of the rows, with the range of each bar over `replicates`: data sets drawn from the model."""
    low, high = np.quantile(replicates, [0.001, 0.999])
    low, high = min(low, seen.min()), max(high, seen.max())
    bins = int(np.clip(2 * np.sqrt(len(seen)), 8, 24))
    width = max(np.ceil((high - low + 1) / bins), 1) if unit.whole else (high - low) / bins or 1.0
    start = np.floor(low) - 0.5 if unit.whole else low
    middles = start + width * (np.arange(np.ceil((high - start) / width - 1e-9) or 1) + 0.5)
    span = (start, start + width * len(middles) * (1 + 1e-9))
    counts = _histograms(np.vstack([seen, replicates]), np.linspace(*span, len(middles) + 1))
    least, most = np.quantile(counts[1:], [0.05, 0.95], axis=0)
    marks: list[Mark] = [
        Bars("seen", middles, counts[0], width * 0.85, role=MarkRole.DATA, opacity=0.7),
        Segments("range", middles, least, middles, most),
        Points("typical", middles, counts[1:].mean(axis=0), 6),
    ]
    y = Axis(0, max(counts[0].max(), most.max()) * 1.1, "Rows", WHOLE)
    panel = Panel(Axis.around(*span, label, unit), y, marks, "Seen (bars) and predicted (dots)")
    if how := discrepancy(seen, replicates):
        return PredictiveCheck(panel, f"The data {how} than this model predicts, so treat the prediction with care.")
    return PredictiveCheck(panel, _FIT)


def _histograms(sets: Values, edges: Values) -> Values:
    """One for each row of `sets`, without the values that lie outside the edges."""
    slots = len(edges) + 1
    places = np.searchsorted(edges, sets, side="right") + slots * np.arange(len(sets))[:, None]
    return np.bincount(places.ravel(), minlength=slots * len(sets)).reshape(-1, slots)[:, 1:-1].astype(float)


def survival_marks(seen: tuple[Values, Values], x: Values, predicted: Values) -> list[Mark]:
    """The steps of the Kaplan–Meier estimate `seen`, over the band that a model predicts at `x`."""
    steps = survival_steps(*seen, start=x[0])
    return [*band_marks(x, predicted, "Predicted"), Curve("seen", *steps, role=MarkRole.DATA, label="Seen")]


def waits_check(
    seen: tuple[Values, Values], lasting: Callable[[Values], Values], label: str, words: str
) -> PredictiveCheck:
    """`lasting` gives the low ends, the estimates and the high ends of the share that lasts beyond each time."""
    x = np.linspace(0, seen[0][-1] * 1.05 or 1, 120)
    marks = survival_marks(seen, x, lasting(x))
    panel = Panel(Axis(0, x[-1], label, PLAIN), Axis(0, 1.05, "Still waiting", PERCENT), marks, "The data seen")
    return PredictiveCheck(panel, words)
