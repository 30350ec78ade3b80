"""One finding, to be pasted into a mail or a document."""

from dataclasses import replace

from engine.contract.finding import Finding, Page
from engine.figures.house import NO_HOUSE_STYLE, HouseStyle
from engine.reports.blocks import Image, KeyFigures, Paragraph, ReportBlock, TableBlock
from engine.reports.cells import Clipping
from engine.reports.contents import EXCERPT_STYLE, image, statement, tables
from engine.reports.guides import guide_to
from engine.reports.methods import plain_footnote, technical_note
from engine.reports.plates import caption
from engine.reports.rtf import rich_text_format
from engine.reports.web import rich_text
from engine.tables.formulas import defused
from engine.wording.printable import one_line


def _plain(block: ReportBlock) -> list[str]:
    """No line or cell may start a formula, as plain text is what a spreadsheet takes."""
    match block:
        case Paragraph():
            return [f"Warning: {block.text}" if block.look == "warning" else defused(block.text)]
        case KeyFigures():
            return [defused(f"{label}: {value}") for label, value in zip(block.labels, block.readings, strict=True)]
        case TableBlock():
            return ["\t".join(map(defused, row)) for row in (block.headings, *block.rows)]
    return []


def excerpt(finding: Finding, page: Page, analysis: str, house: HouseStyle = NO_HOUSE_STYLE) -> Clipping:
    """The sentence, key figures and method, around the figure or table of `page`. Plain words come first."""
    blocks = list(statement(finding))
    if page.figure is not None:
        style = replace(EXCERPT_STYLE, house=house)
        blocks.append(image(finding, page.figure, caption(page), "png", style, checks=False))
    elif page.sheet is not None:
        blocks += tables(page.sheet, caption(page))
    blocks.append(Paragraph(plain_footnote(finding, guide_to(analysis).method), "muted"))
    blocks.append(Paragraph(one_line(f"For specialists. {technical_note(finding)}"), "muted"))
    plain = "\n\n".join("\n".join(lines) for lines in map(_plain, blocks) if lines)
    boxes = "".join(block.fontless for block in blocks if isinstance(block, Image))
    return Clipping(rich_text(blocks), plain, boxes, rich_text_format(blocks, house))
