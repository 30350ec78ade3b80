"""The text of a model: reading its lines, and quoting the names and labels that a program puts in it."""

import re

from engine.beliefs.signatures import JOINT_SIGNATURES, SIGNATURES
from engine.errors import InputError
from engine.formulas.parser import check_length, parse_statement, quote_name, quote_text
from engine.formulas.syntax import MODEL_FIELD, Call, Definition, Statement, error_at
from engine.formulas.tokens import tokenize
from engine.model.data import on_line

__all__ = ["declared_names", "parse_model", "quote_name", "quote_text"]

MAX_STATEMENTS = 1_000


def parse_model(text: str) -> tuple[Statement, ...]:
    check_length(text, MODEL_FIELD)
    statements: list[Statement] = []
    for line, source in enumerate(model_lines(text), start=1):
        with on_line(line):
            if statement := parse_statement(source, line):
                _refuse_defined_distribution(statement)
                statements.append(statement)
        if len(statements) > MAX_STATEMENTS:
            raise error_at(line, f"A model can have {MAX_STATEMENTS:,} statements. Use a[column] for many alike.")
    return tuple(statements)


def _refuse_defined_distribution(statement: Statement) -> None:
    match statement:
        case Definition(target, Call(name)) if name in SIGNATURES or name in JOINT_SIGNATURES:
            raise InputError(f'"{name}" is a distribution, which follows "~". Write {target.name} ~ {name}(…).')


def declared_names(text: str) -> list[str]:
    """The name that starts each statement, however unfinished the rest is."""
    names = []
    for tokens in map(tokenize, model_lines(text)):
        first = next(tokens, None)
        if first and first.kind == "name" and any(token.is_symbol("~", "=") for token in tokens):
            names.append(first.text)
    return names


def model_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
