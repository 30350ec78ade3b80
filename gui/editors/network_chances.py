"""The selected node of a network: its name, causes, states and chances."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from engine.analyses.network.chances import is_blank
from engine.analyses.network.compiling import Compiled, is_chance
from engine.analyses.network.editing import renamed
from engine.analyses.network.graph import NodeError
from engine.analyses.network.inputs import NETWORK, CanvasInput, ChancesInput
from engine.analyses.network.reshaping import with_parents, with_states, with_way, written_states
from engine.analyses.network.sheets import ChanceSheet, sheet_of
from engine.contract.finding import Finding
from engine.contract.links import Link
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.inputs.grid import Place, pasted_cells, placed_values
from engine.running.live import Reply
from gui.editors.editor import Editor
from gui.editors.link_chip import LinkChip, link_button
from gui.editors.network.name_field import NameField
from gui.editors.network.selection import NodeSelection
from gui.session.workspace import Workspace
from gui.widgets.basics import button, column, form, holder, label, row, scroll_into_view, settle, show_text, tip
from gui.widgets.cell_table import CellTable
from gui.widgets.fields import ChoiceBox
from gui.widgets.several import SeveralBox

_WAYS = {"table": "A table of chances", "strengths": "One strength per cause", "learned": "Learned from a table"}
_WAYS_TIP = "Strengths suit causes that can each bring this about by themselves (noisy-OR)."


class ChancesEditor(Editor[ChancesInput]):
    def __init__(self, workspace: Workspace, given: ChancesInput) -> None:
        super().__init__(workspace, given)
        self._selection = NodeSelection.of(workspace)
        self._sheet: ChanceSheet | None = None
        self._nodes: object = None
        self._known: Compiled | None = None
        self._finding = Finding("")
        self._error: NodeError | None = None
        self._node = ChoiceBox("Node", narrow=True)
        self._name = NameField("Name")
        self._parents = SeveralBox("Depends on", "Nothing")
        self._states = NameField("Can be")
        self._states.setToolTip(tip("Its states, with commas between them. Press Enter when you have done."))
        self._way = ChoiceBox("Given as", narrow=True)
        self._way.setToolTip(tip(_WAYS_TIP))
        self._mistake = label(look="wrong", wrap=True)
        self.table = CellTable()
        self._sentence = label(look="muted", wrap=True)
        self._chip = LinkChip(workspace, "this chance")
        self._link = link_button(self, workspace, lambda link, _: self._write_here(link.stored), is_chance)
        self._rename = button("Rename…", self._ask_name, look="quiet")
        top = row(self._node, self._name, self._rename, spacing=4)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        fields = form(self._parents, self._states, self._way)
        parts = top, fields, self._mistake, self.table, self._sentence, self._chip, row(self._link, None)
        self._body = holder(column(*parts, spacing=6))
        self._empty = label("Add a node, and its chances go here.", "muted", wrap=True)
        self.setLayout(column(self._empty, self._body))
        self._name.hide()
        self._connect()

    def _connect(self) -> None:
        self._node.chosen.connect(self._selection.choose)
        self._name.entered.connect(lambda text: self._change(renamed, text))
        self._name.left.connect(self._stop_renaming)
        self._parents.chosen.connect(lambda names: self._change(with_parents, names))
        self._states.entered.connect(lambda text: self._change(with_states, text))
        self._way.chosen.connect(lambda way: self._change(partial(with_way, known=self._known), way))
        self.table.typed.connect(self._write)
        self.table.pasted.connect(self._paste)
        self.table.selectionModel().currentChanged.connect(self._describe)
        self._chip.edited.connect(self._relink)
        self._selection.changed.connect(self._follow_selection)
        self._selection.chances_wanted.connect(self._start_typing)
        for field in (self._name, self._states):
            self.workspace.typing_ends.connect(field.finish)

    def _start_typing(self) -> None:
        if self._sheet is not None and self.isVisible():
            self.table.setCurrentIndex(self.table.cells.index(0, self._sheet.typed_columns.start))
            self.table.setFocus()
            scroll_into_view(self.table)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An Escape that no field had a use for leads back to the canvas."""
        if event.key() == Qt.Key.Key_Escape:
            self._selection.canvas_wanted.emit()
        else:
            super().keyPressEvent(event)

    def _change(self, changed: Callable[[Recipe, str, Any], Recipe], value: Any) -> None:
        try:
            if self._sheet is not None and self._sheet.node.name in self._selection.graph:
                self._mistake.hide()
                self.edit(changed(self.recipe, self._sheet.node.name, value))
        except InputError as error:
            self._show()
            show_text(self._mistake, error.message)

    def _ask_name(self) -> None:
        self._name.reset(self._node.currentText())
        self._node.hide()
        self._name.show()
        self._name.setFocus()
        self._name.selectAll()

    def _stop_renaming(self) -> None:
        self._node.show()
        if self._name.hasFocus():
            self._node.setFocus()
        self._name.hide()

    @property
    def _place(self) -> Place:
        """The current cell, or failing that the first in its row that can be typed in."""
        assert self._sheet is not None
        current = self.table.currentIndex()
        typed = self._sheet.typed_columns
        return max(current.row(), 0), current.column() if current.column() in typed else typed.start

    def _write(self, cells: Mapping[Place, Any], gesture: object = None) -> None:
        if self._sheet is not None:
            self.edit(self._sheet.written(self.recipe, cells), gesture)

    def _write_here(self, value: Any) -> None:
        if self._sheet is not None:
            self._write({self._place: value})

    def _relink(self, stored: Any) -> None:
        """A link that is removed leaves the number that it gave."""
        if self._sheet is not None:
            value = self._sheet.value(*self._place)
            self._write_here(stored or (value if isinstance(value, float) else None))

    def _paste(self, at: Place, text: str) -> None:
        try:
            if self._sheet is not None:
                self._write(placed_values(pasted_cells(text), at, self._sheet.columns))
        except InputError as error:
            show_text(self._mistake, error.message)

    def _follow_selection(self) -> None:
        if not self.isHidden():
            self._show()
            self._mark()
            settle(self._body)

    def refresh(self) -> None:
        if self.recipe.nodes is not self._nodes:
            self._show()

    def _show(self) -> None:
        graph = self._selection.graph
        node = self._selection.node
        self._nodes = self.recipe.nodes
        self._empty.setVisible(node is None)
        self._body.setVisible(node is not None)
        self._mistake.hide()
        before = self._sheet
        self._sheet = sheet = node and sheet_of(graph, node, self._known)
        if node is None or sheet is None:
            return
        if before is None or before.node.name != node.name:
            self._states.reset("")
            self.table.reset()
        self._node.show_choices({name: name for name in graph}, node.name)
        self._parents.show_ticked([name for name in graph if name != node.name], node.parents)
        self._states.show_text(written_states(node.states))
        self._way.show_choices(_WAYS, node.way)
        self.table.setAccessibleName(f"Chances of {node.name}")
        self.table.cells.typed_columns = sheet.typed_columns
        self.table.cells.is_implied = lambda *place: (
            place[1] >= sheet.typed_columns.start and is_blank(sheet.typed(place))
        )
        self.table.show_cells(sheet.columns, len(sheet.cells), sheet.value, growing=False)
        self._describe()

    def _describe(self) -> None:
        if self._sheet is None:
            return
        link = Link.of(self._sheet.typed(self._place))
        show_text(self._sentence, self._sheet.sentence(self._place))
        self._chip.show_link(link)
        self._link.setVisible(link is None)
        for field, linked in self._finding.linked.items():
            if linked.link == link:
                self._chip.show_finding(self._finding, field)

    def show_reply(self, reply: Reply) -> None:
        (canvas,) = reply.finding.view(NETWORK).inputs
        assert isinstance(canvas, CanvasInput)
        self._finding = reply.finding
        if canvas.compiled is not self._known:
            self._known = canvas.compiled
            if self._known and (self._known.learned or self._known.links):
                self._show()

    def show_error(self, error: InputError | None) -> bool:
        """A new fault brings its node up."""
        own = error is not None and error.field == "nodes"
        before = self._error
        self._error = error if own and isinstance(error, NodeError) else None
        node = self._selection.node
        faulty = self._error.nodes if self._error else ()
        if faulty and node and node.name not in faulty and (before is None or before.nodes != faulty):
            self._selection.choose(faulty[0])
        if self._error is not before:
            self._mark()
        return own

    def _mark(self) -> None:
        here = self._error and self._sheet and self._error.nodes[:1] == (self._sheet.node.name,)
        self.table.show_wrong(self._error.row if self._error and here else None, None)


EDITOR = ChancesEditor
