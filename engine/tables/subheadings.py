"""Headers of several rows, as survey tools and pivot tables write them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from engine.tables.cells import written
from engine.tables.grid import Row
from engine.tables.notation import Kind

_RULE = re.compile(r"[-=+:|─━┼ ]{3,}|:-+:?|-+:")
_IMPORT_ID = re.compile(r"""\{["']\w+["']:.*\}""")


def is_rule(cells: Sequence[str]) -> bool:
    """The line under the names of a table in Markdown or from a database's console."""
    return any(cells) and all(_RULE.fullmatch(cell) for cell in cells if cell)


def is_subheading(
    names: Sequence[str], rows: Sequence[Sequence[str]], kinds: Sequence[Kind | None], typed: Mapping[int, Kind]
) -> bool:
    """Whether the first of `rows`, whose cells have `kinds`, says what the columns mean and is no observation.

    It must be unlike the rows below it in several columns, and like them in none.
    """
    cells, *below = rows
    below = [row for row in below if any(row) and not _holds_import_ids(row) and row != names]
    if not below or not any(cells):
        return False
    if _holds_import_ids(cells) or _holds_import_ids(rows[1]):
        return True
    evidence = 0.0
    for place, cell in enumerate(cells):
        column = [row[place] for row in below]
        if not cell:
            evidence += place == 0 and all(column)
        elif set(column) == {cell, ""}:  # a tick box holds its own name where it is ticked
            evidence += 0 if names[place] else 1
        elif cell in column or (place in typed and kinds[place] == typed[place]):
            return False
        elif kinds[place] == "text" and any(map(str.isalpha, cell[:2])):
            few_labels = len(column) > 3 and 2 * len(set(column)) <= len(column)
            if place in typed:
                evidence += 0.5 if cell in cells[:place] else 1
            elif few_labels:
                evidence += 0.5
            evidence += 0.5 * (cell.endswith("?") or not names[place])
            evidence += cell == names[place] or cell.endswith("Response")  # as SurveyMonkey heads every answer
    return evidence >= 2 and len(cells) > 1


def _holds_import_ids(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) > 1 and all(map(_IMPORT_ID.fullmatch, filled))


def joined_names(upper: Row, lower: Row) -> list[str]:
    """Names from two rows. Where an upper name spans several columns, the lower ones tell those apart."""
    width = max(len(upper), len(lower))
    above, below = (tidy_names(row) + [""] * (width - len(row)) for row in (upper, lower))
    uses = Counter(below)
    names = []
    group = ""
    for place, (high, low) in enumerate(zip(above, below, strict=True)):
        group = high or group
        spanning = not high or (place + 1 < width and not above[place + 1] and bool(below[place + 1]))
        if not low or not spanning:
            names.append(high or low)
        else:
            names.append(low if uses[low] == 1 else f"{group} {low}".strip())
    return names


def tidy_names(row: Row) -> list[str]:
    return [" ".join(written(cell).split()) for cell in row]
