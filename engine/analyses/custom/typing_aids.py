"""What the editor knows about a line that is still being typed: its words, their completions, and where a fault lies.

Unlike the parser, nothing here refuses any text.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from engine.formulas.functions import FUNCTIONS
from engine.formulas.tokens import Token, tokenize
from engine.model.formulas import BUILT_IN
from engine.model.lags import PREVIOUS, USAGE
from engine.model.parser import declared_names, quote_name
from engine.model.signatures import USAGES

_UNFINISHED = {"open_name": "name", "open_text": "text", "stray": "symbol"}
_FUNCTIONS = {name: function.usage(name) for name, function in FUNCTIONS.items()} | {PREVIOUS: USAGE}
_FORMS = USAGES | _FUNCTIONS
_MOST_COMPLETIONS = 100


class ModelCompletion(NamedTuple):
    shown: str
    typed: str


def words_of(line: str, columns: Collection[str] = ()) -> Iterator[Token]:
    """Tokens whose kind is comment, text, number, symbol, distribution, function, column or name."""
    tokens = list(tokenize(line))
    for place, token in enumerate(tokens, start=1):
        kind = _UNFINISHED.get(token.kind, token.kind)
        if kind == "name":
            called = place < len(tokens) and tokens[place].is_symbol("(")
            kind = _kind_of_name(token.text, called, columns)
        yield token._replace(kind=kind)


def _kind_of_name(name: str, called: bool, columns: Collection[str]) -> str:
    if name in columns and not called:
        return "column"
    if name in USAGES:
        return "distribution"
    return "function" if called and name in _FUNCTIONS else "name"


def completions(before: str, model: str, columns: Sequence[str], asked: bool) -> tuple[int, list[ModelCompletion]]:
    """For a line typed as far as `before`: where the word to replace starts, and what it may become.

    Unless `asked`, it takes two letters, and a word that is already complete gets none, so that Enter ends the line.
    """
    *_, last = Token("symbol", "", 0, 0), *words_of(before)
    if last.end < len(before) or last.kind == "symbol":
        last = Token("name", "", len(before), len(before))
    if last.kind in ("comment", "text", "number"):
        return last.start, []
    lead = before[: last.start].rstrip()
    stem = last.text.casefold()
    own = [] if not lead or lead.endswith("[") else [*declared_names(model), *BUILT_IN]
    names = dict.fromkeys([*columns, *own])
    calls = [] if not own else list(_FORMS) if "~" in lead else list(_FUNCTIONS)
    if not asked and (len(before) - last.start < 2 or last.text in names):
        return last.start, []
    plain = [ModelCompletion(name, quote_name(name)) for name in names if name.casefold().startswith(stem)]
    called = [ModelCompletion(_FORMS[name], f"{name}(") for name in calls if name.casefold().startswith(stem)]
    return last.start, ([*called, *plain] if lead.endswith("~") else [*plain, *called])[:_MOST_COMPLETIONS]


def form_at(before: str) -> str:
    """How the innermost distribution or lag that is still open is written, such as "Normal(mean, sd)"."""
    opened = []
    previous = ""
    for word in words_of(before):
        if word.is_symbol("("):
            opened.append(previous)
        elif word.is_symbol(")"):
            opened = opened[:-1]
        previous = word.text
    return next((_FORMS[name] for name in reversed(opened) if name in (*USAGES, PREVIOUS)), "")


def faulty_spans(line: str, message: str) -> list[tuple[int, int]]:
    """The words of a line that its error speaks of, or else all of the statement."""
    words = [word for word in words_of(line) if word.kind != "comment"]
    if not words:
        return []
    if "but the text ends" in message:
        return [(words[-1].start, words[-1].end)]
    named = re.search(r'but found "([^"]+)"', message) or re.search(r'"([^"]+)"', message)
    spans = [(word.start, word.end) for word in words if named and word.text == named[1] and word.text != "~"]
    return spans or [(words[0].start, words[-1].end)]
