"""The widths of a table's columns, for formats that must be told them."""

from collections.abc import Iterable

import numpy as np

from engine.reports.blocks import TableBlock
from engine.reports.looks import TEXT_WIDTH

_CELL_MARGINS = 12  # points
_EM, _WIDE_EM = 0.55, 0.63  # a character in a phrase and in a bold word, in the wider fonts that may stand in
_LONGEST_WORD = 20  # characters; a longer one may be broken


def column_widths(block: TableBlock, size: float) -> list[float]:
    """In points. Room goes first to whole words, then to numbers, headings in two lines, cells, and headings."""

    def width(texts: Iterable[str], em: float) -> float:
        return _CELL_MARGINS + size * em * max(map(len, texts), default=1)

    needs = []
    for at, heading in enumerate(block.headings):
        cells = [row[at] for row in block.rows]
        words = (word[:_LONGEST_WORD] for text in (heading, *cells) for word in text.split())
        whole = width(cells, _EM)
        title = width([heading], _WIDE_EM)
        needs.append([_CELL_MARGINS, width(words, _WIDE_EM), whole * block.numeric[at], 0.55 * title, whole, title])
    steps = np.maximum.accumulate(needs, axis=1)
    return [float(np.interp(TEXT_WIDTH, steps.sum(axis=0), column)) for column in steps]
