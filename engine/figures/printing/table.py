"""Lays out a table of results as a picture."""

import numpy as np

from engine.figures.palette import Palette
from engine.figures.printing.lettering import Face, Lines, PageLayout
from engine.figures.rect import Rect
from engine.figures.sheet import Sheet
from engine.wording.printable import one_line

_MOST_LINES = 3


def _column_widths(wanted: list[float], total: float) -> list[float]:
    """Spare room is shared. A shortage falls on the widest columns."""
    if sum(wanted) <= total:
        return [width + (total - sum(wanted)) / len(wanted) for width in wanted]
    caps = sorted(wanted)
    cap = np.interp(total, [0, *(np.minimum(wanted, each).sum() for each in caps)], [0, *caps])
    return [min(width, float(cap)) for width in wanted]


def lay_out_sheet(layout: PageLayout, sheet: Sheet, room: Rect, face: Face, palette: Palette) -> float:
    """Returns the height that was used. Rows that do not fit are counted in a last line."""
    bold = Face(face.size, True)
    gap = face.size
    pad = face.size * 0.3
    rows = sheet.rows[: int(room.height / face.line)]
    wanted = [
        gap
        + max(
            [*map(bold.width, heading.text.split()), *(face.width(one_line(row[at])[:200]) for row in rows)], default=0
        )
        for at, heading in enumerate(sheet.headings)
    ]
    widths = _column_widths(wanted, room.width + gap)
    starts = room.left + np.cumsum([0, *widths[:-1]])
    top = room.top
    for number, row in enumerate([[heading.text for heading in sheet.headings], *rows]):
        font = face if number else bold
        cells = [font.wrapped(text, width - gap, _MOST_LINES) for text, width in zip(row, widths, strict=True)]
        bottom = top + max(cell.height for cell in cells) + 2 * pad
        if bottom + (face.line + pad) * (number < len(sheet.rows)) > room.bottom:
            left_out = len(sheet.rows) - max(number - 1, 0)
            note = Lines(face, [f"{left_out:,} of the {len(sheet.rows):,} rows did not fit."])
            layout.words += note.at(room.left, top + pad, palette.muted)
            layout.losses += 3 * left_out
            return room.height
        for cell, text, heading, start, width in zip(cells, row, sheet.headings, starts, widths, strict=True):
            layout.words += cell.at(
                start + (width - gap) * heading.numeric, top + pad, palette.ink, (heading.numeric, 0)
            )
            layout.losses += cell.cut or (heading.numeric and " ".join(cell.texts) != one_line(text))
        layout.rules.append((room.left, bottom, room.right, bottom))
        top = bottom
    return top - room.top
