"""The evidence log as a small table: each batch can be edited, switched off or removed."""

from datetime import date
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.contract.cards import Input
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.grid import pasted_cells
from engine.inputs.log import LogInput
from gui.editors.editor import Editor
from gui.session.workspace import Workspace
from gui.theme.theme import THEME
from gui.widgets.basics import Index, button, column, row
from gui.widgets.messages import tell
from gui.widgets.typing_table import TypingTable

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag
_ROOT = QModelIndex()
_ROWS_SHOWN = 3


class _LogModel(QAbstractTableModel):
    """The first column holds the tick that switches a batch on."""

    def __init__(self, editor: "LogEditor") -> None:
        super().__init__(editor)
        self._editor, self._log, self._recipe = editor, editor.input, Recipe("")

    def show(self, log: LogInput, recipe: Recipe) -> None:
        resized = (log.rows(recipe), log.fields) != (self.rowCount(), self._log.fields)
        if resized:
            self.beginResetModel()
        changed, self._log, self._recipe = recipe.table is not self._recipe.table, log, recipe
        if resized:
            self.endResetModel()
        elif changed:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._log.rows(self._recipe)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._log.fields) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (_Flag.ItemIsEditable if index.column() else _Flag.ItemIsUserCheckable)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        right = column > 0 and self._log.fields[column - 1].numeric
        return (Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        log, recipe, at = self._log, self._recipe, index.row()
        if role == _Role.CheckStateRole and not index.column():
            return Qt.CheckState.Checked if log.included(recipe, at) else Qt.CheckState.Unchecked
        if role in (_Role.DisplayRole, _Role.EditRole) and index.column():
            field = log.fields[index.column() - 1]
            return field.write(log.cell(recipe, at, field))
        if role == _Role.ForegroundRole and not log.included(recipe, at):
            return QColor(THEME.palette.muted)
        return self._alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        log, recipe = self._log, self._editor.workspace.document.find(self._recipe.id)
        if recipe is None or index.row() >= log.rows(recipe):
            return False
        if role == _Role.CheckStateRole:
            self._editor.edit(log.with_included(recipe, index.row(), Qt.CheckState(value) == Qt.CheckState.Checked))
        elif value != self.data(index):
            field = log.fields[index.column() - 1]
            self._editor.edit(log.with_cell(recipe, index.row(), field, field.read(value)))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == _Role.DisplayRole else None
        if role == _Role.DisplayRole:
            return self._log.fields[section - 1].heading if section else "Use"
        return self._alignment(section) if role == _Role.TextAlignmentRole else None


class LogEditor(Editor[LogInput]):
    """It follows the workspace itself, because an edit that is refused brings no new page to refresh it."""

    def __init__(self, workspace: Workspace, given: LogInput, rows_shown: int = _ROWS_SHOWN) -> None:
        super().__init__(workspace, given)
        self._recipe_id = self.recipe.id
        self._model = _LogModel(self)
        self.table = table = TypingTable()
        table.setModel(self._model)
        table.setAccessibleName("Evidence log")
        table.setTabKeyNavigation(False)
        table.setWordWrap(False)
        table.setEditTriggers(table.editTriggers() | QTableView.EditTrigger.SelectedClicked)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = table.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(0, self.fontMetrics().horizontalAdvance("Use") + 24)
        table.ensurePolished()
        table.setFixedHeight(header.sizeHint().height() + rows_shown * table.verticalHeader().defaultSectionSize() + 4)
        self._remove = button("Remove", self._remove_chosen, "minus")
        keys = QKeySequence.StandardKey
        for key, action in ((keys.Delete, self._remove.click), (keys.Paste, self._paste)):
            QShortcut(key, table, action).setContext(Qt.ShortcutContext.WidgetShortcut)  # as a keyword, it is ignored
        add, paste = button("Add a batch", self.add_batch, "plus"), button("Paste rows", self._paste, "content-paste")
        self.setLayout(row(table, column(add, paste, self._remove, None, spacing=4)))
        table.selectionModel().selectionChanged.connect(self._enable)
        workspace.changed.connect(self._follow)

    def suits(self, given: Input) -> bool:
        recipe = self.workspace.recipe
        return isinstance(given, LogInput) and recipe is not None and recipe.id == self._recipe_id

    def add_batch(self) -> None:
        self.edit(self.input.with_batch(self.recipe, date.today()))
        first_number = self._model.index(self._model.rowCount() - 1, len(self.input.fields) - len(self.input.own) + 1)
        self.table.setCurrentIndex(first_number)
        self.table.setFocus()

    def _paste(self) -> None:
        try:
            self.edit(self.input.with_pasted(self.recipe, pasted_cells(QApplication.clipboard().text())))
        except InputError as error:
            tell(self, "Nothing was pasted", error.message)

    def _remove_chosen(self) -> None:
        self.edit(self.input.without(self.recipe, sorted({index.row() for index in self.table.selectedIndexes()})))

    def _enable(self) -> None:
        self._remove.setEnabled(self.table.selectionModel().hasSelection())

    def _follow(self) -> None:
        self.setEnabled(self.suits(self.input))
        self.refresh()

    def refresh(self) -> None:
        if self.suits(self.input):
            self._model.show(self.input, self.recipe)
            self._enable()

    def show_error(self, error: InputError | None) -> bool:
        return error is not None and error.field.startswith("columns.")


EDITOR = LogEditor
