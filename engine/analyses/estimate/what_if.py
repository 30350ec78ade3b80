"""The What if tab: how far each input alone can move the result, and the value at which it would pass the target."""

import numpy as np

from engine.analyses.estimate.fit import Swing
from engine.analyses.estimate.outcome import target_drags, target_rules
from engine.analyses.estimate.sentences import EstimateWording, spoken, write
from engine.contract.finding import Page
from engine.contract.recipe import Recipe
from engine.figures.figure import Figure
from engine.figures.sheet import Heading, Sheet
from engine.inputs.worksheet.rows import Row
from engine.views.forest import Forest, ForestRow

_MOST_DRAWN = 10
_MOST_STACKED = 4


def _forest_row(wording: EstimateWording, swing: Swing) -> ForestRow:
    typical = wording.outcome.typical
    low, high = min(*swing.results, typical), max(*swing.results, typical)
    cases = zip(swing.ends, swing.results, strict=True)
    numbers = "\n".join(f"{write(swing.row, end)} gives {wording.amount(result)}" for end, result in cases)
    return ForestRow(swing.row.label, typical, [(low, high)], numbers)


def _range(swing: Swing) -> str:
    row = swing.row
    return " to ".join(
        row.unit.exact(end) if row.stated and row.stated.middle is None else write(row, end) for end in swing.ends
    )


def _sheet(wording: EstimateWording, brief: bool) -> Sheet:
    outcome, question = wording.outcome, wording.question
    swings = outcome.swings
    rows: list[Row] = [*(swing.row for swing in swings), *(row for row in outcome.inputs if row.fixed)]
    headings = [Heading("Input", numeric=False), Heading("Its range", "Your range, or else its middle 90%.")]
    cells = [[swing.row.label, _range(swing)] for swing in swings]
    cells += [[row.label, row.unit.exact(float(row.values), 6)] for row in rows[len(swings) :]]
    if not brief:
        headings.append(Heading("Gives", "The result at each end of that range."))
        gives = [" to ".join(map(wording.amount, swing.results)) for swing in swings]
        cells = [[*line, gives[k] if k < len(gives) else ""] for k, line in enumerate(cells)]
    if question is not None:
        name = "Breaks even at" if wording.breaks_even else "Meets the target at"
        headings.append(Heading(name, "The value of this input at which the result passes the target."))
        for line, row, value in zip(cells, rows, outcome.break_even(rows, question.threshold), strict=True):
            line.append("" if row.is_chance else "never alone" if value is None else write(row, value))
    return Sheet(headings, cells)


def what_if_page(wording: EstimateWording, recipe: Recipe, related: bool) -> Page:
    """`related` says whether some inputs move together."""
    outcome = wording.outcome
    caption = f"How far {spoken(wording.row)} moves with one input, while the rest stay at their middles."
    if related:
        caption += " Some move together in truth, so they may add up or cancel. Outcome allows for that."
    hint = "" if wording.question else "Set a target to see the value of each input that would meet it."
    swings = [swing for swing in outcome.swings if np.isfinite([*swing.results, outcome.typical]).all()]
    beside = bool(swings) and len(outcome.inputs) > _MOST_STACKED
    sheet = _sheet(wording, brief=beside or not swings)
    if not swings:
        return Page(sheet=sheet, caption=caption, hint=hint)
    forest = Forest("", wording.row.unit, references=target_rules(wording), tabulated=True)
    figure = Figure([forest.panel([_forest_row(wording, swing) for swing in swings[:_MOST_DRAWN]])], caption)
    return Page(figure, sheet, caption, drags=target_drags(wording, recipe), hint=hint, beside=beside)
