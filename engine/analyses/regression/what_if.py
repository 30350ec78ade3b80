"""The What if tab: predictions for typed values or for the rows of another table."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.analyses.regression.cases import WHAT_IF, Cases, WhatIfInput, read_cases
from engine.bases.glm.fitted import Fitted
from engine.bases.glm.phrases import mean_name
from engine.bases.glm.spelling import NewRows
from engine.beliefs.arrays import central
from engine.beliefs.sampled import Sampled
from engine.contract.finding import Page, View
from engine.contract.posterior import Quantity
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Values
from engine.figures.sheet import Heading, LazyRows, Sheet
from engine.formulas.keys import Key
from engine.inputs.saving import SaveInput, with_columns
from engine.tables.table import Table
from engine.views.density import belief_marks, height_axis, plot_range, readout
from engine.views.summary import Central
from engine.wording.chances import shortened
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PERCENT, PLAIN, WHOLE, Unit, chance

_ROWS_AT_ONCE = 250
_REMARKS_SHOWN = 3  # beneath the table, where their rows may be out of sight


def _on_one_scale(titled: Mapping[str, Central], top: int) -> list[Panel]:
    ranges = [plot_range([summary.quantity.belief], 0.005) for summary in titled.values()]
    low = min(ranges)[0]
    high = max(end for _, end in ranges)
    low, high = (max(low, 0), min(high, top)) if top and low < high else (low, high)
    panels = []
    for title, summary in titled.items():
        marks = belief_marks(summary, low, high)
        across = Axis(low, high, summary.quantity.label, summary.quantity.unit)
        panels.append(Panel(across, height_axis(marks, low, high), marks, title, readout(summary)))
    return panels


@dataclass(frozen=True, eq=False)
class WhatIf:
    recipe: Recipe
    fitted: Fitted
    given: WhatIfInput

    @cached_property
    def _cases(self) -> Cases:
        return read_cases(self.recipe, self.given, self.fitted.design)

    @property
    def _yes_no(self) -> bool:
        return self.fitted.design.family.yes_no

    @property
    def _single_unit(self) -> Unit:
        design = self.fitted.design
        steps = design.outcome.steps.values()
        return WHOLE if design.family.whole or (steps and all(step.is_integer() for step in steps)) else self._unit

    @property
    def _unit(self) -> Unit:
        """Successes in trials are predicted as counts."""
        outcome = self.fitted.design.outcome
        return PERCENT if outcome.in_percent and not outcome.size_column else PLAIN

    @property
    def _expected(self) -> tuple[str, Unit]:
        design = self.fitted.design
        if self._yes_no:
            return mean_name(design)
        return f"Expected {shortened(design.outcome.column.title, 30)}", self._unit

    def _draws(self, rows: np.ndarray) -> tuple[Values, Values]:
        """The expected outcome and a new one, each as (draws, rows)."""
        cases = self._cases
        fitted = self.fitted
        places = {groups: own[rows] for groups, own in cases.places.items()}
        prediction = fitted.predict(NewRows([own[rows] for own in cases.values], cases.sizes[rows], places, next=True))
        return fitted.expected(prediction), fitted.simulated(prediction)

    @cached_property
    def _numbers(self) -> dict[str, Values]:
        numbers = np.full((5, self._cases.table.rows), np.nan)
        rows = np.flatnonzero(self._cases.complete)
        tails = (1 - self.fitted.interval) / 2, (1 + self.fitted.interval) / 2
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            expected, new = self._draws(some := rows[start : start + _ROWS_AT_ONCE])
            low, middle, high = central(expected, self.fitted.interval)
            numbers[:, some] = middle, low, high, *np.quantile(new, tails, axis=0, method="inverted_cdf")
        names = ("expected", "expected_low", "expected_high", "new_low", "new_high")
        return dict(zip(names[: 3 if self._yes_no else 5], numbers, strict=False))

    def values(self) -> dict[Key, float]:
        if WHAT_IF.key not in self.recipe.options:
            return {}
        return {Key.of(name, row): value for name, own in self._numbers.items() for row, value in enumerate(own, 1)}

    def table(self) -> Table:
        return with_columns(self._cases.table, {**self._numbers, "remark": self._cases.remarks})

    def view(self) -> View:
        if self.given.rows(self.recipe) is None:
            return View("What if", lambda _: self._one(), [self.given])
        save = SaveInput.of("predictions", self.table, self.recipe, self.fitted.run)
        return View("What if", lambda _: self._many(), [self.given, save])

    @property
    def _case(self) -> str:
        """The typed values in words, since a figure is copied and reported without its fields."""
        cells = {field.name: self._cases.table.column(field.name).cell(0) for field in self.given.fields}
        values = [f"{name} = {cell}" for name, cell in cells.items() if cell]
        return f"For {listed(values, len(values))}: " if values else ""

    def _one(self) -> Page:
        cases = self._cases
        interval = self.fitted.interval
        outcome = self.fitted.design.outcome
        if not cases.complete[0]:
            raise InputError("A value is missing. Fill it in.", field=WHAT_IF.field)
        expected, new = (draws[:, 0] for draws in self._draws(np.zeros(1, int)))
        label, unit = self._expected
        mean = Central(Quantity(label, Sampled(expected), unit), interval)
        shown = {f"{label}: {mean.about}": mean}
        caption = f"{self._case}{label} is {mean.about}, {mean.likely}."
        if self._yes_no:
            caption += f" All in all, one new row has a chance of {chance(float(expected.mean()))}."
        else:
            single = self._single_unit
            discrete = single.whole or bool(outcome.steps)
            one = Central(Quantity("One new row", Sampled(new, discrete=discrete), single), interval)
            shown[f"One new row: {one.write_region()}"] = one
            chances = [f"{shortened(step, 20)} {chance((new == at).mean())}" for step, at in outcome.steps.items()]
            caption += f" The chances are: {listed(chances, 8)}." if chances else f" One new row is {one.likely}."
        if self.fitted.design.carry:
            caption += " It starts from the level at the last date."
        if cases.remarks[0]:
            caption += f" Note that {cases.remarks[0]}."
        return Page(Figure(_on_one_scale(shown, self.fitted.design.top), caption, (1,) * len(shown)), caption=caption)

    def _many(self) -> Page:
        """The answers follow the first column, so that they are in sight however many predictors there are."""
        cases = self._cases
        numbers = self._numbers
        level = PERCENT.exact(self.fitted.interval)
        label, unit = self._expected
        ends = list(numbers.values())
        columns = [cases.table.column(name) for name in cases.table.names]
        remarks = Counter(filter(None, cases.remarks)).most_common(_REMARKS_SHOWN)

        def write(row: int) -> list[str]:
            given = [column.cell(row) for column in columns]
            found = [""] * (len(ends) // 2 + 1)
            if cases.complete[row]:
                middle, *rest = (float(each[row]) for each in ends)
                ranges = list(zip(rest[::2], rest[1::2], strict=True))
                found = [unit.estimate(middle, (rest[1] - rest[0]) / 2)]
                units = (unit, self._single_unit)
                found += [own.region([pair], (pair[1] - pair[0]) / 2) for own, pair in zip(units, ranges, strict=False)]
            if remarks:
                found.append(cases.remarks[row])
            return [given[0], *found, *given[1:]]

        first, *others = (Heading(column.name, numeric=column.kind == "number") for column in columns)
        headings = [Heading(label, "The median.", keys=ends[0]), Heading(f"{level} interval", "For the average.")]
        if not self._yes_no:
            headings.append(Heading("One new row", "Where a single row is very likely to fall."))
        if remarks:
            headings.append(Heading("Remark", numeric=False))
        sheet = Sheet([first, *headings, *others], LazyRows(cases.table.rows, write))
        caption = f"Predictions for {ROW.counted(cases.table.rows)}, with central intervals."
        caption += "".join(f" In {ROW.counted(rows)}, {remark}." for remark, rows in remarks)
        return Page(sheet=sheet, caption=caption)
