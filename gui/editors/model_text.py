"""The box in which a model is typed: it colours words, completes them and underlines faults."""

import math
from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QTextEdit

from engine.analyses.custom.typing_aids import completions, faulty_spans, words_of
from engine.errors import InputError
from gui.editors.line_numbers import LineNumbers
from gui.theme.theme import THEME
from gui.widgets.completer import Completer, asks_for_completions, types_text
from gui.widgets.text_area import TextArea, text_units

_LINES = (6, 18)
_COLOURS = {"comment": "muted", "distribution": "accent", "column": "data"}
_SERIES = {"function": 6, "text": 2}
_WIDEST_POPUP = 480
_KEEP = QTextCursor.MoveMode.KeepAnchor


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.columns: frozenset[str] = frozenset()
        THEME.changed.connect(self.rehighlight)

    def highlightBlock(self, text: str) -> None:
        colours = {kind: THEME.colours[name] for kind, name in _COLOURS.items()}
        colours |= {kind: THEME.palette.series[number] for kind, number in _SERIES.items()}
        place = done = 0
        for word in words_of(text, self.columns):
            if word.kind in colours:
                place, done = place + text_units(text[done : word.start]), word.start
                self.setFormat(place, text_units(text[word.start : word.end]), QColor(colours[word.kind]))


class ModelText(TextArea):
    def __init__(self) -> None:
        super().__init__("Model")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF() * 0.9)
        self.setFont(font)
        self.setAccessibleDescription("One statement a line. Ctrl+Space offers names.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._numbers = LineNumbers(self)
        self.textChanged.connect(self._fit)
        self._fit()
        self._columns: Sequence[str] = ()
        self._highlighter = _Highlighter(self.document())
        self._offered: list[str] = []  # what each completion types
        self._stem = 0  # the length of what a completion replaces
        self._completer = Completer(self, _WIDEST_POPUP)
        self._completer.chosen.connect(self._complete)

    def _fit(self) -> None:
        """Tall enough for the text as it wraps, within limits."""
        blocks = map(self.document().findBlockByNumber, range(min(self.blockCount(), _LINES[1])))
        needed, line = sum(self.blockBoundingRect(block).height() for block in blocks), self.fontMetrics().lineSpacing()
        around = self.contentsMargins().top() + self.contentsMargins().bottom() + 2 * self.document().documentMargin()
        self.setFixedHeight(math.ceil(min(max(needed, _LINES[0] * line), _LINES[1] * line) + around))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._numbers.place()
        if event.size().width() != event.oldSize().width():
            self._fit()

    def set_columns(self, columns: Sequence[str]) -> None:
        if columns != self._columns:
            self._columns, self._highlighter.columns = columns, frozenset(columns)
            self._highlighter.rehighlight()

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            position = self.textCursor().position()
            self.setPlainText(text)
            cursor = self.textCursor()
            cursor.setPosition(min(position, self.document().characterCount() - 1))
            self.setTextCursor(cursor)

    @property
    def before_cursor(self) -> str:
        """The line that is being typed, as far as the cursor."""
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, _KEEP)
        return cursor.selectedText()

    def underline(self, faults: Sequence[InputError]) -> None:
        self.setExtraSelections([mark for fault in faults if fault.line for mark in self._marks(fault.line, fault)])

    def _marks(self, line: int, fault: InputError) -> Iterator[QTextEdit.ExtraSelection]:
        block = self.document().findBlockByNumber(line - 1)
        text = block.text()
        for start, end in faulty_spans(text, fault.message)[:50]:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(block)
            mark.cursor.setPosition(block.position() + text_units(text[:start]))
            mark.cursor.setPosition(block.position() + text_units(text[:end]), _KEEP)
            mark.format.setBackground(QColor(THEME.colours["wrong"]))
            mark.format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            mark.format.setUnderlineColor(QColor(THEME.colours["alert"]))
            yield mark

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab takes a completion while there is one."""
        return not self._completer.is_open and super().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._completer.takes(event):
            event.ignore()
        elif asks_for_completions(event):
            self._offer(asked=True)
        else:
            super().keyPressEvent(event)
            if types_text(event) or (self._completer.is_open and event.key() == Qt.Key.Key_Backspace):
                self._offer(asked=False)
            elif event.key() != Qt.Key.Key_Shift:
                self._completer.close()

    def _offer(self, *, asked: bool) -> None:
        before = self.before_cursor
        start, found = completions(before, self.toPlainText(), self._columns, asked)
        within_word = self.document().characterAt(self.textCursor().position()).isalnum()
        if not found or (within_word and not asked):
            self._completer.close()
            return
        offered = dict(found)
        self._offered = list(offered.values())
        self._stem = text_units(before[start:])
        self._completer.view.setFont(self.font())
        stem_width = self.fontMetrics().horizontalAdvance(before[start:])
        self._completer.open(list(offered), self.cursorRect().translated(-stem_width, 0))

    def _complete(self, place: int) -> None:
        cursor, typed = self.textCursor(), self._offered[place]
        end = cursor.position()
        bracketed = typed.endswith("(") and self.document().characterAt(end) == "("
        cursor.setPosition(end - self._stem)
        cursor.setPosition(end + bracketed, _KEEP)
        cursor.insertText(typed)
        self.setTextCursor(cursor)
