"""Text to tokens. Nothing is refused here, so that an editor can use it on a line that is half typed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_WORDS = r"""
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    | (?P<name>[^\W\d]\w*)
    | (?P<quoted>`(?:[^`]|``)+`)
    | (?P<text>["“](?:[^"”]|"")*["”]|'[^']*')
    | (?P<symbol><=|>=|==|!=|\*\*|[-+*/^<>=~(),\[\]−×≤≥≠])
    | (?P<comment>\#.*)
    | (?P<open_name>`.*)
    | (?P<open_text>["“'].*)
    | (?P<stray>\S)
"""
_LABELLED = r"""(?P<labelled>(?P<family>\w+)\[(?:\s*["“](?P<in_quotes>[^"”]*)["”]\s*|(?P<bare>[^][]*))\]) |"""
_TOKEN = re.compile(_WORDS, re.VERBOSE | re.DOTALL)
_LABELLED_TOKEN = re.compile(_LABELLED + _WORDS, re.VERBOSE | re.DOTALL)
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="}


class Token(NamedTuple):
    """`kind` is number, name, text, symbol or comment, or else a fault: open_name, open_text or stray.

    `text` is what it stands for, without quotes. `start` and `end` are its place in the source.
    """

    kind: str
    text: str
    start: int
    end: int

    def is_symbol(self, *symbols: str) -> bool:
        return self.kind == "symbol" and self.text in symbols

    def is_word(self, *words: str) -> bool:
        """Whether it is one of them, in any letter case and not in backticks."""
        return self.kind == "name" and self.text.lower() in words and self.end - self.start == len(self.text)

    def starts_value(self) -> bool:
        return self.is_symbol("(") or (self.kind in ("name", "number", "text") and not self.is_word("and", "or"))


def tokenize(source: str, *, labelled: bool = False) -> Iterator[Token]:
    """If `labelled`, a label in brackets is taken as written and is part of the name, as in `rate[New page]`."""
    for found in (_LABELLED_TOKEN if labelled else _TOKEN).finditer(source):
        yield Token(*_meaning(found), *found.span())


def without_comment(source: str) -> str:
    return source[: next((token.start for token in tokenize(source) if token.kind == "comment"), None)]


def _meaning(found: re.Match[str]) -> tuple[str, str]:
    kind = str(found.lastgroup)
    written = found.group()
    match kind:
        case "labelled":
            label = found["in_quotes"] or (found["bare"] or "").strip()
            return "name", f"{found['family']}[{label}]"
        case "quoted":
            return "name", written[1:-1].replace("``", "`")
        case "text":
            return kind, written[1:-1].replace('""', '"')
        case "open_name" | "open_text":
            return kind, written[1:]
    return kind, _SPELLINGS.get(written, written)
