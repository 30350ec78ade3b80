"""The tabs that show hypotheses being weighed: before and after, step by step, and what is still to learn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.analyses.hypotheses.sources import PieceOfEvidence
from engine.analyses.hypotheses.table import Hypotheses
from engine.contract.finding import Page, Picks, Toggle, View
from engine.errors import InputError
from engine.exact.hypotheses import EvidenceStep
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Bars, Curve, Mark, MarkRole, Points, Texts
from engine.figures.sheet import Heading, Sheet
from engine.wording.chances import exact_chance, quoted, shortened
from engine.wording.numbers import PERCENT, significant

EVIDENCE_TIP = "P(data): how likely all this evidence was beforehand, averaged over the hypotheses."
_MOST_BARS, _MOST_LINES = 10, 6
_UNSEEN = 0.02  # of the longest bar
_TOO_SMALL_FOR_TICKS = 1e-7
_DEEPEST = -30  # the power of ten at which the log scale ends


def chance_in(step: EvidenceStep, at: int) -> str:
    return exact_chance(step.log_probabilities[at], step.log_complements[at])


@dataclass(frozen=True)
class EvidenceWeights:
    """`by_row` has the steps before rows of the same name are added up."""

    problem: Hypotheses
    by_row: Sequence[EvidenceStep]

    @property
    def names(self) -> Sequence[str]:
        return self.problem.names

    @cached_property
    def steps(self) -> list[EvidenceStep]:
        return [step.merged(self.problem.codes) for step in self.by_row]

    @property
    def focus(self) -> int:
        """The hypothesis that the finding speaks of: the first of two, or else the most likely."""
        return 0 if len(self.names) == 2 else self.leaders(self.steps[-1])[0]

    def leaders(self, step: EvidenceStep) -> list[int]:
        return np.flatnonzero(step.log_probabilities >= step.log_probabilities.max() - 1e-12).tolist()

    def _likeliest(self, most: int) -> list[int]:
        """In the order of the table."""
        return sorted(np.argsort(-self.steps[-1].log_probabilities, kind="stable")[:most].tolist())

    def _left_out(self, most: int) -> str:
        return f"These are the {most} most likely of {len(self.names):,}. " if len(self.names) > most else ""

    @property
    def _waiting(self) -> list[PieceOfEvidence]:
        pieces = self.problem.pieces
        return [piece for piece in pieces if piece.state == "unknown" and not np.isnan(piece.chances).any()]

    def views(self, of_a_test: Sequence[View]) -> list[View]:
        return [
            View("Belief", self._belief),
            *([View("Steps", self._step_by_step)] if len(self.steps) > 1 else []),
            *of_a_test,
            *([View("Not yet known", self._next)] if self._waiting else []),
            View("Table", self._table),
        ]

    def _belief(self, _: Picks) -> Page:
        """Chances too small to see beside the rest are magnified in a plot of their own."""
        shown = self._likeliest(_MOST_BARS)
        largest = np.maximum(self.steps[0].probabilities, self.steps[-1].probabilities)
        top = float(largest[shown].max())
        small = [at for at in shown if largest[at] < _UNSEEN * top]
        description = "The chance of each hypothesis before and after the evidence."
        caption = self._left_out(_MOST_BARS).strip()
        if largest[small].max(initial=0) < _TOO_SMALL_FOR_TICKS:
            return Page(Figure([self._bars(shown, top, 3)], description), caption=caption)
        times = significant(0.6 * top / largest[small].max(), 1)
        large = [at for at in shown if at not in small]
        panels = [
            self._bars(large, top),
            replace(self._bars(small, top / times), title=f"Magnified {times:,.0f} times"),
        ]
        if self.focus in small:
            panels.reverse()
        heights = [len(panel.y.categories) + (1.3 if panel.title else 1) for panel in panels]
        return Page(Figure(panels, description, heights=heights), caption=caption)

    def _bars(self, shown: Sequence[int], top: float, rows: int = 0) -> Panel:
        """With room for chances up to `top`, and some to spare if there are fewer than `rows`."""
        first, last = self.steps[0], self.steps[-1]
        places, updated = np.arange(len(shown), dtype=float), len(self.steps) > 1
        bars = [("Before", first, -0.2, MarkRole.PRIOR), ("After", last, 0.2, MarkRole.POSTERIOR)]
        marks: list[Mark] = []
        for key, step, shift, role in bars if updated else [("Before", first, 0.0, MarkRole.PRIOR)]:
            lengths, texts = step.probabilities[shown], [f"{chance_in(step, at)} {key.lower()}" for at in shown]
            marks.append(Bars(key, places + shift, lengths, 0.36, horizontal=True, role=role))
            marks.append(Texts(f"{key} texts", lengths + top / 80, places + shift, texts, (0, 0.5), role=role))
        room = max(rows - len(shown), 0) / 4
        names = Axis(len(shown) - 0.4 + room, -0.6 - room, categories=[self.names[at] for at in shown])
        return Panel(Axis(0, top * 1.28, "Chance that it is true", PERCENT, last_tick=1), names, marks)

    @property
    def _step_names(self) -> list[str]:
        known = (piece for piece in self.problem.pieces if piece.state != "unknown")
        return ["Prior", *(piece.name if piece.state == "seen" else f"{piece.name}: absent" for piece in known)]

    def _step_by_step(self, picks: Picks) -> Page:
        shown, titles = self._likeliest(_MOST_LINES), self._step_names
        powers = np.array([step.log_probabilities[shown] for step in self.steps]) / math.log(10)
        lowest = max(float(powers[np.isfinite(powers)].min()), _DEEPEST)
        log = bool(picks.get("log", powers[:, shown.index(self.focus)].max() < -1.5 and len(shown) == 2))
        floor = min(math.floor(lowest), -1) - 0.3
        heights = np.maximum(powers, floor) if log else 10**powers
        places = np.arange(len(titles), dtype=float)
        marks: list[Mark] = []
        for series, (at, line) in enumerate(zip(shown, heights.T, strict=True)):
            name = shortened(self.names[at], 24)
            marks.append(Curve(f"line {series}", places, line, role=MarkRole.SERIES, series=series, label=name))
            marks.append(Points(f"points {series}", places, line, role=MarkRole.SERIES, series=series))
        up = Axis(floor, -floor / 8, "Chance", PERCENT, powers=True) if log else Axis(-0.03, 1.15, "Chance", PERCENT)
        panel = Panel(Axis(-0.3, len(titles) - 0.7, categories=titles), up, marks)
        headings = [
            Heading("After", numeric=False),
            *(Heading(self.names[at]) for at in shown),
            Heading("Chance of this step", "How likely this piece was, given the evidence before it."),
            Heading("Of all so far", EVIDENCE_TIP),
        ]
        rows = [
            [title, *(chance_in(step, at) for at in shown), *_evidence_cells(step)]
            for title, step in zip(titles, self.steps, strict=True)
        ]
        figure = Figure([panel], "The chance of each hypothesis after each piece of evidence in turn.")
        caption = f"{self._left_out(_MOST_LINES)}The order of the evidence changes the path, but not where it ends."
        return Page(figure, Sheet(headings, rows), caption, [Toggle("log", "Log scale, for small chances", log)])

    def _next(self, _: Picks) -> Page:
        shown, rows, chances_after = self._likeliest(_MOST_LINES), [], {}
        for name, chances, _state in self._waiting:
            for seen in (True, False):
                title = f"{quoted(name)} is {'seen' if seen else 'absent'}"
                try:
                    step = self.by_row[-1].after(name, chances, seen).merged(self.problem.codes)
                except InputError:  # no hypothesis allows it
                    rows.append([title, "0%", *["–"] * len(shown)])
                    continue
                chances_after[title] = step
                rows.append([title, _evidence_cells(step)[0], *(chance_in(step, at) for at in shown)])
        headings = [Heading("If", numeric=False), Heading("Chance of that"), *(Heading(self.names[at]) for at in shown)]
        caption = (
            "What you would believe after checking one more thing. The more its two rows differ, the more it tells."
        )
        figure = self._outcomes({"Now": self.steps[-1], **dict(list(chances_after.items())[:_MOST_BARS])})
        return Page(figure, Sheet(headings, rows), self._left_out(_MOST_LINES) + caption)

    def _outcomes(self, steps: dict[str, EvidenceStep]) -> Figure:
        """The chance of the hypothesis in focus, now and in each case."""
        places, at = np.arange(len(steps), dtype=float), self.focus
        lengths = np.array([step.probabilities[at] for step in steps.values()])
        top, title = float(lengths.max()) or 1.0, f"Chance of {quoted(self.names[at])}"
        marks = [
            Bars("now", places[:1], lengths[:1], 0.6, horizontal=True, role=MarkRole.PRIOR),
            Bars("then", places[1:], lengths[1:], 0.6, horizontal=True),
            Texts("texts", lengths + top / 80, places, [chance_in(step, at) for step in steps.values()], (0, 0.5)),
        ]
        cases = Axis(len(steps) - 0.5, -0.5, categories=list(steps))
        return Figure([Panel(Axis(0, top * 1.18, title, PERCENT), cases, marks)], f"{title}, by what is found next.")

    def _table(self, _: Picks) -> Page:
        first, last = self.steps[0], self.steps[-1]
        headings = [
            Heading("Hypothesis", numeric=False),
            Heading("Before", "The prior: its weight as a share of all the weights."),
            Heading("Likelihood", "The chance of all the evidence if this hypothesis is true."),
            Heading("After", "The posterior: the prior times the likelihood, as a share of the total."),
        ]
        rows = []
        for at, name in enumerate(self.names):
            before, after = float(first.log_probabilities[at]), float(last.log_probabilities[at])
            likelihood = exact_chance(round(after - before + last.log_evidence, 13)) if before > -math.inf else "–"
            rows.append([name, chance_in(first, at), likelihood, chance_in(last, at)])
        return Page(sheet=Sheet(headings, rows))


def _evidence_cells(step: EvidenceStep) -> list[str]:
    if not step.name:
        return ["", ""]
    return [exact_chance(step.log_chance, step.log_otherwise), exact_chance(step.log_evidence)]
