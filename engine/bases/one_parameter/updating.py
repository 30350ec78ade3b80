"""The Belief tab of an analysis with one unknown: prior, likelihood and posterior, with handles to drag."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.beliefs.belief import Belief
from engine.beliefs.families import Distribution
from engine.contract.finding import HELD_RANGE, Drags, Page, Picks
from engine.contract.recipe import Recipe
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Curve, Handle, Mark, MarkRole, Rule
from engine.inputs.priors import PriorInput
from engine.inputs.question import Question, QuestionInput
from engine.views.density import HEADROOM, belief_marks, height_axis, plot_range, readout
from engine.views.summary import Summary

# A curve this many times wider than the posterior would squeeze it to a spike, so it runs off the plot instead.
_WIDEST = 12
_FARTHEST = 5  # the same for what matters less: a target, or the tails of a curve


@dataclass(frozen=True)
class UpdatingView:
    """`likelihood` is scaled to an area of 1. `exact` is given when the posterior comes from draws.

    With no `prior_input`, the prior has no handles.
    """

    recipe: Recipe
    prior_input: PriorInput | None
    question_input: QuestionInput
    prior: Distribution
    updated: bool
    likelihood: Belief | None
    posterior: Summary
    exact: Belief | None = None

    def page(self, picks: Picks) -> Page:
        question = self.question_input.read(self.recipe)
        low, high = picks.get(HELD_RANGE) or self._range(question)
        marks = self._curves(low, high)
        heights = height_axis(marks, low, high)
        drags: Drags = {}
        if question:
            marks += self._targets(question, drags)
        if self.prior.proper and self.prior_input:
            marks += self._handles(self.prior_input, self._top(marks, heights), drags)
        quantity = self.posterior.quantity
        panel = Panel(Axis(low, high, quantity.label, quantity.unit), heights, marks, readout=readout(self.posterior))
        description = (
            f"{quantity.label}: the belief before and after the data, with the {self.posterior.interval_name}."
        )
        return Page(Figure([panel], description), drags=drags)

    @staticmethod
    def _top(marks: list[Mark], heights: Axis) -> float:
        """Handles stay on the prior as it is drawn, even where that is cut off short of a pole."""
        drawn = [float(mark.y.max(initial=0)) for mark in marks if isinstance(mark, Curve) and mark.key == "prior"]
        return min([heights.high / HEADROOM, *drawn])

    def _range(self, question: Question | None) -> tuple[float, float]:
        posterior = self.exact or self.posterior.quantity.belief
        low, high = plot_range([posterior])
        own = high - low
        widest = _WIDEST * (high - low)
        for other, farthest in ((self.likelihood, 2), (self.prior if self.prior.proper else None, _FARTHEST)):
            if other is not None:
                start, end = plot_range([posterior, other], 0.002)
                if farthest * own < end - start <= widest:  # its tails can go, but not the handles at 5% and 95%
                    start, end = np.clip(other.eti(0.92), start, end).tolist()
                if max(high, end) - min(low, start) <= widest:
                    low, high = min(low, start), max(high, end)
        least, most = self.question_input.support
        near = (high - low) * 0.08
        low, high = least if low - near < least else low, most if high + near > most else high
        for target in (question.threshold, question.upper) if question else ():
            if max(high, target) - min(low, target) <= min(widest, _FARTHEST * (high - low)):
                room = (high - low) * 0.06
                low, high = min(low, max(target - room, least)), max(high, min(target + room, most))
        return low, high

    def _curves(self, low: float, high: float) -> list[Mark]:
        if not self.updated and self.exact is None:
            return belief_marks(self.posterior, low, high, "Prior (no observations yet)")
        marks: list[Mark] = []
        if self.prior.proper:
            marks.append(Curve("prior", *self.prior.curve(low, high), role=MarkRole.PRIOR, label="Prior"))
        if self.likelihood is not None:
            curve = self.likelihood.curve(low, high)
            marks.append(Curve("likelihood", *curve, role=MarkRole.LIKELIHOOD, label="Likelihood"))
        marks += belief_marks(self.posterior, low, high, "Posterior" if self.exact is None else "Posterior (draws)")
        if self.exact is not None:
            marks.append(Curve("exact", *self.exact.curve(low, high), role=MarkRole.GUIDE, label="Exact"))
        return marks

    def _targets(self, question: Question, drags: Drags) -> list[Mark]:
        between = question.side == "between"
        targets = [("threshold", question.threshold, "From" if between else "Target")]
        if between:
            targets.append(("upper", question.upper, "To"))
        for key, _, _ in targets:
            drags[key] = partial(self.question_input.dragged, self.recipe, question, key == "upper")
        return [
            Rule(key, at, role=MarkRole.GUIDE, label=f"{word} {question.unit.exact(at)}") for key, at, word in targets
        ]

    def _handles(self, prior_input: PriorInput, top: float, drags: Drags) -> list[Mark]:
        if prior_input.is_linked(self.recipe):
            return []
        parts = prior_input.restated(self.recipe, self.prior)
        handles: list[Mark] = []
        for end in ("low", "high"):
            drags[end] = partial(prior_input.with_end, self.recipe, parts, end)
            handles.append(Handle(end, parts[end], min(self.prior.density(parts[end]), top), role=MarkRole.PRIOR))
        return handles
