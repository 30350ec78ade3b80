"""Sets a help page for reading. Qt's own rendering of Markdown is cramped, and takes no style sheet."""

from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
    QTextTableFormat,
)

from gui.theme.theme import THEME

_ABOVE_HEADING, _BETWEEN = 20, 8  # pixels
_LEADING = 118  # per cent


def set_page(document: QTextDocument, markdown: str) -> None:
    document.setMarkdown(
        markdown.replace("```\n\n|", "```\n\n&nbsp;\n\n|")
    )  # or Qt puts a stray line in the first cell
    document.setDocumentMargin(22)
    block = document.begin()
    while block.isValid():
        if QTextCursor(block).currentTable() is None:
            _space(block)
        _match_code(block, document.defaultFont())
        block = block.next()
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _rule(frame)


def _space(block: QTextBlock) -> None:
    style = block.blockFormat()
    if style.hasProperty(QTextFormat.Property.BlockCodeFence):
        style.setBackground(QColor(THEME.colours["side"]))
        style.setNonBreakableLines(False)
    else:
        style.setTopMargin(_ABOVE_HEADING if style.headingLevel() > 1 else 0)
        style.setBottomMargin(_BETWEEN / 2 if block.textList() else _BETWEEN)
        style.setLineHeight(_LEADING, style.LineHeightTypes.ProportionalHeight.value)
    QTextCursor(block).setBlockFormat(style)


def _match_code(block: QTextBlock, font: QFont) -> None:
    """The system's fixed font comes in a size of its own."""
    sized = QTextCharFormat()
    sized.setFontPointSize(0.95 * font.pointSizeF())
    fenced = block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeFence)
    for span in block.textFormats():
        if fenced or span.format.fontFixedPitch():
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + span.start)
            cursor.setPosition(cursor.position() + span.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(sized)


def _rule(table: QTextTable) -> None:
    """A line under each row, and no others."""
    style = QTextTableFormat()
    style.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    style.setBorder(0)
    style.setBorderCollapse(True)
    style.setCellSpacing(0)
    style.setCellPadding(5)
    style.setTopMargin(_BETWEEN)
    style.setBottomMargin(1.5 * _BETWEEN)
    table.setFormat(style)
    ruled = QTextTableCellFormat()
    ruled.setBottomBorder(1)
    ruled.setBottomBorderStyle(style.BorderStyle.BorderStyle_Solid)
    ruled.setBottomBorderBrush(QColor(THEME.colours["field"]))
    for row in range(table.rows()):
        for column in range(table.columns()):
            table.cellAt(row, column).setFormat(ruled)
