"""Completions and located errors, for a formula that is being typed."""

from typing import NamedTuple

from engine.errors import InputError
from engine.formulas.functions import CONSTANTS
from engine.formulas.parser import parse_expression, quote_name, quote_text
from engine.formulas.syntax import LOGIC
from engine.formulas.tokens import Token, tokenize
from engine.tables.cells import written
from engine.tables.notation import folded
from engine.tables.steps.compute import Compute
from engine.tables.steps.formula import functions_over, no_column, one_group
from engine.tables.steps.replaying import preview
from engine.tables.table import Table

MOST_COMPLETIONS = 50
_FUNCTIONS = functions_over(one_group(0))
_KINDS = {"number": "Numbers", "yes_no": "Yes or no", "date": "Dates", "text": "Labels"}
_MEANINGS = {
    "where": "One value or another, by a condition",
    "missing": "Whether the cell is empty",
    "round": "Rounded to so many decimals, or to a whole number",
    "contains": "Whether the label has this text in it",
    "date": "A date, or the day of a time stamp",
    "weekday": "Monday to Sunday",
    "week": "The Monday of its week",
    "month": "The first day of its month",
    "quarter": "The first day of its quarter",
    "year": "Its year, as a number",
    "count": "The number of rows, or of a column's filled cells",
    "sum": "The total of a column, or of several values",
    "mean": "The average of a column, or of several values",
    "median": "The middle value of a column, or of several values",
    "sd": "The standard deviation",
    "min": "The smallest or earliest",
    "max": "The largest or latest",
    "any": "Whether any row says yes",
    "first": "The first cell that is not empty",
    "last": "The last cell that is not empty",
    "abs": "The size, without the sign",
    "sqrt": "The square root",
    "log": "The natural logarithm",
    "log10": "The logarithm to base 10",
    "exp": "e to this power",
    "sin": "The sine of an angle in radians",
    "cos": "The cosine of an angle in radians",
    "logit": "The log odds of a chance",
    "invlogit": "The chance that log odds stand for",
    "log_gamma": "The logarithm of the gamma function",
    "normal_cdf": "The chance that a standard normal lies below this",
    "gamma_cdf": "The chance that a gamma of this shape, with a rate of 1, lies below x",
}


class Completion(NamedTuple):
    """Choosing it puts `text` in place of the characters from `start` to `end`."""

    label: str  # such as "net sales" or "round(x, digits)"
    meaning: str
    text: str  # such as "`net sales`" or "round("
    start: int = 0
    end: int = 0


class FormulaFault(NamedTuple):
    """What is wrong, and which characters to underline. `row` is one of the table, if a cell is the cause."""

    message: str
    start: int
    end: int
    column: str = ""
    row: int | None = None


def functions() -> list[Completion]:
    """Every function, the most useful first."""
    return [Completion(_FUNCTIONS[name].usage(name), meaning, f"{name}(") for name, meaning in _MEANINGS.items()]


def completions(formula: str, cursor: int, table: Table) -> list[Completion]:
    """Columns and functions for the name at the cursor, or labels within the quotes after `column ==`.

    `table` has the columns that the formula may use: `reached`, or the stage before a step that is being edited.
    """
    tokens = list(tokenize(formula[:cursor]))
    last = tokens[-1] if tokens and tokens[-1].end == cursor else Token("none", "", cursor, cursor)
    if last.kind in ("number", "text", "comment"):
        return []
    if last.kind not in ("name", "open_name", "open_text"):
        last = Token("none", "", cursor, cursor)
    typed = folded(last.text)
    if last.kind == "open_text":
        found = _labels(tokens[:-1], table, typed)
    else:
        found = _columns(table, typed)
        found += [each for each in functions() if last.kind != "open_name" and each.text.startswith(typed)]
    found.sort(key=lambda each: not folded(each.label).startswith(typed))
    end = max(cursor, next((token.end for token in tokenize(formula) if _continues(token, last)), cursor))
    return [each._replace(start=last.start, end=end) for each in found[:MOST_COMPLETIONS]]


def _continues(token: Token, typed: Token) -> bool:
    return typed.kind != "none" and token.start == typed.start and token.kind in ("name", "text")


def _columns(table: Table, typed: str) -> list[Completion]:
    places = [place for place, name in enumerate(table.names) if typed in folded(name)][: 4 * MOST_COMPLETIONS]
    return [
        Completion(table.names[place], _KINDS[table.contents[place].likely_kind()], quote_name(table.names[place]))
        for place in places
    ]


def _labels(before: list[Token], table: Table, typed: str) -> list[Completion]:
    if len(before) < 2 or not before[-1].is_symbol("==", "!=") or not table.has(before[-2].text):
        return []
    labels = dict.fromkeys(table.column(before[-2].text).contents.cells.sample())
    names = map(written, labels)
    return [
        Completion(name, f"A label of {before[-2].text}", quote_text(name)) for name in names if typed in folded(name)
    ]


def formula_fault(formula: str, table: Table) -> FormulaFault | None:
    """None if the formula works on the first rows of `table`, which is as for `completions`."""
    tokens = list(tokenize(formula))
    try:
        parse_expression(formula)
    except InputError as error:
        return _unquoted_name(formula, tokens, table) or FormulaFault(error.message, *_syntax_fault(formula, tokens))
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        called = following is not None and following.is_symbol("(", "[")
        known = token.is_word(*LOGIC) or token.text in CONSTANTS or table.has(token.text)
        if token.kind == "name" and not called and not known:
            fault = FormulaFault(no_column(token.text, table), token.start, token.end)
            return _unquoted_name(formula, tokens, table) or fault
    try:
        preview(table, Compute({"result": formula}))
    except InputError as error:
        return FormulaFault(error.message, *_named(error, tokens, len(formula)), error.column, error.row)
    return None


def _unquoted_name(formula: str, tokens: list[Token], table: Table) -> FormulaFault | None:
    """A column such as `net sales` that was typed without its backticks."""
    starts = [token.start for token in tokens if formula[token.start] not in "`\"'"]
    for name in sorted(table.names, key=len, reverse=True):
        if quote_name(name) != name:
            for start in starts:
                if formula[start : start + len(name)].lower() == name.lower() and not name.isdigit():
                    message = f"Put this name in backticks: {quote_name(name)}."
                    return FormulaFault(message, start, start + len(name))
    return None


def _syntax_fault(formula: str, tokens: list[Token]) -> tuple[int, int]:
    """The first token that no continuation could mend, or else the end."""
    for token in tokens[:200]:
        try:
            parse_expression(formula[: token.end])
        except InputError as error:
            if "the text ends" not in error.message:
                return token.start, token.end
    return (tokens[-1].start, len(formula)) if tokens else (0, 0)


def _named(error: InputError, tokens: list[Token], length: int) -> tuple[int, int]:
    """The token that the message is about, or else the whole formula."""
    sentence = error.message.partition(". ")[0]
    words = [token for token in tokens if token.kind in ("name", "text")]
    blamed = [token for token in words if error.column and folded(token.text) == folded(error.column)]
    quoted = [token for token in words if sentence.startswith(f"{token.text} ") or f'"{token.text}"' in sentence]
    found = blamed or sorted(quoted, key=lambda token: token.kind != "text")
    return (found[0].start, found[0].end) if found else (0, length)
