"""What an estimate asks for: its rows, the one to show, and a target."""

import math

from engine.contract.cards import Card, Input
from engine.contract.recipe import Recipe
from engine.contract.settings import INTERVAL, Choice, Text
from engine.errors import IncompleteError, InputError, suggestion
from engine.inputs.fields import SettingsInput
from engine.inputs.question import QuestionInput
from engine.inputs.worksheet import editing
from engine.inputs.worksheet.editing import WorksheetInput, formula_names, label_of
from engine.inputs.worksheet.reading import Worksheet, empty_row, is_empty
from engine.inputs.worksheet.rows import Row
from engine.inputs.worksheet.together import TOGETHER, TogetherInput
from engine.wording.numbers import PLAIN

RESULT = Text(editing.RESULT, "Show", refits=False)
QUESTION = QuestionInput("it", PLAIN, (-math.inf, math.inf), in_unit_of_result=True)
SETTINGS = (RESULT, TOGETHER, *QUESTION.settings)


def _candidates(recipe: Recipe) -> list[str]:
    """The rows that could be shown, of which the first is unless one is chosen: the last formula, or else input."""
    formulas = formula_names(recipe)
    ranks = {
        name: (not is_empty(stored), name in formulas, at) for at, (name, stored) in enumerate(recipe.inputs.items())
    }
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def cards(recipe: Recipe) -> list[Card]:
    inputs = WorksheetInput("inputs").shown(recipe)
    shown = Choice(RESULT.key, RESULT.label, {name: label_of(name) for name in _candidates(recipe)})
    question: list[Input] = [SettingsInput([shown]), QUESTION, SettingsInput([INTERVAL])]
    return [
        Card("What you know", [WorksheetInput("inputs", inputs), TogetherInput(inputs)]),
        Card("What follows", [WorksheetInput("formulas")]),
        Card("Your question", question),
    ]


def result_of(recipe: Recipe, worksheet: Worksheet) -> Row:
    if not recipe.inputs:
        raise IncompleteError("There is nothing to add up yet. Add an input, and then a formula.", field="inputs")
    name = RESULT.read(recipe) or _candidates(recipe)[0]
    if name not in recipe.inputs:
        raise InputError(
            f'There is no row called "{name}" to show. {suggestion(name, recipe.inputs)}', field=RESULT.field
        )
    if name not in worksheet.rows:
        raise empty_row(name)
    return worksheet.rows[name]
