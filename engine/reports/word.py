"""A report as a Word file. Everything has a named style, so that the reader can restyle it."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor
from msgspec.structs import replace

from engine.reports.blocks import HeadingBlock, Image, KeyFigures, Paragraph, ReportContents, TableBlock
from engine.reports.columns import column_widths
from engine.reports.looks import (
    BLOCK_GAP,
    BOTTOM_MARGIN,
    CELL_PADDING,
    INDENT,
    KEY_GAP,
    LOGO_ROOM,
    MUTED,
    PADDING,
    PANEL,
    RULE,
    TEXT_WIDTH,
    TOP_MARGIN,
    DocumentLayout,
    Look,
)

_FONT = "Arial"  # every system has it or a font of the same widths, so that pages break alike everywhere
_LISTING_FONT = "Courier New"
_LONGEST_PROPERTY = 255  # characters; Word's limit
_LONGEST_MARGIN = 80  # characters in a header or footer
_EDGE = 28  # points from the edge of the paper to a header or footer
_ROOMY_COLUMNS = 6
_KEPT_TOGETHER = 12  # rows
_NO_DISTANCE = {"distL": "0", "distR": "0"}  # or LibreOffice pushes a picture into the margin
_STYLES = {
    "body": "Normal",
    "heading0": "Title",
    "heading1": "Heading 1",
    "heading2": "Heading 2",
    "lead": "Finding",
    "muted": "Aside",
    "warning": "Warning",
    "advice": "Advice",
    "listing": "Listing",
    "point": "List Bullet",
    "reference": "Bibliography",
    "small": "Small print",
    "caption": "Caption",
    "margin": "Footer",
    "key_label": "Key label",
    "key_value": "Key value",
    "key_range": "Key range",
}


def _element(name: str, inside: str = "", /, **attributes: object) -> Any:
    """For what python-docx has no call for. Users' text never goes through here."""
    written = "".join(f' w:{key}="{value}"' for key, value in attributes.items())
    return parse_xml(f"<w:{name} {nsdecls('w')}{written}>{inside}</w:{name}>")


def _looks(layout: DocumentLayout) -> dict[str, Look]:
    """By the name of the style. Space in a table comes from its paragraphs."""
    looks = {name: layout.looks[key] for key, name in _STYLES.items()}
    looks["Header"] = looks["Footer"]
    looks["Key label"] = replace(looks["Key label"], before=PADDING)
    looks["Key range"] = replace(looks["Key range"], after=PADDING)
    looks["Gap"] = Look(2, BLOCK_GAP, after=0)
    looks["Picture"] = Look(2, 0, after=0)
    for kind, key in (("Table", "cell"), ("Wide table", "wide_cell")):
        looks[f"{kind} text"] = replace(layout.looks[key], before=CELL_PADDING, after=CELL_PADDING)
        looks[f"{kind} heading"] = replace(looks[f"{kind} text"], bold=True)
    return looks


def _make_panel(style: Any, look: Look) -> None:
    """Borders in the colour of the fill give it padding. They lie outside the text, which is indented to match."""
    sides = "".join(
        f'<w:{side} w:val="single" w:sz="{24 if side == "left" else 4}" w:space="{PADDING:.0f}" '
        f'w:color="{((look.bar if side == "left" else "") or look.fill)[1:]}"/>'
        for side in ("top", "left", "bottom", "right")
    )
    style.element.get_or_add_pPr().extend([_element("pBdr", sides), _element("shd", val="clear", fill=look.fill[1:])])
    style.paragraph_format.left_indent = Pt(PADDING + 3)
    style.paragraph_format.right_indent = Pt(PADDING + 0.5)


def _define_styles(document: Document, layout: DocumentLayout) -> None:
    styles: Any = document.styles
    for name, look in _looks(layout).items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        inherited = ".//w:rFonts | .//w:pBdr | .//w:tabs | .//w:contextualSpacing | w:rPr/w:spacing | .//w:szCs"
        for part in style.element.xpath(inherited):  # from the template, whose theme fonts would win
            part.getparent().remove(part)
        if look.fill:
            _make_panel(style, look)
        font = style.font
        font.name = _LISTING_FONT if name == "Listing" else layout.house.font or _FONT
        font.size = Pt(look.size)
        font.bold = look.bold
        font.color.rgb = RGBColor.from_string(look.colour[1:].upper())
        spacing = style.paragraph_format
        spacing.space_before = Pt(look.before)
        spacing.space_after = Pt(look.after)
        spacing.line_spacing = Pt(look.line) if look.line else 1.0
        if name in ("List Bullet", "Bibliography"):
            spacing.left_indent = Pt(INDENT)
            spacing.first_line_indent = Pt(-INDENT)
    styles["List Bullet"].paragraph_format.tab_stops.add_tab_stop(Pt(INDENT))


def _fill_margins(section: Any, report: ReportContents) -> None:
    def with_words(margin: Any, words: str) -> Any:
        paragraph = margin.paragraphs[0]
        paragraph.paragraph_format.tab_stops.add_tab_stop(Pt(TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
        paragraph.add_run(f"{words[:_LONGEST_MARGIN]}{'…' if words[_LONGEST_MARGIN:] else ''}\t")
        return paragraph

    house = report.layout.house
    header = with_words(section.header, report.header)
    if house.logo:
        header.paragraph_format.line_spacing = 1.0
        width, height = house.logo_size(*LOGO_ROOM)
        logo = header.add_run().add_picture(io.BytesIO(house.logo), Pt(width), Pt(height))
        logo._inline.docPr.set("descr", "Logo")
        logo._inline.attrib.update(_NO_DISTANCE)
    with_words(section.footer, report.footer)._p.append(_element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr="PAGE"))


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
    layout = report.layout
    section.page_width = Pt(layout.width)
    section.page_height = Pt(layout.height)
    section.left_margin = section.right_margin = Pt(layout.side_margin)
    section.top_margin = Pt(TOP_MARGIN)
    section.bottom_margin = Pt(BOTTOM_MARGIN)
    section.header_distance = section.footer_distance = Pt(_EDGE)
    _define_styles(document, layout)
    _fill_margins(section, report)
    return document


def _new_table(document: Document, shares: Sequence[float]) -> Any:
    table = document.add_table(0, len(shares))
    table.autofit = False
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Pt(TEXT_WIDTH * share / sum(shares))
    return table


def _add_key_figures(document: Document, figures: KeyFigures) -> None:
    """A row for each part, so that the values line up when a label wraps."""
    table = _new_table(document, [1] * len(figures.labels))
    gap = f'<w:left w:val="single" w:sz="{8 * KEY_GAP:.0f}" w:color="FFFFFF"/>'
    for style, texts in (("Key label", figures.labels), ("Key value", figures.values), ("Key range", figures.ranges)):
        for at, (cell, text) in enumerate(zip(table.add_row().cells, texts, strict=True)):
            place = _element("vAlign", val="bottom" if style == "Key label" else "top")
            borders = _element("tcBorders", gap if at else "")
            cell._tc.get_or_add_tcPr().extend([borders, _element("shd", val="clear", fill=PANEL[1:]), place])
            paragraph = cell.paragraphs[0]
            paragraph.text = text
            paragraph.style = style
            paragraph.paragraph_format.keep_with_next = style != "Key range"
    document.add_paragraph(style="Gap")


def _add_table(document: Document, block: TableBlock, layout: DocumentLayout) -> None:
    if block.caption:
        document.add_paragraph(block.caption, "Caption").paragraph_format.keep_with_next = True
    kind = "Wide table" if len(block.headings) > _ROOMY_COLUMNS else "Table"
    table = _new_table(document, column_widths(block, _looks(layout)[f"{kind} text"].size))
    kept = len(block.rows) if len(block.rows) <= _KEPT_TOGETHER else 2
    styles = [document.styles[f"{kind} {part}"].style_id for part in ("heading", "text")]  # a name is slow to look up
    for number, texts in enumerate([block.headings, *block.rows]):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend([_element("cantSplit"), *([] if number else [_element("tblHeader")])])
        line = f'<w:bottom w:val="single" w:sz="4" w:color="{(RULE if number else MUTED)[1:]}"/>'
        for cell, text, numeric in zip(row.cells, texts, block.numeric, strict=True):
            cell._tc.get_or_add_tcPr().append(_element("tcBorders", line))
            paragraph = cell.paragraphs[0]
            paragraph.add_run(text)
            paragraph._p.style = styles[number > 0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric else None
            paragraph.paragraph_format.keep_with_next = number < kept or None
    document.add_paragraph(style="Gap")  # Word joins tables that touch


def _add_image(document: Document, image: Image) -> None:
    paragraph = document.add_paragraph(style="Picture")
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(image.data), Inches(image.width))
    picture._inline.docPr.set("descr", image.alt)
    picture._inline.attrib.update(_NO_DISTANCE)
    document.add_paragraph(image.caption, "Caption")


def written(report: ReportContents) -> bytes:
    document = _new_document(report)
    for block in report.blocks:
        match block:
            case HeadingBlock():
                document.add_heading(block.text, block.level).paragraph_format.page_break_before = block.new_page
            case Paragraph():
                paragraph = document.add_paragraph(style=_STYLES[block.look])
                if block.label:
                    paragraph.add_run(f"{block.label} ").bold = True
                paragraph.add_run(block.text)
            case KeyFigures():
                _add_key_figures(document, block)
            case TableBlock():
                _add_table(document, block, report.layout)
            case Image():
                _add_image(document, block)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
