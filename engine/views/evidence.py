"""The Evidence tab: the Bayes factor against a point value, beside the classical answer."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.beliefs.belief import Belief
from engine.contract.finding import Page
from engine.exact.classical import Classical, classical
from engine.exact.evidence import log_bayes_factor
from engine.exact.likelihoods import Likelihood
from engine.exact.update import update
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Mark, MarkRole, Rule, Segments, Texts
from engine.figures.sheet import Heading, Sheet
from engine.views.forest import Forest, ForestRow
from engine.views.sensitivity import first_stressed
from engine.views.summary import Summary
from engine.wording.nouns import capitalised
from engine.wording.numbers import MINUS, Unit, plain

_STRENGTHS = ((3, "too weak to tell"), (10, "moderate"), (30, "strong"), (100, "very strong"), (math.inf, "decisive"))
_NO_BETTER = "your prior is too wide or too far off to do better"
_DIFFERENCE = (
    "A p-value asks how rare data this extreme are if {null}; the Bayes factor asks which of the "
    "two views predicted these data better."
)


def from_log(log_value: float) -> str:
    """Two digits of a number that may lie beyond the range of floats."""
    power = log_value / math.log(10)
    if not math.isfinite(power) or -4 < power < 6:
        return plain(math.exp(log_value), 2)
    mantissa, carry = f"{10 ** (power % 1):.1e}".split("e")
    return f"{mantissa}e{math.floor(power) + int(carry)}".replace("-", MINUS)


def strength(log_factor: float) -> str:
    return next(words for limit, words in _STRENGTHS if abs(log_factor) <= math.log(limit))


class Null(NamedTuple):
    """The claim that is tested. `value` is what it makes of the quantity shown."""

    value: float
    label: str  # of that value on a plot
    name: str  # such as "exactly 50%"
    clause: str  # such as "it is exactly 50%"

    @classmethod
    def point(cls, value: float, unit: Unit) -> "Null":
        written = unit.exact(value)
        return cls(value, written, f"exactly {written}", f"it is exactly {written}")


def point_log_factor(prior: Belief, likelihood: Likelihood, null: float | None) -> float | None:
    """For the prior against the point. None if either is missing, since an improper prior predicts nothing."""
    if null is None or not prior.proper:
        return None
    if not likelihood.support[0] <= null <= likelihood.support[1]:
        return math.inf
    return log_bayes_factor(update(prior, likelihood), likelihood, null)


@dataclass(frozen=True)
class EvidenceView:
    """`log_factor` is for the prior against `null`. `test` names the classical test, if it is not the interval's."""

    posterior: Summary
    null: Null | None
    log_factor: float | None
    found: Classical | None
    test: str = ""

    @classmethod
    def against_point(
        cls, prior: Belief, likelihood: Likelihood, posterior: Summary, at: float | None
    ) -> "EvidenceView":
        null = None if at is None else Null.point(at, posterior.quantity.unit)
        return cls(
            posterior, null, point_log_factor(prior, likelihood, at), classical(likelihood, posterior.interval, at)
        )

    @property
    def _name(self) -> str:
        return self.null.name if self.null else ""

    def page(self) -> Page:
        label, _, unit = self.posterior.quantity
        found = self.found
        null = self.null
        rows = [ForestRow.of(self.posterior, "Bayesian")]
        if found:
            rows.append(ForestRow.between("Classical", found.interval[0], found.estimate, found.interval[1], unit))
        rules = [Rule("null", null.value, role=MarkRole.GUIDE, label=null.label)] if null else []
        panels = [Forest(label, unit, references=rules, tabulated=True).panel(first_stressed(rows))]
        if self.log_factor is not None and math.isfinite(self.log_factor):
            panels.insert(0, self._scale(self.log_factor / math.log(10)))
        figure = Figure(panels, self._verdict(), (1,) * len(panels))
        difference = _DIFFERENCE.format(null=null.clause) if found and null else ""
        return Page(figure, self._sheet(), f"{self._verdict()} {difference}".strip(), hint=self._hint())

    def _hint(self) -> str:
        if self.null is None:
            return "Enter a value to test, and see how strongly the data speak for or against it."
        return "State a range under Before the data to get a Bayes factor." if self.log_factor is None else ""

    def _verdict(self) -> str:
        if self.null is None:
            return "The Bayesian estimate and interval, beside the classical ones."
        if self.log_factor is None:
            return "A Bayes factor needs a prior that predicts something."
        if self.log_factor == math.inf:
            return f"These data could not have happened at {self._name}."
        size = abs(self.log_factor)
        exactly = f"if {self.null.clause}"
        better, worse = ("under your prior", exactly) if self.log_factor > 0 else (exactly, "under your prior")
        lead = f"The evidence {'against' if self.log_factor > 0 else 'for'} {self._name} is {strength(size)}"
        times = "about" if size < 0.1 else f"{from_log(size)} times"
        if self.log_factor < -math.log(3) and self.found and (self.found.log_p_value or 0.0) < math.log(0.05):
            lead = f"{capitalised(self._name)} fits the data poorly, but {_NO_BETTER}"
        return f"{lead}: the data are {times} as likely {better} as {worse}."

    def _scale(self, power: float) -> Panel:
        reach = max(2.4, abs(power) * 1.2)
        weak = math.log10(3)
        both = np.array([-1.0, 1.0])
        sides = [f"For {self._name}", "For your prior"]
        side = math.copysign(1, power)
        value = from_log(power * math.log(10))
        inward = float((power > 0) == (abs(power) > reach / 2))  # a long bar has its figure above it, not beyond
        marks: list[Mark] = [
            Band("weak", both * weak, np.zeros(2), np.ones(2), role=MarkRole.PRIOR),
            Bars("factor", np.array([0.35]), np.array([power]), 0.22, horizontal=True),
            Rule("even", 0, role=MarkRole.GUIDE),
            Segments("tip", np.array([power]), np.array([0.24]), np.array([power]), np.array([0.46]), 3),
            Texts("sides", both * reach * 0.56, np.full(2, 0.85), sides, role=MarkRole.PRIOR),
            Texts("value", np.array([power + side * reach / 50]), np.array([0.48]), [value], (inward, 0)),
        ]
        return Panel(Axis(-reach, reach, "Bayes factor (log scale)", powers=True), Axis(0, 1, hidden=True), marks)

    def _sheet(self) -> Sheet:
        summary = self.posterior
        found = self.found
        headings = [
            Heading("Approach", numeric=False),
            Heading("Estimate"),
            Heading(summary.interval_name, "A credible interval for the first, a confidence interval for the second."),
            Heading(f"Against {self._name}"),
        ]
        factor = "needs a prior" if self.log_factor is None else f"Bayes factor {from_log(self.log_factor)}"
        rows = [["Bayesian", summary.write(summary.median), summary.write_region(), factor]]
        if found:
            interval = summary.quantity.unit.region([found.interval], summary.spread)
            p_value = f"p = {from_log(found.log_p_value or 0.0)}" + (f" ({self.test})" if self.test else "")
            rows.append([f"Classical ({found.method})", summary.write(found.estimate), interval, p_value])
        columns = 3 if self.null is None else 4
        return Sheet(headings[:columns], [row[:columns] for row in rows])
