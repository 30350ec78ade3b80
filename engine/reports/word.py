"""A report as a Word file. Everything has a named style, so that a house style can be laid over it."""

import io
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import docx
import numpy as np
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, Inches, Pt, RGBColor

from engine.reports.blocks import HeadingBlock, Image, KeyFigures, Paragraph, ReportContents, TableBlock

_INK = "1B2130"
_MUTED = "5D6880"
_ACCENT = "1F6DD0"
_RULE = "D5DAE3"
_PANEL = "F4F6F9"
_TEXT_WIDTH = 16  # centimetres, on A4
_LONGEST_PROPERTY = 255  # characters; Word's limit
_ROOMY_COLUMNS = 6
_KEPT_TOGETHER = 12  # rows
_CELL_MARGINS = 12  # points
_EM, _WIDE_EM = 0.55, 0.63  # a character in a phrase and in a bold word, in the wider fonts that stand in for Calibri
_LONGEST_WORD = 20  # characters; a longer one may be broken


class _Look(NamedTuple):
    """Sizes and spaces are in points."""

    size: float
    colour: str = _INK
    bold: bool = False
    before: float = 0
    after: float = 7
    fill: str = ""
    font: str = "Calibri"


_LOOKS = {
    "Normal": _Look(10.5),
    "Title": _Look(24, bold=True, after=2),
    "Heading 1": _Look(14, _ACCENT, True, 16, 5),
    "Heading 2": _Look(12, _ACCENT, True, 14, 4),
    "Caption": _Look(9.5, _MUTED, before=4),
    "Footer": _Look(9, _MUTED, after=0),
    "Finding": _Look(14, bold=True),
    "Aside": _Look(10, _MUTED),
    "Warning": _Look(10.5, fill="FFF4DC"),
    "Listing": _Look(9.5, fill=_PANEL, font="Consolas"),
    "Key label": _Look(9.5, _MUTED, before=5, after=0),
    "Key value": _Look(13, bold=True, after=5),
    "Table heading": _Look(9.5, bold=True, before=2, after=2),
    "Table text": _Look(9.5, before=2, after=2),
    "Wide table heading": _Look(8, bold=True, before=2, after=2),
    "Wide table text": _Look(8, before=2, after=2),
}
_PARAGRAPHS = {"body": "Normal", "lead": "Finding", "muted": "Aside", "warning": "Warning", "listing": "Listing"}


def _element(name: str, inside: str = "", /, **attributes: object) -> Any:
    """For what python-docx has no call for. Users' text never goes through here."""
    written = "".join(f' w:{key}="{value}"' for key, value in attributes.items())
    return parse_xml(f"<w:{name} {nsdecls('w')}{written}>{inside}</w:{name}>")


def _define_styles(document: Document) -> None:
    for name, look in _LOOKS.items():
        styles: Any = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for inherited in style.element.xpath(".//w:rFonts | .//w:pBdr"):  # the template's theme fonts would win
            inherited.getparent().remove(inherited)
        if look.fill:
            style.element.get_or_add_pPr().append(_element("shd", val="clear", fill=look.fill))
        font = style.font
        spacing = style.paragraph_format
        font.name = look.font
        font.size = Pt(look.size)
        font.bold = look.bold
        font.color.rgb = RGBColor.from_string(look.colour)
        spacing.space_before = Pt(look.before)
        spacing.space_after = Pt(look.after)
        spacing.line_spacing = 1.08


def _new_document(report: ReportContents) -> Document:
    document = docx.Document()
    about = document.core_properties
    section = document.sections[0]
    about.title = report.title[:_LONGEST_PROPERTY]
    about.author = ""
    about.comments = f"Made with {report.maker}"
    about.created = about.modified = datetime.now(UTC)
    for mode in document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.getparent().replace(
            mode,
            _element("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15),
        )
    section.page_width = Cm(21)
    section.page_height = Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2.5)
    _define_styles(document)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer.add_run(f"{report.title}  ·  ")
    footer._p.append(_element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr="PAGE"))
    return document


def _new_table(document: Document, shares: Sequence[float]) -> Any:
    table = document.add_table(0, len(shares))
    table.autofit = False
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Cm(_TEXT_WIDTH * share / sum(shares))
    return table


def _add_key_figures(document: Document, figures: KeyFigures) -> None:
    cells = _new_table(document, [1] * len(figures.labels)).add_row().cells
    for cell, label, value in zip(cells, figures.labels, figures.values, strict=True):
        low = _element("vAlign", val="bottom")  # so that the values line up when a label wraps
        cell._tc.get_or_add_tcPr().extend([_element("shd", val="clear", fill=_PANEL), low])
        cell.paragraphs[0].text = label
        cell.paragraphs[0].style = "Key label"
        cell.add_paragraph(value, "Key value")


def _column_widths(block: TableBlock, size: float) -> list[float]:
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
    return [float(np.interp(Cm(_TEXT_WIDTH).pt, steps.sum(axis=0), column)) for column in steps]


def _add_table(document: Document, block: TableBlock) -> None:
    if block.caption:
        document.add_paragraph(block.caption, "Caption").paragraph_format.keep_with_next = True
    kind = "Wide table" if len(block.headings) > _ROOMY_COLUMNS else "Table"
    table = _new_table(document, _column_widths(block, _LOOKS[f"{kind} text"].size))
    kept = len(block.rows) if len(block.rows) <= _KEPT_TOGETHER else 2
    styles = [document.styles[f"{kind} {part}"].style_id for part in ("heading", "text")]  # a name is slow to look up
    for number, texts in enumerate([block.headings, *block.rows]):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend([_element("cantSplit"), *([] if number else [_element("tblHeader")])])
        line = f'<w:bottom w:val="single" w:sz="4" w:color="{_RULE if number else _MUTED}"/>'
        for cell, text, numeric in zip(row.cells, texts, block.numeric, strict=True):
            cell._tc.get_or_add_tcPr().append(_element("tcBorders", line))
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text)
            paragraph._p.style = styles[number > 0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric else None
            paragraph.paragraph_format.keep_with_next = number < kept or None


def _add_image(document: Document, image: Image) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(image.data), Inches(image.width))
    picture._inline.docPr.set("descr", image.alt)
    picture._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice pushes it into the margin
    document.add_paragraph(image.caption, "Caption")


def written(report: ReportContents) -> bytes:
    document = _new_document(report)
    for before, block in zip([None, *report.blocks], report.blocks, strict=False):
        match block:
            case HeadingBlock():
                document.add_heading(block.text, block.level).paragraph_format.page_break_before = block.new_page
            case Paragraph():
                paragraph = document.add_paragraph(style=_PARAGRAPHS[block.look])
                if block.look == "warning":
                    paragraph.add_run("Warning: ").bold = True
                paragraph.add_run(block.text)
            case KeyFigures():
                if isinstance(before, KeyFigures):
                    document.add_paragraph(style="Footer")  # Word joins tables that touch
                _add_key_figures(document, block)
            case TableBlock():
                _add_table(document, block)
            case Image():
                _add_image(document, block)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
