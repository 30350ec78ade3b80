"""The text of a model, with any error shown at its line."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QSyntaxHighlighter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QTextEdit

from engine.analyses.contract.inputs import ModelInput
from engine.beliefs.signatures import SIGNATURES
from engine.errors import InputError
from gui.editors.editor import Editor
from gui.theme.theme import THEME
from gui.widgets.basics import column
from gui.widgets.text_area import TextArea
from gui.window.workspace import Workspace

_TOKEN = re.compile(r'#.*|`[^`]*`|"[^"]*"|\w+')
_LINES = (7, 18)


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.columns: frozenset[str] = frozenset()
        THEME.changed.connect(self.rehighlight)

    def highlightBlock(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            word = token.group()
            column_name = word.strip("`").casefold() in self.columns
            colour = "muted" if word[0] == "#" else "accent" if word in SIGNATURES else "data" if column_name else ""
            if colour:
                self.setFormat(token.start(), len(word), QColor(THEME.colours[colour]))


class _ModelText(TextArea):
    def __init__(self) -> None:
        super().__init__("Model")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF() * 0.9)
        self.setFont(font)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        lines = min(max(int(self.document().size().height()) + 1, _LINES[0]), _LINES[1])
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 18)


class ModelEditor(Editor[ModelInput]):
    def __init__(self, workspace: Workspace, given: ModelInput) -> None:
        super().__init__(workspace, given)
        self._text = _ModelText()
        self._shown: str | None = None
        self._highlighter = _Highlighter(self._text.document())
        self._text.textChanged.connect(self._type)
        self.setLayout(column(self._text))

    def _type(self) -> None:
        if self._shown is not None and (text := self._text.toPlainText()) != self._shown:
            self.edit(self.input.setting.write(self.recipe, text), self._text.gesture)

    def refresh(self) -> None:
        text, table = str(self.recipe.options.get(self.input.setting.key, "")), self.recipe.outline
        columns = frozenset(name.casefold() for name in table.names) if table is not None else frozenset()
        self._shown = None  # changes made here are not the user's
        if text != self._text.toPlainText():
            position = self._text.textCursor().position()
            self._text.setPlainText(text)
            cursor = self._text.textCursor()
            cursor.setPosition(min(position, len(text)))
            self._text.setTextCursor(cursor)
        if columns != self._highlighter.columns:
            self._highlighter.columns = columns
            self._highlighter.rehighlight()
        self._shown = self._text.toPlainText()

    def show_error(self, error: InputError | None) -> bool:
        own = error is not None and error.field == self.input.setting.field
        marks = []
        if own and error and error.line:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self._text.document().findBlockByNumber(error.line - 1))
            mark.cursor.movePosition(QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor)
            if not mark.cursor.hasSelection():
                mark.cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            mark.format.setBackground(QColor(THEME.colours["wrong"]))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self._text.setExtraSelections(marks)
        return own


EDITOR = ModelEditor
