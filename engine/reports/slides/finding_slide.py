"""Arranges the brief of one analysis on a slide: the figure on the left, and the numbers and advice beside it."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pptx.util import Pt

from engine.contract.finding import KeyFigure
from engine.figures.house import HouseStyle
from engine.figures.printing.page import POINTS_AN_INCH
from engine.figures.printing.plate import Plate, Size, Style
from engine.figures.printing.render import render
from engine.figures.rect import Rect
from engine.reports.brief import Brief
from engine.reports.methods import sentence
from engine.reports.slides.frame import SlideFrame, rect_of
from engine.reports.slides.shapes import Pen, SlideText, add_placeholder, height_of, put
from engine.wording.printable import one_line

_TITLE_SIZES = (28, 26, 24, 22, 20, 18)
_CLOSE = 0.9  # of the largest size that fits
_SHRINKS = (1, 0.93, 0.86, 0.79)
_SIDE = 0.26  # of the width
_LEAST_MIDDLE = 0.55  # of the height, for the figure and what stands beside it
_GAP = 10
_DPI = 200
_FIGURE_TEXT = 14  # points
_MORE = "There is more in the notes to this slide."


def write_title(slide: Any, words: str, frame: SlideFrame) -> float:
    """In the template's own placeholder, which grows only if the least size is too large. Returns its bottom."""
    title = slide.shapes.title
    title = add_placeholder(slide, "title") if title is None else title
    heading = frame.heading
    sizes = [min(size * frame.scale, heading.size) for size in _TITLE_SIZES]
    measured = words.upper() if heading.capitals else words
    across, down = heading.insets

    def height(size: float) -> float:
        text = SlideText(measured, size, "strong" if heading.bold else "plain")
        return height_of([text], frame.title.width - across, heading.font) + down

    fitting = [size for size in sizes if height(size) <= frame.title.height] or sizes[-1:]
    close = [size for size in fitting if size >= _CLOSE * fitting[0]]
    size = min(close, key=lambda size: round((height(size) - down) / size, 2))  # no line for a last word or two
    place = frame.title._replace(height=max(0 if frame.snug else frame.title.height, height(size)))
    if place != rect_of(title):
        put(title, place)
    title.text_frame.text = words
    if size < heading.size:
        title.text_frame.paragraphs[0].runs[0].font.size = Pt(round(size))
    return place.bottom


class _Words(NamedTuple):
    """Those above the figure, and those under it."""

    above: Sequence[SlideText]
    under: Sequence[SlideText]


def _words(brief: Brief, unit: float) -> _Words:
    under = [
        SlideText(" ".join(texts), size * unit, before=6 * unit, lead=lead)
        for lead, texts, size in (("What to do:", brief.advice, 14), ("Bear in mind:", brief.caveats, 12))
        if texts
    ]
    footnote = " ".join(filter(None, [brief.caption, brief.basis]))
    under.append(SlideText(footnote, 10 * unit, "muted", 8 * unit, lead=sentence(brief.name)))
    return _Words([SlideText(brief.detail, 14 * unit)] if brief.detail else [], under)


def _key_texts(figures: Sequence[KeyFigure], scale: float, shrink: float) -> Iterator[SlideText]:
    unit = scale * shrink
    small = max(12.5 * shrink, 10) * scale
    for figure in figures:
        yield SlideText(figure.label, small, "muted", 16 * unit * shrink**2)
        yield SlideText(figure.value, (24 if len(figure.value) < 16 else 17) * unit, "accent")
        if figure.range:
            yield SlideText(figure.range, small, "muted")


def _shortened(words: str, letters: int) -> str:
    """At the end of a sentence, if there is one."""
    if len(words) <= letters:
        return words
    start, stop, _ = words[:letters].rpartition(". ")
    return f"{start}. {_MORE}" if stop else f"{words[:letters].rstrip()}… {_MORE}"


def _wordings(brief: Brief, scale: float) -> Iterator[_Words]:
    """Ever more compact: in smaller text, and then with the ends of long paragraphs left to the notes."""
    for shrink in _SHRINKS:
        words = _words(brief, scale * shrink)
        yield words
    for letters in (700, 500, 350, 250, 150):
        above, under = ([each._replace(words=_shortened(each.words, letters)) for each in texts] for texts in words)
        yield _Words(above, under)


class FindingSlide:
    def __init__(self, slide: Any, frame: SlideFrame, house: HouseStyle) -> None:
        self._slide = slide
        self._frame = frame
        self._house = house
        self._pen = Pen(slide, frame)
        self._gap = _GAP * frame.scale

    def _height(self, texts: Sequence[SlideText], width: float) -> float:
        return height_of(texts, width, self._frame.text.font)

    def fill(self, brief: Brief) -> str:
        """Returns the characters that show as boxes in its figure."""
        room = self._room_under(write_title(self._slide, brief.headline, self._frame))
        if brief.caution:
            texts = [SlideText(brief.caution, 14 * self._frame.scale, "alarm")]
            padding = self._gap / 2
            place = room._replace(height=self._height(texts, room.width - 2 * padding) + 2 * padding)
            self._pen.panel("Warning", texts, place, padding)
            room = _below(room, place.bottom + self._gap)
        words, above, under = self._fitted(brief, room)
        top = room.top + above + self._gap * bool(above)
        middle = Rect(room.left, top, room.width, max(room.bottom - under - self._gap - top, room.height / 4))
        side = _SIDE * room.width if brief.key_figures else 0
        main = middle._replace(width=room.width - side - 2 * self._gap * bool(side))
        self._pen.write("Detail", words.above, room._replace(height=above))
        boxes = self._draw(brief, main)
        self._write_key_figures(brief.key_figures, Rect(room.right - side, top, side, middle.height))
        self._pen.write("Advice and footnote", words.under, _below(room, room.bottom - under))
        return boxes

    def _room_under(self, title_bottom: float) -> Rect:
        """Its text lines up with the title's."""
        title, body = self._frame.title, self._frame.body
        inset = self._frame.heading.insets[0] / 2
        room = body._replace(left=body.left + inset, width=body.width - 2 * inset)
        overlap = title.top < body.top and title.left < body.right and body.left < title.right
        top = title_bottom + self._gap / 2
        return _below(room, top if self._frame.snug else max(body.top, top)) if overlap else room

    def _fitted(self, brief: Brief, room: Rect) -> tuple[_Words, float, float]:
        """With the heights of the words above and under."""
        for words in _wordings(brief, self._frame.scale):
            above, under = self._height(words.above, room.width), self._height(words.under, room.width)
            if room.height - above - under - 2 * self._gap >= _LEAST_MIDDLE * room.height:
                break
        return words, above, under

    def _write_key_figures(self, figures: Sequence[KeyFigure], place: Rect) -> None:
        """The last are left to the notes if even small text cannot hold them all."""
        padding = 1.2 * self._gap
        for count in range(len(figures), 0, -1):
            for shrink in (*_SHRINKS, 0.72):
                texts = list(_key_texts(figures[:count], self._frame.scale, shrink))
                if self._height(texts, place.width - 2 * padding) <= place.height - 2 * padding:
                    self._pen.panel("Key figures", texts, place, padding)
                    return

    def _draw(self, brief: Brief, place: Rect) -> str:
        page = brief.page
        scale = self._frame.scale
        if page.figure is not None:
            width, height = place.width / POINTS_AN_INCH, place.height / POINTS_AN_INCH
            size = Size("Slide", width, height, height, _FIGURE_TEXT * scale)
            plate = Plate(page.figure)
            style = Style(size, min(max(round(_DPI / scale), 50), 600), house=self._house)
            picture = render(plate, style, "png")
            description = one_line(f"{brief.caution} {brief.caption} {brief.headline}")
            self._pen.picture(io.BytesIO(picture.data), place, description)
            return picture.fontless
        if page.sheet is not None:
            line = 16 * scale
            left_out = self._pen.table(page.sheet, place._replace(height=place.height - line), 12 * scale)
            if left_out:
                self._pen.write(
                    "Rows left out", [SlideText(left_out, 10 * scale, "muted")], _below(place, place.bottom - line)
                )
        return ""


def _below(place: Rect, top: float) -> Rect:
    """Never so thin that nothing can be drawn in it."""
    return place._replace(top=top, height=max(place.bottom - top, 12))
