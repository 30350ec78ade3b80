"""Fits a plate to its page: the words above and below, and the figure or table in the room that is left."""

from collections.abc import Iterator

from engine.figures.marks import Role
from engine.figures.printing.lettering import Box, Face, Layout, Lines
from engine.figures.printing.panels import lay_out_figure
from engine.figures.printing.plate import Plate, Size, Style
from engine.figures.printing.table import lay_out_sheet
from engine.figures.sheet import Sheet

POINTS_AN_INCH = 72
_SMALLEST_TEXT = 5  # points
_PLAIN_LINES = 6  # of words around the figure, beyond which a page that can grow does


def _attempts(size: Size, words: float) -> Iterator[tuple[float, float]]:
    """Heights and text sizes from the most wanted to the least, where `words` is the height of those around."""
    tallest = size.tallest * POINTS_AN_INCH
    usual = min(size.height * POINTS_AN_INCH + max(words - _PLAIN_LINES * size.text * 1.3, 0), tallest)
    if usual < tallest:
        yield from ((usual + (tallest - usual) * share, size.text) for share in (0, 0.25, 0.6))
    for shrink in (1, 0.88, 0.76, 0.64, 0.54, 0.45):
        if size.text * shrink >= _SMALLEST_TEXT:
            yield tallest, size.text * shrink


def _fitted(text: str, size: float, width: float, usual: int, bold: bool = False) -> Lines:
    """Text is set smaller if that keeps it on one line. So is text that would take more than its usual lines."""
    lines, smaller = (
        Face(size, bold).wrapped(text, width, usual),
        Face(size * 0.88, bold).wrapped(text, width, 2 * usual),
    )
    return smaller if lines.cut or len(smaller.texts) == 1 < len(lines.texts) else lines


def lay_out(plate: Plate, style: Style) -> Layout:
    """The first attempt in which no text is lost, or else the one that loses least."""
    size, palette = style.size, style.palette
    width, gap = size.width * POINTS_AN_INCH, size.text * 0.45
    margin = size.text * (1.3 if plate.title else 0.3)
    inner = width - 2 * margin
    heads = [
        (_fitted(plate.title, size.text * 1.35, inner, 3, bold=True), palette.ink),
        (_fitted(plate.caution, size.text, inner, 2, bold=True), palette.roles[Role.ALERT]),
        (_fitted(plate.subtitle, size.text * 0.95, inner, 4), palette.muted),
    ]
    foot, top, head = _fitted(plate.footnote, size.text * 0.8, inner, 4), margin, []
    for lines, colour in heads:
        head += lines.at(margin, top, colour)
        top += lines.height + gap * bool(lines.texts)
    below = margin + (foot.height + 2 * gap if foot.texts else 0)
    attempts = []
    for height, text in _attempts(size, top + below - 2 * margin):
        layout, room = Layout(width, height, list(head)), Box(margin, top + gap, inner, height - top - gap - below)
        if isinstance(plate.body, Sheet):
            used = lay_out_sheet(layout, plate.body, room, Face(text), palette)
            layout.height -= (room.height - used) * (size.tallest > size.height)
        else:
            lay_out_figure(layout, plate.body, room, Face(text), palette)
        layout.words += foot.at(margin, layout.height - margin, palette.muted, (0, 1))
        attempts.append(layout)
        if not layout.losses:
            break
    return min(attempts, key=lambda attempt: attempt.losses)
