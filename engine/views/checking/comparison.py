"""The Compare models tab: which model the data favour, and which predicts new rows best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import softmax

from engine.checks.bridge import Evidence
from engine.checks.leave_one_out import Elpd, LeaveOneOut
from engine.checks.work import Steps
from engine.contract.comparable import Rival
from engine.contract.finding import Page, Picks
from engine.contract.recipe import Recipe
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Mark, MarkRole, Points, Rule, Texts, Values
from engine.figures.sheet import Heading, Sheet
from engine.views.checking.candidates import Candidate, candidates
from engine.views.checking.scores import EVIDENCE_TIP, LOO_TIP, CheckedRun, with_error
from engine.views.forest import Forest, ForestRow
from engine.views.paging import one_of
from engine.wording.chances import quoted, shortened
from engine.wording.nouns import listed
from engine.wording.numbers import PERCENT, WHOLE, chance

_NONE = "–"
_SMALLEST_GAP = 4  # in score, below which its standard error means little (Sivula and others, 2025)
_MOST_DOTS = 1500
_LONGEST_NAME = 22
_DESCRIPTION = "How far the data favour each model. A line spans two standard errors each way."
_MODEL = Heading("Model", numeric=False)
_SCORES = Heading("Log evidence", EVIDENCE_TIP), Heading("Leave-one-out", LOO_TIP)


def comparison_page(recipe: Recipe, own: CheckedRun, rivals: Sequence[Rival], picks: Picks) -> Steps[Page]:
    models = yield from candidates(recipe, own, rivals)
    return ModelComparison(models).page(picks) if rivals else _alone(own, models[0])


def _score_cells(model: Candidate) -> list[str]:
    rows, evidence, *_ = model.scores
    return [_NONE if isinstance(each, str) else with_error(*each) for each in (evidence, getattr(rows, "total", rows))]


def _alone(own: CheckedRun, model: Candidate) -> Page:
    rows, evidence, doubts, _ = model.scores
    figure = None
    words = "These scores mean something only beside another model's. "
    if isinstance(rows, str):
        words += f"There is no leave-one-out score, because {rows}."
    else:
        figure = _sway(own, rows)
        words += doubts or "Every row passes the check on the leave-one-out score."
    if isinstance(evidence, str):
        words += f" There is no log evidence, because {evidence}."
    return Page(figure, Sheet([_MODEL, *_SCORES], [[model.name, *_score_cells(model)]]), words)


def _sway(own: CheckedRun, scores: LeaveOneOut) -> Figure:
    """Of very many rows, the worst of each run is drawn."""
    k = np.clip(scores.pareto_k, -1, 3)
    rows = np.array([part[k[part].argmax()] for part in np.array_split(np.arange(len(k)), min(len(k), _MOST_DOTS))])
    x, y = np.array([own.model.data.row_number(row) for row in own.model.scored_rows[rows]], float), k[rows]
    high = y > scores.highest_k
    marks = [
        Rule("limit", scores.highest_k, False, role=MarkRole.GUIDE, label="Too much above this"),
        Points("sound", x[~high], y[~high], 4, opacity=0.7),
        Points("doubtful", x[high], y[high], 7, role=MarkRole.ALERT),
    ]
    heights = Axis.around(min(y.min(), 0), max(y.max(), 1.1), "Pareto k")
    panel = Panel(Axis.around(x.min(), x.max(), "Row", WHOLE, 0.02), heights, marks, "How much each row sways the fit")
    return Figure([panel], "The Pareto k of each row, which checks the leave-one-out score.")


@dataclass(frozen=True)
class ModelComparison:
    models: Sequence[Candidate]

    @cached_property
    def probabilities(self) -> Values | None:
        """That each model is the true one, if one of them is."""
        logs = [each.scores.evidence.log for each in self.models if isinstance(each.scores.evidence, Evidence)]
        if len(logs) < len(self.models):
            return None
        return np.asarray(softmax(np.log([each.prior for each in self.models]) + logs))

    @cached_property
    def gaps(self) -> list[Elpd] | None:
        """Each leave-one-out score less the best. The error comes from the differences row by row."""
        found = [each.scores.leave_one_out for each in self.models]
        rows = [each.scores for each in found if isinstance(each, LeaveOneOut)]
        return [Elpd.of(each - max(rows, key=np.sum)) for each in rows] if len(rows) == len(found) else None

    def page(self, picks: Picks) -> Page:
        if unreliable := [quoted(each.name) for each in self.models if not each.scores.reliable]:
            words = f"The draws of {listed(unreliable)} are not reliable, so there is no comparison. See Diagnostics."
            return Page(caption=words)
        verdicts = [self._favoured(), self._predicts()][:: -1 if self.probabilities is None else 1]
        doubts = [f"{quoted(each.name)}: {each.scores.doubts}" for each in self.models if each.scores.doubts]
        words = " ".join(verdicts + doubts)
        panels = [each for each in (self._chances_panel(), self._gaps_panel()) if each]
        show = one_of("show", "Show", ["Chart", "Table"] if panels else ["Table"], picks)
        if show.value == "Table":
            return Page(None, self._sheet(), words, [show])
        return Page(Figure(panels, _DESCRIPTION, (1.2, 1)[: len(panels)]), None, words, [show])

    def _lacking(self, reasons: Sequence[object]) -> tuple[str, object]:
        pairs = zip(self.models, reasons, strict=True)
        return next((quoted(model.name), reason) for model, reason in pairs if isinstance(reason, str))

    def _favoured(self) -> str:
        if self.probabilities is None:
            name, reason = self._lacking([each.scores.evidence for each in self.models])
            return f"There are no probabilities: {name} has no log evidence, because {reason}."
        best = int(self.probabilities.argmax())
        name = quoted(self.models[best].name)
        after = chance(self.probabilities[best])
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
    def _after(self) -> list[str]:
        if self.probabilities is None:
            return [_NONE] * len(self.models)
        return [chance(each).replace("more than", ">").replace("less than", "<") for each in self.probabilities]

    @property
    def _behind(self) -> list[str]:
        return [with_error(*gap) if gap.value else "best" for gap in self.gaps or ()] or [_NONE] * len(self.models)

    @property
    def _down(self) -> Axis:
        names = [shortened(each.name, _LONGEST_NAME) for each in self.models]
        return Axis(len(names) - 0.5, -0.8, categories=names)

    def _chances_panel(self) -> Panel | None:
        if (after := self.probabilities) is None:
            return None
        places = np.arange(len(after), dtype=float)
        before = np.array([each.prior for each in self.models])
        marks: list[Mark] = [
            Bars("after", places, after, 0.3, horizontal=True),
            Points("before", before, places, 8, hollow=True, role=MarkRole.PRIOR),
            Texts("figures", np.full(len(after), 0.02), places - 0.16, self._after, (0, 0)),
        ]
        return Panel(Axis(0, 1.08, "Probability (ring: before the data)", PERCENT), self._down, marks)

    def _gaps_panel(self) -> Panel | None:
        if self.gaps is None:
            return None
        rows = [
            ForestRow(model.name, gap, [(gap - 2 * error, gap + 2 * error)], behind)
            for model, (gap, error), behind in zip(self.models, self.gaps, self._behind, strict=True)
        ]
        panel = Forest("Predicting new rows").panel(rows, held=[-1, 0])
        if self.probabilities is None:
            return panel
        return replace(panel, y=replace(self._down, hidden=True))  # the panel beside it has the names

    def _sheet(self) -> Sheet:
        headings = [
            _MODEL,
            Heading("Before", "Your probability that this is the right model, before the data."),
            Heading("After", "The probability that this is the right model, if one of these is."),
            *_SCORES,
            Heading("Against the best", "The difference in leave-one-out score, with its standard error."),
        ]
        rows = [
            [model.name, chance(model.prior), after, *_score_cells(model), behind]
            for model, after, behind in zip(self.models, self._after, self._behind, strict=True)
        ]
        return Sheet(headings, rows)
