"""How much of a page blocks take. It errs on the tall side, since Word breaks lines itself, in the reader's font."""

from collections.abc import Iterable

from engine.figures.printing.fonts import taking_turns
from engine.figures.printing.lettering import Face
from engine.reports.blocks import HeadingBlock, Image, KeyFigures, Paragraph, ReportBlock, TableBlock
from engine.reports.looks import BLOCK_GAP, CELL_PADDING, INDENT, KEY_GAP, PADDING, TEXT_WIDTH, DocumentLayout, Look

_NARROWER = 0.95
_CELL_MARGINS = 10  # points
_MOST_LINES = 120  # more than any page holds


def _text(text: str, look: Look, width: float = TEXT_WIDTH) -> float:
    padding = 2 * PADDING * bool(look.fill)
    lines = Face(look.size, look.bold).wrapped(text, _NARROWER * (width - 1.5 * padding), _MOST_LINES)
    return look.before + len(lines.texts) * look.line + padding + look.after


def _cells(table: TableBlock, look: Look) -> float:
    """Each column is as wide as its share of the characters."""
    rows = table.headings, *table.rows
    lengths = [max(*map(len, column), 1) + 1 for column in zip(*rows, strict=True)]
    room = TEXT_WIDTH - len(lengths) * _CELL_MARGINS
    widths = [room * length / sum(lengths) for length in lengths]
    heights = [max(_text(cell, look, width) for cell, width in zip(row, widths, strict=True)) for row in rows]
    return sum(heights) + len(rows) * (2 * CELL_PADDING + 1)


def _height(block: ReportBlock, layout: DocumentLayout) -> float:
    looks = layout.looks
    match block:
        case HeadingBlock():
            return _text(block.text, looks[f"heading{block.level}"])
        case Paragraph():
            width = TEXT_WIDTH - INDENT * (block.look in ("point", "reference"))
            return _text(f"{block.label} {block.text}", looks[block.look], width)
        case KeyFigures():
            width = TEXT_WIDTH / len(block.labels) - KEY_GAP - 2 * PADDING
            rows = {"key_label": block.labels, "key_value": block.values, "key_range": block.ranges}
            inside = sum(max(_text(text, looks[name], width) for text in texts) for name, texts in rows.items())
            return inside + 2 * PADDING + BLOCK_GAP
        case TableBlock():
            return _text(block.caption, looks["caption"]) + _cells(block, looks["cell"]) + 2 * BLOCK_GAP
        case Image():
            return 72 * block.height + _text(block.caption, looks["caption"])


def height_of(blocks: Iterable[ReportBlock], layout: DocumentLayout) -> float:
    """In points."""
    with taking_turns(layout.house.font):
        return sum(_height(block, layout) for block in blocks)
