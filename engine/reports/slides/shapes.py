"""Puts real, editable text and tables on a slide, having measured them so that they fit."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Literal, NamedTuple

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Emu, Pt

from engine.figures.palette import LIGHT
from engine.figures.printing.fonts import installed_as, taking_turns
from engine.figures.printing.lettering import Face
from engine.figures.rect import Rect
from engine.figures.sheet import Sheet
from engine.reports.looks import PANEL
from engine.reports.slides.frame import SlideFrame
from engine.reports.slides.theme import EMU
from engine.wording.printable import one_line

LEADING = 1.2
_SLACK = 0.95  # of a line, as other programs measure text a little differently
_SAME_WIDTHS = {"Arial": "Liberation Sans", "Helvetica": "Liberation Sans", "Calibri": "Carlito", "Cambria": "Caladea"}
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
_ALARM = ("B3261E", "FDECEC")  # text and ground


class SlideText(NamedTuple):
    """A paragraph. `lead` is set in bold before its words, and `before` is the space above it."""

    words: str
    size: float
    look: Literal["plain", "muted", "strong", "accent", "alarm"] = "plain"
    before: float = 0.0
    lead: str = ""

    @property
    def bold(self) -> bool:
        return self.look in ("strong", "accent", "alarm")


def stand_in(font: str) -> str:
    """The font if it is installed, or else one with the same widths, or else nothing."""
    return installed_as(font) or installed_as(_SAME_WIDTHS.get(font, ""))


def lines_of(text: SlideText, width: float, font: str) -> int:
    with taking_turns(stand_in(font)):
        return len(Face(text.size, text.bold).wrapped(f"{text.lead} {text.words}", width * _SLACK, 60).texts)


def height_of(texts: Sequence[SlideText], width: float, font: str) -> float:
    spaces = sum(text.before for text in texts[1:])
    return spaces + sum(lines_of(text, width, font) * text.size * LEADING for text in texts)


def _lengths(place: Rect) -> list[Emu]:
    return [Emu(round(max(length, 0) * EMU)) for length in place]


def put(shape: Any, place: Rect) -> None:
    shape.left, shape.top, shape.width, shape.height = _lengths(place)


def add_placeholder(slide: Any, kind: str) -> Any:
    """For a layout that has none of that kind. It takes its look from the master."""
    number = max((shape.shape_id for shape in slide.shapes), default=1) + 1
    index = "" if kind == "title" else ' idx="1"'
    markup = (
        f'<p:sp {nsdecls("p", "a")}><p:nvSpPr><p:cNvPr id="{number}" name="{kind.title()}"/><p:cNvSpPr/>'
        f'<p:nvPr><p:ph type="{kind}"{index}/></p:nvPr></p:nvSpPr><p:spPr/>'
        "<p:txBody><a:bodyPr/><a:p/></p:txBody></p:sp>"
    )
    slide.shapes._spTree.insert_element_before(parse_xml(markup), "p:extLst")
    return slide.shapes[-1]


class Pen:
    """Writes on one slide, in the template's own font and colours. It knows no colour that a dark one would hide."""

    def __init__(self, slide: Any, frame: SlideFrame) -> None:
        self._slide = slide
        self._frame = frame
        fill = frame.text.fill
        ink = frame.theme.colour("tx1") if fill is None else frame.theme.colour_of(fill)
        accent = frame.theme.colour("accent1")
        self._on_light = bool(ink) and LIGHT.legible(ink) == ink
        self._accent_reads = self._on_light and bool(accent) and LIGHT.legible(accent) == accent

    def write(self, name: str, texts: Sequence[SlideText], place: Rect) -> None:
        if texts:
            self._box(name, texts, place, 0)

    def panel(self, name: str, texts: Sequence[SlideText], place: Rect, padding: float) -> None:
        """On a pale ground, unless the template's text is itself pale."""
        box = self._box(name, texts, place, padding)
        box.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        alarm = texts[0].look == "alarm"
        if alarm or self._on_light:
            box.fill.solid()
            box.fill.fore_color.rgb = RGBColor.from_string(_ALARM[1] if alarm else PANEL[1:].upper())

    def _box(self, name: str, texts: Sequence[SlideText], place: Rect, padding: float) -> Any:
        box = self._slide.shapes.add_textbox(*_lengths(place))
        box.name = name
        body = box.text_frame
        body.word_wrap = True
        body.auto_size = MSO_AUTO_SIZE.NONE
        body.margin_left = body.margin_right = body.margin_top = body.margin_bottom = Pt(padding)
        for at, text in enumerate(texts):
            paragraph = body.add_paragraph() if at else body.paragraphs[0]
            paragraph.space_before = Pt(text.before if at else 0)
            if text.lead:
                self._run(paragraph, text._replace(words=f"{text.lead} ", look="strong"))
            self._run(paragraph, text)
        return box

    def _run(self, paragraph: Any, text: SlideText) -> None:
        run = paragraph.add_run()
        run.text = text.words
        run.font.size = Pt(round(text.size * 2) / 2)
        run.font.bold = text.bold
        if text.look == "alarm":
            run.font.color.rgb = RGBColor.from_string(_ALARM[0])
        elif text.look == "accent" and self._accent_reads:
            run.font.color.theme_color = MSO_THEME_COLOR.ACCENT_1
        elif text.look == "muted" and self._frame.theme.colour("tx2") == LIGHT.muted:
            run.font.color.theme_color = MSO_THEME_COLOR.TEXT_2
        elif self._frame.text.fill is not None:
            run.font._rPr.insert(0, deepcopy(self._frame.text.fill))
            if text.look == "muted" and self._on_light and not len(run.font._rPr[0][0]):
                run.font.color.brightness = 0.25

    def picture(self, png: Any, place: Rect, description: str) -> None:
        picture = self._slide.shapes.add_picture(png, *_lengths(place))
        picture.name = "Figure"
        picture.element.nvPicPr.cNvPr.set("descr", description)

    def table(self, sheet: Sheet, place: Rect, size: float) -> str:
        """As many rows and columns as fit. Returns a sentence on any that do not."""
        cells = [[heading.text for heading in sheet.headings], *sheet.rows[: int(place.height / size)]]
        rows = [
            [SlideText(one_line(cell), size, "plain" if at else "strong") for cell in row]
            for at, row in enumerate(cells)
        ]
        widths = self._column_widths(rows, place.width, size)
        heights: list[float] = []
        for row in rows:
            lines = max(
                lines_of(cell, width - size, self._frame.text.font) for cell, width in zip(row, widths, strict=False)
            )
            height = (max(lines, 1) * LEADING + 0.7) * size
            if heights and sum(heights) + height > place.height:
                break
            heights.append(height)
        shape = self._slide.shapes.add_table(len(heights), len(widths), *_lengths(place))
        shape.name = "Table"
        table = shape.table
        table._tbl.tblPr[0].text = _PLAIN_TABLE
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        for line, row, height in zip(table.rows, rows, heights, strict=False):
            line.height = Pt(height)
            for cell, text, heading in zip(line.cells, row, sheet.headings, strict=False):
                self._fill_cell(cell, text, heading.numeric)
        counts = {"rows": (len(heights) - 1, len(sheet.rows)), "columns": (len(widths), len(sheet.headings))}
        parts = [f"{shown:,} of {whole:,} {name}" for name, (shown, whole) in counts.items() if shown < whole]
        return f"These are the first {' and '.join(parts)}." if parts else ""

    def _column_widths(self, rows: Sequence[Sequence[SlideText]], total: float, size: float) -> list[float]:
        """Headings wrap, and so do long names."""
        widths: list[float] = []
        with taking_turns(stand_in(self._frame.text.font)):
            for heading, *cells in zip(*rows, strict=True):
                pieces = [*heading.words.split(), *(cell.words[:40] for cell in cells)]
                width = min(max(map(Face(size, True).width, pieces), default=0) / _SLACK + 1.1 * size, total / 3)
                if sum(widths) + width > total:
                    break
                widths.append(width)
        return [width * total / sum(widths) for width in widths]

    def _fill_cell(self, cell: Any, text: SlideText, numeric: bool) -> None:
        cell.margin_left = cell.margin_right = Pt(text.size / 2)
        cell.margin_top = cell.margin_bottom = Pt(text.size / 4)
        cell.vertical_anchor = MSO_ANCHOR.MIDDLE
        paragraph = cell.text_frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT if numeric else PP_ALIGN.LEFT
        self._run(paragraph, text._replace(words=text.words or " "))
        rule = f'<a:solidFill><a:srgbClr val="{LIGHT.line[1:].upper()}"/></a:solidFill>'
        cell._tc.get_or_add_tcPr().append(parse_xml(f'<a:lnB {nsdecls("a")} w="{EMU // 2}">{rule}</a:lnB>'))
