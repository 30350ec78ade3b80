"""Pictures of a deck on Priorwise's own template, drawn from the very shapes that PowerPoint would get."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import accumulate
from typing import Any

import msgspec
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.enum.text import PP_ALIGN
from pptx.presentation import Presentation as Deck
from pptx.text.text import TextFrame

from engine.figures.printing.fonts import families_for, taking_turns
from engine.figures.printing.typesetting import page_pictures, wrapped_png
from engine.figures.rect import Rect
from engine.reports.slides.frame import TITLES, frame_of, rect_of
from engine.reports.slides.shapes import LEADING, stand_in
from engine.reports.slides.theme import EMU, Theme, found

Part = dict[str, Any]  # as resources/reports/slides.typ reads it


class _Tracer:
    """Turns the shapes of one slide into boxes of text and pictures. The files of those go into `pictures`."""

    def __init__(self, slide: Any, pictures: dict[str, bytes]) -> None:
        self._slide = slide
        self._theme = Theme(slide.slide_layout)
        self._pictures = pictures

    def parts(self) -> Iterator[Part]:
        """The template's logo and band lie under the slide's own shapes, and its small footers are left out."""
        layout = self._slide.slide_layout
        for shape in (*layout.slide_master.shapes, *layout.shapes):
            if not shape.is_placeholder:
                yield from self._shape(shape)
        for shape in self._slide.shapes:
            if not found(shape.element, ".//a:fld"):
                yield from self._shape(shape)

    def _shape(self, shape: Any) -> Iterator[Part]:
        place = rect_of(shape)
        if shape.shape_type == MSO_SHAPE_TYPE.PICTURE:
            name = f"{len(self._pictures)}.svg"
            self._pictures[name] = wrapped_png(shape.image.blob, place.width, place.height)
            yield {"place": place, "picture": name}
        elif shape.shape_type == MSO_SHAPE_TYPE.TABLE:
            yield from self._cells(shape.table, place)
        elif shape.is_placeholder:
            yield self._placeholder(shape, place)
        else:
            yield self._box(shape.element, place)

    def _colour(self, element: Any, path: str) -> str:
        return next(map(self._theme.colour_of, found(element, path)), "")

    def _run(self, run: Any, size: float, bold: bool, ink: str) -> Part:
        return {
            "text": run.text,
            "size": run.font.size.pt if run.font.size else size,
            "bold": bold or bool(run.font.bold),
            "colour": self._colour(run.font._rPr, "a:solidFill") or ink or self._theme.colour("tx1"),
        }

    def _paragraphs(self, element: Any, size: float = 0, bold: bool = False, ink: str = "") -> list[Part]:
        body = TextFrame(element.txBody, self._slide) if element.txBody is not None else None
        return [
            {
                "before": paragraph.space_before.pt if paragraph.space_before else 0,
                "right": paragraph.alignment == PP_ALIGN.RIGHT,
                "runs": [self._run(run, size, bold, ink) for run in paragraph.runs],
            }
            for paragraph in (body.paragraphs if body else ())
        ]

    def _box(self, element: Any, place: Rect) -> Part:
        return {
            "place": place,
            "fill": self._colour(element, "p:spPr/a:solidFill"),
            "inset": int(next(iter(found(element, ".//a:bodyPr/@lIns")), 0)) / EMU,
            "anchor": str(next(iter(found(element, ".//a:bodyPr/@anchor")), "t")),
            "paragraphs": self._paragraphs(element),
        }

    def _placeholder(self, shape: Any, place: Rect) -> Part:
        model = self._slide.slide_layout.placeholders.get(shape.placeholder_format.idx)
        look = self._theme.lettering(model, title=shape.placeholder_format.type in TITLES)
        ink = "" if look.fill is None else self._theme.colour_of(look.fill)
        return {
            "place": place,
            "anchor": str(next(iter(found(model.element, ".//a:bodyPr/@anchor")), "t")),
            "paragraphs": self._paragraphs(shape.element, look.size, look.bold, ink),
        }

    def _cells(self, table: Any, place: Rect) -> Iterator[Part]:
        widths = [column.width / EMU for column in table.columns]
        top = place.top
        for row in table.rows:
            for cell, left, width in zip(row.cells, accumulate(widths, initial=place.left), widths, strict=False):
                yield {
                    "place": Rect(left, top, width, row.height / EMU),
                    "inset": cell.margin_left / EMU,
                    "anchor": "ctr",
                    "rule": self._colour(cell._tc, ".//a:lnB/a:solidFill"),
                    "paragraphs": self._paragraphs(cell._tc),
                }
            top += row.height / EMU


def slide_pictures(deck: Deck, dpi: float) -> list[bytes]:
    """Each as a PNG file."""
    pictures: dict[str, bytes] = {}
    slides = msgspec.json.encode([list(_Tracer(slide, pictures).parts()) for slide in deck.slides])
    with taking_turns(stand_in(frame_of(deck).text.font)):
        fonts = families_for(slides.decode())
    size = [(length or 0) / EMU for length in (deck.slide_width, deck.slide_height)]
    design = msgspec.json.encode({"fonts": fonts, "size": size, "leading": LEADING})
    template = files("resources").joinpath("reports/slides.typ").read_text("utf-8")
    return page_pictures(template, {"slides.json": slides, "design.json": design, **pictures}, dpi)
