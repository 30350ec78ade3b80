"""Fits a plate to its page: the words above and below, and the figure or table in the room that is left."""

from collections.abc import Iterable
from functools import cache

from engine.figures.marks import MarkRole
from engine.figures.printing.lettering import Face, Lines, PageLayout
from engine.figures.printing.panels import lay_out_figure
from engine.figures.printing.plate import Plate, Size, Style
from engine.figures.printing.table import lay_out_sheet
from engine.figures.rect import Rect
from engine.figures.sheet import Sheet

POINTS_AN_INCH = 72
_SMALLEST_TEXT = 5  # points
_SLIGHT_SQUEEZE = 0.9  # less than one lost text, and so not worth smaller type
_SHRINKS = (1, 0.88, 0.76, 0.64, 0.56, 0.45)
_PLAIN_LINES = 6  # of words around the figure, beyond which a page that can grow does


def _heights(size: Size, words: float) -> list[float]:
    """From the usual to the greatest, where `words` is the height of those around the figure."""
    tallest = size.tallest * POINTS_AN_INCH
    usual = min(size.height * POINTS_AN_INCH + max(words - _PLAIN_LINES * size.text * 1.3, 0), tallest)
    return sorted({usual + (tallest - usual) * share for share in (0, 0.25, 0.6, 1)})


def _best(attempts: Iterable[PageLayout], bearable: float = 0) -> PageLayout:
    """The first whose losses are bearable, or else the one that loses least."""
    made = []
    for attempt in attempts:
        made.append(attempt)
        if attempt.losses <= bearable:
            break
    return min(made, key=lambda attempt: attempt.losses)


def _fitted(text: str, size: float, width: float, usual: int, bold: bool = False) -> Lines:
    """Text is set smaller if that keeps it on one line. So is text that would take more than its usual lines."""
    lines = Face(size, bold).wrapped(text, width, usual)
    smaller = Face(size * 0.88, bold).wrapped(text, width, 2 * usual)
    return smaller if lines.cut or len(smaller.texts) == 1 < len(lines.texts) else lines


def lay_out(plate: Plate, style: Style) -> PageLayout:
    """With the largest text that the page can hold whole, on the shortest page that holds it."""
    size = style.size
    palette = style.palette
    width = size.width * POINTS_AN_INCH
    gap = size.text * 0.45
    margin = size.text * (1.3 if plate.title else 0.3)
    inner = width - 2 * margin
    logo = None
    if style.house.logo and plate.title:
        across, down = style.house.logo_size(inner / 6, size.text * 3)
        logo = Rect(width - margin - across, margin, across, down)
    beside = inner - (logo.width + 3 * gap if logo else 0)
    heads = [
        (_fitted(plate.title, size.text * 1.35, beside, 3, bold=True), palette.ink),
        (_fitted(plate.caution, size.text, inner, 3, bold=True), palette.roles[MarkRole.ALERT]),
        (_fitted(plate.context, size.text * 0.95, inner, 6), palette.ink if plate.title else palette.muted),
        (_fitted(plate.subtitle, size.text * 0.95, inner, 4), palette.muted),
    ]
    footnote = plate.plain_footnote if size.plain_words and plate.plain_footnote else plate.footnote
    foot = _fitted(footnote, size.text * 0.8, inner, 5)
    top = margin
    head = []
    for lines, colour in heads:
        head += lines.at(margin, top, colour)
        top += lines.height + gap * bool(lines.texts)
        top = max(top, logo.bottom + gap) if logo else top
    below = margin + (foot.height + 2 * gap if foot.texts else 0)

    @cache
    def attempt(height: float, text: float) -> PageLayout:
        layout = PageLayout(width, height, text, list(head), logo=logo)
        room = Rect(margin, top + gap, inner, height - top - gap - below)
        if isinstance(plate.body, Sheet):
            used = lay_out_sheet(layout, plate.body, room, Face(text), palette)
            layout.height -= (room.height - used) * (size.tallest > size.height)
        else:
            lay_out_figure(layout, plate.body, room, Face(text), palette)
        layout.words += foot.at(margin, layout.height - margin, palette.muted, (0, 1))
        return layout

    heights = _heights(size, top + below - 2 * margin)
    if not attempt(heights[0], size.text).losses:
        return attempt(heights[0], size.text)
    texts = [size.text * shrink for shrink in _SHRINKS if size.text * shrink >= _SMALLEST_TEXT]
    text = _best((attempt(heights[-1], each) for each in texts), _SLIGHT_SQUEEZE).text
    return _best(attempt(height, text) for height in heights)
