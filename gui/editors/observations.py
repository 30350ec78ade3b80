"""Chooses between entering observations by hand and reading them from a table."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.contract.cards import Input
from engine.errors import InputError
from engine.inputs.entries import TotalsEntry
from engine.inputs.grid import GridEntry
from engine.inputs.observations import ObservationsInput
from engine.running.live import Reply
from gui.editors.editor import Editor, editor_for
from gui.editors.table_source import TableSource
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, holder, row
from gui.widgets.segments import SegmentedControl


class ObservationsEditor(Editor[ObservationsInput]):
    shows_priors = False

    _checked = Signal(object)  # what is wrong with the inputs, or None

    def __init__(self, workspace: Workspace, given: ObservationsInput) -> None:
        super().__init__(workspace, given)
        self._pages: list[Editor[Any]] = [editor_for(workspace, entry) for entry in given.entries]
        self._pages.append(TableSource(workspace, given))
        self._from_table: bool | None = None
        self._error: InputError | None = None
        self._ways = SegmentedControl([*(entry.title for entry in given.entries), "From a table"])
        self._ways.chosen.connect(self._choose)
        self._batch = button("Batch…", partial(self._open_log, add=True), "plus", "quiet")
        log = button("Edit the log…", partial(self._open_log, add=False), look="quiet")
        self._batches = holder(row(self._batch, None, log))
        self.setLayout(column(self._ways, *self._pages, self._batches, spacing=6))
        self._ways.setVisible(bool(given.entries))

    def suits(self, given: Input) -> bool:
        if not isinstance(given, ObservationsInput):
            return False
        return [(e.kind, e.roles) for e in given.entries] == [(e.kind, e.roles) for e in self.input.entries]

    @property
    def _page(self) -> Editor[Any]:
        return self._pages[self._ways.index]

    def _choose(self, index: int) -> None:
        """Hand entries are kept while a table is in use, and the table stays in the document afterwards."""
        if index < len(self.input.entries) and self.recipe.data is not None:
            self._from_table = False
            self.edit(self.input.attach(self.recipe, None))
        self.refresh()

    def reveal(self, field: QWidget) -> None:
        """Shows the way of entering by hand that has this field."""
        if self.recipe.data is None:
            self._ways.choose(next((at for at, page in enumerate(self._pages) if page.isAncestorOf(field)), 0))
            self.refresh()

    def _open_log(self, *, add: bool) -> None:
        from gui.editors.log_dialog import LogDialog  # not needed for the first plot

        if self.input.log is not None:
            dialog = LogDialog(self, self.workspace, self.input.log)
            self._checked.connect(dialog.show_error)
            dialog.show_error(self._error)
            dialog.open()
            if add:
                dialog.editor.add_batch()

    def refresh(self) -> None:
        from_table = self.recipe.data is not None
        if from_table != self._from_table:
            self._ways.choose(len(self._pages) - 1 if from_table else self.input.entry_in_use(self.recipe))
        self._from_table = from_table
        for page, given in zip(self._pages, [*self.input.entries, self.input], strict=True):
            page.input = given
            page.setVisible(page is self._page)
        self._page.refresh()
        logged = self._page is not self._pages[-1] and not isinstance(self._page.input, GridEntry)
        self._batches.setVisible(self.input.log is not None and logged)
        self._batch.setVisible(isinstance(self._page.input, TotalsEntry))

    def explained(self, error: InputError) -> str:
        return self._page.explained(error)

    def show_error(self, error: InputError | None) -> bool:
        about_data = error is not None and error.field.partition(".")[0] in ("columns", "data", "table")
        self._error = error if about_data else None
        self._checked.emit(self._error)
        return self._page.show_error(error) or about_data

    def show_reply(self, reply: Reply) -> None:
        self._page.show_reply(reply)


EDITOR = ObservationsEditor
