"""The Compare models tab: which model the data favour, and which predicts new rows best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from engine.analyses.checking.entrants import Entrant, entrants
from engine.analyses.checking.scores import EVIDENCE_TIP, LOO_TIP, Checked, with_error
from engine.analyses.contract.checks import Rival
from engine.analyses.contract.finding import Page
from engine.analyses.contract.recipe import Recipe
from engine.checks.bridge import Evidence
from engine.checks.leave_one_out import LeaveOneOut, Total
from engine.checks.work import Steps
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, Points, Role, Rule, Segments, Values
from engine.figures.sheet import Heading, Sheet
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, WHOLE, chance

COMPARE = "Compare models"
_NONE = "–"
_SMALLEST_GAP = 4  # in score, below which its standard error means little (Sivula and others, 2025)
_MOST_DOTS = 1500


def comparison_page(recipe: Recipe, own: Checked, rivals: Sequence[Rival]) -> Steps[Page]:
    models = yield from entrants(recipe, own, rivals)
    return Comparison(models).page() if rivals else _alone(own, models[0])


def _score_cells(model: Entrant) -> list[str]:
    rows, evidence, *_ = model.scores
    return [_NONE if isinstance(each, str) else with_error(*each) for each in (evidence, getattr(rows, "total", rows))]


def _alone(own: Checked, model: Entrant) -> Page:
    rows, evidence, doubts, _ = model.scores
    headings = [
        Heading("Model", numeric=False),
        Heading("Log evidence", EVIDENCE_TIP),
        Heading("Leave-one-out", LOO_TIP),
    ]
    words = ["These scores mean something only beside another model's."]
    if isinstance(rows, str):
        figure, words = None, [*words, f"There is no leave-one-out score, because {rows}."]
    else:
        figure, words = _sway(own, rows), [*words, doubts or "Every row passes the check on the leave-one-out score."]
    words += [f"There is no evidence, because {evidence}."] if isinstance(evidence, str) else []
    return Page(figure, Sheet(headings, [[model.name, *_score_cells(model)]]), " ".join(words))


def _sway(own: Checked, scores: LeaveOneOut) -> Figure:
    """Of very many rows, the worst of each run is drawn."""
    k = np.clip(scores.pareto_k, -1, 3)
    rows = np.array([part[k[part].argmax()] for part in np.array_split(np.arange(len(k)), min(len(k), _MOST_DOTS))])
    x, y = np.array([own.model.data.row_number(row) for row in rows], float), k[rows]
    high = y > scores.highest_k
    marks = [
        Rule("limit", scores.highest_k, False, role=Role.GUIDE, label="Too much"),
        Points("sound", x[~high], y[~high], 4, opacity=0.7),
        Points("doubtful", x[high], y[high], 7, role=Role.ALERT),
    ]
    heights = Axis.around(min(y.min(), 0), max(y.max(), 0.9), "Pareto k")
    panel = Panel(Axis.around(x.min(), x.max(), "Row", WHOLE, 0.02), heights, marks, "How much each row sways the fit")
    return Figure([panel], "The Pareto k of each row, which checks the leave-one-out score.")


@dataclass(frozen=True)
class Comparison:
    models: Sequence[Entrant]

    @cached_property
    def probabilities(self) -> Values | None:
        """That each model is the true one, if one of them is."""
        logs = [each.scores.evidence.log for each in self.models if isinstance(each.scores.evidence, Evidence)]
        if len(logs) < len(self.models):
            return None
        return np.asarray(softmax(np.log([each.prior for each in self.models]) + logs))

    @cached_property
    def gaps(self) -> list[Total] | None:
        """Each leave-one-out score less the best. The error comes from the differences row by row."""
        found = [each.scores.leave_one_out for each in self.models]
        rows = [each.scores for each in found if isinstance(each, LeaveOneOut)]
        return [Total.of(each - max(rows, key=np.sum)) for each in rows] if len(rows) == len(found) else None

    def page(self) -> Page:
        if unreliable := [quoted(each.name) for each in self.models if not each.scores.reliable]:
            words = f"The draws of {listed(unreliable)} are not reliable, so there is no comparison. See Diagnostics."
            return Page(caption=words)
        panels = [panel for panel in (self._chances_panel(), self._gaps_panel()) if panel]
        panels[1:] = [replace(panel, y=replace(panel.y, hidden=True)) for panel in panels[1:]]
        description = "How far the data favour each model."
        figure = Figure(panels, description, (1.3, 1)[: len(panels)]) if panels else None
        doubts = [f"{quoted(each.name)}: {each.scores.doubts}" for each in self.models if each.scores.doubts]
        return Page(figure, self._sheet(), " ".join([self._favoured(), self._predicts(), *doubts]))

    def _lacking(self, reasons: Sequence[object]) -> tuple[str, object]:
        pairs = zip(self.models, reasons, strict=True)
        return next((quoted(model.name), reason) for model, reason in pairs if isinstance(reason, str))

    def _favoured(self) -> str:
        if self.probabilities is None:
            name, reason = self._lacking([each.scores.evidence for each in self.models])
            return f"There are no probabilities: {name} has no evidence, because {reason}."
        best = int(self.probabilities.argmax())
        name, after = quoted(self.models[best].name), chance(self.probabilities[best])
        return f"If one of these models is right, the chance that it is {name} is {after}."

    def _predicts(self) -> str:
        if self.gaps is None:
            name, reason = self._lacking([each.scores.leave_one_out for each in self.models])
            return f"{name} has no leave-one-out score, because {reason}."
        ranked = sorted(zip(self.gaps, (quoted(each.name) for each in self.models), strict=True), reverse=True)
        close = [name for gap, name in ranked if -gap.value < max(2 * gap.error, _SMALLEST_GAP)]
        if len(close) > 1:
            return f"The data cannot tell which of {listed(close)} predicts new rows better."
        return f"{close[0]} predicts new rows best, by more than twice the standard error."

    @property
    def _names(self) -> Axis:
        return Axis(len(self.models) - 0.4, -0.6, categories=[shortened(each.name, 22) for each in self.models])

    def _chances_panel(self) -> Panel | None:
        if (after := self.probabilities) is None:
            return None
        places, before = np.arange(len(after), dtype=float), np.array([each.prior for each in self.models])
        marks: list[Mark] = [
            Bars("after", places, after, 0.55, horizontal=True),
            Segments("before", before, places - 0.36, before, places + 0.36, role=Role.PRIOR),
        ]
        return Panel(
            Axis(0, 1.05, "Before the data (line) and after (bar)", PERCENT), self._names, marks, "Probability"
        )

    def _gaps_panel(self) -> Panel | None:
        if self.gaps is None:
            return None
        (gaps, errors), places = np.array(self.gaps).T, np.arange(len(self.gaps), dtype=float)
        low, high = gaps - 2 * errors, gaps + 2 * errors
        marks = [Rule("best", 0, role=Role.FAINT), Segments("error", low, places, high, places, 3)]
        x = Axis.around(min(low.min(), -1), max(high.max(), 0), "Against the best, ± 2 standard errors", margin=0.08)
        return Panel(x, self._names, [*marks, Points("gap", gaps, places, 10)], "Predicting new rows")

    def _sheet(self) -> Sheet:
        headings = [
            Heading("Model", numeric=False),
            Heading("Before", "Your probability that this is the right model, before the data."),
            Heading("After", "The probability that this is the right model, if one of these is."),
            Heading("Log evidence", EVIDENCE_TIP),
            Heading("Leave-one-out", LOO_TIP),
            Heading("Against the best", "The difference in leave-one-out score, with its standard error."),
        ]
        rows = []
        for at, model in enumerate(self.models):
            after = _NONE if self.probabilities is None else chance(self.probabilities[at])
            gap = _NONE if self.gaps is None else with_error(*self.gaps[at]) if self.gaps[at].value else "best"
            rows.append([model.name, chance(model.prior), after, *_score_cells(model), gap])
        return Sheet(headings, rows)
