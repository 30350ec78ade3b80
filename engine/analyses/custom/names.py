"""The names in a model's text that a program writes, which must not be taken for the table's columns."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from engine.formulas.tokens import Token, tokenize


def bare_names(line: str) -> Iterator[tuple[Token, str]]:
    """Each name with the symbol that follows it, but for functions, keywords and what is in backticks."""
    for token, following in pairwise([*tokenize(line), Token("end", "", 0, 0)]):
        symbol = following.text if following.kind == "symbol" else ""
        is_keyword = symbol == "=" and token.start > 0
        if token.kind == "name" and line[token.start] != "`" and symbol != "(" and not is_keyword:
            yield token, symbol


def unshadowed(line: str, own: Collection[str], columns: Collection[str]) -> str:
    """A name of the model's own that is also a column gains underscores, or its prior would describe that column."""
    for token, _ in reversed(list(bare_names(line))):
        if token.text in own and token.text in columns:
            free = token.text
            while free in columns or free in own:
                free += "_"
            line = line[: token.start] + free + line[token.end :]
    return line
