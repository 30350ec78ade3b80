"""A foreign model, line by line, and the last steps that put any of them into our notation.

A line that would not mean exactly the same here ends in "?" and the reason, so it is refused until it is mended.
In a draft, a name that can only be a column stands in backticks.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from engine.analyses.custom.names import bare_names, unshadowed
from engine.model.data import ROW
from engine.model.parser import quote_name
from engine.tables.table import Table

DOUBT = re.compile(r"  \? (.+)$")
NO_COUNTERPART = "It has no exact counterpart here."
_MOST_MEMBERS = 30
SUMMARY = re.compile(r"\b(?:sum|mean|sd|min|max)\(((?:[^(),]|\([^()]*\))*)\)")
_INDEXED = re.compile(r"(\w+)\[(\w+|`[^`]+`)\]")
_QUOTED = re.compile(r"`((?:[^`]|``)+)`")


class UntranslatableError(ValueError):
    """Its text says why a statement cannot be rewritten."""

    def __init__(self, reason: str = NO_COUNTERPART) -> None:
        super().__init__(reason)


class DraftLine(NamedTuple):
    """`name` is the unknown or the definition that it makes, and `observes` is the data that it describes."""

    text: str
    name: str = ""
    observes: str = ""
    doubt: str = ""


def column(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def finished(lines: Sequence[DraftLine], lengths: Mapping[str, str], table: Table | None) -> list[str]:
    """`lengths` has the length of each vector, as it was written, or `ROW` if it is as long as the data."""
    columns = () if table is None else table.names
    lines = _indexed(*_split(lines, lengths))
    own = {line.name for line in lines}
    written = []
    for line in lines:
        text = _QUOTED.sub(lambda found: quote_name(_unquoted(found[0])), unshadowed(line.text, own, columns))
        doubt = line.doubt
        if columns and line.observes not in own and (name := _unquoted(line.observes)) not in (*columns, ""):
            doubt = doubt or f"{name} is observed, but is not a column. Put the name of its column before ~."
        written.append(f"{text}  ? {doubt}" if doubt else text)
    return written


def _unquoted(name: str) -> str:
    return found[1].replace("``", "`") if (found := _QUOTED.fullmatch(name)) else name


def whole_vectors(text: str, lengths: Mapping[str, str]) -> list[str]:
    return [token.text for token, following in bare_names(text) if token.text in lengths and following != "["]


def _split(lines: Sequence[DraftLine], lengths: Mapping[str, str]) -> tuple[list[DraftLine], dict[str, str]]:
    """A vector that is only used a member at a time, as in beta[0], becomes one unknown for each that is used."""
    lines, lengths = list(lines), dict(lengths)
    for name in list(lengths):
        others = [line.text for line in lines if line.name != name]
        places = {found[2] for text in others for found in _INDEXED.finditer(text) if found[1] == name}
        alone = all(whole_vectors(line.text, lengths) == [name] for line in lines if line.name == name)
        whole = any(name in whole_vectors(text, lengths) for text in others)
        if alone and not whole and 0 < len(places) <= _MOST_MEMBERS and all(map(str.isdecimal, places)):
            lines = [member for line in lines for member in _members(line, name, sorted(places, key=int))]
            del lengths[name]
    return lines, lengths


def _members(line: DraftLine, name: str, places: Sequence[str]) -> Iterator[DraftLine]:
    if line.name == name:
        yield from (line._replace(text=f"{name}_{at}{line.text[len(name) :]}", name=f"{name}_{at}") for at in places)
    else:
        yield line._replace(text=re.sub(rf"\b({re.escape(name)})\[(\d+)\]", r"\1_\2", line.text))


def _indexed(lines: Sequence[DraftLine], lengths: dict[str, str]) -> list[DraftLine]:
    """Other languages give a vector a length. Ours names the column whose labels it runs over."""
    uses = (found.groups() for line in lines for found in _INDEXED.finditer(line.text))
    own = {name: index for name, index in uses if name in lengths and not index.isdecimal()}
    by_length = {ROW: ROW} | {lengths[name]: index for name, index in own.items()}
    indexes = {name: own.get(name) or by_length.get(length, "") for name, length in lengths.items()}
    return [_with_indexes(line, indexes) for line in lines]


def _with_indexes(line: DraftLine, indexes: Mapping[str, str]) -> DraftLine:
    text, doubt = line.text, ""
    for token, following in reversed(list(bare_names(text))):
        if following == "[" or token.text not in indexes:
            continue
        if indexes[token.text]:
            text = f"{text[: token.end]}[{indexes[token.text]}]{text[token.end :]}"
        else:
            doubt = f"{token.text} is a vector. Write one unknown for each member, or {token.text}[column]."
    summarised = (name for inside in SUMMARY.findall(line.text) for name in whole_vectors(inside, indexes))
    if any(indexes[name] != ROW for name in summarised):
        doubt = "Here a total or an average runs over the rows, and not over the members of a vector."
    return line._replace(text=text, doubt=line.doubt or doubt)
