"""The two columns beside the sidebar, which show either the selected analysis or a table."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from engine.project.document import Document
from gui.session.results import Results
from gui.session.workspace import Workspace
from gui.widgets.basics import column, holder
from gui.widgets.tab_order import tab_stops

if TYPE_CHECKING:
    from gui.tables.page import TablePage
    from gui.window.movement_line import MovementLine

_WIDEST_NEED = 360  # pixels for the side of a table, which scrolls under large text


class CentralArea(QObject):
    """What only tables need is loaded when the first is shown."""

    status_changed = Signal()

    def __init__(self, workspace: Workspace, results: Results, cards: QWidget, pane: QWidget) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._results = results
        self._left = column(cards, spacing=0)
        self._above_pane = column(pane, spacing=0)
        self._above_pane.setStretchFactor(pane, 1)
        self._of_analysis = (cards, holder(self._above_pane))
        self._right = column(self._of_analysis[1], spacing=0)
        self.left = holder(self._left)
        self.right = holder(self._right)
        self._table_is_up = False
        workspace.renewing.connect(self._note_new_rows)

    @cached_property
    def table_page(self) -> "TablePage":
        from gui.tables.page import TablePage

        page = TablePage(self._workspace, self._results)
        page.status_changed.connect(self.status_changed)
        page.side.setMinimumWidth(min(self._of_analysis[0].minimumWidth(), _WIDEST_NEED))
        self._left.addWidget(page.side)
        self._right.addWidget(page)
        return page

    @cached_property
    def movement(self) -> "MovementLine":
        from gui.window.movement_line import MovementLine

        self._above_pane.insertWidget(0, line := MovementLine(self._workspace, self._results))
        return line

    def _note_new_rows(self, document: Document) -> None:
        self.movement.note(document)

    def refresh(self) -> None:
        table_is_up = self._workspace.table is not None
        if table_is_up != self._table_is_up:
            self._table_is_up = table_is_up
            of_table = (self.table_page.side, self.table_page)
            if table_is_up:
                self._swap(self._of_analysis, of_table, self.table_page.view)
            else:
                self._swap(of_table, self._of_analysis, next(tab_stops(*self._of_analysis)))
            self.table_page.refresh()
        elif table_is_up:
            self.table_page.refresh()

    def _swap(self, leaving: tuple[QWidget, ...], coming: tuple[QWidget, ...], first: QWidget) -> None:
        """The focus moves along, unless the user is going through the sidebar."""
        focused = self.left.window().focusWidget() or QApplication.focusWidget()
        for part in leaving:
            part.hide()
        for part in coming:
            part.show()
        if focused is None or any(part.isAncestorOf(focused) for part in leaving):
            first.setFocus()
