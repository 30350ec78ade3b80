"""How much of a page blocks take. It errs on the tall side, since Word breaks lines itself, in the reader's font."""

from collections.abc import Iterable

from engine.figures.printing.fonts import taking_turns
from engine.figures.printing.lettering import Face
from engine.reports.blocks import HeadingBlock, Image, KeyFigures, Paragraph, ReportBlock, TableBlock
from engine.reports.looks import BLOCK_GAP, CELL_PADDING, INDENT, KEY_GAP, PADDING, TEXT_WIDTH, Layout, Look

_NARROWER = 0.95
_MOST_LINES = 120  # more than any page holds


def _text(text: str, look: Look, width: float = TEXT_WIDTH) -> float:
    padding = 2 * PADDING * bool(look.fill)
    lines = Face(look.size, look.bold).wrapped(text, _NARROWER * (width - 1.5 * padding), _MOST_LINES)
    return look.before + len(lines.texts) * look.line + padding + look.after


def _height(block: ReportBlock, layout: Layout) -> float:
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
            width = TEXT_WIDTH / len(block.headings) - 2 * PADDING
            heights = [max(_text(cell, looks["cell"], width) for cell in row) for row in (block.headings, *block.rows)]
            padding = len(heights) * (2 * CELL_PADDING + 1)
            return _text(block.caption, looks["caption"]) + sum(heights) + padding + 2 * BLOCK_GAP
        case Image():
            return 72 * block.height + _text(block.caption, looks["caption"])


def height_of(blocks: Iterable[ReportBlock], layout: Layout) -> float:
    """In points."""
    with taking_turns(layout.house.font):
        return sum(_height(block, layout) for block in blocks)
