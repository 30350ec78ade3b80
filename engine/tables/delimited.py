"""Text split by commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, islice

from engine.errors import InputError
from engine.tables import limits
from engine.tables.cells import BETWEEN, BLOCK_ROWS, EXACT
from engine.tables.dates import is_date
from engine.tables.decoding import CHOOSE_ENCODING, Decoded, decode
from engine.tables.grid import HEAD_ROWS, CellGrid, Progress, Row
from engine.tables.numerals import is_number
from engine.tables.subheadings import is_rule

SEPARATORS = ("\t", ";", ",", "|")  # where two fit equally, the earlier wins
_STATED = re.compile(r'"?sep=(.)"?[\t;, ]*[\r\n]', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|%PDF|\{\\rtf|\[?\s*\{\s*\")", re.IGNORECASE)
_PIECE = 250_000  # characters


def decoded(data: bytes, name: str, encoding: str | None) -> Decoded:
    found = decode(data, encoding)
    start = found.text[:4000]
    if len(_CONTROL.findall(start)) > 2 + len(start) // 50 or _MARKUP.match(start):
        message = f'"{name}" is not a table of text or a workbook. Save it as CSV or xlsx or, if it is text, '
        raise InputError(f"{message}{CHOOSE_ENCODING}.", field="encoding")
    if found.lost_letters:
        message = f'Some letters of "{name}" would be lost, as they are not in the encoding that was tried. '
        raise InputError(f"{message}Save it as UTF-8, or {CHOOSE_ENCODING}.", field="encoding")
    return found


def text_grid(text: str, separator: str | None, name: str, progress: Progress) -> CellGrid:
    text = text.replace(BETWEEN, "").replace(EXACT, "").removeprefix("\ufeff").removesuffix("\x1a")
    if separator is not None and (len(separator) > 1 or separator in ('"', "\r", "\n")):
        raise InputError(
            'The separator must be one character, such as ";" or "\\t", or "" for none.', field="separator"
        )
    if separator is None:
        start = text[: limits.LINE_CHARACTERS]
        separator = _find_separator(start) or _spaces_or_nothing(start, name)
    height = 1 + max(text.count("\n"), text.count("\r"))
    limits.check(height + (text.count(separator) if separator else 0), limits.CELLS, f'"{name}" has {{}} cells')
    chunks = _chunks(text, separator, name, progress)
    first = next(chunks, [])
    return CellGrid(first[:HEAD_ROWS], chain([first], chunks), height, separator)


def _reader(lines: Iterator[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator or EXACT, skipinitialspace=True, strict=strict)


def _pieces(text: str, name: str, progress: Progress) -> Iterator[io.StringIO]:
    """Whole lines, a few thousand at a time, since one StringIO of it all would take four bytes a character."""
    start = 0
    while start < len(text):
        line_end = _LINE_END.search(text, start + _PIECE, start + _PIECE + limits.LINE_CHARACTERS)
        end = line_end.end() if line_end else len(text)
        limits.check(end - start - _PIECE, limits.LINE_CHARACTERS, f'"{name}" has a line of over {{}} characters')
        progress(start / len(text))
        yield io.StringIO(text[start:end], newline="")
        start = end


def _chunks(text: str, separator: str, name: str, progress: Progress) -> Iterator[list[Row]]:
    def rows(strict: bool) -> Iterator[list[str]]:
        return _reader(chain.from_iterable(_pieces(text, name, progress)), separator, strict=strict)

    done = 0
    with suppress(csv.Error):
        strict_rows = rows(strict=True)
        while chunk := list[Row](islice(strict_rows, BLOCK_ROWS)):
            done += len(chunk)
            yield chunk
        return
    sloppy_rows = _single_lines(islice(rows(strict=False), done, None), done, name)
    while chunk := list[Row](islice(sloppy_rows, BLOCK_ROWS)):
        yield chunk


def _single_lines(rows: Iterator[Row], done: int, name: str) -> Iterator[Row]:
    """Quotes may be sloppy, or may hold line breaks, but not both: a stray quote would swallow the rows after it."""
    with suppress(csv.Error):
        for row in rows:
            if any(_LINE_END.search(cell.rstrip()) for cell in row):
                break
            done += 1
            yield row
        else:
            return
    raise InputError(
        f'Row {done + 1} of "{name}" has a quotation mark that is not closed properly, or a cell of more than '
        f"{csv.field_size_limit():,} characters. Correct that row.",
        field="data",
    )


def _find_separator(text: str) -> str:
    """The separator that splits the longest run of lines, or "" if the text is one column."""
    if stated := _STATED.match(text):
        return stated[1]
    lines = _first_lines(text)
    splits = {separator: _split(lines, separator) for separator in SEPARATORS}
    runs = {separator: _longest_run(rows) for separator, rows in splits.items()}
    headed = (mark for mark in SEPARATORS if _is_headed_table(splits[mark], runs[mark]))
    separator = next(headed, "") or max(SEPARATORS, key=lambda mark: len(runs[mark]))
    rows, run = splits[separator], runs[separator]
    if not run or (separator == "," and _commas_are_content(_split(lines, ""), rows, run)):
        return ""
    heads_short_rows = run[0] == 0 and len(rows) > 1 and _is_value(rows[1][0])
    return separator if _holds_values(rows, run[1:]) or heads_short_rows or 2 * len(run) > len(rows) else ""


def _first_lines(text: str) -> list[str]:
    lines = islice(io.StringIO(text, newline=""), HEAD_ROWS)
    return [line for line in lines if line.strip(" \r\n") and not is_rule([line.strip()])]


def _spaces_or_nothing(text: str, name: str) -> str:
    """Spaces split a text whose every line has as many parts as the first has names, some of them values."""
    lines = [line.strip() for line in _first_lines(text)]
    names, *rows = _split(lines, " ") or [[]]
    if len(names) < 2 or len(rows) < 2 or any(map(_is_value, names)) or {len(row) for row in rows} != {len(names)}:
        return ""
    columns = list(zip(*rows, strict=True))
    if all(map(_is_value, lines[1:])):
        if all(map(is_number, lines[1:])) and all(cell.isdigit() for column in columns for cell in column):
            raise InputError(
                f'"{name}" has the line "{lines[1][:60]}", which could be one number or several. Say whether spaces '
                "split its cells, in the import preview.",
                field="separator",
            )
        return ""
    values = [all(map(_is_value, column)) for column in columns]
    # "Shop 1" and "12 kg" are one cell each.
    one_word = any(len(set(column)) == 1 for column, value in zip(columns, values, strict=True) if not value)
    return " " if sum(values) > 1 or (any(values) and not one_word) else ""


def _is_headed_table(rows: list[list[str]], run: list[int]) -> bool:
    """Export details above the header may hold values too."""
    names = next((place for place, index in enumerate(run[:10]) if not _holds_values(rows, [index])), len(run))
    return 2 * len(run) > len(rows) and _holds_values(rows, run[names + 1 :])


def _commas_are_content(whole: list[list[str]], rows: list[list[str]], run: list[int]) -> bool:
    """As in `1,5`, or in `Smith, Ann` when some other line has no comma."""
    lines = [row[0] for row in whole[run[0] : run[-1] + 1]]
    in_prose = len(run) < len(rows) and all(line.count(", ") == line.count(",") for line in lines)
    return all(map(_is_value, lines)) or (in_prose and not _holds_values(rows, run[1:]))


def _holds_values(rows: list[list[str]], indices: list[int]) -> bool:
    return any(_is_value(cell) for index in indices[:20] for cell in rows[index][:60])


def _split(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(_reader(iter(lines), separator))
    return rows


def _longest_run(rows: list[list[str]]) -> list[int]:
    runs = (list(run) for split, run in groupby(range(len(rows)), lambda index: len(rows[index]) > 1) if split)
    return max(runs, key=len, default=[])


def _is_value(text: str) -> bool:
    return is_number(text.strip()) or is_date(text)
