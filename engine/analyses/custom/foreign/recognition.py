"""Tells which program a pasted model was written for, and offers the same model in our notation."""

import re
from collections.abc import Callable
from typing import NamedTuple

from engine.analyses.custom.foreign import brms, pymc, stan
from engine.analyses.custom.foreign.drafts import DOUBT
from engine.errors import InputError
from engine.formulas.syntax import MODEL_FIELD
from engine.model.parser import model_lines
from engine.tables.table import Table

_LINES_QUOTED = 8
_EXAMPLE = ["mu ~ Normal(0, 10)", "sigma ~ HalfNormal(5)", "y ~ Normal(mu, sigma)"]


class ForeignModelError(InputError):
    """`rewritten` is the text in our notation, if it could be read. What was not understood is marked in it."""

    def __init__(self, message: str, line: int, rewritten: str) -> None:
        super().__init__(message, field=MODEL_FIELD, line=line)
        self.rewritten = rewritten


class _Language(NamedTuple):
    name: str
    mark: re.Pattern[str]  # found in a line of that language, and in none of ours
    translate: Callable[[str, Table | None], list[str]]
    advice: str = ""


_LANGUAGES = (
    _Language("PyMC", pymc.MARK, pymc.translate),
    _Language("brms or R", brms.MARK, brms.translate, "The Regression analysis fits such a model with no text at all."),
    _Language("Stan", stan.MARK, stan.translate),
)


def refuse_foreign(text: str, table: Table | None) -> None:
    lines = ["" if DOUBT.search(line) else line.partition("#")[0] for line in model_lines(text)]
    for language in _LANGUAGES:
        if marked := next((number for number, line in enumerate(lines, start=1) if language.mark.search(line)), None):
            raise _refusal(language, marked, language.translate(text, table))


def _refusal(language: _Language, line: int, translated: list[str]) -> ForeignModelError:
    if not translated:
        lead = f"Model line {line}: This looks like {language.name}, but not like one whole model. Here one reads:"
        return ForeignModelError("\n".join(filter(None, [lead, *_EXAMPLE, language.advice])), line, "")
    quoted = translated[:_LINES_QUOTED] + (["…"] if len(translated) > _LINES_QUOTED else [])
    lead = f"Model line {line}: This looks like {language.name}. Here the same idea is written like this:"
    message = "\n".join(filter(None, [lead, *quoted, language.advice]))
    return ForeignModelError(message, line, "\n".join([*translated, ""]))
